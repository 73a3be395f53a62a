//! Following logs.

use certes_lang_scan::controller::{Budget, Conformance};
use certes_lang_scan::{Diagnostic, Source};

use crate::parse;

fn follow(log: &str) -> Result<Conformance, Diagnostic> {
    let program = parse(
        "TYPE Mode : (Idle, Busy); END_TYPE VAR_INPUT go : BOOL; n : SINT (0..9); u : REAL; END_VAR
         VAR_OUTPUT m : Mode; total : INT; half : REAL; last : ARRAY[1..2] OF SINT; END_VAR
         m := SEL(go, Idle, Busy); total := total + n; half := u / 2.0; last[2] := last[1]; last[1] := n;",
    )?;
    let rows = program.read_log(&Source::new("log", log))?.rows;
    Ok(program.controller().follow(rows, &"1/1000".parse().unwrap(), &Budget::unlimited()))
}

#[test]
fn a_log_conforms_however_it_was_saved_and_whatever_it_leaves_out() {
    for log in [
        "go,n,u,m,total,half,last[2]\nTRUE,2,0.5,Busy,2,0.25,0\nFALSE,3,1,Idle,5,0.5005,2\n",
        "\u{feff}Line 4\r\n\r\nTime;GO;N;U;M;Total\r\n0;1;2;0,5;busy;2\r\n;;;;;\r\n1;0;3.0;1;Mode#IDLE;5\r\n",
        "{\"u\": 0, \"total\": 9}\n{\"u\": 0, \"last\": [null, 9], \"half\": \"NaN\"}\n{\"u\": 0, \"total\": 27}",
    ] {
        assert_eq!(follow(log), Ok(Conformance::Conforms), "{log}");
    }
}

#[test]
fn the_first_row_that_no_scan_gives_is_shown() {
    for (log, at, difference) in [
        ("go,n,u,total\n1,2,0,2\n1,3,0,6", 1, "total = 5, where the log has 6"),
        ("go,n,u,half\n1,2,1,0.502", 0, "half = 0.5, where the log has 0.502"),
        ("go,n,u\n1,2,0\n1,10,0", 1, "it breaks the assumption n is in 0..9"),
        ("u,total\n0,\n0,19", 1, "total = "),
    ] {
        let Ok(Conformance::Departs { row, differences, .. }) = follow(log) else { panic!("{log}") };
        assert!(row == at && differences[0].starts_with(difference), "{log}: {row} {differences:?}");
    }
}

#[test]
fn what_cannot_be_read_or_guessed_gives_no_verdict() {
    assert!(matches!(follow("go,n\n1,2"), Ok(Conformance::Unknown(why)) if why.to_string().contains("`u`")));
    for (log, message) in [
        ("n;u\n300;0", "not a SINT"),
        ("n;u\n1;1,250", "decimals or thousands"),
        ("last[3],u\n1,0", "no such element"),
        ("u,x\nNaN,1", "records no"),
    ] {
        assert!(follow(log).unwrap_err().to_string().contains(message), "{log}");
    }
}
