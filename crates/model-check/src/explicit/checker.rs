use std::fmt;

use certes_base::Budget;
use certes_lasso::Answer;
use certes_mtl_core::{Context, Formula};

use super::Explicit;
use crate::checker_api::checker_api;
use crate::engine::Engine;
use crate::{CheckError, Model, Property, Run, Stats, Vacuity, Verdict};

/// Checks a [`Model`] by visiting every reachable state. The crate's first example uses one.
///
/// States are compared exactly, and counterexamples to invariants and deadlock are shortest. The search
/// uses as many threads as its [`Budget`] has jobs, and gives the same results for any number.
pub struct Checker<M: Model> {
    engine: Explicit<M>,
}

impl<M: Model> Checker<M> {
    /// A checker that has explored nothing yet.
    pub fn new(model: M) -> Self {
        Self { engine: Explicit::new(model, u64::MAX) }
    }

    /// Ends a search at the first invariant or deadlock property that fails, which suits models with no
    /// end of states. The search's other properties are then unknown.
    #[must_use]
    pub fn with_early_stop(mut self) -> Self {
        self.engine.settings.stops_at_first = true;
        self
    }

    /// Has the first search keep its steps, so that CTL or MTL can be asked later with no second search.
    #[must_use]
    pub fn with_steps_kept(mut self) -> Self {
        self.engine.keeps_steps = true;
        self
    }

    /// Keeps 64 bits for each explored state in place of the state, unless CTL or MTL is asked.
    ///
    /// Two states that share a fingerprint hide one another, so "holds" is then only very likely: see
    /// [`collision_odds`](Self::collision_odds). Counterexamples are still replayed.
    #[must_use]
    pub fn with_fingerprints(mut self) -> Self {
        self.engine.settings.fingerprints = true;
        self
    }

    /// If a search used fingerprints, a bound on the chance that two of its states shared one.
    pub fn collision_odds(&self) -> Option<f64> {
        self.engine.fingerprinted.map(|states| (states as f64).powi(2) / 2_f64.powi(65))
    }

    /// The model.
    pub fn model(&self) -> &M {
        &self.engine.model
    }
}

checker_api!(Checker<M>, [M: Model], M::Atom, Run<M::State, M::Label>, M::Error);

impl<M: Model> fmt::Debug for Checker<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
