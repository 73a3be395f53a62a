//! Slang's types, which tell apart more than those of vcgen do.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use certes_vcgen::{BigInt, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    Unit,
    /// Of `halt` and `return`, which give no value.
    Never,
    Bool,
    /// `Z`, or one of its ranges, by name.
    Integer(&'static str),
    Sequence(Rc<Sequence>),
    /// A type parameter, or `C`, of which nothing is known.
    Parameter(Rc<str>),
    /// The parameters of a pure function, and last its result.
    Function(Rc<[Ty]>),
    Tuple(Rc<[Ty]>),
    Data(Rc<Data>),
}

/// A class, a trait or an enum with its type arguments, or `String`.
#[derive(Debug)]
pub(crate) struct Data {
    /// The name that it is declared under, which `String` has not.
    pub(crate) class: String,
    pub(crate) arguments: Vec<Ty>,
    pub(crate) family: Family,
    pub(crate) lowered: Type,
    /// These three are true if they are of anything that its values hold.
    pub(crate) has_invariants: bool,
    pub(crate) has_own_equality: bool,
    pub(crate) holds_functions: bool,
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        self.class == other.class && self.arguments == other.arguments
    }
}

impl Eq for Data {}

impl Hash for Data {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.class, &self.arguments).hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Datatype,
    Record,
    Trait,
    Enum,
    Text,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sequence {
    pub(crate) mutable: bool,
    pub(crate) index: Ty,
    pub(crate) element: Ty,
}

pub(crate) const INTEGERS: [&str; 10] = ["Z", "N", "Z8", "Z16", "Z32", "Z64", "N8", "N16", "N32", "N64"];

impl Ty {
    pub(crate) const Z: Self = Self::Integer("Z");

    pub(crate) fn sequence(mutable: bool, index: Ty, element: Ty) -> Self {
        Self::Sequence(Rc::new(Sequence { mutable, index, element }))
    }

    /// The type with a name that takes no arguments.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Unit" => Self::Unit,
            "B" => Self::Bool,
            "C" => Self::Parameter(name.into()),
            "ZS" => Self::sequence(true, Self::Z, Self::Z),
            _ => Self::Integer(INTEGERS.into_iter().find(|known| *known == name)?),
        })
    }

    /// A type parameter. Abstract types and instances are told apart by name, so one that could pass for another type
    /// gets primes.
    pub(crate) fn parameter(name: &str, hides_a_class: bool) -> Self {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let primes = if hides_a_class {
            "''"
        } else if is_taken(name) || !is_plain {
            "'"
        } else {
            ""
        };
        Self::Parameter(format!("{name}{primes}").into())
    }

    pub(crate) fn as_sequence(&self) -> Option<&Sequence> {
        if let Self::Sequence(sequence) = self { Some(sequence) } else { None }
    }

    pub(crate) fn is_record(&self) -> bool {
        matches!(self, Self::Data(data) if data.family == Family::Record)
    }

    pub(crate) fn is_mutable(&self) -> bool {
        self.is_record() || self.as_sequence().is_some_and(|sequence| sequence.mutable)
    }

    /// The types that it is written with.
    pub(crate) fn parts(&self) -> Vec<&Ty> {
        match self {
            Self::Sequence(sequence) => vec![&sequence.index, &sequence.element],
            Self::Function(parts) | Self::Tuple(parts) => parts.iter().collect(),
            Self::Data(data) => data.arguments.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it, or a type that it is written with at any depth, passes the test.
    pub(crate) fn contains(&self, test: &dyn Fn(&Ty) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.contains(test))
    }

    /// Whether it, or what its sequences and tuples hold, passes the test.
    fn holds(&self, test: fn(&Ty) -> bool) -> bool {
        test(self)
            || (matches!(self, Self::Sequence(_) | Self::Tuple(_))
                && self.parts().iter().any(|part| part.holds(test)))
    }

    pub(crate) fn holds_mutable(&self) -> bool {
        self.holds(Self::is_mutable)
    }

    pub(crate) fn holds_functions(&self) -> bool {
        self.holds(|ty| {
            matches!(ty, Self::Function(_)) || matches!(ty, Self::Data(data) if data.holds_functions)
        })
    }

    pub(crate) fn has_invariants(&self) -> bool {
        self.holds(|ty| matches!(ty, Self::Data(data) if data.has_invariants))
    }

    /// Whether `==` does something other than compare all that its values hold.
    pub(crate) fn has_own_equality(&self) -> bool {
        self.holds(|ty| matches!(ty, Self::Data(data) if data.has_own_equality))
    }

    pub(crate) fn has_values(&self) -> bool {
        !matches!(self, Self::Unit | Self::Never)
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Sequence(sequence) => 1 + sequence.element.size(),
            _ => 1 + self.parts().into_iter().map(Self::size).sum::<usize>(),
        }
    }

    pub(crate) fn lowered(&self) -> Type {
        match self {
            Self::Unit | Self::Never | Self::Bool => Type::Bool,
            Self::Integer("Z") => Type::Int,
            Self::Integer(name) => match name[1..].parse::<u32>() {
                Ok(bits) => {
                    let count = BigInt::from(1) << bits;
                    let least = if name.starts_with('Z') { -(&count >> 1u32) } else { BigInt::ZERO };
                    Type::range(least.clone(), least + count - 1)
                }
                Err(_) => Type::natural(),
            },
            Self::Sequence(sequence) => Type::seq(sequence.element.lowered()),
            Self::Parameter(_) | Self::Function(_) => Type::Abstract(self.to_string().into()),
            Self::Tuple(parts) => {
                let names: Vec<_> = (0..parts.len()).map(tuple_field).collect();
                let fields = names.iter().zip(&**parts).map(|(name, part)| (name.as_str(), part.lowered()));
                Type::enumeration(&self.to_string(), [("", fields.collect())])
            }
            Self::Data(data) => data.lowered.clone(),
        }
    }
}

/// Whether Slang or vcgen has a type of this name.
fn is_taken(name: &str) -> bool {
    Ty::named(name).is_some() || matches!(name, "Int" | "Bool" | "String" | "ISZ" | "MSZ" | "IS" | "MS")
}

/// A declared type as text, which no other type has.
pub(crate) fn shown(class: &str, arguments: &[Ty]) -> String {
    let name = if is_taken(class) { format!("this.{class}") } else { class.to_owned() };
    if arguments.is_empty() { name } else { format!("{name}[{}]", listed(arguments)) }
}

/// The name of the part of a tuple at a position counted from 0.
pub(crate) fn tuple_field(position: usize) -> String {
    format!("_{}", position + 1)
}

pub(crate) fn listed(types: &[Ty]) -> String {
    types.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("Unit"),
            Self::Never => f.write_str("Nothing"),
            Self::Bool => f.write_str("B"),
            Self::Integer(name) => f.write_str(name),
            Self::Parameter(name) => f.write_str(name),
            Self::Sequence(sequence) => {
                match (if sequence.mutable { "MS" } else { "IS" }, &sequence.index, &sequence.element) {
                    ("MS", Self::Integer("Z"), Self::Integer("Z")) => f.write_str("ZS"),
                    (name, Self::Integer("Z"), element) => write!(f, "{name}Z[{element}]"),
                    (name, index, element) => write!(f, "{name}[{index}, {element}]"),
                }
            }
            Self::Tuple(parts) => write!(f, "({})", listed(parts)),
            Self::Data(data) => data.lowered.fmt(f),
            Self::Function(parts) => {
                let (parameters, result) = parts.split_at(parts.len() - 1);
                write!(f, "({}) => {}", listed(parameters), listed(result))
            }
        }
    }
}
