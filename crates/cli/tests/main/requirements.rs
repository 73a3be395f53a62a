//! Requirements as a model, `--best` and `--assume`.

use serde_json::{Value, json};

use crate::weaken::{each, run};

const PARTS: (&str, &str) = ("parts.req", include_str!("../../../../examples/requirements/parts.req"));
const END_TO_END: &str = "G(fault -> F[0,5] safe)";
const SERVED: &str = "G(call -> F[0,2] served)";

fn on(requirements: &str, arguments: &str, formula: &str) -> Value {
    run(&[("r.req", requirements)], arguments, formula)
}

fn interval(report: &Value) -> &Value {
    &report["weakening"]["interval"]
}

fn says(report: &Value, words: &str) -> bool {
    report.to_string().contains(words)
}

#[test]
fn a_bound_rests_on_the_requirements_that_it_needs_and_on_no_others() {
    let report = run(&[PARTS], "weaken --model parts.req --tick 1ms", END_TO_END);
    assert_eq!(interval(&report), &json!([0, 12000]));
    assert_eq!(report["claims"][0]["given"], json!(["SENSE", "SEND", "ACT"]));
    assert_eq!(each(&report["assurance"]["claims"], "id"), ["SENSE", "SEND", "ACT", "weakened"]);
    assert!(report["claims"][0]["scope"].to_string().contains("realizability"));

    let without = run(&[PARTS], "weaken --model parts.req --tick 1ms --without SEN*", END_TO_END);
    assert_eq!(without["weakening"]["outcome"], "impossible");
    assert_eq!(
        run(&[PARTS], "weaken --model parts.req --tick 1ms --without SNED", END_TO_END)["verdict"],
        "rejected"
    );
    assert_eq!(run(&[PARTS], "weaken --model parts.req", END_TO_END)["verdict"], "rejected");
}

#[test]
fn a_conflict_is_least_has_its_repairs_and_is_saved() {
    let text = "STOP: G(alarm -> F[0,3] stopped)\nLAMP: G(stopped -> F[0,1] lamp)\nCOAST: G(alarm -> G[0,5] !stopped)";
    let report = on(text, "check r.req", "");
    assert_eq!(each(&report["claims"], "verdict"), ["holds", "refuted", "holds", "refuted"]);
    let conflict = &report["claims"][1]["conflict"];
    assert_eq!(conflict["requirements"], json!(["STOP", "COAST"]));
    assert_eq!(each(&conflict["repairs"], "interval"), [&json!([0, 6]), &json!([0, 2])]);
    let saved = certes_driver::Report::from_json(&report.to_string()).unwrap();
    assert!(certes_driver::report::text(&saved).contains("STOP: F[0,6] in place of F[0,3] would end it"));
}

#[test]
fn what_follows_from_contradictory_requirements_does_not_pass() {
    let report = on("A: G p\nB: F[0,9] !p\nC: G(q -> F[0,1] r)", "weaken --model r.req", "G(q -> F[0,5] r)");
    assert_eq!(report["verdict"], "unknown");
    assert!(says(&report, "no run meets A and B"));
}

#[test]
fn comparisons_obey_arithmetic_and_declared_types() {
    let verdicts = [
        ("A: F(x > 3 & x < 4)", "holds"),
        ("signal x : integer\nA: F(x > 3 & x < 4)", "refuted"),
        ("A: F x > 10\nsignal x, y : 0..10", "refuted"),
        ("A: G x > 5\nB: F x <= 2.5", "refuted"),
        ("A: G mode = idle\nB: F mode = busy", "refuted"),
        ("A: G(mode != idle & mode != busy & mode != prev(mode))", "holds"),
        ("A: G({x + y} = 3 & x = y)\nB: F x != 1.5", "refuted"),
        ("A: x = 0 & X G {x - prev(x) <= 2}\nB: F[0,3] x > 6", "refuted"),
        ("A: x = 0 & X G {x - prev(x) <= 2}\nB: F[0,4] x > 6", "holds"),
        ("A: G x\nB: F x > 1", "rejected"),
        ("A: G {1 / x > 0}", "unsupported"),
        ("signal x : colour\nA: x", "rejected"),
    ];
    for (text, verdict) in verdicts {
        assert_eq!(on(text, "check r.req", "")["verdict"], verdict, "{text}");
    }
}

#[test]
fn an_export_has_its_types_and_its_assignments_even_in_a_question() {
    let requirement = |id, sentence| json!({"reqid": id, "project": "p", "fulltext": sentence, "semantics": {"component_name": "c"}});
    let variable = |name, ty, assignment: &str| {
        let role = if assignment.is_empty() { "Output" } else { "Internal" };
        json!({"project": "p", "component_name": "c", "variable_name": name, "dataType": ty, "idType": role, "assignment": assignment})
    };
    let export = json!({
        "requirements": [
            requirement("START", "c shall immediately satisfy gear = 0"),
            requirement("SHIFT", "c shall always satisfy gear < preInt(0, gear) + 2"),
        ],
        "variables": [variable("gear", "integer", ""), variable("top", "integer", "5"), variable("fast", "boolean", "gear >= top")],
    });
    for formula in ["F[0,1] gear = top", "F[0,1] fast"] {
        let report = run(&[("e.json", &export.to_string())], "weaken --best --model e.json", formula);
        assert_eq!(interval(&report), &json!([0, 5]), "{formula}");
    }
}

#[test]
fn only_a_division_of_integers_truncates() {
    for (half, verdict) in [
        ("n / 2", "holds"),
        ("n / (4 / 2)", "holds"),
        ("n / 2.0", "refuted"),
        ("(n * 1.0) / 2", "refuted"),
        ("n * (1 / 2)", "unsupported"),
    ] {
        let report = on("signal n : 0..9\nA: G n <= 3", "check r.req", &format!("G {{{half} <= 1}}"));
        assert_eq!(report["verdict"], verdict, "{half}");
    }
    let sentence = |id, text| json!({"reqid": id, "project": "P", "fulltext": text, "semantics": {"component_name": "c"}});
    let variable = |name, ty, kind, assignment| json!({"project": "P", "component_name": "c", "variable_name": name, "dataType": ty, "idType": kind, "assignment": assignment});
    for (ty, verdict) in [("integer", "holds"), ("double", "refuted")] {
        let export = json!({
            "requirements": [sentence("A", "c shall always satisfy n / gain <= 1"), sentence("B", "c shall eventually satisfy n = 3")],
            "variables": [variable("n", "integer", "Output", ""), variable("gain", ty, "Internal", "2")],
        });
        assert_eq!(run(&[("e.json", &export.to_string())], "check e.json", "")["verdict"], verdict, "{ty}");
    }
}

#[test]
fn a_named_bound_of_the_model_is_a_constant() {
    let text = "bound n = 3\nA: G(p -> F[0,n] q)";
    assert_eq!(interval(&on(text, "weaken --model r.req --const n=7", "G(p -> F[0,1] q)")), &json!([0, 7]));
    assert_eq!(
        on(text, "weaken --model r.req --vary-const n", "G(p -> F[0,1] q)")["varied_constant"]["value"],
        1
    );
    assert_eq!(on(text, "check r.req --const n=1..2", "")["verdict"], "holds");
    assert_eq!(on(text, "check r.req --const m=1", "")["verdict"], "rejected");
}

#[test]
fn the_best_case_of_a_model_comes_with_its_run() {
    let report = run(&[], "weaken --best --model lift.smv", "F[0,2] floor = 3");
    assert_eq!((interval(&report), &report["weakening"]["best_case"]), (&json!([0, 8]), &json!(true)));
    assert_eq!(report["weakening"]["witness"]["states"][8]["floor"], 3);

    let generous = run(&[], "weaken --best --model lift.smv", "F[0,20] floor = 3");
    assert_eq!(
        (interval(&generous), &generous["weakening"]["margin"]["interval"]),
        (&json!([0, 20]), &json!([0, 8]))
    );
    assert_eq!(run(&[], "weaken --best --model lift.smv", "F[0,2] (call & served)")["verdict"], "refuted");
    assert!(
        run(&[], "weaken --best --model lift.smv", "G(call -> F[0,0] served)")["claims"][0]["vacuous"]
            .is_string()
    );
}

#[test]
fn assumptions_restrict_a_model_and_become_premises() {
    let low = "LOW: G wanted <= 1";
    let report = on(low, "weaken --model lift.smv --assume r.req", SERVED);
    assert_eq!((interval(&report), &report["claims"][0]["given"]), (&json!([0, 5]), &json!(["LOW"])));
    assert_eq!(
        interval(&on(low, "weaken --best --model lift.smv --assume r.req", "F[0,2] floor = 3")),
        &Value::Null
    );
    assert_eq!(on("NEVER: G FALSE", "check lift.smv --assume r.req", SERVED)["verdict"], "unknown");
    assert_eq!(on("TYPO: G wnated <= 1", "check lift.smv --assume r.req", SERVED)["verdict"], "rejected");

    let model = ("m.smv", "MODULE main VAR p : boolean; LTLSPEC G F p INVARSPEC p");
    let own = run(&[model, ("r.req", "OFTEN: G F[0,2] p")], "check m.smv --assume r.req", "");
    assert_eq!(each(&own["claims"], "verdict"), ["holds", "refuted"]);
}

#[test]
fn assumptions_join_requirements_and_may_share_their_identifiers() {
    let files = [
        ("a.req", "A: G(p -> F[0,2] q)"),
        ("b.req", "A: G(q -> F[0,3] r)"),
        ("c.req", "A: G(p -> F[0,5] r)"),
    ];
    let report = run(&files, "check a.req --assume b.req --requirements c.req", "");
    assert_eq!((&report["verdict"], &report["claims"][0]["given"]), (&json!("holds"), &json!(["A", "A#2"])));
}

#[test]
fn an_assumption_on_an_unbounded_input_gives_a_bound() {
    let node = "node n(d: int) returns (x: int; done: bool);
        let x = 0 -> if pre x >= 4 then 0 else pre x + d; done = x >= 4; tel";
    let files = [("n.lus", node), ("r.req", "STEP: G(d >= 1 & d <= 2)")];
    assert_eq!(interval(&run(&files, "weaken --model n.lus --assume r.req", "F[0,1] done")), &json!([0, 4]));
    assert_eq!(
        interval(&run(&files, "weaken --best --model n.lus --assume r.req", "F[0,1] done")),
        &json!([0, 2])
    );
}
