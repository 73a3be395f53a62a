//! A verifier for small C programs whose loops have no invariants, such as those of Code2Inv.
//!
//! `c_verifier FILE` prints `holds`, `refuted` or `unknown`, with the invariants or the failing values, within 10 s.
//! `c_verifier --chc FILE` prints the program as Horn clauses, for another solver.

mod parser;

use std::process::ExitCode;
use std::time::Duration;

use certes_syntax::{Diagnostic, Source};
use certes_vcgen::{Budget, InferOptions, Notation, Pool, Program, Solver, Var, Verdict};

struct C;

impl Notation for C {
    fn can_name(&self, var: &Var) -> bool {
        !var.name().ends_with("()")
    }
}

fn unplaced(error: impl ToString) -> Diagnostic {
    Diagnostic::error(error.to_string())
}

fn verify(source: &Source, program: &Program) -> Result<(), Box<dyn std::error::Error>> {
    let pool = Pool::new(Solver::discover()?);
    let budget = Budget::unlimited().with_time(Duration::from_secs(10));
    let inferred = program.infer_with(&InferOptions::new().with_measures(false), &pool, &budget)?;
    let report = inferred.program().conditions()?.prove(&pool, &budget);

    let mut findings = report.findings().iter();
    if let Some(failure) = findings.find(|finding| matches!(finding.verdict(), Verdict::Refuted(_))) {
        let line = source.line(failure.obligation().span().unwrap_or_default());
        println!("refuted\nline {line}: {}", failure.verdict());
        return Ok(());
    }
    println!("{}", if report.holds() { "holds" } else { "unknown" });
    for each in inferred.loops() {
        let line = source.line(each.span.unwrap_or_default());
        each.invariants.iter().for_each(|clause| println!("line {line}: invariant {clause}"));
    }
    Ok(())
}

fn run(file: &str, exports: bool) -> Result<(), Diagnostic> {
    let source = Source::read(file)?;
    let placed = |error: certes_vcgen::Error| unplaced(&error).at(&source, error.span().unwrap_or_default());
    let program =
        Program::builder().notation(C).procedure(parser::Parser::main(&source)?).build().map_err(placed)?;
    if exports {
        print!("{}", program.horn_clauses().map_err(placed)?.to_smtlib().map_err(unplaced)?);
        return Ok(());
    }
    verify(&source, &program).map_err(unplaced)
}

fn main() -> ExitCode {
    let result = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [flag, file] if flag == "--chc" => run(file, true),
        [file] => run(file, false),
        _ => Err(Diagnostic::error("usage: c_verifier [--chc] FILE")),
    };
    result
        .inspect_err(|error| eprintln!("{}", error.render(false)))
        .map_or(ExitCode::from(2), |()| ExitCode::SUCCESS)
}
