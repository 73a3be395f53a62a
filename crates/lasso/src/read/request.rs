//! What to take from a log.

use std::time::Duration;

use certes_log::{Clock, Options};
use certes_mtl_core::Atom;
use indexmap::IndexSet;

use super::probe::names_in;

/// What to take from a log.
#[derive(Clone, Debug)]
pub struct Request {
    pub(super) atoms: Vec<Atom>,
    pub(super) events: Vec<String>,
    pub(super) keys: Vec<String>,
    pub(super) loop_start: Option<usize>,
    trace_number: Option<usize>,
    clock: Option<Clock>,
    pub(super) tick: Option<Duration>,
    pub(super) gap: Option<Duration>,
    pub(super) is_sparse: bool,
    pub(super) checks_spacing: bool,
    pub(super) skips_missing: bool,
}

impl Request {
    /// The signals of these atoms, as a log unless the file marks a loop.
    pub fn new<'a>(atoms: impl IntoIterator<Item = &'a Atom>) -> Self {
        Self {
            atoms: IndexSet::<&Atom>::from_iter(atoms).into_iter().cloned().collect(),
            events: Vec::new(),
            keys: Vec::new(),
            loop_start: None,
            trace_number: None,
            clock: None,
            tick: None,
            gap: None,
            is_sparse: false,
            checks_spacing: true,
            skips_missing: false,
        }
    }

    /// The data row, counted from 0, that follows the last. In a NuSMV trace it picks a loop marker.
    #[must_use]
    pub fn with_loop_start(self, row: Option<usize>) -> Self {
        Self { loop_start: row, ..self }
    }

    /// Which trace to take, by NuSMV's number, from a file that has several.
    #[must_use]
    pub fn with_trace_number(self, number: Option<usize>) -> Self {
        Self { trace_number: number, ..self }
    }

    /// Where [`timed`](super::timed()) finds the times of rows that have none of their own.
    #[must_use]
    pub fn with_time(self, clock: Option<Clock>) -> Self {
        Self { clock, ..self }
    }

    /// How long a step lasts. In time, it is the trace's [tick](crate::TimedTrace::with_tick). In steps, a time
    /// column that does not move on by so much in each row is an error.
    #[must_use]
    pub fn with_row_length(self, tick: Option<Duration>) -> Self {
        Self { tick, ..self }
    }

    /// Takes each row as the next step, whatever a time column says.
    #[must_use]
    pub fn with_times_ignored(self, is_ignored: bool) -> Self {
        Self { checks_spacing: !is_ignored, ..self }
    }

    /// Takes these columns as events. One has a value only at its row. Elsewhere, and where its cell is empty,
    /// it and every comparison on it are false.
    #[must_use]
    pub fn with_events(self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { events: columns.into_iter().map(|name| name.as_ref().trim().to_owned()).collect(), ..self }
    }

    /// The columns in which [`keyed`](super::keyed()) finds a row's identifier. The first that the row has counts.
    #[must_use]
    pub fn with_keys(self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { keys: columns.into_iter().map(|name| name.as_ref().trim().to_owned()).collect(), ..self }
    }

    /// Takes an empty cell to mean "as before", and not "unknown".
    #[must_use]
    pub fn with_sparse_rows(self, is_sparse: bool) -> Self {
        Self { is_sparse, ..self }
    }

    /// How long a row's states last if no other row comes. By default they last until the next row, but for a
    /// [dropout](super::Dropout).
    #[must_use]
    pub fn with_gap(self, gap: Option<Duration>) -> Self {
        Self { gap, ..self }
    }

    /// Leaves out each atom that names no column, or a misspelt value, with a [`Warning`](super::Warning) in
    /// place of an error.
    #[must_use]
    pub fn with_missing_skipped(self, skips_missing: bool) -> Self {
        Self { skips_missing, ..self }
    }

    /// How to [open](certes_log::open) a file for this request.
    pub fn options(&self) -> Options {
        let mut wanted = Vec::from_iter(self.events.iter().chain(&self.keys).map(String::as_str));
        let mut perhaps = Vec::new();
        for (name, must_be_column) in self.atoms.iter().flat_map(names_in) {
            if must_be_column { &mut wanted } else { &mut perhaps }.push(name);
        }
        // In `file.column`, the file itself has only the second part.
        fn with_parts(name: &str) -> impl Iterator<Item = &str> {
            name.match_indices('.').map(|(dot, _)| &name[dot + 1..]).chain([name])
        }
        let options = Options::new()
            .with_wanted(wanted.into_iter().flat_map(with_parts))
            .with_perhaps_wanted(perhaps.into_iter().flat_map(with_parts))
            .with_loop_start(self.loop_start)
            .with_trace_number(self.trace_number);
        self.clock.iter().cloned().fold(options, Options::with_clock)
    }
}
