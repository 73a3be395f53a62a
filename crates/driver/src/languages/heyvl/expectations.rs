//! The expectation before each statement, for those who ask why.

use std::time::Duration;

use certes_base::Budget;
use certes_expectation::{Kind, Obligation, Program, Proof};
use certes_lang_heyvl::Script;
use certes_report::{Expectation, Fact, Sequent};
use certes_syntax::{Diagnostic, Span};

use crate::languages::program::line_span;
use crate::{Explain, Job};

/// A page or an editor goes without an expectation that takes longer.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) fn explain(job: &mut Job<'_>, script: &Script, wanted: Explain) -> Result<(), Diagnostic> {
    let line = if let Explain::Line(line) = wanted { Some(line_span(job.source, line.get())?) } else { None };
    let mut entries = Vec::new();
    for procedure in script.program().procedures() {
        let mut steps = match script.program().explain(procedure.name(), job.budget) {
            Ok(steps) => steps,
            // The proof meets the same limit, and reports it.
            Err(error) if error.is_limitation() => continue,
            Err(error) => return Err(script.diagnostic(&error)),
        };
        steps.retain(|step| line.is_none_or(|line| line.range().contains(&step.span.start())));
        entries.extend(steps.iter().map(|step| {
            let position = job.source.position(step.span.start());
            Expectation {
                procedure: procedure.name().to_owned(),
                line: position.line,
                column: position.column,
                statement: job
                    .source
                    .slice(step.span)
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_end()
                    .to_owned(),
                expectation: step.expectation.to_string(),
            }
        }));
    }
    if entries.is_empty() && line.is_some() {
        job.point_out(Diagnostic::warning("no statement starts in this line"), line);
    }
    job.findings.report.expectations = Some(entries);
    Ok(())
}

/// That before the statement at the cursor, or on a procedure's first line that of its whole body.
pub(super) fn at_cursor(script: &Script, line: Span, offset: usize) -> Option<(&'static str, String)> {
    let mut symbols = script.outline().symbols().iter();
    let owner = symbols.find(|each| (each.extent.start()..=each.extent.end()).contains(&offset))?;
    let steps = match script.program().explain(&owner.name, &Budget::unlimited().with_time(PATIENCE)) {
        Ok(steps) => steps,
        Err(error) if error.is_limitation() => {
            return Some(("The expectation is too costly to show", error.to_string()));
        }
        Err(_) => return None,
    };
    let in_line = || steps.iter().filter(|step| line.range().contains(&step.span.start()));
    let (heading, step) = match in_line().rfind(|step| step.span.start() <= offset).or(in_line().next()) {
        Some(step) => ("The expectation before this statement", step),
        None if line.range().contains(&owner.span.start()) => ("The expectation of the body", steps.first()?),
        None => return None,
    };
    Some((heading, step.expectation.to_string()))
}

/// An obligation under its premises and, for a bound, the value that is bounded.
pub(super) fn sequent(program: &Program, obligation: &Obligation, proof: Option<&Proof>) -> Sequent {
    let fact = |text: String, origin: &str| Fact { text, origin: origin.to_owned(), line: None, used: None };
    let premises = proof.into_iter().flat_map(Proof::premises);
    let mut facts = Vec::from_iter(premises.map(|premise| fact(premise.to_string(), "premise")));
    if obligation.kind() == Kind::Bound
        && let Ok(steps) = program.explain(obligation.owner(), &Budget::unlimited().with_time(PATIENCE))
    {
        facts.extend(
            steps.first().map(|step| fact(step.expectation.to_string(), "the expectation of the body")),
        );
    }
    Sequent { facts, goal: obligation.statement().to_owned() }
}
