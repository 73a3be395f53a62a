//! Builds a timed trace, a row at a time.

use std::hash::Hash;
use std::time::Duration;

use certes_mtl_core::{Interval, Truth};
use indexmap::IndexMap;

use super::grid::Grid;
use super::{Moment, Signal, TimedTrace};
use crate::TraceError;
use crate::trace::MAX_LENGTH;

/// Builds a [`TimedTrace`] from changes and events, in the order of their times. That type has an example.
#[derive(Clone, Debug)]
pub struct Recorder<A> {
    grid: Grid,
    /// The time of the first row.
    origin: Duration,
    /// The boundary before the latest row.
    now: Moment,
    channels: IndexMap<A, Channel>,
    /// The channels with an event in the latest row, which ends with that row.
    firing: Vec<usize>,
    has_events: bool,
}

/// A signal as far as its latest change, and its value since.
#[derive(Clone, Debug)]
struct Channel {
    signal: Signal,
    value: Truth,
    since: Moment,
}

impl Channel {
    #[inline]
    fn set(&mut self, value: Truth, now: Moment) {
        if value != self.value {
            match self.value {
                Truth::True => self.signal.holds.push(self.since..now),
                Truth::Unknown => self.signal.unknown.push(self.since..now),
                Truth::False => {}
            }
            self.value = value;
            self.since = now;
        }
    }
}

impl<A> Default for Recorder<A> {
    fn default() -> Self {
        Self {
            grid: Grid::default(),
            origin: Duration::ZERO,
            now: Moment::at(0),
            channels: IndexMap::new(),
            firing: Vec::new(),
            has_events: false,
        }
    }
}

impl<A: Eq + Hash> Recorder<A> {
    /// No rows and no atoms.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a row, at a time from any origin that is no earlier than the last row's.
    pub fn row(&mut self, time: Duration) -> Result<&mut Self, TraceError> {
        if self.grid.times().is_empty() {
            self.origin = time;
        }
        let elapsed = time.checked_sub(self.origin).ok_or(TraceError::OutOfOrder)?;
        self.row_after(elapsed.as_nanos().try_into().unwrap_or(u64::MAX))?;
        Ok(self)
    }

    /// Gives a state a value from the latest row on. Before its first change it is unknown.
    pub fn change(&mut self, atom: A, value: impl Into<Truth>) -> &mut Self {
        let channel = self.channel(atom, Truth::Unknown);
        self.set(channel, value.into());
        self
    }

    /// Gives an event a value at the latest row only.
    pub fn event(&mut self, atom: A, value: impl Into<Truth>) -> &mut Self {
        let channel = self.channel(atom, Truth::False);
        self.fire(channel, value.into());
        self
    }

    /// The trace, which ends with the latest row.
    pub fn finish(mut self) -> Result<TimedTrace<A>, TraceError> {
        if self.grid.times().is_empty() {
            return Err(TraceError::Empty);
        }
        self.end_events(Moment::just_after(self.now.nanoseconds()));
        let signals = self.channels.into_iter().map(|(atom, mut channel)| {
            channel.set(Truth::False, Moment::NEVER);
            (atom, channel.signal)
        });
        let signals = signals.collect();
        Ok(TimedTrace {
            grid: self.grid,
            signals,
            has_events: self.has_events,
            tick: None,
            step: None,
            grants_open: false,
        })
    }

    /// Starts a row so many nanoseconds after the first.
    #[inline]
    pub(crate) fn row_after(&mut self, nanoseconds: u64) -> Result<(), TraceError> {
        let latest = self.now.nanoseconds();
        if nanoseconds < latest {
            return Err(TraceError::OutOfOrder);
        }
        if nanoseconds > Interval::MAX_TIME {
            return Err(TraceError::LastsTooLong);
        }
        if self.grid.times().len() == MAX_LENGTH {
            return Err(TraceError::TooLong);
        }
        self.now = self.grid.push(nanoseconds);
        self.end_events(self.now.min(Moment::just_after(latest)));
        Ok(())
    }

    #[inline]
    fn end_events(&mut self, end: Moment) {
        while let Some(channel) = self.firing.pop() {
            self.channels[channel].set(Truth::False, end);
        }
    }

    /// The number of an atom's channel, which has had the value `initial` if it is new.
    pub(crate) fn channel(&mut self, atom: A, initial: Truth) -> usize {
        let entry = self.channels.entry(atom);
        let channel = entry.index();
        entry.or_insert_with(|| Channel { signal: Signal::default(), value: initial, since: Moment::at(0) });
        channel
    }

    #[inline]
    pub(crate) fn set(&mut self, channel: usize, value: Truth) {
        self.channels[channel].set(value, self.now);
    }

    #[inline]
    pub(crate) fn fire(&mut self, channel: usize, value: Truth) {
        self.has_events = true;
        self.set(channel, value);
        if value != Truth::False {
            self.firing.push(channel);
        }
    }
}

#[cfg(feature = "log")]
impl<A> Recorder<A> {
    /// Makes all that a channel has had so far unknown.
    pub(crate) fn wipe(&mut self, channel: usize) {
        self.channels[channel] =
            Channel { signal: Signal::default(), value: Truth::Unknown, since: Moment::at(0) };
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.grid.heap_bytes()
            + self.channels.values().map(|channel| channel.signal.heap_bytes()).sum::<usize>()
    }
}

#[cfg(feature = "log")]
impl<A: Eq + Hash> TimedTrace<A> {
    pub(crate) fn boundary_before(&self, row: usize) -> Moment {
        self.grid.row(row)
    }

    pub(crate) fn signals_mut(&mut self) -> &mut IndexMap<A, Signal> {
        &mut self.signals
    }

    /// The same signals under other atoms. Those that get none are dropped.
    pub(crate) fn renamed<B: Eq + Hash>(self, mut rename: impl FnMut(A) -> Option<B>) -> TimedTrace<B> {
        let Self { grid, signals, has_events, tick, step, grants_open } = self;
        let signals =
            signals.into_iter().filter_map(|(atom, signal)| Some((rename(atom)?, signal))).collect();
        TimedTrace { grid, signals, has_events, tick, step, grants_open }
    }
}
