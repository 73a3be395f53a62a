//! `--explain LINE`: the facts known there, and the sequent of each obligation.

use certes_syntax::{Diagnostic, Source, Span};
use certes_vcgen::{self as vcgen, Conditions, Fact};
use serde_json::{Value, json};

use super::obligations::line_of;
use crate::export;
use crate::report::Report;

/// Longer facts do not push the origins of the others to the right.
const WIDEST_ALIGNED: usize = 60;

pub(super) fn line_span(source: &Source, line: usize) -> Result<Span, Diagnostic> {
    source.line_span(line).ok_or_else(|| Diagnostic::error(format!("{} has no line {line}", source.name())))
}

pub(super) fn explain(
    report: &mut Report,
    source: &Source,
    span: Span,
    conditions: &Conditions,
    found: &vcgen::Report,
) {
    let (line, length) = (line_of(source, Some(span)), report.text.len());
    let heading = |text: &str| format!("line {}: {text}", line.unwrap_or(0));
    let facts = conditions.facts_in(span).map(|facts| {
        report.say(heading(if facts.is_empty() {
            "no facts are known here"
        } else {
            "the facts known here"
        }));
        list(report, source, &facts, None)
    });
    for reach in found.reachability().iter().filter(|reach| line_of(source, reach.span()) == line) {
        report.say(heading(&reach.to_string()));
    }
    let mut obligations = Vec::new();
    for finding in
        found.findings().iter().filter(|finding| line_of(source, finding.obligation().span()) == line)
    {
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        let (sequent, used) = (obligation.sequent(), verdict.proof().map(vcgen::Proof::sequent));
        report.say(heading(&obligation.statement()));
        let facts = list(report, source, sequent.facts(), used.as_ref().map(|used| used.facts()));
        report.say(format!("  ⊢ {}", sequent.goal()));
        report.say(format!(
            "    {verdict}{}",
            if used.is_some_and(|used| !used.facts().is_empty()) { ", from the facts marked *" } else { "" }
        ));
        obligations.push(json!({"name": obligation.name(), "facts": facts, "goal": sequent.goal()}));
    }
    if report.text.len() == length {
        report.say(heading("no statement that can run starts here, and no obligation"));
    }
    report.set("explanation", json!({"line": line, "facts": facts, "obligations": obligations}));
}

/// An obligation as a page shows it.
pub(super) fn sequent(
    source: &Source,
    obligation: &vcgen::Obligation,
    proof: Option<&vcgen::Proof>,
) -> export::Sequent {
    let (sequent, used) = (obligation.sequent(), proof.map(vcgen::Proof::sequent));
    let used: Option<std::collections::HashSet<_>> = used.as_ref().map(|used| used.facts().iter().collect());
    let fact = |fact: &Fact| {
        let place = line_of(source, fact.span()).map(|line| format!(", line {line}")).unwrap_or_default();
        let is_used = used.as_ref().map(|used| used.contains(fact));
        export::Fact { text: fact.to_string(), origin: format!("{}{place}", fact.origin()), is_used }
    };
    export::Sequent { facts: sequent.facts().iter().map(fact).collect(), goal: sequent.goal().to_owned() }
}

/// Prints facts with their origins, and gives them as JSON. `used` are those that a proof needed.
fn list(report: &mut Report, source: &Source, facts: &[Fact], used: Option<&[Fact]>) -> Vec<Value> {
    let widths = facts.iter().map(|fact| fact.to_string().chars().count());
    let width = widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0);
    let used: Option<std::collections::HashSet<_>> = used.map(|used| used.iter().collect());
    let describe = |fact: &Fact| {
        let (line, is_used) = (line_of(source, fact.span()), used.as_ref().map(|used| used.contains(fact)));
        let (mark, place) =
            (if is_used == Some(true) { '*' } else { ' ' }, line.map(|line| format!(", line {line}")));
        report.say(format!(
            "  {mark} {:width$}   {}{}",
            fact.to_string(),
            fact.origin(),
            place.unwrap_or_default()
        ));
        json!({"text": fact.to_string(), "origin": fact.origin().to_string(), "line": line, "used": is_used})
    };
    facts.iter().map(describe).collect()
}
