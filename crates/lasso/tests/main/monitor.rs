//! The online monitor against offline judging.

use std::time::Duration;

use certes_lasso::mtl::{Context, Formula, Node, Subformula, Truth};
use certes_lasso::{Budget, Monitor, Record, Sample, Standing, TraceError};
use certes_testkit::{ATOMS, Rng, Word, bounds, formula, seeds};

use crate::timed::{hole, in_time, parsed};
use crate::twin::Log;

fn ns(time: u64) -> Duration {
    Duration::from_nanos(time)
}

/// `None` for the one operator that cannot be monitored.
fn monitor_for(log: &Log, formula: &Formula<usize>) -> Option<Monitor<usize>> {
    match Monitor::in_time(formula, log.tick.map(ns)) {
        Err(TraceError::NotOnline) => None,
        made => made.map(|monitor| if log.grants_open { monitor.grant_open() } else { monitor }).ok(),
    }
}

fn feed(monitor: &mut Monitor<usize>, log: &Log, row: usize) {
    let (time, values) = log.rows[row];
    let sample = |&atom: &usize| {
        if log.is_event[atom] { Sample::Event(values[atom]) } else { Sample::State(values[atom]) }
    };
    monitor.row(ns(7 + time), sample).unwrap();
}

fn prefix(log: &Log, rows: usize) -> Log {
    Log { rows: log.rows[..rows].to_vec(), ..log.clone() }
}

/// The twin's log has a step only if no atom at all is an event, and the monitor sees just those of its formula.
fn log_for(rng: &mut Rng, formula: &Formula<usize>, longest: usize) -> Log {
    let mut log = Log::random(rng, longest);
    (0..ATOMS).for_each(|atom| log.is_event[atom] &= formula.atoms().any(|&own| own == atom));
    log
}

fn offline(word: &Word, grants_open: bool, formula: &Formula<usize>) -> Truth {
    let trace = if grants_open { crate::trace(word).grant_open() } else { crate::trace(word) };
    trace.verdict(formula, &Budget::unlimited()).unwrap()
}

#[test]
fn in_time_it_equals_offline_judging_on_every_prefix_and_takes_nothing_back() {
    let mut early = 0;
    for mut rng in seeds(30_000) {
        let formula = in_time(&formula(&mut rng, 3), 1);
        let log = log_for(&mut rng, &formula, 9);
        let Some(mut monitor) = monitor_for(&log, &formula) else { continue };
        for row in 0..log.rows.len() {
            if row > 0 && log.rows[row].0 > log.rows[row - 1].0 && rng.bool() {
                monitor.pass(ns(7 + rng.u64(log.rows[row - 1].0..log.rows[row].0))).unwrap();
            }
            let given = monitor.verdict();
            feed(&mut monitor, &log, row);
            let expected = prefix(&log, row + 1).trace(1).verdict(&formula, &Budget::unlimited()).unwrap();
            assert_eq!(monitor.clone().finish(), expected, "{formula} after row {row} of {log:?}");
            assert!([Truth::Unknown, expected].contains(&given), "{formula} before row {row} of {log:?}");
            early += usize::from(given != Truth::Unknown);
        }
    }
    assert!(early > 30_000, "{early}");
}

#[test]
fn in_steps_it_equals_offline_judging_on_every_prefix() {
    for mut rng in seeds(20_000) {
        let (formula, word, grants_open) = (formula(&mut rng, 4), Word::any(&mut rng, 10), rng.u8(0..4) == 0);
        let monitor = Monitor::in_steps(&formula).unwrap();
        let mut monitor = if grants_open { monitor.grant_open() } else { monitor };
        for (index, row) in word.rows.iter().enumerate() {
            let given = monitor.verdict();
            monitor.step(|&atom| row[atom]).unwrap();
            let expected = offline(
                &Word { rows: word.rows[..=index].to_vec(), loop_start: None },
                grants_open,
                &formula,
            );
            assert_eq!(monitor.clone().finish(), expected, "{formula} after step {index} of {word:?}");
            assert!([Truth::Unknown, expected].contains(&given), "{formula} before step {index} of {word:?}");
        }
    }
}

/// What is forgotten along the way must not be missed. Each violation is told once, and lies in a real one.
#[test]
fn on_long_runs_it_tells_of_every_violation() {
    let mut told_in_all = 0;
    for mut rng in seeds(2_000) {
        let formula = in_time(&formula(&mut rng, 3), 1).always(certes_lasso::mtl::Interval::ALL);
        let log = log_for(&mut rng, &formula, 400);
        let Some(mut monitor) = monitor_for(&log, &formula) else { continue };
        let mut told = Vec::new();
        for row in 0..log.rows.len() {
            feed(&mut monitor, &log, row);
            told.extend(monitor.violations().iter().map(|violation| violation.start));
        }
        let verdict = monitor.finish();
        told.extend(monitor.violations().iter().map(|violation| violation.start));
        let trace = log.trace(1);
        assert_eq!(Ok(verdict), trace.verdict(&formula, &Budget::unlimited()), "{formula} on {log:?}");
        let lapses = trace.census(&formula, &Budget::unlimited()).unwrap().lapses;
        let has = |lapse: &certes_lasso::Lapse, time: &u64| {
            (lapse.start..=lapse.start + lapse.length).contains(time)
        };
        assert!(told.iter().all(|time| lapses.iter().any(|lapse| has(lapse, time))), "{formula} on {log:?}");
        assert!(lapses.iter().all(|lapse| told.iter().any(|time| has(lapse, time))), "{formula} on {log:?}");
        told_in_all += told.len();
    }
    assert!(told_in_all > 20_000, "{told_in_all}");
}

/// A formula with each atom once is at its best or worst where its atoms stay as they are from now on, so those
/// continuations are all that need be tried.
#[test]
fn no_earlier_verdict_is_possible() {
    let mut waited = 0;
    for mut rng in seeds(40_000) {
        let formula = formula(&mut rng, 2);
        let is_plain = |node: &Node<usize>| {
            !matches!(
                node,
                Node::Iff | Node::Rise | Node::Fall | Node::Constant(_) | Node::First | Node::Last
            )
        };
        let uses = |atom| formula.subformulas().filter(|at| *at.node() == Node::Atom(atom)).count();
        // What a step that has not come will find behind it is not worked out in advance.
        let looks_back = |node: &Node<usize>| {
            matches!(node, Node::Previous | Node::WeakPrevious)
                || matches!(node, Node::Timed(operator, _) if operator.is_past())
        };
        let looks_ahead =
            |node: &Node<usize>| !looks_back(node) && matches!(node, Node::Next | Node::Timed(..));
        let is_foreseen = |at: Subformula<'_, usize>| {
            looks_back(at.node()) && at.ancestors().iter().any(|(above, _)| looks_ahead(above.node()))
        };
        // `F G[1,inf] p` is true only because every log ends.
        let is_bounded = formula.intervals().all(|interval| interval.upper().is_some());
        if !is_bounded
            || formula.subformulas().any(|at| !is_plain(at.node()) || is_foreseen(at))
            || (0..ATOMS).any(|atom| uses(atom) > 1)
        {
            continue;
        }
        let mut word = Word { rows: Vec::new(), loop_start: None };
        let mut monitor = Monitor::in_steps(&formula).unwrap();
        while word.rows.len() < 6 && monitor.verdict() == Truth::Unknown {
            let row = [(); ATOMS].map(|()| Truth::from(rng.bool()));
            word.rows.push(row);
            monitor.step(|&atom| row[atom]).unwrap();
            let if_it_ends = offline(&word, false, &formula);
            let continued = |bits: usize| {
                let row = std::array::from_fn(|atom| Truth::from(bits >> atom & 1 == 1));
                offline(
                    &Word { rows: [word.rows.clone(), vec![row; 30]].concat(), loop_start: None },
                    false,
                    &formula,
                )
            };
            let is_certain = (0..1 << ATOMS).all(|bits| continued(bits) == if_it_ends);
            assert_eq!(
                monitor.verdict(),
                if is_certain { if_it_ends } else { Truth::Unknown },
                "{formula} on {word:?}"
            );
            waited += usize::from(!is_certain);
        }
    }
    assert!(waited > 1_000, "{waited}");
}

#[test]
fn a_deadline_is_missed_in_the_nanosecond_that_it_passes() {
    let mut monitor = Monitor::in_time(&parsed("G(p -> F[0,200ms] e)"), None).unwrap();
    monitor.row(ns(5), |&atom| Sample::Event((atom == 'p').into())).unwrap();
    monitor.pass(ns(200_000_004)).unwrap();
    assert_eq!(monitor.standing(), Standing::Pending);
    monitor.pass(ns(200_000_005)).unwrap();
    assert_eq!((monitor.standing(), monitor.violations().len()), (Standing::False, 1));
    assert_eq!(monitor.row(ns(200_000_005), |_| Sample::Event(Truth::True)), Err(TraceError::OutOfOrder));
}

#[test]
fn its_strongest_bound_is_the_offline_one() {
    let mut weakened = 0;
    for mut rng in seeds(60_000) {
        let context = hole(&mut rng, 1);
        let longest = if rng.u8(0..10) == 0 { 300 } else { 10 };
        let log = log_for(&mut rng, context.formula(), longest);
        let monitor = monitor_for(&log, context.formula()).map(|monitor| monitor.with_bound(&context));
        let Some(mut monitor) = monitor.filter(|monitor| monitor.strongest().is_some()) else { continue };
        (0..log.rows.len()).for_each(|row| feed(&mut monitor, &log, row));
        monitor.finish();
        let expected = log.trace(1).needed(&context, &Budget::unlimited()).unwrap();
        assert_eq!(
            monitor.strongest(),
            Some(expected),
            "{} at {} on {log:?}",
            context.formula(),
            context.path()
        );
        weakened += usize::from(expected.is_some_and(|interval| interval != context.interval()));
    }
    assert!(weakened > 1_000, "{weakened}");
}

#[test]
fn its_strongest_bound_in_steps_is_the_offline_one() {
    let mut weakened = 0;
    for mut rng in seeds(40_000) {
        let context = bounds(&mut rng, 3, 1).remove(0);
        let word = Word { loop_start: None, ..Word::any(&mut rng, 150) };
        let mut monitor = Monitor::in_steps(context.formula()).unwrap().with_bound(&context);
        if monitor.strongest().is_some() {
            word.rows.iter().for_each(|row| monitor.step(|&atom| row[atom]).unwrap());
            monitor.finish();
            let expected = crate::trace(&word).strongest_unrefuted(&context).unwrap();
            assert_eq!(
                monitor.strongest(),
                Some(expected),
                "{} at {} on {word:?}",
                context.formula(),
                context.path()
            );
            weakened += usize::from(expected.is_some_and(|interval| interval != context.interval()));
        }
    }
    assert!(weakened > 500, "{weakened}");
}

#[test]
fn a_steady_state_allocates_nothing() {
    for text in [
        "G(p -> F[0,20ns] q)",
        "G(p -> q S[2ns,30ns] e) & G F q",
        "G(rise(p) -> (q U e) | Y p | O H[0,3ns] q)",
    ] {
        let formula = parsed(text);
        let monitor = Monitor::in_time(&formula, None).unwrap();
        let mut monitor = Context::only_candidate(formula).iter().fold(monitor, Monitor::with_bound);
        let mut run = |times: std::ops::Range<u64>| {
            for time in times {
                let period =
                    |atom| [('p', 7), ('q', 5), ('e', 13)].into_iter().find(|pair| pair.0 == atom).unwrap().1;
                monitor.row(ns(time), |&atom| Sample::State((time % period(atom) < 2).into())).unwrap();
            }
            monitor.stretches()
        };
        run(0..100_000);
        let allocated = allocation_counter::measure(|| assert!(run(100_000..300_000) < 500, "{text}"));
        assert_eq!(allocated.count_total, 0, "{text}");
    }
}
