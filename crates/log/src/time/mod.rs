//! The times of rows: where they are, how they are written, and what order they put the rows in.

mod date;
mod order;
mod spacing;
mod stamps;

use std::fmt;
use std::time::Duration;

use certes_base::time::seconds;
use jiff::Timestamp;
use jiff::tz::Offset;

pub use self::date::DateOrder;
pub use self::order::Timed;
pub use self::spacing::Spacing;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;
/// Numbers of no known unit are taken as microseconds, which leaves room for both large ones and fractions.
const SECOND_PER_BARE_UNIT: i128 = 1_000_000;

/// The column that has the rows' times, and how to read it.
///
/// A time is a number, a length such as `15ms`, a date with a time, or a time of day. The date of a time of
/// day is taken from another column if one has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    pub(crate) column: String,
    unit: Option<Duration>,
    tick: Option<Duration>,
    dates: Option<DateOrder>,
    sorts: bool,
    only_orders: bool,
}

impl Clock {
    /// Takes times from `column`.
    pub fn new(column: impl Into<String>) -> Self {
        let column = column.into().trim().to_owned();
        Self { column, unit: None, tick: None, dates: None, sorts: false, only_orders: false }
    }

    /// The column's name.
    pub fn column(&self) -> &str {
        &self.column
    }

    /// What 1 means in the column. By default it is the unit under the column's name, or the one that ends
    /// it, as in `time_ms`, `t (us)` or `time_10ms`.
    ///
    /// Failing those, numbers with fractions are seconds, unless they could be a spreadsheet's days. Whole
    /// ones are an error, unless a [tick](Self::with_tick) shows them to be seconds.
    #[must_use]
    pub fn with_unit(self, unit: Option<Duration>) -> Self {
        Self { unit, ..self }
    }

    /// How long a step of the system lasts.
    #[must_use]
    pub fn with_tick(self, tick: Option<Duration>) -> Self {
        Self { tick, ..self }
    }

    /// How to read `04/03/2024`. By default the file must show it, or keep to one date.
    #[must_use]
    pub fn with_dates(self, dates: Option<DateOrder>) -> Self {
        Self { dates, ..self }
    }

    /// Sorts the rows however far out of order they are, which holds them all in memory.
    #[must_use]
    pub fn with_sorting(self, sorts: bool) -> Self {
        Self { sorts, ..self }
    }

    /// Says that only the order of the times matters, so that they need no unit.
    #[must_use]
    pub fn with_order_only(self, only_orders: bool) -> Self {
        Self { only_orders, ..self }
    }
}

/// When a row was, to the nanosecond. It prints as its log writes times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    nanoseconds: i128,
    notation: Notation,
}

/// Times in different notations have different origins, and cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    Elapsed,
    /// A number of no known unit.
    Bare,
    Zoned,
    Civil,
    TimeOfDay,
    /// A time of day on the date with these numbers, whose order is not known.
    OnDate([i16; 3]),
}

impl Time {
    /// So long after some origin.
    pub fn from_nanoseconds(nanoseconds: i128) -> Self {
        Self { nanoseconds, notation: Notation::Elapsed }
    }

    /// The nanoseconds since an earlier time. `None` if the two are written in ways that have no common origin.
    #[inline]
    pub fn since(self, earlier: Self) -> Option<i128> {
        (self.notation == earlier.notation).then(|| self.nanoseconds.saturating_sub(earlier.nanoseconds))
    }

    /// The time so many nanoseconds later.
    #[must_use]
    pub fn plus(self, nanoseconds: u64) -> Self {
        Self { nanoseconds: self.nanoseconds.saturating_add(nanoseconds.into()), ..self }
    }

    /// As it prints, but without its date.
    pub fn brief(self) -> String {
        let has_date = matches!(self.notation, Notation::Zoned | Notation::Civil);
        if has_date { Self { notation: Notation::TimeOfDay, ..self } } else { self }.to_string()
    }

    /// Whether the lengths between such times are known, and not only [their order](Clock::with_order_only).
    pub fn has_unit(self) -> bool {
        self.notation != Notation::Bare
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stamp = Timestamp::from_nanosecond(self.nanoseconds.clamp(-SECOND << 40, SECOND << 40)).ok();
        match (self.notation, stamp) {
            (Notation::Zoned, Some(stamp)) => stamp.fmt(f),
            (Notation::Civil, Some(stamp)) => Offset::UTC.to_datetime(stamp).fmt(f),
            (Notation::TimeOfDay | Notation::OnDate(_), Some(stamp)) => {
                Offset::UTC.to_datetime(stamp).time().fmt(f)
            }
            (Notation::Bare, _) => {
                f.write_str(&seconds(self.nanoseconds.saturating_mul(SECOND_PER_BARE_UNIT)))
            }
            _ => write!(f, "{} s", seconds(self.nanoseconds)),
        }
    }
}
