//! Explores zones until each new one lies within one that is known.

use std::collections::VecDeque;

use certes_base::Progress;
use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::effort::{Done, Stuck};
use super::layout::Location;
use super::moves::Move;
use super::paths::Path;
use super::program::{CROWDED, Program};
use super::zone::{Linear, Zone};

/// Comparing a zone with this many others is a unit of work.
const COMPARISONS_PER_WORK: usize = 4;

/// Why the points of a node are reachable. The nodes that it names are older.
pub(super) enum Origin {
    Start,
    Move(usize, Move),
    Union(usize, usize),
}

pub(super) struct Node {
    location: usize,
    pub(super) zone: Zone,
    pub(super) origin: Origin,
    /// A later node that has all its points, and so stands for it.
    cover: Option<usize>,
    /// Each target, with the position of the edge's marks.
    pub(super) edges: Vec<(usize, u32)>,
}

pub(super) struct Search<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) nodes: Vec<Node>,
    /// The observed conditions that hold on an edge, and then its [trends](Trend).
    pub(super) marks: IndexSet<FixedBitSet, FxBuildHasher>,
    /// For each location, its nodes that have no cover.
    locations: IndexMap<Location, Vec<usize>, FxBuildHasher>,
    waiting: VecDeque<usize>,
    bytes: usize,
}

/// What an edge does to a dimension.
#[derive(Clone, Copy)]
pub(super) enum Trend {
    Rises,
    Falls,
    MayRise,
    MayFall,
}

impl Trend {
    pub(super) fn mark(self, program: &Program<'_>, dimension: usize) -> usize {
        program.observed.len() + 4 * dimension + self as usize
    }
}

impl Program<'_> {
    /// The observed conditions that hold on a path from a zone, and then its trends.
    pub(super) fn marks_of(&self, path: &Path, source: &Zone) -> Done<FixedBitSet> {
        let mut marks = path.marks.clone();
        marks.grow(Trend::Rises.mark(self, path.updates.len()));
        for (dimension, update) in path.updates.iter().enumerate() {
            let change = update.plus(-1, &Linear::term(dimension, 1))?;
            let mut note = |trend: Trend, holds| marks.set(trend.mark(self, dimension), holds);
            note(Trend::Rises, source.plainly_meets(&change.at_least(1)));
            note(Trend::Falls, source.plainly_meets(&change.at_most(-1)));
            note(Trend::MayRise, !source.plainly_meets(&change.at_most(0)));
            note(Trend::MayFall, !source.plainly_meets(&change.at_least(0)));
        }
        Ok(marks)
    }
}

impl<'a> Search<'a> {
    /// Knows the initial states.
    pub(super) fn new(program: &'a Program<'a>) -> Done<Self> {
        let mut search = Self {
            program,
            nodes: Vec::new(),
            marks: IndexSet::default(),
            locations: IndexMap::default(),
            waiting: VecDeque::new(),
            bytes: 0,
        };
        for (path, source) in program.starts()? {
            for (start, zone) in program.moves(path, None, &source)? {
                search.insert(&start.path.target, zone, Origin::Start)?;
            }
        }
        Ok(search)
    }

    /// A node that is still to be [expanded](Self::expand).
    pub(super) fn next(&mut self) -> Option<usize> {
        std::iter::from_fn(|| self.waiting.pop_front()).find(|&node| self.nodes[node].cover.is_none())
    }

    pub(super) fn location(&self, node: usize) -> &Location {
        self.locations.get_index(self.nodes[node].location).expect("locations are never removed").0
    }

    /// The nodes that have no cover, oldest first. Together they have every state that was found.
    pub(super) fn live(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].cover.is_none())
    }

    /// For each node, the live one that stands for it.
    pub(super) fn representatives(&self) -> Vec<usize> {
        let mut representatives = Vec::from_iter(0..self.nodes.len());
        for (node, each) in self.nodes.iter().enumerate().rev() {
            representatives[node] = each.cover.map_or(node, |cover| representatives[cover]);
        }
        representatives
    }

    pub(super) fn expand(&mut self, node: usize) -> Done<()> {
        let program = self.program;
        let location = self.location(node).clone();
        let mut paths = program.steps(&location, &self.nodes[node].zone)?;
        // A leap often covers the node, whose other successors would then be found twice.
        paths.sort_by_key(|(path, _)| path.target != location);
        let mut edges = Vec::new();
        for (path, source) in paths {
            if path.marks[CROWDED] {
                return Err(Stuck::Crowded);
            }
            let marks = self.marks.insert_full(program.marks_of(&path, &source)?).0 as u32;
            for (step, zone) in program.moves(path, Some(&location), &source)? {
                let path = step.path.clone();
                edges.push((self.insert(&path.target, zone, Origin::Move(node, step))?, marks));
            }
            if self.nodes[node].cover.is_some() {
                return Ok(());
            }
        }
        edges.sort_unstable();
        edges.dedup();
        edges.shrink_to_fit();
        self.bytes += 2 * size_of_val(&edges[..]);
        self.nodes[node].edges = edges;
        Ok(())
    }

    /// A node that has all these states.
    fn insert(&mut self, location: &Location, zone: Zone, origin: Origin) -> Done<usize> {
        let location = match self.locations.get_index_of(location) {
            Some(known) => known,
            None => {
                self.bytes += 2 * size_of_val(&location[..]) + 128;
                self.locations.insert_full(location.clone(), Vec::new()).0
            }
        };
        self.program.effort.spend(zone.work() + self.locations[location].len() / COMPARISONS_PER_WORK)?;
        for &other in self.locations[location].iter().rev() {
            if self.nodes[other].zone.includes(&zone)? {
                return Ok(other);
            }
        }
        let is_leap = matches!(&origin, Origin::Move(_, step) if step.leap.is_some());
        let mut node = self.add(location, zone, origin)?;
        while let Some(union) = self.absorb(node)? {
            node = union;
        }
        self.locations[location].push(node);
        // A leap's zone is large, and the sooner it is known the fewer small ones are explored.
        if is_leap {
            self.waiting.push_front(node)
        } else {
            self.waiting.push_back(node)
        }
        Ok(node)
    }

    /// Makes a new node the cover of those within it. If it then forms one zone with another, gives their union.
    fn absorb(&mut self, node: usize) -> Done<Option<usize>> {
        let location = self.nodes[node].location;
        let mut others = Vec::new();
        for other in std::mem::take(&mut self.locations[location]) {
            if self.nodes[node].zone.includes(&self.nodes[other].zone)? {
                self.nodes[other].cover = Some(node);
            } else {
                others.push(other);
            }
        }
        self.program.effort.spend(others.len())?;
        let mut union = None;
        for at in (0..others.len()).rev() {
            if let Some(zone) = self.nodes[node].zone.union(&self.nodes[others[at]].zone)? {
                let other = others.remove(at);
                union = Some(self.add(location, zone, Origin::Union(other, node))?);
                self.nodes[other].cover = union;
                self.nodes[node].cover = union;
                break;
            }
        }
        self.locations[location] = others;
        Ok(union)
    }

    fn add(&mut self, location: usize, zone: Zone, origin: Origin) -> Done<usize> {
        self.bytes += zone.bytes() + 2 * size_of::<Node>();
        if let Origin::Move(_, Move { path, .. }) = &origin {
            let linears = path.guard.len() + 2 * path.updates.len() + path.chosen.capacity();
            self.bytes +=
                size_of::<Path>() + size_of_val(&path.target[..]) + linears * size_of::<(usize, Linear)>();
        }
        self.nodes.push(Node { location, zone, origin, cover: None, edges: Vec::new() });
        let budget = self.program.effort.budget;
        budget.check_states(self.nodes.len() as u64)?;
        budget.check_memory(self.bytes)?;
        if self.nodes.len().is_multiple_of(1024) {
            budget.report(Progress::new("zones", self.nodes.len() as u64));
        }
        Ok(self.nodes.len() - 1)
    }
}
