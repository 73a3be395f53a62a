use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_traits::{Signed, Zero};

use crate::{BigInt, BigRational, Type, rational};

/// An exact value. Numbers of all types share one form, and are ordered with infinity on top.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// A finite number of any type, integers too.
    Real(BigRational),
    /// The greatest expectation.
    Infinity,
    /// A list.
    List(Arc<[Value]>),
    /// An element of a domain, by the solver's name for it.
    Element(Arc<str>),
}

impl Value {
    /// The truth value, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The number, if it is a finite one.
    pub fn as_real(&self) -> Option<&BigRational> {
        if let Self::Real(value) = self { Some(value) } else { None }
    }

    pub(crate) fn zero() -> Self {
        Self::from(0)
    }

    /// Whether it is the least expectation or truth value.
    pub(crate) fn is_bottom(&self) -> bool {
        *self == Self::Bool(false) || self.as_real().is_some_and(Zero::is_zero)
    }

    /// Whether it is the greatest expectation or truth value.
    pub(crate) fn is_top(&self) -> bool {
        matches!(self, Self::Bool(true) | Self::Infinity)
    }

    pub(crate) fn has_type(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Real(number), _) => Type::of_number(number).fits(ty),
            (Self::List(items), Type::List(element)) => items.iter().all(|item| item.has_type(element)),
            (Self::Bool(_), Type::Bool) | (Self::Infinity, Type::EUReal) => true,
            (Self::Element(_), Type::Domain(_)) => true,
            _ => false,
        }
    }

    /// The sum of two numbers.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Real(a), Self::Real(b)) => Self::Real(rational::plus(a, b)),
            _ => Self::Infinity,
        }
    }

    /// The product of two numbers, in which zero beats infinity.
    pub(crate) fn times(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Real(a), Self::Real(b)) => Self::Real(rational::times(a, b)),
            _ if self.is_bottom() || other.is_bottom() => Self::zero(),
            _ => Self::Infinity,
        }
    }

    /// The difference of two numbers, but at least zero.
    pub(crate) fn monus(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self <= other => Self::zero(),
            (Self::Real(a), Self::Real(b)) => Self::Real(a - b),
            _ => Self::Infinity,
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::Real(a), Self::Real(b)) => Some(a.cmp(b)),
            (Self::Real(_), Self::Infinity) => Some(Ordering::Less),
            (Self::Infinity, Self::Real(_)) => Some(Ordering::Greater),
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Bool(value) => value.hash(state),
            Self::Real(value) => (value.numer(), value.denom()).hash(state),
            Self::Infinity => {}
            Self::List(items) => items.hash(state),
            Self::Element(name) => name.hash(state),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        BigInt::from(value).into()
    }
}

impl From<BigInt> for Value {
    fn from(value: BigInt) -> Self {
        Self::Real(value.into())
    }
}

impl From<BigRational> for Value {
    fn from(value: BigRational) -> Self {
        Self::Real(value)
    }
}

/// The most digits after the point with which a number is shown as a decimal, and not as a fraction.
const DECIMAL_PLACES: usize = 16;

/// The digits of a number that a short decimal gives exactly.
pub(crate) fn decimal(number: &BigRational) -> Option<String> {
    let scale = |places| number * BigRational::from(BigInt::from(10).pow(places as u32));
    let places = (0..=DECIMAL_PLACES).find(|&places| scale(places).is_integer())?;
    let mut digits = format!("{:0>1$}", scale(places).numer().magnitude().to_string(), places + 1);
    if places > 0 {
        digits.insert(digits.len() - places, '.');
    }
    Some(if number.is_negative() { format!("-{digits}") } else { digits })
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Real(number) => f.write_str(&decimal(number).unwrap_or_else(|| number.to_string())),
            Self::Infinity => f.write_str("∞"),
            Self::List(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Element(name) => f.write_str(name),
        }
    }
}
