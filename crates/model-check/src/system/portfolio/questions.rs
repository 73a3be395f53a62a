//! Each kind of question, as it is put to the engines.

use certes_base::{Budget, StopReason};
use certes_lasso::{Answer, Reason};
use certes_mtl_core::{Context, Formula};

use super::Portfolio;
use super::board::Finding;
use crate::system::backend::{Backend, Reply, atoms};
use crate::system::replay::{Error, Problem};
use crate::system::stoppable::Stoppable;
use crate::system::timer::Timers;
use crate::system::{Expr, SystemError, SystemRun};
use crate::{CheckError, Ctl, Delay, Extremum, Property, Run, Vacuity, Verdict};

impl Portfolio {
    /// The answer of the first engine to have one, to a question about a formula.
    fn ask<T: Send + 'static>(
        &mut self,
        formula: &Formula<Expr>,
        budget: &Budget,
        question: impl Fn(&mut dyn Backend, &mut Problem, &Budget) -> Reply<Finding<T>> + Send + Sync + 'static,
    ) -> Result<Result<T, Reason>, Error> {
        self.admit(formula.atoms().copied())?;
        let ask = move |backend: &mut dyn Backend, problem: &mut Problem, _: &[usize], _, budget: &Budget| {
            Ok(vec![question(backend, problem, budget)?])
        };
        let (mut answers, turn) =
            self.settle(1, Timers::has_long_interval(formula), Box::new(ask), budget)?;
        Ok(answers
            .remove(0)
            .map(|(answer, _)| answer)
            .ok_or_else(|| turn.expect_err("a settled question has its answer")))
    }

    fn admit(&self, atoms: impl IntoIterator<Item = Expr>) -> Result<(), Error> {
        atoms
            .into_iter()
            .try_for_each(|atom| self.problem.system.terms.condition(atom).map(drop).map_err(invalid))
    }

    /// A trigger only tells of vacuity, so where it cannot be evaluated it has not fired, and that is no fault.
    fn with_total_trigger(&mut self, property: &Property<Expr>) -> Property<Expr> {
        let terms = &mut self.problem.system.terms;
        match *property {
            Property::TriggeredInvariant { invariant, trigger }
                if let Ok(trigger) = terms.condition(trigger) =>
            {
                let fails = terms.fails(trigger);
                let is_defined = terms.negated(fails);
                let fires = terms.both(is_defined, trigger);
                Property::TriggeredInvariant { invariant, trigger: terms.expr(fires) }
            }
            _ => property.clone(),
        }
    }

    pub(in crate::system) fn check_all(
        &mut self,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Result<Vec<Verdict<SystemRun>>, Error> {
        self.engines.clear();
        self.proofs.clear();
        if properties.is_empty() {
            return self.count_states(budget).map(|()| Vec::new());
        }
        let properties = Vec::from_iter(properties.iter().map(|each| self.with_total_trigger(each)));
        self.admit(properties.iter().flat_map(atoms))?;
        let is_long = |property: &Property<Expr>| match property {
            Property::Mtl(formula) => Timers::has_long_interval(formula),
            Property::Ctl(formula) => {
                formula.as_linear().is_some_and(|linear| Timers::has_long_interval(&linear))
            }
            _ => false,
        };
        let all = properties.clone();
        let ask =
            move |backend: &mut dyn Backend, problem: &mut Problem, parts: &[usize], _, budget: &Budget| {
                let asked = Vec::from_iter(parts.iter().map(|&part| all[part].clone()));
                Ok(backend.check_all(problem, &asked, budget)?.into_iter().map(finding).collect())
            };
        let (answers, turn) =
            self.settle(properties.len(), properties.iter().any(is_long), Box::new(ask), budget)?;
        let mut verdicts = Vec::new();
        for answer in answers {
            let (verdict, proof) = answer.unzip();
            let unknown =
                || Verdict::Unknown(turn.clone().expect_err("a settled question has every verdict"));
            self.engines.push(proof.as_ref().map_or(self.active(), |proof| proof.engine));
            self.proofs.push(proof.filter(|_| matches!(verdict, Some(Verdict::Holds(_)))));
            verdicts.push(verdict.unwrap_or_else(unknown));
        }
        self.doubt_by_ended_runs(&properties, &mut verdicts, budget)?;
        Ok(verdicts)
    }

    fn count_states(&mut self, budget: &Budget) -> Result<(), Error> {
        let ask =
            |backend: &mut dyn Backend, problem: &mut Problem, _: &[usize], allowance, budget: &Budget| {
                backend.check_all(problem, &[], budget)?;
                // An engine that lacks the number used up its turn.
                let reason = || budget.check().err().unwrap_or(StopReason::States(allowance)).into();
                Ok(vec![backend.stats().is_complete.then_some(()).ok_or_else(reason).into()])
            };
        self.settle(1, false, Box::new(ask), budget).map(drop)
    }

    /// Marks each temporal property that holds only because the runs which break it end.
    fn doubt_by_ended_runs(
        &self,
        properties: &[Property<Expr>],
        verdicts: &mut [Verdict<SystemRun>],
        budget: &Budget,
    ) -> Result<(), Error> {
        let judged = properties.iter().zip(verdicts);
        let passed =
            Vec::from_iter(judged.filter(|(property, verdict)| property.is_temporal() && verdict.passes()));
        if passed.is_empty() || !self.stats.has_dead_end {
            return Ok(());
        }
        let mut stoppable = Stoppable::new(&self.problem.system).map_err(invalid)?;
        let restated = Vec::from_iter(passed.iter().map(|(property, _)| stoppable.restated(property)));
        let mut portfolio = self.beside(Problem::new(stoppable.system).map_err(invalid)?);
        for ((_, verdict), restated) in passed.into_iter().zip(restated) {
            let found = match restated {
                Ok(restated) => portfolio.check_all(&[restated], budget).map_err(|error| error.to_string()),
                Err(too_large) => Err(too_large.to_string()),
            };
            let vacuity = match found.map(|mut found| found.remove(0)) {
                Ok(Verdict::Holds(_)) => continue,
                Ok(Verdict::Refuted(_)) => Vacuity::BrokenByEndedRun,
                Ok(Verdict::Unknown(reason)) => Vacuity::RunsInDoubt(reason),
                Err(why) => Vacuity::RunsInDoubt(Reason::GaveUp(why)),
            };
            *verdict = Verdict::Holds(Some(vacuity));
        }
        Ok(())
    }

    pub(in crate::system) fn delay(
        &mut self,
        extremum: Extremum,
        from: &Ctl<Expr>,
        to: &Ctl<Expr>,
        budget: &Budget,
    ) -> Result<Delay, Error> {
        self.admit(from.atoms().chain(to.atoms()).copied())?;
        let (from, to) = (from.clone(), to.clone());
        let found = self.ask(&Formula::constant(true), budget, move |backend, problem, budget| {
            Ok(match backend.delay(problem, extremum, [&from, &to], budget)? {
                Delay::Unknown(reason) => Err(reason).into(),
                delay => Ok(delay).into(),
            })
        })?;
        Ok(found.unwrap_or_else(Delay::Unknown))
    }

    pub(in crate::system) fn mtl_vacuity(
        &mut self,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, Error> {
        let asked = formula.clone();
        let found = self.ask(formula, budget, move |backend, problem, budget| {
            Ok(finding(Verdict::Holds(backend.mtl_vacuity(problem, &asked, budget)?)))
        })?;
        let mut verdicts =
            [found.unwrap_or_else(|reason| Verdict::Holds(Some(Vacuity::RunsInDoubt(reason))))];
        self.doubt_by_ended_runs(&[Property::Mtl(formula.clone())], &mut verdicts, budget)?;
        Ok(if let [Verdict::Holds(vacuity)] = verdicts { vacuity } else { None })
    }

    pub(in crate::system) fn answer(
        &mut self,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Result<Answer<Expr, SystemRun>, Error> {
        let asked = formula.clone();
        let found = self.ask(formula, budget, move |backend, problem, budget| {
            Ok(match backend.answer(problem, &asked, hole, budget)? {
                Answer::Unknown(reason) => Err(reason).into(),
                answer => Ok(answer).into(),
            })
        })?;
        Ok(found.unwrap_or_else(Answer::Unknown))
    }

    pub(in crate::system) fn has_finite_bound(
        &mut self,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Result<Option<bool>, Error> {
        let asked = context.clone();
        let found = self.ask(context.formula(), budget, move |backend, problem, budget| {
            Ok(backend.finite_bound_exists(problem, &asked, budget)?.map_err(Reason::from).into())
        })?;
        Ok(found.ok())
    }
}

fn invalid(error: SystemError) -> Error {
    CheckError::Model { error: error.into(), run: Run::empty() }
}

fn finding(verdict: Verdict<SystemRun>) -> Finding<Verdict<SystemRun>> {
    // An engine that runs out of its turn early must not bring back a doubt that another has settled.
    let (doubt, is_firm) = match &verdict {
        Verdict::Unknown(reason) => return Err(reason.clone()).into(),
        Verdict::Holds(Some(Vacuity::RunsInDoubt(reason))) => (Some(reason.clone()), false),
        Verdict::Holds(Some(Vacuity::NotRuledOut(reason))) => (Some(reason.clone()), true),
        Verdict::Holds(_) | Verdict::Refuted(_) => (None, true),
    };
    Finding { answer: Some(verdict), doubt, is_firm }
}
