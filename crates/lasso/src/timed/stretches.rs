//! Where something holds, as a list of stretches.

use std::ops::Range;

use super::moment::{Moment, Span};
use super::operators::{Row, Witness};
use crate::track::Junction;

/// Stretches in order, none of which is empty or touches another. They only ever grow at their end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stretches(Vec<Range<Moment>>);

impl FromIterator<Range<Moment>> for Stretches {
    /// The stretches must come in the order of their starts, and may overlap.
    fn from_iter<I: IntoIterator<Item = Range<Moment>>>(stretches: I) -> Self {
        let stretches = stretches.into_iter();
        let mut all = Self(Vec::with_capacity(stretches.size_hint().0));
        stretches.for_each(|stretch| all.push(stretch));
        all
    }
}

impl Stretches {
    pub(super) fn filled(span: Span, value: bool) -> Self {
        value.then(|| span.whole()).into_iter().collect()
    }

    /// Adds a stretch that starts no earlier than the last.
    #[inline]
    pub(crate) fn push(&mut self, stretch: Range<Moment>) {
        match self.0.last_mut() {
            _ if stretch.is_empty() => {}
            Some(last) if stretch.start <= last.end => last.end = last.end.max(stretch.end),
            _ => self.0.push(stretch),
        }
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = Range<Moment>> + ExactSizeIterator {
        self.0.iter().cloned()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.0.len() * size_of::<Range<Moment>>()
    }

    /// The stretches that end after a moment.
    pub(super) fn after(&self, moment: Moment) -> &[Range<Moment>] {
        &self.0[self.0.partition_point(|stretch| stretch.end <= moment)..]
    }

    pub(super) fn contains(&self, position: Moment) -> bool {
        self.after(position).first().is_some_and(|stretch| stretch.start <= position)
    }

    pub(super) fn within(&self, span: Span) -> Self {
        self.iter().map(|stretch| span.clip(stretch)).collect()
    }

    pub(super) fn negated(&self, span: Span) -> Self {
        let mut gaps = Self(Vec::with_capacity(self.0.len() + 1));
        let mut start = span.start;
        for stretch in &self.0 {
            gaps.push(span.clip(start..stretch.start));
            start = stretch.end;
        }
        gaps.push(span.clip(start..span.end));
        gaps
    }

    pub(crate) fn or(&self, other: &Self) -> Self {
        let mut union = Self(Vec::with_capacity(self.0.len().max(other.0.len())));
        let mut others = other.iter().peekable();
        for own in self.iter() {
            while let Some(earlier) = others.next_if(|other| other.start < own.start) {
                union.push(earlier);
            }
            union.push(own);
        }
        others.for_each(|later| union.push(later));
        union
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        let mut common = Self::default();
        let (mut left, mut right) = (&self.0[..], &other.0[..]);
        while let ([first, rest @ ..], [second, others @ ..]) = (left, right) {
            common.push(first.start.max(second.start)..first.end.min(second.end));
            if first.end <= second.end { left = rest } else { right = others }
        }
        common
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        self.and(&other.negated(Span { start: Moment::at(0), end: Moment::NEVER }))
    }

    /// Its stretches, and then all that lies past the span if `tail` holds there.
    pub(super) fn with_tail(&self, span: Span, tail: bool) -> impl Iterator<Item = Range<Moment>> {
        self.iter().chain(tail.then_some(span.end..Moment::NEVER))
    }

    /// `p U self`, with no bound.
    fn until(&self, p: &Self, span: Span, tail: bool, witness: Witness) -> Self {
        let mut holding = Self::default();
        let mut leads = p.iter().peekable();
        for goal in self.with_tail(span, tail) {
            while leads.next_if(|lead| lead.end < goal.start).is_some() {}
            // A goal with no first instant is reached only by going some way into it.
            let must_enter =
                witness == Witness::Instant && goal.start.is_just_after() && goal.start < span.end;
            let reaches = |lead: &&Range<Moment>| !must_enter || lead.end > goal.start;
            let start = leads.peek().filter(reaches).map_or(goal.start, |lead| lead.start.min(goal.start));
            holding.push(span.clip(start..goal.end));
        }
        holding
    }
}

impl Row for Stretches {
    fn combine(&self, other: &Self, junction: Junction) -> Self {
        if junction == Junction::And { self.and(other) } else { self.or(other) }
    }

    fn ahead(&self, span: Span, distance: u64, tail: bool) -> Self {
        let moved = |moment: Moment| moment.ceiling().earlier(distance);
        self.with_tail(span, tail)
            .map(|stretch| span.clip(moved(stretch.start)..moved(stretch.end)))
            .collect()
    }

    fn window(&self, span: Span, width: u64, junction: Junction, tail: bool) -> Self {
        if junction == Junction::And {
            return self.negated(span).window(span, width, Junction::Or, !tail).negated(span);
        }
        let widened = |stretch: Range<Moment>| span.clip(stretch.start.floor().earlier(width)..stretch.end);
        self.with_tail(span, tail).map(widened).collect()
    }

    fn sweep(&self, p: Option<&Self>, span: Span, junction: Junction, tail: bool, witness: Witness) -> Self {
        if junction == Junction::And {
            let p = p.map(|p| p.negated(span));
            return self.negated(span).sweep(p.as_ref(), span, Junction::Or, !tail, witness).negated(span);
        }
        self.until(p.unwrap_or(&Self::filled(span, true)), span, tail, witness)
    }

    fn mirrored(&self, span: Span) -> Self {
        let pivot = span.pivot();
        Self(
            self.iter()
                .rev()
                .map(|stretch| stretch.end.mirrored(pivot)..stretch.start.mirrored(pivot))
                .collect(),
        )
    }
}
