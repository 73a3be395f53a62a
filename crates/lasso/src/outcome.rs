use certes_base::StopReason;
use certes_mtl_core::{Context, Interval};

/// The strongest bound that holds, or why there is none to give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The formula holds as written.
    Holds,
    /// This finite interval holds, and the next stronger one does not.
    Weakened(Interval),
    /// This interval, `[a,inf]`, holds, and no finite one does.
    Unbounded(Interval),
    /// No interval holds.
    Impossible,
    /// Every interval stronger than `reached`, as far as the one written, is refuted. Whether
    /// `reached` holds is not known.
    Unknown {
        /// The strongest interval that is not refuted.
        reached: Interval,
        /// Why no more is known.
        reason: Reason,
    },
}

/// Why an [`Outcome`] or a verdict is unknown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The budget ran out.
    #[error("{0}")]
    Stopped(StopReason),
    /// The oracle found no counterexample, but looked only this many steps deep.
    #[error("no counterexample was found, but the search went only {0} steps deep")]
    Bounded(u64),
    /// Every finite bound up to this one fails, and the oracle cannot tell whether a larger one holds.
    #[error("no bound up to {0} holds, and the checker cannot tell whether a larger one does")]
    LargestBound(u64),
    /// It depends on what lies past the end of a log, or on a value that was not recorded.
    #[error("it depends on what the trace does not record")]
    Unrecorded,
    /// The run that needs this bound leaves a constraint before meeting it.
    #[error(
        "the run that forces it leaves a constraint before meeting it, so it shows only where the search was cut"
    )]
    Constraint,
    /// The checker gave up, in its own words.
    #[error("{0}")]
    GaveUp(String),
}

impl Outcome {
    /// The outcome when `found` is the strongest interval that holds.
    pub(crate) fn holding(written: Interval, found: Interval) -> Self {
        match found.upper() {
            _ if found == written => Self::Holds,
            Some(_) => Self::Weakened(found),
            None => Self::Unbounded(found),
        }
    }

    /// Its name in reports: `holds`, `weakened`, `unbounded`, `impossible` or `unknown`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Weakened(_) => "weakened",
            Self::Unbounded(_) => "unbounded",
            Self::Impossible => "impossible",
            Self::Unknown { .. } => "unknown",
        }
    }

    /// The strongest interval that is not refuted, given the one that was `written`.
    pub fn interval(&self, written: Interval) -> Option<Interval> {
        match *self {
            Self::Holds => Some(written),
            Self::Weakened(interval)
            | Self::Unbounded(interval)
            | Self::Unknown { reached: interval, .. } => Some(interval),
            Self::Impossible => None,
        }
    }

    /// Whether some interval was shown to hold.
    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds | Self::Weakened(_) | Self::Unbounded(_))
    }

    /// An interval that the weakening of `context` refuted, if it refuted any: the weakest, or the one
    /// written where every finite one is refuted.
    pub fn refuted<A>(&self, context: &Context<A>) -> Option<Interval> {
        let written = context.interval();
        match self.interval(written) {
            None => Some(context.weakest()),
            Some(interval) if interval == written => None,
            Some(interval) => Some(context.direction().next_stronger(interval).unwrap_or(written)),
        }
    }
}

impl Reason {
    /// The limit that was reached or the cancellation, if that is the reason.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Self::Stopped(reason) = self { Some(*reason) } else { None }
    }
}

impl From<StopReason> for Reason {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}
