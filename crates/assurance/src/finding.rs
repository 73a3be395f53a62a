//! What a profile objects to.

use std::fmt;

use crate::Gate;
use crate::words::one_line;

/// The part of a case that a [`Finding`] or a [`Regression`](crate::Regression) is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", content = "id", rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Subject {
    /// The case as a whole.
    Case,
    /// The claim with this identifier.
    Claim(String),
    /// The requirement with this identifier.
    Requirement(String),
    /// A gate.
    Gate(Gate),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Case => f.write_str("the case"),
            Self::Claim(id) => write!(f, "claim `{}`", one_line(id)),
            Self::Requirement(id) => write!(f, "requirement `{}`", one_line(id)),
            Self::Gate(gate) => write!(f, "gate {gate}"),
        }
    }
}

/// The rule behind a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Rule {
    /// The case has no claims.
    Empty,
    /// A claim is false.
    Refuted,
    /// A claim was not decided.
    Unknown,
    /// A label is below the floor.
    BelowFloor,
    /// A claim is used outside its scope.
    OutOfScope,
    /// A claim holds for an empty reason.
    Vacuous,
    /// The run that gave a claim warned of something.
    Caveat,
    /// A file has changed since the evidence was obtained.
    Stale,
    /// Nothing shows that the evidence is fresh.
    Unchecked,
    /// An external function's warrant is not proved.
    UnprovedWarrant,
    /// A claim over ℝ has no step to doubles.
    Representation,
    /// No claim supports a requirement.
    Uncovered,
    /// A gate that has to be closed is open.
    OpenGate,
}

/// One objection, made where its cause lies and not again at each claim that rests on it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Finding {
    pub(crate) rule: Rule,
    pub(crate) subject: Subject,
    pub(crate) fails: bool,
    pub(crate) problem: String,
    pub(crate) remedy: &'static str,
}

impl Finding {
    /// The rule that is broken.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// What breaks it.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// Whether the profile fails on it. Otherwise it is a warning.
    pub fn fails(&self) -> bool {
        self.fails
    }

    /// What is wrong, as words that follow the subject.
    pub fn problem(&self) -> &str {
        &self.problem
    }

    /// What would put it right.
    pub fn remedy(&self) -> &str {
        self.remedy
    }
}

/// The subject and the problem.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.subject, one_line(&self.problem))
    }
}
