//! The strongest bound on one trace, in time linear in the trace and the formula.
//!
//! For each position we compute the bound that the hole needs there, and push that row up the context
//! with the same operators that mark truth values. A hole that looks back, or lies inside one of its
//! own copies, has no such row, and is bisected.

use std::hash::Hash;

use certes_base::Budget;
use certes_mtl_core::{
    Context, Direction, Formula, Interval, Node, Polarity, Side, Subformula, Temporal, Truth,
};

use crate::record::{self, Record};
use crate::track::{self, Bits, Junction, Needs, Shape, Track};
use crate::{Marking, Outcome, Trace, TraceError};

/// A copy whose width differs from the hole's by more than this could overflow a need.
const LARGEST_SHIFT: i64 = 1 << 29;

impl<A: Clone + Eq + Hash> Trace<A> {
    /// The strongest interval, no stronger than the one written, with which the formula holds here.
    ///
    /// Where a log's end or an unknown value leaves that open, the outcome is [`Outcome::Unknown`]
    /// with the strongest interval that the trace does not refute.
    pub fn weaken(&self, context: &Context<A>) -> Result<Outcome, TraceError> {
        Ok(Self::weaken_all([self], context)?.0)
    }

    /// As [`weaken`](Self::weaken), for the bound that covers several runs. If it is not the one
    /// written, the index of the first run that forces it comes too.
    pub fn weaken_all<'a>(
        runs: impl IntoIterator<Item = &'a Self>,
        context: &Context<A>,
    ) -> Result<(Outcome, Option<usize>), TraceError>
    where
        A: 'a,
    {
        record::weaken_runs(runs, context, &Budget::unlimited())
    }

    /// The strongest interval, no stronger than the one written, that this trace does not refute.
    pub fn strongest_unrefuted(&self, context: &Context<A>) -> Result<Option<Interval>, TraceError> {
        self.needed(context, &Budget::unlimited())
    }
}

impl<A: Clone + Eq + Hash> Record<A> for Trace<A> {
    fn verdict(&self, formula: &Formula<A>, budget: &Budget) -> Result<Truth, TraceError> {
        Ok(self.mark_within(formula, budget)?.verdict())
    }

    fn needed(&self, context: &Context<A>, budget: &Budget) -> Result<Option<Interval>, TraceError> {
        let marking = self.mark_within(context.formula(), budget)?;
        let written = context.interval();
        if marking.verdict() != Truth::False {
            return Ok(Some(written));
        }
        let is_refuted = |formula: &Formula<A>| Ok(self.verdict(formula, budget)? == Truth::False);
        let bisect = || record::bisect(context, written, self.time_at(self.length() as u64), is_refuted);
        // A row of needs has an entry for each position, and counts steps.
        if self.is_in_stretches || self.clock.is_some() {
            return bisect();
        }
        // It takes four bytes a step, and an operator holds up to three.
        budget.check_memory(marking.passes.heap_bytes(Bits::heap_bytes) + 12 * marking.shape.len)?;
        let Some(need) = need_at_start(context, &marking) else { return bisect() };
        let width = match context.direction() {
            _ if need == Needs::NEVER => return Ok(None),
            Direction::Extend => need,
            Direction::Contract => Needs::NEVER - need - 1,
        };
        let interval = record::with_width(written, width.into())?;
        Ok(context.direction().weakens(interval, context.weakest()).then_some(interval))
    }
}

/// The width that the first hole needs for the formula to hold, unless the holes have no rows.
fn need_at_start<A>(context: &Context<A>, marking: &Marking<'_, A>) -> Option<u32> {
    let mut offsets = vec![None; context.formula().size()];
    context.holes().for_each(|(at, offset)| offsets[at.index()] = Some(offset));
    // Subformulas come operands first. Those without a hole have no row, since their marking is enough.
    let mut stack: Vec<Option<Needs>> = Vec::new();
    for at in context.formula().subformulas() {
        let mut operands = stack.split_off(stack.len() - at.node().arity());
        let polarity = marking.passes.polarity(at);
        let has_hole = operands.iter().any(Option::is_some);
        stack.push(match (offsets[at.index()], at.node()) {
            (Some(offset), &Node::Timed(operator, interval)) => {
                let shift = offset + context.interval().lower() as i64 - interval.lower() as i64;
                if has_hole || operator.is_past() || shift.abs() > LARGEST_SHIFT {
                    return None;
                }
                let needs = hole_needs(at, operator, polarity, context.direction(), shift, marking);
                // The textbook until also needs its left operand on the way to the interval's start.
                let p = if operator.counts_from_zero() { at.operands().next() } else { None };
                let p = p.map(|p| Needs::of(marking.passes.possibly(p, polarity)));
                Some(track::delay(operator.under(polarity), interval.lower(), p, needs, marking.shape, true))
            }
            _ if has_hole => {
                let q = operands.pop().flatten();
                let p = operands.pop().flatten();
                pushed_up(at, polarity, p, q, marking)
            }
            _ => None,
        });
    }
    Some(stack.pop()??.get(0))
}

/// An extended hole needs the distance to what fulfils it. A contracted one tolerates any width below
/// the distance to what breaks it, so its need is that distance counted down from `NEVER`.
///
/// This operator is `shift` wider than the first hole, in whose widths the needs are.
fn hole_needs<A>(
    at: Subformula<'_, A>,
    operator: Temporal,
    polarity: Polarity,
    direction: Direction,
    shift: i64,
    marking: &Marking<'_, A>,
) -> Needs {
    let mut operands = at.operands().map(|operand| marking.passes.possibly(operand, polarity).clone());
    let last = operands.next_back().unwrap_or_default();
    let (p, q) = track::plain_operands(operator.under(polarity), operands.next(), last);
    let mut needs = match direction {
        Direction::Extend => distances(p.as_ref(), &q, marking.shape, 0),
        Direction::Contract => {
            distances(p.map(Bits::negated).as_ref(), &q.negated(), marking.shape, Needs::NEVER)
        }
    };
    if shift != 0 {
        for distance in needs.0.iter_mut().filter(|distance| **distance != Needs::NEVER) {
            *distance = distance.saturating_add_signed(-shift as i32);
        }
    }
    if direction == Direction::Contract {
        needs.0.iter_mut().for_each(|need| *need = Needs::NEVER - *need);
    }
    needs
}

/// The steps from each position to the next `q`, if `p` holds on the way. `tail` follows a log.
pub(crate) fn distances(p: Option<&Bits>, q: &Bits, shape: Shape, tail: u32) -> Needs {
    let blocked = |position| p.is_some_and(|p| !p.get(position));
    // The distance from the position after the last, which on a lasso is the start of the loop.
    let mut later = match shape.loop_start {
        None => tail,
        Some(start) => match q.find(true, start) {
            Some(found) if !(start..found).any(blocked) => (found - start) as u32,
            _ => Needs::NEVER,
        },
    };
    let mut distances = vec![0; shape.len];
    for (position, distance) in distances.iter_mut().enumerate().rev() {
        let onward = if blocked(position) { Needs::NEVER } else { later.saturating_add(1) };
        later = if q.get(position) { 0 } else { onward };
        *distance = later;
    }
    Needs(distances)
}

/// A node's needs, from those of the operands that have a hole. `q` is the last operand.
fn pushed_up<A>(
    at: Subformula<'_, A>,
    polarity: Polarity,
    p: Option<Needs>,
    q: Option<Needs>,
    marking: &Marking<'_, A>,
) -> Option<Needs> {
    let bits =
        |side| Some(marking.passes.possibly(at.operand(side)?, at.node().operand_polarity(side, polarity)?));
    let negated = polarity == Polarity::Negative;
    let (p, q) = match (p, q, Junction::of_node(at.node(), negated)) {
        (Some(needs), None, Some(junction)) => {
            return Some(needs.combined_with_bits(bits(Side::Right)?, junction));
        }
        (None, Some(needs), Some(junction)) => {
            return Some(needs.combined_with_bits(bits(Side::Left)?, junction));
        }
        (None, q, _) if at.node().arity() == 2 => (bits(Side::Left).map(Needs::of), q?),
        (p, q, _) => (p, q.or_else(|| bits(Side::Right).map(Needs::of))?),
    };
    Some(track::apply(at.node(), negated, p, q, marking.shape, true))
}
