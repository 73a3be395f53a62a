//! A log in which each identifier has a run of its own, as the requests to a server have.

use certes_base::{Budget, Progress};
use certes_log::{Cell, Rows, Time, Timed, names};
use certes_mtl_core::{Atom, Interval, Truth};
use indexmap::IndexSet;

use super::probes::Probes;
use super::{PACE, ReadError, Reading, Request, TimedReading, Warning, dropouts};
use crate::timed::Stretches;
use crate::trace::MAX_LENGTH;
use crate::{Recorder, Trace, TraceError};

/// The runs of all identifiers in a log. Each is built when it is wanted, so a million take little room.
#[derive(Clone, Debug)]
pub struct KeyedReading {
    /// Things that may not be as the user meant.
    pub warnings: Vec<Warning>,
    /// The files that were cut off, each with the last time in it.
    pub cuts: Vec<(String, Time)>,
    identifiers: IndexSet<Box<str>>,
    /// For each probe, its atom unless that is left out, and whether it reads events and states.
    atoms: Vec<(Option<Atom>, bool, bool)>,
    /// The value of each probe in each row. `None` is an event that the row lacks.
    values: Vec<Option<Truth>>,
    /// The rows, by their identifiers and then in order, and where each identifier's start.
    grouped: Vec<u32>,
    starts: Vec<usize>,
    timing: Option<Timing>,
    request: Request,
}

#[derive(Clone, Debug)]
struct Timing {
    origin: Time,
    times: Vec<u64>,
    end: u64,
    losses: Vec<u64>,
}

/// The run of one identifier.
#[derive(Clone, Debug)]
pub enum KeyedRun {
    /// A step for each of its rows.
    Steps(Box<Reading>),
    /// From its first row to the end of the whole log, so that a request which is never answered is late.
    Timed(Box<TimedReading>),
}

/// Reads a run for each value of the request's [keys](Request::with_keys): in time if the rows have times or the
/// request has a clock, and else in steps. Open the rows with the request's [options](Request::options).
///
/// A row with no identifier is an error, unless it has nothing that the atoms ask about.
pub fn keyed(rows: impl Rows, request: &Request, budget: &Budget) -> Result<KeyedReading, ReadError> {
    let options = request.options();
    let found = if options.clock().is_some() || rows.recorded().is_some() {
        gather(Timed::new(rows, &options, budget)?, request, budget)
    } else {
        gather(rows, request, budget)
    };
    found.map_err(ReadError::in_only_file)
}

fn gather(mut rows: impl Rows, request: &Request, budget: &Budget) -> Result<KeyedReading, ReadError> {
    if rows.recorded().is_some_and(|recorded| recorded.has_only_changes) {
        return Err(ReadError::line(1, "a waveform has no messages that an identifier could belong to"));
    }
    let mut probes = Probes::new(request, &[("", &rows)])?;
    let mut keys = key_columns(&rows, request);
    let mut identifiers = IndexSet::<Box<str>>::new();
    let mut memories = Vec::new();
    let mut owners = Vec::new();
    let mut values = Vec::new();
    let mut timing: Option<Timing> = None;
    while rows.advance()? {
        if probes.has_news(0, &rows) {
            keys = key_columns(&rows, request);
            for probe in probes.refresh(&[("", &rows)])? {
                values
                    .iter_mut()
                    .skip(probe)
                    .step_by(probes.len())
                    .for_each(|value| *value = Some(Truth::Unknown));
            }
        }
        if let Some(time) = rows.time() {
            let timing = timing.get_or_insert_with(|| Timing {
                origin: time,
                times: Vec::new(),
                end: 0,
                losses: Vec::new(),
            });
            let elapsed = time.since(timing.origin).and_then(|elapsed| elapsed.try_into().ok());
            timing.end =
                elapsed.filter(|&elapsed| elapsed <= Interval::MAX_TIME).ok_or(TraceError::LastsTooLong)?;
        }
        let Some(key) =
            keys.iter().map(|&column| rows.cell(column)).find(|cell| !cell.is_missing()).map(Cell::text)
        else {
            refuse_unless_idle(&mut probes, &rows, request)?;
            continue;
        };
        let owner = identifiers.get_index_of(&*key).unwrap_or_else(|| identifiers.insert_full(key.into()).0);
        memories.resize_with(identifiers.len(), Vec::new);
        probes.signals.exchange(&mut memories[owner]);
        probes.start_position();
        probes.take(0, &rows);
        for probe in 0..probes.len() {
            values.push(probes.evaluate(probe, &rows)?);
        }
        probes.signals.exchange(&mut memories[owner]);
        owners.push(owner as u32);
        timing.iter_mut().for_each(|timing| timing.times.push(timing.end));
        if owners.len().is_multiple_of(PACE) {
            Trace::<Atom>::log(owners.len().min(MAX_LENGTH + 1))?;
            budget.check()?;
            let remembered = size_of_val(&memories[owner][..]) * 2;
            budget.check_memory(values.len() + 16 * owners.len() + (112 + remembered) * identifiers.len())?;
            budget.report(Progress::new("rows read", owners.len() as u64));
        }
    }
    if keys.len() < request.keys.len() {
        let is_absent = |key: &&String| !matches!(names::find(rows.columns(), key, false), Ok(Some(_)));
        let name = request.keys.iter().find(is_absent).cloned().unwrap_or_default();
        return Err(ReadError::UnknownKey { name, known: rows.columns().to_vec() });
    } else if owners.is_empty() {
        return Err(TraceError::Empty.into());
    }

    let kinds =
        Vec::from_iter((0..probes.len()).map(|probe| (probes.is_event(probe), probes.is_mixed(probe))));
    let summary = probes.finish()?;
    if let Some((timing, recorded)) = timing.as_mut().zip(rows.recorded()) {
        timing.losses =
            recorded.losses.iter().map(|loss| loss.since(timing.origin).unwrap_or(0).max(0) as u64).collect();
    }
    let (grouped, starts) = group(&owners, identifiers.len());
    Ok(KeyedReading {
        warnings: summary.warnings,
        cuts: rows.recorded().map(|recorded| recorded.cuts.clone()).unwrap_or_default(),
        identifiers,
        atoms: summary
            .atoms
            .into_iter()
            .zip(kinds)
            .map(|(atom, (is_event, is_mixed))| (atom, is_event, is_mixed || !is_event))
            .collect(),
        values,
        grouped,
        starts,
        timing,
        request: request.clone(),
    })
}

fn key_columns(rows: &impl Rows, request: &Request) -> Vec<usize> {
    request.keys.iter().filter_map(|key| names::find(rows.columns(), key, false).ok()?).collect()
}

/// A row that belongs to nobody can be left out only if that changes no atom.
fn refuse_unless_idle(probes: &mut Probes<'_>, rows: &impl Rows, request: &Request) -> Result<(), ReadError> {
    probes.start_position();
    probes.take(0, rows);
    for probe in 0..probes.len() {
        let is_other_event =
            probes.is_event(probe) && probes.evaluate(probe, rows)?.is_none_or(|value| value == Truth::False);
        if probes.is_touched(probe, rows) && !is_other_event {
            let keys = request.keys.join("` or `");
            return Err(ReadError::line(
                rows.line(),
                format!("this row has no `{keys}`, so it belongs to no identifier"),
            ));
        }
    }
    Ok(())
}

/// The rows by their owners, and where each owner's start, by counting.
fn group(owners: &[u32], count: usize) -> (Vec<u32>, Vec<usize>) {
    let mut starts = vec![0; count + 1];
    owners.iter().for_each(|&owner| starts[owner as usize + 1] += 1);
    (0..count).for_each(|owner| starts[owner + 1] += starts[owner]);
    let mut next = starts.clone();
    let mut grouped = vec![0; owners.len()];
    for (row, &owner) in owners.iter().enumerate() {
        grouped[next[owner as usize]] = row as u32;
        next[owner as usize] += 1;
    }
    (grouped, starts)
}

impl KeyedReading {
    /// The identifiers, in the order of their first rows. There is at least one.
    pub fn identifiers(&self) -> impl ExactSizeIterator<Item = &str> {
        self.identifiers.iter().map(|identifier| &**identifier)
    }

    /// Whether the recorder says that it lost messages.
    pub fn has_losses(&self) -> bool {
        self.timing.as_ref().is_some_and(|timing| !timing.losses.is_empty())
    }

    /// How many rows have an identifier.
    pub fn rows(&self) -> usize {
        self.grouped.len()
    }

    /// The run of the identifier that has `index` others before it.
    pub fn run(&self, index: usize) -> Result<KeyedRun, TraceError> {
        let rows = &self.grouped[self.starts[index]..self.starts[index + 1]];
        let identifier = Some(self.identifiers[index].to_string());
        let Some(timing) = &self.timing else {
            let mut trace = Trace::log(rows.len())?;
            for (probe, (atom, ..)) in self.atoms.iter().enumerate() {
                let values = rows.iter().map(|&row| self.value(row, probe).unwrap_or(Truth::False));
                trace =
                    atom.iter().try_fold(trace, |trace, atom| trace.with(atom.clone(), values.clone()))?;
            }
            return Ok(KeyedRun::Steps(Box::new(Reading {
                trace,
                warnings: Vec::new(),
                with_empty_cells: Vec::new(),
                identifier,
            })));
        };
        self.in_time(rows, timing)
            .map(|reading| KeyedRun::Timed(TimedReading { identifier, ..reading }.into()))
    }

    fn value(&self, row: u32, probe: usize) -> Option<Truth> {
        self.values[row as usize * self.atoms.len() + probe]
    }

    fn in_time(&self, rows: &[u32], timing: &Timing) -> Result<TimedReading, TraceError> {
        let first = timing.times[rows[0] as usize];
        let mut recorder = Recorder::new();
        for probe in 0..self.atoms.len() {
            recorder.channel(probe, Truth::False);
        }
        let times = Vec::from_iter(rows.iter().map(|&row| timing.times[row as usize] - first));
        for (&row, &time) in rows.iter().zip(&times) {
            recorder.row_after(time)?;
            for (probe, &(_, is_event, _)) in self.atoms.iter().enumerate() {
                match self.value(row, probe) {
                    Some(value) if !is_event => recorder.set(probe, value),
                    value => recorder.fire(probe, value.unwrap_or(Truth::False)),
                }
            }
        }
        let end = timing.end - first;
        if times.last() < Some(&end) {
            recorder.row_after(end)?;
        }
        let mut trace = recorder.finish()?;

        // An identifier's own rows come when they will, so only a stated gap or a loss makes its states unknown.
        let gap = self.request.gap.map(|gap| gap.as_nanos().min(Interval::MAX_TIME.into()) as u64);
        let losses = Vec::from_iter(timing.losses.iter().filter_map(|loss| loss.checked_sub(first)));
        let paused = gap.map(|gap| dropouts::find(0, &times, end, Some(gap))).unwrap_or_default();
        for found in [paused, dropouts::after_losses(0, &times, &losses)] {
            let unknown = Stretches::from_iter(found.into_iter().map(|dropout| dropout.stretch));
            let with_states = self.atoms.iter().enumerate().filter(|(_, (.., has_state))| *has_state);
            with_states.for_each(|(probe, _)| trace.signals_mut()[probe].forget(&unknown));
        }
        let trace = trace.renamed(|probe| self.atoms[probe].0.clone());
        let trace = self.request.tick.into_iter().fold(trace, crate::TimedTrace::with_tick);
        Ok(TimedReading::new(trace, timing.origin.plus(first)))
    }
}
