//! `eval` and `weaken` on one trace.

use std::path::{Path, PathBuf};

use certes_assurance::{self as assurance, Evidence, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula, Truth};
use certes_lasso::{GapKind, Marking, Outcome, TraceError};
use certes_syntax::Diagnostic;
use serde_json::json;

use crate::findings::{Findings, Heading, refuted_interval};
use crate::report::{Claim, Report, Verdict};
use crate::requirement::{Dialect, Requirement};
use crate::trace_file::TraceOptions;

/// Text for people lists this many gaps. The JSON has them all.
const MOST_LISTED: usize = 8;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// One run: CSV, JSON Lines, or a NuSMV trace
    #[arg(long, value_name = "FILE")]
    trace: PathBuf,
    /// The requirement, such as 'G(call -> F[0,30] served)'
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    mtl: String,
    /// The formula's syntax
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    #[command(flatten)]
    options: TraceOptions,
}

fn unjudged(error: TraceError) -> Diagnostic {
    Diagnostic::error(error.to_string())
}

fn scope(file: &Path, options: &TraceOptions) -> Scope {
    let scope = Scope::new().with_log(file.display().to_string());
    if options.grant_open {
        scope.not_claiming("the deadlines that the end of the log cuts short")
    } else {
        scope
    }
}

pub(crate) fn eval(args: &Args, budget: &Budget) -> Result<Report, Diagnostic> {
    let (requirement, mut findings) =
        (Requirement::parse(&args.mtl, args.dialect)?, Findings::about([&args.trace]));
    let heading = Heading::of(&requirement.formula);
    let trace = match args.options.read(&args.trace, &requirement, &mut findings.report, budget)? {
        Ok(trace) => trace,
        Err(reason) => {
            findings.report.say(format!("{}\n         {reason}", heading.summary(Verdict::Unknown)));
            let claim = assurance::Claim::new(
                &heading.name,
                &heading.statement,
                assurance::Outcome::unknown(reason.to_string()),
            );
            findings.add(heading.claim(Verdict::Unknown), claim);
            return findings.finish();
        }
    };
    let marking = trace.mark(&requirement.formula).map_err(unjudged)?;
    let verdict = match marking.verdict() {
        Truth::True => Verdict::Holds,
        Truth::False => Verdict::Refuted,
        Truth::Unknown => Verdict::Unknown,
    };
    let mut shown = heading.claim(verdict);
    findings.report.say(heading.summary(verdict));
    let claim = marking
        .claim(&heading.name, &args.trace.display().to_string())
        .with_scope(scope(&args.trace, &args.options));
    let claim = with_vacuity(claim, &trace, &requirement.formula, &mut findings.report);
    explain(&marking, &mut shown, &mut findings.report);
    findings.report.set_stat("rows", trace.length());
    findings.add(shown, claim);
    findings.finish()
}

pub(super) fn weaken(
    file: &Path,
    options: &TraceOptions,
    requirement: &Requirement,
    context: &Context<Atom>,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let mut findings = Findings::about([file]);
    let trace = options.read(file, requirement, &mut findings.report, budget)?;
    let outcome = match &trace {
        Ok(trace) => trace.weaken(context).map_err(unjudged)?,
        Err(reason) => Outcome::Unknown { reached: context.interval(), reason: (*reason).into() },
    };
    let mut shown = findings.add_outcome(context, &outcome);
    let mut claim = outcome.claim(
        "weakened",
        context,
        Evidence::tested([file.display().to_string()]),
        scope(file, options),
    );
    if let Ok(trace) = trace {
        let found = context.fill(outcome.interval(context.interval()).unwrap_or(context.interval()));
        claim = with_vacuity(claim, &trace, &found, &mut findings.report);
        let telling = match outcome {
            Outcome::Holds | Outcome::Unknown { .. } => found,
            _ => {
                let refuted = refuted_interval(context, &outcome);
                findings.report.say(format!("\nWith {refuted}:"));
                context.fill(refuted)
            }
        };
        explain(&trace.mark(&telling).map_err(unjudged)?, &mut shown, &mut findings.report);
        findings.report.set_stat("rows", trace.length());
    }
    findings.add(shown, claim);
    findings.finish()
}

fn with_vacuity(
    claim: assurance::Claim,
    trace: &certes_lasso::Trace<Atom>,
    formula: &Formula<Atom>,
    report: &mut Report,
) -> assurance::Claim {
    match claim.label().and_then(|_| trace.silent_trigger(formula).ok()?) {
        Some(trigger) => {
            let why = format!("`{}` never holds where it would matter", trigger.to_formula());
            report.say(format!("         but vacuously: {why}"));
            claim.vacuous_because(why)
        }
        None => claim,
    }
}

/// Says where the formula fails or what it is waiting for, and shows the timeline.
fn explain(marking: &Marking<'_, Atom>, shown: &mut Claim, report: &mut Report) {
    if let Some((culprit, time)) = marking.violation() {
        report.say(format!("  `{}` fails at step {time}", culprit.to_formula()));
        shown.set("violation", json!({"formula": culprit.to_formula().to_string(), "step": time}));
    }
    let (gaps, mut open) = (marking.gaps(), Vec::new());
    for (number, gap) in gaps.iter().enumerate() {
        let (formula, first, last) =
            (gap.subformula.to_formula(), gap.positions.start, gap.positions.end - 1);
        let (kind, what) = match gap.kind {
            GapKind::OpenObligation => {
                ("obligation", "is cut short by the end of the log (see --grant-open)")
            }
            _ => ("value", "is not recorded"),
        };
        if number < MOST_LISTED {
            let rows = if first == last { format!("row {first}") } else { format!("rows {first} to {last}") };
            report.say(format!("  at {rows}, `{formula}` {what}"));
        }
        open.push(json!({"kind": kind, "formula": formula.to_string(), "rows": [first, last]}));
    }
    if gaps.len() > MOST_LISTED {
        report.say(format!("  … {} in all, which --json lists", gaps.len()));
    }
    if !open.is_empty() {
        shown.set("open", open);
    }
    report.text += &format!("\n{}", marking.timeline());
}
