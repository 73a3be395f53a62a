//! Slang's types, which tell apart more than those of vcgen do.

use std::fmt;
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
    /// A type parameter, `C` or `String`, of which nothing is known.
    Parameter(Rc<str>),
    /// The parameters of a pure function, and last its result.
    Function(Rc<[Ty]>),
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
            "C" | "String" => Self::Parameter(name.into()),
            "ZS" => Self::sequence(true, Self::Z, Self::Z),
            _ => Self::Integer(INTEGERS.into_iter().find(|known| *known == name)?),
        })
    }

    /// A type parameter. Abstract types and instances are told apart by name, so one that hides a type of Slang or
    /// of vcgen gets a prime.
    pub(crate) fn parameter(name: &str) -> Self {
        let hides = Self::named(name).is_some() || matches!(name, "Int" | "Bool");
        Self::Parameter(if hides { format!("{name}'").into() } else { name.into() })
    }

    pub(crate) fn as_sequence(&self) -> Option<&Sequence> {
        if let Self::Sequence(sequence) = self { Some(sequence) } else { None }
    }

    pub(crate) fn is_mutable(&self) -> bool {
        self.as_sequence().is_some_and(|sequence| sequence.mutable)
    }

    /// Whether it is a function, or a sequence of them at any depth.
    pub(crate) fn holds_functions(&self) -> bool {
        match self {
            Self::Sequence(sequence) => sequence.element.holds_functions(),
            _ => matches!(self, Self::Function(_)),
        }
    }

    pub(crate) fn has_values(&self) -> bool {
        !matches!(self, Self::Unit | Self::Never)
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Sequence(sequence) => 1 + sequence.element.size(),
            Self::Function(parts) => 1 + parts.iter().map(Self::size).sum::<usize>(),
            _ => 1,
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
        }
    }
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
            Self::Function(parts) => {
                let (parameters, result) = parts.split_at(parts.len() - 1);
                write!(f, "({}) => {}", listed(parameters), listed(result))
            }
        }
    }
}
