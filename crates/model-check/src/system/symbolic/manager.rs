//! Binary decision diagrams under a budget. This is the only file that knows the library behind them.

use std::ops::Not;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use certes_base::{Budget, StopReason};
use fixedbitset::FixedBitSet;
use num_bigint::BigUint;
use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::num::Natural;
use oxidd::util::{AllocResult, OptBool, SatCountCache};
use oxidd::{
    BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, FunctionSubst, HasLevel, InnerNode,
    Manager as _, ManagerRef, Node, Subst,
};
use rustc_hash::FxBuildHasher;

use super::room::with_room;
use crate::system::bits::Logic;
use crate::tableau::Counters;

/// A node, its share of the unique table, and its share of the cache.
const BYTES_PER_NODE: usize = 40;
/// What calling the library costs, counted in new nodes.
const WORK_PER_CALL: u64 = 4;
/// Collecting empties the cache, so it waits until there are this many nodes.
const FEWEST_COLLECTED: u64 = 1 << 21;

/// A bit's place in the order. The next value of a state's bit is one level below it.
pub(super) type Level = u32;
/// A value for every level.
pub(super) type Point = FixedBitSet;
pub(super) type Done<T = Bdd> = Result<T, StopReason>;

/// A Boolean function of the bits. Constants, of which numbers are full, never reach the library.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Bdd {
    False,
    True,
    Node(BCDDFunction),
}

type Renaming = Subst<BCDDFunction, Vec<Level>, Vec<BCDDFunction>>;

pub(super) struct Manager {
    inner: BCDDManagerRef,
    constants: [BCDDFunction; 2],
    bits: Vec<BCDDFunction>,
    to_next: Renaming,
    to_now: Renaming,
    capacity: u64,
    /// What running out of nodes is reported as.
    full: StopReason,
    budget: Budget,
    nodes: AtomicU64,
    collect_at: AtomicU64,
    collections: AtomicU64,
    /// How much more work may be done. It is counted, not timed, so that results repeat.
    allowance: AtomicU64,
    /// All that has been done.
    work: AtomicU64,
}

impl From<bool> for Bdd {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

impl Not for &Bdd {
    type Output = Bdd;

    fn not(self) -> Bdd {
        match self {
            Bdd::False => Bdd::True,
            Bdd::True => Bdd::False,
            Bdd::Node(node) => Bdd::Node(node.not().expect("negation only flips an edge's tag")),
        }
    }
}

impl Bdd {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::False
    }

    pub(super) fn size(&self) -> usize {
        if let Self::Node(node) = self { node.node_count() } else { 0 }
    }

    pub(super) fn holds(&self, point: &Point) -> bool {
        match self {
            Self::Node(node) => node.eval((0..point.len()).map(|level| (level as Level, point[level]))),
            constant => *constant == Self::True,
        }
    }

    /// Its first level, and what it is where that bit is set and where it is not.
    #[cfg(feature = "smt")]
    pub(super) fn split(&self) -> Option<(Level, Self, Self)> {
        let Self::Node(root) = self else { return None };
        let level = root.with_manager_shared(|manager, edge| match manager.get_node(edge) {
            Node::Inner(node) => Some(node.level()),
            Node::Terminal(_) => None,
        })?;
        let (set, clear) = root.cofactors()?;
        let [set, clear] = [set, clear].map(|part| {
            if part.satisfiable() && !part.valid() { Self::Node(part) } else { part.valid().into() }
        });
        Some((level, set, clear))
    }

    /// The levels that it depends on, in order.
    pub(super) fn support(&self) -> Vec<Level> {
        let Self::Node(root) = self else { return Vec::new() };
        let mut levels = root.with_manager_shared(|manager, edge| {
            let (mut seen, mut levels, mut pending) =
                (rustc_hash::FxHashSet::default(), Vec::new(), vec![edge]);
            while let Some(edge) = pending.pop() {
                if let Node::Inner(node) = manager.get_node(edge)
                    && seen.insert(std::ptr::from_ref(node))
                {
                    levels.push(node.level());
                    pending.extend(node.children());
                }
            }
            levels
        });
        levels.sort_unstable();
        levels.dedup();
        levels
    }
}

impl Manager {
    /// `states` are the levels that have a next value. The budget may lower `capacity`.
    pub(super) fn new(levels: Level, states: &[Level], capacity: u64, budget: &Budget) -> Done<Self> {
        let by_memory =
            budget.memory().map(|bytes| ((bytes / BYTES_PER_NODE) as u64, StopReason::Memory(bytes)));
        let by_states = budget.states().map(|states| (states, StopReason::States(states)));
        let own = capacity.min(1 << 30);
        let own = (own, StopReason::Memory(own as usize * BYTES_PER_NODE));
        let (capacity, full) =
            [by_memory, by_states].into_iter().flatten().fold(own, |a, b| if b.0 <= a.0 { b } else { a });
        let inner = with_room(capacity as usize * BYTES_PER_NODE / 2, || {
            oxidd::bcdd::new_manager(capacity as usize, (capacity as usize / 8).clamp(1 << 8, 1 << 23), 1)
        })?;
        let (constants, bits) = inner.with_manager_exclusive(|manager| {
            let bits: AllocResult<Vec<_>> =
                manager.add_vars(levels).map(|level| BCDDFunction::var(manager, level)).collect();
            ([BCDDFunction::f(manager), BCDDFunction::t(manager)], bits)
        });
        let bits = bits.map_err(|_| full)?;
        // Levels that stay are listed too, or the library would look each one up at every call.
        let renaming = |from: Level, to: Level| {
            let mut replacements = bits.clone();
            for &level in states {
                replacements[(level + from) as usize] = bits[(level + to) as usize].clone();
            }
            Subst::new(Vec::from_iter(0..levels), replacements)
        };
        Ok(Self {
            to_next: renaming(0, 1),
            to_now: renaming(1, 0),
            inner,
            constants,
            bits,
            capacity,
            full,
            budget: budget.clone(),
            nodes: 0.into(),
            collect_at: FEWEST_COLLECTED.min(capacity / 2).into(),
            collections: 0.into(),
            allowance: u64::MAX.into(),
            work: 0.into(),
        })
    }

    /// Starts a piece of work that may make about `allowance` nodes.
    pub(super) fn allow(&mut self, allowance: u64, budget: &Budget) {
        self.budget = budget.clone();
        *self.allowance.get_mut() = allowance;
    }

    pub(super) fn work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    pub(super) fn budget(&self) -> &Budget {
        &self.budget
    }

    fn raw<'a>(&'a self, set: &'a Bdd) -> &'a BCDDFunction {
        match set {
            Bdd::Node(node) => node,
            constant => &self.constants[usize::from(*constant == Bdd::True)],
        }
    }

    /// Does the accounts for one call of the library, which cannot be interrupted while it runs.
    fn call(&self, operation: impl FnOnce() -> AllocResult<BCDDFunction>) -> Done {
        if self.nodes.load(Relaxed) > self.collect_at.load(Relaxed) {
            self.collect()?;
        }
        let result = operation();
        let (nodes, collections) = self
            .inner
            .with_manager_shared(|manager| (manager.approx_num_inner_nodes() as u64, manager.gc_count()));
        let work = nodes.saturating_sub(self.nodes.swap(nodes, Relaxed)) + WORK_PER_CALL;
        // When nearly full the library collects on another thread, and success would depend on timing.
        if result.is_err()
            || collections != self.collections.load(Relaxed)
            || nodes > self.capacity / 100 * 94
        {
            self.nodes.store(u64::MAX, Relaxed);
            return Err(self.full);
        }
        self.work.fetch_add(work, Relaxed);
        let before = self.allowance.load(Relaxed);
        let after = before.saturating_sub(work);
        self.allowance.store(after, Relaxed);
        if before >> 12 != after >> 12 {
            self.budget.check()?;
        }
        match result {
            Ok(node) if after > 0 => Ok(match self.constants.iter().position(|constant| *constant == node) {
                Some(index) => Bdd::from(index == 1),
                None => Bdd::Node(node),
            }),
            _ => Err(StopReason::States(nodes)),
        }
    }

    fn collect(&self) -> Done<()> {
        let (live, collections) = self.inner.with_manager_exclusive(|manager| {
            manager.gc();
            (manager.num_inner_nodes() as u64, manager.gc_count())
        });
        self.nodes.store(live, Relaxed);
        self.collections.store(collections, Relaxed);
        let next = (3 * live).max(FEWEST_COLLECTED).max(self.capacity / 8);
        self.collect_at.store(next.min(live / 2 + self.capacity / 2), Relaxed);
        if live > self.capacity / 3 * 2 { Err(self.full) } else { Ok(()) }
    }

    pub(super) fn bit(&self, level: Level) -> Bdd {
        Bdd::Node(self.bits[level as usize].clone())
    }

    pub(super) fn and(&self, a: &Bdd, b: &Bdd) -> Done {
        match (a, b) {
            (Bdd::Node(a), Bdd::Node(b)) => self.call(|| a.and(b)),
            (Bdd::True, other) | (other, Bdd::True) => Ok(other.clone()),
            _ => Ok(Bdd::False),
        }
    }

    pub(super) fn or(&self, a: &Bdd, b: &Bdd) -> Done {
        match (a, b) {
            (Bdd::Node(a), Bdd::Node(b)) => self.call(|| a.or(b)),
            (Bdd::False, other) | (other, Bdd::False) => Ok(other.clone()),
            _ => Ok(Bdd::True),
        }
    }

    pub(super) fn xor(&self, a: &Bdd, b: &Bdd) -> Done {
        match (a, b) {
            (Bdd::Node(a), Bdd::Node(b)) => self.call(|| a.xor(b)),
            (Bdd::False, other) | (other, Bdd::False) => Ok(other.clone()),
            (Bdd::True, other) | (other, Bdd::True) => Ok(!other),
        }
    }

    pub(super) fn minus(&self, a: &Bdd, b: &Bdd) -> Done {
        self.and(a, &!b)
    }

    pub(super) fn implies(&self, a: &Bdd, b: &Bdd) -> Done {
        self.or(&!a, b)
    }

    pub(super) fn meets(&self, a: &Bdd, b: &Bdd) -> Done<bool> {
        Ok(!self.and(a, b)?.is_empty())
    }

    pub(super) fn ite(&self, condition: &Bdd, then: &Bdd, otherwise: &Bdd) -> Done {
        match (condition, then, otherwise) {
            (Bdd::True, ..) => Ok(then.clone()),
            (Bdd::False, ..) => Ok(otherwise.clone()),
            _ if then == otherwise => Ok(then.clone()),
            (_, Bdd::True, _) => self.or(condition, otherwise),
            (_, _, Bdd::False) => self.and(condition, then),
            (Bdd::Node(condition), ..) => self.call(|| condition.ite(self.raw(then), self.raw(otherwise))),
        }
    }

    /// `a & b`, with the bits of `cube` quantified away.
    pub(super) fn and_exists(&self, a: &Bdd, b: &Bdd, cube: &Bdd) -> Done {
        match cube {
            Bdd::Node(cube) if !a.is_empty() && !b.is_empty() => {
                self.call(|| self.raw(a).apply_exists(BooleanOperator::And, self.raw(b), cube))
            }
            _ => self.and(a, b),
        }
    }

    /// The same set, of next states.
    pub(super) fn next(&self, set: &Bdd) -> Done {
        self.renamed(set, &self.to_next)
    }

    /// The inverse of [`next`](Self::next).
    pub(super) fn now(&self, set: &Bdd) -> Done {
        self.renamed(set, &self.to_now)
    }

    fn renamed(&self, set: &Bdd, renaming: &Renaming) -> Done {
        if let Bdd::Node(node) = set { self.call(|| node.substitute(renaming)) } else { Ok(set.clone()) }
    }

    /// The conjunction of these literals, which come in the order of their levels.
    pub(super) fn cube(&self, literals: impl DoubleEndedIterator<Item = (Level, bool)>) -> Done {
        self.call(|| {
            self.inner.with_manager_shared(|_| {
                literals.rev().try_fold(self.constants[1].clone(), |below, (level, value)| {
                    let bit = &self.bits[level as usize];
                    if value { bit.and(&below) } else { bit.imp_strict(&below) }
                })
            })
        })
    }

    /// The least member of a set.
    pub(super) fn pick(&self, set: &Bdd) -> Option<Point> {
        let cube = self.raw(set).pick_cube(|_, _, _| false)?;
        let mut point = Point::with_capacity(self.bits.len());
        point.extend(
            cube.iter().enumerate().filter(|(_, value)| **value == OptBool::True).map(|(level, _)| level),
        );
        Some(point)
    }

    /// The members of a set that depends on `bits` levels at most.
    pub(super) fn count(&self, set: &Bdd, bits: usize) -> BigUint {
        let mut cache = SatCountCache::<Natural, FxBuildHasher>::default();
        let count = self.raw(set).sat_count(self.bits.len() as Level, &mut cache);
        let digits = format!("{count:x}");
        BigUint::parse_bytes(digits.as_bytes(), 16).expect("a count is a number") >> (self.bits.len() - bits)
    }
}

impl Logic for Manager {
    type Bit = Bdd;

    fn constant(&self, value: bool) -> Bdd {
        value.into()
    }

    fn not(&self, a: &Bdd) -> Bdd {
        !a
    }

    fn ite(&self, condition: &Bdd, then: &Bdd, otherwise: &Bdd) -> Done {
        self.ite(condition, then, otherwise)
    }

    fn and(&self, a: &Bdd, b: &Bdd) -> Done {
        self.and(a, b)
    }

    fn or(&self, a: &Bdd, b: &Bdd) -> Done {
        self.or(a, b)
    }

    fn xor(&self, a: &Bdd, b: &Bdd) -> Done {
        self.xor(a, b)
    }
}

impl Counters for Manager {
    fn memory(&self, index: u32) -> [Bdd; 2] {
        [self.bit(2 * index), self.bit(2 * index + 1)]
    }
}
