//! Tests of the public API.

mod errors;
mod meaning;
mod random;
#[cfg(feature = "smt")]
mod unbounded;

use certes_lang_lustre::{Budget, Diagnostic, Finding, Model, Program, Source, Verdict};

fn model(text: &str) -> Result<Model, Diagnostic> {
    Program::parse(&Source::new("test.lus", text))?.main_model()
}

fn findings(text: &str) -> Vec<Finding> {
    model(text).unwrap().check_all(&Budget::unlimited()).unwrap()
}

/// `None` where it holds, and else the number of instants in its counterexample.
fn length(finding: &Finding) -> Option<usize> {
    match finding.verdict() {
        Some(Verdict::Holds(_)) => None,
        Some(Verdict::Refuted(Some(run))) => Some(run.rows().len()),
        other => panic!("{other:?}"),
    }
}

fn lengths(text: &str) -> Vec<Option<usize>> {
    findings(text).iter().map(length).collect()
}
