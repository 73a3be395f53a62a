use certes_lasso::mtl::{Context, Interval, Truth};
use certes_lasso::{Outcome, Reason};
use certes_testkit::{Word, context, seeds};

use crate::{brute_force, over_p_and_q, trace, word};

#[test]
fn the_bound_equals_brute_force_on_lassos_and_logs() {
    let mut moved = 0;
    for mut rng in seeds(30_000) {
        let (context, word) = (context(&mut rng, 3), Word::any(&mut rng, 10));
        let expected = brute_force(&context, 45, |formula| word.truth(formula) != Truth::False);
        let found = trace(&word).strongest_unrefuted(&context).unwrap();
        assert_eq!(found, expected, "{} at {} on {word:?}", context.formula(), context.path());
        moved += usize::from(expected.is_some_and(|interval| interval != context.interval()));
    }
    assert!(moved > 1000, "only {moved} cases moved a bound");
}

#[test]
fn the_bound_is_tight_on_long_lassos() {
    for mut rng in seeds(5000) {
        let (context, word) = (context(&mut rng, 4), Word::lasso(&mut rng, 300));
        let (trace, direction) = (trace(&word), context.direction());
        let holds = |interval| trace.mark(&context.fill(interval)).unwrap().verdict() == Truth::True;
        match trace.weaken(&context).unwrap() {
            Outcome::Holds => assert!(holds(context.interval())),
            Outcome::Weakened(found) => {
                assert!(holds(found) && !holds(direction.next_stronger(found).unwrap()))
            }
            Outcome::Impossible => assert!(!holds(context.weakest())),
            other => panic!("{other:?} on a lasso with no gaps"),
        }
    }
}

fn weaken(text: &str, path: &str, word: &Word) -> Outcome {
    trace(word).weaken(&Context::new(over_p_and_q(text), &path.parse().unwrap()).unwrap()).unwrap()
}

#[test]
fn a_release_whose_obligation_never_fails_needs_nothing_of_its_releaser() {
    assert_eq!(weaken("(FALSE U[0,0] FALSE) R[0,0] TRUE", "0", &word("0", "0", Some(0))), Outcome::Holds);
    assert_eq!(weaken("(TRUE U[0,0] p) R[0,0] TRUE", "0", &word("010", "000", Some(2))), Outcome::Holds);
}

#[test]
fn a_releaser_counts_from_the_lower_bound_once_not_twice() {
    let outcome = weaken("p R[2,4] F[0,0] q", "1", &word("00100000", "00010001", Some(7)));
    assert_eq!(outcome, Outcome::Weakened(Interval::new(0, 1).unwrap()));
}

#[test]
fn a_log_gives_the_bound_it_does_not_refute() {
    let reached = Interval::new(0, 3).unwrap();
    let outcome = weaken("G(p -> F[0,1] q)", "0,1", &word("10100", "01000", None));
    assert_eq!(outcome, Outcome::Unknown { reached, reason: Reason::Unrecorded });
    assert_eq!(weaken("G(p -> F[0,1] q)", "0,1", &word("10000", "00010", None)), Outcome::Weakened(reached));
}
