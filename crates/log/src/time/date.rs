//! Dates and times of day, as people and spreadsheets write them.

use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;

use super::{DAY, SECOND};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The order of the numbers in a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// Day, month, year.
    DayFirst,
    /// Month, day, year.
    MonthFirst,
    /// Year, month, day.
    YearFirst,
}

/// A date as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Day {
    /// So many days after 1970 began.
    Certain(i32),
    /// These numbers, and the day that they are in each [`DateOrder`] in which they are one.
    Open([i16; 3], [Option<i32>; 3]),
}

/// A time of day in nanoseconds. With a zone it is moved to UTC, and so may lie outside the day.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TimeOfDay {
    pub(super) nanoseconds: i128,
    pub(super) has_zone: bool,
}

fn days(date: Date) -> i32 {
    (date.duration_since(Date::constant(1970, 1, 1)).as_nanos() / DAY) as i32
}

fn time_of_day(pieces: &Pieces<'_>) -> TimeOfDay {
    let local = pieces.time().map_or(0, |time| time.duration_since(Time::midnight()).as_nanos());
    let offset = pieces.to_numeric_offset();
    let ahead = offset.map_or(0, |offset| i128::from(offset.seconds()) * SECOND);
    TimeOfDay { nanoseconds: local - ahead, has_zone: offset.is_some() }
}

/// A date, a time of day, or both.
pub(super) fn parse(text: &str) -> Option<(Option<Day>, Option<TimeOfDay>)> {
    if text.as_bytes().get(4) == Some(&b'-')
        && let Ok(pieces) = Pieces::parse(text)
    {
        return Some((Some(Day::Certain(days(pieces.date()))), pieces.time().map(|_| time_of_day(&pieces))));
    }
    let Some(colon) = text.find(':') else { return Some((Some(day(text)?), None)) };
    let (date, time) = text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let date = date.trim_end_matches([' ', 'T', '_', ',', '-']);
    if date.is_empty() {
        // Alone, `12:30` could be minutes and seconds.
        let is_plain = time.matches(':').count() >= 2 || time.ends_with(['m', 'M']);
        return if is_plain { Some((None, Some(clock_time(time)?))) } else { None };
    }
    Some((Some(day(date)?), Some(clock_time(time)?)))
}

/// Hours and minutes, and perhaps seconds, `AM` or `PM`, and a zone.
pub(super) fn clock_time(text: &str) -> Option<TimeOfDay> {
    let text = text.to_uppercase().replace(char::is_whitespace, "");
    let (hour, rest) = text.split_once(':')?;
    let mut hour: u8 = hour.parse().ok()?;
    if rest.contains("AM") || rest.contains("PM") {
        if !(1..=12).contains(&hour) {
            return None;
        }
        hour = hour % 12 + if rest.contains("PM") { 12 } else { 0 };
    }
    let rest = rest.replace("AM", "").replace("PM", "").replace("UTC", "Z").replace("GMT", "Z");
    Pieces::parse(&format!("1970-01-01T{hour:02}:{rest}")).ok().map(|pieces| time_of_day(&pieces))
}

fn day(text: &str) -> Option<Day> {
    let mut month = None;
    let mut numbers = Vec::new();
    for part in text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()) {
        if part.starts_with(char::is_numeric) {
            numbers.push((part.parse::<i16>().ok()?, part.len()));
        } else {
            let word = part.to_lowercase();
            let index = MONTHS.iter().position(|name| word.len() >= 3 && name.starts_with(&word));
            let is_weekday =
                ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].iter().any(|day| word.starts_with(day));
            if index.is_none() && !is_weekday {
                return None;
            }
            month = month.or(index.map(|index| index as i16 + 1));
        }
    }
    let on = |(year, digits): (i16, usize), month: i16, day: i16| {
        let year = match digits {
            2 => 2000 + year,
            4 => year,
            _ => return None,
        };
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok().map(days)
    };
    match (month, &numbers[..]) {
        (Some(month), &[year @ (_, 4), (day, _)] | &[(day, _), year]) => {
            on(year, month, day).map(Day::Certain)
        }
        (None, &[year @ (_, 4), (month, _), (day, _)]) => on(year, month, day).map(Day::Certain),
        // Wherever points part the numbers, the day is first.
        (None, &[(day, _), (month, _), year @ (_, 4)]) if text.contains('.') => {
            on(year, month, day).map(Day::Certain)
        }
        (None, &[first, second, last]) => {
            let year_first = if last.1 == 2 { on(first, second.0, last.0) } else { None };
            let readings = [on(last, second.0, first.0), on(last, first.0, second.0), year_first];
            readings.iter().any(Option::is_some).then_some(Day::Open([first.0, second.0, last.0], readings))
        }
        _ => None,
    }
}
