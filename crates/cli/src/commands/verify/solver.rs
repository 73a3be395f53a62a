//! Turns the solver flags into a [`Pool`].

use std::path::PathBuf;
use std::time::Duration;

use certes_smt_bridge::{Pool, QueryLimits, Solver, SolverError};
use certes_syntax::Diagnostic;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Solver")]
pub(crate) struct SolverArgs {
    /// A solver's command line. Several race [default: CERTES_SOLVER, else z3 or cvc5 on PATH]
    #[arg(long, value_name = "COMMAND")]
    solver: Vec<String>,
    /// Accept only what two solvers agree on [default: z3 and cvc5]
    #[arg(long)]
    cross_check: bool,
    /// Give up on one query after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = crate::limits::seconds)]
    query_timeout: Duration,
    /// Give up on one query after this much work, in the solver's own repeatable units
    #[arg(long, value_name = "UNITS")]
    resource_limit: Option<u32>,
    /// Seed the solver's random choices
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Save each query as a standalone .smt2 file in this folder
    #[arg(long, value_name = "FOLDER")]
    save_queries: Option<PathBuf>,
}

impl SolverArgs {
    /// For an engine that keeps one solver in a long conversation, with the time that it has for each proof.
    pub(crate) fn single(&self) -> Result<(Solver, Duration), Diagnostic> {
        if self.solver.len() > 1
            || self.cross_check
            || self.resource_limit.or(self.seed).is_some()
            || self.save_queries.is_some()
        {
            return Err(Diagnostic::error(
                "of the solver's options, a controller takes only one --solver and --query-timeout",
            ));
        }
        let solver =
            self.solver.first().map_or_else(Solver::discover, |line| Solver::from_command_line(line));
        Ok((solver.map_err(|error| Diagnostic::error(error.to_string()))?, self.query_timeout))
    }

    pub(crate) fn pool(&self) -> Result<Pool, Diagnostic> {
        let solvers: Result<Vec<_>, SolverError> = match (&self.solver[..], self.cross_check) {
            ([], true) => Ok(Solver::installed()),
            ([], false) => Solver::discover().map(|solver| vec![solver]),
            (lines, _) => lines.iter().map(|line| Solver::from_command_line(line)).collect(),
        };
        let solvers = solvers.map_err(|error| Diagnostic::error(error.to_string()))?;
        let pool = match (self.cross_check, &solvers[..]) {
            (false, _) => Pool::race(solvers),
            (true, [first, second]) => Pool::cross_check(first.clone(), second.clone()),
            (true, _) => {
                let error = Diagnostic::error("--cross-check needs exactly two solvers");
                return Err(error.with_help("install both z3 and cvc5, or give --solver twice"));
            }
        };
        let limits = QueryLimits::new().with_time(self.query_timeout);
        let limits = self.resource_limit.into_iter().fold(limits, QueryLimits::with_resources);
        let pool = pool.with_limits(self.seed.into_iter().fold(limits, QueryLimits::with_seed));
        Ok(self.save_queries.iter().fold(pool, Pool::with_save_folder))
    }
}
