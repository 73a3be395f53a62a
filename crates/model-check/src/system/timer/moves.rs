//! Where a path leads: in one step, or in a leap over any number of them.

use std::rc::Rc;

use super::effort::Done;
use super::monitor::Slack;
use super::paths::Path;
use super::program::Program;
use super::zone::{Linear, Shadow, Zone};

/// A path repeated with the same inputs, on which each dimension changes by a fixed amount.
///
/// Its conditions are convex, so they hold on every step if they hold on the first and the last.
#[derive(Debug)]
pub(super) struct Leap {
    pub(super) rates: Vec<i128>,
    /// That the dimensions which are not simply stepped, such as one that is reset, change by their rates too.
    pub(super) steady: Vec<Linear>,
}

#[derive(Debug)]
pub(super) struct Move {
    pub(super) path: Rc<Path>,
    pub(super) leap: Option<Leap>,
}

impl Leap {
    /// The leap of a path from a location, if it stays there and some clock ticks.
    pub(super) fn of(path: &Path, location: &[i128]) -> Done<Option<Self>> {
        if *path.target != *location {
            return Ok(None);
        }
        let change = |(dimension, update): (usize, &Linear)| update.plus(-1, &Linear::term(dimension, 1));
        let changes: Vec<Linear> = path.updates.iter().enumerate().map(change).collect::<Done<_>>()?;
        let ticks = Vec::from_iter(changes.iter().map(|change| change.as_constant().unwrap_or(0)));
        let mut leap = Self { rates: ticks.clone(), steady: Vec::new() };
        for (dimension, change) in
            changes.iter().enumerate().filter(|(_, change)| change.as_constant().is_none())
        {
            // A copy of a clock runs with it.
            let rate = path.updates[dimension].slope(&ticks)?;
            leap.rates[dimension] = rate;
            leap.steady.extend(change.between(rate, rate));
        }
        Ok(ticks.iter().any(|&tick| tick != 0).then_some(leap))
    }

    /// What each of its steps must meet.
    pub(super) fn conditions<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Linear> {
        path.guard.iter().chain(&self.steady)
    }
}

impl Program<'_> {
    /// The moves that together cover a path from a location, each with the zone that it leads to. `source` is the
    /// part of the zone that takes the path.
    pub(super) fn moves(
        &self,
        path: Path,
        location: Option<&[i128]>,
        source: &Zone,
    ) -> Done<Vec<(Move, Zone)>> {
        self.effort.spend(4 * source.work())?;
        let leap = location.map_or(Ok(None), |location| Leap::of(&path, location))?;
        let path = Rc::new(path);
        let mut moves = Vec::new();
        if let Some(leap) = leap
            && let Some(reached) = self.leapt(&path, &leap, source)?
        {
            let covers_the_step = leap.steady.iter().all(|condition| source.plainly_meets(condition));
            moves.push((Move { path: path.clone(), leap: Some(leap) }, reached));
            if covers_the_step {
                return Ok(moves);
            }
        }
        let reached = self.stored(source.image(&path.updates)?)?;
        moves.extend(reached.map(|reached| (Move { path, leap: None }, reached)));
        Ok(moves)
    }

    fn leapt(&self, path: &Path, leap: &Leap, source: &Zone) -> Done<Option<Zone>> {
        let Some(first) = source.clone().meeting(&leap.steady)? else { return Ok(None) };
        let ray = first.extended(&leap.rates)?;
        if !ray.is_exact && !self.may_blur {
            return Ok(None);
        }
        self.has_blurred.set(self.has_blurred.get() || !ray.is_exact);
        let Some(ray) = ray.zone else { return Ok(None) };
        let Some(last) = ray.meeting(leap.conditions(path))? else { return Ok(None) };
        let stepped =
            leap.rates.iter().enumerate().map(|(dimension, &rate)| Linear::term(dimension, 1).shifted(rate));
        self.stored(last.image(&Vec::from_iter(stepped))?)
    }

    /// A zone of states in the form in which it is kept: with the monitor's slack, and settled.
    fn stored(&self, reached: Shadow) -> Done<Option<Zone>> {
        let mut zone = reached.zone;
        for relaxed in &self.relaxed {
            let Some(exact) = zone else { break };
            let mut rates = vec![0; relaxed.dimension + 1];
            rates[relaxed.dimension] = if relaxed.slack == Slack::Up { 1 } else { -1 };
            let clock = Linear::term(relaxed.dimension, 1);
            let bounds = relaxed.bounds;
            let limits = bounds.is_finite().then(|| clock.between(bounds.low, bounds.high));
            zone = exact
                .extended(&rates)?
                .zone
                .map_or(Ok(None), |wider| wider.meeting(limits.iter().flatten()))?;
        }
        zone.map_or(Ok(None), Zone::settled)
    }
}
