//! Who calls whom, and which recursion is allowed.

use rustc_hash::FxHashSet;

use super::Parts;
use super::expr::Kind;
use super::items::Meaning;
use super::stmt::{Action, Call};
use crate::error::{Result, ensure};
use crate::{Definition, Error, Expr, Procedure};

/// A procedure or a function, by its position in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Item {
    Procedure(usize),
    Function(usize),
}

impl Parts {
    pub(crate) fn callee(&self, call: &Call) -> (usize, &Procedure) {
        let (at, _, procedure) = self.procedures.get_full(&call.procedure).expect("calls are checked");
        (at, procedure)
    }

    pub(crate) fn function_index(&self, function: &crate::Function) -> usize {
        self.functions.get_index_of(function.name()).expect("calls are checked")
    }

    pub(crate) fn functions_in<'a>(&self, exprs: impl Iterator<Item = &'a Expr>) -> Vec<Item> {
        let called = |part: &Expr| match part.kind() {
            Kind::Call(function) => Some(Item::Function(self.function_index(function))),
            _ => None,
        };
        exprs.flat_map(Expr::parts).filter_map(called).collect()
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Item> + use<> {
        (0..self.functions.len()).map(Item::Function).chain((0..self.procedures.len()).map(Item::Procedure))
    }

    /// The items, and what they call at any distance.
    pub(crate) fn reach(&self, mut pending: Vec<Item>) -> FxHashSet<Item> {
        let mut reached = FxHashSet::default();
        while let Some(item) = pending.pop() {
            if reached.insert(item) {
                pending.extend(self.callees(item));
            }
        }
        reached
    }

    /// Whether a procedure has no body, and no function that says that it always gives the same results.
    pub(super) fn is_arbitrary(&self, item: Item) -> bool {
        let Item::Procedure(at) = item else { return false };
        let procedure = &self.procedures[at];
        let computes = |definition: &Definition| matches!(&definition.meaning, Meaning::Procedure(name) if *name == procedure.name);
        procedure.body.is_none()
            && (!procedure.results.is_empty() || procedure.modifies.iter().flatten().next().is_some())
            && !self.functions.values().any(computes)
    }

    /// What an item calls, once for each call.
    pub(crate) fn callees(&self, item: Item) -> Vec<Item> {
        match item {
            Item::Procedure(at) => {
                let called =
                    self.procedures[at].statements().filter_map(|statement| match &statement.action {
                        Action::Call(call) => Some(Item::Procedure(self.callee(call).0)),
                        _ => None,
                    });
                called.chain(self.functions_in(self.procedures[at].expressions())).collect()
            }
            Item::Function(at) => match &self.functions[at].meaning {
                Meaning::Procedure(name) => {
                    self.procedures.get_index_of(name).map(Item::Procedure).into_iter().collect()
                }
                _ => self.functions_in(self.functions[at].expressions()),
            },
        }
    }
}

pub(super) fn check_recursion(parts: &Parts, members: &[Item], recursive: bool) -> Result<()> {
    let describe = |&item: &Item| match item {
        Item::Procedure(at) => {
            (&*parts.procedures[at].name, parts.procedures[at].measure.len(), parts.procedures[at].span)
        }
        Item::Function(at) => {
            (parts.functions[at].function.name(), parts.functions[at].measure.len(), parts.functions[at].span)
        }
    };
    let (name, length, span) = describe(&members[0]);
    let check = || {
        let procedures = members.iter().filter(|item| matches!(item, Item::Procedure(_))).count();
        if procedures != 0 && procedures != members.len() {
            return Err(Error::limitation(format!("`{name}` is used as a function in its own proof")));
        }
        let alike = members.iter().all(|member| describe(member).1 == length);
        ensure!(alike, "`{name}` and those it is mutually recursive with need measures of one length");
        for &item in members.iter().filter(|_| recursive) {
            if let Item::Function(at) = item {
                let definition = &parts.functions[at];
                let contract =
                    definition.requires.iter().map(|clause| &clause.condition).chain(&definition.measure);
                let circular = parts.functions_in(contract).iter().any(|callee| members.contains(callee));
                ensure!(
                    !circular,
                    "the preconditions or measure of `{}` call it",
                    definition.function.name()
                );
            }
        }
        Ok(())
    };
    check().map_err(|error| error.or_at(span))
}
