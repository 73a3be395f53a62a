//! Where the time of a model's longest wait goes.

use std::cmp::Reverse;
use std::ops::Range;

use certes_lasso::mtl::{Atom, Context, Direction, Interval};
use certes_lasso::{Outcome, Trace};
use certes_report::{Moved, Phase, Witness};
use serde_json::{Map, Value};

/// A report lists so many phases, the largest.
const MOST_PHASES: usize = 1000;
/// A shorter wait is plain from its run.
const SHORTEST_WAIT: u64 = 8;
/// A short loop is followed for this many steps at most.
const MOST_STEPS: u64 = 1 << 16;

/// The steps of the wait that needs the weakened deadline.
pub(crate) fn longest_wait(
    context: &Context<Atom>,
    outcome: &Outcome,
    trace: &Trace<Atom>,
) -> Option<Range<u64>> {
    let &Outcome::Weakened(achieved) = outcome else { return None };
    if context.direction() != Direction::Extend || achieved.upper()? < SHORTEST_WAIT {
        return None;
    }
    let moved =
        Moved { context: context.clone(), achieved: Some(achieved), refuted: outcome.refuted(context)? };
    let step = moved.deciding_step(trace)?;
    let window = trace.window(context.operator(), achieved, step);
    if context.operator().is_past() {
        return Some(window.start..step);
    }
    // Steps that take no time are no part of it.
    let last = Interval::new(achieved.upper()?, achieved.upper()?).ok()?;
    Some(step..trace.window(context.operator(), last, step).start).filter(|wait| wait.end < u64::MAX)
}

/// Largest first. One phase with no timer says nothing.
pub(crate) fn ranked(mut phases: Vec<Phase>) -> Vec<Phase> {
    phases.retain(|phase| phase.length > 0);
    if matches!(phases[..], [Phase { timer: None, .. }]) {
        phases.clear();
    }
    phases.sort_by_key(|phase| Reverse(phase.length));
    phases.truncate(MOST_PHASES);
    phases
}

/// Where nothing is known of timers, a phase lasts while the variables that hold no number keep their values.
pub(crate) fn phases_by_state(witness: &Witness, trace: &Trace<Atom>, steps: Range<u64>) -> Vec<Phase> {
    fn has_number(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(has_number),
            Value::Object(fields) => fields.values().any(has_number),
            other => other.is_number(),
        }
    }
    let length = witness.states.len() as u64;
    if length == 0 || steps.end - steps.start > MOST_STEPS.max(length) {
        return Vec::new();
    }
    let mut phases = Vec::<Phase>::new();
    for step in steps {
        let position = match witness.loop_start.map(|start| start as u64) {
            Some(start) if step >= length => start + (step - start) % (length - start),
            _ => step.min(length - 1),
        };
        let modes = witness.states[position as usize].iter().filter(|(_, value)| !has_number(value));
        let state = Map::from_iter(modes.map(|(name, value)| (name.clone(), value.clone())));
        let length = trace.time_at(step + 1) - trace.time_at(step);
        match phases.last_mut() {
            Some(last) if last.state == state => last.length += length,
            _ => phases.push(Phase { start: step, length, state, ..Phase::default() }),
        }
    }
    phases
}
