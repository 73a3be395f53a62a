//! Progress and cancellation.

use certes_vcgen::*;

use crate::{ints, pool, program};

/// A budget that is cancelled when it first hears of progress.
fn impatient() -> Budget {
    let cancel = CancelToken::new();
    Budget::unlimited().with_cancel(cancel.clone()).with_progress(move |_| cancel.cancel())
}

#[test]
fn a_proof_reports_progress_and_stops_when_cancelled() {
    let [x] = ints(["x"]);
    let conditions = program(&[&x], [Stmt::assert((&x + 1).gt(&x))]).conditions().unwrap();
    assert!(conditions.prove(&pool(), &Budget::unlimited()).holds());
    let report = conditions.prove(&pool(), &impatient());
    let Verdict::Unknown(reason) = report.findings()[0].verdict() else { panic!("{report:?}") };
    assert_eq!(reason.stop_reason(), Some(StopReason::Cancelled));
}

#[test]
fn so_does_the_interpreter() {
    let endless = program(&[], [Loop::new(true).body([])]);
    let halt = endless.run("main", &[], |_| None, &impatient()).unwrap_err();
    assert_eq!(halt.stop_reason(), Some(StopReason::Cancelled));
}

#[test]
fn a_missing_solver_is_a_fault_of_the_setup_and_no_stop() {
    let [x] = ints(["x"]);
    let pool = Pool::new(Solver::new("no-such-solver", [""; 0]));
    let report =
        program(&[&x], [Stmt::assert(x.gt(0))]).conditions().unwrap().prove(&pool, &Budget::unlimited());
    assert!(matches!(report.setup_error(), Some(smt::SolverError::Start { .. })));
    assert!(matches!(report.findings()[0].verdict(), Verdict::Unknown(why) if why.stop_reason().is_none()));
}

#[test]
fn values_can_cross_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(ProgramBuilder, Conditions, Report, Graph, Halt, Options, Error, Pool, smt::Session)>();
}
