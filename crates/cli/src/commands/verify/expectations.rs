//! `--explain` for HeyVL.

use certes_lang_heyvl::Script;
use certes_syntax::{Diagnostic, Source, Span};
use serde_json::json;

use super::Run;
use super::obligations::warning;

impl Run<'_> {
    /// The expectation before each statement, or before those that start in a line.
    pub(super) fn explain_expectations(
        &mut self,
        source: &Source,
        script: &Script,
        line: Option<Span>,
    ) -> Result<(), Diagnostic> {
        let mut entries = Vec::new();
        for procedure in script.program().procedures() {
            let mut steps = match script.program().explain(procedure.name(), self.budget) {
                Ok(steps) => steps,
                // The proof meets the same limit, and reports it.
                Err(error) if error.is_limitation() => continue,
                Err(error) => return Err(script.diagnostic(&error)),
            };
            steps.retain(|step| line.is_none_or(|line| line.range().contains(&step.span.start())));
            if !steps.is_empty() {
                self.report.say(format!("{}:", procedure.name()));
            }
            for step in steps {
                let (position, expectation) =
                    (source.position(step.span.start()), step.expectation.to_string());
                let statement = source.slice(step.span).lines().next().unwrap_or_default().trim_end();
                let indent = " ".repeat((position.column - 1).min(40));
                self.report.say(format!(
                    "     | {indent}// {expectation}\n{:>4} | {indent}{statement}",
                    position.line
                ));
                entries.push(json!({
                    "procedure": procedure.name(),
                    "line": position.line,
                    "column": position.column,
                    "expectation": expectation,
                }));
            }
        }
        if let (true, Some(line)) = (entries.is_empty(), line) {
            self.report.add_diagnostic(warning(
                source,
                Some(line),
                "no statement starts in this line".to_owned(),
            ));
        }
        self.report.set("expectations", entries);
        Ok(())
    }
}
