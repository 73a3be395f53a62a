use std::sync::atomic::{AtomicUsize, Ordering};

use certes_model_check::mtl::{Context, Direction, Formula, Interval, Truth, ltl, parse};
use certes_model_check::{
    Budget, CheckError, Checker, Ctl, DeadEnds, Fairness, Model, Outcome, Property, Quantifier, Reason, Run,
    Sink, StopReason, Vacuity, Verdict,
};
use certes_testkit::{Word, context, formula, seeds};

use crate::graph::Graph;
use crate::oracle::{Sets, holds_on_all, lassos};

fn check(graph: &Graph, property: Property<usize>) -> Verdict<Run<usize, u8>> {
    Checker::new(graph.clone()).check(&property, &Budget::unlimited()).unwrap()
}

fn holds(graph: &Graph, formula: &Formula<usize>) -> bool {
    matches!(check(graph, Property::Mtl(formula.clone())), Verdict::Holds(_))
}

/// Over the atoms `a`, `b`, `c` and so on.
fn mtl(text: &str) -> Formula<usize> {
    parse(text).unwrap().map(|atom| usize::from(atom.to_string().as_bytes()[0] - b'a'))
}

fn weaken(graph: &Graph, text: &str) -> Outcome {
    let context = Context::only_candidate(mtl(text)).unwrap();
    Checker::new(graph.clone()).weaken(&context, &Budget::unlimited()).unwrap().outcome().clone()
}

fn word(graph: &Graph, run: &Run<usize, u8>) -> Word {
    let letters =
        run.steps().map(|step| step.label.unwrap_or(&0) | graph.atoms[*step.from] & !graph.step_atoms);
    Word {
        rows: letters.map(|letter| [0, 1, 2].map(|atom| (letter >> atom & 1 == 1).into())).collect(),
        loop_start: run.loop_start(),
    }
}

#[test]
fn mtl_verdicts_equal_brute_force_over_lassos() {
    let mut held = 0;
    for mut rng in seeds(4000) {
        let (graph, formula) = (Graph::random(&mut rng, 4, 0b10100), formula(&mut rng, 3));
        match check(&graph, Property::Mtl(formula.clone())) {
            Verdict::Refuted(Some(run)) => assert_eq!(word(&graph, &run).truth(&formula), Truth::False),
            Verdict::Holds(_) => {
                assert!(holds_on_all(&lassos(&graph, 6), &formula), "{formula} on {graph:?}");
                held += 1;
            }
            other => panic!("{other:?}"),
        }
    }
    assert!(held > 1000);
}

#[test]
fn a_run_to_a_refused_state_refutes_what_it_has_already_broken() {
    let (mut held, mut cut) = (0, 0);
    for mut rng in seeds(4000) {
        let (mut graph, formula) = (Graph::random(&mut rng, 5, 0b10100), formula(&mut rng, 3));
        graph.refused = vec![rng.usize(1..5), rng.usize(0..12)];
        match check(&graph, Property::Mtl(formula.clone())) {
            Verdict::Refuted(Some(run)) if run.loop_start().is_none() => {
                let shown = !holds_on_all(&lassos(&graph, run.states().len().min(8)), &formula);
                assert!(shown || run.states().len() > 8, "{formula} on {graph:?}");
                cut += 1;
            }
            Verdict::Refuted(Some(run)) => assert_eq!(word(&graph, &run).truth(&formula), Truth::False),
            Verdict::Holds(_) => {
                assert!(holds_on_all(&lassos(&graph, 6), &formula), "{formula} on {graph:?}");
                held += 1;
            }
            other => panic!("{other:?}"),
        }
    }
    assert!(held > 1000 && cut > 400, "{held} held, and {cut} were refuted by a finite run");
}

#[test]
fn a_deadline_that_only_a_refused_state_ends_is_unknown() {
    // One run is served after a step. The other has waited for four when it is refused.
    let mut graph = Graph::new(&[0, 1, 0, 0, 0], &[&[1, 2], &[1], &[3], &[4], &[1]]);
    graph.refused = vec![4];
    let reached = Interval::new(0, 4).unwrap();
    assert_eq!(weaken(&graph, "F[0,1] a"), Outcome::Unknown { reached, reason: Reason::Constraint });
    assert!(holds(&graph, &mtl("F a")));
}

#[test]
fn vacuity_and_ctl_ignore_a_run_to_a_refused_state() {
    // `a` holds only on the way to the refused state, and `b` only at the end of a longer way.
    let mut graph = Graph::new(&[0, 1, 3, 0, 0, 2], &[&[1, 3], &[2], &[2], &[4], &[5], &[5]]);
    graph.refused = vec![2];
    for text in ["G(a -> F[0,9] c)", "G[0,9](a -> F c)"] {
        let verdict = check(&graph, Property::Mtl(mtl(text)));
        assert_eq!(verdict, Verdict::Holds(Some(Vacuity::TriggerNeverFires(0))), "{text}");
    }
    assert_eq!(check(&graph, Property::Mtl(mtl("G(b -> G b)"))), Verdict::Holds(None));
    let never = |atom| (!Ctl::atom(atom)).always(Quantifier::All, Interval::ALL);
    let Verdict::Refuted(Some(run)) = check(&graph, Property::Ctl(never(1))) else { panic!() };
    assert_eq!((run.states(), run.loop_start()), (&[0, 3, 4, 5][..], Some(3)));
    assert_eq!(check(&graph, Property::Ctl(never(0).and(!never(2)))), Verdict::Refuted(None));
}

#[test]
fn refused_states_count_towards_the_memory_limit() {
    /// A chain of even numbers, each of which can also step to a huge odd one that is refused.
    struct Chain;
    impl Model for Chain {
        type State = u32;
        type Label = ();
        type Atom = usize;
        type Error = std::convert::Infallible;

        fn initial(&self, out: &mut Sink<u32>) -> Result<(), Self::Error> {
            out.push(0);
            Ok(())
        }

        fn successors(&self, &state: &u32, out: &mut Sink<((), u32)>) -> Result<(), Self::Error> {
            out.push(((), state + 1));
            out.push(((), (state + 2) % 100));
            Ok(())
        }

        fn holds(&self, _: &usize, _: &u32) -> Result<bool, Self::Error> {
            Ok(true)
        }

        fn admits(&self, _: Option<&u32>, state: &u32) -> Result<bool, Self::Error> {
            Ok(state.is_multiple_of(2))
        }

        fn heap_bytes(&self, state: &u32) -> usize {
            (*state as usize % 2) << 20
        }
    }
    let budget = Budget::unlimited().with_memory(16 << 20);
    let verdict = Checker::new(Chain).check(&Property::Mtl(mtl("G a")), &budget).unwrap();
    assert_eq!(verdict, Verdict::Unknown(StopReason::Memory(16 << 20).into()));
}

#[test]
fn counters_agree_with_unrolling() {
    for mut rng in seeds(3000) {
        let (graph, formula) = (Graph::random(&mut rng, 7, 0b10100), formula(&mut rng, 2));
        assert_eq!(
            holds(&graph, &formula),
            holds(&graph, &ltl::unroll(&formula).unwrap()),
            "{formula} on {graph:?}"
        );
    }
}

#[test]
fn weakening_equals_trying_every_bound() {
    let mut seen = std::collections::BTreeMap::new();
    for mut rng in seeds(12_000) {
        let (mut graph, context) = (Graph::random(&mut rng, 6, 0b10100), context(&mut rng, 2));
        graph.refused.push(rng.usize(1..12));
        let framed = match rng.u8(0..3) {
            0 => (context.formula().clone(), ""),
            1 => (context.formula().clone().always(Interval::ALL), "0,"),
            _ => (context.formula().clone().always(Interval::ALL).eventually(Interval::ALL), "0,0,"),
        };
        let path = format!("{}{}", framed.1, context.path());
        let context = Context::new(framed.0, &path.trim_end_matches(',').parse().unwrap()).unwrap();
        let found = Checker::new(graph.clone()).weaken(&context, &Budget::unlimited()).unwrap();
        let (written, direction) = (context.interval(), context.direction());
        // Under `<->` no interval is measured, so this asks the counters.
        let holds = |interval| holds(&graph, &context.fill(interval).iff(Formula::constant(true)));
        let is_right = match *found.outcome() {
            Outcome::Holds => holds(written),
            Outcome::Weakened(bound) => {
                holds(bound)
                    && !holds(direction.next_stronger(bound).unwrap())
                    && holds_on_all(&lassos(&graph, 6), &context.fill(bound))
            }
            Outcome::Unbounded(bound) => {
                direction == Direction::Extend && holds(bound) && !holds(written.extend(40).unwrap())
            }
            Outcome::Impossible => !holds(context.weakest()),
            Outcome::Unknown { reached, reason: Reason::Constraint } => {
                holds(reached) && !holds(direction.next_stronger(reached).unwrap())
            }
            Outcome::Unknown { .. } => false,
        };
        assert!(is_right, "{:?} for {} at {path} on {graph:?}", found.outcome(), context.formula());
        let needed = found.counterexample().map(|run| run.trace().strongest_unrefuted(&context).unwrap());
        if matches!(found.outcome(), Outcome::Weakened(_) | Outcome::Impossible) {
            assert_eq!(needed, Some(found.outcome().interval(written)));
        }
        *seen.entry((found.outcome().name(), framed.1)).or_insert(0) += 1;
    }
    assert!(seen.values().filter(|&&count| count >= 5).count() >= 13, "{seen:?}");
}

#[test]
fn ctl_equals_its_fixed_points() {
    let mut shown = 0;
    for mut rng in seeds(3000) {
        let graph = Graph::random(&mut rng, 5, 0);
        let (formula, satisfying) = Sets(&graph).random(&mut rng, 3);
        let acceptable = satisfying | !Sets(&graph).staying(!0);
        let verdict = check(&graph, Property::Ctl(formula.clone()));
        let expected = graph.initial.iter().all(|state| acceptable >> state & 1 == 1);
        assert_eq!(matches!(verdict, Verdict::Holds(_)), expected, "{formula:?} on {graph:?}");
        if let Verdict::Refuted(Some(run)) = verdict {
            assert_eq!(acceptable >> run.states()[0] & 1, 0);
            shown += 1;
        }
    }
    assert!(shown > 300);
}

#[test]
fn a_cycle_that_compassion_forbids_for_ever_does_not_make_a_late_bound_unbounded() {
    // State 1 may repeat, and is the only trigger of a response that never comes.
    let mut graph = Graph::new(&[0b001, 0b010, 0b000], &[&[1, 2], &[1, 0], &[0]]);
    graph.fairness = vec![Fairness::Compassion(1, 2)];
    assert_eq!(weaken(&graph, "F G F[0,0] a"), Outcome::Weakened(Interval::new(0, 1).unwrap()));
    assert_eq!(weaken(&graph, "G F[0,0] a"), Outcome::Unbounded(Interval::ALL));
    graph.fairness = vec![Fairness::Justice(0)];
    assert_eq!(weaken(&graph, "F G F[0,0] a"), Outcome::Unbounded(Interval::ALL));
}

#[test]
fn wide_intervals_cost_nothing() {
    let ring = Graph::new(&[1, 0, 0], &[&[1], &[2], &[0]]);
    assert!(holds(&ring, &mtl("G F[0,9000000000000] a")));
    assert_eq!(
        weaken(&ring, "G(a -> G[1,9000000000000] !a)"),
        Outcome::Weakened(Interval::new(1, 2).unwrap())
    );
    let far = Ctl::atom(0)
        .eventually(Quantifier::All, Interval::new(9_000_000_000_000, 9_000_000_000_000).unwrap());
    assert_eq!(check(&ring, Property::Ctl(far)), Verdict::Holds(None));
}

#[test]
fn invariants_and_deadlock_give_shortest_runs() {
    let graph = Graph::new(&[1, 1, 1, 0, 1], &[&[1, 2], &[2], &[3], &[4], &[]]);
    let states = |property| match check(&graph, property) {
        Verdict::Refuted(Some(run)) => run.states().to_vec(),
        other => panic!("{other:?}"),
    };
    assert_eq!(states(Property::Invariant(0)), [0, 2, 3]);
    assert_eq!(states(Property::NoDeadlock), [0, 2, 3, 4]);

    let mut checker = Checker::new(graph);
    checker.check_all(&[], &Budget::unlimited()).unwrap();
    let stats = checker.stats();
    assert_eq!(
        (stats.states, stats.depth, stats.is_complete, stats.has_dead_end),
        (5_u8.into(), 4, true, true)
    );
}

#[test]
fn vacuity_is_reported() {
    let mut graph = Graph::new(&[0b01, 0b01], &[&[1], &[]]);
    assert_eq!(
        check(&graph, Property::Mtl(mtl("G(a -> a) & G(b -> c)"))),
        Verdict::Holds(Some(Vacuity::TriggerNeverFires(1)))
    );
    let silent = Property::TriggeredInvariant { invariant: 0, trigger: 1 };
    assert_eq!(check(&graph, silent), Verdict::Holds(Some(Vacuity::TriggerNeverFires(0))));
    graph.dead_ends = DeadEnds::Ignore;
    assert_eq!(check(&graph, Property::Ctl(Ctl::constant(false))), Verdict::Holds(Some(Vacuity::NoFairRun)));
    graph.initial.clear();
    assert_eq!(check(&graph, Property::Mtl(mtl("FALSE"))), Verdict::Holds(Some(Vacuity::NoInitialState)));
}

/// Counts up for ever and fails at `fails_at`. If it `drifts`, each call takes a larger step.
struct Counter {
    fails_at: u64,
    drifts: Option<AtomicUsize>,
}

impl Model for Counter {
    type State = u64;
    type Label = ();
    type Atom = u64;
    type Error = std::fmt::Error;

    fn initial(&self, out: &mut Sink<u64>) -> Result<(), Self::Error> {
        out.push(0);
        Ok(())
    }

    fn successors(&self, &count: &u64, out: &mut Sink<((), u64)>) -> Result<(), Self::Error> {
        let drift = self.drifts.as_ref().map_or(0, |calls| calls.fetch_add(1, Ordering::Relaxed));
        out.push(((), count + 1 + drift as u64));
        if count == self.fails_at { Err(std::fmt::Error) } else { Ok(()) }
    }

    fn holds(&self, limit: &u64, count: &u64) -> Result<bool, Self::Error> {
        Ok(count < limit)
    }
}

#[test]
fn limits_and_failures_never_become_verdicts() {
    let mut endless = Checker::new(Counter { fails_at: u64::MAX, drifts: None });
    let always = Formula::atom(u64::MAX).always(Interval::ALL);
    let properties =
        [Property::Invariant(u64::MAX), Property::Mtl(always), Property::Ctl(Ctl::constant(true))];
    for (budget, reason) in [
        (Budget::unlimited().with_states(100), StopReason::States(100)),
        (Budget::unlimited().with_memory(100_000), StopReason::Memory(100_000)),
    ] {
        assert_eq!(
            endless.check_all(&properties, &budget).unwrap(),
            vec![Verdict::Unknown(Reason::Stopped(reason)); 3]
        );
        assert!(!endless.stats().is_complete);
    }
    assert!(matches!(endless.check(&Property::Invariant(9), &Budget::unlimited()), Ok(Verdict::Refuted(_))));

    let failed = Checker::new(Counter { fails_at: 2, drifts: None })
        .check(&Property::NoDeadlock, &Budget::unlimited());
    assert!(matches!(failed, Err(CheckError::Model { run, .. }) if run.states() == [0, 1, 2]));
    let mut drifting = Checker::new(Counter { fails_at: u64::MAX, drifts: Some(0.into()) });
    assert!(matches!(
        drifting.check(&Property::Invariant(9), &Budget::unlimited()),
        Err(CheckError::Replay(_))
    ));
}
