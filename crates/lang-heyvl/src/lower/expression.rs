use certes_expectation::{Expr, Op};
use certes_syntax::{Diagnostic, Span, with_stack};

use super::Lowering;
use super::statement::DISTRIBUTIONS;
use crate::ast::{self, ExprKind};
use crate::{Result, error};

/// Each with its number of arguments. A declaration of the same name hides one.
const BUILTINS: [(&str, Op, usize); 4] =
    [("ite", Op::Ite, 3), ("len", Op::Len, 1), ("select", Op::Select, 2), ("store", Op::Store, 3)];

impl Lowering<'_> {
    pub(super) fn expr(&mut self, written: &ast::Expr) -> Result<Expr> {
        let expr = with_stack(|| self.unchecked(written))?;
        self.checked(expr, written.span)
    }

    pub(super) fn exprs(&mut self, written: &[ast::Expr]) -> Result<Vec<Expr>> {
        written.iter().map(|expr| self.expr(expr)).collect()
    }

    fn checked(&self, expr: Expr, span: Span) -> Result<Expr> {
        expr.ty().err().map_or(Ok(expr), |fault| error(self.source, span, fault.to_string()))
    }

    pub(super) fn wrong_count<T>(&self, name: Span, wanted: &str, given: usize) -> Result<T> {
        let plural = if wanted == "1" { "" } else { "s" };
        error(
            self.source,
            name,
            format!("`{}` takes {wanted} argument{plural}, not {given}", self.text(name)),
        )
    }

    /// The name that an argument introduces.
    pub(super) fn new_name(&self, argument: &ast::Expr) -> Result<Span> {
        if let ExprKind::Name = argument.kind {
            Ok(argument.span)
        } else {
            error(self.source, argument.span, "expected a new name")
        }
    }

    fn unchecked(&mut self, written: &ast::Expr) -> Result<Expr> {
        match &written.kind {
            ExprKind::Literal(literal) => Ok(literal.clone()),
            ExprKind::Text => {
                error(self.source, written.span, "a string can only be the message of an annotation")
            }
            ExprKind::Name => Ok(self.var(written.span)?.expr()),
            ExprKind::Call(name, arguments) => self.call(*name, arguments),
            ExprKind::Prefix(op, operand) => Ok(Expr::apply(*op, [self.expr(operand)?])),
            ExprKind::Parenthesised(inner) => self.expr(inner),
            ExprKind::Chain(first, rest) => rest.iter().try_fold(self.expr(first)?, |left, (op, right)| {
                let applied = Expr::apply(*op, [left, self.expr(right)?]);
                self.checked(applied, first.span.to(right.span))
            }),
            ExprKind::Quantified { quantifier, vars, triggers, body } => self.scoped(|this| {
                let vars = this.declare_each(vars)?;
                let quantified = Expr::bind(*quantifier, &vars, this.expr(body)?);
                triggers
                    .iter()
                    .try_fold(quantified, |quantified, terms| Ok(quantified.triggered_by(this.exprs(terms)?)))
            }),
        }
    }

    fn call(&mut self, name: Span, arguments: &[ast::Expr]) -> Result<Expr> {
        let text = self.text(name);
        let declared = self.callables.get(text).cloned();
        if let Some((declared, Some(function))) = declared {
            self.outline.refer(name, declared);
            return Ok(function.call(self.exprs(arguments)?));
        }
        if declared.is_some() || DISTRIBUTIONS.contains(&text) {
            return error(
                self.source,
                name,
                format!("`{text}` can only be the whole right side of an assignment"),
            );
        }
        match (text, arguments, BUILTINS.iter().find(|builtin| builtin.0 == text)) {
            ("let", [var, value, body], _) => {
                let (var, value) = (self.new_name(var)?, self.expr(value)?);
                let ty = value.ty().cloned().or_else(|fault| error(self.source, name, fault.to_string()))?;
                self.scoped(|this| Ok(Expr::let_in(&this.declare(var, ty)?, value, this.expr(body)?)))
            }
            ("let", ..) => self.wrong_count(name, "3", arguments.len()),
            (_, _, Some(&(_, op, count))) if count == arguments.len() => {
                Ok(Expr::apply(op, self.exprs(arguments)?))
            }
            (_, _, Some((.., count))) => self.wrong_count(name, &count.to_string(), arguments.len()),
            (_, _, None) => {
                let known = self
                    .callables
                    .keys()
                    .copied()
                    .chain(BUILTINS.map(|builtin| builtin.0))
                    .chain(DISTRIBUTIONS);
                let unknown = Diagnostic::error(format!("unknown function or procedure `{text}`"));
                Err(unknown.at(self.source, name).suggest(text, known))
            }
        }
    }

    /// The value of an integer literal.
    pub(super) fn count<N: std::str::FromStr>(&self, argument: &ast::Expr) -> Result<N> {
        let text = self.text(argument.span);
        match &argument.kind {
            ExprKind::Parenthesised(inner) => with_stack(|| self.count(inner)),
            _ if !text.bytes().all(|byte| byte.is_ascii_digit()) => {
                error(self.source, argument.span, "expected an integer literal")
            }
            _ => text.parse().or_else(|_| {
                let bits = 8 * size_of::<N>();
                error(
                    self.source,
                    argument.span,
                    format!("this number is too large: the limit here is {bits} bits"),
                )
            }),
        }
    }
}
