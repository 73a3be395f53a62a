//! Where the time of a wait goes, and which value of a constant would save enough of it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use crate::witness::listed;

/// A part of the worst wait that is spent on one thing.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Phase {
    /// The step of the run at which it starts.
    pub start: u64,
    /// How long it lasts, in the bound's unit.
    pub length: u64,
    /// The same in nanoseconds, if there is a tick.
    pub nanoseconds: Option<u64>,
    /// The variables that keep one value in it.
    pub state: Map<String, Value>,
    /// The timer that ends it.
    pub timer: Option<Timer>,
}

/// A timer that runs throughout a [`Phase`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timer {
    /// The variable.
    pub name: String,
    /// Its value when the phase starts.
    pub from: i64,
    /// The value at which it ends the phase.
    pub to: i64,
    /// The model's constants that set how long it runs, with their values. Several mean that it is one of them.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub constants: IndexMap<String, i64>,
}

/// The value of a constant nearest to its present one with which the requirements hold as they are written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VariedConstant {
    /// Its name.
    pub name: String,
    /// Its present value.
    pub present: i64,
    /// The nearest value that was checked and holds.
    pub value: Option<i64>,
    /// How sure it is that none nearer does.
    pub certainty: Certainty,
    /// The values that were checked, in order.
    pub tried: Vec<i64>,
}

/// How sure it is that a requirement holds with no nearer value of a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// Every nearer value was checked.
    Exhaustive,
    /// The bound moved one way with the constant over the values that were checked.
    IfMonotone,
    /// It did not, so a nearer value may exist.
    NotMonotone,
    /// A check did not finish, so a nearer value may exist.
    Unfinished,
}

impl Phase {
    /// Its length, the state that it waits in, and what ends it.
    pub(crate) fn cells(&self) -> [String; 3] {
        let time = self.nanoseconds.map(|time| format!(" ({:?})", std::time::Duration::from_nanos(time)));
        let end = self.timer.as_ref().map(|Timer { name, from, to, constants }| {
            let constants = Vec::from_iter(constants.iter().map(|(name, value)| format!("{name} = {value}")));
            let set_by =
                if constants.is_empty() { String::new() } else { format!(" ({})", constants.join(" or ")) };
            format!("{name} runs from {from} to {to}{set_by}")
        });
        [format!("{}{}", self.length, time.unwrap_or_default()), listed(&self.state), end.unwrap_or_default()]
    }
}

impl VariedConstant {
    pub(crate) fn sentence(&self) -> String {
        let Self { name, present, value, certainty, tried } = self;
        let Some(value) = value else {
            let (least, greatest) = (tried.first().unwrap_or(present), tried.last().unwrap_or(present));
            let unfinished =
                if *certainty == Certainty::Unfinished { ", and a check did not finish" } else { "" };
            return format!(
                "It holds as written with none of the {} values of {name} that were tried, from {least} to \
                 {greatest}{unfinished}. Another value may exist.",
                tried.len()
            );
        };
        if value == present {
            return format!("It holds as written with {name} = {present}, which is its present value.");
        }
        let nearer = match certainty {
            Certainty::Exhaustive => "No nearer value does.",
            Certainty::IfMonotone => {
                "No nearer value does if the bound moves one way with it, as it did at all that were tried."
            }
            Certainty::NotMonotone => "The bound does not move one way with it, so a nearer value may exist.",
            Certainty::Unfinished => "A check did not finish, so a nearer value may exist.",
        };
        format!(
            "It holds as written with {name} = {value} in place of {present}, which was checked. {nearer}"
        )
    }
}
