//! Slow twins: MTL by trying every short lasso, and CTL by its fixed points.

use certes_model_check::Fairness;
use certes_model_check::mtl::{Formula, Interval, Truth};
use certes_model_check::{Ctl, Quantifier};
use certes_testkit::{Rng, Word, interval};

use crate::graph::Graph;

fn is_fair(graph: &Graph, recurring: u8) -> bool {
    graph.fairness.iter().all(|condition| match *condition {
        Fairness::Justice(atom) => recurring >> atom & 1 == 1,
        Fairness::Compassion(trigger, response) => {
            recurring >> trigger & 1 == 0 || recurring >> response & 1 == 1
        }
    })
}

/// Every fair lasso of at most `longest` steps. A run that reaches a refused state goes on with unknown values.
pub(crate) fn lassos(graph: &Graph, longest: usize) -> Vec<Word> {
    let (mut found, mut cut) = (std::collections::BTreeSet::new(), Vec::new());
    let row = |letter: &u8| [0, 1, 2].map(|atom| Truth::from(letter >> atom & 1 == 1));
    let mut paths: Vec<(Vec<usize>, Vec<u8>)> =
        graph.initial.iter().map(|&state| (vec![state], vec![])).collect();
    while let Some((states, letters)) = paths.pop() {
        let last = states[states.len() - 1];
        if graph.refused.contains(&last) {
            let known = |atom: usize| {
                Some(row(&graph.atoms[last])[atom]).filter(|_| graph.step_atoms >> atom & 1 == 0)
            };
            let ending = [[0, 1, 2].map(|atom| known(atom).unwrap_or(Truth::Unknown)), [Truth::Unknown; 3]];
            cut.push(Word {
                rows: letters.iter().map(row).chain(ending).collect(),
                loop_start: Some(states.len()),
            });
            continue;
        }
        for (letter, target) in graph.moves(last) {
            let letters = [&letters[..], &[letter]].concat();
            for start in (0..states.len()).filter(|&start| states[start] == target) {
                if is_fair(graph, letters[start..].iter().fold(0, |all, letter| all | letter)) {
                    found.insert((Vec::from_iter(letters.iter().map(|letter| letter & 7)), start));
                }
            }
            paths.extend((states.len() < longest).then(|| ([&states[..], &[target]].concat(), letters)));
        }
    }
    found
        .into_iter()
        .map(|(letters, start)| Word { rows: letters.iter().map(row).collect(), loop_start: Some(start) })
        .chain(cut)
        .collect()
}

pub(crate) fn holds_on_all(lassos: &[Word], formula: &Formula<usize>) -> bool {
    lassos.iter().all(|lasso| lasso.truth(formula) != Truth::False)
}

/// Sets of states as bit masks.
pub(crate) struct Sets<'a>(pub(crate) &'a Graph);

impl Sets<'_> {
    fn those(&self, test: impl Fn(usize) -> bool) -> u32 {
        (0..self.0.atoms.len()).filter(|&state| test(state)).map(|state| 1 << state).sum()
    }

    fn before(&self, set: u32) -> u32 {
        self.those(|state| self.0.moves(state).iter().any(|&(_, target)| set >> target & 1 == 1))
    }

    fn reaching(&self, through: u32, goal: u32) -> u32 {
        (0..self.0.atoms.len()).fold(goal, |set, _| set | through & self.before(set))
    }

    /// `EG`: some subset is strongly connected and fair, and can be reached.
    pub(crate) fn staying(&self, within: u32) -> u32 {
        let is_recurrent = |&subset: &u32| {
            let members = (0..self.0.atoms.len()).filter(|state| subset >> state & 1 == 1);
            members.clone().all(|state| subset & !self.before(self.reaching(subset, 1 << state)) == 0)
                && is_fair(self.0, members.fold(0, |all, state| all | self.0.atoms[state]))
        };
        let subsets = (1..1 << self.0.atoms.len()).filter(|subset| subset & !within == 0);
        self.reaching(within, subsets.filter(is_recurrent).fold(0, |all, subset| all | subset))
    }

    fn next(&self, quantifier: Quantifier, set: u32) -> u32 {
        let fair = self.staying(!0);
        if quantifier == Quantifier::Exists { self.before(set & fair) } else { !self.before(!set & fair) }
    }

    fn until(&self, quantifier: Quantifier, interval: Interval, p: u32, q: u32) -> u32 {
        let fair = self.staying(!0);
        let window = match (interval.width(), quantifier) {
            (Some(width), _) => (0..width).fold(q, |set, _| q | p & self.next(quantifier, set)),
            (None, Quantifier::Exists) => self.reaching(p, q & fair),
            (None, Quantifier::All) => !self.reaching(!q, !p & !q & fair) & !self.staying(!q),
        };
        (0..interval.lower()).fold(window, |set, _| p & self.next(quantifier, set))
    }

    /// A random formula, and the states that satisfy it.
    pub(crate) fn random(&self, rng: &mut Rng, depth: usize) -> (Ctl<usize>, u32) {
        if depth == 0 {
            let atom = rng.usize(0..3);
            return (Ctl::atom(atom), self.those(|state| self.0.atoms[state] >> atom & 1 == 1));
        }
        let shallower = rng.usize(0..depth);
        let ((left, p), (right, q)) = (self.random(rng, shallower), self.random(rng, depth - 1));
        let (quantifier, interval) =
            (if rng.bool() { Quantifier::All } else { Quantifier::Exists }, interval(rng));
        match rng.u8(0..9) {
            0 => (!right, !q),
            1 => (left.and(right), p & q),
            2 => (left.or(right), p | q),
            3 => (left.implies(right), !p | q),
            4 => (left.iff(right), !(p ^ q)),
            5 => (right.next(quantifier), self.next(quantifier, q)),
            6 => (right.eventually(quantifier, interval), self.until(quantifier, interval, !0, q)),
            7 => (right.always(quantifier, interval), !self.until(!quantifier, interval, !0, !q)),
            _ => (left.until(quantifier, interval, right), self.until(quantifier, interval, p, q)),
        }
    }
}
