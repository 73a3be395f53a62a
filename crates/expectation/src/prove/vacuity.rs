//! Why a proof may say nothing.

use super::solve::{Effort, Question};
use crate::dag::Dag;
use crate::error::Result;
use crate::{Expr, Function, Procedure};

/// Ordered from the least grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Vacuity {
    TrivialBound,
    Preconditions,
    Axioms,
}

impl Vacuity {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::TrivialBound => "the bound is trivial in every state",
            Self::Preconditions => "its Boolean preconditions contradict each other",
            Self::Axioms => "the axioms and definitions contradict each other",
        }
    }
}

/// Claims that each make the proof of `bound` vacuous if they are valid.
pub(super) fn questions(
    dag: &mut Dag<'_>,
    procedure: &Procedure,
    bound: &Expr,
) -> Result<Vec<(Vacuity, Question)>> {
    let mut questions = Vec::new();
    let mut ask = |vacuity: Vacuity, claim, effort| {
        questions.push((
            vacuity,
            Question::new(format!("{}: {}", procedure.name, vacuity.reason()), claim, effort),
        ));
    };
    let is_trivial = |bound: &Expr| !procedure.direction.is_nontrivial(bound);
    let pre = procedure.combined(&procedure.pre);
    if pre.as_literal().is_none() {
        ask(Vacuity::TrivialBound, dag.simplify(&is_trivial(&pre))?, Effort::Glance);
    }

    // A literal such as `pre 0` is meant as no bound, and not as a condition.
    let expectations = procedure.pre.iter().map(|clause| &clause.expectation);
    let conditions = Vec::from_iter(
        expectations.filter(|each| each.as_literal().is_none() && each.as_condition().is_some()),
    );
    if !conditions.is_empty() {
        let claim = dag.simplify(&is_trivial(&procedure.direction.worst_of(conditions)))?;
        ask(Vacuity::Preconditions, claim.clone(), Effort::Search(vec![claim]));
    }

    let relevant = dag.program.relevant_to(procedure);
    if !relevant.axioms.is_empty() {
        let use_of = |function: &Function| function.call(function.parameters());
        let axioms = relevant.axioms.iter().map(|axiom| axiom.formula.clone());
        let about = Vec::from_iter(axioms.chain(relevant.functions.iter().map(use_of)));
        ask(Vacuity::Axioms, dag.literal(false), Effort::Search(about.clone()));
        // The terms that led the solver to a contradiction in the proof lead it there from the opposite claim too.
        ask(Vacuity::Axioms, dag.simplify(&!bound)?, Effort::Search(about));
    }
    Ok(questions)
}
