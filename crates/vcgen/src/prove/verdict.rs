use std::fmt;

use certes_smt_bridge::SolverRun;

use super::Used;
use crate::conditions::sequent::View;
use crate::{Failure, Obligation, Premise, Reach, Sequent, StopReason, Value, Var, smt};

/// What became of an obligation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds in every execution that meets the proof's premises.
    Holds(Proof),
    /// A real execution fails it, as the interpreter has confirmed.
    Refuted(Counterexample),
    /// It does not follow from its facts, though the program may be right.
    Unproved(Gap),
    /// There is no verdict.
    Unknown(Reason),
}

impl Verdict {
    /// Whether it is [`Holds`](Self::Holds).
    pub fn holds(&self) -> bool {
        self.proof().is_some()
    }

    /// The proof, if there is one.
    pub fn proof(&self) -> Option<&Proof> {
        if let Self::Holds(proof) = self { Some(proof) } else { None }
    }
}

/// `a = 1, b = 2`.
fn listed<'a>(values: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    values.into_iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// One line that says what happened, with any values.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (says, values) = match self {
            Self::Holds(proof) if proof.partial => return f.write_str("proved (partial correctness)"),
            Self::Holds(_) => return f.write_str("proved"),
            Self::Unproved(gap) if gap.doubt == Doubt::Unlisted => return gap.doubt.fmt(f),
            Self::Unknown(why) => return write!(f, "unknown: {why}"),
            Self::Refuted(counterexample) => (
                "an execution fails",
                listed(counterexample.values().iter().map(|(var, value)| (var.name(), value))),
            ),
            Self::Unproved(gap) => {
                ("the proof fails", listed(gap.values.iter().map(|(name, value)| (&**name, value))))
            }
        };
        write!(f, "{says}{}{values}", if values.is_empty() { "" } else { " where " })?;
        if let Self::Unproved(gap) = self { write!(f, ": {}", gap.doubt) } else { Ok(()) }
    }
}

/// What a proof rests on, from the solver's unsat core. A core need not be minimal.
#[derive(Clone, Debug)]
pub struct Proof {
    pub(super) used: Used,
    pub(super) position: usize,
    pub(super) premises: Vec<Premise>,
    pub(super) partial: bool,
    pub(super) vacuity: Option<Reach>,
}

impl Proof {
    /// The obligation's sequent, with only the facts that were used.
    pub fn sequent(&self) -> Sequent {
        let goal = &self.used.ledger.goals[self.position];
        let used = |at| self.used.entries.binary_search(&at).is_ok();
        View::new(&self.used.ledger, &goal.question.point).sequent(&goal.condition, used)
    }

    /// What it takes on trust, itself or through the obligations that it uses.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    /// Whether its owner was not shown to terminate, so that it proves partial correctness only.
    pub fn is_partial(&self) -> bool {
        self.partial
    }

    /// The contradiction, or the loop that is never entered or never left, that makes it hold for an empty reason.
    pub fn vacuity(&self) -> Option<&Reach> {
        self.vacuity.as_ref()
    }

    /// Whether it holds only because what is assumed is contradictory.
    pub fn checks_nothing(&self) -> bool {
        self.vacuity().is_some_and(Reach::is_contradiction)
    }

    /// The solvers that found it, with their limits and seeds. None if constants folded to true.
    pub fn runs(&self) -> &[SolverRun] {
        &self.used.runs
    }
}

/// An execution of the obligation's owner that fails it. [`Program::run`](crate::Program::run) repeats it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub(super) inputs: Vec<(Var, Value)>,
    pub(super) choices: Vec<(Var, Value)>,
    pub(super) failure: Failure,
}

impl Counterexample {
    /// The parameters and globals on entry, without globals that are declared before they are read.
    pub fn inputs(&self) -> &[(Var, Value)] {
        &self.inputs
    }

    /// The inputs that no longer have their value where it fails.
    pub fn changed_inputs(&self) -> impl Iterator<Item = &(Var, Value)> {
        self.inputs.iter().filter(|input| !self.values().contains(input))
    }

    /// Each value that was free to choose, in the order of execution.
    pub fn choices(&self) -> &[(Var, Value)] {
        &self.choices
    }

    /// The variables in scope where it fails.
    pub fn values(&self) -> &[(Var, Value)] {
        self.failure.values()
    }
}

/// A state that the facts allow and in which the goal is false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub(super) values: Vec<(String, Value)>,
    pub(super) checked: bool,
    pub(super) doubt: Doubt,
}

impl Gap {
    /// Its doubt is set once the search is over.
    pub(super) fn new(values: Vec<(String, Value)>, checked: bool) -> Self {
        Self { values, checked, doubt: Doubt::Unlisted }
    }

    /// The variables in scope, by name. One whose value has no exact form is left out.
    pub fn values(&self) -> &[(String, Value)] {
        &self.values
    }

    /// Whether an evaluator confirmed the solver's model. It cannot judge quantifiers.
    pub fn is_checked(&self) -> bool {
        self.checked
    }

    /// What is known about real executions.
    pub fn doubt(&self) -> &Doubt {
        &self.doubt
    }
}

/// Why a failed proof comes with no failing execution.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// The search found none, so an invariant or a contract is probably too weak.
    #[non_exhaustive]
    NoFailure {
        /// How many iterations of each loop were followed.
        iterations: usize,
    },
    /// The solver proposed one that the interpreter could not confirm, for this reason.
    NotReplayed(String),
    /// The search was given up, for this reason.
    NotSearched(String),
    /// The fault is in the text: a modifies set lacks a variable.
    Unlisted,
    /// The fault is in a written proof, which no execution runs.
    Unjustified,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFailure { iterations } => write!(
                f,
                "no failing execution was found within {iterations} iterations, so an invariant or a contract is probably too weak"
            ),
            Self::NotReplayed(why) => write!(f, "an execution may fail, but was not replayed ({why})"),
            Self::NotSearched(why) => write!(f, "the search for a failing execution was given up ({why})"),
            Self::Unlisted => f.write_str("it is written here, and missing from the modifies set"),
            Self::Unjustified => f.write_str("the proof as it is written does not show it"),
        }
    }
}

/// Why an obligation has no verdict.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The solver gave up or failed, or the budget ran out.
    #[error("{0}")]
    Solver(smt::Reason),
    /// Unfolding functions this many calls deep gave neither a proof nor a failure. It may need induction.
    #[error("unfolding functions {0} calls deep did not decide it")]
    Unfolding(usize),
    /// It has a proof, but that rests on this obligation, which has none.
    #[error("its proof needs that {}", .0.statement())]
    RestsOn(Obligation),
    /// It has a proof, but that needs a function or a lemma to return, which was not shown.
    #[error("its proof needs that {0}, which was not shown")]
    MayNotEnd(Premise),
}

impl Reason {
    /// The limit of the budget, or the cancellation, that ended the work, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Solver(reason) => reason.stop_reason(),
            Self::Unfolding(_) | Self::RestsOn(_) | Self::MayNotEnd(_) => None,
        }
    }
}
