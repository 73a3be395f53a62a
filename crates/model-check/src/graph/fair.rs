//! Cycles that meet justice and compassion conditions on edges.

use certes_base::{Budget, StopReason};
use fixedbitset::FixedBitSet;

use super::{Components, Digraph};

/// A cycle must have an edge with the mark `response`: always, or if it has one with `trigger`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    pub(crate) trigger: Option<usize>,
    pub(crate) response: usize,
}

/// A graph whose edges carry sets of marks.
#[derive(Clone, Copy)]
pub(crate) struct Marked<'a> {
    pub(crate) graph: &'a Digraph,
    /// For each edge, its place in `sets`.
    pub(crate) set_of: &'a [u32],
    pub(crate) sets: &'a [FixedBitSet],
    pub(crate) conditions: &'a [Condition],
}

impl Marked<'_> {
    fn marks(&self, edge: usize) -> &FixedBitSet {
        &self.sets[self.set_of[edge] as usize]
    }

    /// Those of `edges` that lie on a fair cycle made of such edges.
    ///
    /// A component that has a trigger but not its response can only be fair without the trigger, so
    /// those edges go and the rest is split again.
    pub(crate) fn fair_edges(
        &self,
        mut edges: FixedBitSet,
        budget: &Budget,
    ) -> Result<FixedBitSet, StopReason> {
        let graph = self.graph;
        let (mut seen, mut must_split) = (FixedBitSet::new(), true);
        while std::mem::take(&mut must_split) {
            let components = Components::new(graph, |edge| edges[edge], budget)?;
            for group in components.groups() {
                let leaving = || group.iter().flat_map(|&node| graph.edges(node as usize));
                let mut last_set = None;
                for edge in leaving() {
                    if !components.together(group[0] as usize, graph.target(edge)) {
                        edges.remove(edge);
                    } else if edges[edge] && last_set.replace(self.set_of[edge]) != Some(self.set_of[edge]) {
                        seen.union_with(self.marks(edge));
                    }
                }
                if last_set.is_none() {
                    continue;
                }
                for condition in self.conditions.iter().filter(|condition| !seen[condition.response]) {
                    if condition.trigger.is_none_or(|trigger| seen[trigger]) {
                        let is_triggered =
                            |&edge: &usize| condition.trigger.is_none_or(|trigger| self.marks(edge)[trigger]);
                        leaving().filter(is_triggered).for_each(|edge| edges.remove(edge));
                        must_split |= condition.trigger.is_some();
                    }
                }
                seen.clear();
            }
        }
        Ok(edges)
    }

    /// A fair cycle through `start`, which some of the [`fair_edges`](Self::fair_edges) leave.
    pub(crate) fn fair_cycle(&self, start: usize, fair: &FixedBitSet) -> Option<Vec<usize>> {
        let mut cycle: Vec<usize> = Vec::new();
        let end = |cycle: &[usize]| cycle.last().map_or(start, |&edge| self.graph.target(edge));
        // A response that is out of reach belongs to a trigger that the component does not have.
        for condition in self.conditions {
            let responds = |edge| self.marks(edge)[condition.response];
            if !cycle.iter().any(|&edge| responds(edge)) {
                cycle.extend(
                    self.graph
                        .path_to_edge([end(&cycle)], |_, edge| fair[edge], responds)
                        .into_iter()
                        .flatten(),
                );
            }
        }
        if cycle.is_empty() || end(&cycle) != start {
            cycle.extend(self.graph.path_to_edge(
                [end(&cycle)],
                |_, edge| fair[edge],
                |edge| self.graph.target(edge) == start,
            )?);
        }
        Some(cycle)
    }
}
