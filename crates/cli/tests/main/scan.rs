//! The command on the example controllers.

use std::process::Command;

use serde_json::{Value, json};

fn run(arguments: &str) -> Value {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/models");
    let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
    let output =
        command.current_dir(folder).args(shlex::split(arguments).unwrap()).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn failures(report: &Value) -> Vec<&Value> {
    report["claims"].as_array().unwrap().iter().filter(|claim| claim["verdict"] != "holds").collect()
}

#[test]
fn each_flawed_twin_fails_for_its_own_reason() {
    for (name, kind, is_real) in
        [("pump", "conflict", true), ("filter", "error-bound", false), ("mixer", "liveness", true)]
    {
        assert_eq!(run(&format!("verify {name}.scan"))["verdict"], "holds", "{name}");
        let report = run(&format!("verify {name}-flawed.scan"));
        let [failure] = failures(&report)[..] else { panic!("{report}") };
        assert_eq!(
            (&report["verdict"], &failure["kind"], &failure["failure"]["real"]),
            (&json!("refuted"), &json!(kind), &json!(is_real))
        );
    }
}

#[test]
fn calibration_is_proved_at_its_production_constants_and_counted_at_small_ones() {
    let report = run("verify calibration.scan");
    assert_eq!((&report["verdict"], report["claims"].as_array().unwrap().len()), (&json!("holds"), 10));
    assert_eq!(report["claims"][1]["scope"]["constants"]["W"], "32");
    for window in [8, 12] {
        // Each content of the window goes with three raw levels, but for the empty one at power-on.
        let report = run(&format!("check calibration.scan --engine explicit --const W={window}"));
        assert_eq!(
            (&report["verdict"], &report["stats"]["distinct_states"]),
            (&json!("holds"), &json!(3 * ((2 << window) - 1) - 2))
        );
    }
    let report = run("verify calibration.scan --const K_IN_CALIBRATOR=1");
    let [failure] = failures(&report)[..] else { panic!("{report}") };
    let scans = failure["witness"]["states"].as_array().unwrap();
    assert_eq!((scans.len(), scans.iter().filter(|scan| scan["missed"] == true).count()), (4, 1));
    assert_eq!((&scans[3]["raw"], &scans[3]["adjusted"]), (&json!("Known"), &json!("Uncertain")));
}

#[test]
fn profiles_name_what_is_missing() {
    let findings = |arguments: &str| {
        let report = run(arguments);
        (report["verdict"].clone(), report["assurance"]["judgement"]["findings"].to_string())
    };
    assert_eq!(findings("verify pump.scan --profile pilot"), (json!("holds"), "[]".to_owned()));
    let (verdict, missing) = findings("verify filter.scan --profile pilot");
    assert!(
        verdict == "refuted"
            && missing.contains("`structured-text`")
            && missing.contains("`kani`")
            && !missing.contains("`rust`"),
        "{missing}"
    );
    assert_eq!(findings("verify filter.scan --profile rust-only --profiles profiles.toml").0, "holds");
    assert!(findings("verify governor.scan --profile pilot").1.contains("warrants external code"));

    let folder = tempfile::tempdir().unwrap();
    let exact = folder.path().join("exact.scan");
    let text = "CONTROLLER C VAR_OUTPUT y : REAL; END_VAR y := 0.1; INVARIANT y * 3.0 <= 0.3; END_CONTROLLER";
    std::fs::write(&exact, text).unwrap();
    assert_eq!(run(&format!("verify '{}'", exact.display()))["verdict"], "holds");
    let (verdict, flagged) = findings(&format!("verify '{}' --profile float64", exact.display()));
    assert!(verdict == "refuted" && flagged.contains("doubles"), "{flagged}");
}

#[test]
fn a_run_that_skips_a_file_passes_no_profile() {
    let folder = tempfile::tempdir().unwrap();
    let skipped = folder.path().join("skipped.sc");
    std::fs::write(&skipped, "class A {}").unwrap();
    let report = run(&format!("verify pump.scan '{}' --profile default", skipped.display()));
    assert_eq!(
        (&report["verdict"], &report["assurance"]["judgement"]["passes"]),
        (&json!("unsupported"), &json!(false))
    );
}

#[test]
fn a_scan_is_a_tick() {
    let weakened = run(
        "weaken --model pump.scan --mtl 'G(G[0,30](level >= HIGH & flow & !fault) -> F[0,5] pump)' --path 0,1",
    );
    assert_eq!(weakened["weakening"]["interval"], json!([0, 20]), "{weakened}");
    assert_eq!(run("check mixer.scan --mtl 'G(motor -> F[0,10] outlet)'")["verdict"], "holds");
    let report = run("check mixer.scan --mtl 'G(degrees > 99.5 -> !heater)'");
    assert!(
        report["claims"][0]["witness"]["states"]
            .as_array()
            .unwrap()
            .iter()
            .any(|scan| scan["heater"] == true)
    );
    assert_eq!(run("check mixer.scan --mtl 'G heatr'")["verdict"], "rejected");
}

#[test]
fn a_log_is_followed_from_power_on() {
    assert_eq!(run("check mixer.scan --trace mixer.csv")["claims"][0]["label"], "validated");
    assert_eq!(run("check mixer-flawed.scan --trace mixer.csv")["claims"][0]["departure"]["line"], 5);
}

#[test]
fn a_dead_end_of_the_assumptions_hides_no_scan() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("dead.scan");
    let text = "CONTROLLER c VAR_INPUT go : BOOL; END_VAR VAR_OUTPUT bad : BOOL; END_VAR
        ASSUME bad => go AND NOT go; bad := go; END_CONTROLLER";
    std::fs::write(&file, text).unwrap();
    for command in ["check --engine explicit", "check --engine bdd", "weaken --model"] {
        let report = run(&format!("{command} '{}' --mtl 'G(F[0,0] !bad)'", file.display()));
        assert_eq!(report["verdict"], "unknown", "{command}: {report}");
    }
}

#[test]
fn evidence_against_a_contract_fails_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut case = run("verify governor.scan")["assurance"].take();
    let claims = case["claims"].as_array().unwrap();
    let mut warrant = claims.iter().find(|claim| claim["role"] == "warrant").unwrap().clone();
    warrant["id"] = json!("abs_sat_i16");
    let mut option = |name: &str, verdict| {
        warrant["verdict"] = verdict;
        case["claims"] = json!([warrant]);
        let file = folder.path().join(name);
        std::fs::write(&file, case.to_string()).unwrap();
        format!("--warrants '{}'", file.display())
    };
    let proof = option("proof", json!({"evidence": {"label": "proved", "tool": "T", "method": "M"}}));
    let against = option("against", json!({"refuted": "it gives -32768"}));
    assert_eq!(run(&format!("verify governor.scan {proof}"))["verdict"], "holds");
    let report = run(&format!("verify governor.scan {proof} {against}"));
    let [failure] = failures(&report)[..] else { panic!("{report}") };
    assert_eq!((&report["verdict"], &failure["kind"]), (&json!("refuted"), &json!("warrant")));
}

#[test]
#[cfg(unix)]
fn a_missing_linker_refutes_no_code() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (rustc, file) = (folder.path().join("rustc"), folder.path().join("c.scan"));
    let script =
        "#!/bin/sh\ncase \"$*\" in *harness.rs*) echo 'error: linker `cc` not found' >&2; exit 1;; esac";
    std::fs::write(&rustc, script).unwrap();
    std::fs::set_permissions(&rustc, PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::write(&file, "CONTROLLER c VAR_OUTPUT y : BOOL; END_VAR y := NOT y; END_CONTROLLER").unwrap();
    let path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
    let output = command.env("PATH", path).args(["verify", "--validate"]).arg(file).output().unwrap();
    assert_eq!(output.status.code(), Some(3), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn structured_text_has_each_unit_verified_and_only_bounds_of_functions() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("units.st");
    let unit = |name: &str, divisor: &str| {
        format!(
            "FUNCTION {name} : REAL VAR_INPUT v : REAL; END_VAR {name} := 1.0 / ({divisor}); END_FUNCTION "
        )
    };
    std::fs::write(&file, unit("first", "SIN(v) - 3.0") + &unit("second", "SQRT(v) - 2.0")).unwrap();
    let report = run(&format!("verify {}", file.display()));
    for (name, verdict) in [
        ("the divisor is not zero, in first", "holds"),
        ("the divisor is not zero, in second", "unknown"),
        ("SQRT requires x >= 0.0, in second", "refuted"),
    ] {
        let claim = report["claims"].as_array().unwrap().iter().find(|claim| claim["name"] == name);
        assert!(claim.is_some_and(|claim| claim["verdict"] == verdict), "{name}: {report}");
    }
    let report = run(&format!("check {} --node first --mtl 'G(v = 0.0 -> first > -0.4)'", file.display()));
    assert_eq!(report["verdict"], "unknown", "{report}");
}

#[test]
fn structured_text_takes_its_unit_period_and_properties_from_flags() {
    let says = |arguments: &str, verdict: &str, words: &str| {
        let report = run(arguments);
        assert!(report["verdict"] == verdict && report.to_string().contains(words), "{arguments}: {report}");
    };
    says("verify gate.st", "unknown", "nothing to prove");
    says("check gate.st", "unknown", "--requirements");
    says("verify gate.st --mtl 'G(ticket -> F[0,3s] green)'", "refuted", "witness");
    says("verify gate.st --tick 10ms", "rejected", "INTERVAL");
    says(
        "verify gate.st --node drive --mtl 'G(position = Opening -> F[0,16] position = Open)'",
        "holds",
        "early or late",
    );
    says("verify governor.scan --mtl 'G TRUE'", "holds", "EXTERN");
    says("verify pump.scan --node pump", "rejected", "--node");

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("half.ST");
    let text = "PROGRAM Half VAR_INPUT n : INT; END_VAR VAR arm : Drive; END_VAR arm(raise := 9 / n > 1); END_PROGRAM";
    std::fs::write(&file, text).unwrap();
    let file = shlex::try_quote(file.to_str().unwrap()).unwrap();
    says(&format!("verify {file} --tick 1s"), "rejected", "unknown name `Drive`");
    says(&format!("verify {file} --module-path ."), "rejected", "--tick");
    says(&format!("verify {file} --module-path . --tick 1s --mtl 'G TRUE'"), "refuted", "were not checked");
    let assumed = folder.path().join("plant.req");
    for (assumption, verdict) in
        [("G(n > 0 | n < 0)", "holds"), ("F(n > 0)", "refuted"), ("G(n > 0 & n < 0)", "unknown")]
    {
        std::fs::write(&assumed, format!("plant: {assumption}")).unwrap();
        let assumed = shlex::try_quote(assumed.to_str().unwrap()).unwrap();
        says(
            &format!("verify {file} --module-path . --tick 1s --assume {assumed} --mtl 'G(n <= 32767)'"),
            verdict,
            "divisor",
        );
    }
    says("verify any.heyvl --mtl 'G p'", "rejected", "are for controllers");
}
