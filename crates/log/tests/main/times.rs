//! The times of rows, as people write and order them.

use std::time::Duration;

use certes_log::{Budget, Clock, DateOrder, Error, Options, Rows, Setting, Spacing, Timed};

/// Each row's nanoseconds from the first, with its cell in the last column.
fn timed(file: &str, clock: Clock) -> Result<Vec<(i128, String)>, Error> {
    let (options, budget) = (Options::new().with_wanted(["n"]).with_clock(clock), Budget::unlimited());
    let mut rows = Timed::new(certes_log::open(file.as_bytes(), &options, &budget)?, &options, &budget)?;
    let (mut found, mut first) = (Vec::new(), None);
    while rows.advance()? {
        let time = rows.time().unwrap();
        let since = time.since(*first.get_or_insert(time)).unwrap();
        found.push((since, rows.cell(rows.columns().len() - 1).text().into_owned()));
    }
    Ok(found)
}

/// A table with these times under this name.
fn file(column: &str, times: &[&str]) -> String {
    format!(
        "{column};n\n{}",
        String::from_iter(times.iter().zip(0..).map(|(time, row)| format!("{time};{row}\n")))
    )
}

fn milliseconds(
    column: &str,
    times: &[&str],
    clock: impl FnOnce(Clock) -> Clock,
) -> Result<Vec<i128>, Error> {
    let name = column.split(';').next_back().unwrap();
    let rows = timed(&file(column, times), clock(Clock::new(name)))?;
    assert!(rows.iter().all(|(time, _)| time % 1_000_000 == 0), "{rows:?}");
    Ok(rows.into_iter().map(|(time, _)| time / 1_000_000).collect())
}

fn unsettled(result: Result<Vec<i128>, Error>) -> (usize, Option<Setting>) {
    let Err(Error::Line { line, setting, .. }) = result else { panic!("{result:?}") };
    (line, setting)
}

#[test]
fn every_way_of_writing_the_same_times_gives_the_same_times() {
    for (column, times) in [
        ("time", ["1.5", "1.52", "153e-2"]),
        ("time", ["1,500", "1,520", "1,530"]),
        ("time_s", ["5.551115123125783e-17", "0.020000000000000004", "0.029999999999999995"]),
        ("time_s", ["1700000000.0999999", "1700000000.1199999", "1700000000.1300001"]),
        ("time_s", ["1.700000000099999905e+09", "1.700000000119999886e+09", "1.700000000130000114e+09"]),
        ("t (ms)", ["0", "20", "30"]),
        ("time_10ms", ["0", "2", "3"]),
        ("t100us", ["0", "200", "300"]),
        ("t [0.1 s]", ["0", "0.2", "0.3"]),
        ("t_2_ms", ["0", "20", "30"]),
        ("cpu2TimeMs", ["0", "20", "30"]),
        ("millis", ["-10", "10", "20"]),
        ("time_days", ["45355.5", "45355.5000002315", "45355.5000003472"]),
        ("t", ["0ms", "20 ms", "0.03s"]),
        ("t", ["9:59:59.99", "10:00:00.01", "10:00:00,02"]),
        ("t", ["23:59:59.99", "00:00:00.01", "0:00:00.02"]),
        ("t", ["11:59:59.99 PM", "12:00:00.01 AM", "12:00:00.02 am"]),
        ("t", ["2026-03-01 23:59:59,99", "2026-03-02 00:00:00.01", "2026-03-02T00:00:00.02"]),
        ("t", ["2026-03-01T12:00:00Z", "2026-03-01T13:00:00.02+01:00", "2026-03-01 12:00:00.03 UTC"]),
        ("t", ["2026/02/28 23:59:59.99", "2026/3/1 0:00:00.01", "2026/03/01 00:00:00.02"]),
        ("t", ["01.02.2026 23:59:59,99", "02.02.2026 00:00:00,01", "2.2.2026 00:00:00,02"]),
        ("t", ["12/04/2026 23:59:59.99", "13/04/2026 00:00:00.01", "13/04/2026 00:00:00.02"]),
        ("t", ["4/12/2026 11:59:59.99 PM", "4/13/2026 12:00:00.01 AM", "4/13/2026 12:00:00.02 AM"]),
        ("t", ["04/03/26 10:00", "04/03/26 10:00:00.02", "04/03/26 10:00:00.03"]),
        ("t", ["28-Feb-2026 23:59:59.99", "Mar 1, 2026 00:00:00.01", "Sun 1 March 2026 00:00:00.02"]),
        ("Datum;Zeit", ["31.12.2025;23:59:59,99", "01.01.2026;00:00:00,01", "01.01.2026;00:00:00,02"]),
        ("Time;Date", ["23:59:59.99;2025-12-31", "00:00:00.01;2026-01-01", "00:00:00.02;2026-01-01"]),
    ] {
        assert_eq!(milliseconds(column, &times, |clock| clock).unwrap(), [0, 20, 30], "{times:?}");
    }
}

#[test]
fn a_date_in_another_column_and_a_unit_under_the_name_count() {
    let days = ["2026-03-01;10:00:00", "2026-03-03;10:00:01"];
    assert_eq!(milliseconds("date;time", &days, |clock| clock).unwrap(), [0, 172_801_000]);
    assert_eq!(timed("time,n\n[ms],\n5,0\n25,1\n", Clock::new("time")).unwrap()[1].0, 20_000_000);
    let json = "{\"date\":\"2026-03-01\",\"time\":\"10:00:00\",\"n\":0}\n{\"date\":\"2026-03-02\",\"time\":\"10:00:00\",\"n\":1}";
    assert_eq!(timed(json, Clock::new("time")).unwrap()[1].0, 86_400_000_000_000);
}

#[test]
fn nanoseconds_since_1970_are_kept_exactly() {
    let rows = timed(&file("t", &["1700000000.000000001", "1700000000.100000000"]), Clock::new("t")).unwrap();
    assert_eq!(rows[1].0, 99_999_999);
}

#[test]
fn what_a_file_leaves_open_is_asked_for() {
    let dates = ["04/03/2024 10:00:00", "05/03/2024 10:00:00"];
    assert_eq!(unsettled(milliseconds("t", &dates, |clock| clock)), (2, Some(Setting::DateOrder)));
    let with =
        |order| milliseconds("t", &dates, |clock| clock.with_dates(Some(order))).unwrap()[1] / 86_400_000;
    assert_eq!([with(DateOrder::DayFirst), with(DateOrder::MonthFirst)], [1, 30]);

    for times in [["45355.5", "45355.75"], ["0", "250"], ["1700000000000.5", "1700000000250.5"]] {
        assert_eq!(
            unsettled(milliseconds("t", &times, |clock| clock)),
            (2, Some(Setting::TimeUnit)),
            "{times:?}"
        );
    }
    let second = Some(Duration::from_secs(1));
    assert_eq!(milliseconds("t", &["0", "2"], |clock| clock.with_tick(second)).unwrap(), [0, 2_000]);
    assert_eq!(
        unsettled(milliseconds("t", &["0", "1000"], |clock| clock.with_tick(second))).1,
        Some(Setting::TimeUnit)
    );
    assert_eq!(timed(&file("t", &["250", "0"]), Clock::new("t").with_order_only(true)).unwrap()[0].1, "1");
}

#[test]
fn the_order_of_day_and_month_may_show_only_late() {
    let time =
        |row: usize| format!("{:02}/01/2026 00:{:02}:{:02}", 1 + row / 100, row % 100 / 60, row % 100 % 60);
    let times = Vec::from_iter((0..1_400).map(time));
    let found = milliseconds("t", &Vec::from_iter(times.iter().map(String::as_str)), |clock| clock).unwrap();
    assert_eq!(found[100], 86_400_000);
}

fn order(times: &[u64], clock: Clock) -> Result<Vec<usize>, Error> {
    let times = Vec::from_iter(times.iter().map(u64::to_string));
    let rows = timed(&file("t_ms", &Vec::from_iter(times.iter().map(String::as_str))), clock)?;
    Ok(rows.into_iter().map(|(_, row)| row.parse().unwrap()).collect())
}

#[test]
fn rows_are_put_in_order_and_keep_their_order_within_a_time() {
    let order = |times: &[u64]| order(times, Clock::new("t_ms")).unwrap();
    assert_eq!(order(&[10, 0, 20, 40, 30, 30, 50]), [1, 0, 2, 4, 5, 3, 6]);
    assert_eq!(order(&[50, 30, 30, 40, 20, 10]), [5, 4, 2, 1, 3, 0]);
    // Every seventh row is written after the next two.
    let long =
        Vec::from_iter((0..5_000_u64).map(|row| [3, 1, 2, 4, 5, 6, 7][row as usize % 7] + row / 7 * 7));
    assert!(order(&long).into_iter().map(|row| long[row]).is_sorted());
    assert!(order(&Vec::from_iter((0..5_000).rev())).into_iter().eq((0..5_000).rev()));
}

#[test]
fn a_clock_that_jumps_far_back_is_an_error_with_its_row_unless_sorting_is_asked_for() {
    let long = Vec::from_iter((1..=2_000).chain(1_500..1_600));
    for (times, line) in
        [(&[0, 10, 20, 30, 0, 10][..], 6), (&[0, 1, 2, 3, 100, 101, 5, 6], 8), (&long, 2_002)]
    {
        let found = order(times, Clock::new("t_ms"));
        assert!(
            matches!(found, Err(Error::Line { line: at, setting: Some(Setting::Sorting), .. }) if at == line),
            "{found:?}"
        );
        let sorted = order(times, Clock::new("t_ms").with_sorting(true)).unwrap();
        assert!(sorted.into_iter().map(|row| times[row]).is_sorted());
    }
    let times = ["14:00:00", "14:00:01", "14:00:02", "09:00:00"];
    assert_eq!(unsettled(milliseconds("t", &times, |clock| clock)), (5, Some(Setting::Sorting)));
}

#[test]
fn bad_times_are_refused_with_their_line() {
    for (bad, words) in [
        ("", "not a time"),
        ("12:30", "not a time"),
        ("30.02.2026 10:00", "not a time"),
        ("12:30:00", "as the times above"),
    ] {
        let error = timed(&file("t_s", &["2", bad]), Clock::new("t_s")).unwrap_err();
        assert!(error.line_number() == 3 && error.to_string().contains(words), "{bad}: {error}");
    }
}

#[test]
fn a_time_column_is_known_by_its_name_and_must_agree_with_the_steps() {
    let suspected = |column: &str, times: &[&str], tick: Option<u64>| {
        let file = file(column, times);
        let mut rows = certes_log::open(file.as_bytes(), &Options::new(), &Budget::unlimited()).unwrap();
        let mut spacing = None;
        while rows.advance().unwrap() {
            let spacing = spacing
                .get_or_insert_with(|| Spacing::new(&rows, |_| false, tick.map(Duration::from_millis)));
            if spacing.see(&rows).is_err() {
                return true;
            }
        }
        spacing.unwrap().finish().is_err()
    };
    let uneven = ["0", "10", "25"];
    for column in ["time_ms", "Time (s)", "__time", "header.stamp", "t", "sampleTime", "millis"] {
        assert!(suspected(column, &uneven, Some(10)), "{column}");
        assert!(!suspected(column, &uneven, None), "{column}");
    }
    for column in ["speed", "timer", "count", "temperature"] {
        assert!(!suspected(column, &uneven, Some(10)), "{column}");
    }
    assert!(!suspected("time_ms", &["0", "10", "20"], Some(10)));
    assert!(!suspected("response_time_ms", &["7", "30", "4"], Some(10)));
    assert!(suspected("time", &["2", "1", "0"], None));
}
