use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::{BigInt, BigRational, Type};

/// A value of a program's variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// An integer of any type: unbounded, ranged or machine.
    Int(BigInt),
    /// A rational number.
    Real(BigRational),
    /// A sequence.
    Seq(Arc<Vec<Value>>),
    /// A finite map.
    Map(Arc<BTreeMap<Value, Value>>),
    /// A total map: the value of most keys, and the keys with another. See [`Value::total_map`].
    TotalMap(Arc<Value>, Arc<BTreeMap<Value, Value>>),
    /// A struct or an enum's value: the name of the struct or variant, and the fields.
    Data(Arc<str>, Arc<[Value]>),
    /// A value of an abstract type, of which only its identity is known.
    Abstract(Arc<str>),
}

impl Value {
    /// The total map with these entries, and `default` for every other key.
    pub fn total_map(default: Value, entries: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let mut entries = BTreeMap::from_iter(entries);
        entries.retain(|_, value| *value != default);
        Self::TotalMap(Arc::new(default), Arc::new(entries))
    }

    /// The truth value, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// Whether its structs and enums nest little enough to be compared and dropped on any stack.
    pub(crate) fn is_small_tree(&self) -> bool {
        const MAX_PARTS: usize = 1_000;
        let mut pending = vec![self];
        let parts = std::iter::from_fn(|| {
            let Self::Data(_, fields) = pending.pop()? else { return Some(()) };
            pending.extend(fields.iter().filter(|field| matches!(field, Self::Data(..))));
            Some(())
        });
        parts.take(MAX_PARTS).count() < MAX_PARTS
    }

    /// Whether it is a value of the type.
    pub fn has_type(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Bool(_), Type::Bool)
            | (Self::Real(_), Type::Real)
            | (Self::Abstract(_), Type::Abstract(_)) => true,
            (Self::Int(value), _) => ty.is_integer() && ty.admits(value),
            (Self::Seq(items), Type::Seq(element)) => items.iter().all(|item| item.has_type(element)),
            (Self::Map(entries), Type::Map(keys, values)) => {
                entries.iter().all(|(key, value)| key.has_type(keys) && value.has_type(values))
            }
            (Self::TotalMap(default, entries), Type::TotalMap(keys, values)) => {
                let fits = |(key, value): (&Value, &Value)| {
                    key.has_type(keys) && value.has_type(values) && *value != **default
                };
                default.has_type(values) && entries.iter().all(fits)
            }
            (Self::Data(name, values), Type::Data(data)) => data.variant(name).is_some_and(|variant| {
                let fields = data.field_types(variant);
                fields.len() == values.len()
                    && values.iter().zip(&fields).all(|(value, ty)| value.has_type(ty))
            }),
            _ => false,
        }
    }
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

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |values: &[Value]| values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Real(value) => write!(f, "{value}"),
            Self::Seq(items) => write!(f, "[{}]", list(items)),
            Self::Map(entries) => {
                let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
            Self::TotalMap(default, entries) => {
                let entries =
                    String::from_iter(entries.iter().map(|(key, value)| format!("{key}: {value}, ")));
                write!(f, "{{{entries}_: {default}}}")
            }
            Self::Data(name, fields) if !fields.is_empty() => write!(f, "{name}({})", list(fields)),
            Self::Data(name, _) | Self::Abstract(name) => f.write_str(name),
        }
    }
}
