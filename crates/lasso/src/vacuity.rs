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
    /// A run that ends, and so does not count, has already broken the property.
    BrokenByEndedRun,
    /// The assumptions allow no step in a reachable state, which hides all that follows it.
    AssumptionsAllowNoStep,
    /// It was not shown that there is a run, and that none which ends has broken the property.
    RunsInDoubt(Reason),
}

impl Vacuity {
    /// Whether the runs that matter were not checked, so that the property must not pass. A trigger that never
    /// fires is not that: it is a fact about runs that were checked.
    pub fn checks_nothing(&self) -> bool {
        !matches!(self, Self::TriggerNeverFires(_) | Self::NotRuledOut(_))
    }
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
            Self::BrokenByEndedRun => {
                write!(f, "a run that ends has already broken it, and such runs do not count")
            }
            Self::AssumptionsAllowNoStep => write!(f, "the assumptions allow no input in a reachable state"),
            Self::RunsInDoubt(reason) => {
                write!(f, "the runs that matter may not have been checked: {reason}")
            }
        }
    }
}
