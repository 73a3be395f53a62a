use std::hash::Hash;

use certes_base::StopReason;
use certes_mtl_core::Truth;
use indexmap::IndexMap;

use crate::track::{Bits, Shape, Track};

/// The values of some atoms along one run: a lasso, which repeats for ever, or a log, which ends.
///
/// A value may be [unknown](Truth::Unknown). Each atom takes two bits a position.
#[derive(Clone, Debug)]
pub struct Trace<A> {
    pub(crate) shape: Shape,
    pub(crate) grants_open: bool,
    pub(crate) signals: IndexMap<A, Signal>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Signal {
    pub(crate) surely: Bits,
    pub(crate) possibly: Bits,
}

impl Signal {
    #[inline]
    pub(crate) fn push(&mut self, value: Truth) {
        self.surely.push(value == Truth::True);
        self.possibly.push(value != Truth::False);
    }

    #[cfg(feature = "log")]
    pub(crate) fn unknown(length: usize) -> Self {
        Self { surely: Bits::filled(length, false), possibly: Bits::filled(length, true) }
    }
}

/// Why a trace cannot be built, or a formula not judged on it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// It has no positions.
    #[error("the trace has no rows")]
    Empty,
    /// It has more than 2^30 positions.
    #[error("the trace is longer than the limit of {MAX_LENGTH} rows")]
    TooLong,
    /// The loop starts past the end.
    #[error("the loop cannot start at row {loop_start}: the rows are numbered 0 to {}", .len - 1)]
    LoopStart {
        /// The start asked for.
        loop_start: usize,
        /// The number of positions.
        len: usize,
    },
    /// A signal has another length than the trace.
    #[error("a signal does not have the trace's {0} values")]
    SignalLength(usize),
    /// The trace has no signal for an atom.
    #[error("the trace has no signal for the atom at path `{0}`")]
    MissingAtom(certes_mtl_core::Path),
    /// Past operators would need the loop written out for more than 10^8 positions.
    #[error("the past operators look back further than the limit of {MAX_LOOK_BACK} steps")]
    LooksBackTooFar,
    /// The strongest bound is above the largest that an interval can have.
    #[error(
        "the bound needed is above the limit of {} steps, or of 36 years",
        certes_mtl_core::Interval::MAX_BOUND
    )]
    BoundTooLarge,
    /// A window into the past holds for every finite width, but not for the infinite one.
    #[error("on one run every finite bound holds and the infinite one does not, so it has no strongest")]
    NoStrongestBound,
    /// A row is earlier than the one before it.
    #[error("a row is earlier than the one before it")]
    OutOfOrder,
    /// A row is too long after the first.
    #[error("the log lasts longer than the limit of 36 years")]
    LastsTooLong,
    /// A formula counts steps, and the trace is in time.
    #[error("a bound counts steps, but the trace is in time")]
    BoundInSteps,
    /// A formula counts time, and the trace is in steps.
    #[error("a bound is a time, but the trace is in steps")]
    BoundInTime,
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] StopReason),
}

/// Twice this, plus any unrolling, fits the 32 bits of a needed bound.
pub(crate) const MAX_LENGTH: usize = 1 << 30;
pub(crate) const MAX_LOOK_BACK: u64 = 100_000_000;

impl<A> Trace<A> {
    /// `len` positions, the last of which is followed by `loop_start`.
    pub fn lasso(len: usize, loop_start: usize) -> Result<Self, TraceError> {
        let log = Self::log(len)?;
        if loop_start >= len {
            return Err(TraceError::LoopStart { loop_start, len });
        }
        Ok(Self { shape: Shape { len, loop_start: Some(loop_start) }, ..log })
    }

    /// `len` positions, after which nothing is known.
    pub fn log(len: usize) -> Result<Self, TraceError> {
        match len {
            0 => Err(TraceError::Empty),
            1..=MAX_LENGTH => Ok(Self {
                shape: Shape { len, loop_start: None },
                grants_open: false,
                signals: IndexMap::new(),
            }),
            _ => Err(TraceError::TooLong),
        }
    }

    /// Counts as met the deadlines, windows and `X`s that the end of a log cuts short. Unknown values
    /// stay unknown.
    #[must_use]
    pub fn grant_open(self) -> Self {
        Self { grants_open: true, ..self }
    }

    /// The number of positions, which is never 0.
    pub fn length(&self) -> usize {
        self.shape.len
    }

    /// The position that follows the last, or `None` for a log.
    pub fn loop_start(&self) -> Option<usize> {
        self.shape.loop_start
    }

    /// The atoms that have signals.
    pub fn atoms(&self) -> impl Iterator<Item = &A> {
        self.signals.keys()
    }
}

impl<A: Eq + Hash> Trace<A> {
    /// Adds or replaces an atom's signal: a `bool` or a [`Truth`] for each position.
    pub fn with(mut self, atom: A, values: impl IntoIterator<Item: Into<Truth>>) -> Result<Self, TraceError> {
        let mut signal = Signal::default();
        values.into_iter().take(self.length() + 1).for_each(|value| signal.push(value.into()));
        if signal.surely.len() != self.length() {
            return Err(TraceError::SignalLength(self.length()));
        }
        self.signals.insert(atom, signal);
        Ok(self)
    }

    /// An atom's value at a time, which on a lasso may lie past the stored positions.
    pub fn value(&self, atom: &A, time: u64) -> Truth {
        match (self.signals.get(atom), self.shape.position(time)) {
            (Some(signal), Some(at)) => truth(signal.surely.get(at), signal.possibly.get(at)),
            _ => Truth::Unknown,
        }
    }
}

pub(crate) fn truth(surely: bool, possibly: bool) -> Truth {
    if surely == possibly { surely.into() } else { Truth::Unknown }
}
