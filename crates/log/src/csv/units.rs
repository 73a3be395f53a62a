//! Tells a row of units under the header from the first row of data.

use csv::ByteRecord;

use super::layout::column_names;
use crate::names::{Likeness, likeness_to_clock, same_ignoring_case, unit_in_name};
use crate::{Cell, Options};

/// Units that are seldom anything else. A single letter may be a value, as a gear is.
const UNITS: [&str; 26] = [
    "bool", "boolean", "flag", "enum", "count", "counts", "deg", "degc", "rad", "rpm", "hz", "khz", "bar",
    "psi", "pa", "kpa", "mm", "cm", "km", "kg", "mv", "ma", "kw", "nm", "volt", "volts",
];

/// The units, if the second of the `records` is a row of them.
pub(super) fn under_header(
    mut records: impl Iterator<Item = ByteRecord>,
    options: &Options,
) -> Option<Vec<String>> {
    let columns = column_names(&records.next()?);
    let mut texts = records.map(|record| {
        Vec::from_iter(record.iter().map(|field| String::from_utf8_lossy(field).trim().to_owned()))
    });
    let units = texts.next()?;
    let data = texts.find(|row| row.iter().any(|text| !text.is_empty()))?;
    let cells = || columns.iter().zip(&units).zip(&data).map(|((column, unit), datum)| (column, unit, datum));
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());

    // Whatever else it holds, a row with words for its time is not data.
    let is_clock = |column: &str| match &options.clock {
        Some(clock) => same_ignoring_case(&clock.column, column),
        None => likeness_to_clock(column) == Likeness::Plain,
    };
    let has_words_for_time = cells().any(|(column, unit, datum)| {
        is_clock(column) && !Cell::parse(unit).is_missing() && !has_digit(unit) && has_digit(datum)
    });

    let is_measured = |datum: &str| has_digit(datum) || Cell::parse(datum).truth().is_some();
    let is_idle = |unit: &str| unit.is_empty() || unit == "-" || is_bracketed(unit) && !has_digit(unit);
    let could_be_units = cells().all(|(_, unit, datum)| {
        is_idle(unit)
            || is_measured(datum) && Cell::parse(unit).is_named() && !unit.starts_with(char::is_numeric)
    });
    let evidence: usize =
        cells().filter(|(_, _, datum)| is_measured(datum)).map(|(_, unit, _)| weight(unit)).sum();
    (has_words_for_time || could_be_units && evidence >= 2).then_some(units)
}

fn is_bracketed(text: &str) -> bool {
    let inside = text.strip_prefix(['[', '(']).and_then(|rest| rest.strip_suffix([']', ')']));
    inside.is_some_and(|inside| !inside.is_empty() && !inside.contains([',', '"']))
}

/// How much a text looks like a unit: 2 is enough alone.
fn weight(text: &str) -> usize {
    let is_word = text.chars().all(char::is_alphabetic);
    let is_time = is_word && unit_in_name(text).is_some();
    let is_compound = text.contains(['/', '°', '%']) && text.len() <= 8;
    if ["s", "m", "V", "A", "W", "K", "C", "g", "-"].contains(&text) {
        1
    } else if is_time || is_compound || UNITS.contains(&text.to_lowercase().as_str()) {
        2
    } else {
        2 * usize::from(is_bracketed(text) && text.contains(|c: char| c.is_alphabetic() || c == '-'))
    }
}
