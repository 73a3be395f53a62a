//! The meaning of each operator on values.

use std::sync::Arc;

use num_traits::{Euclid, Zero};

use crate::{ArrayValue, BigRational, DataValue, Op, Sort, Term, Undetermined, Value};

/// Repeated squaring doubles a number's length, so a small term can denote an enormous one.
const MAX_PRODUCT_BITS: u64 = 1 << 18;

/// Applies an operator to well-sorted operands.
pub(crate) fn operate(op: &Op, operands: &[&Value]) -> Result<Value, Undetermined> {
    use Value::{Array, Bool, Data, Int, Real};
    if operands.iter().any(|operand| matches!(operand, Value::Unreadable(_))) {
        return Err(Undetermined::Unreadable);
    }
    Ok(match (op, operands) {
        (Op::Not, [Bool(a)]) => Bool(!a),
        (Op::And, _) => Bool(operands.iter().all(|operand| **operand == Bool(true))),
        (Op::Or, _) => Bool(operands.contains(&&Bool(true))),
        (Op::Xor, [a, b]) => Bool(a != b),
        (Op::Implies, [Bool(a), Bool(b)]) => Bool(!a || *b),
        (Op::Ite, [Bool(test), then, otherwise]) => (*if *test { then } else { otherwise }).clone(),
        (Op::Eq, [a, b]) => Bool(equal(a, b)?),
        (Op::Distinct, _) => {
            let mut sorted = operands.to_vec();
            sorted.sort();
            sorted.iter().try_for_each(|value| canonical(value))?;
            Bool(sorted.windows(2).all(|pair| pair[0] != pair[1]))
        }
        (Op::Mul, _) if operands.iter().map(|operand| bits(operand)).sum::<u64>() > MAX_PRODUCT_BITS => {
            return Err(Undetermined::TooLarge);
        }
        (Op::Add, [Int(_), ..]) => Int(operands.iter().filter_map(|value| value.as_int()).sum()),
        (Op::Add, _) => Real(operands.iter().filter_map(|value| value.as_real()).sum()),
        (Op::Mul, [Int(_), ..]) => Int(operands.iter().filter_map(|value| value.as_int()).product()),
        (Op::Mul, _) => Real(operands.iter().filter_map(|value| value.as_real()).product()),
        (Op::Sub, [Int(a), Int(b)]) => Int(a - b),
        (Op::Sub, [Real(a), Real(b)]) => Real(a - b),
        (Op::Neg, [Int(a)]) => Int(-a),
        (Op::Neg, [Real(a)]) => Real(-a),
        (Op::Div, [a, b]) if bits(a) + bits(b) > MAX_PRODUCT_BITS => return Err(Undetermined::TooLarge),
        (Op::Div, [Real(a), Real(b)]) if !b.is_zero() => Real(a / b),
        (Op::IntDiv, [Int(a), Int(b)]) if !b.is_zero() => Int(a.div_euclid(b)),
        (Op::Mod, [Int(a), Int(b)]) if !b.is_zero() => Int(a.rem_euclid(b)),
        (Op::Lt, [a, b]) => Bool(a < b),
        (Op::Le, [a, b]) => Bool(a <= b),
        (Op::ToReal, [Int(a)]) => Real(BigRational::from(a.clone())),
        (Op::ToInt, [Real(a)]) => Int(a.floor().to_integer()),
        (Op::Select, [Array(array), index]) => canonical(index).map(|()| array.get(index).clone())?,
        (Op::Store, [Array(array), index, element]) => {
            canonical(index)?;
            let mut array = ArrayValue::clone(array);
            array.set((*index).clone(), (*element).clone());
            Array(Arc::new(array))
        }
        (Op::ConstArray(index), [element]) => {
            let element_sort = Term::from_value(element).ok_or(Undetermined::Unreadable)?.sort().clone();
            let sort = Sort::array(index.clone(), element_sort).map_err(|_| Undetermined::TooLarge)?;
            Array(Arc::new(ArrayValue::constant(sort, (*element).clone())))
        }
        (Op::Construct(constructor), _) => {
            let fields = operands.iter().copied().cloned().collect();
            DataValue::build(constructor.clone(), fields).ok_or(Undetermined::TooLarge)?
        }
        (Op::Is(constructor), [Data(data)]) => Bool(data.constructor() == constructor),
        (Op::Field(constructor, index), [Data(data)]) if data.constructor() == constructor => {
            data.fields()[*index].clone()
        }
        (Op::Seq(op), _) => op.operate(operands)?,
        (Op::Bits(op), _) => op.operate(operands).ok_or(Undetermined::Unspecified)?,
        (Op::Float(op), _) => op.operate(operands).ok_or(Undetermined::Unspecified)?,
        _ => return Err(Undetermined::Unspecified),
    })
}

fn bits(value: &Value) -> u64 {
    match value {
        Value::Int(value) => value.bits(),
        Value::Real(value) => value.numer().bits() + value.denom().bits(),
        _ => 0,
    }
}

fn equal(a: &Value, b: &Value) -> Result<bool, Undetermined> {
    canonical(a).and(canonical(b)).map(|()| a == b)
}

/// Fails unless the value has one representation only. An array over a small index sort has several:
/// its entries may cover so many indices that another default serves as well.
pub(crate) fn canonical(value: &Value) -> Result<(), Undetermined> {
    match value {
        Value::Unreadable(_) => Err(Undetermined::Unreadable),
        Value::Data(data) => data.fields().iter().try_for_each(canonical),
        Value::Seq(sequence) => sequence.items().iter().try_for_each(canonical),
        Value::Array(array) => {
            let roomy = match array.index_sort() {
                Sort::Int | Sort::Real => true,
                Sort::BitVec { width } => *width >= 32 || array.entries.len() < 1 << (width - 1),
                _ => array.entries.is_empty(),
            };
            if !roomy {
                return Err(Undetermined::Unreadable);
            }
            array.entries.values().chain([array.default()]).try_for_each(canonical)
        }
        _ => Ok(()),
    }
}
