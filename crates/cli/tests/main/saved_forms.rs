//! Logs as spreadsheets and Python save them give the clean file's verdict, or an error that names the cause.

use std::process::Command;

use serde_json::Value;

const COUNTER: &str = r#"---- MODULE M ----
EXTENDS Integers
VARIABLES n, mode
Init == n = 1250 /\ mode = "NaN, \"or\", NaN"
Next == n' = n + 1 /\ mode' \in {"on", "none"}
===="#;

/// The verdict, and then the diagnostics.
fn judged(arguments: &str, name: &str, log: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let scan = "CONTROLLER C VAR_INPUT n: INT; END_VAR VAR_OUTPUT m: INT; END_VAR m := n; END_CONTROLLER";
    for (name, text) in [("M.tla", COUNTER), ("M.cfg", "INIT Init NEXT Next"), ("c.scan", scan), (name, log)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
    command.args(shlex::split(arguments).unwrap()).args(["--json", "--trace", name]).current_dir(&folder);
    let report: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    format!("{} {}", report["verdict"].as_str().unwrap(), report["diagnostics"])
}

#[test]
fn a_number_that_cannot_be_read_refutes_no_tla_model() {
    let follow = |cell: &str| judged("check M.tla", "l.csv", &format!("n;mode\n1250;\n{cell};on\n"));
    assert!(["1251", "1251.000"].map(follow).iter().all(|said| said.starts_with("holds")));
    for cell in ["1,251", "1.251", "1 251", "１２５１", "#DIV/0!", "about 1251", "1251 ms"] {
        let said = follow(cell);
        assert!(said.starts_with("rejected") && said.contains("line 3") && said.contains(cell), "{said}");
    }
    for cell in ["1253", "1251,5", "none", "FALSE", "{1251}"] {
        assert!(follow(cell).starts_with("refuted"), "{cell}");
    }
}

#[test]
fn what_python_writes_for_no_number_is_read() {
    let log = r#"{"n": 1250, "mode": "NaN, \"or\", NaN"}
                 {"n": NaN, "mode":NaN}
                 {"n": LAST}"#;
    assert!(judged("check M.tla --lockstep", "l.jsonl", &log.replace("LAST", "1252")).starts_with("holds"));
    assert!(judged("check M.tla --lockstep", "l.jsonl", &log.replace("LAST", "1251")).starts_with("refuted"));

    let log = r#"{"high": Infinity, "low": [-Infinity], "word": "Infinity and NaN"}"#;
    let eval = r#"eval --mtl 'high > 1e300 & low[0] < -1e300 & word = "Infinity and NaN"'"#;
    assert!(judged(eval, "l.jsonl", log).starts_with("holds"));
}

#[test]
fn a_controllers_log_may_say_that_a_value_is_not_available() {
    for cell in ["n/a", "NA", "#N/A"] {
        assert!(judged("check c.scan", "l.csv", &format!("n,m\n1,{cell}\n2,2\n")).starts_with("holds"));
    }
}
