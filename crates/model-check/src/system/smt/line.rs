//! One solver process with a machine's runs in it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use certes_base::Budget;
use certes_smt_bridge::{Session, Solver, Substitution, Term};

use super::link::{GaveUp, Solved, is_satisfiable, switch};
use super::machine::{Machine, Target};
use super::projection::Point;
use crate::system::replay::Row;

pub(super) struct Line {
    pub(super) machine: Arc<Machine>,
    pub(super) session: Session,
    pub(super) queries: usize,
    /// One for each step that has been added.
    shifts: Vec<Substitution>,
    /// The lemmas that every position meets.
    lemmas: Vec<Term>,
}

/// Under this, the step that leaves a position is taken, and so are all before it.
pub(super) fn takes(position: usize) -> Term {
    switch("step", position)
}

impl Line {
    /// Has one state, which is initial under `switch("start", 0)`.
    pub(super) fn new(machine: &Arc<Machine>, solver: &Solver, budget: &Budget) -> Solved<Self> {
        let mut session = Session::new(&machine.tuned(solver)?);
        session.set_budget(budget);
        let mut line =
            Self { machine: machine.clone(), session, queries: 0, shifts: Vec::new(), lemmas: Vec::new() };
        line.restart()?;
        Ok(line)
    }

    /// Forgets every step, lemma and assertion.
    pub(super) fn restart(&mut self) -> Solved<()> {
        self.session.reset();
        self.shifts.clear();
        self.lemmas.clear();
        self.session.declare(self.machine.states())?;
        self.session.assert(&self.machine.domain)?;
        Ok(self.session.assert(&switch("start", 0).implies(&self.machine.start)?)?)
    }

    /// Adds steps until there are this many.
    pub(super) fn extend(&mut self, steps: usize) -> Solved<()> {
        for position in self.shifts.len()..steps {
            self.shifts.push(self.machine.shift(position)?);
            self.session
                .declare(self.machine.at(position).iter().chain(&self.machine.states_at(position + 1)))?;
            let step = self.shifts[position].apply(&self.machine.step);
            let earlier = position.checked_sub(1).map_or(Term::bool(true), takes);
            self.session.assert(&takes(position).implies(&step.and(&earlier)?)?)?;
            if position > 0 {
                self.assert_lemmas(0, position)?;
            }
        }
        Ok(())
    }

    /// A term about position 0 and the step from it, moved to another position.
    pub(super) fn at(&mut self, term: &Term, position: usize) -> Solved<Term> {
        self.extend(position + 1)?;
        Ok(self.shifts[position].apply(term))
    }

    fn assert_lemmas(&mut self, from: usize, position: usize) -> Solved<()> {
        let all = Term::all(self.lemmas[from..].iter().cloned())?;
        let moved = if position == 0 {
            all
        } else {
            takes(position - 1).implies(&self.shifts[position].apply(&all))?
        };
        Ok(self.session.assert(&moved)?)
    }

    /// Takes in those of the lemmas that it lacks, which come last. Gives whether there were any.
    pub(super) fn learn(&mut self, lemmas: &[Term]) -> Solved<bool> {
        let known = self.lemmas.len();
        self.lemmas.extend_from_slice(&lemmas[known..]);
        for position in (0..self.shifts.len().max(1)).take_while(|_| lemmas.len() > known) {
            self.assert_lemmas(known, position)?;
        }
        Ok(lemmas.len() > known)
    }

    /// That a position is reached, and that its state or the step from it is bad.
    pub(super) fn is_bad(&mut self, target: &Target, position: usize) -> Solved<Term> {
        let is_reached = position.checked_sub(1).map_or(Term::bool(true), takes);
        let by_state = is_reached.and(&self.at(&target.state, position)?)?;
        Ok(by_state.or(&takes(position).and(&self.at(&target.step, position)?)?)?)
    }

    pub(super) fn is_satisfiable(&mut self, with: &[Term]) -> Solved<bool> {
        self.queries += 1;
        is_satisfiable(&mut self.session, with)
    }

    /// Whether the model makes a condition true, all of whose variables have been asserted.
    pub(super) fn holds(&mut self, condition: &Term) -> Solved<bool> {
        match condition.as_bool() {
            Some(known) => Ok(known),
            None => Ok(self.session.value(condition)?.as_bool() == Some(true)),
        }
    }

    /// The model's values of some variables.
    pub(super) fn point(&mut self, variables: &[Term]) -> Solved<Point> {
        let values = self.session.values(variables)?;
        let literals: Option<Vec<Term>> = values.iter().map(Term::from_value).collect();
        Ok(Point::new(variables.iter().cloned().zip(literals.ok_or_else(GaveUp::irrational)?))?)
    }

    /// The model's rows at some positions. The inputs of the last mean nothing.
    pub(super) fn rows(&mut self, positions: RangeInclusive<usize>) -> Solved<Vec<Row>> {
        let machine = &self.machine;
        let (first, last) = positions.into_inner();
        let wanted = Vec::from_iter(
            (first..last).flat_map(|position| machine.at(position)).chain(machine.states_at(last)),
        );
        let values = self.session.values(&wanted)?;
        let width = machine.variables.len();
        let row = |index: usize| machine.row(&values[index * width..values.len().min((index + 1) * width)]);
        (0..=last - first).map(row).collect::<Option<_>>().ok_or_else(GaveUp::irrational)
    }

    /// The model's run up to the bad state or through the bad step at a position.
    pub(super) fn bad_run(&mut self, target: &Target, position: usize) -> Solved<Vec<Row>> {
        let is_bad_state = self.at(&target.state, position)?;
        let ends_here = self.holds(&is_bad_state)?;
        self.rows(0..=position + usize::from(!ends_here))
    }

    /// The solver's name and version.
    pub(super) fn solver(&self) -> String {
        self.session.run().map_or(String::new(), |run| format!("{} {}", run.solver(), run.version()))
    }
}
