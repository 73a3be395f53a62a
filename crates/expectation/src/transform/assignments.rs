//! Deterministic code as one substitution, so that its branches do not multiply what follows.

use std::collections::BTreeMap;

use crate::dag::Dag;
use crate::error::Result;
use crate::program::stmt::Action;
use crate::{Expr, Stmt, Var, deeper};

/// The current values of variables, over their values at some earlier point.
#[derive(Clone, Default)]
pub(super) struct Assignments(BTreeMap<Var, Expr>);

impl Assignments {
    /// The effect of statements that are all deterministic.
    pub(super) fn of(dag: &mut Dag<'_>, block: &[Stmt]) -> Result<Self> {
        let mut assignments = Self::default();
        assignments.run(dag, block).map(|()| assignments)
    }

    fn run(&mut self, dag: &mut Dag<'_>, block: &[Stmt]) -> Result<()> {
        for statement in block {
            debug_assert!(statement.is_deterministic);
            if let Action::Declare(var, first) = &statement.action {
                self.set(var, dag.var(first));
            } else if let Action::Assign(var, value) = &statement.action {
                self.set(var, self.apply(dag, value)?);
            } else if let Action::If(condition, [then, otherwise]) = &statement.action {
                let (condition, mut other) = (self.apply(dag, condition)?, self.clone());
                deeper(|| self.run(dag, then).and_then(|()| other.run(dag, otherwise)))?;
                self.merge(dag, &condition, &other);
            } else {
                statement.blocks().iter().try_for_each(|block| deeper(|| self.run(dag, block)))?;
            }
        }
        Ok(())
    }

    /// `value` is simplified.
    pub(super) fn set(&mut self, var: &Var, value: Expr) {
        self.0.insert(var.clone(), value);
    }

    /// Keeps these values where the simplified condition holds, and takes the others elsewhere.
    pub(super) fn merge(&mut self, dag: &mut Dag<'_>, condition: &Expr, other: &Self) {
        for var in other.0.keys() {
            self.0.entry(var.clone()).or_insert_with(|| dag.var(var));
        }
        for (var, value) in &mut self.0 {
            let otherwise = other.0.get(var).cloned().unwrap_or_else(|| dag.var(var));
            *value = dag.ite(condition, value, &otherwise);
        }
    }

    /// The current value of an expression.
    pub(super) fn apply(&self, dag: &mut Dag<'_>, expr: &Expr) -> Result<Expr> {
        dag.substitute(
            expr,
            expr.free().iter().filter_map(|var| Some((var.clone(), self.0.get(var)?.clone()))),
        )
    }
}
