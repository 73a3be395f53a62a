//! What each operation does to values.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_traits::{Euclid, ToPrimitive, Zero};

use crate::{BigInt, BigRational, Kind, Op, Type, Value};

/// The most elements of a sequence, and the most bits of a number.
const MAX_VALUE_SIZE: usize = 1 << 20;

pub(super) enum Fault {
    Check(Kind),
    TooLarge,
}

/// Roughly how many steps it took to build a value.
pub(super) fn weight(value: &Value) -> usize {
    match value {
        Value::Int(value) => (value.bits() / 64) as usize,
        Value::Real(value) => ((value.numer().bits() + value.denom().bits()) / 8) as usize,
        Value::Seq(items) => items.len() / 8,
        Value::Map(entries) | Value::TotalMap(_, entries) => entries.len() / 8,
        _ => 0,
    }
}

/// `first` is the type of the first operand, and `result` the operation's.
pub(super) fn operate(
    op: &Op,
    values: &[Value],
    first: Option<&Type>,
    result: &Type,
) -> Result<Value, Fault> {
    use Value::{Bool, Data, Int, Map, Real, Seq};
    let position = |items: &[Value], index: &BigInt| {
        index.to_usize().filter(|&at| at < items.len()).ok_or(Fault::Check(Kind::Index))
    };
    let sequence = |items: Vec<Value>| Seq(Arc::new(items));
    let edited = |entries: &BTreeMap<Value, Value>,
                  edit: &dyn Fn(&mut BTreeMap<Value, Value>) -> Option<Value>| {
        let mut entries = entries.clone();
        edit(&mut entries);
        Map(Arc::new(entries))
    };
    Ok(match (op, values) {
        (Op::Eq, [a, b]) => Bool(a == b),
        (Op::Ne, [a, b]) => Bool(a != b),
        (Op::Lt, [a, b]) => Bool(a < b),
        (Op::Le, [a, b]) => Bool(a <= b),
        (Op::Gt, [a, b]) => Bool(a > b),
        (Op::Ge, [a, b]) => Bool(a >= b),
        (Op::Exhaustive, [Bool(true)]) => Bool(true),
        (Op::Exhaustive, _) => return Err(Fault::Check(Kind::Match)),
        (Op::Not, [Bool(a)]) => Bool(!a),
        (Op::StrictAnd, [Bool(a), Bool(b)]) => Bool(a & b),
        (Op::StrictOr, [Bool(a), Bool(b)]) => Bool(a | b),
        (Op::StrictImplies, [Bool(a), Bool(b)]) => Bool(!a | b),
        (Op::Xor, [Bool(a), Bool(b)]) => Bool(a ^ b),
        (Op::Seq(_), items) => sequence(items.to_vec()),
        (Op::Repeat, [Int(length), _]) if *length < BigInt::zero() => return Err(Fault::Check(Kind::Range)),
        (Op::Repeat, [Int(length), item]) => sequence(vec![
            item.clone();
            length
                .to_usize()
                .filter(|&length| length <= MAX_VALUE_SIZE)
                .ok_or(Fault::TooLarge)?
        ]),
        (Op::Len, [Seq(items)]) => Int(items.len().into()),
        (Op::Concat, [Seq(a), Seq(b)]) if a.len() + b.len() <= MAX_VALUE_SIZE => {
            sequence([&a[..], &b[..]].concat())
        }
        (Op::Index, [Seq(items), Int(index)]) => items[position(items, index)?].clone(),
        (Op::Update, [Seq(items), Int(index), item]) => {
            let mut copy = items.to_vec();
            copy[position(items, index)?] = item.clone();
            sequence(copy)
        }
        (Op::ConstMap(_), [value]) => Value::total_map(value.clone(), []),
        (Op::Index, [Value::TotalMap(default, entries), key]) => entries.get(key).unwrap_or(default).clone(),
        (Op::Update, [Value::TotalMap(default, entries), key, value]) => Value::total_map(
            (**default).clone(),
            (**entries).clone().into_iter().chain([(key.clone(), value.clone())]),
        ),
        (Op::EmptyMap(..), []) => Map(Arc::default()),
        (Op::Contains, [Map(entries), key]) => Bool(entries.contains_key(key)),
        (Op::Index, [Map(entries), key]) => entries.get(key).ok_or(Fault::Check(Kind::Index))?.clone(),
        (Op::Update, [Map(entries), key, value]) => {
            edited(entries, &|entries| entries.insert(key.clone(), value.clone()))
        }
        (Op::Remove, [Map(entries), key]) => edited(entries, &|entries| entries.remove(key)),
        (Op::Construct(_, name), fields) => {
            let value = Data(name.as_str().into(), fields.into());
            if value.is_small_tree() { value } else { return Err(Fault::TooLarge) }
        }
        (Op::Is(wanted), [Data(name, _)]) => Bool(**name == **wanted),
        (Op::Field(field) | Op::WithField(field), [Data(name, fields), new @ ..]) => {
            let Some(Type::Data(data)) = first else { return Err(Fault::Check(Kind::Variant)) };
            let found = data.field(field).filter(|(variant, _)| data.variant(name) == Some(*variant));
            let (_, at) = found.ok_or(Fault::Check(Kind::Variant))?;
            let [new] = new else { return Ok(fields[at].clone()) };
            let mut copy = fields.to_vec();
            copy[at] = new.clone();
            return operate(&Op::Construct(result.clone(), name.to_string()), &copy, None, result);
        }
        (Op::Cast(Type::Real), [Int(a)]) => Real(a.clone().into()),
        (Op::Cast(to), [Real(a)]) if *to != Type::Real => fit(a.floor().to_integer(), result)?,
        (_, [Real(a)]) => Real(if *op == Op::Neg { -a } else { a.clone() }),
        (_, [Real(a), Real(b)]) => Real(real(op, a, b)?),
        (Op::Neg, [Int(a)]) => fit(-a, result)?,
        (Op::Not, [Int(a)]) => fit(!a, result)?,
        (_, [Int(a)]) => fit(a.clone(), result)?,
        (_, [Int(a), Int(b)]) => fit(integer(op, a, b, result)?, result)?,
        _ => return Err(Fault::TooLarge),
    })
}

fn fit(exact: BigInt, ty: &Type) -> Result<Value, Fault> {
    match ty.wrap(exact) {
        value if value.bits() > MAX_VALUE_SIZE as u64 => Err(Fault::TooLarge),
        value if ty.admits(&value) => Ok(Value::Int(value)),
        _ => Err(Fault::Check(Kind::Range)),
    }
}

fn real(op: &Op, a: &BigRational, b: &BigRational) -> Result<BigRational, Fault> {
    Ok(match op {
        _ if [a, b]
            .iter()
            .any(|value| value.numer().bits() + value.denom().bits() > MAX_VALUE_SIZE as u64 / 16) =>
        {
            return Err(Fault::TooLarge);
        }
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        _ if b.is_zero() => return Err(Fault::Check(Kind::Divisor)),
        _ => a / b,
    })
}

fn integer(op: &Op, a: &BigInt, b: &BigInt, ty: &Type) -> Result<BigInt, Fault> {
    let shift = || match *ty {
        Type::Machine { bits, .. } => {
            Type::unsigned(bits).wrap(b.clone()).to_u32().map_or(bits, |by| by.min(bits))
        }
        _ => 0,
    };
    Ok(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::StrictAnd => a & b,
        Op::StrictOr => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << shift(),
        Op::Shr => a >> shift(),
        _ if b.is_zero() => return Err(Fault::Check(Kind::Divisor)),
        Op::Div => a / b,
        Op::Rem => a % b,
        Op::EuclidDiv => a.div_euclid(b),
        _ => a.rem_euclid(b),
    })
}
