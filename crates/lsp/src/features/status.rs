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
    let doubts = document.verified.as_ref().map_or(0, |verified| verified.doubts);
    let vacuous = checks.iter().filter(|check| check.is_vacuous()).count() + doubts;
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

#[cfg(test)]
mod tests {
    use certes_syntax::Source;

    use super::*;
    use crate::Budget;
    use crate::job::Job;
    use crate::languages::Language;
    use crate::settings::Settings;

    #[test]
    fn a_controller_that_its_assumptions_stop_is_no_success() {
        for (assumption, state) in [("go AND x < 2", "unknown"), ("go", "holds")] {
            let text = format!(
                "CONTROLLER c VAR_INPUT go : BOOL; END_VAR VAR_OUTPUT x : INT; END_VAR ASSUME {assumption};
                x := MIN(x, 4) + 1; INVARIANT x <= 5; END_CONTROLLER"
            );
            let (language, source) = (Language::of("c.scan", None).unwrap(), Source::new("c.scan", text));
            let mut document = Document::new(language, source.clone(), 1, Settings::default());
            let (sender, passes) = std::sync::mpsc::channel();
            let report = move |verified, _| drop(sender.send(verified));
            let _job = Job::start(1, (language, source), (Settings::default(), &Budget::unlimited()), report);
            document.verified = passes.iter().last();
            assert_eq!(status("", &document)["state"], state);
        }
    }
}
