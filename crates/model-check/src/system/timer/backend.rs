//! The timer engine as one of a system's backends: what it rules out before any question, and what it hands on.

use std::cell::Cell;

use certes_base::{Budget, StopReason};
use certes_lasso::{Answer, Reason};
use certes_mtl_core::{Context, Formula};
use rustc_hash::FxHashSet;

use super::effort::{Done, Effort, Stuck};
use super::layout::{Kind, kinds};
use super::program::Source;
use super::safety::Possibility;
use super::session::{Measured, Session};
use crate::system::backend::{Backend, Refusal, Reply, atoms};
use crate::system::cone::Cone;
use crate::system::legs::Legs;
use crate::system::portfolio::SHORT_TIMER;
use crate::system::replay::Problem;
use crate::system::terms::{FALSE, Id};
use crate::system::{Expr, SystemRun};
use crate::{CheckError, Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

pub(crate) struct Timers {
    /// The work that one question may take.
    allowance: u64,
    kinds: Vec<Kind>,
    survey: Option<Survey>,
    /// The atoms that are known not to fail.
    total: FxHashSet<Expr>,
    measured: Option<Measured>,
}

/// What is known of a system that has no fault.
struct Survey {
    /// The variables that every question needs.
    core: Cone,
    dead_end: Option<Legs>,
}

impl Timers {
    pub(crate) fn new(problem: &Problem, allowance: u64) -> Self {
        Self { allowance, kinds: kinds(problem), survey: None, total: FxHashSet::default(), measured: None }
    }

    /// Whether a formula counts so many steps that they are worth leaping over.
    pub(crate) fn has_long_interval(formula: &Formula<Expr>) -> bool {
        formula.intervals().any(|interval| interval.upper().unwrap_or(interval.lower()) > SHORT_TIMER)
    }

    /// Puts a question about some atoms. If leaps that blur leave it open, it is put again without them.
    fn ask<T>(
        &mut self,
        problem: &mut Problem,
        atoms: impl IntoIterator<Item = Expr>,
        budget: &Budget,
        question: impl Fn(&mut Session<'_>) -> Done<T>,
    ) -> Reply<Result<T, Reason>> {
        let atoms = Vec::from_iter(atoms);
        let (effort, has_blurred) = (Effort::new(self.allowance, budget), Cell::new(false));
        let mut attempt = |may_blur| {
            budget.check()?;
            self.rule_out_faults(problem, &atoms, (&effort, may_blur, &has_blurred))?;
            let core = &self.survey.as_ref().expect("ruling out faults leaves a survey").core;
            let source = Source {
                problem,
                kinds: &self.kinds,
                core,
                effort: &effort,
                may_blur,
                has_blurred: &has_blurred,
            };
            question(&mut Session { source, measured: &mut self.measured })
        };
        let mut found = attempt(true);
        if matches!(found, Err(Stuck::NoRun | Stuck::Unable(_))) && has_blurred.replace(false) {
            found = attempt(false);
        }
        let why = match found {
            Ok(answer) => return Ok(Ok(answer)),
            Err(Stuck::Stopped(reason)) => return Ok(Err(reason.into())),
            Err(Stuck::Unable(why)) => why,
            Err(Stuck::NoRun) => "the timer engine neither ruled out a violation nor found a run with one",
            Err(Stuck::Crowded) => "what the formula delays changes too often for the timer engine",
            Err(Stuck::Failed(error)) => match *error {
                // A zone with too many points can yield values that no run has.
                CheckError::Replay(_) | CheckError::Trace(_) => {
                    "the timer engine's run could not be replayed"
                }
                error => return Err(error.into()),
            },
        };
        Ok(Err(Reason::GaveUp(why.into())))
    }

    /// Fails if the system or one of the atoms can fail. The other parts of the engine take it that none does.
    fn rule_out_faults(
        &mut self,
        problem: &mut Problem,
        atoms: &[Expr],
        (effort, may_blur, has_blurred): (&Effort<'_>, bool, &Cell<bool>),
    ) -> Done<()> {
        let mut possibility = Possibility::new(&problem.system.terms);
        if self.survey.is_none() {
            let mut causes = FxHashSet::<Id>::default();
            let core = Cone::core(problem, |terms, fails| {
                let is_possible = possibility.is_possible(terms, fails, effort)?;
                causes.extend(is_possible.then_some(fails));
                Ok::<_, Stuck>(is_possible)
            })?;
            let step = &problem.relations.step;
            let possible =
                step.assignments.iter().map(|each| each.fails).filter(|fails| causes.contains(fails));
            let step_fails = problem.system.terms.any_of(possible.chain([step.constraints_fail]));
            let source = Source { problem, kinds: &self.kinds, core: &core, effort, may_blur, has_blurred };
            source.rule_out_failing_start(&causes)?;
            if possibility.is_possible(&problem.system.terms, step_fails, effort)? {
                source.rule_out(step_fails, true, &problem.relations.step.evaluated)?;
            }
            self.survey = Some(Survey { dead_end: source.dead_end()?, core });
        }
        let fairness = problem.fairness_atoms();
        for atom in
            Vec::from_iter(fairness.chain(atoms.iter().copied()).filter(|atom| !self.total.contains(atom)))
        {
            let fails = problem.system.terms.fails(atom.index());
            if fails != FALSE
                && let Some(Survey { core, .. }) = &self.survey
                && possibility.is_possible(&problem.system.terms, fails, effort)?
            {
                let core = &core.with(problem, [atom.index()]);
                let source = Source { problem, kinds: &self.kinds, core, effort, may_blur, has_blurred };
                source.rule_out(fails, problem.system.terms.is_about_steps(atom), &[atom.index()])?;
            }
            self.total.insert(atom);
        }
        Ok(())
    }

    fn judge(
        &mut self,
        problem: &mut Problem,
        property: &Property<Expr>,
        budget: &Budget,
    ) -> Reply<Verdict<SystemRun>> {
        let found = match property {
            Property::Mtl(formula) => return self.temporal(problem, formula, budget),
            Property::Ctl(formula) => {
                refuse_steps(problem, formula)?;
                match formula.as_linear() {
                    Some(linear) => return self.temporal(problem, &linear, budget),
                    None => Err(Reason::GaveUp(
                        "the timer engine decides CTL only where it speaks of all runs".into(),
                    )),
                }
            }
            _ if let Some((&invariant, trigger)) = property.invariant() => {
                let broken = problem.system.terms.negated(invariant.index());
                self.ask(problem, atoms(property), budget, |session| {
                    session.invariant(invariant, broken, trigger.copied())
                })?
            }
            _ => {
                let vacuity = self.ask(problem, [], budget, |session| session.lack_of_starts())?;
                match self.survey.as_ref().and_then(|survey| survey.dead_end.as_ref()) {
                    Some(run) => Ok(Verdict::Refuted(Some(problem.run(run)?))),
                    None => vacuity.map(Verdict::Holds),
                }
            }
        };
        Ok(found.unwrap_or_else(Verdict::Unknown))
    }

    fn temporal(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Reply<Verdict<SystemRun>> {
        Ok(
            match self.ask(problem, formula.atoms().copied(), budget, |session| {
                session.counterexample(formula, None)
            })? {
                Ok(Some(counterexample)) => Verdict::Refuted(Some(counterexample.into_parts().1)),
                Ok(None) => Verdict::Holds(self.mtl_vacuity(problem, formula, budget)?),
                Err(reason) => Verdict::Unknown(reason),
            },
        )
    }
}

fn refuse_steps(problem: &Problem, formula: &Ctl<Expr>) -> Reply<()> {
    let has_steps = formula.atoms().any(|&atom| problem.system.terms.is_about_steps(atom));
    if has_steps { Err(CheckError::StepAtomInCtl.into()) } else { Ok(()) }
}

impl Backend for Timers {
    fn check_all(
        &mut self,
        problem: &mut Problem,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Reply<Vec<Verdict<SystemRun>>> {
        if properties.is_empty() {
            return Err(Refusal::Unable("the timer engine does not count states"));
        }
        properties.iter().map(|property| self.judge(problem, property, budget)).collect()
    }

    fn mtl_vacuity(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Reply<Option<Vacuity>> {
        match self.ask(problem, formula.atoms().copied(), budget, |session| session.lack_of_runs())? {
            Ok(None) => {}
            Ok(vacuity) => return Ok(vacuity),
            Err(reason) => return Ok(Some(Vacuity::RunsInDoubt(reason))),
        }
        let silent = self.ask(problem, [], budget, |session| session.silent_trigger(formula))?;
        Ok(silent.unwrap_or_else(|reason| Some(Vacuity::NotRuledOut(reason))))
    }

    fn answer(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Reply<Answer<Expr, SystemRun>> {
        Ok(
            match self.ask(problem, formula.atoms().copied(), budget, |session| {
                session.counterexample(formula, hole)
            })? {
                Ok(found) => found.map_or(Answer::Holds, Answer::Refuted),
                Err(reason) => Answer::Unknown(reason),
            },
        )
    }

    fn finite_bound_exists(
        &mut self,
        problem: &mut Problem,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Reply<Result<bool, StopReason>> {
        match self.ask(problem, context.formula().atoms().copied(), budget, |session| {
            session.finite_bound_exists(context)
        })? {
            Ok(exists) => Ok(Ok(exists)),
            Err(Reason::Stopped(reason)) => Ok(Err(reason)),
            Err(_) => Err(Refusal::Unable("the timer engine cannot tell whether a finite bound exists")),
        }
    }

    fn delay(
        &mut self,
        problem: &mut Problem,
        extremum: Extremum,
        ends: [&Ctl<Expr>; 2],
        budget: &Budget,
    ) -> Reply<Delay> {
        ends.into_iter().try_for_each(|end| refuse_steps(problem, end))?;
        let [Some(from), Some(to)] = ends.map(|end| end.as_linear().filter(|end| end.temporal_depth() == 0))
        else {
            return Err(Refusal::Unable(
                "the timer engine measures delays only between conditions on states",
            ));
        };
        let atoms = from.atoms().chain(to.atoms()).copied();
        Ok(self
            .ask(problem, atoms, budget, |session| session.delay(extremum, [&from, &to]))?
            .unwrap_or_else(Delay::Unknown))
    }

    fn stats(&self) -> Stats {
        let has_dead_end = self.survey.as_ref().is_some_and(|survey| survey.dead_end.is_some());
        Stats { has_dead_end, ..Stats::default() }
    }
}
