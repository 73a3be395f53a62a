//! Checks a counterexample against the model itself, with nothing taken from the search.

use std::hash::Hash;

use certes_base::{Budget, StopReason};
use certes_lasso::Trace;
use certes_mtl_core::{Formula, Truth};

use super::{ErrorOf, HaltOf, RunOf, exits};
use crate::{CheckError, DeadEnds, Fairness, Merging, Model, Run, Sink, Step};

type Replayed<M> = (Trace<<M as Model>::Atom>, RunOf<M>);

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
        && initial.take().is_ok_and(|mut states| states.any(|state| Some(&state) == run.states.first()));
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
    let run = followed(model, run, model.merging() == Merging::Always)?;
    let reached = Vec::from_iter(run.steps().map(|step| really_reached(model, &step)));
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
    if run.loop_start.is_none() {
        let values = |atom: &M::Atom| {
            let positions = run.states.iter().zip(steps().map(Some).chain([None]));
            positions.map(|(state, step)| exits::truth(model, atom, state, step)).collect()
        };
        return Ok((violating_log::<M>(run.states.len(), formula, values)?, run));
    }
    let trace = violating_trace(&run, formula, &model.fairness(), |atom| {
        let values = steps().map(|step| match model.is_about_steps(atom) {
            true => model.holds_on_step(atom, step),
            false => model.holds(atom, step.from),
        });
        values.collect::<Result<_, _>>().ok()
    })?;
    Ok((trace, run))
}

/// The trace of a finite run whose atoms have these `values`, if it violates the formula however it goes on.
fn violating_log<M: Model>(
    length: usize,
    formula: &Formula<M::Atom>,
    values: impl Fn(&M::Atom) -> Result<Vec<Truth>, StopReason>,
) -> Result<Trace<M::Atom>, HaltOf<M>> {
    // A log leaves open even what no future could satisfy, such as `F FALSE`. A loop of unknown values does not.
    for trace in [Trace::log(length), Trace::lasso(length + 1, length)] {
        let mut trace = trace.map_err(CheckError::from)?;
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

/// The trace of a lasso whose atoms have these `values`, if it is fair and violates the formula.
pub(crate) fn violating_trace<A: Clone + Eq + Hash, S, L, R, E>(
    run: &Run<S, L>,
    formula: &Formula<A>,
    fairness: &[Fairness<A>],
    values: impl Fn(&A) -> Option<Vec<bool>>,
) -> Result<Trace<A>, CheckError<R, E>> {
    let rejected = |why: &str| CheckError::Replay(why.into());
    let values = |atom| values(atom).ok_or_else(|| rejected("an atom cannot be evaluated on it"));
    let start = run.loop_start.ok_or_else(|| rejected("it has no loop"))?;
    let recurs = |atom| values(atom).map(|values| values[start..].contains(&true));
    for condition in fairness {
        let is_met = match condition {
            Fairness::Justice(atom) => recurs(atom)?,
            Fairness::Compassion(trigger, response) => !recurs(trigger)? || recurs(response)?,
        };
        if !is_met {
            return Err(rejected("it is not fair"));
        }
    }
    let mut trace = Trace::lasso(run.states.len(), start)?;
    for atom in indexmap::IndexSet::<&A>::from_iter(formula.atoms()) {
        trace = trace.with(atom.clone(), values(atom)?)?;
    }
    match trace.mark(formula)?.verdict() {
        Truth::False => Ok(trace),
        _ => Err(rejected("it does not violate the formula")),
    }
}
