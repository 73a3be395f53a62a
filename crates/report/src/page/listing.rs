//! Source files, with their claims in the margin.

use std::collections::{BTreeMap, HashSet};

use certes_assurance::ContentHash;
use certes_syntax::Source;
use maud::{Markup, html};

use super::{Anchored, Numbered, Tone, left_out, prose, shortened, verdict_badge};
use crate::proofs::{Disproof, Sequent, Shown};
use crate::results::{Results, reasons, settings};
use crate::verdict::Verdict;

/// Of a longer file, only the lines near a claim are shown.
const MOST_LINES: usize = 3_000;
const NEAR: usize = 3;
const LONGEST_LINE: usize = 2_000;
/// Each sequent repeats the facts of those before it, so all of them would take quadratic room.
const MOST_SEQUENTS: usize = 500;
const MOST_FACTS: usize = 100;

type Margin<'a> = BTreeMap<usize, Vec<Numbered<'a>>>;

pub(super) fn listings(results: &Results<'_>, claims: &[Numbered<'_>]) -> Anchored {
    let mut files: BTreeMap<&str, Margin<'_>> = BTreeMap::new();
    for &(number, claim) in claims.iter().filter(|(_, claim)| claim.line.is_some()) {
        if let Some((file, line)) = results.place(claim) {
            files.entry(file).or_default().entry(line).or_default().push((number, claim));
        }
    }
    let with_sequent = HashSet::from_iter(claims.iter().take(MOST_SEQUENTS).map(|&(number, _)| number));
    let mut anchored = HashSet::new();
    let markup = html! {
        @for (file, margin) in &files {
            h3.code { (file) }
            @if let Some(source) = as_checked(results, file, margin) {
                @let () = anchored.extend(margin.values().flatten().map(|&(number, _)| number));
                (listing(results, &source, margin, &with_sequent))
            } @else {
                p.quiet { "This file is not shown, since it cannot be read again as it was checked." }
            }
        }
    };
    Anchored { markup, claims: anchored }
}

/// Verdicts are never set beside another text than they are about.
fn as_checked(results: &Results<'_>, file: &str, margin: &Margin<'_>) -> Option<Source> {
    let (_, claim) = margin.values().flatten().next()?;
    let artifacts = results.basis(claim)?.claim().artifacts();
    let is_unchanged =
        || ContentHash::of_file(file).is_ok_and(|now| artifacts.iter().any(|then| then.hash() == now));
    is_unchanged().then(|| Source::read(file).ok()).flatten().filter(|_| is_unchanged())
}

fn listing(
    results: &Results<'_>,
    source: &Source,
    margin: &Margin<'_>,
    with_sequent: &HashSet<usize>,
) -> Markup {
    let is_whole = source.line_span(MOST_LINES + 1).is_none();
    let is_shown =
        |line: usize| is_whole || margin.range(line.saturating_sub(NEAR)..=line + NEAR).next().is_some();
    let code =
        |line: usize, text: &str| html! { span.number { (line) } code { (shortened(text, LONGEST_LINE)) } };
    html! {
        p.quiet { "Click a marked line for its claims." }
        div.listing {
            @for (text, line) in source.text().lines().zip(1..) {
                @if let Some(claims) = margin.get(&line) {
                    @let tone = claims.iter().map(|(_, claim)| Tone::of_claim(claim)).max().unwrap_or(Tone::Good);
                    details.(tone.class()) open[tone == Tone::Bad] {
                        summary.line {
                            span.mark { (tone.sign()) @if claims.len() > 1 { sub { (claims.len()) } } }
                            (code(line, text))
                        }
                        @for &claim in claims { (card(results, claim, with_sequent.contains(&claim.0))) }
                    }
                } @else if is_shown(line) {
                    div.line { span.mark {} (code(line, text)) }
                } @else if is_shown(line - 1) {
                    div.line { span.mark {} span.number { "⋮" } }
                }
            }
        }
    }
}

fn card(results: &Results<'_>, (number, claim): Numbered<'_>, has_room: bool) -> Markup {
    let inputs = match &claim.failure {
        Some(Disproof { shown: Shown::Execution { inputs, .. }, .. }) => settings(inputs),
        _ => String::new(),
    };
    let proof = claim.site.as_ref().and_then(|site| site.sequent.as_ref());
    html! {
        div.card #{"claim-" (number)} {
            p { (verdict_badge(claim)) " " (prose(&claim.name)) }
            @if claim.weakened && let Some(basis) = results.basis(claim) {
                p { "The bound becomes " code { (basis.claim().statement()) } }
            }
            @if let Some(proof) = proof {
                @if has_room { (sequent(&proof())) } @else { p.quiet { "certes verify --explain shows its sequent." } }
            }
            @for reason in reasons(claim) { p { (prose(&reason)) } }
            @if !inputs.is_empty() { p { "The run starts with " code { (inputs) } } }
            @if let Some(basis) = claim.provenance.as_ref().filter(|_| claim.verdict == Verdict::Holds) {
                p.quiet { "Evidence: " (basis) }
            }
        }
    }
}

fn sequent(Sequent { facts, goal }: &Sequent) -> Markup {
    let latest = &facts[facts.len().saturating_sub(MOST_FACTS)..];
    html! {
        (left_out(latest.len(), facts.len(), "facts, the latest"))
        table.sequent {
            @for fact in latest {
                tr.unused[fact.used == Some(false)] {
                    td {} td.code { (prose(&fact.text)) }
                    td.quiet { (fact.source()) @if fact.used == Some(false) { ", not needed" } }
                }
            }
            tr.goal { td { "⊢" } td.code { (prose(goal)) } td.quiet { "to be shown" } }
        }
    }
}
