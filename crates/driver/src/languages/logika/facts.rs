//! The facts that are known at a line, and the sequent of each obligation.

use std::collections::HashSet;
use std::sync::Arc;

use certes_report::{Fact, Goal, LineFacts, Sequent, Site};
use certes_syntax::{Source, Span};
use certes_vcgen::{self as vcgen, Conditions, Kind, Obligation, Proof};
use indexmap::IndexMap;

/// `used` are the facts that a proof needed, if there is one.
pub(super) fn listed(source: &Source, facts: &[vcgen::Fact], used: Option<&[vcgen::Fact]>) -> Vec<Fact> {
    let used = used.map(HashSet::<_>::from_iter);
    let describe = |fact: &vcgen::Fact| Fact {
        text: fact.to_string(),
        origin: fact.origin().to_string(),
        line: fact.span().map(|span| source.line(span)),
        used: used.as_ref().map(|used| used.contains(fact)),
    };
    facts.iter().map(describe).collect()
}

fn sequent(source: &Source, obligation: &Obligation, proof: Option<&Proof>) -> Sequent {
    let whole = obligation.sequent();
    let used = proof.map(Proof::sequent);
    Sequent {
        facts: listed(source, whole.facts(), used.as_ref().map(|used| used.facts())),
        goal: whole.goal().to_owned(),
    }
}

pub(super) fn site(
    source: &Source,
    owners: &IndexMap<&str, Span>,
    obligation: &Obligation,
    proof: Option<Proof>,
) -> Site {
    let mut site = Site::new(obligation.statement(), obligation.span().unwrap_or_default());
    site.procedure = owners.get(obligation.owner()).copied();
    site.is_clause = match obligation.kind() {
        Kind::InvariantEntry | Kind::InvariantPreserved => true,
        Kind::Assertion | Kind::Postcondition => site.procedure.is_none(),
        _ => false,
    };
    let source = source.clone();
    let obligation = obligation.clone();
    site.sequent = Some(Arc::new(move || sequent(&source, &obligation, proof.as_ref())));
    site
}

pub(super) fn at_line(
    source: &Source,
    span: Span,
    conditions: &Conditions,
    found: &vcgen::Report,
) -> LineFacts {
    let line = source.line(span);
    let is_here = |span: Option<Span>| span.is_some_and(|span| source.line(span) == line);
    let reached = found.reachability().iter().filter(|reach| is_here(reach.span()));
    let goals =
        found.findings().iter().filter(|finding| is_here(finding.obligation().span())).map(|finding| Goal {
            name: finding.obligation().name().to_owned(),
            statement: finding.obligation().statement(),
            detail: finding.verdict().to_string(),
            sequent: sequent(source, finding.obligation(), finding.verdict().proof()),
        });
    LineFacts {
        line,
        facts: conditions.facts_in(span).map(|facts| listed(source, &facts, None)),
        reachability: reached.map(ToString::to_string).collect(),
        obligations: goals.collect(),
    }
}
