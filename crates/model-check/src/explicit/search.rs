//! Breadth-first search, which checks invariants and deadlock as it goes.
//!
//! It works through its queue a window at a time. Threads expand the window's states; one thread numbers
//! the new ones in the order that it would have met them alone, while the others start on the next window;
//! threads inspect the new states; and what they all saw is then acted on in that order too. So no result
//! depends on the number of threads. One thread alone does all this for a block at a time, while the block is in the
//! processor's cache.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use certes_base::{Budget, Progress, StopReason};
use certes_lasso::Reason;

use super::expand::{Block, Event, EventKind, Expander, Lookout, Moment};
use super::space::Space;
use super::store::{Keying, Store};
use super::workers::{BLOCK, in_blocks, meanwhile};
use super::{ErrorOf, HaltOf, RunOf, replay};
use crate::graph::NONE;
use crate::verdict::or_stopped;
use crate::{CheckError, Merging, Model, Property, Run, Sink, Vacuity, Verdict};

/// A window is sized to yield about this many successors. Threads meet three times in each, so a
/// smaller one wastes their time.
const SUCCESSORS_PER_WINDOW: usize = 1 << 18;
const FIRST_WINDOW: usize = 16;
const LARGEST_WINDOW: usize = 1 << 16;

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
    /// The first blocks of the next window, expanded under the present lookouts but not sifted.
    head_start: Vec<Block<M>>,
    sinks: Sinks<M>,
}

type StepSink<M> = Sink<(<M as Model>::Label, <M as Model>::State)>;

/// Sinks that no thread is using.
struct Sinks<M: Model> {
    spare: Mutex<Vec<StepSink<M>>>,
    allowance: u64,
}

impl<M: Model> Sinks<M> {
    fn expand(&self, expander: &Expander<'_, M>, first: usize, states: &[M::State]) -> Block<M> {
        let mut sink = locked(&self.spare)
            .pop()
            .unwrap_or_else(|| Sink::with_allowance(expander.budget, self.allowance));
        let block = expander.expand(first, states, &mut sink);
        if !block.is_cut {
            locked(&self.spare).push(sink);
        }
        block
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
        let space =
            Space::new(Store::new(Keying { merges, fingerprints: settings.fingerprints && !keeps_steps }));
        let watches = properties.iter().map(watch).collect();
        let sinks = Sinks { spare: Mutex::default(), allowance: settings.allowance };
        let (lookouts, head_start) = Default::default();
        let mut search =
            Self { model, space, keeps_steps, settings, budget, watches, lookouts, head_start, sinks };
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
        (self.lookouts, self.head_start) = Default::default();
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

    /// An expander, with the rest of what it is used on.
    fn parts(&mut self) -> (Expander<'_, M>, &Sinks<M>, &mut Space<M>) {
        let Self { model, keeps_steps, budget, .. } = *self;
        let ([on_states, on_steps], keying) = (&self.lookouts, self.space.states.keying);
        (Expander { model, keying, on_states, on_steps, keeps_steps, budget }, &self.sinks, &mut self.space)
    }

    fn is_settled(&self) -> bool {
        let violated = self.watches.iter().filter(|watch| watch.violation.is_some()).count();
        violated > 0
            && (self.settings.stops_at_first || (!self.keeps_steps && violated == self.watches.len()))
    }

    fn explore(&mut self) -> Result<(), HaltOf<M>> {
        let (budget, allowance) = (self.budget, self.settings.allowance);
        budget.check()?;
        let initial = self.parts().0.initial(&mut Sink::with_allowance(budget, allowance));
        let events = self.absorb(vec![initial], 0..0, budget.jobs().get());
        self.space.initial = self.space.states.len();
        self.act_on_all(events)?;
        // An allowance is counted by one sink, and so by one thread.
        let jobs = if allowance == u64::MAX { budget.jobs().get() } else { 1 };
        let (mut expanded, mut window, mut is_storing_slow) = (0, FIRST_WINDOW, false);
        while !self.is_settled() {
            if expanded == self.space.states.len() {
                self.space.is_complete = true;
                break;
            }
            // Any formula then needs a letter for each edge.
            let letters = size_of::<u32>() * self.space.graph.targets.len();
            budget.check_memory(self.space.bytes() + letters + self.model.shared_bytes())?;
            budget.report(Progress::new("states explored", expanded as u64));
            self.space.states.forget_before(self.model, expanded);
            let (known, used) = (self.space.states.len(), self.head_start.len() * BLOCK);
            // A quarter of the queue is left for the other threads to start on while this window is stored.
            let states = expanded..expanded + window.min(known - expanded - (known - expanded) / 4);
            expanded = states.end;
            let next_window = |successors: usize| {
                (SUCCESSORS_PER_WINDOW * states.len() / (successors + 1))
                    .clamp(1, LARGEST_WINDOW.min(2 * window))
            };
            let events = if jobs == 1 {
                let (successors, events) = self.work_alone(states.clone());
                window = next_window(successors);
                events
            } else {
                let blocks = self.expand(states.clone(), is_storing_slow, jobs);
                window = next_window(blocks.iter().map(|block| block.successors).sum());
                // These states are cloned, so there are not many more than there was time for before.
                let ahead = window.min(2 * used + window / 8 + BLOCK).min(known - expanded);
                let events = self.absorb(blocks, expanded..expanded + ahead, jobs);
                is_storing_slow = self.head_start.len() == ahead / BLOCK;
                events
            };
            self.act_on_all(events)?;
        }
        Ok(())
    }

    /// Expands and absorbs a window. Gives its number of successors, and what was seen.
    fn work_alone(&mut self, window: Range<usize>) -> (usize, Vec<Event<M>>) {
        let (mut successors, mut events) = (0, Vec::new());
        for first in window.clone().step_by(BLOCK) {
            let (expander, sinks, space) = self.parts();
            let block =
                sinks.expand(&expander, first, space.states.range(first..window.end.min(first + BLOCK)));
            let is_cut = block.is_cut;
            successors += block.successors;
            let seen = self.absorb(vec![block], window.end..window.end, 1);
            let is_stopped = seen.iter().any(|event| matches!(event.kind, EventKind::Stops(_)));
            events.extend(seen);
            if is_cut || is_stopped {
                break;
            }
        }
        (successors, events)
    }

    /// The successors that may be new. To sift out the known ones looks the others up twice, which pays only
    /// where threads would otherwise wait for the one that stores.
    fn expand(&mut self, window: Range<usize>, sifts: bool, jobs: usize) -> Vec<Block<M>> {
        let ready =
            Mutex::new(Vec::from_iter(self.head_start.drain(..).take(window.len() / BLOCK).map(Some)));
        let (expander, sinks, space) = self.parts();
        let expand = |states: Range<usize>| {
            let block = locked(&ready).get_mut((states.start - window.start) / BLOCK).and_then(Option::take);
            let block =
                block.unwrap_or_else(|| sinks.expand(&expander, states.start, space.states.range(states)));
            if sifts { block.sifted(&space.states) } else { block }
        };
        in_blocks(window.clone(), jobs, expand, |block| block.is_cut)
    }

    /// Stores and inspects the blocks' new states, and gives all that was seen. While one thread stores, the
    /// others expand what they can of the states `ahead`.
    fn absorb(&mut self, blocks: Vec<Block<M>>, ahead: Range<usize>, jobs: usize) -> Vec<Event<M>> {
        let (expander, sinks, space) = self.parts();
        let first = space.states.len();
        let (mut moments, mut from_blocks) = (Vec::new(), Vec::new());
        let sources = space.states.range(ahead.clone()).to_vec();
        let expand = |position, states: &[M::State]| sinks.expand(&expander, ahead.start + position, states);
        let head_start = meanwhile(&sources, jobs, expand, || {
            for mut block in blocks {
                from_blocks.append(&mut block.events);
                if let Err((moment, reason)) = Self::store(space, &expander, block, &mut moments) {
                    from_blocks.push(Event {
                        moment,
                        state: NONE,
                        beyond: None,
                        kind: EventKind::Stops(reason),
                    });
                    break;
                }
            }
        });
        let watched = if expander.on_states.is_empty() { 0 } else { moments.len() };
        let inspect = |states| expander.inspect(&space.states, states, |number| moments[number - first]);
        let blocks = in_blocks(first..first + watched, jobs, inspect, |block| block.is_cut);
        let mut events = Vec::from_iter(blocks.into_iter().flat_map(|block| block.events));
        self.head_start = head_start;
        // A step's new state is judged before the step itself.
        events.append(&mut from_blocks);
        events
    }

    fn act_on_all(&mut self, mut events: Vec<Event<M>>) -> Result<(), HaltOf<M>> {
        events.sort_by_key(|event| event.moment);
        for event in events {
            if !self.is_settled() {
                self.act_on(event)?;
            }
        }
        Ok(())
    }

    fn store(
        space: &mut Space<M>,
        expander: &Expander<'_, M>,
        block: Block<M>,
        moments: &mut Vec<Moment>,
    ) -> Result<(), (Moment, StopReason)> {
        let Expander { model, keeps_steps, budget, .. } = *expander;
        space.states.fetch(block.candidates.iter().map(|candidate| &candidate.key));
        space.add_exits(model, block.exits);
        let (mut numbers, mut outcome) = (Vec::new(), Ok(()));
        for candidate in block.candidates {
            let number = space.states.find(&candidate.key, &candidate.state).or_else(|slot| {
                let number = space.states.add(model, slot, candidate.key, candidate.state, budget)?;
                space.parents.push(candidate.moment.source());
                moments.push(candidate.moment);
                Ok(number)
            });
            match number {
                Ok(number) if keeps_steps => numbers.push(number),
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
            let run =
                if event.state == NONE { Run::empty() } else { space.run_to(model, event.state as usize)? };
            Ok::<_, HaltOf<M>>(match event.beyond.clone() {
                Some((label, state)) => run.then(label, state),
                None => run,
            })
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
