//! Algorithms on plain directed graphs. Nodes and edges are numbers.

mod components;
mod fair;
mod paths;

use std::ops::Range;

use certes_base::StopReason;
pub(crate) use components::Components;
pub(crate) use fair::{Condition, Marked};
use fixedbitset::FixedBitSet;
pub(crate) use paths::Walk;

/// No node, edge or label.
pub(crate) const NONE: u32 = u32::MAX;

/// Edges are numbered in order of their source. Nodes that were never closed have none.
#[derive(Debug, Default)]
pub(crate) struct Digraph {
    ends: Vec<u32>,
    pub(crate) targets: Vec<u32>,
}

impl Digraph {
    /// Ends the edges of the next node.
    pub(crate) fn close_node(&mut self) -> Result<(), StopReason> {
        self.ends.push(number(self.targets.len())?);
        Ok(())
    }

    /// Gives the remaining nodes no edges, and drops those of a node that was not closed.
    pub(crate) fn finish(&mut self, nodes: usize) {
        let edges = self.ends.last().copied().unwrap_or(0);
        self.targets.truncate(edges as usize);
        self.ends.resize(nodes, edges);
    }

    pub(crate) fn nodes(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn edges(&self, node: usize) -> Range<usize> {
        node.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[node] as usize
    }

    pub(crate) fn target(&self, edge: usize) -> usize {
        self.targets[edge] as usize
    }

    pub(crate) fn source(&self, edge: usize) -> usize {
        self.ends.partition_point(|&end| end as usize <= edge)
    }

    /// Every edge, as its source and its number.
    pub(crate) fn all_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.nodes()).flat_map(|node| self.edges(node).map(move |edge| (node, edge)))
    }

    /// The edges that `keep` accepts, given the source and the number.
    pub(crate) fn edge_set(&self, keep: impl Fn(usize, usize) -> bool) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.targets.len());
        self.all_edges().filter(|&(node, edge)| keep(node, edge)).for_each(|(_, edge)| set.insert(edge));
        set
    }

    /// The nodes that some of these edges leave.
    pub(crate) fn sources(&self, edges: &FixedBitSet) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.nodes());
        set.extend((0..self.nodes()).filter(|&node| self.edges(node).any(|edge| edges[edge])));
        set
    }

    pub(crate) fn reversed(&self) -> Self {
        let mut ends = vec![0; self.nodes()];
        self.targets.iter().for_each(|&target| ends[target as usize] += 1);
        // Each entry starts as its node's first edge, and is moved on until it is the end.
        ends.iter_mut().fold(0, |start, entry| start + std::mem::replace(entry, start));
        let mut targets = vec![0; self.targets.len()];
        for (node, edge) in self.all_edges() {
            targets[ends[self.target(edge)] as usize] = node as u32;
            ends[self.target(edge)] += 1;
        }
        Self { ends, targets }
    }

    pub(crate) fn bytes(&self) -> usize {
        4 * (self.ends.len() + self.targets.len())
    }
}

/// A count as a 32-bit number, which is the limit on the nodes and edges of any graph.
pub(crate) fn number(count: usize) -> Result<u32, StopReason> {
    u32::try_from(count).ok().filter(|&count| count < NONE).ok_or(StopReason::States(u64::from(NONE) - 1))
}
