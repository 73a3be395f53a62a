//! The shape of a lasso: stretches of known lengths, in each of which no signal changes.
//!
//! Stretches are numbered on through the later laps of the loop.

use std::collections::BTreeSet;
use std::ops::Range;

use certes_mtl_core::Interval;

/// A grid with more stretches is not worth a query.
const MOST_STRETCHES: usize = 1 << 11;
/// A lap is written out to so many stretches at most.
const MOST_WRITTEN_OUT: u64 = 1 << 8;

pub(super) struct Grid {
    /// Where each stretch of the prefix and the first lap starts, and then where the second lap does.
    cuts: Vec<u64>,
    /// The first stretch of the loop.
    pub(super) loop_start: usize,
}

impl Grid {
    /// Each stretch is one step.
    pub(super) fn of_steps(prefix: u64, period: u64) -> Self {
        Self { cuts: (0..=prefix + period).collect(), loop_start: prefix as usize }
    }

    /// After the last cut it waits, and then goes round a loop of single steps.
    pub(super) fn resting_after(cuts: &BTreeSet<u64>, wait: u64, period: u64) -> Option<Self> {
        let rests_from = cuts.last()? + wait;
        Self::new(cuts.iter().copied().chain(rests_from..=rests_from + period).collect(), rests_from)
    }

    /// The cuts after the first lap are taken back into it.
    pub(super) fn repeating(cuts: &BTreeSet<u64>, lap: Range<u64>) -> Option<Self> {
        let folded = |cut: u64| {
            if cut < lap.end { cut } else { lap.start + (cut - lap.start) % (lap.end - lap.start) }
        };
        Self::new(cuts.iter().copied().map(folded).chain([lap.start, lap.end]).collect(), lap.start)
    }

    /// As [`repeating`](Self::repeating), but the lap is written out until the last cut has passed. So something
    /// that comes late can end a wait while something else goes round.
    pub(super) fn repeating_late(cuts: &BTreeSet<u64>, lap: Range<u64>) -> Option<Self> {
        let period = lap.end - lap.start;
        let laps = cuts.last()?.checked_sub(lap.end)? / period + 2;
        let within = BTreeSet::from_iter(cuts.range(lap.clone()).copied().chain([lap.start]));
        if laps.saturating_mul(within.len() as u64) > MOST_WRITTEN_OUT {
            return None;
        }
        let later = (0..=laps).flat_map(|count| within.iter().map(move |cut| cut + count * period));
        let loop_start = lap.start + laps * period;
        Self::new(cuts.iter().copied().chain(later).chain([loop_start + period]).collect(), loop_start)
    }

    fn new(cuts: BTreeSet<u64>, loop_start: u64) -> Option<Self> {
        let is_modest = cuts.len() <= MOST_STRETCHES && *cuts.last()? <= Interval::MAX_BOUND;
        is_modest
            .then(|| Self { loop_start: cuts.range(..loop_start).count(), cuts: cuts.into_iter().collect() })
    }

    /// The stretches of the prefix and one lap.
    pub(super) fn stretches(&self) -> u64 {
        self.cuts.len() as u64 - 1
    }

    /// The stretches of one lap.
    pub(super) fn lap(&self) -> u64 {
        self.stretches() - self.loop_start as u64
    }

    fn period(&self) -> u64 {
        self.cuts[self.cuts.len() - 1] - self.cuts[self.loop_start]
    }

    pub(super) fn is_in_loop(&self, stretch: u64) -> bool {
        stretch >= self.loop_start as u64
    }

    /// The stretch of the prefix or the first lap that one repeats.
    pub(super) fn original(&self, stretch: u64) -> usize {
        match stretch.checked_sub(self.loop_start as u64) {
            Some(onwards) => self.loop_start + (onwards % self.lap()) as usize,
            None => stretch as usize,
        }
    }

    pub(super) fn first_position(&self, stretch: u64) -> u64 {
        let laps = stretch.saturating_sub(self.loop_start as u64) / self.lap();
        self.cuts[self.original(stretch)] + laps * self.period()
    }

    pub(super) fn last_position(&self, stretch: u64) -> u64 {
        self.first_position(stretch + 1) - 1
    }

    /// The stretch that has a position.
    pub(super) fn stretch_at(&self, position: u64) -> u64 {
        let laps = position.saturating_sub(self.cuts[self.loop_start]) / self.period();
        let original = self.cuts.partition_point(|&cut| cut <= position - laps * self.period()) - 1;
        original as u64 + laps * self.lap()
    }

    /// From this stretch up to the one returned, every stretch that can follow it has been seen.
    pub(super) fn horizon(&self, stretch: u64) -> u64 {
        stretch.max(self.loop_start as u64) + self.lap() - 1
    }
}
