//! A scan with its loops and calls unrolled: one shared graph over the inputs and the registers.

mod encode;
mod operations;
mod samples;
mod unroll;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::encode::{Encoding, Row};
pub(crate) use self::unroll::{Style, Unrolled};
use crate::operate::{convert, is_too_precise, operate, rounded};
use crate::{Op, Type, Value};

/// A gate's number. Operands come before their users.
pub(crate) type Wire = usize;

pub(crate) const FALSE: Wire = 0;
pub(crate) const TRUE: Wire = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    Constant(Value),
    /// An input, a register or an external call's result, by its unique name.
    Leaf(String),
    Apply(Op, Vec<Wire>),
    Convert(Wire),
    /// The nearest double.
    Round(Wire),
}

#[derive(Clone, Debug)]
pub(crate) struct Circuit {
    gates: IndexSet<(Gate, Type), FxBuildHasher>,
    /// The leaves that keep their values, each with its first value and its next.
    pub(crate) registers: IndexMap<Wire, (Value, Wire), FxBuildHasher>,
    /// The registers that only serve a requirement. They start with any value, and runs do not show them.
    pub(crate) histories: IndexSet<Wire>,
}

impl Gate {
    pub(crate) fn operands(&self) -> &[Wire] {
        match self {
            Self::Constant(_) | Self::Leaf(_) => &[],
            Self::Apply(_, operands) => operands,
            Self::Convert(operand) | Self::Round(operand) => std::slice::from_ref(operand),
        }
    }
}

impl Circuit {
    pub(crate) fn new() -> Self {
        let gates = [false, true].map(|value| (Gate::Constant(value.into()), Type::Bool));
        Self {
            gates: gates.into_iter().collect(),
            registers: IndexMap::default(),
            histories: IndexSet::new(),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.gates.len()
    }

    pub(crate) fn gate(&self, wire: Wire) -> &Gate {
        &self.gates[wire].0
    }

    pub(crate) fn ty(&self, wire: Wire) -> &Type {
        &self.gates[wire].1
    }

    pub(crate) fn value(&self, wire: Wire) -> Option<&Value> {
        if let Gate::Constant(value) = self.gate(wire) { Some(value) } else { None }
    }

    pub(crate) fn name(&self, wire: Wire) -> Option<&str> {
        if let Gate::Leaf(name) = self.gate(wire) { Some(name) } else { None }
    }

    pub(crate) fn add(&mut self, gate: Gate, ty: &Type) -> Wire {
        let values: Option<Vec<_>> = gate.operands().iter().map(|&operand| self.value(operand)).collect();
        let folded = match (&gate, values) {
            (Gate::Round(_), Some(values)) => rounded(values[0]),
            (_, Some(values)) => compute(&gate, ty, &values).filter(|value| !is_too_precise(value)),
            _ => None,
        };
        self.gates.insert_full((folded.map_or(gate, Gate::Constant), ty.clone())).0
    }

    pub(crate) fn constant(&mut self, value: impl Into<Value>, ty: &Type) -> Wire {
        self.add(Gate::Constant(value.into()), ty)
    }

    pub(crate) fn apply(&mut self, op: Op, operands: &[Wire]) -> Wire {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let is_boolean = *self.ty(b) == Type::Bool;
        match op {
            Op::AndThen => self.apply(Op::And, operands),
            Op::OrElse => self.apply(Op::Or, operands),
            Op::Implies => self.implies(a, b),
            Op::And | Op::Or if is_boolean && a.min(b) <= TRUE => {
                if (a.min(b) == TRUE) == (op == Op::And) {
                    a.max(b)
                } else {
                    a.min(b)
                }
            }
            Op::Ite if a == TRUE || operands[1] == b => operands[1],
            Op::Eq if a == b => TRUE,
            Op::Ite if a == FALSE => b,
            Op::Ite if (operands[1], b) == (TRUE, FALSE) => a,
            _ => {
                let ty = if op.is_comparison() {
                    Type::Bool
                } else {
                    self.ty(if op == Op::Ite { b } else { a }).clone()
                };
                self.add(Gate::Apply(op, operands.to_vec()), &ty)
            }
        }
    }

    /// Applies an operation whose second operand is a constant of the first's type.
    pub(crate) fn against(&mut self, wire: Wire, op: Op, value: impl Into<Value>) -> Wire {
        let constant = self.constant(value, &self.ty(wire).clone());
        self.apply(op, &[wire, constant])
    }

    pub(crate) fn not(&mut self, wire: Wire) -> Wire {
        self.apply(Op::Not, &[wire])
    }

    pub(crate) fn implies(&mut self, condition: Wire, consequence: Wire) -> Wire {
        let unless = self.not(condition);
        self.apply(Op::Or, &[unless, consequence])
    }

    pub(crate) fn all(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        wires.into_iter().fold(TRUE, |all, wire| self.apply(Op::And, &[all, wire]))
    }

    /// What `roots` depend on, in order: within one scan, or `across` scans too.
    pub(crate) fn cone(&self, roots: impl IntoIterator<Item = Wire>, across: bool) -> Vec<Wire> {
        let (mut seen, mut pending) = (rustc_hash::FxHashSet::default(), Vec::from_iter(roots));
        while let Some(wire) = pending.pop() {
            if seen.insert(wire) {
                pending.extend(self.gate(wire).operands());
                pending.extend(self.registers.get(&wire).filter(|_| across).map(|(_, next)| next));
            }
        }
        let mut cone = Vec::from_iter(seen);
        cone.sort_unstable();
        cone
    }

    pub(crate) fn leaves(&self, roots: impl IntoIterator<Item = Wire>, across: bool) -> IndexSet<Wire> {
        self.cone(roots, across).into_iter().filter(|&wire| self.name(wire).is_some()).collect()
    }

    /// The values of `roots`, given those of the leaves.
    pub(crate) fn evaluate(&self, roots: &[Wire], leaf: impl Fn(Wire) -> Value) -> Vec<Value> {
        let mut values = FxHashMap::default();
        for wire in self.cone(roots.iter().copied(), false) {
            let operands = Vec::from_iter(self.gate(wire).operands().iter().map(|operand| &values[operand]));
            let value = compute(self.gate(wire), self.ty(wire), &operands).unwrap_or_else(|| leaf(wire));
            values.insert(wire, value);
        }
        roots.iter().map(|root| values[root].clone()).collect()
    }
}

/// `None` for a leaf.
fn compute(gate: &Gate, ty: &Type, operands: &[&Value]) -> Option<Value> {
    match gate {
        Gate::Constant(value) => Some(value.clone()),
        Gate::Leaf(_) => None,
        Gate::Apply(op, _) => Some(operate(*op, ty, operands)),
        Gate::Convert(_) => Some(convert(operands[0], ty)),
        Gate::Round(_) => Some(operands[0].clone()),
    }
}
