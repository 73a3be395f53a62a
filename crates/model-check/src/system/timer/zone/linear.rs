//! Linear expressions over the dimensions of a zone.

use num_integer::Integer;
use smallvec::SmallVec;

use super::super::effort::{Done, TOO_LARGE};

/// Sums of a few million such numbers stay clear of a zone's infinity.
const LARGEST: u128 = 1 << 100;

/// A constant plus a multiple of some dimensions. As a constraint it says that this is at most 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Linear {
    /// Each dimension with its coefficient, in order. No coefficient is 0.
    pub(crate) terms: SmallVec<[(usize, i128); 2]>,
    pub(crate) constant: i128,
}

/// `sum + factor * value`.
fn accumulate(sum: i128, factor: i128, value: i128) -> Done<i128> {
    let exact = value.checked_mul(factor).and_then(|product| product.checked_add(sum));
    exact.filter(|exact| exact.unsigned_abs() <= LARGEST).ok_or(TOO_LARGE)
}

impl Linear {
    pub(crate) fn constant(constant: i128) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    /// A dimension times a coefficient that is not 0.
    pub(crate) fn term(dimension: usize, coefficient: i128) -> Self {
        Self { terms: SmallVec::from_slice(&[(dimension, coefficient)]), constant: 0 }
    }

    pub(crate) fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(crate) fn coefficient(&self, dimension: usize) -> i128 {
        self.terms.iter().find(|term| term.0 == dimension).map_or(0, |term| term.1)
    }

    /// `self + factor * other`.
    pub(crate) fn plus(&self, factor: i128, other: &Self) -> Done<Self> {
        let mut terms = self.terms.clone();
        for &(dimension, coefficient) in &other.terms {
            match terms.binary_search_by_key(&dimension, |term| term.0) {
                Ok(at) => terms[at].1 = accumulate(terms[at].1, factor, coefficient)?,
                Err(at) => terms.insert(at, (dimension, accumulate(0, factor, coefficient)?)),
            }
        }
        terms.retain(|term| term.1 != 0);
        Ok(Self { terms, constant: accumulate(self.constant, factor, other.constant)? })
    }

    pub(crate) fn times(&self, factor: i128) -> Done<Self> {
        Self::default().plus(factor, self)
    }

    pub(crate) fn shifted(&self, by: i128) -> Self {
        Self { terms: self.terms.clone(), constant: self.constant + by }
    }

    pub(crate) fn negated(&self) -> Self {
        let terms = self.terms.iter().map(|&(dimension, coefficient)| (dimension, -coefficient));
        Self { terms: terms.collect(), constant: -self.constant }
    }

    /// The constraint that this is at most `bound`.
    pub(crate) fn at_most(&self, bound: i128) -> Self {
        self.shifted(-bound)
    }

    /// The constraint that this is at least `bound`.
    pub(crate) fn at_least(&self, bound: i128) -> Self {
        self.negated().shifted(bound)
    }

    /// The constraints that this lies from `low` to `high`.
    pub(crate) fn between(&self, low: i128, high: i128) -> [Self; 2] {
        [self.at_least(low), self.at_most(high)]
    }

    /// The constraint that holds of exactly the integers of which this one does not.
    pub(crate) fn complement(&self) -> Self {
        self.at_least(1)
    }

    /// The same constraint on integers, with coefficients that have no common factor.
    pub(crate) fn tightened(mut self) -> Self {
        if self.terms.iter().all(|term| term.1.abs() > 1) && !self.terms.is_empty() {
            let factor = self.terms.iter().fold(0, |factor, term| term.1.gcd(&factor));
            self.terms.iter_mut().for_each(|term| term.1 /= factor);
            self.constant = Integer::div_ceil(&self.constant, &factor);
        }
        self
    }

    /// This, given that `zero` is 0. That has the coefficient 1 or -1 for the dimension, which the result lacks.
    pub(crate) fn without(&self, dimension: usize, zero: &Self) -> Done<Self> {
        self.plus(-self.coefficient(dimension) * zero.coefficient(dimension), zero)
    }

    /// How much it grows when the dimensions grow by `rates`. Those past the end do not grow.
    pub(crate) fn slope(&self, rates: &[i128]) -> Done<i128> {
        self.terms.iter().try_fold(0, |sum, &(dimension, coefficient)| {
            accumulate(sum, coefficient, rates.get(dimension).copied().unwrap_or(0))
        })
    }

    pub(crate) fn at(&self, point: &[i128]) -> Done<i128> {
        Ok(self.slope(point)? + self.constant)
    }
}
