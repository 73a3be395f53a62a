//! Compares a controller's generated code with its model.

use std::process::Command;

use certes_lang_scan::controller::{Agreement, Comparison, Controller, Target, Validation};
use certes_report::{Claim, Verdict};
use certes_smt_bridge::Solver;
use certes_syntax::{Diagnostic, Severity};

use crate::Job;

pub(super) fn validate(
    controller: &Controller,
    solver: &Solver,
    job: &mut Job<'_>,
) -> Result<(), Diagnostic> {
    let asked = &job.options.proof;
    let budget = job.budget;
    if asked.validate == Some(false) {
        for target in controller.targets() {
            job.findings.add_premise(target.unvalidated_claim().with_scope(controller.scope()));
            job.findings
                .warn(Diagnostic::new(Severity::Note, "only `certes verify` validates the generated code"));
        }
        return Ok(());
    }
    let has = |target| controller.targets().contains(&target);
    let has_rust = has(Target::Rust) || asked.validate.is_some() || asked.kani.is_some();
    if !has_rust && !has(Target::StructuredText) && asked.st_runner.is_none() {
        return Ok(());
    }
    let validation = Validation::new(controller, asked.slice_seed.unwrap_or(1), budget);
    let code = controller.to_rust();
    let mut comparisons = vec![validation.model(solver, budget)];
    if has_rust {
        comparisons.push(validation.rust(&code, budget));
    }
    if let Some(kani) = &asked.kani {
        comparisons.push(validation.kani(&code, command(kani)?, budget));
    }
    if let Some(runner) = &asked.st_runner {
        comparisons.push(validation.structured_text(command(runner)?, budget));
    } else if has(Target::StructuredText) {
        job.findings.add_premise(Target::StructuredText.unvalidated_claim().with_scope(controller.scope()));
        let warning =
            Diagnostic::warning("the Structured Text is experimental, since nothing has executed it");
        job.point_out(warning.with_help("give --st-runner"), None);
    }
    comparisons.iter().for_each(|comparison| add(job, comparison));
    Ok(())
}

fn command(line: &str) -> Result<Command, Diagnostic> {
    let words = shlex::split(line).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| Diagnostic::error(format!("`{line}` is not a command")))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

fn add(job: &mut Job<'_>, comparison: &Comparison) {
    let (verdict, detail) = match comparison.agreement() {
        Agreement::Agrees => (Verdict::Holds, format!("validated on {}", comparison.slice())),
        Agreement::Differs(how) => (Verdict::Refuted, how.clone()),
        Agreement::NotRun(why) => (Verdict::Unknown, why.to_string()),
        _ => (Verdict::Unknown, "the answer is of a new kind".to_owned()),
    };
    let mut shown = Claim::new(comparison.statement(), "backend", None, verdict);
    shown.detail = Some(detail);
    job.findings.add(shown, comparison.claim());
}
