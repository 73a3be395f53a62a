//! The runs that logs hold: a whole log, or the rows of one identifier in it.

use std::sync::Arc;

use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula, Interval, Truth};
use certes_lasso::read::{KeyedReading, KeyedRun, TimedReading};
use certes_lasso::{Record, TraceError};
use certes_report::Run;

use super::messages::printable;

pub(super) enum Held {
    Whole(Arc<Run>),
    /// It is built whenever it is wanted, since a log may have millions.
    Part(Arc<Keyed>, usize),
}

/// A log with identifiers.
pub(super) struct Keyed {
    pub(super) name: String,
    /// What its identifiers are called.
    pub(super) key: String,
    pub(super) reading: KeyedReading,
    pub(super) grants_open: bool,
}

impl Keyed {
    pub(super) fn into_runs(self) -> Vec<Held> {
        let log = Arc::new(self);
        (0..log.reading.identifiers().len()).map(|index| Held::Part(log.clone(), index)).collect()
    }

    fn run(&self, index: usize) -> Result<KeyedRun, TraceError> {
        Ok(match self.reading.run(index)? {
            KeyedRun::Steps(mut reading) if self.grants_open => {
                reading.trace = reading.trace.grant_open();
                KeyedRun::Steps(reading)
            }
            KeyedRun::Timed(reading) if self.grants_open => KeyedRun::Timed(reading.grant_open().into()),
            run => run,
        })
    }

    fn name_of(&self, identifier: Option<&str>) -> String {
        format!("{} ({} = {})", self.name, self.key, printable(identifier.unwrap_or_default()))
    }
}

impl Held {
    pub(super) fn run(&self) -> Result<Arc<Run>, TraceError> {
        let (log, index) = match self {
            Self::Whole(run) => return Ok(run.clone()),
            Self::Part(log, index) => (log, *index),
        };
        Ok(Arc::new(match log.run(index)? {
            KeyedRun::Steps(reading) => {
                Run::Log { name: log.name_of(reading.identifier.as_deref()), reading: *reading }
            }
            KeyedRun::Timed(reading) => {
                Run::Timed { files: vec![log.name_of(reading.identifier.as_deref())], reading: *reading }
            }
        }))
    }

    pub(super) fn whole_in_time(&self) -> Option<&TimedReading> {
        let Self::Whole(run) = self else { return None };
        if let Run::Timed { reading, .. } = &**run { Some(reading) } else { None }
    }

    fn judge<T>(
        &self,
        ask: impl FnOnce(&dyn Record<Atom>) -> Result<T, TraceError>,
    ) -> Result<T, TraceError> {
        match self {
            Self::Whole(run) => ask(run.record()),
            Self::Part(log, index) => match log.run(*index)? {
                KeyedRun::Steps(reading) => ask(&reading.trace),
                KeyedRun::Timed(reading) => ask(&*reading),
            },
        }
    }
}

impl Record<Atom> for Held {
    fn verdict(&self, formula: &Formula<Atom>, budget: &Budget) -> Result<Truth, TraceError> {
        self.judge(|run| run.verdict(formula, budget))
    }

    fn verdict_beside(
        &self,
        formula: &Formula<Atom>,
        whole: &Formula<Atom>,
        budget: &Budget,
    ) -> Result<Truth, TraceError> {
        self.judge(|run| run.verdict_beside(formula, whole, budget))
    }

    fn needed(&self, context: &Context<Atom>, budget: &Budget) -> Result<Option<Interval>, TraceError> {
        self.judge(|run| run.needed(context, budget))
    }
}
