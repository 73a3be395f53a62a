use certes_assurance::{Case, Label};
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
