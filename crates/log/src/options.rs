//! What to take from a file.

use std::collections::BTreeSet;
use std::path::PathBuf;

#[cfg(feature = "json")]
use crate::names::{Likeness, likeness_to_clock};
use crate::{Clock, Format};

/// How to read a log.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// In lower case. `None` is every column.
    wanted: Option<BTreeSet<String>>,
    perhaps_wanted: BTreeSet<String>,
    pub(crate) format: Option<Format>,
    pub(crate) clock: Option<Clock>,
    pub(crate) is_live: bool,
    #[cfg_attr(not(feature = "can"), expect(dead_code, reason = "only CAN has a database"))]
    pub(crate) dbc: Option<PathBuf>,
    #[cfg_attr(not(feature = "can"), expect(dead_code, reason = "only CAN has channels"))]
    pub(crate) channels: Vec<String>,
    pub(crate) variables: Option<Vec<(String, String)>>,
    #[cfg_attr(not(feature = "json"), expect(dead_code, reason = "only JSON nests"))]
    pub(crate) keeps_values_whole: bool,
    #[cfg_attr(not(feature = "nusmv"), expect(dead_code, reason = "only NuSMV marks loops"))]
    pub(crate) loop_start: Option<usize>,
    #[cfg_attr(not(feature = "nusmv"), expect(dead_code, reason = "only NuSMV numbers its traces"))]
    pub(crate) trace_number: Option<usize>,
}

impl Options {
    /// Every column, of a format that the text itself shows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads only the cells of these columns, in any letter case, with their fields and elements. A table's
    /// header is the line that names most of them, so a title may stand above it.
    #[must_use]
    pub fn with_wanted(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let wanted = names.into_iter().map(|name| name.as_ref().trim().to_lowercase());
        Self { wanted: Some(wanted.collect()), ..self }
    }

    /// Reads these columns too if there are any, but does not look for them in a header, as they may be values.
    #[must_use]
    pub fn with_perhaps_wanted(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self {
            perhaps_wanted: names.into_iter().map(|name| name.as_ref().trim().to_lowercase()).collect(),
            ..self
        }
    }

    /// Takes the text to be in this format.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Says where the rows' times are, for [`Timed`](crate::Timed).
    #[must_use]
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock: Some(clock), ..self }
    }

    /// Gives each member of a JSON row as one cell. Otherwise nested fields are columns of their own, as
    /// `robot.busy` and `req[2]`.
    #[must_use]
    pub fn with_values_whole(self) -> Self {
        Self { keeps_values_whole: true, ..self }
    }

    /// Picks one of a NuSMV trace's loop markers, by its row counted from 0.
    #[must_use]
    pub fn with_loop_start(self, row: Option<usize>) -> Self {
        Self { loop_start: row, ..self }
    }

    /// Picks one of several NuSMV traces, by its number.
    #[must_use]
    pub fn with_trace_number(self, number: Option<usize>) -> Self {
        Self { trace_number: number, ..self }
    }

    /// Gives each row as soon as it has come, as from a running system. Rows must then be in order.
    #[must_use]
    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// Names the signals in CAN frames by this DBC file.
    #[must_use]
    pub fn with_dbc(self, file: Option<PathBuf>) -> Self {
        Self { dbc: file, ..self }
    }

    /// Applies the DBC file only to the frames of these channels, such as `can0`. With none, it applies to all.
    #[must_use]
    pub fn with_channels(self, channels: Vec<String>) -> Self {
        Self { channels, ..self }
    }

    /// Reads a recording as the states of a model, whose variables are the [wanted](Self::with_wanted) names.
    ///
    /// There is a row for each time, with the latest value of every variable. A variable is the signal that
    /// `signals` pairs it with, or else the only one whose name ends as it does: `req` is `top.req` or `/req.data`.
    #[must_use]
    pub fn with_variables(self, signals: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { variables: Some(signals.into_iter().collect()), ..self }
    }

    /// Every name that is or may be wanted, in lower case. `None` is every column.
    pub(crate) fn all_names(&self) -> Option<impl Iterator<Item = &str>> {
        Some(self.wanted.as_ref()?.iter().chain(&self.perhaps_wanted).map(String::as_str))
    }

    /// Where the rows' times are, if that was said.
    pub fn clock(&self) -> Option<&Clock> {
        self.clock.as_ref()
    }

    /// Whether the caller named this column, or the whole of which it is a part.
    pub(crate) fn names(&self, column: &str) -> bool {
        let column = column.to_lowercase();
        let whole = column.split(['[', '.']).next().unwrap_or_default();
        let is_clock = self.clock.as_ref().is_some_and(|clock| clock.column.to_lowercase() == column);
        is_clock
            || self.wanted.as_ref().is_some_and(|wanted| wanted.contains(&column) || wanted.contains(whole))
    }

    /// Whether the caller named an element of this column.
    #[cfg(feature = "json")]
    pub(crate) fn names_an_element_of(&self, column: &str) -> bool {
        let start = format!("{}[", column.to_lowercase());
        self.wanted.iter().flatten().any(|name| name.starts_with(&start))
    }

    /// Whether a column is among the [wanted](Self::with_wanted) ones.
    pub fn asks_for(&self, column: &str) -> bool {
        self.wanted.is_none() || self.names(column) || self.perhaps_wanted.contains(&column.to_lowercase())
    }

    /// Whether a column's cells are to be read. A clock's always are, so that one that was overlooked is noticed.
    #[cfg(feature = "json")]
    pub(crate) fn wants(&self, column: &str) -> bool {
        self.asks_for(column) || likeness_to_clock(column) > Likeness::None
    }
}
