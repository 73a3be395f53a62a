//! Programs and controllers: what does not hold, and a summary of each file.

use super::claims::heading;
use super::lines::Lines;
use crate::claim::Claim;
use crate::proofs::{Completion, Disproof, Expectation, Fact, FileResult, LineFacts, Shown, Tally, Values};
use crate::report::{Inquiry, Report};
use crate::verdict::Verdict;

/// Further parts to blame are left to the JSON.
const MOST_BLAMED: usize = 5;
/// Longer facts do not push the origins of the others to the right.
const WIDEST_ALIGNED: usize = 60;
const DEEPEST_INDENT: usize = 40;

pub(super) fn files(out: &mut Lines, report: &Report) {
    report.expectations.iter().for_each(|all| expectations(out, all));
    let mut rest = &report.claims[..];
    for file in &report.files {
        let claims;
        (claims, rest) = rest.split_at(file.claims.min(rest.len()));
        report.inferred.iter().filter(|each| each.file == file.name).for_each(|each| completion(out, each));
        for claim in claims {
            match file.tally {
                Some(Tally::Controller { .. }) => of_controller(out, claim),
                _ => of_program(out, claim, &file.name),
            }
        }
        if let Some(Inquiry::Line(line)) = &report.explanation {
            line_facts(out, line);
        }
        summary(out, file, claims);
    }
}

fn completion(out: &mut Lines, Completion { file, line, arguments, decreases, .. }: &Completion) {
    out.say(format!("{file}:{line}: inferred for this loop:"));
    if let Some((last, earlier)) = arguments.split_last() {
        out.say("    Invariant(");
        earlier.iter().for_each(|argument| out.say(format!("      {argument},")));
        out.say(format!("      {last}"));
        out.say("    )");
    }
    decreases.iter().for_each(|measure| out.say(format!("    // decreases {measure}")));
}

fn of_program(out: &mut Lines, claim: &Claim, file: &str) {
    if claim.is_routine {
        return;
    }
    let line = claim.line.map(|line| format!(":{line}")).unwrap_or_default();
    out.say(format!("{file}{line}: {}: {}", claim.verdict.word(), claim.name));
    if claim.verdict != Verdict::Holds {
        claim.detail.iter().chain(&failure_notes(claim)).for_each(|note| out.say(format!("    {note}")));
    }
}

fn of_controller(out: &mut Lines, claim: &Claim) {
    // A bound that was found is news, though it holds.
    if !claim.is_routine || claim.bound.is_some() {
        out.say(heading(claim));
    }
    if !claim.is_routine {
        claim.detail.iter().for_each(|detail| out.remark(detail));
        claim.given.iter().for_each(|premise| out.remark(format!("given {premise}")));
        match (claim.explanation.witness.as_ref().or(claim.step.as_ref()), &claim.failure) {
            (Some(run), _) => out.add(run.text()),
            (None, Some(Disproof { shown: Shown::Scans { note: Some(note) }, .. })) => out.remark(note),
            (None, _) => {}
        }
    }
}

/// What a failed proof's values tell, beyond its `detail`.
pub(crate) fn failure_notes(claim: &Claim) -> Vec<String> {
    let list = |lead: &str, values: &Values| {
        let pairs = Vec::from_iter(values.iter().map(|(name, value)| format!("{name} = {value}")));
        (!pairs.is_empty()).then(|| format!("{lead} {}", pairs.join(", ")))
    };
    let shown = claim.failure.as_ref().map(|failure| &failure.shown);
    let mut notes = Vec::new();
    match shown {
        Some(Shown::Bound { choices, blame, .. }) => {
            notes.extend(list("it chooses", choices));
            for part in blame.iter().take(MOST_BLAMED) {
                let place = part.line.map(|line| format!("line {line}: ")).unwrap_or_default();
                notes.push(format!("{place}it runs into {}", part.description));
            }
        }
        Some(Shown::Execution { changed, .. }) => notes.extend(list("it starts with", changed)),
        _ => {}
    }
    if let Some(Shown::Bound { checked: false, .. } | Shown::Gap { checked: false, .. }) = shown {
        notes.push("these values are the solver's, and could not be checked by evaluation".to_owned());
    }
    notes
}

fn summary(out: &mut Lines, file: &FileResult, claims: &[Claim]) {
    let lead = format!("{}: {}", file.name, file.verdict.word());
    let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
    let held = count(Verdict::Holds);
    match &file.tally {
        None => out.say(lead),
        Some(Tally::Controller { reals, .. }) => {
            let reals = if *reals { "; REAL means ℝ" } else { "" };
            out.say(format!("{lead} ({held} of {} claims hold{reals})", claims.len()));
        }
        Some(Tally::Program { obligations, vacuous, dependent, partial, given }) => {
            let others = [
                (*vacuous, "of them vacuously"),
                (count(Verdict::Rejected), "rejected"),
                (count(Verdict::Refuted), "refuted"),
                (count(Verdict::Unknown).saturating_sub(*dependent), "unknown"),
                (count(Verdict::Unsupported), "unsupported"),
                (*dependent, "resting on those"),
            ];
            let others = others.iter().filter(|(count, _)| *count > 0);
            let others = String::from_iter(others.map(|(count, what)| format!(", {count} {what}")));
            let plural = if *obligations == 1 { "" } else { "s" };
            let partial = if *partial { " (partial correctness)" } else { "" };
            out.say(format!("{lead}: {held} of {obligations} obligation{plural} proved{others}{partial}"));
            given.iter().for_each(|premise| out.say(format!("    given {premise}")));
        }
    }
}

/// A line for each fact, with its origin. Those that a proof needed are marked with `*`.
pub fn facts(facts: &[Fact]) -> Vec<String> {
    let widths = facts.iter().map(|fact| fact.text.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_ALIGNED).fold(0, usize::max);
    let line = |fact: &Fact| {
        let mark = if fact.used == Some(true) { '*' } else { ' ' };
        format!("{mark} {:width$}   {}", fact.text, fact.source())
    };
    facts.iter().map(line).collect()
}

fn line_facts(out: &mut Lines, found: &LineFacts) {
    let mut section = |title: &str, known: &[Fact], ending: &[String]| {
        out.say(format!("line {}: {title}", found.line));
        facts(known).iter().chain(ending).for_each(|line| out.say(format!("  {line}")));
    };
    match found.facts.as_deref() {
        Some([]) => section("no facts are known here", &[], &[]),
        Some(known) => section("the facts known here", known, &[]),
        None if found.reachability.is_empty() && found.obligations.is_empty() => {
            section("no statement that can run starts here, and no obligation", &[], &[]);
        }
        None => {}
    }
    found.reachability.iter().for_each(|reach| section(reach, &[], &[]));
    for goal in &found.obligations {
        let uses_facts = goal.sequent.facts.iter().any(|fact| fact.used == Some(true));
        let key = if uses_facts { ", from the facts marked *" } else { "" };
        let ending = [format!("⊢ {}", goal.sequent.goal), format!("  {}{key}", goal.detail)];
        section(&goal.statement, &goal.sequent.facts, &ending);
    }
}

fn expectations(out: &mut Lines, all: &[Expectation]) {
    for steps in all.chunk_by(|a, b| a.procedure == b.procedure) {
        out.say(format!("{}:", steps[0].procedure));
        for Expectation { line, column, statement, expectation, .. } in steps {
            let indent = " ".repeat(column.saturating_sub(1).min(DEEPEST_INDENT));
            out.say(format!("     | {indent}// {expectation}\n{line:>4} | {indent}{statement}"));
        }
    }
}
