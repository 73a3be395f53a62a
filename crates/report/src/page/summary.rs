//! The verdict, and the tables of claims and bounds.

use std::collections::HashSet;

use maud::{Markup, html};

use super::{Numbered, Tone, left_out, prose, verdict_badge};
use crate::baseline::Trend;
use crate::bounds::Row;
use crate::message::Level;
use crate::report::Command;
use crate::results::{Results, reasons, settings};
use crate::verdict::Verdict;

/// More claims that hold than this are folded away.
const MOST_UNFOLDED: usize = 12;
const MOST_PHASES: usize = 40;

pub(super) fn banner(results: &Results<'_>) -> Markup {
    let report = results.report;
    let is_vacuous = report.claims.iter().any(|claim| claim.vacuous.is_some());
    let (tone, word, meaning) = match report.verdict {
        Verdict::Holds if report.rows().iter().any(|row| row.outcome.is_weakened()) => {
            (Tone::Doubtful, "Weakened", "What was asked does not hold as written. A weaker bound does.")
        }
        Verdict::Holds if is_vacuous => {
            (Tone::Doubtful, "Holds", "Some claims may say nothing, as noted below.")
        }
        Verdict::Holds if report.command == Some(Command::Assure) => {
            (Tone::Good, "Holds", "The case reaches its profile.")
        }
        Verdict::Holds if report.claims.is_empty() => {
            (Tone::Doubtful, "No claims", "There was nothing to check.")
        }
        Verdict::Holds => {
            (Tone::Good, "Holds", "Every claim holds, within the assumptions and limits below.")
        }
        Verdict::Refuted
            if !report.fail_on.is_empty()
                && report.claims.iter().all(|claim| claim.verdict != Verdict::Refuted) =>
        {
            (Tone::Bad, "Gate failed", "A bound is weaker than the gate allows.")
        }
        Verdict::Refuted if report.claims.iter().all(|claim| claim.verdict != Verdict::Refuted) => {
            (Tone::Bad, "Falls short", "The evidence does not reach what is required of it.")
        }
        Verdict::Refuted
            if report.claims.iter().all(|claim| claim.verdict != Verdict::Refuted || claim.is_unproved()) =>
        {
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
        @for message in &results.report.diagnostics {
            @let tone = if message.severity == Level::Error { Tone::Bad } else { Tone::Doubtful };
            pre.message.(tone.class()) { (message.diagnostic().render(false)) }
        }
    }
}

pub(super) fn bounds(results: &Results<'_>) -> Markup {
    let cells = |row: &Row| {
        let words = row.in_cells();
        let margin = row.bound().and_then(|bound| bound.margin.as_ref());
        let slack =
            words.slack.filter(|_| margin.is_some_and(|margin| margin.holds && margin.slack.is_some()));
        let notes = slack.map(|slack| format!("to spare: {slack}")).into_iter().chain(row.notes.clone());
        [
            settings(&row.constants),
            Vec::from_iter(row.id.iter().chain(&row.text).cloned()).join(" ").trim().to_owned(),
            words.asked.unwrap_or_default(),
            words.achieved.unwrap_or_default(),
            row.formula().unwrap_or_default().to_owned(),
            Vec::from_iter(notes).join("; "),
        ]
    };
    let rows = results.report.rows().iter();
    let rows = Vec::from_iter(rows.map(|row| (Tone::of_row(row).badge(row.outcome.word()), cells(row))));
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
            @if used.contains(&2) { p.quiet {
                "An interval [a,b] is a window from a to b away, in "
                @match &results.report.clock { Some(clock) => { "units of " code { (clock) } }, None => "steps" }
                " unless it has a unit."
            } }
        }
        @if let Some(varied) = &results.report.varied_constant { p { (varied.sentence()) } }
    }
}

/// The phases of a single answer's longest wait.
pub(super) fn phases(results: &Results<'_>) -> Markup {
    let bound = results.report.weakening.as_ref().and_then(Row::bound);
    let phases = bound.map_or(&[][..], |bound| &bound.phases);
    html! { @if !phases.is_empty() {
        div.wide { table {
            thead { tr { th { "Length" } th { "From step" } th { "State" } th { "What ends it" } } }
            tbody { @for phase in phases.iter().take(MOST_PHASES) { tr {
                @let [length, state, end] = phase.cells();
                td.whole { (length) } td { (phase.start) } td.code { (state) } td.code { (end) }
            } } }
        } }
        (left_out(MOST_PHASES, phases.len(), "phases"))
    } }
}

/// The sweep of a model's own properties.
pub(super) fn instances(results: &Results<'_>) -> Markup {
    let report = results.report;
    let Some(sweep) = report.sweep.as_ref().filter(|_| report.table.is_none()) else { return html! {} };
    let vacuous = report.claims.iter().filter(|claim| claim.vacuous.is_some());
    let vacuous = HashSet::<_>::from_iter(vacuous.filter_map(|claim| claim.instance.clone()));
    html! { div.wide { table {
        thead { tr { th { "Verdict" } th { "At" } th { "Reachable states" } } }
        tbody { @for instance in &sweep.instances { tr {
            @let tone = Tone::of_outcome(instance.verdict, vacuous.contains(&instance.name()));
            td { (tone.badge(instance.verdict.word())) }
            td { (settings(&instance.constants)) }
            td { @if let Some(states) = instance.distinct_states { (states) } }
        } } }
    } } }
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
                    @if let Some(statement) = statement.filter(|&all| claim.detail.is_none() && !claim.name.starts_with(all)) {
                        div.quiet { (prose(statement)) }
                    }
                    @for reason in reasons(claim) { div.quiet { (prose(&reason)) } }
                }
                td.quiet { @if claim.verdict == Verdict::Holds { (prose(claim.provenance.as_deref().unwrap_or_default())) } }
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

/// Old bounds against new ones.
pub(super) fn changes(results: &Results<'_>) -> Markup {
    let Some(changes) = &results.report.changes else { return html! {} };
    html! { div.wide { table {
        thead { tr { th { "Trend" } th { "Requirement" } th { "Baseline" } th { "Now" } } }
        tbody { @for change in changes { tr {
            @let tone = match change.trend {
                Trend::Same | Trend::Better => Tone::Good,
                trend if trend.is_regression() => Tone::Bad,
                _ => Tone::Doubtful,
            };
            td { (tone.badge(change.trend.word())) }
            td {
                (change.id.as_deref().unwrap_or_default()) " " (settings(&change.constants))
                @if let Some(reason) = &change.reason { div.quiet { (reason) } }
            }
            @for words in [&change.old, &change.new] { td.code { (words.as_deref().unwrap_or_default()) } }
        } } }
    } } }
}
