//! Finds a fair cycle from one state, by single steps and by leaps that are as long as they can be.
//!
//! That skips the states within a leap, so finding nothing proves nothing. The search dives along leaps, since waiting
//! soon brings most systems to rest, and starts each dive at the location that it has seen least of.

use std::cmp::Reverse;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::effort::Done;
use super::layout::Location;
use super::moves::Leap;
use super::paths::Path;
use super::program::{CROWDED, Program};
use super::witness::{Hop, State};
use super::zone::Zone;
use crate::graph::{Condition, Digraph, Marked};

/// A dive is this long at first, and grows with the search.
const SHORTEST_DIVE: usize = 16;

/// Hops whose last leads back to where the one at `loop_start` starts.
pub(super) struct Lasso {
    pub(super) hops: Vec<Hop>,
    pub(super) loop_start: usize,
}

struct Closing<'a> {
    program: &'a Program<'a>,
    conditions: &'a [Condition],
    /// Each state with its hops and their targets, once it is expanded.
    states: IndexMap<State, Option<Vec<(Hop, usize)>>, FxBuildHasher>,
    /// For each location, how many of its states were expanded, and those that may not have been.
    locations: IndexMap<Location, (usize, Vec<usize>), FxBuildHasher>,
    bytes: usize,
}

impl Program<'_> {
    /// A lasso from a state whose loop meets the conditions, if one is found by expanding `most` states.
    pub(super) fn close(&self, from: State, conditions: &[Condition], most: usize) -> Done<Option<Lasso>> {
        let (states, locations) = Default::default();
        let mut closing = Closing { program: self, conditions, states, locations, bytes: 0 };
        closing.number(from);
        let (mut expanded, mut next_look) = (0, 1);
        while let Some(start) = closing.least_seen().filter(|_| expanded < most) {
            let mut met = FixedBitSet::new();
            let mut next = Some(start);
            for _ in 0..SHORTEST_DIVE + expanded / 2 {
                let Some(state) = next else { break };
                closing.expand(state)?;
                expanded += 1;
                if expanded >= next_look {
                    next_look = expanded + 1 + expanded / 4;
                    if let Some(lasso) = closing.lasso()? {
                        return Ok(Some(lasso));
                    }
                }
                next = closing.most_promising(state, &mut met);
            }
        }
        closing.lasso()
    }

    /// The longest leap along a path from a state, or else one step.
    fn hop(&self, location: &Location, path: Path, source: &Zone) -> Done<Option<Hop>> {
        let path = Rc::new(path);
        if let Some(leap) = Leap::of(&path, location)?
            && let Some(steady) = source.clone().meeting(&leap.steady)?
            && let Some(point) = self.pick(&steady, &[])?
        {
            let mut further: Option<i128> = None;
            for condition in leap.conditions(&path) {
                if let slope @ 1.. = condition.slope(&leap.rates)? {
                    let room = -condition.at(&point)? / slope;
                    further = Some(further.map_or(room, |other| room.min(other)));
                }
            }
            if let Some(times) = further.and_then(|further| u64::try_from(further + 1).ok()) {
                return Ok(Some(Hop { rates: leap.rates, times, ..Hop::single(location, point, path) }));
            }
        }
        Ok(self.pick(source, &[])?.map(|point| Hop::single(location, point, path)))
    }
}

impl Closing<'_> {
    fn number(&mut self, state: State) -> usize {
        self.states.get_index_of(&state).unwrap_or_else(|| {
            self.locations.entry(state.location.clone()).or_default().1.push(self.states.len());
            self.states.insert_full(state, None).0
        })
    }

    fn least_seen(&mut self) -> Option<usize> {
        for (_, open) in self.locations.values_mut() {
            while open.pop_if(|state| self.states[*state].is_some()).is_some() {}
        }
        let open = self.locations.values().filter_map(|(seen, open)| Some((seen, *open.last()?)));
        open.min().map(|(_, state)| state)
    }

    fn expand(&mut self, index: usize) -> Done<()> {
        let state = self.states.get_index(index).expect("states are never removed").0.clone();
        self.locations[&state.location].0 += 1;
        let mut hops = Vec::new();
        for (path, source) in self.program.steps(&state.location, &Zone::of_point(&state.point))? {
            if !path.marks[CROWDED]
                && let Some(hop) = self.program.hop(&state.location, path, &source)?
            {
                let linears = hop.path.guard.len() + hop.path.updates.len() + hop.path.chosen.len();
                self.bytes += 512 + 128 * linears + 4 * size_of_val(&state.location[..]);
                let target = self.number(hop.target()?);
                hops.push((hop, target));
            }
        }
        self.states[index] = Some(hops);
        Ok(self.program.effort.budget.check_memory(self.bytes)?)
    }

    /// The successor that is still open and meets most of what this dive has not `met`, and then the farthest.
    fn most_promising(&self, state: usize, met: &mut FixedBitSet) -> Option<usize> {
        let responses = || self.conditions.iter().map(|condition| condition.response);
        if responses().all(|response| met[response]) {
            met.clear();
        }
        let open = self.states[state].iter().flatten().filter(|(_, target)| self.states[*target].is_none());
        let (hop, target) = open.min_by_key(|(hop, _)| {
            Reverse((
                responses().filter(|&response| hop.path.marks[response] && !met[response]).count(),
                hop.times,
            ))
        })?;
        met.union_with(&hop.path.marks);
        Some(*target)
    }

    fn lasso(&self) -> Done<Option<Lasso>> {
        let (mut graph, mut hops, mut set_of) = (Digraph::default(), Vec::new(), Vec::new());
        let mut sets = IndexSet::<&FixedBitSet, FxBuildHasher>::default();
        for leaving in self.states.values() {
            for (hop, target) in leaving.iter().flatten() {
                graph.targets.push(*target as u32);
                set_of.push(sets.insert_full(&hop.path.marks).0 as u32);
                hops.push(hop);
            }
            graph.close_node()?;
        }
        let sets = Vec::from_iter(sets.into_iter().cloned());
        let marked = Marked { graph: &graph, set_of: &set_of, sets: &sets, conditions: self.conditions };
        let fair = marked.fair_edges(graph.edge_set(|_, _| true), self.program.effort.budget)?;
        let on_cycles = graph.sources(&fair);
        let lasso = graph.path_to_node([0], |_, _| true, |state| on_cycles[state]).and_then(|approach| {
            let cycle = marked.fair_cycle(approach.end, &fair)?;
            let hops = approach.edges.iter().chain(&cycle).map(|&edge| hops[edge].clone());
            Some(Lasso { hops: hops.collect(), loop_start: approach.edges.len() })
        });
        Ok(lasso)
    }
}
