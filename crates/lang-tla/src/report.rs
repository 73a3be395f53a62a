//! What checking an instance found.

use std::fmt;

use certes_model_check::{Stats, Verdict};
use certes_syntax::Diagnostic;

use crate::{Fault, Location, Trace};

/// The result of [`Instance::check`](crate::Instance::check).
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) stats: Option<Stats>,
    pub(crate) idle_actions: Vec<(String, Location)>,
    pub(crate) printed: Vec<String>,
    pub(crate) collision_odds: Option<f64>,
}

/// What a property is judged on, which decides what its verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Search {
    /// The constants alone.
    Constants,
    /// The reachable states and steps, up to any symmetry.
    Safety,
    /// The infinite behaviours, under fairness and with no symmetry.
    Liveness,
    /// The behaviours of [`Instance::timed_model`](crate::Instance::timed_model).
    Timed,
}

/// The verdict on one thing.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) location: Location,
    pub(crate) statement: String,
    pub(crate) search: Search,
    pub(crate) collision_odds: Option<f64>,
    pub(crate) verdict: Result<Verdict<Trace>, Diagnostic>,
    #[cfg(feature = "assurance")]
    pub(crate) basis: std::sync::Arc<crate::claims::Basis>,
}

impl Finding {
    /// Its name, or else its text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why it was checked.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Where it is defined.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// What it says, on one line.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// What it was judged on. Conjuncts `[]P` of a liveness property are left to the safety search.
    pub fn search(&self) -> Search {
        self.search
    }

    /// If fingerprints were used for it, a bound on the chance that two states shared one.
    pub fn collision_odds(&self) -> Option<f64> {
        self.collision_odds
    }

    /// The error names the construct that keeps it from being checked.
    pub fn verdict(&self) -> Result<&Verdict<Trace>, &Diagnostic> {
        self.verdict.as_ref()
    }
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

impl Report {
    pub(crate) fn empty() -> Self {
        let (findings, stats, idle_actions, printed, collision_odds) = Default::default();
        Self { findings, stats, idle_actions, printed, collision_odds }
    }

    /// One for each assumption and each thing that the configuration asks, and one for a failed `Assert`.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What the search saw, or `None` if a false assumption kept it from starting.
    pub fn stats(&self) -> Option<&Stats> {
        self.stats.as_ref()
    }

    /// The actions that take no step from any reachable state. There are none unless the search was complete.
    pub fn idle_actions(&self) -> &[(String, Location)] {
        &self.idle_actions
    }

    /// What `Print` and `PrintT` were given while the assumptions were evaluated.
    pub fn printed(&self) -> &[String] {
        &self.printed
    }

    /// If fingerprints were used, a bound on the chance that two states shared one.
    pub fn collision_odds(&self) -> Option<f64> {
        self.collision_odds
    }

    /// Whether every finding holds, and none does because
    /// [nothing was checked](certes_model_check::Vacuity::checks_nothing).
    pub fn holds(&self) -> bool {
        self.findings.iter().all(|finding| finding.verdict.as_ref().is_ok_and(Verdict::passes))
    }

    /// Whether every finding holds, vacuously or not.
    pub fn holds_allowing_vacuous(&self) -> bool {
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
