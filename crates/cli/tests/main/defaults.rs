//! With no flag given, a run passes only on what it checked.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn run(&self, arguments: &str) -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
        command.args(shlex::split(arguments).unwrap()).arg("--json").current_dir(&self.0);
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
    }

    /// Runs a command, and makes its report the only one of `case.toml`.
    fn save(&self, arguments: &str) {
        self.write("saved.json", &self.run(arguments).to_string());
        self.write("case.toml", "[[report]]\nid = 'run'\nfile = 'saved.json'");
    }
}

const NEVER_STARTS: &str = "MODULE main VAR n : 0..9; INIT n > 4 & n < 3 ";
const JAMS: &str = "MODULE main VAR gear : 0..2; INIT gear = 0 TRANS gear < 2 & next(gear) <= gear + 1 ";
const DEAF: &str = "CONTROLLER C VAR_INPUT u : REAL; END_VAR VAR_OUTPUT y : REAL; END_VAR
    ASSUME u > 1.0 AND u < 0.0; y := u; INVARIANT y = 0.0; END_CONTROLLER";
const RUNS_DRY: &str = "CONTROLLER C VAR_INPUT go : BOOL; END_VAR VAR n : SINT; END_VAR
    ASSUME go AND n < 3; n := n + 1; INVARIANT n < 5; END_CONTROLLER";

#[test]
fn a_run_that_checked_nothing_is_unknown_unless_that_is_allowed() {
    let module = "---- MODULE M ----\nVARIABLE x\nInit == x \\in {}\nNext == x' = x\nNever == FALSE\n====";
    let unfair = "MODULE main FROZENVAR on : boolean; INIT !on JUSTICE on ";
    for (arguments, file, text) in [
        ("check", "m.smv", &*format!("{NEVER_STARTS} INVARSPEC n = 7")),
        ("check --engine smt", "m.smv", &format!("{NEVER_STARTS} LTLSPEC G n = 7")),
        ("check", "m.smv", &format!("{NEVER_STARTS} COMPUTE MIN [n = 1, n = 2]")),
        ("check", "m.smv", &format!("{unfair} SPEC AG on")),
        ("check --mtl 'G on'", "m.smv", unfair),
        ("check --mtl 'G gear < 2'", "m.smv", JAMS),
        ("weaken --mtl 'G(gear = 1 -> G[0,4] gear < 2)' --model", "m.smv", JAMS),
        ("check", "m.smv", "MODULE main VAR on : boolean;"),
        ("check", "M.tla", module),
        ("verify", "c.scan", DEAF),
        ("check", "c.scan", DEAF),
        ("check --mtl 'G {y = 7.0}'", "c.scan", DEAF),
        ("verify", "c.scan", RUNS_DRY),
        ("check", "c.scan", RUNS_DRY),
        ("verify", "p.sc", "val n = Z.random\nassume(n > 0)\nassume(n < 0)\nassert(n == 7)"),
        ("verify", "p.sc", "def f(n: Z): Unit = { Contract(Requires(n > 0, n < 0), Ensures(n == 7)) }"),
        ("verify", "p.sc", "def f(n: Z): Unit = { Contract(Ensures(n != n)); f(n) }\nf(1)\nassert(F)"),
        ("verify", "p.sc", "val n = 1"),
        ("verify", "p.heyvl", "proc p(n: UInt) -> () pre ?(n > 3) pre ?(n < 2) post 0 {}"),
        (
            "verify",
            "p.heyvl",
            "domain D { func c(): UInt axiom a c() > c() } proc p() -> () post ?(c() == 7) {}",
        ),
    ] {
        let folder = Folder::with(&[(file, text), ("M.cfg", "INIT Init NEXT Next INVARIANT Never")]);
        let report = folder.run(&format!("{arguments} {file}"));
        assert_eq!(report["verdict"], "unknown", "{arguments} {text}: {report}");
        assert!(
            report["claims"].as_array().unwrap().iter().all(|claim| claim["verdict"] == "holds"),
            "{report}"
        );
        assert_eq!(folder.run(&format!("{arguments} {file} --allow-vacuous"))["verdict"], "holds", "{text}");
    }
}

#[test]
fn an_idle_trigger_and_a_harmless_dead_end_still_pass() {
    let folder = Folder::with(&[("m.smv", &format!("{JAMS} LTLSPEC G(gear > 2 -> X gear = 0)"))]);
    let report = folder.run("check m.smv");
    assert_eq!((&report["verdict"], report["claims"][0]["vacuous"].is_string()), (&json!("holds"), true));
}

#[test]
fn a_saved_report_that_checked_nothing_needs_the_same_permission() {
    let folder = Folder::with(&[("m.smv", &format!("{NEVER_STARTS} INVARSPEC FALSE"))]);
    folder.save("check m.smv --allow-vacuous");
    assert_eq!(folder.run("assure case.toml")["verdict"], "refuted");
    assert_eq!(folder.run("assure case.toml --allow-vacuous")["verdict"], "holds");
}

#[test]
fn a_warning_reaches_the_saved_claims_of_its_own_file() {
    let folder = Folder::with(&[
        ("idle.sc", "var n = 0\nwhile (n > 0) { Invariant(Modifies(n), n == 0); n = 0 }\nassert(n == 0)"),
        ("plain.sc", "assert(1 < 2)"),
    ]);
    folder.save("verify idle.sc plain.sc");
    let report = folder.run("assure case.toml");
    let caveats = Vec::from_iter(report["claims"].as_array().unwrap().iter().map(|claim| &claim["caveats"]));
    let (plain, idle) = caveats.split_last().unwrap();
    assert!(idle.iter().all(|caveats| **caveats == json!(["the loop's guard never holds"])), "{report}");
    assert!(plain.is_null());
}

#[test]
fn a_controllers_period_is_its_tick() {
    let horn = "CONTROLLER Horn VAR CONSTANT P : INT := 20; END_VAR PERIOD P;
        VAR_INPUT press : BOOL; END_VAR VAR_OUTPUT loud : BOOL; END_VAR VAR t : TOF; END_VAR
        t(IN := press, PT := T#100ms); loud := t.Q; END_CONTROLLER";
    let folder = Folder::with(&[("horn.scan", horn)]);
    let check = |window: &str, flags: &str| {
        folder.run(&format!("check horn.scan --mtl 'G(press -> G[0,{window}] loud)' {flags}"))["verdict"]
            .clone()
    };
    assert_eq!([check("80ms", ""), check("400ms", "")], ["holds", "refuted"]);
    assert_eq!([check("80ms", "--tick 20ms"), check("400ms", "--tick 100ms")], ["holds", "rejected"]);
    assert_eq!([check("80ms", "--const P=20,40"), check("1", "--const P=20,40")], ["rejected", "holds"]);
    let weaken = "weaken --model horn.scan --mtl 'G(press -> G[0,400ms] loud)'";
    assert_eq!(folder.run(weaken)["weakening"]["outcome"], "weakened");
    assert_eq!(folder.run(&format!("{weaken} --tick 100ms"))["verdict"], "rejected");
}

#[test]
fn a_bound_that_a_constraint_forces_is_unknown() {
    let module = "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE n\nInit == n = 0
        Next == n' = n + 1 \\/ (n = 4 /\\ n' = 0)\nLow == n < 7\n====";
    let folder = Folder::with(&[("M.tla", module), ("M.cfg", "INIT Init NEXT Next CONSTRAINT Low")]);
    let weaken = |formula: &str| {
        let weakening = &folder.run(&format!("weaken --model M.tla --mtl '{formula}'"))["weakening"];
        json!([weakening["outcome"], weakening["interval"]])
    };
    assert_eq!(weaken("G(n = 1 -> F[0,1] n = 0)"), json!(["unknown", [0, 7]]));
    assert_eq!(weaken("G(n = 1 -> F[0,1] {n = 4 /\\ n'\"'\"' = 0})")[0], "unknown");
    assert_eq!(weaken("G(n = 0 -> F[0,1] n = 3)"), json!(["weakened", [0, 3]]));
    assert_eq!(weaken("G(n = 5 -> F[0,1] n = 7)"), json!(["weakened", [0, 2]]));
    let margin = folder.run("weaken --model M.tla --mtl 'G(n = 1 -> F[0,20] n = 0)' --margin");
    assert_eq!(margin["weakening"]["margin"], Value::Null);
}

#[test]
fn a_check_over_the_reals_says_nothing_of_generated_code() {
    let filter = |extra: &str| {
        format!(
            "CONTROLLER C VAR_INPUT go : BOOL; END_VAR VAR_OUTPUT y : REAL; on : BOOL; END_VAR {extra}
             y := 0.5 * y; on := go; INVARIANT y = 0.0; END_CONTROLLER"
        )
    };
    for (extra, expected) in [
        ("", ["holds", "holds", "holds"]),
        ("GENERATE RUST;", ["unknown", "unknown", "holds"]),
        ("GENERATE RUST; ASSUME FLOAT64 'it is exact';", ["unknown", "holds", "holds"]),
    ] {
        let folder = Folder::with(&[("c.scan", &filter(extra))]);
        let verdicts = ["", "--mtl 'G {y = 0.0}'", "--mtl 'G(go -> on)'"]
            .map(|flags| folder.run(&format!("check c.scan {flags}"))["verdict"].clone());
        assert_eq!(verdicts, expected, "{extra}");
    }
}

#[test]
fn prev_is_the_value_one_step_earlier_in_every_language_and_free_at_the_start() {
    let folder = Folder::with(&[
        ("m.smv", "MODULE main VAR n : 0..3; ASSIGN init(n) := 0; next(n) := min(n + 1, 3);"),
        (
            "c.scan",
            "CONTROLLER C VAR_INPUT go : BOOL; END_VAR VAR_OUTPUT n : SINT := -1; was, is : BOOL; END_VAR
            n := MIN(n + 1, 3); was := is; is := go; END_CONTROLLER",
        ),
        // It ends at 3, where the constraint would refuse a step that changes nothing.
        (
            "M.tla",
            "---- MODULE M ----\nEXTENDS Integers\nVARIABLE n\nInit == n = 0\n\
            Next == n < 3 /\\ n' = n + 1\nRises == n' > n\n====",
        ),
        ("M.cfg", "INIT Init NEXT Next ACTION_CONSTRAINT Rises"),
    ]);
    for file in ["m.smv", "c.scan", "M.tla"] {
        for (formula, verdict) in [
            ("G(!first() -> n >= prev(n))", "holds"),
            ("G(!first() -> n > prev(n))", "refuted"),
            ("n >= prev(n)", "refuted"),
            ("G[1,3] {n - prev(n) = 1} & G[4,inf] prev(n) = 3", "holds"),
            ("F[0,3] G prev(n) = n", "refuted"),
            ("G !missing(n)", "unsupported"),
        ] {
            let report = folder.run(&format!("check {file} --mtl '{formula}'"));
            assert_eq!(report["verdict"], verdict, "{file} {formula}: {report}");
        }
        let report = folder.run(&format!("weaken --model {file} --mtl 'X F[0,1] prev(n) = 3'"));
        assert_eq!(report["weakening"]["interval"], json!([0, 3]), "{file}: {report}");
    }
    assert_eq!(folder.run("check c.scan --mtl 'X G(was <-> prev(go))'")["verdict"], "holds");
    assert_eq!(folder.run("check m.smv --engine nusmv --mtl 'G n >= prev(n)'")["verdict"], "unsupported");
}
