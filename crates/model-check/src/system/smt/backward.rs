//! Backward reachability, breadth first, among the states that meet the lemmas.
//!
//! Each query is about one step, and each answer gives a whole cube. So where IC3 and the unrollings take time
//! quadratic in a deadline, this takes linear time. If it finds no more states, those outside its cubes are an invariant.

use certes_smt_bridge::Term;

use super::cube::Cube;
use super::line::Line;
use super::link::{Solved, switch};
use super::prover::Method;
use super::stepper::Stepper;
use super::team::{Ending, Member, Round, Turn};

pub(super) struct Backward {
    stepper: Stepper,
    /// Each with the one that it leads to, unless it is bad itself.
    cubes: Vec<(Cube, Option<usize>)>,
    /// The cube whose predecessors are being sought, once all bad states are covered.
    frontier: Option<usize>,
    is_stale: bool,
}

impl Backward {
    pub(super) fn new(line: Line) -> Solved<Self> {
        Ok(Self { stepper: Stepper::new(line)?, cubes: Vec::new(), frontier: None, is_stale: false })
    }
}

impl Member for Backward {
    fn aim(&mut self, round: &Round<'_>) {
        round.attach(&mut self.stepper.line);
        self.is_stale |= !self.cubes.is_empty();
        self.cubes.clear();
        self.frontier = None;
    }

    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn> {
        if self.work() >= round.limits.effort / 4 {
            return Ok(Turn::Spent);
        } else if std::mem::take(&mut self.is_stale) {
            self.stepper.restart()?;
        }
        round.teach(&mut self.stepper.line)?;
        let is_new = switch("uncovered", 0);
        let found = match self.frontier.map(|frontier| self.cubes.get(frontier)) {
            None => self.stepper.bad_cube(round.target, is_new.clone())?,
            Some(Some((cube, _))) => self.stepper.predecessor(cube, is_new.clone())?,
            Some(None) => {
                let clauses =
                    self.cubes.iter().map(|(cube, _)| cube.clause()).collect::<Result<Vec<Term>, _>>()?;
                return Ok(Turn::Done(Ending::Offered(Method::Backward, clauses)));
            }
        };
        let Some(cube) = found else {
            self.frontier = Some(self.frontier.map_or(0, |frontier| frontier + 1));
            return Ok(Turn::Busy);
        };
        let has_start = self.stepper.has_start(&cube)?;
        self.cubes.push((cube.clone(), self.frontier));
        if has_start {
            let path = std::iter::successors(self.cubes.last(), |(_, later)| self.cubes.get((*later)?));
            let rows = self.stepper.run_through(path.map(|(cube, _)| cube), round.target)?;
            return Ok(Turn::Done(Ending::Reached(rows)));
        }
        self.stepper.line.session.assert(&is_new.implies(&cube.clause()?)?)?;
        Ok(Turn::Busy)
    }

    fn makes_room(&self, is_deadline: bool) -> bool {
        !is_deadline
    }

    fn work(&self) -> usize {
        self.stepper.line.queries
    }
}
