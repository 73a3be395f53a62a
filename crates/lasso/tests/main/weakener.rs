use std::convert::Infallible;

use certes_lasso::mtl::{Context, Formula, Interval, Truth};
use certes_lasso::{
    Answer, Budget, CancelToken, Counterexample, Oracle, Outcome, Reason, StopReason, WeakenError, Weakener,
};
use certes_testkit::{Word, context, seeds};

use crate::{brute_force, over_p_and_q, trace, word};

pub(crate) type Reply = Answer<usize, ()>;

pub(crate) struct Scripted<F>(pub(crate) F, pub(crate) Option<bool>);

impl<F: FnMut(&Formula<usize>) -> Reply> Oracle<usize> for Scripted<F> {
    type Witness = ();
    type Error = Infallible;

    fn check(&mut self, formula: &Formula<usize>, _: &Budget) -> Result<Reply, Infallible> {
        Ok(self.0(formula))
    }

    fn has_finite_bound(&mut self, _: &Context<usize>, _: &Budget) -> Result<Option<bool>, Infallible> {
        Ok(self.1)
    }
}

pub(crate) fn first_violating(
    runs: impl IntoIterator<Item = Word>,
    formula: &Formula<usize>,
    otherwise: Reply,
) -> Reply {
    let mut traces = runs.into_iter().map(|run| trace(&run));
    let found = traces.find(|run| run.mark(formula).unwrap().verdict() == Truth::False);
    found.map_or(otherwise, |run| Answer::Refuted(Counterexample::new(run, ())))
}

pub(crate) fn delay(steps: usize) -> Word {
    word(&"0".repeat(steps + 1), &("0".repeat(steps) + "1"), Some(steps))
}

pub(crate) fn deadline() -> Context<usize> {
    Context::only_candidate(over_p_and_q("F[0,2] q")).unwrap()
}

#[test]
fn the_loop_equals_brute_force_on_sets_of_runs() {
    for mut rng in seeds(4000) {
        let context = context(&mut rng, 2);
        let runs: Vec<Word> = (0..rng.usize(1..6)).map(|_| Word::lasso(&mut rng, 14)).collect();
        let expected =
            brute_force(&context, 45, |formula| runs.iter().all(|run| run.truth(formula) == Truth::True));
        let mut oracle = Scripted(|formula: &_| first_violating(runs.clone(), formula, Answer::Holds), None);
        let found = Weakener::new(&context).run(&mut oracle, &Budget::unlimited()).unwrap();
        assert!(!matches!(found.outcome(), Outcome::Unknown { .. }));
        assert_eq!(found.outcome().interval(context.interval()), expected);
        let needed = found.counterexample().map(|run| run.trace().strongest_unrefuted(&context).unwrap());
        assert_eq!(needed, (*found.outcome() != Outcome::Holds).then_some(expected));
    }
}

#[test]
fn rounds_are_logarithmic_even_if_each_counterexample_is_the_mildest() {
    let (context, mut reported) = (deadline(), 0);
    let mut oracle =
        Scripted(|formula: &_| first_violating((0..=300).map(delay), formula, Answer::Holds), None);
    let found = Weakener::new(&context)
        .with_listener(|_| reported += 1)
        .run(&mut oracle, &Budget::unlimited())
        .unwrap();
    assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 300).unwrap()));
    assert!(reported == found.rounds().len() && reported <= 20, "{:?}", found.rounds());
}

#[test]
fn a_bounded_search_never_ends_in_holds() {
    let context = deadline();
    let mut oracle =
        Scripted(|formula: &_| first_violating([delay(7)], formula, Answer::NoneWithin(20)), None);
    let found = Weakener::new(&context).run(&mut oracle, &Budget::unlimited()).unwrap();
    assert_eq!(
        *found.outcome(),
        Outcome::Unknown { reached: Interval::new(0, 7).unwrap(), reason: Reason::Bounded(20) }
    );
}

#[test]
fn endless_delays_are_unbounded_only_if_the_oracle_says_so() {
    let context = deadline();
    let outcome = |knows| {
        let mut oracle =
            Scripted(|formula: &_| first_violating((0..200).map(delay), formula, Answer::Holds), knows);
        Weakener::new(&context)
            .with_largest_bound(50)
            .run(&mut oracle, &Budget::unlimited())
            .unwrap()
            .outcome()
            .clone()
    };
    assert_eq!(outcome(Some(false)), Outcome::Unbounded(Interval::ALL));
    assert_eq!(
        outcome(None),
        Outcome::Unknown { reached: Interval::new(0, 51).unwrap(), reason: Reason::LargestBound(50) }
    );
}

#[test]
fn a_faulty_oracle_is_caught() {
    let (context, budget) = (deadline(), Budget::unlimited());
    let mut spurious = Scripted(|_: &_| Answer::Refuted(Counterexample::new(trace(&delay(1)), ())), None);
    assert!(matches!(Weakener::new(&context).run(&mut spurious, &budget), Err(WeakenError::Spurious(_))));

    let mut runs = [Some(delay(3)), Some(delay(4)), None, Some(word("0", "0", Some(0)))].into_iter();
    let mut fickle =
        Scripted(|formula: &_| first_violating(runs.next().unwrap(), formula, Answer::Holds), None);
    assert!(matches!(Weakener::new(&context).run(&mut fickle, &budget), Err(WeakenError::Inconsistent(_))));
}

#[test]
fn cancelling_keeps_what_was_learnt() {
    let (context, cancel) = (deadline(), CancelToken::new());
    let mut oracle = Scripted(|formula: &_| first_violating([delay(7)], formula, Answer::Holds), None);
    let budget = Budget::unlimited().with_cancel(cancel.clone());
    let found = Weakener::new(&context).with_listener(|_| cancel.cancel()).run(&mut oracle, &budget).unwrap();
    let reason = Reason::Stopped(StopReason::Cancelled);
    assert_eq!(*found.outcome(), Outcome::Unknown { reached: Interval::new(0, 7).unwrap(), reason });
}
