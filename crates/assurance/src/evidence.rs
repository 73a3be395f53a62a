//! What earns a label, and the verdicts that earn none.

use std::fmt;

use crate::Label;

/// What a label was earned with. A [`Case`](crate::Case) refuses evidence with a blank field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "label", rename_all = "lowercase", deny_unknown_fields))]
pub enum Evidence {
    /// See [`Evidence::proved`].
    #[non_exhaustive]
    Proved {
        /// The program that found the proof.
        tool: String,
        /// How it did so.
        method: String,
    },
    /// See [`Evidence::validated`].
    #[non_exhaustive]
    Validated {
        /// What the behaviour was compared with.
        reference: String,
        /// The inputs on which it was compared.
        slice: String,
    },
    /// See [`Evidence::tested`].
    #[non_exhaustive]
    Tested {
        /// The test cases or logs.
        inputs: Vec<String>,
    },
    /// See [`Evidence::audited`].
    #[non_exhaustive]
    Audited {
        /// Who answers for the review.
        reviewer: String,
        /// What the review took as given.
        conditions: String,
    },
    /// See [`Evidence::assumed`].
    #[non_exhaustive]
    Assumed {
        /// Why it is believed.
        reason: String,
    },
    /// See [`Evidence::experimental`].
    #[non_exhaustive]
    Experimental {
        /// The feature relied on.
        reason: String,
    },
    /// See [`Evidence::unsupported`].
    #[non_exhaustive]
    Unsupported {
        /// The construct that the tool lacks.
        reason: String,
    },
}

impl Evidence {
    /// A mechanical proof, such as `proved("Z3", "one-step induction")`.
    pub fn proved(tool: impl Into<String>, method: impl Into<String>) -> Self {
        Self::Proved { tool: tool.into(), method: method.into() }
    }

    /// Agreement with a reference on a slice of the inputs, which becomes part of the claim's scope.
    pub fn validated(reference: impl Into<String>, slice: impl Into<String>) -> Self {
        Self::Validated { reference: reference.into(), slice: slice.into() }
    }

    /// Passing runs on one or more named inputs.
    pub fn tested(inputs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Tested { inputs: inputs.into_iter().map(Into::into).collect() }
    }

    /// A review by a named person. This is the only human evidence.
    pub fn audited(reviewer: impl Into<String>, conditions: impl Into<String>) -> Self {
        Self::Audited { reviewer: reviewer.into(), conditions: conditions.into() }
    }

    /// A declaration, with its reason.
    pub fn assumed(reason: impl Into<String>) -> Self {
        Self::Assumed { reason: reason.into() }
    }

    /// A result of a feature that no gate covers.
    pub fn experimental(reason: impl Into<String>) -> Self {
        Self::Experimental { reason: reason.into() }
    }

    /// A claim that the tool cannot handle.
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported { reason: reason.into() }
    }

    /// The label earned.
    pub fn label(&self) -> Label {
        match self {
            Self::Proved { .. } => Label::Proved,
            Self::Validated { .. } => Label::Validated,
            Self::Tested { .. } => Label::Tested,
            Self::Audited { .. } => Label::Audited,
            Self::Assumed { .. } => Label::Assumed,
            Self::Experimental { .. } => Label::Experimental,
            Self::Unsupported { .. } => Label::Unsupported,
        }
    }

    /// The name of a field that says nothing.
    pub(crate) fn blank_field(&self) -> Option<&'static str> {
        let blank = |name, text: &str| text.trim().is_empty().then_some(name);
        match self {
            Self::Proved { tool, method } => blank("tool", tool).or(blank("method", method)),
            Self::Validated { reference, slice } => blank("reference", reference).or(blank("slice", slice)),
            Self::Tested { inputs } if inputs.is_empty() => Some("inputs"),
            Self::Tested { inputs } => inputs.iter().find_map(|input| blank("inputs", input)),
            Self::Audited { reviewer, conditions } => {
                blank("reviewer", reviewer).or(blank("conditions", conditions))
            }
            Self::Assumed { reason } | Self::Experimental { reason } | Self::Unsupported { reason } => {
                blank("reason", reason)
            }
        }
    }
}

/// The evidence without its label, such as `one-step induction, Z3`.
impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved { tool, method } => write!(f, "{method}, {tool}"),
            Self::Validated { reference, slice } => write!(f, "against {reference}, on {slice}"),
            Self::Tested { inputs } => write!(f, "on {}", inputs.join(", ")),
            Self::Audited { reviewer, conditions } => write!(f, "by {reviewer}; {conditions}"),
            Self::Assumed { reason } | Self::Experimental { reason } | Self::Unsupported { reason } => {
                f.write_str(reason)
            }
        }
    }
}

/// What became of a claim.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Verdict {
    /// It has a label.
    Evidence(Evidence),
    /// It is false, as the text shows.
    Refuted(String),
    /// It was not decided, for the reason given: a limit, a proof that fails, a skipped test.
    Unknown(String),
}

impl Verdict {
    /// The claim is false.
    pub fn refuted(witness: impl Into<String>) -> Self {
        Self::Refuted(witness.into())
    }

    /// The claim was not decided.
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown(reason.into())
    }

    /// The label, or `refuted` or `unknown`.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Evidence(evidence) => evidence.label().as_str(),
            Self::Refuted(_) => "refuted",
            Self::Unknown(_) => "unknown",
        }
    }
}

impl From<Evidence> for Verdict {
    fn from(evidence: Evidence) -> Self {
        Self::Evidence(evidence)
    }
}

/// Such as `assumed: sensor specification`.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Evidence(evidence) => write!(f, "{}: {evidence}", self.word()),
            Self::Refuted(why) | Self::Unknown(why) => write!(f, "{}: {why}", self.word()),
        }
    }
}
