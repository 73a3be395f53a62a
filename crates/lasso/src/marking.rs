//! The truth of every subformula at every position.
//!
//! In negation normal form every operator is monotone, so three-valued truth is two ordinary passes:
//! one that takes whatever is unknown as false, and one that takes it as true.

use std::hash::Hash;

use certes_mtl_core::{Formula, Node, Polarity, Side, Subformula, Truth};

use crate::trace::{MAX_LOOK_BACK, truth};
use crate::track::{self, Bits, Shape, Track};
use crate::{Trace, TraceError};

/// The truth of every subformula of a formula at every position of a trace.
///
/// Methods that take a subformula expect one of [`formula`](Self::formula).
#[derive(Clone, Debug)]
pub struct Marking<'a, A> {
    formula: &'a Formula<A>,
    /// Longer than the trace's where past operators need turns of the loop told apart.
    pub(crate) shape: Shape,
    pub(crate) grants_open: bool,
    polarities: Vec<Option<Polarity>>,
    possibly: Pass,
    /// `None` where nothing is unknown.
    surely: Option<Pass>,
}

/// For each subformula, where its normal form holds and where that of its negation does. Only the
/// polarities that occur are filled in.
#[derive(Clone, Debug)]
struct Pass(Vec<[Bits; 2]>);

impl Pass {
    fn row<A>(&self, at: Subformula<'_, A>, polarity: Polarity) -> &Bits {
        &self.0[at.index()][usize::from(polarity == Polarity::Negative)]
    }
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
        let shape = self.settled_shape(formula)?;
        let polarities = formula.polarities();
        let pass = |optimistic| self.pass(formula, &polarities, shape, optimistic);
        let has_gaps =
            formula.atoms().filter_map(|atom| self.signals.get(atom)).any(|s| s.surely != s.possibly);
        let surely = (has_gaps || (shape.loop_start.is_none() && !self.grants_open)).then(|| pass(false));
        let (possibly, surely) = (pass(true)?, surely.transpose()?);
        Ok(Marking { formula, shape, grants_open: self.grants_open, polarities, possibly, surely })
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

    fn pass(
        &self,
        formula: &Formula<A>,
        polarities: &[Option<Polarity>],
        shape: Shape,
        optimistic: bool,
    ) -> Result<Pass, TraceError> {
        let mut pass = Pass(Vec::with_capacity(formula.size()));
        for at in formula.subformulas() {
            let row = |polarity| match polarities[at.index()] {
                Some(only) if only != polarity => Ok(Bits::default()),
                _ => self.row(at, polarity, &pass, shape, optimistic),
            };
            let rows = [row(Polarity::Positive)?, row(Polarity::Negative)?];
            pass.0.push(rows);
        }
        Ok(pass)
    }

    fn row(
        &self,
        at: Subformula<'_, A>,
        polarity: Polarity,
        below: &Pass,
        shape: Shape,
        optimistic: bool,
    ) -> Result<Bits, TraceError> {
        let negated = polarity == Polarity::Negative;
        let operand = |side, polarity| at.operand(side).map(|operand| below.row(operand, polarity));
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
            Node::Iff => [(Polarity::Positive, polarity), (Polarity::Negative, !polarity)]
                .into_iter()
                .filter_map(|(left, right)| {
                    Some(operand(Side::Left, left)?.clone().and(operand(Side::Right, right)?))
                })
                .fold(Bits::filled(shape.len, false), |either, both| either.or(&both)),
            edge @ (Node::Rise | Node::Fall) => {
                let sign = if matches!(edge, Node::Rise) { polarity } else { !polarity };
                let [now, before] =
                    [sign, !sign].map(|sign| operand(Side::Left, sign).cloned().unwrap_or_default());
                let before = track::apply(&Node::<A>::Previous, negated, None, before, shape, false);
                if negated { now.or(&before) } else { now.and(&before) }
            }
            node => {
                let mut operands = [Side::Left, Side::Right]
                    .into_iter()
                    .filter_map(|side| operand(side, node.operand_polarity(side, polarity)?).cloned());
                let q = operands.next_back().unwrap_or_default();
                track::apply(node, negated, operands.next(), q, shape, optimistic || self.grants_open)
            }
        })
    }
}

impl<'a, A> Marking<'a, A> {
    /// The formula that was marked.
    pub fn formula(&self) -> &'a Formula<A> {
        self.formula
    }

    /// The formula's value at position 0.
    pub fn verdict(&self) -> Truth {
        self.truth(self.formula.root(), 0)
    }

    /// A subformula's value at a time, which on a lasso may lie past the stored positions.
    pub fn truth(&self, at: Subformula<'_, A>, time: u64) -> Truth {
        let (Some(position), Some(polarity)) = (self.shape.position(time), self.polarities.get(at.index()))
        else {
            return Truth::Unknown;
        };
        let polarity = polarity.unwrap_or(Polarity::Positive);
        let value = truth(self.surely(at, polarity).get(position), self.possibly(at, polarity).get(position));
        if polarity == Polarity::Positive { value } else { !value }
    }

    /// The polarities that a subformula has in the formula.
    pub(crate) fn polarities(&self, at: Subformula<'_, A>) -> impl Iterator<Item = Polarity> + use<A> {
        let only = self.polarities[at.index()];
        [Polarity::Positive, Polarity::Negative]
            .into_iter()
            .filter(move |&sign| only.is_none_or(|only| only == sign))
    }

    /// Where the normal form of the subformula, negated if `polarity` says so, is not refuted.
    pub(crate) fn possibly(&self, at: Subformula<'_, A>, polarity: Polarity) -> &Bits {
        self.possibly.row(at, polarity)
    }

    pub(crate) fn surely(&self, at: Subformula<'_, A>, polarity: Polarity) -> &Bits {
        self.surely.as_ref().unwrap_or(&self.possibly).row(at, polarity)
    }
}
