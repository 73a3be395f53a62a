//! Does a job's work on each setting of a model's constants, smallest first.

use certes_base::Budget;
use certes_model_check::{Axis, Sweep};
use certes_report::{self as report, Instance, Outcome, Row, Verdict};
use certes_syntax::Diagnostic;

use crate::findings::{Failure, Findings};
use crate::options::Options;

impl Options {
    pub(crate) fn sweep(&self) -> Result<Sweep, Diagnostic> {
        let axis = |text: &String| {
            text.parse::<Axis>().map_err(|error| Diagnostic::error(format!("--const {text}: {error}")))
        };
        let axes: Vec<_> = self.constants.iter().map(axis).collect::<Result<_, _>>()?;
        Sweep::new(axes).map_err(|error| Diagnostic::error(error.to_string()))
    }
}

/// The only instance, for a job that does not sweep.
pub(crate) fn only(sweep: &Sweep) -> Result<Vec<(&str, &str)>, Diagnostic> {
    let mut instances = sweep.instances();
    match (instances.next(), instances.next()) {
        (Some(only), None) => Ok(only),
        _ => Err(Diagnostic::error("only `check` and `weaken` sweep, so give each constant one value")),
    }
}

/// An error in the input or the end of the budget stops the sweep, and so does a refuted instance unless it
/// `keeps_going`.
pub(crate) fn run(
    sweep: &Sweep,
    keeps_going: bool,
    findings: &mut Findings,
    budget: &Budget,
    mut work: impl FnMut(&[(&str, &str)], &mut Findings) -> Result<(), Failure>,
) {
    if let Ok(constants) = only(sweep) {
        return work(&constants, findings).unwrap_or_else(|failure| findings.fail(failure));
    }
    let mut done = report::Sweep { left: sweep.instances().len(), ..report::Sweep::default() };
    for constants in sweep.instances() {
        let (instance, is_wrong) = one(&constants, findings, &mut work);
        let is_refuted = instance.verdict == Outcome::Refuted;
        if is_refuted {
            done.smallest_failing.get_or_insert_with(|| instance.constants.clone());
        }
        done.instances.push(instance);
        done.left -= 1;
        if is_wrong || is_refuted && !keeps_going {
            break;
        }
        if done.left > 0 && budget.check().is_err() {
            findings.report.lower_to(Verdict::Unknown);
            break;
        }
    }
    if done.left == 0 && done.instances.iter().all(|instance| instance.verdict == Outcome::Skipped) {
        findings.report.add_diagnostic(Diagnostic::error("every instance of the sweep was skipped"));
    }
    findings.report.sweep = Some(done);
}

/// How one instance comes out, and whether its input is wrong.
fn one(
    constants: &[(&str, &str)],
    findings: &mut Findings,
    work: &mut impl FnMut(&[(&str, &str)], &mut Findings) -> Result<(), Failure>,
) -> (Instance, bool) {
    let mut instance = Instance {
        constants: constants.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect(),
        verdict: Outcome::Unknown,
        distinct_states: None,
        reason: None,
    };
    let mut is_wrong = false;
    findings.instance = Some(instance.clone());
    let verdict = findings.apart(|findings| match work(constants, findings) {
        Ok(()) => {}
        Err(Failure::Skipped(why)) => {
            let mut row = Row::default();
            row.outcome = Outcome::Skipped;
            row.notes.push(why.clone());
            findings.add_row(row);
            instance.reason = Some(why);
        }
        Err(failure) => {
            is_wrong = !matches!(failure, Failure::Unfinished(_));
            findings.fail(failure);
        }
    });
    findings.instance = None;
    instance.verdict = if instance.reason.is_some() { Outcome::Skipped } else { verdict.into() };
    if let Some((stats, _)) = findings.stats.take()
        && stats.is_complete
    {
        instance.distinct_states = u64::try_from(&stats.states).ok();
    }
    (instance, is_wrong)
}
