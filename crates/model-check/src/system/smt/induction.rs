//! Bounded search and k-induction, on one unrolling that grows a step at a time.
//!
//! That nothing is bad before position k is both what the search has shown and what the induction
//! assumes, so the two questions differ only in whether the first state is initial.

use certes_base::Progress;

use super::link::{Goal, Link, Solved, switch};
use crate::system::replay::Row;

/// Induction that has not worked by here rarely does, and each try costs more.
const DEEPEST_INDUCTION: usize = 32;

pub(super) struct Unrolling<'a> {
    pub(super) link: Link<'a>,
    /// No run is bad before this position.
    pub(super) depth: usize,
    /// A step that leads from a good state to a bad one, reachable or not.
    pub(super) offending: Option<Vec<Row>>,
}

pub(super) enum Ending {
    /// A shortest run.
    Reached(Vec<Row>),
    Inductive(usize),
}

impl<'a> Unrolling<'a> {
    pub(super) fn new(goal: Goal<'a>) -> Solved<Self> {
        Ok(Self { link: Link::new(goal, &[])?, depth: 0, offending: None })
    }

    /// Looks at one more position.
    pub(super) fn deepen(&mut self) -> Solved<Option<Ending>> {
        let (link, depth) = (&mut self.link, self.depth);
        let bad = link.extend(depth)?;
        if depth <= DEEPEST_INDUCTION {
            if !link.is_possible(std::slice::from_ref(&bad))? {
                return Ok(Some(Ending::Inductive(depth)));
            } else if depth == 1 {
                self.offending = link.bad_run(0, depth).ok();
            }
        }
        if link.is_possible(&[switch("start", 0), bad.clone()])? {
            return Ok(Some(Ending::Reached(link.bad_run(0, depth)?)));
        }
        link.session.assert(&bad.not()?.and(&switch("step", depth))?)?;
        self.depth += 1;
        link.goal.budget.report(Progress::new("steps of bounded search", self.depth as u64));
        Ok(None)
    }
}
