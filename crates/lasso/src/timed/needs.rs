//! For each position, how weak the hole must be for a subformula to hold there.
//!
//! A need is a distance in half nanoseconds, and so a function of time that is level, or that falls or rises as fast
//! as time passes. Lower is better: "and" is the maximum, and "or" the minimum.

use std::collections::VecDeque;
use std::ops::Range;

use super::moment::{Moment, Span};
use super::operators::{Row, Witness};
use super::stretches::Stretches;
use crate::track::Junction;

/// The need of what no bound makes true. Its negation is the need of what holds with any.
pub(super) const NEVER: i64 = i64::MAX;

/// Pieces that cover a span, each from its moment to the next one's. Those that slope all do so the same way.
#[derive(Clone, Debug)]
pub(super) struct Needs {
    pieces: Vec<(Moment, Line)>,
    end: Moment,
}

/// `offset + slope * position`, with the position in half nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Line {
    offset: i64,
    slope: i64,
}

impl Line {
    fn level(offset: i64) -> Self {
        Self { offset, slope: 0 }
    }

    fn of(truth: bool) -> Self {
        Self::level(if truth { -NEVER } else { NEVER })
    }

    fn at(self, half: i64) -> i64 {
        self.offset + self.slope * half
    }

    fn negated(self) -> Self {
        Self { offset: -self.offset, slope: -self.slope }
    }
}

/// The better or the worse of two needs.
fn join(left: i64, right: i64, junction: Junction) -> i64 {
    if junction == Junction::And { left.max(right) } else { left.min(right) }
}

impl Needs {
    fn empty(end: Moment) -> Self {
        Self { pieces: Vec::new(), end }
    }

    /// Starts a piece, no earlier than the last.
    fn push(&mut self, start: Moment, line: Line) {
        if start >= self.end {
            return;
        }
        self.pieces.pop_if(|(last, _)| *last == start);
        if self.pieces.last().is_none_or(|&(_, last)| last != line) {
            self.pieces.push((start, line));
        }
    }

    /// Adds the join of two lines over a stretch, in two pieces if they cross there.
    fn push_joined(&mut self, stretch: Range<Moment>, left: Line, right: Line, junction: Junction) {
        let winner =
            |half| if join(left.at(half), right.at(half), junction) == left.at(half) { left } else { right };
        let (first, last) = (stretch.start.half_after(), stretch.end.half_before());
        if left.slope == right.slope || winner(first).at(last) == winner(last).at(last) {
            return self.push(stretch.start, winner(first));
        }
        let meeting = (right.offset - left.offset) / (left.slope - right.slope);
        self.push(stretch.start, winner(first));
        self.push(Moment::before_half(meeting).max(stretch.start), winner(last));
    }

    fn iter(&self) -> impl DoubleEndedIterator<Item = (Range<Moment>, Line)> {
        let end_of = |index: usize| self.pieces.get(index + 1).map_or(self.end, |&(next, _)| next);
        self.pieces.iter().enumerate().map(move |(index, &(start, line))| (start..end_of(index), line))
    }

    /// The stretches over which both rows keep to one line.
    fn beside<'n>(&'n self, other: &'n Self) -> impl Iterator<Item = (Range<Moment>, Line, Line)> {
        let (mut left, mut right) = (self.iter().peekable(), other.iter().peekable());
        std::iter::from_fn(move || {
            let ((own, own_line), (others, other_line)) = (left.peek()?.clone(), right.peek()?.clone());
            let stretch = own.start.max(others.start)..own.end.min(others.end);
            left.next_if(|_| own.end == stretch.end);
            right.next_if(|_| others.end == stretch.end);
            Some((stretch, own_line, other_line))
        })
    }

    /// The needs of something that has no hole.
    pub(super) fn of(holding: &Stretches, span: Span) -> Self {
        let mut needs = Self::empty(span.end);
        needs.push(span.start, Line::of(false));
        for stretch in holding.iter() {
            needs.push(stretch.start, Line::of(true));
            needs.push(stretch.end, Line::of(false));
        }
        needs
    }

    /// The distance to the next position in `goals`, less `allowance`.
    pub(super) fn distances(goals: &Stretches, span: Span, tail: bool, allowance: i64) -> Self {
        let mut needs = Self::empty(span.end);
        let mut start = span.start;
        for goal in goals.with_tail(span, tail) {
            needs.push(start, Line { offset: goal.start.half_after() - allowance, slope: -1 });
            needs.push(goal.start, Line::level(-allowance));
            start = goal.end;
        }
        needs.push(start, Line::of(false));
        needs
    }

    pub(super) fn negated(mut self) -> Self {
        for (_, line) in &mut self.pieces {
            *line = line.negated();
        }
        self
    }

    /// The need at the first position.
    pub(super) fn first(&self) -> Option<i64> {
        self.pieces.first().map(|&(start, line)| line.at(start.half_after()))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.pieces[..])
    }

    /// For each position, the join of the values at those ends of pieces that lie in its window.
    fn ends_in_window(&self, span: Span, width: u64, junction: Junction, tail: bool) -> Self {
        // An end is seen from `width` before its position, until that position is passed.
        let seen =
            |first: Moment, past: Moment, value| (first.floor().earlier(width).max(span.start)..past, value);
        let ends = self.iter().flat_map(|(stretch, line)| {
            let (first, last) = (stretch.start.half_after(), stretch.end.half_before());
            if line.slope == 0 {
                return [Some(seen(stretch.start, stretch.end, line.offset)), None];
            }
            let past_first = Moment::before_half(first + 1).min(stretch.end);
            let last_start = Moment::before_half(last);
            [
                Some(seen(stretch.start, past_first, line.at(first))),
                Some(seen(last_start, stretch.end, line.at(last))),
            ]
        });
        let beyond = seen(span.end, Moment::NEVER, Line::of(tail).offset);

        let neutral = Line::of(junction == Junction::And);
        let mut needs = Self::empty(span.end);
        needs.push(span.start, neutral);
        // The ends in view that no later one beats, each with the moment at which it is passed.
        let mut in_view: VecDeque<(Moment, i64)> = VecDeque::new();
        let best = |in_view: &VecDeque<(Moment, i64)>| {
            in_view.front().map_or(neutral, |&(_, value)| Line::level(value))
        };
        for (stretch, value) in ends.flatten().chain([beyond]) {
            while let Some((past, _)) = in_view.pop_front_if(|(past, _)| *past <= stretch.start) {
                needs.push(past, best(&in_view));
            }
            while in_view.pop_back_if(|(_, earlier)| join(*earlier, value, junction) == value).is_some() {}
            in_view.push_back((stretch.end, value));
            needs.push(stretch.start, best(&in_view));
        }
        while let Some((past, _)) = in_view.pop_front() {
            needs.push(past, best(&in_view));
        }
        needs
    }
}

impl Row for Needs {
    fn combine(&self, other: &Self, junction: Junction) -> Self {
        let mut needs = Self::empty(self.end);
        for (stretch, left, right) in self.beside(other) {
            needs.push_joined(stretch, left, right, junction);
        }
        needs
    }

    fn ahead(&self, span: Span, distance: u64, tail: bool) -> Self {
        let mut needs = Self::empty(span.end);
        for &(start, line) in self.pieces.iter().chain(&[(span.end, Line::of(tail))]) {
            let moved = Line { offset: line.at(2 * distance as i64), ..line };
            needs.push(start.ceiling().earlier(distance).max(span.start), moved);
        }
        needs
    }

    /// A line is at its best and its worst at the ends of its piece, or at the ends of the window.
    fn window(&self, span: Span, width: u64, junction: Junction, tail: bool) -> Self {
        let but_far_end = self.ends_in_window(span, width, junction, tail).combine(self, junction);
        if width == 0 { but_far_end } else { but_far_end.combine(&self.ahead(span, width, tail), junction) }
    }

    fn sweep(&self, p: Option<&Self>, span: Span, junction: Junction, tail: bool, witness: Witness) -> Self {
        let meet = junction.dual();
        let no_obstacle =
            Self { pieces: vec![(span.start, Line::of(junction == Junction::Or))], end: span.end };
        let p = p.unwrap_or(&no_obstacle);

        // Within a piece, all that later positions offer is one value. It is found from the end backwards.
        let mut onward = Self::empty(span.end);
        let mut entering = Line::of(tail).offset;
        for (stretch, q, p) in Vec::from_iter(self.beside(p)).into_iter().rev() {
            let (first, last) = (stretch.start.half_after(), stretch.end.half_before());
            let offered = join(q.at(last), join(p.at(last), entering, meet), junction);
            onward.pieces.push((stretch.start, Line::level(offered)));
            entering = join(q.at(first), join(p.at(first), offered, meet), junction);
            if witness == Witness::Instant && stretch.start.is_just_after() {
                entering = join(entering, p.at(first), meet);
            }
        }
        onward.pieces.reverse();
        onward.combine(p, meet).combine(self, junction)
    }

    fn mirrored(&self, span: Span) -> Self {
        let pivot = span.pivot();
        let mirrored = |(stretch, line): (Range<Moment>, Line)| {
            (stretch.end.mirrored(pivot), Line { offset: line.at(2 * pivot as i64), slope: -line.slope })
        };
        let start = self.pieces.first().map_or(self.end, |&(start, _)| start);
        Self { pieces: self.iter().rev().map(mirrored).collect(), end: start.mirrored(pivot) }
    }
}
