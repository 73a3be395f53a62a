//! Shortest paths.

use std::collections::VecDeque;

use super::{Digraph, NONE};

/// A path, as its edges and the node at which it ends.
#[derive(Clone, Debug)]
pub(crate) struct Walk {
    pub(crate) edges: Vec<usize>,
    pub(crate) end: usize,
}

impl Digraph {
    /// A shortest path whose last edge is `wanted`, over edges that `allowed` accepts with their source.
    pub(crate) fn path_to_edge(
        &self,
        starts: impl IntoIterator<Item = usize>,
        allowed: impl Fn(usize, usize) -> bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        // The edge into each node, plus one, so that untouched pages of the table cost nothing.
        let mut arrival = vec![0; self.nodes()];
        let mut queue: VecDeque<usize> = starts.into_iter().inspect(|&start| arrival[start] = NONE).collect();
        while let Some(node) = queue.pop_front() {
            for edge in self.edges(node).filter(|&edge| allowed(node, edge)) {
                if wanted(edge) {
                    let before =
                        |&edge: &usize| Some(arrival[self.source(edge)]).filter(|&into| into != NONE);
                    let mut path = Vec::from_iter(std::iter::successors(Some(edge), |edge| {
                        Some(before(edge)? as usize - 1)
                    }));
                    path.reverse();
                    return Some(path);
                }
                if arrival[self.target(edge)] == 0 {
                    arrival[self.target(edge)] = edge as u32 + 1;
                    queue.push_back(self.target(edge));
                }
            }
        }
        None
    }

    /// A shortest path to a `wanted` node, which may have no edges.
    pub(crate) fn path_to_node(
        &self,
        starts: impl IntoIterator<Item = usize> + Clone,
        allowed: impl Fn(usize, usize) -> bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Walk> {
        if let Some(end) = starts.clone().into_iter().find(|&start| wanted(start)) {
            return Some(Walk { edges: Vec::new(), end });
        }
        let edges = self.path_to_edge(starts, allowed, |edge| wanted(self.target(edge)))?;
        Some(Walk { end: self.target(*edges.last()?), edges })
    }
}
