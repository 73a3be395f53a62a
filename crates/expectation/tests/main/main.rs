//! The exact evaluator and the API. The statements and rules are tested one by one in HeyVL.

mod api;
mod exact;

use certes_expectation::{Pool, QueryLimits, Solver};

fn pool() -> Pool {
    Pool::new(Solver::discover().unwrap())
        .with_limits(QueryLimits::new().with_time(std::time::Duration::from_secs(2)))
}
