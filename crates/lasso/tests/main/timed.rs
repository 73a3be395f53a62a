//! Dense time against its slow twin, and against steps.

use std::time::Duration;

use certes_lasso::mtl::{Bindings, Context, Formula, Interval, Node, Template, Truth};
use certes_lasso::{Budget, GapKind, Moment, Outcome, Record, Recorder, StopReason, TimedTrace, TraceError};
use certes_testkit::{ATOMS, Rng, Word, bounds, formula, seeds};

use crate::twin::Log;

pub(crate) fn in_time(formula: &Formula<usize>, scale: u64) -> Formula<usize> {
    formula.clone().at_tick(Duration::from_nanos(scale)).unwrap()
}

/// One hole of the future or the past, perhaps with copies.
pub(crate) fn hole(rng: &mut Rng, scale: u64) -> Context<usize> {
    let depth = rng.usize(1..=4);
    let in_steps = bounds(rng, depth, 1).remove(0);
    let mut paths = Vec::from_iter(in_steps.holes().map(|(at, _)| at.path()));
    paths.truncate(if rng.bool() { 1 } else { paths.len() });
    let context = Context::shared(in_time(in_steps.formula(), scale), &paths).unwrap();
    if rng.bool() { context.strongest() } else { context }
}

#[test]
fn stretches_equal_the_twin_at_every_position() {
    for mut rng in seeds(12_000) {
        let log = Log::random(&mut rng, 8);
        let formula = in_time(&formula(&mut rng, 3), 1);
        let trace = log.trace(1);
        let marking = trace.mark(&formula, &Budget::unlimited()).unwrap();
        for (position, value) in log.values(&formula) {
            assert_eq!(
                marking.truth(formula.root(), position),
                value,
                "{formula} at {position:?} of {log:?}"
            );
        }
        assert_eq!(marking.violation().is_some(), marking.verdict() == Truth::False);
        assert_eq!(!marking.gaps().is_empty(), marking.verdict() == Truth::Unknown, "{formula} on {log:?}");
        let mut end = Moment::at(0);
        for (stretch, value) in marking.stretches(formula.root(), end) {
            assert_eq!((stretch.start, value), (end, marking.truth(formula.root(), end)));
            end = stretch.end;
        }
        assert_eq!(end, trace.end());
    }
}

#[test]
fn weakening_equals_trying_each_bound_on_the_twin() {
    let mut weakened = 0;
    for mut rng in seeds(12_000) {
        let (log, context) = (Log::random(&mut rng, 7), hole(&mut rng, 1));
        let expected = crate::brute_force(&context, 60, |formula| log.values(formula)[0].1 != Truth::False);
        let found = log.trace(1).needed(&context, &Budget::unlimited());
        assert_eq!(found, Ok(expected), "{} at {} on {log:?}", context.formula(), context.path());
        weakened += usize::from(expected.is_some_and(|interval| interval != context.interval()));
    }
    assert!(weakened > 500, "{weakened}");
}

#[test]
fn a_weakened_bound_is_exact_to_the_nanosecond_on_long_logs() {
    let mut weakened = 0;
    for mut rng in seeds(30_000) {
        let scale = [2, 1_000, 86_400_000_000_007][rng.usize(0..3)];
        let (log, context) = (Log::random(&mut rng, 40), hole(&mut rng, scale));
        let (trace, budget) = (log.trace(scale), Budget::unlimited());
        let is_refuted = |interval| trace.verdict(&context.fill(interval), &budget) == Ok(Truth::False);
        let outcome = trace.weaken(&context, &budget).unwrap();
        let case = format!("{} at {}: {outcome:?} on {log:?}", context.formula(), context.path());
        assert!(outcome.interval(context.interval()).is_none_or(|found| !is_refuted(found)), "{case}");
        assert!(outcome.refuted(&context).is_none_or(is_refuted), "{case}");
        weakened += usize::from(matches!(outcome, Outcome::Weakened(_)));
    }
    assert!(weakened > 1_000, "{weakened}");
}

#[test]
fn a_log_on_the_grid_means_what_its_steps_do() {
    const TICK: u64 = 10_000_000;
    let has_edge = |formula: &Formula<usize>| {
        formula.subformulas().any(|at| matches!(at.node(), Node::Rise | Node::Fall))
    };
    for mut rng in seeds(20_000) {
        let word = Word { loop_start: None, ..Word::any(&mut rng, 12) };
        let in_steps = bounds(&mut rng, 3, 1).remove(0);
        // An edge lasts a step on steps, and an instant in time.
        if has_edge(in_steps.formula()) {
            continue;
        }
        // Rows that change nothing may be left out, but for those that `first()` and `last()` depend on.
        let last = word.rows.len() - 1;
        let kept = (0..=last).filter(|&row| row <= 1 || row == last || word.rows[row] != word.rows[row - 1]);
        let rows = kept.map(|row| (row as u64, word.rows[row])).collect();
        let log = Log { rows, is_event: [false; ATOMS], tick: Some(1), grants_open: rng.bool() };
        let steps = if log.grants_open { crate::trace(&word).grant_open() } else { crate::trace(&word) };
        let paths = Vec::from_iter(in_steps.holes().map(|(at, _)| at.path()));
        let context = Context::shared(in_time(in_steps.formula(), TICK), &paths).unwrap();
        let (trace, budget) = (log.trace(TICK), Budget::unlimited());
        let case = format!("{} at {paths:?} on {log:?}", in_steps.formula());
        assert_eq!(
            trace.verdict(context.formula(), &budget),
            steps.verdict(in_steps.formula(), &budget),
            "{case}"
        );
        let in_ticks = |interval: Interval| match context.direction() {
            certes_lasso::mtl::Direction::Extend => interval.upper().map(|upper| upper.div_ceil(TICK)),
            certes_lasso::mtl::Direction::Contract => interval.upper().map(|upper| upper / TICK),
        };
        let expected = steps.strongest_unrefuted(&in_steps).unwrap().map(Interval::upper);
        assert_eq!(trace.needed(&context, &budget).unwrap().map(in_ticks), expected, "{case}");
    }
}

/// Rows of a millisecond and the atoms that hold. `e` is an event.
fn trace(rows: &[(u64, &str)]) -> TimedTrace<char> {
    let mut recorder = Recorder::new();
    for &(time, holding) in rows {
        recorder.row(Duration::from_millis(time)).unwrap().event('e', holding.contains('e'));
        recorder.change('p', holding.contains('p')).change('q', holding.contains('q'));
    }
    recorder.finish().unwrap()
}

pub(crate) fn parsed(text: &str) -> Formula<char> {
    let template = Template::parse(text, &Bindings::new().in_time()).unwrap();
    template.formula().map(|atom| atom.to_string().remove(0))
}

#[test]
fn an_answer_before_its_request_at_the_same_time_does_not_count() {
    let requirement = parsed("G(p -> F[0,0] e)");
    let verdict = |rows| trace(rows).verdict(&requirement, &Budget::unlimited());
    assert_eq!(verdict(&[(0, "p"), (0, "e"), (9, "")]), Ok(Truth::True));
    assert_eq!(verdict(&[(0, "e"), (0, "p"), (0, ""), (9, "")]), Ok(Truth::False));
}

#[test]
fn blame_and_gaps_have_exact_times() {
    let trace =
        trace(&[(0, ""), (101, "p"), (150, ""), (399, "q"), (450, ""), (470, "p"), (480, ""), (500, "")]);
    let missed = parsed("G(p -> F[0,200ms] q)");
    let marking = trace.mark(&missed, &Budget::unlimited()).unwrap();
    let (culprit, position) = marking.violation().unwrap();
    assert_eq!((culprit.to_string().as_str(), position), ("F[0,0.2s] q", Moment::at(101_000_000)));
    assert_eq!(trace.row_at(position), 1);

    let open = parsed("G(p -> F[0,300ms] q)");
    let gaps = trace.mark(&open, &Budget::unlimited()).unwrap().gaps();
    let gaps = Vec::from_iter(gaps.into_iter().map(|gap| (gap.kind, gap.stretch)));
    assert_eq!(gaps, [(GapKind::OpenObligation, Moment::at(470_000_000)..Moment::at(480_000_000))]);
}

#[test]
fn steps_are_never_taken_for_times_nor_times_for_steps() {
    let in_steps = Formula::atom('p').always(Interval::new(0, 3).unwrap());
    assert_eq!(trace(&[(0, "p")]).verdict(&in_steps, &Budget::unlimited()), Err(TraceError::BoundInSteps));
    let steps = certes_lasso::Trace::log(1).unwrap().with('p', [true]).unwrap();
    assert_eq!(steps.verdict(&parsed("G[0,3ns] p"), &Budget::unlimited()), Err(TraceError::BoundInTime));
}

#[test]
fn a_spent_budget_is_no_verdict() {
    let context = Context::only_candidate(parsed("G(p -> F[0,1ms] q)")).unwrap();
    let outcome = trace(&[(0, "p"), (5, "q")]).weaken(&context, &Budget::unlimited().with_memory(10));
    assert_eq!(
        outcome,
        Ok(Outcome::Unknown { reached: context.interval(), reason: StopReason::Memory(10).into() })
    );
}
