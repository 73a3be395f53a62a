//! The worst violation for a measured hole, as a longest or shortest path.
//!
//! A path's score is the time for which the hole lasts on it. A violation of a deadline must
//! score at least the interval's width, and a violation of a window at most that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use certes_base::{Budget, StopReason};
use certes_mtl_core::Direction;
use fixedbitset::FixedBitSet;

use super::product::{Lasso, Product};
use crate::graph::{Components, NONE, Walk};
use crate::tableau::Flag;

/// What a step of a counterexample costs at least, once it is a run with a trace.
const BYTES_PER_STEP: usize = 256;

/// The violations of a formula, for every width of its hole at once.
#[derive(Debug)]
pub(super) enum Extreme {
    /// No width is violated.
    None,
    /// This lasso violates every width, infinity too.
    Always(Lasso),
    /// This lasso has the best score for a violation.
    Scoring(u64, Lasso),
    /// Repeating `cycle` at position `at` of the lasso violates any finite width.
    Pumpable { lasso: Lasso, at: usize, cycle: Vec<usize>, gain: usize },
}

impl Extreme {
    /// `None` means a fault in the search, never that there is no violation.
    pub(super) fn find(
        product: &Product,
        direction: Direction,
        budget: &Budget,
    ) -> Result<Option<Self>, StopReason> {
        let accepting = product.accepting_edges(budget)?;
        if accepting.is_clear() {
            return Ok(Some(Self::None));
        }
        if direction == Direction::Contract {
            let found = shortest(product, &accepting, budget)?;
            return Ok(
                found.and_then(|(score, walk)| Some(Self::Scoring(score, product.close(walk, &accepting)?)))
            );
        }
        match product.approach(&accepting, |edge| product.flag(edge) != Flag::Expires) {
            Some(walk) => Ok(product.close(walk, &accepting).map(Self::Always)),
            None => Ok(longest(product, &accepting, &Components::new(&product.graph, |_| true, budget)?)),
        }
    }

    /// A lasso that violates the formula when its hole has this width.
    pub(super) fn violating(
        &self,
        direction: Direction,
        width: Option<u64>,
        budget: &Budget,
    ) -> Result<Option<Lasso>, StopReason> {
        Ok(match (self, width) {
            (Self::Always(lasso), _) => Some(lasso.clone()),
            (Self::Scoring(score, lasso), _) => {
                let width = width.unwrap_or(u64::MAX);
                (if direction == Direction::Extend { width <= *score } else { width >= *score })
                    .then(|| lasso.clone())
            }
            (Self::Pumpable { lasso, at, cycle, gain }, Some(width)) => {
                let added =
                    usize::try_from(width).unwrap_or(usize::MAX).div_ceil(*gain).saturating_mul(cycle.len());
                budget.check_memory(added.saturating_mul(BYTES_PER_STEP))?;
                crate::graph::number(added.saturating_mul(16))?;
                let mut edges = lasso.edges.clone();
                edges.splice(at..at, cycle.iter().copied().cycle().take(added));
                Some(Lasso { edges, loop_start: lasso.loop_start + added })
            }
            (Self::None, _) | (Self::Pumpable { .. }, None) => None,
        })
    }
}

fn longest(product: &Product, accepting: &FixedBitSet, components: &Components) -> Option<Extreme> {
    let (graph, goals) = (&product.graph, product.graph.sources(accepting));
    let score = |edge| product.score(edge);
    // The best score from each node to an accepting cycle, if it reaches one.
    let mut best: Vec<Option<u64>> = vec![None; graph.nodes()];
    for group in components.groups() {
        let leaving = || group.iter().flat_map(|&node| graph.edges(node as usize));
        let onward =
            leaving().filter_map(|edge| Some(best[graph.target(edge)]?.saturating_add(score(edge)))).max();
        let reached = onward.or(group.iter().any(|&node| goals[node as usize]).then_some(0));
        let is_inside = |edge| components.together(group[0] as usize, graph.target(edge));
        if let Some(lasting) = leaving().find(|&edge| reached.is_some() && score(edge) > 0 && is_inside(edge))
        {
            let entry = graph.source(lasting);
            let mut cycle = vec![lasting];
            cycle.extend(
                graph
                    .path_to_node([graph.target(lasting)], |_, edge| is_inside(edge), |node| node == entry)?
                    .edges,
            );
            let before =
                graph.path_to_node(product.initial.clone(), |_, _| true, |node| node == entry)?.edges;
            let after = graph.path_to_node([entry], |_, _| true, |node| goals[node])?;
            let (at, gain) = (before.len(), cycle.iter().map(|&edge| score(edge) as usize).sum());
            let lasso =
                product.close(Walk { edges: [before, after.edges].concat(), end: after.end }, accepting)?;
            return Some(Extreme::Pumpable {
                lasso,
                at,
                cycle: cycle.into_iter().map(|edge| product.step(edge)).collect(),
                gain,
            });
        }
        group.iter().for_each(|&node| best[node as usize] = reached);
    }
    let top = product.initial.clone().filter_map(|node| best[node]).max()?;
    let starts = product.initial.clone().filter(|&node| best[node] == Some(top));
    let keeps_score = |node: usize, edge| {
        best[graph.target(edge)].map(|rest| rest.saturating_add(score(edge))) == best[node]
    };
    let walk = graph.path_to_node(starts, keeps_score, |node| goals[node] && best[node] == Some(0))?;
    Some(Extreme::Scoring(top, product.close(walk, accepting)?))
}

/// Dijkstra's search, by score and then by length.
fn shortest(
    product: &Product,
    accepting: &FixedBitSet,
    budget: &Budget,
) -> Result<Option<(u64, Walk)>, StopReason> {
    let (graph, goals) = (&product.graph, product.graph.sources(accepting));
    let (mut cost, mut arrival) = (vec![(u64::MAX, NONE); graph.nodes()], vec![NONE; graph.nodes()]);
    product.initial.clone().for_each(|node| cost[node] = (0, 0));
    let mut queue: BinaryHeap<_> = product.initial.clone().map(|node| Reverse(((0, 0), node))).collect();
    while let Some(Reverse(((score, length), node))) = queue.pop() {
        if goals[node] {
            let into =
                |node: usize| Some(arrival[node]).filter(|&edge| edge != NONE).map(|edge| edge as usize);
            let mut edges =
                Vec::from_iter(std::iter::successors(into(node), |&edge| into(graph.source(edge))));
            edges.reverse();
            return Ok(Some((score, Walk { edges, end: node })));
        }
        if node.is_multiple_of(1 << 14) {
            budget.check()?;
        }
        for edge in graph.edges(node) {
            let (target, via) = (graph.target(edge), (product.score(edge).saturating_add(score), length + 1));
            if via < cost[target] {
                (cost[target], arrival[target]) = (via, edge as u32);
                queue.push(Reverse((via, target)));
            }
        }
    }
    Ok(None)
}
