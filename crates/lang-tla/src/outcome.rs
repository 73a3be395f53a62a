//! What checking an instance found.

use std::fmt;

use certes_model_check::{Stats, Verdict};
use certes_syntax::Diagnostic;

use crate::{Fault, Location, Trace};

/// The result of [`Instance::check`](crate::Instance::check).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// One for each assumption and each thing that the configuration asks, and one for a failed `Assert`.
    pub findings: Vec<Finding>,
    /// What the search saw, or `None` if a false assumption kept it from starting.
    pub stats: Option<Stats>,
    /// The actions that take no step from any reachable state. It is empty unless the search was complete.
    pub idle_actions: Vec<(String, Location)>,
    /// What `Print` and `PrintT` were given while the assumptions were evaluated.
    pub printed: Vec<String>,
    /// If fingerprints were used, a bound on the chance that two states shared one.
    pub collision_odds: Option<f64>,
}

/// The verdict on one thing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// Its name, or else its text.
    pub name: String,
    /// Why it was checked.
    pub kind: Kind,
    /// Where it is defined.
    pub location: Location,
    /// What it says, on one line.
    pub statement: String,
    /// Whether it was judged on infinite behaviours, and so rests on fairness and not on symmetry.
    pub is_temporal: bool,
    /// The error names the construct that keeps it from being checked.
    pub verdict: Result<Verdict<Trace>, Diagnostic>,
}

/// Why something was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// An `ASSUME`.
    Assumption,
    /// An `INVARIANT`.
    Invariant,
    /// A `PROPERTY`.
    Property,
    /// That every reachable state has a successor.
    Deadlock,
    /// That no `Assert` fails. It is listed if one does, or if the search has nothing else to check.
    Assertion,
    /// A `_POSSIBLE`: some reachable state or step satisfies it.
    Possibility,
    /// A `POSTCONDITION`.
    Postcondition,
}

impl Kind {
    /// One word in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Assumption => "assumption",
            Self::Invariant => "invariant",
            Self::Property => "property",
            Self::Deadlock => "deadlock",
            Self::Assertion => "assertion",
            Self::Possibility => "possibility",
            Self::Postcondition => "postcondition",
        }
    }
}

impl Outcome {
    /// Whether every finding holds, vacuously or not.
    pub fn holds(&self) -> bool {
        self.findings.iter().all(|finding| matches!(finding.verdict, Ok(Verdict::Holds(_))))
    }

    /// The first finding that is false.
    pub fn refuted(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| matches!(finding.verdict, Ok(Verdict::Refuted(_))))
    }
}

/// An expression that could not be evaluated, and the run that led to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub fault: Fault,
    /// A shortest run to the state in which it did. It is empty if there was no state yet.
    pub trace: Trace,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { fault, trace: Trace::default() }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Fault::from(diagnostic).into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.fmt(f)
    }
}

impl std::error::Error for Failure {}
