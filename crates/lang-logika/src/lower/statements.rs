//! Declarations, assignments and `return`.

use certes_syntax::Span;
use certes_vcgen::{Expr, Op, Stmt, Var};

use super::scope::Binding;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Form, Name, Node, Parameter};
use crate::types::Ty;

/// The variable at the bottom of `a(i).b(j)`.
pub(super) fn root_of(mut place: &Expr) -> Option<&Var> {
    while let Some((Op::Index | Op::Field(_), [base, ..])) = place.as_operation() {
        place = base;
    }
    place.as_var()
}

impl<'a> Lowerer<'_, 'a> {
    /// The value and the type of a declaration.
    pub(super) fn initial_value(
        &mut self,
        variable: &Parameter<'a>,
        node: &Node<'a>,
    ) -> Result<(Var, Typed)> {
        let value = match &variable.ty {
            Some(ty) => self.typed(node, &self.value_type(ty)?)?,
            None => self.operand(node, None)?,
        };
        self.check_stored(node, &value.ty)?;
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
            for clause in self.invariant_clauses(&var.expr(), &ty, span)? {
                self.emit(Stmt::assume(clause).at(span));
            }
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
            return self.unsupported(target.span, "assigning to anything but a variable or its parts");
        };
        let binding = self.lookup(name)?;
        let mut is_ghost = false;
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
                let mut parts = [
                    base,
                    self.index(&index.value, &sequence.index)?,
                    self.stored(value, &sequence.element)?,
                ];
                self.pin(&mut parts, span)?;
                let [base, index, value] = parts.map(|part| part.expr);
                (base.get(index).at(target.span), value)
            }
            Form::Select(owner, member) => {
                let owner = self.operand(owner, None)?;
                let ty = match self.field(&owner, member.text)? {
                    Some((field, Some(declared))) if declared.is_var && binding.ty.is_mutable() => {
                        is_ghost = declared.parameter.is_ghost;
                        field.ty
                    }
                    _ => {
                        return self
                            .error(member.span, format!("`{}` is not a `var` of {}", member.text, owner.ty));
                    }
                };
                let mut parts = [owner, self.stored(value, &ty)?];
                self.pin(&mut parts, span)?;
                let [owner, value] = parts.map(|part| part.expr);
                (owner.field(member.text).at(target.span), value)
            }
            _ if binding.is_var => (binding.value.clone(), self.stored(value, &binding.ty)?.expr),
            _ => {
                return self.error(
                    name.span,
                    format!("`{}` is not a `var`, so it cannot be assigned to", name.text),
                );
            }
        };
        let Some(var) = root_of(&place).filter(|var| Some(*var) == binding.value.as_var()).cloned() else {
            return self.unsupported(target.span, "assigning to a part of a copy or of a result");
        };
        if self.frame.read_only.contains(&var) {
            return self.error(span, format!("a `@pure` method cannot write `{}`", name.text));
        }
        let is_whole = place.as_var().is_some();
        if !is_ghost {
            self.refuse_real_in_ghost_code(std::slice::from_ref(&var), span)?;
        }
        self.note_written(&place, &[]);
        self.write(std::slice::from_ref(&var), [Stmt::assign(place, value).at(span)], span)?;
        if is_whole { Ok(()) } else { self.require_invariants_again(&var, span) }
    }

    pub(super) fn leave(&mut self, value: Option<&Node<'a>>, span: Span) -> Result<()> {
        self.refuse_in_ghost_code(span, "`return`")?;
        match (self.frame.result.clone(), value) {
            _ if self.frame.role.is_none() => return self.error(span, "`return` is outside any method"),
            (Some((result, ty)), Some(value)) => {
                let value = self.stored(value, &ty)?;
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
