//! Fair cycles, by the fixpoint of Emerson and Lei. Every condition is one on steps.

use super::graph::{Graph, Heading, Traced, Walk};
use super::manager::{Bdd, Done, Manager, Point};
use crate::Fairness;

/// States and edges among which every path can be led into a fair cycle, and no fair cycle is missing.
pub(super) struct Hull {
    pub(super) states: Bdd,
    edges: Bdd,
}

/// A walk whose last step leads back to `loop_start`.
pub(super) struct Lasso {
    pub(super) steps: Vec<Point>,
    pub(super) loop_start: usize,
}

impl Hull {
    /// `reaching(goal, within, edges)` gives the states that can get to a goal.
    pub(super) fn new(
        manager: &Manager,
        graph: &Graph,
        conditions: &[Fairness<Bdd>],
        (mut states, mut edges): (Bdd, Bdd),
        reaching: impl Fn(&Bdd, &Bdd, &Bdd) -> Done,
    ) -> Done<Self> {
        states = graph.trimmed(manager, states, &edges)?;
        let mut unchanged = 0;
        for condition in conditions.iter().cycle() {
            if unchanged == conditions.len() || states.is_empty() {
                break;
            }
            let (Fairness::Justice(response) | Fairness::Compassion(_, response)) = condition;
            let responding =
                manager.and(&states, &graph.pre(manager, &states, &manager.and(&edges, response)?)?)?;
            let hopeful = reaching(&responding, &states, &edges)?;
            let (kept, allowed) = match condition {
                Fairness::Compassion(trigger, _) if hopeful != states => {
                    let answered =
                        manager.or(response, &manager.next(&manager.implies(&states, &hopeful)?)?)?;
                    (states.clone(), manager.and(&edges, &manager.implies(trigger, &answered)?)?)
                }
                _ => (hopeful, edges.clone()),
            };
            if kept == states && allowed == edges {
                unchanged += 1;
            } else {
                (states, edges, unchanged) = (graph.trimmed(manager, kept, &allowed)?, allowed, 0);
            }
        }
        Ok(Self { states, edges })
    }

    /// Extends a walk that ends here into a fair lasso.
    ///
    /// It meets each condition and tries to return. If it cannot, it has come to a component lower
    /// down, and tries again there. In a lowest one it must succeed.
    pub(super) fn close(
        &self,
        manager: &Manager,
        graph: &Graph,
        conditions: &[Fairness<Bdd>],
        mut walk: Walk,
    ) -> Traced<Lasso> {
        let (states, edges) = (&self.states, &self.edges);
        let towards = |walk: &Walk, goal: &Bdd| {
            graph.search(manager, Heading::Forward, &graph.only(manager, &walk.end)?, states, edges, goal)
        };
        let responses =
            conditions.iter().map(|(Fairness::Justice(each) | Fairness::Compassion(_, each))| each);
        loop {
            let (loop_start, home) = (walk.steps.len(), graph.only(manager, &walk.end)?);
            for response in responses.clone().chain([&Bdd::True]) {
                if walk.steps[loop_start..].iter().any(|step| response.holds(step)) {
                    continue;
                }
                let wanted = manager.and(edges, response)?;
                let goal = manager.and(states, &graph.pre(manager, states, &wanted)?)?;
                // Only the response of a compassion can be out of reach, and then so is its trigger.
                let Some(approach) = graph.retrace(manager, &towards(&walk, &goal)?.rings, &goal, edges)?
                else {
                    continue;
                };
                let from = graph.only(manager, &approach.end)?;
                let target =
                    if manager.meets(&graph.post(manager, &from, &wanted)?, &home)? { &home } else { states };
                let Some(longer) = graph.follow(manager, walk.then(approach), [target], &wanted)? else {
                    return Ok(None);
                };
                walk = longer;
            }
            let rings = towards(&walk, &home)?.rings;
            if let Some(back) = graph.retrace(manager, &rings, &home, edges)? {
                return Ok(Some(Lasso { steps: walk.then(back).steps, loop_start }));
            }
            let Some(onward) = graph.retrace(manager, &rings, &rings[rings.len() - 1], edges)? else {
                return Ok(None);
            };
            walk = walk.then(onward);
        }
    }
}
