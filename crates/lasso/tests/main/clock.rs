//! Logs with timestamps, merged files, and arithmetic on columns.

use std::time::Duration;

use certes_lasso::mtl::{Truth, parse};
use certes_lasso::read::{self, Clock, Format, ReadError, Reading, Request, Warning};
use certes_testkit::seeds;

const MS: Duration = Duration::from_millis(1);

fn read(files: &[&str], atom: &str, clock: Option<Clock>) -> Result<(String, Reading), ReadError> {
    let formula = parse(atom).unwrap();
    let request = Request::new(formula.atoms()).with_clock(clock);
    let format = |file: &str| if file.starts_with('{') { Format::JsonLines } else { Format::Csv };
    let reading = match files {
        [only] => read::csv(only.as_bytes(), &request, &Default::default()),
        _ => read::merge(
            files.iter().map(|file| (format(file), file.as_bytes())),
            &request,
            &Default::default(),
        ),
    }?;
    let values = (0..reading.trace.length() as u64).map(|time| {
        match reading.trace.value(formula.atoms().next().unwrap(), time) {
            Truth::True => '1',
            Truth::False => '0',
            Truth::Unknown => '?',
        }
    });
    Ok((values.collect(), reading))
}

fn signal(file: &str, clock: Clock) -> String {
    read(&[file], "p", Some(clock)).unwrap().0
}

#[test]
fn each_tick_has_the_latest_row_that_is_recent_enough() {
    for mut rng in seeds(500) {
        let (tick, gap) = (rng.u32(1..8), rng.bool().then(|| rng.u32(0..200)));
        let mut time = rng.u32(0..50);
        let rows = Vec::from_iter((0..rng.usize(1..20)).map(|_| {
            time += [0, 1, 2, 5, 9, 600][rng.usize(0..6)];
            (time, rng.bool())
        }));
        let file: String =
            rows.iter().map(|&(time, p)| format!("{},{p}\n", f64::from(time) * 0.001)).collect();
        let ticks = (rows[0].0..time + tick).step_by(tick as usize).map(|now| {
            match rows.iter().rfind(|row| row.0 <= now).unwrap() {
                (then, _) if gap.is_some_and(|gap| now - then > gap) => '?',
                &(_, p) => {
                    if p {
                        '1'
                    } else {
                        '0'
                    }
                }
            }
        });
        assert_eq!(
            signal(&format!("t,p\n{file}"), Clock::new("t", tick * MS).with_gap(gap.map(|gap| gap * MS))),
            String::from_iter(ticks)
        );
    }
}

#[test]
fn every_way_of_writing_the_same_times_gives_the_same_steps() {
    for (column, file, second) in [
        ("time", "Bench 3\n\nTime,p\n1.5,0\n,\n1.52,1\n153e-2,0", "1.51 s"),
        ("time", "time;p\r\n1,500;0\r\n1,520;1\r\n1,530;0\r\n", "1.51 s"),
        ("t (ms)", "t (ms)\tp\n0\t0\n20\t1\n30\t0", "0.01 s"),
        ("time_10ms", "time_10ms,p\n0,0\n2,1\n3,0", "0.01 s"),
        ("t100us", "t100us,p\n0,0\n200,1\n300,0", "0.01 s"),
        ("t [0.1 s]", "t [0.1 s],p\n0,0\n0.2,1\n0.3,0", "0.01 s"),
        ("t_2_ms", "t_2_ms,p\n0,0\n20,1\n30,0", "0.01 s"),
        ("time 2 ms", "time 2 ms,p\n0,0\n20,1\n30,0", "0.01 s"),
        ("cpu2TimeMs", "cpu2TimeMs,p\n0,0\n20,1\n30,0", "0.01 s"),
        ("t2Ms", "t2Ms,p\n0,0\n20,1\n30,0", "0.01 s"),
        ("t", "t,p\n0ms,0\n20 ms,1\n0.03s,0", "0.01 s"),
        ("t", "t,p\n9:59:59.99,0\n10:00:00.01,1\n10:00:00.02,0", "10:00:00"),
        (
            "t",
            "t,p\n2026-03-01 23:59:59.99,0\n2026-03-02 00:00:00.01,1\n2026-03-02 00:00:00.02,0",
            "2026-03-02T00:00:00",
        ),
        (
            "t",
            "t,p\n2026-03-01T12:00:00Z,0\n2026-03-01T13:00:00.02+01:00,1\n2026-03-01T12:00:00.03Z,0",
            "2026-03-01T12:00:00.01Z",
        ),
    ] {
        let (values, reading) = read(&[file], "p", Some(Clock::new(column, 10 * MS))).unwrap();
        assert_eq!(
            (values.as_str(), reading.timing.unwrap().at(1).as_str(), reading.warnings),
            ("0010", second, vec![]),
            "{file}"
        );
    }
}

#[test]
fn files_at_different_rates_merge_and_their_columns_compare() {
    let (fast, slow) = (
        "t,level\n0,1\n0.01,2\n0.02,3\n0.03,4\n0.04,1\n0.09,1",
        "{\"t\":0.01,\"limit\":2.5}\n{\"t\":0.04,\"limit\":0.5}",
    );
    assert_eq!(read(&[fast, slow], "level > limit", Some(Clock::new("t", 10 * MS))).unwrap().0, "?0111111??");
    let wrong = read(&[fast, "t,limit\n0,1\n0.02,high"], "level > limit", Some(Clock::new("t", 10 * MS)));
    assert!(
        matches!(wrong, Err(ReadError::InFile { file: 1, error }) if matches!(*error, ReadError::Line { line: 3, .. }))
    );
}

#[test]
fn what_may_not_be_meant_draws_a_warning() {
    let warnings = |file, clock| read(&[file], "p", clock).unwrap().1.warnings;
    assert_eq!(
        warnings("n,stamp,p\n0,0,1\n1,0.5,1\n2,2,1", None),
        [Warning::UnevenTime { column: "stamp".into() }]
    );
    assert_eq!(
        warnings("when,p\n10:00:00,1\n10:00:01,1\n10:00:03,1", None),
        [Warning::UnevenTime { column: "when".into() }]
    );
    assert_eq!(warnings("time,p\n0.1,1\n0.2,1\n0.30000000000000004,1", None), []);
    assert_eq!(warnings("level,p\n1,1\n2,1\n9,1\n3,1", None), []);
    let clock = Some(Clock::new("t", 10 * MS));
    assert!(matches!(
        warnings("t,p\n0,0\n0.003,1\n0.004,0\n0.02,0", clock.clone())[..],
        [Warning::BetweenTicks { count: 1, .. }]
    ));
    assert_eq!(
        warnings("t,p\n0,0\n0.01,0\n0.02,0\n1.02,0", clock.clone()),
        [Warning::LongHold { time: 1000 * MS }]
    );
    assert_eq!(warnings("t,p\n0,0\n10,0", clock), [Warning::SecondsAssumed { column: "t".into() }]);
}

#[test]
fn bad_times_are_refused_with_their_line() {
    for (file, words) in [
        ("t,p\n2,0\n1,0", "backwards"),
        ("t,p\n2,0\n,0", "not a time"),
        ("t,p\n2,0\n12:30,0", "not a time"),
        ("t,p\n2,0\n12:30:00,0", "as the times above"),
    ] {
        let error = read(&[file], "p", Some(Clock::new("t", MS))).unwrap_err();
        assert!(matches!(&error, ReadError::Line { line: 3, message } if message.contains(words)), "{error}");
    }
    assert!(
        read(&["t,p\n0,0\n1e15,0"], "p", Some(Clock::new("t", MS)))
            .unwrap_err()
            .to_string()
            .contains("limit")
    );
}

#[test]
fn arithmetic_is_decimal_and_unknown_where_it_has_no_value() {
    let values = |atom| read(&["a;b;c d\n0,1;0,2;0,3\n-4;0;1\n;1;1"], atom, None).unwrap().0;
    assert_eq!(values("{a + b} = {c d}"), "10?");
    assert_eq!(values("{abs(a - b) * 2 >= max(1, -b) + 1e-3}"), "01?");
    assert_eq!(values("{a / b} < 1"), "1??");
    assert!(
        matches!(read(&["a\n1"], "{a + e > 1}", None), Err(ReadError::UnknownName { name, .. }) if name == "e")
    );
}
