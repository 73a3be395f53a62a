//! Controllers, as their users write them.

mod backends;
mod charts;
mod errors;
mod logs;
mod meaning;
mod obligations;
mod random;
mod reals;

use certes_lang_scan::controller::smt::Solver;
use certes_lang_scan::controller::{Budget, Controller, Finding, Kind, Verification, Verifier};
use certes_lang_scan::{Diagnostic, Script, Source};

fn parse(body: &str) -> Result<Script, Diagnostic> {
    Script::parse(&Source::new("test.scan", format!("CONTROLLER Test {body}\nEND_CONTROLLER")))
}

fn controller(body: &str) -> Controller {
    parse(body).unwrap_or_else(|error| panic!("{}", error.render(false))).controller().clone()
}

fn solver() -> Solver {
    Solver::discover().unwrap()
}

fn verify(body: &str) -> Verification {
    Verifier::new(&controller(body), solver()).verify(&Budget::unlimited())
}

fn of_kind(verification: &Verification, kind: Kind) -> Vec<&Finding> {
    verification.findings.iter().filter(|finding| finding.kind == kind).collect()
}

fn failures(verification: &Verification) -> Vec<String> {
    verification.findings.iter().filter(|finding| !finding.outcome.holds()).map(Finding::title).collect()
}

fn premises(finding: &Finding) -> Vec<&str> {
    finding.premises.iter().map(|premise| &*premise.id).collect()
}
