//! Bounded search from the start.

use certes_base::Progress;
use certes_smt_bridge::Term;

use super::line::Line;
use super::link::{Solved, switch};
use super::team::{Ending, Member, Round, Turn};

/// Up to here each position has a query of its own. Later ones share.
const SINGLY: usize = 24;

pub(super) struct Bounded {
    line: Line,
    work: usize,
}

impl Bounded {
    pub(super) fn new(mut line: Line) -> Solved<Self> {
        line.session.assert(&switch("start", 0))?;
        Ok(Self { line, work: 0 })
    }

    /// The position at which the model's run is first bad, if some run is bad from `first` to `last`.
    fn search(&mut self, first: usize, last: usize, round: &Round<'_>) -> Solved<Option<usize>> {
        let bad = (first..=last)
            .map(|position| self.line.is_bad(round.target, position))
            .collect::<Solved<Vec<_>>>()?;
        let any = Term::any(bad.iter().cloned())?;
        self.work += 1 + last * (1 + last - first);
        if !self.line.is_satisfiable(std::slice::from_ref(&any))? {
            self.line.session.assert(&any.not()?)?;
            round.clear(last + 1);
            return Ok(None);
        }
        for (position, is_bad) in (first..last).zip(&bad) {
            if self.line.holds(is_bad)? {
                return Ok(Some(position));
            }
        }
        Ok(Some(last))
    }
}

impl Member for Bounded {
    fn aim(&mut self, round: &Round<'_>) {
        round.attach(&mut self.line);
        self.work = 0;
    }

    fn advance(&mut self, round: &Round<'_>) -> Solved<Turn> {
        let limits = round.limits;
        let first = round.cleared();
        if first > limits.depth {
            return Ok(Turn::Spent);
        }
        round.budget.report(Progress::new("steps of bounded search", first as u64));
        round.teach(&mut self.line)?;
        let last = match first.saturating_sub(limits.horizon) {
            0 => limits.horizon + 2,
            beyond if beyond < SINGLY && limits.wants_shortest => first,
            beyond => first + beyond / 2,
        };
        let Some(mut found) = self.search(first, last.min(limits.depth), round)? else {
            return Ok(Turn::Busy);
        };
        let mut rows = self.line.bad_run(round.target, found)?;
        while limits.wants_shortest && found > first {
            let Some(earlier) = self.search(first, found - 1, round)? else { break };
            found = earlier;
            rows = self.line.bad_run(round.target, found)?;
        }
        Ok(Turn::Done(Ending::Reached(rows)))
    }

    fn unrolls(&self) -> bool {
        true
    }

    fn work(&self) -> usize {
        self.work
    }
}
