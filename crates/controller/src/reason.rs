use std::fmt;
use std::time::Duration;

use crate::{StopReason, model_check};

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The budget ran out, or was cancelled.
    #[error("{0}")]
    Stopped(StopReason),
    /// One obligation took all [its time](crate::Options::with_time_each).
    #[error("{}", StopReason::Time(*.0))]
    Timeout(Duration),
    /// The model checker or its solver gave up.
    #[error("{0}")]
    Engine(model_check::Reason),
    /// One of this crate's limits of size was reached, as told.
    #[error("{0}")]
    Limit(String),
    /// The method does not decide such a case, as told.
    #[error("{0}")]
    Inconclusive(String),
    /// A solver, another program or a replay failed, as told.
    #[error("{0}")]
    Failed(String),
}

impl Reason {
    /// The limit of the budget, or the cancellation, that ended the work, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Self::Stopped(reason) = self { Some(*reason) } else { None }
    }

    pub(crate) fn of_engine(reason: model_check::Reason) -> Self {
        reason.stop_reason().map_or(Self::Engine(reason), Self::Stopped)
    }

    pub(crate) fn inconclusive(why: impl Into<String>) -> Self {
        Self::Inconclusive(why.into())
    }

    pub(crate) fn failed(error: impl fmt::Display) -> Self {
        Self::Failed(error.to_string())
    }
}
