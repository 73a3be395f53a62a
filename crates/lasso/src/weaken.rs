//! The strongest bound on one trace, in time linear in the trace and the formula.
//!
//! For each position we compute the bound that the hole needs there, and push that row up the context
//! with the same operators that mark truth values.

use std::hash::Hash;

use certes_mtl_core::{Context, Direction, Interval, Polarity, Side, Truth};

use crate::track::{self, Bits, Junction, Needs, Shape, Track};
use crate::{Marking, Outcome, Reason, Trace, TraceError};

impl<A: Clone + Eq + Hash> Trace<A> {
    /// The strongest interval, no stronger than the one written, with which the formula holds here.
    ///
    /// Where a log's end or an unknown value leaves that open, the outcome is [`Outcome::Unknown`]
    /// with the strongest interval that the trace does not refute.
    pub fn weaken(&self, context: &Context<A>) -> Result<Outcome, TraceError> {
        let Some(interval) = self.strongest_unrefuted(context)? else { return Ok(Outcome::Impossible) };
        Ok(match self.mark(&context.fill(interval))?.verdict() {
            Truth::True if interval == context.interval() => Outcome::Holds,
            Truth::True => Outcome::Weakened(interval),
            _ => Outcome::Unknown { reached: interval, reason: Reason::Unrecorded },
        })
    }

    /// The strongest interval, no stronger than the one written, that this trace does not refute.
    pub fn strongest_unrefuted(&self, context: &Context<A>) -> Result<Option<Interval>, TraceError> {
        let marking = self.mark(context.formula())?;
        let written = context.interval();
        if marking.verdict() != Truth::False {
            return Ok(Some(written));
        }
        let need = push_up(context, &marking, hole_needs(context, &marking)).get(0);
        let width = match context.direction() {
            _ if need == Needs::NEVER => return Ok(None),
            Direction::Extend => need,
            Direction::Contract => Needs::NEVER - need - 1,
        };
        let interval = written.with_upper(Some(written.lower() + u64::from(width)));
        interval.map(Some).map_err(|_| TraceError::BoundTooLarge)
    }
}

/// An extended hole needs the distance to what fulfils it. A contracted one tolerates any width below
/// the distance to what breaks it, so its need is that distance counted down from `NEVER`.
fn hole_needs<A>(context: &Context<A>, marking: &Marking<'_, A>) -> Needs {
    let mut operands = context.hole().operands().map(|operand| marking.possibly(operand, context.polarity()));
    let (q, p) = (operands.next_back().cloned().unwrap_or_default(), operands.next());
    let needs = match context.direction() {
        Direction::Extend => distances(p, &q, marking.shape, 0),
        Direction::Contract => {
            let p = p.map(|p| p.clone().negated());
            let mut needs = distances(p.as_ref(), &q.negated(), marking.shape, Needs::NEVER);
            needs.0.iter_mut().for_each(|need| *need = Needs::NEVER - *need);
            needs
        }
    };
    let operator = context.operator().under(context.polarity());
    let p = p.filter(|_| operator.counts_from_zero()).map(Needs::of);
    track::delay(operator, context.interval().lower(), p, needs, marking.shape, true)
}

/// The steps from each position to the next `q`, if `p` holds on the way. `tail` follows a log.
fn distances(p: Option<&Bits>, q: &Bits, shape: Shape, tail: u32) -> Needs {
    let blocked = |position| p.is_some_and(|p| !p.get(position));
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

fn push_up<A>(context: &Context<A>, marking: &Marking<'_, A>, mut needs: Needs) -> Needs {
    for (at, side) in context.hole().ancestors().into_iter().rev() {
        let polarity = marking.polarities(at).next().unwrap_or(Polarity::Positive);
        let other = if side == Side::Left { Side::Right } else { Side::Left };
        let sibling = at.operand(other).zip(at.node().operand_polarity(other, polarity));
        let sibling = sibling.map(|(sibling, polarity)| marking.possibly(sibling, polarity));
        let negated = polarity == Polarity::Negative;
        needs = match (sibling, Junction::of_node(at.node(), negated)) {
            (Some(sibling), Some(junction)) => needs.combined_with_bits(sibling, junction),
            (Some(q), None) if side == Side::Left => {
                track::apply(at.node(), negated, Some(needs), Needs::of(q), marking.shape, true)
            }
            (p, _) => track::apply(at.node(), negated, p.map(Needs::of), needs, marking.shape, true),
        };
    }
    needs
}
