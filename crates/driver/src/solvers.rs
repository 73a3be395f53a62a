//! Turns the solvers' options into solvers.

use std::time::Duration;

use certes_smt_bridge::{Pool, QueryLimits, Solver, SolverError};
use certes_syntax::Diagnostic;

use crate::options::SolverOptions;

const QUERY_TIMEOUT: Duration = Duration::from_secs(10);

fn diagnostic(error: SolverError) -> Diagnostic {
    Diagnostic::error(error.to_string())
}

impl SolverOptions {
    /// The time for one query.
    pub fn time_each(&self) -> Duration {
        self.query_timeout.unwrap_or(QUERY_TIMEOUT)
    }

    /// The solver for an engine that keeps one in a long conversation.
    pub fn single(&self) -> Result<Solver, Diagnostic> {
        let has_limits = self.resource_limit.or(self.seed).is_some();
        if self.commands.len() > 1 || self.cross_check || has_limits || self.save_queries.is_some() {
            let message = "of the solver's options, a controller takes only one --solver and --query-timeout";
            return Err(Diagnostic::error(message));
        }
        self.named()?.pop().map_or_else(Solver::discover, Ok).map_err(diagnostic)
    }

    /// The solver that checks a certificate: the second that is named, or else an installed one other than the first.
    pub(crate) fn second(&self) -> Result<Solver, Diagnostic> {
        let mut named = self.named()?.into_iter();
        let first = named.next().map_or_else(Solver::discover, Ok).map_err(diagnostic)?;
        let other = || Solver::installed().into_iter().find(|solver| solver.profile() != first.profile());
        named.next().or_else(other).ok_or_else(|| {
            Diagnostic::error("--cross-check needs two solvers")
                .with_help("install both z3 and cvc5, or give --solver twice")
        })
    }

    pub(crate) fn named(&self) -> Result<Vec<Solver>, Diagnostic> {
        self.commands.iter().map(|line| Solver::from_command_line(line).map_err(diagnostic)).collect()
    }

    pub(crate) fn pool(&self) -> Result<Pool, Diagnostic> {
        let solvers = match (&self.commands[..], self.cross_check) {
            ([], true) => Solver::installed(),
            ([], false) => vec![Solver::discover().map_err(diagnostic)?],
            _ => self.named()?,
        };
        let pool = match (self.cross_check, &solvers[..]) {
            (false, _) => Pool::race(solvers),
            (true, [first, second]) => Pool::cross_check(first.clone(), second.clone()),
            (true, _) => {
                let error = Diagnostic::error("--cross-check needs exactly two solvers");
                return Err(error.with_help("install both z3 and cvc5, or give --solver twice"));
            }
        };
        let limits = QueryLimits::new().with_time(self.time_each());
        let limits = self.resource_limit.into_iter().fold(limits, QueryLimits::with_resources);
        let limits = self.seed.into_iter().fold(limits, QueryLimits::with_seed);
        Ok(self.save_queries.iter().fold(pool.with_limits(limits), Pool::with_save_folder))
    }
}
