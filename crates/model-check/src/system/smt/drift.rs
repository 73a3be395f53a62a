//! Bounds on what a conditional assignment adds, such as from 0 to 1 for `if tick then n + 1 else n`.
//!
//! They follow from the assignment. But with them a solver sees at once how far a counter can get in so many steps,
//! where it would otherwise try each choice of the conditions.

use certes_base::deeper;
use certes_smt_bridge::{Op, Term, View};
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashMap;

use super::encode::Encoded;
use super::linear::{Constraint, Sum};
use super::projection::number;
use crate::system::terms::Number;

/// A sum of variables, plus something from `low` to `high`.
#[derive(Clone, Default)]
struct Spread {
    form: Sum,
    low: Number,
    high: Number,
}

pub(super) struct Drift<'a> {
    /// What holds only in the first state, about whose step nothing is said.
    first: Option<&'a Term>,
    known: FxHashMap<Term, Option<Spread>>,
}

impl Spread {
    fn plus(self, factor: &Number, other: &Self) -> Self {
        let (least, most) =
            if factor.is_negative() { (&other.high, &other.low) } else { (&other.low, &other.high) };
        Self {
            form: self.form.plus(factor, &other.form),
            low: self.low + factor * least,
            high: self.high + factor * most,
        }
    }
}

impl<'a> Drift<'a> {
    pub(super) fn new(first: Option<&'a Term>) -> Self {
        Self { first, known: FxHashMap::default() }
    }

    /// What follows if a variable is given this value.
    pub(super) fn bounds(&mut self, variable: &Term, value: &Term) -> Encoded {
        let Some(Spread { form, low, high }) = self.spread(value).filter(|spread| spread.low < spread.high)
        else {
            return Ok(Term::bool(true));
        };
        let added = Sum::variable(variable).minus(&form);
        let is_inside = Constraint::at_most(added.negated(), &-low)
            .term()?
            .and(&Constraint::at_most(added, &high).term()?)?;
        self.first.map_or(Ok(is_inside.clone()), |first| first.or(&is_inside))
    }

    fn spread(&mut self, term: &Term) -> Option<Spread> {
        if !self.known.contains_key(term) {
            let spread = deeper(|| self.new_spread(term));
            self.known.insert(term.clone(), spread);
        }
        self.known[term].clone()
    }

    fn new_spread(&mut self, term: &Term) -> Option<Spread> {
        Some(match term.view() {
            View::Literal(_) => Spread { form: Sum::default(), low: number(term)?, high: number(term)? },
            _ if term.is_var() => {
                Spread { form: Sum::variable(term), low: Number::zero(), high: Number::zero() }
            }
            View::Apply(Op::Ite, [test, _, later]) if Some(test) == self.first => self.spread(later)?,
            View::Apply(Op::Ite, [_, then, otherwise]) => {
                let then = self.spread(then)?;
                let otherwise = self.spread(otherwise).filter(|otherwise| otherwise.form == then.form)?;
                Spread {
                    form: then.form,
                    low: then.low.min(otherwise.low),
                    high: then.high.max(otherwise.high),
                }
            }
            View::Apply(Op::Add, operands) => {
                operands.iter().try_fold(Spread::default(), |sum, operand| {
                    Some(sum.plus(&Number::one(), &self.spread(operand)?))
                })?
            }
            View::Apply(Op::Sub, [left, right]) => {
                self.spread(left)?.plus(&-Number::one(), &self.spread(right)?)
            }
            View::Apply(Op::Mul, [operand, factor]) => {
                Spread::default().plus(&number(factor)?, &self.spread(operand)?)
            }
            _ => return None,
        })
    }
}
