use std::collections::VecDeque;
use std::convert::Infallible;
use std::ops::Not;
use std::time::Duration;

use crate::{Interval, IntervalError, Node, Path, Polarity, Side, Subformula, Temporal};

/// The most nodes that a normal form or an unrolling may add to a formula.
pub const MAX_EXPANSION: usize = 1_000_000;

/// An expansion would pass [`MAX_EXPANSION`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the expanded formula would pass the limit of {MAX_EXPANSION} nodes")]
#[non_exhaustive]
pub struct TooLarge;

/// An MTL formula over atoms of type `A`.
///
/// ```
/// use certes_mtl_core::{Formula, Interval};
///
/// let served = Formula::atom("served").eventually(Interval::new(0, 30)?);
/// let requirement = Formula::atom("call").implies(served).always(Interval::ALL);
/// assert_eq!(requirement.to_string(), "G(call -> F[0,30] served)");
/// # Ok::<(), certes_mtl_core::IntervalError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula<A> {
    /// In post-order. Sizes, unlike indices, stay true when formulas are joined.
    pub(crate) entries: VecDeque<Entry<A>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry<A> {
    pub(crate) node: Node<A>,
    pub(crate) size: usize,
}

impl<A> Formula<A> {
    /// `TRUE` or `FALSE`.
    pub fn constant(value: bool) -> Self {
        Self { entries: VecDeque::new() }.under(Node::Constant(value))
    }

    /// A predicate.
    pub fn atom(atom: A) -> Self {
        Self { entries: VecDeque::new() }.under(Node::Atom(atom))
    }

    /// Applies a node to operands, or gives `None` if their number is not its [arity](Node::arity).
    pub fn apply(node: Node<A>, operands: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut count = 0;
        let empty = Self { entries: VecDeque::new() };
        let joined = operands.into_iter().inspect(|_| count += 1).fold(empty, Self::followed_by);
        (count == node.arity()).then(|| joined.under(node))
    }

    pub(crate) fn under(mut self, node: Node<A>) -> Self {
        self.entries.push_back(Entry { node, size: self.entries.len() + 1 });
        self
    }

    /// Moves the smaller into the larger, so that building any shape takes O(n log n).
    pub(crate) fn followed_by(mut self, mut right: Self) -> Self {
        if self.entries.len() >= right.entries.len() {
            self.entries.append(&mut right.entries);
            self
        } else {
            self.entries.into_iter().rev().for_each(|entry| right.entries.push_front(entry));
            right
        }
    }

    /// `self & right`.
    #[must_use]
    pub fn and(self, right: Self) -> Self {
        self.followed_by(right).under(Node::And)
    }

    /// `self | right`.
    #[must_use]
    pub fn or(self, right: Self) -> Self {
        self.followed_by(right).under(Node::Or)
    }

    /// `self -> right`.
    #[must_use]
    pub fn implies(self, right: Self) -> Self {
        self.followed_by(right).under(Node::Implies)
    }

    /// `self <-> right`.
    #[must_use]
    pub fn iff(self, right: Self) -> Self {
        self.followed_by(right).under(Node::Iff)
    }

    /// `X self`.
    #[must_use]
    pub fn next(self) -> Self {
        self.under(Node::Next)
    }

    /// `rise(self)`.
    #[must_use]
    pub fn rise(self) -> Self {
        self.under(Node::Rise)
    }

    /// `fall(self)`.
    #[must_use]
    pub fn fall(self) -> Self {
        self.under(Node::Fall)
    }

    /// `F self`.
    #[must_use]
    pub fn eventually(self, interval: Interval) -> Self {
        self.under(Node::Timed(Temporal::Eventually, interval))
    }

    /// `G self`.
    #[must_use]
    pub fn always(self, interval: Interval) -> Self {
        self.under(Node::Timed(Temporal::Always, interval))
    }

    /// `self U right`, which needs `self` only from the lower bound on.
    #[must_use]
    pub fn until(self, interval: Interval, right: Self) -> Self {
        self.followed_by(right).under(Node::Timed(Temporal::Until, interval))
    }

    /// `self U0 right`, which needs `self` from offset 0.
    #[must_use]
    pub fn until_from_zero(self, interval: Interval, right: Self) -> Self {
        self.followed_by(right).under(Node::Timed(Temporal::UntilFromZero, interval))
    }

    /// `self R right`, where `self` is the releaser.
    #[must_use]
    pub fn release(self, interval: Interval, right: Self) -> Self {
        self.followed_by(right).under(Node::Timed(Temporal::Release, interval))
    }

    /// The same with each interval [as a time](Interval::at_tick).
    pub fn at_tick(self, tick: Duration) -> Result<Self, IntervalError> {
        self.try_map_intervals(|interval| interval.at_tick(tick))
    }

    /// The same with other intervals.
    pub fn try_map_intervals<E>(
        mut self,
        mut map: impl FnMut(Interval) -> Result<Interval, E>,
    ) -> Result<Self, E> {
        for entry in &mut self.entries {
            if let Node::Timed(_, interval) = &mut entry.node {
                *interval = map(*interval)?;
            }
        }
        Ok(self)
    }

    /// The interval of each operator that has one.
    pub fn intervals(&self) -> impl Iterator<Item = Interval> {
        self.entries.iter().filter_map(|entry| match entry.node {
            Node::Timed(_, interval) => Some(interval),
            _ => None,
        })
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// The whole formula, as a view to walk down from.
    pub fn root(&self) -> Subformula<'_, A> {
        Subformula::new(self, self.size() - 1)
    }

    /// Every subformula, operands before their operator, in order of [`Subformula::index`].
    pub fn subformulas(&self) -> impl DoubleEndedIterator<Item = Subformula<'_, A>> + ExactSizeIterator {
        (0..self.size()).map(|index| Subformula::new(self, index))
    }

    /// The subformula that `path` picks.
    pub fn at(&self, path: &Path) -> Option<Subformula<'_, A>> {
        path.steps().iter().try_fold(self.root(), |at, &side| at.operand(side))
    }

    /// Every occurrence of an atom, from left to right.
    pub fn atoms(&self) -> impl Iterator<Item = &A> {
        self.entries.iter().filter_map(|entry| match &entry.node {
            Node::Atom(atom) => Some(atom),
            _ => None,
        })
    }

    /// The same formula over other atoms.
    pub fn map<'a, B>(&'a self, mut map: impl FnMut(&'a A) -> B) -> Formula<B> {
        let Ok(mapped) = self.try_map(|atom| Ok::<B, Infallible>(map(atom)));
        mapped
    }

    /// The same formula over other atoms, or the first error.
    pub fn try_map<'a, B, E>(&'a self, mut map: impl FnMut(&'a A) -> Result<B, E>) -> Result<Formula<B>, E> {
        let entries = self
            .entries
            .iter()
            .map(|entry| Ok(Entry { node: entry.node.try_map(&mut map)?, size: entry.size }));
        Ok(Formula { entries: entries.collect::<Result<_, E>>()? })
    }

    /// The greatest number of temporal operators on any path from the root, `X` included.
    pub fn temporal_depth(&self) -> usize {
        let mut depths = Vec::with_capacity(self.size());
        for at in self.subformulas() {
            let below = at.operands().map(|operand| depths[operand.index()]).max().unwrap_or(0);
            depths.push(below + usize::from(at.node().is_temporal()));
        }
        depths[self.size() - 1]
    }

    /// The polarity of each subformula, by index. Below a `<->` it has both: `None`.
    pub fn polarities(&self) -> Vec<Option<Polarity>> {
        let mut polarities = vec![Some(Polarity::Positive); self.size()];
        for at in self.subformulas().rev() {
            for (side, operand) in [Side::Left, Side::Right].into_iter().zip(at.operands()) {
                polarities[operand.index()] =
                    polarities[at.index()].and_then(|polarity| at.node().operand_polarity(side, polarity));
            }
        }
        polarities
    }

    /// The implications that the formula demands outright or under `G`, `X` and `&`, as in
    /// `G(call -> F served)`. If one's left side never fires, it demands nothing.
    pub fn conditions(&self) -> Vec<Subformula<'_, A>> {
        let (mut found, mut pending) = (Vec::new(), vec![self.root()]);
        while let Some(at) = pending.pop() {
            match at.node() {
                Node::Implies => found.push(at),
                Node::And | Node::Next | Node::Timed(Temporal::Always, _) => pending.extend(at.operands()),
                _ => {}
            }
        }
        found.reverse();
        found
    }
}

impl<A: Clone> Formula<A> {
    /// The left side of each of the [`conditions`](Self::conditions), with the formula that it never
    /// holds where it would matter.
    ///
    /// An edge needs a case for the first position, as in `(p -> q) & G(rise(p) -> q)`. Two implications that
    /// stand so and ask for the same thing have one trigger, which is silent only if both left sides are.
    pub fn silent_triggers(&self) -> impl Iterator<Item = (Subformula<'_, A>, Self)>
    where
        A: PartialEq,
    {
        self.conditions().into_iter().filter_map(|condition| {
            let mut silent = never_fires(condition)?;
            if let Some(other) = other_case(condition) {
                silent = silent.and(never_fires(other)?);
            }
            Some((condition.operand(Side::Left)?, silent))
        })
    }

    /// This formula with `replacement` where `path` leads, or `None` if it leads nowhere.
    pub fn substitute(&self, path: &Path, replacement: Self) -> Option<Self> {
        let old = self.at(path)?;
        let (start, end, new_size) = (old.first_index(), old.index() + 1, replacement.size());
        let after = self.entries.range(end..).zip(end..).map(|(entry, index)| {
            let is_ancestor = index + 1 - entry.size <= start;
            let size = if is_ancestor { entry.size - (end - start) + new_size } else { entry.size };
            Entry { node: entry.node.clone(), size }
        });
        Some(Self {
            entries: self.entries.range(..start).cloned().chain(replacement.entries).chain(after).collect(),
        })
    }
}

/// That an implication's left side is false wherever the formula demands the implication.
fn never_fires<A: Clone>(condition: Subformula<'_, A>) -> Option<Formula<A>> {
    let frame = |silent: Formula<A>, (above, _): (Subformula<'_, A>, _)| match *above.node() {
        Node::Next => silent.next(),
        Node::Timed(_, interval) => silent.always(interval),
        _ => silent,
    };
    let silent = !condition.operand(Side::Left)?.to_formula();
    Some(condition.ancestors().into_iter().rev().fold(silent, frame))
}

/// The other implication, if this is one of `(a -> q) & G(b -> q)` or of `G(b -> X q) & (a -> q)`.
fn other_case<A: Clone + PartialEq>(condition: Subformula<'_, A>) -> Option<Subformula<'_, A>> {
    let is_always = |at: Subformula<'_, A>| matches!(at.node(), Node::Timed(Temporal::Always, _));
    let mut above = condition.ancestors().into_iter().rev().map(|(at, _)| at);
    let parent = above.next()?;
    let both = if is_always(parent) { above.next()? } else { parent };
    let always = both.operands().find(|&operand| is_always(operand))?;
    let at_first = both.operands().find(|operand| *operand.node() == Node::Implies)?;
    let later = always.operand(Side::Left).filter(|operand| *operand.node() == Node::Implies)?;
    let asked_first = at_first.operand(Side::Right)?.to_formula();
    let asked_later = later.operand(Side::Right)?.to_formula();
    let is_same = asked_later == asked_first || asked_later == asked_first.next();
    is_same.then_some(if is_always(parent) { at_first } else { later })
}

impl<A> Not for Formula<A> {
    type Output = Self;

    fn not(self) -> Self {
        self.under(Node::Not)
    }
}
