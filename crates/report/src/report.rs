//! The result of a run, which is the JSON object of the command's contract.

use std::fmt;
use std::path::PathBuf;

use certes_syntax::{Diagnostic, Severity};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::assurance::{Assurance, Dependencies};
use crate::baseline::{Change, Gate};
use crate::bounds::{Constants, Front, Row};
use crate::claim::Claim;
use crate::message::Message;
use crate::proofs::{Completion, Expectation, FileResult, LineFacts, Reach};
use crate::timing::VariedConstant;
use crate::verdict::{Outcome, Verdict};
use crate::witness::Witness;

const SCHEMA: u32 = 1;

/// What a run found.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    schema: Schema,
    /// The verdict of the whole run. It can be worse than that of every claim, as when nothing was checked.
    pub verdict: Verdict,
    /// What was asked for.
    pub command: Option<Command>,
    /// The models, programs or logs that it was asked of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<String>,
    /// Each property, obligation or requirement, with its verdict.
    pub claims: Vec<Claim>,
    /// The answer, if one bound of one formula was to be weakened.
    pub weakening: Option<Row>,
    /// The answer, if several bounds of one formula were traded off.
    pub front: Option<Front>,
    /// The answers, if there are several requirements, instances or ways to weaken.
    pub table: Option<Vec<Row>>,
    /// The row of a single answer, which makes no table.
    #[serde(skip)]
    pub only_row: Option<Row>,
    /// The value of a constant with which the requirements would hold as written, if that was asked for.
    pub varied_constant: Option<VariedConstant>,
    /// The model's own clock, if bounds count that and not steps.
    pub clock: Option<String>,
    /// How each setting of the constants came out.
    pub sweep: Option<Sweep>,
    /// A run that leads to an error in the model itself.
    pub witness: Option<Witness>,
    /// The actions of a TLA+ model that never fire.
    pub idle_actions: Option<Vec<String>>,
    /// What the `ASSUME`s of a TLA+ model printed.
    pub printed: Option<Vec<String>>,
    /// How each program came out. The claims are in the same order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileResult>,
    /// Which conditions of a program can be met.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reachability: Vec<Reach>,
    /// The invariants that were inferred.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inferred: Vec<Completion>,
    /// What was asked about a line or a claim.
    pub explanation: Option<Inquiry>,
    /// The expectation before each statement that was asked about.
    pub expectations: Option<Vec<Expectation>>,
    /// A translation.
    pub output: Option<String>,
    /// What is weaker than in the baseline.
    pub regressions: Option<Vec<certes_assurance::Regression>>,
    /// Each requirement's bound beside that of the baseline.
    pub changes: Option<Vec<Change>>,
    /// The gates that were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fail_on: Vec<Gate>,
    /// What a log has.
    pub signals: Option<Vec<Signal>>,
    /// What the claims leave out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_covered: Vec<String>,
    /// What the claims rest on, unless the run ended before it had any.
    pub assurance: Option<Assurance>,
    /// How much work it was.
    pub stats: Stats,
    /// Errors, warnings and notes.
    pub diagnostics: Vec<Message>,
    /// The files that are known to have been read, which no output may replace.
    #[serde(skip)]
    pub inputs: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Schema;

impl From<Schema> for u32 {
    fn from(_: Schema) -> Self {
        SCHEMA
    }
}

impl TryFrom<u32> for Schema {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        if number == SCHEMA { Ok(Self) } else { Err(format!("schema {number} needs a later Certes")) }
    }
}

/// A kind of job, named as the subcommand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Command {
    /// Find the strongest bounds.
    Weaken,
    /// Judge requirements on logs.
    Eval,
    /// Judge them on a log while it comes.
    Monitor,
    /// List what a log has.
    Signals,
    /// Check a model.
    Check,
    /// Prove programs.
    Verify,
    /// Judge an assurance case.
    Assure,
    /// Write in another tool's language.
    Translate,
}

/// The answer to `--explain`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Inquiry {
    /// About a claim of a case.
    Claim(Dependencies),
    /// About a line of a program.
    Line(LineFacts),
}

/// Something in a log that a requirement can name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signal {
    /// What a requirement calls it.
    pub name: String,
    /// Its type, as its format names it, or `event`.
    #[serde(rename = "type")]
    pub kind: String,
    /// How many values it has.
    pub count: u64,
    /// How many of them come in a second, on average.
    pub rate: Option<f64>,
}

/// The settings of a model's constants that were tried, smallest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sweep {
    /// Those that were tried.
    pub instances: Vec<Instance>,
    /// The first that was refuted.
    pub smallest_failing: Option<Constants>,
    /// How many were not tried.
    #[serde(default)]
    pub left: usize,
}

/// One setting of a model's constants.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    /// The setting.
    pub constants: Constants,
    /// How it came out.
    pub verdict: Outcome,
    /// How many states it has, if all were counted.
    pub distinct_states: Option<u64>,
    /// Why it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Instance {
    /// The setting as its claims name it: `N=3, M=2`.
    pub fn name(&self) -> String {
        Vec::from_iter(self.constants.iter().map(|(name, value)| format!("{name}={value}"))).join(", ")
    }
}

/// How much work a run was.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// The reachable states, if the search saw them all.
    pub distinct_states: Option<Count>,
    /// The states that it saw otherwise.
    pub states_seen: Option<Count>,
    /// How deep the search went.
    pub depth: Option<u64>,
    /// The engine that searched.
    pub engine: Option<String>,
    /// Whether every claim was decided.
    pub complete: Option<bool>,
    /// The rows of the logs.
    pub rows: Option<usize>,
    /// The obligations of the programs.
    pub obligations: Option<usize>,
}

/// A number of states in decimal, which no machine integer need hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct Count(pub String);

impl From<Value> for Count {
    fn from(value: Value) -> Self {
        Self(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}

impl From<Count> for Value {
    /// JSON's numbers end at about 10^308, so a larger count is a string.
    fn from(Count(digits): Count) -> Self {
        serde_json::from_str(&digits).unwrap_or(Self::String(digits))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Report {
    /// A report that holds until a claim or a diagnostic says otherwise.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads what [`json`] or `certes --json` wrote, in this release or an earlier one.
    pub fn from_json(text: &str) -> Result<Self, Diagnostic> {
        serde_json::from_str(text).map_err(|error| Diagnostic::error(format!("this is no report: {error}")))
    }

    /// Makes the run's verdict at least as bad as this one.
    pub fn lower_to(&mut self, verdict: Verdict) {
        self.verdict = self.verdict.max(verdict);
    }

    /// Adds a claim, whose verdict counts towards the run's.
    pub fn add_claim(&mut self, claim: Claim) {
        self.lower_to(claim.verdict);
        self.claims.push(claim);
    }

    /// Adds a diagnostic. An error rejects the run.
    pub fn add_diagnostic(&mut self, diagnostic: Diagnostic) {
        self.lower_to(match diagnostic.severity() {
            Severity::Warning | Severity::Note => Verdict::Holds,
            Severity::Unsupported => Verdict::Unsupported,
            _ => Verdict::Rejected,
        });
        self.diagnostics.push(diagnostic.into());
    }

    /// As [`json`] gives it, but on one line.
    pub fn to_json_line(&self) -> String {
        serde_json::to_string(self).expect("every key of a report is a string") + "\n"
    }

    /// The [rows](Self::rows), or the one of a formula that was judged as written.
    pub(crate) fn all_rows(&self) -> &[Row] {
        self.only_row.as_ref().map_or(self.rows(), std::slice::from_ref)
    }

    /// Asked against achieved, whether one bound was to be weakened or many.
    pub fn rows(&self) -> &[Row] {
        match (&self.table, &self.front) {
            (Some(rows), _) | (_, Some(Front { points: rows, .. })) => rows,
            _ => self.weakening.as_slice(),
        }
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut report = Self::new();
        report.add_diagnostic(diagnostic);
        report
    }
}

/// The report as one JSON object of schema 1.
pub fn json(report: &Report) -> String {
    serde_json::to_string_pretty(report).expect("every key of a report is a string") + "\n"
}
