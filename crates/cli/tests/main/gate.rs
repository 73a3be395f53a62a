//! `--baseline`, `--fail-on`, `--allow` and `--junit`.

use serde_json::{Value, json};

use crate::export::Folder;

/// `done` comes after `wait` steps, and lasts `stay`.
fn model(wait: u32, stay: u32) -> String {
    let last = wait + stay - 1;
    format!(
        "MODULE main VAR n : 0..{last}; ASSIGN init(n) := 0; next(n) := (n + 1) mod {};\nDEFINE go := n = 0; done := n >= {wait}; came := n = {wait};",
        last + 1
    )
}

fn folder() -> Folder {
    let requirements = "Quick: G(go -> F[0,30] done)\nSteady: G(came -> G[0,2] done)\n";
    let (nominal, slow, brief, late) = (model(20, 11), model(22, 11), model(20, 9), model(31, 11));
    let files = [("nominal.smv", &*nominal), ("slow.smv", &slow), ("brief.smv", &brief), ("late.smv", &late)];
    Folder::with(
        &[
            &files[..],
            &[
                ("all.req", requirements),
                ("turned.req", "Quick: G(came -> G[0,2] done)\n"),
                ("one.req", "Quick: G(go -> F[0,30] done)\n"),
            ],
        ]
        .concat(),
    )
}

fn trends(report: &Value) -> Value {
    report["changes"].as_array().unwrap().iter().map(|change| change["trend"].clone()).collect()
}

#[test]
fn a_bound_that_moves_within_its_limit_is_a_regression() {
    let folder = folder();
    folder.save("base.json", "weaken --model nominal.smv --requirements all.req");
    for (arguments, code, expected) in [
        ("nominal.smv --requirements all.req", 0, ["same", "same"]),
        ("slow.smv --requirements all.req", 1, ["worse", "same"]),
        ("slow.smv --requirements all.req --allow 10%", 0, ["allowed", "same"]),
        ("slow.smv --requirements all.req --allow 9%", 1, ["worse", "same"]),
        ("brief.smv --requirements all.req --allow 10%", 1, ["same", "worse"]),
        ("nominal.smv --requirements one.req", 1, ["same", "gone"]),
    ] {
        let (own, report) = folder
            .save("r.json", &format!("weaken --baseline base.json --fail-on regression --model {arguments}"));
        assert_eq!((own, trends(&report)), (code, json!(expected)), "{arguments}");
    }
    let (code, report) =
        folder.save("r.json", "weaken --baseline base.json --model slow.smv --requirements all.req");
    assert_eq!(
        (code, &report["changes"][0]["old"], &report["changes"][0]["new"]),
        (0, &json!("[0,20]"), &json!("[0,22]"))
    );
    let (_, report) =
        folder.save("s.json", "weaken --baseline r.json --model nominal.smv --requirements all.req");
    assert_eq!(trends(&report), json!(["better", "same"]));
    let (_, report) =
        folder.save("r.json", "weaken --baseline base.json --model nominal.smv --requirements turned.req");
    assert_eq!(trends(&report)[0], "unknown");
}

#[test]
fn a_baseline_that_cannot_tell_does_not_pass() {
    let folder = folder();
    let gated = |model: &str, formula: &str| {
        folder
            .save(
                "r.json",
                &format!(
                    "weaken --model {model} --mtl '{formula}' --baseline base.json --fail-on regression"
                ),
            )
            .0
    };
    let formula = "G(go -> F[0,30] done)";
    folder.save("base.json", &format!("weaken --model nominal.smv --mtl '{formula}'"));
    assert_eq!([gated("slow.smv", formula), gated("late.smv", formula)], [3, 1]);
    folder.save("base.json", &format!("weaken --model nominal.smv --mtl '{formula}' --margin"));
    assert_eq!(
        [gated("nominal.smv", "G(go -> F[0,25] done)"), gated("nominal.smv", "G(go -> F[0,30] go)")],
        [0, 1]
    );
    folder.save("base.json", "check nominal.smv --mtl 'G F go'");
    assert_eq!(gated("nominal.smv", formula), 2);
    assert_eq!(
        folder.save("r.json", "weaken --model nominal.smv --requirements all.req --fail-on regression").0,
        2
    );
}

#[test]
fn only_what_holds_as_written_passes_as_a_test() {
    let folder = folder();
    let junit = |more: &str| {
        let (code, _) = folder
            .save("r.json", &format!("weaken --model late.smv --requirements all.req --junit r.xml {more}"));
        (code, folder.read("r.xml"))
    };
    let (code, xml) = junit("");
    assert!(code == 0 && xml.contains(r#"tests="2" failures="0" errors="0" skipped="1""#), "{xml}");
    let (code, xml) = junit("--fail-on weakened");
    assert!(
        code == 1 && xml.contains(r#"name="Quick"><failure"#) && xml.contains("G(go -&gt; F[0,31] done)"),
        "{xml}"
    );
    let (code, xml) = junit("--bound unused=1");
    assert!(code == 2 && xml.contains(r#"errors="1""#), "{xml}");
}

#[test]
fn no_output_replaces_a_file_of_another_kind() {
    let folder =
        Folder::with(&[("m.smv", &model(2, 2)), ("log.csv", "a,b\n1,2\n"), ("pom.xml", "<project/>")]);
    for (output, code) in
        [("--csv log.csv", 2), ("--junit pom.xml", 2), ("--csv r.csv", 0), ("--csv r.csv", 0)]
    {
        assert_eq!(
            folder.save("r.json", &format!("weaken --model m.smv --mtl 'F[0,1] done' {output}")).0,
            code
        );
    }
    assert_eq!([folder.read("log.csv"), folder.read("pom.xml")], ["a,b\n1,2\n", "<project/>"]);
}

#[test]
fn a_report_does_not_support_a_requirement_that_it_had_to_weaken() {
    let manifest = "[[report]]\nid = 'run'\nfile = 'r.json'\nsupports = ['Quick']\n";
    let verdict = |wait| {
        let folder = Folder::with(&[
            ("m.smv", &model(wait, 2)),
            ("a.req", "Quick: G(go -> F[0,3] done)\n"),
            ("case.toml", manifest),
        ]);
        folder.save("r.json", "weaken --model m.smv --requirements a.req");
        folder.save("a.json", "assure case.toml").0
    };
    assert_eq!([verdict(3), verdict(4)], [0, 1]);
}

#[test]
fn a_log_with_no_request_is_not_better() {
    let folder = Folder::with(&[("busy.csv", "go,done\n1,0\n0,1\n"), ("idle.csv", "go,done\n0,0\n0,0\n")]);
    let job = "weaken --mtl 'G(go -> F[0,3] done)' --margin --trace";
    folder.save("base.json", &format!("{job} busy.csv"));
    assert_eq!(
        folder.save("r.json", &format!("{job} idle.csv --baseline base.json --fail-on regression")).0,
        3
    );
}

#[test]
fn a_regression_is_seen_beside_other_bounds_and_below_an_offset() {
    for (requirement, old, new) in [
        ("A: G(go -> F[0,30] done) & G(came -> G[0,2] done)", "[0,20], [0,10]", "[0,22], [0,10]"),
        ("A: G(go -> F[0,30] done) & G(came -> G[0,12] done)", "[0,20], [0,10]", "[0,22], [0,10]"),
        ("bound n = 1\nA: G(go -> F[0,n+25] done)", "[0,20]", "[0,22]"),
    ] {
        let folder =
            Folder::with(&[("a.req", requirement), ("old.smv", &model(20, 11)), ("new.smv", &model(22, 11))]);
        folder.save("base.json", "weaken --model old.smv --requirements a.req");
        let gated = "weaken --requirements a.req --baseline base.json --fail-on regression --model";
        assert_eq!(folder.save("r.json", &format!("{gated} old.smv")).0, 0, "{requirement}");
        let (code, report) = folder.save("r.json", &format!("{gated} new.smv"));
        let change = &report["changes"][0];
        assert_eq!((code, &change["old"], &change["new"]), (1, &json!(old), &json!(new)), "{requirement}");
    }
}

#[test]
fn a_margin_that_is_only_unrefuted_is_not_shown_as_achieved() {
    let log = "go,done\n1,0\n0,\n0,\n0,1\n0,0\n";
    let folder = Folder::with(&[("log.csv", log), ("a.req", "A: G(go -> F[0,4] done)\n")]);
    assert_eq!(folder.save("r.json", "weaken --trace log.csv --requirements a.req --csv r.csv").0, 0);
    let table = folder.read("r.csv");
    assert!(table.contains(r#"4,"[0,1] or weaker",at most 3,holds"#), "{table}");
}
