//! How logs are read.

use std::path::PathBuf;
use std::time::Duration;

use certes_driver::log::DateOrder;
use certes_driver::mtl::parse_duration;
use certes_driver::{Options, Pace};

#[derive(Debug, clap::Args)]
#[group(id = "trace_options")]
#[command(next_help_heading = "Traces")]
pub(crate) struct TraceArgs {
    /// A run: a table, JSON, a recording or a NuSMV trace. Give several for a result that covers them all
    #[arg(long, value_name = "FILE", num_args = 1..)]
    trace: Vec<PathBuf>,
    /// The data row, counted from 0, that follows the last. Without it the trace is a log, which ends
    #[arg(long, value_name = "ROW", conflicts_with = "time")]
    loop_start: Option<usize>,
    /// Count as met the deadlines that the end of a log cuts short
    #[arg(long)]
    grant_open: bool,
    /// Columns that have a value only at their rows, and are false between them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    events: Vec<String>,
    /// Judge the rows of each identifier in this column alone. Of several columns, a row's first that is filled counts
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    per: Vec<String>,
    /// Read an empty cell as "as before", and not as unknown
    #[arg(long)]
    sparse: bool,
    /// Take each row as the next step, whatever a time column says
    #[arg(long, conflicts_with = "time")]
    steps: bool,
    /// How long a row's states last if no row follows [default: until the next, but for a dropout]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    gap: Option<Duration>,
    /// Join the files by their times into one run, and do not take them as several
    #[arg(long)]
    merge: bool,
    #[command(flatten)]
    file: FileArgs,
}

/// How to read a file, whatever is then asked about it.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct FileArgs {
    /// A log's column of timestamps, which put its rows in order, or a model's own clock. Bounds then count that time
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// What the time column counts, such as ms or days [default: the unit in or under its name]
    #[arg(long, value_name = "UNIT", requires_all = ["time", "trace"], value_parser = time_unit)]
    time_unit: Option<Duration>,
    /// How to read a date such as 04/03/2024 [default: as the file shows]
    #[arg(long, value_enum, value_name = "ORDER", requires_all = ["time", "trace"])]
    dates: Option<Dates>,
    /// Sort the rows by their times, however far out of order they are
    #[arg(long, requires_all = ["time", "trace"])]
    sort: bool,
    /// Which trace to take from NuSMV output that has several
    #[arg(long, value_name = "N", requires = "trace")]
    trace_number: Option<usize>,
    /// The DBC file that names the signals in CAN frames
    #[arg(long, value_name = "FILE", requires = "trace")]
    dbc: Option<PathBuf>,
    /// The CAN channels that the DBC file describes [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "dbc")]
    channel: Vec<String>,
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

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Logs")]
pub(crate) struct FollowArgs {
    /// Decide whether this log, in any format that `eval` reads, is a run of the TLA+ model or the controller
    #[arg(long, value_name = "LOG", conflicts_with = "mtl")]
    trace: Option<PathBuf>,
    /// Allow steps that the log has no row for, if they change nothing that it records
    #[arg(long, requires = "trace")]
    hidden_steps: bool,
    /// Require each row of the log to be exactly one step on, with no stuttering
    #[arg(long, requires = "trace", conflicts_with = "hidden_steps")]
    lockstep: bool,
    /// Allow rows of the log that take no step
    #[arg(long, requires = "trace", conflicts_with = "lockstep")]
    stutter: bool,
    /// The signal of a recording that a variable is [default: the one whose name ends in its name]. Repeat it for more
    #[arg(long, value_name = "VARIABLE=SIGNAL", requires = "trace")]
    signal: Vec<String>,
    /// How far a REAL in a controller's log may be from the controller's own [default: 0.000001]
    #[arg(long, value_name = "NUMBER", value_parser = |text: &str| text.replace('_', "").parse::<f64>())]
    tolerance: Option<f64>,
    #[command(flatten)]
    file: FileArgs,
}

fn time_unit(text: &str) -> Result<Duration, String> {
    let unit = parse_duration(text)
        .or_else(|_| parse_duration(&format!("1{text}")))
        .map_err(|why| why.to_string())?;
    if unit.is_zero() { Err("a unit cannot be zero".into()) } else { Ok(unit) }
}

impl TraceArgs {
    /// Gives the logs.
    pub(crate) fn fill(self, options: &mut Options) -> Vec<PathBuf> {
        self.file.fill(options);
        let log = &mut options.log;
        log.loop_start = self.loop_start;
        log.grant_open = self.grant_open;
        log.events = self.events;
        log.per = self.per;
        log.sparse = self.sparse;
        log.steps = self.steps;
        log.gap = self.gap;
        log.merge = self.merge;
        self.trace
    }
}

impl FileArgs {
    pub(crate) fn fill(self, Options { log, .. }: &mut Options) {
        log.time = self.time;
        log.time_unit = self.time_unit;
        log.dates = self.dates.map(|dates| match dates {
            Dates::Dmy => DateOrder::DayFirst,
            Dates::Mdy => DateOrder::MonthFirst,
            Dates::Ymd => DateOrder::YearFirst,
        });
        log.dbc = self.dbc;
        log.channels = self.channel;
        log.sort = self.sort;
        log.trace_number = self.trace_number;
    }
}

impl FollowArgs {
    /// Gives the log, if there is one.
    pub(crate) fn fill(self, options: &mut Options) -> Option<PathBuf> {
        self.file.fill(options);
        options.log.signals = self.signal;
        options.log.tolerance = self.tolerance;
        options.log.pace = match (self.hidden_steps, self.stutter) {
            _ if self.lockstep => Pace::Lockstep,
            (false, false) => Pace::EveryStep,
            (false, true) => Pace::Stutter,
            (true, false) => Pace::HiddenSteps,
            (true, true) => Pace::HiddenStepsAndStutter,
        };
        self.trace
    }
}
