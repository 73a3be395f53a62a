//! Lustre programs, FRET's assignments on them, and certificates.

use serde_json::{Value, json};

use crate::weaken::{each, run};

/// `k` is 0, 1, 2, 3, 0, and so on.
const CYCLE: &str = "const TOP = 3; node cycle() returns (k: subrange [0, TOP] of int);
    let k = 0 -> if pre k = TOP then 0 else pre k + 1; tel
    node other(x: bool) returns (); let check x; tel";

fn with_assignments(cases: &[(&str, &str)]) -> Value {
    let requirement = |(position, (response, _)): (usize, &(&str, &str))| {
        let sentence = format!("c shall always satisfy {response}");
        json!({"reqid": "R", "fulltext": sentence, "semantics": {"component_name": position.to_string()}})
    };
    let variable = |(position, (_, assignment)): (usize, &(&str, &str))| json!({"component_name": position.to_string(), "variable_name": "v", "idType": "Internal", "assignment": assignment});
    let requirements = Value::from_iter(cases.iter().enumerate().map(requirement));
    let export = json!({"requirements": requirements, "variables": Value::from_iter(cases.iter().enumerate().map(variable))});
    run(
        &[("m.lus", CYCLE), ("r.json", &export.to_string())],
        "check m.lus --node cycle --requirements r.json",
        "",
    )
}

#[test]
fn an_internal_variable_means_what_its_lustre_does() {
    let cases = [
        ("v = 1 | v = -3", "1 -> k - pre k", "holds"),
        ("v = 1 | v = -3", "0 -> k - pre k", "refuted"),
        ("v = k", "0 -> if pre k = 3 then 0 else pre k + 1", "holds"),
        ("v = k", "0 -> pre (1 -> if pre k >= 2 then pre k - 2 else pre k + 2)", "holds"),
        ("v = k", "0 -> pre (2 -> if pre k >= 2 then pre k - 2 else pre k + 2)", "refuted"),
        ("v <-> k = 2", "false -> pre (k = 1)", "holds"),
        ("v = k", "0 -> pre v", "unsupported"),
        ("v = k", "pre k", "unsupported"),
    ];
    let report = with_assignments(&cases.map(|(response, assignment, _)| (response, assignment)));
    assert_eq!(each(&report["claims"], "verdict"), cases.map(|(.., verdict)| verdict));
}

#[test]
fn a_finite_node_is_weakened_and_certified_without_a_solver() {
    let command =
        "weaken --model m.lus --node cycle --const TOP=5 --solver absent-solver --certificate c.smt2";
    let report = run(&[("m.lus", CYCLE)], command, "G F[0,1] k = 0");
    assert_eq!(report["weakening"]["interval"], json!([0, 5]));
    assert_eq!(report["claims"][0]["certificate"]["file"], "c.smt2");
}

#[test]
fn a_certificate_that_the_second_solver_does_not_accept_gives_no_verdict() {
    let solver = std::env::var("CERTES_SOLVER").unwrap_or("z3".to_owned());
    let checked = |second: &str, formula| {
        let command = format!(
            "check m.lus --node cycle --certificate c.smt2 --cross-check --solver {solver} --solver {second}"
        );
        run(&[("m.lus", CYCLE)], &command, formula)
    };
    let report = checked(&solver, "G F[0,3] k = 0");
    let hash = report["claims"][0]["certificate"]["hash"].as_str().unwrap();
    let evidence = report["assurance"].to_string();
    assert!(
        report["verdict"] == "holds" && evidence.contains(hash) && evidence.contains("accepted by"),
        "{report}"
    );
    assert_eq!(checked("false", "G F[0,3] k = 0")["verdict"], "unknown");
    let live = checked(&solver, "G F k = 0");
    assert!(live["claims"][0]["certificate"]["absent"].as_str().unwrap().contains("liveness"), "{live}");
}

#[test]
fn a_certificate_never_replaces_the_model() {
    let report = run(&[("m.lus", CYCLE)], "check m.lus --certificate ./m.lus", "");
    assert_eq!(report["verdict"], "rejected");
}
