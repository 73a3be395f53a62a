//! What can be wrong with a file, or may be.

use std::time::Duration;

use certes_base::StopReason;
use certes_mtl_core::Atom;

use crate::TraceError;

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
    /// There is no clock, and the rows seem to be further apart or closer than [a row is taken to last](super::Request::with_row_length).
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
    /// An atom's arithmetic is nested too deeply.
    #[error("arithmetic is nested more deeply than the limit of {limit} levels")]
    TooDeep {
        /// The levels allowed.
        limit: usize,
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
    pub(super) fn in_file(self, file: usize) -> Self {
        match self {
            Self::Stopped(_) | Self::UnknownName { .. } => self,
            _ => Self::InFile { file, error: self.into() },
        }
    }

    pub(super) fn line(line: usize, message: impl Into<String>) -> Self {
        Self::Line { line, message: message.into() }
    }
}
