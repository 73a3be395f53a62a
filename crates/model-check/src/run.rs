use crate::Step;

/// A run of a model from an initial state: finite, or a lasso whose last state steps to an earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run<S, L> {
    pub(crate) states: Vec<S>,
    /// One for each step, so a finite run has one fewer than it has states.
    pub(crate) labels: Vec<Option<L>>,
    pub(crate) loop_start: Option<usize>,
}

impl<S, L> Run<S, L> {
    /// A run that has not reached an initial state.
    pub(crate) fn empty() -> Self {
        Self { states: Vec::new(), labels: Vec::new(), loop_start: None }
    }

    /// The states, in order. A lasso does not repeat its loop's first state at the end.
    pub fn states(&self) -> &[S] {
        &self.states
    }

    /// The position that follows the last, or `None` for a finite run.
    pub fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    /// The step that leaves each position, a lasso's closing step included.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_, S, L>> {
        let targets = self.states.iter().skip(1).chain(self.loop_start.map(|start| &self.states[start]));
        self.states
            .iter()
            .zip(&self.labels)
            .zip(targets)
            .map(|((from, label), to)| Step::new(from, label.as_ref(), to))
    }

    /// The same run over other states and labels.
    pub fn map<T, M>(&self, state: impl FnMut(&S) -> T, mut label: impl FnMut(&L) -> M) -> Run<T, M> {
        Run {
            states: self.states.iter().map(state).collect(),
            labels: self.labels.iter().map(|each| each.as_ref().map(&mut label)).collect(),
            loop_start: self.loop_start,
        }
    }
}

impl<S: Eq, L: Eq> Run<S, L> {
    /// The same infinite run, with its loop as short and as early as it can be.
    pub(crate) fn tightened(mut self) -> Self {
        let Some(mut start) = self.loop_start else { return self };
        let same = |a: usize, b: usize| self.states[a] == self.states[b] && self.labels[a] == self.labels[b];
        let length = self.states.len() - start;
        let repeats = |&period: &usize| {
            length.is_multiple_of(period) && (start..start + length - period).all(|at| same(at, at + period))
        };
        let period = (1..length).find(repeats).unwrap_or(length);
        while start > 0 && same(start - 1, start - 1 + period) {
            start -= 1;
        }
        self.states.truncate(start + period);
        self.labels.truncate(start + period);
        Self { loop_start: Some(start), ..self }
    }
}
