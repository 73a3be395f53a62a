//! How measures are compared and guessed.

use certes_vcgen::{Definition, Expr, Function, Kind, Loop, Procedure, Program, Stmt, Type, Var};

use crate::{assert_open, ints, line, main_of, program};

#[test]
fn a_measure_may_change_its_type_from_one_procedure_to_the_next() {
    let [small, large] =
        [("small", 8), ("large", 16)].map(|(name, bits)| Var::new(name, Type::unsigned(bits)));
    let build = |passed: i64| {
        let number = |var: &Var, value: i64| Expr::number(var.ty().clone(), value);
        let call = |from: &Var, callee, to: &Var, value| {
            [Stmt::if_then(from.equals(number(from, 5)), [Stmt::call(callee, [number(to, value)], [])])]
        };
        let one = Procedure::new("one").parameter(&small).decreases(&small);
        let other = Procedure::new("other").parameter(&large).decreases(&large);
        let builder = Program::builder().procedure(one.body(call(&small, "other", &large, passed)));
        builder.procedure(other.body(call(&large, "one", &small, 4))).build().unwrap()
    };
    assert_open(&build(4), &[]);
    // Cut to 8 bits, this would be 4.
    assert_open(&build(260), &["termination refuted"]);
}

#[test]
fn a_call_that_cannot_lead_back_need_not_lower_the_measure() {
    let [n] = ints(["n"]);
    let callee = Procedure::new("callee").parameter(&n).decreases(&n).body([]);
    let caller = main_of(&[&n], [Stmt::call("callee", [&n + 1], [])]).decreases(&n);
    assert_open(&Program::builder().procedure(callee).procedure(caller).build().unwrap(), &[]);
}

#[test]
fn termination_is_reported_at_the_recursive_call() {
    let [n] = ints(["n"]);
    let again = Stmt::if_then(n.gt(0), [Stmt::call("main", [&n - 1], []).at(line(7))]).at(line(6));
    let recursive = main_of(&[&n], [again]).decreases(n.expr().at(line(2)));
    let looping = Loop::new(n.gt(0)).decreases(n.expr().at(line(3))).body([]);
    let programs = [Program::builder().procedure(recursive).build().unwrap(), program(&[&n], [looping])];
    for (program, at) in programs.iter().zip([7, 3]) {
        let conditions = program.conditions().unwrap();
        let ending = conditions.obligations().iter().find(|each| each.kind() == Kind::Termination).unwrap();
        assert_eq!(ending.span(), Some(line(at)));
    }
}

#[test]
fn a_gap_that_closes_is_guessed_as_a_measure() {
    let [low, high] = ints(["low", "high"]);
    let count = Function::new("count", [&low, &high], Type::Int);
    let check = |next: Expr, open: &[&str]| {
        let body = low.lt(&high).ite(count.call([next, high.expr()]) + 1, 0);
        let claim = Stmt::assert(count.call([&low, &high]).equals(body.clone()));
        let builder = Program::builder().function(Definition::new(&count, body));
        assert_open(&builder.procedure(main_of(&[&low, &high], [claim])).build().unwrap(), open).holds()
    };
    assert!(check(&low + 1, &[]));
    assert!(!check(&low - 1, &["assertion unknown"]));
}
