//! The operations of a controller as expressions of a system.

use certes_model_check::system::{self, Domain, Moment, System, SystemError};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::One;

use crate::{Op, Span, Type, Value};

pub(super) type Encoded<T = system::Expr> = Result<T, SystemError>;

/// That a position is one of those that are marked.
pub(super) fn among(system: &mut System, position: system::Expr, marks: &[bool]) -> Encoded {
    let (mut any, mut first) = (system.terms().boolean(false), 0);
    for stretch in marks.chunk_by(|a, b| a == b) {
        let end = first + stretch.len() as i64;
        if stretch[0] {
            let (low, high) = (system.terms().integer(first), system.terms().integer(end));
            let (from, to) = (
                binary(system, system::Op::Ge, position, low)?,
                binary(system, system::Op::Lt, position, high)?,
            );
            let within = binary(system, system::Op::And, from, to)?;
            any = binary(system, system::Op::Or, any, within)?;
        }
        first = end;
    }
    Ok(any)
}

pub(super) fn scalar_type(ty: &Type) -> system::Type {
    match ty {
        Type::Int(int) => system::Type::Word { width: int.bits, signed: int.signed },
        Type::Real => system::Type::Real,
        Type::Enum(_) => system::Type::Symbol,
        Type::Bool | Type::Array(_) => system::Type::Bool,
    }
}

pub(super) fn constant(system: &mut System, value: &Value, ty: &Type) -> Encoded {
    system.terms().constant(match (value, ty) {
        (Value::Int(value), Type::Int(int)) => {
            system::Value::Word { value: (*value).into(), width: int.bits, signed: int.signed }
        }
        (Value::Real(value), _) => system::Value::Real(value.clone()),
        (Value::Enum(member), _) => system::Value::Symbol(member.clone()),
        _ => value.is_true().into(),
    })
}

pub(super) fn binary(
    system: &mut System,
    operator: system::Op,
    left: system::Expr,
    right: system::Expr,
) -> Encoded {
    system.terms().binary(operator, left, right, Span::default())
}

/// `types` are those of the first and the last operand.
pub(super) fn apply(system: &mut System, op: Op, operands: &[system::Expr], types: [&Type; 2]) -> Encoded {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let zero = constant(system, &types[0].default_value(), types[0])?;
    let operator = match op {
        Op::Not => return system.terms().not(a),
        Op::Ite => return system.terms().if_then_else(a, operands[1], b),
        Op::Neg => return binary(system, system::Op::Sub, zero, a),
        Op::Abs => {
            let (is_negative, negated) =
                (binary(system, system::Op::Lt, a, zero)?, binary(system, system::Op::Sub, zero, a)?);
            return system.terms().if_then_else(is_negative, negated, a);
        }
        Op::Min | Op::Max => {
            let takes_first =
                binary(system, if op == Op::Min { system::Op::Lt } else { system::Op::Gt }, a, b)?;
            return system.terms().if_then_else(takes_first, a, b);
        }
        Op::Div | Op::Rem => {
            let result = binary(system, if op == Op::Div { system::Op::Div } else { system::Op::Rem }, a, b)?;
            let is_zero = binary(system, system::Op::Eq, b, zero)?;
            return system.terms().if_then_else(is_zero, zero, result);
        }
        Op::Shl | Op::Shr => {
            // Read as unsigned, a negative amount is more than any width.
            let [Type::Int(shifted), &Type::Int(by)] = types else { return Ok(zero) };
            let unsigned = Type::Int(crate::IntType { signed: false, ..by });
            let amount = system.terms().cast(b, scalar_type(&unsigned))?;
            let width = constant(system, &Value::Int(shifted.bits.into()), &unsigned)?;
            let fits = binary(system, system::Op::Lt, amount, width)?;
            let operator = if op == Op::Shl { system::Op::Shl } else { system::Op::Shr };
            let amount = system.terms().cast(amount, scalar_type(&Type::USINT))?;
            let result = binary(system, operator, a, amount)?;
            return system.terms().if_then_else(fits, result, zero);
        }
        Op::And | Op::AndThen => system::Op::And,
        Op::Or | Op::OrElse => system::Op::Or,
        Op::Xor => system::Op::Xor,
        Op::Implies => system::Op::Implies,
        Op::Eq => system::Op::Eq,
        Op::Ne => system::Op::Ne,
        Op::Lt => system::Op::Lt,
        Op::Le => system::Op::Le,
        Op::Gt => system::Op::Gt,
        Op::Ge => system::Op::Ge,
        Op::Add => system::Op::Add,
        Op::Sub => system::Op::Sub,
        Op::Mul => system::Op::Mul,
    };
    binary(system, operator, a, b)
}

pub(super) fn convert(system: &mut System, value: system::Expr, from: &Type, to: &Type) -> Encoded {
    let (Type::Real, Type::Int(int)) = (from, to) else { return system.terms().cast(value, scalar_type(to)) };
    let real = |system: &mut System, whole: i128| {
        constant(system, &BigRational::from(BigInt::from(whole)).into(), from)
    };
    let (low, high, zero) = (real(system, int.lowest())?, real(system, int.highest())?, real(system, 0)?);
    let within = apply(system, Op::Max, &[value, low], [from; 2])?;
    let within = apply(system, Op::Min, &[within, high], [from; 2])?;
    // A cast rounds down, so it is made on the size, and the sign is put back.
    let size = apply(system, Op::Abs, &[within], [from; 2])?;
    let size = system.terms().cast(size, scalar_type(to))?;
    let (is_negative, negated) =
        (binary(system, system::Op::Lt, within, zero)?, apply(system, Op::Neg, &[size], [to; 2])?);
    system.terms().if_then_else(is_negative, negated, size)
}

/// Any real of the same sign that is as near as the nearest double must be. The absolute part of the error
/// is overstated, which keeps the solver's numbers short.
pub(super) fn round(system: &mut System, exact: system::Expr, name: &str) -> Encoded {
    const REALS: [&Type; 2] = [&Type::Real; 2];
    let rounded = system.input(name, Domain::All(system::Type::Real))?;
    let power = |system: &mut System, bits: u32| {
        constant(system, &BigRational::new(BigInt::one(), BigInt::one() << bits).into(), &Type::Real)
    };
    let (relative, absolute, size) =
        (power(system, 53)?, power(system, 128)?, apply(system, Op::Abs, &[exact], REALS)?);
    let allowed = binary(system, system::Op::Mul, relative, size)?;
    let allowed = binary(system, system::Op::Add, allowed, absolute)?;
    let allowed = apply(system, Op::Min, &[allowed, size], REALS)?;
    let error = binary(system, system::Op::Sub, rounded, exact)?;
    let error = apply(system, Op::Abs, &[error], REALS)?;
    let is_near = binary(system, system::Op::Le, error, allowed)?;
    system.constrain(Moment::Next, is_near).map(|()| rounded)
}
