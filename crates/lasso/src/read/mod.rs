//! Reads traces from logs, with the readers of [`certes_log`](crate::log) or one of your own.
//!
//! Atoms are evaluated as the rows stream past, and only their truth is kept.
//!
//! - A name is a column. On the right of a comparison it is a column if there is one, else a value.
//!   Against a column with no names in it, such a value needs `"quotes"`.
//! - Alone, a column must hold truth values: `1`, `true`, `yes`, `on` and their opposites, in any case.
//! - Braces hold a column's name, or arithmetic on columns: `+ - * / mod`, `abs`, `min`, `max` and `prev`.
//! - An empty cell, `NaN`, `NA`, `N/A` or `null` is unknown, and `missing(x)` tests for it.
//! - Outside NuSMV's formats, letter case matters only between `"quotes"`, or to tell two columns apart.

mod arithmetic;
mod dropouts;
mod error;
mod keyed;
mod live;
mod probe;
mod probes;
mod reading;
mod request;
mod signals;
mod timed;
mod trust;

#[cfg(any(feature = "csv", feature = "jsonl", feature = "nusmv"))]
use std::io::Read;

use certes_base::{Budget, Progress};
#[cfg(any(feature = "csv", feature = "jsonl", feature = "nusmv"))]
use certes_log::Format;
use certes_log::{Rows, Spacing};
use certes_mtl_core::{Atom, Truth};

pub use self::dropouts::Dropout;
pub use self::error::{ReadError, Warning};
pub use self::keyed::{KeyedReading, KeyedRun, keyed};
pub use self::live::{Live, Pause};
use self::probes::Probes;
pub use self::reading::TimedReading;
pub use self::request::Request;
pub use self::timed::timed;
use crate::trace::Signal;
use crate::{Trace, TraceError};

/// The budget is looked at once in so many rows.
const PACE: usize = 1 << 12;

/// A trace, and what the user should know about how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// The trace.
    pub trace: Trace<Atom>,
    /// Things that may not be as the user meant.
    pub warnings: Vec<Warning>,
    /// The atoms that are unknown somewhere because of an empty cell.
    pub with_empty_cells: Vec<Atom>,
    /// The identifier whose rows these are, if the log was [`keyed`].
    pub identifier: Option<String>,
}

/// Reads a step for each row. Open the rows with the request's [options](Request::options).
pub fn steps(mut rows: impl Rows, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    let mut probes = Probes::new(request, &[("", &rows)]).map_err(ReadError::in_only_file)?;
    let mut signals = vec![Signal::default(); probes.len()];
    let mut spacing = None;
    let mut length = 0;
    while rows.advance()? {
        if probes.has_news(0, &rows) {
            for probe in probes.refresh(&[("", &rows)]).map_err(ReadError::in_only_file)? {
                signals[probe] = Signal::unknown(length);
            }
        }
        probes.start_position();
        probes.take(0, &rows);
        for (probe, signal) in signals.iter_mut().enumerate() {
            let value = probes.evaluate(probe, &rows).map_err(ReadError::in_only_file)?;
            signal.push(value.unwrap_or(Truth::False));
        }
        if length == 0 && request.checks_spacing && request.loop_start.is_none() {
            spacing = Some(Spacing::new(&rows, |column| probes.reads(0, column), request.tick));
        }
        if let Some(spacing) = &mut spacing {
            spacing.see(&rows)?;
        }
        length += 1;
        if length.is_multiple_of(PACE) {
            Trace::<Atom>::log(length)?;
            budget.check()?;
            budget.check_memory(length / 4 * signals.len())?;
            budget.report(Progress::new("rows read", length as u64));
        }
    }
    if length == 0 {
        return Err(TraceError::Empty.into());
    }
    let summary = probes.finish().map_err(ReadError::in_only_file)?;
    spacing.as_ref().map_or(Ok(()), Spacing::finish)?;
    let loop_start = rows.loop_start().or(request.loop_start);
    let mut trace = loop_start.map_or(Trace::log(length), |start| Trace::lasso(length, start))?;
    let kept = summary.atoms.into_iter().zip(signals).filter_map(|(atom, signal)| Some((atom?, signal)));
    trace.signals.extend(kept);
    Ok(Reading {
        trace,
        warnings: summary.warnings,
        with_empty_cells: summary.with_empty_cells,
        identifier: None,
    })
}

#[cfg(any(feature = "csv", feature = "jsonl", feature = "nusmv"))]
fn written_as(
    format: Format,
    input: impl Read,
    request: &Request,
    budget: &Budget,
) -> Result<Reading, ReadError> {
    steps(certes_log::open(input, &request.options().with_format(format), budget)?, request, budget)
}

/// Reads a [table](Format::Csv) with one row for each step.
///
/// ```
/// use certes_lasso::{mtl, read};
///
/// let formula = mtl::parse("G(level > 2.5 -> valve)")?;
/// let file = "Tank 4\r\nLevel;Valve\r\n1,5;off\r\n2,75;on\r\n";
/// let reading = read::csv(file.as_bytes(), &read::Request::new(formula.atoms()), &Default::default())?;
/// assert_eq!(reading.trace.mark(&formula)?.verdict(), mtl::Truth::True);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "csv")]
pub fn csv(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    written_as(Format::Csv, input, request, budget)
}

/// Reads [JSON](Format::Json) with one row for each step. Nested fields are named as in `robot.busy` and `req[2]`.
///
/// ```
/// use certes_lasso::{mtl, read};
///
/// let formula = mtl::parse("robot.mode = idle U req[1]")?;
/// let file = r#"{"robot": {"mode": "idle"}, "req": [0, 0]}
///               {"robot": {"mode": "busy"}, "req": [0, 1]}"#;
/// let reading = read::json_lines(file.as_bytes(), &read::Request::new(formula.atoms()), &Default::default())?;
/// assert_eq!(reading.trace.mark(&formula)?.verdict(), mtl::Truth::True);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "jsonl")]
pub fn json_lines(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    written_as(Format::Json, input, request, budget)
}

/// Reads [what NuSMV prints](Format::NusmvText).
///
/// ```
/// use certes_lasso::{mtl, read};
///
/// let formula = mtl::parse("G F on")?;
/// let file = "-- Loop starts here
///             -> State: 1.1 <-
///               on = FALSE
///             -> State: 1.2 <-
///               on = TRUE
///             -> State: 1.3 <-
///               on = FALSE";
/// let trace = read::nusmv_text(file.as_bytes(), &read::Request::new(formula.atoms()), &Default::default())?.trace;
/// assert_eq!((trace.length(), trace.loop_start()), (2, Some(0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "nusmv")]
pub fn nusmv_text(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    written_as(Format::NusmvText, input, request, budget)
}

/// Reads a trace that [NuSMV's XML plugin](Format::NusmvXml) wrote.
#[cfg(feature = "nusmv")]
pub fn nusmv_xml(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    written_as(Format::NusmvXml, input, request, budget)
}
