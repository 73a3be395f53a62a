//! Claims about a model or a log, one after another.

use super::lines::Lines;
use crate::claim::{Claim, Departure, Nearest};
use crate::explain::Explanation;
use crate::report::{Report, Sweep};
use crate::verdict::{Outcome, Verdict};

/// So many of the things that a log leaves open are listed.
const MOST_OPEN: usize = 8;

pub(super) fn all(out: &mut Lines, report: &Report) {
    // The judgement of a case lists its own claims.
    let mut claims = report.claims.iter().filter(|claim| claim.judged.is_none()).peekable();
    for instance in report.sweep.iter().flat_map(|sweep| &sweep.instances) {
        let name = instance.name();
        let states = instance.distinct_states.map(|states| format!("{states} states"));
        let about = instance.reason.clone().or(states).map(|about| format!(": {about}")).unwrap_or_default();
        out.say(format!("{:<8} {name}{about}", instance.verdict.word()));

        let is_own = |claim: &&Claim| claim.instance.as_ref() == Some(&name);
        let own = Vec::from_iter(std::iter::from_fn(|| claims.next_if(is_own)));
        let is_plain = |claim: &&Claim| claim.vacuous.is_none() && claim.value.is_none();
        if instance.verdict != Outcome::Holds || !own.iter().all(is_plain) {
            let mut details = Lines::default();
            own.iter().for_each(|claim| one(&mut details, claim));
            details.0.lines().for_each(|line| out.say(format!("  {line}").trim_end()));
        }
    }
    claims.for_each(|claim| one(out, claim));
}

pub(super) fn conclusion(out: &mut Lines, sweep: &Sweep, report: &Report) {
    let failing = sweep.instances.iter().position(|instance| instance.verdict == Outcome::Refuted);
    if let Some(failing) = failing.filter(|_| report.table.is_none()) {
        let is_least = sweep.instances[..failing].iter().all(|smaller| smaller.verdict != Outcome::Unknown);
        let fails = if is_least { "fails" } else { "is known to fail" };
        out.say(format!("\nThe smallest instance that {fails} is {}.", sweep.instances[failing].name()));
    }
    match sweep.left {
        0 => {}
        left if report.verdict == Verdict::Unknown => {
            out.say(format!("unknown  the limit was reached with {left} instances left"));
        }
        left => out.say(format!("{left} of the {} instances were not tried.", left + sweep.instances.len())),
    }
}

pub(super) fn heading(claim: &Claim) -> String {
    let place = claim.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    format!("{:<8} {place}{}", claim.verdict.word(), claim.name)
}

fn one(out: &mut Lines, claim: &Claim) {
    let value = claim.value.as_ref().map(|value| format!(" is {value}")).unwrap_or_default();
    out.say(heading(claim) + &value);
    claim.detail.iter().chain(&claim.reason).for_each(|line| out.remark(line));
    claim
        .conflict
        .iter()
        .flat_map(|conflict| &conflict.repairs)
        .for_each(|repair| out.remark(repair.sentence()));
    vacuity(out, claim);
    match &claim.departure {
        Some(place) => departure(out, place, claim),
        None => explanation(out, &claim.explanation, true),
    }
}

pub(super) fn vacuity(out: &mut Lines, claim: &Claim) {
    let lead = if claim.vacuity_open { "but" } else { "but vacuously:" };
    claim.vacuous.iter().for_each(|why| out.remark(format!("{lead} {why}")));
    claim.certificate.iter().for_each(|certificate| out.remark(certificate.sentence()));
}

pub(super) fn explanation(out: &mut Lines, found: &Explanation, shows_open: bool) {
    found.witness.iter().for_each(|witness| out.add(witness.text()));
    found.violation.iter().for_each(|violation| out.say(format!("  {}", violation.sentence())));
    if shows_open {
        found.open.iter().take(MOST_OPEN).for_each(|open| out.say(format!("  {}", open.sentence())));
        if let Some(all) = found.open_count.filter(|&all| all > MOST_OPEN) {
            out.say(format!("  … {all} in all"));
        }
    }
    found.timeline().iter().for_each(|timeline| out.say(format!("\n{}", timeline.trim_end())));
}

fn departure(out: &mut Lines, Departure { row, line, nearest }: &Departure, claim: &Claim) {
    let place = format!("row {row}, on line {line},");
    let (action, differences) = match nearest {
        Nearest::Step { nearest_action, differences } => (nearest_action, differences),
        Nearest::Scan { differences } => {
            return out.remark(format!("{place} is no scan of the controller: {}", differences.join("; ")));
        }
    };
    if *row == 0 {
        out.remark(format!("{place} is not an initial state"));
    } else {
        out.remark(format!("{place} is not a step of the model"));
        out.say("This run fits the rows before it:");
        explanation(out, &claim.explanation, false);
    }
    match action {
        Some(action) => out.say(format!("The nearest step, {action}, has")),
        None if differences.is_empty() => out.say("No step leaves that state."),
        None => out.say("The nearest initial state has"),
    }
    for each in differences {
        out.remark(format!("{} = {}, where the log has {}", each.column, each.model, each.logged));
    }
}
