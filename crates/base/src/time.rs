//! Lengths of time as people write them.

use std::fmt;
use std::time::Duration;

/// Each unit's nanoseconds and spellings.
const UNITS: [(u128, &[&str]); 7] = [
    (1, &["ns", "nsec", "nano", "nanosec", "nanosecond"]),
    (1_000, &["us", "µs", "μs", "usec", "micro", "microsec", "microsecond"]),
    (1_000_000, &["ms", "msec", "milli", "millisec", "millisecond"]),
    (1_000_000_000, &["s", "sec", "second"]),
    (60_000_000_000, &["min", "minute"]),
    (3_600_000_000_000, &["h", "hr", "hour"]),
    (86_400_000_000_000, &["day"]),
];

/// Why a text is not a length of time. Its message follows the text in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DurationError {
    /// It is not a number with a unit.
    Malformed,
    /// It has a part of a nanosecond.
    TooFine,
    /// It is 2^64 nanoseconds or more.
    TooLong,
}

/// Reads a time such as `10ms`, `1.5 s` or `2 minutes`, exactly.
pub fn parse_duration(text: &str) -> Result<Duration, DurationError> {
    let (number, unit) = split_unit(text);
    let is_spelt = |word: &&str| unit == *word || word.len() > 2 && unit.strip_suffix('s') == Some(word);
    let &(nanoseconds, _) =
        UNITS.iter().find(|(_, words)| words.iter().any(is_spelt)).ok_or(DurationError::Malformed)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || fraction.contains('.') {
        return Err(DurationError::Malformed);
    }
    let scaled = digits.parse::<u128>().ok().and_then(|digits| digits.checked_mul(nanoseconds));
    let (scaled, scale) =
        scaled.zip(10_u128.checked_pow(fraction.len() as u32)).ok_or(DurationError::TooLong)?;
    if scaled % scale != 0 {
        return Err(DurationError::TooFine);
    }
    u64::try_from(scaled / scale).map(Duration::from_nanos).map_err(|_| DurationError::TooLong)
}

/// The digits and points that a text starts with, and the rest in lower case.
pub fn split_unit(text: &str) -> (&str, String) {
    let text = text.trim();
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    (&text[..text.len() - unit.len()], unit.trim().to_lowercase())
}

/// Nanoseconds as an exact number of seconds, with no unit.
///
/// ```
/// assert_eq!(certes_base::time::seconds(-1_804_000_000), "-1.804");
/// ```
pub fn seconds(nanoseconds: i128) -> String {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let size = nanoseconds.unsigned_abs();
    let padded = format!("{sign}{}.{:09}", size / 1_000_000_000, size % 1_000_000_000);
    padded.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A length of time with its unit, which [`parse_duration`] reads back. From a millisecond up it is in seconds.
pub fn spelt(nanoseconds: u64) -> String {
    match nanoseconds {
        1..1_000_000 if nanoseconds.is_multiple_of(1_000) => format!("{}us", nanoseconds / 1_000),
        1..1_000_000 => format!("{nanoseconds}ns"),
        _ => format!("{}s", seconds(nanoseconds.into())),
    }
}

impl fmt::Display for DurationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "is not a time: write a number and one of ns, us, ms, s, min, h and days",
            Self::TooFine => "is not a whole number of nanoseconds",
            Self::TooLong => "is not a time below the limit of 584 years",
        })
    }
}

impl std::error::Error for DurationError {}
