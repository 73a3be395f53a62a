//! Evaluates atoms on rows as they come, for a [`Monitor`](crate::Monitor).

use std::collections::VecDeque;
use std::time::Duration;

use certes_base::Budget;
use certes_log::{Rows, Spacing, Time, Timed};
use certes_mtl_core::{Atom, Truth};

use super::probes::Probes;
use super::{ReadError, Request, Warning, dropouts};
use crate::{Sample, TraceError};

/// The usual pause is that among so many of the latest.
const PAUSES_KEPT: usize = 1 << 16;
/// So many pauses show whether a log is regular, however it goes on.
const FEWEST_PAUSES: usize = 3;

/// A log that is read a row at a time, in memory that does not grow with it.
pub struct Live<'a> {
    rows: Box<dyn Rows + 'a>,
    request: &'a Request,
    probes: Probes<'a>,
    samples: Vec<Sample>,
    spacing: Option<Spacing>,
    origin: Option<Time>,
    elapsed: u64,
    count: u64,
    pauses: Pauses,
    pause: Option<Pause>,
}

/// A [dropout](super::Dropout) before the present row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pause {
    /// States are known up to this time from the first row, and not after it.
    pub known_until: Duration,
}

/// Applies the rule for dropouts by the rows so far, and remembers enough to tell whether the rest would agree.
#[derive(Default)]
struct Pauses {
    latest: VecDeque<u64>,
    /// Room to reorder them in.
    scratch: Vec<u64>,
    count: usize,
    /// How many there were when the usual one was last found.
    counted: usize,
    usual: Option<u64>,
    longest_trusted: u64,
}

impl Pauses {
    fn usual_now(&mut self) -> Option<u64> {
        self.scratch.clear();
        self.scratch.extend(&self.latest);
        self.counted = self.count;
        dropouts::usual(&mut self.scratch)
    }

    /// For how long of this pause states are known, if it is a dropout.
    fn see(&mut self, pause: u64) -> Option<u64> {
        // It is found again once an eighth of the pauses are new, which costs a constant for each.
        if self.count >= FEWEST_PAUSES && self.count - self.counted > self.latest.len() / 8 {
            self.usual = self.usual_now();
        }
        if self.latest.len() == PAUSES_KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back(pause);
        self.count += 1;
        let known = self.usual.filter(|&usual| pause > 3 * usual);
        if known.is_none() {
            self.longest_trusted = self.longest_trusted.max(pause);
        }
        known.map(|usual| usual - 1)
    }
}

impl<'a> Live<'a> {
    /// Open the rows with the request's [options](Request::options), made [live](certes_log::Options::live). They
    /// are in time if the request has a clock.
    pub fn new(rows: impl Rows + 'a, request: &'a Request, budget: &Budget) -> Result<Self, ReadError> {
        let options = request.options().live();
        let rows: Box<dyn Rows + 'a> = if options.clock().is_some() {
            Box::new(Timed::new(rows, &options, budget)?)
        } else {
            Box::new(rows)
        };
        let probes = Probes::new(request, &[("", &rows)]).map_err(ReadError::in_only_file)?;
        let samples = vec![Sample::State(Truth::Unknown); probes.len()];
        Ok(Self {
            rows,
            request,
            probes,
            samples,
            spacing: None,
            origin: None,
            elapsed: 0,
            count: 0,
            pauses: Pauses::default(),
            pause: None,
        })
    }

    /// Where [`samples`](Self::samples) has an atom of the request.
    pub fn place_of(&self, atom: &Atom) -> Option<usize> {
        self.request.atoms.iter().position(|own| own == atom)
    }

    /// Waits for the next row, or says that there is none.
    pub fn advance(&mut self) -> Result<bool, ReadError> {
        self.take_row().map_err(ReadError::in_only_file)
    }

    fn take_row(&mut self) -> Result<bool, ReadError> {
        if !self.rows.advance()? {
            return Ok(false);
        }
        let rows = &self.rows;
        if self.probes.has_news(0, rows) && !self.probes.refresh(&[("", rows)])?.is_empty() && self.count > 0
        {
            return Err(ReadError::line(
                rows.line(),
                "this row has a column whose name was so far taken for a value",
            ));
        }
        self.probes.start_position();
        self.probes.take(0, rows);
        for (probe, sample) in self.samples.iter_mut().enumerate() {
            let value = self.probes.evaluate(probe, rows)?.unwrap_or(Truth::False);
            *sample = if self.probes.is_event(probe) { Sample::Event(value) } else { Sample::State(value) };
        }
        self.count += 1;
        match rows.time() {
            Some(time) => self.place(time)?,
            None if self.request.checks_spacing => {
                let is_signal = |column| self.probes.reads(0, column);
                let spacing =
                    self.spacing.get_or_insert_with(|| Spacing::new(rows, is_signal, self.request.tick));
                spacing.see(rows)?;
                spacing.finish()?;
            }
            None => {}
        }
        Ok(true)
    }

    fn place(&mut self, time: Time) -> Result<(), ReadError> {
        let elapsed =
            time.since(*self.origin.get_or_insert(time)).and_then(|elapsed| elapsed.try_into().ok());
        let before = std::mem::replace(&mut self.elapsed, elapsed.ok_or(TraceError::LastsTooLong)?);
        let pause = self.elapsed - before;
        let known = match self.request.gap {
            _ if pause == 0 => None,
            Some(gap) => u64::try_from(gap.as_nanos()).ok().filter(|&gap| pause > gap),
            None => self.pauses.see(pause),
        };
        self.pause = known.map(|known| Pause { known_until: Duration::from_nanos(before + known) });
        Ok(())
    }

    /// The value of each atom in the present row.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The time of the first row, if the rows have times.
    pub fn origin(&self) -> Option<Time> {
        self.origin
    }

    /// The time from the first row to the present one.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.elapsed)
    }

    /// The dropout before the present row, if the rows so far show one.
    pub fn pause(&self) -> Option<Pause> {
        self.pause
    }

    /// The line of the present row.
    pub fn line(&self) -> usize {
        self.rows.line()
    }

    /// Whether states were trusted through a pause that only later rows showed to be a dropout.
    pub fn has_missed_a_dropout(&mut self) -> bool {
        let has_states = self.samples.iter().any(|sample| matches!(sample, Sample::State(_)));
        let has_states = has_states || (0..self.probes.len()).any(|probe| self.probes.is_mixed(probe));
        has_states && self.pauses.usual_now().is_some_and(|usual| self.pauses.longest_trusted > 3 * usual)
    }

    /// Ends the reading, with what only the whole log shows.
    pub fn finish(mut self) -> Result<Vec<Warning>, ReadError> {
        if self.count == 0 {
            return Err(TraceError::Empty.into());
        }
        Ok(self.probes.finish().map_err(ReadError::in_only_file)?.warnings)
    }
}

impl std::fmt::Debug for Live<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Live").field("rows", &self.count).finish_non_exhaustive()
    }
}
