use certes_vcgen::{
    Definition, Expr, Function, Place, PremiseKind, Procedure, Program, Reason, Stmt, Type, Var, Verdict,
};

use crate::{assert_open, ints, last, main_of, premises};

/// A program that defines `f(n)`, and claims something about it and any `x`.
fn about(define: impl Fn(&Function, &Var) -> Definition, claim: impl Fn(&Function, &Var) -> Expr) -> Program {
    let [n, x] = ints(["n", "x"]);
    let f = Function::new("f", [&n], Type::Int);
    Program::builder()
        .function(define(&f, &n))
        .procedure(main_of(&[&x], [Stmt::assert(claim(&f, &x))]))
        .build()
        .unwrap()
}

fn fibonacci(f: &Function, n: &Var) -> Definition {
    Definition::new(f, n.le(1).ite(n, f.call([n - 1]) + f.call([n - 2])))
}

#[test]
fn recursion_is_unfolded_as_deep_as_a_proof_or_a_failure_needs() {
    assert!(premises(&assert_open(&about(fibonacci, |f, _| f.call([20]).equals(6765)), &[])).is_empty());
    assert_open(
        &about(fibonacci, |f, x| x.gt(1).implies(f.call([x]).equals(f.call([x - 1]) + f.call([x - 2])))),
        &[],
    );
    let report = assert_open(&about(fibonacci, |f, x| f.call([x]).differs(8)), &["assertion refuted"]);
    assert_eq!(last(&report).to_string(), "an execution fails where x = 6");
}

#[test]
fn a_truth_that_needs_induction_is_unknown_and_not_refuted() {
    let identity = |f: &Function, n: &Var| Definition::new(f, n.le(0).ite(0, f.call([n - 1])));
    let report = assert_open(&about(identity, |f, x| f.call([x]).equals(0)), &["assertion unknown"]);
    assert!(matches!(last(&report), Verdict::Unknown(Reason::Unfolding(_) | Reason::Solver(_))));
}

#[test]
fn a_function_that_is_not_shown_to_terminate_supports_nothing() {
    let endless = |f: &Function, n: &Var| Definition::new(f, f.call([n]) + 1);
    let report = assert_open(&about(endless, |f, x| f.call([x]).equals(42)), &["assertion unknown"]);
    assert_eq!(
        last(&report).to_string(),
        "unknown: its proof needs that `f` always returns, which was not shown"
    );
    assert_eq!(report.contradictions().map(|reach| reach.place()).collect::<Vec<_>>(), [Place::Definitions]);
    assert!(report.inconsistency().is_some() && !report.holds());

    let measured = |f: &Function, n: &Var| endless(f, n).decreases(n);
    assert_open(
        &about(measured, |f, x| f.call([x]).equals(42)),
        &["termination refuted", "assertion unknown"],
    );
}

#[test]
fn a_call_must_meet_a_functions_precondition() {
    let inverse = |f: &Function, n: &Var| Definition::new(f, Expr::from(100) / n).requires(n.differs(0));
    assert_open(&about(inverse, |f, x| x.gt(0).implies(f.call([x]).le(100))), &[]);
    assert_open(
        &about(inverse, |f, x| f.call([x]).equals(f.call([x]) + 0)),
        &["precondition refuted", "precondition unknown"],
    );
}

#[test]
fn axioms_about_an_abstract_type_are_premises_of_the_proofs_that_use_them() {
    if !crate::has_quantifiers() {
        return;
    }
    let [a, b] = ["a", "b"].map(|name| Var::new(name, Type::Abstract("Key".into())));
    let invert = Function::new("invert", [&a], a.ty().clone());
    let build = |axiom: Expr, claim: Expr| {
        let builder = Program::builder().function(Definition::uninterpreted(&invert)).axiom(axiom);
        builder.procedure(main_of(&[&b], [Stmt::assert(claim)])).build().unwrap()
    };
    let twice = |var: &Var| invert.call([invert.call([var])]).equals(var);
    let report = assert_open(&build(Expr::forall([&a], twice(&a)), twice(&b)), &[]);
    assert_eq!(report.premises()[0].kind(), PremiseKind::Axiom);
    assert_open(&build(true.into(), twice(&b)), &["assertion unproved"]);
    let report = assert_open(&build(false.into(), twice(&b)), &[]);
    assert_eq!(last(&report).proof().unwrap().vacuity().unwrap().place(), Place::Axioms);
    assert!(report.inconsistency().is_some() && !report.holds());
}

#[test]
fn a_lemma_counts_only_as_far_as_it_terminates() {
    let ([n, x], used) = (ints(["n", "x"]), Var::new("used", Type::Bool));
    let (zero, lemma) = (Function::new("zero", [&n], Type::Int), Function::new("lemma", [&n], Type::Bool));
    let build = |procedure: Procedure| {
        let induction = [Stmt::if_then(n.gt(0), [Stmt::call("lemma", [&n - 1], [])])];
        Program::builder()
            .function(Definition::new(&zero, n.le(0).ite(0, zero.call([&n - 1]))))
            .function(Definition::computed_by(&lemma, "lemma"))
            .procedure(procedure.parameter(&n).ensures(zero.call([&n]).equals(0)).body(induction))
            .procedure(main_of(
                &[&x],
                [Stmt::declare(&used, lemma.call([&x])), Stmt::assert(zero.call([&x]).equals(0))],
            ))
            .build()
            .unwrap()
    };
    assert!(premises(&assert_open(&build(Procedure::new("lemma")), &[])).is_empty());
    assert!(premises(&assert_open(&build(Procedure::new("lemma").decreases(&n)), &[])).is_empty());
}

#[test]
fn an_expression_translates_for_other_engines() {
    use certes_smt_bridge::{Session, Sort, Status, Term};
    let [n, x] = ints(["n", "x"]);
    let double = Function::new("double", [&n], Type::Int);
    let program = Program::builder().function(Definition::new(&double, &n * 2)).build().unwrap();
    let term = Term::var("x", Sort::Int);
    let translation = program.translate(&double.call([&x]).equals(-14), |_| Some(term.clone())).unwrap();
    let mut session = Session::new(&certes_vcgen::Solver::discover().unwrap());
    translation.background.iter().chain([&translation.term]).for_each(|fact| session.assert(fact).unwrap());
    assert_eq!(session.check().unwrap(), Status::Sat);
    assert_eq!(session.value(&term).unwrap().as_int(), Some(&(-7).into()));
}

#[test]
fn an_axiom_does_not_let_a_contract_prove_itself() {
    let [n, r] = ints(["n", "r"]);
    let f = Function::new("f", [&n], Type::Int);
    let procedure =
        Procedure::new("f").parameter(&n).result(&r).ensures(r.lt(&r)).body([Stmt::assign(&r, 0)]);
    let builder = Program::builder().function(Definition::computed_by(&f, "f")).axiom(f.call([0]).ge(0));
    let report = crate::prove(&builder.procedure(procedure).build().unwrap());
    assert!(last(&report).proof().is_none(), "{}", last(&report));
}

#[test]
fn an_axiom_does_not_let_two_functions_prove_that_each_other_terminates() {
    let [n] = ints(["n"]);
    let [f, g] = ["f", "g"].map(|name| Function::new(name, [&n], Type::Int));
    let endless = |f: &Function| Definition::new(f, f.call([&n]) + 1).decreases(&n);
    let builder = Program::builder().function(endless(&f)).function(endless(&g));
    let report = crate::prove(&builder.axiom(f.call([0]).le(g.call([0]))).build().unwrap());
    assert_eq!(
        report.findings().iter().map(|finding| finding.verdict().holds()).collect::<Vec<_>>(),
        [false; 2]
    );
}

#[test]
fn a_procedure_that_calls_one_with_no_body_is_a_function_only_if_that_one_is() {
    let [n, r] = ints(["n", "r"]);
    let [outer, inner] = ["outer", "inner"].map(|name| Function::new(name, [&n], Type::Int));
    let builder = || {
        let header = |name: &str| Procedure::new(name).parameter(&n).result(&r);
        Program::builder()
            .procedure(header("inner"))
            .procedure(header("outer").body([Stmt::call("inner", [n.expr()], [&r])]))
            .function(Definition::computed_by(&outer, "outer"))
    };
    let error = builder().build().unwrap_err();
    assert!(error.to_string().contains("`outer` is no function"), "{error}");
    assert!(builder().function(Definition::computed_by(&inner, "inner")).build().is_ok());
}

#[test]
fn a_function_known_by_a_contract_with_no_body_rests_on_that_contract() {
    let [n, r] = ints(["n", "r"]);
    let f = Function::new("f", [&n], Type::Int);
    let builder = Program::builder()
        .procedure(Procedure::new("f").parameter(&n).result(&r).ensures(r.gt(&n)))
        .function(Definition::computed_by(&f, "f"))
        .procedure(main_of(&[], [Stmt::assert(f.call([0]).gt(0))]));
    assert_eq!(premises(&assert_open(&builder.build().unwrap(), &[])), ["r > n"]);
}
