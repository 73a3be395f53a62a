use std::fmt;
use std::sync::Arc;

use crate::term::symbol::{Escaped, builtin_identifier};
use crate::{Datatype, SortError};

const MAX_WIDTH: u32 = 1 << 16;
const MAX_SORT_SIZE: usize = 256;

/// The sort of a term. It displays as SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// Truth values.
    Bool,
    /// Unbounded integers.
    Int,
    /// Real numbers.
    Real,
    /// See [`Sort::bit_vec`].
    #[non_exhaustive]
    BitVec {
        /// The number of bits.
        width: u32,
    },
    /// IEEE 754 numbers.
    Float(FloatFormat),
    /// See [`Sort::array`].
    #[non_exhaustive]
    Array {
        /// The sort of the indices.
        index: Arc<Sort>,
        /// The sort of the elements.
        element: Arc<Sort>,
    },
    /// Strings of Unicode code points up to U+2FFFF.
    String,
    /// See [`Sort::seq`].
    #[non_exhaustive]
    Seq {
        /// The sort of the elements.
        element: Arc<Sort>,
    },
    /// An uninterpreted sort, identified by its name.
    Declared(Arc<str>),
    /// An algebraic datatype.
    Datatype(Datatype),
    /// See [`Sort::builtin`].
    #[non_exhaustive]
    Builtin {
        /// The sort in SMT-LIB.
        text: Arc<str>,
    },
}

impl Sort {
    /// Bit-vectors of 1 to 65,536 bits.
    pub fn bit_vec(width: u32) -> Result<Self, SortError> {
        match width {
            1..=MAX_WIDTH => Ok(Self::BitVec { width }),
            _ => Err(SortError(format!("a bit-vector has 1 to {MAX_WIDTH} bits, not {width}"))),
        }
    }

    /// Total maps. Fails if the sort would have more than 256 parts.
    pub fn array(index: Sort, element: Sort) -> Result<Self, SortError> {
        Self::Array { index: index.into(), element: element.into() }.within_limit()
    }

    /// Finite sequences, which Z3 and cvc5 have. Fails if the sort would have more than 256 parts.
    pub fn seq(element: Sort) -> Result<Self, SortError> {
        Self::Seq { element: element.into() }.within_limit()
    }

    /// An uninterpreted sort. Any name is safe.
    pub fn declared(name: &str) -> Self {
        Self::Declared(name.into())
    }

    /// A sort that the solver knows and this crate does not, such as `RegLan` or `(Set Int)`.
    pub fn builtin(name: &str, arguments: &[Sort]) -> Result<Self, SortError> {
        let name = builtin_identifier(name, &[])?;
        if let Some(sort) = arguments.iter().find(|sort| sort.needs_declaration()) {
            return Err(SortError(format!("a built-in sort cannot take the declared sort {sort}")));
        }
        let arguments: String = arguments.iter().map(|sort| format!(" {sort}")).collect();
        let text = if arguments.is_empty() { name } else { format!("({name}{arguments})") };
        Self::Builtin { text: text.into() }.within_limit()
    }

    fn needs_declaration(&self) -> bool {
        match self {
            Self::Array { index, element } => index.needs_declaration() || element.needs_declaration(),
            Self::Seq { element } => element.needs_declaration(),
            sort => matches!(sort, Self::Declared(_) | Self::Datatype(_)),
        }
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Array { index, element } => 1 + index.size() + element.size(),
            Self::Seq { element } => 1 + element.size(),
            Self::Datatype(datatype) => datatype.size(),
            Self::Builtin { text } => text.split(' ').count(),
            _ => 1,
        }
    }

    pub(crate) fn within_limit(self) -> Result<Self, SortError> {
        if self.size() > MAX_SORT_SIZE {
            return Err(SortError(format!("a sort is nested beyond the limit of {MAX_SORT_SIZE} parts")));
        }
        Ok(self)
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("Bool"),
            Self::Int => f.write_str("Int"),
            Self::Real => f.write_str("Real"),
            Self::BitVec { width } => write!(f, "(_ BitVec {width})"),
            Self::Float(format) => write!(f, "(_ FloatingPoint {} {})", format.exponent, format.significand),
            Self::Array { index, element } => write!(f, "(Array {index} {element})"),
            Self::String => f.write_str("String"),
            Self::Seq { element } => write!(f, "(Seq {element})"),
            Self::Declared(name) => write!(f, "{}!U", Escaped(name)),
            Self::Datatype(datatype) => write!(f, "{}!D", Escaped(datatype.name())),
            Self::Builtin { text } => f.write_str(text),
        }
    }
}

/// The widths of an IEEE 754 format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FloatFormat {
    exponent: u32,
    significand: u32,
}

impl FloatFormat {
    /// The format of `f32`.
    pub const SINGLE: Self = Self { exponent: 8, significand: 24 };
    /// The format of `f64`.
    pub const DOUBLE: Self = Self { exponent: 11, significand: 53 };

    /// A format with 2 to 19 exponent bits, and 3 to 1,024 significand bits including the hidden one.
    pub fn new(exponent: u32, significand: u32) -> Result<Self, SortError> {
        match (exponent, significand) {
            (2..=19, 3..=1024) => Ok(Self { exponent, significand }),
            _ => Err(SortError(format!("no floating-point format has {exponent} and {significand} bits"))),
        }
    }

    /// The bits of the exponent.
    pub fn exponent(self) -> u32 {
        self.exponent
    }

    /// The bits of the significand, including the hidden one.
    pub fn significand(self) -> u32 {
        self.significand
    }
}
