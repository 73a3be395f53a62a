//! Runs as people and programs read them.

use std::fmt;

use certes_model_check::{Run, Step};

use crate::eval::Evaluator;
use crate::value::{Buffer, Heap, Value};
use crate::{Action, Model, State};

/// Text for people shows this many states.
const MOST_SHOWN: usize = 100;

/// A run with its values spelt out. It displays as the action of each step and what that step changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The variables in each state, or the fields of the configuration's `ALIAS`.
    pub states: Vec<Vec<Reading>>,
    /// The action that leaves each state, with its arguments, or `None` where the state stutters.
    /// The last state of a finite run has no entry.
    pub actions: Vec<Option<String>>,
    /// The position that follows the last, or `None` for a finite run.
    pub loop_start: Option<usize>,
}

/// A variable's value in one state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// The variable.
    pub name: String,
    /// The value in TLA+.
    pub text: String,
    /// The value as a log would have it: sets and sequences are arrays, other functions are objects, and
    /// model values are strings.
    pub json: serde_json::Value,
}

impl Reading {
    pub(crate) fn new(heap: &Heap, name: String, value: Value) -> Self {
        Self { name, text: heap.show(value), json: heap.json(value) }
    }
}

impl Model<'_> {
    /// Spells out a run of this model. The trace is empty if the run is not one that this model can read, as that
    /// of another instance.
    pub fn trace(&self, run: &Run<State, Action>) -> Trace {
        let is_known = |action: Action| (action.0 as usize) < self.instance.program.labels.len();
        let action_of =
            |step: &Step<'_, State, Action>| step.label.copied().filter(|&each| each != Action::REPEAT);
        if !run.states().iter().all(|state| self.layout.owns(state))
            || !run.steps().filter_map(|step| action_of(&step)).all(is_known)
        {
            return Trace::default();
        }
        let mut targets = run.steps().map(|step| step.to);
        Trace {
            states: run
                .states()
                .iter()
                .map(|state| self.readings(state, targets.next().unwrap_or(state)))
                .collect(),
            actions: run
                .steps()
                .map(|step| action_of(&step).map(|action| self.action(step.from, action, step.to)))
                .collect(),
            loop_start: run.loop_start(),
        }
    }

    pub(crate) fn readings(&self, state: &State, next: &State) -> Vec<Reading> {
        let program = &self.instance.program;
        let alias = self.instance.plan.alias.and_then(|alias| {
            let value = self.instance.evaluate(|evaluator| {
                self.layout.load(evaluator, 0, state);
                self.layout.load(evaluator, 1, next);
                evaluator.value(alias)
            });
            program.heap.pairs(value.ok()?)
        });
        if let Some(fields) = alias {
            return fields
                .map(|(key, value)| Reading::new(&program.heap, program.heap.key_text(key), value))
                .collect();
        }
        let mut values = Buffer::from_elem(Value::UNSET, program.width);
        self.layout.unpack(&program.heap, state, &mut values);
        program
            .variables
            .iter()
            .zip(values)
            .map(|(name, value)| Reading::new(&program.heap, name.clone(), value))
            .collect()
    }

    /// A search does not keep an action's arguments, so they are found by taking the step again.
    pub(crate) fn action(&self, from: &State, action: Action, to: &State) -> String {
        let program = &self.instance.program;
        // Steps are taken without their history.
        let to = self.layout.with_history(*to, Value::UNSET.bits());
        let retake = |evaluator: &mut Evaluator<'_>| {
            let mut steps = Vec::new();
            evaluator.scratch.arguments = Some(Vec::new());
            let found = self.steps(evaluator, Some(from), |action, state| steps.push((action, state)));
            let arguments = evaluator.scratch.arguments.take().unwrap_or_default();
            found.map(|()| steps.into_iter().zip(arguments).find(|(step, _)| *step == (action, to)))
        };
        let name = &program.labels[action.0 as usize].name.text;
        match self.instance.evaluate(retake) {
            Ok(Some((_, arguments))) if !arguments.is_empty() => {
                format!(
                    "{name}({})",
                    Vec::from_iter(arguments.into_iter().map(|value| program.heap.brief(value))).join(", ")
                )
            }
            _ => name.clone(),
        }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = |at: usize| self.actions.get(at).and_then(Option::as_deref).unwrap_or("(stutters)");
        let hidden = MOST_SHOWN / 2..self.states.len().saturating_sub(MOST_SHOWN / 2);
        for (at, state) in self.states.iter().enumerate() {
            if hidden.contains(&at) {
                if at == hidden.start {
                    writeln!(f, "       … {} states are left out", hidden.len())?;
                }
                continue;
            }
            let before = at.checked_sub(1);
            writeln!(f, "  {at:>3}  {}", before.map_or("(initial)", action))?;
            let before = before.filter(|before| !hidden.contains(before)).map(|before| &self.states[before]);
            for (position, reading) in state.iter().enumerate() {
                if before.and_then(|before| before.get(position)) != Some(reading) {
                    writeln!(f, "         {} = {}", reading.name, reading.text)?;
                }
            }
        }
        match (self.loop_start, self.actions.last()) {
            (Some(start), Some(None)) if start + 1 == self.states.len() => {
                writeln!(f, "       then it stutters for ever")
            }
            (Some(start), _) => writeln!(
                f,
                "       then {} leads back to state {start}, for ever",
                action(self.states.len() - 1)
            ),
            (None, _) => Ok(()),
        }
    }
}
