use std::hash::Hash;
use std::ops::Range;

use certes_base::StopReason;
use certes_mtl_core::{Interval, Temporal, Truth};
use indexmap::IndexMap;

use crate::clock::Clock;
use crate::track::{Bits, Runs, Shape, Track};

/// The values of some atoms along one run: a lasso, which repeats for ever, or a log, which ends.
///
/// A value may be [unknown](Truth::Unknown). Each atom takes two bits a position, unless the trace is
/// [in stretches](Self::in_stretches).
#[derive(Clone, Debug)]
pub struct Trace<A> {
    pub(crate) shape: Shape,
    pub(crate) grants_open: bool,
    pub(crate) signals: IndexMap<A, Signal>,
    pub(crate) is_in_stretches: bool,
    pub(crate) clock: Option<Clock>,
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
    /// A monitor cannot know an operator's meaning before the run has ended.
    #[error(
        "with a tick, `U0` and `R0` with a lower bound depend on all of the log, so they cannot be monitored"
    )]
    NotOnline,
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
                is_in_stretches: false,
                clock: None,
            }),
            _ => Err(TraceError::TooLong),
        }
    }

    /// A lasso or a log whose signals come [in stretches](Self::with_stretches). Keeping, marking and weakening it
    /// cost by its changes and not by its length, which may reach the largest bound of an interval.
    ///
    /// ```
    /// use certes_lasso::mtl::{Context, Formula, Interval};
    /// use certes_lasso::{Outcome, Trace};
    ///
    /// let wait = 5_000_000_000;
    /// let trace = Trace::in_stretches(wait + 1, Some(wait))?.with_stretches("done", [(wait, false), (1, true)])?;
    /// let context = Context::only_candidate(Formula::atom("done").eventually(Interval::new(0, 1)?))?;
    /// assert_eq!(trace.weaken(&context)?, Outcome::Weakened(Interval::new(0, wait)?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn in_stretches(len: u64, loop_start: Option<u64>) -> Result<Self, TraceError> {
        let position = |count: u64| {
            usize::try_from(count)
                .ok()
                .filter(|_| count <= Interval::MAX_BOUND)
                .ok_or(TraceError::BoundTooLarge)
        };
        let shape = Shape { len: position(len)?, loop_start: loop_start.map(position).transpose()? };
        let empty = Self::log(shape.len.min(1))?;
        match shape.loop_start {
            Some(loop_start) if loop_start >= shape.len => {
                Err(TraceError::LoopStart { loop_start, len: shape.len })
            }
            _ => Ok(Self { shape, is_in_stretches: true, ..empty }),
        }
    }

    /// Says how long each step takes, a lasso's closing step included. Bounds then count those units and not
    /// steps: `F[a,b]` ranges over the positions from here on that are `a` to `b` later. `X` and `Y` still move
    /// by one position.
    ///
    /// ```
    /// use certes_lasso::mtl::{Context, Formula, Interval};
    /// use certes_lasso::{Outcome, Trace};
    ///
    /// let trace = Trace::lasso(4, 0)?.with_durations([5, 5, 0, 1])?.with("done", [false, false, false, true])?;
    /// let context = Context::only_candidate(Formula::atom("done").eventually(Interval::new(0, 1)?))?;
    /// assert_eq!(trace.weaken(&context)?, Outcome::Weakened(Interval::new(0, 10)?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_durations(self, durations: impl IntoIterator<Item = u64>) -> Result<Self, TraceError> {
        Ok(Self { clock: Some(Clock::new(self.shape, durations)?), ..self })
    }

    /// The time that has passed at a position, which is the position itself unless steps have
    /// [durations](Self::with_durations).
    pub fn time_at(&self, position: u64) -> u64 {
        self.clock.as_ref().map_or(position, |clock| clock.time(position))
    }

    /// The positions that an operator's interval covers when it is judged at `position`. The range ends at
    /// `u64::MAX` if it has no end.
    pub fn window(&self, operator: Temporal, interval: Interval, position: u64) -> Range<u64> {
        let first_at = |time: u64| match &self.clock {
            Some(clock) => clock.first_after(0, time).unwrap_or(u64::MAX),
            None => time,
        };
        let now = self.time_at(position);
        if operator.is_past() {
            let start = interval.upper().map_or(0, |upper| first_at(now.saturating_sub(upper)));
            start..first_at((now + 1).saturating_sub(interval.lower())).min(position + 1)
        } else {
            let end = interval.upper().map_or(u64::MAX, |upper| first_at(now + upper + 1));
            first_at(now + interval.lower()).max(position)..end
        }
    }

    /// Whether it is a lasso whose loop takes no time.
    pub fn time_stops(&self) -> bool {
        self.clock.as_ref().is_some_and(|clock| clock.lap() == Some(0))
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
        if self.length() > MAX_LENGTH {
            return Err(TraceError::TooLong);
        }
        let mut signal = Signal::default();
        values.into_iter().take(self.length() + 1).for_each(|value| signal.push(value.into()));
        if signal.surely.len() != self.length() {
            return Err(TraceError::SignalLength(self.length()));
        }
        self.signals.insert(atom, signal);
        Ok(self)
    }

    /// Adds or replaces an atom's signal: each value with the number of positions that have it.
    pub fn with_stretches(
        mut self,
        atom: A,
        stretches: impl IntoIterator<Item = (u64, bool)>,
    ) -> Result<Self, TraceError> {
        let wrong_length = TraceError::SignalLength(self.length());
        let mut runs = Runs::default();
        for (count, value) in stretches {
            let fitting = usize::try_from(count).ok().filter(|&count| count <= self.length() - runs.len());
            runs.append(&Runs::filled(fitting.ok_or(wrong_length.clone())?, value));
        }
        if runs.len() != self.length() {
            return Err(wrong_length);
        }
        let holds = Bits::Runs(runs);
        self.signals.insert(atom, Signal { surely: holds.clone(), possibly: holds });
        Ok(self)
    }

    /// The same run over other atoms, each of which is paired with the one whose signal it takes. A pair whose
    /// second atom has no signal is left out.
    pub fn renamed<B: Eq + Hash>(&self, pairs: impl IntoIterator<Item = (B, A)>) -> Trace<B> {
        let signals = pairs.into_iter().filter_map(|(new, old)| Some((new, self.signals.get(&old)?.clone())));
        Trace {
            signals: signals.collect(),
            shape: self.shape,
            grants_open: self.grants_open,
            is_in_stretches: self.is_in_stretches,
            clock: self.clock.clone(),
        }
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
