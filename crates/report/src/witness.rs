//! A run of a model, as JSON and as text.

use std::collections::BTreeSet;
use std::fmt::Write;

use certes_lasso::Trace;
use certes_lasso::mtl::{Atom, Formula, Truth};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Text for people shows this many states or stretches. The JSON has them all.
const MOST_SHOWN: usize = 60;
/// A longer run is not listed state by state, if it has stretches.
const MOST_LISTED: u64 = 1000;
/// A run is only given in stretches if one is this long.
const LONG_STRETCH: u64 = 8;

type State = Map<String, Value>;

/// A run of a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Witness {
    /// The value of each variable in each state. A long run may have only its [`stretches`](Self::stretches).
    #[serde(default)]
    pub states: Vec<State>,
    /// What names the step that leaves each state, where steps have names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<State>,
    /// The whole run in stretches, if that makes it shorter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stretches: Vec<Stretch>,
    /// The state that follows the last, if the run goes on for ever.
    pub loop_start: Option<usize>,
    /// Whether the model has its own clock, and no time passes in the loop.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub time_stops: bool,
    /// Where no state need repeat: the state from which the formula's atoms go round for ever. That they can was shown
    /// by a solver, and not by replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recurs_from: Option<usize>,
    /// The run as another checker printed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// The run as the model's language writes it, if that has a way of its own.
    #[serde(skip)]
    pub own_text: Option<String>,
}

/// Consecutive states that differ only in numbers which count by a fixed amount.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stretch {
    /// The position of the first.
    pub start: u64,
    /// How many there are.
    pub length: u64,
    /// The first.
    pub state: State,
    /// The variables that count.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub counts: IndexMap<String, Counting>,
    /// What names each step that leaves one of them.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub inputs: State,
}

/// How a variable changes within a [`Stretch`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counting {
    /// Its change in one step.
    pub by: i64,
    /// Its value in the last state.
    pub to: Value,
}

/// One state or one stretch of a witness, whichever way that is kept.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub(crate) start: u64,
    pub(crate) length: u64,
    pub(crate) state: &'a State,
    pub(crate) inputs: Option<&'a State>,
    counts: Option<&'a IndexMap<String, Counting>>,
}

impl<'a> Part<'a> {
    pub(crate) fn counting(&self, name: &str) -> Option<&'a Counting> {
        self.counts?.get(name)
    }

    pub(crate) fn last_value(&self, name: &str) -> Option<&'a Value> {
        self.counting(name).map(|counting| &counting.to).or(self.state.get(name))
    }

    /// The variables whose values in its first state are new.
    pub(crate) fn changes(self, before: Option<Self>) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.state
            .iter()
            .filter(move |(name, value)| before.and_then(|part| part.last_value(name)) != Some(value))
    }

    /// What follows its first state, if anything does.
    pub(crate) fn sequel(&self) -> Option<String> {
        let counting = self.counts.into_iter().flatten().map(|(name, Counting { by, to })| {
            let way = if *by > 0 { "up" } else { "down" };
            let by =
                if by.unsigned_abs() == 1 { String::new() } else { format!(" by {}", by.unsigned_abs()) };
            format!("{name} counts {way}{by} to {}", spelt(to))
        });
        let counting = Vec::from_iter(counting).join(", ");
        let counting = if counting.is_empty() { "nothing changes" } else { &counting };
        match self.length {
            ..2 => None,
            2 => Some(format!("for 1 step {counting}")),
            length => Some(format!("for {} steps {counting}", length - 1)),
        }
    }
}

impl From<&Trace<Atom>> for Witness {
    /// Its states have the values of the atoms alone.
    fn from(trace: &Trace<Atom>) -> Self {
        let cell = |atom: &Atom, time| (atom.to_string(), (trace.value(atom, time) == Truth::True).into());
        let state = |time| trace.atoms().map(|atom| cell(atom, time)).collect();
        let length = trace.length() as u64;
        let mut cuts =
            BTreeSet::from_iter([0, length].into_iter().chain(trace.loop_start().map(|at| at as u64)));
        for formula in trace.atoms().cloned().map(Formula::atom) {
            if let Ok(marking) = trace.mark(&formula) {
                cuts.extend(marking.stretches(formula.root(), 0..length).map(|(times, _)| times.start));
            }
        }
        let stretch = |(&start, &end): (&u64, &u64)| Stretch {
            start,
            length: end - start,
            state: state(start),
            ..Stretch::default()
        };
        let stretches = cuts.iter().zip(cuts.iter().skip(1)).map(stretch).collect();
        Self::in_stretches(stretches, trace.loop_start(), || ((0..length).map(state).collect(), Vec::new()))
    }
}

/// A value as models write it.
pub(crate) fn spelt(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string().to_uppercase(),
    }
}

pub(crate) fn listed<'a>(values: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
    Vec::from_iter(values.into_iter().map(|(name, value)| format!("{name} = {}", spelt(value)))).join(", ")
}

impl Witness {
    /// A run of these stretches. `list` gives its states and inputs one by one, and is not called if they are
    /// too many. A run that is short, or whose stretches all are, keeps only that list.
    pub fn in_stretches(
        mut stretches: Vec<Stretch>,
        loop_start: Option<usize>,
        list: impl FnOnce() -> (Vec<State>, Vec<State>),
    ) -> Self {
        let length: u64 = stretches.iter().map(|stretch| stretch.length).sum();
        if length <= MOST_SHOWN as u64 || stretches.iter().all(|stretch| stretch.length < LONG_STRETCH) {
            stretches.clear();
        }
        let (states, inputs) =
            if stretches.is_empty() || length <= MOST_LISTED { list() } else { Default::default() };
        Self { states, inputs, stretches, loop_start, ..Self::default() }
    }

    /// The number of its states.
    pub fn length(&self) -> u64 {
        self.stretches.last().map_or(self.states.len() as u64, |last| last.start.saturating_add(last.length))
    }

    /// Its stretches, or if it has none its states.
    pub(crate) fn parts(&self) -> Vec<Part<'_>> {
        if self.stretches.is_empty() {
            let single = |(at, state)| Part {
                start: at as u64,
                length: 1,
                state,
                inputs: self.inputs.get(at),
                counts: None,
            };
            return self.states.iter().enumerate().map(single).collect();
        }
        let parts = self.stretches.iter().map(|Stretch { start, length, state, counts, inputs }| Part {
            start: *start,
            length: (*length).max(1),
            state,
            inputs: Some(inputs).filter(|inputs| !inputs.is_empty()),
            counts: Some(counts),
        });
        parts.collect()
    }

    /// A line for each state, with what changed, and one more for the rest of a stretch.
    pub(crate) fn text(&self) -> String {
        let mut text = self.own_text.clone().unwrap_or_else(|| self.lines());
        if self.time_stops {
            text += "       Time stops there: none passes in the loop.\n";
        }
        if let Some(start) = self.recurs_from {
            let _ = writeln!(text, "       then as from state {start} for ever, perhaps with other numbers.");
            text += "  These steps were replayed. That they can be repeated rests on the solver.\n";
        }
        if self.transcript.is_some() {
            text +=
                "  It was checked against the formula. That it is a run of the model rests on the checker.\n";
        }
        text
    }

    fn lines(&self) -> String {
        let parts = self.parts();
        let shown = &parts[..parts.len().min(MOST_SHOWN)];
        let width = shown.last().map_or(0, |last| last.start.to_string().len()).max(3);
        let mut text = String::new();
        let mut before: Option<Part<'_>> = None;
        for &part in shown {
            let state = listed(part.changes(before));
            let state = if state.is_empty() { "(no change)" } else { &state };
            let earlier = before.and_then(|before| before.inputs);
            let is_new =
                |&(name, value): &(&String, &Value)| earlier.and_then(|all| all.get(name)) != Some(value);
            let inputs = listed(part.inputs.into_iter().flatten().filter(is_new));
            let inputs = if inputs.is_empty() { inputs } else { format!("  [then {inputs}]") };
            let _ = writeln!(text, "  {:>width$}  {state}{inputs}", part.start);
            if let Some(sequel) = part.sequel() {
                let _ = writeln!(text, "  {:width$}  {sequel}", "");
            }
            before = Some(part);
        }
        if parts.len() > MOST_SHOWN {
            let _ = writeln!(text, "  {:width$}  … {} states in all, which --json lists", "", self.length());
        }
        if let Some(start) = self.loop_start {
            let _ = writeln!(text, "  {:width$}  then back to state {start}, for ever", "");
        }
        text
    }
}
