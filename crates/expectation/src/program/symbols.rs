//! Which definitions and axioms bear on an expression.

use std::sync::Arc;

use indexmap::IndexSet;

use super::effects::statements;
use super::expr::{Kind, parts};
use super::stmt::Action;
use crate::{Axiom, Expr, Function, Procedure, Program, Type};

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub(crate) functions: IndexSet<Function>,
    domains: IndexSet<Arc<str>>,
}

impl Symbols {
    pub(crate) fn of<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut symbols = Self::default();
        symbols.add(roots);
        symbols
    }

    fn add<'a>(&mut self, roots: impl IntoIterator<Item = &'a Expr>) {
        for part in parts(roots) {
            if let Kind::Call(function) = part.kind() {
                self.functions.insert(function.clone());
            }
            if let (Type::Domain(name), _) = part.sort().innermost() {
                self.domains.insert(name.clone());
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.domains.is_empty()
    }

    fn meets(&self, other: &Self) -> bool {
        !self.functions.is_disjoint(&other.functions) || !self.domains.is_disjoint(&other.domains)
    }
}

/// The functions that some expressions reach through definitions and axioms, and those axioms.
pub(crate) struct Relevant<'a> {
    pub(crate) functions: IndexSet<Function>,
    pub(crate) axioms: Vec<&'a Axiom>,
}

impl Program {
    pub(crate) fn relevant<'a>(&self, roots: impl IntoIterator<Item = &'a Expr>) -> Relevant<'_> {
        let mut symbols = Symbols::of(roots);
        let (mut axioms, mut others, mut unfolded) = (Vec::new(), Vec::from_iter(&self.0.axioms), 0);
        loop {
            while let Some(function) = symbols.functions.get_index(unfolded) {
                symbols.add(self.definition(function).map(|definition| &definition.body));
                unfolded += 1;
            }
            let known = axioms.len();
            axioms.extend(others.extract_if(.., |(_, own)| own.meets(&symbols)).map(|(axiom, _)| axiom));
            if axioms.len() == known {
                return Relevant { functions: symbols.functions, axioms };
            }
            symbols.add(axioms[known..].iter().map(|axiom| &axiom.formula));
        }
    }

    /// What bears on the proof of a procedure, through the contracts of its callees too.
    pub(crate) fn relevant_to(&self, procedure: &Procedure) -> Relevant<'_> {
        let callees = super::callees(procedure).filter_map(|name| self.0.procedures.get(name));
        self.relevant(expressions(procedure).chain(callees.flat_map(Procedure::contract)))
    }
}

/// Every expression of a procedure's text.
pub(super) fn expressions(procedure: &Procedure) -> impl Iterator<Item = &Expr> {
    procedure.contract().chain(statements(procedure.statements()).flat_map(|statement| {
        let annotations =
            if let Action::While(looped) = &statement.action { looped.rule.expressions() } else { vec![] };
        statement.reads().iter().chain(annotations)
    }))
}
