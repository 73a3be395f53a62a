//! Controllers, as their users write them.

mod backends;
mod charts;
mod errors;
mod logs;
mod manual;
mod meaning;
mod obligations;
mod plain;
mod random;
mod reals;
mod stopping;

use certes_lang_scan::controller::smt::Solver;
use certes_lang_scan::controller::{Budget, Controller, Finding, Kind, Premise, Proof, Report};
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

fn verify(body: &str) -> Report {
    controller(body).prove(&solver(), &Budget::unlimited())
}

fn of_kind(report: &Report, kind: Kind) -> Vec<&Finding> {
    report.findings().iter().filter(|finding| finding.obligation().kind() == kind).collect()
}

fn failures(report: &Report) -> Vec<String> {
    report
        .findings()
        .iter()
        .filter(|finding| !finding.verdict().holds())
        .map(|finding| finding.obligation().name())
        .collect()
}

fn premises(finding: &Finding) -> Vec<&str> {
    finding.verdict().proof().into_iter().flat_map(Proof::premises).map(Premise::id).collect()
}
