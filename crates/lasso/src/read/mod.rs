//! Reads traces from files: CSV, JSON Lines, and NuSMV's text and XML.
//!
//! A reader takes the atoms to evaluate and keeps only their bits, not the file's cells.
//!
//! - A name is a column. On the right of a comparison it is a column if there is one, else a value.
//!   Against a column with no names in it, such a value needs `"quotes"`.
//! - Alone, a column must hold truth values: `1`, `true`, `yes`, `on` and their opposites, in any case.
//! - Braces hold a column's name, or arithmetic on columns: `+ - * / mod`, `abs`, `min` and `max`.
//! - An empty cell, `NaN`, `NA`, `N/A` or `null` is unknown.
//! - Outside NuSMV's formats, letter case matters only between `"quotes"`, or to tell two columns apart.

mod arithmetic;
mod cell;
#[cfg_attr(
    not(any(feature = "csv", feature = "jsonl")),
    expect(dead_code, reason = "only tables have clocks")
)]
mod clock;
#[cfg(feature = "csv")]
mod csv;
#[cfg(feature = "jsonl")]
mod jsonl;
#[cfg(feature = "nusmv")]
mod nusmv;
#[cfg(any(feature = "csv", feature = "jsonl"))]
mod resample;
mod sampler;
#[cfg(any(feature = "csv", feature = "jsonl"))]
mod table;

use std::time::Duration;

use certes_base::{Budget, StopReason};
use certes_mtl_core::Atom;

pub use self::clock::{Clock, Timing};
#[cfg(feature = "csv")]
pub use self::csv::csv;
#[cfg(feature = "jsonl")]
pub use self::jsonl::json_lines;
#[cfg(feature = "nusmv")]
pub use self::nusmv::{nusmv_text, nusmv_xml};
#[cfg(any(feature = "csv", feature = "jsonl"))]
pub use self::table::{Format, merge};
use crate::{Trace, TraceError};

/// What to take from a file.
#[derive(Clone, Debug)]
pub struct Request {
    atoms: Vec<Atom>,
    loop_start: Option<usize>,
    #[cfg_attr(not(feature = "nusmv"), expect(dead_code, reason = "only NuSMV numbers its traces"))]
    trace_number: Option<usize>,
    clock: Option<Clock>,
    #[cfg_attr(
        not(any(feature = "csv", feature = "jsonl")),
        expect(dead_code, reason = "only tables have times")
    )]
    row_length: Option<Duration>,
    skips_missing: bool,
    budget: Budget,
}

impl Request {
    /// The signals of these atoms, as a log unless the file marks a loop.
    pub fn new<'a>(atoms: impl IntoIterator<Item = &'a Atom>) -> Self {
        let atoms: indexmap::IndexSet<&Atom> = atoms.into_iter().collect();
        let atoms = atoms.into_iter().cloned().collect();
        Self {
            atoms,
            loop_start: None,
            trace_number: None,
            clock: None,
            row_length: None,
            skips_missing: false,
            budget: Budget::unlimited(),
        }
    }

    /// The data row, counted from 0, that follows the last. In a NuSMV trace it picks a loop marker.
    #[must_use]
    pub fn loop_start(self, row: Option<usize>) -> Self {
        Self { loop_start: row, ..self }
    }

    /// Which trace to take, by NuSMV's number, from a file that has several.
    #[must_use]
    pub fn trace_number(self, number: Option<usize>) -> Self {
        Self { trace_number: number, ..self }
    }

    /// Takes a step for each tick of a clock, and not for each row.
    #[must_use]
    pub fn clock(self, clock: Option<Clock>) -> Self {
        Self { clock, ..self }
    }

    /// How long a row is taken to last if there is no clock. A time column that disagrees draws a warning.
    #[must_use]
    pub fn row_length(self, row_length: Option<Duration>) -> Self {
        Self { row_length, ..self }
    }

    /// Leaves out each atom that names no column, with a [`Warning::NoSignal`] in place of an error.
    #[must_use]
    pub fn skip_missing(self, skips_missing: bool) -> Self {
        Self { skips_missing, ..self }
    }

    /// Limits the reading.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }
}

/// A trace, and what the user should know about how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// The trace.
    pub trace: Trace<Atom>,
    /// Things that may not be as the user meant.
    pub warnings: Vec<Warning>,
    /// When its steps were, if it was read with a clock.
    pub timing: Option<Timing>,
}

/// Something that may not be as the user meant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// A comparison names a value that its column never holds, which may be a slip.
    #[error("no row has the value `{value}` that `{atom}` asks about")]
    ValueNeverOccurs {
        /// The comparison.
        atom: Atom,
        /// The value.
        value: String,
        /// Some of the values that do occur.
        values: Vec<String>,
    },
    /// A column spells a value in several letter cases, and they were taken as one.
    #[error("`{atom}` also matches `{other}`; put the value in double quotes to tell them apart")]
    MixedCase {
        /// The comparison.
        atom: Atom,
        /// The other spelling.
        other: String,
    },
    /// An atom was left out of the trace.
    #[error("the trace has no signal `{name}`")]
    NoSignal {
        /// The atom.
        atom: Atom,
        /// The name in it that is no column.
        name: String,
    },
    /// There is no clock, but the rows seem to be unevenly spaced in time.
    #[error("the column `{column}` looks like uneven time, but each row is taken as one step")]
    UnevenTime {
        /// The column.
        column: String,
    },
    /// There is no clock, and the rows seem to be further apart or closer than [`Request::row_length`].
    #[error(
        "the column `{column}` seems to put rows {spacing:?} apart, but each is taken as one step of {tick:?}"
    )]
    OtherRate {
        /// The column.
        column: String,
        /// The time between two rows.
        spacing: Duration,
        /// How long a row is taken to last.
        tick: Duration,
    },
    /// The time column holds whole numbers, and nothing says what they count.
    #[error("the whole numbers in `{column}` are taken as seconds")]
    SecondsAssumed {
        /// The column.
        column: String,
    },
    /// Values were held through a pause much longer than the others, which may be lost data.
    #[error("values are held through {time:?} with no row")]
    LongHold {
        /// The pause.
        time: Duration,
    },
    /// An atom changed and changed back between two ticks, so the trace does not show it.
    #[error("`{atom}` has {count} pulses that fall between two ticks, and are not seen")]
    BetweenTicks {
        /// The atom.
        atom: Atom,
        /// How often.
        count: usize,
    },
}

/// Why a file gives no trace.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A line is wrong.
    #[error("{message}")]
    Line {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        message: String,
    },
    /// An atom names no column.
    #[error("the trace has no signal `{name}`")]
    UnknownName {
        /// The atom.
        atom: Box<Atom>,
        /// The name.
        name: String,
        /// The columns that there are.
        known: Vec<String>,
    },
    /// The clock names no column.
    #[error("there is no time column `{name}`")]
    NoTimeColumn {
        /// The name.
        name: String,
        /// The columns that there are.
        known: Vec<String>,
    },
    /// Files were to be merged without a clock.
    #[error("files can be merged only by their times")]
    NoClock,
    /// One of several files is wrong.
    #[error("{error}")]
    InFile {
        /// Which, counted from 0.
        file: usize,
        /// What is wrong with it.
        error: Box<ReadError>,
    },
    /// The trace marks several loops, or not the one asked for. They mean different runs.
    #[error("the trace marks a loop at each of the rows {rows:?}, counted from 0: say which is meant")]
    WhichLoop {
        /// The marked rows.
        rows: Vec<usize>,
    },
    /// The file has several traces, or not the one asked for.
    #[error("the file holds the traces {numbers:?}: say which is meant")]
    WhichTrace {
        /// Their numbers.
        numbers: Vec<usize>,
    },
    /// The rows make no trace.
    #[error(transparent)]
    Trace(#[from] TraceError),
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] StopReason),
}

impl ReadError {
    #[cfg(any(feature = "csv", feature = "jsonl"))]
    fn in_file(self, file: usize) -> Self {
        match self {
            Self::Stopped(_) | Self::UnknownName { .. } => self,
            _ => Self::InFile { file, error: self.into() },
        }
    }

    fn line(line: usize, message: impl Into<String>) -> Self {
        Self::Line { line, message: message.into() }
    }
}

/// UTF-8, or what the byte order mark says.
fn decoded(input: impl std::io::Read) -> impl std::io::BufRead {
    let decoder =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    std::io::BufReader::with_capacity(1 << 16, decoder)
}
