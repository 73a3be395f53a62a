//! Asked against achieved.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::explain::Explanation;
use crate::timing::Phase;
use crate::verdict::Outcome;

/// The ends of an interval, of which the upper may be infinite. They count steps, or on a timed log ticks, or
/// nanoseconds if it has no tick.
pub type Pair = (u64, Option<u64>);

/// A model's constants with their values.
pub type Constants = IndexMap<String, String>;

/// The answer about one requirement.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The requirement's identifier, if it comes from a file.
    pub id: Option<String>,
    /// What it says there.
    pub text: Option<String>,
    /// In a sweep, the instance.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub constants: Constants,
    /// How it came out.
    pub outcome: Outcome,
    /// Whether it may hold for an empty reason.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    /// What else people should know.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The amounts as people are shown them.
    pub words: Option<Words>,
    /// The bounds, unless it was judged as written.
    #[serde(flatten)]
    pub answer: Option<Answer>,
}

impl Row {
    /// The answer, if it is about one bound.
    pub fn bound(&self) -> Option<&Bound> {
        if let Some(Answer::Bound(bound)) = &self.answer { Some(bound) } else { None }
    }

    /// The answer, if it is about several.
    pub fn point(&self) -> Option<&Point> {
        if let Some(Answer::Point(point)) = &self.answer { Some(point) } else { None }
    }

    /// The formula that holds.
    pub fn formula(&self) -> Option<&str> {
        match self.answer.as_ref()? {
            Answer::Bound(bound) => bound.formula.as_deref(),
            Answer::Point(point) => Some(&point.formula),
        }
    }

    /// Its words where nothing beside them says that a margin is only unrefuted.
    pub(crate) fn in_cells(&self) -> Words {
        let words = self.in_words();
        if !self.has_open_margin() {
            return words;
        }
        Words {
            achieved: words.achieved.map(|bound| format!("{bound} or weaker")),
            slack: words.slack.map(|slack| format!("at most {slack}")),
            ..words
        }
    }

    pub(crate) fn has_open_margin(&self) -> bool {
        self.bound().and_then(|bound| bound.margin.as_ref()).is_some_and(|margin| !margin.holds)
    }

    /// A row that has no words of its own is told by its numbers.
    pub(crate) fn in_words(&self) -> Words {
        let spelt = |(lower, upper): Pair| match upper {
            Some(upper) => format!("[{lower},{upper}]"),
            None => format!("[{lower},inf]"),
        };
        self.words.clone().unwrap_or_else(|| match &self.answer {
            Some(Answer::Bound(bound)) => Words {
                asked: Some(spelt(bound.written)),
                achieved: bound.margin.as_ref().map(|margin| margin.interval).or(bound.interval).map(spelt),
                slack: bound.margin.as_ref().and_then(|margin| margin.slack).map(|slack| slack.to_string()),
                refuted: bound.refutes.map(spelt),
                ..Words::default()
            },
            Some(Answer::Point(point)) => {
                let achieved = Vec::from_iter(point.intervals.iter().copied().map(spelt));
                Words { achieved: Some(achieved.join(", ")), ..Words::default() }
            }
            None => Words::default(),
        })
    }
}

/// A row's amounts for people, with their times where those are known.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Words {
    /// The bound's name, or else its place in the formula.
    pub bound: Option<String>,
    /// As it is written.
    pub asked: Option<String>,
    /// The strongest that holds, or is not refuted.
    pub achieved: Option<String>,
    /// What there is to spare.
    pub slack: Option<String>,
    /// The weakest that is refuted.
    pub refuted: Option<String>,
    /// Of several bounds, how far each could be tightened alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alone: Option<String>,
}

/// The bounds that were found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Answer {
    /// One was moved.
    Bound(Box<Bound>),
    /// Several were traded off.
    Point(Point),
}

/// The strongest value of one bound.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bound {
    /// The interval that holds or is not refuted, if there is one.
    pub interval: Option<Pair>,
    /// The interval as it is written.
    pub written: Pair,
    /// Whether a narrower interval is the weaker, as for `G`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub narrows: bool,
    /// Whether it is the best case: an interval then holds if some run meets it, and the witness is that run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub best_case: bool,
    /// The operator's place in the formula.
    pub path: String,
    /// The formula with `interval`.
    pub formula: Option<String>,
    /// What each question to the checker showed.
    pub rounds: Vec<String>,
    /// Whether the bound is a time, and no count of steps.
    #[serde(default)]
    pub timed: bool,
    /// `interval` in nanoseconds, if a tick or the log says how long it is.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "serde_with::rust::double_option")]
    pub nanoseconds: Option<Option<Pair>>,
    /// `written` likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written_nanoseconds: Option<Pair>,
    /// The bound's value in `written`, if that is finite.
    pub written_value: Option<u64>,
    /// Its value in `interval` likewise.
    pub value: Option<u64>,
    /// Its name, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<NamedBound>,
    /// Why the outcome is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Where the outcome is unknown, the strongest interval that was shown to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proved: Option<Pair>,
    /// The weakest interval that the explanation's run refutes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refutes: Option<Pair>,
    /// Where that interval fails, and what `interval` leaves open.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// Where the time goes in the longest wait of a model, largest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<Phase>,
    /// What a log shows with `interval`, if it forced nothing or left something open.
    #[serde(skip)]
    pub as_achieved: Option<Explanation>,
    /// How far the bound could be tightened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<Margin>,
    /// Why that is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_margin: Option<String>,
}

/// A bound such as the `n` of `F[0,n]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedBound {
    /// Its name.
    pub name: String,
    /// The value that it was given.
    pub written: Option<u64>,
    /// The strongest that holds.
    pub value: Option<u64>,
}

/// The strongest bound of a requirement that holds as written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Margin {
    /// Its interval.
    pub interval: Pair,
    /// Its value, if that is finite.
    pub value: Option<u64>,
    /// How far it is from what was written, if that is finite.
    pub slack: Option<u64>,
    /// Whether it holds, and is not merely unrefuted.
    pub holds: bool,
    /// `interval` in nanoseconds, if a tick or the log says how long it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nanoseconds: Option<Pair>,
    /// Where the next stronger bound fails.
    #[serde(flatten)]
    pub explanation: Explanation,
}

/// The minimal joint weakenings of several bounds.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Front {
    /// The bounds.
    pub bounds: Vec<TradedBound>,
    /// A row for each weakening.
    pub points: Vec<Row>,
    /// Whether there are no others.
    pub complete: bool,
    /// Why there may be.
    pub reason: Option<String>,
    /// On a timed log, points within so many nanoseconds of another are left out.
    pub resolution: Option<u64>,
}

/// One of the bounds of a [`Front`].
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TradedBound {
    /// Its name, or else its operator and path.
    pub name: String,
    /// Its place in the formula.
    pub path: String,
    /// As it is written.
    pub written: Pair,
    /// That in nanoseconds, if a tick or the log says how long it is.
    pub nanoseconds: Option<Pair>,
}

/// Bounds of which none can be tightened without loosening another.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The interval of each.
    pub intervals: Vec<Pair>,
    /// Those in nanoseconds, if a tick or the log says how long they are.
    pub nanoseconds: Option<Vec<Pair>>,
    /// The value of each, where that is finite.
    pub values: Vec<Option<u64>>,
    /// Whether a narrower interval is the weaker, for each.
    #[serde(default)]
    pub narrows: Vec<bool>,
    /// The formula with them.
    pub formula: String,
    /// Why each cannot be tightened, unless it is as written.
    pub evidence: Vec<Option<Refutation>>,
    /// If margins were asked for, that of each bound which is as written, while the others stay as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub margins: Vec<Option<Margin>>,
}

/// A formula, and the run that refutes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refutation {
    /// The formula.
    pub refutes: String,
    /// Where it fails.
    #[serde(flatten)]
    pub explanation: Explanation,
}
