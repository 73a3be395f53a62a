//! A transition relation kept in parts, with images, searches and paths through it.
//!
//! `edges` is always a condition on steps, which only those that meet it may take.

use std::cmp::Reverse;

use super::manager::{Bdd, Done, Level, Manager, Point};

/// Parts are conjoined until they have this many nodes.
const CLUSTER_NODES: usize = 2000;

#[derive(Clone)]
struct Cluster {
    relation: Bdd,
    support: Vec<Level>,
}

/// The order in which to conjoin the clusters, with the bits to quantify away before and after each.
struct Schedule {
    first: Bdd,
    steps: Vec<(Bdd, Bdd)>,
}

pub(super) struct Graph {
    clusters: Vec<Cluster>,
    forward: Schedule,
    backward: Schedule,
    pub(super) states: Vec<Level>,
    inputs: Vec<Level>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    Forward,
    Backward,
}

/// A breadth-first search: the states at each distance, and all of them.
pub(super) struct Rings {
    pub(super) rings: Vec<Bdd>,
    pub(super) all: Bdd,
}

/// Each step has a state, its inputs and the next state.
#[derive(Clone)]
pub(super) struct Walk {
    pub(super) steps: Vec<Point>,
    pub(super) end: Point,
}

/// `None` where a path that the sets promised is not there, which is a fault in the engine.
pub(super) type Traced<T> = Done<Option<T>>;

impl Graph {
    /// The conjunction of `parts`, over these levels in order.
    pub(super) fn new(
        manager: &Manager,
        parts: Vec<Bdd>,
        states: Vec<Level>,
        inputs: Vec<Level>,
    ) -> Done<Self> {
        Self::scheduled(manager, clustered(manager, parts)?, states, inputs)
    }

    /// The product with more `parts`, whose own `states` lie above the others.
    pub(super) fn with(&self, manager: &Manager, parts: Vec<Bdd>, states: &[Level]) -> Done<Self> {
        let clusters = [clustered(manager, parts)?, self.clusters.clone()].concat();
        Self::scheduled(manager, clusters, [states, &self.states].concat(), self.inputs.clone())
    }

    fn scheduled(
        manager: &Manager,
        clusters: Vec<Cluster>,
        states: Vec<Level>,
        inputs: Vec<Level>,
    ) -> Done<Self> {
        let schedule = |offset: Level| {
            let mut hidden =
                Vec::from_iter(states.iter().map(|level| level + offset).chain(inputs.iter().copied()));
            hidden.sort_unstable();
            Schedule::new(manager, &clusters, &hidden)
        };
        Ok(Self { forward: schedule(0)?, backward: schedule(1)?, clusters, states, inputs })
    }

    pub(super) fn post(&self, manager: &Manager, set: &Bdd, edges: &Bdd) -> Done {
        manager.now(&self.forward.apply(manager, set, edges)?)
    }

    pub(super) fn pre(&self, manager: &Manager, set: &Bdd, edges: &Bdd) -> Done {
        self.backward.apply(manager, &manager.next(set)?, edges)
    }

    /// The members of `set` from which a path can stay in it for ever.
    pub(super) fn trimmed(&self, manager: &Manager, mut set: Bdd, edges: &Bdd) -> Done {
        loop {
            let staying = manager.and(&set, &self.pre(manager, &set, edges)?)?;
            if staying == set {
                return Ok(set);
            }
            set = staying;
        }
    }

    /// Searches from `seed` through `within`, to the end or to the first ring that meets `stop`.
    pub(super) fn search(
        &self,
        manager: &Manager,
        heading: Heading,
        seed: &Bdd,
        within: &Bdd,
        edges: &Bdd,
        stop: &Bdd,
    ) -> Done<Rings> {
        let (mut found, mut ring) = (Rings { rings: Vec::new(), all: seed.clone() }, seed.clone());
        while !ring.is_empty() {
            found.rings.push(ring.clone());
            let open = manager.minus(within, &found.all)?;
            if open.is_empty() || manager.meets(&ring, stop)? {
                break;
            }
            let image = if heading == Heading::Forward { Self::post } else { Self::pre };
            ring = manager.and(&image(self, manager, &ring, edges)?, &open)?;
            found.all = manager.or(&found.all, &ring)?;
        }
        Ok(found)
    }

    /// The states from which a path through `within` leads to `goal`.
    pub(super) fn reaching(&self, manager: &Manager, goal: &Bdd, within: &Bdd, edges: &Bdd) -> Done {
        Ok(self.search(manager, Heading::Backward, goal, within, edges, &Bdd::False)?.all)
    }

    /// The set of the point's one state.
    pub(super) fn only(&self, manager: &Manager, point: &Point) -> Done {
        manager.cube(self.states.iter().map(|&level| (level, point[level as usize])))
    }

    /// Some step from a member of `from` to the state `to`.
    pub(super) fn step(&self, manager: &Manager, from: &Bdd, to: &Point, edges: &Bdd) -> Traced<Point> {
        let arrival = manager.cube(self.states.iter().map(|&level| (level + 1, to[level as usize])))?;
        let parts = [from, edges].into_iter().chain(self.backward.steps.iter().map(|(relation, _)| relation));
        Ok(manager.pick(&parts.into_iter().try_fold(arrival, |step, part| manager.and(&step, part))?))
    }

    /// Extends a walk by one step into each of these sets in turn.
    pub(super) fn follow<'a>(
        &self,
        manager: &Manager,
        mut walk: Walk,
        sets: impl IntoIterator<Item = &'a Bdd>,
        edges: &Bdd,
    ) -> Traced<Walk> {
        for set in sets {
            let from = self.only(manager, &walk.end)?;
            let Some(to) = manager.pick(&manager.and(&self.post(manager, &from, edges)?, set)?) else {
                return Ok(None);
            };
            let Some(step) = self.step(manager, &from, &to, edges)? else { return Ok(None) };
            walk.steps.push(step);
            walk.end = to;
            manager.budget().check_memory(walk.steps.len() * 32 * walk.end.len())?;
        }
        Ok(Some(walk))
    }

    /// Extends a walk to the seed of a backward search that it is in.
    pub(super) fn descend(&self, manager: &Manager, walk: Walk, rings: &[Bdd], edges: &Bdd) -> Traced<Walk> {
        let Some(distance) = rings.iter().position(|ring| ring.holds(&walk.end)) else { return Ok(None) };
        self.follow(manager, walk, rings[..distance].iter().rev(), edges)
    }

    /// A shortest walk from the seed of a forward search to `goal`, if the rings meet it.
    pub(super) fn retrace(&self, manager: &Manager, rings: &[Bdd], goal: &Bdd, edges: &Bdd) -> Traced<Walk> {
        for (distance, ring) in rings.iter().enumerate() {
            let Some(end) = manager.pick(&manager.and(ring, goal)?) else { continue };
            let mut steps = Vec::with_capacity(distance);
            for earlier in rings[..distance].iter().rev() {
                let Some(step) = self.step(manager, earlier, steps.last().unwrap_or(&end), edges)? else {
                    return Ok(None);
                };
                steps.push(step);
            }
            steps.reverse();
            return Ok(Some(Walk { steps, end }));
        }
        Ok(None)
    }
}

impl Walk {
    /// This walk, and then one that starts at its end.
    pub(super) fn then(mut self, rest: Self) -> Self {
        self.steps.extend(rest.steps);
        Self { end: rest.end, ..self }
    }
}

/// Conjoins neighbouring parts while they stay small.
fn clustered(manager: &Manager, parts: Vec<Bdd>) -> Done<Vec<Cluster>> {
    let mut merged: Vec<Bdd> = Vec::new();
    for part in parts.into_iter().rev().filter(|part| *part != Bdd::True) {
        let both = match merged.last() {
            Some(last) if part.size() <= CLUSTER_NODES && last.size() <= CLUSTER_NODES => {
                Some(manager.and(last, &part)?)
            }
            _ => None,
        };
        match both.filter(|both| both.size() <= CLUSTER_NODES) {
            Some(both) => merged.iter_mut().rev().take(1).for_each(|last| *last = both.clone()),
            None => merged.push(part),
        }
    }
    Ok(merged.into_iter().map(|relation| Cluster { support: relation.support(), relation }).collect())
}

impl Schedule {
    /// Takes next the cluster that lets most bits go and brings fewest in. `hidden` is in order.
    fn new(manager: &Manager, clusters: &[Cluster], hidden: &[Level]) -> Done<Self> {
        let depth = clusters.iter().flat_map(|cluster| cluster.support.last()).chain(hidden.last()).max();
        let depth = depth.map_or(0, |&level| level as usize + 1);
        let (mut users, mut is_hidden, mut is_present) =
            (vec![0; depth], vec![false; depth], vec![false; depth]);
        hidden.iter().for_each(|&level| is_hidden[level as usize] = true);
        clusters.iter().flat_map(|cluster| &cluster.support).for_each(|&level| users[level as usize] += 1);
        let cube = |levels: &[Level], users: &[i64]| {
            let unused =
                levels.iter().filter(|&&level| is_hidden[level as usize] && users[level as usize] == 0);
            manager.cube(unused.map(|&level| (level, true)))
        };
        let (first, mut steps, mut waiting) = (cube(hidden, &users)?, Vec::new(), Vec::from_iter(clusters));
        while !waiting.is_empty() {
            manager.budget().check()?;
            let gain = |cluster: &Cluster| -> i64 {
                let each = cluster.support.iter().map(|&level| match level as usize {
                    level if is_hidden[level] => 720 / users[level].pow(2),
                    level => {
                        if is_present[level] {
                            0
                        } else {
                            -360
                        }
                    }
                });
                each.sum()
            };
            let best = (0..waiting.len()).min_by_key(|&index| Reverse(gain(waiting[index]))).unwrap_or(0);
            let cluster = waiting.remove(best);
            for &level in &cluster.support {
                users[level as usize] -= 1;
                is_present[level as usize] = true;
            }
            steps.push((cluster.relation.clone(), cube(&cluster.support, &users)?));
        }
        Ok(Self { first, steps })
    }

    fn apply(&self, manager: &Manager, set: &Bdd, edges: &Bdd) -> Done {
        let start = manager.and_exists(set, edges, &self.first)?;
        self.steps
            .iter()
            .try_fold(start, |product, (relation, cube)| manager.and_exists(&product, relation, cube))
    }
}
