//! Recordings, identifiers and the census of violations, through the command.

use serde_json::json;

use crate::logs::run;

/// A request at 1 ns is answered at 3.25 ns, and one at 10 ns at 11 ns.
const DUMP: &str =
    "$timescale 1ps $end $scope module top $end $var wire 1 r req $end $var wire 1 a ack $end $upscope $end
    $enddefinitions $end #0 0r 0a #1000 1r #3250 1a #4000 0r 0a #10000 1r #11000 1a #12000 0r 0a #20000\n";

#[test]
fn a_waveform_is_judged_in_its_own_time_to_the_side_that_holds() {
    let files = [("a.vcd", DUMP)];
    let (report, _) = run(&files, "weaken --trace a.vcd --mtl 'G(top.req -> F[0,1ns] top.ack)'");
    assert_eq!(report["weakening"]["nanoseconds"], json!([0, 3]));
    assert_eq!(
        run(&files, "eval --trace a.vcd --mtl 'G(top.req -> F[0,2ns] top.ack)'").0["verdict"],
        "refuted"
    );
    for (arguments, said) in [
        ("--mtl 'G top.rq'", "did you mean `top.req`"),
        ("--mtl 'G(top.req -> X top.ack)'", "need a --tick"),
        ("--mtl 'G top.req' --time t", "has its own times"),
    ] {
        let (report, text) = run(&files, &format!("eval --trace a.vcd {arguments}"));
        assert!(report["verdict"] == "rejected" && text.contains(said), "{text}");
    }
    let (report, _) = run(&files, "signals a.vcd");
    assert_eq!(
        (&report["signals"][0]["name"], &report["signals"][0]["type"]),
        (&json!("top.req"), &json!("bit"))
    );
}

#[test]
fn a_claim_says_where_its_recording_was_cut_off() {
    let files = [("bus.log", "(5.0) can0 010#0102\n(5.1) can0 010#0102\n(5.2) can0 010#0")];
    let (report, text) = run(&files, "eval --trace bus.log --mtl 'G(id = 0x10 -> length = 2)'");
    assert_eq!(
        report["claims"][0]["scope"]["not_claimed"],
        json!(["what bus.log lacks after 5.1 s, where it was cut off"])
    );
    assert!(text.contains("Not covered: what bus.log lacks"), "{text}");
}

#[test]
fn a_recording_is_held_against_a_model() {
    let model = "---- MODULE M ----\nVARIABLES req, done\nInit == req = 0 /\\ done = 0
Next == \\/ req = 0 /\\ req' = 1 /\\ done' = 0\n        \\/ req = 1 /\\ done = 0 /\\ req' = 1 /\\ done' = 1
        \\/ done = 1 /\\ req' = 0 /\\ done' = 0\n====\n";
    let verdict = |dump: &str| {
        let files = [("M.tla", model), ("M.cfg", "INIT Init NEXT Next"), ("a.vcd", dump)];
        run(&files, "check M.tla --trace a.vcd --signal done=top.ack").0["verdict"].clone()
    };
    assert_eq!(verdict(DUMP), "holds");
    assert_eq!(verdict(&DUMP.replace("#10000 1r", "#10000 1a")), "refuted");
}

const CALLS: (&str, &str) = (
    "calls.csv",
    "t_ms,what,id\n0,ask,a\n5,ask,b\n6,ask,c\n7,reply,c\n40,reply,a\n75,reply,b\n80,ask,d\n200,tick,\n",
);
const PER: &str =
    "--trace calls.csv --time t_ms --events what --per id --mtl 'G(what = ask -> F[0,30ms] what = reply)'";

#[test]
fn each_identifier_is_judged_alone_and_the_worst_is_named() {
    let (report, text) = run(&[CALLS], &format!("eval {PER}"));
    let claim = &report["claims"][0];
    assert_eq!((&claim["verdict"], &claim["violation"]["identifier"]), (&json!("refuted"), &json!("d")));
    let worst = claim["census"]["worst"].as_array().unwrap().iter();
    let worst = Vec::from_iter(
        worst.map(|lapse| json!([lapse["identifier"], lapse["wait"].as_u64().unwrap() / 1_000_000])),
    );
    assert_eq!(json!(worst), json!([["d", 120], ["b", 70], ["a", 40]]));
    assert!(text.contains("3 responses, and 1 not seen: least 0.001s, median 0.04s"), "{text}");

    let answered = ("calls.csv", &*CALLS.1.replace("80,ask,d\n", ""));
    let (report, _) = run(&[answered], &format!("weaken {PER}"));
    assert_eq!(
        (&report["weakening"]["nanoseconds"], &report["weakening"]["violation"]["identifier"]),
        (&json!([0, 70_000_000]), &json!("b"))
    );
    let orphan = ("calls.csv", &*CALLS.1.replace("ask,d", "ask,"));
    assert!(run(&[orphan], &format!("eval {PER}")).1.contains("belongs to no identifier"));
}

#[test]
fn violations_are_counted_and_responses_are_ranked() {
    let waits = (1..=200).map(|wait| format!("1,0\n{}0,1\n", "0,0\n".repeat(wait - 1)));
    let log = format!("ask,reply\n{}", String::from_iter(waits));
    let (report, page) = run(&[("a.csv", &log)], "weaken --trace a.csv --mtl 'G(ask -> F[0,150] reply)'");
    let census = &report["claims"][0]["census"];
    let figures =
        ["count", "least", "median", "p99", "worst"].map(|field| census["responses"][field].clone());
    assert_eq!(
        json!([census["violations"], census["worst"][0]["wait"], figures]),
        json!([50, 200, [200, 1, 100, 198, 200]])
    );
    assert!(page.contains("asked: 150 steps") && page.contains(r#"class="bar late""#));
}

#[test]
fn a_deadline_that_passes_before_judging_starts_is_open() {
    let files = [("a.csv", "t_ms,p\n0,1\n600,0\n700,0\n"), ("b.csv", "t_ms,q\n500,1\n700,1\n")];
    let judged = |bound: &str, more: &str| {
        let job = "eval --trace a.csv b.csv --merge --time t_ms --gap 1s";
        run(&files, &format!("{job} --mtl 'G(p -> F[0,{bound}] q)' {more}"))
    };
    let (report, text) = judged("100ms", "");
    assert!(report["verdict"] == "unknown" && text.contains("`q` has no value yet"), "{text}");
    assert_eq!(judged("100ms", "--grant-open").0["verdict"], "holds");
    assert_eq!(judged("500ms", "").0["verdict"], "holds");
}

#[test]
fn a_trigger_before_judging_starts_does_not_count() {
    let files = [("a.csv", "t_ms,p\n0,1\n10,0\n20,0\n30,0\n"), ("b.csv", "t_ms,q\n15,0\n25,0\n35,0\n")];
    let (report, text) =
        run(&files, "eval --trace a.csv b.csv --merge --time t_ms --gap 1s --mtl 'G(p -> q)'");
    assert!(
        report["claims"][0]["vacuous"].is_string()
            && text.contains("Not covered: what happens before 0.015 s"),
        "{text}"
    );
}
