//! Controllers.

use certes_controller::{Finding, Kind, Options, Verdict};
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
    let script = Script::parse(source)?;
    let checks = script
        .controller()
        .invariants()
        .iter()
        .map(|clause| Check::new(clause.name(), clause.span().unwrap_or_default()));
    Ok(Reading { outline: script.outline().clone(), checks: checks.collect(), ..Reading::default() })
}

fn verify(source: &Source, effort: &Effort<'_>) -> Result<Verified, Diagnostic> {
    let script = Script::parse(source)?;
    let controller = script.controller();
    let options = Options::new().with_time_each(effort.time_each());
    let found = controller.prove_with(&options, &effort.solver()?, effort.budget);
    let claims = found.claims();
    let checks = found.findings().iter().map(check).zip(claims.findings).collect();
    let advice = found.advice().iter().map(|advice| {
        let severity = if advice.is_certain() { Severity::Warning } else { Severity::Note };
        pointing(Diagnostic::new(severity, advice.to_string()), source, advice.span())
    });
    let unchecked = (!controller.targets().is_empty())
        .then(|| Diagnostic::new(Severity::Note, "only `certes verify` validates the generated code"));
    Ok(Verified {
        diagnostics: advice.chain(unchecked).collect(),
        doubts: claims.advice.len(),
        ..Verified::new(checks, claims.premises)?
    })
}

fn check(finding: &Finding) -> Check {
    let (obligation, verdict) = (finding.obligation(), finding.verdict());
    let has_lens = !matches!(obligation.kind(), Kind::Divisor | Kind::Index | Kind::Precondition);
    let check = Check { has_lens, ..Check::new(obligation.name(), obligation.span().unwrap_or_default()) };
    match verdict {
        _ if verdict.holds() => check.decided(Standing::Holds, ""),
        Verdict::Refuted(run) => {
            Check { trace: run.to_string(), ..check.decided(Standing::Refuted, verdict) }
        }
        Verdict::Unproved(run) => {
            Check { trace: run.to_string(), ..check.decided(Standing::Unproved, verdict) }
        }
        _ => check.decided(Standing::Unknown, verdict),
    }
}
