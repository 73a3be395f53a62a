//! Shows that a finite run can go on for ever, where no state need repeat.
//!
//! A set is *recurrent*, after Gupta, Henzinger, Majumdar, Rybalchenko and Xu, if from each of its states some steps
//! lead into it again. Here the steps are those of a piece of the run, and the set is the largest conjunction of some
//! candidates that every such lap keeps.

use std::sync::Arc;

use certes_base::Budget;
use certes_smt_bridge::{Solver, Term};
use num_traits::Signed;
use rustc_hash::{FxHashMap, FxHashSet};

use super::encode::Encoded;
use super::line::{Line, takes};
use super::linear::{Constraint, Sign, Sum};
use super::link::Solved;
use super::machine::Machine;
use super::projection::{Piece, Point, is_number};
use crate::system::replay::Row;

/// The steps are given up on if it takes more pieces than this to cover the states that have one.
const MOST_PIECES: usize = 128;
const MOST_PAIRED: usize = 8;

pub(super) struct Recurrence {
    line: Line,
    is_total: Option<bool>,
}

/// A convex piece of the runs that take the same steps as some rows, and on which `watched` have the same values.
pub(super) fn lap(machine: &Machine, rows: &[Row], watched: &[Term]) -> Encoded<Option<(Piece, Point)>> {
    let mut point = machine.point(rows)?;
    let mut conditions = Vec::new();
    for position in 0..rows.len() - 1 {
        let mut shift = machine.shift(position)?;
        conditions.extend([&machine.step].into_iter().chain(watched).map(|condition| shift.apply(condition)));
    }
    Ok(Piece::around(&mut point, conditions, &FxHashMap::default()).map(|piece| (piece, point)))
}

impl Recurrence {
    pub(super) fn new(machine: &Arc<Machine>, solver: &Solver, budget: &Budget) -> Solved<Self> {
        let mut line = Line::new(machine, solver, budget)?;
        line.learn(&[machine.evident()?])?;
        Ok(Self { line, is_total: None })
    }

    /// Whether every state is known to have a successor.
    pub(super) fn is_total(&mut self, budget: &Budget) -> Solved<bool> {
        self.line.session.set_budget(budget);
        let is_total = self.is_total.map_or_else(|| self.cover_states(), Ok)?;
        Ok(*self.is_total.insert(is_total))
    }

    fn cover_states(&mut self) -> Solved<bool> {
        let machine = self.line.machine.clone();
        let states = FxHashSet::from_iter(machine.states());
        let mut asked = Vec::new();
        self.line.extend(1)?;
        while asked.len() < MOST_PIECES {
            if !self.line.is_satisfiable(&asked)? {
                return Ok(true);
            }
            let state = machine.is_state(&self.line.rows(0..=0)?[0])?;
            if !self.line.is_satisfiable(&[state, takes(0)])? {
                return Ok(false);
            }
            let mut point = machine.point(&self.line.rows(0..=1)?)?;
            let piece = Piece::around(&mut point, vec![machine.constraints.clone()], &machine.definitions);
            let Some(piece) =
                piece.and_then(|piece| piece.onto(&mut point, |variable| states.contains(variable)))
            else {
                return Ok(false);
            };
            asked.push(Term::all(piece.terms(&mut point)?)?.not()?);
        }
        Ok(false)
    }

    /// Some more steps from the state of a row, which comes first.
    pub(super) fn sequel(&mut self, row: &Row, steps: usize, budget: &Budget) -> Solved<Option<Vec<Row>>> {
        self.line.session.set_budget(budget);
        self.line.extend(steps)?;
        let state = self.line.machine.is_state(row)?;
        self.line.is_satisfiable(&[state, takes(steps - 1)])?.then(|| self.line.rows(0..=steps)).transpose()
    }

    /// Whether the steps through these rows can be taken again and again, with the same values of `watched` each time.
    pub(super) fn repeats(&mut self, rows: &[Row], watched: &[Term], budget: &Budget) -> Solved<bool> {
        self.line.session.set_budget(budget);
        let machine = self.line.machine.clone();
        let steps = rows.len() - 1;
        let Some((free, mut point)) = lap(&machine, rows, watched)? else { return Ok(false) };
        // With the inputs as they were there are fewer laps to keep the set, but some need inputs that grow.
        let mut fixed = free.clone();
        for position in 0..steps {
            machine.at(position)[machine.states().len()..]
                .iter()
                .for_each(|input| fixed.pin(input, &mut point));
        }
        self.line.extend(steps)?;
        Ok(self.has_recurrent_set(fixed, &mut point, steps)?
            || self.has_recurrent_set(free, &mut point, steps)?)
    }

    fn has_recurrent_set(&mut self, lap: Piece, point: &mut Point, steps: usize) -> Solved<bool> {
        let machine = self.line.machine.clone();
        let states = FxHashSet::from_iter(machine.states());
        let is_lap = Term::all(lap.terms(point)?)?;
        let Some(enabled) = lap.onto(point, |variable| states.contains(variable)) else { return Ok(false) };
        let mut facts = enabled.terms(point)?;
        let is_enabled = Term::all(facts.iter().cloned())?;
        facts.extend(candidates(&machine, point)?);
        let mut shift = machine.shift(steps)?;
        let ends = machine.states_at(steps);
        loop {
            let set = Term::all(facts.iter().cloned())?;
            if !self.line.is_satisfiable(&[is_lap.clone(), shift.apply(&set).not()?, set.clone()])? {
                return Ok(!self.line.is_satisfiable(&[set, is_enabled.not()?])?);
            }
            let mut end = self.line.point(&ends)?;
            facts.retain(|fact| end.truth(&shift.apply(fact)) == Some(true));
        }
    }
}

/// Facts about the state at position 0 that might stay true: values, bounds, signs and differences.
fn candidates(machine: &Machine, point: &mut Point) -> Encoded<Vec<Term>> {
    let (numbers, others): (Vec<_>, Vec<_>) = machine.states().iter().partition(|state| is_number(state));
    let mut facts =
        others.iter().map(|state| state.equals(&point.value(state))).collect::<Encoded<Vec<_>>>()?;
    let mut forms = Vec::from_iter(numbers.into_iter().map(Sum::variable));
    for first in 0..forms.len().min(MOST_PAIRED) {
        for second in 0..first {
            forms.push(forms[first].clone().minus(&forms[second]));
        }
    }
    for form in forms.iter().flat_map(|form| [form.clone(), form.negated()]) {
        let Some(value) = point.sum(&form) else { continue };
        facts.push(Constraint::at_most(form.clone(), &value).term()?);
        if value.is_negative() {
            facts.push(Constraint::new(form.clone(), Sign::Below).term()?);
            facts.push(Constraint::new(form, Sign::AtMost).term()?);
        }
    }
    Ok(facts)
}
