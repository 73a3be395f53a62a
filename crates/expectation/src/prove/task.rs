//! The questions of one procedure, and what is known of each.

use super::quantity::quantity;
use super::solve::{Decision, Effort, Question};
use super::vacuity::{self, Vacuity};
use crate::dag::Dag;
use crate::error::Result;
use crate::program::callees;
use crate::transform::premises::{self, Check};
use crate::transform::soundness::obstacle;
use crate::transform::{self, Purpose};
use crate::{Counterexample, Error, Kind, Obligation, Premise, Procedure, Program, Reason, Unsoundness};

pub(super) struct Task<'a> {
    pub(super) procedure: &'a Procedure,
    pub(super) obligation: Obligation,
    pub(super) unsoundness: Option<Unsoundness>,
    pub(super) bound: Decision,
    pub(super) sides: Vec<SideTask>,
    /// Its own, and those of the functions that it uses.
    pub(super) checks: Vec<(Obligation, Option<Decision>)>,
    pub(super) vacuity: Option<Vacuity>,
    pub(super) axioms: Vec<Premise>,
    pub(super) callees: Vec<&'a str>,
}

pub(super) struct SideTask {
    pub(super) obligation: Obligation,
    /// Whether it is part of the bound's own question.
    pub(super) is_contextual: bool,
    pub(super) decision: Option<Decision>,
}

/// Where the answer to a question goes.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Bound,
    Side(usize),
    Check(usize),
    /// The proof is vacuous for this reason if the claim is valid.
    Vacuity(Vacuity),
}

fn bound(program: &Program, procedure: &Procedure) -> Obligation {
    let pre = procedure.combined(&procedure.pre).quoted();
    let side = procedure.direction.pick("least", "most");
    let statement = format!("{} is at {side} {pre}", quantity(program, procedure));
    Obligation::new(&procedure.name, Kind::Bound, statement, procedure.span)
}

pub(super) fn contract(procedure: &Procedure) -> Obligation {
    let statement = format!("`{}` keeps its contract", procedure.name);
    Obligation::new(&procedure.name, Kind::Contract, statement, procedure.span)
}

impl<'a> Task<'a> {
    pub(super) fn new(dag: &mut Dag<'a>, procedure: &'a Procedure) -> (Self, Vec<(Slot, Question)>) {
        let mut task = Self {
            procedure,
            obligation: bound(dag.program, procedure),
            unsoundness: obstacle(procedure, procedure.direction),
            bound: Decision::Unknown(Reason::Limit(Error::limitation("it was not asked"))),
            sides: Vec::new(),
            checks: Vec::new(),
            vacuity: None,
            axioms: Vec::new(),
            callees: callees(procedure).collect(),
        };
        let questions = task.questions(dag).unwrap_or_else(|error| {
            (task.bound, task.sides, task.checks) =
                (Decision::Unknown(Reason::Limit(error)), Vec::new(), Vec::new());
            Vec::new()
        });
        (task, questions)
    }

    fn questions(&mut self, dag: &mut Dag<'a>) -> Result<Vec<(Slot, Question)>> {
        let (program, procedure) = (dag.program, self.procedure);
        dag.budget.check()?;
        let conditions = transform::conditions(dag, procedure, Purpose::Prove)?;
        let mut questions = vec![(
            Slot::Bound,
            Question::new(self.obligation.name(), conditions.bound.clone(), Effort::Full),
        )];
        for (at, side) in conditions.sides.into_iter().enumerate() {
            let is_contextual = side.switch.is_some();
            let question = Question::new(side.obligation.name(), side.everywhere, Effort::Full);
            questions.extend((!is_contextual).then_some((Slot::Side(at), question)));
            self.sides.push(SideTask { obligation: side.obligation, is_contextual, decision: None });
        }

        let relevant = program.relevant_to(procedure);
        for axiom in &relevant.axioms {
            let statement = format!("the axiom `{}` is true", axiom.name);
            let obligation = Obligation::new(&axiom.name, Kind::Axiom, statement, axiom.span);
            self.axioms.push(Premise { obligation, doubt: None });
        }
        let mut checks = premises::of_procedure(dag, procedure)?;
        for definition in relevant.functions.iter().filter_map(|function| program.definition(function)) {
            checks.extend(premises::of_definition(dag, definition)?);
        }
        for (at, Check { obligation, claim }) in checks.into_iter().enumerate() {
            // A definition that does not end could prove that it does.
            let effort = if obligation.kind() == Kind::Termination { Effort::Bare } else { Effort::Check };
            questions.extend(
                claim.map(|claim| (Slot::Check(at), Question::new(obligation.name(), claim, effort))),
            );
            self.checks.push((obligation, None));
        }

        let doubts = vacuity::questions(dag, procedure, &conditions.bound)?;
        questions.extend(doubts.into_iter().map(|(vacuity, question)| (Slot::Vacuity(vacuity), question)));
        Ok(questions)
    }

    pub(super) fn take(&mut self, slot: Slot, decision: Decision) {
        match (slot, decision) {
            (Slot::Bound, decision) => self.bound = decision,
            (Slot::Side(at), decision) => self.sides[at].decision = Some(decision),
            (Slot::Check(at), decision) => self.checks[at].1 = Some(decision),
            (Slot::Vacuity(reason), Decision::Valid(_)) => self.vacuity = self.vacuity.max(Some(reason)),
            (Slot::Vacuity(_), _) => {}
        }
    }

    /// The checks that did not succeed.
    pub(super) fn doubts(&self) -> impl Iterator<Item = Premise> {
        self.checks.iter().filter_map(|(obligation, decision)| {
            let doubt = match decision {
                Some(Decision::Valid(_)) => return None,
                Some(Decision::Unknown(why)) => why.to_string(),
                Some(Decision::Invalid(_)) if obligation.kind() == Kind::Termination => {
                    "no parameter, or gap between two, falls at each call".to_owned()
                }
                Some(Decision::Invalid(_)) if obligation.kind() == Kind::Terminator => {
                    "it is not the default".to_owned()
                }
                Some(Decision::Invalid(found)) => found.to_string(),
                None => "it cannot be checked".to_owned(),
            };
            Some(Premise { obligation: obligation.clone(), doubt: Some(doubt) })
        })
    }

    /// The premises that are false in a state that was replayed. A recursion without a measure may still end.
    pub(super) fn failed_checks(&self) -> impl Iterator<Item = (&Obligation, &Counterexample)> {
        self.checks.iter().filter_map(|(obligation, decision)| match decision {
            Some(Decision::Invalid(found))
                if found.is_replayed() && obligation.kind() != Kind::Termination =>
            {
                Some((obligation, found))
            }
            _ => None,
        })
    }

    /// An obligation of its own that has no proof.
    pub(super) fn gap(&self) -> Option<&Obligation> {
        let is_open =
            |side: &&SideTask| !side.is_contextual && !matches!(side.decision, Some(Decision::Valid(_)));
        let is_proved = matches!(self.bound, Decision::Valid(_)) && self.unsoundness.is_none();
        if is_proved {
            self.sides.iter().find(is_open).map(|side| &side.obligation)
        } else {
            Some(&self.obligation)
        }
    }
}
