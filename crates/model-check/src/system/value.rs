use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Signed;

/// The value of a variable or an expression. It prints as SMV writes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(BigInt),
    /// A rational.
    Real(BigRational),
    /// A member of an enumeration.
    Symbol(Arc<str>),
    /// A machine integer.
    Word {
        /// What it stands for, which is negative only if it is signed.
        value: BigInt,
        /// Its bits.
        width: u32,
        /// Whether the top bit counts negatively.
        signed: bool,
    },
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value.into())
    }
}

impl From<&str> for Value {
    fn from(symbol: &str) -> Self {
        Self::Symbol(symbol.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => f.write_str(if *value { "TRUE" } else { "FALSE" }),
            Self::Int(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
            Self::Symbol(name) => f.write_str(name),
            Self::Word { value, width, signed } => {
                let (minus, kind) =
                    (if value.is_negative() { "-" } else { "" }, if *signed { 's' } else { 'u' });
                write!(f, "{minus}0{kind}d{width}_{}", value.magnitude())
            }
        }
    }
}

/// The values of a system's state variables, or of its inputs, in the order of their declarations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Valuation {
    pub(super) names: Arc<IndexSet<String>>,
    pub(super) values: Vec<Value>,
}

impl Valuation {
    /// The value of the variable with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(self.names.get_index_of(name)?)
    }

    /// Each variable's name and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.names.iter().map(String::as_str).zip(&self.values)
    }
}
