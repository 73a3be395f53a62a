//! One solver process with a system's runs in it.

use std::collections::BTreeSet;

use certes_base::Budget;
use certes_lasso::Reason;
use certes_smt_bridge::{self as smt, Session, Solver, SolverError, Sort, SortError, Status, Term};

use super::encode::Encoder;
use crate::system::replay::{Problem, Row};
use crate::system::terms::Id;

/// Why the solver gave no answer.
pub(super) struct GaveUp(pub(super) Reason);

pub(super) type Solved<T> = Result<T, GaveUp>;

/// What is asked of a system.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub(super) problem: &'a Problem,
    pub(super) solver: &'a Solver,
    pub(super) budget: &'a Budget,
    /// The states to rule out.
    pub(super) bad_state: Id,
    /// The steps to rule out. A state that has no successor takes none.
    pub(super) bad_step: Id,
    /// Conditions that every state or step is taken to meet.
    pub(super) assumed: &'a [Id],
}

pub(super) struct Link<'a> {
    pub(super) goal: Goal<'a>,
    pub(super) encoder: Encoder<'a>,
    pub(super) session: Session,
    /// The assumptions that the unsatisfiable queries so far have needed, by their positions.
    pub(super) used: BTreeSet<usize>,
    pub(super) queries: usize,
}

impl From<SolverError> for GaveUp {
    fn from(error: SolverError) -> Self {
        match error {
            SolverError::Stopped(smt::Reason::Stopped(reason)) => Self(reason.into()),
            other => Self(Reason::GaveUp(other.to_string())),
        }
    }
}

impl From<SortError> for GaveUp {
    fn from(error: SortError) -> Self {
        SolverError::from(error).into()
    }
}

impl From<certes_base::StopReason> for GaveUp {
    fn from(reason: certes_base::StopReason) -> Self {
        Self(reason.into())
    }
}

/// A Boolean that switches some assertions on.
pub(super) fn switch(name: &str, number: usize) -> Term {
    Term::var(&format!("{name}{number}"), Sort::Bool)
}

impl<'a> Link<'a> {
    /// Has a first state, which is initial under `switch("start", 0)`. `more` are other roots to encode.
    pub(super) fn new(goal: Goal<'a>, more: &[Id]) -> Solved<Self> {
        let roots = goal
            .problem
            .roots()
            .chain([goal.bad_state, goal.bad_step])
            .chain(goal.assumed.iter().chain(more).copied());
        let encoder = Encoder::new(&goal.problem.system.terms, roots);
        // Told the logic, solvers hand bit-vectors straight to their SAT cores.
        let solver =
            if encoder.uses_bits { goal.solver.clone().with_logic("QF_BV")? } else { goal.solver.clone() };
        let mut session = Session::new(&solver);
        session.set_budget(goal.budget);
        let mut link = Self { goal, encoder, session, used: BTreeSet::new(), queries: 0 };
        let (state, start) = (link.state(0)?, link.encoder.relation(&goal.problem.relations.start, 0)?);
        link.session.assert(&Term::all([
            link.encoder.domains(false, 0)?,
            state,
            switch("start", 0).implies(&start)?,
        ])?)?;
        Ok(link)
    }

    /// Declares a position's variables, and gives what is assumed of its state.
    fn state(&mut self, position: usize) -> Solved<Term> {
        let variables =
            (0..self.encoder.terms.variables.len()).map(|variable| self.encoder.variable(variable, position));
        self.session.declare(&variables.collect::<Result<Vec<_>, _>>()?)?;
        self.assumptions(position, false)
    }

    fn assumptions(&mut self, position: usize, of_steps: bool) -> Solved<Term> {
        let terms = self.encoder.terms;
        let picked =
            self.goal.assumed.iter().enumerate().filter(|&(_, &id)| terms.uses(id).step() == of_steps);
        let parts =
            picked.map(|(index, &id)| switch("assumed", index).implies(&self.encoder.at(id, position)?));
        Ok(Term::all(parts.collect::<Result<Vec<_>, _>>()?)?)
    }

    /// The step that leaves a position.
    pub(super) fn step(&mut self, position: usize) -> Solved<Term> {
        let step = self.encoder.relation(&self.goal.problem.relations.step, position)?;
        Ok(Term::all([step, self.assumptions(position, true)?, self.state(position + 1)?])?)
    }

    /// Adds the step that leaves a position, under `switch("step", position)`, and gives a switch that
    /// says whether the state or that step is bad.
    pub(super) fn extend(&mut self, position: usize) -> Solved<Term> {
        let (takes, bad, step) = (switch("step", position), switch("bad", position), self.step(position)?);
        let is_bad = takes
            .and(&self.encoder.at(self.goal.bad_step, position)?)?
            .or(&self.encoder.at(self.goal.bad_state, position)?)?;
        self.session.assert(&takes.implies(&step)?.and(&bad.equals(&is_bad)?)?)?;
        Ok(bad)
    }

    /// The model's run from `first` to the bad state or step at `last`.
    pub(super) fn bad_run(&mut self, first: usize, last: usize) -> Solved<Vec<Row>> {
        let is_bad_state = self.encoder.at(self.goal.bad_state, last)?;
        let ends_here = is_bad_state.as_bool().map_or_else(
            || self.session.value(&is_bad_state).map(|value| value.as_bool() == Some(true)),
            Ok,
        )?;
        self.rows(first..=last + usize::from(!ends_here))
    }

    pub(super) fn is_satisfiable(&mut self, with: &[Term]) -> Solved<bool> {
        let assumed = (0..self.goal.assumed.len()).map(|index| switch("assumed", index));
        self.queries += 1;
        match self.session.check_assuming(&Vec::from_iter(with.iter().cloned().chain(assumed)))? {
            Status::Sat => Ok(true),
            Status::Unsat => Ok(false),
            Status::Unknown(smt::Reason::Stopped(reason)) => Err(reason.into()),
            Status::Unknown(reason) => Err(GaveUp(Reason::GaveUp(format!("the solver gave up: {reason}")))),
        }
    }

    /// As [`is_satisfiable`](Self::is_satisfiable), and notes which assumptions a "no" needed.
    pub(super) fn is_possible(&mut self, with: &[Term]) -> Solved<bool> {
        let is_possible = self.is_satisfiable(with)?;
        if !is_possible && !self.goal.assumed.is_empty() {
            self.used.extend(
                self.session
                    .core()?
                    .assumptions()
                    .iter()
                    .filter_map(|position| position.checked_sub(with.len())),
            );
        }
        Ok(is_possible)
    }

    /// The model's values at some positions. The last has no inputs, and gets their first values.
    pub(super) fn rows(&mut self, positions: std::ops::RangeInclusive<usize>) -> Solved<Vec<Row>> {
        let (variables, last) = (&self.encoder.terms.variables, *positions.end());
        let places = Vec::from_iter(
            positions
                .clone()
                .flat_map(|position| (0..variables.len()).map(move |variable| (variable, position))),
        );
        let wanted = places.iter().map(|&(variable, position)| self.encoder.variable(variable, position));
        let values = self.session.values(&wanted.collect::<Result<Vec<_>, _>>()?)?;
        let mut numbers =
            places.iter().zip(&values).map(|(&(variable, position), value)| match &variables[variable] {
                input if input.is_input && position == last => Some(
                    num_bigint::BigInt::from(if input.members.bounds.is_finite() {
                        input.members.nth(0)
                    } else {
                        0
                    })
                    .into(),
                ),
                _ => self.encoder.number(variable, value),
            });
        let rows: Option<Vec<Row>> =
            positions.map(|_| numbers.by_ref().take(variables.len()).collect()).collect();
        rows.ok_or_else(|| GaveUp(Reason::GaveUp("the solver's run has a value that is not rational".into())))
    }

    /// The solver's name and version.
    pub(super) fn solver(&self) -> String {
        self.session.run().map_or(String::new(), |run| format!("{} {}", run.solver(), run.version()))
    }
}
