use certes_assurance::{Case, Claim, Label};
use certes_vcgen::{Clause, Loop, Stmt};

use crate::{ints, program, prove};

#[test]
fn a_report_is_a_case_whose_claims_rest_on_what_their_proofs_used() {
    let [x, y] = ints(["x", "y"]);
    let statements = [
        Stmt::assume(Clause::labelled("sensor range", x.gt(0))),
        Loop::new(false).body([]),
        Stmt::assert(x.ge(0)),
        Stmt::if_else(y.gt(0), [Stmt::assert(y.differs(7))], [Stmt::assert(y.differs(7))]),
    ];
    let claims = prove(&program(&[&x, &y], statements)).claims();
    let labels: Vec<_> = claims.findings.iter().map(|claim| claim.verdict().word()).collect();
    assert_eq!(labels, ["proved", "refuted", "proved"]);
    assert!(claims.findings[0].scope().not_claimed()[0].contains("partial correctness"));

    let case = Case::new(claims).unwrap();
    assert_eq!(case.get("sensor range").unwrap().claim().label(), Some(Label::Assumed));
    assert_eq!(case.get("main: the assertion `x >= 0` holds").unwrap().summary(), "proved given (x > 0)");
    assert!(case.get("main: the assertion `y != 7` holds #2").unwrap().claim().premises().is_empty());
}

/// The case of a procedure that asserts, under each label, that `x * x` is at least a bound.
fn bounded_below(bounds: &[(&str, i64)]) -> Case {
    let [x] = ints(["x"]);
    let assertion =
        |&(label, bound): &(&str, i64)| Stmt::assert(Clause::labelled(label, (&x * &x).ge(bound)));
    Case::new(prove(&program(&[&x], Vec::from_iter(bounds.iter().map(assertion)))).claims()).unwrap()
}

#[test]
fn a_reworded_clause_keeps_the_identifier_of_its_label_and_counts_as_changed() {
    let before = bounded_below(&[("floor", 0)]);
    let after = bounded_below(&[("floor", -1)]);
    assert!(before.get("main: assertion floor").is_some());
    assert!(after.get("main: assertion floor").is_some());
    let regressions = after.regressions_since(&before);
    assert_eq!(regressions.len(), 1);
    assert!(regressions[0].reasons()[0].starts_with("said `"), "{regressions:?}");
}

#[test]
fn clauses_that_share_a_label_are_known_by_their_statements() {
    let case = bounded_below(&[("floor", -1), ("floor", 0)]);
    assert_eq!(case.claims().len(), 2);
    assert!(case.claims().all(|each| each.id() == each.claim().statement()));
}

#[test]
fn a_baseline_that_knows_labelled_clauses_by_their_statements_still_compares() {
    let case = bounded_below(&[("floor", 0)]);
    let by_statement = |claim: &Claim| claim.clone().with_id(claim.statement());
    let baseline = Case::new(case.claims().map(|each| by_statement(each.claim()))).unwrap();
    assert_eq!(case.regressions_since(&baseline), []);
    let regressions = bounded_below(&[("floor", -1)]).regressions_since(&baseline);
    assert_eq!(regressions[0].reasons(), ["is no longer made"]);
}
