//! Traces in dense time, whose cost follows their changes and not their length.

mod blame;
mod census;
mod grid;
mod marking;
mod moment;
mod monitor;
mod needs;
mod operators;
mod positions;
mod recorder;
mod stretches;
mod timeline;
mod weaken;

use std::hash::Hash;
use std::time::Duration;

use certes_mtl_core::{Interval, Truth};
use indexmap::IndexMap;

pub use self::blame::TimedGap;
pub use self::census::{Census, Lapse};
use self::grid::Grid;
pub use self::marking::TimedMarking;
pub use self::moment::Moment;
pub use self::monitor::{Monitor, Sample, Standing, Violation};
pub use self::recorder::Recorder;
pub(crate) use self::stretches::Stretches;
pub use self::timeline::TimedTimeline;

/// A log in dense time: a formula has a value at every instant from its first row to its last.
///
/// A state holds from its change until just before the next. An event has a value only at its row, and is
/// false elsewhere. Rows that share a time are positions of their own, in order, with no time between them.
/// Bounds must be [times](Interval::is_time). The end of the log is judged as that of a [`Trace`](crate::Trace).
///
/// ```
/// use std::time::Duration;
///
/// use certes_lasso::mtl::{Context, Formula, Interval};
/// use certes_lasso::{Budget, Outcome, Recorder};
///
/// let ms = Duration::from_millis;
/// let mut recorder = Recorder::new();
/// recorder.row(ms(0))?.change("served", false);
/// recorder.row(ms(101))?.event("call", true);
/// recorder.row(ms(399))?.change("served", true);
/// let trace = recorder.finish()?;
///
/// let served = Formula::atom("served").eventually(Interval::of_time(ms(0), ms(200))?);
/// let context = Context::only_candidate(Formula::atom("call").implies(served).always(Interval::ALL))?;
/// let found = trace.weaken(&context, &Budget::unlimited())?;
/// assert_eq!(found, Outcome::Weakened(Interval::of_time(ms(0), ms(298))?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct TimedTrace<A> {
    grid: Grid,
    signals: IndexMap<A, Signal>,
    has_events: bool,
    tick: Option<u64>,
    /// The tick, if every row lasts a whole number of them.
    step: Option<u64>,
    grants_open: bool,
}

/// Where an atom holds and where it is unknown. Elsewhere it is false.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signal {
    pub(crate) holds: Stretches,
    pub(crate) unknown: Stretches,
    /// A formula with this atom is judged from here on.
    pub(crate) start: Moment,
}

impl<A> TimedTrace<A> {
    /// Makes `X` and `Y` move by `tick`. Without one they go to the next and the previous row.
    ///
    /// If there are no events and every row lies on the tick's grid, the last row lasts a tick like the others.
    /// Formulas then mean what they do on a [`Trace`](crate::Trace) with a position for each tick.
    #[must_use]
    pub fn with_tick(self, tick: Duration) -> Self {
        let tick = tick.as_nanos().clamp(1, Interval::MAX_TIME.into()) as u64;
        let is_on_grid = !self.has_events && self.times().iter().all(|time| time.is_multiple_of(tick));
        Self { tick: Some(tick), step: is_on_grid.then_some(tick), ..self }
    }

    /// Counts as met the deadlines, windows and `X`s that the end of the log cuts short. Unknown values
    /// stay unknown.
    #[must_use]
    pub fn grant_open(self) -> Self {
        Self { grants_open: true, ..self }
    }

    /// The time of each row, in nanoseconds from the first. There is at least one.
    pub fn times(&self) -> &[u64] {
        self.grid.times()
    }

    /// The latest row, counted from 0, at a position.
    pub fn row_at(&self, position: Moment) -> usize {
        self.row_before(self.grid.past_instant(position))
    }

    /// The latest row before a boundary, or else the first.
    pub fn row_before(&self, boundary: Moment) -> usize {
        self.grid.rows_before(boundary).saturating_sub(1)
    }

    /// The ticks that have passed at a position, or with no tick [its row](Self::row_at).
    pub fn step_at(&self, position: Moment) -> u64 {
        self.tick.map_or_else(|| self.row_at(position) as u64, |tick| position.nanoseconds() / tick)
    }

    /// The boundary after its last position.
    pub fn end(&self) -> Moment {
        let last = self.times().last().copied().unwrap_or_default();
        self.step.map_or(Moment::just_after(last), |step| Moment::at(last + step))
    }

    /// The atoms that have signals.
    pub fn atoms(&self) -> impl Iterator<Item = &A> {
        self.signals.keys()
    }

    /// The memory that it takes.
    pub fn heap_bytes(&self) -> usize {
        self.grid.heap_bytes() + self.signals.values().map(Signal::heap_bytes).sum::<usize>()
    }
}

impl<A: Eq + Hash> TimedTrace<A> {
    /// An atom's value at a position.
    pub fn value(&self, atom: &A, position: Moment) -> Truth {
        match self.signals.get(atom) {
            Some(signal) if position < self.end() && !signal.unknown.contains(position) => {
                signal.holds.contains(position).into()
            }
            _ => Truth::Unknown,
        }
    }
}

impl Signal {
    fn heap_bytes(&self) -> usize {
        self.holds.heap_bytes() + self.unknown.heap_bytes()
    }

    /// Makes it unknown in these stretches.
    #[cfg(feature = "log")]
    pub(crate) fn forget(&mut self, stretches: &Stretches) {
        if !stretches.is_empty() {
            self.holds = self.holds.without(stretches);
            self.unknown = self.unknown.or(stretches);
        }
    }
}
