use std::fmt;

use crate::{Premise, Reason, Run};

/// What became of an obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds, given the proof's premises.
    Holds(Proof),
    /// It is taken as given, for this reason. Only the step to doubles can be.
    Assumed(String),
    /// It is false, as this run shows. A run of scans starts at power-on.
    Refuted(Run),
    /// This proof fails, though the claim may be true. The run, if it has a scan, may not be one that can
    /// happen.
    Unproved(Run),
    /// There is no verdict.
    Unknown(Reason),
}

impl Verdict {
    /// Whether it is [`Holds`](Self::Holds), or [`Assumed`](Self::Assumed) as the controller asks.
    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds(_) | Self::Assumed(_))
    }

    /// The proof, if there is one.
    pub fn proof(&self) -> Option<&Proof> {
        if let Self::Holds(proof) = self { Some(proof) } else { None }
    }

    pub(super) fn proved(method: impl Into<String>) -> Self {
        Self::Holds(Proof {
            method: method.into(),
            premises: Vec::new(),
            vacuity: None,
            checks_nothing: false,
        })
    }

    pub(super) fn unproved(why: impl Into<String>) -> Self {
        Self::Unproved(Run::empty().noting(why))
    }

    /// Gives a proof its premises. Other verdicts rest on nothing.
    pub(super) fn given(mut self, premises: impl IntoIterator<Item = Premise>) -> Self {
        if let Self::Holds(proof) = &mut self {
            proof.premises.extend(premises);
        }
        self
    }

    /// Says why a proof is vacuous. Other verdicts cannot be.
    pub(super) fn set_vacuity(&mut self, why: Option<impl Into<String>>) {
        if let Self::Holds(proof) = self {
            proof.vacuity = why.map(Into::into);
        }
    }

    /// Says that a proof leaves out scans that do happen, because the assumptions allow none there.
    pub(super) fn set_unchecked(&mut self, why: &str) {
        if let Self::Holds(proof) = self {
            proof.vacuity = Some(why.to_owned());
            proof.checks_nothing = true;
        }
    }
}

/// One line that says what happened, without the run.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(proof) => write!(f, "proved by {}", proof.method),
            Self::Assumed(reason) => write!(f, "assumed: {reason}"),
            Self::Refuted(_) => f.write_str("it is false"),
            Self::Unproved(_) => f.write_str("the proof fails, though it may be true"),
            Self::Unknown(reason) => reason.fmt(f),
        }
    }
}

/// How an obligation was proved, and what that rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    method: String,
    premises: Vec<Premise>,
    vacuity: Option<String>,
    checks_nothing: bool,
}

impl Proof {
    /// The method and the solver, in words.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// What it takes on trust, itself or through the invariants that it uses.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    /// Why it says nothing, if that was noticed.
    pub fn vacuity(&self) -> Option<&str> {
        self.vacuity.as_deref()
    }

    /// Whether that is because the assumptions allow no scan, at power-on or later.
    pub fn checks_nothing(&self) -> bool {
        self.checks_nothing
    }
}
