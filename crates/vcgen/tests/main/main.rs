//! Tests use the solver that `Solver::discover` finds, and fail if there is none.

#[cfg(feature = "assurance")]
mod claims;
mod errors;
mod functions;
mod graphs;
mod inference;
mod loops;
mod measures;
mod procedures;
mod random;
mod size;
mod stopping;
mod total_maps;
mod types;

use std::time::Duration;

use certes_vcgen::{
    Budget, Pool, Procedure, Program, QueryLimits, Report, Solver, Span, Stmt, Type, Var, Verdict,
};

fn pool() -> Pool {
    let solver = Solver::discover().unwrap_or_else(|error| panic!("{error}"));
    Pool::new(solver).with_limits(QueryLimits::new().with_time(Duration::from_secs(10)))
}

/// Tests that need quantifiers end early on a solver that has none.
fn has_quantifiers() -> bool {
    Solver::discover().is_ok_and(|solver| solver.supports(certes_vcgen::smt::Theory::Quantifiers))
}

fn ints<const N: usize>(names: [&str; N]) -> [Var; N] {
    names.map(|name| Var::new(name, Type::Int))
}

/// Tests number their lines, and a line is one byte long.
fn line(number: usize) -> Span {
    Span::new(number, number + 1)
}

fn main_of(parameters: &[&Var], body: impl IntoIterator<Item = Stmt>) -> Procedure {
    parameters.iter().copied().fold(Procedure::new("main"), Procedure::parameter).body(body)
}

fn program(parameters: &[&Var], body: impl IntoIterator<Item = Stmt>) -> Program {
    Program::builder().procedure(main_of(parameters, body)).build().unwrap()
}

fn prove(program: &Program) -> Report {
    program.conditions().unwrap().prove(&pool(), &Budget::unlimited())
}

/// Each obligation that is not proved, as its kind and what became of it.
fn open(report: &Report) -> Vec<String> {
    let word = |verdict: &Verdict| match verdict {
        Verdict::Holds(_) => None,
        Verdict::Refuted(_) => Some("refuted"),
        Verdict::Unproved(_) => Some("unproved"),
        _ => Some("unknown"),
    };
    report
        .findings()
        .iter()
        .filter_map(|finding| Some(format!("{} {}", finding.obligation().kind(), word(finding.verdict())?)))
        .collect()
}

#[track_caller]
fn assert_open(program: &Program, expected: &[&str]) -> Report {
    let report = prove(program);
    let details: Vec<_> = report
        .findings()
        .iter()
        .map(|finding| format!("{}: {}", finding.obligation().name(), finding.verdict()))
        .collect();
    assert_eq!(open(&report), expected, "{details:#?}");
    report
}

fn last(report: &Report) -> &Verdict {
    report.findings().last().unwrap().verdict()
}

fn premises(report: &Report) -> Vec<String> {
    report.premises().iter().map(ToString::to_string).collect()
}
