//! Which bounds the loop tries, and what it says of them.

use certes_lasso::mtl::{Context, Interval};
use certes_lasso::{Answer, Budget, Outcome, Reason, Weakener};

use crate::weakener::{Scripted, deadline, delay, first_violating};
use crate::{over_p_and_q, word};

#[test]
fn a_window_is_halved_even_if_each_counterexample_is_the_mildest() {
    let context = Context::only_candidate(over_p_and_q("G[0,40] p")).unwrap();
    let lapse = |at: usize| word(&("1".repeat(at) + "0"), &"0".repeat(at + 1), Some(at));
    let mut oracle =
        Scripted(|formula: &_| first_violating((8..=40).rev().map(lapse), formula, Answer::Holds), None);
    let found = Weakener::new(&context).run(&mut oracle, &Budget::unlimited()).unwrap();
    assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 7).unwrap()));
    let tried = found.rounds().iter().map(|round| round.interval.upper().unwrap());
    assert_eq!(Vec::from_iter(tried), [40, 39, 0, 19, 9, 4, 6, 7, 8]);
    assert_eq!(found.rounds()[0].to_string(), "[0,40] fails on a run that needs [0,39]");
}

#[test]
fn a_bounded_search_does_not_show_that_the_unbounded_formula_holds() {
    let context = deadline();
    let mut oracle = Scripted(
        |formula: &_| first_violating((0..50).map(delay), formula, Answer::NoneWithin(60)),
        Some(false),
    );
    let found = Weakener::new(&context).run(&mut oracle, &Budget::unlimited()).unwrap();
    assert_eq!(*found.outcome(), Outcome::Unknown { reached: Interval::ALL, reason: Reason::Bounded(60) });
}

#[test]
fn outcomes_have_the_names_of_the_reports() {
    let (interval, reason) = (Interval::ALL, Reason::Bounded(60));
    assert!(reason.to_string().contains("only 60 steps"));
    let outcomes = [
        Outcome::Holds,
        Outcome::Weakened(interval),
        Outcome::Unbounded(interval),
        Outcome::Impossible,
        Outcome::Unknown { reached: interval, reason },
    ];
    assert_eq!(outcomes.map(|each| each.name()), ["holds", "weakened", "unbounded", "impossible", "unknown"]);
}
