//! `check --trace` on a controller: whether a log is one of its runs.

use std::path::Path;

use certes_assurance::{self as assurance, Evidence};
use certes_base::Budget;
use certes_lang_scan::Script;
use certes_lang_scan::controller::{BigRational, Conformance, Value};
use certes_lasso::log::{self, Table};
use certes_syntax::Diagnostic;
use serde_json::json;

use super::ScanFile;
use crate::findings::Heading;
use crate::report::Verdict;
use crate::trace_file::{FileOptions, about_log};

/// The log of `--trace`, and how to read it.
pub(crate) struct Log<'a> {
    pub(crate) path: &'a Path,
    pub(crate) options: &'a FileOptions,
    pub(crate) tolerance: &'a BigRational,
}

impl ScanFile<'_> {
    pub(super) fn follow(
        &mut self,
        script: &Script,
        &Log { path, tolerance, .. }: &Log<'_>,
        table: &Result<Table, log::Error>,
        budget: &Budget,
    ) -> Result<(), Diagnostic> {
        let name = path.display().to_string();
        let heading = Heading::conformance(&self.findings, format!("{name} is a run of the controller"));
        let Some(table) = self.findings.whole_log(table, path, &heading)? else { return Ok(()) };
        let recorded = script.scans(table).map_err(|error| about_log(&error, path))?;
        let controller = script.controller();
        for column in &recorded.ignored {
            let warning = Diagnostic::warning(format!(
                "the column `{}` names no input, output or register, so it is ignored",
                column.escape_debug()
            ));
            self.findings.warn(
                warning.suggest(
                    column,
                    controller.inputs().iter().chain(controller.state()).map(|var| var.name()),
                ),
            );
        }
        let within = if controller.has_reals() {
            format!(", with reals within {}", Value::Real(tolerance.clone()))
        } else {
            String::new()
        };
        let slice = format!("{} rows of {}{within}", recorded.rows.len(), recorded.observed.join(", "));
        let (shown, outcome, details) = match controller.follow(recorded.rows, tolerance, budget) {
            Conformance::Conforms => (
                heading.claim(Verdict::Holds),
                Evidence::validated("the controller", &slice).into(),
                format!("on {slice}"),
            ),
            Conformance::Departs { row, differences, .. } => {
                let (mut shown, line) = (heading.claim(Verdict::Refuted), recorded.lines[row]);
                let details = format!(
                    "row {row}, on line {line}, is no scan of the controller: {}",
                    differences.join("; ")
                );
                shown.set("departure", json!({"row": row, "line": line, "differences": differences}));
                (shown, assurance::Verdict::refuted(&details), details)
            }
            unfinished => {
                let reason = if let Conformance::Unknown(reason) = unfinished {
                    reason.to_string()
                } else {
                    "the answer is of a new kind".to_owned()
                };
                let mut shown = heading.claim(Verdict::Unknown);
                shown.set("reason", &*reason);
                (shown, assurance::Verdict::unknown(&reason), reason)
            }
        };
        let scope = controller
            .scope()
            .with_log(&name)
            .not_claiming("other runs of the implementation, or what the log does not record");
        self.findings.note_limits(&scope);
        self.findings.report.say(format!("{}\n         {details}", heading.summary(shown.verdict)));
        self.findings
            .add(shown, assurance::Claim::new(&heading.name, &heading.statement, outcome).with_scope(scope));
        Ok(())
    }
}

/// The number as it was written in decimals, and not the double that is nearest to it.
pub(crate) fn tolerance(text: &str) -> Result<BigRational, String> {
    let number = text.replace('_', "").parse::<f64>().ok().filter(|number| *number >= 0.0);
    let exact = number.and_then(|number| {
        let decimal = number.to_string();
        let (whole, part) = decimal.split_once('.').unwrap_or((&decimal, ""));
        format!("{whole}{part}/1{}", "0".repeat(part.len())).parse().ok()
    });
    exact.ok_or_else(|| "give a number that is not negative".to_owned())
}
