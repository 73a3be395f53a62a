use std::collections::BTreeMap;

use certes_mtl_core::Bindings;
use certes_syntax::{Diagnostic, Source};

use crate::text::lines;

/// How to read a [`Document`](crate::Document).
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) bindings: Bindings,
    pub(crate) names: BTreeMap<String, String>,
    pub(crate) is_for_logs: bool,
    pub(crate) avoids_past: bool,
    pub(crate) defines: bool,
}

impl Options {
    /// For a model, with no tick, and every name as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// The length of a tick, and values that take the place of a text file's `bound`s.
    #[must_use]
    pub fn with_bindings(self, bindings: Bindings) -> Self {
        Self { bindings, ..self }
    }

    /// Says that the requirements will be judged on logs. Only those have the last step that FRET's `finally`
    /// speaks of, so for a model it is refused unless its scope can end.
    #[must_use]
    pub fn for_logs(self) -> Self {
        Self { is_for_logs: true, ..self }
    }

    /// Prefers the future-time formula that FRET exported to one built from the sentence, for a checker that has
    /// no past operators.
    #[must_use]
    pub fn avoiding_past(self) -> Self {
        Self { avoids_past: true, ..self }
    }

    /// Also gives the [definitions](crate::Document::definitions) of FRET's internal variables. The requirements need
    /// none, since assignments are written out in them, but a formula from elsewhere may.
    #[must_use]
    pub fn with_definitions(self) -> Self {
        Self { defines: true, ..self }
    }

    /// Reads a FRET variable as `meaning`: another name, an expression in FRET's syntax, or
    /// `{anything}` of the model's language. It overrides the export's variable table.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>, meaning: impl Into<String>) -> Self {
        self.names.insert(name.into(), meaning.into());
        self
    }

    /// Calls [`with_name`](Self::with_name) for each `name = meaning` in a file.
    pub fn with_names(mut self, source: &Source) -> Result<Self, Diagnostic> {
        for (line, span) in lines(source).filter(|(line, _)| !line.is_empty()) {
            let error = |message: String| Diagnostic::error(message).at(source, span);
            let pair = line
                .split_once('=')
                .map(|(name, meaning)| (name.trim_end_matches(':').trim(), meaning.trim()));
            let (name, meaning) = pair
                .filter(|(name, meaning)| {
                    let is_one_name = name.starts_with('"') || !name.contains(char::is_whitespace);
                    !name.is_empty() && is_one_name && !meaning.is_empty()
                })
                .ok_or_else(|| error("expected `fret_name = what it means here`".into()))?;
            if self.names.insert(name.to_owned(), meaning.to_owned()).is_some() {
                return Err(error(format!("`{name}` is mapped twice")));
            }
        }
        Ok(self)
    }
}
