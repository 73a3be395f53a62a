//! Diagnostics as a report keeps them.

use certes_syntax::{Diagnostic, Severity};
use serde::{Deserialize, Serialize};

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The input is wrong, or uses something that Certes lacks.
    Error,
    /// The input may not mean what its author thinks.
    Warning,
    /// A reader of the verdicts should know it.
    Note,
}

/// Something said about the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// How much it matters.
    pub severity: Level,
    /// The file that it points into.
    pub file: Option<String>,
    /// Its line, from 1.
    pub line: Option<usize>,
    /// Its column, from 1.
    pub column: Option<usize>,
    /// What it says, with any advice in parentheses.
    pub message: String,
    #[serde(skip)]
    original: Option<Diagnostic>,
}

impl Message {
    /// With the text that it points into, unless the report was read back.
    pub fn diagnostic(&self) -> Diagnostic {
        self.original.clone().unwrap_or_else(|| {
            let severity = match self.severity {
                Level::Error => Severity::Error,
                Level::Warning => Severity::Warning,
                Level::Note => Severity::Note,
            };
            match self.file.as_ref().zip(self.line) {
                Some((file, line)) => Diagnostic::new(severity, format!("{file}:{line}: {}", self.message)),
                None => Diagnostic::new(severity, &self.message),
            }
        })
    }
}

impl From<Diagnostic> for Message {
    fn from(diagnostic: Diagnostic) -> Self {
        let position = diagnostic.position();
        let help = diagnostic.help().map(|help| format!(" ({help})")).unwrap_or_default();
        Self {
            severity: match diagnostic.severity() {
                Severity::Warning => Level::Warning,
                Severity::Note => Level::Note,
                _ => Level::Error,
            },
            file: diagnostic.source().map(|source| source.name().to_owned()),
            line: position.map(|position| position.line),
            column: position.map(|position| position.column),
            message: format!("{}{help}", diagnostic.message()),
            original: Some(diagnostic),
        }
    }
}
