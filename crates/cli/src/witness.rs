//! A run of a model, as JSON and as text.

use std::fmt::Write;

use certes_model_check::system::{self, SystemRun, Valuation};
use serde::Serialize;
use serde_json::{Map, Value};

/// Text for people shows this many states. The JSON has them all.
const MOST_SHOWN: usize = 60;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Witness {
    pub(crate) states: Vec<Map<String, Value>>,
    /// What names the step that leaves each state, where steps have names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) inputs: Vec<Map<String, Value>>,
    pub(crate) loop_start: Option<usize>,
    /// The run as another checker printed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) transcript: Option<String>,
    /// The text for people, where the model's language has its own way to write values.
    #[serde(skip)]
    pub(crate) own_text: Option<String>,
}

fn values(valuation: &Valuation) -> Map<String, Value> {
    let json = |value: &system::Value| match value {
        system::Value::Bool(value) => Value::from(*value),
        system::Value::Int(integer) if integer.bits() <= 53 => i64::try_from(integer).ok().into(),
        other => other.to_string().into(),
    };
    valuation.iter().map(|(name, value)| (name.to_owned(), json(value))).collect()
}

impl From<&SystemRun> for Witness {
    fn from(run: &SystemRun) -> Self {
        let inputs =
            run.steps().filter_map(|step| step.label).map(values).filter(|inputs| !inputs.is_empty());
        Self {
            states: run.states().iter().map(values).collect(),
            inputs: inputs.collect(),
            loop_start: run.loop_start(),
            ..Self::default()
        }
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
        text
    }
}
