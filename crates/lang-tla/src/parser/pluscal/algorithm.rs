//! An algorithm, as what its translation must say.

use std::collections::BTreeSet;
use std::ops::Range;

use super::phrase::{Phrase, Word};

#[derive(Debug, Default)]
pub(super) struct Algorithm {
    /// The `define` block.
    pub(super) definitions: Phrase,
    /// The variables' names and first values, in order.
    pub(super) declarations: Vec<Phrase>,
    /// The words that a call or a return may bring in: procedures' variables and first values, and identifiers.
    pub(super) in_frames: BTreeSet<String>,
    pub(super) procedures: Vec<Body>,
    pub(super) processes: Vec<Process>,
    pub(super) actions: Vec<Action>,
    /// Whether it is a `--fair algorithm`.
    pub(super) is_fair: bool,
}

/// The statements of a procedure or a process.
#[derive(Debug)]
pub(super) struct Body {
    pub(super) name: Word,
    /// Positions among the algorithm's actions.
    pub(super) actions: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Process {
    pub(super) body: Body,
    /// The set of its identifiers.
    pub(super) identities: Phrase,
    pub(super) fairness: Option<Strength>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Strength {
    Weak,
    Strong,
}

/// The sign after a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Plus,
    Minus,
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
    pub(super) mark: Option<Mark>,
}

impl Action {
    pub(super) fn new(label: Word) -> Self {
        Self { label, phrases: Vec::new(), targets: BTreeSet::new(), uses_stack: false, mark: None }
    }
}
