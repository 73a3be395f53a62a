//! What each operation means on values.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::{Op, Type, Value};

/// Exact reals can double their digits in each scan, so work on them stops here.
const MAX_BITS: u64 = 1 << 13;

/// The operands fit the operation, whose result has the type `ty`.
pub(crate) fn operate(op: Op, ty: &Type, operands: &[&Value]) -> Value {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    match (op, a, b, ty) {
        (Op::Ite, ..) => if a.is_true() { operands[1] } else { b }.clone(),
        (Op::Eq, ..) => (a == b).into(),
        (Op::Ne, ..) => (a != b).into(),
        (Op::Lt, ..) => (a < b).into(),
        (Op::Le, ..) => (a <= b).into(),
        (Op::Gt, ..) => (a > b).into(),
        (Op::Ge, ..) => (a >= b).into(),
        (Op::Min, ..) => a.min(b).clone(),
        (Op::Max, ..) => a.max(b).clone(),
        (_, &Value::Int(a), &Value::Int(b), Type::Int(int)) => {
            int.wrap(on_integers(op, a, b, int.bits)).into()
        }
        (_, Value::Real(a), Value::Real(b), _) => on_reals(op, a, b).into(),
        (Op::Not, ..) => (!a.is_true()).into(),
        (Op::And | Op::AndThen, ..) => (a.is_true() && b.is_true()).into(),
        (Op::Or | Op::OrElse, ..) => (a.is_true() || b.is_true()).into(),
        (Op::Implies, ..) => (!a.is_true() || b.is_true()).into(),
        _ => (a != b).into(),
    }
}

fn on_integers(op: Op, a: i128, b: i128, bits: u32) -> i128 {
    match op {
        Op::Not => !a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a.wrapping_mul(b),
        Op::Div => a.checked_div(b).unwrap_or(0),
        Op::Rem => a.checked_rem(b).unwrap_or(0),
        Op::Shl if (0..bits.into()).contains(&b) => a << b,
        Op::Shr if (0..bits.into()).contains(&b) => a >> b,
        _ => 0,
    }
}

fn on_reals(op: Op, a: &BigRational, b: &BigRational) -> BigRational {
    match op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div if !b.is_zero() => a / b,
        _ => BigRational::zero(),
    }
}

pub(crate) fn convert(value: &Value, ty: &Type) -> Value {
    let whole = value.as_int().unwrap_or(value.is_true().into());
    match (value, ty) {
        (Value::Real(real), Type::Int(int)) => {
            let within = real.to_integer().clamp(int.lowest().into(), int.highest().into());
            within.to_i128().unwrap_or(0).into()
        }
        (_, Type::Int(int)) => int.wrap(whole).into(),
        _ => BigRational::from(BigInt::from(whole)).into(),
    }
}

/// The value with each real at its nearest double, unless one overflows.
pub(crate) fn rounded(value: &Value) -> Option<Value> {
    match value {
        Value::Real(real) => BigRational::from_float(real.to_f64()?).map(Value::Real),
        Value::Array(values) => values.iter().map(rounded).collect::<Option<_>>().map(Value::Array),
        other => Some(other.clone()),
    }
}

pub(crate) fn is_too_precise(value: &Value) -> bool {
    value.as_real().is_some_and(|real| real.numer().bits().max(real.denom().bits()) > MAX_BITS)
}
