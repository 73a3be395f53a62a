//! Exact values, and what the operators do to them.

mod bits;
mod float;
mod operate;
mod sequence;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use num_traits::{One, Signed};

pub use bits::BitVector;
pub use float::{Float, Rounding};
pub(crate) use operate::{canonical, operate};
pub(crate) use sequence::LAST_CHARACTER;
pub use sequence::SeqValue;

use crate::term::symbol;
use crate::{BigInt, BigRational, Constructor, Sort};

/// How deeply datatype values may nest, so that comparing and dropping them is safe on any stack.
const MAX_DEPTH: u32 = 500;

/// An exact value. It displays as SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// An integer.
    Int(BigInt),
    /// A rational number.
    Real(BigRational),
    /// A bit-vector.
    BitVec(BitVector),
    /// A floating-point number.
    Float(Float),
    /// An array.
    Array(Arc<ArrayValue>),
    /// A string.
    String(Arc<str>),
    /// A sequence.
    Seq(Arc<SeqValue>),
    /// A value of a datatype.
    Data(Arc<DataValue>),
    /// An element of a declared sort, by the solver's name for it.
    Element(Arc<str>),
    /// The solver's text for a value with no exact form here, such as an irrational root.
    /// [`Session::interpretation`](crate::Session::interpretation) reads an array of that kind.
    Unreadable(Arc<str>),
}

impl Value {
    /// The truth value, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The integer, if it is one.
    pub fn as_int(&self) -> Option<&BigInt> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    /// The rational, if it is of sort Real.
    pub fn as_real(&self) -> Option<&BigRational> {
        if let Self::Real(value) = self { Some(value) } else { None }
    }

    fn depth(&self) -> u32 {
        match self {
            Self::Data(data) => data.depth,
            Self::Array(array) => array.default.depth() + 1,
            Self::Seq(sequence) => sequence.items().iter().map(Self::depth).max().unwrap_or(0) + 1,
            _ => 0,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) if value.is_negative() => write!(f, "(- {})", value.magnitude()),
            Self::Int(value) => write!(f, "{value}"),
            Self::Real(value) if value.is_negative() => write!(f, "(- {})", Self::Real(-value)),
            Self::Real(value) if value.denom().is_one() => write!(f, "{}.0", value.numer()),
            Self::Real(value) => write!(f, "(/ {}.0 {}.0)", value.numer(), value.denom()),
            Self::BitVec(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value}"),
            Self::String(text) => sequence::write_string(f, text),
            Self::Seq(sequence) => write!(f, "{sequence}"),
            Self::Array(array) => {
                write!(
                    f,
                    "{}((as const {}) {})",
                    "(store ".repeat(array.entries.len()),
                    array.sort.0,
                    array.default
                )?;
                array.entries().try_for_each(|(index, element)| write!(f, " {index} {element})"))
            }
            Self::Data(data) if data.fields.is_empty() => {
                f.write_str(&symbol::constructor(data.constructor()))
            }
            Self::Data(data) => {
                write!(f, "({}", symbol::constructor(data.constructor()))?;
                data.fields.iter().try_for_each(|field| write!(f, " {field}"))?;
                f.write_str(")")
            }
            Self::Element(text) | Self::Unreadable(text) => f.write_str(text),
        }
    }
}

/// Carries what has no order through a derived one. Only values of one sort are ever compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Unordered<T>(T);

impl<T: Eq> Ord for Unordered<T> {
    fn cmp(&self, _: &Self) -> std::cmp::Ordering {
        std::cmp::Ordering::Equal
    }
}

impl<T: Eq> PartialOrd for Unordered<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// An array that has one element at all but finitely many indices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayValue {
    sort: Unordered<Sort>,
    default: Value,
    entries: BTreeMap<Value, Value>,
}

impl ArrayValue {
    /// `sort` is the array's own.
    pub(crate) fn constant(sort: Sort, default: Value) -> Self {
        Self { sort: Unordered(sort), default, entries: BTreeMap::new() }
    }

    pub(crate) fn set(&mut self, index: Value, element: Value) {
        if element == self.default {
            self.entries.remove(&index);
        } else {
            self.entries.insert(index, element);
        }
    }

    pub(crate) fn index_sort(&self) -> &Sort {
        if let Sort::Array { index, .. } = &self.sort.0 { index } else { &self.sort.0 }
    }

    /// The element at an index.
    pub fn get(&self, index: &Value) -> &Value {
        self.entries.get(index).unwrap_or(&self.default)
    }

    /// The element at every index that is not among the entries.
    pub fn default(&self) -> &Value {
        &self.default
    }

    /// The indices with another element, ascending.
    pub fn entries(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.entries.iter()
    }
}

/// A constructor with the values of its fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DataValue {
    index: usize,
    fields: Vec<Value>,
    constructor: Unordered<Constructor>,
    depth: u32,
}

impl DataValue {
    /// `None` if it would nest too deeply.
    pub(crate) fn build(constructor: Constructor, fields: Vec<Value>) -> Option<Value> {
        let depth = fields.iter().map(Value::depth).max().unwrap_or(0) + 1;
        let data = Self { index: constructor.index(), fields, constructor: Unordered(constructor), depth };
        (depth <= MAX_DEPTH).then(|| Value::Data(Arc::new(data)))
    }

    /// The constructor that built it.
    pub fn constructor(&self) -> &Constructor {
        &self.constructor.0
    }

    /// The fields, in order.
    pub fn fields(&self) -> &[Value] {
        &self.fields
    }
}
