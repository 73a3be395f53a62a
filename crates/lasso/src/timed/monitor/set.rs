//! A set of positions that only grows, and forgets its old end.

use std::collections::VecDeque;
use std::ops::Range;

use crate::Moment;

pub(super) type Stretch = Range<Moment>;

/// Its longest stretches, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Set(VecDeque<Stretch>);

impl Set {
    /// Adds a stretch, and notes in `news` those of its parts that were not there.
    #[inline]
    pub(super) fn insert(&mut self, stretch: Stretch, news: &mut Vec<Stretch>) {
        let new = match self.0.back_mut() {
            Some(last) if stretch.start < last.start => return self.insert_earlier(stretch, news),
            Some(last) if stretch.end <= last.end => return,
            Some(last) if stretch.start <= last.end => {
                std::mem::replace(&mut last.end, stretch.end)..stretch.end
            }
            _ => {
                self.0.push_back(stretch.clone());
                stretch
            }
        };
        match news.last_mut() {
            Some(last) if last.end == new.start => last.end = new.end,
            _ => news.push(new),
        }
    }

    #[inline(never)]
    fn insert_earlier(&mut self, stretch: Stretch, news: &mut Vec<Stretch>) {
        let first = self.0.partition_point(|own| own.end < stretch.start);
        let mut whole = stretch.clone();
        let mut covered = stretch.start;
        let mut past = first;
        while let Some(own) = self.0.get(past).filter(|own| own.start <= stretch.end) {
            if covered < own.start {
                news.push(covered..own.start);
            }
            covered = covered.max(own.end);
            whole = whole.start.min(own.start)..whole.end.max(own.end);
            past += 1;
        }
        if covered < stretch.end {
            news.push(covered..stretch.end);
        }
        if past == first {
            self.0.insert(first, whole);
        } else {
            self.0[first] = whole;
            self.0.drain(first + 1..past);
        }
    }

    /// How many stretches end at or before a moment. Most questions are about the latest few.
    #[inline]
    fn ended_by(&self, moment: Moment) -> usize {
        let mut count = self.0.len();
        for _ in 0..3 {
            if count == 0 || self.0[count - 1].end <= moment {
                return count;
            }
            count -= 1;
        }
        self.0.partition_point(|own| own.end <= moment)
    }

    /// The stretches that have a position from this moment on.
    #[inline]
    pub(super) fn after(&self, moment: Moment) -> impl Iterator<Item = Stretch> {
        (self.ended_by(moment)..self.0.len()).map(|index| self.0[index].clone())
    }

    /// Those that start before a moment, latest first.
    #[inline]
    pub(super) fn before(&self, moment: Moment) -> impl Iterator<Item = Stretch> {
        let ended = self.ended_by(moment);
        let straddles = self.0.get(ended).is_some_and(|own| own.start < moment);
        (0..ended + usize::from(straddles)).rev().map(|index| self.0[index].clone())
    }

    /// The stretch that has the position after a boundary.
    #[inline]
    pub(super) fn around(&self, position: Moment) -> Option<Stretch> {
        self.after(position).next().filter(|own| own.start <= position)
    }

    /// The stretch that has the position before a boundary.
    #[inline]
    pub(super) fn up_to(&self, boundary: Moment) -> Option<Stretch> {
        self.before(boundary).next().filter(|own| own.end >= boundary)
    }

    /// Forgets the stretches that end before a moment, but for the last of them.
    pub(super) fn forget_before(&mut self, moment: Moment) {
        while self.0.get(1).is_some_and(|second| second.end < moment) {
            self.0.pop_front();
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}
