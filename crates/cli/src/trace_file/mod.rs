//! Reads each `--trace`, for whichever command is given it.

mod messages;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_assurance::Scope;
use certes_base::Budget;
use certes_lasso::log::{self, Clock, DateOrder, Options, Rows, Table, Timed};
use certes_lasso::mtl::{Atom, Formula, Interval, Node, Temporal, parse_duration};
use certes_lasso::read::{self, ReadError, Request, Warning};
use certes_syntax::Diagnostic;

pub(crate) use self::messages::about_log;
use self::messages::{about_reading, about_warning};
use crate::report::Report;
use crate::requirement::Requirements;
use crate::subject::Run;
use crate::subject::logs::Logs;

#[derive(Debug, clap::Args)]
#[group(id = "trace_options")]
#[command(next_help_heading = "Traces")]
pub(crate) struct TraceOptions {
    /// A run: a table, JSON, or a NuSMV trace. Give several for a result that covers them all
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub(crate) trace: Vec<PathBuf>,
    /// The data row, counted from 0, that follows the last. Without it the trace is a log, which ends
    #[arg(long, value_name = "ROW", conflicts_with = "time")]
    loop_start: Option<usize>,
    /// Count as met the deadlines that the end of a log cuts short
    #[arg(long)]
    grant_open: bool,
    /// Columns that have a value only at their rows, and are false between them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    events: Vec<String>,
    /// Read an empty cell as "as before", and not as unknown
    #[arg(long)]
    sparse: bool,
    /// Take each row as the next step, whatever a time column says
    #[arg(long, conflicts_with = "time")]
    steps: bool,
    /// How long a row's states last if no row follows [default: until the next, but for a dropout]
    #[arg(long, value_name = "TIME", requires = "time", value_parser = parse_duration)]
    gap: Option<Duration>,
    /// Join the files by their times into one run, and do not take them as several
    #[arg(long, requires = "time")]
    merge: bool,
    #[command(flatten)]
    pub(crate) file: FileOptions,
}

/// How to read a file, whatever is then asked about it.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct FileOptions {
    /// The column of timestamps, which put the rows in order. Requirements are then judged in exact time
    #[arg(long, value_name = "COLUMN", requires = "trace")]
    time: Option<String>,
    /// What the time column counts, such as ms or days [default: the unit in or under its name]
    #[arg(long, value_name = "UNIT", requires = "time", value_parser = time_unit)]
    time_unit: Option<Duration>,
    /// How to read a date such as 04/03/2024 [default: as the file shows]
    #[arg(long, value_enum, value_name = "ORDER", requires = "time")]
    dates: Option<Dates>,
    /// Sort the rows by their times, however far out of order they are
    #[arg(long, requires = "time")]
    sort: bool,
    /// Which trace to take from NuSMV output that has several
    #[arg(long, value_name = "N", requires = "trace")]
    trace_number: Option<usize>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Dates {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
    /// Year, month, day
    Ymd,
}

fn time_unit(text: &str) -> Result<Duration, String> {
    let unit = parse_duration(text)
        .or_else(|_| parse_duration(&format!("1{text}")))
        .map_err(|why| why.to_string())?;
    if unit.is_zero() { Err("a unit cannot be zero".into()) } else { Ok(unit) }
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn open(path: &Path, options: &Options, budget: &Budget) -> Result<Box<dyn Rows>, log::Error> {
    log::open(File::open(path)?, options, budget)
}

impl FileOptions {
    pub(crate) fn is_timed(&self) -> bool {
        self.time.is_some()
    }

    fn clock(&self) -> Option<Clock> {
        let dates = self.dates.map(|dates| match dates {
            Dates::Dmy => DateOrder::DayFirst,
            Dates::Mdy => DateOrder::MonthFirst,
            Dates::Ymd => DateOrder::YearFirst,
        });
        Some(
            Clock::new(self.time.as_ref()?)
                .with_unit(self.time_unit)
                .with_dates(dates)
                .with_sorting(self.sort),
        )
    }

    /// The rows in order, with the cells that `options` ask for, to be held against a model.
    pub(crate) fn table(&self, path: &Path, options: Options, budget: &Budget) -> Result<Table, log::Error> {
        let options = options.with_trace_number(self.trace_number);
        let Some(clock) = self.clock() else {
            return Table::read(open(path, &options, budget)?, &options, budget);
        };
        let options = options.with_clock(clock.with_order_only(true));
        Table::read(Timed::new(open(path, &options, budget)?, &options, budget)?, &options, budget)
    }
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
    is_always
        && formula.temporal_depth() == 1
        && !formula.atoms().any(|atom| atom.to_string().contains("prev("))
}

impl TraceOptions {
    /// Warnings go to `report`. Weakening may put a bound where none was written.
    pub(crate) fn read(
        &self,
        requirements: &Requirements,
        is_weakening: bool,
        report: &mut Report,
        budget: &Budget,
    ) -> Result<Logs, Diagnostic> {
        let request = self.request(requirements, is_weakening);
        let mut logs = Logs::new(self.trace.iter().map(|path| path.display().to_string()).collect(), budget);
        for files in self.trace.chunks(if self.merge { self.trace.len().max(1) } else { 1 }) {
            let name = Vec::from_iter(files.iter().map(|path| path.display().to_string())).join(" + ");
            let (run, warnings) = match self.run(files, &request, budget) {
                Ok(read) => read,
                Err(ReadError::Stopped(reason)) => {
                    logs.stopped = Some(reason);
                    break;
                }
                Err(error) => {
                    return Err(about_reading(error, files, files.len() < self.trace.len(), requirements));
                }
            };
            for warning in warnings {
                let diagnostic = about_warning(&warning, &name, requirements);
                match warning {
                    Warning::NoSignal { atom, .. } | Warning::Misspelt { atom, .. } => {
                        logs.missing.insert(atom, diagnostic);
                    }
                    _ => report.add_diagnostic(diagnostic),
                }
            }
            logs.runs.push(run.into());
        }
        logs.scope = self.scope(&logs);
        Ok(logs)
    }

    fn request(&self, requirements: &Requirements, is_weakening: bool) -> Request {
        let tick = requirements.tick;
        let formulas = || requirements.stated().map(|stated| stated.formula());
        let measures = is_weakening || formulas().any(|formula| measures_time(formula, tick.is_some()));
        let clock = self
            .file
            .clock()
            .map(|clock| clock.with_tick(tick).with_order_only(!measures && self.gap.is_none()));
        Request::new(requirements.atoms().map(|(atom, _)| atom))
            .with_loop_start(self.loop_start)
            .with_trace_number(self.file.trace_number)
            .with_time(clock)
            .with_row_length(if measures { tick } else { None })
            .with_times_ignored(self.steps || !measures && !self.sparse && formulas().all(ignores_order))
            .with_events(&self.events)
            .with_sparse_rows(self.sparse)
            .with_gap(self.gap)
            .with_missing_skipped(requirements.only().is_none())
    }

    fn run(
        &self,
        paths: &[PathBuf],
        request: &Request,
        budget: &Budget,
    ) -> Result<(Run, Vec<Warning>), ReadError> {
        let options = request.options();
        let names = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
        if !self.file.is_timed() {
            let mut reading = read::steps(open(&paths[0], &options, budget)?, request, budget)?;
            if self.grant_open {
                reading.trace = reading.trace.grant_open();
            }
            let warnings = std::mem::take(&mut reading.warnings);
            return Ok((Run::Log { name: names.concat(), reading }, warnings));
        }
        let stems =
            Vec::from_iter(paths.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy()));
        let mut files = Vec::new();
        for (file, (path, stem)) in paths.iter().zip(&stems).enumerate() {
            files.push((
                &**stem,
                open(path, &options, budget).map_err(|error| ReadError::from(error).in_file(file))?,
            ));
        }
        let mut reading = read::timed(files, request, budget)?;
        if self.grant_open {
            reading.trace = reading.trace.grant_open();
        }
        let warnings = std::mem::take(&mut reading.warnings);
        Ok((Run::Timed { files: names, reading }, warnings))
    }

    fn scope(&self, logs: &Logs) -> Scope {
        let mut scope = Scope::new().with_log(logs.files.join(if self.merge { " + " } else { ", " }));
        let timed =
            logs.runs.iter().filter_map(|run| run.timed()).filter(|reading| reading.origin.has_unit());
        let pauses = timed.flat_map(|reading| reading.trace.times().windows(2)).map(|pair| pair[1] - pair[0]);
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
