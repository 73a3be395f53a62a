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
mod error;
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

use certes_base::Budget;
use certes_mtl_core::Atom;

pub use self::clock::{Clock, Timing};
#[cfg(feature = "csv")]
pub use self::csv::csv;
pub use self::error::{ReadError, Warning};
#[cfg(feature = "jsonl")]
pub use self::jsonl::json_lines;
#[cfg(feature = "nusmv")]
pub use self::nusmv::{nusmv_text, nusmv_xml};
#[cfg(any(feature = "csv", feature = "jsonl"))]
pub use self::table::{Format, merge};
use crate::Trace;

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
    pub fn with_loop_start(self, row: Option<usize>) -> Self {
        Self { loop_start: row, ..self }
    }

    /// Which trace to take, by NuSMV's number, from a file that has several.
    #[must_use]
    pub fn with_trace_number(self, number: Option<usize>) -> Self {
        Self { trace_number: number, ..self }
    }

    /// Takes a step for each tick of a clock, and not for each row.
    #[must_use]
    pub fn with_clock(self, clock: Option<Clock>) -> Self {
        Self { clock, ..self }
    }

    /// How long a row is taken to last if there is no clock. A time column that disagrees draws a warning.
    #[must_use]
    pub fn with_row_length(self, row_length: Option<Duration>) -> Self {
        Self { row_length, ..self }
    }

    /// Leaves out each atom that names no column, with a [`Warning::NoSignal`] in place of an error.
    #[must_use]
    pub fn with_missing_skipped(self, skips_missing: bool) -> Self {
        Self { skips_missing, ..self }
    }

    fn within(&self, budget: &Budget) -> Self {
        Self { budget: budget.clone(), ..self.clone() }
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

/// UTF-8, or what the byte order mark says.
fn decoded(input: impl std::io::Read) -> impl std::io::BufRead {
    let decoder =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    std::io::BufReader::with_capacity(1 << 16, decoder)
}
