//! The truth of every subformula at every step.

use std::hash::Hash;

use certes_base::Budget;
use certes_mtl_core::{Formula, Node, Polarity, Side, Subformula, Truth};

use crate::passes::{Pass, Passes};
use crate::trace::MAX_LOOK_BACK;
use crate::track::{self, Bits, Shape, Track};
use crate::{Trace, TraceError};

/// The truth of every subformula of a formula at every position of a trace.
///
/// Methods that take a subformula expect one of [`formula`](Self::formula).
#[derive(Clone, Debug)]
pub struct Marking<'a, A> {
    /// Longer than the trace's where past operators need turns of the loop told apart.
    pub(crate) shape: Shape,
    pub(crate) grants_open: bool,
    pub(crate) passes: Passes<'a, A, Bits>,
}

impl<A: Eq + Hash> Trace<A> {
    /// Marks every subformula, at a cost that does not depend on the widths of future intervals.
    ///
    /// ```
    /// use certes_lasso::Trace;
    /// use certes_lasso::mtl::{Formula, Interval, Truth};
    ///
    /// let log = Trace::log(3)?.with("done", [false, true, false])?;
    /// let soon = Formula::atom("done").eventually(Interval::new(0, 1)?);
    /// let marking = log.mark(&soon)?;
    /// assert_eq!(marking.verdict(), Truth::True);
    /// assert_eq!(marking.truth(soon.root(), 2), Truth::Unknown);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mark<'a>(&self, formula: &'a Formula<A>) -> Result<Marking<'a, A>, TraceError> {
        self.mark_within(formula, &Budget::unlimited())
    }

    /// As [`mark`](Self::mark), until the budget runs out.
    pub fn mark_within<'a>(
        &self,
        formula: &'a Formula<A>,
        budget: &Budget,
    ) -> Result<Marking<'a, A>, TraceError> {
        if formula.intervals().any(|interval| interval.is_metric() && interval.is_time()) {
            return Err(TraceError::BoundInTime);
        }
        let shape = self.settled_shape(formula)?;
        let has_gaps =
            formula.atoms().filter_map(|atom| self.signals.get(atom)).any(|s| s.surely != s.possibly);
        let has_open_end = shape.loop_start.is_none() && !self.grants_open;
        let mut bytes = self.length() / 4 * self.signals.len();
        let passes = Passes::new(formula, has_gaps || has_open_end, |at, polarity, below, optimistic| {
            bytes += shape.len / 8;
            budget.check()?;
            budget.check_memory(bytes)?;
            self.row(at, polarity, below, shape, optimistic)
        })?;
        Ok(Marking { shape, grants_open: self.grants_open, passes })
    }

    /// The lasso written out until every past operator repeats with the loop.
    fn settled_shape(&self, formula: &Formula<A>) -> Result<Shape, TraceError> {
        let Shape { len, loop_start: Some(start) } = self.shape else { return Ok(self.shape) };
        let mut delays: Vec<u64> = Vec::with_capacity(formula.size());
        for at in formula.subformulas() {
            let own = match at.node() {
                Node::First | Node::Previous | Node::WeakPrevious | Node::Rise | Node::Fall => 1,
                Node::Timed(operator, interval) if operator.is_past() => {
                    interval.upper().unwrap_or(interval.lower() + (len - start) as u64)
                }
                _ => 0,
            };
            let below = at.operands().map(|operand| delays[operand.index()]).max().unwrap_or(0);
            delays.push(below.saturating_add(own));
        }
        match delays[formula.root().index()] {
            extra @ ..=MAX_LOOK_BACK => {
                Ok(Shape { len: len + extra as usize, loop_start: Some(start + extra as usize) })
            }
            _ => Err(TraceError::LooksBackTooFar),
        }
    }

    fn row(
        &self,
        at: Subformula<'_, A>,
        polarity: Polarity,
        below: &Pass<Bits>,
        shape: Shape,
        optimistic: bool,
    ) -> Result<Bits, TraceError> {
        let negated = polarity == Polarity::Negative;
        Ok(match at.node() {
            Node::Constant(value) => Bits::filled(shape.len, *value != negated),
            Node::First => (0..shape.len).map(|position| (position == 0) != negated).collect(),
            Node::Last => {
                let is_last = |position| shape.loop_start.is_none() && position + 1 == shape.len;
                (0..shape.len).map(|position| is_last(position) != negated).collect()
            }
            Node::Atom(atom) => {
                let signal = self.signals.get(atom).ok_or_else(|| TraceError::MissingAtom(at.path()))?;
                let stored = if optimistic != negated { &signal.possibly } else { &signal.surely };
                let values = track::read(stored, self.shape, 0, shape.len, false);
                if negated { values.negated() } else { values }
            }
            Node::Iff => {
                let both = |left, right| {
                    below.signed(at, Side::Left, left).clone().and(below.signed(at, Side::Right, right))
                };
                both(Polarity::Positive, polarity).or(&both(Polarity::Negative, !polarity))
            }
            edge @ (Node::Rise | Node::Fall) => {
                let sign = if matches!(edge, Node::Rise) { polarity } else { !polarity };
                let [now, before] = [sign, !sign].map(|sign| below.signed(at, Side::Left, sign).clone());
                let before = track::apply(&Node::<A>::Previous, negated, None, before, shape, false);
                if negated { now.or(&before) } else { now.and(&before) }
            }
            node => {
                let (p, q) = below.operands(at, polarity);
                track::apply(node, negated, p.cloned(), q.clone(), shape, optimistic || self.grants_open)
            }
        })
    }
}

impl<'a, A> Marking<'a, A> {
    /// The formula that was marked.
    pub fn formula(&self) -> &'a Formula<A> {
        self.passes.formula
    }

    /// The formula's value at position 0.
    pub fn verdict(&self) -> Truth {
        self.truth(self.formula().root(), 0)
    }

    /// A subformula's value at a time, which on a lasso may lie past the stored positions.
    pub fn truth(&self, at: Subformula<'_, A>, time: u64) -> Truth {
        let Some(position) = self.shape.position(time) else { return Truth::Unknown };
        self.passes.truth(at, |row| row.get(position))
    }
}
