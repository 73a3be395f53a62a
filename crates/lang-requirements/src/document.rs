use certes_mtl_core::{Missing, Template};
use certes_syntax::{Diagnostic, Source};

use crate::{Declaration, Options};

/// The requirements of one file. The crate's first example reads one.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) requirements: Vec<Requirement>,
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) definitions: Vec<Requirement>,
}

/// One requirement, with its formula or the reason why it has none.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) line: usize,
    pub(crate) is_overridden: bool,
    pub(crate) missing: Option<Missing>,
    pub(crate) formula: Result<(Template, Source), Diagnostic>,
}

impl Document {
    /// Reads FRET's export if the text is JSON, and otherwise named formulas.
    ///
    /// A mistake in a text file is an error. A FRET requirement that cannot be used is kept, with its
    /// reason, and blocks no other.
    pub fn parse(source: &Source, options: &Options) -> Result<Self, Diagnostic> {
        let is_json = Self::is_export(source);
        let document =
            if is_json { crate::fret::parse(source, options) } else { crate::text::parse(source, options) }?;
        if document.requirements.is_empty() {
            return Err(Diagnostic::error(format!("{} holds no requirement", source.name())));
        }
        Ok(document)
    }

    /// Whether a text is JSON, and so is read as FRET's export.
    pub fn is_export(source: &Source) -> bool {
        source.text().trim_start().starts_with(['[', '{'])
    }

    /// The requirements, in the file's order. No two have one identifier.
    pub fn requirements(&self) -> &[Requirement] {
        &self.requirements
    }

    /// The types that it gives to signals.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// For each internal variable of a FRET export, that it always equals its assignment. The identifier is the
    /// variable's name. There are none unless they were [asked for](Options::with_definitions).
    pub fn definitions(&self) -> &[Requirement] {
        &self.definitions
    }
}

impl Requirement {
    /// Its identifier.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// What it says in words, which may be nothing.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its line in the file.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Whether the options gave one of its bounds another value than the file does. Its formula then
    /// says something else than its words.
    pub fn is_overridden(&self) -> bool {
        self.is_overridden
    }

    /// What the options lack, if that is why it has no formula: a tick, for a duration in seconds.
    pub fn missing(&self) -> Option<Missing> {
        self.missing
    }

    /// Its formula, and the text that the atoms' spans point into. FRET's timing bound is named `n`.
    pub fn formula(&self) -> Result<(&Template, &Source), &Diagnostic> {
        self.formula.as_ref().map(|(template, source)| (template, source))
    }
}
