//! Where a verdict in dense time comes from.

use std::ops::Range;

use certes_mtl_core::{Node, Polarity, Subformula, Truth};

use super::marking::{Frame, TimedMarking};
use super::moment::{Moment, Span};
use super::operators::{self, Row};
use super::stretches::Stretches;
use crate::GapKind;
use crate::blame::{self, Positions};
use crate::track::Junction;

/// Something that a verdict of unknown on a [`TimedTrace`](crate::TimedTrace) hangs on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimedGap<'a, A> {
    /// What is missing.
    pub kind: GapKind,
    /// The operator that is cut short, or the atom that has no value.
    pub subformula: Subformula<'a, A>,
    /// When it is.
    pub stretch: Range<Moment>,
}

impl Positions<Stretches> for Frame<'_> {
    type Position = Moment;

    fn fails(&self, row: &Stretches, position: Moment) -> bool {
        self.span.whole().contains(&position) && !row.contains(position)
    }

    fn next(&self, position: Moment) -> Option<Moment> {
        let next_row = || self.grid.row(self.grid.rows_before(self.grid.past_instant(position)));
        Some(self.tick.map_or_else(next_row, |tick| position.later(tick)))
    }

    fn first_failure(&self, row: &Stretches, position: Moment, offset: u64) -> Option<Moment> {
        let from = position.later(offset);
        let holding = row.after(from).first().filter(|stretch| stretch.start <= from);
        Some(holding.map_or(from, |stretch| stretch.end)).filter(|&failure| failure < self.span.end)
    }
}

impl<'a, A> TimedMarking<'a, A> {
    /// If the formula is false, the innermost subformula that alone is to blame, and the first position at
    /// which it fails. For `G(call -> F[0,3s] served)` that is the `F`, at the first call left waiting.
    pub fn violation(&self) -> Option<(Subformula<'a, A>, Moment)> {
        (self.verdict() == Truth::False)
            .then(|| blame::culprit(&self.passes, &self.frame, self.frame.span.start))
    }

    /// If the verdict is unknown, the open obligations and unknown values that it hangs on.
    pub fn gaps(&self) -> Vec<TimedGap<'a, A>> {
        let Frame { grid, span, .. } = self.frame;
        let mut gaps = Vec::new();
        let first_position = Stretches::from_iter([span.start..grid.past_instant(span.start)]);
        let mut pending = vec![(self.formula().root(), first_position)];
        while let Some((at, asked)) = pending.pop() {
            let unknown_as = |polarity: Polarity| {
                self.passes.possibly(at, polarity).without(self.passes.surely(at, polarity))
            };
            let unknown =
                self.passes.polarities(at).fold(Stretches::default(), |all, each| all.or(&unknown_as(each)));
            let open = asked.and(&unknown);
            if open.is_empty() {
                continue;
            }
            let own = match at.node() {
                Node::Atom(_) => Some((GapKind::UnknownValue, span.start)),
                _ => self.cut_short_from(at).map(|start| (GapKind::OpenObligation, start)),
            };
            if let Some((kind, start)) = own {
                let stretches = open.within(Span { start, ..span });
                gaps.extend(stretches.iter().map(|stretch| TimedGap { kind, subformula: at, stretch }));
            }
            let below = self.positions_read(at.node(), open);
            pending.extend(at.operands().rev().map(|operand| (operand, below.clone())));
        }
        gaps
    }

    /// The position from which an operator looks past the end of the log, if that can leave it open.
    fn cut_short_from(&self, at: Subformula<'a, A>) -> Option<Moment> {
        let Frame { grid, span, tick, grants_open, .. } = self.frame;
        match (at.node(), tick) {
            _ if grants_open => None,
            (Node::Next, Some(tick)) => Some(span.end.earlier(tick)),
            (Node::Next, None) => Some(grid.row(grid.times().len() - 1)),
            _ => blame::reach(&self.passes, at).map(|reach| span.end.earlier(reach)),
        }
    }

    /// The positions of its operands that a node reads when it is judged at `asked`.
    fn positions_read(&self, node: &Node<A>, asked: Stretches) -> Stretches {
        let Frame { grid, span, tick, .. } = self.frame;
        let widened = |asked: &Stretches, span: Span, near: u64, far: Option<u64>| {
            let reach = |stretch: Range<Moment>| {
                let end = far.map_or(span.end, |far| stretch.end.ceiling().later(far));
                span.clip(stretch.start.later(near)..end)
            };
            Stretches::from_iter(asked.iter().map(reach))
        };
        // A position between rows stands for its row.
        let whole_rows = || {
            let row_of = |position| grid.row(grid.rows_before(grid.past_instant(position)).saturating_sub(1));
            Stretches::from_iter(asked.iter().map(|stretch| row_of(stretch.start)..stretch.end))
        };
        match (node, tick) {
            (Node::Next, Some(tick)) => widened(&asked, span, tick, Some(tick)),
            (Node::Next, None) => grid.previous(&whole_rows(), span, false),
            (Node::Previous | Node::WeakPrevious, Some(tick)) => {
                widened(&asked.mirrored(span), span.mirrored(), tick, Some(tick)).mirrored(span)
            }
            (Node::Previous | Node::WeakPrevious, None) => grid.next(&whole_rows(), span, false),
            // An edge looks at what lies next to it on either side.
            (Node::Rise | Node::Fall, _) => {
                let with_earlier = asked.window(span, 1, Junction::Or, false);
                with_earlier.or(&operators::behind(&with_earlier, span, 1, false)).or(&widened(
                    &asked,
                    span,
                    0,
                    Some(1),
                ))
            }
            (Node::Timed(operator, interval), _) if operator.is_past() => {
                widened(&asked.mirrored(span), span.mirrored(), interval.lower(), interval.upper())
                    .mirrored(span)
            }
            (Node::Timed(operator, interval), _) => {
                let near = if operator.counts_from_zero() { 0 } else { interval.lower() };
                widened(&asked, span, near, interval.upper())
            }
            _ => asked,
        }
    }
}
