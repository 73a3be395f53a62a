//! Why the engine gives a question up, and the account of its work.

use std::cell::Cell;

use certes_base::{Budget, StopReason};

use crate::system::replay::Error;

/// The clock is read once in this much work.
const WORK_PER_CHECK: u64 = 1 << 10;

#[derive(Debug)]
pub(super) enum Stuck {
    Stopped(StopReason),
    /// The system or the question is beyond this engine, in these words.
    Unable(&'static str),
    /// A delay of the formula has more changes in flight than the monitor has clocks for.
    Crowded,
    /// The zones show a violation, but no run was found through them.
    NoRun,
    Failed(Box<Error>),
}

pub(super) type Done<T> = Result<T, Stuck>;

pub(super) const TOO_LARGE: Stuck = Stuck::Unable("the timer engine needs numbers below 2^100");

impl From<StopReason> for Stuck {
    fn from(reason: StopReason) -> Self {
        Self::Stopped(reason)
    }
}

impl From<Error> for Stuck {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

/// Work is counted and not timed, so that results repeat. A unit is about one operation on a small zone.
pub(super) struct Effort<'a> {
    pub(super) budget: &'a Budget,
    allowance: u64,
    spent: Cell<u64>,
}

impl<'a> Effort<'a> {
    pub(super) fn new(allowance: u64, budget: &'a Budget) -> Self {
        Self { budget, allowance, spent: Cell::new(0) }
    }

    pub(super) fn spend(&self, work: usize) -> Done<()> {
        let before = self.spent.get();
        let after = before + work as u64;
        self.spent.set(after);
        if before / WORK_PER_CHECK != after / WORK_PER_CHECK {
            self.budget.check()?;
        }
        if after > self.allowance { Err(StopReason::States(self.allowance).into()) } else { Ok(()) }
    }
}
