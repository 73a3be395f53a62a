//! The manifest as it is written. Unknown keys are refused, so that a slip cannot drop a premise.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::TextFile;
use crate::json::Version;
use crate::{Gate, Label, ReadError, Requirement, Role, Scope};

pub(super) type Word = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Document {
    #[serde(rename = "version")]
    _version: Option<Version>,
    pub(super) title: Option<String>,
    pub(super) generated: Vec<String>,
    pub(super) requirement: Vec<Spanned<Requirement>>,
    pub(super) report: Vec<Report>,
    pub(super) assumption: Vec<Entry>,
    pub(super) audit: Vec<Entry>,
    pub(super) test: Vec<Entry>,
    pub(super) claim: Vec<Entry>,
    pub(super) link: Vec<Link>,
    pub(super) profile: BTreeMap<Word, ProfileEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Report {
    pub(super) id: Word,
    pub(super) file: Word,
    /// The folder in which the command was run.
    pub(super) root: Option<Word>,
    #[serde(default)]
    pub(super) premises: Vec<Word>,
    #[serde(default)]
    pub(super) supports: Vec<Word>,
}

/// Adds to a claim that is defined elsewhere, or to all those of a report.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Link {
    pub(super) claim: Word,
    #[serde(default)]
    pub(super) premises: Vec<Word>,
    #[serde(default)]
    pub(super) uses: BTreeMap<Word, Scope>,
    #[serde(default)]
    pub(super) supports: Vec<Word>,
}

/// An `[[assumption]]`, an `[[audit]]`, a `[[test]]`, or a `[[claim]]` with a label of its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) id: Word,
    pub(super) statement: String,
    pub(super) label: Option<Spanned<Label>>,
    pub(super) kind: Option<String>,
    pub(super) role: Option<Role>,
    pub(super) vacuous: Option<String>,
    #[serde(default)]
    pub(super) scope: Scope,
    #[serde(default)]
    pub(super) premises: Vec<Word>,
    #[serde(default)]
    pub(super) uses: BTreeMap<Word, Scope>,
    #[serde(default)]
    pub(super) supports: Vec<Word>,
    #[serde(default)]
    pub(super) covers: Vec<Word>,
    #[serde(default)]
    pub(super) about: BTreeMap<Word, Word>,
    pub(super) checksums: Option<Word>,

    pub(super) tool: Option<Word>,
    pub(super) method: Option<Word>,
    pub(super) reference: Option<Word>,
    pub(super) slice: Option<Word>,
    pub(super) reviewer: Option<Word>,
    pub(super) conditions: Option<Word>,
    pub(super) reason: Option<Word>,
    pub(super) results: Option<Word>,
    pub(super) cases: Option<Spanned<Vec<String>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProfileEntry {
    pub(super) extends: Option<Word>,
    pub(super) floor: Option<Vec<Label>>,
    pub(super) fresh: Option<bool>,
    pub(super) non_vacuous: Option<bool>,
    pub(super) allow_vacuous: Option<bool>,
    pub(super) proved_warrants: Option<bool>,
    pub(super) float64: Option<bool>,
    pub(super) gates: Option<Vec<Gate>>,
    pub(super) backends: Option<Vec<String>>,
}

pub(super) fn parse(file: &TextFile) -> Result<Document, ReadError> {
    let placed = |error: toml::de::Error| file.error(error.span().unwrap_or(0..0), error.message());
    let table = toml::de::DeTable::parse(&file.text).map_err(placed)?;
    // The version comes first, since a newer file may have keys that would be refused with less sense.
    if let Some(version) = table.get_ref().get("version") {
        Version::deserialize(toml::de::ValueDeserializer::from(version.clone()))
            .map_err(|error| file.error(version.span(), error.message()))?;
    }
    Document::deserialize(toml::de::Deserializer::from(table)).map_err(placed)
}
