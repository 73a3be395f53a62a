//! One property, obligation or requirement, and what is known of it.

use certes_assurance::{Label, Provenance, Scope};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::assurance::Judged;
use crate::census::Census;
use crate::conflict::Conflict;
use crate::exhibits::{Scene, Site};
use crate::explain::Explanation;
use crate::proofs::Disproof;
use crate::verdict::Verdict;
use crate::witness::Witness;

/// An entry of a report's `claims`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// What it is called. In a sweep, the name ends with the instance.
    pub name: String,
    /// Such as `invariant` or `mtl`.
    pub kind: String,
    /// Where it is written.
    #[serialize_always]
    pub line: Option<usize>,
    /// How it came out.
    pub verdict: Verdict,
    /// The file of `line`, where that need not be the model's.
    pub file: Option<String>,
    /// In a sweep, the constants that it is about, as in `N=3, M=2`.
    pub instance: Option<String>,
    /// The engine that decided it.
    pub engine: Option<String>,
    /// The verdict in the engine's own words.
    pub detail: Option<String>,
    /// Why it was not decided.
    pub reason: Option<String>,
    /// What a `COMPUTE` specification asked for.
    pub value: Option<Delay>,
    /// The bound on a rounding error that was proved.
    pub bound: Option<String>,
    /// Whether it is about a weaker bound than was written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub weakened: bool,
    /// The formula as it was written, if it is a requirement.
    pub as_written: Option<String>,
    /// All that logs show against that formula. Of several claims about one requirement, the first has it.
    pub census: Option<Census>,
    /// What a run shows about it.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// The step that an induction cannot rule out. No run need reach it.
    pub step: Option<Witness>,
    /// Why its proof fails.
    pub failure: Option<Disproof>,
    /// The requirements that keep it from holding.
    pub conflict: Option<Conflict>,
    /// Where a log leaves the model.
    pub departure: Option<Departure>,
    /// The rows of a log that fit the model only by taking no step.
    pub idle: Option<IdleRows>,
    /// Its certificate, if one was asked for and it holds.
    pub certificate: Option<Certification>,
    /// The premises that a controller's proof used, or the requirements that it follows from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// Its identifier in the assurance case.
    pub id: Option<String>,
    /// The kind of its own evidence, if it holds.
    pub label: Option<Label>,
    /// The weakest labels among it and all that it rests on.
    pub weakest: Option<Vec<Label>>,
    /// What it is limited to.
    pub scope: Option<Scope>,
    /// What it rests on, in a line.
    pub provenance: Option<String>,
    /// Why it may say nothing, though it holds.
    pub vacuous: Option<String>,
    /// Whether that is only because vacuity was not ruled out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vacuity_open: bool,
    /// The run's warnings, any of which may bear on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
    /// How it stands in an assurance case that was judged.
    #[serde(flatten)]
    pub judged: Option<Judged>,
    /// Whether text leaves it out, as it does an obligation that simply holds.
    #[serde(default, rename = "routine", skip_serializing_if = "std::ops::Not::not")]
    pub is_routine: bool,
    /// Where it stands in its source.
    #[serde(skip)]
    pub site: Option<Site>,
    /// The run that a page draws for it.
    #[serde(skip)]
    pub scene: Option<Scene>,
}

impl Claim {
    /// A claim of which only the verdict is known.
    pub fn new(
        name: impl Into<String>,
        kind: impl Into<String>,
        line: Option<usize>,
        verdict: Verdict,
    ) -> Self {
        Self { name: name.into(), kind: kind.into(), line, verdict, ..Self::default() }
    }

    /// Takes its identifier, labels, scope and doubts from its claim in a case.
    pub fn describe(&mut self, basis: Provenance<'_>) {
        let claim = basis.claim();
        self.id = Some(claim.id().to_owned());
        self.label = claim.label().filter(|_| self.verdict <= Verdict::Unsupported);
        self.weakest = self.label.map(|_| basis.weakest().labels().collect());
        self.scope = Some(claim.scope().clone());
        self.provenance = Some(basis.summary());
        self.vacuous = claim.vacuous().map(str::to_owned);
        self.caveats = claim.caveats().to_vec();
    }

    /// Whether its proof fails, though it may be true.
    pub fn is_unproved(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| !failure.real)
    }
}

/// The certificate of a claim, or why there is none.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Certification {
    /// The file that has it.
    pub file: Option<String>,
    /// That file's hash.
    pub hash: Option<String>,
    /// The command of the second solver, if that accepted it.
    pub accepted_by: Option<String>,
    /// Why the second solver did not. The claim is then unknown.
    pub doubt: Option<String>,
    /// Why there is none.
    pub absent: Option<String>,
}

impl Certification {
    /// It in words.
    pub fn sentence(&self) -> String {
        let accepted = self.accepted_by.as_ref().map(|solver| format!(", accepted by `{solver}`"));
        match (&self.file, &self.absent) {
            (Some(file), _) => format!("certificate in {file}{}", accepted.unwrap_or_default()),
            (_, why) => format!("no certificate: {}", why.as_deref().unwrap_or("none was made")),
        }
    }
}

/// The least or greatest time from one condition to another.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Delay {
    /// So many steps.
    Steps(u64),
    /// No number, such as `infinity`.
    Other(String),
}

impl std::fmt::Display for Delay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Steps(steps) => steps.fmt(f),
            Self::Other(word) => word.fmt(f),
        }
    }
}

/// The first row of a log that no run of the model fits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Departure {
    /// The row, from 0.
    pub row: usize,
    /// Its line in the file.
    pub line: usize,
    /// What the model would do instead.
    #[serde(flatten)]
    pub nearest: Nearest,
}

/// What a model does where a log departs from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Nearest {
    /// The step or initial state that is most like the row.
    Step {
        /// Its action, unless it is an initial state.
        nearest_action: Option<String>,
        /// How it differs. There are none if no step leaves the state.
        differences: Vec<Difference>,
    },
    /// The only scan of a controller on the row's inputs.
    Scan {
        /// How it differs, in sentences.
        differences: Vec<String>,
    },
}

/// A cell of a log that the model does not match.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Difference {
    /// Its column.
    pub column: String,
    /// The log's value.
    pub logged: String,
    /// The model's value.
    pub model: String,
}

/// Some rows of a log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IdleRows {
    /// Their numbers, from 0.
    pub rows: Vec<usize>,
    /// Their lines in the file.
    pub lines: Vec<usize>,
}
