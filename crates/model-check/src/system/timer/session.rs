//! The engine's answers, from what it has found out about one system.

use certes_lasso::Counterexample;
use certes_mtl_core::{Context, Direction, Formula, Interval, Node, Temporal};

use super::effort::{Done, Stuck};
use super::measure::{Extreme, Violation};
use super::program::Source;
use super::safety::{Reached, unless_lost};
use crate::system::legs::Leg;
use crate::system::terms::{Id, TRUE};
use crate::system::{Expr, SystemRun};
use crate::tableau::{is_measurable, measured_hole};
use crate::{Delay, Extremum, Vacuity, Verdict};

/// A formula whose hole has no width, the index of the hole, and its violations.
pub(super) type Measured = ((Formula<Expr>, usize), Extreme);

pub(super) struct Session<'a> {
    pub(super) source: Source<'a>,
    /// It serves every round of a weakening.
    pub(super) measured: &'a mut Option<Measured>,
}

impl Session<'_> {
    fn extreme(&mut self, context: &Context<Expr>) -> Done<Extreme> {
        let any_width = context.interval().with_upper(None).unwrap_or(Interval::ALL);
        let key = (context.fill(any_width), context.hole().index());
        if let Some((_, known)) = self.measured.as_ref().filter(|(known, _)| *known == key) {
            return Ok(known.clone());
        }
        let found = self.source.extreme(context)?;
        // A result that blurring has left open may be had without it.
        if !matches!(found, Extreme::Open { .. }) || !self.source.has_blurred.get() {
            *self.measured = Some((key, found.clone()));
        }
        Ok(found)
    }

    /// A fair run that violates a formula, and needs the bound of the subformula `hole` as weak as was found.
    fn violation(&mut self, formula: &Formula<Expr>, hole: Option<usize>) -> Done<Option<Violation>> {
        if let Some(context) = measured_hole(formula, hole)
            && let Some(found) = self.measured_violation(&context)?
        {
            return Ok(found);
        }
        if let Some(found) = unless_lost(self.source.violation(formula, usize::MAX))? {
            return Ok(found);
        }
        // The zones have a cycle that no run was seen to follow. A clock tells its laps apart, and may show a bound.
        let is_promise =
            |node: &Node<Expr>| matches!(node, Node::Timed(_, interval) if interval.upper().is_none());
        for at in formula.subformulas().filter(|at| is_promise(at.node()) && Some(at.index()) != hole) {
            if let Ok(context) = Context::new(formula.clone(), &at.path())
                && context.direction() == Direction::Extend
                && is_measurable(&context)
                && let Some(found) = self.measured_violation(&context)?
            {
                return Ok(found);
            }
        }
        Err(Stuck::NoRun)
    }

    /// `None` if measuring does not tell.
    fn measured_violation(&mut self, context: &Context<Expr>) -> Done<Option<Option<Violation>>> {
        let width = context.interval().width();
        Ok(match self.extreme(context)? {
            Extreme::None => Some(None),
            Extreme::Unbounded if width.is_none() => Some(None),
            Extreme::Always(violation) => Some(Some(violation)),
            Extreme::Scoring(score, violation) => {
                let is_violated = match context.direction() {
                    Direction::Extend => width.is_some_and(|width| width <= score),
                    Direction::Contract => width.is_none_or(|width| width >= score),
                };
                Some(is_violated.then_some(violation))
            }
            Extreme::Unbounded | Extreme::Open { .. } => None,
        })
    }

    /// As [`violation`](Self::violation), with all variables, and replayed.
    pub(super) fn counterexample(
        &mut self,
        formula: &Formula<Expr>,
        hole: Option<usize>,
    ) -> Done<Option<Counterexample<Expr, SystemRun>>> {
        let problem = self.source.problem;
        let Some(Violation { run, cone }) = self.violation(formula, hole)? else { return Ok(None) };
        Ok(Some(problem.violating(&cone.completed(problem, run), formula)?))
    }

    pub(super) fn finite_bound_exists(&mut self, context: &Context<Expr>) -> Done<bool> {
        if is_measurable(context) {
            match self.extreme(context)? {
                Extreme::None | Extreme::Scoring(..) | Extreme::Open { may_last_for_ever: false } => {
                    return Ok(true);
                }
                Extreme::Always(_) | Extreme::Unbounded => return Ok(false),
                Extreme::Open { .. } => {}
            }
        }
        match unless_lost(self.source.holds_when_very_wide(context))? {
            Some(true) => Ok(true),
            _ => Err(Stuck::Unable("the timer engine cannot tell whether a finite bound exists")),
        }
    }

    fn is_violated(&self, formula: &Formula<Expr>) -> Done<bool> {
        Ok(self.source.violation(formula, usize::MAX)?.is_some())
    }

    /// Why there is no fair run, if there is none.
    pub(super) fn lack_of_runs(&self) -> Done<Option<Vacuity>> {
        Ok(match self.is_violated(&Formula::constant(false))? {
            true => None,
            false if self.has_start()? => Some(Vacuity::NoFairRun),
            false => Some(Vacuity::NoInitialState),
        })
    }

    fn has_start(&self) -> Done<bool> {
        Ok(self.source.reach(TRUE, false)?.is_some())
    }

    /// The first implication of a formula whose left side never holds.
    pub(super) fn silent_trigger(&self, formula: &Formula<Expr>) -> Done<Option<Vacuity>> {
        for (index, (_, silent)) in formula.silent_triggers().enumerate() {
            if !self.is_violated(&silent)? {
                return Ok(Some(Vacuity::TriggerNeverFires(index)));
            }
        }
        Ok(None)
    }

    /// `broken` is the negation of the invariant.
    pub(super) fn invariant(
        &self,
        invariant: Expr,
        broken: Id,
        trigger: Option<Expr>,
    ) -> Done<Verdict<SystemRun>> {
        let problem = self.source.problem;
        let is_step = |atom| problem.system.terms.is_about_steps(atom);
        if let Some(Reached { mut run, next }) = self.source.reach(broken, is_step(invariant))? {
            run.legs.extend(next.map(Leg::single));
            return Ok(Verdict::Refuted(Some(problem.breaking(&run, invariant)?)));
        }
        Ok(Verdict::Holds(match trigger {
            _ if !self.has_start()? => Some(Vacuity::NoInitialState),
            Some(trigger) if self.source.reach(trigger.index(), is_step(trigger))?.is_none() => {
                Some(Vacuity::TriggerNeverFires(0))
            }
            _ => None,
        }))
    }

    pub(super) fn lack_of_starts(&self) -> Done<Option<Vacuity>> {
        Ok((!self.has_start()?).then_some(Vacuity::NoInitialState))
    }

    /// The ends have no temporal operator.
    pub(super) fn delay(&mut self, extremum: Extremum, [from, to]: [&Formula<Expr>; 2]) -> Done<Delay> {
        let never = |end: &Formula<Expr>| (!end.clone()).always(Interval::ALL);
        let (operator, goal) = match extremum {
            Extremum::Greatest if !self.is_violated(&never(from))? || !self.is_violated(&never(to))? => {
                return Ok(Delay::Undefined);
            }
            Extremum::Greatest => (Temporal::Eventually, to.clone()),
            Extremum::Least => (Temporal::Always, !to.clone()),
        };
        let hole = Formula::apply(Node::Timed(operator, Interval::ALL), [goal]).expect("it has one operand");
        let formula = from.clone().implies(hole).always(Interval::ALL);
        let path = "0,1".parse().expect("it is a path");
        let context = Context::new(formula, &path).expect("the operator has one polarity");
        Ok(match (self.extreme(&context)?, extremum) {
            (Extreme::None, Extremum::Greatest) | (Extreme::Always(_), Extremum::Least) => Delay::Steps(0),
            (Extreme::None | Extreme::Always(_) | Extreme::Unbounded, _) => Delay::Infinite,
            (Extreme::Scoring(score, _), Extremum::Greatest) => Delay::Steps(score + 1),
            (Extreme::Scoring(score, _), Extremum::Least) => Delay::Steps(score),
            (Extreme::Open { .. }, _) => return Err(Stuck::NoRun),
        })
    }
}
