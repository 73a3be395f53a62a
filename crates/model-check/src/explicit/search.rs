//! Breadth-first search, which checks invariants and deadlock as it goes.
//!
//! It works through its queue a window at a time. Threads expand the window's states; one thread numbers
//! the new ones in the order that it would have met them alone; threads inspect those; and what they all
//! saw is then acted on in that order too. So no result depends on the number of threads.

use std::sync::{Mutex, PoisonError};

use certes_base::{Budget, Progress, StopReason};
use certes_lasso::Reason;

use super::expand::{Block, Event, EventKind, Expander, Lookout, Moment};
use super::space::Space;
use super::store::Store;
use super::workers::in_blocks;
use super::{ErrorOf, HaltOf, RunOf, replay};
use crate::graph::NONE;
use crate::verdict::or_stopped;
use crate::{CheckError, Merging, Model, Property, Run, Sink, Vacuity, Verdict};

/// A window is sized to yield about this many successors that may be new.
const CANDIDATES_PER_WINDOW: usize = 1 << 15;
const FIRST_WINDOW: usize = 16;
const LARGEST_WINDOW: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Settings {
    /// Limits the work of generating states.
    pub(super) allowance: u64,
    pub(super) stops_at_first: bool,
    pub(super) fingerprints: bool,
}

pub(super) struct Search<'a, M: Model> {
    model: &'a M,
    space: Space<M>,
    keeps_steps: bool,
    settings: Settings,
    budget: &'a Budget,
    watches: Vec<Watch<'a, M>>,
    /// What the watches still ask of states, and of steps.
    lookouts: [Vec<Lookout<'a, M::Atom>>; 2],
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
    pub(super) fn new(
        model: &'a M,
        properties: &[&'a Property<M::Atom>],
        keeps_steps: bool,
        settings: Settings,
        budget: &'a Budget,
    ) -> Self {
        let watch = |property: &&'a Property<M::Atom>| {
            let (invariant, trigger) = property.invariant().unzip();
            Watch { invariant, trigger: trigger.flatten(), violation: None }
        };
        let merges =
            model.merging() == Merging::Always || (model.merging() == Merging::ForSafety && !keeps_steps);
        let space = Space::new(Store::new(merges, settings.fingerprints && !keeps_steps));
        let watches = properties.iter().map(watch).collect();
        let mut search =
            Self { model, space, keeps_steps, settings, budget, watches, lookouts: Default::default() };
        search.post_lookouts();
        search
    }

    pub(super) fn run(mut self) -> Result<Searched<M>, ErrorOf<M>> {
        let stopped = or_stopped(self.explore().map(|()| None), Some)?;
        self.space.finish(self.keeps_steps);
        let verdict = |watch: Watch<'_, M>| match (watch.violation, stopped) {
            (Some(run), _) => Verdict::Refuted(Some(run)),
            (None, Some(reason)) => Verdict::Unknown(reason.into()),
            _ if !self.space.is_complete => {
                Verdict::Unknown(Reason::GaveUp("the search ended at another property's violation".into()))
            }
            _ if self.space.initial == 0 => Verdict::Holds(Some(Vacuity::NoInitialState)),
            _ => Verdict::Holds(watch.trigger.map(|_| Vacuity::TriggerNeverFires(0))),
        };
        let verdicts = self.watches.into_iter().map(verdict).collect();
        Ok(Searched { space: self.space, stopped, verdicts })
    }

    fn post_lookouts(&mut self) {
        self.lookouts = Default::default();
        for (property, watch) in
            self.watches.iter().enumerate().filter(|(_, watch)| watch.violation.is_none())
        {
            for (atom, is_trigger) in [(watch.invariant, false), (watch.trigger, true)] {
                if let Some(atom) = atom {
                    let lookouts = &mut self.lookouts[usize::from(self.model.is_about_steps(atom))];
                    lookouts.push(Lookout { atom, property, is_trigger });
                }
            }
        }
    }

    fn expander(&self) -> Expander<'_, M> {
        let [on_states, on_steps] = &self.lookouts;
        let (model, store) = (self.model, &self.space.states);
        Expander { model, store, on_states, on_steps, keeps_steps: self.keeps_steps, budget: self.budget }
    }

    fn is_settled(&self) -> bool {
        let violated = self.watches.iter().filter(|watch| watch.violation.is_some()).count();
        violated > 0
            && (self.settings.stops_at_first || (!self.keeps_steps && violated == self.watches.len()))
    }

    fn explore(&mut self) -> Result<(), HaltOf<M>> {
        let (budget, allowance) = (self.budget, self.settings.allowance);
        budget.check()?;
        let initial = self.expander().initial(&mut Sink::with_allowance(budget, allowance));
        self.absorb(vec![initial])?;
        // An allowance is counted by one sink, and so by one thread.
        let jobs = if allowance == u64::MAX { budget.jobs().get() } else { 1 };
        let sinks = Mutex::new(Vec::new());
        let spare_sinks = || sinks.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut expanded, mut window) = (0, FIRST_WINDOW);
        while !self.is_settled() {
            if expanded == self.space.states.len() {
                self.space.is_complete = true;
                break;
            }
            budget.check_memory(self.space.bytes() + self.model.shared_bytes())?;
            budget.report(Progress::new("states explored", expanded as u64));
            self.space.states.forget_before(self.model, expanded);
            let (states, expander) =
                (expanded..self.space.states.len().min(expanded + window), self.expander());
            let expand = |states| {
                let mut sink = spare_sinks().pop().unwrap_or_else(|| Sink::with_allowance(budget, allowance));
                let block = expander.expand(states, &mut sink);
                if !block.is_cut {
                    spare_sinks().push(sink);
                }
                block
            };
            let blocks = in_blocks(states.clone(), jobs, expand, |block| block.is_cut);
            let yielded: usize =
                blocks.iter().map(|block| block.candidates.len().max(block.edges.len() / 4)).sum();
            window = (CANDIDATES_PER_WINDOW * states.len() / (yielded + 1))
                .clamp(1, LARGEST_WINDOW.min(2 * window));
            expanded = states.end;
            self.absorb(blocks)?;
        }
        Ok(())
    }

    /// Stores and inspects the blocks' new states, and acts on all that was seen.
    fn absorb(&mut self, blocks: Vec<Block<M>>) -> Result<(), HaltOf<M>> {
        let first = self.space.states.len();
        let (mut moments, mut from_blocks) = (Vec::new(), Vec::new());
        for mut block in blocks {
            from_blocks.append(&mut block.events);
            if let Err((moment, reason)) = self.store(block, &mut moments) {
                from_blocks.push(Event { moment, state: NONE, beyond: None, kind: EventKind::Stops(reason) });
                break;
            }
        }
        if first == 0 {
            self.space.initial = moments.len();
        }
        let mut events = Vec::new();
        if !self.lookouts[0].is_empty() {
            let expander = self.expander();
            let inspect = |states| expander.inspect(states, |number| moments[number - first]);
            let blocks =
                in_blocks(first..first + moments.len(), self.budget.jobs().get(), inspect, |block| {
                    block.is_cut
                });
            events.extend(blocks.into_iter().flat_map(|block| block.events));
        }
        // The sort is stable, so a step's new state is judged before the step itself.
        events.append(&mut from_blocks);
        events.sort_by_key(|event| event.moment);
        for event in events {
            if !self.is_settled() {
                self.act_on(event)?;
            }
        }
        Ok(())
    }

    fn store(&mut self, block: Block<M>, moments: &mut Vec<Moment>) -> Result<(), (Moment, StopReason)> {
        let space = &mut self.space;
        space.states.fetch(block.candidates.iter().map(|candidate| &candidate.key));
        let (mut numbers, mut outcome) = (Vec::new(), Ok(()));
        for candidate in block.candidates {
            let number = space.states.find(&candidate.key, &candidate.state).or_else(|slot| {
                let number =
                    space.states.add(self.model, slot, candidate.key, candidate.state, self.budget)?;
                space.parents.push(candidate.moment.source());
                moments.push(candidate.moment);
                Ok(number)
            });
            match number {
                Ok(number) if self.keeps_steps => numbers.push(number),
                Ok(_) => {}
                Err(reason) => {
                    outcome = Err((candidate.moment, reason));
                    break;
                }
            }
        }
        let (mut numbers, mut edges) = (numbers.into_iter(), block.edges.into_iter());
        for degree in block.degrees {
            for edge in edges.by_ref().take(degree as usize) {
                let Some(target) =
                    Some(edge.target).filter(|&known| known != NONE).or_else(|| numbers.next())
                else {
                    return outcome;
                };
                space.add_step(edge.label, target, edge.reached);
            }
            let moment = Moment::new(space.graph.nodes() as u32, 0);
            space.graph.close_node().map_err(|reason| (moment, reason))?;
        }
        outcome
    }

    fn act_on(&mut self, event: Event<M>) -> Result<(), HaltOf<M>> {
        let (model, space) = (self.model, &self.space);
        let run = || {
            let mut run =
                if event.state == NONE { Run::empty() } else { space.run_to(model, event.state as usize)? };
            if let Some((label, state)) = &event.beyond {
                run.labels.extend((!run.states.is_empty()).then(|| label.clone()));
                run.states.push(state.clone());
            }
            Ok::<_, HaltOf<M>>(run)
        };
        match event.kind {
            EventKind::Stops(reason) => return Err(reason.into()),
            EventKind::Fails(error) if let Some(reason) = model.stop_reason(&error) => {
                return Err(reason.into());
            }
            EventKind::Fails(error) => return Err(CheckError::Model { error, run: run()? }.into()),
            EventKind::Triggers(property) if self.watches[property].trigger.is_some() => {
                self.watches[property].trigger = None;
            }
            EventKind::Violates(property) if self.watches[property].violation.is_none() => {
                self.watches[property].violation = Some(replay::finite(model, run()?)?);
            }
            EventKind::DeadEnd => {
                for watch in &mut self.watches {
                    if watch.invariant.is_none() && watch.violation.is_none() {
                        watch.violation = Some(replay::finite(model, run()?)?);
                    }
                }
                self.space.has_dead_end = true;
                return Ok(());
            }
            EventKind::Triggers(_) | EventKind::Violates(_) => return Ok(()),
        }
        self.post_lookouts();
        Ok(())
    }
}
