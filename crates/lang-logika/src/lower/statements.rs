//! Declarations, assignments and loops.

use certes_syntax::Span;
use certes_vcgen::{Expr, Loop, Op, Stmt, Var};

use super::Unlisted;
use super::scope::Binding;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Form, Name, Node, Parameter};
use crate::completion::Written;
use crate::contract::{clauses, variables};
use crate::types::Ty;

/// The variable at the bottom of `a(i)(j)`.
pub(super) fn root_of(mut place: &Expr) -> Option<&Var> {
    while let Some((Op::Index, [base, _])) = place.as_operation() {
        place = base;
    }
    place.as_var()
}

impl<'a> Lowerer<'_, 'a> {
    /// The value and the type of a declaration.
    pub(super) fn initial_value(
        &mut self,
        variable: &Parameter<'a>,
        value: &Node<'a>,
    ) -> Result<(Var, Typed)> {
        let value = match &variable.ty {
            Some(ty) => self.typed(value, &self.value_type(ty)?)?,
            None => self.operand(value, None)?,
        };
        Ok((Var::new(variable.name.text, value.ty.lowered()), value))
    }

    pub(super) fn initialise(
        &mut self,
        variable: &Parameter<'a>,
        is_var: bool,
        value: &Node<'a>,
        span: Span,
    ) -> Result<Binding> {
        let fits = |ty: &Ty| variable.ty.is_none() || self.parameter_type(variable).as_ref() == Ok(ty);
        let any = match (&variable.ty, value.as_name()) {
            (Some(ty), Some(Name { text: "$", .. })) if variable.is_ghost => Some(self.value_type(ty)?),
            _ => self.free_choice(value).filter(fits),
        };
        let (var, ty) = if let Some(ty) = any {
            let var = Var::new(variable.name.text, ty.lowered());
            self.emit(Stmt::declare_any(&var).at(span));
            (var, ty)
        } else {
            let (var, value) = self.initial_value(variable, value)?;
            self.emit(Stmt::declare(&var, value.expr).at(span));
            (var, value.ty)
        };
        self.ghost_variables.extend((variable.is_ghost || self.frame.in_ghost_code).then(|| var.clone()));
        self.start_history(variable.name.text, &var.expr());
        Ok(Binding { is_var, ..Binding::new(variable.name, &var, ty) })
    }

    pub(super) fn assign(&mut self, target: &Node<'a>, value: &Node<'a>, span: Span) -> Result<()> {
        let Some(name) =
            target.root().filter(|name| self.find(name.text).is_some() || target.as_name().is_some())
        else {
            self.operand(target, None)?;
            return self.unsupported(target.span, "assigning to anything but a variable or its elements");
        };
        let binding = self.lookup(name)?;
        let (place, value) = match &*target.form {
            Form::Apply(base, arguments) => {
                let base = self.operand(base, None)?;
                let ty = base.ty.clone();
                let (Some(sequence), [index], true) =
                    (ty.as_sequence(), &arguments[..], binding.ty.is_mutable() && ty.is_mutable())
                else {
                    return self
                        .error(target.span, format!("an element of {} cannot be assigned to", base.ty));
                };
                let mut parts =
                    [base, self.index(&index.value, &sequence.index)?, self.typed(value, &sequence.element)?];
                self.pin(&mut parts, span)?;
                let [base, index, value] = parts.map(|part| part.expr);
                (base.get(index).at(target.span), value)
            }
            _ if binding.is_var => (binding.value.clone(), self.typed(value, &binding.ty)?.expr),
            _ => {
                return self.error(
                    name.span,
                    format!("`{}` is not a `var`, so it cannot be assigned to", name.text),
                );
            }
        };
        let Some(var) = root_of(&place).filter(|var| Some(*var) == binding.value.as_var()).cloned() else {
            return self.unsupported(target.span, "assigning to an element of an updated copy");
        };
        if self.frame.read_only.contains(&var) {
            return self.error(span, format!("a `@pure` method cannot write `{}`", name.text));
        }
        self.write(&[var], [Stmt::assign(place, value).at(span)], span)
    }

    /// The variables that these names of a `Modifies` clause stand for, apart from those that cannot change.
    pub(super) fn writable(&mut self, names: &[Name<'a>]) -> Result<Vec<Var>> {
        let mut vars = Vec::new();
        for &name in names {
            let binding = self.lookup(name)?;
            let can_change = |var: &&Var| {
                (binding.is_var || binding.ty.is_mutable()) && !self.frame.read_only.contains(var)
            };
            vars.extend(binding.value.as_var().filter(can_change).cloned());
        }
        Ok(vars)
    }

    pub(super) fn looping(&mut self, condition: &Node<'a>, body: &Node<'a>, span: Span) -> Result<()> {
        let statements = body.statements();
        let invariant = statements.first().and_then(|first| first.arguments_of("Invariant"));
        let (mut listed, mut claims) = (None::<Vec<Var>>, Vec::new());
        let mut written = invariant.map_or(Written::Nothing(body.span), |parts| {
            Written::Clauses(statements[0].span, !parts.is_empty())
        });
        for part in clauses(invariant.unwrap_or_default()) {
            match part.arguments_of("Modifies") {
                Some(names) => {
                    written = Written::Modifies(part.span);
                    listed.get_or_insert_default().extend(self.writable(&variables(self.source, names)?)?)
                }
                None => claims.push(part),
            }
        }
        // In Logika an absent `Modifies` is empty, unless it unrolls the loop.
        let is_unrolled = listed.is_none() && self.options.interprocedural.is_some();
        if !is_unrolled {
            self.remarks.loops.push((span, written));
            listed = listed.or_else(|| (self.unlisted == Unlisted::Nothing).then(Vec::new));
        }
        let ghosts = self.frame.history.enter_loop(listed.as_deref());
        let (claims, returns) = (self.claims(&claims)?, self.frame.returns);
        let (setup, guard) = self.capture(|this| this.typed(condition, &Ty::Bool))?;
        let rest: Vec<_> = statements[usize::from(invariant.is_some())..].iter().collect();
        let (body, _) = self.capture(|this| this.scoped(|this| this.sequence(&rest, Some(&Ty::Unit))))?;
        let looping = claims.into_iter().fold(Loop::new(guard.expr).before_guard(setup), Loop::invariant);
        // A `return` writes the result, which no `Modifies` lists.
        let result =
            self.frame.result.iter().map(|(result, _)| result).filter(|_| self.frame.returns > returns);
        let looping = match listed {
            Some(listed) => looping.modifies(listed.iter().chain(&ghosts).chain(result)),
            None if is_unrolled => looping.unrolled(self.options.loop_bound),
            None => looping,
        };
        self.emit(looping.body(body).at(span));
        Ok(())
    }

    pub(super) fn leave(&mut self, value: Option<&Node<'a>>, span: Span) -> Result<()> {
        self.refuse_in_ghost_code(span, "`return`")?;
        match (self.frame.result.clone(), value) {
            _ if self.frame.role.is_none() => return self.error(span, "`return` is outside any method"),
            (Some((result, ty)), Some(value)) => {
                let value = self.typed(value, &ty)?;
                self.emit(Stmt::assign(&result, value.expr).at(span));
            }
            (Some((_, ty)), None) => return self.error(span, format!("this method returns a {ty}")),
            (None, Some(value)) => self.typed(value, &Ty::Unit).map(drop)?,
            (None, None) => {}
        }
        self.frame.returns += 1;
        self.emit(Stmt::return_now().at(span));
        Ok(())
    }
}
