//! `check --trace`: whether a log is a behaviour of the model.

use std::path::Path;

use certes_base::Budget;
use certes_lang_tla::{Difference, Failure, Instance, Nearest, Pace};
use certes_lasso::log::{self, Table};
use certes_model_check::Conformance;
use certes_syntax::Diagnostic;
use serde_json::json;

use super::session::{Session, witness};
use crate::findings::Heading;
use crate::report::Verdict;

pub(super) fn check(
    session: &mut Session,
    instance: &mut Instance,
    path: &Path,
    log: &Result<Table, log::Error>,
    pace: Pace,
    budget: &Budget,
) -> Result<(), Failure> {
    let name = path.display().to_string();
    let statement = format!("{name} is a behaviour of the model");
    let heading = Heading::conformance(&session.findings, statement);
    let Some(log) = session.findings.whole_log(log, path, &heading)? else { return Ok(()) };
    let followed = instance.follow(log, pace, budget)?;
    for column in &followed.ignored {
        let warning = Diagnostic::warning(format!(
            "the column `{}` names nothing in the model's state, so it is ignored",
            column.escape_debug()
        ));
        session.findings.warn(warning.suggest(column, instance.variables()));
    }
    let claim = followed.claim(&heading.name, &name);
    session.findings.note_limits(claim.scope());
    let (shown, details) = match &followed.conformance {
        Conformance::Conforms(_) => (
            heading.claim(Verdict::Holds),
            format!("         on {}\n", claim.scope().slice().unwrap_or_default()),
        ),
        Conformance::Unknown(reason) => {
            let mut shown = heading.claim(Verdict::Unknown);
            let mut reason = reason.to_string();
            if !followed.idle_rows.is_empty() {
                reason += ": allow that with --stutter, or forbid it with --lockstep";
                let lines = Vec::from_iter(followed.idle_rows.iter().map(|&row| log.line(row)));
                shown.set("idle", json!({"rows": followed.idle_rows, "lines": lines}));
            }
            shown.set("reason", &*reason);
            (shown, format!("         {reason}\n"))
        }
        Conformance::Departs { row, run } => {
            let (mut shown, line) = (heading.claim(Verdict::Refuted), log.line(*row));
            let what = if *row == 0 { "is not an initial state" } else { "is not a step of the model" };
            let mut details = format!("         row {row}, on line {line}, {what}\n");
            if *row > 0 {
                details += &format!("This run fits the rows before it:\n{run}");
            }
            details += &followed.nearest.as_ref().map_or("No step leaves that state.\n".to_owned(), nearest);
            let differences = followed.nearest.iter().flat_map(|nearest| &nearest.differences);
            let differences = differences
                .map(|Difference { column, logged, model, .. }| json!({"column": column, "logged": logged, "model": model}));
            let action = followed.nearest.as_ref().and_then(|nearest| nearest.action.as_ref());
            shown.set("departure", json!({"row": row, "line": line, "nearest_action": action, "differences": Vec::from_iter(differences)}));
            shown.set("witness", json!(witness(run)));
            (shown, details)
        }
    };
    session.findings.report.text += &format!("{}\n{details}", heading.summary(shown.verdict));
    session.findings.add(shown, claim);
    Ok(())
}

fn nearest(Nearest { action, differences, .. }: &Nearest) -> String {
    let lead = action
        .as_ref()
        .map_or("The nearest initial state".to_owned(), |action| format!("The nearest step, {action},"));
    let lines = differences.iter().map(|Difference { column, logged, model, .. }| {
        format!("         {column} = {model}, where the log has {logged}\n")
    });
    format!("{lead} has\n{}", String::from_iter(lines))
}
