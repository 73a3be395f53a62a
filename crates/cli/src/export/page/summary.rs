//! The verdict, and the tables of claims and bounds.

use std::collections::HashSet;

use certes_syntax::Severity;
use maud::{Markup, html};
use serde_json::Value;

use super::{Numbered, Tone, left_out, prose, standing, verdict_badge};
use crate::export::results::{Results, is_weakened, items, plain, reasons, settings, text};
use crate::report::Verdict;

/// More claims that hold than this are folded away.
const MOST_UNFOLDED: usize = 12;

pub(super) fn banner(results: &Results<'_>) -> Markup {
    let report = results.report;
    let is_vacuous = report.claims.iter().any(|claim| claim.fields.contains_key("vacuous"));
    let (tone, word, meaning) = match report.verdict {
        Verdict::Holds if results.rows().iter().any(is_weakened) => {
            (Tone::Doubtful, "Weakened", "What was asked does not hold as written. A weaker bound does.")
        }
        Verdict::Holds if is_vacuous => {
            (Tone::Doubtful, "Holds", "Some claims may say nothing, as noted below.")
        }
        Verdict::Holds if results.command == "assure" => {
            (Tone::Good, "Holds", "The case reaches its profile.")
        }
        Verdict::Holds if report.claims.is_empty() => {
            (Tone::Doubtful, "No claims", "There was nothing to check.")
        }
        Verdict::Holds => {
            (Tone::Good, "Holds", "Every claim holds, within the assumptions and limits below.")
        }
        Verdict::Refuted if report.claims.iter().all(|claim| claim.verdict != Verdict::Refuted) => {
            (Tone::Bad, "Falls short", "The evidence does not reach what is required of it.")
        }
        Verdict::Refuted if report.claims.iter().all(|claim| standing(claim).1 != "refuted") => {
            (Tone::Bad, "Not proved", "A proof fails, though what it is to show may be true.")
        }
        Verdict::Refuted => (Tone::Bad, "Refuted", "At least one claim is false."),
        Verdict::Unknown => (Tone::Doubtful, "Unknown", "Not everything was decided. This is not a pass."),
        Verdict::Unsupported => (Tone::Doubtful, "Unsupported", "Part of the input could not be checked."),
        Verdict::Rejected => (Tone::Bad, "Rejected", "The input has an error, so it was not fully checked."),
    };
    html! { p #verdict .banner.(tone.class()) { strong { (tone.sign()) " " (word) } " " (meaning) } }
}

pub(super) fn messages(results: &Results<'_>) -> Markup {
    html! {
        @for diagnostic in &results.report.diagnostics {
            @let tone = if diagnostic.severity() == Severity::Error { Tone::Bad } else { Tone::Doubtful };
            pre.message.(tone.class()) { (diagnostic.render(false)) }
        }
    }
}

pub(super) fn bounds(results: &Results<'_>) -> Markup {
    let cells = |row: &Value| {
        let words = &row["words"];
        let has_slack = row["margin"]["holds"] == true && row["margin"]["slack"].is_number();
        let slack = has_slack.then(|| format!("to spare: {}", plain(&words["slack"])));
        let notes = slack.into_iter().chain(items(&row["notes"]).iter().map(plain));
        [
            settings(&row["constants"]),
            format!("{} {}", plain(&row["id"]), plain(&row["text"])).trim().to_owned(),
            plain(&words["asked"]),
            plain(&words["achieved"]),
            plain(&row["formula"]),
            Vec::from_iter(notes).join("; "),
        ]
    };
    let rows = Vec::from_iter(
        results.rows().iter().map(|row| (Tone::of_row(row).badge(&plain(&row["outcome"])), cells(row))),
    );
    let headings = ["At", "Requirement", "Asked", "Achieved", "Formula", "Notes"];
    let used =
        Vec::from_iter((0..headings.len()).filter(|&at| rows.iter().any(|(_, row)| !row[at].is_empty())));
    html! {
        @if !rows.is_empty() {
            div.wide { table {
                thead { tr { th { "Outcome" } @for &at in &used { th { (headings[at]) } } } }
                tbody { @for (outcome, row) in &rows { tr {
                    td { (outcome) }
                    @for &at in &used { td.code[(2..5).contains(&at)].whole[matches!(at, 2 | 3)] { (prose(&row[at])) } }
                } } }
            } }
            @if used.contains(&2) { p.quiet { "An interval [a,b] is a window from a to b away, in steps unless it has a unit." } }
        }
    }
}

/// The sweep of a model's own properties.
pub(super) fn instances(results: &Results<'_>) -> Markup {
    let instances = items(&results.field("sweep")["instances"]);
    let vacuous =
        Vec::from_iter(results.report.claims.iter().filter(|claim| text(claim, "vacuous").is_some()));
    let least_tone = |constants: &Value| {
        let suffix = format!(" at {}", settings(constants).replace(" = ", "="));
        if vacuous.iter().any(|claim| claim.name.ends_with(&suffix)) { Tone::Doubtful } else { Tone::Good }
    };
    html! { @if !instances.is_empty() { div.wide { table {
        thead { tr { th { "Verdict" } th { "At" } th { "Reachable states" } } }
        tbody { @for instance in instances { tr {
            @let verdict = plain(&instance["verdict"]);
            td { (Tone::of_word(&verdict).max(least_tone(&instance["constants"])).badge(&verdict)) }
            td { (settings(&instance["constants"])) }
            td { (plain(&instance["distinct_states"])) }
        } } }
    } } } }
}

/// `runs` and `listed` are the claims that have a diagram, and a line in a listing.
pub(super) fn claims(
    results: &Results<'_>,
    claims: &[Numbered<'_>],
    runs: &HashSet<usize>,
    listed: &HashSet<usize>,
) -> Markup {
    let table = |claims: &[Numbered<'_>]| {
        html! { div.wide { table {
            thead { tr { th { "Verdict" } th { "Claim" } th { "Evidence" } th { "Where" } } }
            tbody { @for &(number, claim) in claims { tr {
                @let statement = results.basis(claim).map(|basis| basis.claim().statement());
                td { (verdict_badge(claim)) }
                td {
                    (prose(&claim.name))
                    @if let Some(statement) = statement.filter(|&all| !claim.fields.contains_key("detail") && !claim.name.starts_with(all)) {
                        div.quiet { (prose(statement)) }
                    }
                    @for reason in reasons(claim) { div.quiet { (prose(&reason)) } }
                }
                td.quiet { @if claim.verdict == Verdict::Holds { (prose(text(claim, "provenance").unwrap_or_default())) } }
                td {
                    @if let Some((file, line)) = results.place(claim) {
                        @let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
                        div.whole { a href=[listed.contains(&number).then(|| format!("#claim-{number}"))] { (name) ":" (line) } }
                    }
                    @if runs.contains(&number) { a.whole href={"#run-" (number)} { "the run" } }
                }
            } } }
        } } }
    };
    let (notable, routine): (Vec<_>, Vec<_>) =
        claims.iter().partition(|(_, claim)| Tone::of_claim(claim) != Tone::Good);
    html! {
        @if routine.len() > MOST_UNFOLDED {
            @if !notable.is_empty() { (table(&notable)) }
            details { summary { (routine.len()) " claims that hold" } (table(&routine)) }
        } @else if !claims.is_empty() {
            (table(claims))
        }
        (left_out(claims.len(), results.report.claims.len(), "claims"))
    }
}
