use std::fmt;

use super::vacuity::Vacuity;
use crate::smt::{self, SolverRun};
use crate::{Counterexample, Error, Obligation, Premise, StopReason, Unsoundness};

/// What became of an [`Obligation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds, given the premises.
    Holds(Proof),
    /// The procedure's bound is false in this initial state.
    Refuted(Counterexample),
    /// This proof fails, though the bound may be true.
    Unproved(Counterexample),
    /// The condition is valid, but the bound does not follow from it.
    Unsound(Unsoundness),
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

    /// The counterexample to the bound or to its proof, if there is one.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Self::Refuted(found) | Self::Unproved(found) = self { Some(found) } else { None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(_) => f.write_str("proved"),
            Self::Refuted(found) => write!(f, "the bound is false: {found}"),
            Self::Unproved(found) => write!(f, "this proof fails: {found}"),
            Self::Unsound(why) => write!(f, "the proof is unsound: {why}"),
            Self::Unknown(why) => why.fmt(f),
        }
    }
}

/// What a proof rests on.
#[derive(Clone, Debug)]
pub struct Proof {
    pub(super) premises: Vec<Premise>,
    pub(super) runs: Vec<SolverRun>,
    pub(super) vacuity: Option<Vacuity>,
}

impl Proof {
    /// What it takes on trust, itself or through the procedures that it calls. Not all of it need be used.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    /// The solvers that found it. There is none if simplification did.
    pub fn runs(&self) -> &[SolverRun] {
        &self.runs
    }

    /// Why it says nothing, if that was noticed.
    pub fn vacuity(&self) -> Option<&str> {
        self.vacuity.map(Vacuity::reason)
    }

    /// Whether that is because what it assumes is contradictory.
    pub fn checks_nothing(&self) -> bool {
        self.vacuity > Some(Vacuity::TrivialBound)
    }
}

/// Why there is no verdict.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The solver gave none.
    #[error("{0}")]
    Solver(smt::Reason),
    /// A limit was reached before the solver could be asked.
    #[error("{0}")]
    Limit(Error),
    /// It depends on this obligation, which has no proof.
    #[error("it depends on what has no proof: {}", .0.name())]
    RestsOn(Obligation),
    /// The check of a premise fails in this state, which may be unreachable. No proof may assume that premise.
    #[error("it fails its check, so no proof may assume it: {0}")]
    FailedCheck(Counterexample),
    /// The check of a premise decided nothing, or there is none. No proof may assume that premise either.
    #[error("it was not shown, so no proof may assume it{}", .0.doubt().map_or(String::new(), |doubt| format!(": {doubt}")))]
    NotShown(Premise),
    /// [`Options::with_only`](crate::Options::with_only) names no procedure that has a body.
    #[error("no procedure of this name has a body")]
    NoBody,
}

impl Reason {
    /// The limit of the budget, or the cancellation, that ended the work, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Solver(reason) => reason.stop_reason(),
            Self::Limit(error) => error.stop_reason(),
            Self::NoBody | Self::RestsOn(_) | Self::FailedCheck(_) | Self::NotShown(_) => None,
        }
    }
}
