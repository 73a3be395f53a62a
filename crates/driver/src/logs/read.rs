//! Reads the signals that some requirements name.

use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_assurance::Scope;
use certes_base::Budget;
use certes_lasso::log::{self, Clock, Time};
use certes_lasso::mtl::{Atom, Formula, Function, Interval, Node, Temporal};
use certes_lasso::read::{self, ReadError, Request, Warning};
use certes_report::Run;
use certes_syntax::Diagnostic;

use super::runs::{Held, Keyed};
use crate::options::LogOptions;
use crate::requirement::Requirements;

pub(super) fn names(files: &[&Path]) -> Vec<String> {
    files.iter().map(|path| path.display().to_string()).collect()
}

/// What a claim cannot cover, since the recorder did not.
pub(super) fn limits(cuts: &[(String, Time)], has_losses: bool) -> Vec<String> {
    let cuts = cuts.iter().map(|(file, end)| format!("what {file} lacks after {end}, where it was cut off"));
    cuts.chain(has_losses.then(|| "the messages that the recorder says it lost".to_owned())).collect()
}

pub(super) fn takes_steps(formula: &Formula<Atom>) -> bool {
    formula.subformulas().any(|at| matches!(at.node(), Node::Next | Node::Previous | Node::WeakPrevious))
}

/// Whether a formula's meaning depends on how long things take, given a tick or none.
fn measures_time(formula: &Formula<Atom>, has_tick: bool) -> bool {
    formula.intervals().any(Interval::is_metric) || has_tick && takes_steps(formula)
}

/// What one file, or several that are merged, turned out to hold.
pub(super) struct Contents {
    pub(super) runs: Vec<Held>,
    pub(super) rows: usize,
    pub(super) warnings: Vec<Warning>,
    pub(super) limits: Vec<String>,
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

    /// Whether these files are judged in time. It fails if the options do not suit them or each other.
    pub(crate) fn are_in_time(&self, files: &[&Path]) -> Result<bool, Diagnostic> {
        let recordings = files.iter().filter(|file| log::is_recording(file)).count();
        let is_in_time = self.time.is_some() || recordings > 0;
        let reads_times = self.sort || self.dates.is_some() || self.time_unit.is_some();
        let conflict = match self.time {
            Some(_) if recordings > 0 && recordings == files.len() => {
                "a recording has its own times, so leave --time out"
            }
            None if recordings > 0 && recordings < files.len() => {
                "a table needs --time to be judged beside a recording"
            }
            None if reads_times => "--sort, --dates and --time-unit need --time",
            _ if !is_in_time && (self.merge || self.gap.is_some()) => {
                "--merge and --gap need --time, or a recording"
            }
            _ if is_in_time && (self.steps || self.loop_start.is_some()) => {
                "--steps and --loop-start do not go with --time, or with a recording"
            }
            _ if self.time_unit.is_some_and(|unit| unit.is_zero()) => "a unit cannot be zero",
            _ if !self.per.is_empty() && (self.merge || self.loop_start.is_some()) => {
                "--per does not go with --merge or --loop-start"
            }
            _ if recordings == 0 && (self.dbc.is_some() || !self.signals.is_empty()) => {
                "--dbc and --signal are for recordings"
            }
            _ => return Ok(is_in_time),
        };
        Err(Diagnostic::error(conflict))
    }

    pub(super) fn for_recordings(&self, options: log::Options) -> log::Options {
        options.with_dbc(self.dbc.clone()).with_channels(self.channels.clone())
    }

    /// All the files that these logs are read from.
    pub(crate) fn inputs(&self, logs: &[&Path]) -> Vec<PathBuf> {
        // The reader reports a folder that is no bag.
        let files =
            logs.iter().flat_map(|log| log::files_of(log).unwrap_or_else(|_| vec![log.to_path_buf()]));
        files.chain(self.dbc.clone()).collect()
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
            .with_keys(&self.per)
            .with_sparse_rows(self.sparse)
            .with_gap(self.gap)
            .with_missing_skipped(requirements.only().is_none())
    }

    /// One run, or one for each identifier. Only a timed one can have several files.
    pub(super) fn read(
        &self,
        paths: &[&Path],
        request: &Request,
        budget: &Budget,
    ) -> Result<Contents, ReadError> {
        let options = self.for_recordings(request.options());
        let open = |file: usize| {
            log::open_file(paths[file], &options, budget)
                .map_err(|error| ReadError::from(error).in_file(file))
        };
        let first = open(0)?;
        if !self.per.is_empty() {
            let mut reading = read::keyed(first, request, budget)?;
            let (warnings, rows) = (std::mem::take(&mut reading.warnings), reading.rows());
            let limits = limits(&reading.cuts, reading.has_losses());
            let log = Keyed {
                name: names(paths).concat(),
                key: self.per.join("/"),
                reading,
                grants_open: self.grant_open,
            };
            return Ok(Contents { runs: log.into_runs(), rows, warnings, limits });
        }
        let (run, warnings, limits) = if self.time.is_none() && first.recorded().is_none() {
            let mut reading = read::steps(first, request, budget)?;
            if self.grant_open {
                reading.trace = reading.trace.grant_open();
            }
            let warnings = std::mem::take(&mut reading.warnings);
            (Run::Log { name: names(paths).concat(), reading }, warnings, Vec::new())
        } else {
            let stems = Vec::from_iter(
                paths.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy()),
            );
            let files =
                [Ok(first)].into_iter().chain((1..paths.len()).map(open)).collect::<Result<Vec<_>, _>>()?;
            let mut reading = read::timed(stems.iter().map(|stem| &**stem).zip(files), request, budget)?;
            if self.grant_open {
                reading = reading.grant_open();
            }
            let (warnings, limits) =
                (std::mem::take(&mut reading.warnings), limits(&reading.cuts, reading.has_losses));
            (Run::Timed { files: names(paths), reading }, warnings, limits)
        };
        Ok(Contents { rows: run.rows(), runs: vec![Held::Whole(run.into())], warnings, limits })
    }

    /// `longest_pause` is that between two rows, in nanoseconds.
    pub(super) fn scope(&self, files: &[String], longest_pause: Option<u64>) -> Scope {
        let mut scope = Scope::new().with_log(files.join(if self.merge { " + " } else { ", " }));
        // With no gap stated, states may have been held as long as the longest pause.
        if let Some(gap) = self.gap.or(longest_pause.map(Duration::from_nanos)) {
            scope = scope.with_constant("gap", format!("{gap:?}"));
        }
        if !self.events.is_empty() {
            scope = scope.with_constant("events", self.events.join(","));
        }
        if !self.per.is_empty() {
            scope = scope.with_constant("per", self.per.join(","));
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
