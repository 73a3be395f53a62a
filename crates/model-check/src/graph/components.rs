//! Tarjan's strongly connected components, without recursion.

use certes_base::{Budget, StopReason};

use super::{Digraph, NONE};

#[derive(Debug)]
pub(crate) struct Components {
    of: Vec<u32>,
    /// The nodes, component by component. No edge leads to a later component.
    order: Vec<u32>,
}

impl Components {
    /// The components of the subgraph whose edges `keep` accepts.
    pub(crate) fn new(
        graph: &Digraph,
        keep: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Self, StopReason> {
        let mut found = Self { of: vec![NONE; graph.nodes()], order: Vec::with_capacity(graph.nodes()) };
        // A node's place on `open` serves as its index, and `low` is the lowest place that it reaches.
        let (mut low, mut open, mut count) = (vec![NONE; graph.nodes()], Vec::<u32>::new(), 0);
        let mut calls: Vec<(u32, u32, u32)> = Vec::new();
        for root in 0..graph.nodes() {
            let mut entering = (low[root] == NONE).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    if (open.len() + found.order.len()).is_multiple_of(1 << 16) {
                        budget.check()?;
                    }
                    low[node] = open.len() as u32;
                    calls.push((node as u32, graph.edges(node).start as u32, low[node]));
                    open.push(node as u32);
                }
                let Some((node, next_edge, place)) = calls.last_mut() else { break };
                let node = *node as usize;
                for edge in (*next_edge as usize..graph.edges(node).end).filter(|&edge| keep(edge)) {
                    let target = graph.target(edge);
                    if low[target] == NONE {
                        // The edge is looked at again on return, which passes the target's `low` up.
                        (*next_edge, entering) = (edge as u32, Some(target));
                        break;
                    }
                    low[node] = low[node].min(low[target]);
                }
                if entering.is_none() {
                    if low[node] == *place {
                        for member in open.drain(*place as usize..) {
                            (found.of[member as usize], low[member as usize]) = (count, NONE - 1);
                            found.order.push(member);
                        }
                        count += 1;
                    }
                    calls.pop();
                }
            }
        }
        Ok(found)
    }

    pub(crate) fn together(&self, a: usize, b: usize) -> bool {
        self.of[a] == self.of[b]
    }

    /// Each component's nodes, with every component after all those that it reaches.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &[u32]> {
        self.order.chunk_by(|&a, &b| self.together(a as usize, b as usize))
    }
}
