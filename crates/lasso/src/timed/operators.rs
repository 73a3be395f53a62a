//! Temporal operators in dense time, on truth values and on the bounds that a hole needs alike.

use std::borrow::Cow;
use std::ops::Range;

use certes_mtl_core::{Interval, Temporal};

use super::moment::{Moment, Span};
use super::stretches::Stretches;
use crate::track::{Junction, ends_with_log};

/// What can end the wait of an until.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Witness {
    /// Only an instant, so the left side must hold at all times before it.
    Instant,
    /// Also the near edge of a stretch. A state has no last instant, and this lets `S` count from its end.
    Edge,
}

/// A value for each position of a span, with an "and" and an "or". `tail` is the truth past the span's end.
pub(super) trait Row: Clone {
    fn combine(&self, other: &Self, junction: Junction) -> Self;
    /// The value at the first position that is `distance` later, which is not 0.
    fn ahead(&self, span: Span, distance: u64, tail: bool) -> Self;
    /// `F[0,width]` for `Or` and `G[0,width]` for `And`.
    fn window(&self, span: Span, width: u64, junction: Junction, tail: bool) -> Self;
    /// `p U self` for `Or` and `p R self` for `And`. With no `p` they are `F` and `G`.
    fn sweep(&self, p: Option<&Self>, span: Span, junction: Junction, tail: bool, witness: Witness) -> Self;
    /// The same row over the [mirrored](Span::mirrored) span.
    fn mirrored(&self, span: Span) -> Self;
}

/// An operator of a normal form, seen as one that looks ahead: the past is the future of the mirrored rows.
#[derive(Clone, Copy)]
pub(super) struct Forward {
    operator: Temporal,
    interval: Interval,
    /// Mirrored, if the operator looks back.
    pub(super) span: Span,
    pub(super) tail: bool,
    pub(super) witness: Witness,
}

impl Forward {
    /// `open` is the value of an obligation that the end of the log cuts short.
    pub(super) fn new(operator: Temporal, interval: Interval, span: Span, open: bool) -> Self {
        if operator.is_past() {
            // Nothing lies before the start, so no witness does and no fault.
            let tail = !operator.is_existential();
            return Self { operator, interval, span: span.mirrored(), tail, witness: Witness::Edge };
        }
        Self {
            operator,
            interval,
            span,
            tail: open || ends_with_log(operator, interval),
            witness: Witness::Instant,
        }
    }

    /// The whole operator, but for its [lead-in](Self::lead_in).
    pub(super) fn apply<R: Row>(self, p: Option<&R>, q: &R) -> R {
        let Self { span, tail, witness, .. } = self;
        let junction = Junction::of(self.operator);
        let (p, q) = self.operands(p, q);
        let from_zero = match (self.interval.width(), p.as_deref()) {
            (None, p) => q.sweep(p, span, junction, tail, witness),
            (Some(width), None) => q.window(span, width, junction, tail),
            (Some(width), p) => {
                let unbounded = q.sweep(p, span, junction, tail, witness);
                unbounded.combine(&q.window(span, width, junction, tail), junction.dual())
            }
        };
        self.conclude(from_zero)
    }

    /// The operands as those of a `U` or an `R` over this span.
    pub(super) fn operands<'r, R: Row>(self, p: Option<&'r R>, q: &'r R) -> (Option<Cow<'r, R>>, Cow<'r, R>) {
        let mirrored = |row: &R| Cow::Owned(row.mirrored(self.span));
        match p {
            _ if self.operator.is_past() => (p.map(mirrored), mirrored(q)),
            Some(p) if self.operator.joins_operands() => {
                (Some(Cow::Borrowed(q)), Cow::Owned(p.combine(q, Junction::of(self.operator).dual())))
            }
            _ => (p.map(Cow::Borrowed), Cow::Borrowed(q)),
        }
    }

    /// Moves a result for `[0,b-a]` to `[a,b]`, and back to the trace's own direction.
    pub(super) fn conclude<R: Row>(self, from_zero: R) -> R {
        let lower = self.interval.lower();
        let delayed = if lower == 0 { from_zero } else { from_zero.ahead(self.span, lower, self.tail) };
        if self.operator.is_past() { delayed.mirrored(self.span) } else { delayed }
    }

    /// Whether the left operand also counts before the lower bound, as in `U0`.
    pub(super) fn has_lead_in(self) -> bool {
        self.operator.counts_from_zero() && self.interval.lower() > 0
    }

    /// What the left operand gives before the lower bound, and how that joins the rest. `step` is the tick, if
    /// every row lasts whole ticks.
    pub(super) fn lead_in(self, p: &Stretches, step: Option<u64>) -> (Stretches, Junction) {
        let Self { span, tail, .. } = self;
        let junction = Junction::of(self.operator).dual();
        let lower = self.interval.lower();
        if let Some(step) = step.filter(|&step| lower.is_multiple_of(step)) {
            return (p.window(span, lower - step, junction, tail), junction);
        }
        // The window is open at its far end, so it meets a stretch only once it has passed that stretch's start.
        let reaching = |stretch: Range<Moment>| {
            span.clip(Moment::just_after(stretch.start.nanoseconds()).earlier(lower)..stretch.end)
        };
        let some = |row: &Stretches, tail| Stretches::from_iter(row.with_tail(span, tail).map(reaching));
        let lead_in = if junction == Junction::Or {
            some(p, tail)
        } else {
            some(&p.negated(span), !tail).negated(span)
        };
        (lead_in, junction)
    }
}

/// The value one tick earlier. `first` is the value where the log had not begun.
pub(super) fn behind<R: Row>(row: &R, span: Span, tick: u64, first: bool) -> R {
    row.mirrored(span).ahead(span.mirrored(), tick, first).mirrored(span)
}
