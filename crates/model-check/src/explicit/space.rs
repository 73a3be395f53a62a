//! The states that a search has found, and the steps between them.

use certes_base::Budget;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::exits::Exit;
use super::store::Store;
use super::{HaltOf, RunOf};
use crate::graph::{Digraph, NONE};
use crate::run::tighten;
use crate::{CheckError, Model, Run, Sink, Stats, Step};

/// States are numbered in breadth-first order, so the initial ones come first.
pub(super) struct Space<M: Model> {
    pub(super) states: Store<M>,
    pub(super) parents: Vec<u32>,
    pub(super) initial: usize,
    pub(super) has_dead_end: bool,
    /// Whether every state was expanded.
    pub(super) is_complete: bool,
    /// Empty unless the search kept its steps.
    pub(super) graph: Digraph,
    /// Empty unless the search kept its steps.
    pub(super) exits: Vec<Exit<M>>,
    /// What the states of `exits` own outside themselves.
    exits_heap: usize,
    /// For each edge, its place in `labels`, or `NONE` where a state repeats.
    label_of: Vec<u32>,
    labels: IndexSet<M::Label, FxBuildHasher>,
    /// Where an edge really leads, if that state was merged into another.
    merged_targets: FxHashMap<u32, M::State>,
}

impl<M: Model> Space<M> {
    pub(super) fn new(states: Store<M>) -> Self {
        Self {
            states,
            parents: Vec::new(),
            initial: 0,
            has_dead_end: false,
            is_complete: false,
            graph: Digraph::default(),
            exits: Vec::new(),
            exits_heap: 0,
            label_of: Vec::new(),
            labels: IndexSet::default(),
            merged_targets: FxHashMap::default(),
        }
    }

    pub(super) fn add_step(&mut self, label: Option<M::Label>, target: u32, reached: Option<M::State>) {
        if let Some(reached) = reached.filter(|reached| *reached != self.states[target as usize]) {
            self.merged_targets.insert(self.label_of.len() as u32, reached);
        }
        self.graph.targets.push(target);
        self.label_of.push(label.map_or(NONE, |label| self.labels.insert_full(label).0 as u32));
    }

    pub(super) fn add_exits(&mut self, model: &M, exits: Vec<Exit<M>>) {
        self.exits_heap += exits.iter().map(|exit| model.heap_bytes(&exit.state)).sum::<usize>();
        self.exits.extend(exits);
    }

    /// Frees what only a running search needs.
    pub(super) fn finish(&mut self, kept_steps: bool) {
        self.states.drop_index();
        if kept_steps {
            self.graph.finish(self.states.len());
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let labels = 4 * self.label_of.len() + self.labels.len() * (size_of::<M::Label>() + 24);
        let merged = self.merged_targets.capacity() * (size_of::<M::State>() + 8);
        let exits = self.exits.capacity() * size_of::<Exit<M>>() + self.exits_heap;
        self.states.bytes() + 4 * self.parents.len() + self.graph.bytes() + labels + merged + exits
    }

    pub(super) fn step(&self, source: usize, edge: usize) -> Step<'_, M::State, M::Label> {
        let label = self.labels.get_index(self.label_of[edge] as usize);
        let to = self.merged_targets.get(&(edge as u32)).unwrap_or(&self.states[self.graph.target(edge)]);
        Step::new(&self.states[source], label, to)
    }

    /// The state and those before it on a shortest path, back to an initial one.
    fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| {
            Some(self.parents[state]).filter(|&parent| parent != NONE).map(|parent| parent as usize)
        })
    }

    /// A shortest run to a state. It comes from asking the model again, which replays it.
    pub(super) fn run_to(&self, model: &M, state: usize) -> Result<RunOf<M>, HaltOf<M>> {
        let lost = || CheckError::Replay("one of its steps was not offered again".into());
        let unlimited = Budget::unlimited();
        let (mut states, mut labels) = (Vec::new(), Vec::new());
        let mut sink = Sink::new(&unlimited);
        for number in Vec::from_iter(self.lineage(state)).into_iter().rev() {
            let from = states.last();
            let is_wanted = |state: &M::State| {
                self.states.is(model, number, state) && model.admits(from, state).unwrap_or(false)
            };
            let state = match (from, self.states.get(number)) {
                (None, Some(state)) => state.clone(),
                (None, None) => {
                    let mut initial = Sink::new(&unlimited);
                    model.initial(&mut initial).map_err(|_| lost())?;
                    initial.take()?.find(is_wanted).ok_or_else(lost)?
                }
                (Some(from), _) => {
                    model.successors(from, &mut sink).map_err(|_| lost())?;
                    let (label, state) = sink.take()?.find(|(_, to)| is_wanted(to)).ok_or_else(lost)?;
                    labels.push(Some(label));
                    state
                }
            };
            states.push(state);
        }
        Ok(Run::new(states, labels, None))
    }

    /// The model's failure at a state, with the run that leads there.
    pub(super) fn failure(&self, model: &M, state: usize, error: M::Error) -> HaltOf<M> {
        if let Some(reason) = model.stop_reason(&error) {
            return reason.into();
        }
        self.run_to(model, state).map_or_else(|halt| halt, |run| CheckError::Model { error, run }.into())
    }

    /// The lasso along these edges, with its loop as short and as early as it can be.
    pub(super) fn lasso(&self, model: &M, edges: &[usize], loop_start: usize) -> RunOf<M> {
        let step = |edge: usize| self.step(self.graph.source(edge), edge);
        let duration = |edge: usize| super::duration(model, step(edge)).unwrap_or(0);
        let mut edges = edges.to_vec();
        let loop_start = tighten(&mut edges, loop_start, |&a, &b| {
            let is_alike =
                self.graph.source(a) == self.graph.source(b) && self.label_of[a] == self.label_of[b];
            is_alike && (!model.has_clock() || duration(a) == duration(b))
        });
        let (states, labels) =
            edges.iter().map(|&edge| (step(edge).from.clone(), step(edge).label.cloned())).unzip();
        let mut run = Run::new(states, labels, Some(loop_start));
        run.durations = model.has_clock().then(|| edges.into_iter().map(duration).collect());
        run
    }

    pub(super) fn stats(&self) -> Stats {
        let depth = self.states.len().checked_sub(1).map_or(0, |last| self.lineage(last).count() as u64);
        Stats {
            states: self.states.len().into(),
            is_complete: self.is_complete,
            depth,
            has_dead_end: self.has_dead_end,
            time_can_stop: false,
        }
    }
}
