//! Backward reachability, among the states that meet the lemmas.
//!
//! Each query is about one step, and each answer gives a whole cube. So where IC3 and the unrollings take time
//! quadratic in a deadline, this takes linear time. If it finds no more states, those outside its cubes are an invariant.
//! The cubes do not fix the deadline's width, so those found for one serve for all the others.

use std::collections::{BTreeMap, BTreeSet};

use certes_smt_bridge::Term;

use super::cube::Cube;
use super::line::Line;
use super::link::{Solved, switch};
use super::machine::Target;
use super::projection::Point;
use super::prover::Method;
use super::stepper::Stepper;
use super::team::{Ending, Member, Round, Turn};
use crate::system::terms::Number;

/// Of so many cubes that are expanded, one is the oldest, so that none waits for ever.
const OLDEST_IN: usize = 8;

pub(super) struct Backward {
    stepper: Stepper,
    /// Each with the one that it leads to, unless it is bad itself.
    cubes: Vec<(Cube, Option<usize>)>,
    /// What the cubes lead to.
    target: Option<Target>,
    is_stale: bool,
    agenda: Agenda,
}

/// How far the present question has come.
#[derive(Default)]
struct Agenda {
    /// The cube whose predecessors are being sought, once all bad states are covered.
    frontier: Option<usize>,
    /// How many cubes are known to have no initial state. Those are pending, or have been expanded.
    cleared: usize,
    /// The cubes that are still to be expanded, each with its distance from `start`.
    pending: BTreeMap<usize, Number>,
    nearest_first: BTreeSet<(Number, usize)>,
    /// An initial state to head for. Without one the search is breadth first, and finds a shortest run.
    start: Option<Point>,
}

impl Agenda {
    fn add(&mut self, cube: &Cube) {
        let distance = self.start.as_mut().map(|start| cube.distance(start)).unwrap_or_default();
        self.nearest_first.insert((distance.clone(), self.cleared));
        self.pending.insert(self.cleared, distance);
        self.cleared += 1;
    }

    fn take_next(&mut self) -> Option<usize> {
        let expanded = self.cleared - self.pending.len();
        let next = match expanded % OLDEST_IN {
            0 => *self.pending.first_key_value()?.0,
            _ => self.nearest_first.first()?.1,
        };
        self.nearest_first.remove(&(self.pending.remove(&next)?, next));
        Some(next)
    }
}

impl Backward {
    pub(super) fn new(line: Line) -> Solved<Self> {
        let stepper = Stepper::new(line)?;
        Ok(Self { stepper, cubes: Vec::new(), target: None, is_stale: false, agenda: Agenda::default() })
    }

    /// Puts the new cubes on the agenda, unless one has an initial state in this case, and so gives a run.
    fn admit_cubes(&mut self, case: &Term, round: &Round<'_>) -> Solved<Option<Ending>> {
        let line = &mut self.stepper.line;
        if self.agenda.start.is_none()
            && !round.limits.wants_shortest
            && line.is_satisfiable(&[switch("start", 0), case.clone()])?
        {
            self.agenda.start = Some(line.point(line.machine.clone().states())?);
        }
        while let Some((cube, later)) = self.cubes.get(self.agenda.cleared) {
            let first = cube.with(case.clone());
            if self.stepper.has_start(&first)? {
                let following = |place: &Option<usize>| self.cubes.get((*place)?);
                let rest = std::iter::successors(following(later), |(_, later)| following(later));
                let path = [&first].into_iter().chain(rest.map(|(cube, _)| cube));
                return Ok(Some(Ending::Reached(self.stepper.run_through(path, round.target)?)));
            }
            self.agenda.add(cube);
        }
        Ok(None)
    }
}

impl Member for Backward {
    fn aim(&mut self, round: &Round<'_>) {
        round.attach(&mut self.stepper.line);
        let (target, _) = round.target.generalised();
        if self.target.replace(target.clone()).as_ref() != Some(target) {
            self.is_stale |= !self.cubes.is_empty();
            self.cubes.clear();
        }
        self.agenda = Agenda::default();
    }

    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn> {
        if self.work() >= round.limits.effort / 4 {
            return Ok(Turn::Spent);
        } else if std::mem::take(&mut self.is_stale) {
            self.stepper.restart()?;
        }
        round.teach(&mut self.stepper.line)?;
        let (target, case) = round.target.generalised();
        if let Some(ending) = self.admit_cubes(&case, round)? {
            return Ok(Turn::Done(ending));
        }
        let uncovered = switch("uncovered", 0);
        let is_new = [uncovered.clone(), case.clone()];
        let found = match self.agenda.frontier {
            None => self.stepper.bad_cube(target, &is_new)?,
            Some(frontier) => self.stepper.predecessor(&self.cubes[frontier].0, &is_new)?,
        };
        if let Some(cube) = found {
            self.stepper.line.session.assert(&uncovered.implies(&cube.clause()?)?)?;
            self.cubes.push((cube, self.agenda.frontier));
        } else if let Some(next) = self.agenda.take_next() {
            self.agenda.frontier = Some(next);
        } else {
            let clauses = self.cubes.iter().map(|(cube, _)| cube.with(case.clone()).clause());
            let clauses = clauses.collect::<Result<Vec<Term>, _>>()?;
            return Ok(Turn::Done(Ending::Offered(Method::Backward, clauses)));
        }
        Ok(Turn::Busy)
    }

    fn makes_room(&self, is_deadline: bool) -> bool {
        !is_deadline
    }

    fn work(&self) -> usize {
        self.stepper.line.queries
    }
}
