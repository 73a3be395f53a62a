//! A system's expressions as diagrams.

use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::manager::{Done, Manager};
use super::vector::Vector;
use crate::system::terms::{Id, Node, Primitive};
use crate::system::{Terms, Type};

/// The diagrams of one system, in one order.
pub(super) struct Encoder {
    pub(super) manager: Manager,
    pub(super) layout: Layout,
    known: FxHashMap<Id, Vector>,
}

impl Encoder {
    pub(super) fn new(manager: Manager, layout: Layout) -> Self {
        Self { manager, layout, known: FxHashMap::default() }
    }

    /// A Boolean expression with no reals in it. Where it fails it has some value.
    pub(super) fn condition(&mut self, terms: &Terms, root: Id) -> Done {
        for id in terms.cone([root], |id| self.known.contains_key(&id)) {
            let vector = self.node(terms, id)?;
            self.known.insert(id, vector);
        }
        Ok(self.known[&root].bit(0).clone())
    }

    /// Whether a condition holds for some values of the variables' domains.
    pub(super) fn is_possible(&mut self, terms: &Terms, id: Id) -> Done<bool> {
        let mut holds = self.condition(terms, id)?;
        for leaf in terms.cone([id], |_| holds.is_empty()) {
            if let Some(variable) = terms.node(leaf).variable() {
                let domain = self.layout.domain(&self.manager, terms, variable, terms.uses(leaf).next)?;
                holds = self.manager.and(&holds, &domain)?;
            }
        }
        Ok(!holds.is_empty())
    }

    /// Lets go of the parts, which would otherwise be kept alive.
    pub(super) fn forget(&mut self) {
        self.known.clear();
    }

    fn node(&self, terms: &Terms, id: Id) -> Done<Vector> {
        let (manager, of) = (&self.manager, |operand: Id| &self.known[&operand]);
        let shape = shape(terms, id);
        let exact = match terms.node(id) {
            Node::Constant(value) => Vector::constant(value),
            Node::Large(index) => Vector::constant(terms.large[index].numer().clone()),
            Node::Now(variable) => self.layout.value(manager, terms, variable, false)?,
            Node::Next(variable) => self.layout.value(manager, terms, variable, true)?,
            Node::Not(a) => of(a).inverted(),
            Node::Cast(a) | Node::Guard { value: a, .. } => of(a).clone(),
            Node::Ite(condition, a, b) => manager.select(of(condition).bit(0), of(a), of(b))?,
            Node::Binary(op, a, b) => {
                let (a, b) = (of(a), of(b));
                let width = match terms.ty(id) {
                    Type::Word { width, .. } => width as usize,
                    _ => shape.map_or(a.width() + b.width(), |(width, _)| width.max(1)),
                };
                match op {
                    Primitive::And => a.zip(b, |a, b| manager.and(a, b))?,
                    Primitive::Or => a.zip(b, |a, b| manager.or(a, b))?,
                    Primitive::Xor => a.zip(b, |a, b| manager.xor(a, b))?,
                    Primitive::Eq => Vector::unsigned([manager.equal(a, b)?]),
                    Primitive::Lt => Vector::unsigned([manager.less(a, b)?]),
                    Primitive::Add => manager.add(a, b, width)?,
                    Primitive::Sub => manager.subtract(a, b, width)?,
                    Primitive::Mul => manager.multiply(a, b, width)?,
                    Primitive::Div | Primitive::Rem => {
                        manager.divide(a, b)?[usize::from(op == Primitive::Rem)].clone()
                    }
                    Primitive::Shl | Primitive::Shr => manager.shift(a, b, op == Primitive::Shl, width)?,
                }
            }
        };
        Ok(shape.map_or(exact.clone(), |(width, signed)| exact.wrapped(width, signed)))
    }
}

/// The bits that hold every value of an expression, and whether the top one is a sign.
fn shape(terms: &Terms, id: Id) -> Option<(usize, bool)> {
    let bounds = terms.bounds(id);
    let bits = |value: i128| (i128::BITS - value.max(0).leading_zeros()) as usize;
    match terms.ty(id) {
        Type::Word { width, signed } => Some((width as usize, signed)),
        _ if !bounds.is_finite() => None,
        _ if bounds.low >= 0 => Some((bits(bounds.high), false)),
        _ => Some((1 + bits(bounds.high).max(bits(!bounds.low)), true)),
    }
}
