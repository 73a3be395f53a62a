use std::fmt::Debug;
use std::hash::Hash;

use certes_base::StopReason;

use crate::Sink;

/// A state machine, given by code. The crate's first example implements one.
///
/// Every method must give the same answer, in the same order, each time it is asked: counterexamples
/// are replayed by asking again.
pub trait Model: Sync {
    /// States are stored side by side as they are, so a small `Copy` type is fastest.
    type State: Clone + Eq + Hash + Debug + Send + Sync;
    /// What names a step: an action, an input, the process that ran. `()` will do.
    type Label: Clone + Eq + Hash + Debug + Send + Sync;
    /// The predicates that properties and fairness are made of.
    type Atom: Clone + Eq + Hash + Send + Sync;
    /// What evaluating the model can fail with.
    type Error: std::error::Error + Send + Sync;

    /// Gives the initial states.
    fn initial(&self, out: &mut Sink<Self::State>) -> Result<(), Self::Error>;

    /// Gives each step out of `state`: its label and where it leads.
    fn successors(
        &self,
        state: &Self::State,
        out: &mut Sink<(Self::Label, Self::State)>,
    ) -> Result<(), Self::Error>;

    /// Whether an atom about states holds in `state`.
    fn holds(&self, atom: &Self::Atom, state: &Self::State) -> Result<bool, Self::Error>;

    /// Whether an atom is about steps. At each position of a run it then speaks of the step that
    /// leaves that position, and is judged by [`holds_on_step`](Self::holds_on_step).
    fn is_about_steps(&self, _atom: &Self::Atom) -> bool {
        false
    }

    /// Whether an atom about steps holds of `step`.
    fn holds_on_step(
        &self,
        atom: &Self::Atom,
        step: Step<'_, Self::State, Self::Label>,
    ) -> Result<bool, Self::Error> {
        self.holds(atom, step.from)
    }

    /// Which infinite runs count for CTL and MTL. Invariants ignore fairness.
    fn fairness(&self) -> Vec<Fairness<Self::Atom>> {
        Vec::new()
    }

    /// What a state with no successor means.
    fn dead_ends(&self) -> DeadEnds {
        DeadEnds::Repeat
    }

    /// Whether the bounds of MTL formulas count the [`duration`](Self::duration)s of steps, and not steps. `F[a,b]`
    /// then ranges over the states from here on that are `a` to `b` later. `X`, CTL and delays still count steps.
    ///
    /// Keep the time itself out of the state, or blank it in the [`representative`](Self::representative).
    fn has_clock(&self) -> bool {
        false
    }

    /// How long a step takes in a model that [has a clock](Self::has_clock), which may be no time at all. A step
    /// with no label takes none, and is not asked about.
    fn duration(&self, _step: Step<'_, Self::State, Self::Label>) -> Result<u64, Self::Error> {
        Ok(1)
    }

    /// The bytes that a state owns outside itself, so that a memory limit can count them.
    fn heap_bytes(&self, _state: &Self::State) -> usize {
        0
    }

    /// The bytes that all states share, such as a table of interned values.
    fn shared_bytes(&self) -> usize {
        0
    }

    /// Whether every state may also repeat, as in TLA+. Such a step has no label, counts only for CTL
    /// and MTL, and does not avert a deadlock.
    fn stutters(&self) -> bool {
        false
    }

    /// Whether the search may store `state`, which it reached from `from` unless it is initial.
    ///
    /// Invariants are still checked on a state or step that is refused, and it averts a deadlock. It is
    /// not counted, not explored, and part of no infinite run, so CTL and the test for vacuity ignore it. An MTL
    /// formula is refuted by a finite run that ends there and has already broken it, whatever fairness would demand
    /// of the rest.
    fn admits(&self, _from: Option<&Self::State>, _state: &Self::State) -> Result<bool, Self::Error> {
        Ok(true)
    }

    /// When states with the same [`representative`](Self::representative) count as one.
    fn merging(&self) -> Merging {
        Merging::Never
    }

    /// What stands for `state` when it is compared with others: the least of its symmetric images, say,
    /// or the state with its history blanked. It need not be reachable, and is never explored or shown:
    /// the search goes on from the first such state that it meets, so counterexamples are real runs.
    fn representative(&self, state: &Self::State) -> Result<Self::State, Self::Error> {
        Ok(state.clone())
    }

    /// The limit that an error reports, if it only says that an evaluation ran out of budget. The result
    /// is then unknown, and not an error.
    fn stop_reason(&self, _error: &Self::Error) -> Option<StopReason> {
        None
    }
}

/// When a search treats states with the same [`Model::representative`] as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Merging {
    /// States are always compared as they are.
    Never,
    /// For invariants and deadlock, but not where CTL or MTL is asked. This suits symmetry, which
    /// confuses one process's progress with another's.
    ForSafety,
    /// For every property. The model vouches that merged states have the same future, atom for atom.
    Always,
}

/// One step of a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'a, S, L> {
    /// The state that it leaves.
    pub from: &'a S,
    /// Its label, or `None` where a dead end repeats or the model stutters.
    pub label: Option<&'a L>,
    /// The state that it reaches.
    pub to: &'a S,
}

impl<'a, S, L> Step<'a, S, L> {
    /// A step, as for testing a model's atoms.
    pub fn new(from: &'a S, label: Option<&'a L>, to: &'a S) -> Self {
        Self { from, label, to }
    }
}

/// A condition that an infinite run must meet to count. Its atoms may be about states or steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fairness<A> {
    /// The atom holds infinitely often. Weak fairness of an action is justice of "disabled or taken".
    Justice(A),
    /// If the first holds infinitely often, so does the second. Strong fairness of an action is
    /// compassion of "enabled" and "taken".
    Compassion(A, A),
}

impl<A> Fairness<A> {
    /// The same condition over other atoms, or the first error.
    pub fn try_map<B, E>(&self, mut map: impl FnMut(&A) -> Result<B, E>) -> Result<Fairness<B>, E> {
        Ok(match self {
            Self::Justice(response) => Fairness::Justice(map(response)?),
            Self::Compassion(trigger, response) => Fairness::Compassion(map(trigger)?, map(response)?),
        })
    }
}

/// What a state with no successor means to CTL and MTL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeadEnds {
    /// It repeats for ever, as in TLA+.
    Repeat,
    /// Runs that end there do not count, as in NuSMV.
    Ignore,
}
