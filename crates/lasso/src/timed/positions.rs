//! Sets of positions, in steps and in dense time alike.

use std::iter::Peekable;
use std::ops::Range;

use super::moment::{Moment, Span};
use super::stretches::Stretches;
use crate::track::{Bits, Track};

/// A row of a marking. One in steps stays in bits, since its stretches can take sixty times the room.
pub(super) trait Positions: Sized {
    /// One stretch of a span.
    fn only(stretch: Range<Moment>, span: Span) -> Self;
    fn complement(&self, span: Span) -> Self;
    fn intersection(self, other: &Self) -> Self;
    fn union(self, other: &Self) -> Self;
    /// The longest stretches, in order.
    fn stretches(&self) -> impl Iterator<Item = Range<Moment>>;
}

impl Positions for Stretches {
    fn only(stretch: Range<Moment>, _: Span) -> Self {
        Self::from_iter([stretch])
    }

    fn complement(&self, span: Span) -> Self {
        self.negated(span)
    }

    fn intersection(self, other: &Self) -> Self {
        self.and(other)
    }

    fn union(self, other: &Self) -> Self {
        self.or(other)
    }

    fn stretches(&self) -> impl Iterator<Item = Range<Moment>> {
        self.iter()
    }
}

impl Positions for Bits {
    fn only(stretch: Range<Moment>, span: Span) -> Self {
        let steps_before = |moment: Moment| moment.min(span.end).nanoseconds() + u64::from(moment.rank() > 0);
        let [start, end, length] = [stretch.start, stretch.end, span.end].map(|at| steps_before(at) as usize);
        let mut bits = Self::filled(start, false);
        bits.append(&Self::filled(end - start, true));
        bits.append(&Self::filled(length.saturating_sub(end), false));
        bits
    }

    fn complement(&self, _: Span) -> Self {
        self.clone().negated()
    }

    fn intersection(self, other: &Self) -> Self {
        self.and(other)
    }

    fn union(self, other: &Self) -> Self {
        self.or(other)
    }

    fn stretches(&self) -> impl Iterator<Item = Range<Moment>> {
        self.runs().map(|run| Moment::at(run.start as u64)..Moment::at(run.end as u64))
    }
}

/// Looks up stretches at moments that never go back.
pub(super) struct Cursor<I: Iterator>(Peekable<I>);

impl<I: Iterator<Item = Range<Moment>>> Cursor<I> {
    pub(super) fn new(stretches: I) -> Self {
        Self(stretches.peekable())
    }

    /// The first stretch that ends after a moment.
    pub(super) fn after(&mut self, moment: Moment) -> Option<Range<Moment>> {
        while self.0.next_if(|stretch| stretch.end <= moment).is_some() {}
        self.0.peek().cloned()
    }

    pub(super) fn contains(&mut self, position: Moment) -> bool {
        self.after(position).is_some_and(|stretch| stretch.start <= position)
    }
}
