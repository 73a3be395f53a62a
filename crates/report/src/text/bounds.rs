//! The bounds that were found: one answer at length, or several as a table.

use certes_base::time::spelt;

use super::claims::{explanation, vacuity};
use super::lines::Lines;
use crate::bounds::{Bound, Front, Row, Words};
use crate::report::Report;
use crate::table;
use crate::timing::Phase;
use crate::verdict::Outcome;

const MOST_PHASES: usize = 10;

pub(super) fn answers(out: &mut Lines, report: &Report) {
    if let Some((row, bound)) = report.weakening.as_ref().and_then(|row| Some((row, row.bound()?))) {
        out.say(summary(row, bound));
        // With no bound that holds, the claim is about the formula as it is written.
        let written = report.claims.first().map(|claim| &*claim.name);
        row.formula().or(written).iter().for_each(|formula| out.say(format!("  {formula}")));
        report.claims.iter().for_each(|claim| vacuity(out, claim));
        if report.table.is_none() {
            details(out, bound, &row.in_words(), report.clock.as_deref());
        }
    }
    report.front.iter().for_each(|found| front(out, found, report));
    if let Some(rows) = &report.table {
        out.set_apart();
        table::of_rows(rows).iter().for_each(|line| out.say(line));
    }
    if let Some(varied) = &report.varied_constant {
        out.set_apart();
        out.say(varied.sentence());
    }
}

fn phases(out: &mut Lines, all: &[Phase]) {
    let rows = Vec::from_iter(all.iter().take(MOST_PHASES).map(Phase::cells));
    let Some(width) = rows.iter().map(|[length, ..]| length.chars().count()).max() else { return };
    out.say("\nWhere the time goes in the longest wait:");
    for [length, state, end] in rows {
        let separator = if state.is_empty() || end.is_empty() { "" } else { ": " };
        out.say(format!("  {length:>width$}  {state}{separator}{end}").trim_end());
    }
    if let Some(rest) = all.get(MOST_PHASES..).filter(|rest| !rest.is_empty()) {
        let length = rest.iter().fold(0_u64, |sum, phase| sum.saturating_add(phase.length));
        out.say(format!("  {length:>width$}  in {} more, which --json lists", rest.len()));
    }
}

/// A margin takes the place of what was achieved, which is then what was asked.
fn unrefuted(bound: &Bound, words: &Words) -> String {
    if bound.margin.is_some() { &words.asked } else { &words.achieved }.clone().unwrap_or_default()
}

fn summary(row: &Row, bound: &Bound) -> String {
    let words = row.in_words();
    let found = unrefuted(bound, &words);
    let [asked, refuted] = [words.asked, words.refuted].map(Option::unwrap_or_default);
    match (row.outcome, &bound.reason) {
        (Outcome::Holds, _) if bound.best_case => "best case: some run meets it as written".to_owned(),
        (Outcome::Weakened, _) if bound.best_case => {
            format!("best case: no run meets {asked}, and {found} is the strongest bound that one does")
        }
        (Outcome::Impossible, _) if bound.best_case => {
            format!("impossible: no run meets it, not even with {refuted}")
        }
        (Outcome::Holds, _) => "holds as written".to_owned(),
        (Outcome::Weakened, _) => {
            format!("weakened: {asked} fails, and {found} is the strongest bound that holds")
        }
        (Outcome::Unbounded, _) => format!("unbounded: no finite bound holds, but {found} does"),
        (Outcome::Impossible, _) => format!("impossible: no bound holds, not even {refuted}"),
        (_, Some(why)) => format!("unknown: {found} is the strongest bound that is not refuted, but {why}"),
        (other, None) => other.word().to_owned(),
    }
}

fn details(out: &mut Lines, bound: &Bound, words: &Words, clock: Option<&str>) {
    if let (Some(margin), Some(strongest), Some(slack)) = (&bound.margin, &words.achieved, &words.slack) {
        let holds = match (bound.best_case, margin.holds) {
            (true, _) => "some run meets",
            (false, true) => "still holds",
            (false, false) => "is not refuted",
        };
        let at_most = if margin.holds { "" } else { "at most " };
        let unit = if bound.timed || clock.is_some() { "" } else { " in steps" };
        out.say(format!(
            "margin: {strongest} is the strongest bound that {holds}, so the slack{unit} is {at_most}{slack}"
        ));
    }
    bound.no_margin.iter().for_each(|why| out.say(format!("margin: unknown, since {why}")));
    clock.iter().for_each(|clock| out.say(format!("Bounds count `{clock}`, and not steps.")));
    phases(out, &bound.phases);
    if !bound.rounds.is_empty() {
        out.say(format!("\nRounds:\n  {}", bound.rounds.join("\n  ")));
    }
    if let Some(refuted) = words.refuted.as_ref().filter(|_| bound.refutes.is_some()) {
        let lead = if bound.explanation.witness.is_some() { "This run refutes" } else { "With" };
        out.say(format!("\n{lead} {refuted}:"));
        explanation(out, &bound.explanation, false);
    }
    if bound.best_case && bound.explanation.witness.is_some() {
        out.say("\nThis run is the best:");
        explanation(out, &bound.explanation, false);
    }
    if let Some(found) = &bound.as_achieved {
        out.say(format!("\nWith {}:", unrefuted(bound, words)));
        explanation(out, found, true);
    }
}

fn front(out: &mut Lines, front: &Front, report: &Report) {
    match front.points.len() {
        0 if front.complete => out.say("impossible: no bounds hold, not even the weakest of each"),
        1 => out.say("1 minimal joint weakening"),
        points => out.say(format!("{points} minimal joint weakenings")),
    }
    if let Some(resolution) = front.resolution.filter(|&resolution| resolution > 1 && front.points.len() > 1)
    {
        out.say(format!("  Each is exact. Those within {} of another are left out.", spelt(resolution)));
    }
    report.claims.iter().for_each(|claim| vacuity(out, claim));
    front.reason.iter().for_each(|why| out.say(format!("unknown: there may be more, since {why}")));
    if let [only] = &front.points[..] {
        only.formula().iter().for_each(|formula| out.say(format!("  {formula}")));
    }
}
