//! HeyVL programs.

use std::time::Duration;

use certes_base::Budget;
use certes_expectation::{Counterexample, Kind, Program, Verdict};
use certes_lang_heyvl::Script;
use certes_syntax::{Diagnostic, Source, Span};

use super::{Language, Reading, pointing, procedures};
use crate::check::{Check, Standing, Verified};
use crate::features::Glossary;
use crate::job::Effort;
use crate::settings::Settings;

/// The server answers nothing else while it computes an expectation.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) static LANGUAGE: Language = Language {
    names: &["heyvl"],
    read,
    verify,
    glossary: Some(&Glossary {
        text: include_str!("heyvl.txt"),
        ignores_case: false,
        quotes: &[("//", "\n", false), ("/*", "*/", true), ("\"", "\"", false)],
    }),
};

fn read(source: &Source, _: &Settings) -> Result<Reading, Diagnostic> {
    let script = Script::parse(source)?;
    let (outline, program) = (script.outline().clone(), script.program().clone());
    let names = procedures(&outline);
    let places =
        Vec::from_iter(program.procedures().filter_map(|each| Some((each, *names.get(each.name())?))));
    let bound = |name: &str, span| Check {
        procedure: Some(span),
        ..Check::new(format!("the bound of `{name}`"), span)
    };
    let checks = places
        .iter()
        .filter(|(each, _)| each.has_body())
        .map(|&(each, span)| bound(each.name(), span))
        .collect();
    let procedures = places.iter().map(|&(_, span)| span).collect();
    let explain = move |line: Span, offset| {
        let symbols = script.outline().symbols();
        let owner =
            symbols.iter().find(|each| (each.extent.start()..=each.extent.end()).contains(&offset))?;
        expectation(script.program(), (&owner.name, owner.span), line, offset)
    };
    Ok(Reading { procedures, checks, outline, explain: Some(Box::new(explain)), ..Reading::default() })
}

/// That before the statement at the cursor, or on a procedure's first line that of its whole body.
fn expectation(
    program: &Program,
    (name, named_at): (&str, Span),
    line: Span,
    offset: usize,
) -> Option<(&'static str, String)> {
    let steps = match program.explain(name, &Budget::unlimited().with_time(PATIENCE)) {
        Ok(steps) => steps,
        Err(error) => {
            return error
                .is_limitation()
                .then(|| ("The expectation is too costly to show", error.to_string()));
        }
    };
    let in_line = || steps.iter().filter(|step| line.range().contains(&step.span.start()));
    let (heading, step) = match in_line().rfind(|step| step.span.start() <= offset).or(in_line().next()) {
        Some(step) => ("The expectation before this statement", step),
        None if line.range().contains(&named_at.start()) => ("The expectation of the body", steps.first()?),
        None => return None,
    };
    Some((heading, step.expectation.to_string()))
}

fn verify(source: &Source, effort: &Effort<'_>) -> Result<Verified, Diagnostic> {
    let script = Script::parse(source)?;
    let report = script.program().prove(&effort.pool()?, effort.budget);
    let (claims, names, mut diagnostics) = (report.claims(), procedures(script.outline()), Vec::new());
    let checks = report.findings().iter().map(|finding| {
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        let (procedure, kind) = (names.get(obligation.owner()).copied(), obligation.kind());
        let span = procedure.filter(|_| kind == Kind::Bound).or(obligation.span()).unwrap_or_default();
        let standing = match verdict {
            Verdict::Holds(_) => Standing::Holds,
            Verdict::Refuted(_) => Standing::Refuted,
            Verdict::Unproved(_) | Verdict::Unsound(_) => Standing::Unproved,
            _ => Standing::Unknown,
        };
        if let Verdict::Unsound(why) = verdict {
            let error =
                Diagnostic::error(format!("this cannot prove the bound of `{}`: {why}", obligation.owner()));
            diagnostics.push(pointing(error, source, why.span().or(Some(span))));
        }
        let reason = if standing == Standing::Holds { String::new() } else { verdict.to_string() };
        Check {
            procedure,
            has_lens: matches!(
                kind,
                Kind::Induction
                    | Kind::OmegaBase
                    | Kind::OmegaStep
                    | Kind::AstInvariant
                    | Kind::OstSubinvariant
            ),
            trace: verdict.counterexample().map(|found| trace(source, found)).unwrap_or_default(),
            ..Check::new(obligation.statement(), span).decided(standing, reason)
        }
    });
    let found = checks.zip(claims.findings).collect();
    Ok(Verified { diagnostics, ..Verified::new(found, claims.premises)? })
}

fn trace(source: &Source, found: &Counterexample) -> String {
    let choices = found.choices().iter().map(|(var, value)| format!("it chooses {var} = {value}\n"));
    let blame = found.blame().iter().map(|blame| {
        let place = blame.span.map(|span| format!("line {}: ", source.line(span)));
        format!("{}it runs into {}\n", place.unwrap_or_default(), blame.description)
    });
    let unchecked =
        (!found.is_replayed()).then(|| "these values could not be checked by evaluation".to_owned());
    choices.chain(blame).chain(unchecked).collect()
}
