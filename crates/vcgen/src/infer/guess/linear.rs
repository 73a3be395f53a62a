//! Sums of multiples, written as a person would.

use num_traits::{One, Signed, Zero};

use crate::{BigInt, Expr, Op, Type, Value, deeper};

/// The positive parts come first, and the others are subtracted.
pub(in crate::infer) fn sum<'a>(
    ty: &Type,
    parts: impl IntoIterator<Item = (BigInt, &'a Expr)>,
    constant: BigInt,
) -> Expr {
    let number = |value: BigInt| Expr::number(ty.clone(), value);
    let multiple = |(factor, part): (BigInt, &Expr)| {
        (factor.is_negative(), if factor.abs().is_one() { part.clone() } else { number(factor.abs()) * part })
    };
    let mut parts = Vec::from_iter(parts.into_iter().filter(|(factor, _)| !factor.is_zero()).map(multiple));
    if !constant.is_zero() {
        parts.push((constant.is_negative(), number(constant.abs())));
    }
    parts.sort_by_key(|(is_negative, _)| *is_negative);
    let add = |sum: Option<Expr>, (is_negative, part): (bool, Expr)| {
        Some(match (sum, is_negative) {
            (None, false) => part,
            (None, true) => -part,
            (Some(sum), false) => sum + part,
            (Some(sum), true) => sum - part,
        })
    };
    parts.into_iter().fold(None, add).unwrap_or_else(|| number(BigInt::zero()))
}

/// That the sum of the parts and the constant compares so with zero, with no negative factor on either side.
pub(super) fn relation(op: Op, ty: &Type, parts: &[(BigInt, &Expr)], constant: BigInt) -> Expr {
    let side = |sign: i8, constant| {
        sum(
            ty,
            parts
                .iter()
                .map(|(factor, part)| (factor * sign, *part))
                .filter(|(factor, _)| factor.is_positive()),
            constant,
        )
    };
    if parts.iter().any(|(factor, _)| factor.is_positive()) {
        return Expr::apply(op, [side(1, BigInt::zero()), side(-1, -constant)]);
    }
    let mirrored = match op {
        Op::Le => Op::Ge,
        Op::Lt => Op::Gt,
        other => other,
    };
    Expr::apply(mirrored, [side(-1, BigInt::zero()), side(1, constant)])
}

#[derive(Default)]
struct Sum {
    parts: Vec<(BigInt, Expr)>,
    constant: BigInt,
}

impl Sum {
    fn add(&mut self, factor: BigInt, expr: &Expr) {
        deeper(|| match (expr.as_literal(), expr.as_operation()) {
            (Some(Value::Int(number)), _) => self.constant += factor * number,
            (_, Some((Op::Neg, [operand]))) => self.add(-factor, operand),
            (_, Some((Op::Cast(Type::Int), [operand]))) if *operand.checked_ty() == Type::Int => {
                self.add(factor, operand)
            }
            (_, Some((op @ (Op::Add | Op::Sub), [left, right]))) => {
                self.add(factor.clone(), left);
                self.add(if *op == Op::Add { factor } else { -factor }, right);
            }
            (_, Some((Op::Mul, [scale, part] | [part, scale])))
                if let Some(Value::Int(scale)) = scale.as_literal() =>
            {
                self.add(factor * scale, part);
            }
            _ => match self.parts.iter_mut().find(|(_, part)| part.is_alike(expr)) {
                Some((known, _)) => *known += factor,
                None => self.parts.push((factor, expr.clone())),
            },
        });
    }

    fn parts(&self) -> Vec<(BigInt, &Expr)> {
        self.parts.iter().map(|(factor, part)| (factor.clone(), part)).collect()
    }
}

/// An expression with like parts gathered in each sum of unbounded integers, and in each comparison of two.
pub(in crate::infer) fn simplified(expr: &Expr) -> Expr {
    let expr = expr.with_operands(deeper(|| expr.operands().iter().map(simplified).collect()));
    let mut whole = Sum::default();
    let (op, low, high) = match expr.as_operation() {
        Some((_, [first, ..])) if *first.checked_ty() != Type::Int => return expr,
        Some((Op::Add | Op::Sub | Op::Neg | Op::Cast(Type::Int), _)) => {
            whole.add(BigInt::one(), &expr);
            return sum(&Type::Int, whole.parts(), whole.constant.clone());
        }
        Some((op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le), [low, high])) => (op.clone(), low, high),
        Some((Op::Gt, [high, low])) => (Op::Lt, low, high),
        Some((Op::Ge, [high, low])) => (Op::Le, low, high),
        _ => return expr,
    };
    whole.add(BigInt::one(), low);
    whole.add(-BigInt::one(), high);
    // Between integers, `a < b + 1` is `a <= b`, and `a <= b - 1` is `a < b`.
    let (op, constant) = match op {
        Op::Lt if whole.constant.is_negative() => (Op::Le, &whole.constant + 1),
        Op::Le if whole.constant.is_one() => (Op::Lt, BigInt::zero()),
        op => (op, whole.constant.clone()),
    };
    relation(op, &Type::Int, &whole.parts(), constant)
}
