//! The types of expressions and the domains of variables.

use std::fmt;

use super::bounds::Bounds;
use super::{SystemError, Value};

/// The widest word.
pub const MAX_WORD_WIDTH: u32 = 1024;

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// True or false.
    Bool,
    /// A mathematical integer. Arithmetic never wraps.
    Int,
    /// A mathematical real.
    Real,
    /// A member of an enumeration.
    Symbol,
    /// A member of an enumeration that also lists integers. It can only be compared for equality.
    IntOrSymbol,
    /// A machine integer in two's complement. Arithmetic wraps.
    Word {
        /// Its bits, from 1 to [`MAX_WORD_WIDTH`].
        width: u32,
        /// Whether the top bit counts negatively.
        signed: bool,
    },
}

impl Type {
    /// The type that can hold the values of both.
    pub fn join(self, other: Self) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self),
            (Self::Int, Self::Real) | (Self::Real, Self::Int) => Some(Self::Real),
            (Self::Int | Self::Symbol | Self::IntOrSymbol, Self::Int | Self::Symbol | Self::IntOrSymbol) => {
                Some(Self::IntOrSymbol)
            }
            _ => None,
        }
    }

    pub(crate) fn is_word(self) -> bool {
        matches!(self, Self::Word { .. })
    }

    pub(super) fn checked(self) -> Result<Self, SystemError> {
        match self {
            Self::Word { width, .. } if width == 0 || width > MAX_WORD_WIDTH => {
                Err(SystemError::WordWidth(width.into()))
            }
            _ => Ok(self),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool => f.write_str("boolean"),
            Self::Int => f.write_str("integer"),
            Self::Real => f.write_str("real"),
            Self::Symbol => f.write_str("symbol"),
            Self::IntOrSymbol => f.write_str("integer or symbol"),
            Self::Word { width, signed: true } => write!(f, "signed word[{width}]"),
            Self::Word { width, signed: false } => write!(f, "unsigned word[{width}]"),
        }
    }
}

/// The values that a variable may take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Domain {
    /// Every value of a type, other than those of enumerations.
    All(Type),
    /// The integers from the first to the second, both included.
    Range(i64, i64),
    /// These integers and symbols.
    Enumeration(Vec<Value>),
}

/// A domain in terms of the numbers that stand for its values.
#[derive(Clone, Debug)]
pub(crate) struct Members {
    pub(crate) ty: Type,
    pub(crate) bounds: Bounds,
    /// The members in order, where they do not fill the bounds.
    pub(crate) list: Option<Vec<i128>>,
}

impl Members {
    /// The position of the last member, if the members can be counted.
    pub(crate) fn last_index(&self) -> Option<u128> {
        match &self.list {
            Some(list) => Some(list.len() as u128 - 1),
            None => self.bounds.is_finite().then(|| self.bounds.high.abs_diff(self.bounds.low)),
        }
    }

    /// The bits that a member's position takes, unless there are infinitely many.
    pub(crate) fn bits(&self) -> Option<u32> {
        match self.ty {
            Type::Word { width, .. } => Some(width),
            _ => self.last_index().map(|last| u128::BITS - last.leading_zeros()),
        }
    }

    #[inline]
    pub(crate) fn nth(&self, index: u128) -> i128 {
        self.list.as_ref().map_or(self.bounds.low.wrapping_add_unsigned(index), |list| list[index as usize])
    }

    /// The positions of the first and last members within `bounds`, if there are any.
    #[inline]
    pub(crate) fn within(&self, bounds: Bounds) -> Option<(u128, u128)> {
        let Bounds { low, high } = bounds.meet(self.bounds)?;
        match &self.list {
            None => Some((low.abs_diff(self.bounds.low), high.abs_diff(self.bounds.low))),
            Some(list) => {
                let first = list.partition_point(|&member| member < low);
                let end = first + list[first..].partition_point(|&member| member <= high);
                (first < end).then(|| (first as u128, end as u128 - 1))
            }
        }
    }
}
