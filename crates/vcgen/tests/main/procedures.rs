use std::time::Duration;

use certes_vcgen::{
    Budget, Expr, Pool, PremiseKind, Procedure, Program, Reason, Solver, Stmt, Type, Var, Verdict,
};

use crate::{assert_open, ints, last, line, main_of, open, pool, premises, program};

#[test]
fn a_call_is_judged_by_the_contract_alone() {
    let [counter, other, by] = ints(["counter", "other", "by"]);
    let build = |inlined: bool, argument: i64, claim: Expr| {
        let bump =
            Procedure::new("bump").parameter(&by).requires(by.gt(0)).ensures(counter.gt(counter.old()));
        let bump = bump.body([Stmt::assign(&counter, &counter + &by)]);
        let main = main_of(&[], [Stmt::call("bump", [argument.into()], []), Stmt::assert(claim)]);
        let builder = Program::builder().global(&counter).global(&other);
        builder.procedure(if inlined { bump.inlined() } else { bump }).procedure(main).build().unwrap()
    };
    let exactly = || counter.equals(counter.old() + 2);
    assert_open(&build(false, 2, counter.gt(counter.old()).and(other.equals(other.old()))), &[]);
    assert_open(&build(false, 2, exactly()), &["assertion unproved"]);
    assert_open(&build(true, 2, exactly()), &[]);
    assert_open(&build(false, 0, true.into()), &["precondition refuted"]);
}

#[test]
fn a_reference_is_seen_by_the_caller_and_may_keep_its_length() {
    let [theirs, ours] = ["theirs", "ours"].map(|name| Var::new(name, Type::seq(Type::Int)));
    let build = |callee: Procedure| {
        let callee = callee.requires(theirs.length().gt(0)).body([Stmt::assign(theirs.get(0), 9)]);
        let checks =
            [Stmt::assert(ours.length().equals(2)), Stmt::assert(ours.equals(Expr::seq(Type::Int, [1, 2])))];
        let body = [Stmt::declare(&ours, Expr::seq(Type::Int, [1, 2])), Stmt::call("set", [ours.expr()], [])];
        Program::builder()
            .procedure(callee)
            .procedure(main_of(&[], body.into_iter().chain(checks)))
            .build()
            .unwrap()
    };
    assert_open(&build(Procedure::new("set").fixed_length_reference(&theirs)), &["assertion refuted"]);
    assert_open(
        &build(Procedure::new("set").reference(&theirs)),
        &["assertion unproved", "assertion refuted"],
    );
}

#[test]
fn recursion_is_partial_until_it_has_a_measure() {
    let [n, r] = ints(["n", "r"]);
    let build = |procedure: Procedure| {
        let step = [Stmt::call("twice", [&n - 1], [&r]), Stmt::assign(&r, &r + 2)];
        let twice = procedure.parameter(&n).result(&r).requires(n.ge(0)).ensures(r.equals(&n * 2));
        Program::builder()
            .procedure(twice.body([Stmt::if_else(n.equals(0), [Stmt::assign(&r, 0)], step)]))
            .build()
            .unwrap()
    };
    assert!(last(&assert_open(&build(Procedure::new("twice")), &[])).proof().unwrap().is_partial());
    assert!(
        !last(&assert_open(&build(Procedure::new("twice").decreases(&n)), &[])).proof().unwrap().is_partial()
    );
}

#[test]
fn only_the_assumptions_that_were_used_are_premises() {
    let [x, y, reading] = ints(["x", "y", "reading"]);
    let sensor = Procedure::new("sensor").result(&reading).ensures(reading.ge(0));
    let z = Var::new("z", Type::Int);
    let body = [
        Stmt::assume(x.gt(0)),
        Stmt::assume(y.gt(0)),
        Stmt::declare_by_call("sensor", [], [&z]),
        Stmt::assert((&x + &z).gt(0)),
    ];
    let report = assert_open(
        &Program::builder().procedure(sensor).procedure(main_of(&[&x, &y], body)).build().unwrap(),
        &[],
    );
    let proof = last(&report).proof().unwrap();
    assert_eq!(
        proof.sequent().to_string(),
        "  x > 0  [assumption]\n  z >= 0  [callee's contract]\n⊢ x + z > 0"
    );
    assert_eq!(premises(&report), ["x > 0", "reading >= 0"]);
    assert_eq!(proof.premises()[1].kind(), PremiseKind::Contract);
}

#[test]
fn contradictory_assumptions_are_flagged_where_they_apply() {
    let [x] = ints(["x"]);
    let branch = [Stmt::assume(x.lt(0)).at(line(2)), Stmt::assert(x.equals(77))];
    let report = assert_open(&program(&[&x], [Stmt::if_then(x.gt(5), branch), Stmt::assert(x.le(5))]), &[]);
    assert_eq!(report.contradictions().map(|reach| reach.span()).collect::<Vec<_>>(), [Some(line(2))]);
    let vacuity: Vec<_> = report
        .findings()
        .iter()
        .map(|finding| finding.verdict().proof().unwrap().vacuity().is_some())
        .collect();
    assert_eq!(vacuity, [true, false]);

    let impossible = main_of(&[&x], [Stmt::assert(false)]).requires(x.gt(0)).requires(x.lt(0));
    let report = assert_open(&Program::builder().procedure(impossible).build().unwrap(), &[]);
    assert!(last(&report).proof().unwrap().vacuity().is_some());
}

#[test]
fn what_follows_a_false_assertion_is_neither_proved_nor_a_contradiction() {
    let [x] = ints(["x"]);
    let statements = [Stmt::assert(x.lt(&x)), Stmt::assume(x.gt(0)), Stmt::assert(x.equals(-1))];
    let report = assert_open(&program(&[&x], statements), &["assertion refuted", "assertion unknown"]);
    assert_eq!(report.contradictions().count(), 0);
}

#[test]
fn a_spent_budget_decides_nothing() {
    let [x] = ints(["x"]);
    let conditions = program(&[&x], [Stmt::assert((&x * &x).ge(0))]).conditions().unwrap();
    let report = conditions.prove(&pool(), &Budget::unlimited().with_time(Duration::ZERO));
    assert_eq!(last(&report).to_string(), "unknown: the time limit of 0 s was reached");
}

#[cfg(unix)]
#[test]
fn a_solver_that_always_says_sat_refutes_nothing() {
    let script = "while read -r line; do case $line in *check-sat*) echo sat;; *get-value*) echo '((x 1))';; \
        *get-info*) echo '(:name \"liar\")';; *) echo success;; esac; done";
    let [x] = ints(["x"]);
    let conditions = program(&[&x], [Stmt::assert((&x * &x).ge(0))]).conditions().unwrap();
    let report = conditions.prove(&Pool::new(Solver::new("sh", ["-c", script])), &Budget::unlimited());
    assert_eq!(open(&report), ["assertion unknown"]);
    assert!(matches!(last(&report), Verdict::Unknown(Reason::Solver(_))));
}

#[test]
fn an_inlined_procedure_does_not_catch_its_callers_exits() {
    let ([n, x], done) = (ints(["n", "x"]), certes_vcgen::Label::new());
    let callee = Procedure::new("callee").inlined().body([Stmt::labelled(&done, [])]);
    let block =
        [Stmt::if_then(n.gt(0), [Stmt::exit(&done)]), Stmt::call("callee", [], []), Stmt::assign(&x, 1)];
    let body = [Stmt::declare(&x, 0), Stmt::labelled(&done, block), Stmt::assert(x.equals(1))];
    let program = Program::builder().procedure(callee).procedure(main_of(&[&n], body)).build().unwrap();
    assert_open(&program, &["assertion refuted"]);
}

#[test]
fn a_postcondition_is_known_only_as_far_as_the_call_meets_the_precondition() {
    let [n, r, x, y] = ints(["n", "r", "x", "y"]);
    let build = |has_body: bool, known: Expr| {
        let callee = Procedure::new("copy").parameter(&n).result(&r).requires(n.gt(0)).ensures(r.gt(0));
        let callee = if has_body { callee.body([Stmt::assign(&r, &n)]) } else { callee };
        let body =
            [Stmt::assume(known), Stmt::declare_by_call("copy", [x.expr()], [&y]), Stmt::assert(y.gt(0))];
        Program::builder().procedure(callee).procedure(main_of(&[&x], body)).build().unwrap()
    };
    for has_body in [true, false] {
        assert_open(&build(has_body, true.into()), &["precondition refuted", "assertion unknown"]);
        let report = assert_open(&build(has_body, x.gt(5)), &[]);
        let premises = last(&report).proof().unwrap().premises();
        assert!(premises.iter().any(|premise| premise.to_string() == "x > 5"), "{premises:?}");
    }
}
