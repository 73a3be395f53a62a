//! What an outcome tells of the intervals that hold and fail.

use certes_lasso::mtl::{Context, Interval};
use certes_lasso::{Outcome, Reason, StopReason};

use crate::over_p_and_q;

fn to(upper: u64) -> Interval {
    Interval::new(1, upper).unwrap()
}

#[test]
fn whether_it_holds_and_what_it_refutes() {
    let endless = to(1).with_upper(None).unwrap();
    let unknown = |upper| Outcome::Unknown { reached: to(upper), reason: Reason::Unrecorded };
    for (formula, outcome, holds, refuted) in [
        ("F[1,4] p", Outcome::Holds, true, None),
        ("F[1,4] p", Outcome::Weakened(to(7)), true, Some(to(6))),
        ("G[1,4] p", Outcome::Weakened(to(2)), true, Some(to(3))),
        ("F[1,4] p", Outcome::Unbounded(endless), true, Some(to(4))),
        ("F[1,4] p", Outcome::Impossible, false, Some(endless)),
        ("G[1,4] p", Outcome::Impossible, false, Some(to(1))),
        ("F[1,4] p", unknown(4), false, None),
        ("F[1,4] p", unknown(6), false, Some(to(5))),
    ] {
        let context = Context::only_candidate(over_p_and_q(formula)).unwrap();
        assert_eq!((outcome.holds(), outcome.refuted(&context)), (holds, refuted), "{formula}: {outcome:?}");
    }
}

#[test]
fn only_a_spent_budget_is_a_reason_to_stop() {
    assert_eq!(Reason::from(StopReason::States(9)).stop_reason(), Some(StopReason::States(9)));
    assert_eq!(Reason::Bounded(9).stop_reason(), None);
}
