//! Whether a log is a behaviour of the model.

use certes_lang_tla::{self as tla, Instance};
use certes_model_check::Conformance;
use certes_report::{Claim, Departure, Difference, IdleRows, Nearest, Verdict};
use certes_syntax::Diagnostic;

use super::instance::{failure, witness};
use crate::{Failure, Job, Log, Pace};

pub(super) fn follow(job: &mut Job<'_>, instance: &mut Instance, log: &Log<'_>) -> Result<(), Failure> {
    let pace = match job.options.log.pace {
        Pace::EveryStep => tla::Pace::EveryStep,
        Pace::Lockstep => tla::Pace::Lockstep,
        Pace::Stutter => tla::Pace::Stutter,
        Pace::HiddenSteps => tla::Pace::HiddenSteps,
        Pace::HiddenStepsAndStutter => tla::Pace::HiddenStepsAndStutter,
    };
    let table = log.table(instance.log_options(), job)?;
    let followed = instance.follow(table, pace, job.budget).map_err(failure)?;
    for column in &followed.ignored {
        let message = format!(
            "the column `{}` names nothing in the model's state, so it is ignored",
            column.escape_debug()
        );
        job.findings.warn(Diagnostic::warning(message).suggest(column, instance.variables()));
    }
    let mut shown = Claim::new(
        format!("{} is a behaviour of the model", log.name()),
        "conformance",
        None,
        Verdict::Holds,
    );
    let basis = log.limit(followed.claim(&shown.name, &log.name()));
    match &followed.conformance {
        Conformance::Conforms(_) => shown.detail = basis.scope().slice().map(|slice| format!("on {slice}")),
        Conformance::Unknown(reason) => {
            let mut reason = reason.to_string();
            if !followed.idle_rows.is_empty() {
                reason += ": allow that with --stutter, or forbid it with --lockstep";
                let lines = followed.idle_rows.iter().map(|&row| table.line(row)).collect();
                shown.idle = Some(IdleRows { rows: followed.idle_rows.clone(), lines });
            }
            shown.verdict = Verdict::Unknown;
            shown.reason = Some(reason);
        }
        Conformance::Departs { row, run } => {
            let differences = followed.nearest.iter().flat_map(|nearest| &nearest.differences).cloned();
            let difference =
                |tla::Difference { column, logged, model, .. }| Difference { column, logged, model };
            let nearest = Nearest::Step {
                nearest_action: followed.nearest.as_ref().and_then(|nearest| nearest.action.clone()),
                differences: differences.map(difference).collect(),
            };
            shown.verdict = Verdict::Refuted;
            shown.departure = Some(Departure { row: *row, line: table.line(*row), nearest });
            shown.explanation.witness = Some(witness(run));
        }
    }
    job.findings.note_limits(basis.scope());
    job.findings.add(shown, basis);
    Ok(())
}
