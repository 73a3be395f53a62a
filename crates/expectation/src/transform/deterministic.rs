//! Deterministic code as one substitution, so that its branches do not multiply what follows.

use super::assignments::Assignments;
use super::{Reading, Transformer};
use crate::error::Result;
use crate::program::stmt::Action;
use crate::{Direction, Expr, Stmt, deeper};

/// What code has done so far, over the state in which it started.
#[derive(Clone)]
struct Effect {
    values: Assignments,
    /// That no statement has cut the run short with the value 0.
    survives: Expr,
    /// That one has cut it short with ∞. It counts only if the run survives until then.
    escapes: Expr,
}

impl Transformer<'_, '_> {
    /// The expectation before statements that are all deterministic.
    pub(super) fn deterministic(&mut self, block: &[Stmt], f: &Expr) -> Result<Expr> {
        let mut effect =
            Effect { values: Assignments::default(), survives: true.into(), escapes: false.into() };
        self.run(block, &mut effect)?;
        let after = effect.values.apply(self.dag, f)?;
        self.dag.simplify(&effect.survives.embed().min(effect.escapes.embed().max(after)))
    }

    fn run(&mut self, block: &[Stmt], effect: &mut Effect) -> Result<()> {
        for statement in block {
            debug_assert!(statement.is_deterministic);
            if let Action::Declare(var, first) = &statement.action {
                effect.values.set(var, self.dag.var(first));
            } else if let Action::Assign(var, value) = &statement.action {
                effect.values.set(var, effect.values.apply(self.dag, value)?);
            } else if let Action::Assert(direction, e) | Action::Assume(direction, e) = &statement.action {
                self.cut(statement, *direction, e, effect)?;
            } else if let Action::If(condition, [then, otherwise]) = &statement.action {
                let (condition, mut other) = (effect.values.apply(self.dag, condition)?, effect.clone());
                deeper(|| self.run(then, effect).and_then(|()| self.run(otherwise, &mut other)))?;
                effect.values.merge(self.dag, &condition, &other.values);
                effect.survives = self.dag.simplify(&condition.ite(&effect.survives, other.survives))?;
                effect.escapes = self.dag.simplify(&condition.ite(&effect.escapes, other.escapes))?;
            } else {
                statement.blocks().iter().try_for_each(|block| deeper(|| self.run(block, effect)))?;
            }
        }
        Ok(())
    }

    /// A Boolean assertion or assumption.
    fn cut(&mut self, statement: &Stmt, direction: Direction, e: &Expr, effect: &mut Effect) -> Result<()> {
        let is_assertion = matches!(statement.action, Action::Assert(..));
        let e = if is_assertion { self.assertion(statement, direction, e)? } else { e.clone() };
        let passes = direction.pick(e.ge(Expr::infinity()), e.le(0));
        let passes = effect.values.apply(self.dag, &passes)?;
        if is_assertion == (direction == Direction::Lower) && self.reading != Reading::Worst {
            effect.survives = self.dag.simplify(&effect.survives.and(effect.escapes.or(passes)))?;
        } else {
            effect.escapes = self.dag.simplify(&effect.escapes.or(!passes))?;
        }
        Ok(())
    }
}
