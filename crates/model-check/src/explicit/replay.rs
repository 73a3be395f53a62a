//! Checks a counterexample against the model itself, with nothing taken from the search.

use std::hash::Hash;

use certes_base::{Budget, StopReason};
use certes_lasso::Trace;
use certes_mtl_core::{Formula, Truth};

use super::{ErrorOf, HaltOf, RunOf, exits};
use crate::{CheckError, DeadEnds, Fairness, Merging, Model, Run, Sink, Step};

type Replayed<M> = (Trace<<M as Model>::Atom>, RunOf<M>);
type Retimed<M> = (RunOf<M>, Vec<Option<<M as Model>::State>>);

/// The run, if it starts in an initial state and takes only steps of the model.
pub(super) fn finite<M: Model>(model: &M, run: RunOf<M>) -> Result<RunOf<M>, ErrorOf<M>> {
    followed(model, run, false)
}

/// As [`finite`], but a run that `is_merged` need only be one up to the merging of states.
fn followed<M: Model>(model: &M, run: RunOf<M>, is_merged: bool) -> Result<RunOf<M>, ErrorOf<M>> {
    let unlimited = Budget::unlimited();
    let is_same = |a: &M::State, b: &M::State| a == b || (is_merged && are_merged(model, a, b));
    let (mut initial, mut successors) = (Sink::new(&unlimited), Sink::new(&unlimited));
    let starts = model.initial(&mut initial).is_ok()
        && initial.take().is_ok_and(|mut states| states.any(|state| Some(&state) == run.states().first()));
    let follows = run.steps().all(|step| {
        model.successors(step.from, &mut successors).is_ok()
            && successors.take().is_ok_and(|mut offered| match step.label {
                Some(label) => offered.any(|offer| offer.0 == *label && is_same(&offer.1, step.to)),
                None => {
                    let repeats = offered.len() == 0 && model.dead_ends() == DeadEnds::Repeat;
                    step.from == step.to && (repeats || model.stutters())
                }
            })
    });
    if starts && follows { Ok(run) } else { Err(CheckError::Replay("it is not a run of the model".into())) }
}

fn are_merged<M: Model>(model: &M, a: &M::State, b: &M::State) -> bool {
    model.representative(a).is_ok_and(|a| model.representative(b).is_ok_and(|b| a == b))
}

/// Where a step leads, if that state may have been merged into the next one of the run.
fn really_reached<M: Model>(model: &M, step: &Step<'_, M::State, M::Label>) -> Option<M::State> {
    let label = step.label.filter(|_| model.merging() == Merging::Always)?;
    let mut successors = Sink::new(&Budget::unlimited());
    model.successors(step.from, &mut successors).ok()?;
    let offers = successors.take().ok()?.filter(|(own, to)| own == label && are_merged(model, to, step.to));
    offers.map(|(_, to)| to).min_by_key(|to| (to == step.from, to != step.to))
}

/// The atoms' values along a run of the model, if it is a fair lasso that violates the formula, or a finite run
/// that does however it goes on.
pub(super) fn violation<M: Model>(
    model: &M,
    run: RunOf<M>,
    formula: &Formula<M::Atom>,
) -> Result<Replayed<M>, HaltOf<M>> {
    let (run, reached) = if model.has_clock() {
        retimed(model, &run)?
    } else {
        let run = followed(model, run, model.merging() == Merging::Always)?;
        let reached = Vec::from_iter(run.steps().map(|step| really_reached(model, &step)));
        (run, reached)
    };
    for (step, reached) in run.steps().zip(&reached) {
        let Some(reached) = reached.as_ref().filter(|reached| *reached != step.to) else { continue };
        let differs = |atom| model.holds(atom, reached).ok() != model.holds(atom, step.to).ok();
        if formula.atoms().filter(|atom| !model.is_about_steps(atom)).any(differs) {
            return Err(
                CheckError::Replay("it merges two states that the property tells apart".into()).into()
            );
        }
    }
    let steps =
        || run.steps().zip(&reached).map(|(step, to)| Step { to: to.as_ref().unwrap_or(step.to), ..step });
    let Some(loop_start) = run.loop_start else {
        let values = |atom: &M::Atom| {
            let positions = run.states().iter().zip(steps().map(Some).chain([None]));
            positions.map(|(state, step)| exits::truth(model, atom, state, step)).collect()
        };
        return Ok((violating_log::<M>(&run, formula, values)?, run));
    };
    let mut trace = Trace::lasso(run.states().len(), loop_start).map_err(CheckError::from)?;
    if let Some(durations) = run.durations() {
        trace = trace.with_durations(durations.iter().copied()).map_err(CheckError::from)?;
    }
    let trace = violating_trace(trace, formula, &model.fairness(), |atom| {
        let mut signal = Signal::default();
        for step in steps() {
            let holds = if model.is_about_steps(atom) {
                model.holds_on_step(atom, step)
            } else {
                model.holds(atom, step.from)
            };
            signal.push(1, holds.ok()?);
        }
        Some(signal)
    })?;
    Ok((trace, run))
}

/// Takes a run's steps again from its first state, so that it has the times which the search merged away. With it
/// comes where each step really leads, if that is not the run's next state: a loop closes at a later time.
fn retimed<M: Model>(model: &M, run: &RunOf<M>) -> Result<Retimed<M>, ErrorOf<M>> {
    let lost = || CheckError::Replay("it is not a run of the model".into());
    let first = run.states().first().ok_or_else(lost)?;
    let mut states = finite(model, Run::new(vec![first.clone()], Vec::new(), None))?.states().to_vec();
    let mut labels = Vec::new();
    let mut successors = Sink::new(&Budget::unlimited());
    for (step, &duration) in run.steps().zip(run.durations().ok_or_else(lost)?) {
        let from = states[states.len() - 1].clone();
        model.successors(&from, &mut successors).map_err(|_| lost())?;
        let offers = successors.take().map_err(|_| lost())?;
        let repeats = model.stutters() || offers.len() == 0 && model.dead_ends() == DeadEnds::Repeat;
        let offers = offers.map(|(label, to)| (Some(label), to)).chain(repeats.then(|| (None, from.clone())));
        let fitting = offers.filter(|(label, to)| {
            let is_same =
                to == step.to || model.merging() == Merging::Always && are_merged(model, to, step.to);
            is_same
                && super::duration(model, Step::new(&from, label.as_ref(), to))
                    .is_ok_and(|own| own == duration)
        });
        // A label may mention the time, so an equal one is only preferred.
        let (label, to) = fitting.min_by_key(|(label, _)| label.as_ref() != step.label).ok_or_else(lost)?;
        labels.push(label);
        states.push(to);
    }
    let mut reached = vec![None; labels.len()];
    if let (Some(last), Some(_)) = (reached.last_mut(), run.loop_start) {
        *last = states.pop();
    }
    let mut retimed = Run::new(states, labels, run.loop_start);
    retimed.durations.clone_from(&run.durations);
    Ok((retimed, reached))
}

/// The trace of a finite run whose atoms have these `values`, if it violates the formula however it goes on.
fn violating_log<M: Model>(
    run: &RunOf<M>,
    formula: &Formula<M::Atom>,
    values: impl Fn(&M::Atom) -> Result<Vec<Truth>, StopReason>,
) -> Result<Trace<M::Atom>, HaltOf<M>> {
    let length = run.states().len();
    // A log leaves open even what no future could satisfy, such as `F FALSE`. A loop of unknown values does not.
    for trace in [Trace::log(length), Trace::lasso(length + 1, length)] {
        let mut trace = trace.map_err(CheckError::from)?;
        if let Some(durations) = run.durations() {
            // What follows the run may come at once, and time then goes on.
            let beyond = trace.loop_start().map(|_| [0, 1]).into_iter().flatten();
            trace =
                trace.with_durations(durations.iter().copied().chain(beyond)).map_err(CheckError::from)?;
        }
        for atom in indexmap::IndexSet::<&M::Atom>::from_iter(formula.atoms()) {
            let values = values(atom)?.into_iter().chain([Truth::Unknown]).take(trace.length());
            trace = trace.with(atom.clone(), values).map_err(CheckError::from)?;
        }
        if trace.mark(formula).map_err(CheckError::from)?.verdict() == Truth::False {
            return Ok(trace);
        }
    }
    Err(CheckError::Replay("it does not violate the formula".into()).into())
}

/// An atom's values along a run: each value with the number of positions that have it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signal(Vec<(u64, bool)>);

impl Signal {
    pub(crate) fn push(&mut self, count: u64, value: bool) {
        match self.0.last_mut() {
            Some((known, last)) if *last == value => *known += count,
            _ => self.0.push((count, value)),
        }
    }

    /// Whether it is true at one of its last `count` positions.
    fn holds_within_last(&self, count: u64) -> bool {
        match self.0[..] {
            [.., (_, true)] => true,
            [.., _, (falses, false)] => falses < count,
            _ => false,
        }
    }
}

/// A lasso with the `signal` of each atom added, if it is fair and violates the formula.
pub(crate) fn violating_trace<A: Clone + Eq + Hash, R, E>(
    mut trace: Trace<A>,
    formula: &Formula<A>,
    fairness: &[Fairness<A>],
    signal: impl Fn(&A) -> Option<Signal>,
) -> Result<Trace<A>, CheckError<R, E>> {
    let rejected = |why: &str| CheckError::Replay(why.into());
    let signal = |atom| signal(atom).ok_or_else(|| rejected("an atom cannot be evaluated on it"));
    let period = trace.length() - trace.loop_start().ok_or_else(|| rejected("it has no loop"))?;
    let recurs = |atom| signal(atom).map(|signal| signal.holds_within_last(period as u64));
    for condition in fairness {
        let is_met = match condition {
            Fairness::Justice(atom) => recurs(atom)?,
            Fairness::Compassion(trigger, response) => !recurs(trigger)? || recurs(response)?,
        };
        if !is_met {
            return Err(rejected("it is not fair"));
        }
    }
    for atom in indexmap::IndexSet::<&A>::from_iter(formula.atoms()) {
        trace = trace.with_stretches(atom.clone(), signal(atom)?.0)?;
    }
    match trace.mark(formula)?.verdict() {
        Truth::False => Ok(trace),
        _ => Err(rejected("it does not violate the formula")),
    }
}
