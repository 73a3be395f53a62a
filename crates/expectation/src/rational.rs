//! Shortcuts for `BigRational`, whose own operations compute a common divisor even for integers.

use std::hash::{Hash, Hasher};

use num_traits::{One, Zero};

use crate::BigRational;

pub(crate) fn plus(a: &BigRational, b: &BigRational) -> BigRational {
    match (a, b) {
        (zero, other) | (other, zero) if zero.is_zero() => other.clone(),
        (whole, other) | (other, whole) if whole.is_integer() => {
            BigRational::new_raw(whole.numer() * other.denom() + other.numer(), other.denom().clone())
        }
        _ => a + b,
    }
}

pub(crate) fn times(a: &BigRational, b: &BigRational) -> BigRational {
    match (a, b) {
        (one, other) | (other, one) if one.is_one() => other.clone(),
        _ if a.is_integer() && b.is_integer() => (a.numer() * b.numer()).into(),
        _ => BigRational::new(a.numer() * b.numer(), a.denom() * b.denom()),
    }
}

/// A reduced fraction that is compared and hashed by its parts, without dividing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fraction(pub(crate) BigRational);

impl PartialEq for Fraction {
    fn eq(&self, other: &Self) -> bool {
        self.0.numer() == other.0.numer() && self.0.denom() == other.0.denom()
    }
}

impl Eq for Fraction {}

impl Hash for Fraction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.numer(), self.0.denom()).hash(state);
    }
}
