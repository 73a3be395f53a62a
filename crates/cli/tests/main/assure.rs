//! `certes assure` on a copy of the example case.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A copy of the example in `case/`, so that commands run from another folder than the manifest's.
struct Example(TempDir);

impl Example {
    fn new() -> Self {
        let example = Self(tempfile::tempdir().unwrap());
        fs::create_dir(example.path("")).unwrap();
        for file in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/assurance")).unwrap()
        {
            let file = file.unwrap().path();
            if file.is_file() {
                fs::copy(&file, example.path("").join(file.file_name().unwrap())).unwrap();
            }
        }
        example
    }

    fn save_weakening(&self) {
        let arguments = ["weaken", "--model", "valve.smv", "--mtl", "G(alarm -> F[0,6] closed)", "--json"];
        let output = Command::new(env!("CARGO_BIN_EXE_certes"))
            .current_dir(self.path(""))
            .args(arguments)
            .output()
            .unwrap();
        fs::write(self.path("weakened.json"), output.stdout).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("case").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from));
        fs::write(self.path(name), self.read(name).replace(from, to)).unwrap();
    }

    fn run(&self, args: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
        command.current_dir(&self.0).args(["assure", "case/case.toml"]).args(args).output().unwrap()
    }

    fn text(&self, args: &[&str], exit: i32) -> String {
        let output = self.run(args);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(exit), "{text}");
        text
    }

    fn json(&self, args: &[&str], exit: i32) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat(), exit)).unwrap()
    }
}

fn field_of_claims(report: &Value, field: &str) -> Value {
    report["claims"].as_array().unwrap().iter().map(|claim| claim[field].clone()).collect()
}

#[test]
fn the_example_passes_default() {
    let report = Example::new().json(&[], 0);
    assert_eq!(report["verdict"], "holds");
    assert_eq!(field_of_claims(&report, "label"), json!(["proved", "assumed", "audited", "tested"]));
    assert_eq!(report["claims"][0]["weakest"], json!(["assumed"]));
    assert_eq!(report["assurance"]["judgement"]["findings"], json!([]));
}

#[test]
fn the_example_fails_pilot_for_one_reason_with_its_remedy() {
    let example = Example::new();
    let text = example.text(&["--profile", "pilot"], 1);
    assert!(text.contains(
        "failure: claim `motor-driver` warrants external code, and is audited where proved is needed"
    ));
    assert!(text.contains("to do: prove the external code's contract"));
    assert!(text.ends_with("The case fails the profile `pilot` (1 failure).\n"), "{text}");
    example.text(&["--profile", "bench"], 0);
}

#[test]
fn editing_the_model_makes_its_evidence_stale() {
    let example = Example::new();
    example.edit("valve.smv", "init(opening) := 4", "init(opening) := 3");
    let report = example.json(&["--profile", "bench"], 1);
    assert_eq!(field_of_claims(&report, "freshness"), json!(["stale", "fresh", "stale", "fresh"]));
    assert!(example.text(&[], 1).contains("failure: claim `motor-driver` is stale: valve.smv has changed"));
}

#[test]
fn a_skipped_test_earns_no_label_and_uncovers_its_requirement() {
    let example = Example::new();
    example.edit(
        "results.xml",
        "name=\"test_alarm_latches\"",
        "name=\"test_alarm_latches\" status=\"skipped\"",
    );
    let report = example.json(&[], 1);
    assert_eq!(
        (&report["claims"][3]["verdict"], report["claims"][3].get("label")),
        (&json!("unknown"), None)
    );
    assert!(example.text(&[], 1).contains("requirement `REQ-2` is supported by no claim"));
}

#[test]
fn a_baseline_blocks_a_weaker_case() {
    let example = Example::new();
    example.text(&["--save", "before.json"], 0);
    assert_eq!(example.json(&["--baseline", "before.json"], 0)["regressions"], json!([]));
    example.edit("case.toml", "for two ticks in a row", "at all");
    let text = example.text(&["--baseline", "before.json"], 1);
    assert!(
        text.contains("claim `motor-sticks-briefly` said") && text.contains("which got weaker"),
        "{text}"
    );
}

#[test]
fn reports_are_written_even_for_a_case_that_fails() {
    let example = Example::new();
    example.text(&["--profile=pilot", "--markdown=case/r.md", "--dot=case/r.dot", "--csv=case/r.csv"], 1);
    assert!(example.read("r.md").contains("| motor-sticks-briefly | the motor never sticks"));
    assert!(example.read("r.dot").contains("proved (at weakest assumed)"));
    assert!(example.read("r.dot").contains("c0 -> c1;"));
    assert_eq!(example.read("r.csv").lines().count(), 3);
}

#[test]
fn a_report_never_replaces_an_input() {
    let example = Example::new();
    let saved = example.read("weakened.json");
    assert!(example.text(&["--save", "./case/weakened.json"], 2).contains("not a report of this kind"));
    assert_eq!(example.read("weakened.json"), saved);
}

#[test]
fn explain_names_what_falls_with_a_premise() {
    let example = Example::new();
    let report = example.json(&["--explain", "motor-driver"], 0);
    assert_eq!(report["explanation"]["dependents"], json!([report["claims"][0]["id"]]));
    assert!(example.text(&["--explain", "motor-drive"], 2).contains("did you mean `motor-driver`?"));
}

#[test]
fn a_wrong_manifest_is_rejected_at_its_place() {
    let example = Example::new();
    assert!(example.text(&["--profile", "gold"], 2).contains("unknown profile `gold`"));
    example.edit("case.toml", "\"motor-driver\"]", "\"driver\"]");
    let line = example.read("case.toml").lines().position(|line| line.contains("\"driver\"")).unwrap() + 1;
    let report = example.json(&[], 2);
    assert_eq!((&report["verdict"], &report["diagnostics"][0]["line"]), (&json!("rejected"), &json!(line)));
}

#[test]
fn the_saved_report_is_what_the_command_gives() {
    let example = Example::new();
    let saved: Value = serde_json::from_str(&example.read("weakened.json")).unwrap();
    example.save_weakening();
    let fresh: Value = serde_json::from_str(&example.read("weakened.json")).unwrap();
    assert_eq!((&saved["assurance"], &saved["weakening"]["interval"]), (&fresh["assurance"], &json!([0, 8])));
}
