use certes_expectation::Direction::{Lower, Upper};
use certes_expectation::*;

fn program(procedure: Procedure) -> Result<Program, Error> {
    Program::builder().procedure(procedure).build()
}

#[test]
fn values_can_cross_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Program, Report, Error, Expr, Stmt, Step, Options)>();
}

#[test]
fn faults_that_no_parser_would_let_through_are_errors() {
    let (x, stranger) = (Var::new("x", Type::UInt), Var::new("y", Type::UInt));
    let fault = |body: Stmt| {
        let error =
            program(Procedure::new("p", Lower).output(&x).body([body.at(Span::new(3, 4))])).unwrap_err();
        assert_eq!(error.span(), Some(Span::new(3, 4)));
        error.to_string()
    };
    assert_eq!(fault(Stmt::assign(&x, &stranger)), "`y` is not in scope in the value of `x`");
    assert_eq!(fault(Stmt::declare(&x)), "`x` is declared twice");
    assert_eq!(fault(Stmt::tick(Expr::ratio(1, 0))), "the denominator of a fraction is zero");
    assert_eq!(fault(Stmt::tick(Expr::apply(Op::Add, []))), "`+` cannot be applied to nothing");
    assert_eq!(fault(Stmt::call("q", [], [])), "there is no procedure `q`");
    let looped = |rule| fault(Stmt::while_loop(true, rule, []));
    assert_eq!(
        looped(Rule::omega_invariant(&x, 0)),
        "the rule's variable `x` is also a variable of the program"
    );
    assert_eq!(looped(Rule::invariant(0).with_terminator(0)), "induction takes no terminator");
}

#[test]
fn deep_programs_do_not_overflow_the_stack() {
    let x = Var::new("x", Type::UInt);
    let post = (0..20_000).fold(x.expr(), |deep, _| x.expr().gt(0).ite(deep, 0));
    let body = (0..5_000).fold(Stmt::tick(1), |deep, _| Stmt::block([deep]));
    let program = program(Procedure::new("p", Upper).input(&x).pre(&x + 1).post(post).body([body])).unwrap();
    assert!(program.prove(&crate::pool(), &Budget::unlimited()).holds());
    assert_eq!(program.evaluate("p", &[4.into()], &Budget::unlimited()), Ok(5.into()));
}

/// A budget that is cancelled when it first hears of progress.
fn impatient() -> Budget {
    let cancel = CancelToken::new();
    Budget::unlimited().with_cancel(cancel.clone()).with_progress(move |_| cancel.cancel())
}

#[test]
fn a_proof_reports_progress_and_stops_when_cancelled() {
    let program = program(Procedure::new("p", Lower).body([])).unwrap();
    let report = program.prove(&crate::pool(), &impatient());
    let Some(Verdict::Unknown(reason)) = report.verdict("p") else { panic!("{report:?}") };
    assert_eq!(reason.stop_reason(), Some(StopReason::Cancelled));
}

#[test]
fn so_does_the_exact_evaluator() {
    let x = Var::new("x", Type::UInt);
    let counting = Stmt::while_loop(true, Rule::unroll(0), [Stmt::assign(&x, &x + 1)]);
    let program =
        program(Procedure::new("p", Lower).output(&x).body([Stmt::assign(&x, 0), counting])).unwrap();
    assert_eq!(
        program.evaluate("p", &[], &impatient()).unwrap_err().stop_reason(),
        Some(StopReason::Cancelled)
    );
}

#[test]
fn a_misspelt_procedure_does_not_hold() {
    let program = program(Procedure::new("false", Lower).pre(1).post(0).body([])).unwrap();
    let report = program.prove_with(&Options::new().with_only("flase"), &crate::pool(), &Budget::unlimited());
    assert!(matches!(report.verdict("flase"), Some(Verdict::Unknown(Reason::NoBody))) && !report.holds());
}

#[test]
fn an_unsound_proof_has_no_queries() {
    // The invariant is inductive, but the loop never ends, so its `wp` is 0.
    let endless = Stmt::while_loop(true, Rule::invariant(1), []);
    let program =
        program(Procedure::new("p", Lower).calculus(Calculus::Wp).pre(1).post(1).body([endless])).unwrap();
    assert!(program.queries(&Budget::unlimited()).unwrap_err().to_string().contains("no query would prove"));
}

#[cfg(feature = "assurance")]
#[test]
fn a_claim_rests_on_the_contracts_that_it_trusts() {
    let trusted = Procedure::new("trusted", Lower).pre(1).post(1);
    let caller = Procedure::new("caller", Lower).pre(1).post(1).body([Stmt::call("trusted", [], [])]);
    let program = Program::builder().procedure(trusted).procedure(caller).build().unwrap();
    let claims = program.prove(&crate::pool(), &Budget::unlimited()).claims();
    assert_eq!(claims.premises[0].statement(), "`trusted` keeps its contract");
    assert_eq!(claims.findings[0].premises()[0].id(), claims.premises[0].id());
}

#[cfg(feature = "vcgen")]
#[test]
fn an_imported_difference_may_be_negative() {
    let difference = certes_vcgen::Expr::from(2) - 5;
    let is_negative = Import::new().expr(&difference.equals(-3)).unwrap().iverson();
    let program = program(Procedure::new("p", Lower).post(is_negative).body([])).unwrap();
    assert_eq!(program.evaluate("p", &[], &Budget::unlimited()), Ok(1.into()));
}
