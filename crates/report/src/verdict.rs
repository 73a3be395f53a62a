//! How claims, rows and runs come out.

use serde::{Deserialize, Serialize};

/// Ordered so that the verdict of several claims is the greatest of theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is true, within its scope.
    #[default]
    Holds,
    /// The input uses something that Certes lacks.
    Unsupported,
    /// It was not decided.
    Unknown,
    /// It is false, or its proof fails.
    Refuted,
    /// The input is wrong.
    Rejected,
}

impl Verdict {
    /// The command's exit code.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Holds => 0,
            Self::Refuted => 1,
            Self::Rejected | Self::Unsupported => 2,
            Self::Unknown => 3,
        }
    }

    /// As the JSON has it.
    pub fn word(self) -> &'static str {
        Outcome::from(self).word()
    }
}

/// How a row of a table or an instance of a sweep comes out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// It holds as written.
    Holds,
    /// It holds with a weaker bound.
    Weakened,
    /// It holds with no bound, and with no finite one.
    Unbounded,
    /// No bound makes it hold.
    Impossible,
    /// It is false as written.
    Refuted,
    /// It was not decided.
    #[default]
    Unknown,
    /// It uses something that Certes lacks.
    Unsupported,
    /// The input is wrong.
    Rejected,
    /// These constants give no model.
    Skipped,
}

impl Outcome {
    /// As the JSON has it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Weakened => "weakened",
            Self::Unbounded => "unbounded",
            Self::Impossible => "impossible",
            Self::Refuted => "refuted",
            Self::Unknown => "unknown",
            Self::Unsupported => "unsupported",
            Self::Rejected => "rejected",
            Self::Skipped => "skipped",
        }
    }

    /// Whether it holds only with another bound than was asked.
    pub fn is_weakened(self) -> bool {
        matches!(self, Self::Weakened | Self::Unbounded)
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Self::Holds,
            Verdict::Unsupported => Self::Unsupported,
            Verdict::Unknown => Self::Unknown,
            Verdict::Refuted => Self::Refuted,
            Verdict::Rejected => Self::Rejected,
        }
    }
}

impl From<&certes_lasso::Outcome> for Outcome {
    fn from(found: &certes_lasso::Outcome) -> Self {
        match found {
            certes_lasso::Outcome::Holds => Self::Holds,
            certes_lasso::Outcome::Weakened(_) => Self::Weakened,
            certes_lasso::Outcome::Unbounded(_) => Self::Unbounded,
            certes_lasso::Outcome::Impossible => Self::Impossible,
            certes_lasso::Outcome::Unknown { .. } => Self::Unknown,
        }
    }
}
