//! The explicit engine on a compiled system. Its runs are replayed again by the plain evaluator.

use certes_base::{Budget, StopReason};
use certes_lasso::Answer;
use certes_mtl_core::{Context, Formula};

use super::code::TooWide;
use super::layout::Packed;
use super::{Culprit, Failure, Machine};
use crate::engine::Engine;
use crate::explicit::Explicit;
use crate::system::backend::{Backend, Refusal, Reply, atoms};
use crate::system::replay::{Error, Problem};
use crate::system::{Expr, SystemRun};
use crate::verdict::or_stopped;
use crate::{CheckError, Ctl, Delay, Extremum, Property, Run, Stats, Vacuity, Verdict};

type PackedRun = Run<Packed, Packed>;

pub(crate) struct Enumerator(Explicit<Machine>);

impl From<TooWide> for Refusal {
    fn from(_: TooWide) -> Self {
        Self::Unable("the explicit engine needs variables of at most 64 bits, and values below 2^100")
    }
}

impl Enumerator {
    /// `allowance` limits the work of generating states.
    pub(crate) fn new(problem: &mut Problem, allowance: u64) -> Reply<Self> {
        let mut engine = Self(Explicit::new(Machine::new(problem)?, allowance));
        let duration = problem.duration.map(|id| problem.system.terms.expr(id));
        let own = Vec::from_iter(problem.fairness_atoms().chain(duration));
        engine.prepare(problem, own)?;
        Ok(engine)
    }

    fn prepare(&mut self, problem: &mut Problem, atoms: impl IntoIterator<Item = Expr>) -> Reply<()> {
        let terms = &mut problem.system.terms;
        Ok(atoms.into_iter().try_for_each(|atom| self.0.model.prepare(terms, atom.index()))?)
    }

    fn explained(&self, problem: &Problem, error: CheckError<PackedRun, Failure>) -> Error {
        let (failure, run) = match error {
            CheckError::Model { error, run } => (error, run),
            CheckError::StepAtomInCtl => return CheckError::StepAtomInCtl,
            CheckError::Trace(error) => return CheckError::Trace(error),
            CheckError::Replay(why) => return CheckError::Replay(why),
        };
        let evaluated = match &failure.culprit {
            Culprit::Start => &problem.relations.start.evaluated,
            Culprit::Step => &problem.relations.step.evaluated,
            Culprit::Atom(id) => std::slice::from_ref(id),
        };
        problem.fault(&self.0.model.legs(&problem.system.terms, &run), evaluated, &failure.now, &failure.next)
    }

    fn replayed(
        &self,
        problem: &Problem,
        property: &Property<Expr>,
        run: &PackedRun,
    ) -> Result<SystemRun, Error> {
        let legs = self.0.model.legs(&problem.system.terms, run);
        match property {
            Property::Mtl(formula) => Ok(problem.violating(&legs, formula)?.into_parts().1),
            Property::Ctl(formula) => {
                Ok(problem.violating(&legs, &formula.shown_by_one_run())?.into_parts().1)
            }
            _ if let Some((&invariant, _)) = property.invariant() => problem.breaking(&legs, invariant),
            _ => problem.run(&legs),
        }
    }
}

impl Backend for Enumerator {
    fn check_all(
        &mut self,
        problem: &mut Problem,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Reply<Vec<Verdict<SystemRun>>> {
        self.prepare(problem, properties.iter().flat_map(atoms))?;
        let verdicts =
            self.0.check_all(properties, budget).map_err(|error| self.explained(problem, error))?;
        let replayed = verdicts.into_iter().zip(properties).map(|(verdict, property)| {
            Ok(match verdict {
                Verdict::Refuted(run) => {
                    Verdict::Refuted(run.map(|run| self.replayed(problem, property, &run)).transpose()?)
                }
                Verdict::Holds(vacuity) => Verdict::Holds(vacuity),
                Verdict::Unknown(reason) => Verdict::Unknown(reason),
            })
        });
        replayed.collect()
    }

    fn mtl_vacuity(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Reply<Option<Vacuity>> {
        self.prepare(problem, formula.atoms().copied())?;
        Ok(self.0.mtl_vacuity(formula, budget).map_err(|error| self.explained(problem, error))?)
    }

    fn answer(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Reply<Answer<Expr, SystemRun>> {
        self.prepare(problem, formula.atoms().copied())?;
        let found = or_stopped(self.0.violation(formula, hole, budget).map(Ok), Err);
        Ok(match found.map_err(|error| self.explained(problem, error))? {
            Ok(Some(found)) => Answer::Refuted(
                problem.violating(&self.0.model.legs(&problem.system.terms, found.witness()), formula)?,
            ),
            Ok(None) => Answer::Holds,
            Err(reason) => Answer::Unknown(reason.into()),
        })
    }

    fn finite_bound_exists(
        &mut self,
        problem: &mut Problem,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Reply<Result<bool, StopReason>> {
        self.prepare(problem, context.formula().atoms().copied())?;
        let found = or_stopped(self.0.finite_bound_exists(context, budget).map(Ok), Err);
        Ok(found.map_err(|error| self.explained(problem, error))?)
    }

    fn delay(
        &mut self,
        problem: &mut Problem,
        extremum: Extremum,
        [from, to]: [&Ctl<Expr>; 2],
        budget: &Budget,
    ) -> Reply<Delay> {
        self.prepare(problem, from.atoms().chain(to.atoms()).copied())?;
        Ok(self.0.delay(extremum, from, to, budget).map_err(|error| self.explained(problem, error))?)
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}
