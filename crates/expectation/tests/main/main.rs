//! The rules against the exact evaluator, and the API. The statements and rules are tested one by one in HeyVL.

mod api;
mod exact;
mod generate;
mod random;

use certes_expectation::{Limits, Pool, Solver};

fn pool() -> Pool {
    Pool::new(Solver::discover().unwrap())
        .with_limits(Limits::new().with_time(std::time::Duration::from_secs(2)))
}
