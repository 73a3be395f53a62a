//! Termination by the measures that are given.

use super::{Check, Executor};
use crate::conditions::ledger::Scope;
use crate::error::Result;
use crate::program::Item;
use crate::{Expr, Kind, Span, Type, Var};

/// A measure, with what its variables stand for.
type Reading<'a> = (&'a [Expr], &'a Scope);

impl Executor<'_> {
    /// Whether a call from the running code can lead back to it.
    pub(super) fn recurses(&self, callee: Item) -> bool {
        let analysis = self.program.analysis();
        self.running.is_some_and(|running| analysis[running].component == analysis[callee].component)
    }

    /// Requires one reading to be lexicographically below another, at a part that was not negative.
    pub(super) fn lowers(
        &mut self,
        before: Reading<'_>,
        after: Reading<'_>,
        call: Option<&Expr>,
        span: Option<Span>,
    ) -> Result<()> {
        let mut scope = Scope::default();
        let mut condition = None;
        for (earlier, later) in before.0.iter().zip(after.0).rev() {
            let alike = earlier.checked_ty() == later.checked_ty()
                && matches!(later.checked_ty(), Type::Machine { .. });
            let mut read = |part: &Expr, from: &Scope| -> Result<Var> {
                let part = if alike { part.clone() } else { part.cast(Type::Int) };
                let var = Var::new("measure", part.checked_ty().clone());
                scope.now.insert_mut(var.id(), self.define("measure", &part, from)?);
                Ok(var)
            };
            let was = read(earlier, before.1)?;
            let is = read(later, after.1)?;
            let here = is.lt(&was).and(was.ge(0));
            condition = Some(condition.map_or(here.clone(), |rest| here.or(is.equals(&was).and(rest))));
        }
        let Some(condition) = condition else { return Ok(()) };
        self.check(
            Check { span, expr: call, ..Check::new(Kind::Termination, &before.0[0]) },
            &condition,
            &scope,
        )
    }
}
