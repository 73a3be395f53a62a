//! CTL operators on sets of stored states.

use certes_base::Budget;
use fixedbitset::FixedBitSet;

use super::HaltOf;
use super::letters::{Labelled, Letters};
use crate::ctl::CtlAlgebra;
use crate::graph::Digraph;
use crate::{CheckError, Model, Quantifier};

/// What every CTL question about one graph needs.
pub(super) struct Backward {
    predecessors: Digraph,
    fairness: Letters,
    /// The states from which a fair run starts. Every set is judged on these alone.
    pub(super) fair: FixedBitSet,
}

pub(super) struct Sets<'a, M: Model> {
    pub(super) model: &'a M,
    pub(super) labelled: &'a mut Labelled<M>,
    pub(super) backward: &'a Backward,
    pub(super) budget: &'a Budget,
}

impl Backward {
    pub(super) fn new<M: Model>(
        model: &M,
        labelled: &mut Labelled<M>,
        budget: &Budget,
    ) -> Result<Self, HaltOf<M>> {
        budget.check_memory(labelled.space.bytes() + 3 * labelled.space.graph.bytes())?;
        let mut everything = FixedBitSet::with_capacity(labelled.space.states.len());
        everything.insert_range(..);
        let fairness = labelled.letters(model, Vec::new(), budget)?;
        let mut backward =
            Self { predecessors: labelled.space.graph.reversed(), fairness, fair: everything.clone() };
        backward.fair = Sets { model, labelled, backward: &backward, budget }.some_always(&everything)?;
        Ok(backward)
    }

    fn before(&self, state: usize) -> impl Iterator<Item = usize> {
        self.predecessors.edges(state).map(|edge| self.predecessors.target(edge))
    }
}

impl<M: Model> CtlAlgebra<M::Atom> for Sets<'_, M> {
    type Set = FixedBitSet;
    type Error = HaltOf<M>;

    fn constant(&mut self, value: bool) -> Result<FixedBitSet, Self::Error> {
        let mut set = FixedBitSet::with_capacity(self.backward.fair.len());
        set.set_range(.., value);
        Ok(set)
    }

    fn atom(&mut self, atom: &M::Atom) -> Result<FixedBitSet, Self::Error> {
        if self.model.is_about_steps(atom) {
            return Err(CheckError::StepAtomInCtl.into());
        }
        self.labelled.values(self.model, atom, self.budget).cloned()
    }

    fn not(&mut self, set: &FixedBitSet) -> Result<FixedBitSet, Self::Error> {
        let mut set = set.clone();
        set.toggle_range(..);
        Ok(set)
    }

    fn and(&mut self, left: &FixedBitSet, right: &FixedBitSet) -> Result<FixedBitSet, Self::Error> {
        Ok(left & right)
    }

    fn some_next(&mut self, set: &FixedBitSet) -> Result<FixedBitSet, Self::Error> {
        self.budget.check()?;
        let mut found = self.constant(false)?;
        found.extend(set.intersection(&self.backward.fair).flat_map(|state| self.backward.before(state)));
        Ok(found)
    }

    fn some_always(&mut self, set: &FixedBitSet) -> Result<FixedBitSet, Self::Error> {
        let space = &self.labelled.space;
        let staying = space.graph.edge_set(|state, _| set[state]);
        let on_cycles =
            space.graph.sources(&self.backward.fairness.on(space).fair_edges(staying, self.budget)?);
        self.until(Quantifier::Exists, set, &on_cycles, None)
    }

    /// Backwards, layer by layer. A state joins when one of its fair steps, or each, leads to a member.
    fn until(
        &mut self,
        quantifier: Quantifier,
        p: &FixedBitSet,
        q: &FixedBitSet,
        width: Option<u64>,
    ) -> Result<FixedBitSet, Self::Error> {
        self.budget.check()?;
        let (graph, fair) = (&self.labelled.space.graph, &self.backward.fair);
        let mut missing = Vec::from_iter((0..graph.nodes()).map(|state| match quantifier {
            Quantifier::All => graph.edges(state).filter(|&edge| fair[graph.target(edge)]).count() as u32,
            Quantifier::Exists => 1,
        }));
        let mut found = q & fair;
        let (mut layer, mut remaining) = (Vec::from_iter(found.ones()), width.unwrap_or(u64::MAX));
        while !layer.is_empty() && remaining > 0 {
            for before in std::mem::take(&mut layer).into_iter().flat_map(|state| self.backward.before(state))
            {
                if p[before] && !found[before] {
                    missing[before] -= 1;
                    if missing[before] == 0 {
                        found.insert(before);
                        layer.push(before);
                    }
                }
            }
            remaining -= 1;
        }
        Ok(found)
    }

    fn same(left: &FixedBitSet, right: &FixedBitSet) -> bool {
        left == right
    }
}
