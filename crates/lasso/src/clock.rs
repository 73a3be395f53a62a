//! Intervals on a trace whose steps each take their own time, which may be none.

use std::sync::Arc;

use certes_mtl_core::{Interval, Temporal};

use crate::TraceError;
use crate::trace::MAX_LENGTH;
use crate::track::{self, Bits, Needs, Shape, Track};
use crate::weaken::distances;

/// The time at each position. Positions past a lasso's stored ones go round its loop.
#[derive(Clone, Debug)]
pub(crate) struct Clock {
    shape: Shape,
    /// One for each position, and for a lasso one more: the time at which its loop starts again.
    times: Arc<[u64]>,
}

impl Clock {
    pub(crate) fn new(shape: Shape, durations: impl IntoIterator<Item = u64>) -> Result<Self, TraceError> {
        if shape.len > MAX_LENGTH {
            return Err(TraceError::TooLong);
        }
        let steps = shape.len - usize::from(shape.loop_start.is_none());
        let mut now = 0_u64;
        let mut times = vec![now];
        for duration in durations.into_iter().take(steps + 1) {
            now = now.saturating_add(duration);
            times.push(now);
        }
        if times.len() != steps + 1 {
            return Err(TraceError::SignalLength(steps));
        }
        if now > Interval::MAX_BOUND {
            return Err(TraceError::BoundTooLarge);
        }
        Ok(Self { shape, times: times.into() })
    }

    /// The time that a lasso's loop takes.
    pub(crate) fn lap(&self) -> Option<u64> {
        self.shape.loop_start.map(|start| self.times[self.shape.len] - self.times[start])
    }

    /// Past a log's end it is that of the last position, which is the earliest that it could be.
    pub(crate) fn time(&self, position: u64) -> u64 {
        let Shape { len, loop_start } = self.shape;
        let stored = self.times[self.shape.position(position).unwrap_or(len - 1)];
        let laps = loop_start.map_or(0, |start| position.saturating_sub(start as u64) / (len - start) as u64);
        stored.saturating_add(laps.saturating_mul(self.lap().unwrap_or(0)))
    }

    /// A number of steps round the loop after which what lies `reach` back repeats with it.
    pub(crate) fn steps_to_forget(&self, reach: u64) -> u64 {
        let period = self.shape.len - self.shape.loop_start.unwrap_or(0);
        let laps = self.lap().and_then(|lap| reach.checked_div(lap)).unwrap_or(0) + 2;
        laps.saturating_mul(period as u64)
    }

    /// The first position from this one on that is at least `offset` later, unless time stops or a log ends first.
    pub(crate) fn first_after(&self, position: u64, offset: u64) -> Option<u64> {
        let due = self.time(position).saturating_add(offset);
        let mut early = position;
        let mut late = position.max(self.shape.len as u64).saturating_add(self.steps_to_forget(offset));
        if self.time(late) < due {
            return None;
        }
        while early < late {
            let middle = early.midpoint(late);
            if self.time(middle) < due { early = middle + 1 } else { late = middle }
        }
        Some(late)
    }

    /// Applies an operator of a normal form. `open` is the value of an obligation that a log's end cuts short.
    pub(crate) fn apply(
        &self,
        operator: Temporal,
        interval: Interval,
        (p, q): (Option<&Bits>, &Bits),
        shape: Shape,
        open: bool,
    ) -> Bits {
        let (mut p, mut q) = track::plain_operands(operator, p.cloned(), q.clone());
        let mut tail = open || track::ends_with_log(operator, interval);
        if !operator.is_existential() {
            p = p.map(Bits::negated);
            q = q.negated();
            tail = !tail;
        }
        let holds = if operator.is_past() {
            self.since(interval, p, q)
        } else if let Some(p) = p.as_ref().filter(|_| operator.counts_from_zero()) {
            self.until(interval, Some(p), &q, shape, tail).and(&self.lasts(p, interval.lower(), shape))
        } else {
            self.until(interval, p.as_ref(), &q, shape, tail)
        };
        if operator.is_existential() { holds } else { holds.negated() }
    }

    /// The first `q` from the interval's start on is the best witness.
    fn until(&self, interval: Interval, p: Option<&Bits>, q: &Bits, shape: Shape, tail: bool) -> Bits {
        let steps_to_q = distances(p, q, shape, if tail { 0 } else { Needs::NEVER });
        let holds = |position: u64| {
            let first = self.first_after(position, interval.lower());
            let Some((first, stored)) = first.and_then(|first| Some((first, shape.position(first)?))) else {
                return tail && shape.loop_start.is_none();
            };
            let steps = steps_to_q.get(stored);
            let waited = self.time(first.saturating_add(steps.into())) - self.time(position);
            steps != Needs::NEVER && interval.upper().is_none_or(|upper| waited <= upper)
        };
        (0..shape.len as u64).map(holds).collect()
    }

    /// Where `p` holds at all positions that are less than `offset` later.
    fn lasts(&self, p: &Bits, offset: u64, shape: Shape) -> Bits {
        let steps_to_failure = distances(None, &p.clone().negated(), shape, Needs::NEVER);
        let holds = |position: usize| match steps_to_failure.get(position) {
            Needs::NEVER => true,
            steps => self.time(position as u64 + u64::from(steps)) - self.time(position as u64) >= offset,
        };
        (0..shape.len).map(holds).collect()
    }

    /// The past is the future of the reversed rows, with nothing beyond position 0.
    fn since(&self, interval: Interval, mut p: Option<Bits>, mut q: Bits) -> Bits {
        p.iter_mut().chain([&mut q]).for_each(Bits::reverse);
        let shape = Shape { len: q.len(), loop_start: None };
        let end = self.time(shape.len as u64 - 1);
        let times = (0..shape.len as u64).rev().map(|position| end - self.time(position)).collect();
        let mut holds = Self { shape, times }.until(interval, p.as_ref(), &q, shape, false);
        holds.reverse();
        holds
    }
}
