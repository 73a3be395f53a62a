//! Two-phase commit with 8 resource managers, searched by Certes and by `stateright`.
//!
//! Both get the same state type, the same steps and the same invariant.

use std::convert::Infallible;
use std::num::NonZeroUsize;

use certes_model_check::{Budget, Checker, Property, Sink, Verdict};
use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};

const MANAGERS: u8 = 8;
const STATES: usize = 1_745_408;

/// Each set of managers is a byte, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct State {
    prepared: u8,
    committed: u8,
    aborted: u8,
    /// Those that have sent `Prepared`, and those that the coordinator has heard it from.
    sent: u8,
    heard: u8,
    /// The coordinator's decision to commit or not, which is also its message.
    decision: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Action {
    Decide(bool),
    Hear(u8),
    Prepare(u8),
    GiveUp(u8),
    Obey(u8),
}

impl State {
    #[inline]
    fn actions(self, mut offer: impl FnMut(Action)) {
        if self.decision.is_none() {
            offer(Action::Decide(false));
            if self.heard.count_ones() == u32::from(MANAGERS) {
                offer(Action::Decide(true));
            }
        }
        for manager in (0..MANAGERS).map(|position| 1 << position) {
            if self.decision.is_some() {
                offer(Action::Obey(manager));
            } else if self.sent & manager != 0 {
                offer(Action::Hear(manager));
            }
            if (self.prepared | self.committed | self.aborted) & manager == 0 {
                offer(Action::Prepare(manager));
                offer(Action::GiveUp(manager));
            }
        }
    }

    #[inline]
    fn after(mut self, action: Action) -> Self {
        match action {
            Action::Decide(commits) => self.decision = Some(commits),
            Action::Hear(manager) => self.heard |= manager,
            Action::Prepare(manager) => {
                (self.prepared, self.sent) = (self.prepared | manager, self.sent | manager)
            }
            Action::GiveUp(manager) => self.aborted |= manager,
            Action::Obey(manager) => {
                self.prepared &= !manager;
                *if self.decision == Some(true) { &mut self.committed } else { &mut self.aborted } |= manager;
            }
        }
        self
    }

    fn is_consistent(self) -> bool {
        self.committed == 0 || self.aborted == 0
    }
}

struct TwoPhase;

impl certes_model_check::Model for TwoPhase {
    type State = State;
    type Label = Action;
    type Atom = ();
    type Error = Infallible;

    fn initial(&self, out: &mut Sink<State>) -> Result<(), Infallible> {
        out.push(State::default());
        Ok(())
    }

    fn successors(&self, state: &State, out: &mut Sink<(Action, State)>) -> Result<(), Infallible> {
        state.actions(|action| out.push((action, state.after(action))));
        Ok(())
    }

    fn holds(&self, (): &(), state: &State) -> Result<bool, Infallible> {
        Ok(state.is_consistent())
    }
}

impl stateright::Model for TwoPhase {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, state: &State, out: &mut Vec<Action>) {
        state.actions(|action| out.push(action));
    }

    fn next_state(&self, state: &State, action: Action) -> Option<State> {
        Some(state.after(action))
    }

    fn properties(&self) -> Vec<stateright::Property<Self>> {
        vec![stateright::Property::always("consistent", |_, state: &State| state.is_consistent())]
    }
}

fn with_certes(threads: NonZeroUsize) {
    let mut checker = Checker::new(TwoPhase);
    let verdict = checker.check(&Property::Invariant(()), &Budget::unlimited().with_jobs(threads));
    assert_eq!((verdict.ok(), checker.stats().states), (Some(Verdict::Holds(None)), STATES.into()));
}

fn with_stateright(threads: NonZeroUsize) {
    use stateright::{Checker, Model};
    let checker = TwoPhase.checker().threads(threads.get()).spawn_bfs().join();
    assert_eq!((checker.discoveries().len(), checker.unique_state_count()), (0, STATES));
}

fn two_phase(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("two_phase");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for threads in [1, 2].into_iter().filter_map(NonZeroUsize::new) {
        group.bench_function(BenchmarkId::new("certes", threads), |bencher| {
            bencher.iter(|| with_certes(threads))
        });
        group.bench_function(BenchmarkId::new("stateright", threads), |bencher| {
            bencher.iter(|| with_stateright(threads))
        });
    }
    group.finish();
}

criterion_group!(benches, two_phase);
criterion_main!(benches);
