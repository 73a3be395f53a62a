//! What can be wrong with a file, or may be.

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
    /// An atom was left out of the trace, for the reason of [`ReadError::Misspelt`].
    #[error("no row has the value `{value}`, but the log has `{near}`")]
    Misspelt {
        /// The comparison.
        atom: Atom,
        /// The value.
        value: String,
        /// The one that was likely meant.
        near: String,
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
    /// No row has a value that is written without quotes, and one has a value that is a slip away.
    #[error("no row has the value `{value}`, but the log has `{near}`")]
    Misspelt {
        /// The comparison.
        atom: Box<Atom>,
        /// The value.
        value: String,
        /// The one that was likely meant.
        near: String,
    },
    /// An event names no column.
    #[error("the trace has no signal `{name}` to take as an event")]
    UnknownEvent {
        /// The name.
        name: String,
        /// The columns that there are.
        known: Vec<String>,
    },
    /// A key names no column.
    #[error("the trace has no signal `{name}` to take identifiers from")]
    UnknownKey {
        /// The name.
        name: String,
        /// The columns that there are.
        known: Vec<String>,
    },
    /// Several of the files have a column of this name.
    #[error("several files have a column `{name}`")]
    InSeveralFiles {
        /// The name.
        name: String,
        /// The names that tell them apart.
        choices: Vec<String>,
    },
    /// The reader cannot go on, for a reason that has no variant here.
    #[error(transparent)]
    Log(certes_log::Error),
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

impl From<certes_log::Error> for ReadError {
    fn from(error: certes_log::Error) -> Self {
        use certes_log::Error;
        match error {
            Error::Io(error) => Self::Io(error),
            Error::Empty => TraceError::Empty.into(),
            Error::Line { line, message, setting: None, .. } => Self::Line { line, message },
            Error::WhichLoop(rows) => Self::WhichLoop { rows },
            Error::WhichTrace(numbers) => Self::WhichTrace { numbers },
            Error::Stopped(reason) => Self::Stopped(reason),
            other => Self::Log(other),
        }
    }
}

impl ReadError {
    /// The same error, as one in this of several files.
    pub fn in_file(self, file: usize) -> Self {
        match self {
            Self::Stopped(_) | Self::UnknownName { .. } | Self::InFile { .. } => self,
            _ => Self::InFile { file, error: self.into() },
        }
    }

    pub(super) fn in_only_file(self) -> Self {
        if let Self::InFile { error, .. } = self { *error } else { self }
    }

    pub(super) fn line(line: usize, message: impl AsRef<str>) -> Self {
        certes_log::Error::line(line, message).into()
    }
}
