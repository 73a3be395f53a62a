use std::fmt;

use certes_base::StopReason;
use certes_lasso::{Reason, TraceError, Vacuity, WeakenError};
use num_bigint::BigUint;

/// What checking a property found. `R` is the type of runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<R> {
    /// It holds, perhaps for a reason that makes that worthless.
    Holds(Option<Vacuity>),
    /// It is false. There is a replayed run wherever one run can show that, which for CTL is not always.
    Refuted(Option<R>),
    /// The search did not finish.
    Unknown(Reason),
}

impl<R> Verdict<R> {
    /// Whether it holds, and not because [nothing was checked](Vacuity::checks_nothing).
    pub fn passes(&self) -> bool {
        matches!(self, Self::Holds(vacuity) if !vacuity.as_ref().is_some_and(Vacuity::checks_nothing))
    }

    /// The same verdict over another type of run.
    pub fn map<T>(self, map: impl FnOnce(R) -> T) -> Verdict<T> {
        match self {
            Self::Holds(vacuity) => Verdict::Holds(vacuity),
            Self::Refuted(run) => Verdict::Refuted(run.map(map)),
            Self::Unknown(reason) => Verdict::Unknown(reason),
        }
    }
}

/// What is known of a model's state space.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The distinct reachable states found so far.
    pub states: BigUint,
    /// Whether those are all of them.
    pub is_complete: bool,
    /// The most states on a shortest path to any of them.
    pub depth: u64,
    /// Whether one of them has no successor.
    pub has_dead_end: bool,
    /// Whether the model has its own clock, and a fair run on which that stops for ever. Such a run counts like any
    /// other, so it misses each deadline that is still open.
    pub time_can_stop: bool,
}

/// Why a check has no verdict at all. `R` is the type of runs and `E` the model's error.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError<R, E> {
    /// The model failed in a reachable state.
    #[error("{error}")]
    #[non_exhaustive]
    Model {
        /// How.
        error: E,
        /// A run to that state, which is a shortest one unless the timer engine found it. It is empty if the initial states could not be computed.
        run: R,
    },
    /// A CTL formula has an atom about steps.
    #[error("CTL is about states, and cannot use an atom about steps")]
    StepAtomInCtl,
    /// A counterexample is too long to judge.
    #[error(transparent)]
    Trace(#[from] TraceError),
    /// A counterexample did not stand when replayed, so it is not shown.
    #[error("a counterexample failed its replay: {0}. Does the model answer the same each time it is asked?")]
    Replay(String),
}

impl<R, E> From<WeakenError<Self>> for CheckError<R, E>
where
    Self: fmt::Display,
{
    fn from(error: WeakenError<Self>) -> Self {
        match error {
            WeakenError::Oracle(error) => error,
            WeakenError::Trace(error) => Self::Trace(error),
            other => Self::Replay(other.to_string()),
        }
    }
}

/// Why an engine's work ended early.
#[derive(Debug)]
pub(crate) enum Halt<R, E> {
    Stopped(StopReason),
    Failed(CheckError<R, E>),
}

impl<R, E> From<StopReason> for Halt<R, E> {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

impl<R, E> From<CheckError<R, E>> for Halt<R, E> {
    fn from(error: CheckError<R, E>) -> Self {
        Self::Failed(error)
    }
}

/// Turns a stop into a value, and leaves a failure an error.
pub(crate) fn or_stopped<T, R, E>(
    result: Result<T, Halt<R, E>>,
    stopped: impl FnOnce(StopReason) -> T,
) -> Result<T, CheckError<R, E>> {
    match result {
        Ok(value) => Ok(value),
        Err(Halt::Stopped(reason)) => Ok(stopped(reason)),
        Err(Halt::Failed(error)) => Err(error),
    }
}
