use std::fmt;
use std::sync::Arc;

use num_traits::Signed;

use crate::BigRational;

pub(super) const MAX_NESTED_LISTS: usize = 16;

/// The type of a variable or an expression.
///
/// A number may stand where a wider type is wanted: `UInt` < `Int` < `Real`, `UInt` < `UReal` < `Real`,
/// and `UReal` < `EUReal`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// Truth values.
    Bool,
    /// The integers from 0 up.
    UInt,
    /// Unbounded integers.
    Int,
    /// The real numbers from 0 up.
    UReal,
    /// Real numbers.
    Real,
    /// The values of expectations: the real numbers from 0 up, and infinity.
    EUReal,
    /// Finite lists, indexed from 0.
    List(Arc<Type>),
    /// A type known only by its name and the axioms about it.
    Domain(Arc<str>),
}

impl Type {
    /// Lists of an element type.
    pub fn list(element: Type) -> Self {
        // One past the limit is refused as any deeper one would be, and can still be compared and dropped.
        if element.innermost().1 > MAX_NESTED_LISTS { element } else { Self::List(element.into()) }
    }

    /// Whether a value of this type may stand where the other is wanted.
    pub fn fits(&self, wanted: &Type) -> bool {
        use Type::{EUReal, Int, Real, UInt, UReal};
        self == wanted
            || matches!(
                (self, wanted),
                (UInt, Int | UReal | Real | EUReal) | (Int, Real) | (UReal, Real | EUReal)
            )
    }

    /// The one of two types that the other fits.
    pub(crate) fn wider<'a>(&'a self, other: &'a Type) -> Option<&'a Type> {
        if self.fits(other) { Some(other) } else { other.fits(self).then_some(self) }
    }

    /// The narrowest type that both fit, for types that have one.
    pub(crate) fn join(&self, other: &Type) -> Type {
        self.wider(other).cloned().unwrap_or(Self::Real)
    }

    pub(crate) fn of_number(number: &BigRational) -> Self {
        match (number.is_integer(), number.is_negative()) {
            (true, false) => Self::UInt,
            (true, true) => Self::Int,
            (false, false) => Self::UReal,
            (false, true) => Self::Real,
        }
    }

    pub(crate) fn is_number(&self) -> bool {
        self.is_finite() || *self == Self::EUReal
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.fits(&Self::Real)
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.fits(&Self::Int)
    }

    pub(crate) fn is_unsigned(&self) -> bool {
        self.fits(&Self::EUReal)
    }

    /// The type inside all lists, and how many lists are around it.
    pub(crate) fn innermost(&self) -> (&Type, usize) {
        let (mut ty, mut depth) = (self, 0);
        while let Self::List(element) = ty {
            (ty, depth) = (element, depth + 1);
        }
        (ty, depth)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (innermost, depth) = self.innermost();
        f.write_str(&"[]".repeat(depth))?;
        if let Self::Domain(name) = innermost { f.write_str(name) } else { write!(f, "{innermost:?}") }
    }
}
