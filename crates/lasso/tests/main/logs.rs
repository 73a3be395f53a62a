//! Logs with timestamps, merged files, and what atoms mean on their cells.

use std::time::Duration;

use certes_lasso::log::{self, Clock};
use certes_lasso::mtl::{Bindings, Template, Truth, parse};
use certes_lasso::read::{self, ReadError, Request, TimedReading};
use certes_lasso::{Budget, Moment, Record};

const MS: u64 = 1_000_000;

fn in_time(
    files: &[(&str, &str)],
    formula: &str,
    settle: impl Fn(Request) -> Request,
) -> Result<(Truth, TimedReading), ReadError> {
    let template = Template::parse(formula, &Bindings::new().in_time()).unwrap();
    let request = settle(Request::new(template.formula().atoms()).with_time(Some(Clock::new("t_ms"))));
    let budget = Budget::unlimited();
    let files = files
        .iter()
        .map(|(name, text)| (*name, log::open(text.as_bytes(), &request.options(), &budget).unwrap()));
    let reading = read::timed(files, &request, &budget)?;
    Ok((reading.trace.verdict(template.formula(), &budget)?, reading))
}

/// An atom's value at each of these milliseconds.
fn values(files: &[(&str, &str)], atom: &str, settle: impl Fn(Request) -> Request, times: &[u64]) -> String {
    let (_, reading) = in_time(files, atom, settle).unwrap();
    let atom = reading.trace.atoms().next().unwrap();
    times.iter().map(|time| digit(reading.trace.value(atom, Moment::at(time * MS)))).collect()
}

fn digit(truth: Truth) -> char {
    ['0', '?', '1'][truth as usize]
}

fn in_steps(file: &str, atom: &str, settle: impl Fn(Request) -> Request) -> Result<String, ReadError> {
    let formula = parse(atom).unwrap();
    let (request, budget) = (settle(Request::new(formula.atoms())), Budget::unlimited());
    let trace =
        read::steps(log::open(file.as_bytes(), &request.options(), &budget)?, &request, &budget)?.trace;
    Ok((0..trace.length() as u64)
        .map(|time| digit(trace.value(formula.atoms().next().unwrap(), time)))
        .collect())
}

#[test]
fn a_regular_log_has_dropouts_and_an_irregular_one_has_none() {
    let log = |times: &[u64]| {
        format!("t_ms,p\n{}", String::from_iter(times.iter().map(|time| format!("{time},1\n"))))
    };
    let at = |log: &str, gap: Option<u64>| {
        values(
            &[("a", log)],
            "p",
            |request| request.with_gap(gap.map(Duration::from_millis)),
            &[39, 40, 45, 46, 60, 61],
        )
    };
    assert_eq!(at(&log(&[0, 10, 20, 30, 61]), None), "1????1");
    assert_eq!(at(&log(&[0, 10, 10, 10, 20, 30, 60, 70]), None), "111111");
    assert_eq!(at(&log(&[0, 1, 20, 30, 61]), None), "111111");
    assert_eq!(at(&log(&[0, 10, 20, 30, 61]), Some(15)), "111??1");
    assert_eq!(at(&log(&[0, 10, 20, 30, 61]), Some(31)), "111111");

    let (verdict, reading) = in_time(&[("a", &log(&[0, 10, 20, 30, 61]))], "G p", |request| request).unwrap();
    let dropout =
        reading.dropout(reading.trace.atoms().next().unwrap(), Moment::at(0)..Moment::at(50 * MS)).unwrap();
    assert_eq!((verdict, dropout.after, dropout.next), (Truth::Unknown, 30 * MS, Some(61 * MS)));
}

#[test]
fn an_event_and_every_comparison_on_it_are_false_between_its_rows() {
    let log = [("a", "t_ms,msg\n0,ping\n10,\n20,pong\n30,NaN\n")];
    let at = |atom| values(&log, atom, |request| request.with_events(["MSG"]), &[0, 5, 10, 20, 25, 30]);
    assert_eq!([at("msg = ping"), at("msg != ping"), at("msg != prev(msg)")], ["10000?", "00010?", "?0010?"]);
    assert!(matches!(
        in_time(&log, "msg = ping", |request| request.with_events(["mgs"])),
        Err(ReadError::UnknownEvent { .. })
    ));
}

#[test]
fn an_empty_cell_is_unknown_unless_rows_are_sparse() {
    let file = "x,y\n1,0\n,0\nNaN,0\n,0\n3,0\n";
    let both = |atom| {
        [false, true]
            .map(|is_sparse| in_steps(file, atom, |request| request.with_sparse_rows(is_sparse)).unwrap())
    };
    assert_eq!(both("x < 2"), ["1???0", "11??0"]);
    assert_eq!(both("missing(x)"), ["01110", "00110"]);
    assert_eq!(both("x = prev(x)"), ["?????", "?1???"]);
}

#[test]
fn prev_is_the_row_before() {
    let at = |atom| in_steps("x,mode,on\n1,a,1\n2,a,0\n9,b,0\n", atom, |request| request).unwrap();
    assert_eq!([at("{x - prev(x) < 5}"), at("{x - prev(x, -1) = 2}")], ["?10", "100"]);
    assert_eq!([at("mode != prev(mode)"), at("prev(on)"), at("prev(x) < {x - 1}")], ["?01", "?10", "?01"]);
}

#[test]
fn arithmetic_is_decimal_and_unknown_where_it_has_no_value() {
    let at = |atom| in_steps("a;b;c d\n0,1;0,2;0,3\n-4;0;1\n;1;1", atom, |request| request);
    assert_eq!(at("{a + b} = {c d}").unwrap(), "10?");
    assert_eq!(at("{{c d} - a = b}").unwrap(), "10?");
    assert_eq!(at("{abs(a - b) * 2 >= max(1, -b) + 1e-3}").unwrap(), "01?");
    assert_eq!(at("{a / b} < 1").unwrap(), "1??");
    assert!(matches!(at("{a + e > 1}"), Err(ReadError::UnknownName { name, .. }) if name == "e"));
}

#[test]
fn a_column_that_comes_late_was_empty_before() {
    let file = "{\"a\":\"b\",\"Go\":1}\n{\"a\":\"x\",\"b\":\"x\",\"go\":0,\"m/s\":3}\n";
    let at = |atom| in_steps(file, atom, |request| request).unwrap();
    assert_eq!([at("a = b"), at("go"), at("{m/s} > 2"), at("missing(b)")], ["?1", "?0", "?1", "10"]);
}

#[test]
fn a_value_that_is_a_slip_away_from_one_in_the_column_is_an_error_unless_quoted() {
    let at = |atom| in_steps("mode\nidle\nfault\nstage1\n", atom, |request| request);
    assert!(matches!(at("mode != falut"), Err(ReadError::Misspelt { near, .. }) if near == "fault"));
    assert_eq!(
        [at("mode != \"falut\"").unwrap(), at("mode != stage2").unwrap(), at("mode != stopped").unwrap()],
        ["111"; 3]
    );
}

const FAST: (&str, &str) =
    ("run_7_tank_0", "t_ms,level\n0,1\n10,2\n20,3\n30,4\n40,1\n50,1\n60,1\n70,1\n80,1\n90,1\n");

#[test]
fn files_at_different_rates_merge_and_their_columns_compare() {
    let slow = ("limits", "{\"t_ms\":10,\"level\":2.5}\n{\"t_ms\":40,\"level\":1.5}");
    let times = [0, 10, 20, 39, 40, 90];
    assert_eq!(values(&[FAST, slow], "tank.level > limits.level", |request| request, &times), "?01100");
    let bare = in_time(&[FAST, slow], "level > 2", |request| request);
    assert!(
        matches!(bare, Err(ReadError::InSeveralFiles { choices, .. }) if choices == ["run_7_tank_0.level", "limits.level"])
    );
    let wrong = in_time(&[FAST, ("b", "t_ms,limit\n0,1\n20,high")], "level > limit", |request| request);
    assert!(
        matches!(wrong, Err(ReadError::InFile { file: 1, error }) if matches!(*error, ReadError::Line { line: 3, .. }))
    );
}

#[test]
fn a_merged_run_is_judged_once_each_file_has_begun_but_an_earlier_fault_still_counts() {
    let late = ("b", "t_ms,ok\n25,1\n60,1\n90,1\n");
    let verdict = |formula| in_time(&[FAST, late], formula, |request| request).unwrap().0;
    assert_eq!([verdict("G(ok & level < 5)"), verdict("G(ok & level != 2)")], [Truth::True, Truth::False]);
    let ended = ("b", "t_ms,ok\n0,1\n10,1\n20,1\n");
    assert_eq!(values(&[FAST, ended], "ok", |request| request, &[29, 30, 90]), "1??");
}

#[test]
fn an_event_beside_a_state_of_another_file_is_unknown_only_at_its_rows_in_a_dropout() {
    let state = ("b", "t_ms,most\n0,9\n5,9\n10,9\n15,9\n85,9\n");
    let found = values(
        &[FAST, state],
        "level < most",
        |request| request.with_events(["level"]),
        &[10, 15, 30, 35, 90],
    );
    assert_eq!(found, "10?01");
}
