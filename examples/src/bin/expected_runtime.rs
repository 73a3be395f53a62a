//! Proves the expected runtime of a random walk with a drift, through the API of `certes-expectation` alone.

use std::error::Error;

use certes_expectation::{
    Budget, Calculus, Direction, Distribution, Expr, Pool, Procedure, Program, Rule, Solver, Stmt, Type, Var,
};

/// A queue gains a job with probability 1/4 in each step, and otherwise loses one. The claim is that it is empty
/// after at most `factor` steps for each job, on average.
fn draining(factor: Expr) -> Result<Program, certes_expectation::Error> {
    let [start, jobs] = ["start", "jobs"].map(|name| Var::new(name, Type::UInt));
    let arrives = Var::new("arrives", Type::Bool);
    let step = [
        Stmt::tick(1),
        Stmt::declare(&arrives),
        Stmt::sample(&arrives, Distribution::flip(Expr::ratio(1, 4))),
        Stmt::if_else(&arrives, [Stmt::assign(&jobs, &jobs + 1)], [Stmt::assign(&jobs, &jobs - 1)]),
    ];
    let drain = Procedure::new("drain", Direction::Upper)
        .calculus(Calculus::Ert)
        .input(&start)
        .output(&jobs)
        .pre(&factor * &start)
        .post(0)
        .body([
            Stmt::assign(&jobs, &start),
            Stmt::while_loop(jobs.expr().gt(0), Rule::invariant(factor * &jobs), step),
        ]);
    Program::builder().procedure(drain).build()
}

fn main() -> Result<(), Box<dyn Error>> {
    let pool = Pool::new(Solver::discover()?);
    for factor in [Expr::from(2), Expr::ratio(19, 10)] {
        for finding in draining(factor)?.prove(&pool, &Budget::unlimited()).findings() {
            let (obligation, verdict) = (finding.obligation(), finding.verdict());
            println!("{}\n    {verdict}", obligation.name());
        }
    }
    Ok(())
}

#[test]
fn two_steps_for_each_job_are_enough_and_fewer_are_not() {
    let pool = Pool::new(Solver::discover().unwrap());
    let holds = |factor| draining(factor).unwrap().prove(&pool, &Budget::unlimited()).holds();
    assert_eq!([holds(2.into()), holds(Expr::ratio(19, 10))], [true, false]);
}
