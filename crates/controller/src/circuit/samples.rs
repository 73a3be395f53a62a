//! Inputs that are only compared with constants need one value from each stretch between those.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::One;
use rustc_hash::FxHashMap;

use super::{Circuit, Gate, Wire};
use crate::{Type, Value};

pub(super) fn samples(circuit: &Circuit, cone: &[Wire], roots: &[Wire]) -> FxHashMap<Wire, Vec<Value>> {
    let is_number = |wire: &Wire| {
        circuit.name(*wire).is_some()
            && !circuit.registers.contains_key(wire)
            && matches!(circuit.ty(*wire), Type::Int(_) | Type::Real)
    };
    let mut bounds: FxHashMap<_, _> = cone
        .iter()
        .copied()
        .filter(is_number)
        .map(|wire| (wire, vec![circuit.ty(wire).default_value()]))
        .collect();
    for &wire in cone {
        let operands = circuit.gate(wire).operands();
        let is_comparison = matches!(circuit.gate(wire), Gate::Apply(op, _) if op.is_comparison());
        let bound = operands.iter().find_map(|&operand| circuit.value(operand)).filter(|_| is_comparison);
        for used in operands.iter().chain(circuit.registers.get(&wire).map(|(_, next)| next)) {
            match (bounds.get_mut(used), bound) {
                (Some(bounds), Some(bound)) => bounds.push(bound.clone()),
                _ => drop(bounds.remove(used)),
            }
        }
    }
    roots.iter().for_each(|root| drop(bounds.remove(root)));
    for (&wire, values) in &mut bounds {
        values.sort();
        let mut near = Vec::new();
        for (position, value) in values.iter().enumerate() {
            match (value, values.get(position + 1)) {
                (Value::Int(value), _) => near.extend([value - 1, value + 1].map(Value::Int)),
                (Value::Real(value), next) => {
                    near.extend([value - BigRational::one(), value + BigRational::one()].map(Value::Real));
                    near.extend(
                        next.and_then(Value::as_real)
                            .map(|next| Value::Real((value + next) / BigInt::from(2))),
                    );
                }
                _ => {}
            }
        }
        values.extend(near.into_iter().filter(|value| circuit.ty(wire).contains(value)));
        values.sort();
        values.dedup();
    }
    bounds
}
