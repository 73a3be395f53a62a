use certes_vcgen::{
    Budget, Doubt, Expr, Fact, Kind, Label, Loop, Options, Origin, Place, Program, Reason, Stmt, Type, Value,
    Var, Verdict,
};

use crate::{assert_open, ints, last, line, main_of, pool, premises, program};

fn multiply(bounded: bool, step: i64) -> Program {
    let [m, n, i, r] = ints(["m", "n", "i", "r"]);
    let looping = Loop::new(i.lt(&n).at(line(4))).modifies([&i, &r]).invariant(i.ge(0).at(line(5)));
    let looping = if bounded { looping.invariant(i.le(&n).at(line(6))) } else { looping };
    let body = [Stmt::assign(&r, &r + &m).at(line(8)), Stmt::assign(&i, &i + step).at(line(9))];
    let statements = [
        Stmt::assume(n.ge(0)).at(line(1)),
        Stmt::declare(&i, 0).at(line(2)),
        Stmt::declare(&r, 0).at(line(3)),
        looping.invariant(r.equals(&m * &i).at(line(7))).body(body).at(line(4)),
        Stmt::assert(r.equals(&m * &n)).at(line(10)),
    ];
    program(&[&m, &n], statements)
}

fn texts(facts: &[Fact]) -> Vec<(&str, Origin)> {
    facts.iter().map(|fact| (fact.text(), fact.origin())).collect()
}

#[test]
fn each_clause_is_proved_on_entry_and_at_the_end_using_those_before() {
    use Origin::*;
    let conditions = multiply(true, 1).conditions().unwrap();
    let [entry, end] = &conditions.obligations_in(line(7)).collect::<Vec<_>>()[..] else {
        panic!("two obligations")
    };
    assert_eq!((entry.kind(), end.kind()), (Kind::InvariantEntry, Kind::InvariantPreserved));
    let expected = [
        ("n >= 0", Assumption),
        ("i == 0", Assignment),
        ("r == 0", Assignment),
        ("i >= 0", Checked),
        ("i <= n", Checked),
    ];
    assert_eq!(texts(entry.sequent().facts()), expected);
    let expected = [
        ("n >= 0", Assumption),
        ("i@1 >= 0", Invariant),
        ("i@1 <= n", Invariant),
        ("r@1 == m * i@1", Invariant),
        ("i@1 < n", Guard),
        ("r == r@1 + m", Assignment),
        ("i == i@1 + 1", Assignment),
        ("i >= 0", Checked),
        ("i <= n", Checked),
    ];
    assert_eq!((texts(end.sequent().facts()), end.sequent().goal()), (expected.to_vec(), "r == m * i"));
}

#[test]
fn after_the_loop_only_the_invariant_speaks_of_what_it_modifies() {
    use Origin::*;
    let facts = multiply(true, 1).conditions().unwrap().facts_in(line(10)).unwrap();
    let expected = [
        ("n >= 0", Assumption),
        ("i >= 0", Invariant),
        ("i <= n", Invariant),
        ("r == m * i", Invariant),
        ("!(i < n)", NegatedGuard),
    ];
    assert_eq!(texts(&facts), expected);
    assert_eq!(facts[2].span(), Some(line(6)));
}

#[test]
fn a_proof_rests_on_the_assumptions_of_the_invariants_that_it_uses() {
    let report = assert_open(&multiply(true, 1), &[]);
    assert_eq!(last(&report).proof().unwrap().premises()[0].span(), Some(line(1)));
    assert_eq!(premises(&report), ["n >= 0"]);
    assert_eq!(last(&report).to_string(), "proved (partial correctness)");
}

#[test]
fn a_weak_invariant_is_told_from_a_real_failure() {
    let report = assert_open(&multiply(false, 1), &["assertion unproved"]);
    let Verdict::Unproved(gap) = last(&report) else { unreachable!() };
    let value = |name: &str| &gap.values().iter().find(|(found, _)| found == name).unwrap().1;
    assert!(value("i") > value("n") && gap.is_checked());
    assert!(matches!(gap.doubt(), Doubt::NoFailure { .. }));

    let report = crate::prove(&multiply(true, 2));
    let mut refuted =
        report.findings().iter().filter(|finding| matches!(finding.verdict(), Verdict::Refuted(_)));
    assert_eq!(refuted.next().unwrap().obligation().span(), Some(line(6)));
    assert!(matches!(last(&report), Verdict::Unknown(Reason::RestsOn(_))), "{}", last(&report));
}

#[test]
fn a_failure_after_many_iterations_on_constants_is_found() {
    let [i] = ints(["i"]);
    let body = [Stmt::assert(i.differs(500)), Stmt::assign(&i, &i + 1)];
    let report = assert_open(
        &program(&[], [Stmt::declare(&i, 0), Loop::new(i.lt(1000)).body(body)]),
        &["assertion refuted"],
    );
    let Verdict::Refuted(counterexample) = last(&report) else { unreachable!() };
    assert_eq!(counterexample.values(), [(i, Value::from(500))]);
}

#[test]
fn an_unlisted_write_is_reported_and_never_trusted() {
    let [i, other] = ints(["i", "other"]);
    let build = |looping: Loop| {
        let body = [Stmt::assign(&i, &i + 1), Stmt::assign(&other, 1).at(line(3))];
        program(
            &[],
            [
                Stmt::declare(&i, 0),
                Stmt::declare(&other, 0),
                looping.body(body),
                Stmt::assert(other.equals(0)),
            ],
        )
    };
    let report =
        assert_open(&build(Loop::new(i.lt(2)).modifies([&i])), &["modifies unproved", "assertion refuted"]);
    assert_eq!(report.findings()[0].obligation().span(), Some(line(3)));
    assert_open(&build(Loop::new(i.lt(2))), &["assertion refuted"]);
}

#[test]
fn a_measure_proves_termination() {
    let [n, i] = ints(["n", "i"]);
    let build = |measure: Expr| {
        let looping = Loop::new(i.lt(&n)).decreases(measure).body([Stmt::assign(&i, &i + 1)]);
        program(&[&n], [Stmt::declare(&i, 0), looping])
    };
    assert!(!last(&assert_open(&build(&n - &i), &[])).proof().unwrap().is_partial());
    assert_open(&build(i.expr()), &["termination refuted"]);
    assert_open(&build(-&i), &["termination refuted"]);
}

#[test]
fn the_guard_must_be_defined_in_every_iteration() {
    let [i] = ints(["i"]);
    let looping = Loop::new((Expr::from(6) / &i).gt(0)).body([Stmt::assign(&i, &i - 1)]);
    assert_open(&program(&[], [Stmt::declare(&i, 3), looping]), &["divisor refuted"]);
}

#[test]
fn reachability_of_the_guard_its_negation_and_branches() {
    let [x] = ints(["x"]);
    let dead_branch = Stmt::if_then(x.lt(0), []);
    let statements =
        [Stmt::assume(x.gt(0)), dead_branch, Loop::new(x.lt(0)).body([]), Loop::new(true).body([])];
    let conditions = program(&[&x], statements).conditions().unwrap();
    let report = conditions.prove_with(&Options::new().with_branches(true), &pool(), &Budget::unlimited());
    let found: Vec<_> =
        report.reachability().iter().map(|reach| (reach.place(), reach.is_satisfiable().unwrap())).collect();
    use Place::*;
    let expected = [
        (Assumption, true),
        (Then, false),
        (Else, true),
        (LoopBody, false),
        (LoopExit, true),
        (LoopBody, true),
        (LoopExit, false),
    ];
    assert_eq!(found, expected);
    assert_eq!(report.contradictions().count(), 0);
}

#[test]
fn early_exits_carry_their_own_facts() {
    let ([n, i], outer) = (ints(["n", "i"]), Label::new());
    let build = |exit: Stmt, claim: Expr| {
        let body = [Stmt::if_then(i.equals(&n), [Stmt::assign(&i, 20), exit]), Stmt::assign(&i, &i + 1)];
        let looping = Loop::new(i.lt(5)).invariant(i.le(5)).body(body);
        program(
            &[&n],
            [
                Stmt::declare(&i, 0),
                Stmt::labelled(&outer, [looping, Stmt::assign(&i, &i + 1)]),
                Stmt::assert(claim),
            ],
        )
    };
    assert_open(&build(Stmt::break_loop(), i.equals(6).or(i.equals(21))), &[]);
    assert_open(&build(Stmt::exit(&outer), i.equals(6).or(i.equals(20))), &[]);
    assert_open(&build(Stmt::return_now(), i.equals(6)), &[]);
    assert_open(&build(Stmt::break_loop(), i.equals(6)), &["assertion refuted"]);
    assert_open(&build(Stmt::continue_loop(), true.into()), &["invariant-preserved refuted"]);
}

#[test]
fn an_unrolled_loop_needs_no_invariant_only_if_it_ends_in_time() {
    let [i] = ints(["i"]);
    let build = |iterations| {
        let looping = Loop::new(i.lt(3)).unrolled(iterations).body([Stmt::assign(&i, &i + 1)]);
        program(&[], [Stmt::declare(&i, 0), looping, Stmt::assert(i.equals(3))])
    };
    assert_open(&build(3), &[]);
    assert_open(&build(2), &["assertion unproved"]);
}

#[test]
fn a_wrong_loop_under_quantified_facts_is_refuted() {
    let [i, j, at, gaps] = ints(["i", "j", "at", "gaps"]);
    let a = Var::new("a", Type::seq(Type::Int));
    let rises =
        Expr::forall([&i, &j], i.ge(0).and(i.lt(&j)).and(j.lt(a.length())).implies(a.get(&i).le(a.get(&j))));
    let count = Stmt::if_then(a.get(&at - 1).lt(a.get(&at)), [Stmt::assign(&gaps, &gaps + 1)]);
    let scan = Loop::new(at.lt(a.length())).invariant(at.ge(1)).body([count, Stmt::assign(&at, &at + 1)]);
    let body = [Stmt::declare(&at, 1), Stmt::declare(&gaps, 0), scan, Stmt::assert(gaps.lt(2))];
    let report =
        crate::prove(&Program::builder().procedure(main_of(&[&a], body).requires(rises)).build().unwrap());
    assert!(matches!(last(&report), Verdict::Refuted(_)), "{}", last(&report));
}
