//! Shared bounds, holes in the past, margins, several runs and Pareto fronts, against brute force.

use certes_lasso::mtl::{Bindings, ContextError, Direction, Interval, Template, Truth};
use certes_lasso::{Outcome, Trace, TraceError, Tradeoff};
use certes_testkit::{Word, bounds, front, seeds, weakenings};

use crate::{brute_force, trace, word};

#[test]
fn shared_and_past_bounds_and_their_margins_equal_brute_force() {
    let mut moved = 0;
    for mut rng in seeds(8000) {
        let (written, word) = (bounds(&mut rng, 3, 1).remove(0), Word::any(&mut rng, 8));
        for context in [written.strongest(), written] {
            let expected = brute_force(&context, 50, |formula| word.truth(formula) != Truth::False);
            let found = match trace(&word).strongest_unrefuted(&context) {
                Err(TraceError::NoStrongestBound) => Some(weakenings(&context, 50)[1]),
                found => found.unwrap(),
            };
            assert_eq!(found, expected, "{} at {} on {word:?}", context.formula(), context.path());
            moved += usize::from(expected.is_some_and(|interval| interval != context.interval()));
        }
    }
    assert!(moved > 1000, "only {moved} cases moved a bound");
}

#[test]
fn several_runs_give_the_bound_that_covers_them_all() {
    for mut rng in seeds(2000) {
        let (context, words) = (bounds(&mut rng, 3, 1).remove(0), [(); 3].map(|()| Word::any(&mut rng, 8)));
        let expected =
            brute_force(&context, 50, |formula| words.iter().all(|word| word.truth(formula) != Truth::False));
        let (outcome, forcing) = Trace::weaken_all(&words.each_ref().map(trace), &context).unwrap();
        assert_eq!(outcome.interval(context.interval()), expected);
        let alone = |run: usize| trace(&words[run]).strongest_unrefuted(&context).unwrap();
        assert_eq!(forcing.map_or(Some(context.interval()), alone), expected);
        let holds = expected
            .is_some_and(|found| words.iter().all(|word| word.truth(&context.fill(found)) == Truth::True));
        assert_eq!(holds, !matches!(outcome, Outcome::Impossible | Outcome::Unknown { .. }));
    }
}

#[test]
fn the_front_equals_brute_force() {
    let mut traded = 0;
    // Brute force over three bounds costs 25 times as much as over two.
    let counts = std::iter::repeat_n(2, 23).chain([3]);
    for (mut rng, count) in seeds(6000).zip(counts.cycle()) {
        let (bounds, word) = (bounds(&mut rng, 3, count), Word::any(&mut rng, 8));
        let bounds = Vec::from_iter(bounds.iter().enumerate().map(|(index, bound)| {
            // Deadlines start at their strongest, so that most have to move.
            let tight = |bound: &certes_lasso::mtl::Context<usize>| {
                if bound.direction() == Direction::Extend { bound.strongest() } else { bound.clone() }
            };
            let others = bounds.iter().enumerate().filter(|(other, _)| *other != index);
            others.fold(tight(bound), |context, (_, other)| {
                context.beside(other, tight(other).interval()).unwrap()
            })
        }));
        let trace = trace(&word);
        let expected = front(&bounds, 24, |formula| trace.mark(formula).unwrap().verdict() != Truth::False);
        let found = Tradeoff::new(bounds.clone())
            .unwrap()
            .front(|context| trace.weaken(context).map(|found| (found, ())))
            .unwrap();
        assert_eq!(found.cut_short, None);
        let found = Vec::from_iter(found.points.into_iter().map(|point| point.intervals));
        assert_eq!(found, expected, "{} on {word:?}", bounds[0].formula());
        traded += usize::from(expected.len() > 1);
    }
    assert!(traded > 30, "only {traded} fronts had a choice");
}

#[test]
fn moving_one_copy_of_a_deadline_gives_a_false_impossible() {
    let template =
        Template::parse("G((!p & X p) -> X F[0,n] q) & (p -> F[0,n] q)", &Bindings::new().with("n", 1))
            .unwrap();
    let over_numbers = |context: certes_lasso::mtl::Context<_>| {
        context
            .try_map(|atom: &certes_lasso::mtl::Atom| Ok::<_, ()>(usize::from(atom.to_string() == "q")))
            .unwrap()
    };
    let (run, shared) = (trace(&word("1000100000", "0010000010", Some(9))), template.context("n").unwrap());
    let alone = certes_lasso::mtl::Context::new(template.formula().clone(), &shared.path()).unwrap();
    assert_eq!(run.weaken(&over_numbers(alone)).unwrap(), Outcome::Impossible);
    assert_eq!(run.weaken(&over_numbers(shared)).unwrap(), Outcome::Weakened(Interval::new(0, 4).unwrap()));
}

#[test]
fn names_that_cannot_be_weakened_say_why() {
    let context = |text| Template::parse(text, &Bindings::new().with("n", 2)).unwrap().context("n");
    assert!(matches!(context("G[0,n] !q & F[0,n+1] q"), Err(ContextError::Opposed(..))));
    assert!(matches!(context("F[n,n+2] q"), Err(ContextError::LowerBound(_))));
    let window = context("p U[0,9] G[0,n-1] q & G[1,n] p").unwrap();
    assert_eq!((window.interval().to_string(), window.value(window.weakest())), ("[1,2]".into(), Some(1)));
}
