//! `weaken`, `eval` and `check` on SMV models and logs: the JSON contract, and what goes wrong.

use std::process::Command;

use serde_json::{Value, json};

const LIFT: &str = include_str!("../../../../examples/models/lift.smv");
const DEADLINE: &str = "G(call -> F[0,8] served)";

/// Runs in a folder that has these files. The exit code must be the verdict's.
pub(crate) fn run(files: &[(&str, &str)], arguments: &str, formula: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .chain(&[("lift.smv", LIFT)])
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
    command.current_dir(&folder).args(arguments.split(' ')).arg("--json");
    let output = command.args(["--mtl", formula].iter().filter(|_| !formula.is_empty())).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let codes = [("holds", 0), ("refuted", 1), ("rejected", 2), ("unsupported", 2), ("unknown", 3)];
    assert!(
        codes
            .iter()
            .any(|&(verdict, code)| report["verdict"] == verdict && output.status.code() == Some(code)),
        "{report}"
    );
    report
}

pub(crate) fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[field]).collect()
}

#[test]
fn the_tick_is_part_of_the_scope_on_a_model() {
    let constants = |model: &str, formula| {
        let report = run(&[("m.smv", model)], "check m.smv --tick 100ms", formula);
        report["assurance"]["claims"][0]["scope"]["constants"].clone()
    };
    assert_eq!(constants(LIFT, "G(call -> F[0,4s] served)"), json!({"tick": "100ms", "travel": "3"}));
    assert_eq!(
        constants("MODULE main DEFINE tick := 2;", "G[0,1s] tick = 2"),
        json!({"tick": "2", "--tick": "100ms"})
    );
}

#[test]
fn every_complete_engine_gives_the_bound_with_its_evidence() {
    for engine in ["explicit", "bdd"] {
        let report = run(&[], &format!("weaken --model lift.smv --engine {engine}"), DEADLINE);
        let (weakening, claim) = (&report["weakening"], &report["claims"][0]);
        assert_eq!(
            (&weakening["outcome"], &weakening["interval"], &weakening["refutes"]),
            (&json!("weakened"), &json!([0, 11]), &json!([0, 10]))
        );
        assert_eq!(weakening["witness"]["states"][0]["state"], "idle");
        assert_eq!(
            (&claim["label"], &claim["engine"], &report["stats"]["distinct_states"]),
            (&json!("proved"), &json!(engine), &json!(128))
        );
    }
}

#[test]
fn a_bounded_search_or_a_limit_is_unknown_with_what_was_learnt() {
    // Only runs that end are later than 2, which the SMT engine cannot tell from those that go on.
    let model = "MODULE main VAR slow : boolean; t : 0..5; ASSIGN init(t) := 0; next(t) := min(t + 1, 5);
        next(slow) := slow; INVAR !slow | t < 5 DEFINE done := !slow & t = 2;";
    let bounded = run(&[("m.smv", model)], "weaken --model m.smv --engine smt --depth 24", "F[0,1] done");
    let weakening = &bounded["weakening"];
    assert_eq!((&bounded["verdict"], &weakening["interval"]), (&json!("unknown"), &json!([0, 2])));
    assert!(weakening["reason"].as_str().unwrap().contains("24 steps"), "{weakening}");
    for limit in ["--max-states 5", "--timeout 0"] {
        let report = run(&[], &format!("weaken --model lift.smv {limit}"), DEADLINE);
        assert_eq!(
            (&report["verdict"], report["claims"][0].get("label"), report["stats"].get("distinct_states")),
            (&json!("unknown"), None, None)
        );
    }
}

#[test]
fn unbounded_and_impossible() {
    let model = [("m.smv", "MODULE main VAR p : boolean; q : boolean; JUSTICE p")];
    let report = run(&model, "weaken --model m.smv", "G F[0,2] p");
    assert_eq!(
        (&report["weakening"]["outcome"], &report["weakening"]["interval"]),
        (&json!("unbounded"), &json!([0, null]))
    );
    assert_eq!(report["claims"][0]["provenance"], "proved given (fairness of p)");
    let report = run(&model, "weaken --model m.smv", "G F[0,2] q");
    assert_eq!((&report["verdict"], &report["weakening"]["interval"]), (&json!("refuted"), &Value::Null));
    assert!(report["claims"][0]["witness"]["loop_start"].is_u64());
}

#[test]
fn unbounded_variables_go_to_the_solver() {
    let model = "MODULE main VAR n : integer; r : real; ASSIGN init(n) := 0; next(n) := n + 2; init(r) := 1; next(r) := r / 2;
        INVARSPEC n >= 0 & r > 0 INVARSPEC r > 0.1 PSLSPEC never n = 1";
    let report = run(&[("m.smv", model)], "check m.smv", "");
    assert_eq!(each(&report["claims"], "verdict"), ["holds", "refuted", "unsupported"]);
    assert_eq!(report["claims"][1]["witness"]["states"][4], json!({"n": 8, "r": "1/16"}));
}

#[test]
fn mistakes_say_where_and_what_to_do() {
    for (arguments, formula, column, words) in [
        ("", "G(call -> F[0,8] sevred)", json!(18), "did you mean `served`?"),
        ("", "G(call -> F[0,n] served)", json!(12), "--bound"),
        ("", "G(call -> F[0,2s] served)", json!(12), "--tick"),
        ("", "F[0,1] call & F[0,2] served", Value::Null, "--path '1' for F[0,2] served"),
        (" --bound m=1", DEADLINE, Value::Null, "no formula has a bound named `m`"),
        (" --bound n=1", "G[0,n] !call & F[0,n+1] call", Value::Null, "opposite directions"),
        (" --const travle=2", DEADLINE, Value::Null, "did you mean `travel`?"),
        (" --engine nusmv --checker ./absent", DEADLINE, Value::Null, "cannot run"),
    ] {
        let report = run(&[], &format!("weaken --model lift.smv{arguments}"), formula);
        let diagnostic = &report["diagnostics"][0];
        assert_eq!((&report["verdict"], &diagnostic["column"]), (&json!("rejected"), &column), "{report}");
        assert!(diagnostic["message"].as_str().unwrap().contains(words), "{diagnostic}");
    }
}

#[test]
fn a_log_leaves_obligations_open_until_they_are_granted() {
    let log = [("log.csv", "p,q\n1,0\n0,1\n1,0\n")];
    let open = run(&log, "eval --trace log.csv", "G(p -> F[0,1] q)");
    assert_eq!(
        (&open["verdict"], &open["claims"][0]["open"][0]["rows"]),
        (&json!("unknown"), &json!([2, 2]))
    );
    assert_eq!(
        run(&log, "eval --trace log.csv --grant-open", "G(p -> F[0,1] q)")["claims"][0]["label"],
        "tested"
    );
    assert_eq!(
        run(&log, "weaken --trace log.csv --loop-start 0", "G(p -> F[0,1] q)")["weakening"]["interval"],
        json!([0, 2])
    );
    assert!(run(&log, "eval --trace log.csv", "G(p & q -> FALSE)")["claims"][0]["vacuous"].is_string());
}

#[test]
fn merged_logs_put_their_tick_and_gap_in_the_scope() {
    let logs = [
        ("a.csv", "t_ms,p\n0,1\n10,0\n50,0\n"),
        ("b.jsonl", "{\"t_ms\":0,\"q\":0}\n{\"t_ms\":35,\"q\":1}\n"),
    ];
    let report = run(
        &logs,
        "weaken --trace a.csv b.jsonl --merge --time t_ms --tick 10ms --gap 1s",
        "G(p -> F[0,20ms] q)",
    );
    assert_eq!(
        (&report["weakening"]["interval"], &report["weakening"]["violation"]["time"]),
        (&json!([0, 4]), &json!("0 s"))
    );
    assert_eq!(report["claims"][0]["scope"]["constants"], json!({"tick": "10ms", "gap": "1s"}));
}

#[test]
fn a_fret_export_is_weakened_through_its_map_and_a_refusal_blocks_nothing() {
    let entry = |id, formula| json!({"reqid": id, "fulltext": "within 3 ticks", "semantics": {"duration": "3", "ft": formula}});
    let within = "(LAST V (((! asked) & ((! LAST) & (X asked))) -> (X ((F[<=3] open) | (F[<3] LAST))))) & (asked -> ((F[<=3] open) | (F[<3] LAST)))";
    let export = json!([
        entry("A", "LAST V sin(x) > 0"),
        entry("B", within),
        entry("C", "LAST V absent"),
        entry("D", "LAST V floor < 3.5")
    ])
    .to_string();
    let report = run(
        &[("fret.json", &export), ("names", "asked = call\n")],
        "weaken --model lift.smv --requirements fret.json --map names --map open=served",
        "",
    );
    assert_eq!(each(&report["claims"], "id"), ["A", "B", "C", "D"]);
    assert_eq!(each(&report["table"], "outcome"), ["unsupported", "weakened", "unsupported", "holds"]);
    assert_eq!(
        (&report["verdict"], &report["table"][1]["bound"]),
        (&json!("unsupported"), &json!({"name": "n", "written": 3, "value": 11}))
    );
}

#[test]
fn each_ranks_the_bounds_and_a_front_has_evidence_for_every_point() {
    let formula = "G(call -> F[0,2] (floor = wanted & F[0,1] state = idle))";
    assert_eq!(
        each(&run(&[], "weaken --model lift.smv --each", formula)["table"], "outcome"),
        ["weakened", "impossible"]
    );
    let front = &run(&[], "weaken --model lift.smv --path 0,1 --path 0,1,0,1", formula)["front"];
    assert_eq!(each(&front["points"], "values"), [&json!([10, 2]), &json!([11, 1])]);
    assert!(
        front["points"][0]["evidence"]
            .as_array()
            .unwrap()
            .iter()
            .all(|run| run["witness"]["states"].is_array())
    );
}

#[test]
fn a_requirement_is_supported_only_as_its_file_states_it_and_in_the_whole_sweep() {
    let file = [("l.req", "bound n = 8\nL1: G(call -> F[0,n] served)")];
    for (arguments, supporters) in [
        ("--const travel=1..2", 2),
        ("--const travel=1..3", 0),
        ("--const travel=2 --bound n=8", 1),
        ("--bound n=100", 0),
    ] {
        let report = run(&file, &format!("weaken --model lift.smv --requirements l.req {arguments}"), "");
        let supports = each(&report["assurance"]["claims"], "supports");
        assert_eq!(report["verdict"], "holds");
        assert_eq!(supports.iter().filter(|&&ids| *ids == json!(["L1"])).count(), supporters, "{arguments}");
    }
    let files =
        [("m.smv", "MODULE main VAR w : word[2]; DEFINE top := 0;"), ("w.req", "W1: G {w[top:0] <= 0ud1_1}")];
    let report = run(&files, "check m.smv --requirements w.req --const top=0..1", "");
    assert_eq!(each(&report["claims"], "verdict"), ["holds", "unsupported"]);
    assert!(!each(&report["assurance"]["claims"], "supports").contains(&&json!(["W1"])));
}

#[test]
fn a_claims_scope_has_the_constants_that_the_model_sets_itself() {
    let model = "MODULE main VAR p : boolean; DEFINE low := -2; w := 3; k := 1; big := w > 2;";
    let report = run(&[("m.smv", model)], "check m.smv --const k=5", "G big");
    assert_eq!(report["claims"][0]["scope"]["constants"], json!({"k": "5", "low": "-2", "w": "3"}));
}

#[test]
fn an_option_that_would_be_ignored_or_destroy_an_input_is_rejected() {
    let export = r#"[{"reqid": "A", "semantics": {"duration": "3", "ft": "F[0,3] p"}}]"#;
    let files = [("a.csv", "p\n1\n"), ("a.req", "A: p"), ("a.json", export)];
    for (arguments, words) in [
        ("a.req --csv ./a.csv", "is an input"),
        ("a.req --map p=q", "only in FRET's export"),
        ("a.json --bound n=1", "its own duration"),
    ] {
        let report = run(&files, &format!("eval --trace a.csv --requirements {arguments}"), "");
        assert!(report["diagnostics"][0]["message"].as_str().unwrap().contains(words), "{report}");
        assert_eq!(report["verdict"], "rejected");
    }
}

#[test]
#[ignore = "needs spin and a C compiler on PATH"]
fn a_promela_constant_takes_effect_or_is_rejected() {
    let body = "byte x;\nactive proctype a() { x = K }\n";
    for (head, constant, verdict) in [
        ("#ifndef K\n#define K 1\n#endif\n", "K=5", "refuted"),
        ("#define K 1\n", "K=5", "rejected"),
        ("#define K 1\n", "KK=5", "rejected"),
    ] {
        let model = format!("{head}{body}");
        let report = run(&[("m.pml", &model)], &format!("check m.pml --const {constant}"), "G x < 2");
        assert_eq!(report["verdict"], verdict, "{report}");
    }
}

#[test]
fn another_checkers_claim_keeps_its_fairness_and_is_not_fresh_with_unhashed_includes() {
    let files = [("m.smv", "MODULE main VAR y : boolean; JUSTICE y"), ("m.pml", "#include \"k.h\"\n")];
    let fair = run(&files, "check m.smv --engine nusmv --checker true --timeout 0", "G F y");
    assert_eq!(each(&fair["assurance"]["claims"][1]["premises"], "id"), ["fairness"], "{fair}");
    let including = run(&files, "check m.pml --checker true --timeout 0", "G F y");
    let claim = &including["assurance"]["claims"][0];
    assert_eq!((&claim["statement"], &claim["about"]), (&json!("G F y"), &Value::Null));
}

#[test]
fn the_files_that_promela_includes_are_hashed_with_it() {
    let files =
        [("m.pml", "#include \"k.h\"\n"), ("k.h", " # include \"j.h\"\n"), ("j.h", "#include \"k.h\"\n")];
    let report = run(&files, "check m.pml --checker true --timeout 0", "G F y");
    assert_eq!(each(&report["assurance"]["claims"][0]["about"], "path"), ["m.pml", "k.h", "j.h"], "{report}");
}

#[test]
fn a_later_deadline_that_only_ending_runs_miss_is_an_answer_but_no_pass() {
    let model = "MODULE main VAR s : {ask, wait, done, dead};
        INIT s = ask TRANS s = ask & next(s) = wait | s = wait & next(s) in {done, dead} | s = done & next(s) = done";
    let files = [("m.smv", model)];
    let report = run(&files, "weaken --model m.smv", "F[0,1] s = done");
    assert_eq!((&report["verdict"], &report["weakening"]["interval"]), (&json!("holds"), &json!([0, 2])));
    assert!(report["claims"][0]["vacuous"].is_string(), "{report}");
    assert_eq!(run(&files, "check m.smv", "F[0,2] s = done")["verdict"], "unknown");
}
