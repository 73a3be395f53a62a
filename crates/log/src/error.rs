//! What can be wrong with a log.

use certes_base::StopReason;

/// A message quotes the file, whose cells may be of any length.
const LONGEST_MESSAGE: usize = 400;

/// Why a log cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Its bytes cannot be had.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is not text.
    #[error("this is a binary file, and not a log or a recording in any format that is known")]
    Binary,
    /// It is valid, but in an encoding that no reader here has.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// A recording, or a file that goes with it, is damaged or does not suit what is asked.
    #[error("{0}")]
    Recording(String),
    /// It has no rows.
    #[error("the log has no rows")]
    Empty,
    /// A line is wrong, or can be read in several ways.
    #[error("{message}")]
    #[non_exhaustive]
    Line {
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        message: String,
        /// What would settle it, if the file need not change.
        setting: Option<Setting>,
    },
    /// The clock names no column.
    #[error("there is no time column `{name}`")]
    #[non_exhaustive]
    NoTimeColumn {
        /// The name.
        name: String,
        /// The columns that there are.
        known: Vec<String>,
    },
    /// The trace marks several loops, or not the one asked for. They mean different runs.
    #[error("the trace marks a loop at each of the rows {0:?}, counted from 0: say which is meant")]
    WhichLoop(Vec<usize>),
    /// The file has several traces, or not the one asked for.
    #[error("the file holds the traces {0:?}: say which is meant")]
    WhichTrace(Vec<usize>),
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] StopReason),
}

/// What a caller can say to settle a file that can be read in several ways.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// A [`Clock`](crate::Clock) on this column.
    Clock(String),
    /// [What the times count](crate::Clock::with_unit).
    TimeUnit,
    /// [The order of day and month](crate::Clock::with_dates).
    DateOrder,
    /// [That the rows are to be sorted](crate::Clock::with_sorting).
    Sorting,
    /// [The CAN channel](crate::Options::with_channels) that a DBC file describes.
    Channel,
}

impl Error {
    /// A fault in a line. Control characters in the message are replaced, since a terminal would obey them.
    pub fn line(line: usize, message: impl AsRef<str>) -> Self {
        Self::Line { line, message: printable(message.as_ref()), setting: None }
    }

    pub(crate) fn recording(message: impl AsRef<str>) -> Self {
        Self::Recording(printable(message.as_ref()))
    }

    pub(crate) fn unsupported(what: impl AsRef<str>) -> Self {
        Self::Unsupported(printable(what.as_ref()))
    }

    /// The line at fault, or else the first.
    pub fn line_number(&self) -> usize {
        if let Self::Line { line, .. } = self { *line } else { 1 }
    }

    pub(crate) fn unsettled(line: usize, message: impl AsRef<str>, setting: Setting) -> Self {
        Self::Line { line, message: printable(message.as_ref()), setting: Some(setting) }
    }
}

fn printable(message: &str) -> String {
    let mut message = message.replace(char::is_control, "\u{fffd}");
    if message.len() > LONGEST_MESSAGE {
        let head = message.floor_char_boundary(LONGEST_MESSAGE / 2);
        let tail = message.floor_char_boundary(message.len() - LONGEST_MESSAGE / 2);
        message.replace_range(head..tail, "…");
    }
    message
}
