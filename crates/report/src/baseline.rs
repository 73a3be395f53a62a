//! The bounds of a run beside those of an earlier one.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::bounds::{Answer, Constants, Margin, Pair, Row};
use crate::report::Report;
use crate::verdict::{Outcome, Verdict};

/// What makes a run fail, though each requirement holds with some bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Gate {
    /// A requirement that does not hold as written.
    Weakened,
    /// One that is [worse](Trend::Worse) than in the baseline, or [gone](Trend::Gone).
    Regression,
}

/// One requirement, then and now.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// Its identifier, if it comes from a file.
    pub id: Option<String>,
    /// In a sweep, the instance.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub constants: Constants,
    /// What the baseline achieved, in words.
    pub old: Option<String>,
    /// What this run does.
    pub new: Option<String>,
    /// How they compare.
    pub trend: Trend,
    /// Why they cannot be compared.
    pub reason: Option<String>,
}

/// How an achieved bound has moved. Where a requirement has several, it has the greatest of their trends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Trend {
    /// It has not.
    Same,
    /// It is stronger.
    Better,
    /// It is weaker, by no more than is allowed.
    Allowed,
    /// The baseline lacks the requirement.
    New,
    /// It may be weaker.
    Unknown,
    /// It is weaker.
    Worse,
    /// Only the baseline has the requirement.
    Gone,
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [old, new] = [&self.old, &self.new].map(|words| words.as_deref().unwrap_or("nothing"));
        write!(f, "{}: from {old} to {new}", self.trend.word())
    }
}

impl Trend {
    /// As the JSON has it.
    pub fn word(self) -> &'static str {
        ["same", "better", "allowed", "new", "unknown", "worse", "gone"][self as usize]
    }

    /// Whether it fails the [gate](Gate::Regression).
    pub fn is_regression(self) -> bool {
        self >= Self::Worse
    }
}

impl Report {
    /// Lowers the verdict if a gate fails, or cannot be decided.
    pub fn apply_gate(&mut self, gate: Gate) {
        let is_open = self.changes.iter().flatten().any(|change| change.trend == Trend::Unknown);
        if self.count_against(gate) > 0 {
            self.lower_to(Verdict::Refuted);
        } else if gate == Gate::Regression && is_open {
            self.lower_to(Verdict::Unknown);
        }
        if !self.fail_on.contains(&gate) {
            self.fail_on.push(gate);
        }
    }

    /// How many requirements fail a gate.
    pub(crate) fn count_against(&self, gate: Gate) -> usize {
        match gate {
            Gate::Weakened => {
                let weakened = self.claims.iter().filter(|claim| claim.weakened);
                IndexSet::<_>::from_iter(
                    weakened.map(|claim| (claim.line, &claim.as_written, &claim.instance)),
                )
                .len()
            }
            Gate::Regression => {
                self.changes.iter().flatten().filter(|change| change.trend.is_regression()).count()
            }
        }
    }
}

/// Compares achieved bounds by requirement and instance, whatever files they were found on. `allowed` is the share,
/// such as 0.1, by which a bound may have become weaker.
pub fn compare(baseline: &Report, report: &Report, allowed: f64) -> Vec<Change> {
    let mut pairs = IndexMap::<_, [Vec<&Row>; 2]>::new();
    for (side, report) in [(1, report), (0, baseline)] {
        for row in report.all_rows() {
            let mut constants = Vec::from_iter(&row.constants);
            constants.sort();
            let name = row.id.clone().unwrap_or_else(|| shape(report));
            pairs.entry((name, constants)).or_default()[side].push(row);
        }
    }
    let change = |[old, new]: [Vec<&Row>; 2]| {
        let (trend, reason) = match (&old[..], &new[..]) {
            ([], _) => (Trend::New, None),
            (_, []) => (Trend::Gone, None),
            _ => trend_of_all(&old, &new, allowed),
        };
        let row = new.first().or(old.first())?;
        let reason = reason.map(str::to_owned);
        Some(Change {
            id: row.id.clone(),
            constants: row.constants.clone(),
            old: words(&old),
            new: words(&new),
            trend,
            reason,
        })
    };
    pairs.into_values().filter_map(change).collect()
}

/// A formula with no identifier is known by all but its intervals.
fn shape(report: &Report) -> String {
    let formula = report.claims.first().map(|claim| claim.as_written.as_ref().unwrap_or(&claim.name));
    let formula = formula.map_or("", |formula| formula.split(" at ").next().unwrap_or(formula));
    let without_interval = |(index, part): (usize, &str)| match part.split_once(']') {
        _ if index == 0 => part.to_owned(),
        Some((inside, rest)) if inside.contains(',') => rest.to_owned(),
        _ => format!("[{part}"),
    };
    formula.split('[').enumerate().map(without_interval).collect()
}

fn words(rows: &[&Row]) -> Option<String> {
    let one = |row: &&Row| match (row.in_cells().alone.or(row.in_cells().achieved), row.outcome) {
        (Some(bound), Outcome::Holds) if row.bound().is_some_and(|bound| bound.margin.is_none()) => {
            format!("{bound} or stronger")
        }
        (Some(bound), Outcome::Unknown) if !row.has_open_margin() => format!("{bound} or weaker"),
        (Some(bound), _) => bound,
        (None, outcome) => outcome.word().to_owned(),
    };
    (!rows.is_empty()).then(|| Vec::from_iter(rows.iter().map(one)).join("; "))
}

type Found = (Trend, Option<&'static str>);

/// Each way in which the baseline met the requirement must be matched by some way now.
fn trend_of_all(old: &[&Row], new: &[&Row], allowed: f64) -> Found {
    let best_match = |old: &&Row| {
        let path = |row: &Row| row.bound().map(|bound| bound.path.clone());
        let is_about_same = |new: &&&Row| path(old).zip(path(new)).is_none_or(|(old, new)| old == new);
        let trends = new.iter().filter(is_about_same).map(|new| trend(old, new, allowed));
        trends.min().unwrap_or((Trend::Unknown, Some("another of its bounds was weakened")))
    };
    old.iter().map(best_match).max().unwrap_or((Trend::Same, None))
}

fn trend(old: &Row, new: &Row, allowed: f64) -> Found {
    let fails = |row: &Row| matches!(row.outcome, Outcome::Refuted | Outcome::Impossible);
    let holds = |row: &Row| row.outcome == Outcome::Holds || row.outcome.is_weakened();
    let undecided = if holds(new) { "the baseline did not decide it" } else { "it was not decided" };
    match (fails(old), fails(new)) {
        // A request that is never made is answered in no time.
        _ if new.vacuous && !old.vacuous && !fails(old) => {
            return (Trend::Unknown, Some("it may now hold vacuously"));
        }
        (true, true) => return (Trend::Same, None),
        (true, false) if holds(new) => return (Trend::Better, None),
        (false, true) if holds(old) => return (Trend::Worse, None),
        (false, false) => {}
        _ => return (Trend::Unknown, Some(undecided)),
    }
    let in_time = [old, new].into_iter().all(|row| achieved(row, true).is_some());
    let is_timed = |row: &Row| row.bound().is_some_and(|bound| bound.timed);
    let (Some(then), Some(now)) = (achieved(old, in_time), achieved(new, in_time)) else {
        let is_plain = |row: &Row| row.answer.is_none() && holds(row);
        return if is_plain(old) && is_plain(new) {
            (Trend::Same, None)
        } else {
            (Trend::Unknown, Some(undecided))
        };
    };
    // A report of the first release does not say which way its bounds go, and has no words.
    let directions = |all: &[Achieved]| Vec::from_iter(all.iter().map(|each| each.narrows));
    let is_turned = old.words.is_some() && directions(&then) != directions(&now);
    if is_turned || then.len() != now.len() || !in_time && is_timed(old) != is_timed(new) {
        return (Trend::Unknown, Some("its bounds are not of the same kind"));
    }
    let one = |(then, now): (&Achieved, &Achieved)| {
        let (then, now) = (then.weakness(now.narrows), now.weakness(now.narrows));
        let limit =
            |weakness: i128| weakness.saturating_add((weakness.unsigned_abs() as f64 * allowed) as i128);
        match () {
            () if then == now && then[0] == then[1] => (Trend::Same, None),
            () if now[1] <= then[0] => (Trend::Better, None),
            () if now[0] > limit(then[1]) => (Trend::Worse, None),
            () if then[0] != STRONGEST && now[1] <= limit(then[0]) => (Trend::Allowed, None),
            () if then[0] == STRONGEST => {
                (Trend::Unknown, Some("the baseline has no margin: save it with --margin"))
            }
            () if now[0] == now[1] => (Trend::Unknown, Some("the baseline did not decide it")),
            () => (Trend::Unknown, Some("it was not decided")),
        }
    };
    then.iter().zip(&now).map(one).max().unwrap_or((Trend::Same, None))
}

const STRONGEST: i128 = -i128::MAX;
const INFINITE: i128 = i128::MAX - 1;

/// Where the strongest bound lies. `None` is that nothing is known on that side.
struct Achieved {
    unrefuted: Option<Pair>,
    holding: Option<Pair>,
    narrows: bool,
}

impl Achieved {
    /// The least and the most that it may be, on a scale where more is weaker.
    fn weakness(&self, narrows: bool) -> [i128; 2] {
        let of = |(_, upper): Pair| upper.map_or(INFINITE, i128::from) * if narrows { -1 } else { 1 };
        [self.unrefuted.map_or(STRONGEST, of), self.holding.map_or(i128::MAX, of)]
    }
}

/// In nanoseconds if `in_time`, and else as the row counts.
fn achieved(row: &Row, in_time: bool) -> Option<Vec<Achieved>> {
    let holds = row.outcome != Outcome::Unknown;
    // Without a margin, a bound that is as written may be any amount stronger.
    let one = |found: Pair, is_as_written: bool, margin: Option<&Margin>, narrows: bool| {
        let margin = margin.and_then(|margin| {
            Some((if in_time { margin.nanoseconds? } else { margin.interval }, margin.holds))
        });
        let (unrefuted, holding) = match margin {
            Some((margin, true)) => (Some(margin), Some(margin)),
            Some((margin, false)) => (Some(margin), holds.then_some(found)),
            None => ((!is_as_written).then_some(found), holds.then_some(found)),
        };
        Achieved { unrefuted, holding, narrows }
    };
    match row.answer.as_ref()? {
        Answer::Bound(bound) => {
            let found = if in_time { bound.nanoseconds.flatten() } else { bound.interval }?;
            let written = if in_time { bound.written_nanoseconds } else { Some(bound.written) };
            let is_as_written = written.is_none_or(|written| written == found);
            Some(vec![one(found, is_as_written, bound.margin.as_ref(), bound.narrows)])
        }
        Answer::Point(point) => {
            let found = if in_time { point.nanoseconds.as_ref()? } else { &point.intervals };
            let nth = |(index, &found): (usize, &Pair)| {
                let is_as_written = point.evidence.get(index).is_none_or(Option::is_none);
                let margin = point.margins.get(index).and_then(Option::as_ref);
                one(found, is_as_written, margin, point.narrows.get(index) == Some(&true))
            };
            Some(found.iter().enumerate().map(nth).collect())
        }
    }
}
