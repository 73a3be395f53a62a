//! An unrolled quantifier copies its body for each element. The parts that come out the same share a node, and
//! with it what is remembered.

use std::mem::{Discriminant, discriminant};

use super::Compiler;
use crate::parser::ast::Place;
use crate::program::{Lifetime, NodeId, Op, SetOp};

/// Nodes that agree on all this mean the same, and fail at the same place.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Likeness {
    place: Place,
    kind: Discriminant<Op>,
    detail: Detail,
    parts: Vec<NodeId>,
}

/// What an operation holds beside its parts.
#[derive(PartialEq, Eq, Hash)]
enum Detail {
    Nothing,
    Word(u32),
    Set(Discriminant<SetOp>),
}

/// `None` for what is never shared, such as a node that binds a slot of its own.
fn detail(op: &Op) -> Option<Detail> {
    Some(match *op {
        Op::Not(_)
        | Op::And(_)
        | Op::Or(_)
        | Op::If(..)
        | Op::Equal(..)
        | Op::In(..)
        | Op::Subset(..)
        | Op::Less(..)
        | Op::Len(_)
        | Op::Cardinality(_)
        | Op::Tuple(_)
        | Op::Apply(..)
        | Op::Domain(_) => Detail::Nothing,
        // Any slot will do to hold a value until the state changes.
        Op::Cached(_, Lifetime::State, _) => Detail::Nothing,
        Op::Slot(number) | Op::Call(number, _) => Detail::Word(number),
        Op::Field(_, value, _) | Op::Record(value, _) => Detail::Word(value.bits()),
        Op::Arithmetic(operator, ..) => Detail::Word(operator as u32),
        Op::Native(native, _) => Detail::Word(native as u32),
        Op::Set(
            ref set @ (SetOp::List(_) | SetOp::Union(..) | SetOp::Intersection(..) | SetOp::Difference(..)),
        ) => Detail::Set(discriminant(set)),
        _ => return None,
    })
}

impl Compiler<'_> {
    /// The node that an earlier copy made of this operation, or else the one that `make` gives.
    pub(super) fn shared(&mut self, op: Op, make: fn(&mut Self, Op) -> NodeId) -> NodeId {
        let Some(detail) = detail(&op).filter(|_| self.copies > 1) else { return make(self, op) };
        let likeness = Likeness { place: self.place, kind: discriminant(&op), detail, parts: op.parts().0 };
        if let Some(&node) = self.shared.get(&likeness) {
            return node;
        }
        let node = make(self, op);
        self.shared.insert(likeness, node);
        node
    }
}
