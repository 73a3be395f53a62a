//! Bounds on single traces that random cases seldom reach.

use certes_lasso::mtl::{Bindings, Context, Formula, Interval, Template};
use certes_lasso::{Outcome, Trace, TraceError};
use certes_testkit::Word;

use crate::{trace, word};

fn weaken(text: &str, word: &Word) -> Result<Outcome, TraceError> {
    let named = Template::parse(text, &Bindings::new().with("n", 0)).unwrap().context("n").unwrap();
    let context: Context<usize> =
        named.try_map(|atom| Ok::<_, ()>((atom.to_string() == "q").into())).unwrap();
    trace(word).weaken(&context)
}

#[test]
fn an_until_does_not_reach_round_the_loop_past_a_gap() {
    let formula = "F[2,2] (p U[0,n] q)";
    assert_eq!(
        weaken(formula, &word("101", "010", Some(0))),
        Ok(Outcome::Weakened(Interval::new(0, 2).unwrap()))
    );
    assert_eq!(weaken(formula, &word("001", "010", Some(0))), Ok(Outcome::Impossible));
}

#[test]
fn the_past_may_need_a_bound_far_beyond_the_traces_length() {
    let once = word("00", "10", Some(1));
    assert_eq!(weaken("G[0,500] O[0,n] q", &once), Ok(Outcome::Weakened(Interval::new(0, 500).unwrap())));
    assert_eq!(weaken("G O[0,n] q", &once), Ok(Outcome::Unbounded(Interval::ALL)));
    let late = word(&"0".repeat(40), &format!("1{}", "0".repeat(39)), None);
    assert_eq!(weaken("G O[0,n] q", &late), Ok(Outcome::Weakened(Interval::new(0, 39).unwrap())));
}

#[test]
fn each_unbounded_operator_may_take_the_past_one_more_turn_away() {
    let third_visit = "F(p & X F(p & X F(p & O[0,n] q)))";
    assert_eq!(
        weaken(third_visit, &word("0001", "1000", Some(1))),
        Ok(Outcome::Weakened(Interval::new(0, 9).unwrap()))
    );
}

#[test]
fn blame_stops_before_nested_delays_overflow() {
    let latest = Interval::new(Interval::MAX_BOUND, Interval::MAX_BOUND).unwrap();
    let nested = (0..3000).fold(Formula::<u8>::constant(false), |inner, _| inner.next().always(latest));
    let marking = Trace::lasso(2, 0).unwrap().mark(&nested).unwrap();
    let (culprit, time) = marking.violation().unwrap();
    assert_eq!((culprit.path().to_string().as_str(), time), ("0", Interval::MAX_BOUND));
}
