//! Linear sums and constraints over a solver's variables, with exact coefficients.

use std::hash::BuildHasher;

use certes_smt_bridge::{Op, Sort, Term};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::FxBuildHasher;

use super::encode::Encoded;
use crate::system::terms::Number;

/// A constant plus multiples of variables, of which none is 0 times. Equal sums list them in the same order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Sum {
    pub(super) terms: Vec<(Term, Number)>,
    pub(super) constant: Number,
}

/// How a sum compares with 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Sign {
    Zero,
    AtMost,
    Below,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Constraint {
    pub(super) sum: Sum,
    pub(super) sign: Sign,
}

impl Sum {
    pub(super) fn number(constant: Number) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub(super) fn variable(variable: &Term) -> Self {
        Self { terms: vec![(variable.clone(), Number::one())], constant: Number::zero() }
    }

    pub(super) fn coefficient(&self, variable: &Term) -> Option<&Number> {
        self.terms.iter().find(|(other, _)| other == variable).map(|(_, coefficient)| coefficient)
    }

    /// `self + factor * other`.
    pub(super) fn plus(mut self, factor: &Number, other: &Self) -> Self {
        for (variable, coefficient) in &other.terms {
            match self.terms.iter_mut().find(|(own, _)| own == variable) {
                Some((_, own)) => *own += factor * coefficient,
                None => self.terms.push((variable.clone(), factor * coefficient)),
            }
        }
        self.terms.retain(|(_, coefficient)| !coefficient.is_zero());
        self.terms.sort_by_key(|(variable, _)| FxBuildHasher.hash_one(variable));
        self.constant += factor * &other.constant;
        self
    }

    pub(super) fn minus(self, other: &Self) -> Self {
        self.plus(&-Number::one(), other)
    }

    pub(super) fn times(&self, factor: &Number) -> Self {
        Self::default().plus(factor, self)
    }

    pub(super) fn negated(&self) -> Self {
        Self::default().minus(self)
    }

    pub(super) fn shifted(mut self, by: &Number) -> Self {
        self.constant += by;
        self
    }

    /// Without its constant.
    pub(super) fn form(&self) -> Self {
        Self { terms: self.terms.clone(), constant: Number::zero() }
    }

    pub(super) fn is_over_integers(&self) -> bool {
        self.terms.iter().all(|(variable, _)| *variable.sort() == Sort::Int)
    }

    pub(super) fn value(&self, mut of: impl FnMut(&Term) -> Option<Number>) -> Option<Number> {
        self.terms.iter().try_fold(self.constant.clone(), |sum, (variable, coefficient)| {
            Some(sum + coefficient * of(variable)?)
        })
    }

    /// A positive multiple whose coefficients are integers with no common divisor.
    pub(super) fn primitive(self) -> Self {
        let coefficients = || self.terms.iter().map(|(_, coefficient)| coefficient);
        if coefficients().all(Number::is_integer)
            && coefficients().any(|each| each.numer().magnitude().is_one())
        {
            return self;
        }
        let above = coefficients().fold(BigInt::zero(), |all, each| all.gcd(each.numer()));
        let below = coefficients().fold(BigInt::one(), |all, each| all.lcm(each.denom()));
        if above.is_zero() { self } else { self.times(&Number::new(below, above)) }
    }

    fn term_in(&self, is_whole: bool) -> Encoded {
        let parts = self.terms.iter().map(|(variable, coefficient)| {
            let is_converted = !is_whole && *variable.sort() == Sort::Int;
            let variable =
                if is_converted { Term::apply(Op::ToReal, [variable.clone()])? } else { variable.clone() };
            variable.times(&literal(coefficient, is_whole))
        });
        Term::apply(
            Op::Add,
            parts.chain([Ok(literal(&self.constant, is_whole))]).collect::<Encoded<Vec<_>>>()?,
        )
    }
}

fn literal(number: &Number, is_whole: bool) -> Term {
    if is_whole { Term::int(number.to_integer()) } else { Term::real(number.clone()) }
}

impl Constraint {
    /// In a normal form. Over the integers that is never strict.
    pub(super) fn new(sum: Sum, sign: Sign) -> Self {
        let mut sum = sum.primitive();
        if !sum.is_over_integers() || sign == Sign::Zero {
            return Self { sum, sign };
        }
        sum.constant =
            if sign == Sign::Below { sum.constant.floor() + Number::one() } else { sum.constant.ceil() };
        Self { sum, sign: Sign::AtMost }
    }

    /// That a sum is at most a number.
    pub(super) fn at_most(sum: Sum, number: &Number) -> Self {
        Self::new(sum.shifted(&-number), Sign::AtMost)
    }

    /// Itself, or the two inequalities of an equation.
    pub(super) fn halves(self) -> Vec<Self> {
        match self.sign {
            Sign::Zero => {
                vec![Self::new(self.sum.negated(), Sign::AtMost), Self::new(self.sum, Sign::AtMost)]
            }
            _ => vec![self],
        }
    }

    /// Whether both are inequalities that differ only in their bounds, and this one's is at least as tight.
    pub(super) fn implies(&self, other: &Self) -> bool {
        self.sum.terms == other.sum.terms
            && (&self.sum.constant, self.sign) >= (&other.sum.constant, other.sign)
    }

    pub(super) fn term(&self) -> Encoded {
        let is_whole = self.sum.is_over_integers() && self.sum.constant.is_integer();
        // A solver then sees one sum in a constraint and in its opposite.
        let is_mirrored = self.sum.terms.first().is_some_and(|(_, coefficient)| coefficient.is_negative());
        let sum = if is_mirrored { self.sum.negated() } else { self.sum.clone() };
        let mut sides = [sum.form().term_in(is_whole)?, literal(&-sum.constant, is_whole)];
        if is_mirrored {
            sides.reverse();
        }
        let op = match self.sign {
            Sign::Zero => Op::Eq,
            Sign::AtMost => Op::Le,
            Sign::Below => Op::Lt,
        };
        Term::apply(op, sides)
    }
}
