//! Safety and liveness of charts.

use certes_lang_scan::controller::{Kind, Report, Verdict};

use crate::{failures, of_kind, premises, verify};

fn chart(before: &str, transitions: &str) -> Report {
    verify(&format!(
        "VAR_INPUT go, other : BOOL; level : REAL; END_VAR {before}
         CHART c INITIAL_STEP A: END_STEP STEP B: END_STEP STEP D: END_STEP STEP E: END_STEP
         {} LIVENESS FROM B EVENTUALLY A; END_CHART",
        transitions.replace("FROM", "TRANSITION FROM")
    ))
}

fn note(report: &Report, kind: Kind) -> &str {
    let Verdict::Refuted(trace) = of_kind(report, kind)[0].verdict() else { panic!("{report:?}") };
    trace.note().unwrap()
}

#[test]
fn unsafe_and_unbounded_charts_are_told_apart() {
    let merged = chart("", "FROM A TO (B, D) := go; FROM B TO E := go; FROM D TO E := go;");
    assert!(note(&merged, Kind::ChartSafety).starts_with("it is unsafe: E has two tokens"));
    assert!(!of_kind(&merged, Kind::StructuralLiveness)[0].verdict().holds());
    assert!(
        note(&chart("", "FROM A TO (B, D) := go; FROM B TO A := go;"), Kind::ChartSafety)
            .starts_with("it is unbounded")
    );
}

#[test]
fn a_join_after_a_choice_is_structurally_stuck() {
    let found = chart("", "FROM A TO B := go; FROM A TO D := other; FROM (B, D) TO A := TRUE;");
    assert_eq!(
        note(&found, Kind::StructuralLiveness),
        "B is active and A is out of reach after the transition from A to B"
    );
}

#[test]
fn guards_and_assumptions_can_block_what_the_structure_allows() {
    let cycle = "FROM A TO B := go; FROM B TO A := level > 1.0 AND level < 1.5;";
    let live = chart("ASSUME other; ASSUME level < 1.25;", cycle);
    assert!(live.holds());
    assert_eq!(premises(of_kind(&live, Kind::Liveness)[0]), ["assumption-2"]);
    assert_eq!(failures(&chart("ASSUME level <= 1.0;", cycle)), ["from B eventually A (with guards)"]);
    let shadowed = "FROM A TO B := go; FROM B TO E := other; FROM B TO A := other; FROM E TO B := TRUE;";
    assert_eq!(failures(&chart("", shadowed)), ["from B eventually A (with guards)"]);
}

#[test]
fn liveness_never_counts_on_external_code_or_ignores_a_dead_end() {
    let external = chart(
        "EXTERN FUNCTION luck() : BOOL BY w; END_FUNCTION",
        "FROM A TO B := go; FROM B TO A := luck();",
    );
    let stopped = chart(
        "VAR n : INT; END_VAR ASSUME go AND n = 0; IF other THEN n := 1; END_IF;",
        "FROM A TO B := go; FROM B TO A := go;",
    );
    for found in [external, stopped] {
        assert!(matches!(of_kind(&found, Kind::Liveness)[0].verdict(), Verdict::Unknown(_)));
    }
}

#[test]
fn liveness_needs_every_assumption_to_be_met() {
    let with = |assumption: &str| {
        let before = format!("VAR_INPUT n : DINT; END_VAR ASSUME {assumption};");
        of_kind(&chart(&before, "FROM A TO B := go; FROM B TO A := go;"), Kind::Liveness)[0].verdict().clone()
    };
    assert!(matches!(with("n > 5 AND n < 3"), Verdict::Unknown(_)));
    // No sample meets this one.
    assert!(with("n * 7 = 21007").holds());
}
