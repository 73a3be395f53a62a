//! The defining semantics, written for reading and not for speed.
//!
//! Every faster evaluator in Certes is tested against this one. It takes time quadratic in the length
//! of the trace; use `certes-lasso` for long ones. More than [`MAX_EXPANSION`] positions are [`TooLarge`].
//!
//! ```
//! use certes_mtl_core::{Formula, Interval, Truth, semantics};
//!
//! // `even` holds at position 0 of a loop of two positions.
//! let often = Formula::atom("even").eventually(Interval::new(0, 1)?).always(Interval::ALL);
//! let value = |_: &&str, position: usize| Truth::from(position == 0);
//! assert_eq!(semantics::on_lasso(&often, 0, 2.try_into()?, value)?, Truth::True);
//!
//! // As a log, the deadline that starts at the last position is still open.
//! assert_eq!(semantics::on_log(&often, 2, value)?, Truth::Unknown);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::num::NonZeroUsize;
use std::ops::Not;

use crate::{Formula, Interval, MAX_EXPANSION, Node, Subformula, Temporal, TooLarge};

/// Kleene's three values, ordered so that `min` is "and" and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Truth {
    /// Certainly false.
    False,
    /// It depends on something that was not recorded.
    Unknown,
    /// Certainly true.
    True,
}

impl From<bool> for Truth {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::False => Self::True,
            Self::Unknown => Self::Unknown,
            Self::True => Self::False,
        }
    }
}

/// The formula's value at position 0 of `prefix` positions followed by `period` that repeat for ever.
///
/// Past operators need the loop written out until they repeat too, which can fail as [`TooLarge`].
pub fn on_lasso<A>(
    formula: &Formula<A>,
    prefix: usize,
    period: NonZeroUsize,
    value: impl Fn(&A, usize) -> Truth,
) -> Result<Truth, TooLarge> {
    let (length, period) = (tabulated(prefix.saturating_add(period.get()))?, period.get() as u64);
    let memory = formula.subformulas().map(|at| match at.node() {
        Node::First | Node::Previous | Node::WeakPrevious | Node::Rise | Node::Fall => 1,
        Node::Timed(operator, interval) if operator.is_past() => {
            interval.upper().unwrap_or(interval.lower() + period)
        }
        _ => 0,
    });
    let memory = memory.fold(0, u64::saturating_add);
    if memory > MAX_EXPANSION as u64 {
        return Err(TooLarge);
    }
    let given = Time { length, period: Some(period) };
    let time = Time { length: given.length + memory, ..given };
    Ok(time.evaluate(formula, |atom, t| given.position(t).map_or(Truth::Unknown, |at| value(atom, at))))
}

/// The formula's value at position 0 of a log of `length` positions.
///
/// What lies past the end is unknown, except that an unbounded `G` or `R`, in negation normal form,
/// ends with the log.
pub fn on_log<A: Clone>(
    formula: &Formula<A>,
    length: usize,
    value: impl Fn(&A, usize) -> Truth,
) -> Result<Truth, TooLarge> {
    let time = Time { length: tabulated(length)?, period: None };
    Ok(time.evaluate(&formula.nnf()?, |atom, t| value(atom, t as usize)))
}

/// Each subformula gets a table of this length.
fn tabulated(length: usize) -> Result<u64, TooLarge> {
    if length > MAX_EXPANSION { Err(TooLarge) } else { Ok(length as u64) }
}

#[derive(Clone, Copy)]
struct Time {
    length: u64,
    period: Option<u64>,
}

impl Time {
    /// The stored position that time `t` is, if any.
    fn position(self, t: u64) -> Option<usize> {
        match self.period {
            _ if t < self.length => Some(t as usize),
            Some(period) => Some((self.length - period + (t - self.length) % period) as usize),
            None => None,
        }
    }

    fn evaluate<A>(self, formula: &Formula<A>, value: impl Fn(&A, u64) -> Truth) -> Truth {
        let mut tables: Vec<Vec<Truth>> = Vec::new();
        for at in formula.subformulas() {
            let table = (0..self.length).map(|t| self.truth(at, t, &tables, &value)).collect();
            tables.push(table);
        }
        tables[formula.root().index()].first().copied().unwrap_or(Truth::Unknown)
    }

    fn truth<A>(
        self,
        at: Subformula<'_, A>,
        t: u64,
        tables: &[Vec<Truth>],
        value: impl Fn(&A, u64) -> Truth,
    ) -> Truth {
        let read = |operand: Option<Subformula<'_, A>>, t| match (operand, self.position(t)) {
            (Some(operand), Some(position)) => tables[operand.index()][position],
            _ => Truth::Unknown,
        };
        // For a unary operator these are the same operand.
        let p = |t| read(at.operands().next(), t);
        let q = |t| read(at.operands().next_back(), t);
        match *at.node() {
            Node::Constant(constant) => constant.into(),
            Node::Atom(ref atom) => value(atom, t),
            Node::First => (t == 0).into(),
            Node::Last => (self.period.is_none() && t + 1 == self.length).into(),
            Node::Not => !p(t),
            Node::And => p(t).min(q(t)),
            Node::Or => p(t).max(q(t)),
            Node::Implies => (!p(t)).max(q(t)),
            Node::Iff => p(t).min(q(t)).max((!p(t)).min(!q(t))),
            Node::Next => p(t + 1),
            Node::Previous => t.checked_sub(1).map_or(Truth::False, p),
            Node::WeakPrevious => t.checked_sub(1).map_or(Truth::True, p),
            Node::Rise => t.checked_sub(1).map_or(Truth::False, |before| p(t).min(!p(before))),
            Node::Fall => t.checked_sub(1).map_or(Truth::False, |before| p(before).min(!p(t))),
            Node::Timed(operator @ Temporal::WeakUntil, interval) => {
                !self.until((operator, interval, t), |t| !q(t), |t| !p(t).max(q(t)))
            }
            Node::Timed(operator @ Temporal::StrongRelease, interval) => {
                self.until((operator, interval, t), q, |t| p(t).min(q(t)))
            }
            Node::Timed(operator, interval) => {
                let (binary, question) = (operator.is_binary(), (operator, interval, t));
                if operator.is_existential() {
                    self.until(question, |t| if binary { p(t) } else { Truth::True }, q)
                } else {
                    !self.until(question, |t| if binary { !p(t) } else { Truth::True }, |t| !q(t))
                }
            }
        }
    }

    /// Whether `q` holds at some offset in the interval, with `p` at the offsets that count before it.
    fn until(
        self,
        (operator, interval, t): (Temporal, Interval, u64),
        p: impl Fn(u64) -> Truth,
        q: impl Fn(u64) -> Truth,
    ) -> Truth {
        let ends_with_log = self.period.is_none() && interval.upper().is_none() && !operator.is_existential();
        let time_at = |offset| match operator.is_past() {
            true => t.checked_sub(offset),
            false => Some(t + offset).filter(|&time| time < self.length || !ends_with_log),
        };
        // Any `length + 1` offsets in a row show every position that later ones would.
        let a = interval.lower();
        let early = if operator.counts_from_zero() { 0..a.min(self.length + 1) } else { 0..0 };
        let mut held = early.filter_map(time_at).map(&p).min().unwrap_or(Truth::True);
        let mut found = Truth::False;
        for time in (a..=a + self.length).filter(|&offset| interval.contains(offset)).filter_map(time_at) {
            found = found.max(held.min(q(time)));
            held = held.min(p(time));
        }
        found
    }
}
