//! The operators, on concrete values.

use certes_model_check::BigRational;
use certes_model_check::system::Value;
use num_traits::{Euclid, Signed, Zero};

use super::{Datum, NOTHING};
use crate::ast::{Binary, Unary};
use crate::data::{Data, Shape};

pub(super) fn scalar(datum: Datum) -> Option<Value> {
    if let Data::Leaf(value) = datum { value } else { None }
}

pub(super) fn truth(datum: Datum) -> Option<bool> {
    if let Value::Bool(value) = scalar(datum)? { Some(value) } else { None }
}

fn number(value: &Value) -> Option<BigRational> {
    match value {
        Value::Int(value) => Some(value.clone().into()),
        Value::Real(value) => Some(value.clone()),
        _ => None,
    }
}

pub(super) fn part(whole: Datum, position: impl FnOnce(&Shape) -> Option<usize>) -> Datum {
    let Data::Group(shape, parts) = whole else { return NOTHING };
    position(&shape).and_then(|position| parts.into_iter().nth(position)).unwrap_or(NOTHING)
}

pub(super) fn with_part(whole: Datum, position: impl FnOnce(&Shape) -> Option<i64>, new: Datum) -> Datum {
    let Data::Group(shape, mut parts) = whole else { return NOTHING };
    let Some(position) = position(&shape) else { return NOTHING };
    if let Some(old) = usize::try_from(position).ok().and_then(|position| parts.get_mut(position)) {
        *old = new;
    }
    Data::Group(shape, parts)
}

pub(super) fn unary(operator: Unary, operand: Value) -> Option<Value> {
    Some(match (operator, operand) {
        (Unary::Not, Value::Bool(value)) => Value::Bool(!value),
        (Unary::Negate, Value::Int(value)) => Value::Int(-value),
        (Unary::Negate, Value::Real(value)) => Value::Real(-value),
        (Unary::Magnitude, Value::Int(value)) => Value::Int(value.abs()),
        (Unary::Magnitude, Value::Real(value)) => Value::Real(value.abs()),
        (Unary::ToReal, value) => Value::Real(number(&value)?),
        (Unary::Floor, value) => Value::Int(number(&value)?.floor().to_integer()),
        _ => return None,
    })
}

fn are_equal(left: &Datum, right: &Datum) -> Option<bool> {
    let mut all = Some(true);
    for &(left, right) in left.zip(right)?.leaves() {
        match (left, right) {
            (Some(left), Some(right))
                if left == right || number(left).is_some_and(|left| number(right) == Some(left)) => {}
            (Some(_), Some(_)) => return Some(false),
            _ => all = None,
        }
    }
    all
}

pub(super) fn binary(operator: Binary, left: Datum, right: Datum) -> Option<Value> {
    let holds = match operator {
        Binary::Equal => are_equal(&left, &right)?,
        Binary::Unequal => !are_equal(&left, &right)?,
        Binary::And | Binary::Or | Binary::Implies | Binary::Xor => {
            match (operator, truth(left), truth(right)) {
                (Binary::And, Some(false), _) | (Binary::And, _, Some(false)) => false,
                (Binary::Or, Some(true), _) | (Binary::Implies, Some(false), _) => true,
                (Binary::Or | Binary::Implies, _, Some(true)) => true,
                (Binary::Xor, left, right) => left? != right?,
                (_, left, right) => left.and(right)?,
            }
        }
        _ => return arithmetic(operator, &scalar(left)?, &scalar(right)?),
    };
    Some(Value::Bool(holds))
}

fn arithmetic(operator: Binary, left: &Value, right: &Value) -> Option<Value> {
    let is_whole = matches!((left, right), (Value::Int(_), Value::Int(_)));
    let left = number(left)?;
    let right = number(right)?;
    let result = match operator {
        Binary::Less => return Some((left < right).into()),
        Binary::AtMost => return Some((left <= right).into()),
        Binary::Greater => return Some((left > right).into()),
        Binary::AtLeast => return Some((left >= right).into()),
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left * right,
        Binary::Least => left.min(right),
        Binary::Greatest => left.max(right),
        _ if right.is_zero() => return None,
        Binary::Divide if !is_whole => left / right,
        Binary::Remainder => left.numer().rem_euclid(right.numer()).into(),
        _ => left.numer().div_euclid(right.numer()).into(),
    };
    Some(if is_whole { Value::Int(result.to_integer()) } else { Value::Real(result) })
}
