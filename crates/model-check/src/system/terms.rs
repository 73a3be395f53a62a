//! The shared graph of a system's expressions.
//!
//! Every value is a number: a Boolean is 0 or 1, a word is what it stands for, and symbols count up
//! from [`FIRST_SYMBOL`]. Operands come before their users, so no pass needs recursion.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use certes_base::Span;
use indexmap::{IndexMap, IndexSet};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::bounds::Bounds;
use super::types::Members;
use super::{SystemError, Type, Value};

pub(crate) type Id = usize;
pub(crate) type Number = BigRational;

pub(crate) const FALSE: Id = 0;
pub(crate) const TRUE: Id = 1;
pub(crate) const FIRST_SYMBOL: i128 = 1 << 62;

/// An expression: a small handle into the [`Terms`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    id: u32,
    owner: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    And,
    Or,
    Xor,
    Eq,
    Lt,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(i128),
    /// A real or a very large constant, by its place in a table.
    Large(usize),
    /// A variable in this state, or an input of the step that leaves it.
    Now(usize),
    Next(usize),
    Not(Id),
    Binary(Primitive, Id, Id),
    Ite(Id, Id, Id),
    /// Wraps into a word, rounds down to an integer, or only changes the type.
    Cast(Id),
    /// The value, but a fault unless `ok` holds. Engines read it as the value and ask
    /// [`Terms::fails`] separately, so whatever a partial operation gives in a fault is harmless.
    Guard {
        ok: Id,
        value: Id,
        site: usize,
    },
}

/// What an expression mentions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    pub(crate) state: bool,
    pub(crate) next: bool,
    pub(crate) input: bool,
    pub(crate) guard: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) members: Members,
    pub(crate) is_input: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) message: String,
    pub(crate) span: Span,
    pub(crate) shows_value: bool,
}

/// Builds typed expressions over a system's variables. Equal expressions are one [`Expr`], and
/// constants are folded.
#[derive(Debug)]
pub struct Terms {
    owner: u32,
    nodes: IndexMap<(Node, Type), (Bounds, Uses), FxBuildHasher>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) large: IndexSet<Number>,
    pub(crate) sites: IndexSet<Site>,
    symbols: IndexSet<Arc<str>>,
    pub(super) shifted: FxHashMap<Id, Id>,
    pub(super) failures: FxHashMap<Id, Id>,
}

impl Expr {
    /// Its node, once its owner has been checked.
    pub(crate) fn index(self) -> Id {
        self.id as Id
    }
}

impl Node {
    pub(crate) fn variable(self) -> Option<usize> {
        if let Self::Now(variable) | Self::Next(variable) = self { Some(variable) } else { None }
    }

    pub(crate) fn operands(self) -> impl DoubleEndedIterator<Item = Id> {
        let operands = match self {
            Self::Constant(_) | Self::Large(_) | Self::Now(_) | Self::Next(_) => [None; 3],
            Self::Not(a) | Self::Cast(a) => [Some(a), None, None],
            Self::Binary(_, a, b) | Self::Guard { ok: a, value: b, .. } => [Some(a), Some(b), None],
            Self::Ite(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }
}

impl Uses {
    pub(crate) fn step(self) -> bool {
        self.next || self.input
    }
}

impl Terms {
    pub(super) fn new() -> Self {
        static OWNERS: AtomicU32 = AtomicU32::new(0);
        let mut terms = Self {
            owner: OWNERS.fetch_add(1, Ordering::Relaxed),
            nodes: IndexMap::default(),
            variables: Vec::new(),
            large: IndexSet::new(),
            sites: IndexSet::new(),
            symbols: IndexSet::new(),
            shifted: FxHashMap::default(),
            failures: FxHashMap::default(),
        };
        terms.small(0, Type::Bool);
        terms.small(1, Type::Bool);
        terms
    }

    /// A copy that takes this one's expressions for its own. Those that either makes later must stay with it.
    pub(crate) fn fork(&self) -> Self {
        Self {
            owner: self.owner,
            nodes: self.nodes.clone(),
            variables: self.variables.clone(),
            large: self.large.clone(),
            sites: self.sites.clone(),
            symbols: self.symbols.clone(),
            shifted: self.shifted.clone(),
            failures: self.failures.clone(),
        }
    }

    /// The number of distinct expressions, for a front end that limits their growth.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn id(&self, expr: Expr) -> Result<Id, SystemError> {
        if expr.owner == self.owner { Ok(expr.id as Id) } else { Err(SystemError::Foreign) }
    }

    pub(crate) fn expr(&self, id: Id) -> Expr {
        Expr { id: id as u32, owner: self.owner }
    }

    fn entry(&self, id: Id) -> (&(Node, Type), &(Bounds, Uses)) {
        self.nodes.get_index(id).expect("identifiers are made only by interning")
    }

    pub(crate) fn node(&self, id: Id) -> Node {
        self.entry(id).0.0
    }

    pub(crate) fn ty(&self, id: Id) -> Type {
        self.entry(id).0.1
    }

    pub(crate) fn bounds(&self, id: Id) -> Bounds {
        self.nodes[id].0
    }

    /// Works out all bounds again, after those of a variable have changed.
    pub(super) fn refresh_bounds(&mut self) {
        for id in 0..self.size() {
            let ty = self.ty(id);
            self.nodes[id].0 = match self.node(id) {
                Node::Now(variable) | Node::Next(variable) => self.variables[variable].members.bounds,
                Node::Binary(op, a, b) => {
                    Bounds::of_operation(op, ty, self.bounds(a), self.bounds(b)).wrapped(ty)
                }
                Node::Ite(_, a, b) => self.bounds(a).hull(self.bounds(b)),
                Node::Cast(a) if ty == Type::Int || ty.is_word() => self.bounds(a).wrapped(ty),
                Node::Guard { value, .. } => self.bounds(value),
                _ => continue,
            };
        }
    }

    pub(crate) fn uses(&self, id: Id) -> Uses {
        self.nodes[id].1
    }

    pub(super) fn intern(&mut self, node: Node, ty: Type, bounds: Bounds) -> Id {
        let is_input = matches!(node, Node::Now(variable) if self.variables[variable].is_input);
        let own = Uses {
            state: matches!(node, Node::Now(_)) && !is_input,
            next: matches!(node, Node::Next(_)),
            input: is_input,
            guard: matches!(node, Node::Guard { .. }),
        };
        let uses = node.operands().map(|operand| self.uses(operand)).fold(own, |a, b| Uses {
            state: a.state | b.state,
            next: a.next | b.next,
            input: a.input | b.input,
            guard: a.guard | b.guard,
        });
        self.nodes.insert_full((node, ty), (bounds, uses)).0
    }

    pub(crate) fn small(&mut self, value: i128, ty: Type) -> Id {
        match Bounds::new(value, value) {
            bounds if bounds.is_finite() && ty != Type::Real => {
                self.intern(Node::Constant(value), ty, bounds)
            }
            _ => self.number(Number::from_integer(value.into()), ty),
        }
    }

    pub(super) fn number(&mut self, number: Number, ty: Type) -> Id {
        match number
            .numer()
            .to_i128()
            .filter(|&value| ty != Type::Real && Bounds::new(value, value).is_finite())
        {
            Some(value) => self.small(value, ty),
            None => {
                let index = self.large.insert_full(number).0;
                self.intern(Node::Large(index), ty, Bounds::ANY)
            }
        }
    }

    pub(crate) fn variable(&mut self, variable: usize, is_next: bool) -> Id {
        let Members { ty, bounds, .. } = self.variables[variable].members;
        self.intern(if is_next { Node::Next(variable) } else { Node::Now(variable) }, ty, bounds)
    }

    pub(crate) fn as_number(&self, id: Id) -> Option<Number> {
        match self.node(id) {
            Node::Constant(value) => Some(Number::from_integer(value.into())),
            Node::Large(index) => Some(self.large[index].clone()),
            _ => None,
        }
    }

    pub(super) fn symbol(&mut self, name: Arc<str>) -> i128 {
        FIRST_SYMBOL + self.symbols.insert_full(name).0 as i128
    }

    pub(crate) fn value(&self, number: &Number, ty: Type) -> Value {
        let symbol =
            number.numer().to_i128().and_then(|code| usize::try_from(code.checked_sub(FIRST_SYMBOL)?).ok());
        match (ty, symbol.and_then(|index| self.symbols.get_index(index))) {
            (Type::Bool, _) => Value::Bool(!number.is_zero()),
            (Type::Real, _) => Value::Real(number.clone()),
            (Type::Word { width, signed }, _) => Value::Word { value: number.numer().clone(), width, signed },
            (Type::Symbol | Type::IntOrSymbol, Some(name)) => Value::Symbol(name.clone()),
            _ => Value::Int(number.numer().clone()),
        }
    }

    /// The nodes under `roots`, operands first, leaving out those that `skip` and all below them.
    pub(crate) fn cone(&self, roots: impl IntoIterator<Item = Id>, skip: impl Fn(Id) -> bool) -> Vec<Id> {
        let (mut seen, mut found, mut pending) = (FxHashSet::default(), Vec::new(), Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            if !skip(id) && seen.insert(id) {
                found.push(id);
                pending.extend(self.node(id).operands());
            }
        }
        found.sort_unstable();
        found
    }

    /// The variables that `roots` mention, now or next.
    pub(crate) fn variables_under(&self, roots: impl IntoIterator<Item = Id>) -> impl Iterator<Item = usize> {
        self.cone(roots, |_| false).into_iter().filter_map(|id| self.node(id).variable())
    }

    /// The parts of a conjunction, from left to right.
    pub(crate) fn conjuncts(&mut self, root: Id) -> Vec<Id> {
        let (mut seen, mut found, mut pending) = (FxHashSet::default(), Vec::new(), vec![root]);
        while let Some(id) = pending.pop() {
            match self.node(id) {
                _ if id == TRUE || !seen.insert(id) => {}
                Node::Binary(Primitive::And, a, b) => pending.extend([b, a]),
                Node::Not(inner) if let Node::Binary(Primitive::Or, a, b) = self.node(inner) => {
                    pending.extend([self.negated(b), self.negated(a)]);
                }
                _ => found.push(id),
            }
        }
        found
    }
}
