//! The questions that a [`SystemChecker`](super::SystemChecker) puts to whichever engine it uses.

use certes_base::Budget;
use certes_lasso::Answer;
use certes_mtl_core::{Context, Formula};

use super::replay::{Error, Problem};
use super::{Expr, SystemRun};
use crate::{Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

/// Why an engine has no answer to a question, within any budget.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// The system or the question is beyond this engine, in these words.
    Unable(&'static str),
    Failed(Error),
}

pub(crate) type Reply<T> = Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Every atom is a Boolean expression of the problem.
pub(crate) trait Backend: Send + Sync {
    fn check_all(
        &mut self,
        problem: &mut Problem,
        properties: &[Property<Expr>],
        budget: &Budget,
    ) -> Reply<Vec<Verdict<SystemRun>>>;

    fn mtl_vacuity(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Reply<Option<Vacuity>>;

    fn answer(
        &mut self,
        problem: &mut Problem,
        formula: &Formula<Expr>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Reply<Answer<Expr, SystemRun>>;

    fn finite_bound_exists(
        &mut self,
        problem: &mut Problem,
        context: &Context<Expr>,
        budget: &Budget,
    ) -> Reply<Result<bool, certes_base::StopReason>>;

    fn delay(
        &mut self,
        problem: &mut Problem,
        extremum: Extremum,
        ends: [&Ctl<Expr>; 2],
        budget: &Budget,
    ) -> Reply<Delay>;

    fn stats(&self) -> Stats;
}

/// The atoms that a property mentions.
pub(crate) fn atoms(property: &Property<Expr>) -> Vec<Expr> {
    match property {
        Property::Mtl(formula) => formula.atoms().copied().collect(),
        Property::Ctl(formula) => formula.atoms().copied().collect(),
        other => other
            .invariant()
            .into_iter()
            .flat_map(|(&atom, trigger)| [Some(atom), trigger.copied()])
            .flatten()
            .collect(),
    }
}
