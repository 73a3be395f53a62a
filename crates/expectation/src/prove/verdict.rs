use std::fmt;

use crate::{Counterexample, Error, Obligation, Premise, Reason, SolverRun, Unsoundness};

/// What became of an [`Obligation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds, given the premises.
    Proved(Proof),
    /// The procedure's bound is false in this initial state.
    Refuted(Counterexample),
    /// This proof fails, though the bound may be true.
    Unproved(Counterexample),
    /// The condition is valid, but the bound does not follow from it.
    Unsound(Unsoundness),
    /// There is no verdict.
    Unknown(Undecided),
}

impl Verdict {
    /// The proof, if there is one.
    pub fn proof(&self) -> Option<&Proof> {
        if let Self::Proved(proof) = self { Some(proof) } else { None }
    }

    /// The counterexample to the bound or to its proof, if there is one.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Self::Refuted(found) | Self::Unproved(found) = self { Some(found) } else { None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved(_) => f.write_str("proved"),
            Self::Refuted(found) => write!(f, "the bound is false: {found}"),
            Self::Unproved(found) => write!(f, "this proof fails: {found}"),
            Self::Unsound(why) => write!(f, "the proof is unsound: {why}"),
            Self::Unknown(why) => why.fmt(f),
        }
    }
}

/// What a proof rests on.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    pub(super) premises: Vec<Premise>,
    pub(super) runs: Vec<SolverRun>,
    pub(super) vacuous: Option<&'static str>,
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
    pub fn vacuous(&self) -> Option<&str> {
        self.vacuous
    }
}

/// Why there is no verdict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Undecided {
    /// The solver gave none.
    Solver(Reason),
    /// A limit was reached before the solver could be asked.
    Limit(Error),
    /// It depends on this obligation, which has no proof.
    RestsOn(Obligation),
    /// The check of a premise fails in this state, which may be unreachable. No proof may assume that premise.
    FailedCheck(Counterexample),
}

impl fmt::Display for Undecided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solver(reason) => reason.fmt(f),
            Self::Limit(error) => error.fmt(f),
            Self::RestsOn(other) => write!(f, "it depends on what has no proof: {}", other.name()),
            Self::FailedCheck(found) => write!(f, "it fails its check, so no proof may assume it: {found}"),
        }
    }
}

/// A verdict for each obligation.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) results: Vec<(Obligation, Verdict)>,
}

impl Report {
    /// For each procedure its bound, then its side conditions and the checks that were decided.
    pub fn results(&self) -> &[(Obligation, Verdict)] {
        &self.results
    }

    /// The verdict on the bound of a procedure.
    pub fn verdict(&self, procedure: &str) -> Option<&Verdict> {
        let is_bound = |own: &Obligation| own.kind() == crate::Kind::Bound && own.owner() == procedure;
        self.results.iter().find(|(obligation, _)| is_bound(obligation)).map(|(_, verdict)| verdict)
    }

    /// Whether every obligation is proved, given the [premises](Report::premises).
    pub fn holds(&self) -> bool {
        self.results.iter().all(|(_, verdict)| verdict.proof().is_some())
    }

    /// What any of the proofs takes on trust, each once.
    pub fn premises(&self) -> Vec<&Premise> {
        let all = self.results.iter().filter_map(|(_, verdict)| verdict.proof()).flat_map(Proof::premises);
        indexmap::IndexSet::<_>::from_iter(all).into_iter().collect()
    }
}
