//! Controllers.

use certes_controller::{Finding, Kind, Outcome, Verifier};
use certes_lang_scan::Script;
use certes_syntax::{Diagnostic, Severity, Source};

use super::{Language, Reading, pointing};
use crate::check::{Check, Standing, Verified};
use crate::features::Glossary;
use crate::job::Effort;
use crate::settings::Settings;

pub(super) static LANGUAGE: Language = Language {
    names: &["scan"],
    read,
    verify,
    glossary: Some(&Glossary {
        text: include_str!("scan.txt"),
        ignores_case: true,
        quotes: &[("//", "\n", false), ("(*", "*)", true), ("/*", "*/", false), ("'", "'", false)],
    }),
};

fn read(source: &Source, _: &Settings) -> Result<Reading, Diagnostic> {
    let program = Script::parse(source)?;
    let checks =
        program.controller().invariants().iter().map(|clause| Check::new(clause.name(), clause.span()));
    Ok(Reading { outline: program.outline().clone(), checks: checks.collect(), ..Reading::default() })
}

fn verify(source: &Source, effort: &Effort<'_>) -> Result<Verified, Diagnostic> {
    let program = Script::parse(source)?;
    let controller = program.controller();
    let found =
        Verifier::new(controller, effort.solver()?).with_time_each(effort.time_each()).verify(effort.budget);
    let premises = found.premises().into_iter().map(|premise| premise.claim(&[])).collect();
    let checks = found.findings.iter().map(check).zip(found.finding_claims(controller)).collect();
    let advice = found.advice.iter().map(|advice| {
        let severity = if advice.is_certain { Severity::Warning } else { Severity::Note };
        pointing(Diagnostic::new(severity, &advice.message), source, advice.span)
    });
    let unchecked = (!controller.targets().is_empty())
        .then(|| Diagnostic::new(Severity::Note, "only `certes verify` validates the generated code"));
    Ok(Verified { diagnostics: advice.chain(unchecked).collect(), ..Verified::new(checks, premises)? })
}

fn check(finding: &Finding) -> Check {
    let has_lens = !matches!(finding.kind, Kind::Divisor | Kind::Index | Kind::Precondition);
    let check = Check { has_lens, ..Check::new(finding.title(), finding.span) };
    match &finding.outcome {
        Outcome::Proved(_) | Outcome::Assumed(_) => check.decided(Standing::Holds, ""),
        Outcome::Violated(trace) => {
            Check { trace: trace.to_string(), ..check.decided(Standing::Refuted, "it is false") }
        }
        Outcome::NotProved(trace) => Check {
            trace: trace.to_string(),
            ..check.decided(Standing::Unproved, "the proof fails, though it may be true")
        },
        Outcome::Unknown(reason) => check.decided(Standing::Unknown, reason),
        _ => check.decided(Standing::Unknown, ""),
    }
}
