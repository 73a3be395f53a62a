//! Reads the signals that some requirements name.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use certes_assurance::Scope;
use certes_base::Budget;
use certes_lasso::log::{self, Clock, Rows};
use certes_lasso::mtl::{Atom, Formula, Function, Interval, Node, Temporal};
use certes_lasso::read::{self, ReadError, Request, TimedReading, Warning};
use certes_report::Run;

use crate::options::LogOptions;
use crate::requirement::Requirements;

pub(super) fn open(
    path: &Path,
    options: &log::Options,
    budget: &Budget,
) -> Result<Box<dyn Rows>, log::Error> {
    log::open(File::open(path)?, options, budget)
}

pub(super) fn names(files: &[&Path]) -> Vec<String> {
    files.iter().map(|path| path.display().to_string()).collect()
}

/// Whether a formula's meaning depends on how long things take, given a tick or none.
fn measures_time(formula: &Formula<Atom>, has_tick: bool) -> bool {
    let is_step = |node: &Node<Atom>| matches!(node, Node::Next | Node::Previous | Node::WeakPrevious);
    formula.intervals().any(Interval::is_metric)
        || has_tick && formula.subformulas().any(|at| is_step(at.node()))
}

/// Whether a formula says the same of the rows in any order, as `G p` does.
fn ignores_order(formula: &Formula<Atom>) -> bool {
    let is_always =
        matches!(formula.root().node(), Node::Timed(Temporal::Always, interval) if interval.is_all());
    is_always && formula.temporal_depth() == 1 && !formula.atoms().any(|atom| atom.calls(Function::Previous))
}

impl LogOptions {
    pub(super) fn clock(&self) -> Option<Clock> {
        let clock = Clock::new(self.time.as_ref()?);
        Some(clock.with_unit(self.time_unit).with_dates(self.dates).with_sorting(self.sort))
    }

    /// Why the options contradict each other, if they do.
    pub(super) fn conflict(&self) -> Option<&'static str> {
        let needs_time =
            self.merge || self.sort || self.dates.is_some() || self.gap.or(self.time_unit).is_some();
        match self.time {
            None if needs_time => Some("--merge, --sort, --gap, --dates and --time-unit need --time"),
            Some(_) if self.steps || self.loop_start.is_some() => {
                Some("--steps and --loop-start do not go with --time")
            }
            _ if self.time_unit.is_some_and(|unit| unit.is_zero()) => Some("a unit cannot be zero"),
            _ => None,
        }
    }

    /// Weakening may put a bound where none was written.
    pub(super) fn request(&self, requirements: &Requirements, is_weakening: bool) -> Request {
        let tick = requirements.tick;
        let formulas = || requirements.stated().map(|stated| stated.formula());
        let measures = is_weakening || formulas().any(|formula| measures_time(formula, tick.is_some()));
        let clock =
            self.clock().map(|clock| clock.with_tick(tick).with_order_only(!measures && self.gap.is_none()));
        Request::new(requirements.atoms().map(|(atom, _)| atom))
            .with_loop_start(self.loop_start)
            .with_trace_number(self.trace_number)
            .with_time(clock)
            .with_row_length(if measures { tick } else { None })
            .with_times_ignored(self.steps || !measures && !self.sparse && formulas().all(ignores_order))
            .with_events(&self.events)
            .with_sparse_rows(self.sparse)
            .with_gap(self.gap)
            .with_missing_skipped(requirements.only().is_none())
    }

    /// One run. Only a timed one can have several files.
    pub(super) fn run(
        &self,
        paths: &[&Path],
        request: &Request,
        budget: &Budget,
    ) -> Result<(Run, Vec<Warning>), ReadError> {
        let options = request.options();
        if self.time.is_none() {
            let mut reading = read::steps(open(paths[0], &options, budget)?, request, budget)?;
            if self.grant_open {
                reading.trace = reading.trace.grant_open();
            }
            let warnings = std::mem::take(&mut reading.warnings);
            return Ok((Run::Log { name: names(paths).concat(), reading }, warnings));
        }
        let stems =
            Vec::from_iter(paths.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy()));
        let mut files = Vec::new();
        for (file, (path, stem)) in paths.iter().zip(&stems).enumerate() {
            let rows = open(path, &options, budget).map_err(|error| ReadError::from(error).in_file(file))?;
            files.push((&**stem, rows));
        }
        let mut reading = read::timed(files, request, budget)?;
        if self.grant_open {
            reading.trace = reading.trace.grant_open();
        }
        let warnings = std::mem::take(&mut reading.warnings);
        Ok((Run::Timed { files: names(paths), reading }, warnings))
    }

    pub(super) fn scope<'a>(&self, files: &[String], timed: impl Iterator<Item = &'a TimedReading>) -> Scope {
        let mut scope = Scope::new().with_log(files.join(if self.merge { " + " } else { ", " }));
        let times = timed.filter(|reading| reading.origin.has_unit()).map(|reading| reading.trace.times());
        let pauses = times.flat_map(|times| times.windows(2)).map(|pair| pair[1] - pair[0]);
        // With no gap stated, states may have been held as long as the longest pause.
        if let Some(gap) = self.gap.or(pauses.max().map(Duration::from_nanos)) {
            scope = scope.with_constant("gap", format!("{gap:?}"));
        }
        if !self.events.is_empty() {
            scope = scope.with_constant("events", self.events.join(","));
        }
        if self.sparse {
            scope = scope.not_claiming("a change that an empty cell hides");
        }
        if self.steps {
            scope = scope.not_claiming("the times of the rows, each of which is taken as one step");
        }
        if self.grant_open {
            scope = scope.not_claiming("the deadlines that the end of the log cuts short");
        }
        scope
    }
}
