//! Blocks, branches and the order of evaluation.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{Expr, Op, Stmt, Var};

use super::scope::Binding;
use super::statements::root_of;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Form, Node};
use crate::types::Ty;

/// The statements of a branch or a block, and its value after them.
pub(super) type Arm = (Vec<Stmt>, Typed);

/// Lowers one side of a branch, given what is known of its type.
type Side<'f, L> = &'f dyn Fn(&mut L, Option<&Ty>) -> Result<Arm>;

/// Whether a branch ends in `halt`.
pub(super) fn halts(node: &Node<'_>) -> bool {
    node.statements().last().is_some_and(|last| last.arguments_of("halt").is_some())
}

impl<'a> Lowerer<'_, 'a> {
    /// A variable for an intermediate value, named after its text.
    pub(super) fn temporary(&self, span: Span, ty: &Ty) -> Var {
        const MAX_NAME_LENGTH: usize = 40;
        let text = self.source.slice(span);
        let name = text[..text.floor_char_boundary(MAX_NAME_LENGTH)].lines().next().unwrap_or_default();
        Var::new(format!("‹{name}{}›", if name.len() < text.len() { "…" } else { "" }), ty.lowered())
    }

    /// Evaluates each operand before the statements that later ones emitted.
    pub(super) fn pin(&mut self, operands: &mut [Typed], span: Span) -> Result<()> {
        let (emitted, writes) = (self.frame.emitted.len(), self.frame.writes);
        for operand in operands.iter_mut().rev().filter(|operand| operand.emitted < emitted) {
            let (expr, is_stale) = (&operand.expr, operand.writes < writes);
            // A mutable value is a reference, which sees later writes unless its name is rebound.
            let is_reference = operand.ty.is_mutable() && root_of(expr).is_some();
            let is_fixed = |var: &Var| self.find(var.name()).is_some_and(|binding| !binding.is_var);
            // What a branch or a call gives may be a reference too.
            let is_new = expr.as_literal().is_some()
                || matches!(
                    expr.as_operation(),
                    Some((
                        Op::Seq(_)
                            | Op::Repeat
                            | Op::Concat
                            | Op::Update
                            | Op::Construct(..)
                            | Op::WithField(_),
                        _
                    ))
                );
            if operand.ty.is_mutable() && is_stale && !is_new && !expr.as_var().is_some_and(is_fixed) {
                return self
                    .unsupported(span, "a write between the evaluation of a mutable operand and its use");
            }
            if expr.as_literal().is_some() || (expr.as_var().is_some() && (is_reference || !is_stale)) {
                continue;
            }
            let temporary = self.temporary(expr.span().unwrap_or(span), &operand.ty);
            self.frame.emitted.insert(operand.emitted, Stmt::declare(&temporary, expr));
            if !is_reference {
                operand.expr = temporary.expr();
            }
        }
        Ok(())
    }

    /// Evaluates something for its effects and its obligations. Gives `Unit`, or `Never` if it does not end.
    pub(super) fn effect(&mut self, node: &Node<'a>) -> Result<Typed> {
        let value = self.expression(node, Some(&Ty::Unit))?;
        Ok(self.discard(value, node.span))
    }

    pub(super) fn discard(&mut self, value: Typed, span: Span) -> Typed {
        if !value.ty.has_values() {
            return value;
        }
        if value.expr.as_var().is_none() && value.expr.as_literal().is_none() {
            self.emit(Stmt::block([Stmt::declare(&self.temporary(span, &value.ty), value.expr).at(span)]));
        }
        self.unit()
    }

    /// Statements in the present scope, of which the last gives the value.
    pub(super) fn sequence(&mut self, statements: &[&Node<'a>], expected: Option<&Ty>) -> Result<Typed> {
        let Some((last, before)) = statements.split_last() else { return Ok(self.unit()) };
        let mut ends = false;
        for statement in before {
            ends |= self.effect(statement)?.ty == Ty::Never;
        }
        let value =
            if expected == Some(&Ty::Unit) { self.effect(last)? } else { self.expression(last, expected)? };
        Ok(if ends { self.value(true, Ty::Never) } else { value })
    }

    pub(super) fn arm(&mut self, node: &Node<'a>, expected: Option<&Ty>) -> Result<Arm> {
        let statements: Vec<_> = node.statements().iter().collect();
        self.capture(|this| {
            this.scoped(|this| match this.frame.in_specification {
                true => this.bindings(&statements, expected, node.span),
                false => this.sequence(&statements, expected),
            })
        })
    }

    /// A block in a specification: `val`s, and then its value.
    fn bindings(&mut self, statements: &[&Node<'a>], expected: Option<&Ty>, span: Span) -> Result<Typed> {
        let Some((last, before)) = statements.split_last() else {
            return self.error(span, "this block has no value");
        };
        let mut bound = Vec::new();
        for statement in before {
            let Form::Declare { variable, is_var: false, value } = &*statement.form else {
                return self.unsupported(
                    statement.span,
                    "a statement other than `val` in a specification or a function",
                );
            };
            let (var, value) = self.initial_value(variable, value)?;
            self.bind(variable.name, Binding::new(variable.name, &var, value.ty))?;
            bound.push((var, value.expr));
        }
        let body = self.expression(last, expected)?;
        Ok(Typed {
            expr: bound.iter().rev().fold(body.expr, |body, (var, value)| Expr::let_in(var, value, body)),
            ..body
        })
    }

    pub(super) fn block(&mut self, node: &Node<'a>, expected: Option<&Ty>) -> Result<Typed> {
        let arm = self.arm(node, expected)?;
        Ok(self.close(arm, node.span))
    }

    /// Does work where some variables have values: by declarations in code, and by `let` in a specification.
    pub(super) fn with_bound(
        &mut self,
        bound: Vec<(Var, Expr)>,
        work: impl FnOnce(&mut Self) -> Result<Typed>,
    ) -> Result<Arm> {
        self.capture(|this| {
            if this.frame.in_specification {
                let body = work(this)?;
                let expr = bound.iter().rfold(body.expr, |body, (var, value)| Expr::let_in(var, value, body));
                return Ok(Typed { expr, ..body });
            }
            for (var, value) in bound {
                let declaration = value.span().into_iter().fold(Stmt::declare(&var, value.clone()), Stmt::at);
                this.emit(declaration);
            }
            work(this)
        })
    }

    /// Emits an arm as a scope of its own, and gives its value.
    pub(super) fn close(&mut self, (statements, value): Arm, span: Span) -> Typed {
        if statements.is_empty() {
            return self.value(value.expr, value.ty);
        }
        let (result, ty) = (self.result_for(&value.ty, span), value.ty.clone());
        self.emit(Stmt::block(finish((statements, value), result.as_ref())));
        self.value(result.map_or(true.into(), |result| result.expr()), ty)
    }

    fn result_for(&mut self, ty: &Ty, span: Span) -> Option<Var> {
        let result = ty.has_values().then(|| self.temporary(span, ty))?;
        self.emit(Stmt::declare_any(&result));
        Some(result)
    }

    pub(super) fn branch(
        &mut self,
        node: &Node<'a>,
        condition: &Node<'a>,
        arms: (&Node<'a>, Option<&Node<'a>>),
        expected: Option<&Ty>,
    ) -> Result<Typed> {
        let test = self.typed(condition, &Ty::Bool)?.expr;
        let then = |this: &mut Self, expected: Option<&Ty>| this.arm(arms.0, expected);
        let otherwise = |this: &mut Self, expected: Option<&Ty>| match arms.1 {
            Some(otherwise) => this.arm(otherwise, expected),
            None => Ok((Vec::new(), this.unit())),
        };
        let expected = if arms.1.is_some() { expected } else { Some(&Ty::Unit) };
        self.fork(test, [&then, &otherwise], halts(arms.0), expected, node.span)
    }

    /// A branch with a side for a test that holds, and one for a test that does not. A side that halts takes its type
    /// from the other, so `first_halts` has that one lowered first.
    pub(super) fn fork(
        &mut self,
        test: Expr,
        mut sides: [Side<'_, Self>; 2],
        first_halts: bool,
        expected: Option<&Ty>,
        span: Span,
    ) -> Result<Typed> {
        sides.rotate_left(usize::from(first_halts));
        let before = self.frame.history.clone();
        let mut first = with_stack(|| sides[0](self, expected))?;
        let after_first = std::mem::replace(&mut self.frame.history, before);
        let known = expected.or(Some(&first.1.ty).filter(|ty| ty.has_values()));
        let mut second = with_stack(|| sides[1](self, known))?;
        match (&first.1.ty, &second.1.ty) {
            (Ty::Never, _) => {}
            (_, Ty::Never) => self.frame.history = after_first,
            (one, other) => {
                let Some(ty) = self.join(one, other, expected, span)? else {
                    return self.error(span, format!("one branch gives {one}, and the other {other}"));
                };
                first.1 = self.conform(first.1, &ty, span)?;
                second.1 = self.conform(second.1, &ty, span)?;
                self.frame.history.join(&after_first);
            }
        }
        let (then, otherwise) = if first_halts { (second, first) } else { (first, second) };
        Ok(self.choose(test, then, otherwise, span))
    }

    pub(super) fn choose(&mut self, test: Expr, then: Arm, otherwise: Arm, span: Span) -> Typed {
        let ty = if then.1.ty == Ty::Never { &otherwise.1.ty } else { &then.1.ty }.clone();
        if then.0.is_empty() && otherwise.0.is_empty() && ty.has_values() {
            return self.value(test.ite(then.1.expr, otherwise.1.expr), ty);
        }
        let result = self.result_for(&ty, span);
        self.emit(
            Stmt::if_else(test, finish(then, result.as_ref()), finish(otherwise, result.as_ref())).at(span),
        );
        self.value(result.map_or(true.into(), |result| result.expr()), ty)
    }
}

fn finish((mut statements, value): Arm, result: Option<&Var>) -> Vec<Stmt> {
    statements
        .extend(result.filter(|_| value.ty.has_values()).map(|result| Stmt::assign(result, value.expr)));
    statements
}
