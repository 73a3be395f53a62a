//! The states that a search has found, and the steps between them.

use std::hash::BuildHasher;

use certes_base::{Budget, StopReason};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{HaltOf, RunOf};
use crate::graph::{Digraph, NONE, number};
use crate::{CheckError, Model, Run, Sink, Stats, Step};

/// States are numbered in breadth-first order, so the initial ones come first.
pub(super) struct Space<M: Model> {
    pub(super) states: Vec<M::State>,
    numbers: HashTable<u32>,
    parents: Vec<u32>,
    heap_bytes: usize,
    pub(super) initial: usize,
    pub(super) has_dead_end: bool,
    /// Whether every state was expanded.
    pub(super) is_complete: bool,
    /// Empty unless the search kept its steps.
    pub(super) graph: Digraph,
    /// For each edge, its place in `labels`, or `NONE` where a dead end repeats.
    label_of: Vec<u32>,
    labels: IndexSet<M::Label, FxBuildHasher>,
}

impl<M: Model> Space<M> {
    pub(super) fn new() -> Self {
        Self {
            states: Vec::new(),
            numbers: HashTable::new(),
            parents: Vec::new(),
            heap_bytes: 0,
            initial: 0,
            has_dead_end: false,
            is_complete: false,
            graph: Digraph::default(),
            label_of: Vec::new(),
            labels: IndexSet::default(),
        }
    }

    /// The state's number, and whether it is new.
    pub(super) fn add(
        &mut self,
        model: &M,
        state: M::State,
        parent: u32,
        budget: &Budget,
    ) -> Result<(usize, bool), StopReason> {
        let states = &self.states;
        let rehash = |&other: &u32| FxBuildHasher.hash_one(&states[other as usize]);
        match self.numbers.entry(
            FxBuildHasher.hash_one(&state),
            |&other| states[other as usize] == state,
            rehash,
        ) {
            Entry::Occupied(entry) => Ok((*entry.get() as usize, false)),
            Entry::Vacant(entry) => {
                budget.check_states(states.len() as u64 + 1)?;
                entry.insert(number(states.len())?);
                self.heap_bytes += model.heap_bytes(&state);
                self.states.push(state);
                self.parents.push(parent);
                Ok((self.states.len() - 1, true))
            }
        }
    }

    pub(super) fn add_step(&mut self, label: Option<M::Label>, target: usize) {
        self.graph.targets.push(target as u32);
        self.label_of.push(label.map_or(NONE, |label| self.labels.insert_full(label).0 as u32));
    }

    /// Frees what only a running search needs.
    pub(super) fn finish(&mut self, kept_steps: bool) {
        self.numbers = HashTable::new();
        if kept_steps {
            self.graph.finish(self.states.len());
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let per_state = size_of::<M::State>() + size_of::<u32>();
        let labels = 4 * self.label_of.len() + self.labels.len() * (size_of::<M::Label>() + 24);
        self.states.len() * per_state
            + self.numbers.allocation_size()
            + self.heap_bytes
            + self.graph.bytes()
            + labels
    }

    pub(super) fn step(&self, source: usize, edge: usize) -> Step<'_, M::State, M::Label> {
        let label = self.labels.get_index(self.label_of[edge] as usize);
        Step::new(&self.states[source], label, &self.states[self.graph.target(edge)])
    }

    /// The state and those before it on a shortest path, back to an initial one.
    fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| {
            Some(self.parents[state]).filter(|&parent| parent != NONE).map(|parent| parent as usize)
        })
    }

    /// A shortest run to a state. Its labels come from asking the model again, which replays it.
    pub(super) fn run_to(&self, model: &M, state: usize) -> Result<RunOf<M>, HaltOf<M>> {
        let mut states: Vec<M::State> = self.lineage(state).map(|state| self.states[state].clone()).collect();
        states.reverse();
        let (mut labels, mut sink) = (Vec::new(), Sink::new(&Budget::unlimited()));
        for pair in states.windows(2) {
            let asked = model.successors(&pair[0], &mut sink);
            let found = sink.take()?.find(|(_, to)| *to == pair[1]).filter(|_| asked.is_ok());
            labels.push(Some(
                found.ok_or_else(|| CheckError::Replay("one of its steps was not offered again".into()))?.0,
            ));
        }
        Ok(Run { states, labels, loop_start: None })
    }

    /// The model's failure at a state, with the run that leads there.
    pub(super) fn failure(&self, model: &M, state: usize, error: M::Error) -> HaltOf<M> {
        self.run_to(model, state).map_or_else(|halt| halt, |run| CheckError::Model { error, run }.into())
    }

    /// The lasso along these edges.
    pub(super) fn lasso(&self, edges: impl Iterator<Item = usize>, loop_start: usize) -> RunOf<M> {
        let steps = edges.map(|edge| self.step(self.graph.source(edge), edge));
        let (states, labels) = steps.map(|step| (step.from.clone(), step.label.cloned())).unzip();
        Run { states, labels, loop_start: Some(loop_start) }.tightened()
    }

    pub(super) fn stats(&self) -> Stats {
        let depth = self.states.len().checked_sub(1).map_or(0, |last| self.lineage(last).count() as u64);
        Stats {
            states: self.states.len().into(),
            is_complete: self.is_complete,
            depth,
            has_dead_end: self.has_dead_end,
        }
    }
}
