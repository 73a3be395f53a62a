//! The notification `certes/status`.

use certes_driver::syntax::Severity;
use serde::Serialize;

use crate::check::Standing;
use crate::document::Document;

#[derive(Serialize)]
pub(crate) struct Status {
    uri: String,
    version: i32,
    state: State,
    message: String,
    holds: usize,
    refuted: usize,
    unknown: usize,
    pending: usize,
    vacuous: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Running,
    Rejected,
    Unsupported,
    Unverified,
    Refuted,
    Unknown,
    Vacuous,
    Holds,
    Empty,
}

pub(crate) fn status(uri: &str, document: &Document) -> Status {
    let checks = document.checks();
    let count = |wanted: &[Standing]| checks.iter().filter(|check| wanted.contains(&check.standing)).count();
    let holds = count(&[Standing::Holds]);
    let refuted = count(&[Standing::Refuted, Standing::Unproved]);
    let unknown = count(&[Standing::Unknown, Standing::Unsupported]);
    let pending = count(&[Standing::Open]);
    let doubts = document.verified.as_ref().map_or(0, |pass| pass.doubts);
    let vacuous = checks.iter().filter(|check| check.is_vacuous()).count() + doubts;

    let problem = |severity| document.diagnostics().find(|each| each.severity() == severity);
    let error = problem(Severity::Error);
    let lack = problem(Severity::Unsupported);
    let state = match checks.iter().map(|check| check.standing).max() {
        _ if document.job.is_some() => State::Running,
        _ if error.is_some() => State::Rejected,
        _ if !document.is_readable() => State::Unsupported,
        _ if document.verified.is_none() => State::Unverified,
        Some(Standing::Refuted | Standing::Unproved) => State::Refuted,
        Some(Standing::Unknown | Standing::Open) => State::Unknown,
        Some(Standing::Unsupported) => State::Unsupported,
        _ if lack.is_some() => State::Unsupported,
        Some(Standing::Holds) if vacuous > 0 => State::Vacuous,
        Some(Standing::Holds) => State::Holds,
        None => State::Empty,
    };
    let message = match (state, error.or(lack)) {
        (State::Rejected | State::Unsupported, Some(problem)) => problem.message().to_owned(),
        (State::Unverified, _) => match &document.waits_for {
            Some(file) => format!("save {file} to verify"),
            None => "save to verify".to_owned(),
        },
        (State::Empty, _) => "there is nothing to prove".to_owned(),
        _ if checks.is_empty() => "verifying".to_owned(),
        _ => {
            let parts = [
                (holds, "hold"),
                (refuted, "fail"),
                (unknown, "unknown"),
                (pending, "pending"),
                (vacuous, "may be vacuous"),
            ];
            let parts =
                parts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}"));
            Vec::from_iter(parts).join(", ")
        }
    };
    Status {
        uri: uri.to_owned(),
        version: document.version,
        state,
        message,
        holds,
        refuted,
        unknown,
        pending,
        vacuous,
    }
}

#[cfg(test)]
mod tests {
    use certes_driver::{Budget, Source};

    use super::*;
    use crate::job::Job;
    use crate::settings::Settings;

    #[test]
    fn a_controller_that_its_assumptions_stop_is_no_success() {
        for (assumption, state) in [("go AND x < 2", State::Unknown), ("go", State::Holds)] {
            let text = format!(
                "CONTROLLER c VAR_INPUT go : BOOL; END_VAR VAR_OUTPUT x : INT; END_VAR ASSUME {assumption};
                x := MIN(x, 4) + 1; INVARIANT x <= 5; END_CONTROLLER"
            );
            let source = Source::new("c.scan", text);
            let mut document = Document::new(&Default::default(), source, "", &Settings::default()).unwrap();
            let (sender, passes) = std::sync::mpsc::channel();
            let report = move |pass, _| drop(sender.send(pass));
            let _job = Job::start(1, document.task(), Budget::unlimited(), report);
            document.verified = passes.iter().last();
            assert_eq!(status("", &document).state, state);
        }
    }
}
