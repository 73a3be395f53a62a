//! The product of a stored graph with the automaton of a formula's violations.

use std::ops::Range;

use certes_base::{Budget, Progress, StopReason};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::exits::Extended;
use super::letters::Letters;
use crate::Model;
use crate::graph::{Components, Condition, Digraph, Marked, Walk, number};
use crate::tableau::{Automaton, Flag, Gates};

/// Tables by state are faster than hashing, and are used for as many automaton states as fit in this
/// many entries.
const TABLE_ENTRIES: usize = 1 << 24;
/// What the algorithms on the finished product need for each node.
const WORKING_BYTES_PER_NODE: usize = 48;

/// The automaton's next states, each with the kind of the edge to it.
type Moves = Box<[(u32, u32)]>;

pub(super) struct Product {
    pub(super) graph: Digraph,
    pub(super) initial: Range<usize>,
    /// For each edge, the model's edge.
    steps: Vec<u32>,
    /// For each edge, its place in `marks` and `flags`.
    kinds: Vec<u32>,
    marks: Vec<FixedBitSet>,
    /// Each with its score.
    flags: Vec<(Flag, u64)>,
    conditions: Vec<Condition>,
}

/// A lasso in the model's graph.
#[derive(Clone, Debug)]
pub(super) struct Lasso {
    pub(super) edges: Vec<usize>,
    pub(super) loop_start: usize,
}

/// Numbers the pairs of a model state and an automaton state.
struct Nodes {
    pairs: Vec<(u32, u32)>,
    /// Numbers plus one, so that a new table is untouched zeros.
    tables: Vec<Vec<u32>>,
    rest: FxHashMap<(u32, u32), u32>,
    states: usize,
}

impl Nodes {
    fn number(&mut self, pair: (u32, u32)) -> Result<u32, StopReason> {
        let table = pair.1 as usize;
        let entry = if table < (TABLE_ENTRIES / (self.states + 8)).max(4) {
            while self.tables.len() <= table {
                self.tables.push(vec![0; self.states]);
            }
            &mut self.tables[table][pair.0 as usize]
        } else {
            self.rest.entry(pair).or_insert(0)
        };
        if *entry == 0 {
            self.pairs.push(pair);
            *entry = number(self.pairs.len())?;
        }
        Ok(*entry - 1)
    }
}

impl Product {
    /// `held` is the bytes that the caller already holds.
    pub(super) fn new<M: Model>(
        model: &Extended<'_, M>,
        letters: &Letters,
        gates: &Gates<M::Atom>,
        held: usize,
        budget: &Budget,
    ) -> Result<Self, StopReason> {
        let mut automaton = Automaton::new(gates);
        let promises = letters.width..letters.width + automaton.eventualities();
        let mut nodes = Nodes {
            pairs: Vec::new(),
            tables: Vec::new(),
            rest: FxHashMap::default(),
            states: model.nodes(),
        };
        for state in model.initial() {
            nodes.number((state as u32, Automaton::<M::Atom>::INITIAL as u32))?;
        }
        let initial = nodes.pairs.len();
        let (mut graph, mut steps, mut kinds) = (Digraph::default(), Vec::new(), Vec::new());
        let mut kind_table: IndexSet<(FixedBitSet, (Flag, u64)), FxBuildHasher> = IndexSet::default();
        let mut moves: FxHashMap<(u32, u32), Moves> = FxHashMap::default();
        while let Some(&(state, obligations)) = nodes.pairs.get(graph.nodes()) {
            if graph.nodes().is_multiple_of(256) {
                let tables = 4 * nodes.tables.len() * nodes.states + 24 * nodes.rest.len() + 80 * moves.len();
                let own = 3 * graph.bytes() + WORKING_BYTES_PER_NODE * nodes.pairs.len() + automaton.bytes();
                budget.check().and(budget.check_memory(held + tables + own))?;
                budget.report(Progress::new("states paired with the formula", graph.nodes() as u64));
            }
            for (edge, target) in model.leaving(state as usize) {
                let letter = letters.of_edge[edge];
                let known = match moves.entry((obligations, letter)) {
                    std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                    std::collections::hash_map::Entry::Vacant(entry) => {
                        let elapsed = letters.durations[letter as usize];
                        let (letter, unknown) =
                            (&letters.letters[letter as usize], &letters.unknown[letter as usize]);
                        let found = automaton
                            .moves(obligations as usize, letter, unknown, elapsed, budget)?
                            .into_iter()
                            .map(|found| {
                                let mut marks = letter.clone();
                                marks.extend(
                                    promises
                                        .clone()
                                        .filter(|mark| !found.postponed.contains(&(mark - promises.start))),
                                );
                                (
                                    found.target as u32,
                                    kind_table.insert_full((marks, (found.flag, found.score))).0 as u32,
                                )
                            });
                        entry.insert(found.collect())
                    }
                };
                for &(next, kind) in known.iter() {
                    graph.targets.push(nodes.number((target, next))?);
                    steps.push(edge as u32);
                    kinds.push(kind);
                }
            }
            graph.close_node()?;
            budget.check_states(nodes.pairs.len() as u64)?;
        }
        let (marks, flags) = kind_table.into_iter().unzip();
        let kept = promises.map(|response| Condition { trigger: None, response });
        let conditions = letters.conditions.iter().copied().chain(kept).collect();
        Ok(Self { graph, initial: 0..initial, steps, kinds, marks, flags, conditions })
    }

    fn marked(&self) -> Marked<'_> {
        Marked { graph: &self.graph, set_of: &self.kinds, sets: &self.marks, conditions: &self.conditions }
    }

    pub(super) fn flag(&self, edge: usize) -> Flag {
        self.flags[self.kinds[edge] as usize].0
    }

    /// How much wider a measured hole is for an edge.
    pub(super) fn score(&self, edge: usize) -> u64 {
        self.flags[self.kinds[edge] as usize].1
    }

    /// The model's edge under an edge.
    pub(super) fn step(&self, edge: usize) -> usize {
        self.steps[edge] as usize
    }

    /// The edges on cycles that are fair and keep the automaton's promises.
    pub(super) fn accepting_edges(&self, budget: &Budget) -> Result<FixedBitSet, StopReason> {
        self.marked().fair_edges(self.graph.edge_set(|_, _| true), budget)
    }

    /// A walk to an accepting cycle, followed by that cycle.
    pub(super) fn close(&self, walk: Walk, accepting: &FixedBitSet) -> Option<Lasso> {
        let cycle = self.marked().fair_cycle(walk.end, accepting)?;
        let edges = walk.edges.iter().chain(&cycle).map(|&edge| self.step(edge)).collect();
        Some(Lasso { edges, loop_start: walk.edges.len() })
    }

    /// A shortest walk to an accepting cycle over `allowed` edges.
    pub(super) fn approach(&self, accepting: &FixedBitSet, allowed: impl Fn(usize) -> bool) -> Option<Walk> {
        let goals = self.graph.sources(accepting);
        self.graph.path_to_node(self.initial.clone(), |_, edge| allowed(edge), |node| goals[node])
    }

    /// For a coloured hole: whether there is an accepted run whose blocks can all be pumped, and so a
    /// violation for every bound.
    ///
    /// A block that recurs is pumped infinitely often, so its cycle must itself be part of what is
    /// fair. Removing edges for one reason can call for removing more for the other.
    pub(super) fn has_pumpable_run(&self, budget: &Budget) -> Result<bool, StopReason> {
        let reachable = self.without_false_claims(&self.graph.edge_set(|_, _| true), budget)?;
        let mut recurring = reachable.clone();
        loop {
            let fair = self.marked().fair_edges(recurring, budget)?;
            recurring = self.without_false_claims(&fair, budget)?;
            if recurring == fair {
                return Ok(self.approach(&fair, |edge| reachable[edge]).is_some());
            }
        }
    }

    fn without_false_claims(&self, edges: &FixedBitSet, budget: &Budget) -> Result<FixedBitSet, StopReason> {
        let graph = &self.graph;
        let circles = |edge| edges[edge] && self.flag(edge) == Flag::Circles;
        let components = Components::new(graph, circles, budget)?;
        let on_cycle = graph.sources(
            &graph.edge_set(|node, edge| circles(edge) && components.together(node, graph.target(edge))),
        );
        Ok(graph.edge_set(|_, edge| {
            edges[edge] && (self.flag(edge) != Flag::ClaimsCycle || on_cycle[graph.target(edge)])
        }))
    }
}
