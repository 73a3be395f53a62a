//! Makes well-typed nodes, and simplifies them in ways that keep their faults.
//!
//! `&` and `|` are decided by either operand even if the other fails, and a conditional evaluates only
//! the branch that it takes. Every other operation fails with any of its operands.

use certes_base::Span;
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::evaluate::{cast, complement, operate};
use super::terms::{FALSE, Id, Node, Primitive, Site, TRUE};
use super::{Terms, Type};

impl Terms {
    fn settle(&mut self, node: Node, ty: Type, bounds: Bounds) -> Id {
        match bounds.value() {
            Some(value) if node.operands().all(|operand| !self.uses(operand).guard) => self.small(value, ty),
            _ => self.intern(node, ty, bounds),
        }
    }

    pub(crate) fn negated(&mut self, a: Id) -> Id {
        let ty = self.ty(a);
        match (self.node(a), self.as_number(a)) {
            (Node::Not(inner), _) => inner,
            (_, Some(number)) => self.number(complement(&number, ty), ty),
            _ => self.intern(Node::Not(a), ty, Bounds::of_type(ty)),
        }
    }

    pub(crate) fn both(&mut self, a: Id, b: Id) -> Id {
        self.operation(Primitive::And, a, b)
    }

    pub(crate) fn either(&mut self, a: Id, b: Id) -> Id {
        self.operation(Primitive::Or, a, b)
    }

    pub(crate) fn any_of(&mut self, parts: impl IntoIterator<Item = Id>) -> Id {
        parts.into_iter().fold(FALSE, |any, part| self.either(any, part))
    }

    /// Whether the integer `a` lies in `bounds`.
    pub(super) fn lies_within(&mut self, a: Id, bounds: Bounds) -> Id {
        let (low, high) = (self.small(bounds.low, self.ty(a)), self.small(bounds.high, self.ty(a)));
        if low == high {
            return self.operation(Primitive::Eq, a, low);
        }
        let outside = [self.operation(Primitive::Lt, a, low), self.operation(Primitive::Lt, high, a)];
        let outside = self.any_of(outside);
        self.negated(outside)
    }

    pub(crate) fn operation(&mut self, op: Primitive, a: Id, b: Id) -> Id {
        let is_boolean = self.ty(a) == Type::Bool;
        let ty = if matches!(op, Primitive::Eq | Primitive::Lt) { Type::Bool } else { self.ty(a) };
        let commutes = matches!(
            op,
            Primitive::And | Primitive::Or | Primitive::Xor | Primitive::Eq | Primitive::Add | Primitive::Mul
        );
        let (low, high) = (a.min(b), a.max(b));
        let is_safe = !self.uses(low).guard;
        match (op, low) {
            (Primitive::And, FALSE) | (Primitive::Or, TRUE) => return low,
            (Primitive::And | Primitive::Eq, TRUE) | (Primitive::Or | Primitive::Xor, FALSE) => return high,
            (Primitive::Eq, FALSE) | (Primitive::Xor, TRUE) => return self.negated(high),
            (Primitive::And | Primitive::Or, _) if a == b => return a,
            (Primitive::Eq | Primitive::Lt, _) if a == b && is_safe => return Id::from(op == Primitive::Eq),
            (Primitive::And | Primitive::Or, _)
                if is_boolean && is_safe && self.node(high) == Node::Not(low) =>
            {
                return Id::from(op == Primitive::Or);
            }
            _ => {}
        }
        if let Some(left) = self.as_number(a)
            && let Some(right) = self.as_number(b)
        {
            return self.number(operate(op, ty, &left, &right), ty);
        }
        if let Some(compared) = self.on_integers(op, a, b) {
            return compared;
        }
        let bounds = Bounds::of_operation(op, ty, self.bounds(a), self.bounds(b)).wrapped(ty);
        self.settle(if commutes { Node::Binary(op, low, high) } else { Node::Binary(op, a, b) }, ty, bounds)
    }

    /// An integer's comparison with a real constant, as in `level < 2.5`, without the reals that most
    /// engines lack.
    fn on_integers(&mut self, op: Primitive, a: Id, b: Id) -> Option<Id> {
        let integer = |id| {
            if let (Node::Cast(inner), Type::Real) = (self.node(id), self.ty(id)) {
                Some(inner)
            } else {
                None
            }
        };
        let (integer, number, is_left) = match (integer(a), integer(b)) {
            (Some(left), _) => (left, self.as_number(b)?, true),
            (_, right) => (right?, self.as_number(a)?, false),
        };
        let [floor, ceiling] = matches!(op, Primitive::Eq | Primitive::Lt)
            .then(|| [number.floor(), number.ceil()])?
            .map(|whole| self.number(whole, Type::Int));
        Some(match op {
            Primitive::Lt if is_left => self.operation(op, integer, ceiling),
            Primitive::Lt => self.operation(op, floor, integer),
            _ if floor == ceiling => self.operation(op, integer, floor),
            _ => self.operation(Primitive::Lt, integer, integer),
        })
    }

    pub(crate) fn conditional(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        match (condition, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            (_, TRUE, FALSE) => condition,
            _ if then == otherwise && !self.uses(condition).guard => then,
            _ => {
                let bounds = self.bounds(then).hull(self.bounds(otherwise));
                self.intern(Node::Ite(condition, then, otherwise), self.ty(then), bounds)
            }
        }
    }

    pub(crate) fn converted(&mut self, a: Id, ty: Type) -> Id {
        match (self.as_number(a), ty) {
            _ if self.ty(a) == ty => a,
            (Some(number), _) => self.number(cast(&number, ty), ty),
            (_, Type::IntOrSymbol | Type::Symbol) => self.settle(Node::Cast(a), ty, self.bounds(a)),
            _ => self.settle(Node::Cast(a), ty, self.bounds(a).wrapped(ty)),
        }
    }

    pub(super) fn guarded(&mut self, ok: Id, value: Id, span: Span, shows_value: bool, message: &str) -> Id {
        if ok == TRUE {
            return value;
        }
        let site = self.sites.insert_full(Site { message: message.to_owned(), span, shows_value }).0;
        self.intern(Node::Guard { ok, value, site }, self.ty(value), self.bounds(value))
    }

    /// The same expression about the next state. It must be about one state.
    pub(crate) fn shift(&mut self, root: Id) -> Id {
        for id in self.cone([root], |id| !self.uses(id).state || self.shifted.contains_key(&id)) {
            let moved = |operand| self.shifted.get(&operand).copied().unwrap_or(operand);
            let node = match self.node(id) {
                Node::Now(variable) => Node::Next(variable),
                Node::Not(a) => Node::Not(moved(a)),
                Node::Cast(a) => Node::Cast(moved(a)),
                Node::Binary(op, a, b) => Node::Binary(op, moved(a), moved(b)),
                Node::Ite(a, b, c) => Node::Ite(moved(a), moved(b), moved(c)),
                Node::Guard { ok, value, site } => Node::Guard { ok: moved(ok), value: moved(value), site },
                leaf @ (Node::Constant(_) | Node::Large(_) | Node::Next(_)) => leaf,
            };
            let shifted = self.intern(node, self.ty(id), self.bounds(id));
            self.shifted.insert(id, shifted);
        }
        self.shifted.get(&root).copied().unwrap_or(root)
    }

    /// The same expression with some nodes `replaced`. What becomes of the nodes above those is added there.
    pub(super) fn substituted(&mut self, root: Id, replaced: &mut FxHashMap<Id, Id>) -> Id {
        for id in self.cone([root], |id| replaced.contains_key(&id)) {
            let new = match self.node(id) {
                Node::Not(a) => self.negated(replaced[&a]),
                Node::Cast(a) => self.converted(replaced[&a], self.ty(id)),
                Node::Binary(op, a, b) => self.operation(op, replaced[&a], replaced[&b]),
                Node::Ite(a, b, c) => self.conditional(replaced[&a], replaced[&b], replaced[&c]),
                Node::Guard { ok, value, site } => {
                    let (ok, value) = (replaced[&ok], replaced[&value]);
                    self.intern(Node::Guard { ok, value, site }, self.ty(id), self.bounds(value))
                }
                Node::Constant(_) | Node::Large(_) | Node::Now(_) | Node::Next(_) => id,
            };
            replaced.insert(id, new);
        }
        replaced[&root]
    }

    /// The condition under which evaluating `root` fails.
    pub(crate) fn fails(&mut self, root: Id) -> Id {
        for id in self.cone([root], |id| !self.uses(id).guard || self.failures.contains_key(&id)) {
            let node = self.node(id);
            let mut below = [FALSE; 3];
            for (fails, operand) in below.iter_mut().zip(node.operands()) {
                *fails = self.failures.get(&operand).copied().unwrap_or(FALSE);
            }
            let cases = match node {
                Node::Binary(op @ (Primitive::And | Primitive::Or), a, b) if self.ty(id) == Type::Bool => {
                    let [a_is_open, b_is_open] =
                        [a, b].map(|side| if op == Primitive::Or { self.negated(side) } else { side });
                    [
                        self.both(below[0], below[1]),
                        self.both(below[0], b_is_open),
                        self.both(below[1], a_is_open),
                    ]
                }
                Node::Ite(condition, ..) => {
                    [below[0], self.conditional(condition, below[1], below[2]), FALSE]
                }
                Node::Guard { ok, .. } => [below[0], below[1], self.negated(ok)],
                _ => below,
            };
            let fails = self.any_of(cases);
            self.failures.insert(id, fails);
        }
        self.failures.get(&root).copied().unwrap_or(FALSE)
    }
}
