//! The invariants of classes.
//!
//! None is assumed. Each is required of the values that code makes or changes, and travels in the contracts of methods
//! and the invariants of loops.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{Clause, Expr, Function, Stmt, Type, Var};

use super::Lowerer;
use super::items::conjunction;
use crate::Result;
use crate::ast::{Class, THIS};
use crate::types::{Family, Ty, tuple_field};

fn labelled(conditions: Vec<Expr>, span: Span) -> Vec<Clause> {
    conditions.into_iter().map(|condition| Clause::labelled("class invariant", condition.at(span))).collect()
}

impl<'a> Lowerer<'_, 'a> {
    /// What is evaluated when a value is made would see the variables of that moment, which we do not keep.
    pub(super) fn check_class_functions(&self, class: &Class<'a>) -> Result<()> {
        for name in class.functions() {
            if let Some(variable) = self.outline.variables_of(name).first() {
                let what = format!(
                    "an invariant or a field's first value that depends on the variable `{variable}`"
                );
                return self.unsupported(self.outline.defs[name].0.name.span, what);
            }
        }
        Ok(())
    }

    /// An invariant or an initialiser, at the type arguments of its class.
    pub(super) fn class_function(&mut self, name: &str, ty: &Ty, span: Span) -> Result<Function> {
        let at = self.instance(self.outline.defs[name].0, ty.parts().into_iter().cloned().collect(), span)?;
        Ok(self.instances[at].function.clone())
    }

    /// The invariants that the class of a value declares or inherits.
    fn own_invariants(&mut self, value: &Expr, ty: &Ty, span: Span) -> Result<Vec<Expr>> {
        let Ty::Data(data) = ty else { return Ok(Vec::new()) };
        let catalog = self.catalog;
        let mut conditions = Vec::new();
        for class in catalog.lineage(&data.class).filter_map(|name| catalog.class(name)) {
            for name in &class.invariants {
                let receiver =
                    self.convert(value, ty, &catalog.relative(data, class.name.text, span)?, span)?;
                conditions.push(self.class_function(name, ty, span)?.call([receiver]));
            }
        }
        Ok(conditions)
    }

    /// That a value and all its parts meet their invariants.
    pub(super) fn invariants(&mut self, value: &Expr, ty: &Ty, span: Span) -> Result<Vec<Expr>> {
        let mut conditions = Vec::new();
        let mut of = |value: &Expr, ty: &Ty| with_stack(|| self.invariants(value, ty, span));
        match ty {
            _ if !ty.has_invariants() => {}
            Ty::Tuple(parts) => {
                for (at, part) in parts.iter().enumerate() {
                    conditions.extend(of(&value.field(&tuple_field(at)), part)?);
                }
            }
            Ty::Sequence(sequence) => {
                let at = Var::new("index", Type::Int);
                let each = conjunction(of(&value.get(&at), &sequence.element)?);
                conditions.extend(each.map(|each| Expr::forall_in(&at, 0, value.length(), each)));
            }
            Ty::Data(data) if data.family == Family::Trait => {
                for class in self.catalog.leaves(&data.class) {
                    let leaf = self.catalog.relative(data, class.name.text, span)?;
                    let narrowed = self.convert(value, ty, &leaf, span)?;
                    let own = conjunction(self.invariants(&narrowed, &leaf, span)?);
                    conditions.extend(own.map(|own| value.is(class.name.text).implies(own)));
                }
            }
            Ty::Data(data) => {
                for (field, ty) in self.catalog.fields(&data.class, &data.arguments)? {
                    let part = value.field(field.parameter.name.text);
                    conditions.extend(with_stack(|| self.invariants(&part, &ty, span))?);
                }
                conditions.extend(self.own_invariants(value, ty, span)?);
            }
            _ => {}
        }
        Ok(conditions)
    }

    /// The invariants of a variable, as clauses of a contract or a loop. A `@helper` is exempt from those of `this`.
    pub(super) fn invariant_clauses(&mut self, value: &Expr, ty: &Ty, span: Span) -> Result<Vec<Clause>> {
        let is_this = value.as_var().is_some_and(|var| var.name() == THIS);
        if self.frame.is_below_invariants || (self.frame.is_helper && is_this) {
            return Ok(Vec::new());
        }
        Ok(labelled(self.invariants(value, ty, span)?, span))
    }

    /// Requires them of a value whose parts are known to meet theirs.
    pub(super) fn require_own_invariants(&mut self, value: &Expr, ty: &Ty, span: Span) -> Result<()> {
        if !self.frame.in_specification {
            let conditions = self.own_invariants(value, ty, span)?;
            self.assert_all(conditions, span);
        }
        Ok(())
    }

    /// Requires them of a value that a function has made, or that has changed.
    pub(super) fn require_invariants(&mut self, value: &Expr, ty: &Ty, span: Span) -> Result<()> {
        if !self.frame.in_specification && !self.frame.is_below_invariants {
            let conditions = self.invariants(value, ty, span)?;
            self.assert_all(conditions, span);
        }
        Ok(())
    }

    /// Requires them after a write to a part of a variable. A method may break those of `this` until it returns.
    pub(super) fn require_invariants_again(&mut self, var: &Var, span: Span) -> Result<()> {
        match self
            .find(var.name())
            .filter(|binding| binding.value.as_var() == Some(var) && var.name() != THIS)
        {
            Some(binding) => self.require_invariants(&binding.value, &binding.ty, span),
            None => Ok(()),
        }
    }

    fn assert_all(&mut self, conditions: Vec<Expr>, span: Span) {
        self.frame
            .emitted
            .extend(labelled(conditions, span).into_iter().map(|clause| Stmt::assert(clause).at(span)));
    }
}
