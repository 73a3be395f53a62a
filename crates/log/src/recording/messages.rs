//! The gathered values of a recording, as rows.

use indexmap::IndexSet;

use crate::{Cell, Error, Habits, Number, Recorded, Rows, Time};

const NANOSECOND: u128 = 1_000_000;

/// One value of one message.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// In the recording's units.
    pub(super) time: u64,
    pub(super) column: u32,
    pub(super) starts_row: bool,
    pub(super) value: Stored,
}

/// Texts are kept once, and known by their numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stored {
    Unknown,
    Truth(bool),
    Signed(i64),
    Unsigned(u64),
    Real(f64),
    Text(u32),
    Named(f64, u32),
}

/// A row for each message with a wanted value, and empty ones where the recording starts earlier or ends later.
pub(crate) struct Messages {
    columns: Vec<String>,
    entries: Vec<Entry>,
    texts: IndexSet<Box<str>>,
    span: (u64, u64),
    /// How long a unit of time is.
    femtoseconds: u128,
    recorded: Recorded,
    /// If the rows are a model's states, the signal that each column shows.
    variables: Option<Vec<usize>>,
    /// The value of each signal in the present row.
    values: Vec<Option<Stored>>,
    /// The place after each signal's latest entry.
    latest_entries: Vec<usize>,
    /// The entries of the present row.
    present: std::ops::Range<usize>,
    now: u64,
    rows: usize,
}

impl Messages {
    pub(super) fn new(
        mut columns: Vec<String>,
        entries: Vec<Entry>,
        texts: IndexSet<Box<str>>,
        span: (u64, u64),
        femtoseconds: u128,
        mut recorded: Recorded,
    ) -> Self {
        // The coarsest division of a nanosecond that keeps every time whole, since a finer one shortens the longest run.
        let times = entries.iter().map(|entry| entry.time).chain([span.0, span.1]);
        let mut grain = NANOSECOND;
        if !femtoseconds.is_multiple_of(NANOSECOND) {
            for time in times {
                while !(u128::from(time) * femtoseconds).is_multiple_of(grain) {
                    grain /= 10;
                }
            }
        }
        if grain < NANOSECOND {
            recorded.fractions = Some(((NANOSECOND / grain) as u64, columns.len()));
            columns.push("(fraction of a nanosecond)".to_owned());
        }
        let values = vec![None; columns.len()];
        Self {
            latest_entries: vec![0; columns.len()],
            columns,
            entries,
            texts,
            span,
            femtoseconds,
            recorded,
            variables: None,
            values,
            present: 0..0,
            now: span.0,
            rows: 0,
        }
    }

    /// Makes a row of each time, with the latest value of each variable.
    pub(super) fn into_states(self, variables: Vec<(String, usize)>) -> Self {
        let (columns, signals) = variables.into_iter().unzip();
        let recorded = Recorded { events: Vec::new(), fractions: None, ..self.recorded };
        Self { columns, variables: Some(signals), recorded, ..self }
    }

    /// Takes the entries of the next message, or of the next time.
    fn take_row(&mut self) -> bool {
        let start = self.present.end;
        let Some(first) = self.entries.get(start) else { return false };
        self.now = first.time;
        // A waveform's changes at one time are one row, until a signal changes again: a pulse of no length still
        // counts. The first values are only the simulator's setting up.
        let splits_at_pulses = self.recorded.has_only_changes && first.time > self.span.0;
        let is_by_time = self.variables.is_some() || self.recorded.has_only_changes;
        self.present = start..start;
        for (index, entry) in self.entries.iter().enumerate().skip(start) {
            let column = entry.column as usize;
            let is_pulse = splits_at_pulses
                && self.latest_entries[column] > start
                && self.values[column] != Some(entry.value);
            if index > start && (entry.time != first.time || is_pulse || !is_by_time && entry.starts_row) {
                break;
            }
            self.values[column] = Some(entry.value);
            self.latest_entries[column] = index + 1;
            self.present.end += 1;
        }
        true
    }
}

impl Rows for Messages {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn advance(&mut self) -> Result<bool, Error> {
        self.rows += 1;
        if self.variables.is_some() {
            return Ok(self.take_row());
        }
        for entry in &self.entries[self.present.clone()] {
            self.values[entry.column as usize] = None;
        }
        let starts_earlier =
            self.rows == 1 && self.entries.first().is_none_or(|first| first.time > self.span.0);
        if starts_earlier || self.take_row() {
            return Ok(true);
        }
        Ok(std::mem::replace(&mut self.now, self.span.1) < self.span.1)
    }

    #[inline]
    fn cell(&self, column: usize) -> Cell<'_> {
        if let Some((parts, own)) = self.recorded.fractions
            && own == column
        {
            let past = u128::from(self.now) * self.femtoseconds % NANOSECOND;
            return Cell::from((past * u128::from(parts) / NANOSECOND) as i64);
        }
        let signal = self.variables.as_ref().map_or(column, |signals| signals[column]);
        match self.values[signal] {
            None => Cell::Empty,
            Some(Stored::Unknown) => Cell::Unknown("?"),
            Some(Stored::Truth(truth)) => truth.into(),
            Some(Stored::Signed(number)) => number.into(),
            Some(Stored::Unsigned(number)) => Cell::Number(Number::Whole(number.into()), ""),
            Some(Stored::Real(number)) => number.into(),
            Some(Stored::Named(number, name)) => {
                let is_whole = number.fract() == 0.0;
                let cell = if is_whole { Cell::from(number as i64) } else { Cell::from(number) };
                cell.with_text(&self.texts[name as usize])
            }
            Some(Stored::Text(text)) => match &*self.texts[text as usize] {
                "" => Cell::Name(""),
                // A string that says `null` was recorded all the same.
                text => Cell::parse_with(text, Habits { is_symbolic: true, ..Habits::default() }),
            },
        }
    }

    fn line(&self) -> usize {
        self.rows.max(1)
    }

    #[inline]
    fn time(&self) -> Option<Time> {
        let nanoseconds = match self.femtoseconds {
            NANOSECOND => self.now.into(),
            unit => u128::from(self.now) * unit / NANOSECOND,
        };
        Some(Time::from_nanoseconds(nanoseconds as i128))
    }

    fn recorded(&self) -> Option<&Recorded> {
        Some(&self.recorded)
    }
}
