//! The SMT engine as one of a system's backends.

use certes_base::{Budget, StopReason};
use certes_lasso::{Answer, Reason};
use certes_mtl_core::{Context, Formula, Interval, Node, Temporal};
use certes_smt_bridge::Solver;

use super::inquiry::Inquiry;
use super::link::GaveUp;
use super::prover::{InvariantVerdict, Joint, Settings, inquire, prove_all, unproved};
use super::team::Limits;
use super::temporal::{Found, Halt, Memory, Session};
use crate::system::backend::{Backend, Refusal, Reply};
use crate::system::replay::{Error, Problem};
use crate::system::terms::{FALSE, Id, Primitive};
use crate::system::{Expr, SystemRun, Terms, Valuation};
use crate::{CheckError, Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

/// With several invariants, each first gets this much, so that a hard one does not hold up the others.
const BRIEF_DEPTH: usize = 12;
const BRIEF_EFFORT: usize = 1000;

pub(crate) struct Solving {
    solver: Result<Solver, Reason>,
    settings: Settings,
    /// Whether it stands beside complete engines. It then says nothing that they might not.
    is_helper: bool,
    memory: Memory,
}

/// Why an invariant is open, with the step that induction cannot rule out.
fn explained(problem: &Problem, inquiry: &Inquiry, reason: Reason) -> Reason {
    match unproved(problem, inquiry, reason.clone()) {
        InvariantVerdict::Unproved { step, depth, .. } if reason.stop_reason().is_none() => {
            let state = |state: &Valuation| {
                Vec::from_iter(state.iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
            };
            let states = Vec::from_iter(step.states().iter().map(state)).join("} to {");
            Reason::GaveUp(format!(
                "no run of fewer than {depth} steps breaks it, but it is not inductive: there is a step, perhaps unreachable, from {{{states}}}"
            ))
        }
        _ => reason,
    }
}

impl Solving {
    pub(crate) fn new(solver: Option<Solver>, settings: Settings, is_helper: bool) -> Self {
        Self {
            solver: solver.map_or_else(Solver::discover, Ok).map_err(|error| GaveUp::from(error).0),
            settings,
            is_helper,
            memory: Memory::default(),
        }
    }

    /// A helper leaves the other cores to the engines beside it.
    fn limits(&self, budget: &Budget) -> Limits {
        self.settings.limits(!self.is_helper && budget.jobs().get() > 1)
    }

    fn invariant(
        &self,
        problem: &mut Problem,
        invariant: Expr,
        budget: &Budget,
    ) -> Result<Verdict<SystemRun>, Error> {
        Ok(self.invariants(problem, &[(invariant, None)], false, budget)?.remove(0))
    }

    /// A verdict for each invariant, which comes with its trigger.
    fn invariants(
        &self,
        problem: &mut Problem,
        asked: &[(Expr, Option<Expr>)],
        wants_vacuity: bool,
        budget: &Budget,
    ) -> Result<Vec<Verdict<SystemRun>>, Error> {
        let invariants = Vec::from_iter(asked.iter().map(|(invariant, _)| invariant.index()));
        let triggers = asked.iter().filter_map(|(_, trigger)| trigger.map(Expr::index));
        let roots = Vec::from_iter(invariants.iter().copied().chain(triggers));
        let inquiry = match &self.solver {
            _ if asked.is_empty() => return Ok(Vec::new()),
            Ok(solver) => inquire(problem, &roots, &[], solver, budget)?,
            Err(reason) => Err(reason.clone()),
        };
        let mut inquiry = match inquiry {
            Ok(inquiry) => inquiry,
            Err(reason) => return Ok(vec![Verdict::Unknown(reason); asked.len()]),
        };
        let mut verdicts = self.decide(problem, &mut inquiry, &invariants, budget)?;
        let mut ask = |problem: &mut Problem, id| {
            prove_all(problem, &mut inquiry, [&[id], &[]], self.limits(budget), budget)
        };
        let mut of_start = None;
        for (verdict, (_, trigger)) in verdicts.iter_mut().zip(asked).filter(|_| wants_vacuity) {
            let Verdict::Holds(vacuity) = verdict else { continue };
            if of_start.is_none() {
                of_start = Some(match ask(problem, FALSE)? {
                    Joint::Holds(_) => Some(Vacuity::NoInitialState),
                    Joint::Open(reason) => Some(Vacuity::RunsInDoubt(reason)),
                    Joint::Broken(_) => None,
                });
            }
            *vacuity = of_start.clone().flatten();
            if let (None, Some(trigger)) = (&vacuity, trigger) {
                let is_silent = problem.system.terms.negated(trigger.index());
                *vacuity = match ask(problem, is_silent)? {
                    Joint::Holds(_) => Some(Vacuity::TriggerNeverFires(0)),
                    Joint::Open(reason) => Some(Vacuity::NotRuledOut(reason)),
                    Joint::Broken(_) => None,
                };
            }
        }
        Ok(verdicts)
    }

    /// Tries those that are open all together, and then each beside those that are proved: first briefly, then in full.
    fn decide(
        &self,
        problem: &mut Problem,
        inquiry: &mut Inquiry,
        invariants: &[Id],
        budget: &Budget,
    ) -> Result<Vec<Verdict<SystemRun>>, Error> {
        let full = self.limits(budget);
        let brief =
            Limits { depth: full.depth.min(BRIEF_DEPTH), effort: full.effort.min(BRIEF_EFFORT), ..full };
        let mut verdicts = vec![Verdict::Unknown(Reason::Bounded(0)); invariants.len()];
        let those = |verdicts: &[Verdict<SystemRun>], is_picked: fn(&Verdict<SystemRun>) -> bool| {
            Vec::from_iter((0..verdicts.len()).filter(|&position| is_picked(&verdicts[position])))
        };
        let is_open = |verdict: &Verdict<SystemRun>| matches!(verdict, Verdict::Unknown(_));
        for limits in [brief, full].into_iter().skip(usize::from(invariants.len() == 1)) {
            let mut groups = vec![those(&verdicts, is_open)];
            while let Some(group) = groups.pop().filter(|group| !group.is_empty()) {
                let proved = those(&verdicts, |verdict| matches!(verdict, Verdict::Holds(_)));
                let together =
                    Vec::from_iter(group.iter().chain(&proved).map(|&position| invariants[position]));
                match prove_all(problem, inquiry, [&together, &[]], limits, budget)? {
                    Joint::Holds(_) => {
                        group.iter().for_each(|&position| verdicts[position] = Verdict::Holds(None))
                    }
                    Joint::Broken(runs) => {
                        for (place, run) in runs {
                            let contradicted =
                                || CheckError::Replay("it breaks an invariant that was proved".into());
                            verdicts[*group.get(place).ok_or_else(contradicted)?] =
                                Verdict::Refuted(Some(run));
                        }
                        let rest = Vec::from_iter(
                            group.into_iter().filter(|&position| is_open(&verdicts[position])),
                        );
                        groups.extend((!rest.is_empty()).then_some(rest));
                    }
                    Joint::Open(reason) if group.len() > 1 && reason.stop_reason().is_none() => {
                        groups.extend(group.into_iter().rev().map(|position| vec![position]));
                    }
                    Joint::Open(reason) => {
                        let reason = explained(problem, inquiry, reason);
                        group
                            .iter()
                            .for_each(|&position| verdicts[position] = Verdict::Unknown(reason.clone()));
                    }
                }
            }
        }
        Ok(verdicts)
    }

    /// `may_hold` is false where the formula is only a consequence of the property that is asked about.
    fn temporal(
        &mut self,
        problem: &mut Problem,
        (formula, hole): (&Formula<Expr>, Option<usize>),
        may_hold: bool,
        budget: &Budget,
    ) -> Result<Found, Error> {
        if self.is_helper
            && let Some(answer) = self.before_a_lasso(problem, formula, may_hold, budget)?
        {
            return Ok(answer);
        }
        let limits = self.limits(budget);
        let solver = match &self.solver {
            Ok(solver) => solver,
            Err(reason) => return Ok(Answer::Unknown(reason.clone())),
        };
        let mut session = Session { problem, memory: &mut self.memory, solver, limits, budget };
        match if self.is_helper || !may_hold {
            session.by_lasso(formula, limits.depth)
        } else {
            session.answer(formula, hole)
        } {
            Ok(Answer::NoneWithin(depth)) if self.is_helper => Ok(Answer::Unknown(Reason::Bounded(depth))),
            Ok(answer) => Ok(answer),
            Err(Halt::GaveUp(reason)) => Ok(Answer::Unknown(reason)),
            Err(Halt::Failed(error)) => Err(error),
        }
    }

    /// A helper proves only invariants. And it must rule out faults, which the other engines find before any lasso.
    fn before_a_lasso(
        &self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        may_hold: bool,
        budget: &Budget,
    ) -> Result<Option<Found>, Error> {
        if let Some(invariant) = always(&mut problem.system.terms, formula).filter(|_| may_hold)
            && let Verdict::Holds(_) = self.invariant(problem, invariant, budget)?
        {
            return Ok(Some(Answer::Holds));
        }
        let terms = &mut problem.system.terms;
        let failures = Vec::from_iter(formula.atoms().map(|atom| terms.fails(atom.index())));
        let fails = terms.any_of(failures);
        let is_total = terms.negated(fails);
        let is_total = terms.expr(is_total);
        let may_fail = [fails, problem.relations.start.fails, problem.relations.step.fails] != [FALSE; 3];
        if may_fail && !matches!(self.invariant(problem, is_total, budget)?, Verdict::Holds(_)) {
            let reason = budget.check().err().map(Reason::from);
            return Ok(Some(Answer::Unknown(
                reason.unwrap_or(Reason::GaveUp("a fault was not ruled out".into())),
            )));
        }
        Ok(None)
    }

    fn judge(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        may_hold: bool,
        budget: &Budget,
    ) -> Reply<Verdict<SystemRun>> {
        Ok(match self.temporal(problem, (formula, None), may_hold, budget)? {
            Answer::Holds => Verdict::Holds(self.mtl_vacuity(problem, formula, budget)?),
            Answer::Refuted(counterexample) => Verdict::Refuted(Some(counterexample.into_parts().1)),
            Answer::Unknown(reason) => Verdict::Unknown(reason),
            _ => Verdict::Unknown(Reason::Bounded(self.settings.depth as u64)),
        })
    }
}

/// `p`, if the formula is `G p` and `p` has no temporal operator.
pub(super) fn always(terms: &mut Terms, formula: &Formula<Expr>) -> Option<Expr> {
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
        let invariants = properties.iter().enumerate().filter_map(|(index, property)| {
            property.invariant().map(|(&invariant, trigger)| (index, (invariant, trigger.copied())))
        });
        let (indices, invariants): (Vec<_>, Vec<_>) = invariants.unzip();
        for (index, verdict) in
            indices.into_iter().zip(self.invariants(problem, &invariants, true, budget)?)
        {
            verdicts[index] = verdict;
        }
        let mut order = Vec::from_iter(0..properties.len());
        order.sort_by_key(|&index| matches!(properties[index], Property::Ctl(_)));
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
        // What this engine proves holds of every run, even one that ends, so neither fairness nor a dead end can hide one.
        if !self.memory.has_run() {
            let never = problem.system.terms.boolean(false);
            match self.invariant(problem, never, budget)? {
                Verdict::Holds(_) => return Ok(Some(Vacuity::NoInitialState)),
                Verdict::Unknown(reason) => return Ok(Some(Vacuity::RunsInDoubt(reason))),
                Verdict::Refuted(_) => {}
            }
        }
        // An invariant has been checked on each state that there is, but a deadline on none if every run ends early.
        let needs_a_run = self.is_helper || always(&mut problem.system.terms, formula).is_none();
        let silent = formula
            .silent_triggers()
            .enumerate()
            .map(|(index, (_, silent))| (silent, Vacuity::TriggerNeverFires(index)));
        let no_run = Formula::constant(false).always(Interval::ALL);
        for (question, vacuity) in [(no_run, Vacuity::NoFairRun)].into_iter().chain(silent) {
            let in_doubt = if needs_a_run && vacuity.checks_nothing() {
                Vacuity::RunsInDoubt
            } else {
                Vacuity::NotRuledOut
            };
            match self.temporal(problem, (&question, None), true, budget)? {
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
        Ok(self.temporal(problem, (formula, hole), true, budget)?)
    }

    fn finite_bound_exists(
        &mut self,
        _: &mut Problem,
        context: &Context<Expr>,
        _: &Budget,
    ) -> Reply<Result<bool, StopReason>> {
        if let Some(known) = self.memory.has_finite_bound(context) {
            return Ok(Ok(known));
        }
        Err(Refusal::Unable("the SMT engine cannot tell whether a finite bound exists"))
    }

    fn delay(&mut self, _: &mut Problem, _: Extremum, _: [&Ctl<Expr>; 2], _: &Budget) -> Reply<Delay> {
        Err(Refusal::Unable("the SMT engine does not compute delays"))
    }

    fn stats(&self) -> Stats {
        Stats::default()
    }
}
