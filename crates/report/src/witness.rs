//! A run of a model, as JSON and as text.

use std::fmt::Write;

use certes_lasso::Trace;
use certes_lasso::mtl::{Atom, Truth};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Text for people shows this many states. The JSON has them all.
const MOST_SHOWN: usize = 60;

/// A run of a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Witness {
    /// The value of each variable in each state.
    pub states: Vec<Map<String, Value>>,
    /// What names the step that leaves each state, where steps have names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Map<String, Value>>,
    /// The state that follows the last, if the run goes on for ever.
    pub loop_start: Option<usize>,
    /// The run as another checker printed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// The run as the model's language writes it, if that has a way of its own.
    #[serde(skip)]
    pub own_text: Option<String>,
}

impl From<&Trace<Atom>> for Witness {
    /// Its states have the values of the atoms alone.
    fn from(trace: &Trace<Atom>) -> Self {
        let cell = |atom: &Atom, time| (atom.to_string(), (trace.value(atom, time) == Truth::True).into());
        let state = |time| trace.atoms().map(|atom| cell(atom, time)).collect();
        let states = (0..trace.length() as u64).map(state).collect();
        Self { states, loop_start: trace.loop_start(), ..Self::default() }
    }
}

fn changes(rows: &[Map<String, Value>], at: usize) -> Vec<String> {
    let before = at.checked_sub(1).and_then(|earlier| rows.get(earlier));
    let changed = rows
        .get(at)
        .into_iter()
        .flatten()
        .filter(|(name, value)| before.and_then(|row| row.get(*name)) != Some(value));
    let text = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name} = {text}"),
        other => format!("{name} = {}", other.to_string().to_uppercase()),
    };
    changed.map(text).collect()
}

impl Witness {
    /// A line for each state, with what changed.
    pub(crate) fn text(&self) -> String {
        if let Some(text) = &self.own_text {
            return text.clone();
        }
        let mut text = String::new();
        for at in 0..self.states.len().min(MOST_SHOWN) {
            let (state, inputs) = (changes(&self.states, at), changes(&self.inputs, at));
            let state = if state.is_empty() { "(no change)".to_owned() } else { state.join(", ") };
            let inputs =
                if inputs.is_empty() { String::new() } else { format!("  [then {}]", inputs.join(", ")) };
            let _ = writeln!(text, "  {at:>3}  {state}{inputs}");
        }
        if self.states.len() > MOST_SHOWN {
            let _ = writeln!(text, "       … {} states in all, which --json lists", self.states.len());
        }
        if let Some(start) = self.loop_start {
            let _ = writeln!(text, "       then back to state {start}, for ever");
        }
        if self.transcript.is_some() {
            text +=
                "  It was checked against the formula. That it is a run of the model rests on the checker.\n";
        }
        text
    }
}
