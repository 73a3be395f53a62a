use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{SolverError, StopReason};

/// What one query may spend, and its seed. The default is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueryLimits {
    time: Option<Duration>,
    pub(super) resources: Option<u32>,
    pub(super) seed: Option<u32>,
}

impl QueryLimits {
    /// No limits, and the solver's default seed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits wall-clock time. A solver that overruns it by a quarter and 200 ms is killed.
    #[must_use]
    pub fn with_time(self, limit: Duration) -> Self {
        Self { time: Some(limit), ..self }
    }

    /// Limits work in the solver's own units, which unlike time is the same on every run.
    #[must_use]
    pub fn with_resources(self, units: u32) -> Self {
        Self { resources: Some(units.max(1)), ..self }
    }

    /// Seeds the solver's random choices. A session restarts its process when the seed changes.
    #[must_use]
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// The limit on time.
    pub fn time(&self) -> Option<Duration> {
        self.time
    }

    /// The limit on work.
    pub fn resources(&self) -> Option<u32> {
        self.resources
    }

    /// The seed.
    pub fn seed(&self) -> Option<u32> {
        self.seed
    }

    /// The lower of each limit, with `other`'s seed if it has one.
    pub(crate) fn tightened(self, other: Self) -> Self {
        Self {
            time: self.time.into_iter().chain(other.time).min(),
            resources: self.resources.into_iter().chain(other.resources).min(),
            seed: other.seed.or(self.seed),
        }
    }
}

/// Whether the assertions can all hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// They can.
    Sat,
    /// They cannot.
    Unsat,
    /// The solver does not say.
    Unknown(Reason),
}

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The query's time limit was reached.
    #[error("the solver's limit of {} s was reached", .0.as_secs_f64())]
    Timeout(Duration),
    /// The query's resource limit was reached.
    #[error("the solver's limit of {0} resource units was reached")]
    Resources(u32),
    /// The whole budget ran out, or was cancelled.
    #[error("{0}")]
    Stopped(StopReason),
    /// The solver gave up, with its own explanation.
    #[error("the solver gave up: {0}")]
    Incomplete(String),
    /// The solver failed. Only a [`Pool`](crate::Pool) reports errors this way.
    #[error("{0}")]
    Failed(Box<SolverError>),
    /// The solver said `sat`, but its model makes an assertion false.
    #[error("the solver's model does not satisfy the query")]
    WrongModel,
    /// In a cross-check, one solver said `sat` and the other `unsat`.
    #[error("the solvers disagree")]
    Disagreement,
}

impl Reason {
    /// The limit of the budget, or the cancellation, that ended the work. A query's own limits are none.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Self::Stopped(reason) = self { Some(*reason) } else { None }
    }

    /// The error, if it lies in how the pool was set up and so would meet any query: a solver that cannot be
    /// started, or a folder that cannot be written.
    pub fn setup_error(&self) -> Option<&SolverError> {
        let Self::Failed(error) = self else { return None };
        matches!(**error, SolverError::NotFound | SolverError::Start { .. } | SolverError::Save(_))
            .then_some(error)
    }
}

/// A part of a query that is already unsatisfiable, with its untracked assertions. It need not be minimal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Core {
    pub(crate) tracked: Vec<usize>,
    pub(crate) assumptions: Vec<usize>,
}

impl Core {
    /// The tracked assertions in it, by their numbers, ascending.
    pub fn tracked(&self) -> &[usize] {
        &self.tracked
    }

    /// The assumptions in it, by their positions, ascending.
    pub fn assumptions(&self) -> &[usize] {
        &self.assumptions
    }
}

/// What is needed to repeat a query: who answered it, and under which limits and seed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SolverRun {
    pub(crate) identity: Arc<(String, String)>,
    pub(crate) limits: QueryLimits,
}

impl SolverRun {
    /// The solver's name, as it reports it.
    pub fn solver(&self) -> &str {
        &self.identity.0
    }

    /// The solver's version, as it reports it.
    pub fn version(&self) -> &str {
        &self.identity.1
    }

    /// The limits and seed in force.
    pub fn limits(&self) -> QueryLimits {
        self.limits
    }
}

impl fmt::Display for SolverRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.solver(), self.version())?;
        self.limits.resources.iter().try_for_each(|units| write!(f, ", resource limit {units}"))?;
        self.limits.seed.iter().try_for_each(|seed| write!(f, ", seed {seed}"))
    }
}
