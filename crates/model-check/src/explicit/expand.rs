//! The part of a search that threads share: asking the model about states, with the store only read.

use std::ops::Range;

use certes_base::{Budget, StopReason};

use super::exits::Exit;
use super::store::{Key, Keying, Store};
use crate::graph::NONE;
use crate::{DeadEnds, Model, Sink, Step};

/// When a search with one thread would meet something: at which step out of which state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    /// One more than the state's number, so that initial states come first.
    source: u32,
    step: u32,
}

impl Moment {
    pub(super) fn new(source: u32, step: usize) -> Self {
        Self { source: source.wrapping_add(1), step: step as u32 }
    }

    /// The state being expanded, or `NONE` among the initial states.
    pub(super) fn source(self) -> u32 {
        self.source.wrapping_sub(1)
    }
}

pub(super) struct Event<M: Model> {
    pub(super) moment: Moment,
    /// The stored state that the event's run goes through, or `NONE`.
    pub(super) state: u32,
    /// One more step of that run.
    pub(super) beyond: Option<(Option<M::Label>, M::State)>,
    pub(super) kind: EventKind<M::Error>,
}

pub(super) enum EventKind<E> {
    DeadEnd,
    Violates(usize),
    Triggers(usize),
    Fails(E),
    Stops(StopReason),
}

/// An atom that the search is looking out for, on behalf of the property with this index.
pub(super) struct Lookout<'a, A> {
    pub(super) atom: &'a A,
    pub(super) property: usize,
    pub(super) is_trigger: bool,
}

/// A successor that may be new.
pub(super) struct Candidate<S> {
    pub(super) key: Key<S>,
    pub(super) state: S,
    pub(super) moment: Moment,
}

pub(super) struct Edge<M: Model> {
    pub(super) label: Option<M::Label>,
    /// `NONE` stands for the block's next candidate.
    pub(super) target: u32,
    /// The state reached, if states are merged.
    pub(super) reached: Option<M::State>,
}

/// What a block of states led to.
pub(super) struct Block<M: Model> {
    pub(super) candidates: Vec<Candidate<M::State>>,
    /// How many candidates there were before any was sifted out.
    pub(super) successors: usize,
    pub(super) events: Vec<Event<M>>,
    /// Empty unless the search keeps its steps, as are `degrees` and `exits`.
    pub(super) edges: Vec<Edge<M>>,
    pub(super) degrees: Vec<u32>,
    pub(super) exits: Vec<Exit<M>>,
    /// Whether it ended early, at an event that ends the search.
    pub(super) is_cut: bool,
}

pub(super) struct Expander<'a, M: Model> {
    pub(super) model: &'a M,
    pub(super) keying: Keying,
    pub(super) on_states: &'a [Lookout<'a, M::Atom>],
    pub(super) on_steps: &'a [Lookout<'a, M::Atom>],
    pub(super) keeps_steps: bool,
    pub(super) budget: &'a Budget,
}

impl<M: Model> Block<M> {
    fn new() -> Self {
        Self {
            candidates: Vec::new(),
            successors: 0,
            events: Vec::new(),
            edges: Vec::new(),
            degrees: Vec::new(),
            exits: Vec::new(),
            is_cut: false,
        }
    }

    /// Drops the candidates that are stored already, and points their edges at them.
    pub(super) fn sifted(mut self, store: &Store<M>) -> Self {
        store.fetch(self.candidates.iter().map(|candidate| &candidate.key));
        let mut open_edges = self.edges.iter_mut().filter(|edge| edge.target == NONE);
        self.candidates.retain(|candidate| {
            let (known, edge) = (store.find(&candidate.key, &candidate.state), open_edges.next());
            if let (Ok(number), Some(edge)) = (known, edge) {
                edge.target = number;
            }
            known.is_err()
        });
        self
    }

    /// Records an event, unless the block already has an earlier one that says the same.
    #[cold]
    fn record(
        &mut self,
        moment: Moment,
        state: u32,
        beyond: Option<(Option<&M::Label>, &M::State)>,
        kind: EventKind<M::Error>,
    ) {
        let repeats = |earlier: &Event<M>| match (&earlier.kind, &kind) {
            (EventKind::DeadEnd, EventKind::DeadEnd) => true,
            (EventKind::Violates(a), EventKind::Violates(b))
            | (EventKind::Triggers(a), EventKind::Triggers(b)) => a == b,
            _ => false,
        };
        if !self.events.iter().any(repeats) {
            self.is_cut |= matches!(kind, EventKind::Fails(_) | EventKind::Stops(_));
            let beyond = beyond.map(|(label, state)| (label.cloned(), state.clone()));
            self.events.push(Event { moment, state, beyond, kind });
        }
    }

    #[inline]
    fn look(
        &mut self,
        lookouts: &[Lookout<'_, M::Atom>],
        holds: impl Fn(&M::Atom) -> Result<bool, M::Error>,
        (moment, state): (Moment, u32),
        beyond: Option<(Option<&M::Label>, &M::State)>,
    ) {
        for lookout in lookouts {
            let kind = match holds(lookout.atom) {
                Ok(true) if lookout.is_trigger => EventKind::Triggers(lookout.property),
                Ok(false) if !lookout.is_trigger => EventKind::Violates(lookout.property),
                // A trigger only tells of vacuity, and one that cannot be evaluated has not fired.
                Err(error) if !lookout.is_trigger => EventKind::Fails(error),
                _ => continue,
            };
            self.record(moment, state, beyond, kind);
        }
    }
}

impl<M: Model> Expander<'_, M> {
    pub(super) fn initial(&self, sink: &mut Sink<M::State>) -> Block<M> {
        let (mut block, start) = (Block::new(), Moment::new(NONE, 0));
        match self.model.initial(sink).map(|()| sink.take()) {
            Err(error) => block.record(start, NONE, None, EventKind::Fails(error)),
            Ok(Err(reason)) => block.record(start, NONE, None, EventKind::Stops(reason)),
            Ok(Ok(states)) => {
                for (step, state) in states.enumerate() {
                    let moment = Moment::new(NONE, step);
                    if let Some(key) = self.admit(&mut block, moment, None, None, &state) {
                        block.candidates.push(Candidate { key, state, moment });
                    } else if block.is_cut {
                        break;
                    }
                }
            }
        }
        block
    }

    /// The key of a state that may be stored. One that may not is checked here instead.
    #[inline]
    fn admit(
        &self,
        block: &mut Block<M>,
        moment: Moment,
        from: Option<&M::State>,
        label: Option<&M::Label>,
        state: &M::State,
    ) -> Option<Key<M::State>> {
        let (at, beyond) = ((moment, moment.source()), Some((label, state)));
        let key = |admitted: bool| admitted.then(|| self.keying.key(self.model, state)).transpose();
        match self.model.admits(from, state).and_then(key) {
            Ok(Some(key)) => return Some(key),
            Ok(None) => {
                block.look(self.on_states, |atom| self.model.holds(atom, state), at, beyond);
                let exit = || Exit { source: moment.source(), label: label.cloned(), state: state.clone() };
                block.exits.extend(self.keeps_steps.then(exit));
            }
            Err(error) => block.record(moment, moment.source(), beyond, EventKind::Fails(error)),
        }
        None
    }

    /// Every successor of some states, of which the first has the number `first`.
    pub(super) fn expand(
        &self,
        first: usize,
        states: &[M::State],
        sink: &mut Sink<(M::Label, M::State)>,
    ) -> Block<M> {
        let mut block = Block::new();
        block.candidates.reserve(8 * states.len());
        if let Err(reason) = self.budget.check() {
            block.record(Moment::new(first as u32, 0), NONE, None, EventKind::Stops(reason));
        }
        for (source, from) in (first..).zip(states) {
            if !block.is_cut {
                self.expand_one(&mut block, source as u32, from, sink);
            }
        }
        block.successors = block.candidates.len();
        block
    }

    #[inline]
    fn expand_one(
        &self,
        block: &mut Block<M>,
        source: u32,
        from: &M::State,
        sink: &mut Sink<(M::Label, M::State)>,
    ) {
        let (model, start) = (self.model, Moment::new(source, 0));
        let successors = match model.successors(from, sink).map(|()| sink.take()) {
            Err(error) => return block.record(start, source, None, EventKind::Fails(error)),
            Ok(Err(reason)) => return block.record(start, source, None, EventKind::Stops(reason)),
            Ok(Ok(successors)) => successors,
        };
        let (edges_before, is_dead_end) = (block.edges.len(), successors.len() == 0);
        let repeats = is_dead_end && model.dead_ends() == DeadEnds::Repeat;
        if is_dead_end {
            block.record(start, source, None, EventKind::DeadEnd);
        }
        if repeats {
            let holds = |atom: &M::Atom| model.holds_on_step(atom, Step::new(from, None, from));
            block.look(self.on_steps, holds, (start, source), Some((None, from)));
        }
        for (step, (label, state)) in successors.enumerate() {
            let moment = Moment::new(source, step);
            let is_needed = self.keeps_steps || state != *from;
            let key =
                if is_needed { self.admit(block, moment, Some(from), Some(&label), &state) } else { None };
            let holds = |atom: &M::Atom| model.holds_on_step(atom, Step::new(from, Some(&label), &state));
            block.look(self.on_steps, holds, (moment, source), Some((Some(&label), &state)));
            if let Some(key) = key {
                if self.keeps_steps {
                    let reached = self.keying.merges.then(|| state.clone());
                    block.edges.push(Edge { label: Some(label), target: NONE, reached });
                }
                block.candidates.push(Candidate { key, state, moment });
            }
        }
        // It comes last, so that a counterexample takes a real step where one will do.
        if self.keeps_steps && (repeats || model.stutters()) {
            block.edges.push(Edge { label: None, target: source, reached: None });
        }
        if self.keeps_steps {
            block.degrees.push((block.edges.len() - edges_before) as u32);
        }
    }

    /// Looks at new states. `moment` says when each was found.
    pub(super) fn inspect(
        &self,
        store: &Store<M>,
        states: Range<usize>,
        moment: impl Fn(usize) -> Moment,
    ) -> Block<M> {
        let mut block = Block::new();
        if let Err(reason) = self.budget.check() {
            block.record(moment(states.start), NONE, None, EventKind::Stops(reason));
        }
        for number in states {
            if !block.is_cut {
                let holds = |atom: &M::Atom| self.model.holds(atom, &store[number]);
                block.look(self.on_states, holds, (moment(number), number as u32), None);
            }
        }
        block
    }
}
