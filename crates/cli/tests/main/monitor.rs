//! `certes monitor`, with its input held open.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::export::Folder;

fn start(arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_certes"));
    command.args(["monitor", "--json"]).args(shlex::split(arguments).unwrap());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

/// The exit code, and each line.
fn finish(arguments: &str, input: &str) -> (i32, Vec<Value>) {
    let mut child = start(arguments);
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect(),
    )
}

const DEADLINE: &str = "--time t_ms --mtl 'G(ask -> F[0,20ms] reply)'";

#[test]
fn a_violation_is_told_before_the_input_ends() {
    let rows = [(0, 1), (10, 0), (20, 0), (30, 0)];
    let table =
        format!("t_ms,ask,reply\n{}", String::from_iter(rows.map(|(time, ask)| format!("{time},{ask},0\n"))));
    let lines = String::from_iter(
        rows.map(|(time, ask)| format!("{}\n", json!({"t_ms": time, "ask": ask, "reply": 0}))),
    );
    for input in [table, lines] {
        let mut child = start(&format!("{DEADLINE} --timeout 60"));
        let mut open = child.stdin.take().unwrap();
        open.write_all(input.as_bytes()).unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut next = || serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap();
        let told = next();
        assert_eq!(
            (&told["violation"]["time"], &told["violation"]["strongest"]),
            (&json!("0 s"), &json!("[0,0.03s]"))
        );
        assert!(child.try_wait().unwrap().is_none());
        drop(open);
        assert_eq!(next()["claims"][0]["census"]["violations"], 1);
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn it_ends_as_eval_does() {
    let regular = |from: u32| String::from_iter((from..from + 9).map(|row| format!("{row}0,0,0\n")));
    let cases = [
        (DEADLINE, "0,1,0\n20,0,1\n".to_owned(), 0),
        (DEADLINE, "0,1,0\n21,0,1\n".to_owned(), 1),
        (DEADLINE, "0,1,0\n10,0,0\n".to_owned(), 3),
        (&format!("{DEADLINE} --grant-open"), "0,1,0\n10,0,0\n".to_owned(), 0),
        (DEADLINE, "0,1,0\n10,x\n".to_owned(), 2),
        (DEADLINE, String::new(), 2),
        // A dropout, late and at the very start.
        (DEADLINE, regular(0) + &regular(50), 3),
        (DEADLINE, "0,0,0\n".to_owned() + &regular(50), 3),
        (&format!("{DEADLINE} --events ask,reply"), "0,0,0\n".to_owned() + &regular(50), 0),
        (&format!("{DEADLINE} --gap 1s"), regular(0) + &regular(50), 0),
        ("--steps --mtl 'G(reply -> O[1,2] ask)'", "0,1,0\n1,0,0\n2,0,1\n3,0,1\n".to_owned(), 1),
        ("--steps --mtl 'G(reply -> O[1,2] asked)'", "0,1,0\n".to_owned(), 2),
    ];
    for (arguments, rows, code) in cases {
        let log = format!("t_ms,ask,reply\n{rows}");
        let offline =
            Folder::with(&[("a.csv", &log)]).save("r.json", &format!("eval --trace a.csv {arguments}"));
        let (own, lines) = finish(arguments, &log);
        assert_eq!((own, offline.0), (code, code), "{arguments} on {log}");
        assert_eq!(lines.last().unwrap()["claims"][0]["vacuous"], offline.1["claims"][0]["vacuous"]);
    }
}

#[test]
fn a_time_limit_holds_while_nothing_comes() {
    let mut child = start(&format!("{DEADLINE} --timeout 0.2"));
    let mut open = child.stdin.take().unwrap();
    let _ = open.write_all(b"t_ms,ask,reply\n0,1,1\n");
    assert_eq!(child.wait().unwrap().code(), Some(3));
}
