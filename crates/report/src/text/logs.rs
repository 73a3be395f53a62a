//! What logs have and show, and how the bounds compare with a baseline.

use super::lines::Lines;
use crate::baseline::Change;
use crate::report::{Report, Signal};
use crate::results::settings;
use crate::table::aligned;

/// So many violations of each of several requirements are listed.
const MOST_OF_EACH: usize = 3;

fn table<const N: usize>(out: &mut Lines, headings: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    let grid = Vec::from_iter([headings.map(str::to_owned)].into_iter().chain(rows).map(Vec::from));
    aligned(&grid).iter().for_each(|line| out.say(line));
}

pub(super) fn signals(out: &mut Lines, signals: &[Signal]) {
    let cells = |signal: &Signal| {
        let rate = signal.rate.map(|rate| format!("{rate:.*} Hz", if rate < 1.0 { 3 } else { 1 }));
        [signal.name.clone(), signal.kind.clone(), signal.count.to_string(), rate.unwrap_or_default()]
    };
    table(out, ["signal", "type", "values", "rate"], signals.iter().map(cells));
}

pub(super) fn censuses(out: &mut Lines, report: &Report) {
    let mut lines = Vec::new();
    for (claim, census) in report.claims.iter().filter_map(|claim| Some((claim, claim.census.as_ref()?))) {
        let (lead, most) = match claim.line {
            Some(_) => (format!("{}: ", claim.name), MOST_OF_EACH),
            None => (String::new(), census.worst.len()),
        };
        lines.extend(census.responses_in_words().map(|responses| format!("{lead}{responses}")));
        // A single one has already been shown.
        if let Some(violations) = census.violations_in_words().filter(|_| census.violations > 1) {
            lines.push(format!(
                "{lead}{violations}{}:",
                if most < census.violations { ", among them" } else { "" }
            ));
            lines.extend(
                census.worst.iter().take(most).map(|lapse| format!("  {}", census.lapse_in_words(lapse))),
            );
        }
    }
    if !lines.is_empty() {
        out.set_apart();
    }
    lines.iter().for_each(|line| out.say(line.replace(char::is_control, " ")));
}

pub(super) fn changes(out: &mut Lines, changes: &[Change]) {
    let cells = |change: &Change| {
        let [id, old, new, reason] = [&change.id, &change.old, &change.new, &change.reason]
            .map(|words| words.clone().unwrap_or_default());
        [settings(&change.constants), id, old, new, change.trend.word().to_owned(), reason]
    };
    out.set_apart();
    table(out, ["at", "requirement", "baseline", "now", "trend", "notes"], changes.iter().map(cells));
}
