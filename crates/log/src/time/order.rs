//! Puts rows in the order of their times, with little memory where they nearly are.

use std::collections::VecDeque;

use certes_base::Budget;

use super::stamps::Stamps;
use super::{DAY, Notation, SECOND, Time};
use crate::{Cell, Error, Habits, Options, Recorded, Row, Rows, Setting};

/// So many rows are held back, for a late one to take its place among them.
const WINDOW: usize = 256;
/// A row is slightly late if it is behind by at most so many usual pauses.
const SLIGHT: i128 = 10;
/// So many late rows in succession, in order among themselves, are a clock that was set back.
const SECOND_RUN: usize = 3;
/// A wall clock that goes back by so much was set, as when summer time ends.
const CHANGE_OF_CLOCKS: i128 = 900 * SECOND;
/// A time of day that goes back by more than this has passed midnight.
const MIDNIGHT: i128 = DAY * 3 / 4;

/// Rows with their times, in order. Those that share a time stay in the order in which they were recorded.
///
/// Rows that are slightly out of order are put in their place, and a file whose newest row is first is turned
/// round. A clock that jumps far back is an error. Only the [wanted](Options::with_wanted) cells are kept.
pub struct Timed<R> {
    rows: R,
    options: Options,
    budget: Budget,
    stamps: Stamps,
    /// For each column, where a row keeps its cell.
    places: Vec<Option<usize>>,
    kept: Vec<usize>,
    /// Rows that were read and are not yet given out, by their keys.
    queue: VecDeque<Box<Held>>,
    present: Option<Box<Held>>,
    spare: Option<Box<Held>>,
    is_exhausted: bool,
    is_newest_first: bool,
    /// The time of the row that was read last.
    latest: Option<Time>,
    least_key: i128,
    greatest_key: i128,
    rows_read: u64,
    /// How many of the latest rows were late, each no earlier than the one before it.
    late_rows: usize,
}

#[derive(Default)]
struct Held {
    /// Its nanoseconds, negated if the newest row is first.
    key: i128,
    line: usize,
    cells: Row,
}

impl<R: Rows> Timed<R> {
    /// Takes times from the options' [clock](Options::with_clock), or else from the rows themselves.
    pub fn new(mut rows: R, options: &Options, budget: &Budget) -> Result<Self, Error> {
        if !rows.advance()? {
            return Err(Error::Empty);
        }
        let mut timed = Self {
            stamps: Stamps::new(&rows, options.clock().filter(|_| rows.recorded().is_none()))?,
            rows,
            options: options.clone(),
            budget: budget.clone(),
            places: Vec::new(),
            kept: Vec::new(),
            queue: VecDeque::new(),
            present: None,
            spare: None,
            is_exhausted: false,
            is_newest_first: false,
            latest: None,
            least_key: i128::MAX,
            greatest_key: i128::MIN,
            rows_read: 0,
            late_rows: 0,
        };
        timed.read_first_rows()?;
        if timed.is_newest_first || timed.sorts() {
            while !timed.is_exhausted {
                timed.read_row()?;
            }
            let all = timed.queue.make_contiguous();
            all.sort_by_key(|held| held.key);
            if timed.is_newest_first {
                all.reverse();
            }
        }
        Ok(timed)
    }

    fn sorts(&self) -> bool {
        self.options.clock().is_some_and(|clock| clock.sorts)
    }

    /// Reads until the unit, the order of dates and the direction of time are plain.
    fn read_first_rows(&mut self) -> Result<(), Error> {
        let mut stamps = Vec::new();
        let mut first = Vec::new();
        loop {
            stamps.push(self.stamps.read(&self.rows)?);
            first.push(self.copy_row());
            self.pace(first.len(), &first[0])?;
            let has_enough = first.len() >= WINDOW && !self.stamps.awaits_date_order()
                || self.options.is_live && self.stamps.is_plain(&stamps);
            self.is_exhausted = !has_enough && !self.rows.advance()?;
            if has_enough || self.is_exhausted {
                break;
            }
        }
        self.stamps.settle(&stamps, first[0].line)?;
        let times = Vec::from_iter(stamps.into_iter().map(|stamp| self.stamps.time(stamp)));
        let direction =
            |pair: &[Time]| after_midnight(pair[1], pair[0]).nanoseconds.cmp(&pair[0].nanoseconds) as i64;
        self.is_newest_first =
            !self.sorts() && !self.options.is_live && times.windows(2).map(direction).sum::<i64>() < 0;
        first.into_iter().zip(times).try_for_each(|(held, time)| self.admit(held, time))
    }

    /// Takes the reader's next row, if it has one.
    #[inline]
    fn read_row(&mut self) -> Result<(), Error> {
        self.is_exhausted = !self.rows.advance()?;
        if self.is_exhausted {
            return Ok(());
        }
        let time = self.stamps.read_settled(&self.rows)?;
        let held = self.copy_row();
        self.pace(self.queue.len(), &held)?;
        self.admit(held, time)
    }

    #[inline]
    fn copy_row(&mut self) -> Box<Held> {
        for name in &self.rows.columns()[self.places.len()..] {
            let is_kept = self.options.asks_for(name)
                || self.rows.recorded().is_some_and(|own| own.has_fractions_in(self.places.len()));
            self.places.push(is_kept.then_some(self.kept.len()));
            self.kept.extend(is_kept.then_some(self.places.len() - 1));
        }
        let mut held = self.spare.take().unwrap_or_default();
        held.line = self.rows.line();
        held.cells.clear();
        for &column in &self.kept {
            held.cells.copy(&self.rows, column);
        }
        held
    }

    /// Checks the budget now and then, with `count` rows like this one in memory.
    #[inline]
    fn pace(&self, count: usize, like: &Held) -> Result<(), Error> {
        if count > WINDOW && count.is_multiple_of(1024) {
            self.budget.check()?;
            // The allocator and the lists of rows and stamps take about as much as a row's own fields.
            self.budget.check_memory(count * (3 * size_of::<Held>() + like.cells.heap_bytes()))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn admit(&mut self, mut held: Box<Held>, mut time: Time) -> Result<(), Error> {
        if let Some(latest) = self.latest {
            if time.notation != latest.notation {
                return Err(Error::line(held.line, "this time is not written as the times above it are"));
            }
            time = after_midnight(time, latest);
        }
        let goes_on = self.latest.replace(time).is_some_and(|latest| {
            (latest.nanoseconds < time.nanoseconds) != self.is_newest_first || latest == time
        });
        held.key = if self.is_newest_first { time.nanoseconds.saturating_neg() } else { time.nanoseconds };
        let starts_again = self.rows_read >= 2 && held.key <= self.least_key;
        self.least_key = self.least_key.min(held.key);
        self.rows_read += 1;
        let behind = self.greatest_key.saturating_sub(held.key);
        self.greatest_key = self.greatest_key.max(held.key);
        if behind <= 0 || self.sorts() {
            self.late_rows = 0;
            self.queue.push_back(held);
            return Ok(());
        }
        self.late_rows = if goes_on { self.late_rows + 1 } else { 1 };
        self.admit_late(held, time, behind, starts_again)
    }

    #[cold]
    fn admit_late(
        &mut self,
        held: Box<Held>,
        time: Time,
        behind: i128,
        starts_again: bool,
    ) -> Result<(), Error> {
        if self.options.is_live {
            return Err(Error::line(
                held.line,
                format!("the clock goes back to {time}, but a live log cannot be sorted"),
            ));
        }
        let is_set_back = starts_again
            || self.late_rows >= SECOND_RUN
            || !matches!(time.notation, Notation::Elapsed | Notation::Bare | Notation::Zoned)
                && behind >= CHANGE_OF_CLOCKS;
        let place = self.queue.partition_point(|other| other.key <= held.key);
        if is_set_back || !self.is_slightly_late(held.key, place) {
            let (way, top) = if self.is_newest_first { ("forward", "newest") } else { ("back", "oldest") };
            let message = format!(
                "the clock jumps {way} to {time}, in a log whose {top} row is first: split the runs into files"
            );
            return Err(Error::unsettled(held.line, message, Setting::Sorting));
        }
        self.queue.insert(place, held);
        Ok(())
    }

    /// Whether a row that belongs at `place` in the queue was only written late.
    fn is_slightly_late(&self, key: i128, place: usize) -> bool {
        if self.queue.len() - place >= WINDOW - 1 {
            return false;
        }
        let recent = Vec::from_iter(self.queue.iter().rev().take(WINDOW).map(|held| held.key));
        let pauses = recent.windows(2).map(|pair| pair[0].saturating_sub(pair[1]));
        let mut pauses = Vec::from_iter(pauses.filter(|&pause| pause > 0));
        let Some(middle) = pauses.len().checked_sub(1).map(|last| last / 2) else { return true };
        let usual = *pauses.select_nth_unstable(middle).1;
        recent[0].saturating_sub(key) <= usual.saturating_mul(SLIGHT)
    }
}

/// A time of day, on the day that the row before it implies. Other times stay as they are.
#[inline]
pub(super) fn after_midnight(time: Time, before: Time) -> Time {
    if time.notation != Notation::TimeOfDay {
        return time;
    }
    let same_day = time.nanoseconds + before.nanoseconds.div_euclid(DAY) * DAY;
    let nanoseconds = match same_day - before.nanoseconds {
        step if step < -MIDNIGHT => same_day + DAY,
        // Only a short step is taken to go back over midnight: a long one may be a long pause.
        step if step > DAY - 3_600 * SECOND => same_day - DAY,
        _ => same_day,
    };
    Time { nanoseconds, ..time }
}

impl<R: Rows> Rows for Timed<R> {
    fn columns(&self) -> &[String] {
        self.rows.columns()
    }

    fn advance(&mut self) -> Result<bool, Error> {
        self.spare = self.present.take();
        let window = if self.options.is_live { 1 } else { WINDOW };
        while !self.is_exhausted && self.queue.len() < window {
            self.read_row()?;
        }
        self.present = self.queue.pop_front();
        Ok(self.present.is_some())
    }

    #[inline]
    fn cell(&self, column: usize) -> Cell<'_> {
        match (&self.present, self.places.get(column)) {
            (Some(held), Some(&Some(place))) => held.cells.get(place),
            _ => Cell::Empty,
        }
    }

    #[inline]
    fn digit(&self, column: usize) -> Option<u8> {
        self.present.as_ref()?.cells.digit((*self.places.get(column)?)?)
    }

    fn line(&self) -> usize {
        self.present.as_ref().or(self.queue.front()).map_or(1, |held| held.line)
    }

    #[inline]
    fn time(&self) -> Option<Time> {
        let key = self.present.as_ref()?.key;
        let nanoseconds = if self.is_newest_first { key.saturating_neg() } else { key };
        Some(Time { nanoseconds, ..self.latest? })
    }

    fn unit(&self, column: usize) -> Option<&str> {
        self.rows.unit(column)
    }

    fn habits(&self) -> Habits {
        self.rows.habits()
    }

    fn recorded(&self) -> Option<&Recorded> {
        self.rows.recorded()
    }
}

impl<R> std::fmt::Debug for Timed<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Timed").field("options", &self.options).finish_non_exhaustive()
    }
}
