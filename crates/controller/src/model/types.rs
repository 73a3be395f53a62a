use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;

use super::error::identifier;
use super::{BuildError, Value};

/// The most elements in an array.
pub const MAX_ARRAY_LENGTH: usize = 4_096;

/// The type of a variable or an expression. It prints as Structured Text writes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// True or false.
    Bool,
    /// A machine integer, which wraps.
    Int(IntType),
    /// A mathematical real in proofs, and a double in generated code.
    Real,
    /// One of some names.
    Enum(Enumeration),
    /// A fixed number of values of another type.
    Array(ArrayType),
}

/// The width and signedness of a machine integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    pub(crate) bits: u32,
    pub(crate) signed: bool,
}

/// A named list of names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enumeration(Arc<(String, IndexSet<Arc<str>>)>);

/// The indices and the element type of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    first: i32,
    length: usize,
    element: Arc<Type>,
}

impl Type {
    /// Signed, 8 bits.
    pub const SINT: Self = Self::Int(IntType { bits: 8, signed: true });
    /// Signed, 16 bits.
    pub const INT: Self = Self::Int(IntType { bits: 16, signed: true });
    /// Signed, 32 bits. Times are of this type, in milliseconds.
    pub const DINT: Self = Self::Int(IntType { bits: 32, signed: true });
    /// Signed, 64 bits.
    pub const LINT: Self = Self::Int(IntType { bits: 64, signed: true });
    /// Unsigned, 8 bits.
    pub const USINT: Self = Self::Int(IntType { bits: 8, signed: false });
    /// Unsigned, 16 bits.
    pub const UINT: Self = Self::Int(IntType { bits: 16, signed: false });
    /// Unsigned, 32 bits.
    pub const UDINT: Self = Self::Int(IntType { bits: 32, signed: false });
    /// Unsigned, 64 bits.
    pub const ULINT: Self = Self::Int(IntType { bits: 64, signed: false });

    /// An enumeration. Its first member is its default.
    pub fn enumeration<S: AsRef<str>>(
        name: &str,
        members: impl IntoIterator<Item = S>,
    ) -> Result<Self, BuildError> {
        let (mut listed, mut taken) = (IndexSet::new(), IndexSet::new());
        for member in members {
            let member = identifier(member.as_ref())?;
            if !taken.insert(member.to_lowercase()) {
                return Err(BuildError::new(format!("`{member}` is listed twice")));
            }
            listed.insert(member.into());
        }
        if listed.is_empty() {
            return Err(BuildError::new("an enumeration needs a member"));
        }
        Ok(Self::Enum(Enumeration(Arc::new((identifier(name)?, listed)))))
    }

    /// An array with the indices `first` to `last`. Its elements cannot be arrays.
    pub fn array(first: i32, last: i32, element: Type) -> Result<Self, BuildError> {
        match usize::try_from(i64::from(last) - i64::from(first) + 1) {
            _ if element.as_array().is_some() => Err(BuildError::new("an array cannot hold arrays")),
            Ok(length @ 1..=MAX_ARRAY_LENGTH) => {
                Ok(Self::Array(ArrayType { first, length, element: element.into() }))
            }
            _ => Err(BuildError::new(format!(
                "an array has from 1 to the limit of {MAX_ARRAY_LENGTH} elements"
            ))),
        }
    }

    /// `FALSE`, zero, the first member, or an array of those.
    pub fn default_value(&self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Int(_) => Value::Int(0),
            Self::Real => Value::Real(Default::default()),
            Self::Enum(enumeration) => Value::Enum(enumeration.0.1[0].clone()),
            Self::Array(array) => Value::Array(vec![array.element.default_value(); array.length].into()),
        }
    }

    /// Whether a value is of this type.
    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Bool, Value::Bool(_)) | (Self::Real, Value::Real(_)) => true,
            (Self::Int(ty), Value::Int(value)) => ty.wrap(*value) == *value,
            (Self::Enum(enumeration), Value::Enum(member)) => enumeration.0.1.contains(member),
            (Self::Array(array), Value::Array(values)) => {
                values.len() == array.length && values.iter().all(|value| array.element.contains(value))
            }
            _ => false,
        }
    }

    pub(crate) fn check(&self, value: Value) -> Result<Value, BuildError> {
        if self.contains(&value) {
            Ok(value)
        } else {
            Err(BuildError::new(format!("{value} is not a {self}")))
        }
    }

    pub(crate) fn as_array(&self) -> Option<&ArrayType> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// The type itself, or that of its elements.
    pub(crate) fn scalar(&self) -> &Type {
        self.as_array().map_or(self, ArrayType::element)
    }

    pub(crate) fn length(&self) -> usize {
        self.as_array().map_or(1, |array| array.length)
    }

    /// How many values a scalar type has, unless they are infinitely many.
    pub(crate) fn count(&self) -> Option<u128> {
        match self {
            Self::Bool => Some(2),
            Self::Int(ty) => Some(1 << ty.bits),
            Self::Enum(enumeration) => Some(enumeration.members().len() as u128),
            Self::Real | Self::Array(_) => None,
        }
    }

    /// A value by its position among the [counted](Self::count) ones.
    pub(crate) fn nth(&self, position: u128) -> Value {
        match self {
            Self::Bool => Value::Bool(position > 0),
            Self::Int(ty) => Value::Int(ty.wrap(position as i128)),
            Self::Enum(enumeration) => Value::Enum(enumeration.0.1[position as usize].clone()),
            Self::Real | Self::Array(_) => self.default_value(),
        }
    }
}

impl IntType {
    /// Its width.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// The least value.
    pub fn lowest(self) -> i128 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    /// The greatest value.
    pub fn highest(self) -> i128 {
        self.lowest() + (1 << self.bits) - 1
    }

    pub(crate) fn wrap(self, value: i128) -> i128 {
        value.wrapping_sub(self.lowest()).rem_euclid(1 << self.bits) + self.lowest()
    }
}

impl Enumeration {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// Its members, in order.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.1.iter().map(|member| &**member)
    }
}

impl std::hash::Hash for Enumeration {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl ArrayType {
    /// The first index.
    pub fn first(&self) -> i128 {
        self.first.into()
    }

    /// The last index.
    pub fn last(&self) -> i128 {
        self.first() + self.length as i128 - 1
    }

    /// The type of the elements.
    pub fn element(&self) -> &Type {
        &self.element
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("BOOL"),
            Self::Int(IntType { bits, signed }) => {
                let size = ["S", "", "D", "L"][bits.ilog2() as usize - 3];
                write!(f, "{}{size}INT", if *signed { "" } else { "U" })
            }
            Self::Real => f.write_str("REAL"),
            Self::Enum(enumeration) => f.write_str(enumeration.name()),
            Self::Array(array) => write!(f, "ARRAY[{}..{}] OF {}", array.first, array.last(), array.element),
        }
    }
}
