use std::fmt;

use crate::{Formula, Node, Path, Side};

/// A view of one occurrence of a subformula.
pub struct Subformula<'a, A> {
    formula: &'a Formula<A>,
    index: usize,
}

impl<'a, A> Subformula<'a, A> {
    pub(crate) fn new(formula: &'a Formula<A>, index: usize) -> Self {
        Self { formula, index }
    }

    /// Its number in post-order, below [`Formula::size`]: a key for tables over subformulas.
    pub fn index(self) -> usize {
        self.index
    }

    pub(crate) fn first_index(self) -> usize {
        self.index + 1 - self.formula.entries[self.index].size
    }

    /// Its topmost node.
    pub fn node(self) -> &'a Node<A> {
        &self.formula.entries[self.index].node
    }

    /// An operand, if the node has it.
    pub fn operand(self, side: Side) -> Option<Self> {
        let last = || Self::new(self.formula, self.index - 1);
        match (self.node().arity(), side) {
            (1, Side::Left) | (2, Side::Right) => Some(last()),
            (2, Side::Left) => Some(Self::new(self.formula, last().first_index() - 1)),
            _ => None,
        }
    }

    /// The operands, from left to right.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> {
        [Side::Left, Side::Right].into_iter().filter_map(move |side| self.operand(side))
    }

    /// Whether `inner`, of the same formula, is this subformula or lies within it.
    pub fn contains(self, inner: Self) -> bool {
        (self.first_index()..=self.index).contains(&inner.index)
    }

    /// The enclosing subformulas from the root down, each with the side that leads here.
    pub fn ancestors(self) -> Vec<(Self, Side)> {
        let (mut ancestors, mut at) = (Vec::new(), self.formula.root());
        while let Some((side, operand)) = [Side::Left, Side::Right]
            .into_iter()
            .zip(at.operands())
            .find(|(_, operand)| operand.contains(self))
        {
            ancestors.push((at, side));
            at = operand;
        }
        ancestors
    }

    /// The path that picks it.
    pub fn path(self) -> Path {
        self.ancestors().into_iter().map(|(_, side)| side).collect()
    }

    /// A copy that stands alone.
    pub fn to_formula(self) -> Formula<A>
    where
        A: Clone,
    {
        Formula { entries: self.formula.entries.range(self.first_index()..=self.index).cloned().collect() }
    }
}

impl<A> Clone for Subformula<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Subformula<'_, A> {}

impl<A: fmt::Debug> fmt::Debug for Subformula<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subformula").field("index", &self.index).field("node", self.node()).finish()
    }
}
