//! What a page shows besides the JSON. Noting an exhibit is cheap: the work waits until a page is written.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use certes_assurance::{Case, Profile};
use certes_lasso::mtl::{Atom, Context, Formula, Interval};

use crate::report::Report;
use crate::subject::Run;

#[derive(Default)]
pub(crate) struct Exhibits {
    /// By the position of their claim, as are the sequents.
    pub(super) runs: HashMap<usize, ShownRun>,
    pub(super) sequents: HashMap<usize, Box<dyn Fn() -> Sequent>>,
    /// The case as it was judged, which knows how fresh its evidence is.
    pub(crate) judged: Option<(Case, Profile)>,
    /// Files that were read and that no claim names.
    pub(crate) inputs: Vec<PathBuf>,
}

pub(super) struct ShownRun {
    pub(super) run: Rc<Run>,
    /// As it is written.
    pub(super) formula: Formula<Atom>,
    pub(super) moved: Option<Moved>,
}

/// A bound that a run decides.
pub(crate) struct Moved {
    pub(crate) context: Context<Atom>,
    pub(crate) achieved: Option<Interval>,
    /// The weakest interval that the run refutes.
    pub(crate) refuted: Interval,
}

pub(crate) struct Sequent {
    pub(crate) facts: Vec<Fact>,
    pub(crate) goal: String,
}

pub(crate) struct Fact {
    pub(crate) text: String,
    pub(crate) origin: String,
    /// Whether the proof needed it, if there is a proof.
    pub(crate) is_used: Option<bool>,
}

impl Report {
    /// Shows a run beside the latest claim.
    pub(crate) fn show_run(&mut self, run: &Rc<Run>, formula: &Formula<Atom>, moved: Option<Moved>) {
        let shown = ShownRun { run: run.clone(), formula: formula.clone(), moved };
        self.exhibits.runs.insert(self.claims.len().saturating_sub(1), shown);
    }

    /// Shows a sequent beside the latest claim.
    pub(crate) fn show_sequent(&mut self, sequent: impl Fn() -> Sequent + 'static) {
        self.exhibits.sequents.insert(self.claims.len().saturating_sub(1), Box::new(sequent));
    }
}

impl fmt::Debug for Exhibits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exhibits").finish_non_exhaustive()
    }
}
