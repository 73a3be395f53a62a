//! Reads each `--trace` with the reader that its name calls for.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_assurance::Scope;
use certes_base::Budget;
use certes_lasso::mtl::{Atom, parse_duration};
use certes_lasso::read::{self, Clock, Format, ReadError, Reading, Request, Warning};
use certes_syntax::{Diagnostic, Source};

use crate::report::Report;
use crate::requirement::Requirements;
use crate::subject::Run;
use crate::subject::logs::Logs;

#[derive(Debug, clap::Args)]
#[group(id = "trace_options")]
#[command(next_help_heading = "Traces")]
pub(crate) struct TraceOptions {
    /// A run: CSV, JSON Lines, or a NuSMV trace. Give several for a result that covers them all
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub(crate) trace: Vec<PathBuf>,
    /// The data row, counted from 0, that follows the last. Without it the trace is a log, which ends
    #[arg(long, value_name = "ROW", conflicts_with = "time")]
    loop_start: Option<usize>,
    /// Count as met the deadlines that the end of a log cuts short
    #[arg(long)]
    grant_open: bool,
    /// Which trace to take from NuSMV output that has several
    #[arg(long, value_name = "N")]
    trace_number: Option<usize>,
    /// The column of timestamps. There is then a step for each --tick, with the latest row's values
    #[arg(long, value_name = "COLUMN", requires = "tick")]
    time: Option<String>,
    /// What the time column counts [default: the unit that ends its name, else s]
    #[arg(long, value_name = "UNIT", requires = "time", value_parser = |unit: &str| parse_duration(unit).or_else(|_| parse_duration(&format!("1{unit}"))))]
    time_unit: Option<Duration>,
    /// How long a row's values are held before they count as unknown [default: until the next row]
    #[arg(long, value_name = "TIME", requires = "time", value_parser = parse_duration)]
    gap: Option<Duration>,
    /// Join the files by their times into one run, and do not take them as several
    #[arg(long, requires = "time")]
    merge: bool,
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl TraceOptions {
    /// Warnings go to `report`.
    pub(crate) fn read(
        &self,
        requirements: &Requirements,
        report: &mut Report,
        budget: &Budget,
    ) -> Result<Logs, Diagnostic> {
        let clock = self
            .time
            .as_ref()
            .zip(requirements.tick)
            .map(|(column, tick)| Clock::new(column, tick).with_unit(self.time_unit).with_gap(self.gap));
        let request = Request::new(requirements.atoms().map(|(atom, _)| atom))
            .with_loop_start(self.loop_start)
            .with_trace_number(self.trace_number)
            .with_clock(clock)
            .with_row_length(requirements.tick)
            .with_missing_skipped(requirements.only().is_none());
        let mut logs = Logs {
            files: self.trace.iter().map(|path| path.display().to_string()).collect(),
            ..Logs::default()
        };
        let mut longest = Duration::ZERO;
        for files in self.trace.chunks(if self.merge { self.trace.len().max(1) } else { 1 }) {
            let name = Vec::from_iter(files.iter().map(|path| path.display().to_string())).join(" + ");
            let Reading { trace, warnings, timing, .. } = match read_files(files, &request, budget) {
                Ok(reading) => reading,
                Err(ReadError::Stopped(reason)) => {
                    logs.stopped = Some(reason);
                    break;
                }
                Err(error) => return Err(self.explain(error, files, requirements)),
            };
            for warning in warnings {
                let said = format!("{name}: {warning}");
                match warning {
                    Warning::NoSignal { atom, .. } => drop(
                        logs.missing
                            .insert(atom.clone(), at_atom(Diagnostic::error(said), &atom, requirements)),
                    ),
                    other => report.add_diagnostic(advised(Diagnostic::warning(said), other, requirements)),
                }
            }
            longest = timing.iter().map(|timing| timing.longest_interval()).fold(longest, Duration::max);
            logs.runs.push(Run::log(if self.grant_open { trace.grant_open() } else { trace }, name, timing));
        }
        logs.scope = self.scope(&logs.files, longest);
        Ok(logs)
    }

    fn scope(&self, files: &[String], longest: Duration) -> Scope {
        let mut scope = Scope::new().with_log(files.join(if self.merge { " + " } else { ", " }));
        if self.time.is_some() {
            // With no gap stated, values were held as long as the longest pause.
            scope = scope
                .with_constant("gap", format!("{:?}", self.gap.unwrap_or(longest)))
                .not_claiming("what happens between two ticks");
        }
        if self.grant_open {
            scope.not_claiming("the deadlines that the end of the log cuts short")
        } else {
            scope
        }
    }

    fn explain(&self, error: ReadError, files: &[PathBuf], requirements: &Requirements) -> Diagnostic {
        let (error, path) = match error {
            ReadError::InFile { file, error } => (*error, &files[file]),
            other => (other, &files[0]),
        };
        let about_file = Diagnostic::error(format!("{}: {error}", path.display()));
        let listing = |known: &[String]| {
            format!(
                "it has: {}{}",
                known[..known.len().min(20)].join(", "),
                if known.len() > 20 { ", …" } else { "" }
            )
        };
        match &error {
            ReadError::Io(_) => Diagnostic::error(format!("cannot read {}: {error}", path.display())),
            ReadError::Line { line, message } => {
                // A pipe cannot be read again, and a huge log is not held whole.
                let source = path.is_file().then(|| Source::read(path).ok()).flatten();
                match source.and_then(|source| Some((source.line_span(*line)?, source))) {
                    Some((span, source)) => Diagnostic::error(message).at(&source, span),
                    None => Diagnostic::error(format!("{}:{line}: {message}", path.display())),
                }
            }
            ReadError::UnknownName { atom, .. } if files.len() < self.trace.len() => {
                at_atom(about_file, atom, requirements)
                    .with_help("each file is a run of its own, unless --merge joins them")
            }
            ReadError::UnknownName { atom, name, known } => {
                at_atom(Diagnostic::error(error.to_string()), atom, requirements)
                    .with_help(listing(known))
                    .suggest(name, known)
            }
            ReadError::NoTimeColumn { name, known } => {
                about_file.with_help(listing(known)).suggest(name, known)
            }
            ReadError::WhichLoop { .. } => about_file.with_help("use --loop-start"),
            ReadError::WhichTrace { .. } => about_file.with_help("use --trace-number"),
            _ => about_file,
        }
    }
}

fn at_atom(diagnostic: Diagnostic, atom: &Atom, requirements: &Requirements) -> Diagnostic {
    let first = requirements.atoms().find(|(other, _)| *other == atom);
    first.into_iter().fold(diagnostic, |diagnostic, (atom, source)| diagnostic.at(source, atom.span()))
}

fn advised(diagnostic: Diagnostic, warning: Warning, requirements: &Requirements) -> Diagnostic {
    match warning {
        Warning::ValueNeverOccurs { atom, value, values } => {
            at_atom(diagnostic, &atom, requirements).suggest(&value, values)
        }
        Warning::MixedCase { atom, .. } => at_atom(diagnostic, &atom, requirements),
        Warning::BetweenTicks { atom, .. } => {
            at_atom(diagnostic, &atom, requirements).with_help("use a shorter --tick")
        }
        Warning::UnevenTime { column } => {
            diagnostic.with_help(format!("use --time '{column}' with a --tick"))
        }
        Warning::OtherRate { column, .. } => diagnostic.with_help(format!("use --time '{column}'")),
        Warning::SecondsAssumed { .. } => diagnostic.with_help("say what they count with --time-unit"),
        Warning::LongHold { .. } => diagnostic.with_help("say how long they may be held with --gap"),
        _ => diagnostic,
    }
}

fn table_format(path: &Path) -> Format {
    if ["json", "jsonl", "ndjson"].contains(&extension(path).as_str()) {
        Format::JsonLines
    } else {
        Format::Csv
    }
}

fn read_files(paths: &[PathBuf], request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    let [path] = paths else {
        let open = |(file, path): (usize, &PathBuf)| {
            File::open(path)
                .map(|opened| (table_format(path), opened))
                .map_err(|error| ReadError::InFile { file, error: Box::new(error.into()) })
        };
        return read::merge(
            paths.iter().enumerate().map(open).collect::<Result<Vec<_>, _>>()?,
            request,
            budget,
        );
    };
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    match extension(path).as_str() {
        _ if table_format(path) == Format::JsonLines => read::json_lines(file, request, budget),
        "csv" | "tsv" => read::csv(file, request, budget),
        "xml" => read::nusmv_xml(file, request, budget),
        // Both NuSMV's output and tables are saved as `.txt` or `.log`. Without its zeros, UTF-16 shows too.
        _ => {
            (&mut file).take(1 << 20).read_to_end(&mut start)?;
            let is_nusmv = String::from_utf8_lossy(&start).replace('\0', "").contains("-> State:");
            let whole = start.as_slice().chain(file);
            if is_nusmv {
                read::nusmv_text(whole, request, budget)
            } else {
                read::csv(whole, request, budget)
            }
        }
    }
}
