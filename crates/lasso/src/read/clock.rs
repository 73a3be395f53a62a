//! A log's time column: how its stamps are read, and noticing one that was not asked for.

use std::time::Duration;

use certes_mtl_core::parse_duration;
use jiff::{SignedDuration, Timestamp, civil, tz::Offset};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::Warning;
use super::arithmetic::decimal;
use super::cell::Dialect;

pub(super) type Nanoseconds = i128;

/// How to turn rows with timestamps into steps. The step at each tick has the values of the latest row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    pub(super) column: String,
    pub(super) tick: Duration,
    pub(super) unit: Option<Duration>,
    pub(super) gap: Option<Duration>,
}

/// When the steps of a trace were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    pub(super) start: Stamp,
    pub(super) tick: Duration,
    pub(super) longest_interval: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub(super) time: Nanoseconds,
    pub(super) style: Style,
}

/// Stamps of different styles have different origins, and cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Elapsed,
    Zoned,
    Civil,
    TimeOfDay,
}

impl Clock {
    /// Takes times from `column`, and a step for each `tick`, of at least a nanosecond.
    ///
    /// A stamp is a number, a time such as `15ms`, or an ISO 8601 date and time or time of day.
    pub fn new(column: impl Into<String>, tick: Duration) -> Self {
        Self { column: column.into(), tick: tick.max(Duration::from_nanos(1)), unit: None, gap: None }
    }

    /// What 1 means in the column. By default it is the unit that ends the column's name, as in
    /// `time_ms`, `t (us)` or `time_10ms`, and else a second.
    #[must_use]
    pub fn with_unit(self, unit: Option<Duration>) -> Self {
        Self { unit, ..self }
    }

    /// How long a row's values are held before they count as unknown. By default they last until the
    /// next row.
    #[must_use]
    pub fn with_gap(self, gap: Option<Duration>) -> Self {
        Self { gap, ..self }
    }

    pub(super) fn stated_unit(&self) -> Option<Duration> {
        self.unit.or_else(|| unit_in_name(&self.column))
    }
}

/// The unit that ends a name, as in `time_ms`, `t (us)`, `timeMs`, `millis` or `time_10ms`.
fn unit_in_name(name: &str) -> Option<Duration> {
    let name = name.trim_end_matches(|c: char| !c.is_alphabetic());
    let (before, word) = name.split_at(name.trim_end_matches(char::is_alphabetic).len());
    let mut humps = word
        .char_indices()
        .filter(|&(at, c)| at == 0 || c.is_uppercase() && word[..at].ends_with(char::is_lowercase));
    humps.find_map(|(at, _)| {
        let unit = word[at..].to_lowercase();
        let short = [("millis", "ms"), ("micros", "us"), ("nanos", "ns"), ("nsec", "ns")]
            .into_iter()
            .find(|(long, _)| *long == unit);
        let amount = amount_before_unit(before, word).filter(|_| at == 0).unwrap_or("1");
        parse_duration(&format!("{amount}{}", short.map_or(unit.as_str(), |(_, short)| short))).ok()
    })
}

/// The number that ends the text before a unit, as in `time_10ms` and `t (0.1 s)`. Those in `t2Ms`, `t_2_ms` and
/// `time 2 ms` only tell one column from another.
fn amount_before_unit<'n>(before: &'n str, word: &str) -> Option<&'n str> {
    let joined = before.trim_end();
    let rest = joined.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let amount = joined[rest.len()..].trim_start_matches(|c| c == '.' && rest.ends_with(char::is_alphabetic));
    let is_in_name = rest.ends_with(char::is_alphabetic) && word.starts_with(char::is_uppercase);
    let goes_with_unit = joined == before && !is_in_name || rest.ends_with(['(', '[']);
    Some(amount).filter(|amount| goes_with_unit && amount.contains(|c| matches!(c, '1'..='9')))
}

impl Timing {
    /// The time of a step, written as the log writes times.
    pub fn at(&self, step: u64) -> String {
        let time = self.start.time.saturating_add((self.tick.as_nanos() as i128).saturating_mul(step.into()));
        match (
            self.start.style,
            Timestamp::from_nanosecond(time).ok(),
            Decimal::try_from_i128_with_scale(time, 9),
        ) {
            (Style::Zoned, Some(stamp), _) => stamp.to_string(),
            (Style::Civil, Some(stamp), _) => Offset::UTC.to_datetime(stamp).to_string(),
            (Style::TimeOfDay, Some(stamp), _) => Offset::UTC.to_datetime(stamp).time().to_string(),
            (_, _, Ok(seconds)) => format!("{} s", seconds.normalize()),
            _ => format!("{time} ns"),
        }
    }

    /// The longest time between two rows of one file.
    pub fn longest_interval(&self) -> Duration {
        self.longest_interval
    }
}

impl Stamp {
    pub(super) fn parse(text: &str, unit: Duration, dialect: Dialect) -> Option<Self> {
        let pointed = (dialect.decimal_comma && text.contains(',')).then(|| text.replace(',', "."));
        let text = pointed.as_deref().unwrap_or(text);
        let (time, style) = if let Some(number) = decimal(text) {
            (
                number.checked_mul(u64::try_from(unit.as_nanos()).ok()?.into())?.round().to_i128()?,
                Style::Elapsed,
            )
        } else if !text.contains(':') {
            (parse_duration(text).ok()?.as_nanos() as i128, Style::Elapsed)
        } else if let Ok(stamp) = text.parse::<Timestamp>() {
            (stamp.as_nanosecond(), Style::Zoned)
        } else if let Ok(stamp) = text.parse::<civil::DateTime>() {
            (Offset::UTC.to_timestamp(stamp).ok()?.as_nanosecond(), Style::Civil)
        } else {
            // Spreadsheets write no zero before the hour. `12:30` could be minutes and seconds.
            let padded = format!("{}{text}", if text.find(':') == Some(1) { "0" } else { "" });
            let time: civil::Time = padded.parse().ok().filter(|_| text.matches(':').count() == 2)?;
            (SignedDuration::as_nanos(&time.duration_since(civil::Time::midnight())), Style::TimeOfDay)
        };
        Some(Self { time, style })
    }
}

/// Watches the column that looks most like time, in a log that is read with no clock.
pub(super) struct Unevenness {
    /// `None` once it cannot be time.
    column: Option<usize>,
    is_named_time: bool,
    /// The seconds that 1 in it stands for.
    unit: f64,
    last: Option<f64>,
    /// The least and the greatest step between rows.
    steps: (f64, f64),
}

impl Unevenness {
    pub(super) fn new(columns: &[String], is_signal: impl Fn(usize) -> bool) -> Self {
        let is_time = |name: &String| {
            let name = name.to_lowercase();
            let first = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
            let is_unit = first.len() > 1 && first != "min" && unit_in_name(first).is_some();
            name.replace("timer", "").contains("time")
                || is_unit
                || ["t", "ts", "stamp", "date", "clock", "elapsed"].contains(&first)
        };
        let named = columns.iter().position(is_time);
        let column = named.or(Some(0).filter(|&first| first < columns.len() && !is_signal(first)));
        let unit =
            named.and_then(|column| unit_in_name(&columns[column])).map_or(1.0, |unit| unit.as_secs_f64());
        Self { column, is_named_time: named.is_some(), unit, last: None, steps: (f64::INFINITY, 0.0) }
    }

    #[inline]
    pub(super) fn see<'c>(&mut self, dialect: Dialect, cell: impl Fn(usize) -> &'c str) {
        let Some(text) = self.column.map(cell).filter(|_| !(self.is_named_time && self.is_uneven())) else {
            return;
        };
        let stamp = || Some(Stamp::parse(text, Duration::from_secs(1), dialect)?.time as f64 / 1e9);
        let time = text.parse::<f64>().ok().map(|count| count * self.unit).or_else(stamp);
        let step = time.zip(self.last).map(|(time, last)| time - last);
        self.steps = step.map_or(self.steps, |step| (self.steps.0.min(step), self.steps.1.max(step)));
        let runs_forward = self.steps.0 > 0.0 || self.is_named_time && self.steps.0 == 0.0;
        (self.column, self.last) = (self.column.filter(|_| time.is_some() && runs_forward), time);
    }

    fn is_uneven(&self) -> bool {
        self.steps.1 > 1.01 * self.steps.0
    }

    /// `tick` is how long the caller takes a row to last.
    pub(super) fn warning(&self, columns: &[String], tick: Option<Duration>) -> Option<Warning> {
        let column = columns[self.column?].clone();
        if self.is_uneven() {
            return Some(Warning::UnevenTime { column });
        }
        let (tick, spacing) = (tick?, Duration::try_from_secs_f64(self.steps.0).ok()?);
        (self.is_named_time && spacing.abs_diff(tick) > tick / 100).then_some(Warning::OtherRate {
            column,
            spacing,
            tick,
        })
    }
}
