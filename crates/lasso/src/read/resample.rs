//! Samples logs with timestamps at every tick, holding each file's latest row.

use std::time::Duration;

use super::clock::{Clock, Nanoseconds, Stamp, Style, Timing};
use super::sampler::{Sampler, find_column};
use super::table::Table;
use super::{ReadError, Reading, Request, Warning};

/// A pause this many times as long as the usual one between rows looks like lost data.
const DROPOUT: Nanoseconds = 10;

struct Feed<'t> {
    table: &'t mut dyn Table,
    time_column: usize,
    unit: Duration,
    /// The table's present row, which is not yet due, and its line.
    coming: Option<(Stamp, usize)>,
    /// The row that is held, and its line.
    held: Option<(Nanoseconds, usize)>,
    /// The columns that atoms read, each with its place among those of all files.
    wanted: Vec<(usize, usize)>,
    first: Stamp,
    rows: i128,
    longest_interval: Nanoseconds,
    has_only_whole_stamps: bool,
}

/// An error in a table is [`ReadError::InFile`].
pub(super) fn resample(
    tables: Vec<&mut (dyn Table + '_)>,
    clock: &Clock,
    request: &Request,
) -> Result<Reading, ReadError> {
    let feeds = tables
        .into_iter()
        .enumerate()
        .map(|(file, table)| Feed::new(table, clock).map_err(|error| error.in_file(file)));
    let mut feeds: Vec<Feed<'_>> = feeds.collect::<Result<_, _>>()?;
    let (start, tick) = (start(&feeds, clock)?, clock.tick.as_nanos() as Nanoseconds);
    let (mut owners, mut names, mut dialects) = (Vec::new(), Vec::new(), Vec::new());
    for (file, feed) in feeds.iter().enumerate() {
        for (column, name) in feed
            .table
            .columns()
            .iter()
            .enumerate()
            .filter(|&(column, _)| file == 0 || column != feed.time_column)
        {
            owners.push((file, column));
            names.push(name.clone());
            dialects.push(feed.table.dialect());
        }
    }
    let mut sampler = Sampler::new(request, &dialects, &names, feeds[0].table.header_line())
        .map_err(|error| error.in_file(0))?;
    for (place, &(file, column)) in owners.iter().enumerate().filter(|&(place, _)| sampler.reads(place)) {
        feeds[file].wanted.push((column, place));
    }
    let (mut cells, mut now) = (vec![String::new(); names.len()], start.time);
    let blame = |fault: super::sampler::Fault, feeds: &[Feed<'_>]| {
        let file = fault.column().map_or(0, |place| owners[place].0);
        fault.at(feeds[file].held.map_or(1, |(_, line)| line)).in_file(file)
    };
    loop {
        for file in 0..feeds.len() {
            while feeds[file].is_due(now) {
                feeds[file].take(&mut cells).map_err(|error| error.in_file(file))?;
                if feeds[file].is_due(now) {
                    sampler.pass_over(|place| &cells[place]).map_err(|fault| blame(fault, &feeds))?;
                }
            }
        }
        let is_over = feeds.iter().all(|feed| feed.coming.is_none());
        let changes = feeds.iter().filter_map(|feed| feed.next_change(now, clock, &mut cells)).min();
        let ticks = changes.filter(|_| !is_over).map_or(1, |change| (change - now + tick - 1) / tick);
        sampler
            .rows(usize::try_from(ticks).unwrap_or(usize::MAX), |place| &cells[place])
            .map_err(|fault| blame(fault, &feeds))?;
        if is_over {
            break;
        }
        now += ticks * tick;
    }
    let mut reading = sampler.finish(request.loop_start)?;
    let longest = feeds.iter().map(|feed| feed.longest_interval).max().unwrap_or(0);
    reading.timing = Some(Timing { start, tick: clock.tick, longest_interval: duration(longest) });
    reading.warnings.extend(feeds.iter().filter_map(|feed| feed.dropout(clock)));
    if clock.stated_unit().is_none()
        && feeds.iter().all(|feed| feed.has_only_whole_stamps)
        && clock.tick < Duration::from_secs(1)
    {
        reading.warnings.push(Warning::SecondsAssumed { column: clock.column.clone() });
    }
    Ok(reading)
}

fn duration(time: Nanoseconds) -> Duration {
    Duration::from_nanos(time.try_into().unwrap_or(u64::MAX))
}

/// The first tick. Files that start within a tick of each other start together.
fn start(feeds: &[Feed<'_>], clock: &Clock) -> Result<Stamp, ReadError> {
    let firsts = || feeds.iter().map(|feed| feed.first);
    let (earliest, latest) = firsts()
        .min_by_key(|first| first.time)
        .zip(firsts().max_by_key(|first| first.time))
        .ok_or(crate::TraceError::Empty)?;
    if let Some(file) = firsts().position(|first| first.style != feeds[0].first.style) {
        let line = feeds[file].coming.map_or(1, |(_, line)| line);
        return Err(
            ReadError::line(line, "this time is not written as those of the first file are").in_file(file)
        );
    }
    Ok(if duration(latest.time - earliest.time) < clock.tick { latest } else { earliest })
}

impl<'t> Feed<'t> {
    fn new(table: &'t mut dyn Table, clock: &Clock) -> Result<Self, ReadError> {
        let time_column = find_column(table.columns(), &clock.column, false, table.header_line())?;
        let time_column = time_column.ok_or_else(|| ReadError::NoTimeColumn {
            name: clock.column.clone(),
            known: table.columns().to_vec(),
        })?;
        let mut feed = Self {
            table,
            time_column,
            unit: clock.stated_unit().unwrap_or(Duration::from_secs(1)),
            coming: None,
            held: None,
            wanted: Vec::new(),
            first: Stamp { time: 0, style: Style::Elapsed },
            rows: 0,
            longest_interval: 0,
            has_only_whole_stamps: true,
        };
        feed.coming = feed.read()?;
        feed.first = feed.coming.ok_or(crate::TraceError::Empty)?.0;
        Ok(feed)
    }

    fn read(&mut self) -> Result<Option<(Stamp, usize)>, ReadError> {
        let Some(line) = self.table.advance()? else { return Ok(None) };
        let text = self.table.cell(self.time_column);
        let stamp = Stamp::parse(text, self.unit, self.table.dialect()).ok_or_else(|| {
            ReadError::line(
                line,
                format!("`{text}` is not a time: write a number, 2026-01-31T14:05:00.25 or 14:05:00.25"),
            )
        })?;
        match self.coming {
            Some((last, _)) if last.style != stamp.style => {
                return Err(ReadError::line(
                    line,
                    format!("`{text}` is not written as the times above it are"),
                ));
            }
            Some((last, _)) if stamp.time < last.time => {
                return Err(ReadError::line(
                    line,
                    format!("time runs backwards at `{text}`: sort the rows, or split the runs into files"),
                ));
            }
            Some((last, _)) => self.longest_interval = self.longest_interval.max(stamp.time - last.time),
            None => {}
        }
        self.has_only_whole_stamps &= text.bytes().all(|byte| byte.is_ascii_digit());
        Ok(Some((stamp, line)))
    }

    fn is_due(&self, now: Nanoseconds) -> bool {
        self.coming.is_some_and(|(stamp, _)| stamp.time <= now)
    }

    fn take(&mut self, cells: &mut [String]) -> Result<(), ReadError> {
        for &(column, place) in &self.wanted {
            self.table.cell(column).clone_into(&mut cells[place]);
        }
        (self.held, self.rows) = (self.coming.map(|(stamp, line)| (stamp.time, line)), self.rows + 1);
        self.coming = self.read()?;
        Ok(())
    }

    /// Forgets the held row if it is too old, and gives the next time at which this file's values change.
    ///
    /// With no gap stated, a file's last row lasts as long as any of its others did.
    fn next_change(&self, now: Nanoseconds, clock: &Clock, cells: &mut [String]) -> Option<Nanoseconds> {
        let after_end = self.coming.is_none().then(|| duration(self.longest_interval).max(clock.tick));
        let lasts = clock.gap.or(after_end).map(|gap| gap.as_nanos() as Nanoseconds);
        let expiry = self.held.zip(lasts).map(|((time, _), lasts)| time + lasts + 1);
        if expiry.is_some_and(|expiry| expiry <= now) {
            self.wanted.iter().for_each(|&(_, place)| cells[place].clear());
        }
        expiry
            .filter(|&expiry| expiry > now)
            .into_iter()
            .chain(self.coming.map(|(stamp, _)| stamp.time))
            .min()
    }

    fn dropout(&self, clock: &Clock) -> Option<Warning> {
        let usual = (self.held?.0 - self.first.time - self.longest_interval).checked_div(self.rows - 2)?;
        let is_long = self.longest_interval > DROPOUT * usual.max(clock.tick.as_nanos() as Nanoseconds);
        (clock.gap.is_none() && self.rows > 2 && is_long)
            .then(|| Warning::LongHold { time: duration(self.longest_interval) })
    }
}
