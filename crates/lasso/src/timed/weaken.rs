//! The strongest bound in dense time, at a cost that follows the changes and not the lengths of time.
//!
//! As on steps, the bound that the hole needs at each position is pushed up the context. The few contexts that have
//! no such row are bisected.

use std::borrow::Cow;
use std::hash::Hash;

use certes_base::Budget;
use certes_mtl_core::{Context, Direction, Formula, Interval, Node, Polarity, Side, Subformula, Truth};

use super::marking::TimedMarking;
use super::needs::{NEVER, Needs};
use super::operators::{self, Forward, Row};
use super::{Moment, TimedTrace};
use crate::record::{self, Record};
use crate::track::Junction;
use crate::{Outcome, TraceError};

impl<A: Clone + Eq + Hash> TimedTrace<A> {
    /// The strongest interval in whole nanoseconds, no stronger than the one written, with which the formula holds.
    ///
    /// Where the log's end or an unknown value leaves that open, the outcome is [`Outcome::Unknown`]
    /// with the strongest interval that the trace does not refute.
    pub fn weaken(&self, context: &Context<A>, budget: &Budget) -> Result<Outcome, TraceError> {
        Ok(record::weaken_runs([self], context, budget)?.0)
    }

    fn needed_from(
        &self,
        start: Moment,
        context: &Context<A>,
        budget: &Budget,
    ) -> Result<Option<Interval>, TraceError> {
        let marking = self.mark_from(start, context.formula(), budget)?;
        if marking.verdict() != Truth::False {
            return Ok(Some(context.interval()));
        }
        // `[0,0]` and `[0,inf]` may be written with no unit, but what they become has one.
        let written = Interval::ALL_TIME.with_bounds(context.interval().lower(), context.interval().upper());
        let written = written.map_err(|_| TraceError::BoundTooLarge)?;
        let Some(need) = need_at_start(context, &marking, budget)? else {
            let is_refuted =
                |formula: &Formula<A>| Ok(self.mark_from(start, formula, budget)?.verdict() == Truth::False);
            return record::bisect(context, written, self.end().nanoseconds() + 1, is_refuted);
        };
        // A need is in half nanoseconds. An extended hole must reach it, and a contracted one stop short of it.
        let width = match context.direction() {
            _ if need == NEVER => return Ok(None),
            Direction::Extend => (need + 1) / 2,
            Direction::Contract => (-need - 1).div_euclid(2),
        };
        let Ok(width) = width.try_into() else { return Ok(None) };
        let interval = record::with_width(written, width)?;
        Ok(context.direction().weakens(interval, context.weakest()).then_some(interval))
    }
}

impl<A: Clone + Eq + Hash> Record<A> for TimedTrace<A> {
    fn verdict_beside(
        &self,
        formula: &Formula<A>,
        whole: &Formula<A>,
        budget: &Budget,
    ) -> Result<Truth, TraceError> {
        Ok(self.mark_from(self.start(whole), formula, budget)?.verdict())
    }

    fn verdict(&self, formula: &Formula<A>, budget: &Budget) -> Result<Truth, TraceError> {
        Ok(self.mark(formula, budget)?.verdict())
    }

    fn needed(&self, context: &Context<A>, budget: &Budget) -> Result<Option<Interval>, TraceError> {
        let mut weakest = context.interval();
        for start in self.starts(context.formula()) {
            let Some(needed) = self.needed_from(start, context, budget)? else { return Ok(None) };
            if !context.direction().weakens(needed, weakest) {
                weakest = needed;
            }
        }
        Ok(Some(weakest))
    }
}

/// What the first hole needs for the formula to hold, unless the holes have no rows.
fn need_at_start<A>(
    context: &Context<A>,
    marking: &TimedMarking<'_, A>,
    budget: &Budget,
) -> Result<Option<i64>, TraceError> {
    let looks_back =
        |(at, _): (Subformula<'_, A>, _)| matches!(at.node(), Node::Timed(operator, _) if operator.is_past());
    if context.holes().any(|hole| looks_back(hole) != context.operator().is_past()) {
        return Ok(None);
    }
    let mut offsets = vec![None; context.formula().size()];
    for (at, offset) in context.holes() {
        offsets[at.index()] = Some(offset);
    }
    // `None` for a subformula with no hole in it.
    let mut stack: Vec<Option<Needs>> = Vec::new();
    for at in context.formula().subformulas() {
        let operands = stack.split_off(stack.len() - at.node().arity());
        let has_hole = operands.iter().any(Option::is_some);
        let needs = match offsets[at.index()] {
            None if !has_hole => {
                stack.push(None);
                continue;
            }
            None => pushed_up(at, &operands, marking),
            Some(_) if has_hole => None,
            Some(offset) => hole_needs(at, context.interval().lower() as i64 + offset, marking),
        };
        let Some(needs) = needs else { return Ok(None) };
        budget.check()?;
        // An operator holds several rows as long as its result while it works.
        budget.check_memory(marking.passes.heap_bytes(|row| row.heap_bytes()) + 6 * needs.heap_bytes())?;
        stack.push(Some(needs));
    }
    Ok(stack.pop().flatten().and_then(|needs| needs.first()))
}

/// An extended hole needs the distance to what fulfils it. A contracted one tolerates any width below the distance
/// to what breaks it, so its need is that distance negated.
///
/// Needs are in the first hole's widths. When that hole has none, this one ends at the offset `least_upper`.
fn hole_needs<A>(at: Subformula<'_, A>, least_upper: i64, marking: &TimedMarking<'_, A>) -> Option<Needs> {
    let &Node::Timed(operator, interval) = at.node() else { return None };
    let polarity = marking.passes.polarity(at);
    let operator = operator.under(polarity);
    let forward = Forward::new(operator, interval, marking.frame.span, true);
    let Forward { span, mut tail, witness, .. } = forward;

    let (left, right) = marking.passes.optimistic().operands(at, polarity);
    let (mut p, mut q) = forward.operands(left, right);
    let is_contracted = operator.direction() == Direction::Contract;
    if is_contracted {
        p = p.map(|p| Cow::Owned(p.negated(span)));
        q = Cow::Owned(q.negated(span));
        tail = !tail;
    }
    let mut distances = Needs::distances(&q, span, tail, 2 * (least_upper - interval.lower() as i64));
    if let Some(p) = p {
        let is_reachable = q.sweep(Some(&p), span, Junction::Or, tail, witness);
        distances = distances.combine(&Needs::of(&is_reachable, span), Junction::And);
    }
    let needs = forward.conclude(if is_contracted { distances.negated() } else { distances });
    Some(with_lead_in(needs, at, forward, marking))
}

/// A node's needs, from those of the operands that have a hole.
fn pushed_up<A>(
    at: Subformula<'_, A>,
    operands: &[Option<Needs>],
    marking: &TimedMarking<'_, A>,
) -> Option<Needs> {
    let frame = marking.frame;
    let polarity = marking.passes.polarity(at);
    let is_negated = polarity == Polarity::Negative;
    let mut rows = operands.iter().zip([Side::Left, Side::Right]).map(|(needs, side)| match needs {
        Some(needs) => Cow::Borrowed(needs),
        None => Cow::Owned(Needs::of(marking.passes.optimistic().operand(at, side, polarity), frame.span)),
    });
    let first = rows.next()?;
    let (p, q) = match rows.next() {
        Some(second) => (Some(first), second),
        None => (None, first),
    };
    match *at.node() {
        Node::Not => Some(q.into_owned()),
        Node::Next => Some(q.ahead(frame.span, frame.tick?, true)),
        Node::Previous | Node::WeakPrevious => {
            let first = matches!(at.node(), Node::WeakPrevious) != is_negated;
            Some(operators::behind(&*q, frame.span, frame.tick?, first))
        }
        Node::Timed(operator, interval) => {
            let forward = Forward::new(operator.under(polarity), interval, frame.span, true);
            if forward.has_lead_in() && operands[0].is_some() {
                return None;
            }
            Some(with_lead_in(forward.apply(p.as_deref(), &q), at, forward, marking))
        }
        ref node => Some(p?.combine(&q, Junction::of_node(node, is_negated)?)),
    }
}

fn with_lead_in<A>(
    needs: Needs,
    at: Subformula<'_, A>,
    forward: Forward,
    marking: &TimedMarking<'_, A>,
) -> Needs {
    if !forward.has_lead_in() {
        return needs;
    }
    let p = marking.passes.optimistic().operand(at, Side::Left, marking.passes.polarity(at));
    let (lead_in, junction) = forward.lead_in(p, marking.frame.step);
    needs.combine(&Needs::of(&lead_in, marking.frame.span), junction)
}
