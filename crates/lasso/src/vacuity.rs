use std::fmt;

use crate::Reason;

/// Why a property that holds may say nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vacuity {
    /// The model has no initial state.
    NoInitialState,
    /// The model has no fair infinite run.
    NoFairRun,
    /// The left side of an implication never holds. The implications are numbered from 0.
    TriggerNeverFires(usize),
    /// The search ended before vacuity was ruled out.
    NotRuledOut(Reason),
}

impl fmt::Display for Vacuity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoInitialState => write!(f, "the model has no initial state"),
            Self::NoFairRun => write!(f, "the model has no fair infinite run"),
            Self::TriggerNeverFires(0) => write!(f, "the left side of its first implication never holds"),
            Self::TriggerNeverFires(index) => {
                write!(f, "the left side of its implication {} never holds", index + 1)
            }
            Self::NotRuledOut(reason) => write!(f, "vacuity was not ruled out: {reason}"),
        }
    }
}
