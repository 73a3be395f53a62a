//! The exact evaluator against values that are known in closed form.

use certes_expectation::Calculus::{Ert, Uwlp, Wlp, Wp};
use certes_expectation::*;

fn ratio(numerator: i64, denominator: i64) -> Value {
    BigRational::new(numerator.into(), denominator.into()).into()
}

/// From `x = start`, while `x` is not 0 or 5.
fn value(
    calculus: Calculus,
    start: i32,
    post: fn(&Var) -> Expr,
    body: impl Fn(&Var) -> Vec<Stmt>,
) -> Result<Value, Error> {
    let x = Var::new("x", Type::UInt);
    let looped = Stmt::while_loop(x.expr().gt(0).and(!x.expr().equals(5)), Rule::unroll(0), body(&x));
    let procedure = Procedure::new("p", Direction::Lower).calculus(calculus).output(&x).post(post(&x));
    let program = Program::builder().procedure(procedure.body([Stmt::assign(&x, start), looped])).build()?;
    program.evaluate("p", &[], &Budget::unlimited().with_states(5_000))
}

fn either(probability: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>) -> Stmt {
    let coin = Var::new("coin", Type::Bool);
    Stmt::block([
        Stmt::declare(&coin),
        Stmt::sample(&coin, Distribution::flip(probability)),
        Stmt::if_else(&coin, then, otherwise),
    ])
}

fn bet(x: &Var, odds: Expr) -> Stmt {
    either(odds, vec![Stmt::assign(x, x + 1)], vec![Stmt::assign(x, x - 1)])
}

fn wins(x: &Var) -> Expr {
    x.expr().equals(5).iverson()
}

#[test]
fn a_gambler_is_ruined_as_the_textbook_says() {
    assert_eq!(value(Wp, 2, wins, |x| vec![bet(x, Expr::ratio(1, 2))]), Ok(ratio(2, 5)));
    assert_eq!(value(Wp, 2, wins, |x| vec![bet(x, Expr::ratio(1, 3))]), Ok(ratio(3, 31)));
    assert_eq!(value(Ert, 2, |_| 0.into(), |x| vec![Stmt::tick(1), bet(x, Expr::ratio(1, 2))]), Ok(6.into()));
}

#[test]
fn the_calculi_differ_in_what_an_endless_run_counts() {
    // From 1, it ends with probability 1/3, and otherwise stays at 2.
    let body = |x: &Var| {
        let first = either(Expr::ratio(1, 3), vec![Stmt::assign(x, 5)], vec![Stmt::assign(x, 2)]);
        vec![Stmt::if_else(x.expr().equals(1), [first], [])]
    };
    let values =
        [Wp, Wlp, Uwlp].map(|calculus| value(calculus, 1, |x| wins(x) * Expr::ratio(1, 2), body).unwrap());
    assert_eq!(values, [ratio(1, 6), ratio(5, 6), Value::Infinity]);

    // An endless path of probability 0 is enough for uwlp only.
    let values = [Wp, Wlp, Uwlp]
        .map(|calculus| value(calculus, 2, wins, |x| vec![bet(x, Expr::ratio(1, 2))]).unwrap());
    assert_eq!(values, [ratio(2, 5), ratio(2, 5), Value::Infinity]);
}

#[test]
fn a_chooser_may_stall_for_ever() {
    let may_stall = |choice, cost: i32| {
        move |x: &Var| vec![Stmt::choose(choice, [bet(x, Expr::ratio(1, 2))], [Stmt::tick(cost)])]
    };
    assert_eq!(value(Wp, 2, wins, may_stall(Choice::Demonic, 0)), Ok(0.into()));
    assert_eq!(value(Wp, 2, wins, may_stall(Choice::Angelic, 0)), Ok(ratio(2, 5)));
    assert_eq!(value(Wlp, 2, wins, may_stall(Choice::Demonic, 0)), Ok(ratio(2, 5)));
    assert_eq!(value(Wlp, 2, wins, may_stall(Choice::Angelic, 0)), Ok(1.into()));
    assert_eq!(value(Ert, 2, wins, may_stall(Choice::Demonic, 1)), Ok(ratio(2, 5)));
    assert_eq!(value(Ert, 2, wins, may_stall(Choice::Angelic, 1)), Ok(Value::Infinity));
}

#[test]
fn both_choosers_play_their_best() {
    let body = |x: &Var| {
        let demon = |odds| Stmt::choose(Choice::Demonic, [Stmt::assign(x, 5)], [bet(x, odds)]);
        vec![Stmt::choose(Choice::Angelic, [demon(Expr::ratio(1, 3))], [demon(Expr::ratio(1, 2))])]
    };
    assert_eq!(value(Wp, 2, wins, body), Ok(ratio(2, 5)));
}

#[test]
fn what_cannot_be_evaluated_is_a_limitation() {
    let endless = value(Wp, 6, wins, |x| vec![Stmt::assign(x, x + 1)]).unwrap_err();
    assert_eq!(endless.stop_reason(), Some(StopReason::States(5_000)));
    for body in [
        |x: &Var| vec![Stmt::havoc(Direction::Lower, [x])],
        |_: &Var| vec![Stmt::weigh(2)],
        |x: &Var| vec![Stmt::tick(x / (x - 1))],
    ] {
        assert!(value(Wp, 1, wins, body).unwrap_err().is_limitation());
    }
}
