//! `--html` and `--sarif`. What a page looks like is tested in a browser, by `testkit/pages`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const MODEL: &str = "MODULE main\nVAR n : 0..3;\nASSIGN init(n) := 0; next(n) := (n + 1) mod 4;\nINVARSPEC n < 4\nINVARSPEC n < 3\n";

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    fn run(&self, args: &[&str]) -> i32 {
        let output = Command::new(env!("CARGO_BIN_EXE_certes")).args(args).current_dir(&self.0).output();
        output.unwrap().status.code().unwrap()
    }

    /// Runs a command line, saves its JSON as `name`, and gives its exit code with that.
    pub(crate) fn save(&self, name: &str, arguments: &str) -> (i32, Value) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
        let output = command
            .args(shlex::split(arguments).unwrap())
            .arg("--json")
            .current_dir(&self.0)
            .output()
            .unwrap();
        fs::write(self.0.path().join(name), &output.stdout).unwrap();
        (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The exit code, and each result's rule, level, file and line.
    fn sarif(&self, args: &[&str]) -> (i32, Value) {
        let code = self.run(&[args, &["--sarif", "out.sarif"]].concat());
        let log: Value = serde_json::from_str(&self.read("out.sarif")).unwrap();
        assert_eq!(log["version"], "2.1.0");
        let run = &log["runs"][0];
        let brief = |result: &Value| {
            assert!(
                run["tool"]["driver"]["rules"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|rule| rule["id"] == result["ruleId"])
            );
            let place = &result["locations"][0]["physicalLocation"];
            json!([
                result["ruleId"],
                result["level"],
                place["artifactLocation"]["uri"],
                place["region"]["startLine"]
            ])
        };
        (code, run["results"].as_array().unwrap().iter().map(brief).collect())
    }
}

#[test]
fn sarif_lists_what_needs_attention_at_its_place() {
    let requirements = "# A comment\nSOON: G F[0,1] n = 0\nFINE: G F[0,3] n = 0\n";
    let folder =
        Folder::with(&[("a b#.smv", MODEL), ("m.req", requirements), ("bad.smv", "MODULE main\nVAR ∞")]);
    assert_eq!(folder.sarif(&["check", "./a b#.smv"]), (1, json!([["refuted", "error", "a%20b%23.smv", 5]])));
    assert_eq!(folder.sarif(&["check", "a b#.smv", "--mtl", "G n < 4"]), (0, json!([])));
    assert_eq!(folder.sarif(&["check", "bad.smv"]), (2, json!([["rejected", "error", "bad.smv", 2]])));
    let weaken = ["weaken", "--model", "a b#.smv", "--requirements", "m.req"];
    assert_eq!(folder.sarif(&weaken), (0, json!([["weakened", "warning", "m.req", 2]])));
    assert!(folder.read("out.sarif").contains(r"what holds is G F\\[0,3\\] n = 0"));
}

#[test]
fn sarif_never_passes_off_an_open_question_as_success() {
    let folder = Folder::with(&[("log.csv", "p\n0\n")]);
    let found = folder.sarif(&["eval", "--trace", "log.csv", "--mtl", "F[0,5] p"]);
    assert_eq!(found, (3, json!([["unknown", "warning", "log.csv", 1]])));
}

#[test]
fn no_input_is_overwritten() {
    let module = "---- MODULE M ----\nBroken ==\n====";
    let files = [("m.smv", MODEL), ("log.html", "p\n1\n"), ("M.tla", module), ("M.cfg", "INIT Init")];
    let folder = Folder::with(&files);
    assert_eq!(folder.run(&["check", "m.smv", "--html", "./m.smv"]), 2);
    assert_eq!(folder.run(&["eval", "--trace", "log.html", "--mtl", "p", "--html", "log.html"]), 2);
    assert_eq!(folder.run(&["check", "M.tla", "--sarif", "M.cfg"]), 2);
    assert_eq!(folder.run(&["check", "m.smv", "--html", "both", "--sarif", "both"]), 2);
    fs::create_dir(folder.0.path().join("sub")).unwrap();
    assert_eq!(folder.run(&["check", "m.smv", "--html", "both", "--sarif", "sub/../both"]), 2);
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
    assert!(!folder.0.path().join("both").exists());
}

#[test]
fn an_earlier_report_is_replaced_even_if_the_input_is_now_wrong() {
    let folder = Folder::with(&[("m.smv", MODEL)]);
    let args = |model| ["check", model, "--html", "page", "--sarif", "out.json"];
    assert_eq!(folder.run(&args("m.smv")), 1);
    assert!(folder.read("page").contains("INVARSPEC n &lt; 3"));
    assert_eq!(folder.run(&args("gone.smv")), 2);
    assert!(["page", "out.json"].iter().all(|name| folder.read(name).contains("cannot read gone.smv")));
}

#[test]
fn a_report_that_cannot_be_written_fails_the_run() {
    let folder = Folder::with(&[("m.smv", MODEL)]);
    let found = folder.sarif(&["check", "m.smv", "--mtl", "G n < 4", "--html", "no/such/page.html"]);
    assert_eq!(found, (2, json!([["rejected", "error", "m.smv", 1]])));
}

#[test]
fn a_weakened_requirement_is_not_ticked_in_its_file() {
    let folder = Folder::with(&[("m.smv", MODEL), ("m.req", "SOON: G F[0,1] n = 0\n")]);
    assert_eq!(folder.run(&["weaken", "--model", "m.smv", "--requirements", "m.req", "--html", "p.html"]), 0);
    let page = folder.read("p.html");
    assert!(page.contains(r#"<details class="doubtful">"#) && !page.contains(r#"<details class="good">"#));
}

#[test]
fn sarif_keeps_assumptions_and_limits() {
    let module = "---- MODULE M ----\nCONSTANT N\nVARIABLE n\nInit == n = N\nNext == n' = n\n====";
    let fair = "MODULE main\nVAR b : boolean;\nFAIRNESS b\nLTLSPEC G F b\n";
    let folder =
        Folder::with(&[("f.smv", fair), ("M.tla", module), ("M.cfg", "CONSTANT N = 2 INIT Init NEXT Next")]);
    assert_eq!(folder.sarif(&["check", "f.smv"]), (0, json!([["assumed", "note", "f.smv", 3]])));
    assert_eq!(folder.sarif(&["check", "M.tla"]).0, 0);
    let log: Value = serde_json::from_str(&folder.read("out.sarif")).unwrap();
    let properties = &log["runs"][0]["properties"];
    assert_eq!(properties["limitedTo"], json!(["N = 2"]));
    assert_eq!(properties["notClaimed"][0], "larger or other values of the constants");
}

#[test]
fn nothing_vacuous_is_ticked() {
    let module =
        "---- MODULE M ----\nCONSTANT N\nVARIABLE n\nInit == n \\in {}\nNext == n' = n\nInv == n = N\n====";
    let folder = Folder::with(&[
        ("m.smv", MODEL),
        ("m.req", "IDLE: G(n > 5 -> F[0,1] n = 0)\n"),
        ("M.tla", module),
        ("M.cfg", "CONSTANT N = 2 INIT Init NEXT Next INVARIANT Inv"),
    ]);
    for args in [
        &["check", "m.smv", "--requirements", "m.req"][..],
        &["weaken", "--model", "m.smv", "--mtl", "G(n > 5 -> F[0,1] n = 0)"],
        &["check", "M.tla", "--const", "N=1..2", "--allow-vacuous"],
    ] {
        assert_eq!(folder.run(&[args, &["--html", "p.html"]].concat()), 0);
        let page = folder.read("p.html");
        assert!(page.contains(">! holds<"), "{args:?}");
    }
}
