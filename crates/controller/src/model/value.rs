use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

/// The value of a variable or an expression. A real prints exactly, as a decimal or a fraction.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// An integer of any width.
    Int(i128),
    /// A rational.
    Real(BigRational),
    /// A member of an enumeration.
    Enum(Arc<str>),
    /// The elements of an array.
    Array(Arc<[Value]>),
}

impl Value {
    /// The integer, if it is one.
    pub fn as_int(&self) -> Option<i128> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    /// The rational, if it is one.
    pub fn as_real(&self) -> Option<&BigRational> {
        if let Self::Real(value) = self { Some(value) } else { None }
    }

    pub(crate) fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    /// The elements of an array, or else the value alone.
    pub(crate) fn scalars(&self) -> &[Value] {
        if let Self::Array(values) = self { values } else { std::slice::from_ref(self) }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i128> for Value {
    fn from(value: i128) -> Self {
        Self::Int(value)
    }
}

impl From<BigRational> for Value {
    fn from(value: BigRational) -> Self {
        Self::Real(value)
    }
}

impl From<&str> for Value {
    fn from(member: &str) -> Self {
        Self::Enum(member.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => f.write_str(if *value { "TRUE" } else { "FALSE" }),
            Self::Int(value) => value.fmt(f),
            Self::Real(value) => match decimal(value) {
                Some(text) => f.write_str(&text),
                None => value.fmt(f),
            },
            Self::Enum(member) => f.write_str(member),
            Self::Array(values) => {
                write!(f, "[{}]", Vec::from_iter(values.iter().map(Self::to_string)).join(", "))
            }
        }
    }
}

/// `None` if the digits never end.
fn decimal(value: &BigRational) -> Option<String> {
    let twos = value.denom().trailing_zeros().unwrap_or(0);
    let (mut rest, mut fives) = (value.denom() >> twos, 0);
    while (&rest % 5u8).is_zero() {
        (rest, fives) = (rest / 5u8, fives + 1);
    }
    let places = twos.max(fives).max(1) as usize;
    rest.is_one().then(|| {
        let digits = (value.abs() * BigInt::from(10).pow(places as u32)).to_integer().to_string();
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, part) = digits.split_at(digits.len() - places);
        format!("{}{whole}.{part}", if value.is_negative() { "-" } else { "" })
    })
}
