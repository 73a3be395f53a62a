//! One page that needs no other file. `maud` escapes whatever is spliced in, so users' text stays text.

mod assurance;
mod census;
mod diagram;
mod graph;
mod listing;
mod plot;
mod runs;
mod summary;
mod timed;
mod trends;

use certes_assurance::{Freshness, Label};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::bounds::Row;
use crate::claim::Claim;
use crate::report::Report;
use crate::results::Results;
use crate::verdict::{Outcome, Verdict};

/// A page lists this many claims, those that do not hold first.
const MOST_CLAIMS: usize = 2_000;

/// A claim with its position in the report, which names its anchors.
type Numbered<'a> = (usize, &'a Claim);

/// The report as one page that needs no other file. It lists the sources that are still as they were checked.
pub fn html(report: &Report) -> String {
    let results = &Results::new(report);
    let mut claims = Vec::from_iter(report.claims.iter().enumerate());
    claims.sort_by_key(|(_, claim)| std::cmp::Reverse((claim.verdict, Tone::of_claim(claim))));
    claims.truncate(MOST_CLAIMS);

    let (runs, listings) = (runs::figures(results, &claims), listing::listings(results, &claims));
    let sections = [
        ("messages", "Messages", summary::messages(results)),
        ("bounds", "Asked and achieved", summary::bounds(results)),
        ("phases", "Where the time goes", summary::phases(results)),
        ("baseline", "Against the baseline", summary::changes(results)),
        ("responses", "Violations and responses", census::figures(results)),
        ("instances", "Instances", summary::instances(results)),
        ("plots", "Plots", trends::plots(results)),
        ("runs", "Runs", runs.markup),
        ("claims", "Claims", summary::claims(results, &claims, &runs.claims, &listings.claims)),
        ("source", "Source", listings.markup),
        ("profile", "The profile", assurance::findings(results)),
        ("assumptions", "Assumptions and limits", assurance::assumptions(results)),
        ("provenance", "What rests on what", graph::provenance(results)),
        ("gates", "Gates", assurance::gates(results)),
    ];
    let sections = Vec::from_iter(sections.into_iter().filter(|(.., body)| !body.0.is_empty()));
    let title = results.case.as_ref().and_then(|case| case.title());
    let title = title.map_or_else(|| report.subjects.join(", "), str::to_owned);
    let printed = crate::text::text(report);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content={"Certes " (env!("CARGO_PKG_VERSION"))};
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                title { (title) " · Certes" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    p.quiet { "certes " @if let Some(command) = report.command { (format!("{command:?}").to_lowercase()) } }
                    h1 { (title) }
                    (summary::banner(results))
                    nav { @for (id, name, _) in &sections { a href={"#" (id)} { (name) } } }
                }
                main { @for (id, name, body) in &sections { section #(id) { h2 { (name) } (body) } } }
                footer {
                    @if !printed.is_empty() {
                        details { summary { "What the command printed" } pre { (printed) } }
                    }
                    p.quiet { "Written by Certes " (env!("CARGO_PKG_VERSION")) "." }
                }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

/// Some sections, and the claims that they have an anchor for.
struct Anchored {
    markup: Markup,
    claims: std::collections::HashSet<usize>,
}

/// A colour, and a sign for readers who cannot tell colours apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tone {
    Good,
    Doubtful,
    Bad,
}

impl Tone {
    fn of_claim(claim: &Claim) -> Self {
        standing(claim).0
    }

    fn of_row(row: &Row) -> Self {
        Self::of_outcome(row.outcome, row.vacuous)
    }

    fn of_outcome(outcome: Outcome, is_vacuous: bool) -> Self {
        match outcome {
            Outcome::Holds if !is_vacuous => Self::Good,
            Outcome::Refuted | Outcome::Impossible | Outcome::Rejected => Self::Bad,
            _ => Self::Doubtful,
        }
    }

    fn class(self) -> &'static str {
        ["good", "doubtful", "bad"][self as usize]
    }

    fn sign(self) -> &'static str {
        ["✓", "!", "✗"][self as usize]
    }

    fn badge(self, word: &str) -> Markup {
        html! { span.badge.(self.class()) { (self.sign()) " " (word) } }
    }
}

/// Only a claim that holds as written, on fresh evidence, is shown as plainly good.
fn standing(claim: &Claim) -> (Tone, &'static str) {
    let is_stale = claim.judged.as_ref().is_some_and(|judged| judged.freshness == Freshness::Stale);
    let falls_short = claim.judged.as_ref().is_some_and(|judged| !judged.passes);
    match claim.verdict {
        Verdict::Refuted if claim.is_unproved() => (Tone::Bad, "not proved"),
        Verdict::Refuted | Verdict::Rejected => (Tone::Bad, claim.verdict.word()),
        Verdict::Unknown | Verdict::Unsupported => (Tone::Doubtful, claim.verdict.word()),
        Verdict::Holds if is_stale => (Tone::Doubtful, "stale"),
        Verdict::Holds if falls_short => (Tone::Bad, "below the floor"),
        Verdict::Holds if claim.weakened => (Tone::Doubtful, "holds, weakened"),
        Verdict::Holds if claim.vacuous.is_some() => (Tone::Doubtful, "holds, but see why"),
        Verdict::Holds if claim.label == Some(Label::Assumed) => (Tone::Doubtful, "assumed"),
        Verdict::Holds if claim.label == Some(Label::Experimental) => (Tone::Doubtful, "experimental"),
        Verdict::Holds => (Tone::Good, "holds"),
    }
}

fn verdict_badge(claim: &Claim) -> Markup {
    let (tone, word) = standing(claim);
    tone.badge(word)
}

/// A message, with what it has in backticks set as code.
fn prose(text: &str) -> Markup {
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! { @for (at, part) in text.split('`').enumerate() { @if at % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// At most `most` characters of a text.
fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// The least of 1, 2, 5, 10, 20, … that is at least `wanted`.
pub(crate) fn round_step(wanted: f64) -> u64 {
    let steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    steps.into_iter().find(|&step| step as f64 >= wanted).unwrap_or(u64::MAX)
}

fn left_out(shown: usize, all: usize, what: &str) -> Markup {
    html! { @if shown < all { p.quiet { "This shows " (shown) " of " (all) " " (what) "." } } }
}
