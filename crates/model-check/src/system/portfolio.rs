//! Puts each question to the engine that suits the system.

use certes_base::{Budget, StopReason};
use certes_lasso::{Answer, Reason};
use certes_mtl_core::{Context, Formula};

use super::backend::{Backend, Refusal, Reply, atoms};
use super::machine::Enumerator;
use super::replay::{Error, Problem};
use super::{EngineKind, Expr, Fault, SystemRun};
use crate::verdict::Halt;
use crate::{CheckError, Property, Run, Stats, Vacuity, Verdict};

pub(super) struct Portfolio {
    pub(super) problem: Problem,
    backend: Option<Box<dyn Backend>>,
    pub(super) engines: Vec<EngineKind>,
}

impl Portfolio {
    pub(super) fn new(problem: Problem) -> Self {
        Self { problem, backend: None, engines: vec![] }
    }

    pub(super) fn choose(&mut self, _: EngineKind) {}

    pub(super) fn active(&self) -> EngineKind {
        EngineKind::Explicit
    }

    pub(super) fn stats(&self) -> Stats {
        self.backend.as_ref().map(|backend| backend.stats()).unwrap_or_default()
    }

    /// The answer, or the reason why no engine can give one.
    fn ask<T>(
        &mut self,
        atoms: impl IntoIterator<Item = Expr>,
        question: impl Fn(&mut dyn Backend, &mut Problem) -> Reply<T>,
    ) -> Result<Result<T, Reason>, Error> {
        for atom in atoms {
            let is_condition = self.problem.system.terms.condition(atom);
            is_condition.map_err(|error| CheckError::Model { error: error.into(), run: Run::empty() })?;
        }
        let backend = self
            .backend
            .take()
            .map_or_else(|| Ok(Box::new(Enumerator::new(&mut self.problem, u64::MAX)?) as _), Ok);
        match backend.and_then(|backend| question(self.backend.insert(backend).as_mut(), &mut self.problem)) {
            Ok(answer) => Ok(Ok(answer)),
            Err(Refusal::Unable(why)) => Ok(Err(Reason::GaveUp(why.into()))),
            Err(Refusal::Failed(error)) => Err(error),
        }
    }

    pub(super) fn check_all(
        &mut self,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Result<Vec<Verdict<SystemRun>>, Error> {
        let found = self.ask(properties.iter().flat_map(atoms), |backend, problem| {
            backend.check_all(problem, properties, budget)
        })?;
        self.engines = vec![self.active(); properties.len()];
        Ok(found.unwrap_or_else(|reason| vec![Verdict::Unknown(reason); properties.len()]))
    }

    pub(super) fn delay(
        &mut self,
        extremum: crate::Extremum,
        from: &crate::Ctl<Expr>,
        to: &crate::Ctl<Expr>,
        budget: &Budget,
    ) -> Result<crate::Delay, Error> {
        let found = self.ask(from.atoms().chain(to.atoms()).copied(), |backend, problem| {
            backend.delay(problem, extremum, [from, to], budget)
        })?;
        Ok(found.unwrap_or_else(crate::Delay::Unknown))
    }

    pub(super) fn mtl_vacuity(
        &mut self,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, Error> {
        let found = self.ask(formula.atoms().copied(), |backend, problem| {
            backend.mtl_vacuity(problem, formula, budget)
        })?;
        Ok(found.unwrap_or(Some(Vacuity::NotRuledOut(StopReason::States(0)))))
    }

    pub(super) fn answer(
        &mut self,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Result<Answer<Expr, SystemRun>, Error> {
        let found = self.ask(formula.atoms().copied(), |backend, problem| {
            backend.answer(problem, formula, hole, budget)
        })?;
        Ok(found.unwrap_or_else(Answer::Unknown))
    }

    pub(super) fn finite_bound_exists(
        &mut self,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Result<bool, Halt<SystemRun, Fault>> {
        let found = self.ask(context.formula().atoms().copied(), |backend, problem| {
            backend.finite_bound_exists(problem, context, budget)
        })?;
        Ok(found.unwrap_or(Err(StopReason::States(0)))?)
    }
}
