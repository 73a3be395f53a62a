//! The same rows, however a file lays them out.

use certes_log::{Budget, Cell, Error, Options, StopReason, Table, names};

/// Each row as `name=text` for its wanted cells.
fn rows(file: impl AsRef<[u8]>, wanted: &[&str]) -> Result<Vec<String>, Error> {
    let (options, budget) = (Options::new().with_wanted(wanted), Budget::unlimited());
    let table = Table::read(certes_log::open(file.as_ref(), &options, &budget)?, &options, &budget)?;
    let row = |row| {
        let mut cells = Vec::from_iter(
            table.cells(row).map(|(column, cell)| format!("{}={}", table.columns()[column], cell.text())),
        );
        cells.sort();
        cells.join(" ")
    };
    Ok((0..table.rows()).map(row).collect())
}

fn failure(file: impl AsRef<[u8]>, wanted: &[&str]) -> (usize, String) {
    let error = rows(file, wanted).unwrap_err();
    (error.line_number(), error.to_string())
}

#[test]
fn every_layout_gives_the_same_rows() {
    for file in [
        "time,flow,open\n0,2.5,1\n1,3,0\n",
        "time,flow,open\ns,l/min,\n0,2.5,1\n1,3,0\n",
        "time;flow;open\r\nhh:mm:ss;1;1\r\n0;2.5;1\r\n;;\r\n1;3;0\r\n",
        "flow,open\n[m3/h],[-]\n2.5,1\n3,0\n",
        "flow\topen\nbar\tbool\n2.5\t1\n3\t0\n",
        "Valve 7, flow and open state\n  time   flow  open\n     0    2.5     1\n# paused\n     1      3     0  \n",
        "flow open log\ntime flow open\n0 2.5 1\n1 3 0",
        "# flow open\n2.5 1\n3 0\n",
        "{\"flow\":2.5,\"open\":1}\n{\"open\":0,\"flow\":3,\"flow\":3}\n",
        "// saved by hand\n[\n {\"flow\": 2.5, \"open\": 1},\n {\"flow\": 3, \"open\": 0}\n]",
        r#"{"name": "run 4", "time": [0, 1], "flow": [2.5, 3], "open": [1, 0], "tags": ["a", "b", "c"]}"#,
        r#"{"flow": {"0": 2.5, "1": 3}, "open": {"0": 1, "1": 0}}"#,
        r#"{"version": 2, "samples": [{"flow": 2.5, "open": 1}, {"flow": 3, "open": 0}]}"#,
    ] {
        assert_eq!(rows(file, &["flow", "open"]).unwrap(), ["flow=2.5 open=1", "flow=3 open=0"], "{file}");
    }
}

#[test]
fn a_first_row_of_names_is_not_taken_for_units() {
    assert_eq!(rows("gear\nN\n1\n", &["gear"]).unwrap(), ["gear=N", "gear=1"]);
    assert_eq!(rows("owner,gear\nnone,m\n4,2\n", &["owner"]).unwrap(), ["owner=none", "owner=4"]);
    assert_eq!(rows("time,x\nNaN,7\n1,2\n", &["x"]).unwrap(), ["x=7", "x=2"]);
}

#[test]
fn one_row_with_an_array_in_it_stays_one_row() {
    let file = r#"{"ready": true, "req": [0, 1]}"#;
    assert_eq!(rows(file, &["req[1]"]).unwrap(), ["req[1]=1"]);
    assert_eq!(rows(file, &["ready"]).unwrap(), ["ready=true"]);
}

#[test]
fn json_is_read_across_every_chunk_boundary() {
    let row = |number: usize| {
        format!(
            "{{\"pad\":\"é{}\",\"n\":-{number}.5e0,\"ok\":true,\"x\":NaN}}\n",
            "\\u00e9".repeat(number % 7)
        )
    };
    let found = rows(String::from_iter((0..120_000).map(row)), &["n"]).unwrap();
    assert!(found.into_iter().eq((0..120_000).map(|number| format!("n=-{number}.5e0"))));
}

#[test]
fn doubtful_json_is_an_error_with_its_line() {
    for (file, line, words) in [
        ("{\"a\":1}\n{\"a\":1,\"a\":2}\n", 2, "`a` two different values"),
        ("{\"a\":{\"b\":1},\"a.b\":2}\n{}", 1, "`a.b` two different values"),
        ("{\"a\":[1,2],\"b\":[1]}", 1, "`b` has 1 values, but `a` has 2"),
        ("{\"a\":1}\n{\"a\":", 2, "not JSON"),
        ("[{\"a\":1},\n{\"a\":2}", 2, "never closed"),
    ] {
        let (found, message) = failure(file, &["a", "b"]);
        assert!(found == line && message.contains(words), "{file}: {found}: {message}");
    }
}

#[test]
fn values_can_be_kept_whole() {
    let (options, budget) = (Options::new().with_values_whole(), Budget::unlimited());
    let read =
        |file: &str| Table::read(certes_log::open(file.as_bytes(), &options, &budget)?, &options, &budget);
    let table = read("{\"q\": [1, NaN, {\"a\": \"NaN\"}], \"s\": \"1\"}\n{}").unwrap();
    let cells = Vec::from_iter(table.cells(0).map(|(_, cell)| cell.to_json().to_string()));
    assert_eq!(cells, [r#"[1,null,{"a":"NaN"}]"#, "\"1\""]);
    assert!(read("{\"q\": {\"a\": 1, \"a\": 2}}\n{}").unwrap_err().to_string().contains("`a` two different"));
}

#[test]
fn bytes_that_are_no_text_are_never_quoted() {
    for file in [&b"ULog\x01\x125\x01\x00\x00"[..], b"\x1f\x8b\x08\x08\x01\x02\x03\x04a,b\n"] {
        assert!(matches!(rows(file, &["a"]), Err(Error::Binary)));
    }
    assert_eq!(Error::line(1, "`\u{1b}[2J` is odd").to_string(), "`\u{fffd}[2J` is odd");
}

#[test]
fn the_budget_holds_while_a_file_is_read() {
    let options = Options::new();
    let budget = Budget::unlimited().with_memory(1 << 20);
    for file in [format!("a\n{}", "1\n".repeat(200_000)), format!("{{\"a\":[{}1]}}", "1,".repeat(2_000_000))]
    {
        let table = certes_log::open(file.as_bytes(), &options, &budget)
            .and_then(|rows| Table::read(rows, &options, &budget));
        assert!(matches!(table, Err(Error::Stopped(StopReason::Memory(_)))));
    }
}

#[test]
fn cells_mean_the_same_from_text_and_from_numbers() {
    assert_eq!(Cell::from(3_i64).equals(Cell::parse("3.0"), true), Ok(true));
    assert_eq!(Cell::from(true).equals(Cell::parse("on"), false), Ok(true));
    assert_eq!(Cell::from(0.1).decimal(), Cell::parse("0.1").decimal());
    assert!(Cell::from(f64::NAN).is_missing());
}

#[test]
fn a_slip_is_one_letter_and_never_a_digit() {
    for (left, right, is_slip) in [
        ("falut", "fault", true),
        ("idel", "IDLE", true),
        ("run", "runs", true),
        ("s10", "s11", false),
        ("N", "D", false),
        ("armed", "disarmed", false),
    ] {
        assert_eq!(names::is_slip(left, right), is_slip, "{left} and {right}");
    }
    let near = |column: &str, others: &[&str]| {
        let columns = Vec::from_iter(others.iter().chain([&column]).map(|&name| name.to_owned()));
        names::near_miss(column, ["motorOn", "level", "timer"], &columns)
    };
    assert_eq!(
        [near("motor_on", &[]), near("Level (m)", &[]), near("levle[2]", &[])],
        [Some("motorOn"), Some("level"), Some("level")]
    );
    assert_eq!([near("levels", &["level"]), near("time", &[]), near("note", &[])], [None; 3]);
}
