//! Models with long timers or a clock of their own.

use serde_json::{Value, json};

use crate::weaken::{each, run};

const GATE: (&str, &str) = ("gate.smv", include_str!("../../../../examples/models/gate.smv"));
const CLOSES: &str = "G(state = warns -> F[0,45000] state = closed)";
const LOCK: [(&str, &str); 2] = [
    ("Lock.tla", include_str!("../../../../examples/models/Lock.tla")),
    ("Lock.cfg", include_str!("../../../../examples/models/Lock.cfg")),
];

fn upper(report: &Value) -> &Value {
    &report["weakening"]["interval"][1]
}

fn says(report: &Value, words: &str) -> bool {
    each(&report["diagnostics"], "message").iter().any(|message| message.as_str().unwrap().contains(words))
}

#[test]
fn every_engine_and_number_of_jobs_gives_the_same_bound() {
    for flags in ["--engine explicit", "--engine timer", "--engine bdd", "--jobs 1", "--jobs 2"] {
        let small = format!("weaken --model gate.smv --const warning=70 --const travel=90 {flags}");
        assert_eq!(upper(&run(&[GATE], &small, "G(state = warns -> F[0,5] state = closed)")), 486, "{flags}");
    }
}

#[test]
fn a_long_run_is_saved_in_stretches_and_a_short_one_in_states_too() {
    let report = run(&[GATE], "weaken --model gate.smv --max-states 2000", CLOSES);
    let witness = &report["weakening"]["witness"];
    assert_eq!((upper(&report), &witness["states"]), (&json!(60006), &json!([])));
    let lengths = each(&witness["stretches"], "length");
    assert!(lengths.len() < 20 && lengths.iter().map(|each| each.as_u64().unwrap()).sum::<u64>() > 60006);
    assert_eq!(witness["stretches"][1]["counts"], json!({"t": {"by": 1, "to": 8000}}));

    let saved = certes_driver::Report::from_json(&report.to_string()).unwrap();
    assert!(certes_driver::report::text(&saved).contains("for 8000 steps t counts up to 8000"));

    let short = "weaken --model gate.smv --const warning=20 --const travel=30";
    let witness = &run(&[GATE], short, "G(state = warns -> F[0,5] state = closed)")["weakening"]["witness"];
    assert!(each(&witness["states"], "t").len() > 156 && witness["stretches"].is_array());
}

#[test]
fn a_page_draws_a_long_run_whole() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    run(&[GATE], &format!("weaken --model gate.smv --html {}", page.display()), CLOSES);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.len() < 100_000 && !page.contains("are shown, of"));
    for words in ["0 … 8000", "deadline missed", "t runs from 0 to 12000 (travel = 12000)"] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn the_phases_add_up_to_the_bound_and_name_their_constants() {
    let phases = &run(&[GATE], "weaken --model gate.smv", CLOSES)["weakening"]["phases"];
    assert_eq!(json!(each(phases, "length")), json!([12001, 12001, 12001, 8001, 8001, 8001]));
    assert_eq!(
        phases[0]["timer"],
        json!({"name": "t", "from": 0, "to": 12000, "constants": {"travel": 12000}})
    );
    assert_eq!(phases[5]["state"], json!({"state": "warns", "restarts": 2}));
    // Two constants of one value are told apart by where they stand.
    let alike = "MODULE main DEFINE pause := 5000; other := 5000;\nVAR t : 0..9000;\n\
        ASSIGN init(t) := 0; next(t) := t < pause ? t + 1 : 0;";
    let report = run(&[("m.smv", alike)], "weaken --model m.smv", "G F[0,1] t = 0");
    assert_eq!(report["weakening"]["phases"][0]["timer"]["constants"], json!({"pause": 5000}));
}

#[test]
fn a_constant_is_varied_until_the_requirement_holds() {
    let varied = |model, flags, formula| run(&[model], flags, formula)["varied_constant"].clone();
    let found = varied(GATE, "weaken --model gate.smv --vary-const warning", CLOSES);
    assert_eq!((&found["value"], &found["certainty"]), (&json!(2998), &json!("if_monotone")));
    let hopeless = "G(state = warns -> F[0,100] state = closed)";
    assert_eq!(varied(GATE, "weaken --model gate.smv --vary-const warning", hopeless)["value"], Value::Null);

    let uneven = "MODULE main DEFINE n := 1000; VAR t : 0..5000;
        ASSIGN init(t) := 0; next(t) := t < n + (n mod 2 = 0 ? 0 : 3) ? t + 1 : 0;";
    let found = varied(("m.smv", uneven), "weaken --model m.smv --vary-const n", "G F[0,900] t = 0");
    assert_eq!(found["certainty"], "not_monotone");
    assert!(says(&run(&[GATE], "weaken --model gate.smv --vary-const t", CLOSES), "no integer constant `t`"));
}

#[test]
fn the_timers_of_a_controller_are_leapt_over() {
    let fan = "CONTROLLER Fan PERIOD T#10ms;
        VAR CONSTANT warm : TIME := T#10m; END_VAR
        VAR_INPUT on : BOOL; END_VAR VAR_OUTPUT turns : BOOL; END_VAR
        VAR start : TON; stop : TOF; END_VAR
        start(IN := on, PT := warm); stop(IN := start.Q, PT := T#1h); turns := stop.Q;
        END_CONTROLLER";
    let weaken = |flags: &str, formula| {
        run(&[("fan.scan", fan)], &format!("weaken --model fan.scan {flags}"), formula)
    };
    assert_eq!(upper(&weaken("--max-states 2000", "G(turns -> F[0,1] (on | !turns))")), 360_000);
    let report = weaken("--vary-const warm", "G(on -> F[0,5min] (turns | !on))");
    assert_eq!(upper(&report), 60_000);
    assert_eq!(report["weakening"]["phases"][0]["timer"]["constants"], json!({"warm": 600_000}));
    assert_eq!(report["varied_constant"]["value"], 300_000);
}

#[test]
fn a_view_leaves_the_clock_of_a_specification_out() {
    let report = run(&LOCK, "weaken --model Lock.tla --time now --const Wait=9", "G F[0,1] Held");
    assert_eq!((upper(&report), &report["clock"]), (&json!(13), &json!("now")));
    assert!(each(&report["assurance"]["claims"], "id").contains(&&json!("view")));
    let lengths = each(&report["weakening"]["phases"], "length");
    assert_eq!(lengths.iter().map(|each| each.as_u64().unwrap()).sum::<u64>(), 13);
    let check = |formula| run(&LOCK, "check Lock.tla --time now", formula)["verdict"].clone();
    assert_eq!(check("G now < 100"), "unsupported");
    assert_eq!(check("G(prev(owner) = 1 -> owner != 0)"), "refuted");
}

#[test]
fn only_the_differences_of_a_clock_are_state() {
    let job = |jump: &str| {
        format!(
            "MODULE main VAR now : integer; began : integer; busy : boolean; IVAR late : boolean;
            ASSIGN init(now) := 0; init(began) := 0; init(busy) := FALSE;
            next(busy) := !busy | now - began < 100;
            next(began) := busy ? began : now;
            next(now) := busy & now - began < 100 ? now + (late ? 30 : {jump}) : now;"
        )
    };
    let weaken = |jump| {
        run(
            &[("m.smv", &job(jump))],
            "weaken --model m.smv --time now --max-states 10000",
            "G(busy -> F[0,1] !busy)",
        )
    };
    let report = weaken("20");
    assert_eq!(upper(&report), 120);
    assert_eq!(report["assurance"]["claims"][0]["scope"]["constants"], json!({"--time": "now"}));

    let stopping = weaken("0");
    assert_eq!(stopping["weakening"]["outcome"], "impossible");
    assert!(says(&stopping, "time can stop") && stopping["weakening"]["witness"]["time_stops"] == true);
    assert_eq!(weaken("-1")["verdict"], "rejected");
}

#[test]
fn a_clock_that_would_be_ignored_is_refused() {
    let scan = ("c.scan", "CONTROLLER C VAR_OUTPUT n : INT; END_VAR n := 1; END_CONTROLLER");
    assert!(says(&run(&[scan], "check c.scan --time n", "G n = 1"), "--time is for requirements"));
    assert!(says(&run(&[GATE], "check gate.smv --time t", ""), "--time is for requirements"));
    assert_eq!(run(&[GATE], "check gate.smv --time state", CLOSES)["verdict"], "rejected");
}

/// Each of these has far more states than the limit allows.
#[test]
fn the_cost_does_not_follow_the_constants() {
    let counts = "MODULE main VAR t : 0..600000; on : boolean; ASSIGN init(t) := 0; next(t) :=";
    let cases = [
        ("t = 0 & on ? 300000..600000 : max(t - 1, 0);", "G F[0,1] t = 0", json!([0, 600_000])),
        ("(t + 1) mod 600000;", "G F[0,1] t = 7", json!([0, 599_999])),
        ("t >= 599990 ? 0 : on ? t + 3 : t + 2;", "G F[0,1] t = 0", json!([0, 299_995])),
        ("t = 0 & !on | t = 600000 ? 0 : t + 1;", "G(t = 600000 -> O[0,1] on)", json!([0, 600_000])),
        ("t = 0 & !on | t = 600000 ? 0 : t + 1; JUSTICE on", "G F[0,1] t = 600000", json!([0, null])),
        ("!on ? t : t < 600000 ? t + 1 : 0; JUSTICE on", "G F[0,1] t = 0", json!([0, null])),
    ];
    for (next, formula, interval) in cases {
        let model = format!("{counts} {next}");
        let report =
            run(&[("m.smv", &model)], "weaken --model m.smv --engine timer --max-states 2000", formula);
        assert_eq!(report["weakening"]["interval"], interval, "{next}");
        assert_eq!(report["verdict"], "holds", "{next}");
    }
}
