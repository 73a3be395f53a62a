//! Reads the time of each row, and settles what one row alone does not show: the unit, and the order of a date.

use std::time::Duration;

use certes_base::time::parse_duration;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::date::{self, Day};
use super::{Clock, DAY, Notation, SECOND, SECOND_PER_BARE_UNIT, Time};
use crate::cell::decimal;
use crate::names::{self, Likeness, likeness_to_clock, unit_in_name};
use crate::{Cell, Error, Number, Rows, Setting};

/// The years 1954 to 2119, as a spreadsheet numbers their days.
const SPREADSHEET_DAYS: std::ops::Range<i128> = 20_000..80_000;
/// More seconds than this since 1970 are more likely milliseconds.
const LATEST_SECOND: i128 = 100_000_000_000;

/// A row's time as far as the row shows it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    /// If the date is open, only the time of day. If the unit is, the number as seconds.
    time: Time,
    open_date: Option<([i16; 3], [Option<i32>; 3])>,
    lacks_unit: bool,
}

pub(super) struct Stamps {
    clock: Clock,
    /// `None` where the rows have times of their own.
    column: Option<usize>,
    /// The column with the date of a time of day, or the reverse.
    partner: Option<usize>,
    unit: Option<Duration>,
    /// Whether the name, or the row of units, may speak of a unit that is not known.
    hints_at_unit: bool,
    is_bare: bool,
    /// Which date orders every row so far allows.
    orders: [bool; 3],
    first_open_date: Option<[i16; 3]>,
    has_several_dates: bool,
}

impl Stamps {
    /// Looks at the first row, which must be the present one.
    pub(super) fn new(rows: &impl Rows, clock: Option<&Clock>) -> Result<Self, Error> {
        let mut stamps = Self {
            clock: clock.cloned().unwrap_or_else(|| Clock::new("")),
            column: None,
            partner: None,
            unit: None,
            hints_at_unit: false,
            is_bare: false,
            orders: [true; 3],
            first_open_date: None,
            has_several_dates: false,
        };
        let Some(clock) = clock else { return Ok(stamps) };
        let name = &clock.column;
        let found = names::find(rows.columns(), name, false)
            .map_err(|_| Error::line(rows.line(), format!("several columns are named `{name}`")))?;
        let column = found
            .ok_or_else(|| Error::NoTimeColumn { name: name.clone(), known: rows.columns().to_vec() })?;
        stamps.column = Some(column);
        stamps.partner = partner(rows, column)?;
        stamps.unit = clock.unit.or_else(|| unit_in_name(rows.unit(column)?)).or_else(|| unit_in_name(name));
        let has_unit_row = rows.unit(column).is_some_and(|unit| unit.contains(char::is_alphabetic));
        stamps.hints_at_unit = has_unit_row || names::hints_at_unit(name);
        if let Some(order) = clock.dates {
            stamps.orders = [0, 1, 2].map(|index| index == order as usize);
        }
        Ok(stamps)
    }

    /// The present row's time, once the first ones are [settled](Self::settle).
    #[inline]
    pub(super) fn read_settled(&mut self, rows: &impl Rows) -> Result<Time, Error> {
        // Most logs count their times in plain numbers, and those need no stamp.
        if let Some(column) = self.column.filter(|_| !self.is_bare)
            && let Some(nanoseconds) = self.counted(&rows.cell(column), rows.habits().has_decimal_comma)
        {
            return Ok(Time::from_nanoseconds(nanoseconds));
        }
        self.read(rows).map(|stamp| self.time(stamp))
    }

    pub(super) fn read(&mut self, rows: &impl Rows) -> Result<Stamp, Error> {
        let Some(column) = self.column else {
            let time = rows.time().ok_or_else(|| Error::line(rows.line(), "this row has no time"))?;
            return Ok(Stamp::certain(time));
        };
        let cell = rows.cell(column);
        if let Some(nanoseconds) = self.counted(&cell, rows.habits().has_decimal_comma) {
            return Ok(Stamp {
                lacks_unit: self.unit.is_none(),
                ..Stamp::certain(Time::from_nanoseconds(nanoseconds))
            });
        }
        let own = cell.text();
        let text = match self.partner.map(|partner| rows.cell(partner).text()) {
            Some(date) if own.contains(':') => format!("{date} {own}").into(),
            Some(time) => format!("{own} {time}").into(),
            None => own,
        };
        let stamp = written(text.trim()).ok_or_else(|| {
            let advice = "write a number, 2026-01-31T14:05:00.25 or 14:05:00.25";
            Error::line(rows.line(), format!("`{text}` is not a time: {advice}"))
        })?;
        if let Some((numbers, readings)) = stamp.open_date {
            self.has_several_dates |= *self.first_open_date.get_or_insert(numbers) != numbers;
            self.orders = [0, 1, 2].map(|index| self.orders[index] && readings[index].is_some());
            if self.orders == [false; 3] {
                let message = format!("`{text}` does not have its day and month where the other dates do");
                return Err(Error::unsettled(rows.line(), message, Setting::DateOrder));
            }
        }
        Ok(stamp)
    }

    /// The nanoseconds in a cell that is a plain number.
    #[inline(always)]
    fn counted(&self, cell: &Cell<'_>, has_decimal_comma: bool) -> Option<i128> {
        let unit = self.unit.map_or(SECOND, |unit| unit.as_nanos() as i128);
        match *cell {
            Cell::Number(Number::Whole(whole), _) => whole.checked_mul(unit),
            // The error of such a double is far below a nanosecond, so rounding finds what was written.
            Cell::Number(Number::Real(real), text)
                if text.len() < 16 && (real * unit as f64).abs() < 1e14 && unit < DAY =>
            {
                Some((real * unit as f64).round() as i64 as i128)
            }
            _ => Self::counted_exactly(*cell, unit, has_decimal_comma),
        }
    }

    fn counted_exactly(cell: Cell<'_>, unit: i128, has_decimal_comma: bool) -> Option<i128> {
        let number = match cell {
            Cell::Number(..) | Cell::Json(_) => as_meant(&cell.text().replace(',', "."))?,
            Cell::Name(text) if has_decimal_comma => as_meant(&text.replace(',', "."))?,
            Cell::Name(text) => as_meant(text)?,
            _ => return None,
        };
        let nanoseconds = number.checked_mul(u64::try_from(unit).ok()?.into())?.round().to_i128()?;
        // A spreadsheet keeps milliseconds, and its day numbers only come near them.
        Some(if unit >= DAY {
            (nanoseconds + 500_000).div_euclid(1_000_000) * 1_000_000
        } else {
            nanoseconds
        })
    }

    /// Whether later rows may still change what the dates so far mean.
    pub(super) fn awaits_date_order(&self) -> bool {
        self.first_open_date.is_some() && self.orders.iter().filter(|&&is_allowed| is_allowed).count() > 1
    }

    /// Decides what the first stamps leave open, or says why it cannot be. `line` is that of the first.
    pub(super) fn settle(&mut self, first: &[Stamp], line: usize) -> Result<(), Error> {
        let name = &self.clock.column;
        if self.awaits_date_order() && self.has_several_dates {
            let message =
                format!("the dates in `{name}` do not show whether the day or the month comes first");
            return Err(Error::unsettled(line, message, Setting::DateOrder));
        }
        let Some(doubt) = self.doubt_on_unit(first) else { return Ok(()) };
        self.is_bare = self.clock.only_orders;
        let message = format!("nothing says what the numbers in `{name}` count: {doubt}");
        if self.is_bare { Ok(()) } else { Err(Error::unsettled(line, message, Setting::TimeUnit)) }
    }

    /// Whether these first stamps are enough to [settle](Self::settle) on.
    pub(super) fn is_plain(&self, first: &[Stamp]) -> bool {
        !self.awaits_date_order() && (self.clock.only_orders || self.doubt_on_unit(first).is_none())
    }

    /// Why numbers with no unit cannot be taken for seconds.
    fn doubt_on_unit(&self, first: &[Stamp]) -> Option<&'static str> {
        let numbers =
            Vec::from_iter(first.iter().filter(|stamp| stamp.lacks_unit).map(|stamp| stamp.time.nanoseconds));
        let &start = numbers.first()?;
        let least_pause =
            numbers.windows(2).map(|pair| pair[0].abs_diff(pair[1])).filter(|&pause| pause > 0).min();
        // Rows a few ticks of seconds apart count seconds. As milliseconds they would be far inside one tick.
        let fits_tick = self.clock.tick.is_some_and(|tick| {
            tick.as_secs() >= 1 && least_pause.is_none_or(|pause| pause < 100 * tick.as_nanos())
        });
        let has_fractions = numbers.iter().any(|number| number % SECOND != 0);
        if self.hints_at_unit {
            Some("its heading may name a unit that is not known")
        } else if SPREADSHEET_DAYS.contains(&(start / SECOND)) {
            Some("they may be seconds, or the days of a spreadsheet")
        } else if start / SECOND >= LATEST_SECOND || !has_fractions && !fits_tick {
            Some("they may be seconds, milliseconds or less")
        } else {
            None
        }
    }

    /// A stamp's time, once the first ones are [settled](Self::settle).
    #[inline]
    pub(super) fn time(&self, stamp: Stamp) -> Time {
        let Time { nanoseconds, notation } = stamp.time;
        match stamp.open_date {
            Some((numbers, _)) if self.awaits_date_order() => {
                Time { nanoseconds, notation: Notation::OnDate(numbers) }
            }
            Some((_, readings)) => {
                let days: i32 =
                    (0..3).filter(|&index| self.orders[index]).filter_map(|index| readings[index]).sum();
                Time { nanoseconds: nanoseconds + i128::from(days) * DAY, notation }
            }
            None if self.is_bare && stamp.lacks_unit => {
                Time { nanoseconds: nanoseconds / SECOND_PER_BARE_UNIT, notation: Notation::Bare }
            }
            None => stamp.time,
        }
    }
}

impl Stamp {
    fn certain(time: Time) -> Self {
        Self { time, open_date: None, lacks_unit: false }
    }
}

/// A length with its unit, a date, a time of day, or both.
fn written(text: &str) -> Option<Stamp> {
    if !text.contains(':')
        && let Ok(length) = parse_duration(text)
    {
        return Some(Stamp::certain(Time::from_nanoseconds(length.as_nanos() as i128)));
    }
    let (day, time) = date::parse(text)?;
    let time = time.unwrap_or_default();
    let notation = if time.has_zone { Notation::Zoned } else { Notation::Civil };
    let nanoseconds = time.nanoseconds;
    Some(match day {
        None => Stamp::certain(Time { nanoseconds, notation: Notation::TimeOfDay }),
        Some(Day::Certain(days)) => {
            Stamp::certain(Time { nanoseconds: nanoseconds + i128::from(days) * DAY, notation })
        }
        Some(Day::Open(numbers, readings)) => {
            Stamp { open_date: Some((numbers, readings)), ..Stamp::certain(Time { nanoseconds, notation }) }
        }
    })
}

/// The number, without the error that shows where a double is printed in full: `0.30000000000000004` is 0.3.
fn as_meant(text: &str) -> Option<Decimal> {
    let mantissa = text.split(['e', 'E']).next()?;
    let digits = mantissa.trim_start_matches(['-', '+', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    // More digits than a double has are exact, unless they are in the notation that NumPy pads.
    let is_from_double = text.contains('.') && (matches!(digits, 16 | 17) || mantissa.len() < text.len());
    if !is_from_double {
        return decimal(text);
    }
    let double: f64 = text.parse().ok()?;
    let short: f64 = format!("{double:.13e}").parse().ok()?;
    let is_beside_short = short.to_bits().abs_diff(double.to_bits()) <= 2;
    decimal(&if is_beside_short { short } else { double }.to_string())
}

/// The column that has the other half of a date or a time of day that stands alone in `column`.
fn partner(rows: &impl Rows, column: usize) -> Result<Option<usize>, Error> {
    let halves = |column: usize| match rows.cell(column) {
        Cell::Name(text) => match date::parse(text) {
            Some((day, time)) => Some((day.is_some(), time.is_some())),
            None => date::clock_time(text).map(|_| (false, true)),
        },
        _ => None,
    };
    let Some((has_date, has_time)) = halves(column).filter(|(has_date, has_time)| has_date != has_time)
    else {
        return Ok(None);
    };
    let mut found = Vec::from_iter(
        (0..rows.columns().len()).filter(|&other| halves(other) == Some((has_time, has_date))),
    );
    let likeness = |other: &usize| likeness_to_clock(&rows.columns()[*other]);
    let best = found.iter().map(likeness).max().unwrap_or(Likeness::None);
    found.retain(|other| likeness(other) == best);
    if let [first, second, ..] = found[..] {
        let [own, first, second] = [column, first, second].map(|column| &rows.columns()[column]);
        let message = format!("both `{first}` and `{second}` could go with `{own}`: keep one of them");
        return Err(Error::line(rows.line(), message));
    }
    Ok(found.first().copied())
}
