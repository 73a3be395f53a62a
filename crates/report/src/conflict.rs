//! Requirements that cannot be met together.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::bounds::Pair;
use crate::verdict::Outcome;

/// Requirements that no run meets, or none on which a trigger fires.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Conflict {
    /// Their identifiers.
    pub requirements: Vec<String>,
    /// Whether each was shown to have a part in it.
    pub minimal: bool,
    /// One for each of their bounds.
    pub repairs: Vec<Repair>,
}

/// The least change to one bound that ends a [`Conflict`].
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// The requirement's identifier.
    pub requirement: String,
    /// The bound's name, or else its operator and path.
    pub bound: String,
    /// `weakened`, `impossible` if no change to it is enough, or `unknown`.
    pub outcome: Outcome,
    /// The interval as it is written.
    pub written: Pair,
    /// The interval that ends the conflict. If the outcome is unknown, a smaller change may too.
    pub interval: Option<Pair>,
    /// The change as people are shown it.
    pub change: Option<String>,
}

impl Repair {
    /// It in words.
    pub fn sentence(&self) -> String {
        let Self { requirement, bound, .. } = self;
        match (&self.change, self.outcome) {
            (Some(change), Outcome::Unknown) => {
                format!("{requirement}: {change} would end it, and perhaps less")
            }
            (Some(change), _) => format!("{requirement}: {change} would end it"),
            (None, Outcome::Impossible) => format!("{requirement}: no change to {bound} alone would end it"),
            (None, _) => format!("{requirement}: it is not known whether a change to {bound} would end it"),
        }
    }
}
