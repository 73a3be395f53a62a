//! A row of truth values as its runs of ones, whose cost does not follow its length.

use std::ops::Range;

use super::{Junction, Track};

/// The runs are in order, and none is empty or touches another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Runs {
    ones: Vec<Range<usize>>,
    len: usize,
}

impl Runs {
    /// The runs must come in the order of their starts. They may overlap, and are clipped to the length.
    fn new(runs: impl IntoIterator<Item = Range<usize>>, len: usize) -> Self {
        let mut row = Self { ones: Vec::new(), len };
        for run in runs {
            row.add(run);
        }
        row
    }

    fn add(&mut self, run: Range<usize>) {
        let run = run.start..run.end.min(self.len);
        match self.ones.last_mut() {
            _ if run.is_empty() => {}
            Some(last) if run.start <= last.end => last.end = last.end.max(run.end),
            _ => self.ones.push(run),
        }
    }

    pub(super) fn ones(&self) -> &[Range<usize>] {
        &self.ones
    }

    /// The runs that end after a position.
    fn after(&self, position: usize) -> &[Range<usize>] {
        &self.ones[self.ones.partition_point(|run| run.end <= position)..]
    }

    /// The first position from `from` on that holds `bit`.
    pub(super) fn find(&self, bit: bool, from: usize) -> Option<usize> {
        let found = match self.after(from).first() {
            run if bit => run?.start.max(from),
            Some(run) if run.start <= from => run.end,
            _ => from,
        };
        (found < self.len).then_some(found)
    }

    pub(super) fn negate(&mut self) {
        let starts = [0].into_iter().chain(self.ones.iter().map(|run| run.end));
        let ends = self.ones.iter().map(|run| run.start).chain([self.len]);
        *self = Self::new(starts.zip(ends).map(|(start, end)| start..end), self.len);
    }

    fn negated(&self) -> Self {
        let mut row = self.clone();
        row.negate();
        row
    }
}

/// Each "and" is the negation of an "or" of negations.
impl Track for Runs {
    type Value = bool;

    fn value(truth: bool) -> bool {
        truth
    }

    fn filled(len: usize, value: bool) -> Self {
        Self::new(value.then_some(0..len), len)
    }

    fn len(&self) -> usize {
        self.len
    }

    fn get(&self, position: usize) -> bool {
        self.after(position).first().is_some_and(|run| run.start <= position)
    }

    fn slice(&self, range: Range<usize>) -> Self {
        let overlapping = self.after(range.start).iter().take_while(|run| run.start < range.end);
        let moved = overlapping.map(|run| run.start.saturating_sub(range.start)..run.end - range.start);
        Self::new(moved, range.len())
    }

    fn append(&mut self, other: &Self) {
        let offset = self.len;
        self.len += other.len;
        for run in &other.ones {
            self.add(run.start + offset..run.end + offset);
        }
    }

    fn truncate(&mut self, len: usize) {
        *self = self.slice(0..len);
    }

    fn reverse(&mut self) {
        *self =
            Self::new(self.ones.iter().rev().map(|run| self.len - run.end..self.len - run.start), self.len);
    }

    fn combine(&mut self, other: &Self, junction: Junction) {
        if junction == Junction::And {
            self.negate();
            self.combine(&other.negated(), Junction::Or);
            return self.negate();
        }
        let mut all = [&self.ones[..], &other.ones].concat();
        all.sort_by_key(|run| run.start);
        *self = Self::new(all, self.len);
    }

    fn window(&mut self, width: usize, junction: Junction) {
        if junction == Junction::And {
            self.negate();
            self.window(width, Junction::Or);
            return self.negate();
        }
        *self = Self::new(self.ones.iter().map(|run| run.start.saturating_sub(width)..run.end), self.len);
    }

    fn sweep(&mut self, p: Option<&Self>, junction: Junction, after: bool) {
        if junction == Junction::And {
            self.negate();
            self.sweep(p.map(Self::negated).as_ref(), Junction::Or, !after);
            return self.negate();
        }
        // A goal reaches back over the run of `p` that leads up to it.
        let earliest = |goal: usize| match (p, goal.checked_sub(1)) {
            (Some(p), Some(before)) => p.after(before).first().map_or(goal, |lead| lead.start.min(goal)),
            _ => 0,
        };
        let goals = self.ones.iter().cloned().chain(after.then_some(self.len..self.len));
        *self = Self::new(goals.map(|goal| earliest(goal.start)..goal.end), self.len);
    }
}
