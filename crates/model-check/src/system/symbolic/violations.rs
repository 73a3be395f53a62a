//! The fair runs that violate a formula, for every width of a measured hole at once.
//!
//! A run's score is the number of steps on which the hole lasts. A violation of a deadline must score
//! at least the interval's width, and a violation of a window at most that.

use certes_mtl_core::Direction;

use super::fair::{Hull, Lasso};
use super::graph::{Graph, Heading, Rings, Walk};
use super::manager::{Bdd, Done, Manager};
use super::space::{Fair, Found, Space, traced};
use crate::Fairness;
use crate::tableau::{Phases, Tester};

/// The product of a space and a tester.
pub(super) struct Product {
    graph: Graph,
    tester: Tester<Bdd>,
    conditions: Vec<Fairness<Bdd>>,
    start: Bdd,
    within: Bdd,
    /// The steps that a run may take for ever.
    edges: Bdd,
}

/// The states from which a run is accepted: by losing every obligation, or on a cycle that keeps some.
struct Accepted {
    freed: Rings,
    cycling: Option<(Hull, Rings)>,
    all: Bdd,
}

enum Extreme {
    None,
    /// Some run violates every width.
    Always,
    Scoring(Scores),
}

struct Scores {
    direction: Direction,
    /// The best score, or `None` if there is no largest.
    best: Option<u64>,
    waiting: Rings,
    /// The states by their distance from a step that ends the hole.
    ending: Vec<Bdd>,
    /// For a deadline, the states from which the hole can last 0, 1, 2, ... more steps. The last set
    /// stands for all later ones.
    lasting: Vec<Bdd>,
}

pub(super) struct Violations {
    product: Product,
    accepted: Accepted,
    extreme: Extreme,
}

impl Product {
    pub(super) fn new(
        manager: &Manager,
        space: &Space,
        fair: &Fair,
        mut tester: Tester<Bdd>,
        starts_anywhere: bool,
    ) -> Done<Self> {
        let first = space.rings.first().filter(|_| !starts_anywhere).unwrap_or(&Bdd::True);
        Ok(Self {
            graph: space.graph.with(
                manager,
                std::mem::take(&mut tester.parts),
                &Vec::from_iter((0..tester.bits).map(|bit| 2 * bit)),
            )?,
            conditions: [&tester.promises[..], &fair.conditions].concat(),
            start: manager.and(&tester.initial, &manager.and(first, &fair.states)?)?,
            within: fair.states.clone(),
            edges: if let Some(phases) = &tester.measured { phases.for_any_width.clone() } else { Bdd::True },
            tester,
        })
    }

    /// It stops early once a start is known to be accepted.
    fn accepted(&self, manager: &Manager) -> Done<Accepted> {
        let back = |goal: &Bdd, within: &Bdd| {
            self.graph.search(manager, Heading::Backward, goal, within, &self.edges, &self.start)
        };
        let freed = back(&manager.and(&self.tester.free, &self.within)?, &self.within)?;
        if manager.meets(&freed.all, &self.start)? {
            return Ok(Accepted { all: freed.all.clone(), freed, cycling: None });
        }
        let rest = manager.minus(&self.within, &freed.all)?;
        let reaching =
            |goal: &Bdd, within: &Bdd, edges: &Bdd| self.graph.reaching(manager, goal, within, edges);
        let hull =
            Hull::new(manager, &self.graph, &self.conditions, (rest.clone(), self.edges.clone()), reaching)?;
        let rings = back(&hull.states, &rest)?;
        Ok(Accepted { all: manager.or(&freed.all, &rings.all)?, freed, cycling: Some((hull, rings)) })
    }

    /// For a coloured hole: whether every finite width is violated.
    ///
    /// A block may end only after a stretch that can be made as long as we like, so reaching a state
    /// may take ordinary steps and also such stretches, each followed by the end of its block.
    pub(super) fn is_pumpable(&self, manager: &Manager) -> Done<bool> {
        let reaching = |goal: &Bdd, within: &Bdd, edges: &Bdd| {
            let mut found = self.graph.reaching(manager, goal, within, edges)?;
            loop {
                let ticking =
                    self.tester.coloured.iter().try_fold(found.clone(), |set, [active, fresh]| {
                        let both = manager.and(active, fresh)?;
                        let after =
                            |value: &Bdd| manager.and_exists(&set, &manager.minus(value, fresh)?, &both);
                        manager.ite(active, &manager.ite(fresh, &after(active)?, &after(&!active)?)?, &set)
                    })?;
                let before = self.graph.reaching(manager, &manager.and(&ticking, within)?, within, edges)?;
                let more = manager.or(&found, &self.graph.trimmed(manager, before, edges)?)?;
                if more == found {
                    return Ok(found);
                }
                found = self.graph.reaching(manager, &more, within, edges)?;
            }
        };
        let freed = reaching(&manager.and(&self.tester.free, &self.within)?, &self.within, &Bdd::True)?;
        if manager.meets(&freed, &self.start)? {
            return Ok(true);
        }
        let rest = manager.minus(&self.within, &freed)?;
        let hull = Hull::new(manager, &self.graph, &self.conditions, (rest.clone(), Bdd::True), reaching)?;
        manager.meets(&reaching(&hull.states, &rest, &Bdd::True)?, &self.start)
    }

    fn scores(
        &self,
        manager: &Manager,
        phases: &Phases<Bdd>,
        accepted: &Bdd,
        direction: Direction,
    ) -> Done<Option<Scores>> {
        let (graph, within) = (&self.graph, &self.within);
        let waiting =
            graph.search(manager, Heading::Forward, &self.start, within, &phases.waits, &Bdd::False)?;
        let exits = manager.and(within, &graph.pre(manager, accepted, &phases.ends)?)?;
        let stop = if direction == Direction::Contract { &waiting.all } else { &Bdd::False };
        let ending = graph.search(manager, Heading::Backward, &exits, within, &phases.lasts, stop)?;
        if !manager.meets(&ending.all, &waiting.all)? {
            return Ok(None);
        }
        let mut lasting = vec![ending.all];
        let best = loop {
            if direction == Direction::Contract {
                break Some(ending.rings.len() - 1);
            }
            let last = &lasting[lasting.len() - 1];
            let longer = manager.and(last, &graph.pre(manager, last, &phases.lasts)?)?;
            if longer == *last {
                break None;
            } else if !manager.meets(&longer, &waiting.all)? {
                break Some(lasting.len() - 1);
            }
            lasting.push(longer);
        };
        Ok(Some(Scores {
            direction,
            best: best.map(|best| best as u64),
            waiting,
            ending: ending.rings,
            lasting,
        }))
    }
}

impl Violations {
    /// `direction` is that of the measured hole, if there is one.
    pub(super) fn new(manager: &Manager, product: Product, direction: Direction) -> Done<Self> {
        let accepted = product.accepted(manager)?;
        let extreme = match &product.tester.measured {
            _ if manager.meets(&accepted.all, &product.start)? => Extreme::Always,
            Some(phases) => product
                .scores(manager, phases, &accepted.all, direction)?
                .map_or(Extreme::None, Extreme::Scoring),
            _ => Extreme::None,
        };
        Ok(Self { product, accepted, extreme })
    }

    /// Whether a run violates the formula when its hole has this width.
    pub(super) fn exist(&self, width: Option<u64>) -> bool {
        match &self.extreme {
            Extreme::None => false,
            Extreme::Always => true,
            Extreme::Scoring(Scores { direction: Direction::Extend, best, .. }) => {
                width.is_some_and(|width| best.is_none_or(|best| width <= best))
            }
            Extreme::Scoring(Scores { best, .. }) => width.is_none_or(|width| Some(width) >= *best),
        }
    }

    /// The worst violation, or where there is no worst, one for this width. One must [`exist`](Self::exist).
    pub(super) fn lasso(
        &self,
        manager: &Manager,
        space: &Space,
        fair: &Fair,
        width: Option<u64>,
    ) -> Found<Lasso> {
        let Product { graph, tester, start, edges, conditions, .. } = &self.product;
        let begin = |states: &Bdd| {
            traced(space.graph.retrace(manager, &space.rings, &manager.and(start, states)?, &Bdd::True))
        };
        let walk = match (&self.extreme, &tester.measured) {
            (Extreme::Scoring(scores), Some(phases)) => {
                let steps = match scores.direction {
                    Direction::Extend => {
                        usize::try_from(scores.best.or(width).unwrap_or(0)).unwrap_or(usize::MAX)
                    }
                    Direction::Contract => 0,
                };
                manager.budget().check_memory(steps.saturating_mul(1024))?;
                let lasting = |steps: usize| &scores.lasting[steps.min(scores.lasting.len() - 1)];
                let wait =
                    traced(graph.retrace(manager, &scores.waiting.rings, lasting(steps), &phases.waits))?;
                let first = graph.only(manager, wait.steps.first().unwrap_or(&wait.end))?;
                let walk: Walk = begin(&first)?.then(wait);
                let walk = traced(graph.follow(manager, walk, (0..steps).rev().map(lasting), &phases.lasts))?;
                let walk = traced(graph.descend(manager, walk, &scores.ending, &phases.lasts))?;
                traced(graph.follow(manager, walk, [&self.accepted.all], &phases.ends))?
            }
            _ => begin(&self.accepted.all)?,
        };
        match &self.accepted.cycling {
            Some((hull, rings)) if rings.all.holds(&walk.end) => {
                let walk = traced(graph.descend(manager, walk, &rings.rings, edges))?;
                traced(hull.close(manager, graph, conditions, walk))
            }
            _ => fair.close(
                manager,
                &space.graph,
                traced(graph.descend(manager, walk, &self.accepted.freed.rings, edges))?,
            ),
        }
    }
}
