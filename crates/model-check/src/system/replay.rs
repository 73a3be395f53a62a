//! Checks an engine's run against the system with the plain evaluator, and names its values.

use std::sync::Arc;

use certes_lasso::Counterexample;
use certes_mtl_core::Formula;
use indexmap::IndexSet;
use num_traits::ToPrimitive;

use super::bounds::Bounds;
use super::evaluate::Evaluator;
use super::relation::{Relation, Relations};
use super::terms::{Id, Number};
use super::{Expr, Fault, System, SystemRun, Valuation};
use crate::explicit::violating_trace;
use crate::{CheckError, Run};

pub(crate) type Error = CheckError<SystemRun, Fault>;

/// A value for every variable: a state, and the inputs of the step that leaves it.
pub(crate) type Row = Vec<Number>;

/// What every engine works from.
#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) system: System,
    pub(crate) relations: Relations,
}

/// A run as an engine finds it. The inputs of a finite run's last row mean nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    pub(crate) rows: Vec<Row>,
    pub(crate) loop_start: Option<usize>,
    /// Variables that nothing else depends on, and whose values here mean nothing. They are in order.
    pub(crate) omitted: Vec<usize>,
}

impl Rows {
    /// The same infinite run, with its loop as short and as early as it can be.
    #[cfg(any(feature = "bdd", feature = "smt"))]
    pub(crate) fn tightened(self) -> Self {
        let labels = vec![Some(()); self.rows.len()];
        let run = Run { states: self.rows, labels, loop_start: self.loop_start }.tightened();
        Self { rows: run.states, loop_start: run.loop_start, ..self }
    }

    fn shows(&self, variable: usize) -> bool {
        self.omitted.binary_search(&variable).is_err()
    }

    fn steps(&self) -> impl Iterator<Item = (&Row, &Row)> {
        self.rows.iter().zip(self.rows.iter().skip(1).chain(self.loop_start.map(|start| &self.rows[start])))
    }
}

impl Problem {
    /// The expressions that make up the system.
    #[cfg(any(feature = "bdd", feature = "smt"))]
    pub(crate) fn roots(&self) -> impl Iterator<Item = Id> {
        let fairness = self.system.fairness.iter().flat_map(|fairness| match *fairness {
            crate::Fairness::Justice(first @ second) | crate::Fairness::Compassion(first, second) => {
                [first.index(), second.index()]
            }
        });
        let relations = [&self.relations.start, &self.relations.step].into_iter();
        relations.flat_map(|relation| relation.parts(|_| true).chain([relation.fails])).chain(fairness)
    }

    /// Whether it has reals, or a variable with infinitely many values.
    #[cfg(feature = "smt")]
    pub(crate) fn is_unbounded(&self) -> bool {
        let terms = &self.system.terms;
        terms.variables.iter().any(|variable| variable.members.bits().is_none())
            || (0..terms.size()).any(|id| {
                terms.ty(id) == super::Type::Real
                    && terms.uses(id).state
                    && !matches!(terms.node(id), super::terms::Node::Cast(_))
            })
    }

    fn satisfies(&self, relation: &Relation, found: &Rows, now: &Row, next: &Row) -> bool {
        let mut evaluator = Evaluator::new(&self.system.terms, now, next);
        relation.parts(|variable| found.shows(variable)).all(|part| evaluator.holds(part) == Ok(true))
            && relation.evaluated.iter().all(|&part| evaluator.number(part).is_ok())
    }

    fn needs_no_omitted_variable(&self, found: &Rows) -> bool {
        let relations = [&self.relations.start, &self.relations.step].into_iter();
        let parts = relations.flat_map(|relation| relation.parts(|variable| found.shows(variable)));
        found.omitted.is_empty()
            || self.system.terms.variables_under(parts).all(|variable| found.shows(variable))
    }

    fn is_in_domains(&self, row: &Row) -> bool {
        self.system.terms.variables.iter().zip(row).all(|(variable, number)| {
            let is_member = |value| variable.members.within(Bounds::point(value)).is_some();
            !variable.members.bounds.is_finite() || number.numer().to_i128().is_some_and(is_member)
        })
    }

    /// The run, if it starts in an initial state and takes only steps of the system.
    pub(crate) fn run(&self, found: &Rows) -> Result<SystemRun, Error> {
        let starts =
            |first| self.is_in_domains(first) && self.satisfies(&self.relations.start, found, first, first);
        if found.rows.first().is_none_or(starts) {
            self.steps(found)
        } else {
            Err(CheckError::Replay("it does not start in an initial state".into()))
        }
    }

    /// The run, wherever it starts, if it takes only steps of the system.
    pub(crate) fn steps(&self, found: &Rows) -> Result<SystemRun, Error> {
        let is_run = found.rows.iter().all(|row| self.is_in_domains(row))
            && self.needs_no_omitted_variable(found)
            && found.steps().all(|(now, next)| self.satisfies(&self.relations.step, found, now, next));
        if !is_run {
            return Err(CheckError::Replay("it is not a run of the system".into()));
        }
        let terms = &self.system.terms;
        let naming = |of_inputs: bool| {
            let picked = move || {
                terms
                    .variables
                    .iter()
                    .enumerate()
                    .filter(move |(index, each)| each.is_input == of_inputs && found.shows(*index))
            };
            let names: Arc<IndexSet<String>> =
                Arc::new(picked().map(|(_, each)| each.name.clone()).collect());
            move |row: &Row| Valuation {
                names: names.clone(),
                values: picked().map(|(index, each)| terms.value(&row[index], each.members.ty)).collect(),
            }
        };
        let labels = found.steps().map(|(now, _)| now).map(naming(true)).map(Some).collect();
        Ok(Run {
            states: found.rows.iter().map(naming(false)).collect(),
            labels,
            loop_start: found.loop_start,
        })
    }

    /// The run, if its last state or step breaks the invariant.
    pub(crate) fn breaking(&self, found: &Rows, invariant: Expr) -> Result<SystemRun, Error> {
        let terms = &self.system.terms;
        let now = found.rows.iter().nth_back(terms.is_about_steps(invariant).into());
        let value = now.zip(found.rows.last()).zip(terms.id(invariant).ok());
        match value.map(|((now, next), id)| Evaluator::new(terms, now, next).holds(id)) {
            Some(Ok(false)) => self.run(found),
            _ => Err(CheckError::Replay("it does not break the invariant".into())),
        }
    }

    /// The lasso with its trace, if it is fair and violates the formula.
    pub(crate) fn violating(
        &self,
        found: &Rows,
        formula: &Formula<Expr>,
    ) -> Result<Counterexample<Expr, SystemRun>, Error> {
        let (run, terms) = (self.run(found)?, &self.system.terms);
        let trace = violating_trace(&run, formula, &self.system.fairness, |&atom| {
            let id = terms.id(atom).ok()?;
            found.steps().map(|(now, next)| Evaluator::new(terms, now, next).holds(id).ok()).collect()
        })?;
        Ok(Counterexample::new(trace, run))
    }

    /// Why one of `evaluated` fails on a step that leaves the end of this run.
    pub(crate) fn fault(&self, found: &Rows, evaluated: &[Id], now: &Row, next: &Row) -> Error {
        let mut evaluator = Evaluator::new(&self.system.terms, now, next);
        match (evaluated.iter().find_map(|&id| evaluator.number(id).err()), self.run(found)) {
            (Some(error), Ok(run)) => CheckError::Model { error, run },
            (None, _) => CheckError::Replay("no evaluation fails on it".into()),
            (_, Err(error)) => error,
        }
    }
}
