//! The bounds that were found: one answer at length, or several as a table.

use certes_base::time::spelt;

use super::claims::{explanation, vacuity};
use super::lines::Lines;
use crate::bounds::{Bound, Front, Row, Words};
use crate::report::Report;
use crate::table;
use crate::verdict::Outcome;

pub(super) fn answers(out: &mut Lines, report: &Report) {
    if let Some((row, bound)) = report.weakening.as_ref().and_then(|row| Some((row, row.bound()?))) {
        out.say(summary(row, bound));
        // With no bound that holds, the claim is about the formula as it is written.
        let written = report.claims.first().map(|claim| &*claim.name);
        row.formula().or(written).iter().for_each(|formula| out.say(format!("  {formula}")));
        report.claims.iter().for_each(|claim| vacuity(out, claim));
        if report.table.is_none() {
            details(out, bound, &row.in_words());
        }
    }
    report.front.iter().for_each(|found| front(out, found, report));
    if let Some(rows) = &report.table {
        out.set_apart();
        table::aligned(rows).iter().for_each(|line| out.say(line));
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

fn details(out: &mut Lines, bound: &Bound, words: &Words) {
    if let (Some(margin), Some(strongest), Some(slack)) = (&bound.margin, &words.achieved, &words.slack) {
        let holds = if margin.holds { "still holds" } else { "is not refuted" };
        let unit = if bound.timed { "" } else { " in steps" };
        out.say(format!(
            "margin: {strongest} is the strongest bound that {holds}, so the slack{unit} is {slack}"
        ));
    }
    bound.no_margin.iter().for_each(|why| out.say(format!("margin: unknown, since {why}")));
    if !bound.rounds.is_empty() {
        out.say(format!("\nRounds:\n  {}", bound.rounds.join("\n  ")));
    }
    if let Some(refuted) = words.refuted.as_ref().filter(|_| bound.refutes.is_some()) {
        let lead = if bound.explanation.witness.is_some() { "This run refutes" } else { "With" };
        out.say(format!("\n{lead} {refuted}:"));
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
