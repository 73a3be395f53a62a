use std::fmt;
use std::time::Duration;

use crate::{StopReason, model_check};

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The budget ran out, or was cancelled.
    Stopped(StopReason),
    /// One obligation took all [its time](crate::Options::with_time_each).
    Timeout(Duration),
    /// The model checker or its solver gave up.
    Engine(model_check::Reason),
    /// One of this crate's limits of size was reached, as told.
    Limit(String),
    /// The method does not decide such a case, as told.
    Inconclusive(String),
    /// A solver, another program or a replay failed, as told.
    Failed(String),
}

impl Reason {
    /// The limit of the budget, or the cancellation, that ended the work, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Self::Stopped(reason) = self { Some(*reason) } else { None }
    }

    pub(crate) fn of_engine(reason: model_check::Reason) -> Self {
        if let model_check::Reason::Stopped(reason) = reason {
            Self::Stopped(reason)
        } else {
            Self::Engine(reason)
        }
    }

    pub(crate) fn inconclusive(why: impl Into<String>) -> Self {
        Self::Inconclusive(why.into())
    }

    pub(crate) fn failed(error: impl fmt::Display) -> Self {
        Self::Failed(error.to_string())
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped(reason) => reason.fmt(f),
            Self::Timeout(limit) => StopReason::Time(*limit).fmt(f),
            Self::Engine(reason) => reason.fmt(f),
            Self::Limit(text) | Self::Inconclusive(text) | Self::Failed(text) => f.write_str(text),
        }
    }
}
