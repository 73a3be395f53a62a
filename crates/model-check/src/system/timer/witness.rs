//! Follows a point of a zone back to an initial state, a leap at a time.

use std::rc::Rc;

use super::effort::{Done, Stuck};
use super::layout::Location;
use super::monitor::Slack;
use super::moves::Move;
use super::paths::Path;
use super::program::Program;
use super::search::{Origin, Search};
use super::zone::{Linear, Wish, Zone};
use crate::system::bounds::Bounds;
use crate::system::legs::{Leg, Legs};
use crate::system::replay::{Problem, Row};
use crate::system::terms::Number;

/// One state, but for the free variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) location: Location,
    pub(super) point: Vec<i128>,
}

/// A path, taken so many times from one state.
#[derive(Clone, Debug)]
pub(super) struct Hop {
    pub(super) location: Location,
    /// It has the path's own dimensions too.
    pub(super) point: Vec<i128>,
    pub(super) path: Rc<Path>,
    /// Empty for a single step.
    pub(super) rates: Vec<i128>,
    pub(super) times: u64,
}

impl Hop {
    pub(super) fn single(location: &Location, point: Vec<i128>, path: Rc<Path>) -> Self {
        Self { location: location.clone(), point, path, rates: Vec::new(), times: 1 }
    }

    pub(super) fn target(&self) -> Done<State> {
        let value = |update: &Linear| {
            let slope = Linear::constant(update.slope(&self.rates)?);
            Ok(Linear::constant(update.at(&self.point)?).plus(i128::from(self.times - 1), &slope)?.constant)
        };
        let point = self.path.updates.iter().map(value).collect::<Done<_>>()?;
        Ok(State { location: self.path.target.clone(), point })
    }
}

impl Program<'_> {
    /// A point of a zone whose first dimensions are the state's. The `first` wishes come before the usual ones, which
    /// are for plain inputs and early clocks.
    pub(super) fn pick(&self, zone: &Zone, first: &[(usize, Wish)]) -> Done<Option<Vec<i128>>> {
        self.effort.spend(zone.dimensions() * zone.work())?;
        let state = self.layout.dimensions.min(zone.dimensions());
        // A quotient comes after its dividend, and is easier to fit when it is chosen before it.
        let own = (state..zone.dimensions()).rev().map(|dimension| (dimension, Wish::NearestZero));
        let usual = own.chain((0..state).map(|dimension| (dimension, Wish::Least)));
        zone.point(&Vec::from_iter(first.iter().copied().chain(usual)))
    }

    /// The values of the system's variables. Those that play no part have their plainest.
    pub(super) fn row(
        &self,
        problem: &Problem,
        location: &[i128],
        point: &[i128],
        path: Option<&Path>,
    ) -> Done<Row> {
        let variables = &problem.system.terms.variables;
        let mut row = Vec::from_iter(variables.iter().map(|variable| {
            if variable.members.within(Bounds::point(0)).is_some() { 0 } else { variable.members.nth(0) }
        }));
        let kept =
            self.layout.places.iter().filter_map(|place| Some((place.variable, place.value(location)?)));
        let chosen = path.into_iter().flat_map(|path| path.chosen.iter().cloned());
        for (variable, value) in chosen.chain(kept).filter(|(variable, _)| *variable < variables.len()) {
            row[variable] = value.at(point)?;
        }
        Ok(row.into_iter().map(|value| Number::from_integer(value.into())).collect())
    }

    /// These hops as a run of the system's cone. `loop_start` is a hop.
    pub(super) fn legs(&self, problem: &Problem, hops: &[Hop], loop_start: Option<usize>) -> Done<Legs> {
        let leg = |hop: &Hop| {
            let row = self.row(problem, &hop.location, &hop.point, Some(&hop.path))?;
            let own = self.layout.places.iter().filter(|place| place.variable < row.len());
            let rates = own.filter_map(|place| {
                let (dimension, step) = place.dimension?;
                Some((place.variable, hop.rates.get(dimension)? * step)).filter(|(_, rate)| *rate != 0)
            });
            Ok(Leg { rates: rates.collect(), row, length: hop.times })
        };
        Ok(Legs { legs: hops.iter().map(leg).collect::<Done<_>>()?, loop_start, ..Legs::default() })
    }

    /// How a move leads from a zone to a point, or to one whose monitor is at least as well off.
    fn hop_to(&self, location: &Location, zone: &Zone, step: &Move, target: &[i128]) -> Done<Option<Hop>> {
        let path = &step.path;
        // The last dimension is minus the number of further steps. With that sign it only meets clocks in differences.
        let fewer = Linear::term(path.dimensions, 1);
        let rates = step.leap.as_ref().map_or(&[][..], |leap| &leap.rates);
        let at_last_step = |linear: &Linear| linear.plus(-linear.slope(rates)?, &fewer);
        let mut constraints = vec![fewer.at_most(0)];
        for condition in path.guard.iter().chain(step.leap.iter().flat_map(|leap| &leap.steady)) {
            constraints.extend([condition.clone(), at_last_step(condition)?]);
        }
        for (dimension, (update, &value)) in path.updates.iter().zip(target).enumerate() {
            let [at_least, at_most] = at_last_step(update)?.between(value, value);
            match self.relaxed.iter().find(|each| each.dimension == dimension).map(|each| each.slack) {
                Some(Slack::Down) => constraints.push(at_least),
                Some(Slack::Up) => constraints.push(at_most),
                _ => constraints.extend([at_least, at_most]),
            }
        }
        let Some(sources) = zone.grown(path.dimensions + 1).meeting(&constraints)? else { return Ok(None) };
        let Some(mut point) = self.pick(&sources, &[(path.dimensions, Wish::Greatest)])? else {
            return Ok(None);
        };
        let times = point.pop().and_then(|fewer| u64::try_from(1 - fewer).ok());
        Ok(times.map(|times| Hop {
            rates: rates.to_vec(),
            times,
            ..Hop::single(location, point, path.clone())
        }))
    }
}

impl Search<'_> {
    /// The hops from an initial state to a point of a node. Only its first dimensions count.
    pub(super) fn hops_to(&self, mut node: usize, point: &[i128]) -> Done<Vec<Hop>> {
        let dimensions = self.program.layout.dimensions;
        let mut point = point[..dimensions].to_vec();
        let mut hops = Vec::new();
        loop {
            node = match &self.nodes[node].origin {
                Origin::Start => break,
                &Origin::Union(older, _) if self.nodes[older].zone.contains(&point)? => older,
                &Origin::Union(_, newer) => newer,
                &Origin::Move(from, ref step) => {
                    let hop =
                        self.program.hop_to(self.location(from), &self.nodes[from].zone, step, &point)?;
                    let hop = hop.ok_or(Stuck::NoRun)?;
                    point = hop.point[..dimensions].to_vec();
                    hops.push(hop);
                    from
                }
            };
        }
        hops.reverse();
        Ok(hops)
    }
}
