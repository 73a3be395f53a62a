//! The standard functions.

use certes_controller::{BigRational, BuildError, Expr, Op, Type};
use certes_syntax::Cursor;

use super::operand::{Form, Operand};
use super::{Parsed, Parser};
use crate::lexer::Token;
use crate::names::elementary;

/// The types in `TO_INT` or `REAL_TO_INT`.
fn conversion(name: &str) -> Option<(Option<Type>, Type)> {
    match name.split_once("TO_")? {
        ("", to) => Some((None, elementary(to)?)),
        (from, to) => Some((Some(elementary(from.strip_suffix('_')?)?), elementary(to)?)),
    }
}

fn fraction(top: i32, bottom: i32) -> Expr {
    BigRational::new(top.into(), bottom.into()).into()
}

/// A real becomes the nearest integer, and at a half the one further from zero.
fn convert(value: &Expr, to: &Type) -> Result<Expr, BuildError> {
    match (value.ty(), to) {
        (Type::Int(_) | Type::Real, Type::Bool) => {
            value.with(Op::Ne, Expr::literal(value.ty().default_value(), value.ty())?)
        }
        (Type::Real, Type::Int(_)) => {
            let half =
                Expr::apply(Op::Ite, [value.with(Op::Lt, fraction(0, 1))?, fraction(-1, 2), fraction(1, 2)])?;
            value.with(Op::Add, half)?.convert(to)
        }
        _ => value.convert(to),
    }
}

impl Parser<'_> {
    /// Reads the arguments, unless there is no such function.
    pub(super) fn builtin(&mut self, name: Token<'_>) -> Parsed<Option<Form>> {
        let title = name.text.to_uppercase();
        let counts = match title.as_str() {
            "MIN" | "MAX" => 2..=usize::MAX,
            "SHL" | "SHR" => 2..=2,
            "LIMIT" | "SEL" => 3..=3,
            "ABS" | "TRUNC" | "SECONDS" => 1..=1,
            "SQRT" | "LN" | "LOG" | "EXP" | "EXPT" | "SIN" | "COS" | "TAN" | "ASIN" | "ACOS" | "ATAN"
            | "ROL" | "ROR" | "MUX" => {
                return Err(self
                    .unsupported(&format!("{title} is"))
                    .with_help("write it as a FUNCTION, or an EXTERN one with a contract"));
            }
            _ if conversion(&title).is_some() => 1..=1,
            _ => return Ok(None),
        };
        self.expect("(")?;
        let outer = self.wanted.clone();
        self.wanted = conversion(&title).map_or(outer.clone(), |(from, _)| from);
        let arguments = self.separated(Self::expression)?;
        self.expect(")")?;
        let span = name.span.to(self.last);
        if !counts.contains(&arguments.len()) {
            return Err(self.error(span, format!("{title} takes {} arguments", counts.start())));
        }
        let found = self.applied(&title, arguments, span);
        self.wanted = outer;
        found.map(Some)
    }

    fn applied(&self, title: &str, mut arguments: Vec<Operand>, span: certes_syntax::Span) -> Parsed<Form> {
        let only = |ty: &Type| self.coerced(&arguments[0], ty);
        let typed = |built| self.built(span, built).map(Form::Typed);
        let op = match title {
            "TRUNC" => return typed(only(&Type::Real)?.convert(&Type::DINT)),
            "SECONDS" => {
                return typed(
                    only(&Type::DINT)?
                        .convert(&Type::Real)
                        .and_then(|time| time.with(Op::Div, fraction(1000, 1))),
                );
            }
            _ if let Some((from, to)) = conversion(title) => {
                let value = from.map_or_else(|| self.settled(&arguments[0]), |from| only(&from))?;
                let value = if *value.ty() == Type::Real { self.repeatable(value, span)? } else { value };
                return typed(convert(&value, &to));
            }
            "MIN" | "MAX" | "LIMIT" => {
                // Widened together, so that the order of the arguments does not matter.
                if arguments.iter().any(|argument| matches!(argument.form, Form::Typed(_))) {
                    let alike = self.alike(&arguments)?;
                    arguments
                        .iter_mut()
                        .zip(alike)
                        .for_each(|(argument, expr)| argument.form = Form::Typed(expr));
                }
                let op = |position| {
                    if title == "MAX" || (title, position) == ("LIMIT", 0) { Op::Max } else { Op::Min }
                };
                let first = arguments.remove(0);
                let all = arguments.into_iter().enumerate().try_fold(first, |all, (position, next)| {
                    self.operation(op(position), &[all, next], span)
                });
                return all.map(|all| all.form);
            }
            "SEL" => {
                arguments.swap(1, 2);
                Op::Ite
            }
            "SHL" => Op::Shl,
            "SHR" => Op::Shr,
            _ => Op::Abs,
        };
        self.operation(op, &arguments, span).map(|operand| operand.form)
    }
}
