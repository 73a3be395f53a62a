//! The columns that atoms name, and their values as the rows go by.

use certes_log::names::{self, same_ignoring_case};
use certes_log::{Cell, Row, Rows};

use super::{ReadError, Request};

/// The files of one run, each with the name that tells its columns from those of the others.
pub(super) type Files<'f> = [(&'f str, &'f dyn Rows)];

/// A column of one of the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) file: usize,
    pub(super) column: usize,
}

/// A signal in one of two rows.
#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    Now(usize),
    Previous(usize),
}

pub(super) struct Signals {
    all: Vec<Signal>,
    /// The signals whose cells are copied, since they are needed after the reader has moved on.
    copied: Vec<usize>,
    is_sparse: bool,
    is_merged: bool,
    /// The name of the time column, which every merged file has.
    clock: Option<String>,
}

pub(super) struct Signal {
    pub(super) name: String,
    /// `None` until a row brings the column.
    pub(super) place: Option<Place>,
    pub(super) is_event: bool,
    /// Whether it is a state of a recording, which only the messages of its own source change.
    pub(super) is_held: bool,
    /// If so, the times of those messages, unless they are only its changes.
    pub(super) times: Option<Vec<u64>>,
    /// And the first position at which it has a value.
    pub(super) first_known: Option<usize>,
    is_copied: bool,
    /// Whether its earlier cells matter.
    has_memory: bool,
    memory: Memory,
    /// Whether the present position has a cell for it.
    is_fresh: bool,
}

/// The latest two cells of a signal.
#[derive(Clone, Default)]
pub(super) struct Memory {
    now: Row,
    before: Row,
    rows_taken: u64,
}

impl Term {
    pub(super) fn signal(self) -> usize {
        let (Self::Now(signal) | Self::Previous(signal)) = self;
        signal
    }
}

impl Signals {
    pub(super) fn new(request: &Request, files: &Files<'_>) -> Result<Self, ReadError> {
        let mut signals = Self {
            all: Vec::new(),
            copied: Vec::new(),
            is_sparse: request.is_sparse,
            is_merged: files.len() > 1,
            clock: request.options().clock().map(|clock| clock.column().to_owned()),
        };
        for name in &request.events {
            let signal = signals.named(name, files)?;
            signals.all[signal].is_event = true;
            signals.all[signal].is_held = false;
            signals.all[signal].times = None;
            signals.keep(signal);
        }
        Ok(signals)
    }

    pub(super) fn all(&self) -> &[Signal] {
        &self.all
    }

    /// Whether a name is a column so far, or is declared to be one.
    pub(super) fn has(&self, name: &str, files: &Files<'_>) -> Result<bool, ReadError> {
        let is_event =
            self.all.iter().any(|signal| signal.is_event && same_ignoring_case(&signal.name, name.trim()));
        Ok(is_event || self.locate(name.trim(), files)?.is_some())
    }

    /// The signal of this name, which has no place if no file has such a column yet.
    pub(super) fn named(&mut self, name: &str, files: &Files<'_>) -> Result<usize, ReadError> {
        let name = name.trim();
        let place = self.locate(name, files)?;
        let is_same = |signal: &Signal| match place {
            Some(_) => signal.place == place,
            None => signal.name == name || signal.is_event && same_ignoring_case(&signal.name, name),
        };
        // A later column may tell two spellings apart, so only events share a signal between them.
        if let Some(known) =
            self.all.iter().position(|signal| is_same(signal) && (signal.is_event || signal.name == name))
        {
            return Ok(known);
        }
        let recorded = place.and_then(|place| Some((files[place.file].1.recorded()?, place.column)));
        let is_event = recorded.is_some_and(|(recorded, column)| recorded.events.contains(&column));
        let is_held = recorded.is_some() && !is_event;
        self.all.push(Signal {
            name: name.to_owned(),
            place,
            is_event,
            is_held,
            times: recorded.filter(|(recorded, _)| is_held && !recorded.has_only_changes).map(|_| Vec::new()),
            first_known: None,
            is_copied: false,
            has_memory: is_held || self.is_sparse,
            memory: Memory::default(),
            is_fresh: false,
        });
        let signal = self.all.len() - 1;
        if self.is_sparse || self.is_merged || recorded.is_some() {
            self.keep(signal);
        }
        Ok(signal)
    }

    /// The signal of this name as it was in the previous row.
    pub(super) fn previous(&mut self, name: &str, files: &Files<'_>) -> Result<Term, ReadError> {
        let signal = self.named(name, files)?;
        self.keep(signal);
        self.all[signal].has_memory = true;
        Ok(Term::Previous(signal))
    }

    fn keep(&mut self, signal: usize) {
        if !std::mem::replace(&mut self.all[signal].is_copied, true) {
            self.copied.push(signal);
        }
    }

    /// Looks for each name again, now that there are more columns. Gives the signals that were in another column.
    pub(super) fn relocate(&mut self, files: &Files<'_>) -> Result<Vec<usize>, ReadError> {
        let mut moved = Vec::new();
        for signal in 0..self.all.len() {
            let place = self.locate(&self.all[signal].name, files)?;
            let own = &mut self.all[signal];
            if std::mem::replace(&mut own.place, place).is_some_and(|earlier| Some(earlier) != place) {
                own.memory.now.clear();
                moved.push(signal);
            }
        }
        // Two names that turn out to be one column must agree on what it is.
        let is_event_at = |place| self.all.iter().any(|signal| signal.is_event && signal.place == place);
        let is_overlooked =
            |signal: &&Signal| !signal.is_event && signal.place.is_some() && is_event_at(signal.place);
        if let Some(signal) = self.all.iter().find(is_overlooked) {
            return Err(ReadError::line(
                1,
                format!("`{}` is an event under another name: spell both alike", signal.name),
            ));
        }
        Ok(moved)
    }

    /// The column that a name means: in its own letter case if there is one, and else perhaps as `file.column`.
    fn locate(&self, name: &str, files: &Files<'_>) -> Result<Option<Place>, ReadError> {
        let in_files = |column: &str, is_exact: bool, is_chosen: &dyn Fn(&str) -> bool| {
            let mut places = Vec::new();
            for (file, &(_, rows)) in files.iter().enumerate().filter(|(_, (name, _))| is_chosen(name)) {
                let found = names::find(rows.columns(), column, is_exact || rows.habits().is_symbolic)
                    .map_err(|_| {
                        ReadError::line(rows.line(), format!("several columns are named `{column}`"))
                            .in_file(file)
                    })?;
                places.extend(found.map(|column| Place { file, column }));
            }
            Ok::<_, ReadError>(places)
        };
        let mut places = in_files(name, true, &|_| true)?;
        if places.is_empty() {
            places = in_files(name, false, &|_| true)?;
        }
        for (dot, _) in name.match_indices('.') {
            let (qualifier, column) = (&name[..dot], &name[dot + 1..]);
            if places.is_empty() {
                places = in_files(column, false, &|file| same_ignoring_case(file, qualifier))?;
            }
            if places.is_empty() && self.is_merged {
                places = in_files(column, false, &|file| has_words(file, qualifier))?;
            }
        }
        let is_clock = self.clock.as_ref().is_some_and(|clock| same_ignoring_case(clock, name));
        if places.len() > 1 && !is_clock {
            let qualified = |place: &Place| {
                let (file, rows) = files[place.file];
                format!("{file}.{}", rows.columns()[place.column])
            };
            return Err(ReadError::InSeveralFiles {
                name: name.to_owned(),
                choices: places.iter().map(qualified).collect(),
            });
        }
        Ok(places.first().copied())
    }

    #[inline]
    pub(super) fn start_position(&mut self) {
        for &signal in &self.copied {
            self.all[signal].is_fresh = false;
        }
    }

    /// Takes the present row of a file.
    #[inline]
    pub(super) fn take(&mut self, file: usize, rows: &impl Rows) {
        for &signal in &self.copied {
            let signal = &mut self.all[signal];
            let cell = match signal.place {
                Some(place) if place.file != file => continue,
                Some(place) => rows.cell(place.column),
                None => Cell::Empty,
            };
            signal.is_fresh = cell != Cell::Empty;
            if (signal.is_event || signal.is_held) && !signal.is_fresh {
                continue;
            }
            let memory = &mut signal.memory;
            memory.rows_taken += 1;
            std::mem::swap(&mut memory.now, &mut memory.before);
            memory.now.clear();
            memory.now.push(if signal.is_fresh || !self.is_sparse { cell } else { memory.before.get(0) });
        }
    }

    /// Notes the time of the states of recordings that the present position has.
    #[inline]
    pub(super) fn stamp(&mut self, position: usize, time: u64) {
        for &signal in &self.copied {
            let signal = &mut self.all[signal];
            if signal.is_held && signal.is_fresh {
                signal.times.iter_mut().for_each(|times| times.push(time));
                if signal.first_known.is_none() && !signal.memory.now.get(0).is_missing() {
                    signal.first_known = Some(position);
                }
            }
        }
    }

    /// Swaps what the signals remember with `other`, so that interleaved runs each have their own past.
    pub(super) fn exchange(&mut self, other: &mut Vec<Memory>) {
        for (index, signal) in self.all.iter_mut().enumerate().filter(|(_, signal)| signal.has_memory) {
            other.resize(other.len().max(index + 1), Memory::default());
            std::mem::swap(&mut signal.memory, &mut other[index]);
        }
    }

    /// The bytes that the times of states take.
    pub(super) fn heap_bytes(&self) -> usize {
        self.all.iter().flat_map(|signal| &signal.times).map(|times| size_of_val(&times[..])).sum()
    }

    /// Whether the signal is an event that the present position lacks.
    #[inline]
    pub(super) fn is_absent(&self, signal: usize) -> bool {
        !self.all[signal].is_fresh
    }

    /// Whether the signal has had no row before its latest.
    pub(super) fn is_at_first_row(&self, signal: usize) -> bool {
        self.all[signal].memory.rows_taken <= 1
    }

    /// The truth of a signal whose cell in the present row is plainly `0` or `1`.
    #[inline]
    pub(super) fn bit(&self, signal: usize, rows: &impl Rows) -> Option<bool> {
        let signal = Some(&self.all[signal]).filter(|signal| !signal.is_copied)?;
        rows.digit(signal.place?.column).filter(|&digit| digit <= 1).map(|digit| digit == 1)
    }

    /// `rows` is the only file. Where there are several, every cell is a copy.
    #[inline]
    pub(super) fn cell<'c>(&'c self, term: Term, rows: &'c impl Rows) -> Cell<'c> {
        let signal = &self.all[term.signal()];
        match (term, signal.place) {
            (Term::Previous(_), _) => signal.memory.before.get(0),
            _ if signal.is_copied => signal.memory.now.get(0),
            (_, Some(place)) => rows.cell(place.column),
            (_, None) => Cell::Empty,
        }
    }
}

/// Whether `words` stand whole in a file's name, as `vehicle_status` does in `flight_7_vehicle_status_0`.
fn has_words(file: &str, words: &str) -> bool {
    let padded =
        |text: &str| format!("_{}_", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_"));
    padded(file).contains(&padded(words))
}
