//! Recorded runs: as a subject for requirements, or to be held against a model.

mod census;
mod judge;
mod messages;
mod patient;
mod read;
mod runs;
mod watch;

use std::path::Path;
use std::sync::OnceLock;

use certes_assurance::{Claim, Scope};
use certes_base::Budget;
use certes_lasso::log::{self, Table, Timed};
use certes_report::Signal;
use certes_syntax::Diagnostic;

pub(crate) use self::judge::Logs;
use self::messages::about_log;
pub(crate) use self::watch::{LIVE_INPUT, Watched};
use crate::findings::Failure;
use crate::job::Job;
use crate::options::LogOptions;

/// A log to be held against a model.
#[derive(Debug)]
pub struct Log<'a> {
    path: &'a Path,
    table: OnceLock<Result<Table, log::Error>>,
    /// What the recording lacks.
    limits: OnceLock<Vec<String>>,
}

impl<'a> Log<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self { path, table: OnceLock::new(), limits: OnceLock::new() }
    }

    /// Its path.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Its rows in order, with the cells that `wanted` asks for. It is read once for all instances, since it may be
    /// a pipe.
    pub fn table(&self, wanted: log::Options, job: &mut Job<'_>) -> Result<&Table, Failure> {
        let given = &job.options.log;
        given.are_in_time(&[self.path])?;
        let pair = |text: &String| {
            Some(text.split_once('=')?)
                .map(|(name, signal)| (name.trim().to_owned(), signal.trim().to_owned()))
        };
        let signals = given.signals.iter().map(pair).collect::<Option<Vec<_>>>();
        let signals = signals.ok_or_else(|| Diagnostic::error("write --signal as VARIABLE=SIGNAL"))?;
        let read = || {
            given.inputs(&[self.path]).iter().for_each(|file| job.findings.add_input(file, job.budget));
            let options =
                given.for_recordings(wanted).with_trace_number(given.trace_number).with_variables(signals);
            let Some(clock) = given.clock() else {
                let rows = log::open_file(self.path, &options, job.budget)?;
                let cuts = rows.recorded().map(|recorded| recorded.cuts.clone());
                let has_losses = rows.recorded().is_some_and(|recorded| !recorded.losses.is_empty());
                self.limits.get_or_init(|| read::limits(&cuts.unwrap_or_default(), has_losses));
                return Table::read(rows, &options, job.budget);
            };
            let options = options.with_clock(clock.with_order_only(true));
            let rows = Timed::new(log::open_file(self.path, &options, job.budget)?, &options, job.budget)?;
            Table::read(rows, &options, job.budget)
        };
        self.table.get_or_init(read).as_ref().map_err(|error| self.failure(error))
    }

    /// A claim about its [rows](Self::table), limited to what was recorded.
    pub fn limit(&self, claim: Claim) -> Claim {
        let scope = self.limits.get().into_iter().flatten().fold(claim.scope().clone(), Scope::not_claiming);
        claim.with_scope(scope)
    }

    /// An error about it, with its place and the flag that settles it.
    pub fn failure(&self, error: &log::Error) -> Failure {
        match error {
            log::Error::Stopped(reason) => Failure::Unfinished(reason.to_string()),
            _ => about_log(error, self.path).into(),
        }
    }
}

pub(crate) fn signals(path: &Path, given: &LogOptions, budget: &Budget) -> Result<Vec<Signal>, Failure> {
    given.are_in_time(&[path])?;
    let options = given.for_recordings(log::Options::new()).with_trace_number(given.trace_number);
    let options = given.clock().into_iter().fold(options, log::Options::with_clock);
    let found = log::signals(path, &options, budget).map_err(|error| Log::new(path).failure(&error))?;
    Ok(found
        .into_iter()
        .map(|log::Signal { name, kind, count, rate, .. }| Signal { name, kind, count, rate })
        .collect())
}
