//! Gathers the wanted values of a recording, whatever its format.

use std::collections::BTreeSet;

use certes_base::{Budget, Progress};
use indexmap::{IndexMap, IndexSet};

use super::messages::{Entry, Messages, Stored};
use crate::file::{Signal, Tally};
use crate::names::same_ignoring_case;
use crate::{Error, Options, Recorded, Time};

/// So many elements of an array are listed. Any other can be asked for.
const LISTED_ELEMENTS: usize = 16;
const MOST_SIGNALS: usize = 4_000_000;
/// The budget is looked at once in so many messages.
const PACE: u64 = 1 << 12;
pub(super) const EVENT: &str = "event";

/// A value as a decoder gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value<'a> {
    Unknown,
    Truth(bool),
    Signed(i64),
    Unsigned(u64),
    Real(f64),
    Text(&'a str),
    /// A number that a table of values has a name for.
    Named(f64, &'a str),
}

/// A signal that is wanted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Column(u32);

/// A topic, a message of a bus, or a wire.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    index: usize,
    /// The event that a message of it came, if that is wanted.
    event: Option<Column>,
}

struct Declared {
    kind: String,
    source: usize,
    is_wanted: bool,
}

pub(crate) struct Builder<'a> {
    pub(super) options: &'a Options,
    budget: &'a Budget,
    /// In lower case. `None` is every signal.
    wanted: Option<BTreeSet<String>>,
    is_listing: bool,
    signals: IndexMap<String, Declared>,
    sources: IndexMap<String, Tally>,
    entries: Vec<Entry>,
    texts: IndexSet<Box<str>>,
    text_bytes: usize,
    /// The time of the present message, and whether it has no entry yet.
    now: u64,
    is_new_row: bool,
    /// The first and the last time, in units.
    span: Option<(u64, u64)>,
    /// When the recorder was started, if the file says so.
    start: Option<u64>,
    latest_of_file: u64,
    /// How long a unit of time is.
    femtoseconds: u128,
    messages: u64,
    losses: Vec<u64>,
    cuts: Vec<(String, u64)>,
    has_only_changes: bool,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(options: &'a Options, budget: &'a Budget) -> Self {
        let paired = options.variables.iter().flatten().map(|(_, signal)| signal.to_lowercase());
        Self {
            options,
            budget,
            wanted: options.all_names().map(|names| names.map(str::to_owned).chain(paired).collect()),
            is_listing: false,
            signals: IndexMap::new(),
            sources: IndexMap::new(),
            entries: Vec::new(),
            texts: IndexSet::new(),
            text_bytes: 0,
            now: 0,
            is_new_row: true,
            span: None,
            start: None,
            latest_of_file: 0,
            femtoseconds: 1_000_000,
            messages: 0,
            losses: Vec::new(),
            cuts: Vec::new(),
            has_only_changes: false,
        }
    }

    /// One that keeps no value, and counts the messages of every source.
    pub(crate) fn for_listing(options: &'a Options, budget: &'a Budget) -> Self {
        Self { wanted: Some(BTreeSet::new()), is_listing: true, ..Self::new(options, budget) }
    }

    pub(super) fn is_listing(&self) -> bool {
        self.is_listing
    }

    /// Says that times count units of this length, and not nanoseconds.
    pub(super) fn count_in(&mut self, femtoseconds: u128) {
        self.femtoseconds = femtoseconds;
    }

    /// Says that a value is written only when it changes.
    pub(super) fn expect_only_changes(&mut self) {
        self.has_only_changes = true;
    }

    /// A source whose name is the event that a message of it came.
    pub(super) fn source(&mut self, name: &str) -> Result<Source, Error> {
        let source = self.silent_source(name);
        Ok(Source { event: self.declare(source, name, EVENT)?, ..source })
    }

    /// A source that is no event.
    pub(super) fn silent_source(&mut self, name: &str) -> Source {
        let entry = self.sources.entry(name.to_owned());
        let index = entry.index();
        entry.or_default();
        Source { index, event: None }
    }

    /// Lists a signal, and gives its column if its values are wanted.
    pub(super) fn declare(
        &mut self,
        source: Source,
        name: &str,
        kind: &str,
    ) -> Result<Option<Column>, Error> {
        if self.signals.len() >= MOST_SIGNALS {
            return Err(Error::recording(format!("it has more than the limit of {MOST_SIGNALS} signals")));
        }
        let is_wanted = self.wants(name) && (kind != EVENT || self.options.variables.is_none());
        let entry = self.signals.entry(name.to_owned());
        let column = Column(entry.index() as u32);
        entry.or_insert_with(|| Declared { kind: kind.to_owned(), source: source.index, is_wanted });
        Ok(is_wanted.then_some(column))
    }

    pub(super) fn wants(&self, name: &str) -> bool {
        let Some(wanted) = &self.wanted else { return true };
        let name = name.to_lowercase();
        wanted.contains(&name)
            || self.options.variables.is_some() && endings(&name).any(|end| wanted.contains(end))
    }

    /// What follows `prefix` in each wanted name that starts with it, in lower case.
    pub(super) fn wanted_after(&self, prefix: &str) -> Vec<String> {
        let prefix = prefix.to_lowercase();
        let from_prefix = self.wanted.iter().flat_map(|wanted| wanted.range(prefix.clone()..));
        from_prefix.map_while(|name| Some(name.strip_prefix(&prefix)?.to_owned())).collect()
    }

    /// The elements of an array that are wanted by their own names.
    pub(super) fn wanted_elements(&self, array: &str) -> Vec<usize> {
        let rests = self.wanted_after(&format!("{array}["));
        rests.iter().filter_map(|rest| rest.split_once(']')?.0.parse().ok()).collect()
    }

    /// The elements of an array to declare: the first few, and those that are wanted.
    pub(super) fn elements(&self, array: &str, length: Option<usize>) -> BTreeSet<usize> {
        let listed = 0..length.unwrap_or(1).min(LISTED_ELEMENTS);
        let all = listed.chain(self.wanted_elements(array));
        all.filter(|&index| length.is_none_or(|length| index < length)).collect()
    }

    /// Starts on a message, whose values follow.
    #[inline]
    pub(super) fn message(&mut self, source: Source, time: u64) -> Result<(), Error> {
        self.reach(time);
        self.now = time;
        self.is_new_row = true;
        self.also_from(source);
        self.pace()
    }

    /// Says that the present message is one of this source too.
    #[inline]
    pub(super) fn also_from(&mut self, source: Source) {
        if self.is_listing {
            self.sources[source.index].see(self.now as f64 * self.femtoseconds as f64 / 1e15);
        }
        if let Some(event) = source.event {
            self.put(event, Value::Truth(true));
        }
    }

    /// Checks the budget now and then.
    #[inline]
    pub(super) fn pace(&mut self) -> Result<(), Error> {
        self.messages += 1;
        if self.messages.is_multiple_of(PACE) {
            self.budget.check()?;
            // Sorting takes half as much again.
            self.budget.check_memory(size_of_val(&self.entries[..]) * 3 / 2 + self.text_bytes)?;
            self.budget.report(Progress::new("messages read", self.messages));
        }
        Ok(())
    }

    /// Says when the recorder was started. Only a wanted message can then make the run begin earlier.
    pub(super) fn start_at(&mut self, time: u64) {
        self.start = Some(time);
        self.reach(time);
    }

    pub(super) fn latest(&self) -> u64 {
        self.latest_of_file
    }

    /// Says that the recording covers this time.
    #[inline]
    pub(super) fn reach(&mut self, time: u64) {
        let (first, last) = self.span.unwrap_or((time, time));
        self.span = Some((first.min(time), last.max(time)));
        self.latest_of_file = self.latest_of_file.max(time);
    }

    #[inline]
    pub(super) fn put(&mut self, column: Column, value: Value<'_>) {
        let value = match value {
            Value::Unknown => Stored::Unknown,
            Value::Truth(truth) => Stored::Truth(truth),
            Value::Signed(number) => Stored::Signed(number),
            Value::Unsigned(number) => Stored::Unsigned(number),
            Value::Real(number) => Stored::Real(number),
            Value::Text(text) => Stored::Text(self.intern(text)),
            Value::Named(number, name) => Stored::Named(number, self.intern(name)),
        };
        let starts_row = std::mem::take(&mut self.is_new_row);
        self.entries.push(Entry { time: self.now, column: column.0, starts_row, value });
    }

    fn intern(&mut self, text: &str) -> u32 {
        let known = self.texts.get_index_of(text);
        known.unwrap_or_else(|| {
            self.text_bytes += text.len() + 48;
            self.texts.insert_full(text.into()).0
        }) as u32
    }

    /// Says that messages were lost after the latest one.
    pub(super) fn lose(&mut self) {
        self.losses.push(self.latest_of_file);
    }

    pub(super) fn end_file(&mut self, name: String, is_cut_off: bool) {
        let latest = std::mem::take(&mut self.latest_of_file);
        if is_cut_off {
            self.cuts.push((name, latest));
            // Another file may follow, and what lies between the two is not known.
            self.losses.push(latest);
        }
    }

    pub(crate) fn signals(&self) -> Vec<Signal> {
        self.signals.iter().map(|(name, own)| self.sources[own.source].signal(name, &own.kind)).collect()
    }

    pub(crate) fn finish(mut self) -> Result<Messages, Error> {
        let (first, last) = self.span.ok_or(Error::Empty)?;
        let span = (self.start.unwrap_or(first), last);
        // It is stable, so the entries of a message stay together.
        self.entries.sort_by_key(|entry| entry.time);
        self.losses.sort_unstable();
        let time =
            |units: u64| Time::from_nanoseconds((u128::from(units) * self.femtoseconds / 1_000_000) as i128);
        let is_event = |&column: &usize| self.signals[column].is_wanted && self.signals[column].kind == EVENT;
        let recorded = Recorded {
            events: (0..self.signals.len()).filter(is_event).collect(),
            has_only_changes: self.has_only_changes,
            losses: self.losses.iter().copied().map(time).collect(),
            cuts: self.cuts.iter().map(|(name, latest)| (name.clone(), time(*latest))).collect(),
            fractions: None,
        };
        let variables = self.options.variables.as_deref().map(|paired| self.variables(paired)).transpose()?;
        let columns = self.signals.into_keys().collect();
        let messages = Messages::new(columns, self.entries, self.texts, span, self.femtoseconds, recorded);
        Ok(variables.into_iter().fold(messages, Messages::into_states))
    }

    /// Each variable of a model that some signal stands for, with that signal's column.
    fn variables(&self, paired: &[(String, String)]) -> Result<Vec<(String, usize)>, Error> {
        let mut found = Vec::new();
        for (variable, signal) in paired {
            let column = self.signals.keys().position(|name| same_ignoring_case(name, signal));
            let column = column.ok_or_else(|| Error::recording(format!("it has no signal `{signal}`")))?;
            found.push((variable.clone(), column));
        }
        let wanted = self.signals.iter().enumerate().filter(|(_, (_, own))| own.is_wanted);
        for (column, (name, _)) in wanted {
            let Some(variable) = endings(name).find(|ending| self.options.asks_for(ending)) else { continue };
            if found[..paired.len()]
                .iter()
                .any(|(own, at)| *at == column || same_ignoring_case(own, variable))
            {
                continue;
            }
            if let Some(&(_, other)) = found.iter().find(|(own, _)| same_ignoring_case(own, variable)) {
                let other = self.signals.get_index(other).map_or("", |(name, _)| name);
                return Err(Error::recording(format!(
                    "both `{other}` and `{name}` could be `{variable}`: say which"
                )));
            }
            found.push((variable.to_owned(), column));
        }
        Ok(found)
    }
}

/// The name and each of its last parts, longest first. The only field of a plain ROS message is called `data`.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    let stems = [name].into_iter().chain(name.strip_suffix(".data"));
    stems.flat_map(|stem| {
        [stem].into_iter().chain(stem.match_indices(['.', '/']).map(|(at, _)| &stem[at + 1..]))
    })
}
