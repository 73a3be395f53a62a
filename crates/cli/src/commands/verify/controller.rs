//! Controllers: their obligations, and the validation of their generated code.

use std::path::PathBuf;
use std::process::Command;

use certes_assurance::{self as assurance, Case, Freshness, Role};
use certes_lang_scan::controller::{
    self, Agreement, Comparison, Controller, Finding, Options, Premise, Target, Validation,
};
use certes_smt_bridge::Solver;
use certes_syntax::{Diagnostic, Severity, Source, Span};
use serde_json::json;

use super::Run;
use crate::commands::scan;
use crate::report::{Claim, Verdict};
use crate::witness::Witness;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Controllers")]
pub(super) struct ControllerArgs {
    /// Set a constant. Repeat it for more constants
    #[arg(long = "const", value_name = "NAME=VALUE", value_parser = scan::setting)]
    pub(super) constants: Vec<(String, String)>,
    /// Search this many scans for a shortest trace
    #[arg(long, value_name = "SCANS", default_value_t = 100)]
    depth: usize,
    /// Take evidence for external functions' contracts from this JSON report. Repeat it for more reports
    #[arg(long, value_name = "FILE")]
    warrants: Vec<PathBuf>,
    /// Compile the generated Rust and compare it with the model, as `GENERATE RUST;` does
    #[arg(long)]
    validate: bool,
    /// Choose another slice of inputs for validation
    #[arg(long, value_name = "N", default_value_t = 1)]
    slice_seed: u64,
    /// Have Kani run the generated Rust's harnesses
    #[arg(long, value_name = "COMMAND", num_args = 0..=1, require_equals = true, default_missing_value = "kani")]
    kani: Option<String>,
    /// Have this command execute the generated Structured Text. docs/controllers.md says what it must do
    #[arg(long, value_name = "COMMAND")]
    st_runner: Option<String>,
}

fn command(line: &str) -> Result<Command, Diagnostic> {
    let words = shlex::split(line).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| Diagnostic::error(format!("`{line}` is not a command")))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

fn line(source: &Source, span: Option<Span>) -> usize {
    source.line(span.unwrap_or_default())
}

pub(super) fn verify(run: &mut Run<'_>, source: &Source) -> Result<(), Diagnostic> {
    let script = scan::program(source, &run.args.controller.constants)?;
    let (controller, (solver, time), warrants) =
        (script.controller(), run.args.solver.single()?, run.warrants()?);
    let args = &run.args.controller;
    let runs_code = args.validate || args.kani.is_some() || args.st_runner.is_some();
    let options = Options::new()
        .with_depth(run.args.controller.depth)
        .with_time_each(time)
        .with_doubles(runs_code || run.profile.as_ref().is_some_and(assurance::Profile::requires_float64));
    let found = controller.prove_with(&options, &solver, run.budget);
    let (claims, first) = (found.claims_with(&warrants), run.report.claims.len());
    for (premise, claim) in found.premises().into_iter().zip(claims.premises) {
        run.add_premise(source, premise, claim);
    }
    for (finding, basis) in found.findings().iter().zip(claims.findings) {
        run.add_finding(source, finding, basis);
    }
    claims.advice.into_iter().for_each(|claim| run.dossier.add_premise(claim));
    for advice in found.advice() {
        let diagnostic = Diagnostic::new(
            if advice.is_certain() { Severity::Warning } else { Severity::Note },
            advice.to_string(),
        );
        run.report.add_diagnostic(
            advice.span().into_iter().fold(diagnostic, |diagnostic, span| diagnostic.at(source, span)),
        );
    }
    if found.findings().is_empty() {
        run.report.note_unchecked(format!("{} has nothing to prove", source.name()));
    }
    run.validate(controller, &solver)?;

    let verdict = run.verdict();
    let claims = &run.report.claims[first..];
    let (held, reals) = (
        claims.iter().filter(|claim| claim.verdict == Verdict::Holds).count(),
        if controller.has_reals() { "; REAL means ℝ" } else { "" },
    );
    run.report.say(format!(
        "{}: {} ({held} of {} claims hold{reals})",
        source.name(),
        verdict.word(),
        claims.len()
    ));
    Ok(())
}

impl Run<'_> {
    /// Evidence counts only while the files that it names are unchanged.
    fn warrants(&mut self) -> Result<Vec<assurance::Claim>, Diagnostic> {
        let mut warrants = Vec::new();
        for file in &self.args.controller.warrants {
            let mut case = Case::read(file).map_err(|error| Diagnostic::error(error.to_string()))?;
            case.refresh_from(".");
            for evidence in case.claims().filter(|each| each.claim().role() == Role::Warrant) {
                if evidence.freshness() == Freshness::Fresh {
                    warrants.push(evidence.claim().clone());
                } else {
                    let message = format!(
                        "`{}` in {} is set aside: it names no file, or one that has changed",
                        evidence.id(),
                        file.display()
                    );
                    self.report.add_diagnostic(Diagnostic::warning(message));
                }
            }
        }
        Ok(warrants)
    }

    /// A warrant without a label is a result too, since the proofs that use it are then unfounded.
    fn add_premise(&mut self, source: &Source, premise: &Premise, basis: assurance::Claim) {
        let line = line(source, premise.span());
        let basis = basis.with_origin(format!("{}:{line}", source.name()));
        let verdict = match basis.verdict() {
            assurance::Verdict::Evidence(_) => return self.dossier.add_premise(basis),
            assurance::Verdict::Refuted(_) => Verdict::Refuted,
            _ => Verdict::Unknown,
        };
        let detail = format!("its warrant is {}", basis.verdict());
        self.report.say(format!("{:<8} line {line}: {premise}\n         {detail}", verdict.word()));
        let mut claim = Claim::new(premise.to_string(), "warrant", Some(line), verdict);
        claim.set("file", source.name());
        claim.set("detail", detail);
        self.dossier.add(&mut self.report, claim, basis);
    }

    fn add_finding(&mut self, source: &Source, finding: &Finding, basis: assurance::Claim) {
        let (obligation, detail, proof) =
            (finding.obligation(), finding.verdict().to_string(), finding.verdict().proof());
        let (verdict, trace) = match finding.verdict() {
            controller::Verdict::Refuted(run) => (Verdict::Refuted, Some((run, true))),
            controller::Verdict::Unproved(run) => (Verdict::Refuted, Some((run, false))),
            other if other.holds() => (Verdict::Holds, None),
            _ => (Verdict::Unknown, None),
        };
        let mut claim = Claim::new(
            obligation.name(),
            obligation.kind().as_str(),
            Some(line(source, obligation.span())),
            verdict,
        );
        claim.set("file", source.name());
        claim.set("detail", &*detail);
        finding.bound().iter().for_each(|bound| claim.set("bound", bound.to_string()));
        let head =
            format!("{:<8} line {}: {}", verdict.word(), line(source, obligation.span()), obligation.name());
        if let Some((trace, is_real)) = trace {
            claim.set("failure", json!({"real": is_real, "note": trace.note()}));
            if !trace.start().is_empty() || !trace.scans().is_empty() {
                claim.set(if is_real { "witness" } else { "step" }, json!(Witness::from(trace)));
            }
            self.report.text += &format!("{head}\n         {detail}\n{trace}");
        } else if verdict != Verdict::Holds
            || self.args.all
            || self
                .args
                .explain
                .as_ref()
                .is_some_and(|explain| explain.line().ok().is_none_or(|at| Some(at) == claim.line))
        {
            self.report.say(format!("{head}\n         {detail}"));
            for premise in proof.into_iter().flat_map(controller::Proof::premises) {
                self.report.say(format!("         given {premise}"));
            }
        } else if finding.bound().is_some() {
            self.report.say(head);
        }
        if let Some(why) = proof.and_then(controller::Proof::vacuity) {
            self.report.add_diagnostic(
                Diagnostic::warning(format!("this holds vacuously: {why}"))
                    .at(source, obligation.span().unwrap_or_default()),
            );
        }
        self.dossier.add(&mut self.report, claim, basis);
    }

    fn validate(&mut self, controller: &Controller, solver: &Solver) -> Result<(), Diagnostic> {
        let (args, budget, has) =
            (&self.args.controller, self.budget, |target| controller.targets().contains(&target));
        let has_rust = has(Target::Rust) || args.validate || args.kani.is_some();
        if !has_rust && !has(Target::StructuredText) && args.st_runner.is_none() {
            return Ok(());
        }
        let (validation, code) = (Validation::new(controller, args.slice_seed, budget), controller.to_rust());
        let mut comparisons = vec![validation.model(solver, budget)];
        comparisons.extend(has_rust.then(|| validation.rust(&code, budget)));
        comparisons.extend(
            args.kani.as_deref().map(command).transpose()?.map(|kani| validation.kani(&code, kani, budget)),
        );
        match &args.st_runner {
            Some(runner) => comparisons.push(validation.structured_text(command(runner)?, budget)),
            None if has(Target::StructuredText) => {
                self.dossier
                    .add_premise(Target::StructuredText.unvalidated_claim().with_scope(controller.scope()));
                self.report.add_diagnostic(
                    Diagnostic::warning("the Structured Text is experimental, since nothing has executed it")
                        .with_help("give --st-runner"),
                );
            }
            None => {}
        }
        comparisons.iter().for_each(|comparison| self.add_comparison(comparison));
        Ok(())
    }

    fn add_comparison(&mut self, comparison: &Comparison) {
        let (verdict, detail) = match comparison.agreement() {
            Agreement::Agrees => (Verdict::Holds, format!("validated on {}", comparison.slice())),
            Agreement::Differs(how) => (Verdict::Refuted, how.clone()),
            Agreement::NotRun(why) => (Verdict::Unknown, why.to_string()),
            _ => (Verdict::Unknown, "the answer is of a new kind".to_owned()),
        };
        self.report.say(format!("{:<8} {}\n         {detail}", verdict.word(), comparison.statement()));
        let mut claim = Claim::new(comparison.statement(), "backend", None, verdict);
        claim.set("detail", detail);
        self.dossier.add(&mut self.report, claim, comparison.claim());
    }
}
