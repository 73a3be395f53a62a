//! `certes check` and `certes weaken` on the example TLA+ model.

use std::process::Command;

use serde_json::{Value, json};

fn run(arguments: &[&str]) -> (Option<i32>, String) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/models");
    let output =
        Command::new(env!("CARGO_BIN_EXE_certes")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn check(arguments: &[&str]) -> Value {
    serde_json::from_str(&run(&[&["check", "Calibration.tla", "--json"], arguments].concat()).1).unwrap()
}

fn claim<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["claims"].as_array().unwrap().iter().find(|claim| claim["name"] == name).unwrap()
}

#[test]
fn each_claim_states_its_constants_and_what_it_leaves_out() {
    let report = check(&[]);
    assert_eq!((&report["verdict"], &report["stats"]["distinct_states"]), (&json!("holds"), &json!(31)));
    let cautious = claim(&report, "Cautious");
    assert_eq!((&cautious["label"], &cautious["kind"]), (&json!("proved"), &json!("invariant")));
    assert_eq!(cautious["scope"]["constants"], json!({"Threshold": "2", "Warmup": "3", "Window": "4"}));
    assert!(["larger", "implementation"].iter().all(|word| cautious["scope"].to_string().contains(word)));
    assert!(claim(&report, "WarmsUp")["provenance"].as_str().unwrap().contains("WF_vars(Sense)"));
    assert!(check(&["--fingerprints", "--config", "CalibrationShortcut.cfg"]).to_string().contains("odds"));
}

#[test]
fn a_warmup_longer_than_the_window_is_vacuous() {
    let report = check(&["--const", "Warmup=5", "--keep-going"]);
    assert!(claim(&report, "Cautious")["vacuous"].is_string());
    assert_eq!(report["idle_actions"], json!(["Recalibrate"]));
    assert_eq!(claim(&report, "WarmsUp")["verdict"], "refuted");
}

#[test]
fn a_sweep_finds_the_smallest_instance_that_fails() {
    let shortcut = ["--config", "CalibrationShortcut.cfg"];
    assert_eq!(check(&shortcut)["verdict"], "holds");
    let report = check(&[&shortcut[..], &["--const", "Window=1..4", "--const", "Threshold=1..3"]].concat());
    assert_eq!(
        (&report["verdict"], &report["sweep"]["smallest_failing"]),
        (&json!("refuted"), &json!({"Window": "2", "Threshold": "2"}))
    );
    assert_eq!(report["sweep"]["instances"][1]["verdict"], "skipped");
    let witness = &claim(&report, "NoFalseAlarm at Window=2, Threshold=2")["witness"];
    assert_eq!(witness["states"][2], json!({"recent": [false, true], "mode": "degraded"}));
    assert_eq!(witness["inputs"][1]["action"], "Read(TRUE)");
}

#[test]
fn a_false_assumption_a_limit_and_a_wrong_flag_each_have_their_verdict() {
    for (arguments, verdict) in [
        (&["--const", "Window=0"][..], "refuted"),
        (&["--const", "Window=-2..0"], "rejected"),
        (&["--const", "Widow=3"], "rejected"),
        (&["--const", "Window=5..3"], "rejected"),
        (&["--const", "Window=3", "--const", "Window=4"], "rejected"),
        (&["--const", "Window=30", "--max-memory", "2"], "unknown"),
        (&["--const", "Window=3..6", "--max-states", "40"], "unknown"),
        (&["--config", "missing.cfg"], "rejected"),
        (&["--mtl", "G(mode = degraded -> {Outliers(recent) > 1})"], "holds"),
        (&["--mtl", "G(mode = degarded)"], "rejected"),
    ] {
        assert_eq!(check(arguments)["verdict"], verdict, "{arguments:?}");
    }
}

#[test]
fn a_log_is_validated_or_its_first_wrong_step_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("run.csv");
    let write = |last| {
        std::fs::write(
            &log,
            format!("Latest,mode\nfalse,warming\ntrue,warming\ntrue,warming\nfalse,{last}\n"),
        )
        .unwrap()
    };
    write("degraded");
    assert_eq!(check(&["--trace", log.to_str().unwrap()])["claims"][0]["label"], "validated");
    let loose =
        check(&["--trace", log.to_str().unwrap(), "--hidden-steps"])["claims"][0]["scope"].to_string();
    assert!(loose.contains("each row is one step") && loose.contains("fairness"), "{loose}");
    write("trusted");
    let departure = &check(&["--trace", log.to_str().unwrap()])["claims"][0]["departure"];
    assert_eq!((&departure["row"], &departure["line"]), (&json!(3), &json!(5)));
    let (code, text) = run(&["check", "Calibration.tla", "--trace", log.to_str().unwrap()]);
    assert!(code == Some(1) && text.contains("mode = \"degraded\", where the log has trusted"), "{text}");
}

#[test]
fn weakening_counts_steps_of_next() {
    let formula = "G(mode = warming -> F[0,1] mode != warming)";
    let (code, text) =
        run(&["weaken", "--model", "Calibration.tla", "--const", "Warmup=4", "--mtl", formula, "--json"]);
    assert_eq!(
        (code, &serde_json::from_str::<Value>(&text).unwrap()["weakening"]["interval"]),
        (Some(0), &json!([0, 4]))
    );
}

#[test]
fn a_warning_does_not_hide_that_the_configuration_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("M.tla");
    std::fs::write(&file, "---- MODULE M ----\nLen == 1\nINSTANCE Sequences\nASSUME Len = 1\n====").unwrap();
    let (code, text) = run(&["check", file.to_str().unwrap(), "--json"]);
    assert!(code == Some(2) && text.contains("M.cfg"), "{text}");
}

/// Writes a model that stays at 0, or doubles from 1 until it leaves its constraint at 4.
fn doubling(folder: &tempfile::TempDir) -> String {
    let file = folder.path().join("M.tla");
    let body = r"EXTENDS Naturals  VARIABLE x  Init == x \in 0..1  Next == x' = 2 * x  Low == x < 3";
    std::fs::write(&file, format!("---- MODULE M ---- {body} ====")).unwrap();
    std::fs::write(file.with_extension("cfg"), "INIT Init NEXT Next CONSTRAINT Low").unwrap();
    file.to_str().unwrap().to_owned()
}

#[test]
fn a_run_that_leaves_a_constraint_refutes_what_it_has_already_broken() {
    let folder = tempfile::tempdir().unwrap();
    let (file, page) = (doubling(&folder), folder.path().join("page.html"));
    for (formula, code) in [("G x < 2", 1), ("G x < 4", 1), ("G x < 5", 0), ("G(x = 2 -> F FALSE)", 1)] {
        let (found, text) = run(&["check", &file, "--mtl", formula, "--html", page.to_str().unwrap()]);
        assert_eq!((found, text.contains("\nloop")), (Some(code), false), "{formula}");
        let page = std::fs::read_to_string(&page).unwrap();
        assert!(!page.contains("the run goes back"), "{formula}");
        assert_eq!(page.contains("Nothing is known of this run after step 2."), code == 1, "{formula}");
    }
}

#[test]
fn a_bound_that_only_a_constraint_meets_is_unknown() {
    let folder = tempfile::tempdir().unwrap();
    let file = doubling(&folder);
    for (formula, flag, is_open) in [
        ("x = 0 | F[0,1] x = 64", "--each", true),
        ("x = 0 | F[0,1] x = 64", "--pareto", true),
        ("x = 0 | F[0,1] x = 4", "--pareto", false),
        ("G[0,9] x < 4", "--margin", false),
    ] {
        let (code, text) = run(&["weaken", "--model", &file, "--mtl", formula, flag, "--json"]);
        assert_eq!(code, Some(if is_open { 3 } else { 0 }), "{formula} {flag}: {text}");
    }
    let (code, text) = run(&["weaken", "--model", &file, "--mtl", "x = 0 | F[0,9] x = 64", "--margin"]);
    assert!(code == Some(0) && text.contains("margin: unknown"), "{text}");
}
