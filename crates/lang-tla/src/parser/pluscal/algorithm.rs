//! An algorithm, as what its translation must say.

use std::collections::BTreeSet;

use super::phrase::{Phrase, Word};

#[derive(Debug, Default)]
pub(super) struct Algorithm {
    /// The `define` block.
    pub(super) definitions: Phrase,
    /// The variables' names and first values, in order.
    pub(super) declarations: Vec<Phrase>,
    /// The words that a call or a return may bring in: procedures' variables and first values, and identifiers.
    pub(super) in_frames: BTreeSet<String>,
    pub(super) processes: Vec<Process>,
    pub(super) actions: Vec<Action>,
    /// Whether it is a `--fair algorithm`.
    pub(super) is_fair: bool,
}

#[derive(Debug)]
pub(super) struct Process {
    pub(super) name: Word,
    /// The set of its identifiers.
    pub(super) identities: Phrase,
    /// `WF_` or `SF_`.
    pub(super) fairness: Option<&'static str>,
}

/// The step that starts at a label.
#[derive(Debug)]
pub(super) struct Action {
    /// The label, or the first word of a body that has none.
    pub(super) label: Word,
    /// Its statements, in order and in the translator's words.
    pub(super) phrases: Vec<Phrase>,
    /// The labels at which it can end.
    pub(super) targets: BTreeSet<String>,
    /// Whether it calls or returns, for which the translator writes much that the algorithm does not show.
    pub(super) uses_stack: bool,
    /// Whether the label has `:+` or `:-`.
    pub(super) is_marked: bool,
    /// Whether it is marked within a fair process.
    pub(super) has_own_fairness: bool,
}

impl Action {
    pub(super) fn new(label: Word) -> Self {
        Self {
            label,
            phrases: Vec::new(),
            targets: BTreeSet::new(),
            uses_stack: false,
            is_marked: false,
            has_own_fairness: false,
        }
    }
}
