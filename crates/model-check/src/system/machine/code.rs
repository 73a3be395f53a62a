//! Expressions as straight-line code over numbered slots.

use rustc_hash::FxHashMap;

use crate::system::bounds::Bounds;
use crate::system::terms::{Id, Node, Primitive};
use crate::system::{Terms, Type};

/// The system has a value that the explicit engine cannot hold.
#[derive(Debug)]
pub(crate) struct TooWide;

pub(super) type Slot = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Binary(Primitive),
    /// Negates a Boolean.
    Not,
    /// Flips each bit of a word.
    Complement,
    Wrap,
    Ite,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub(super) kind: Kind,
    pub(super) ty: Type,
    pub(super) result: Slot,
    pub(super) operands: [Slot; 3],
}

impl Instruction {
    #[inline(always)]
    pub(super) fn apply(&self, a: i128, b: i128, c: impl FnOnce() -> i128) -> i128 {
        let exact = match self.kind {
            Kind::Not => return a ^ 1,
            Kind::Ite => return if a != 0 { b } else { c() },
            Kind::Binary(Primitive::And) => return a & b,
            Kind::Binary(Primitive::Or) => return a | b,
            Kind::Binary(Primitive::Xor) => return a ^ b,
            Kind::Binary(Primitive::Eq) => return (a == b).into(),
            Kind::Binary(Primitive::Lt) => return (a < b).into(),
            Kind::Binary(Primitive::Add) => a + b,
            Kind::Binary(Primitive::Sub) => a - b,
            Kind::Binary(Primitive::Mul) => a.wrapping_mul(b),
            Kind::Binary(Primitive::Div) => a.checked_div(b).unwrap_or(0),
            Kind::Binary(Primitive::Rem) => a.checked_rem(b).unwrap_or(0),
            Kind::Binary(Primitive::Shl) => a << b.clamp(0, 127),
            Kind::Binary(Primitive::Shr) => a >> b.clamp(0, 127),
            Kind::Complement => !a,
            Kind::Wrap => a,
        };
        match self.ty {
            Type::Word { width, signed: true } => exact << (128 - width) >> (128 - width),
            Type::Word { width, signed: false } => exact & ((1 << width) - 1),
            _ => exact,
        }
    }
}

#[inline]
pub(super) fn execute(code: &[Instruction], slots: &mut [i128]) {
    for instruction in code {
        let [a, b, c] = instruction.operands.map(|slot| slot as usize);
        slots[instruction.result as usize] = instruction.apply(slots[a], slots[b], || slots[c]);
    }
}

/// Compiles each node once, into the first block that needs it.
#[derive(Debug, Default)]
pub(super) struct Compiler {
    /// What each slot holds before any code runs.
    pub(super) slots: Vec<i128>,
    slot_of: FxHashMap<Id, Slot>,
    /// The slot of each variable that is read, by the variable and whether it is the next value.
    pub(super) variables: indexmap::IndexMap<(usize, bool), Slot>,
    /// The instructions that no block has taken yet.
    pub(super) code: Vec<Instruction>,
}

impl Compiler {
    fn fresh(&mut self, value: i128) -> Slot {
        self.slots.push(value);
        self.slots.len() as Slot - 1
    }

    pub(super) fn variable(&mut self, variable: usize, is_next: bool) -> Slot {
        let fresh = self.slots.len() as Slot;
        let slot = *self.variables.entry((variable, is_next)).or_insert(fresh);
        self.slots.extend((slot == fresh).then_some(0));
        slot
    }

    pub(super) fn compile(&mut self, terms: &Terms, root: Id) -> Result<Slot, TooWide> {
        for id in terms.cone([root], |id| self.slot_of.contains_key(&id)) {
            let (node, ty) = (terms.node(id), terms.ty(id));
            if !terms.bounds(id).is_finite() || ty.is_word() && !Bounds::of_type(ty).is_finite() {
                return Err(TooWide);
            }
            let mut operands = [0; 3];
            operands
                .iter_mut()
                .zip(node.operands())
                .for_each(|(slot, operand)| *slot = self.slot_of[&operand]);
            let mut emit = |kind| {
                let result = self.fresh(0);
                self.code.push(Instruction { kind, ty, result, operands });
                result
            };
            let slot = match node {
                Node::Large(_) => return Err(TooWide),
                Node::Not(_) => emit(if ty.is_word() { Kind::Complement } else { Kind::Not }),
                Node::Binary(op, ..) => emit(Kind::Binary(op)),
                Node::Ite(..) => emit(Kind::Ite),
                Node::Cast(a) if terms.bounds(a) != terms.bounds(id) => emit(Kind::Wrap),
                Node::Cast(_) => operands[0],
                Node::Guard { .. } => operands[1],
                Node::Constant(value) => self.fresh(value),
                Node::Now(variable) => self.variable(variable, false),
                Node::Next(variable) => self.variable(variable, true),
            };
            self.slot_of.insert(id, slot);
        }
        Ok(self.slot_of[&root])
    }
}
