use certes_mtl_core::Formula;

use crate::Ctl;

/// Something to check of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property<A> {
    /// The atom holds in every reachable state, or of every step, fair or not.
    Invariant(A),
    /// As [`Invariant`](Self::Invariant), but vacuous if `trigger` never holds. Where it cannot be evaluated it does not.
    TriggeredInvariant {
        /// What must hold everywhere. It is the whole implication, not just its right side.
        invariant: A,
        /// The implication's left side.
        trigger: A,
    },
    /// Every reachable state has a successor.
    NoDeadlock,
    /// The formula holds in every initial state from which a fair run starts.
    Ctl(Ctl<A>),
    /// The formula holds on every fair run.
    Mtl(Formula<A>),
}

impl<A> Property<A> {
    pub(crate) fn is_temporal(&self) -> bool {
        matches!(self, Self::Ctl(_) | Self::Mtl(_))
    }

    /// The invariant and its trigger, if it is one.
    pub(crate) fn invariant(&self) -> Option<(&A, Option<&A>)> {
        match self {
            Self::Invariant(invariant) => Some((invariant, None)),
            Self::TriggeredInvariant { invariant, trigger } => Some((invariant, Some(trigger))),
            Self::NoDeadlock | Self::Ctl(_) | Self::Mtl(_) => None,
        }
    }
}
