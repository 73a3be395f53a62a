//! Hash-consed terms.

mod build;
mod draft;
mod fold;
mod function;
mod op;
pub(crate) mod print;
mod quantifier;
pub(crate) mod script;
mod sequence;
mod substitute;
pub(crate) mod symbol;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::hash::{FxBuildHasher, FxHashSet};
use hashbrown::HashTable;

pub use draft::Draft;
pub use function::Function;
pub use op::{BitOp, FloatOp, Op};
pub(crate) use sequence::SEQ_NAMES;
pub use sequence::SeqOp;
pub use substitute::Substitution;

use crate::{Sort, Value};

/// A term of at most this many nodes is cheaper to repeat than to name or remember.
pub(crate) const SMALL: u32 = 12;

/// A well-sorted term.
///
/// Equal terms are one node in memory, so cloning, comparing and hashing take constant time.
/// Constants are folded as a term is built. It displays as SMT-LIB, with `let` for shared parts.
#[derive(Clone)]
pub struct Term(Arc<Node>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Literal(Value),
    Apply(Op),
    Call(Function),
    /// A variable of the nearest enclosing binder with this level.
    Bound {
        level: u32,
        position: usize,
    },
    /// The arguments are the body, then the terms of all patterns.
    Quantifier(Arc<Binder>),
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Binder {
    universal: bool,
    /// Above that of every binder that was in the body, so that nothing is captured.
    level: u32,
    pub(crate) sorts: Vec<Sort>,
    pattern_lengths: Vec<usize>,
}

struct Node {
    kind: Kind,
    arguments: Vec<Term>,
    sort: Sort,
    hash: u64,
    /// The size as a tree, saturating.
    size: u32,
    /// The highest level of a binder inside.
    height: u32,
    /// The levels of the bound variables whose binders are outside, ascending.
    loose: Box<[u32]>,
}

impl Drop for Node {
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.arguments);
        while let Some(term) = pending.pop() {
            if let Some(mut node) = Arc::into_inner(term.0) {
                pending.append(&mut node.arguments);
            }
        }
    }
}

/// The outermost construct of a [`Term`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum View<'a> {
    /// A truth value, number, bit-vector, float or string.
    Literal(&'a Value),
    /// A theory operator with its operands.
    Apply(&'a Op, &'a [Term]),
    /// A function with its arguments. A variable has none.
    Call(&'a Function, &'a [Term]),
    /// `forall` over these sorts. [`Term::instantiate`] gives the body.
    Forall(&'a [Sort]),
    /// `exists` over these sorts. [`Term::instantiate`] gives the body.
    Exists(&'a [Sort]),
}

type Shard = Mutex<HashTable<(u64, Weak<Node>)>>;
static NODES: [Shard; 16] = [const { Mutex::new(HashTable::new()) }; 16];

impl Term {
    fn intern(kind: Kind, arguments: Vec<Term>, sort: Sort) -> Self {
        let hash = FxBuildHasher.hash_one((&kind, &arguments));
        let shard = &NODES[(hash >> 40) as usize % NODES.len()];
        let mut table = shard.lock().unwrap_or_else(PoisonError::into_inner);
        let mut alive = table.iter_hash(hash).filter(|entry| entry.0 == hash).filter_map(|e| e.1.upgrade());
        if let Some(node) = alive.find(|n| n.kind == kind && n.arguments == arguments && n.sort == sort) {
            return Self(node);
        }

        let mut size = arguments.iter().fold(1u32, |size, argument| size.saturating_add(argument.size()));
        let mut height = arguments.iter().map(Term::height).max().unwrap_or(0);
        let mut loose: Vec<u32> = arguments.iter().flat_map(Term::loose).copied().collect();
        match &kind {
            Kind::Bound { level, .. } => loose.push(*level),
            Kind::Quantifier(binder) => {
                loose.retain(|&level| level != binder.level);
                height = height.max(binder.level);
                size = size.saturating_add(SMALL);
            }
            Kind::Call(function) => {
                height = height.max(function.definition().map_or(0, |own| own.body().height()))
            }
            _ => {}
        }
        loose.sort_unstable();
        loose.dedup();
        let node = Arc::new(Node { kind, arguments, sort, hash, size, height, loose: loose.into() });

        // Dropping a term takes no lock. Its entry is reused, or swept before the table would grow.
        let entry = (hash, Arc::downgrade(&node));
        if let Some(dead) = table.find_mut(hash, |entry| entry.0 == hash && entry.1.strong_count() == 0) {
            *dead = entry;
            return Self(node);
        }
        if table.len() == table.capacity() {
            table.retain(|entry| entry.1.strong_count() > 0);
            let room = table.len();
            table.reserve(room, |entry| entry.0);
        }
        table.insert_unique(hash, entry, |entry| entry.0);
        Self(node)
    }

    /// The term's sort.
    pub fn sort(&self) -> &Sort {
        &self.0.sort
    }

    /// The outermost construct, for matching.
    pub fn view(&self) -> View<'_> {
        match self.kind() {
            Kind::Literal(value) => View::Literal(value),
            Kind::Apply(op) => View::Apply(op, self.arguments()),
            Kind::Call(function) => View::Call(function, self.arguments()),
            Kind::Quantifier(binder) if binder.universal => View::Forall(&binder.sorts),
            Kind::Quantifier(binder) => View::Exists(&binder.sorts),
            Kind::Bound { .. } => unreachable!("the body of a quantifier is only handed out instantiated"),
        }
    }

    /// The value, if the term is a literal.
    pub fn as_literal(&self) -> Option<&Value> {
        if let Kind::Literal(value) = self.kind() { Some(value) } else { None }
    }

    /// The truth value, if the term is `true` or `false`.
    pub fn as_bool(&self) -> Option<bool> {
        self.as_literal()?.as_bool()
    }

    /// Whether the term is an uninterpreted constant.
    pub fn is_var(&self) -> bool {
        matches!(self.kind(), Kind::Call(function) if self.arguments().is_empty() && function.is_uninterpreted())
    }

    /// Whether a quantifier occurs in the term.
    pub fn has_quantifier(&self) -> bool {
        self.height() > 0
    }

    /// The free variables, in order of first occurrence.
    pub fn vars(&self) -> Vec<Term> {
        subterms([self]).filter(|term| term.is_var()).cloned().collect()
    }

    /// The number of distinct subterms.
    pub fn node_count(&self) -> usize {
        subterms([self]).count()
    }

    /// For an application of a defined function, its body at the arguments.
    pub(crate) fn unfolded(&self) -> Option<Term> {
        let Kind::Call(function) = self.kind() else { return None };
        function.definition()?.apply(self.arguments().iter().cloned()).ok()
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(crate) fn arguments(&self) -> &[Term] {
        &self.0.arguments
    }

    pub(crate) fn loose(&self) -> &[u32] {
        &self.0.loose
    }

    fn size(&self) -> u32 {
        self.0.size
    }

    fn height(&self) -> u32 {
        self.0.height
    }
}

/// Each distinct subterm once, parents first.
pub(crate) fn subterms<'a>(roots: impl IntoIterator<Item = &'a Term>) -> impl Iterator<Item = &'a Term> {
    let mut pending: Vec<_> = roots.into_iter().collect();
    pending.reverse();
    let mut seen = FxHashSet::default();
    std::iter::from_fn(move || {
        let term = std::iter::from_fn(|| pending.pop()).find(|term| seen.insert(*term))?;
        pending.extend(term.arguments().iter().rev());
        Some(term)
    })
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        print::write_term(&mut text, self, &Default::default());
        f.write_str(&text)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
