//! Answers each kind of question from one stored graph.

use certes_base::{Budget, StopReason};
use certes_lasso::Counterexample;
use certes_mtl_core::{Context, Direction, Formula, Interval};

use super::ctl::{Backward, Sets};
use super::exits::Extended;
use super::extreme::Extreme;
use super::letters::Labelled;
use super::product::{Lasso, Product};
use super::search::{Search, Settings};
use super::{ErrorOf, HaltOf, RunOf, replay};
use crate::engine::Engine;
use crate::tableau::{Gates, Mode, is_measurable, measured_hole};
use crate::verdict::or_stopped;
use crate::{CheckError, Ctl, Model, Property, Stats, Verdict};

pub(crate) struct Explicit<M: Model> {
    pub(crate) model: M,
    pub(super) settings: Settings,
    pub(super) keeps_steps: bool,
    /// The most states that a search has told apart by fingerprint.
    pub(super) fingerprinted: Option<usize>,
    stats: Stats,
    stored: Option<Stored<M>>,
}

/// The graph that temporal questions share, and what they have worked out about it.
struct Stored<M: Model> {
    labelled: Labelled<M>,
    /// Why the graph is only part of the model's. A violation in it is real, but none proves nothing.
    stopped: Option<StopReason>,
    backward: Option<Backward>,
    /// The last measured hole, which serves every round of a weakening.
    measured: Option<(Context<M::Atom>, Extreme)>,
}

impl<M: Model> Explicit<M> {
    /// `allowance` limits the work of generating states, to try whether a model is small.
    pub(crate) fn new(model: M, allowance: u64) -> Self {
        let settings = Settings { allowance, stops_at_first: false, fingerprints: false };
        Self {
            model,
            settings,
            keeps_steps: false,
            fingerprinted: None,
            stats: Stats::default(),
            stored: None,
        }
    }

    fn search(
        &mut self,
        properties: &[&Property<M::Atom>],
        keeps_steps: bool,
        budget: &Budget,
    ) -> Result<Vec<Verdict<RunOf<M>>>, ErrorOf<M>> {
        self.stored.take_if(|_| keeps_steps);
        let searched = Search::new(&self.model, properties, keeps_steps, self.settings, budget).run()?;
        if self.settings.fingerprints && !keeps_steps {
            self.fingerprinted = self.fingerprinted.max(Some(searched.space.states.len()));
        }
        if !self.stats.is_complete {
            self.stats = searched.space.stats();
        }
        if keeps_steps && (searched.space.is_complete || searched.stopped.is_some()) {
            let mut labelled = Labelled::new(searched.space);
            if self.model.has_clock() {
                self.stats.time_can_stop |=
                    or_stopped(labelled.time_can_stop(&self.model, budget), |_| false)?;
            }
            self.stored =
                Some(Stored { labelled, stopped: searched.stopped, backward: None, measured: None });
        }
        Ok(searched.verdicts)
    }

    /// Whether a search under this budget could store more than is stored.
    fn needs_search(&self, budget: &Budget) -> bool {
        self.stored.as_ref().is_none_or(|stored| match stored.stopped {
            None => false,
            Some(StopReason::States(limit)) => {
                self.settings.allowance == u64::MAX && budget.states().is_none_or(|new| new > limit)
            }
            Some(StopReason::Memory(limit)) => budget.memory().is_none_or(|new| new > limit),
            Some(_) => budget.check().is_ok(),
        })
    }

    fn stored(&mut self, budget: &Budget) -> Result<(&M, &mut Stored<M>), HaltOf<M>> {
        if self.needs_search(budget) {
            self.search(&[], true, budget)?;
        }
        Ok((&self.model, self.stored.as_mut().ok_or(StopReason::Cancelled)?))
    }
}

fn lost<M: Model>() -> HaltOf<M> {
    CheckError::Replay("its cycle was found but could not be followed".into()).into()
}

impl<M: Model> Stored<M> {
    fn complete(&self) -> Result<(), StopReason> {
        self.stopped.map_or(Ok(()), Err)
    }

    fn product(&mut self, model: &M, gates: &Gates<M::Atom>, budget: &Budget) -> Result<Product, HaltOf<M>> {
        let mut letters = self.labelled.letters(model, gates.atoms.iter().cloned().collect(), budget)?;
        let space = &self.labelled.space;
        Extended(space).add_letters(model, &gates.atoms, &mut letters, budget)?;
        let held = space.bytes() + model.shared_bytes() + 4 * letters.of_edge.len();
        Ok(Product::new(&Extended(space), &letters, gates, held, budget)?)
    }

    fn extreme(
        &mut self,
        model: &M,
        context: &Context<M::Atom>,
        budget: &Budget,
    ) -> Result<&Extreme, HaltOf<M>> {
        let shape = |context: &Context<M::Atom>| {
            let any_width = context.interval().with_upper(None).unwrap_or(Interval::ALL);
            (context.fill(any_width), context.hole().index())
        };
        let measured = match self.measured.take().filter(|(known, _)| shape(known) == shape(context)) {
            Some(measured) => measured,
            None => {
                let product = self.product(
                    model,
                    &Gates::around_in(context, Mode::Measured, model.has_clock()),
                    budget,
                )?;
                (
                    context.clone(),
                    Extreme::find(&product, context.direction(), budget)?.ok_or_else(lost::<M>)?,
                )
            }
        };
        Ok(&self.measured.insert(measured).1)
    }

    fn violation(
        &mut self,
        model: &M,
        formula: &Formula<M::Atom>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Result<Option<Lasso>, HaltOf<M>> {
        let found = if let Some(context) = measured_hole(formula, hole) {
            self.extreme(model, &context, budget)?.violating(
                context.direction(),
                context.interval().width(),
                budget,
            )?
        } else {
            self.counted_violation(model, formula, |_| true, budget)?
        };
        if found.is_none() {
            self.complete()?;
        }
        Ok(found)
    }

    /// A violation whose way to its loop takes only `allowed` edges, with every interval counted.
    fn counted_violation(
        &mut self,
        model: &M,
        formula: &Formula<M::Atom>,
        allowed: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Option<Lasso>, HaltOf<M>> {
        let product = self.product(model, &Gates::violating_in(formula, model.has_clock()), budget)?;
        let accepting = product.accepting_edges(budget)?;
        let walk = product.approach(&accepting, |edge| allowed(product.step(edge)));
        walk.map(|walk| product.close(walk, &accepting).ok_or_else(lost::<M>)).transpose()
    }

    /// A violation that takes no exit.
    fn infinite_violation(
        &mut self,
        model: &M,
        formula: &Formula<M::Atom>,
        budget: &Budget,
    ) -> Result<Option<Lasso>, HaltOf<M>> {
        let stored = self.labelled.space.graph.targets.len();
        let found = self.violation(model, formula, None, budget)?;
        if found.iter().flat_map(|lasso| &lasso.edges).all(|&edge| edge < stored) {
            return Ok(found);
        }
        let found = self.counted_violation(model, formula, |edge| edge < stored, budget)?;
        if found.is_none() {
            self.complete()?;
        }
        Ok(found)
    }

    fn sets<'a>(&'a mut self, model: &'a M, budget: &'a Budget) -> Result<Sets<'a, M>, HaltOf<M>> {
        self.complete()?;
        let backward = match self.backward.take() {
            Some(backward) => backward,
            None => Backward::new(model, &mut self.labelled, budget)?,
        };
        Ok(Sets { model, labelled: &mut self.labelled, backward: self.backward.insert(backward), budget })
    }
}

impl<M: Model> Engine<M::Atom> for Explicit<M> {
    type Run = RunOf<M>;
    type Error = M::Error;

    fn safety(
        &mut self,
        properties: &[&Property<M::Atom>],
        temporal_next: bool,
        budget: &Budget,
    ) -> Result<Vec<Verdict<RunOf<M>>>, ErrorOf<M>> {
        if properties.is_empty() && (temporal_next || self.stats.is_complete) {
            return Ok(Vec::new());
        }
        self.search(properties, (temporal_next || self.keeps_steps) && self.needs_search(budget), budget)
    }

    fn violation(
        &mut self,
        formula: &Formula<M::Atom>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Result<Option<Counterexample<M::Atom, RunOf<M>>>, HaltOf<M>> {
        let (model, stored) = self.stored(budget)?;
        let Some(lasso) = stored.violation(model, formula, hole, budget)? else { return Ok(None) };
        let (trace, run) =
            replay::violation(model, Extended(&stored.labelled.space).run(model, &lasso), formula)?;
        let leaves_the_search = run.loop_start().is_none();
        let counterexample = Counterexample::new(trace, run);
        Ok(Some(if leaves_the_search { counterexample.cut_short() } else { counterexample }))
    }

    fn infinite_violation(
        &mut self,
        formula: &Formula<M::Atom>,
        budget: &Budget,
    ) -> Result<Option<RunOf<M>>, HaltOf<M>> {
        let (model, stored) = self.stored(budget)?;
        let Some(lasso) = stored.infinite_violation(model, formula, budget)? else { return Ok(None) };
        Ok(Some(replay::violation(model, Extended(&stored.labelled.space).run(model, &lasso), formula)?.1))
    }

    fn satisfies(&mut self, formula: &Ctl<M::Atom>, budget: &Budget) -> Result<bool, HaltOf<M>> {
        let (model, stored) = self.stored(budget)?;
        let mut sets = stored.sets(model, budget)?;
        let satisfying = formula.evaluate(&mut sets)?;
        Ok((0..sets.labelled.space.initial).all(|state| satisfying[state] || !sets.backward.fair[state]))
    }

    fn finite_bound_exists(
        &mut self,
        context: &Context<M::Atom>,
        budget: &Budget,
    ) -> Result<bool, HaltOf<M>> {
        debug_assert_eq!(context.direction(), Direction::Extend);
        let (model, stored) = self.stored(budget)?;
        stored.complete()?;
        if is_measurable(context) {
            return Ok(matches!(
                stored.extreme(model, context, budget)?,
                Extreme::None | Extreme::Scoring(..)
            ));
        }
        Ok(!stored
            .product(model, &Gates::around(context, Mode::Coloured), budget)?
            .has_pumpable_run(budget)?)
    }

    fn has_finite_bound(
        &mut self,
        context: &Context<M::Atom>,
        budget: &Budget,
    ) -> Result<Option<bool>, ErrorOf<M>> {
        // Colouring takes it that going round any cycle takes time.
        if self.model.has_clock() && !is_measurable(context) {
            return Ok(None);
        }
        or_stopped(self.finite_bound_exists(context, budget).map(Some), |_| None)
    }

    fn has_fair_run(&mut self, budget: &Budget) -> Result<bool, HaltOf<M>> {
        let (model, stored) = self.stored(budget)?;
        Ok(!stored.sets(model, budget)?.backward.fair.is_clear())
    }

    fn stats(&self) -> Stats {
        self.stats.clone()
    }
}
