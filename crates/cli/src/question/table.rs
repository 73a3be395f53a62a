//! Asked against achieved, as text, JSON and CSV.

use std::path::Path;

use certes_syntax::Diagnostic;
use serde_json::{Map, Value};

use crate::report::Report;
use crate::requirement::Requirement;

/// A bound for people, and as a number of steps if it is a single finite one.
type Amount = (String, Option<u64>);

#[derive(Debug, Default)]
pub(super) struct Row {
    constants: Vec<(String, String)>,
    id: String,
    bound: String,
    asked: Option<Amount>,
    achieved: Option<Amount>,
    slack: Option<Amount>,
    outcome: &'static str,
    notes: Vec<String>,
    /// The row as JSON.
    pub(super) fields: Map<String, Value>,
}

impl Row {
    pub(super) fn new(requirement: Option<&Requirement>, outcome: &'static str) -> Self {
        let mut row = Self { outcome, ..Self::default() };
        if let Some(Requirement { listed: Some((id, _)), text, .. }) = requirement {
            row.id.clone_from(id);
            row.fields
                .extend([("id".to_owned(), id.as_str().into()), ("text".to_owned(), text.as_str().into())]);
        }
        row.fields.insert("outcome".into(), outcome.into());
        row
    }

    pub(super) fn note(&mut self, note: impl AsRef<str>) {
        self.notes.push(note.as_ref().to_owned());
        self.fields.insert("notes".into(), self.notes.clone().into());
    }

    pub(super) fn noting(mut self, note: impl AsRef<str>) -> Self {
        self.note(note);
        self
    }

    pub(super) fn set_bound(&mut self, bound: String, [asked, achieved]: [Option<Amount>; 2]) {
        self.bound = bound;
        self.asked = asked;
        self.achieved = achieved;
        self.note_words();
    }

    pub(super) fn set_margin(&mut self, achieved: Amount, slack: Amount) {
        self.achieved = Some(achieved);
        self.slack = Some(slack);
        self.note_words();
    }

    /// Puts the amounts into the JSON as people are shown them.
    fn note_words(&mut self) {
        let [asked, achieved, slack] =
            [&self.asked, &self.achieved, &self.slack].map(|each| each.as_ref().map(|(words, _)| words));
        self.fields.insert(
            "words".into(),
            serde_json::json!({"asked": asked, "achieved": achieved, "slack": slack}),
        );
    }

    pub(super) fn set_constants(&mut self, constants: &[(&str, &str)]) {
        self.constants = constants.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        if !constants.is_empty() {
            self.fields.insert("constants".into(), constants.iter().copied().collect());
        }
    }

    fn cells(&self, amount: impl Fn(&Amount) -> String) -> Vec<String> {
        let [asked, achieved, slack] = [&self.asked, &self.achieved, &self.slack]
            .map(|each| each.as_ref().map(&amount).unwrap_or_default());
        let own = [
            self.id.clone(),
            self.bound.clone(),
            asked,
            achieved,
            slack,
            self.outcome.to_owned(),
            self.notes.join("; "),
        ];
        self.constants.iter().map(|(_, value)| value.clone()).chain(own).collect()
    }
}

fn grid(rows: &[Row], amount: impl Fn(&Amount) -> String) -> Vec<Vec<String>> {
    let constants = rows.iter().take(1).flat_map(|row| &row.constants).map(|(name, _)| name.as_str());
    let header = constants
        .chain(["requirement", "bound", "asked", "achieved", "slack", "outcome", "notes"])
        .map(str::to_owned)
        .collect();
    [header].into_iter().chain(rows.iter().map(|row| row.cells(&amount))).collect()
}

pub(super) fn conclude(
    rows: &[Row],
    is_shown: bool,
    csv: Option<&Path>,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    if is_shown && !rows.is_empty() {
        report.set("table", Vec::from_iter(rows.iter().map(|row| row.fields.clone())));
        let grid = grid(rows, |(text, _)| text.clone());
        let width = |column: usize| {
            grid.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let is_used = |&column: &usize| {
            grid[1..].iter().any(|row| row.get(column).is_some_and(|cell| !cell.is_empty()))
        };
        let columns =
            Vec::from_iter((0..grid[0].len()).filter(is_used).map(|column| (column, width(column).min(60))));
        if !report.text.is_empty() {
            report.say("");
        }
        for row in &grid {
            let cells = columns.iter().map(|&(column, width)| {
                format!(
                    "{:<width$}",
                    row.get(column).map_or("", String::as_str).replace(char::is_control, " ")
                )
            });
            report.say(Vec::from_iter(cells).join("  ").trim_end());
        }
    }
    let Some(path) = csv else { return Ok(()) };
    let write = || {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for row in grid(rows, |(text, steps)| {
            steps.map_or_else(
                || if text.contains("inf") && !text.contains(", ") { "inf".into() } else { text.clone() },
                |steps| steps.to_string(),
            )
        }) {
            writer.write_record(row.iter().map(|cell| inert(cell)))?;
        }
        certes_assurance::write_atomically(
            path,
            &writer.into_inner().map_err(csv::IntoInnerError::into_error)?,
        )
    };
    write().map_err(|error: std::io::Error| {
        Diagnostic::error(format!("cannot write {}: {error}", path.display()))
    })
}

/// A spreadsheet would run text that starts like a formula.
fn inert(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    format!("{}{cell}", if is_formula { "'" } else { "" })
}
