//! Notices a time column that disagrees with taking each row as a step.

use std::time::Duration;

use certes_base::time::spelt;

use super::stamps::Stamps;
use super::{Clock, Time, order};
use crate::names::{Likeness, likeness_to_clock};
use crate::{Error, Rows, Setting};

/// Watches the column that its name shows to be a clock, in a log that is read without one.
///
/// To take the rows as steps is wrong if that clock runs backwards, or does not move on by one tick in each row.
pub struct Spacing {
    /// `None` if no column is a clock, or once this one has shown that it is not.
    watched: Option<Watched>,
    tick: Option<Duration>,
}

struct Watched {
    name: String,
    likeness: Likeness,
    /// `None` if the first row has no time in the column.
    stamps: Option<Stamps>,
    latest: Option<Time>,
    has_moved: bool,
    /// The first line that is not a tick after the one before, and why.
    misfit: Option<(usize, String)>,
}

impl Spacing {
    /// Picks the column at the first row, which must be the present one. `is_signal` says which columns are used
    /// for something else, and `tick` is how long a row is taken to last.
    pub fn new(rows: &impl Rows, is_signal: impl Fn(usize) -> bool, tick: Option<Duration>) -> Self {
        let likeness = |column: usize| match likeness_to_clock(&rows.columns()[column]) {
            Likeness::Plain if is_signal(column) => Likeness::Possible,
            _ if is_signal(column) || rows.habits().is_symbolic => Likeness::None,
            likeness => likeness,
        };
        // Of a date and a time of day, the time is the one to name.
        let rank = |&column: &usize| (likeness(column), rows.cell(column).written().contains(':'));
        // A doubtful name matters only beside a tick, since a column that runs backwards is then no clock.
        let least = if tick.is_some() { Likeness::Possible } else { Likeness::Plain };
        let best =
            (0..rows.columns().len()).rev().filter(|&column| likeness(column) >= least).max_by_key(rank);
        let watched = best.map(|column| {
            let name = rows.columns()[column].clone();
            let stamps = Stamps::new(rows, Some(&Clock::new(&name))).ok();
            Watched { name, likeness: likeness(column), stamps, latest: None, has_moved: false, misfit: None }
        });
        Self { watched, tick }
    }

    /// Looks at the present row.
    #[inline]
    pub fn see(&mut self, rows: &impl Rows) -> Result<(), Error> {
        let Some(watched) = &mut self.watched else { return Ok(()) };
        let stamps = watched.stamps.as_mut();
        let Some(time) = stamps.and_then(|stamps| stamps.read(rows).ok().map(|stamp| stamps.time(stamp)))
        else {
            if self.tick.is_some() {
                watched
                    .misfit
                    .get_or_insert_with(|| (rows.line(), "has no time that can be read".to_owned()));
            }
            // A column that is plainly a clock is one even where it cannot be read.
            watched.has_moved |= watched.likeness == Likeness::Plain;
            return Ok(());
        };
        let time = watched.latest.map_or(time, |latest| order::after_midnight(time, latest));
        let Some(before) = watched.latest.replace(time) else { return Ok(()) };
        let step = time.since(before);
        watched.has_moved |= step != Some(0);
        if step.is_some_and(|step| step < 0) {
            if watched.likeness == Likeness::Plain {
                return Err(
                    watched.error(rows.line(), "runs backwards here, but each row is taken as the next step")
                );
            }
            self.watched = None;
        } else if let Some(tick) = self.tick
            && step != Some(tick.as_nanos() as i128)
        {
            let tick = spelt(tick.as_nanos().try_into().unwrap_or(u64::MAX));
            watched
                .misfit
                .get_or_insert_with(|| (rows.line(), format!("does not move on by one tick of {tick} here")));
        }
        Ok(())
    }

    /// Says whether the rows that were seen can be taken as steps.
    pub fn finish(&self) -> Result<(), Error> {
        match &self.watched {
            Some(watched @ Watched { misfit: Some((line, why)), has_moved: true, .. }) => {
                Err(watched.error(*line, &format!("{why}, so the rows cannot be taken as ticks")))
            }
            _ => Ok(()),
        }
    }
}

impl Watched {
    fn error(&self, line: usize, why: &str) -> Error {
        Error::unsettled(
            line,
            format!("the time column `{}` {why}", self.name),
            Setting::Clock(self.name.clone()),
        )
    }
}

impl std::fmt::Debug for Spacing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Spacing").field("tick", &self.tick).finish_non_exhaustive()
    }
}
