//! Logika programs.

use std::collections::HashSet;

use certes_lang_logika::Script;
use certes_syntax::{Diagnostic, Source, Span};
use certes_vcgen::{Fact, Kind, Obligation, Proof, Verdict};
use indexmap::IndexMap;

use super::{Language, Reading, pointing, procedures};
use crate::check::{Check, Standing, Verified};
use crate::job::Effort;
use crate::settings::Settings;

/// Longer facts do not push the origins of the others to the right.
const WIDEST_ALIGNED: usize = 48;

pub(super) static LANGUAGE: Language =
    Language { names: &["logika", "sc", "slang"], read, verify, glossary: None };

fn read(source: &Source, _: &Settings) -> Result<Reading, Diagnostic> {
    let script = Script::parse(source)?;
    let (conditions, owners) = (script.conditions()?, procedures(script.outline()));
    let (procedures, own) = (owners.values().copied().collect(), source.clone());
    let checks = conditions.obligations().iter().map(|each| check(source, &owners, each, None)).collect();
    let explain = move |line: Span, _| {
        let facts = conditions.facts_in(line)?;
        Some((
            "Known before this statement",
            if facts.is_empty() { "nothing".to_owned() } else { list(&own, &facts, &[]) },
        ))
    };
    Ok(Reading {
        diagnostics: script.warnings().to_vec(),
        outline: script.outline().clone(),
        procedures,
        checks,
        explain: Some(Box::new(explain)),
        ..Reading::default()
    })
}

fn verify(source: &Source, effort: &Effort<'_>) -> Result<Verified, Diagnostic> {
    let script = Script::parse(source)?;
    let report = script.conditions()?.prove(&effort.pool()?, &effort.rounds());
    let (claims, owners) = (report.claims(), procedures(script.outline()));
    let checks = report.findings().iter().map(|finding| {
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        let check = check(source, &owners, obligation, verdict.proof().cloned());
        match (verdict, script.shortfall(obligation)) {
            (Verdict::Holds(_), _) => check.decided(Standing::Holds, ""),
            (Verdict::Refuted(counterexample), _) => {
                let inputs = counterexample.changed_inputs();
                let trace =
                    inputs.map(|(var, value)| format!("it starts with {} = {value}\n", var.name())).collect();
                Check { trace, ..check.decided(Standing::Refuted, verdict) }
            }
            (Verdict::Unproved(_), Some(lack)) => check.decided(Standing::Unsupported, lack.message()),
            (Verdict::Unproved(gap), None) => {
                let trace =
                    if gap.is_checked() { "" } else { "these values could not be checked by evaluation" };
                Check { trace: trace.to_owned(), ..check.decided(Standing::Unproved, verdict) }
            }
            (Verdict::Unknown(why), _) => check.decided(Standing::Unknown, why),
            _ => check.decided(Standing::Unknown, verdict),
        }
    });
    let (mut found, mut warnings) = (Vec::from_iter(checks.zip(claims.findings)), Vec::new());
    if let Some((reach, claim)) = report.inconsistency().zip(claims.consistency) {
        let check = Check::new(claim.statement(), reach.span().unwrap_or_default());
        found.push((check.decided(Standing::Refuted, reach), claim));
    }
    for reach in report.reachability().iter().filter(|reach| reach.is_suspect()) {
        warnings.push(pointing(Diagnostic::warning(reach.to_string()), source, reach.span()));
    }
    Ok(Verified { diagnostics: warnings, ..Verified::new(found, claims.premises)? })
}

fn check(
    source: &Source,
    owners: &IndexMap<&str, Span>,
    obligation: &Obligation,
    proof: Option<Proof>,
) -> Check {
    let span = obligation.span().unwrap_or_default();
    let (source, own) = (source.clone(), obligation.clone());
    let sequent = move || {
        let (sequent, used) = (own.sequent(), proof.as_ref().map(Proof::sequent));
        let used = used.as_ref().map_or(&[][..], |used| used.facts());
        let key = if used.is_empty() { "" } else { "\nthe proof needs the facts marked *" };
        format!("{}⊢ {}{key}", list(&source, sequent.facts(), used), sequent.goal())
    };
    let procedure = owners.get(obligation.owner()).copied();
    let has_lens = match obligation.kind() {
        Kind::InvariantEntry | Kind::InvariantPreserved => true,
        Kind::Assertion | Kind::Postcondition => procedure.is_none(),
        _ => false,
    };
    Check {
        procedure,
        has_lens,
        sequent: Some(Box::new(sequent)),
        ..Check::new(obligation.statement(), span)
    }
}

/// A line for each fact, with its origin.
fn list(source: &Source, facts: &[Fact], used: &[Fact]) -> String {
    let widths = facts.iter().map(|fact| fact.to_string().chars().count());
    let (width, used) =
        (widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0), HashSet::<_>::from_iter(used));
    let line = |fact: &Fact| {
        let place = fact.span().map(|span| format!(", line {}", source.line(span)));
        let mark = if used.contains(fact) { '*' } else { ' ' };
        format!("{mark} {:width$}   {}{}\n", fact.to_string(), fact.origin(), place.unwrap_or_default())
    };
    facts.iter().map(line).collect()
}
