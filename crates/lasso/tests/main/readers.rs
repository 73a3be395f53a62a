use certes_lasso::mtl::{Truth, parse};
use certes_lasso::read::{self, ReadError, Reading, Request, Warning};

type Reader = fn(&[u8], &Request) -> Result<Reading, ReadError>;
const CSV: Reader = |bytes, request| read::csv(bytes, request, &Default::default());
const JSONL: Reader = |bytes, request| read::json_lines(bytes, request, &Default::default());
const TEXT: Reader = |bytes, request| read::nusmv_text(bytes, request, &Default::default());
const XML: Reader = |bytes, request| read::nusmv_xml(bytes, request, &Default::default());

fn request(formula: &str) -> Request {
    Request::new(parse(formula).unwrap().atoms())
}

/// Each atom's signal as digits, and the loop's start.
fn signals(reader: Reader, file: impl AsRef<[u8]>, request: &Request) -> String {
    let trace = reader(file.as_ref(), request).unwrap().trace;
    let digit = |value| {
        [(Truth::False, '0'), (Truth::True, '1')].iter().find(|(v, _)| *v == value).map_or('?', |d| d.1)
    };
    let row =
        |atom| (0..trace.length() as u64).map(|time| digit(trace.value(atom, time))).collect::<String>();
    trace
        .atoms()
        .map(row)
        .chain(trace.loop_start().map(|start| format!("@{start}")))
        .collect::<Vec<_>>()
        .join(" ")
}

fn failure(reader: Reader, file: &str, formula: &str) -> (usize, String) {
    match reader(file.as_bytes(), &request(formula)).unwrap_err() {
        ReadError::Line { line, message } => (line, message),
        other => (0, other.to_string()),
    }
}

#[test]
fn tables_as_people_save_them_read_alike() {
    let request = request("call & level > 1.5 & mode = idle");
    let clean = "call,level,mode\n1,0.5,idle\n0,2.25,busy\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(signals(CSV, utf16, &request), "10 01 10");
    for file in [
        clean,
        "\u{feff}call,level,mode\r\n1,0.5,idle\r\n\r\n0,2.25,busy\r\n,,\r\n",
        "call,level,mode\r1,0.5,idle\r0,2.25,busy",
        "sep=;\nLift, call log;;\n\nCALL;Level;Mode;\nTRUE;0,5;Idle;\nFalse;2,25;Busy;\n",
        "# call\tlevel\tmode\nyes\t 5e-1 \t\"idle\"\n# a remark\nno\t+2.25\tbusy\n",
        "\"note\"|call|level|mode\n\"two\nlines\"|1.0|0.5|idle\n|0.0|2.25|busy\n",
    ] {
        assert_eq!(signals(CSV, file, &request), "10 01 10", "{file:?}");
    }
}

#[test]
fn missing_values_are_unknown() {
    assert_eq!(signals(CSV, "p,x\n1,NaN\n,3\n0,#N/A\n", &request("p & x != 3")), "1?0 ?0?");
    let file = "{\"p\": true}\n\n{\"p\": null, \"x\": 3}\n{\"p\": 0, \"x\": NaN, \"s\": \"NaN\\\"\"}";
    assert_eq!(signals(JSONL, file, &request("p & x != 3")), "1?0 ?0?");
}

#[test]
fn columns_compare_with_columns_and_whole_numbers_exactly() {
    let file = "a,b,is on\n9007199254740993,9007199254740992,on\n2,2.0,off\n";
    assert_eq!(signals(CSV, file, &request("a = b & a > b & {is on} = TRUE & 3 > a")), "01 10 10 01");
}

#[test]
fn a_number_in_json_is_the_number_in_a_table() {
    let doubles = certes_testkit::seeds(200).map(|mut rng| (100.0 * rng.f64()).to_string());
    let others = ["18446744073709551617", "-6.02e23", "1.1E-25", "1e999", "-Infinity", "0.5"];
    for number in doubles.chain(others.map(str::to_owned)) {
        let file = format!(r#"{{"é\\": "\" 1e1 é", "x": [{number}], "y": "{number}"}}"#);
        assert_eq!(signals(JSONL, file, &request("x[0] = y")), "1", "{number}");
    }
    assert_eq!(signals(JSONL, r#"{"x": 18446744073709551617}"#, &request("x = 18446744073709551616")), "0");
    assert_eq!(
        signals(JSONL, r#"{"x": 1e-3, "y": 0.1000000000000000001}"#, &request("{x + y > 0.101}")),
        "1"
    );
    assert_eq!(failure(JSONL, "{\"p\": 1}\n{\"p\": 1e1e}\n", "p").0, 2);
}

#[test]
fn doubtful_tables_are_errors_with_their_line() {
    for (file, formula, line, words) in [
        ("p,q\n1,0\n,\n0,1\n", "p", 3, "empty"),
        ("p\n1\n\n0\n", "p", 3, "empty"),
        ("title\r\np\r\n1\r\n\r\n0\r\n", "p", 4, "empty"),
        ("p,q\n1,0\n1\n", "p", 3, "1 cells"),
        ("p,q\n1,0,1", "p", 2, "3 cells"),
        ("p,q\n\n2,0\n", "p", 3, "not a truth value"),
        ("x;y\n1,234;0\n", "x < 5", 2, "ambiguous"),
        ("x\n3 V\n", "x = 3", 2, "not a number"),
        ("p,p\n1,0\n", "p", 1, "several columns"),
        ("p,q\n1,0\n", "r", 0, "no signal `r`"),
        ("p,q\n", "p", 0, "no rows"),
        ("", "p", 0, "no rows"),
    ] {
        let (found, message) = failure(CSV, file, formula);
        assert!(found == line && message.contains(words), "{file:?}: line {found}: {message}");
    }
    assert_eq!(failure(JSONL, "{\"p\": 1}\n{\"p\": }\n", "p").0, 2);
    assert_eq!(failure(JSONL, "{\"p\": 1}\n\n7\n", "p").0, 3);
}

#[test]
fn a_value_that_never_occurs_or_has_two_spellings_draws_a_warning() {
    let warnings = |formula| CSV(b"mode\nidle\nIDLE\nbusy\n", &request(formula)).unwrap().warnings;
    assert!(
        matches!(&warnings("mode != stopped")[..], [Warning::ValueNeverOccurs { values, .. }] if values.len() == 3)
    );
    assert!(matches!(&warnings("mode = idle")[..], [Warning::MixedCase { other, .. }] if other == "IDLE"));
    assert_eq!(warnings("mode = \"idle\""), []);
}

const VALVE: &str = "Trace Type: Counterexample
  -> State: 4.1 <-
    open = FALSE
    flow = -0sd4_3
  -> Input: 4.2 <-
    push = TRUE
  -- Loop starts here
  -> State: 4.2 <-
    open = TRUE
  -> Input: 4.3 <-
    push = FALSE
  -> State: 4.3 <-
    flow = 0sd4_2
  -> Input: 4.4 <-
  -> State: 4.4 <-
    flow = -0sd4_3
";

#[test]
fn nusmv_inputs_belong_to_the_state_they_leave_and_the_last_state_is_dropped() {
    let request = request("open & push & flow < 0");
    assert_eq!(signals(TEXT, VALVE, &request), "011 100 110 @1");
    assert_eq!(signals(TEXT, VALVE.replace("-- Loop starts here", ""), &request), "0111 100? 1101");

    let node = |open, push: &str| {
        format!(
            "<node><state><value variable=\"open\">{open}</value><value variable=\"flow\">1</value></state>{push}</node>"
        )
    };
    let push = "<input><value variable=\"push\">TRUE</value></input>";
    let xml = |last| {
        format!(
            "<counter-example>{}{}{}<loops> 1 </loops></counter-example>",
            node("FALSE", push),
            node("TRUE", push),
            node(last, "")
        )
    };
    assert_eq!(signals(XML, xml("FALSE"), &request), "01 11 00 @0");
    assert!(failure(XML, &xml("TRUE"), "open").1.contains("`open` differs"));
}

#[test]
fn several_loops_or_traces_must_be_chosen_among() {
    let two_loops = VALVE.replace("  -> State: 4.3", "-- Loop starts here\n-> State: 4.3");
    assert!(
        matches!(TEXT(two_loops.as_bytes(), &request("open")), Err(ReadError::WhichLoop { rows }) if rows == [1, 2])
    );
    assert!(TEXT(two_loops.as_bytes(), &request("open").with_loop_start(Some(0))).is_err());
    assert_eq!(signals(TEXT, two_loops, &request("open").with_loop_start(Some(2))), "011 @2");

    let two_traces =
        format!("{VALVE}-- specification G open = x  is false\n-> State: 5.1 <-\n open = TRUE\n");
    assert!(matches!(TEXT(two_traces.as_bytes(), &request("open")), Err(ReadError::WhichTrace { .. })));
    assert_eq!(signals(TEXT, two_traces, &request("open").with_trace_number(Some(5))), "1");
}

#[test]
fn no_row_is_lost_or_invented() {
    for (file, formula, line, words) in [
        ("p,note\n1,ok\n1,\"oops\n0,b\n0,c\n", "p", 3, "never closed"),
        ("p,note\r1,\"oops\r0,b", "p", 2, "never closed"),
        ("p,mode\n0,a\np,mode,q\n1,a,1\n", "p", 3, "second header"),
        ("mode,x\r\nidle,1\r\nmode,x\r\nidle,1\r\n", "mode != idle", 3, "second header"),
        ("x\n1\n#DIV/0!\n", "x != 5", 3, "not a number"),
        ("x\n.5 V\n", "x != 0.5", 2, "not a number"),
    ] {
        let (at, message) = failure(CSV, file, formula);
        assert!(at == line && message.contains(words), "{file:?}: {at}: {message}");
    }
}

#[test]
fn truth_values_compare_however_they_are_spelt() {
    let file = "a,b,gear\n1,yes,F\noff,on,N\n";
    assert_eq!(
        signals(CSV, file, &request("a = b & a = on & b = 1 & gear = N & b = \"on\"")),
        "10 10 11 01 01"
    );
}

#[test]
fn a_name_compared_with_numbers_alone_is_a_missing_column() {
    let file = "x,p,owner\n5,true,1\n6,false,none\n";
    for formula in ["x != limit", "p != limit"] {
        assert_eq!(failure(CSV, file, formula).1, "the trace has no signal `limit`");
    }
    assert_eq!(signals(CSV, file, &request("x != \"limit\" & owner = none & owner = 1")), "11 01 10");
    assert_eq!(signals(CSV, file, &request("x != limit & p").with_missing_skipped(true)), "10");
}
