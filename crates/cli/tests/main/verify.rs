//! `certes verify` on the example programs.

use std::path::Path;
use std::process::{Command, Output};

use certes_assurance::Case;
use serde_json::{Value, json};

fn certes(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
    command
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/programs"))
        .arg("verify")
        .args(arguments);
    command
}

fn read(output: &Output) -> (Option<i32>, Value) {
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

fn report(arguments: &[&str]) -> (Option<i32>, Value) {
    read(&certes(arguments).arg("--json").output().unwrap())
}

/// The report on a program that is written to a file first.
fn report_on(text: &str, arguments: &[&str]) -> (Option<i32>, Value) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Program.SC");
    std::fs::write(&file, text).unwrap();
    report(&[&[file.to_str().unwrap()], arguments].concat())
}

fn refuted(report: &Value) -> Vec<&Value> {
    report["claims"].as_array().unwrap().iter().filter(|claim| claim["verdict"] == "refuted").collect()
}

#[test]
fn the_examples_hold_and_the_report_joins_a_case() {
    let (code, report) = report(&["multiply.sc", "binary-search.sc", "selection-sort.sc", "sum.sc"]);
    assert_eq!((code, &report["verdict"]), (Some(0), &json!("holds")), "{report:#}");
    let claims = report["claims"].as_array().unwrap();
    assert!(
        claims.len() > 50 && claims.iter().all(|claim| claim["label"] == "proved" && claim["line"].is_u64())
    );
    assert_eq!(Case::from_json(&report.to_string()).unwrap().claims().count(), claims.len());
}

#[test]
fn a_wrong_program_is_told_from_a_weak_invariant() {
    let (code, report) = report(&["flawed-maximum.sc", "weak-invariant.sc", "multiply.sc"]);
    let found: Vec<_> = refuted(&report)
        .iter()
        .map(|claim| json!([claim["file"], claim["line"], claim["kind"], claim["failure"]["real"]]))
        .collect();
    assert_eq!(
        found,
        [
            json!(["flawed-maximum.sc", 8, "postcondition", true]),
            json!(["weak-invariant.sc", 8, "postcondition", false])
        ]
    );
    assert_eq!((code, &refuted(&report)[0]["failure"]["values"]["Res"]), (Some(1), &json!("0")));

    assert_eq!(
        refuted(&report)[0]["name"],
        "maximum: the postcondition `∃(a)(element => element == Res)` holds"
    );

    let text =
        String::from_utf8(certes(&["weak-invariant.sc", "multiply.sc"]).output().unwrap().stdout).unwrap();
    assert!(text.starts_with("weak-invariant.sc:8: refuted: drain: the postcondition `Res == n` holds\n    the proof fails where"), "{text}");
    assert!(
        text.ends_with("multiply.sc: holds: 7 of 7 obligations proved (partial correctness)\n"),
        "{text}"
    );
}

#[test]
fn explain_gives_the_facts_and_sequents_of_a_line() {
    let explanation = |line| report(&["multiply.sc", "--explain", line]).1["explanation"].clone();
    assert_eq!(
        explanation("20")["facts"][3],
        json!({"text": "!(i < n)", "origin": "negated loop guard", "line": 12, "used": null})
    );
    let obligations = explanation("15")["obligations"].clone();
    assert!(obligations[0]["name"].as_str().unwrap().ends_with("on entry"));
    assert_eq!(
        (&obligations[1]["goal"], &obligations[1]["facts"][0]["used"]),
        (&json!("product == m * i"), &json!(false))
    );
    assert_eq!(report(&["multiply.sc", "--explain", "999"]).0, Some(2));
}

#[test]
fn assumptions_are_premises_and_contradictions_are_flagged() {
    let (code, report) =
        report_on("val x = Z.random\nassume(x > 0)\nassert(x != 0)\nassume(x < 0)\nassert(F)", &[]);
    assert_eq!((code, &report["claims"][0]["provenance"]), (Some(3), &json!("proved given (x > 0)")));
    assert!(report["claims"][0]["vacuous"].is_null() && report["claims"][1]["vacuous"].is_string());
    assert_eq!(
        (&report["diagnostics"][0]["severity"], &report["diagnostics"][0]["line"]),
        (&json!("warning"), &json!(4))
    );

    let (code, report) = report_on("@spec def c: Z = $\n@spec def both = Fact(c > 0, c < 0)", &[]);
    assert_eq!((code, &refuted(&report)[0]["kind"]), (Some(1), &json!("consistency")));
}

#[test]
fn bad_input_has_its_own_verdicts() {
    let verdict = |(code, report): (Option<i32>, Value)| {
        json!([code, report["verdict"], report["diagnostics"][0]["line"]])
    };
    assert_eq!(verdict(report_on("\nassert(1)", &[])), json!([2, "rejected", 2]));
    assert_eq!(verdict(report_on("\n\nclass A {}", &[])), json!([2, "unsupported", 3]));
    for (text, code, part) in [("val n = 1", 3, "has nothing to prove"), ("\u{feff}\r\n", 2, "is empty")] {
        let (exit, report) = report_on(text, &[]);
        let message = report["diagnostics"][0]["message"].as_str().unwrap();
        assert!(exit == Some(code) && message.contains(part), "{report}");
    }
    assert_eq!(verdict(report(&["absent.sc"])), json!([2, "rejected", null]));
    assert_eq!(verdict(report(&["../Cargo.toml"])), json!([2, "rejected", null]));
    assert_eq!(
        verdict(report(&["multiply.sc", "--solver", "./no-such-solver"])),
        json!([2, "rejected", null])
    );
    assert_eq!(verdict(report(&["multiply.sc", "--timeout", "0"])), json!([3, "unknown", null]));
}

#[test]
fn with_no_solver_the_message_says_how_to_install_one() {
    let output =
        certes(&["multiply.sc", "--json"]).env("PATH", "").env_remove("CERTES_SOLVER").output().unwrap();
    let (code, report) = read(&output);
    assert!(
        code == Some(2)
            && report["diagnostics"][0]["message"].as_str().unwrap().contains("pip install z3-solver"),
        "{report}"
    );
}

#[test]
fn queries_are_saved_and_runs_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let solver = certes_smt_bridge::Solver::discover().unwrap().to_string();
    let flags = ["--solver", &solver, "--solver", &solver, "--cross-check", "--seed", "7", "--save-queries"];
    let (code, report) = report(&[&["multiply.sc"], &flags[..], &[folder.path().to_str().unwrap()]].concat());
    assert_eq!(code, Some(0));
    assert!(report["assurance"].to_string().contains(", seed 7 and "));
    let saved = std::fs::read_dir(folder.path())
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    assert_eq!(
        saved
            .filter(|text| text.starts_with("; multiply: the invariant") && text.ends_with("(check-sat)\n"))
            .count(),
        4
    );
}

#[test]
fn translated_obligations_are_a_script_that_a_solver_runs() {
    let folder = tempfile::tempdir().unwrap();
    let (program, script) = (folder.path().join("two.sc"), folder.path().join("two.smt2"));
    std::fs::write(&program, "val x = Z.random\nassert(x + 1 > x)\nassert(x > 0)").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_certes"))
        .args(["translate", "--to", "smtlib"])
        .arg(program)
        .output()
        .unwrap();
    std::fs::write(&script, output.stdout).unwrap();
    let solver = certes_smt_bridge::Solver::installed().remove(0).to_string();
    let answers = Command::new(solver.split(' ').next().unwrap()).arg(script).output().unwrap().stdout;
    assert_eq!(String::from_utf8(answers).unwrap().split_whitespace().collect::<Vec<_>>(), ["unsat", "sat"]);
}

#[test]
fn invariants_are_inferred_only_on_request() {
    assert_eq!(report(&["clear.sc"]).1["verdict"], "refuted");
    let (code, found) = report(&["clear.sc", "--infer"]);
    assert_eq!((code, &found["inferred"][0]["line"]), (Some(0), &json!(8)));
    assert_eq!(found["inferred"][0]["arguments"][0], "Modifies(a, i)");
    assert_eq!(report(&["flawed-maximum.sc", "--infer"]).1["verdict"], "refuted");
}

#[test]
fn that_no_invariant_is_found_refutes_nothing() {
    let opaque =
        "def next(n: Z): Z = { return n + 1 }\nvar i = 0\nwhile (i < 3) { i = next(i) }\nassert(i == 3)\n";
    assert_eq!(report_on(opaque, &["--infer"]).1["verdict"], "unknown");
}
