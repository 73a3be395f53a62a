//! Small random models, given as graphs.

use std::convert::Infallible;

use certes_model_check::{DeadEnds, Fairness, Model, Sink, Step};
use certes_testkit::Rng;

/// Atoms are bits. Those of `step_atoms` are read from a step's label, and the others from a state.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub(crate) initial: Vec<usize>,
    pub(crate) atoms: Vec<u8>,
    pub(crate) steps: Vec<Vec<(u8, usize)>>,
    pub(crate) step_atoms: u8,
    pub(crate) fairness: Vec<Fairness<usize>>,
    pub(crate) dead_ends: DeadEnds,
    /// The states that are not admitted.
    pub(crate) refused: Vec<usize>,
}

impl Graph {
    /// State `n` has the atoms `atoms[n]` and steps to each of `targets[n]`.
    pub(crate) fn new(atoms: &[u8], targets: &[&[usize]]) -> Self {
        let steps =
            targets.iter().map(|targets| targets.iter().map(|&target| (0, target)).collect()).collect();
        Self {
            initial: vec![0],
            atoms: atoms.to_vec(),
            steps,
            step_atoms: 0,
            fairness: vec![],
            dead_ends: DeadEnds::Repeat,
            refused: vec![],
        }
    }

    pub(crate) fn random(rng: &mut Rng, most_states: usize, step_atoms: u8) -> Self {
        let count = rng.usize(1..=most_states);
        // Mostly a ring, so that states are reachable and delays are long.
        let steps = (0..count).map(|state| {
            let ring = (rng.u8(0..12) > 0).then_some((state + 1) % count);
            let extra = Vec::from_iter((0..rng.u8(0..5) / 2).map(|_| rng.usize(0..count)));
            ring.into_iter().chain(extra).map(|target| (rng.u8(..) & step_atoms, target)).collect()
        });
        let steps = steps.collect();
        let fairness = (0..rng.u8(0..6) / 2).map(|_| match rng.bool() {
            true => Fairness::Justice(rng.usize(0..5)),
            false => Fairness::Compassion(rng.usize(0..5), rng.usize(0..5)),
        });
        Self {
            fairness: fairness.collect(),
            initial: std::iter::once(0).chain(rng.bool().then(|| rng.usize(0..count))).collect(),
            atoms: (0..count).map(|_| rng.u8(..) & (rng.u8(..) | 0b11101)).collect(),
            dead_ends: if rng.bool() { DeadEnds::Repeat } else { DeadEnds::Ignore },
            steps,
            step_atoms,
            refused: vec![],
        }
    }

    /// Each step out of a state, as the atoms that hold on it and its target.
    pub(crate) fn moves(&self, state: usize) -> Vec<(u8, usize)> {
        let repeat =
            (self.steps[state].is_empty() && self.dead_ends == DeadEnds::Repeat).then_some((0, state));
        let steps = self.steps[state].iter().copied().chain(repeat);
        steps.map(|(label, target)| (label | self.atoms[state] & !self.step_atoms, target)).collect()
    }
}

impl Model for Graph {
    type State = usize;
    type Label = u8;
    type Atom = usize;
    type Error = Infallible;

    fn initial(&self, out: &mut Sink<usize>) -> Result<(), Infallible> {
        out.extend(self.initial.iter().copied());
        Ok(())
    }

    fn successors(&self, &state: &usize, out: &mut Sink<(u8, usize)>) -> Result<(), Infallible> {
        out.extend(self.steps[state].iter().copied());
        Ok(())
    }

    fn holds(&self, atom: &usize, &state: &usize) -> Result<bool, Infallible> {
        Ok(self.atoms[state] >> atom & 1 == 1)
    }

    fn is_about_steps(&self, atom: &usize) -> bool {
        self.step_atoms >> atom & 1 == 1
    }

    fn holds_on_step(&self, atom: &usize, step: Step<'_, usize, u8>) -> Result<bool, Infallible> {
        Ok(step.label.is_some_and(|label| label >> atom & 1 == 1))
    }

    fn fairness(&self) -> Vec<Fairness<usize>> {
        self.fairness.clone()
    }

    fn dead_ends(&self) -> DeadEnds {
        self.dead_ends
    }

    fn admits(&self, _: Option<&usize>, state: &usize) -> Result<bool, Infallible> {
        Ok(!self.refused.contains(state))
    }
}
