//! SMV's built-in functions and its operations on the bits of words.

use certes_model_check::system::{Expr, Op, Type, Value};
use certes_syntax::Span;

use super::names::Scope;
use super::{Lowered, Lowering, Target};
use crate::ast::Id;

#[rustfmt::skip]
const FUNCTIONS: [(&str, usize); 14] = [
    ("abs", 1), ("bool", 1), ("floor", 1), ("signed", 1), ("sizeof", 1), ("toint", 1), ("unsigned", 1), ("word1", 1),
    ("extend", 2), ("max", 2), ("min", 2), ("resize", 2), ("swconst", 2), ("uwconst", 2),
];

/// Functions of nuXmv.
const FOREIGN: [&str; 11] =
    ["typeof", "pow", "sqrt", "exp", "ln", "sin", "cos", "tan", "asin", "acos", "atan"];

impl Lowering<'_> {
    pub(super) fn call(
        &mut self,
        function: &str,
        arguments: &[Id],
        scope: Scope,
        span: Span,
    ) -> Lowered<Expr> {
        if function == "count" {
            let zero = self.terms().integer(0);
            return arguments.iter().try_fold(zero, |sum, &argument| {
                let one =
                    self.condition(argument, scope).and_then(|holds| self.cast(holds, Type::Int, span))?;
                self.binary(Op::Add, sum, one, span)
            });
        }
        if matches!(self.target, Target::Checker(_)) {
            match (function, arguments) {
                ("prev", &[argument]) => return self.previous(argument, scope, span),
                ("prev", _) => {
                    return Err(self.places.unsupported(span, "on a model, `prev` with a first value"));
                }
                ("missing", _) => return Err(self.places.unsupported(span, "on a model, `missing`")),
                _ => {}
            }
        }
        match FUNCTIONS.iter().find(|(name, _)| *name == function) {
            Some(&(_, wanted)) if wanted == arguments.len() => self.apply(function, arguments, scope, span),
            Some((_, wanted)) => {
                Err(self.places.error(span, format!("`{function}` takes {wanted} arguments")))
            }
            None if FOREIGN.contains(&function) => {
                Err(self.places.unsupported(span, format!("`{function}`")))
            }
            None => {
                let error = self.places.error(span, format!("unknown function `{function}`"));
                Err(error.suggest(function, FUNCTIONS.iter().map(|(name, _)| *name).chain(["count", "next"])))
            }
        }
    }

    fn previous(&mut self, argument: Id, scope: Scope, span: Span) -> Lowered<Expr> {
        let value = self.single(argument, scope)?;
        let name = format!("prev({})", self.places.text(self.tree.span(argument)));
        let history = match &mut self.target {
            Target::System(system) => system.previous(&name, value),
            Target::Checker(checker) => checker.previous(&name, value),
        };
        history.map_err(|error| self.places.error(span, error.to_string()))
    }

    fn apply(&mut self, function: &str, arguments: &[Id], scope: Scope, span: Span) -> Lowered<Expr> {
        let (first, second) = (self.single(arguments[0], scope)?, arguments[arguments.len() - 1]);
        match (function, self.build(span, |terms| terms.type_of(first))?) {
            ("abs", _) => {
                let (zero, negative) = (self.zero_like(first, span)?, self.negative(first, span)?);
                self.if_less(first, zero, [negative, first], span)
            }
            ("min", _) => self
                .single(second, scope)
                .and_then(|second| self.if_less(first, second, [first, second], span)),
            ("max", _) => self
                .single(second, scope)
                .and_then(|second| self.if_less(first, second, [second, first], span)),
            ("bool", Type::Bool) => Ok(first),
            ("bool", Type::Int | Type::Word { width: 1, signed: false }) => {
                self.zero_like(first, span).and_then(|zero| self.binary(Op::Ne, first, zero, span))
            }
            ("floor", Type::Int | Type::Real) | ("toint", Type::Bool | Type::Int | Type::Word { .. }) => {
                self.cast(first, Type::Int, span)
            }
            ("word1", Type::Bool) => self.cast(first, Type::Word { width: 1, signed: false }, span),
            ("signed" | "unsigned", Type::Word { width, .. }) => {
                self.cast(first, Type::Word { width, signed: function == "signed" }, span)
            }
            ("sizeof", Type::Word { width, .. }) => Ok(self.terms().integer(width.into())),
            ("extend", Type::Word { width, signed }) => {
                let width = width.saturating_add(self.width(second, scope)?);
                self.cast(first, Type::Word { width, signed }, span)
            }
            ("resize", Type::Word { width, signed }) => match self.width(second, scope)? {
                narrow @ 1.. if signed && narrow < width => {
                    let mut kept = self.bits(first, width - 1, width - 1, span)?;
                    if narrow > 1 {
                        kept = self
                            .bits(first, narrow - 2, 0, span)
                            .and_then(|low| self.binary(Op::Concat, kept, low, span))?;
                    }
                    self.cast(kept, Type::Word { width: narrow, signed }, span)
                }
                width => self.cast(first, Type::Word { width, signed }, span),
            },
            ("swconst" | "uwconst", Type::Int) => {
                let (value, width) = (self.large_constant(arguments[0], scope)?, self.width(second, scope)?);
                let signed = function == "swconst";
                // These are the values that NuSMV wraps. It rejects the others that do not fit.
                let wraps = if signed { width == 1 } else { value.sign() == num_bigint::Sign::Minus };
                self.build(span, |terms| match wraps {
                    true => terms
                        .constant(Value::Int(value))
                        .and_then(|whole| terms.cast(whole, Type::Word { width, signed })),
                    false => terms.constant(Value::Word { value, width, signed }),
                })
            }
            (_, found) => Err(self.places.error(span, format!("`{function}` cannot be applied to {found}"))),
        }
    }

    fn cast(&mut self, value: Expr, ty: Type, span: Span) -> Lowered<Expr> {
        self.build(span, |terms| terms.cast(value, ty))
    }

    fn if_less(
        &mut self,
        left: Expr,
        right: Expr,
        [then, otherwise]: [Expr; 2],
        span: Span,
    ) -> Lowered<Expr> {
        let is_less = self.binary(Op::Lt, left, right, span)?;
        self.build(span, |terms| terms.if_then_else(is_less, then, otherwise))
    }

    fn zero_like(&mut self, value: Expr, span: Span) -> Lowered<Expr> {
        self.build(span, |terms| match (terms.integer(0), terms.type_of(value)?) {
            (zero, word @ Type::Word { .. }) => terms.cast(zero, word),
            (zero, _) => Ok(zero),
        })
    }

    pub(super) fn negative(&mut self, value: Expr, span: Span) -> Lowered<Expr> {
        self.zero_like(value, span).and_then(|zero| self.binary(Op::Sub, zero, value, span))
    }

    pub(super) fn selected_bits(&mut self, id: Id, scope: Scope) -> Lowered<Expr> {
        let (operands, span) = (&self.tree.nodes[id].operands, self.tree.span(id));
        let (word, high, low) = (
            self.single(operands[0], scope)?,
            self.width(operands[1], scope)?,
            self.width(operands[2], scope)?,
        );
        match self.build(span, |terms| terms.type_of(word))? {
            Type::Word { width, .. } if low <= high && high < width => self.bits(word, high, low, span),
            found => Err(self.places.error(span, format!("{found} has no bits from {high} down to {low}"))),
        }
    }

    fn bits(&mut self, word: Expr, high: u32, low: u32, span: Span) -> Lowered<Expr> {
        let by = self.terms().integer(low.into());
        let shifted = if low == 0 { word } else { self.binary(Op::Shr, word, by, span)? };
        self.cast(shifted, Type::Word { width: high - low + 1, signed: false }, span)
    }
}
