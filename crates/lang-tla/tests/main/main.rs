//! Tests of the public API.

mod actions;
#[cfg(feature = "assurance")]
mod claims;
mod community;
mod config;
mod conformance;
mod modules;
mod pluscal;
mod properties;
mod random;
mod values;

use certes_lang_tla::{
    Budget, Config, Failure, Instance, Options, Report, Source, Specification, Trace, Verdict,
};

/// A module with this body, which can use the standard modules.
fn specification(body: &str) -> Specification {
    let text = format!("---- MODULE M ---- EXTENDS Integers, Sequences, FiniteSets, Bags, TLC\n{body}\n====");
    Specification::parse(&Source::new("M.tla", text), &[])
}

fn instance(body: &str, config: &str) -> Result<Instance, Failure> {
    Ok(Instance::new(
        &specification(body),
        &Config::new(&Source::new("M.cfg", config)),
        &Budget::unlimited(),
    )?)
}

fn try_check(body: &str, config: &str) -> Result<Report, Failure> {
    instance(body, config)?.check(&Options::default(), &Budget::unlimited())
}

#[track_caller]
fn check(body: &str, config: &str) -> Report {
    try_check(body, config).unwrap_or_else(|failure| panic!("{}", failure.fault.diagnostic().render(false)))
}

#[track_caller]
fn error(body: &str, config: &str) -> String {
    try_check(body, config).expect_err(body).fault.diagnostic().message().to_owned()
}

/// The number of states of a model in which everything holds.
#[track_caller]
fn states(body: &str, config: &str) -> u64 {
    let report = check(body, config);
    assert!(report.holds(), "{:?}", report.findings());
    report.stats().unwrap().states.clone().try_into().unwrap()
}

#[track_caller]
fn counterexample(report: &Report) -> &Trace {
    match report.refuted().map(|finding| finding.verdict()) {
        Some(Ok(Verdict::Refuted(Some(trace)))) => trace,
        _ => panic!("no counterexample in {:?}", report.findings()),
    }
}

/// The first variable's values along a trace.
fn firsts(trace: &Trace) -> Vec<&str> {
    trace.states.iter().map(|state| &*state[0].text).collect()
}
