//! `check --trace`: whether a log is a behaviour of the model.

use certes_assurance::{self as assurance, Evidence};
use certes_base::Budget;
use certes_lang_tla::{Failure, Instance, Nearest, Pace, Restriction};
use certes_model_check::Conformance;
use certes_syntax::{Diagnostic, Source};
use serde_json::json;

use super::session::{Session, witness};
use crate::findings::Heading;
use crate::report::Verdict;

pub(super) fn check(
    session: &mut Session,
    instance: &mut Instance,
    source: &Source,
    pace: Pace,
    budget: &Budget,
) -> Result<(), Failure> {
    let log = instance.read_log(source)?;
    let followed = instance.follow(&log, pace, budget)?;
    for column in &followed.ignored {
        let warning = Diagnostic::warning(format!(
            "the column `{column}` names nothing in the model's state, so it is ignored"
        ));
        session.warn(warning.suggest(column, instance.variables()));
    }
    let statement = format!("{} is a behaviour of the model", source.name());
    let heading =
        session.heading(Heading { name: statement.clone(), kind: "conformance", line: None, statement });
    let slice = format!("{} rows of {}", log.rows(), followed.observed.join(", "));
    let mut scope = Session::scope(instance)
        .with_log(source.name())
        .not_claiming("other runs of the implementation, or what the log does not record");
    if pace == Pace::HiddenSteps {
        scope = scope.not_claiming("that each row is one step, since any number may lie between two rows");
    }
    if instance.restrictions().iter().any(|each| matches!(each, Restriction::Liveness(_))) {
        scope = scope.not_claiming("that the run satisfies fairness or other temporal conjuncts");
    }
    session.limits = scope.not_claimed().to_vec();
    let claim = assurance::Claim::new(
        &heading.name,
        &heading.statement,
        Evidence::validated("the TLA+ model", &slice),
    )
    .with_scope(scope);
    let (shown, claim, details) = match &followed.conformance {
        Conformance::Conforms(_) => (heading.claim(Verdict::Holds), claim, format!("         on {slice}\n")),
        Conformance::Unknown(reason) => {
            let mut shown = heading.claim(Verdict::Unknown);
            shown.set("reason", reason.to_string());
            (
                shown,
                claim.with_verdict(assurance::Verdict::unknown(reason.to_string())),
                format!("         {reason}\n"),
            )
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
                .map(|[column, logged, model]| json!({"column": column, "logged": logged, "model": model}));
            let action = followed.nearest.as_ref().and_then(|nearest| nearest.action.as_ref());
            shown.set("departure", json!({"row": row, "line": line, "nearest_action": action, "differences": Vec::from_iter(differences)}));
            shown.set("witness", json!(witness(run)));
            (shown, claim.with_verdict(assurance::Verdict::refuted(format!("row {row} {what}"))), details)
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
    let lines = differences
        .iter()
        .map(|[column, logged, model]| format!("         {column} = {model}, where the log has {logged}\n"));
    format!("{lead} has\n{}", String::from_iter(lines))
}
