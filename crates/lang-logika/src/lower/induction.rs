//! `(x: @induct) match { … }` in a lemma. Each case calls the lemma on the parts of `x`, which is shown to end like any
//! other recursion.

use certes_syntax::Span;
use certes_vcgen::{Expr, Stmt, Var};

use super::Lowerer;
use super::items::conjunction;
use crate::Result;
use crate::contract::Contract;

impl Lowerer<'_, '_> {
    /// Makes the lemma known for a part of the subject, if that meets its preconditions.
    pub(super) fn hypothesis(&mut self, subject: &Expr, part: &Expr, span: Span) -> Result<()> {
        let is_subject = |var: &Var| subject.as_var() == Some(var);
        let lemma = self.frame.instance.map(|at| (at, self.instances[at].clone())).filter(|(_, instance)| {
            instance.def.is_lemma() && instance.function.parameters().iter().any(is_subject)
        });
        let Some((at, instance)) = lemma.filter(|_| !self.frame.in_specification) else {
            self.fall_short(span, "`@induct` on anything but a parameter of a lemma");
            return Ok(());
        };
        let value = |var: &Var| if is_subject(var) { part.clone() } else { var.expr() };
        let values: Vec<_> = instance.function.parameters().iter().map(value).collect();
        let preconditions =
            self.preconditions_at(&instance, &Contract::of(self.source, instance.def)?, &values)?;
        let (call, ()) = self.capture(|this| this.call_method(at, values, None, span))?;
        self.emit(match conjunction(preconditions) {
            Some(preconditions) => Stmt::if_then(preconditions, call),
            None => Stmt::block(call),
        });
        Ok(())
    }
}
