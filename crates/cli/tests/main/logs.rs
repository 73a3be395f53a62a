//! Logs in exact time, through the command.

use std::process::Command;

use serde_json::{Value, json};

/// The JSON report and the text of a run in a folder with these files.
pub(crate) fn run(files: &[(&str, &str)], arguments: &str) -> (Value, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let output = |more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
        command.args(shlex::split(arguments).unwrap()).args(more).current_dir(&folder).output().unwrap()
    };
    let for_people = output(&["--html", "page.html"]);
    let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap_or_default();
    let text = String::from_utf8([for_people.stderr, for_people.stdout].concat()).unwrap();
    (serde_json::from_slice(&output(&["--json"]).stdout).unwrap(), text + &page)
}

const DOOR: (&str, &str) =
    ("door.csv", "t_ms,push,open\n0,0,0\n130,1,0\n170,0,0\n415,0,1\n1000,0,0\n1900,0,0\n");

#[test]
fn a_bound_is_exact_and_ticks_are_rounded_to_the_side_that_holds() {
    let deadline = "weaken --trace door.csv --time t_ms --mtl 'G(push -> F[0,200ms] open)'";
    let (report, text) = run(&[DOOR], deadline);
    assert_eq!(report["weakening"]["interval"], json!([0, 285_000_000]));
    assert_eq!(report["weakening"]["violation"]["time"], "0.13 s");
    assert!(text.contains("[0,0.285s] is the strongest") && text.contains("achieved [0,0.285s]"), "{text}");
    let (report, _) = run(&[DOOR], &format!("{deadline} --tick 100ms"));
    let found = ["interval", "refutes", "nanoseconds"].map(|field| &report["weakening"][field]);
    assert_eq!(found, [&json!([0, 3]), &json!([0, 2]), &json!([0, 285_000_000])]);

    let window =
        "weaken --trace door.csv --time t_ms --tick 100ms --mtl 'G(rise(open) -> G[0,n] open)' --bound n=1s";
    let (report, text) = run(&[DOOR], window);
    assert_eq!(
        (&report["weakening"]["interval"], &report["weakening"]["nanoseconds"]),
        (&json!([0, 5]), &json!([0, 584_999_999]))
    );
    assert!(text.contains("n = just under 0.585s is the strongest"), "{text}");
}

#[test]
fn a_margin_is_a_time() {
    let (report, text) =
        run(&[DOOR], "weaken --trace door.csv --time t_ms --mtl 'G(push -> F[0,1s] open)' --margin");
    assert_eq!(report["weakening"]["margin"]["nanoseconds"], json!([0, 285_000_000]));
    assert!(text.contains("the slack is 0.715s"), "{text}");
}

#[test]
fn a_front_in_time_has_exact_points_even_where_it_is_a_line() {
    let points = |arguments: &str| {
        let (report, _) =
            run(&[DOOR], &format!("weaken --trace door.csv --time t_ms --bound n=0 --bound m=0 {arguments}"));
        assert_eq!(report["front"]["complete"], true);
        let uppers = |point: &Value| [0, 1].map(|bound| point["nanoseconds"][bound][1].as_u64().unwrap());
        Vec::from_iter(report["front"]["points"].as_array().unwrap().iter().map(uppers))
    };
    assert_eq!(points("--mtl 'F[0,n] push | F[0,m] open'"), [[0, 415_000_000], [130_000_000, 0]]);
    for (tick, count) in [("", 6), ("--tick 50ms", 10)] {
        let line = points(&format!("--mtl 'F[0,n] F[0,m] open' {tick}"));
        assert!(line.len() == count && line.iter().all(|[n, m]| n + m == 415_000_000), "{line:?}");
    }
}

#[test]
fn each_doubt_names_the_flag_that_settles_it() {
    let deadline = "--mtl 'G(push -> F[0,2s] open)'";
    for (text, flags, settling, verdict) in [
        ("time_s,push,open\n0,1,0\n1,0,0\n9,0,1\n", "--tick 1s", "--time 'time_s'", "refuted"),
        ("time_s,push,open\n0,1,0\n1,0,0\n9,0,1\n", "--tick 1s", "--steps", "holds"),
        ("t,push,open\n0,1,0\n900,0,1\n", "--time t", "--time-unit ms", "holds"),
        ("t,push,open\n46000.25,1,0\n46000.5,0,1\n", "--time t", "--time-unit days", "refuted"),
        ("t,push,open\n1/2/2026 23:59:59,1,0\n2/2/2026 0:00:00,0,1\n", "--time t", "--dates dmy", "holds"),
        ("t_s,push,open\n0,0,0\n5,0,0\n6,0,1\n0,0,0\n4,1,0\n", "--time t_s", "--sort", "holds"),
        ("t_s,push,open\n0,1,\n1,,1\n5,,\n", "--time t_s", "--sparse", "holds"),
        ("t_s,push,open\n0,0,0\n1,0,0\n2,0,0\n3,0,0\n30,0,0\n", "--time t_s", "--gap 1min", "holds"),
    ] {
        let files = [("l.csv", text)];
        let (report, _) = run(&files, &format!("eval --trace l.csv {deadline} {flags}"));
        let flag = settling.split(' ').next().unwrap();
        assert!(
            ["rejected", "unknown"].contains(&report["verdict"].as_str().unwrap())
                && report.to_string().contains(flag),
            "{report}"
        );
        assert_eq!(
            run(&files, &format!("eval --trace l.csv {deadline} {flags} {settling}")).0["verdict"],
            verdict,
            "{settling}"
        );
    }
}

#[test]
fn a_late_start_travels_with_the_claim() {
    let files = [("a.csv", "t_ms,p\n0,1\n70,1\n"), ("b.csv", "t_ms,q\n20,1\n70,1\n")];
    let (report, _) = run(&files, "eval --merge --trace a.csv b.csv --time t_ms --mtl 'G(p & q)'");
    assert_eq!(report["verdict"], "holds");
    assert!(report["assurance"].to_string().contains("before 0.02 s"), "{report}");
}

#[test]
fn no_control_character_of_a_file_reaches_the_terminal() {
    for text in ["\u{1b}[31mx\u{0}\u{0}\n\u{2}", "\u{1b}[2Jname,other\n1,1\n", "p\n\u{1b}]0;title\n"] {
        let (report, text) = run(&[("l.csv", text)], "eval --trace l.csv --mtl 'G p'");
        assert!(report["verdict"] == "rejected" && !text.contains(['\u{1b}', '\u{0}']), "{text:?}");
    }
}

const BLINKER: [(&str, &str); 3] = [
    ("B.tla", "---- MODULE B ----\nVARIABLE lamp\nInit == lamp = FALSE\nNext == lamp' = ~lamp\n===="),
    ("B.cfg", "INIT Init NEXT Next"),
    (
        "b.scan",
        "CONTROLLER Blinker\nVAR_OUTPUT lamp : BOOL := TRUE; END_VAR\nlamp := NOT lamp;\nEND_CONTROLLER",
    ),
];

#[test]
fn a_file_that_one_command_reads_all_read() {
    for (text, flags) in [
        ("lamp test\ntime lamp\ns bool\n0 0\n1 1\n2 0\n", ""),
        ("{\"time\": [0, 1, 2], \"lamp\": [false, true, false]}", ""),
        ("-> State: 1.1 <-\nlamp = FALSE\n-> State: 1.2 <-\nlamp = TRUE\n", ""),
        ("time;lamp\n10:00:01;on\n10:00:00;off\n", "--time time"),
    ] {
        let files = [&BLINKER[..], &[("l.txt", text)]].concat();
        for command in ["eval --mtl '!lamp & X lamp'", "check B.tla", "check b.scan"] {
            let (report, _) = run(&files, &format!("{command} --trace l.txt {flags}"));
            assert_eq!(report["verdict"], "holds", "{command} on {text}: {report}");
        }
    }
}

#[test]
fn a_log_that_fits_only_by_standing_still_is_no_pass() {
    let files = [&BLINKER[..], &[("l.csv", "lamp\n0\n1\n1\n0\n0\n")]].concat();
    let claim =
        |flags: &str| run(&files, &format!("check B.tla --trace l.csv {flags}")).0["claims"][0].take();
    assert_eq!(claim("")["idle"], json!({"rows": [2, 4], "lines": [4, 6]}));
    let verdicts =
        ["", "--hidden-steps", "--lockstep", "--stutter"].map(|flags| claim(flags)["verdict"].take());
    assert_eq!(verdicts, ["unknown", "unknown", "refuted", "holds"]);
}

#[test]
fn a_column_that_nearly_names_a_variable_is_an_error_and_so_is_no_known_column() {
    for (text, words) in [("lmap,n\n1,0\n", "nearly"), ("speed\n1\n", "records no")] {
        let files = [&BLINKER[..], &[("l.csv", text)]].concat();
        for model in ["B.tla", "b.scan"] {
            let (report, text) = run(&files, &format!("check {model} --trace l.csv"));
            assert!(report["verdict"] == "rejected" && text.contains(words), "{text}");
        }
    }
}

#[test]
fn limits_hold_while_a_log_is_read() {
    let long =
        format!("t_ms,lamp\n{}", String::from_iter((0..100_000).map(|row| format!("{row},{}\n", row % 2))));
    let files = [&BLINKER[..], &[("l.csv", &long)]].concat();
    for command in ["eval --time t_ms --mtl 'G F[0,5ms] lamp'", "check B.tla", "check b.scan"] {
        let (report, _) = run(&files, &format!("{command} --trace l.csv --max-memory 1"));
        assert!(
            report["verdict"] == "unknown" && report.to_string().contains("memory limit"),
            "{command}: {report}"
        );
    }
}
