//! Types as they are declared, with their initial values.

use std::sync::Arc;

use certes_controller::{TimerKind, Type, Value};
use indexmap::IndexMap;

use crate::names::Block;

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Simple(Simple),
    /// An array or a struct of plain Structured Text, and how deeply such nest in it.
    Group(Arc<Group<Shape>>, usize),
    /// With the initial values that are given for its members.
    Instance(Maker, Presets),
}

/// That of one variable of the controller.
#[derive(Clone, Debug)]
pub(crate) struct Simple {
    pub(crate) ty: Type,
    pub(crate) range: Option<[Value; 2]>,
    pub(crate) initial: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Maker {
    Block(Block),
    Timer(TimerKind),
}

/// Constants for members, by their names in lower case. They get their types when the members are declared.
pub(crate) type Presets = Arc<IndexMap<String, crate::parser::Operand>>;

/// The items of an array, or the fields of a struct.
#[derive(Clone, Debug)]
pub(crate) struct Group<T> {
    pub(crate) keys: Keys,
    pub(crate) items: Vec<T>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Keys {
    /// The first index.
    From(i128),
    /// Each field's name, by the same in lower case.
    Fields(Arc<IndexMap<String, String>>),
}

impl From<Type> for Shape {
    fn from(ty: Type) -> Self {
        Self::Simple(Simple { ty, range: None, initial: None })
    }
}

impl Shape {
    pub(crate) fn depth(&self) -> usize {
        if let Self::Group(_, depth) = self { *depth } else { 0 }
    }
}

impl Simple {
    /// Without an initial value, a range starts at its lower end.
    pub(crate) fn start(&self) -> Value {
        let lowest = || self.range.as_ref().map(|[low, _]| low.clone());
        self.initial.clone().or_else(lowest).unwrap_or_else(|| self.ty.default_value())
    }
}

impl<T> Group<T> {
    /// The first and the last index, if it is an array.
    pub(crate) fn indices(&self) -> Option<(i128, i128)> {
        let Keys::From(first) = self.keys else { return None };
        Some((first, first + self.items.len() as i128 - 1))
    }

    /// The position of a struct's field.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        let Keys::Fields(fields) = &self.keys else { return None };
        fields.get_index_of(&name.to_lowercase())
    }

    /// What follows the group's name in that of an item.
    pub(crate) fn suffix(&self, position: usize) -> String {
        match &self.keys {
            Keys::From(first) => format!("[{}]", first + position as i128),
            Keys::Fields(fields) => format!(".{}", fields[position]),
        }
    }
}
