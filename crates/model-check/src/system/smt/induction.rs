//! k-induction, strengthened by the lemmas of the other members. It also opens each question by itself.

use super::line::{Line, takes};
use super::link::{Solved, switch};
use super::prover::Method;
use super::team::{Ending, Member, Round, Turn};
use crate::system::replay::Row;

/// Induction that has not worked by here rarely does, and each try costs more.
const DEEPEST_INDUCTION: usize = 32;

pub(super) struct Induction {
    pub(super) line: Line,
    /// The number of good states that is to be tried next.
    steps: usize,
    /// A number that is enough, while the bounded search has not come that far.
    enough: Option<usize>,
    work: usize,
    /// A step that leads from a good state to a bad one, reachable or not.
    pub(super) offending: Option<Vec<Row>>,
}

impl Induction {
    pub(super) fn new(line: Line) -> Self {
        Self { line, steps: 0, enough: None, work: 0, offending: None }
    }

    /// Whether a state that follows this many good ones is good.
    fn is_inductive(&mut self, steps: usize, round: &Round<'_>) -> Solved<bool> {
        let mut asked = vec![self.line.is_bad(round.target, steps)?];
        for position in 0..steps {
            asked.extend([takes(position), self.line.is_bad(round.target, position)?.not()?]);
        }
        self.work += 1 + steps * steps / 4;
        Ok(!self.line.is_satisfiable(&asked)?)
    }

    /// Looks at one more position, both from anywhere and from the start.
    pub(super) fn open(&mut self, round: &Round<'_>) -> Solved<Option<Ending>> {
        round.teach(&mut self.line)?;
        let steps = self.steps;
        // A trigger that fires at once is common, and has no need of induction.
        let is_bad = self.line.is_bad(round.target, steps)?;
        if self.line.is_satisfiable(&[switch("start", 0), is_bad])? {
            return Ok(Some(Ending::Reached(self.line.bad_run(round.target, steps)?)));
        }
        round.clear(steps + 1);
        if self.is_inductive(steps, round)? {
            return Ok(Some(Ending::Proved(Method::Induction(steps as u64), steps)));
        } else if steps == 1 {
            self.offending = self.line.bad_run(round.target, steps).ok();
        }
        self.steps += 1;
        Ok(None)
    }
}

impl Member for Induction {
    fn aim(&mut self, round: &Round<'_>) {
        round.attach(&mut self.line);
        self.steps = 0;
        self.enough = None;
        self.work = 0;
        self.offending = None;
    }

    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn> {
        if let Some(steps) = self.enough {
            let proved = Turn::Done(Ending::Proved(Method::Induction(steps as u64), steps));
            return Ok(if round.cleared() >= steps { proved } else { Turn::Idle });
        }
        let limits = round.limits;
        let deepest = (DEEPEST_INDUCTION + limits.horizon).min(limits.depth.max(1));
        let has_learnt = round.teach(&mut self.line)?;
        let steps = match self.steps {
            // New lemmas often do most of the work, and a short induction is a better proof.
            _ if has_learnt && self.is_inductive(1, round)? => {
                self.enough = Some(1);
                return Ok(Turn::Busy);
            }
            steps if steps > deepest && !has_learnt => return Ok(Turn::Idle),
            steps if steps > round.cleared().max(limits.horizon) + 1 && steps <= deepest => {
                return Ok(Turn::Idle);
            }
            steps => steps.min(deepest),
        };
        if self.is_inductive(steps, round)? {
            self.enough = Some(steps);
        }
        // With no lemmas to come, the least number of steps is worth knowing.
        let stride = if limits.effort == 0 { 1 } else { 1 + steps / 4 };
        let later = (steps + stride).max(limits.horizon + 1);
        self.steps = if steps < deepest { later.min(deepest) } else { deepest + 1 };
        Ok(Turn::Busy)
    }

    fn unrolls(&self) -> bool {
        true
    }

    fn work(&self) -> usize {
        self.work
    }
}
