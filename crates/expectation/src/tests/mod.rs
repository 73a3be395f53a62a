//! The rules against the exact evaluator, on seeded programs. They choose whether conditions are split into
//! cases, which no user can.

mod generate;
mod random;

use crate::{Pool, QueryLimits, Solver};

fn pool() -> Pool {
    let limits = QueryLimits::new().with_time(std::time::Duration::from_secs(2));
    Pool::new(Solver::discover().unwrap()).with_limits(limits)
}
