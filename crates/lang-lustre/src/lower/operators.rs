//! Lustre's operators in terms of the system's.

use certes_model_check::system::{Expr, Op, Type as Sort, Value};
use certes_syntax::Span;

use super::types::{Scalar, type_of};
use super::{Lowered, Lowering, Scope, Signal, Stream};
use crate::ast::{Binary, Unary};
use crate::data::Data;

/// Constants that are squared again and again would fill the memory.
const MOST_BITS: u64 = 1 << 16;

fn is_number(ty: Scalar) -> bool {
    matches!(ty, Scalar::Int(..) | Scalar::Real)
}

/// The type in which two signals can be compared or chosen between.
fn common(left: Scalar, right: Scalar, may_mix: bool) -> Option<Scalar> {
    match (left.plain(), right.plain()) {
        _ if left == right => Some(left),
        (left, right) if left == right => Some(left),
        (left, right) => (may_mix && is_number(left) && is_number(right)).then_some(Scalar::Real),
    }
}

impl Lowering<'_> {
    pub(super) fn literal(&mut self, value: Value, span: Span) -> Lowered<Expr> {
        let constant = self.system.terms().constant(value);
        self.built(constant, span)
    }

    pub(super) fn apply(&mut self, operator: Op, left: Expr, right: Expr, span: Span) -> Lowered<Expr> {
        let applied = self.system.terms().binary(operator, left, right, span);
        let applied = self.built(applied, span)?;
        let bits = match self.system.terms().value_of(applied) {
            Some(Value::Int(value)) => value.bits(),
            Some(Value::Real(value)) => value.numer().bits().max(value.denom().bits()),
            _ => 0,
        };
        if bits > MOST_BITS {
            return Err(self.error(span, format!("this constant passes the limit of {MOST_BITS} bits")));
        }
        Ok(applied)
    }

    pub(super) fn negated(&mut self, condition: Expr, span: Span) -> Lowered<Expr> {
        let negated = self.system.terms().not(condition);
        self.built(negated, span)
    }

    pub(super) fn either(
        &mut self,
        condition: Expr,
        then: Expr,
        otherwise: Expr,
        span: Span,
    ) -> Lowered<Expr> {
        let chosen = self.system.terms().if_then_else(condition, then, otherwise);
        self.built(chosen, span)
    }

    /// The value, but a fault wherever it is read and `ok` is false.
    pub(super) fn required(&mut self, ok: Expr, value: &Stream, message: &str, span: Span) -> Lowered {
        value.try_map(&mut |signal| {
            let guarded = self.system.terms().require(ok, signal.expr, message, span);
            Ok(Signal { expr: self.built(guarded, span)?, ty: signal.ty })
        })
    }

    /// The signals of both in pairs, each with its common type.
    fn paired(
        &self,
        [left, right]: [&Stream; 2],
        may_mix: bool,
        span: Span,
    ) -> Lowered<Data<(Expr, Expr, Scalar)>> {
        let mut pair = |&(left, right): &(&Signal, &Signal)| {
            common(left.ty, right.ty, may_mix).map(|ty| (left.expr, right.expr, ty)).ok_or(())
        };
        left.zip(right).and_then(|pairs| pairs.try_map(&mut pair).ok()).ok_or_else(|| {
            let [left, right] = [left, right].map(|side| self.describe(&type_of(side)));
            self.error(span, format!("{left} and {right} do not go together"))
        })
    }

    pub(super) fn chosen(
        &mut self,
        condition: Expr,
        branches: [&Stream; 2],
        scope: &Scope<'_>,
        span: Span,
    ) -> Lowered {
        let pairs = self.paired(branches, scope.is_atom, span)?;
        pairs.try_map(&mut |&(then, otherwise, ty)| {
            Ok(Signal { expr: self.either(condition, then, otherwise, span)?, ty })
        })
    }

    pub(super) fn unary(&mut self, operator: Unary, operand: &Stream, span: Span) -> Lowered<Signal> {
        let (signal, expected) = match (operator, operand) {
            (Unary::Not, Data::Leaf(signal)) => {
                (Some(*signal).filter(|signal| signal.ty == Scalar::Bool), "bool")
            }
            (_, Data::Leaf(signal)) => (Some(*signal).filter(|signal| is_number(signal.ty)), "a number"),
            _ => (None, "a single value"),
        };
        let Signal { expr, ty } = signal.ok_or_else(|| self.mismatch(expected, operand, span))?;
        let (expr, ty) = match operator {
            Unary::Not => (self.negated(expr, span)?, ty),
            Unary::Negate => (self.opposite(expr, span)?, ty.plain()),
            Unary::Magnitude => (self.magnitude(expr, span)?, ty.plain()),
            Unary::ToReal => (self.cast(expr, Sort::Real, span)?, Scalar::Real),
            Unary::Floor => (self.cast(expr, Sort::Int, span)?, Scalar::INT),
        };
        Ok(Signal { expr, ty })
    }

    fn cast(&mut self, expr: Expr, sort: Sort, span: Span) -> Lowered<Expr> {
        let cast = self.system.terms().cast(expr, sort);
        self.built(cast, span)
    }

    fn opposite(&mut self, number: Expr, span: Span) -> Lowered<Expr> {
        let zero = self.system.terms().integer(0);
        self.apply(Op::Sub, zero, number, span)
    }

    fn is_negative(&mut self, number: Expr, span: Span) -> Lowered<Expr> {
        let zero = self.system.terms().integer(0);
        self.apply(Op::Lt, number, zero, span)
    }

    fn magnitude(&mut self, number: Expr, span: Span) -> Lowered<Expr> {
        let is_negative = self.is_negative(number, span)?;
        let opposite = self.opposite(number, span)?;
        self.either(is_negative, opposite, number, span)
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        sides: [&Stream; 2],
        scope: &Scope<'_>,
        span: Span,
    ) -> Lowered<Signal> {
        let pairs = self.paired(sides, scope.is_atom, span)?;
        if let Binary::Equal | Binary::Unequal = operator {
            let mut all = self.system.terms().boolean(true);
            for &(left, right, _) in pairs.leaves() {
                let is_equal = self.apply(Op::Eq, left, right, span)?;
                all = self.apply(Op::And, all, is_equal, span)?;
            }
            let expr = if operator == Binary::Equal { all } else { self.negated(all, span)? };
            return Ok(Signal { expr, ty: Scalar::Bool });
        }
        let (expected, fits): (_, fn(Scalar) -> bool) = match operator {
            Binary::And | Binary::Or | Binary::Xor | Binary::Implies => ("bool", |ty| ty == Scalar::Bool),
            Binary::Quotient | Binary::Remainder => ("int", |ty| ty.plain() == Scalar::INT),
            _ => ("a number", is_number),
        };
        let (left, right, ty) = match pairs {
            Data::Leaf((left, right, ty)) if fits(ty) => (left, right, ty.plain()),
            _ => return Err(self.mismatch(expected, sides[0], span)),
        };
        let (own, ty) = match operator {
            Binary::And => (Op::And, ty),
            Binary::Or => (Op::Or, ty),
            Binary::Xor => (Op::Xor, ty),
            Binary::Implies => (Op::Implies, ty),
            Binary::Equal => (Op::Eq, Scalar::Bool),
            Binary::Unequal => (Op::Ne, Scalar::Bool),
            Binary::Less => (Op::Lt, Scalar::Bool),
            Binary::AtMost => (Op::Le, Scalar::Bool),
            Binary::Greater => (Op::Gt, Scalar::Bool),
            Binary::AtLeast => (Op::Ge, Scalar::Bool),
            Binary::Add => (Op::Add, ty),
            Binary::Subtract => (Op::Sub, ty),
            Binary::Multiply => (Op::Mul, ty),
            Binary::Divide if ty == Scalar::Real => (Op::Div, ty),
            Binary::Divide | Binary::Quotient => {
                return Ok(Signal { expr: self.quotient(left, right, span)?, ty });
            }
            Binary::Remainder => return Ok(Signal { expr: self.remainder(left, right, span)?, ty }),
            Binary::Least | Binary::Greatest => {
                let prefers = if operator == Binary::Least { Op::Lt } else { Op::Gt };
                let is_left = self.apply(prefers, left, right, span)?;
                return Ok(Signal { expr: self.either(is_left, left, right, span)?, ty });
            }
        };
        Ok(Signal { expr: self.apply(own, left, right, span)?, ty })
    }

    /// The system's remainder has the sign of the dividend, and Lustre's is never negative.
    fn remainder(&mut self, dividend: Expr, divisor: Expr, span: Span) -> Lowered<Expr> {
        let signed = self.apply(Op::Rem, dividend, divisor, span)?;
        let is_negative = self.is_negative(signed, span)?;
        let magnitude = self.magnitude(divisor, span)?;
        let raised = self.apply(Op::Add, signed, magnitude, span)?;
        self.either(is_negative, raised, signed, span)
    }

    /// The system's quotient is truncated, which is Lustre's once a negative dividend is moved down.
    fn quotient(&mut self, dividend: Expr, divisor: Expr, span: Span) -> Lowered<Expr> {
        let one = self.system.terms().integer(1);
        let magnitude = self.magnitude(divisor, span)?;
        let slack = self.apply(Op::Sub, magnitude, one, span)?;
        let lowered = self.apply(Op::Sub, dividend, slack, span)?;
        let is_negative = self.is_negative(dividend, span)?;
        let moved = self.either(is_negative, lowered, dividend, span)?;
        self.apply(Op::Div, moved, divisor, span)
    }
}
