//! What names stand for. Case does not matter.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use certes_controller::{Callable, Edge, Expr, Function, Step, Stmt, Timer, Type, Var};
use certes_syntax::{Diagnostic, Span};
use indexmap::IndexMap;

use crate::dialect::Dialect;
use crate::shape::{Group, Shape};

/// What a name stands for, with the members and indices that follow it.
#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Var(Var),
    /// A value that cannot be assigned: a literal, or the counter of a loop in one round.
    Constant(Expr),
    /// An array or a struct of plain Structured Text, each of whose scalars is a variable of its own.
    Group(Arc<Group<Meaning>>),
    /// The item of such an array at an index that is known only in the scan.
    Picked(Arc<Group<Meaning>>, Expr),
    /// An element of a `.scan` file's array, which is one variable.
    Element(Arc<Meaning>, Expr, Span),
    /// A bit of an integer, from the lowest.
    Bit(Arc<Meaning>, u32),
    Type(Shape),
    Function(Function),
    /// A function of plain Structured Text, whose body runs before the statement that calls it.
    Routine(Arc<Instance>),
    /// Each with how to call it, unless it is run once in every scan.
    Timer(Timer, Option<Callable>),
    Edge(Edge, Option<Callable>),
    Step(Step),
    Block(Block),
    Instance(Arc<Instance>),
    /// What is read when it is first used, from this offset.
    Unread(Unread, usize),
    /// What could not be read. That matters only if it is used.
    Faulty(Arc<Diagnostic>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unread {
    Type,
    Constant,
    Variable,
    Function,
}

/// The text of a function block, which is read anew for each instance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    /// Whether it is among the standard blocks, and not in the user's file.
    pub(crate) is_standard: bool,
    /// Where its text goes on after its name.
    pub(crate) start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
    InOut,
}

/// The variables and the body of a function block's instance, or of a function.
#[derive(Debug, Default)]
pub(crate) struct Instance {
    /// Its full name, with those of the instances around it.
    pub(crate) name: String,
    pub(crate) members: IndexMap<String, Entry>,
    /// The members that a call can give or take, in the order of their declarations.
    pub(crate) ports: IndexMap<String, Direction>,
    pub(crate) is_standard: bool,
    pub(crate) is_timer: bool,
    /// If its `ENO` may be read: whether it has been called, and whether the latest call was enabled.
    pub(crate) latest_call: Option<[Var; 2]>,
    /// What a call does before it gives the inputs.
    pub(crate) defaults: Vec<Stmt>,
    pub(crate) body: Vec<Stmt>,
    pub(crate) uses: Uses,
}

/// The variables that a body and its callees mention.
#[derive(Debug, Default)]
pub(crate) struct Uses {
    pub(crate) mentioned: HashSet<Var>,
    pub(crate) assigned: HashSet<Var>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) meaning: Meaning,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub(crate) dialect: Dialect,
    pub(crate) globals: IndexMap<String, Entry>,
    /// Those of the function or the instance at hand, and of the loops that are open. They hide the globals.
    pub(crate) locals: IndexMap<String, Entry>,
    /// Each member's name, with its value in every enumeration that lists it.
    pub(crate) members: IndexMap<String, Vec<(Expr, Span)>>,
    /// The members of each enumeration of plain Structured Text, with their numbers.
    pub(crate) numbers: HashMap<Type, Arc<[(Expr, i128)]>>,
    /// For the copy of an input that the program assigns, the input.
    pub(crate) sensed: HashMap<Var, Var>,
    /// For a variable that others assign too, the input that is its value when a scan starts.
    pub(crate) given: HashMap<Var, Var>,
    /// In milliseconds.
    pub(crate) period: Option<u32>,
    /// Whether an atom of a formula is being read. There `PREV` takes inputs too, and may be anything at tick 0.
    pub(crate) is_in_atom: bool,
}

impl Names {
    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        let key = name.to_lowercase();
        self.locals.get(&key).or_else(|| self.globals.get(&key))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = String> {
        let members =
            self.members.values().flatten().filter_map(|(member, _)| Some(member.as_literal()?.to_string()));
        self.locals.values().chain(self.globals.values()).map(|entry| entry.name.clone()).chain(members)
    }
}

impl Meaning {
    /// Itself, or one of the items that it may be, all of which have one shape.
    pub(crate) fn sample(&self) -> &Self {
        let mut sample = self;
        while let Self::Picked(group, _) = sample {
            sample = &group.items[0];
        }
        sample
    }
}
