//! Files as users stored them with each version of the formats. They are never edited or written again.

use std::process::Command;

use serde_json::Value;

const FIRST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/1");

fn run(arguments: &[&str]) -> Value {
    let output =
        Command::new(env!("CARGO_BIN_EXE_certes")).current_dir(FIRST).args(arguments).arg("--json").output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

fn stored(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(format!("{FIRST}/{name}")).unwrap()).unwrap()
}

#[test]
fn a_controller_still_gets_the_verdicts_that_it_got() {
    let (now, then) = (run(&["verify", "hoist.scan"]), stored("hoist.json"));
    assert_eq!(now["verdict"], "holds");
    let key = |claim: &Value| ["kind", "line", "verdict"].map(|field| claim[field].clone());
    let found = Vec::from_iter(now["claims"].as_array().unwrap().iter().map(key));
    assert!(then["claims"].as_array().unwrap().iter().all(|claim| found.contains(&key(claim))), "{now}");
}

#[test]
fn a_manifest_and_its_reports_still_open_whole() {
    let now = run(&["assure", "case.toml", "--profile", "rig", "--baseline", "case.json"]);
    assert_eq!((&now["verdict"], &now["regressions"]), (&"holds".into(), &Value::Array(vec![])));
    assert_eq!(now["assurance"]["claims"], stored("case.json")["claims"]);
    assert!(now["assurance"]["claims"].as_array().unwrap().len() > 15);
}
