//! Tests run on the solver that `CERTES_SOLVER` names, or else on every installed one, and fail if there is none.

mod dialects;
#[cfg(unix)]
mod faults;
mod parsing;
mod pool;
mod random;
mod session;
mod terms;

use certes_smt_bridge::{Solver, SolverError, Sort, Term};

type Tested = Result<(), Box<dyn std::error::Error>>;

fn solvers() -> Vec<Solver> {
    let installed = Solver::installed();
    if installed.is_empty() || std::env::var_os("CERTES_SOLVER").is_some() {
        vec![Solver::discover().unwrap_or_else(|_| panic!("{}", SolverError::NotFound))]
    } else {
        installed
    }
}

fn int(name: &str) -> Term {
    Term::var(name, Sort::Int)
}

/// Unsatisfiable, and far too hard to show so.
fn pigeonhole() -> Term {
    let seat = |pigeon: usize, hole: usize| Term::var(&format!("p{pigeon}h{hole}"), Sort::Bool);
    let housed = (0..=15).map(|pigeon| Term::any((0..15).map(|hole| seat(pigeon, hole))).unwrap());
    let pairs = (0..=15).flat_map(|a| (0..a).flat_map(move |b| (0..15).map(move |hole| (a, b, hole))));
    let alone = pairs.map(|(a, b, hole)| seat(a, hole).and(&seat(b, hole)).unwrap().not().unwrap());
    Term::all(housed.chain(alone)).unwrap()
}
