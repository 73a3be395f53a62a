use std::sync::OnceLock;

use crate::Step;
use crate::system::Stretch;

/// A run of a model from an initial state: finite, or a lasso whose last state steps to an earlier one.
///
/// A run of a typed system is kept in [stretches](Self::stretches), and its states are only listed when they are
/// first asked for.
#[derive(Clone, Debug)]
pub struct Run<S, L> {
    // Errors carry runs, so they are kept small.
    listed: OnceLock<Box<Positions<S, L>>>,
    folded: Option<Box<Folded<S, L>>>,
    pub(crate) loop_start: Option<usize>,
    /// One for each step, if the model has its own clock.
    pub(crate) durations: Option<Vec<u64>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Positions<S, L> {
    pub(crate) states: Vec<S>,
    /// One for each step. A finite run may have one more, which means nothing.
    pub(crate) labels: Vec<Option<L>>,
}

#[derive(Clone, Debug)]
struct Folded<S, L> {
    stretches: Vec<Stretch>,
    unfold: fn(&[Stretch]) -> Positions<S, L>,
}

impl<S, L> Run<S, L> {
    pub(crate) fn new(states: Vec<S>, labels: Vec<Option<L>>, loop_start: Option<usize>) -> Self {
        Self {
            listed: Box::new(Positions { states, labels }).into(),
            folded: None,
            loop_start,
            durations: None,
        }
    }

    /// A run that has not reached an initial state.
    pub(crate) fn empty() -> Self {
        Self::new(Vec::new(), Vec::new(), None)
    }

    pub(crate) fn folded(
        stretches: Vec<Stretch>,
        unfold: fn(&[Stretch]) -> Positions<S, L>,
        loop_start: Option<usize>,
    ) -> Self {
        Self {
            listed: OnceLock::new(),
            folded: Some(Box::new(Folded { stretches, unfold })),
            loop_start,
            durations: None,
        }
    }

    pub(crate) fn kept_stretches(&self) -> Option<&[Stretch]> {
        self.folded.as_ref().map(|folded| &folded.stretches[..])
    }

    fn positions(&self) -> &Positions<S, L> {
        self.listed.get_or_init(|| {
            let Folded { stretches, unfold } = self.folded.as_deref().expect("a run is listed or folded");
            Box::new(unfold(stretches))
        })
    }

    /// The run with one more step, or with its first state if it is empty.
    pub(crate) fn then(mut self, label: Option<L>, state: S) -> Self {
        self.positions();
        let Positions { mut states, mut labels } = *self.listed.take().expect("it has just been listed");
        labels.truncate(states.len().saturating_sub(1));
        labels.extend((!states.is_empty()).then_some(label));
        states.push(state);
        Self::new(states, labels, None)
    }

    /// The states, in order. A lasso does not repeat its loop's first state at the end.
    pub fn states(&self) -> &[S] {
        &self.positions().states
    }

    /// The number of [states](Self::states), which this does not list.
    pub fn length(&self) -> u64 {
        match self.kept_stretches() {
            Some(stretches) => stretches.last().map_or(0, |last| last.start() + last.length()),
            None => self.states().len() as u64,
        }
    }

    /// The position that follows the last, or `None` for a finite run.
    pub fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    /// The step that leaves each position, a lasso's closing step included.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_, S, L>> {
        let Positions { states, labels } = self.positions();
        let targets = states.iter().skip(1).chain(self.loop_start.map(|start| &states[start]));
        states.iter().zip(labels).zip(targets).map(|((from, label), to)| Step::new(from, label.as_ref(), to))
    }

    /// How long each of the [steps](Self::steps) takes, if the model [has its own clock](crate::Model::has_clock)
    /// and this run violates a formula. The loop then closes on a state that is the same but for that clock.
    pub fn durations(&self) -> Option<&[u64]> {
        self.durations.as_deref()
    }

    /// The same run over other states and labels.
    pub fn map<T, M>(&self, state: impl FnMut(&S) -> T, mut label: impl FnMut(&L) -> M) -> Run<T, M> {
        let states = self.states().iter().map(state).collect();
        let labels = self.steps().map(|step| step.label.map(&mut label)).collect();
        Run { durations: self.durations.clone(), ..Run::new(states, labels, self.loop_start) }
    }
}

impl<S: PartialEq, L: PartialEq> PartialEq for Run<S, L> {
    fn eq(&self, other: &Self) -> bool {
        let are_folded_alike =
            self.kept_stretches().is_some() && self.kept_stretches() == other.kept_stretches();
        let are_listed_alike = || {
            self.states() == other.states()
                && self.steps().zip(other.steps()).all(|(a, b)| a.label == b.label)
        };
        (self.length(), self.loop_start, &self.durations)
            == (other.length(), other.loop_start, &other.durations)
            && (are_folded_alike || are_listed_alike())
    }
}

impl<S: Eq, L: Eq> Eq for Run<S, L> {}

/// Cuts a lasso's steps down to the same infinite run, with its loop as short and as early as it can be. Gives the
/// loop's new start.
pub(crate) fn tighten<T>(steps: &mut Vec<T>, mut start: usize, same: impl Fn(&T, &T) -> bool) -> usize {
    let length = steps.len() - start;
    let repeats = |&period: &usize| {
        length.is_multiple_of(period)
            && (start..start + length - period).all(|at| same(&steps[at], &steps[at + period]))
    };
    let period = (1..length).find(repeats).unwrap_or(length);
    while start > 0 && same(&steps[start - 1], &steps[start - 1 + period]) {
        start -= 1;
    }
    steps.truncate(start + period);
    start
}
