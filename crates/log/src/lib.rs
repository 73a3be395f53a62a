//! Readers of logs, behind one streaming trait of timed rows.
//!
//! ```
//! use certes_log::{Budget, Clock, Options, Rows, Timed};
//!
//! let file = "Tank 4\ntime_ms;level\n0;1,5\n250;NaN\n100;2\n";
//! let options = Options::new().with_wanted(["level"]).with_clock(Clock::new("time_ms"));
//! let budget = Budget::unlimited();
//! let mut rows = Timed::new(certes_log::open(file.as_bytes(), &options, &budget)?, &options, &budget)?;
//!
//! let mut seen = Vec::new();
//! while rows.advance()? {
//!     let time = rows.time().ok_or("every row has a time")?;
//!     seen.push((time.to_string(), rows.cell(1).number().map(f64::from)));
//! }
//! assert_eq!(seen, [("0 s".into(), Some(1.5)), ("0.1 s".into(), Some(2.0)), ("0.25 s".into(), None)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`open`] reads a table, JSON or a NuSMV trace, as far as the features `csv`, `json` and `nusmv` allow.
//! - [`open_file`] also reads recordings and Parquet, with the features `mcap`, `ulog`, `vcd`, `fst`, `can` and
//!   `parquet`. [`signals`] lists what is in a file.
//! - [`Rows`] is what every reader gives. Implement it for a format of your own.
//! - [`Cell`] says what a cell means, whatever the format.
//! - [`Timed`] gives rows their times, and puts them in order. [`Table`] holds them all.

mod cell;
#[cfg(feature = "csv")]
mod csv;
mod error;
mod file;
#[cfg(feature = "json")]
mod json;
pub mod names;
#[cfg(feature = "nusmv")]
mod nusmv;
mod open;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod recording;
mod rows;
mod table;
mod time;

pub use cell::{Cell, NotANumber, Number};
#[doc(no_inline)]
pub use certes_base::{Budget, StopReason};
pub use error::{Error, Setting};
pub use file::{Signal, files_of, is_recording, open_file, signals};
pub use open::{Format, open};
pub use options::Options;
pub use rows::{Habits, Recorded, Rows};
pub use table::{Row, Table};
pub use time::{Clock, DateOrder, Spacing, Time, Timed};
