//! Breadth-first search, which checks invariants and deadlock as it goes.

use certes_base::{Budget, Progress, StopReason};

use super::space::Space;
use super::{ErrorOf, HaltOf, RunOf, replay};
use crate::graph::NONE;
use crate::verdict::or_stopped;
use crate::{CheckError, DeadEnds, Model, Property, Run, Sink, Step, Vacuity, Verdict};

pub(super) struct Search<'a, M: Model> {
    model: &'a M,
    space: Space<M>,
    keeps_steps: bool,
    watches: Vec<Watch<'a, M>>,
}

/// What the search has seen of one property.
struct Watch<'a, M: Model> {
    /// `None` for deadlock.
    invariant: Option<&'a M::Atom>,
    /// Cleared once it fires.
    trigger: Option<&'a M::Atom>,
    violation: Option<RunOf<M>>,
}

pub(super) struct Searched<M: Model> {
    pub(super) space: Space<M>,
    pub(super) stopped: Option<StopReason>,
    pub(super) verdicts: Vec<Verdict<RunOf<M>>>,
}

impl<'a, M: Model> Search<'a, M> {
    pub(super) fn new(model: &'a M, properties: &[&'a Property<M::Atom>], keeps_steps: bool) -> Self {
        let watch = |property: &&'a Property<M::Atom>| {
            let (invariant, trigger) = property.invariant().unzip();
            Watch { invariant, trigger: trigger.flatten(), violation: None }
        };
        Self { model, space: Space::new(), keeps_steps, watches: properties.iter().map(watch).collect() }
    }

    /// `allowance` limits the work of generating states.
    pub(super) fn run(mut self, allowance: u64, budget: &Budget) -> Result<Searched<M>, ErrorOf<M>> {
        let stopped = or_stopped(self.explore(allowance, budget).map(|()| None), Some)?;
        self.space.finish(self.keeps_steps);
        let verdict = |watch: Watch<'_, M>| match (watch.violation, stopped) {
            (Some(run), _) => Verdict::Refuted(Some(run)),
            (None, Some(reason)) => Verdict::Unknown(reason.into()),
            _ if self.space.states.is_empty() => Verdict::Holds(Some(Vacuity::NoInitialState)),
            _ => Verdict::Holds(watch.trigger.map(|_| Vacuity::TriggerNeverFires(0))),
        };
        let verdicts = self.watches.into_iter().map(verdict).collect();
        Ok(Searched { space: self.space, stopped, verdicts })
    }

    fn explore(&mut self, allowance: u64, budget: &Budget) -> Result<(), HaltOf<M>> {
        budget.check()?;
        let mut initial = Sink::with_allowance(budget, allowance);
        self.model.initial(&mut initial).map_err(|error| CheckError::Model { error, run: Run::empty() })?;
        for state in initial.take()? {
            self.reach(state, NONE, budget)?;
        }
        let mut successors = Sink::with_allowance(budget, allowance);
        let mut state = 0;
        while state < self.space.states.len() {
            if !self.keeps_steps
                && !self.watches.is_empty()
                && self.watches.iter().all(|watch| watch.violation.is_some())
            {
                return Ok(());
            }
            if state.is_multiple_of(64) {
                budget.check().and(budget.check_memory(self.space.bytes()))?;
                budget.report(Progress::new("states explored", state as u64));
            }
            self.expand(state, &mut successors, budget)?;
            state += 1;
        }
        self.space.is_complete = true;
        Ok(())
    }

    fn expand(
        &mut self,
        state: usize,
        sink: &mut Sink<(M::Label, M::State)>,
        budget: &Budget,
    ) -> Result<(), HaltOf<M>> {
        let model = self.model;
        model
            .successors(&self.space.states[state], sink)
            .map_err(|error| self.space.failure(model, state, error))?;
        let successors = sink.take()?;
        if successors.len() == 0 {
            self.space.has_dead_end = true;
            for watch in
                self.watches.iter_mut().filter(|watch| watch.invariant.is_none() && watch.violation.is_none())
            {
                watch.violation = Some(replay::finite(model, self.space.run_to(model, state)?)?);
            }
            if model.dead_ends() == DeadEnds::Repeat {
                self.take_step(state, None, state)?;
            }
        }
        for (label, next) in successors {
            let target = self.reach(next, state as u32, budget)?;
            self.take_step(state, Some(label), target)?;
        }
        if self.keeps_steps {
            self.space.graph.close_node()?;
        }
        Ok(())
    }

    fn reach(&mut self, state: M::State, parent: u32, budget: &Budget) -> Result<usize, HaltOf<M>> {
        let (model, space) = (self.model, &mut self.space);
        let (number, is_new) = space.add(model, state, parent, budget)?;
        space.initial += usize::from(is_new && parent == NONE);
        if is_new {
            let holds = |atom| {
                model.holds(atom, &space.states[number]).map_err(|error| space.failure(model, number, error))
            };
            for watch in &mut self.watches {
                watch.observe(model, false, holds, || space.run_to(model, number))?;
            }
        }
        Ok(number)
    }

    fn take_step(&mut self, from: usize, label: Option<M::Label>, to: usize) -> Result<(), HaltOf<M>> {
        let (model, space) = (self.model, &self.space);
        let step = || Step::new(&space.states[from], label.as_ref(), &space.states[to]);
        let holds =
            |atom| model.holds_on_step(atom, step()).map_err(|error| space.failure(model, from, error));
        for watch in &mut self.watches {
            watch.observe(model, true, holds, || {
                let mut run = space.run_to(model, from)?;
                run.states.push(space.states[to].clone());
                run.labels.push(label.clone());
                Ok(run)
            })?;
        }
        if self.keeps_steps {
            self.space.add_step(label, to);
        }
        Ok(())
    }
}

impl<'a, M: Model> Watch<'a, M> {
    /// Looks at one state or, if `is_step`, at one step.
    #[inline]
    fn observe(
        &mut self,
        model: &M,
        is_step: bool,
        holds: impl Fn(&'a M::Atom) -> Result<bool, HaltOf<M>>,
        run_here: impl FnOnce() -> Result<RunOf<M>, HaltOf<M>>,
    ) -> Result<(), HaltOf<M>> {
        let applies = |atom: &&M::Atom| self.violation.is_none() && model.is_about_steps(atom) == is_step;
        let (invariant, trigger) = (self.invariant.filter(applies), self.trigger.filter(applies));
        if invariant.map(&holds).transpose()? == Some(false) {
            self.violation = Some(replay::finite(model, run_here()?)?);
        } else if trigger.map(&holds).transpose()? == Some(true) {
            self.trigger = None;
        }
        Ok(())
    }
}
