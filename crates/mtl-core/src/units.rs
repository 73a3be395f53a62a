//! Times as people write them.

use std::time::Duration;

use crate::ParseError;

/// Each unit's nanoseconds and spellings.
const UNITS: [(u128, &[&str]); 6] = [
    (1, &["ns", "nanosecond"]),
    (1_000, &["us", "µs", "μs", "usec", "microsec", "microsecond"]),
    (1_000_000, &["ms", "msec", "millisec", "millisecond"]),
    (1_000_000_000, &["s", "sec", "second"]),
    (60_000_000_000, &["min", "minute"]),
    (3_600_000_000_000, &["h", "hr", "hour"]),
];

/// Reads a time such as `10ms`, `1.5 s` or `2 minutes`, exactly.
///
/// ```
/// assert_eq!(certes_mtl_core::parse_duration("0.25 s")?.as_millis(), 250);
/// # Ok::<(), certes_mtl_core::ParseError>(())
/// ```
pub fn parse_duration(text: &str) -> Result<Duration, ParseError> {
    let error = |why: &str| ParseError::new(format!("`{}` {why}", text.trim()), 0..text.len());
    let (number, unit) = split_unit(text);
    let spelt = |word: &&str| unit == *word || word.len() > 2 && unit.strip_suffix('s') == Some(word);
    let (nanoseconds, _) = UNITS
        .iter()
        .find(|(_, words)| words.iter().any(spelt))
        .filter(|_| number.contains(|c: char| c.is_ascii_digit()))
        .ok_or_else(|| error("is not a time: write a number and one of ns, us, ms, s, min and h"))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let scaled =
        [whole, fraction].concat().parse::<u128>().ok().and_then(|digits| digits.checked_mul(*nanoseconds));
    match scaled.zip(10_u128.checked_pow(fraction.len() as u32)) {
        Some((scaled, scale)) if scaled % scale != 0 => Err(error("is not a whole number of nanoseconds")),
        Some((scaled, scale)) if let Ok(total) = u64::try_from(scaled / scale) => {
            Ok(Duration::from_nanos(total))
        }
        _ => Err(error("is not a time below the limit of 584 years")),
    }
}

/// The digits and points that a text starts with, and the rest in lower case.
pub(crate) fn split_unit(text: &str) -> (&str, String) {
    let text = text.trim();
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    (&text[..text.len() - unit.len()], unit.trim().to_lowercase())
}
