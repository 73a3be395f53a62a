//! A trace in stretches equals the same trace position by position, and steps that take time equal their definition.

use certes_lasso::Trace;
use certes_lasso::mtl::{Formula, Interval, Node, Temporal, Truth};
use certes_testkit::{ATOMS, Rng, Word, context, formula, interval, seeds};

use crate::trace;

/// A word whose rows repeat, and the same as a trace in stretches.
fn both(rng: &mut Rng) -> (Word, Trace<usize>) {
    let short = Word::lasso(rng, 6);
    let counts = Vec::from_iter(short.rows.iter().map(|_| [1, 1, 2, 5, 70][rng.usize(0..5)]));
    let rows = short.rows.iter().zip(&counts).flat_map(|(&row, &count)| std::iter::repeat_n(row, count));
    let rows = Vec::from_iter(rows);
    let loop_start = (rng.u8(0..4) > 0).then(|| rng.usize(0..rows.len()));
    let empty = Trace::in_stretches(rows.len() as u64, loop_start.map(|start| start as u64)).unwrap();
    let folded = (0..ATOMS).fold(empty, |trace, atom| {
        let values = short.rows.iter().map(|row| row[atom] == Truth::True);
        trace.with_stretches(atom, counts.iter().map(|&count| count as u64).zip(values)).unwrap()
    });
    (Word { rows, loop_start }, folded)
}

#[test]
fn stretches_give_the_marking_and_the_bounds_of_their_positions() {
    for mut rng in seeds(1500) {
        let (word, folded) = both(&mut rng);
        let (listed, formula) = (trace(&word), formula(&mut rng, 3));
        let [expected, found] = [&listed, &folded].map(|trace| trace.mark(&formula).unwrap());
        for at in formula.subformulas() {
            let times = 0..2 * word.rows.len() as u64;
            let unfolded =
                found.stretches(at, times.clone()).flat_map(|(times, truth)| times.map(move |_| truth));
            assert!(unfolded.eq(times.map(|time| expected.truth(at, time))), "{at} in {formula} on {word:?}");
        }
        let context = context(&mut rng, 2);
        assert_eq!(folded.weaken(&context), listed.weaken(&context), "{} on {word:?}", context.formula());
    }
}

/// Temporal operators, outermost first, over the atom 0. A binary one has the atom 1 on its left.
type Nest = [(Temporal, Interval)];

fn nested(nest: &Nest) -> Formula<usize> {
    nest.iter().rev().fold(Formula::atom(0), |inner, &(operator, interval)| {
        let left = matches!(operator, Temporal::Until | Temporal::Since).then(|| Formula::atom(1));
        Formula::apply(Node::Timed(operator, interval), left.into_iter().chain([inner])).unwrap()
    })
}

/// Its first rows, with the time at each.
struct Unrolled(Vec<(u64, [bool; 2])>);

impl Unrolled {
    /// Whatever an operator can see on these small lassos lies within so many positions.
    const HORIZON: usize = 90;

    fn holds(&self, nest: &Nest, at: usize) -> bool {
        let [(operator, interval), inner @ ..] = nest else { return self.0[at].1[0] };
        let apart = |other: usize| self.0[other].0.abs_diff(self.0[at].0);
        let seen: Vec<usize> =
            if operator.is_past() { (0..=at).rev().collect() } else { (at..at + Self::HORIZON).collect() };
        let mut window = seen.into_iter().filter(|&other| {
            apart(other) >= interval.lower() && interval.upper().is_none_or(|upper| apart(other) <= upper)
        });
        match operator {
            Temporal::Eventually | Temporal::Once => window.any(|other| self.holds(inner, other)),
            Temporal::Always | Temporal::Historically => window.all(|other| self.holds(inner, other)),
            _ => window
                .find(|&other| self.holds(inner, other) || !self.0[other].1[1])
                .is_some_and(|other| self.holds(inner, other)),
        }
    }
}

#[test]
fn intervals_count_the_durations_of_steps() {
    use Temporal::{Always, Eventually, Historically, Once, Since, Until};
    let mut stopping = 0;
    for mut rng in seeds(1500) {
        let word = Word::lasso(&mut rng, 4);
        let durations = Vec::from_iter(word.rows.iter().map(|_| [0, 0, 1, 3][rng.usize(0..4)]));
        let lap = (word.loop_start.unwrap()..word.rows.len()).cycle();
        let rows = (0..word.rows.len()).chain(lap).take(3 * Unrolled::HORIZON).scan(0, |time, row| {
            *time += durations[row];
            Some((*time - durations[row], [0, 1].map(|atom| word.rows[row][atom] == Truth::True)))
        });
        let unrolled = Unrolled(rows.collect());
        let nest = Vec::from_iter((0..rng.u8(1..=2)).map(|_| {
            ([Always, Eventually, Historically, Once, Since, Until][rng.usize(0..6)], interval(&mut rng))
        }));
        let (formula, clocked) = (nested(&nest), trace(&word).with_durations(durations.clone()).unwrap());
        let marking = clocked.mark(&formula).unwrap();
        for at in 0..10 {
            let expected = Truth::from(unrolled.holds(&nest, at));
            assert_eq!(
                marking.truth(formula.root(), at as u64),
                expected,
                "{formula} at {at} on {word:?} {durations:?}"
            );
        }
        stopping += usize::from(clocked.time_stops());
    }
    assert!(stopping > 100);
}

#[test]
fn steps_of_one_unit_are_plain_steps() {
    for mut rng in seeds(1500) {
        let word = Word::any(&mut rng, 8);
        let steps = word.rows.len() - usize::from(word.loop_start.is_none());
        let (plain, clocked) = (trace(&word), trace(&word).with_durations(vec![1; steps]).unwrap());
        let (formula, context) = (formula(&mut rng, 3), context(&mut rng, 2));
        let [expected, found] = [&plain, &clocked].map(|trace| trace.mark(&formula).unwrap().verdict());
        if word.loop_start.is_some() {
            assert_eq!(found, expected, "{formula} on {word:?}");
            assert_eq!(clocked.weaken(&context), plain.weaken(&context), "{} on {word:?}", context.formula());
        } else {
            // The steps that follow a log may take any time, so less is known.
            assert!(found == expected || found == Truth::Unknown, "{formula} on {word:?}");
        }
    }
}

#[test]
fn a_window_is_the_positions_within_its_times() {
    let trace = Trace::<usize>::lasso(4, 3).unwrap().with_durations([5, 0, 2, 0]).unwrap();
    let window =
        |operator, lower, upper, at| trace.window(operator, Interval::new(lower, upper).unwrap(), at);
    assert_eq!(window(Temporal::Eventually, 1, 6, 0), 1..3);
    assert_eq!(window(Temporal::Eventually, 0, 2, 2), 2..u64::MAX);
    assert_eq!(window(Temporal::Once, 0, 0, 1), 1..2);
    assert_eq!(window(Temporal::Once, 2, 6, 3), 1..3);
}
