//! The SMT engine as one of a system's backends. It proves invariants, and refutes temporal properties.

use certes_base::{Budget, StopReason};
use certes_lasso::{Answer, Reason};
use certes_mtl_core::{Context, Formula, Interval, Node, Temporal};
use certes_smt_bridge::Solver;

use super::link::{GaveUp, Goal};
use super::prover::{InvariantVerdict, Settings, prove};
use crate::system::backend::{Backend, Refusal, Reply};
use crate::system::replay::{Error, Problem};
use crate::system::terms::{FALSE, Primitive};
use crate::system::{Expr, SystemRun, Terms, Valuation};
use crate::{CheckError, Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

pub(crate) struct Solving {
    solver: Result<Solver, Reason>,
    settings: Settings,
    /// Whether it stands beside complete engines. It then says nothing that they might not.
    is_helper: bool,
}

impl Solving {
    pub(crate) fn new(solver: Option<Solver>, settings: Settings, is_helper: bool) -> Self {
        Self {
            solver: solver.map_or_else(Solver::discover, Ok).map_err(|error| GaveUp::from(error).0),
            settings,
            is_helper,
        }
    }

    fn invariant(
        &self,
        problem: &mut Problem,
        invariant: Expr,
        budget: &Budget,
    ) -> Result<Verdict<SystemRun>, Error> {
        let solver = match &self.solver {
            Ok(solver) => solver,
            Err(reason) => return Ok(Verdict::Unknown(reason.clone())),
        };
        Ok(match prove(problem, (solver, self.settings), invariant, &[], budget)? {
            InvariantVerdict::Holds { .. } => Verdict::Holds(None),
            InvariantVerdict::Refuted(run) => Verdict::Refuted(Some(run)),
            InvariantVerdict::Unproved { reason: reason @ Reason::Stopped(_), .. }
            | InvariantVerdict::Unknown(reason) => Verdict::Unknown(reason),
            InvariantVerdict::Unproved { step, depth, .. } => {
                let state = |state: &Valuation| {
                    Vec::from_iter(state.iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
                };
                let states = Vec::from_iter(step.states().iter().map(state)).join("} to {");
                Verdict::Unknown(Reason::GaveUp(format!(
                    "no run of fewer than {depth} steps breaks it, but it is not inductive: there is a step, perhaps unreachable, from {{{states}}}"
                )))
            }
        })
    }

    fn invariant_vacuity(
        &self,
        problem: &mut Problem,
        trigger: Option<Expr>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, Error> {
        let terms = &mut problem.system.terms;
        let silent = trigger
            .map(|trigger| terms.negated(trigger.index()))
            .map(|id| (terms.expr(id), Vacuity::TriggerNeverFires(0)));
        for (question, vacuity) in [(terms.boolean(false), Vacuity::NoInitialState)].into_iter().chain(silent)
        {
            match self.invariant(problem, question, budget)? {
                Verdict::Holds(_) => return Ok(Some(vacuity)),
                Verdict::Unknown(reason) if vacuity.checks_nothing() => {
                    return Ok(Some(Vacuity::RunsInDoubt(reason)));
                }
                Verdict::Unknown(reason) => return Ok(Some(Vacuity::NotRuledOut(reason))),
                Verdict::Refuted(_) => {}
            }
        }
        Ok(None)
    }

    /// `may_hold` is false where the formula is only a consequence of the property that is asked about.
    fn temporal(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        may_hold: bool,
        budget: &Budget,
    ) -> Result<Answer<Expr, SystemRun>, Error> {
        if let Some(invariant) = always(&mut problem.system.terms, formula).filter(|_| may_hold)
            && let Verdict::Holds(_) = self.invariant(problem, invariant, budget)?
        {
            return Ok(Answer::Holds);
        }
        // The other engines find a fault before any lasso.
        if self.is_helper {
            let terms = &mut problem.system.terms;
            let failures = Vec::from_iter(formula.atoms().map(|atom| terms.fails(atom.index())));
            let fails = terms.any_of(failures);
            let is_total = terms.negated(fails);
            let is_total = terms.expr(is_total);
            let may_fail = [fails, problem.relations.start.fails, problem.relations.step.fails] != [FALSE; 3];
            if may_fail && !matches!(self.invariant(problem, is_total, budget)?, Verdict::Holds(_)) {
                let reason = budget.check().err().map(Reason::from);
                return Ok(Answer::Unknown(
                    reason.unwrap_or(Reason::GaveUp("a fault was not ruled out".into())),
                ));
            }
        }
        let solver = match &self.solver {
            Ok(solver) => solver,
            Err(reason) => return Ok(Answer::Unknown(reason.clone())),
        };
        // A run on which an evaluation fails is no witness.
        let terms = &mut problem.system.terms;
        let failures = Vec::from_iter(
            formula.atoms().map(|atom| terms.fails(atom.index())).chain([problem.relations.step.fails]),
        );
        let assumed = Vec::from_iter(
            failures.into_iter().filter(|&fails| fails != FALSE).map(|fails| terms.negated(fails)),
        );
        let goal = Goal { problem, solver, budget, bad_state: FALSE, bad_step: FALSE, assumed: &assumed };
        Ok(match super::lasso::violation(goal, formula, self.settings.depth) {
            Ok(Some(run)) => Answer::Refuted(problem.violating(&run, formula)?),
            Ok(None) if self.is_helper => Answer::Unknown(Reason::Bounded(self.settings.depth as u64)),
            Ok(None) => Answer::NoneWithin(self.settings.depth as u64),
            Err(GaveUp(reason)) => Answer::Unknown(reason),
        })
    }

    fn judge(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        may_hold: bool,
        budget: &Budget,
    ) -> Reply<Verdict<SystemRun>> {
        Ok(match self.temporal(problem, formula, may_hold, budget)? {
            Answer::Holds => Verdict::Holds(self.mtl_vacuity(problem, formula, budget)?),
            Answer::Refuted(counterexample) => Verdict::Refuted(Some(counterexample.into_parts().1)),
            Answer::Unknown(reason) => Verdict::Unknown(reason),
            _ => Verdict::Unknown(Reason::Bounded(self.settings.depth as u64)),
        })
    }
}

/// `p`, if the formula is `G p` and `p` has no temporal operator.
fn always(terms: &mut Terms, formula: &Formula<Expr>) -> Option<Expr> {
    let mut stack = Vec::new();
    for at in formula.subformulas() {
        let id = match (at.node(), &stack.split_off(stack.len() - at.node().arity())[..]) {
            (Node::Timed(Temporal::Always, Interval::ALL), &[p]) if at.index() == formula.root().index() => {
                return Some(terms.expr(p));
            }
            (Node::Constant(value), _) => (*value).into(),
            (Node::Atom(atom), _) => atom.index(),
            (Node::Not, &[p]) => terms.negated(p),
            (Node::And, &[p, q]) => terms.both(p, q),
            (Node::Or, &[p, q]) => terms.either(p, q),
            (Node::Implies, &[p, q]) => Some(terms.negated(p)).map(|not_p| terms.either(not_p, q))?,
            (Node::Iff, &[p, q]) => terms.operation(Primitive::Eq, p, q),
            _ => return None,
        };
        stack.push(id);
    }
    None
}

impl Backend for Solving {
    /// Invariants come first, since a search for a lasso that is not there can use up the budget.
    fn check_all(
        &mut self,
        problem: &mut Problem,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Reply<Vec<Verdict<SystemRun>>> {
        if self.is_helper && properties.is_empty() {
            return Err(Refusal::Unable("the SMT engine does not count states"));
        }
        let unable = |why: &str| Verdict::Unknown(Reason::GaveUp(format!("the SMT engine {why}")));
        let mut verdicts = vec![unable("does not look for deadlock"); properties.len()];
        let mut order = Vec::from_iter(0..properties.len());
        order.sort_by_key(|&index| {
            (properties[index].is_temporal(), matches!(properties[index], Property::Ctl(_)))
        });
        for index in order {
            verdicts[index] = match &properties[index] {
                Property::Mtl(formula) => self.judge(problem, formula, true, budget)?,
                Property::Ctl(formula)
                    if formula.atoms().any(|&atom| problem.system.terms.is_about_steps(atom)) =>
                {
                    return Err(Refusal::Failed(CheckError::StepAtomInCtl));
                }
                Property::Ctl(formula) => match formula.shown_by_one_run() {
                    shown if !formula.is_invariant() && shown.atoms().next().is_none() => {
                        unable("decides no CTL formula that needs more than one run to refute")
                    }
                    shown => self.judge(problem, &shown, formula.is_invariant(), budget)?,
                },
                other if let Some((&invariant, trigger)) = other.invariant() => {
                    match self.invariant(problem, invariant, budget)? {
                        Verdict::Holds(_) => {
                            Verdict::Holds(self.invariant_vacuity(problem, trigger.copied(), budget)?)
                        }
                        verdict => verdict,
                    }
                }
                _ => continue,
            };
        }
        Ok(verdicts)
    }

    fn mtl_vacuity(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Reply<Option<Vacuity>> {
        // What this engine proves holds in every reachable state, so neither fairness nor a dead end can hide one.
        if let Some(vacuity) = self.invariant_vacuity(problem, None, budget)? {
            return Ok(Some(vacuity));
        }
        let silent = formula
            .silent_triggers()
            .enumerate()
            .map(|(index, (_, silent))| (silent, Vacuity::TriggerNeverFires(index)));
        let no_run = Formula::constant(false).always(Interval::ALL);
        for (question, vacuity) in [(no_run, Vacuity::NoFairRun)].into_iter().chain(silent) {
            let in_doubt = if self.is_helper && vacuity.checks_nothing() {
                Vacuity::RunsInDoubt
            } else {
                Vacuity::NotRuledOut
            };
            match self.temporal(problem, &question, true, budget)? {
                Answer::Holds => return Ok(Some(vacuity)),
                Answer::Refuted(_) => {}
                Answer::Unknown(reason) => return Ok(Some(in_doubt(reason))),
                _ => return Ok(Some(in_doubt(Reason::Bounded(self.settings.depth as u64)))),
            }
        }
        Ok(None)
    }

    fn answer(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Reply<Answer<Expr, SystemRun>> {
        if self.is_helper && hole.is_some() {
            return Err(Refusal::Unable("the SMT engine finds no worst run"));
        }
        Ok(self.temporal(problem, formula, true, budget)?)
    }

    fn finite_bound_exists(
        &mut self,
        _: &mut Problem,
        _: &Context<Expr>,
        _: &Budget,
    ) -> Reply<Result<bool, StopReason>> {
        Err(Refusal::Unable("the SMT engine cannot tell whether a finite bound exists"))
    }

    fn delay(&mut self, _: &mut Problem, _: Extremum, _: [&Ctl<Expr>; 2], _: &Budget) -> Reply<Delay> {
        Err(Refusal::Unable("the SMT engine does not compute delays"))
    }

    fn stats(&self) -> Stats {
        Stats::default()
    }
}
