//! After a failure, finds which side condition fails and what is to blame.
//!
//! The condition is generated again with marks, which keep parts from merging and so are left out of proofs.

use super::solve::{Decision, Effort, Question};
use super::task::Task;
use crate::dag::Dag;
use crate::error::Result;
use crate::transform::{self, Purpose, Side};
use crate::{Counterexample, Expr, Reason, Value};

/// A marked condition may have this many more nodes. A failure is reported without blame if that is too few.
const ROOM_FOR_MARKS: usize = 600_000;

/// What a follow-up question is about.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// The same failure as before, for its blame.
    Again(Option<usize>),
    /// The bound, with the side conditions that depend on the context taken for granted.
    BoundAlone,
    /// The bound with just this one of them.
    InContext(usize),
    /// That one in all states.
    Everywhere(usize),
}

/// The claim in the state of an earlier counterexample, where it mostly folds to a constant.
fn pinned(dag: &mut Dag<'_>, claim: &Expr, found: &Counterexample) -> Result<Expr> {
    let scalars =
        found.state().iter().filter(|(_, value)| !matches!(value, Value::List(_) | Value::Element(_)));
    let values = Vec::from_iter(scalars.map(|(var, value)| (var.clone(), dag.literal(value.clone()))));
    dag.substitute(claim, values)
}

impl<'a> Task<'a> {
    pub(super) fn follow_up(&self, dag: &mut Dag<'a>) -> Vec<(Target, Question)> {
        let has_failed = |decision: &Decision| matches!(decision, Decision::Invalid(_));
        if !has_failed(&self.bound)
            && !self.sides.iter().filter_map(|side| side.decision.as_ref()).any(has_failed)
        {
            return Vec::new();
        }
        let limit = dag.limit;
        dag.limit = limit.min(dag.len() + ROOM_FOR_MARKS);
        let questions = self.marked_questions(dag);
        dag.limit = limit;
        questions.unwrap_or_default()
    }

    fn marked_questions(&self, dag: &mut Dag<'a>) -> Result<Vec<(Target, Question)>> {
        let marked = transform::conditions(dag, self.procedure, Purpose::Diagnose)?;
        let switched = |dag: &mut Dag<'_>, claim: &Expr, is_on: &dyn Fn(usize) -> bool| {
            let set = |(at, side): (usize, &Side)| Some((side.switch.clone()?, is_on(at).into()));
            dag.substitute(claim, marked.sides.iter().enumerate().filter_map(set))
        };
        let mut questions = Vec::new();
        let mut ask = |target, side: Option<usize>, claim, effort| {
            let name = side.map_or(&self.obligation, |at| &self.sides[at].obligation).name();
            questions.push((target, Question { side, ..Question::new(name, claim, effort) }));
        };
        for (at, side) in self.sides.iter().enumerate() {
            if let Some(Decision::Invalid(found)) = &side.decision {
                let claim = switched(dag, &marked.sides[at].everywhere, &|_| true)?;
                ask(Target::Again(Some(at)), Some(at), pinned(dag, &claim, found)?, Effort::Full);
            }
        }
        let Decision::Invalid(found) = &self.bound else { return Ok(questions) };
        let contextual =
            Vec::from_iter((0..self.sides.len()).filter(|&at| marked.sides[at].switch.is_some()));
        // Only in a sound proof does taking a side condition for granted make the bound easier.
        if contextual.is_empty() || self.unsoundness.is_some() {
            let claim = switched(dag, &marked.bound, &|_| true)?;
            ask(Target::Again(None), None, pinned(dag, &claim, found)?, Effort::Full);
            return Ok(questions);
        }
        ask(Target::BoundAlone, None, switched(dag, &marked.bound, &|_| false)?, Effort::Full);
        for at in contextual {
            ask(
                Target::InContext(at),
                Some(at),
                switched(dag, &marked.bound, &|own| own == at)?,
                Effort::Full,
            );
            ask(
                Target::Everywhere(at),
                Some(at),
                switched(dag, &marked.sides[at].everywhere, &|_| false)?,
                Effort::Check,
            );
        }
        Ok(questions)
    }

    pub(super) fn take_follow_up(&mut self, answers: Vec<(Target, Decision)>) {
        let mut alone = None;
        for (target, decision) in answers {
            match (target, decision) {
                (Target::Again(side), Decision::Invalid(found)) => {
                    let earlier = side.map_or(Some(&mut self.bound), |at| self.sides[at].decision.as_mut());
                    if let Some(Decision::Invalid(earlier)) = earlier
                        && (found.is_replayed() || !earlier.is_replayed())
                    {
                        *earlier = found;
                    }
                }
                (Target::BoundAlone, decision) => alone = Some(decision),
                // If the bound fails by itself, it fails with any side condition too.
                (Target::InContext(at), decision) if matches!(alone, Some(Decision::Valid(_))) => {
                    self.sides[at].decision = Some(decision);
                }
                (Target::Everywhere(at), decision @ Decision::Valid(_)) => {
                    self.sides[at].decision = Some(decision)
                }
                _ => {}
            }
        }
        let failed = self
            .sides
            .iter()
            .find(|side| side.is_contextual && matches!(side.decision, Some(Decision::Invalid(_))));
        match (alone, failed) {
            (Some(Decision::Invalid(found)), _) => self.bound = Decision::Invalid(found),
            (_, Some(side)) => self.bound = Decision::Unknown(Reason::RestsOn(side.obligation.clone())),
            _ => {}
        }
    }
}
