//! One solver process with the runs of a whole system in it, and what it is for a solver to give up.

use certes_base::Budget;
use certes_lasso::Reason;
use certes_smt_bridge::{self as smt, Session, Solver, SolverError, Sort, SortError, Status, Term};

use super::encode::{Encoder, Vectors};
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
    /// Conditions that every state or step is taken to meet.
    pub(super) assumed: &'a [Id],
}

pub(super) struct Link<'a> {
    pub(super) goal: Goal<'a>,
    pub(super) encoder: Encoder<'a>,
    pub(super) session: Session,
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

impl GaveUp {
    pub(super) fn because(why: &str) -> Self {
        Self(Reason::GaveUp(why.into()))
    }

    pub(super) fn irrational() -> Self {
        Self::because("the solver's run has a value that is not rational")
    }
}

pub(super) fn is_satisfiable(session: &mut Session, with: &[Term]) -> Solved<bool> {
    match session.check_assuming(with)? {
        Status::Sat => Ok(true),
        Status::Unsat => Ok(false),
        Status::Unknown(smt::Reason::Stopped(reason)) => Err(reason.into()),
        Status::Unknown(reason) => Err(GaveUp(Reason::GaveUp(format!("the solver gave up: {reason}")))),
    }
}

/// A Boolean that switches some assertions on.
pub(super) fn switch(name: &str, number: usize) -> Term {
    Term::var(&format!("{name}{number}"), Sort::Bool)
}

impl<'a> Link<'a> {
    /// Has a first state, which is initial under `switch("start", 0)`. `more` are other roots to encode.
    pub(super) fn new(goal: Goal<'a>, more: &[Id]) -> Solved<Self> {
        let roots = goal.problem.roots().chain(goal.assumed.iter().chain(more).copied());
        let encoder = Encoder::new(&goal.problem.system.terms, roots);
        // Told the logic, solvers hand bit-vectors straight to their SAT cores.
        let solver = if encoder.vectors == Vectors::All {
            goal.solver.clone().with_logic("QF_BV")?
        } else {
            goal.solver.clone()
        };
        let mut session = Session::new(&solver);
        session.set_budget(goal.budget);
        let mut link = Self { goal, encoder, session };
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
        let picked = self.goal.assumed.iter().filter(|&&id| terms.uses(id).step() == of_steps);
        let parts = picked.map(|&id| self.encoder.at(id, position));
        Ok(Term::all(parts.collect::<Result<Vec<_>, _>>()?)?)
    }

    /// The step that leaves a position.
    pub(super) fn step(&mut self, position: usize) -> Solved<Term> {
        let step = self.encoder.relation(&self.goal.problem.relations.step, position)?;
        Ok(Term::all([step, self.assumptions(position, true)?, self.state(position + 1)?])?)
    }

    pub(super) fn is_satisfiable(&mut self, with: &[Term]) -> Solved<bool> {
        is_satisfiable(&mut self.session, with)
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
                other => Encoder::number(other.members.ty, value),
            });
        let rows: Option<Vec<Row>> =
            positions.map(|_| numbers.by_ref().take(variables.len()).collect()).collect();
        rows.ok_or_else(GaveUp::irrational)
    }
}
