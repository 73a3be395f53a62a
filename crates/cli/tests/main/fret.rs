//! FRET's exports on models and logs.

use serde_json::{Value, json};

use crate::weaken::{each, run};

/// `go` at 1, `ping` at 2, `cruise` at 3 and 4, and `ok` at 4 of every 6 steps.
const CYCLE: &str = "MODULE main VAR k : 0..5; ASSIGN init(k) := 0; next(k) := (k + 1) mod 6;
    DEFINE go := k = 1; ping := k = 2; cruise := k in 3..4; ok := k = 4; on := TRUE; off := FALSE;";

fn export(sentences: &[&str]) -> String {
    Value::from_iter(sentences.iter().map(|sentence| json!({"reqid": "R", "fulltext": sentence}))).to_string()
}

fn on_model(command: &str, sentences: &[&str]) -> Value {
    let files = [("m.smv", CYCLE), ("r.json", &export(sentences))];
    run(&files, &format!("{command} m.smv --requirements r.json"), "")
}

fn on_log(command: &str, log: &str, sentences: &[&str]) -> Value {
    let files = [("l.csv", log), ("r.json", &export(sentences))];
    run(&files, &format!("{command} --trace l.csv --requirements r.json"), "")
}

fn verdicts(report: &Value) -> Vec<&Value> {
    each(&report["claims"], "verdict")
}

#[test]
fn a_look_back_stops_at_the_start_of_the_scope() {
    let sentences = [
        "in cruise x shall always satisfy occurred(3, ping)",
        "whenever cruise x shall immediately satisfy occurred(3, ping)",
        "in cruise x shall always satisfy persisted(1, on)",
        "in cruise x shall always satisfy at the previous occurrence of ping, off",
    ];
    for engine in ["explicit", "bdd"] {
        let report = on_model(&format!("check --engine {engine}"), &sentences);
        assert_eq!(verdicts(&report), ["refuted", "holds", "refuted", "holds"]);
    }
}

#[test]
fn finally_is_judged_where_a_scope_or_a_log_ends() {
    let sentences = [
        "upon go x shall finally satisfy ok",
        "in cruise x shall finally satisfy ok",
        "in cruise x shall finally satisfy !ok",
    ];
    assert_eq!(verdicts(&on_model("check", &sentences)), ["unsupported", "holds", "refuted"]);
    let report = on_log("eval", "go,cruise,ok\n1,1,1\n0,0,1\n0,1,0\n", &sentences[..2]);
    assert_eq!(verdicts(&report), ["refuted", "refuted"]);
    let report = on_log("eval", "go,cruise,ok\n1,1,1\n0,0,0\n0,1,1\n", &sentences[..2]);
    assert_eq!(verdicts(&report), ["holds", "holds"]);
}

#[test]
fn a_model_has_a_first_step_and_no_last() {
    for engine in ["explicit", "bdd"] {
        let verdict = |formula| {
            run(&[("m.smv", CYCLE)], &format!("check m.smv --engine {engine}"), formula)["verdict"].take()
        };
        assert_eq!(verdict("first() & X G !first() & G !last()"), "holds");
        assert_eq!(verdict("!first() | X F first() | F last()"), "refuted");
    }
}

#[test]
fn only_a_trigger_that_never_fires_is_vacuous() {
    let sentences = [
        "when go x shall within 3 ticks satisfy ok",
        "upon on x shall eventually satisfy ok",
        "in cruise x shall within 1 tick satisfy ok",
        "after cruise when go x shall at the next timepoint satisfy ping",
        "when off x shall within 3 ticks satisfy ok",
        "in cruise when go x shall immediately satisfy ok",
    ];
    let log = "go,ping,cruise,ok,on,off\n0,0,0,0,1,0\n0,0,1,1,1,0\n1,0,0,0,1,0\n0,1,0,1,1,0\n";
    for report in [on_model("check", &sentences), on_log("eval", log, &sentences)] {
        assert_eq!(report["verdict"], "holds");
        let vacuous = each(&report["claims"], "vacuous").into_iter().map(Value::is_string);
        assert_eq!(Vec::from_iter(vacuous), [false, false, false, false, true, true]);
    }
}

#[test]
fn a_log_that_ends_leaves_open_only_what_is_pending() {
    let edge = "((LAST V (((! go) & ((! LAST) & (X go))) -> (X ((F[0,2] ok) | (F[0,1] LAST))))) & (go -> ((F[0,2] ok) | (F[0,1] LAST))))";
    let export = json!([{"fulltext": "when go x shall within 2 ticks satisfy ok"}, {"semantics": {"ftExpanded": edge}}]);
    for (rows, verdict) in
        [("0,0\n1,0\n0,1\n0,0", "holds"), ("0,0\n1,0\n0,0", "unknown"), ("0,0\n1,0\n0,0\n0,0", "refuted")]
    {
        let files = [("l.csv", &format!("go,ok\n{rows}\n")[..]), ("r.json", &export.to_string())];
        let report = run(&files, "eval --trace l.csv --requirements r.json", "");
        assert_eq!(verdicts(&report), [verdict; 2]);
        assert_eq!(each(&report["claims"], "vacuous"), [&Value::Null; 2]);
    }
}

#[test]
fn a_name_with_any_characters_is_a_column_or_a_value() {
    let log = "arm.busy,load%,state,goal state\n1,40,not ready,Mode.idle\n1,70,Mode.fault,Mode.fault\n";
    let sentences = [
        "x shall always satisfy arm.busy & load% < 90",
        "x shall always satisfy load% - 1 < 69",
        "x shall always satisfy state != Mode.fault",
        "x shall always satisfy state != \"not ready\"",
        "x shall always satisfy state != \"goal state\"",
    ];
    assert_eq!(
        verdicts(&on_log("eval", log, &sentences)),
        ["holds", "refuted", "refuted", "refuted", "refuted"]
    );
}

#[test]
fn a_number_has_its_initial_value_and_then_its_previous_one() {
    let sentences = [
        "x shall always satisfy k = 0 | k = preInt(9, k) + 1",
        "x shall always satisfy k >= preInt(0, k)",
        "x shall immediately satisfy preInt(9, k) = 9 & 7 < preReal(8.0, k)",
        "x shall always satisfy FTP | absInt(preInt(0, 2 * k) - 2 * k) >= 2",
    ];
    let log = "t,k\n0,0\n0.01,1\n5,2\n5.5,0\n";
    for report in [
        on_model("check", &sentences),
        on_log("eval", "k\n0\n1\n2\n0\n", &sentences),
        on_log("eval --time t --tick 1s", log, &sentences),
    ] {
        assert_eq!(verdicts(&report), ["holds", "refuted", "holds", "holds"]);
    }
}

#[test]
fn triggers_and_scopes_are_exact_on_a_timed_log_whatever_the_tick() {
    let log = "t,m,go,ok\n0,0,0,0\n0.101,1,1,0\n0.103,1,0,0\n0.399,1,0,1\n0.42,1,0,0\n0.43,0,0,0\n1,0,0,0\n";
    let sentences = [
        "when go x shall within 298 milliseconds satisfy ok",
        "when go x shall within 297 milliseconds satisfy ok",
        "in m x shall for 297 milliseconds satisfy !ok",
        "in m x shall for 298 milliseconds satisfy !ok",
        "in m x shall finally satisfy !ok",
        "in m x shall finally satisfy ok",
        "in m when ok x shall within 0.031 seconds satisfy go",
        "in m when ok x shall within 0.03 seconds satisfy go",
    ];
    for tick in ["", " --tick 100ms", " --tick 1ms"] {
        let report = on_log(&format!("eval --time t --gap 1h{tick}"), log, &sentences);
        assert_eq!(verdicts(&report), ["holds", "refuted"].repeat(4), "{tick}");
    }
}

#[test]
fn a_look_back_stays_in_its_scope_between_the_rows_of_a_timed_log() {
    let log = "t,m,arm,safe,on\n0,0,1,0,1\n1,1,1,1,1\n2,1,0,0,1\n3,1,0,0,1\n";
    let sentences = [
        "in m x shall always satisfy prevOcc(arm, safe)",
        "in m when !arm x shall always satisfy persisted(1, on)",
        "in m when !arm x shall always satisfy persisted(2, on)",
        "in m when !arm x shall always satisfy preBool(false, persisted(1, on))",
    ];
    let report = on_log("eval --time t --tick 1s", log, &sentences);
    assert_eq!(verdicts(&report), ["holds", "holds", "refuted", "refuted"]);
}

#[test]
fn a_scope_that_starts_just_after_an_instant_makes_its_demand() {
    let log = "t,ping,ok\n0,1,0\n2.5,0,0\n9,0,1\n";
    let sentences = [
        "except while occurred(2, ping) x shall within 7 seconds satisfy ok",
        "except while occurred(2, ping) x shall within 6 seconds satisfy ok",
    ];
    let report = on_log("eval --time t --gap 1h --tick 1s --events ping", log, &sentences);
    assert_eq!(verdicts(&report), ["holds", "refuted"]);
}

#[test]
fn seconds_with_no_tick_are_rejected_and_block_nothing() {
    let sentences = ["when go x shall within 2 seconds satisfy ok", "x shall always satisfy on"];
    let report = on_model("check", &sentences);
    assert_eq!(report["verdict"], "rejected");
    assert_eq!(verdicts(&report), ["unsupported", "holds"]);
    assert!(report["diagnostics"].to_string().contains("--tick"));
    assert_eq!(on_model("check --tick 1s", &sentences)["verdict"], "refuted");
    assert_eq!(on_model("check --tick 500ms", &sentences)["verdict"], "holds");
}

#[test]
fn the_timing_of_a_scoped_requirement_is_weakened() {
    let sentences =
        ["in cruise x shall within 0 ticks satisfy ok", "when cruise x shall for 4 ticks satisfy cruise"];
    let report = on_model("weaken --model", &sentences);
    assert_eq!(
        each(&report["table"], "bound"),
        [&json!({"name": "n", "written": 0, "value": 1}), &json!({"name": "n", "written": 4, "value": 1})]
    );
}
