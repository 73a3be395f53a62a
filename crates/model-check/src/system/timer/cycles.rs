//! The cycles among zones that a run might follow for ever.
//!
//! Each run is a path through the zones, so where they have no fair cycle the system has none. A leap is a loop on
//! its zone that no run can follow for ever. What rules it out is that a bounded clock which rises infinitely often
//! must also fall infinitely often, and that is one more condition of compassion.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::effort::Done;
use super::layout::Location;
use super::search::{Search, Trend};
use super::zone::{Linear, Zone};
use crate::graph::{Condition, Digraph, Marked};

/// Cycles are only looked at more closely if their zones have no more paths than this.
const MOST_PIECES: usize = 2000;

/// The steps from a node along one path.
struct Piece {
    node: usize,
    source: Zone,
    target: Location,
    /// What the states that they reach meet.
    reached: Vec<Linear>,
    marks: u32,
}

impl Search<'_> {
    /// The nodes on cycles that meet the conditions, oldest first. A node that was not expanded is on none.
    pub(super) fn on_cycles(&self, conditions: &[Condition]) -> Done<Vec<usize>> {
        let conditions = Vec::from_iter(conditions.iter().copied().chain(self.rankings()));
        let representatives = self.representatives();
        let (mut graph, mut set_of) = (Digraph::default(), Vec::new());
        for (node, each) in self.nodes.iter().enumerate() {
            if representatives[node] == node {
                graph.targets.extend(each.edges.iter().map(|&(target, _)| representatives[target] as u32));
                set_of.extend(each.edges.iter().map(|&(_, marks)| marks));
            }
            graph.close_node()?;
        }
        let nodes = self.fair_sources(&graph, &set_of, &self.marks, &conditions)?;
        self.on_cycles_of_pieces(nodes, &conditions)
    }

    fn fair_sources(
        &self,
        graph: &Digraph,
        set_of: &[u32],
        sets: &IndexSet<FixedBitSet, FxBuildHasher>,
        conditions: &[Condition],
    ) -> Done<Vec<usize>> {
        let sets = Vec::from_iter(sets.iter().cloned());
        let marked = Marked { graph, set_of, sets: &sets, conditions };
        let fair = marked.fair_edges(graph.edge_set(|_, _| true), self.program.effort.budget)?;
        Ok(graph.sources(&fair).ones().collect())
    }

    /// Those of some nodes that are still on a cycle if each step must start where the one before it may end. A
    /// zone is often entered at points from which it cannot be left, or not in the way that a cycle needs.
    fn on_cycles_of_pieces(&self, nodes: Vec<usize>, conditions: &[Condition]) -> Done<Vec<usize>> {
        let program = self.program;
        let (mut pieces, mut sets) = (Vec::new(), IndexSet::default());
        let mut leaving = FxHashMap::<&Location, Vec<usize>>::default();
        for &node in &nodes {
            for (path, source) in program.steps(self.location(node), &self.nodes[node].zone)? {
                program.effort.spend(4 * source.work())?;
                let Some(reached) = source.image(&path.updates)?.zone else { continue };
                let marks = sets.insert_full(program.marks_of(&path, &source)?).0 as u32;
                leaving.entry(self.location(node)).or_default().push(pieces.len());
                let (source, reached) = (Zone::clone(&source), reached.constraints());
                pieces.push(Piece { node, source, target: path.target, reached, marks });
            }
            if pieces.len() > MOST_PIECES {
                return Ok(nodes);
            }
        }
        let (mut graph, mut set_of) = (Digraph::default(), Vec::new());
        for piece in &pieces {
            for &next in leaving.get(&piece.target).into_iter().flatten() {
                let source = &pieces[next].source;
                program.effort.spend(1 + source.work() / 4)?;
                let is_apart = piece.reached.iter().any(|each| source.plainly_meets(&each.complement()));
                if !is_apart {
                    graph.targets.push(next as u32);
                    set_of.push(piece.marks);
                }
            }
            graph.close_node()?;
        }
        let fair = self.fair_sources(&graph, &set_of, &sets, conditions)?;
        let mut nodes = Vec::from_iter(fair.into_iter().map(|piece| pieces[piece].node));
        nodes.dedup();
        Ok(nodes)
    }

    fn rankings(&self) -> impl Iterator<Item = Condition> {
        let ways = [(1, Trend::Rises, Trend::MayFall), (-1, Trend::Falls, Trend::MayRise)];
        let all =
            (0..self.program.layout.dimensions).flat_map(move |dimension| ways.map(|way| (dimension, way)));
        all.filter_map(|(dimension, (sign, away, back))| {
            let height = Linear::term(dimension, sign);
            let is_bounded = self.live().all(|node| self.nodes[node].zone.ceiling(&height).is_some());
            let [trigger, response] = [away, back].map(|trend| trend.mark(self.program, dimension));
            is_bounded.then_some(Condition { trigger: Some(trigger), response })
        })
    }
}
