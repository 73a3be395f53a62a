//! Progress, cancellation, and the other reasons for having no answer.

use std::time::Duration;

use certes_lang_scan::Source;
use certes_lang_scan::controller::model_check::Property;
use certes_lang_scan::controller::model_check::lasso::Oracle;
use certes_lang_scan::controller::model_check::mtl::Formula;
use certes_lang_scan::controller::*;

use crate::{controller, parse, solver};

const TWO_INVARIANTS: &str =
    "VAR_INPUT n : INT; END_VAR VAR a, b : INT; END_VAR a := MAX(n, 0); b := MIN(n, 0);
    INVARIANT a >= 0; INVARIANT b <= 0;";

fn last_reason(report: &Report) -> &Reason {
    let Verdict::Unknown(reason) = report.findings().last().unwrap().verdict() else { panic!("{report:?}") };
    reason
}

#[test]
fn a_proof_reports_progress_and_stops_when_cancelled() {
    let (controller, cancel) = (controller(TWO_INVARIANTS), CancelToken::new());
    assert!(controller.prove(&solver(), &Budget::unlimited()).holds());
    let impatient = Budget::unlimited().with_cancel(cancel.clone()).with_progress(move |_| cancel.cancel());
    assert_eq!(
        last_reason(&controller.prove(&solver(), &impatient)).stop_reason(),
        Some(StopReason::Cancelled)
    );

    let comparison = Validation::new(&controller, 1, &impatient).model(&solver(), &Budget::unlimited());
    assert_eq!(comparison.agreement(), &Agreement::NotRun(Reason::Stopped(StopReason::Cancelled)));
}

#[test]
fn the_time_of_one_obligation_is_told_from_that_of_the_budget() {
    let (controller, hasty) = (controller(TWO_INVARIANTS), Options::new().with_time_each(Duration::ZERO));
    let report = controller.prove_with(&hasty, &solver(), &Budget::unlimited());
    assert_eq!(last_reason(&report), &Reason::Timeout(Duration::ZERO));
    let report = controller.prove(&solver(), &Budget::unlimited().with_time(Duration::from_nanos(1)));
    assert_eq!(last_reason(&report).stop_reason(), Some(StopReason::Time(Duration::from_nanos(1))));
}

#[test]
fn nothing_temporal_holds_past_a_dead_end_of_the_assumptions() {
    let script = parse(
        "VAR_INPUT go : BOOL; END_VAR VAR_OUTPUT bad : BOOL; END_VAR ASSUME bad => go AND NOT go; bad := go;",
    )
    .unwrap();
    let is_good = script.condition(&Source::new("atom", "NOT bad")).unwrap();
    let (mut checker, budget) = (script.controller().checker(&[is_good]).unwrap(), Budget::unlimited());
    let formula = "G(F[0,0] good)".parse::<Formula<_>>().unwrap().map(|_| checker.atoms()[0]);
    assert_eq!(checker.check(&formula, &budget).unwrap_err(), CheckError::DeadEnd);
    assert_eq!(checker.check_all(&[Property::Mtl(formula)], &budget).unwrap_err(), CheckError::DeadEnd);
}

#[test]
fn values_can_cross_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(ControllerBuilder, Report, Checker, CheckError, Simulator<'_>, Validation<'_>, Comparison)>(
    );
}
