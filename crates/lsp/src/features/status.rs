//! The notification `certes/status`.

use certes_syntax::Severity;
use serde_json::{Value, json};

use crate::check::Standing;
use crate::document::Document;

pub(crate) fn status(uri: &str, document: &Document) -> Value {
    let checks = document.checks();
    let count = |wanted: &[Standing]| checks.iter().filter(|check| wanted.contains(&check.standing)).count();
    let counts = [
        ("holds", "hold", count(&[Standing::Holds])),
        ("refuted", "fail", count(&[Standing::Refuted, Standing::Unproved])),
        ("unknown", "unknown", count(&[Standing::Unknown, Standing::Unsupported])),
        ("pending", "pending", count(&[Standing::Open])),
    ];
    let vacuous = checks.iter().filter(|check| check.is_vacuous()).count();
    let problem = |severity| document.diagnostics().find(|each| each.severity() == severity);
    let (error, lack) = (problem(Severity::Error), problem(Severity::Unsupported));
    let state = match checks.iter().map(|check| check.standing).max() {
        _ if document.job.is_some() => "running",
        _ if error.is_some() => "rejected",
        _ if !document.is_readable() => "unsupported",
        _ if document.verified.is_none() => "unverified",
        Some(Standing::Refuted | Standing::Unproved) => "refuted",
        Some(Standing::Unknown | Standing::Open) => "unknown",
        Some(Standing::Unsupported) => "unsupported",
        _ if lack.is_some() => "unsupported",
        Some(Standing::Holds) if vacuous > 0 => "vacuous",
        Some(Standing::Holds) => "holds",
        None => "empty",
    };
    let message = match (state, error.or(lack)) {
        ("rejected" | "unsupported", Some(problem)) => problem.message().to_owned(),
        ("unverified", _) => match &document.waits_for {
            Some(file) => format!("save {file} to verify"),
            None => "save to verify".to_owned(),
        },
        ("empty", _) => "there is nothing to prove".to_owned(),
        _ if checks.is_empty() => "verifying".to_owned(),
        _ => {
            let parts =
                counts.iter().map(|&(_, word, count)| (word, count)).chain([("may be vacuous", vacuous)]);
            Vec::from_iter(parts.filter(|part| part.1 > 0).map(|(word, count)| format!("{count} {word}")))
                .join(", ")
        }
    };
    let mut status = json!({"uri": uri, "version": document.version, "state": state, "message": message, "vacuous": vacuous});
    counts.into_iter().for_each(|(field, _, count)| status[field] = count.into());
    status
}
