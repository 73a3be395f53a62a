//! Recordings: files of messages from several sources, each with times of its own.
//!
//! Their messages are not in order, so the wanted values are gathered and sorted. Nothing else is decoded or kept.

// Each helper here serves some of the formats, so a build that lacks one leaves some unused.
#![cfg_attr(
    not(all(feature = "can", feature = "fst", feature = "mcap", feature = "ulog", feature = "vcd")),
    allow(dead_code, unused_variables)
)]

mod builder;
#[cfg(feature = "can")]
mod can;
#[cfg(feature = "can")]
mod dbc;
#[cfg(feature = "fst")]
mod fst;
#[cfg(feature = "mcap")]
mod mcap;
mod messages;
#[cfg(feature = "mcap")]
mod ros;
mod scalar;
#[cfg(feature = "ulog")]
mod ulog;
#[cfg(feature = "vcd")]
mod vcd;
mod waveform;

use std::fs::File;
use std::io::BufReader;

pub(crate) use self::builder::Builder;
#[cfg(feature = "parquet")]
pub(crate) use self::scalar::as_printed;
use crate::Error;

/// A format of recordings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Mcap,
    Ulog,
    Vcd,
    Fst,
    Candump,
    Asc,
    /// One that we know by sight and do not read.
    Lacking(&'static str),
}

/// How a file ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    Whole,
    CutOff,
}

impl Kind {
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(start);
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let first_word = text.split_whitespace().next().unwrap_or_default();
        let lines = || text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
        let is_asc_header = |line: &str| {
            let mut words = line.split_whitespace();
            words.next() == Some("base") && matches!(words.next(), Some("hex" | "dec"))
        };
        Some(match start {
            [0x89, b'M', b'C', b'A', b'P', ..] => Self::Mcap,
            [b'U', b'L', b'o', b'g', 0x01, 0x12, 0x35, ..] => Self::Ulog,
            // A header block of 329 bytes, or a wrapper round the whole file.
            [0, 0, 0, 0, 0, 0, 0, 1, 73, ..] | [254, 0, 0, 0, ..] => Self::Fst,
            _ if start.starts_with(b"SQLite format 3") => Self::Lacking("a bag in sqlite3 storage"),
            _ if start.starts_with(b"#ROSBAG V") => Self::Lacking("a ROS 1 bag"),
            _ if start.starts_with(b"LOGG\x90") => Self::Lacking("Vector's BLF"),
            _ if start.starts_with(b"MDF     ") => Self::Lacking("ASAM's MDF"),
            _ if start.starts_with(b"ULogEnc") => Self::Lacking("an encrypted ULog"),
            _ if ["$date", "$version", "$timescale", "$comment", "$scope", "$var"].contains(&first_word) => {
                Self::Vcd
            }
            _ if lines().take(8).any(is_asc_header) => Self::Asc,
            _ if lines().next().is_some_and(is_candump_line) => Self::Candump,
            _ => return None,
        })
    }
}

/// A time in brackets, an interface, and a frame in either of the ways that `candump` writes one.
fn is_candump_line(line: &str) -> bool {
    let frame = line.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    frame.is_some_and(|(time, rest)| time.contains('.') && (rest.contains('#') || rest.contains(" [")))
}

impl Builder<'_> {
    /// Adds one file of the recording.
    pub(crate) fn read(&mut self, kind: Kind, file: File, name: String) -> Result<(), Error> {
        let input = BufReader::with_capacity(1 << 16, file);
        let decoded: Result<Ending, Error> = match kind {
            #[cfg(feature = "mcap")]
            Kind::Mcap => mcap::read(input, self),
            #[cfg(feature = "ulog")]
            Kind::Ulog => ulog::read(input, self),
            #[cfg(feature = "vcd")]
            Kind::Vcd => vcd::read(input, self),
            #[cfg(feature = "fst")]
            Kind::Fst => fst::read(input, self),
            #[cfg(feature = "can")]
            Kind::Candump | Kind::Asc => can::read(input, kind, self),
            Kind::Lacking(name) => Err(Error::unsupported(name)),
            #[allow(unreachable_patterns, reason = "it is reached where a feature is off")]
            other => Err(Error::unsupported(format!("in this build, the format {other:?}"))),
        };
        self.end_file(name, decoded? == Ending::CutOff);
        Ok(())
    }
}

/// Runs a decoder that panics on some damaged files.
#[cfg(any(feature = "fst", feature = "parquet"))]
pub(crate) fn guarded<T>(format: &str, decode: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)).unwrap_or_else(|_| {
        Err(Error::recording(format!("this is not valid {format}, or uses a part of it that is not known")))
    })
}
