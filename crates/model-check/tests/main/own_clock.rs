//! Bounds that count a model's own clock, against trying every short lasso and every bound.

use std::convert::Infallible;

use certes_model_check::lasso::{Trace, Weakener};
use certes_model_check::mtl::{Formula, Truth};
use certes_model_check::{
    Budget, Checker, DeadEnds, Fairness, Model, Outcome, Property, Sink, Step, Verdict,
};
use certes_testkit::{ATOMS, Rng, Word, context, formula, seeds, weakenings};

use crate::graph::Graph;
use crate::oracle::lassos;

/// A step's duration follows from the atoms 1 and 2, so that a word tells it.
#[derive(Clone, Debug)]
struct Clocked(Graph);

fn duration(first: bool, second: bool) -> u64 {
    u64::from(first) + 2 * u64::from(second)
}

impl Model for Clocked {
    type State = usize;
    type Label = u8;
    type Atom = usize;
    type Error = Infallible;

    fn initial(&self, out: &mut Sink<usize>) -> Result<(), Infallible> {
        self.0.initial(out)
    }

    fn successors(&self, state: &usize, out: &mut Sink<(u8, usize)>) -> Result<(), Infallible> {
        self.0.successors(state, out)
    }

    fn holds(&self, atom: &usize, state: &usize) -> Result<bool, Infallible> {
        self.0.holds(atom, state)
    }

    fn is_about_steps(&self, atom: &usize) -> bool {
        self.0.is_about_steps(atom)
    }

    fn holds_on_step(&self, atom: &usize, step: Step<'_, usize, u8>) -> Result<bool, Infallible> {
        self.0.holds_on_step(atom, step)
    }

    fn fairness(&self) -> Vec<Fairness<usize>> {
        self.0.fairness()
    }

    fn dead_ends(&self) -> DeadEnds {
        DeadEnds::Ignore
    }

    fn has_clock(&self) -> bool {
        true
    }

    fn duration(&self, step: Step<'_, usize, u8>) -> Result<u64, Infallible> {
        Ok(duration(self.holds(&1, step.from)?, self.holds_on_step(&2, step)?))
    }
}

fn random(rng: &mut Rng) -> Clocked {
    Clocked(Graph { dead_ends: DeadEnds::Ignore, ..Graph::random(rng, 4, 0b10100) })
}

fn timed(word: &Word) -> Trace<usize> {
    let durations = word.rows.iter().map(|row| duration(row[1] == Truth::True, row[2] == Truth::True));
    let empty = Trace::lasso(word.rows.len(), word.loop_start.unwrap()).unwrap();
    let empty = empty.with_durations(durations).unwrap();
    (0..ATOMS).fold(empty, |trace, atom| trace.with(atom, word.rows.iter().map(|row| row[atom])).unwrap())
}

/// A run that refutes it has been replayed.
fn holds(model: &Clocked, formula: &Formula<usize>) -> bool {
    match Checker::new(model.clone()).check(&Property::Mtl(formula.clone()), &Budget::unlimited()) {
        Ok(Verdict::Holds(_)) => true,
        Ok(Verdict::Refuted(Some(run))) if run.durations().is_some() => false,
        other => panic!("{other:?} for {formula} on {model:?}"),
    }
}

#[test]
fn what_holds_is_true_of_every_short_lasso() {
    let mut held = 0;
    for mut rng in seeds(2500) {
        let (model, formula) = (random(&mut rng), formula(&mut rng, 3));
        if holds(&model, &formula) {
            for word in lassos(&model.0, 5) {
                let verdict = timed(&word).mark(&formula).unwrap().verdict();
                assert_eq!(verdict, Truth::True, "{formula} on {word:?} of {model:?}");
            }
            held += 1;
        }
    }
    assert!(held > 600);
}

#[test]
fn weakening_equals_trying_every_bound() {
    let (mut weakened, mut open) = (0, 0);
    for mut rng in seeds(1200) {
        let (model, context) = (random(&mut rng), context(&mut rng, 2));
        let weakener = Weakener::new(&context).with_largest_bound(30);
        let found = weakener.run(&mut Checker::new(model.clone()), &Budget::unlimited()).unwrap();
        if let Outcome::Unknown { .. } = found.outcome() {
            open += 1;
            continue;
        }
        let expected = weakenings(&context, 30).into_iter().find(|&each| holds(&model, &context.fill(each)));
        let case = format!("{} at {} on {model:?}", context.formula(), context.path());
        assert_eq!(found.outcome().interval(context.interval()), expected, "{case}");
        weakened += usize::from(matches!(found.outcome(), Outcome::Weakened(_)));
    }
    assert!(weakened > 20 && 2 * open < weakened, "{weakened} were weakened, and {open} left open");
}
