//! Whether a recorded run is one that a model allows.

use certes_base::{Budget, Progress};
use certes_lasso::Reason;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::graph::{NONE, number};
use crate::verdict::{Halt, or_stopped};
use crate::{CheckError, Model, Run, Sink};

type RunOf<M> = Run<<M as Model>::State, <M as Model>::Label>;
type ErrorOf<M> = CheckError<RunOf<M>, <M as Model>::Error>;
type HaltOf<M> = Halt<RunOf<M>, <M as Model>::Error>;

/// What following a log through a model found. `R` is the type of runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conformance<R> {
    /// This run of the model fits the whole log.
    Conforms(R),
    /// No run of the model fits the log up to and including this row.
    Departs {
        /// The row, counted from 0.
        row: usize,
        /// A run that fits the rows before it.
        run: R,
    },
    /// The search did not finish.
    Unknown(Reason),
}

impl<R> Conformance<R> {
    /// The same result over another type of run.
    pub fn map<T>(self, map: impl FnOnce(R) -> T) -> Conformance<T> {
        match self {
            Self::Conforms(run) => Conformance::Conforms(map(run)),
            Self::Departs { row, run } => Conformance::Departs { row, run: map(run) },
            Self::Unknown(reason) => Conformance::Unknown(reason),
        }
    }
}

/// Follows a log through a [`Model`]. The log's rows may show only part of each state.
///
/// The first row is an initial state, and each later row is one step on. Where the model
/// [stutters](Model::stutters) a row may also be no step on. [`Model::admits`] and merging are set aside,
/// since they bound a search and are not part of the machine.
#[derive(Debug)]
pub struct Follower<'a, M> {
    model: &'a M,
    hidden_steps: bool,
}

/// For each pair of a row and a state that fits it, the pair before and the step between them.
type Reached<M> = IndexMap<(usize, <M as Model>::State), (u32, Option<<M as Model>::Label>), FxBuildHasher>;

impl<'a, M: Model> Follower<'a, M> {
    /// A follower that expects a row for every step.
    pub fn new(model: &'a M) -> Self {
        Self { model, hidden_steps: false }
    }

    /// Also allows steps with no row of their own, as long as the state still fits the latest row.
    #[must_use]
    pub fn with_hidden_steps(self) -> Self {
        Self { hidden_steps: true, ..self }
    }

    /// Decides whether some run has a state for each of `rows` rows, in order, that `fits` it.
    pub fn follow(
        &self,
        rows: usize,
        fits: impl Fn(usize, &M::State) -> Result<bool, M::Error>,
        budget: &Budget,
    ) -> Result<Conformance<RunOf<M>>, ErrorOf<M>> {
        if rows == 0 {
            return Ok(Conformance::Conforms(Run::empty()));
        }
        match or_stopped(self.search(rows, fits, budget), |reason| Conformance::Unknown(reason.into())) {
            Err(CheckError::Model { error, .. }) if let Some(reason) = self.model.stop_reason(&error) => {
                Ok(Conformance::Unknown(reason.into()))
            }
            found => found,
        }
    }

    /// Always goes on from the furthest row, so a log that conforms is rarely searched in breadth.
    fn search(
        &self,
        rows: usize,
        fits: impl Fn(usize, &M::State) -> Result<bool, M::Error>,
        budget: &Budget,
    ) -> Result<Conformance<RunOf<M>>, HaltOf<M>> {
        let model = self.model;
        let (mut reached, mut open) = (Reached::<M>::default(), std::collections::BinaryHeap::new());
        let (mut initial, mut successors) = (Sink::new(budget), Sink::new(budget));
        model.initial(&mut initial).map_err(|error| CheckError::Model { error, run: Run::empty() })?;
        let mut offers: Vec<_> = initial.take()?.map(|state| (0, state, None)).collect();
        let (mut current, mut furthest, mut heap_bytes) = (NONE, (0, NONE), 0);
        loop {
            for (row, state, label) in offers.drain(..) {
                let pair = (row, state);
                let failure = |error| CheckError::Model { error, run: run_to::<M>(&reached, current) };
                if !reached.contains_key(&pair) && fits(row, &pair.1).map_err(failure)? {
                    let index = number(reached.len())?;
                    heap_bytes += model.heap_bytes(&pair.1);
                    reached.insert(pair, (current, label));
                    if row + 1 == rows {
                        return Ok(Conformance::Conforms(run_to::<M>(&reached, index)));
                    }
                    furthest = if row >= furthest.0 { (row + 1, index) } else { furthest };
                    open.push((row, std::cmp::Reverse(index)));
                }
            }
            let Some((row, std::cmp::Reverse(index))) = open.pop() else {
                return Ok(Conformance::Departs { row: furthest.0, run: run_to::<M>(&reached, furthest.1) });
            };
            let bytes =
                reached.len() * (size_of::<(M::State, M::Label)>() + 56) + heap_bytes + model.shared_bytes();
            budget.check().and(budget.check_states(reached.len() as u64)).and(budget.check_memory(bytes))?;
            budget.report(Progress::new("rows followed", furthest.0 as u64).of(rows as u64));
            current = index;
            let Some(((_, state), _)) = reached.get_index(index as usize) else { continue };
            let failure = |error| CheckError::Model { error, run: run_to::<M>(&reached, index) };
            model.successors(state, &mut successors).map_err(failure)?;
            for (label, next) in successors.take()? {
                offers.extend(self.hidden_steps.then(|| (row, next.clone(), Some(label.clone()))));
                offers.push((row + 1, next, Some(label)));
            }
            if model.stutters() || (offers.is_empty() && model.dead_ends() == crate::DeadEnds::Repeat) {
                offers.push((row + 1, state.clone(), None));
            }
        }
    }
}

fn run_to<M: Model>(reached: &Reached<M>, last: u32) -> RunOf<M> {
    let back = std::iter::successors(reached.get_index(last as usize), |(_, (before, _))| {
        reached.get_index(*before as usize)
    });
    let (mut states, mut labels): (Vec<_>, Vec<_>) =
        back.map(|((_, state), (_, label))| (state.clone(), label.clone())).unzip();
    labels.pop();
    states.reverse();
    labels.reverse();
    Run::new(states, labels, None)
}
