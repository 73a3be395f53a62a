//! Recorded runs: as a subject for requirements, or to be held against a model.

mod judge;
mod messages;
mod read;

use std::path::Path;
use std::sync::OnceLock;

use certes_lasso::log::{self, Table, Timed};

pub(crate) use self::judge::Logs;
use self::messages::about_log;
use crate::findings::Failure;
use crate::job::Job;

/// A log to be held against a model.
#[derive(Debug)]
pub struct Log<'a> {
    path: &'a Path,
    table: OnceLock<Result<Table, log::Error>>,
}

impl<'a> Log<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self { path, table: OnceLock::new() }
    }

    /// Its path.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Its rows in order, with the cells that `wanted` asks for. It is read once for all instances, since it may be
    /// a pipe.
    pub fn table(&self, wanted: log::Options, job: &mut Job<'_>) -> Result<&Table, Failure> {
        let read = || {
            job.findings.add_input(self.path, job.budget);
            let options = wanted.with_trace_number(job.options.log.trace_number);
            let Some(clock) = job.options.log.clock() else {
                return Table::read(read::open(self.path, &options, job.budget)?, &options, job.budget);
            };
            let options = options.with_clock(clock.with_order_only(true));
            let rows = Timed::new(read::open(self.path, &options, job.budget)?, &options, job.budget)?;
            Table::read(rows, &options, job.budget)
        };
        self.table.get_or_init(read).as_ref().map_err(|error| self.failure(error))
    }

    /// An error about it, with its place and the flag that settles it.
    pub fn failure(&self, error: &log::Error) -> Failure {
        match error {
            log::Error::Stopped(reason) => Failure::Unfinished(reason.to_string()),
            _ => about_log(error, self.path).into(),
        }
    }
}
