//! `certes verify` and `certes translate` on HeyVL.

use std::process::Command;

use serde_json::{Value, json};

/// The exit code and the report. `FILE` among the arguments is a file with this text.
fn certes(arguments: &str, text: &str) -> (i32, Value) {
    let file = tempfile::NamedTempFile::with_suffix(".heyvl").unwrap();
    std::fs::write(&file, text).unwrap();
    let arguments = arguments.split(' ').map(|word| if word == "FILE" { file.path() } else { word.as_ref() });
    let output = Command::new(env!("CARGO_BIN_EXE_certes")).args(arguments).arg("--json").output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

const COIN: &str = "proc p(n: UInt) -> (b: Bool)\npre [n == 3] * 0.6\npost [b] {\nb = flip(0.5)\ntick 0\n}";

#[test]
fn a_false_bound_comes_with_its_state_its_sides_and_its_blame() {
    let (code, report) = certes("verify FILE", COIN);
    let expected = json!({
        "real": true,
        "checked": true,
        "values": {"n": "3"},
        "choices": {},
        "sides": [{"name": "the bound", "value": "0.6"}, {"name": "the body", "value": "0.5"}],
        "blame": [{"line": 3, "description": "the post, `[b]`"}],
    });
    assert_eq!((code, &report["claims"][0]["failure"]), (1, &expected));
}

#[test]
fn an_unsound_proof_is_rejected_at_its_rule() {
    let text = "@wp proc p() -> () pre 1 post 1 {\n@invariant(1)\nwhile true {} }";
    for command in ["verify FILE", "translate --to smtlib FILE"] {
        let (code, report) = certes(command, text);
        assert_eq!(
            (code, &report["verdict"], &report["diagnostics"][0]["line"]),
            (2, &json!("rejected"), &json!(2))
        );
    }
}

#[test]
fn an_axiom_is_the_weakest_link_and_an_unproved_premise_is_no_proof() {
    let label = |axiom, chance| {
        let text =
            format!("domain D {{ func q(): UReal {axiom} }} proc p() -> (b: Bool) {{ b = flip({chance}) }}");
        let (code, report) = certes("verify FILE", &text);
        (code, report["claims"][0]["weakest"][0].clone())
    };
    assert_eq!(label("", "0.5"), (0, json!("proved")));
    assert_eq!(label("axiom small q() <= 1", "q()"), (0, json!("assumed")));
    assert_eq!(label("", "q()"), (3, json!(null)));
}

#[test]
fn explain_takes_a_line_or_none() {
    let count = |arguments| certes(arguments, COIN).1["expectations"].as_array().unwrap().len();
    assert_eq!(
        ["verify --explain FILE", "verify FILE --explain", "verify --explain 4 FILE"].map(count),
        [2, 2, 1]
    );
}

#[test]
fn jani_needs_to_know_the_procedure() {
    let text = "proc a() -> () { while false {} } proc b() -> () {}";
    assert_eq!(certes("translate --to jani FILE", text).0, 2);
    let (code, report) = certes("translate --to jani FILE --procedure b", text);
    let model: Value = serde_json::from_str(report["output"].as_str().unwrap()).unwrap();
    assert_eq!((code, &model["name"], &model["type"]), (0, &json!("b"), &json!("dtmc")));
}
