use std::fmt;
use std::sync::Arc;

use crate::BigInt;
use crate::error::{Result, ensure};

const MAX_TYPE_PARTS: usize = 100;
const MAX_MACHINE_BITS: u32 = 1024;

/// The type of a variable or an expression. Values are copied on assignment: nothing is aliased.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// Truth values.
    Bool,
    /// Unbounded integers.
    Int,
    /// Real numbers, not floats.
    Real,
    /// Machine integers, whose arithmetic wraps.
    Machine {
        /// The width, from 1 to 1,024.
        bits: u32,
        /// Whether it is two's complement.
        signed: bool,
    },
    /// Integers between optional inclusive bounds. An operation must be shown to stay within them.
    Range(Option<Arc<BigInt>>, Option<Arc<BigInt>>),
    /// Finite sequences, indexed from 0.
    Seq(Arc<Type>),
    /// Partial maps. A key may not contain a sequence or a map.
    Map(Arc<Type>, Arc<Type>),
    /// Maps with a value for every key, as a heap is. A key is an Int, of an abstract type, or a machine integer of
    /// at least 32 bits. A value may not contain a sequence or a partial map.
    TotalMap(Arc<Type>, Arc<Type>),
    /// A struct or an enum.
    Data(DataType),
    /// A type known only by its name and the axioms about it.
    Abstract(Arc<str>),
    /// As the type of a field, the enum being declared. Such an enum may hold no sequence, map or range.
    Itself,
}

/// The declaration of a struct or an enum. Different ones in a program need different names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataType(Arc<(String, Vec<Variant>)>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(crate) name: Arc<str>,
    pub(crate) fields: Vec<(String, Type)>,
}

impl DataType {
    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    pub(crate) fn variants(&self) -> &[Variant] {
        &self.0.1
    }

    pub(crate) fn variant(&self, name: &str) -> Option<usize> {
        self.variants().iter().position(|variant| &*variant.name == name)
    }

    /// The variant that has a field, and the field's position in it.
    pub(crate) fn field(&self, name: &str) -> Option<(usize, usize)> {
        let position = |variant: &Variant| variant.fields.iter().position(|(field, _)| field == name);
        self.variants().iter().enumerate().find_map(|(at, variant)| Some((at, position(variant)?)))
    }

    pub(crate) fn field_types(&self, variant: usize) -> Vec<Type> {
        let resolve = |ty: &Type| if *ty == Type::Itself { Type::Data(self.clone()) } else { ty.clone() };
        self.variants()[variant].fields.iter().map(|(_, ty)| resolve(ty)).collect()
    }

    fn fields(&self) -> impl Iterator<Item = &(String, Type)> {
        self.variants().iter().flat_map(|variant| &variant.fields)
    }

    pub(crate) fn is_recursive(&self) -> bool {
        self.fields().any(|(_, ty)| *ty == Type::Itself)
    }
}

impl Type {
    /// Wrapping two's complement integers.
    pub fn signed(bits: u32) -> Self {
        Self::Machine { bits, signed: true }
    }

    /// Wrapping unsigned integers.
    pub fn unsigned(bits: u32) -> Self {
        Self::Machine { bits, signed: false }
    }

    /// The integers from 0 up.
    pub fn natural() -> Self {
        Self::Range(Some(Arc::default()), None)
    }

    /// The integers from `least` to `greatest`. Use it for machine integers that must not overflow.
    pub fn range(least: impl Into<BigInt>, greatest: impl Into<BigInt>) -> Self {
        Self::Range(Some(Arc::new(least.into())), Some(Arc::new(greatest.into())))
    }

    /// Sequences of an element type.
    pub fn seq(element: Type) -> Self {
        Self::Seq(element.into()).bounded()
    }

    /// Partial maps from keys to values.
    pub fn map(key: Type, value: Type) -> Self {
        Self::Map(key.into(), value.into()).bounded()
    }

    /// Total maps from keys to values. [`Op::ConstMap`](crate::Op::ConstMap) makes one.
    pub fn total_map(key: Type, value: Type) -> Self {
        Self::TotalMap(key.into(), value.into()).bounded()
    }

    /// A struct: an enum with one variant of the same name.
    pub fn structure<'a>(name: &'a str, fields: impl IntoIterator<Item = (&'a str, Type)>) -> Self {
        Self::enumeration(name, [(name, fields.into_iter().collect())])
    }

    /// An enum, from its variants with their fields. No two variants or fields may share a name.
    pub fn enumeration<'a>(
        name: &str,
        variants: impl IntoIterator<Item = (&'a str, Vec<(&'a str, Type)>)>,
    ) -> Self {
        let variant = |(name, fields): (&str, Vec<(&str, Type)>)| Variant {
            name: name.into(),
            fields: fields.into_iter().map(|(name, ty)| (name.to_owned(), ty)).collect(),
        };
        Self::Data(DataType(Arc::new((name.to_owned(), variants.into_iter().map(variant).collect()))))
            .bounded()
    }

    /// A type past the limit is refused wherever it is used. So the first one stands for all that hold it, and
    /// no type is too deep to be compared or dropped.
    fn bounded(self) -> Self {
        let too_large = |part: &&Self| {
            let mut pending = vec![*part];
            let compounds = std::iter::from_fn(|| {
                pending.pop().inspect(|ty| pending.extend(ty.parts().filter(|part| part.is_compound())))
            });
            compounds.take(MAX_TYPE_PARTS + 1).count() > MAX_TYPE_PARTS
        };
        let first = self.parts().find(too_large).cloned();
        first.unwrap_or(self)
    }

    fn is_compound(&self) -> bool {
        matches!(self, Self::Seq(_) | Self::Map(..) | Self::TotalMap(..) | Self::Data(_))
    }

    fn parts(&self) -> impl Iterator<Item = &Self> {
        let (own, data) = match self {
            Self::Seq(element) => ([Some(&**element), None], None),
            Self::Map(key, value) | Self::TotalMap(key, value) => ([Some(&**key), Some(&**value)], None),
            Self::Data(data) => ([None; 2], Some(data)),
            _ => ([None; 2], None),
        };
        own.into_iter().flatten().chain(data.into_iter().flat_map(DataType::fields).map(|(_, ty)| ty))
    }

    /// Whether it is one of the three kinds of integer.
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int | Self::Machine { .. } | Self::Range(..))
    }

    pub(crate) fn is_number(&self) -> bool {
        self.is_integer() || *self == Self::Real
    }

    /// Whether an integer type has this value.
    pub(crate) fn admits(&self, value: &BigInt) -> bool {
        match self {
            Self::Range(least, greatest) => {
                least.as_deref().is_none_or(|least| least <= value)
                    && greatest.as_deref().is_none_or(|most| value <= most)
            }
            _ => self.validate().is_ok() && self.wrap(value.clone()) == *value,
        }
    }

    /// What a machine type makes of an integer. Other types leave it alone.
    pub(crate) fn wrap(&self, value: BigInt) -> BigInt {
        let Self::Machine { bits, signed } = *self else { return value };
        let offset = BigInt::from(signed) << (bits - 1);
        ((value + &offset) & ((BigInt::from(1) << bits) - 1)) - offset
    }

    /// Whether it, or a type inside it, passes the test.
    pub(crate) fn contains(&self, test: fn(&Type) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.contains(test))
    }

    pub(crate) fn has_container(&self) -> bool {
        self.contains(|ty| matches!(ty, Self::Seq(_) | Self::Map(..)))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.validate_within(&mut { MAX_TYPE_PARTS })
    }

    fn validate_within(&self, parts: &mut usize) -> Result<()> {
        if self.is_compound() {
            ensure!(*parts > 0, "a type has more than the limit of {MAX_TYPE_PARTS} compound parts");
            *parts -= 1;
        }
        match self {
            Self::Itself => ensure!(false, "`Itself` can only be the type of an enum's field"),
            Self::Machine { bits, .. } => {
                ensure!(
                    (1..=MAX_MACHINE_BITS).contains(bits),
                    "a machine integer has 1 to {MAX_MACHINE_BITS} bits"
                );
            }
            Self::Range(Some(least), Some(greatest)) => {
                ensure!(least <= greatest, "the range {self} is empty")
            }
            Self::Seq(element) => element.validate_within(parts)?,
            Self::Map(key, value) => {
                key.validate_within(parts).and_then(|()| value.validate_within(parts))?;
                let has_map = key.has_container() || key.contains(|ty| matches!(ty, Self::TotalMap(..)));
                ensure!(!has_map, "the key of {self} contains a sequence or a map");
            }
            Self::TotalMap(key, value) => {
                key.validate_within(parts).and_then(|()| value.validate_within(parts))?;
                // With few keys, equal maps could have different defaults.
                let is_roomy =
                    matches!(**key, Self::Int | Self::Abstract(_) | Self::Machine { bits: 32.., .. });
                ensure!(
                    is_roomy,
                    "the key of {self} must be Int, an abstract type or a machine integer of 32 bits or more"
                );
                ensure!(!value.has_container(), "the value of {self} contains a sequence or a partial map");
            }
            Self::Data(data) => {
                data.fields()
                    .filter(|(_, ty)| *ty != Self::Itself)
                    .try_for_each(|(_, ty)| ty.validate_within(parts))?;
                let finite = |variant: &Variant| variant.fields.iter().all(|(_, ty)| *ty != Self::Itself);
                ensure!(data.variants().iter().any(finite), "{self} has no finite value");
                let constrained = self.has_container() || self.contains(|ty| matches!(ty, Self::Range(..)));
                ensure!(
                    !(data.is_recursive() && constrained),
                    "the recursive {self} holds a sequence, map or range"
                );
                let mut names = rustc_hash::FxHashSet::default();
                let variants = data.variants().iter().map(|variant| (true, &*variant.name));
                for name in variants.chain(data.fields().map(|(name, _)| (false, name.as_str()))) {
                    ensure!(names.insert(name), "{self} uses the name `{}` twice", name.1);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |bound: &Option<Arc<BigInt>>| bound.as_ref().map(ToString::to_string).unwrap_or_default();
        match self {
            Self::Bool | Self::Int | Self::Real | Self::Itself => write!(f, "{self:?}"),
            Self::Machine { bits, signed } => write!(f, "{}{bits}", if *signed { 'i' } else { 'u' }),
            Self::Range(least, greatest) => write!(f, "Int[{}..{}]", bound(least), bound(greatest)),
            Self::Seq(element) => write!(f, "Seq<{element}>"),
            Self::Map(key, value) => write!(f, "Map<{key}, {value}>"),
            Self::TotalMap(key, value) => write!(f, "TotalMap<{key}, {value}>"),
            Self::Data(data) => f.write_str(data.name()),
            Self::Abstract(name) => f.write_str(name),
        }
    }
}
