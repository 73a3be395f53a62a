use std::collections::BTreeMap;

use crate::dag::Dag;
use crate::error::Result;
use crate::{Expr, Var};

/// The current values of variables, over their values at some earlier point.
#[derive(Clone, Default)]
pub(super) struct Assignments(BTreeMap<Var, Expr>);

impl Assignments {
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
