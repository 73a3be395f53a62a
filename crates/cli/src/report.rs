//! What a command found: the JSON object of the command's contract, and the text for people.

use certes_syntax::{Diagnostic, Severity};
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::export::Exhibits;

const SCHEMA: u32 = 1;

/// Ordered so that the verdict of several claims is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Holds,
    Unsupported,
    Unknown,
    Refuted,
    Rejected,
}

impl Verdict {
    pub(crate) fn exit_code(self) -> u8 {
        match self {
            Self::Holds => 0,
            Self::Refuted => 1,
            Self::Rejected | Self::Unsupported => 2,
            Self::Unknown => 3,
        }
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Unsupported => "unsupported",
            Self::Unknown => "unknown",
            Self::Refuted => "refuted",
            Self::Rejected => "rejected",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Claim {
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) line: Option<usize>,
    pub(crate) verdict: Verdict,
    #[serde(flatten)]
    pub(crate) fields: Map<String, Value>,
    /// Whether it replaces a deadline that fails by one that only runs which end can miss. That is an answer and no
    /// pass, so the run may exit with 0. Its saved claim is marked all the same, and supports nothing.
    #[serde(skip)]
    pub(crate) is_proposal: bool,
}

impl Claim {
    pub(crate) fn new(
        name: impl Into<String>,
        kind: impl Into<String>,
        line: Option<usize>,
        verdict: Verdict,
    ) -> Self {
        Self { name: name.into(), kind: kind.into(), line, verdict, fields: Map::new(), is_proposal: false }
    }

    pub(crate) fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.fields.insert(field.to_owned(), value.into());
    }
}

#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) verdict: Verdict,
    pub(crate) claims: Vec<Claim>,
    pub(crate) stats: Map<String, Value>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Further top-level fields, such as `weakening`.
    pub(crate) fields: Map<String, Value>,
    /// What goes to standard output without `--json`.
    pub(crate) text: String,
    pub(crate) exhibits: Exhibits,
    /// Why nothing was checked, until [`judge_unchecked`](Self::judge_unchecked) acts on it.
    unchecked: IndexSet<String>,
}

impl Report {
    /// A report that holds until a claim or a diagnostic says otherwise.
    pub(crate) fn new() -> Self {
        Self {
            verdict: Verdict::Holds,
            claims: Vec::new(),
            stats: Map::new(),
            diagnostics: Vec::new(),
            fields: Map::new(),
            text: String::new(),
            exhibits: Exhibits::default(),
            unchecked: IndexSet::new(),
        }
    }

    pub(crate) fn add_claim(&mut self, claim: Claim) {
        self.verdict = self.verdict.max(claim.verdict);
        self.claims.push(claim);
    }

    pub(crate) fn add_diagnostic(&mut self, diagnostic: Diagnostic) {
        self.verdict = self.verdict.max(match diagnostic.severity() {
            Severity::Warning | Severity::Note => Verdict::Holds,
            Severity::Unsupported => Verdict::Unsupported,
            _ => Verdict::Rejected,
        });
        self.diagnostics.push(diagnostic);
    }

    pub(crate) fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.fields.insert(field.to_owned(), value.into());
    }

    /// Notes that the runs which matter were not checked, though each claim may hold by its logic.
    pub(crate) fn note_unchecked(&mut self, reason: impl Into<String>) {
        self.unchecked.insert(reason.into());
    }

    /// A run that checked nothing does not pass, unless that is allowed.
    pub(crate) fn judge_unchecked(&mut self, allow_vacuous: bool) {
        for reason in std::mem::take(&mut self.unchecked) {
            let mut warning = Diagnostic::warning(format!("nothing was checked: {reason}"));
            if !allow_vacuous && self.verdict <= Verdict::Unknown {
                self.verdict = Verdict::Unknown;
                warning = warning.with_help("so the verdict is unknown, unless --allow-vacuous is given");
            }
            self.add_diagnostic(warning);
        }
    }

    pub(crate) fn set_stat(&mut self, field: &str, value: impl Into<Value>) {
        self.stats.insert(field.to_owned(), value.into());
    }

    /// Adds a line of text for people.
    pub(crate) fn say(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref());
        self.text.push('\n');
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut object = Map::new();
        object.insert("schema".into(), SCHEMA.into());
        object.insert("verdict".into(), json!(self.verdict));
        object.insert("claims".into(), json!(self.claims));
        object.extend(self.fields.clone());
        object.insert("stats".into(), self.stats.clone().into());
        object.insert("diagnostics".into(), self.diagnostics.iter().map(diagnostic_json).collect());
        object.into()
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut report = Self::new();
        report.add_diagnostic(diagnostic);
        report
    }
}

fn diagnostic_json(diagnostic: &Diagnostic) -> Value {
    let position = diagnostic.position();
    json!({
        "severity": match diagnostic.severity() {
            Severity::Warning => "warning",
            Severity::Note => "note",
            _ => "error",
        },
        "file": diagnostic.source().map(|source| source.name()),
        "line": position.map(|position| position.line),
        "column": position.map(|position| position.column),
        "message": match diagnostic.help() {
            Some(help) => format!("{} ({help})", diagnostic.message()),
            None => diagnostic.message().to_owned(),
        },
    })
}
