//! Checks an engine's run against the system with the plain evaluator, and names its values.

use std::sync::Arc;

use certes_lasso::{Counterexample, Trace};
use certes_mtl_core::Formula;
use indexmap::{IndexMap, IndexSet};
use num_traits::ToPrimitive;

use super::bounds::Bounds;
use super::evaluate::Evaluator;
use super::legs::{Leg, Legs};
use super::relation::{Relation, Relations};
use super::steady::Watched;
use super::stretch::unfolded;
use super::terms::{Id, Number};
use super::{Expr, Fault, Stretch, System, SystemRun, Valuation};
use crate::explicit::{Signal, violating_trace};
use crate::{CheckError, Run};

/// A run that is this much longer than its legs are many is judged in stretches.
const POSITIONS_PER_LEG: u64 = 64;

pub(crate) type Error = CheckError<SystemRun, Fault>;

/// A value for every variable: a state, and the inputs of the step that leaves it.
pub(crate) type Row = Vec<Number>;

/// What every engine works from.
#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) system: System,
    pub(crate) relations: Relations,
    /// How long a step takes, if bounds count the system's own clock.
    pub(crate) duration: Option<Id>,
}

impl Problem {
    pub(crate) fn new(mut system: System) -> Result<Self, super::SystemError> {
        Ok(Self { relations: Relations::new(&mut system)?, system, duration: None })
    }

    /// A copy that takes this one's expressions for its own.
    pub(crate) fn fork(&self) -> Self {
        Self { system: self.system.fork(), relations: self.relations.clone(), duration: self.duration }
    }

    /// The atoms of the system's fairness.
    pub(crate) fn fairness_atoms(&self) -> impl Iterator<Item = Expr> {
        self.system.fairness.iter().flat_map(|fairness| match *fairness {
            crate::Fairness::Justice(first @ second) | crate::Fairness::Compassion(first, second) => {
                [first, second]
            }
        })
    }

    /// The expressions that make up the system.
    #[cfg(any(feature = "bdd", feature = "smt"))]
    pub(crate) fn roots(&self) -> impl Iterator<Item = Id> {
        let relations = [&self.relations.start, &self.relations.step].into_iter();
        let parts = relations.flat_map(|relation| relation.parts(|_| true).chain([relation.fails]));
        parts.chain(self.fairness_atoms().map(Expr::index))
    }

    /// Whether it has reals, or a variable with infinitely many values.
    pub(crate) fn is_unbounded(&self) -> bool {
        let terms = &self.system.terms;
        terms.variables.iter().any(|variable| variable.members.bits().is_none())
            || (0..terms.size()).any(|id| {
                terms.ty(id) == super::Type::Real
                    && terms.uses(id).state
                    && !matches!(terms.node(id), super::terms::Node::Cast(_))
            })
    }

    fn satisfies(relation: &Relation, found: &Legs, evaluator: &mut Evaluator<'_>) -> bool {
        relation.parts(|variable| found.shows(variable)).all(|part| evaluator.holds(part) == Ok(true))
            && Self::evaluated(relation, found).all(|part| evaluator.number(part).is_ok())
    }

    /// What must not fail on a run. An omitted variable's assignment cannot.
    fn evaluated<'a>(relation: &'a Relation, found: &'a Legs) -> impl Iterator<Item = Id> {
        let parts = relation.evaluated.iter().zip(&relation.evaluated_for);
        parts
            .filter(|(_, variable)| variable.is_none_or(|variable| found.shows(variable)))
            .map(|(&part, _)| part)
    }

    fn needs_no_omitted_variable(&self, found: &Legs) -> bool {
        let relations = [&self.relations.start, &self.relations.step].into_iter();
        let parts = relations.flat_map(|relation| relation.parts(|variable| found.shows(variable)));
        found.omitted.is_empty()
            || self.system.terms.variables_under(parts).all(|variable| found.shows(variable))
    }

    /// A variable that counts has a range for its domain, so the ends of a leg tell of all of it.
    pub(crate) fn is_in_domains(&self, leg: &Leg) -> bool {
        let variables = &self.system.terms.variables;
        let is_in_domain = |variable: usize, number: &Number| {
            let members = &variables[variable].members;
            let is_member = |value| members.within(Bounds::point(value)).is_some();
            !members.bounds.is_finite() || number.numer().to_i128().is_some_and(is_member)
        };
        let is_range = |&(variable, _): &(usize, i128)| variables[variable].members.list.is_none();
        let is_inside =
            |row: &Row| row.iter().enumerate().all(|(variable, number)| is_in_domain(variable, number));
        is_inside(&leg.row)
            && (leg.rates.is_empty() || leg.rates.iter().all(is_range) && is_inside(&leg.last()))
    }

    /// The run, if it starts in an initial state and takes only steps of the system.
    pub(crate) fn run(&self, found: &Legs) -> Result<SystemRun, Error> {
        let starts = |first: &Leg| {
            let mut evaluator = Evaluator::new(&self.system.terms, &first.row, &first.row);
            self.is_in_domains(first) && Self::satisfies(&self.relations.start, found, &mut evaluator)
        };
        if found.legs.first().is_none_or(starts) {
            self.steps(found)
        } else {
            Err(CheckError::Replay("it does not start in an initial state".into()))
        }
    }

    /// The run, wherever it starts, if it takes only steps of the system.
    pub(crate) fn steps(&self, found: &Legs) -> Result<SystemRun, Error> {
        let step = &self.relations.step;
        let parts = step.parts(|variable| found.shows(variable)).chain(Self::evaluated(step, found));
        let is_run = found.legs.iter().all(|leg| self.is_in_domains(leg))
            && self.needs_no_omitted_variable(found)
            && Watched::new(&self.system.terms, parts.collect())
                .all_steps(found, |_, evaluator| Self::satisfies(step, found, evaluator));
        if !is_run {
            return Err(CheckError::Replay("it is not a run of the system".into()));
        }
        self.named(found)
    }

    fn named(&self, found: &Legs) -> Result<SystemRun, Error> {
        let length = Legs::length(&found.legs);
        // A run that no trace can hold has positions that nothing can count.
        Trace::<()>::in_stretches(length.max(1), None)?;
        let terms = &self.system.terms;
        let [states, inputs] = [false, true].map(|of_inputs| {
            let is_shown =
                |&variable: &usize| terms.variables[variable].is_input == of_inputs && found.shows(variable);
            let shown = Vec::from_iter((0..terms.variables.len()).filter(is_shown));
            let names =
                IndexSet::from_iter(shown.iter().map(|&variable| terms.variables[variable].name.clone()));
            (shown, Arc::new(names))
        });
        let valuation = |(shown, names): &(Vec<usize>, Arc<IndexSet<String>>), row: &Row| Valuation {
            names: names.clone(),
            values: shown.iter().map(|&at| terms.value(&row[at], terms.variables[at].members.ty)).collect(),
        };
        let mut stretches = Vec::with_capacity(found.legs.len());
        let mut start = 0;
        for leg in &found.legs {
            let rates = leg
                .rates
                .iter()
                .filter_map(|&(variable, rate)| Some((states.0.binary_search(&variable).ok()?, rate)));
            let is_left = found.loop_start.is_some() || start + 1 < length;
            stretches.push(Stretch {
                start,
                length: leg.length,
                first: valuation(&states, &leg.row),
                inputs: is_left.then(|| valuation(&inputs, &leg.row)),
                rates: rates.collect(),
            });
            start += leg.length;
        }
        let loop_start = found.loop_start.map(|leg| stretches[leg].start as usize);
        Ok(Run::folded(stretches, unfolded, loop_start))
    }

    /// The run, if its last state or step breaks the invariant.
    pub(crate) fn breaking(&self, found: &Legs, invariant: Expr) -> Result<SystemRun, Error> {
        let terms = &self.system.terms;
        let mut end =
            Legs { legs: found.legs[found.legs.len().saturating_sub(2)..].to_vec(), ..Legs::default() };
        let next = end.pop();
        let now = if terms.is_about_steps(invariant) { end.pop() } else { next.clone() };
        let value = now.zip(next).zip(terms.id(invariant).ok());
        match value.map(|((now, next), id)| Evaluator::new(terms, &now, &next).holds(id)) {
            Some(Ok(false)) => self.run(found),
            _ => Err(CheckError::Replay("it does not break the invariant".into())),
        }
    }

    /// The lasso with its trace, if it is fair and violates the formula.
    pub(crate) fn violating(
        &self,
        found: &Legs,
        formula: &Formula<Expr>,
    ) -> Result<Counterexample<Expr, SystemRun>, Error> {
        let mut run = self.run(found)?;
        let atoms = formula.atoms().copied().chain(self.fairness_atoms());
        let mut signals = IndexMap::<_, _>::from_iter(atoms.map(|atom| (atom, Signal::default())));
        let roots = Vec::from_iter(signals.keys().map(|atom| atom.index()));
        let is_judged = Watched::new(&self.system.terms, roots).all_steps(found, |count, evaluator| {
            signals.iter_mut().all(|(atom, signal)| {
                evaluator.holds(atom.index()).map(|holds| signal.push(count, holds)).is_ok()
            })
        });
        let loop_start = run.loop_start.ok_or_else(|| CheckError::Replay("it has no loop".into()))?;
        let mut trace = if run.length() > POSITIONS_PER_LEG * found.legs.len() as u64 {
            Trace::in_stretches(run.length(), Some(loop_start as u64))?
        } else {
            Trace::lasso(run.length() as usize, loop_start)?
        };
        if let Some(duration) = self.duration {
            let durations = self.durations(found, duration);
            let durations =
                durations.ok_or_else(|| CheckError::Replay("its steps cannot be timed".into()))?;
            trace = trace.with_durations(durations.iter().copied())?;
            run.durations = Some(durations);
        }
        let signal = |atom: &Expr| signals.get(atom).filter(|_| is_judged).cloned();
        Ok(Counterexample::new(violating_trace(trace, formula, &self.system.fairness, signal)?, run))
    }

    fn durations(&self, found: &Legs, duration: Id) -> Option<Vec<u64>> {
        let firsts = found.legs.iter().flat_map(|leg| (0..leg.length).map(|offset| leg.at(offset)));
        let mut rows = firsts.chain(found.loop_start.map(|start| found.legs[start].row.clone()));
        let mut now = rows.next()?;
        let mut durations = Vec::new();
        for next in rows {
            durations.push(Evaluator::new(&self.system.terms, &now, &next).number(duration).ok()?.to_u64()?);
            now = next;
        }
        Some(durations)
    }

    /// Why one of `evaluated` fails on a step that leaves the end of this run.
    pub(crate) fn fault(&self, found: &Legs, evaluated: &[Id], now: &Row, next: &Row) -> Error {
        let mut evaluator = Evaluator::new(&self.system.terms, now, next);
        match (evaluated.iter().find_map(|&id| evaluator.number(id).err()), self.run(found)) {
            (Some(error), Ok(run)) => CheckError::Model { error, run },
            (None, _) => CheckError::Replay("no evaluation fails on it".into()),
            (_, Err(error)) => error,
        }
    }
}
