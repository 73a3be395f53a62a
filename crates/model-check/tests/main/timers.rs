//! The timer engine equals the explicit one wherever it answers, and it nearly always does.

use std::collections::BTreeMap;

use certes_model_check::mtl::{Context, Formula, Interval};
use certes_model_check::system::{EngineKind, Expr, SystemChecker, SystemRun};
use certes_model_check::{
    Budget, CheckError, Ctl, Delay, Extremum, Outcome, Property, Quantifier, Vacuity, Verdict,
};
use certes_testkit::{Rng, seeds};

use crate::random_system::Plain;
use crate::random_timers::{assert_is_run, stretched, system};

/// One system under the explicit engine and the timer engine, each with its atoms.
struct Pair([(SystemChecker, Vec<Expr>); 2]);

/// How often each kind of answer came.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, usize>);

impl Tally {
    fn note(&mut self, kind: impl ToString) {
        *self.0.entry(kind.to_string()).or_default() += 1;
    }

    /// Each of the `kinds` came often, and at most so many in a hundred answers were none of them.
    fn assert_mostly(&self, kinds: &[&str], most_others: usize) {
        let all: usize = self.0.values().sum();
        let counts = Vec::from_iter(kinds.iter().map(|&kind| self.0.get(kind).copied().unwrap_or(0)));
        println!("{self:?}");
        assert!(counts.iter().all(|&count| count >= 5), "{self:?}");
        assert!((all - counts.iter().sum::<usize>()) * 100 <= most_others * all, "{self:?}");
    }
}

fn budget() -> Budget {
    Budget::unlimited().with_states(20_000)
}

impl Pair {
    fn of(make: impl Fn() -> (certes_model_check::system::System, Vec<Expr>)) -> Self {
        Self([EngineKind::Explicit, EngineKind::Timer].map(|engine| {
            let (system, atoms) = make();
            (SystemChecker::new(system).unwrap().with_engine(engine), atoms)
        }))
    }

    fn new(rng: &mut Rng) -> Self {
        let seed = rng.u64(..);
        Self::of(|| system(&mut Rng::with_seed(seed)))
    }

    /// One whose system has no fault.
    fn sound(rng: &mut Rng) -> Self {
        loop {
            let mut pair = Self::new(rng);
            if pair.0[0].0.check_all(&[], &budget()).is_ok() && pair.0[0].0.stats().states > 8_u8.into() {
                return pair;
            }
        }
    }

    /// Gives the timer engine's run, if it has one.
    fn check(
        &mut self,
        property: impl Fn(&[Expr]) -> Property<Expr>,
        tally: &mut Tally,
        case: &str,
    ) -> Option<SystemRun> {
        let [expected, found] =
            self.0.each_mut().map(|(checker, atoms)| checker.check(&property(atoms), &budget()).unwrap());
        let is_open = |verdict: &Verdict<SystemRun>| {
            matches!(
                verdict,
                Verdict::Unknown(_) | Verdict::Holds(Some(Vacuity::NotRuledOut(_) | Vacuity::RunsInDoubt(_)))
            )
        };
        if is_open(&found) {
            assert!(
                matches!(found, Verdict::Unknown(_)) || !matches!(expected, Verdict::Refuted(_)),
                "{case}"
            );
            tally.note(format!("{found:?}"));
        } else if !is_open(&expected) {
            let without_run =
                |verdict| if let Verdict::Holds(vacuity) = verdict { Some(vacuity) } else { None };
            assert_eq!(without_run(found.clone()), without_run(expected), "{case}");
            tally.note(if matches!(found, Verdict::Holds(_)) { "holds" } else { "refuted" });
        }
        if let Verdict::Refuted(run) = found { run } else { None }
    }

    fn check_and_replay(
        &mut self,
        property: impl Fn(&[Expr]) -> Property<Expr>,
        tally: &mut Tally,
        case: &str,
    ) {
        if let Some(run) = self.check(property, tally, case) {
            assert_is_run(self.0[1].0.system(), &run);
        }
    }

    fn weaken(&mut self, context: &Context<usize>, tally: &mut Tally, case: &str) {
        let [expected, found] = self.0.each_mut().map(|(checker, atoms)| {
            let context = context.try_map(|&atom| Ok::<_, ()>(atoms[atom])).unwrap();
            let weakener = certes_model_check::lasso::Weakener::new(&context).with_largest_bound(200);
            weakener.run(checker, &budget()).unwrap().outcome().clone()
        });
        match (&found, &expected) {
            (_, Outcome::Unknown { .. }) => {}
            (Outcome::Unknown { reason, .. }, _) => tally.note(format!("{}: {reason}", expected.name())),
            _ => {
                assert_eq!(found, expected, "{} at {} {case}", context.formula(), context.path());
                tally.note(found.name());
            }
        }
    }
}

#[test]
fn faults_dead_ends_and_invariants() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(500).enumerate() {
        let (mut pair, case) = (Pair::new(&mut rng), format!("seed {seed}"));
        let [(explicit, _), (timer, atoms)] = &mut pair.0;
        if let Err(CheckError::Model { .. }) = explicit.check_all(&[], &budget()) {
            match timer.check(&Property::Invariant(atoms[0]), &budget()) {
                Err(CheckError::Model { .. }) => tally.note("fault"),
                Ok(Verdict::Unknown(reason)) => tally.note(reason),
                other => panic!("{other:?} {case}"),
            }
            continue;
        }
        pair.check_and_replay(|_| Property::NoDeadlock, &mut tally, &case);
        pair.check_and_replay(|atoms| Property::Invariant(atoms[2]), &mut tally, &case);
        let implications = pair.0.each_mut().map(|(checker, atoms)| {
            let implies = certes_model_check::system::Op::Implies;
            (atoms[0], checker.terms().binary(implies, atoms[0], atoms[1], Default::default()).unwrap())
        });
        let triggered = |atoms: &[Expr]| {
            let &(trigger, invariant) =
                implications.iter().find(|(trigger, _)| *trigger == atoms[0]).unwrap();
            Property::TriggeredInvariant { invariant, trigger }
        };
        pair.check_and_replay(triggered, &mut tally, &case);
    }
    tally.assert_mostly(&["holds", "refuted", "fault"], 2);
}

#[test]
fn formulas_with_every_operator() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(200).enumerate() {
        let mut pair = Pair::sound(&mut rng);
        for depth in [1, 2, 2, 3] {
            let formula = stretched(&certes_testkit::formula(&mut rng, depth), &mut rng);
            let formula = if rng.bool() { formula.always(Interval::ALL) } else { formula };
            let property = |atoms: &[Expr]| Property::Mtl(formula.map(|&atom| atoms[atom]));
            pair.check_and_replay(property, &mut tally, &format!("{formula} seed {seed}"));
        }
    }
    tally.assert_mostly(&["holds", "refuted"], 3);
}

#[test]
fn strongest_bounds() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(200).enumerate() {
        let mut pair = Pair::sound(&mut rng);
        let lower = rng.u64(0..3);
        let holes = [
            Formula::atom(1).eventually(Interval::new(lower, lower).unwrap()),
            Formula::atom(1).always(Interval::new(lower, 40).unwrap()),
        ];
        let responses = holes.map(|hole| {
            Context::only_candidate(Formula::atom(0).implies(hole).always(Interval::ALL)).unwrap()
        });
        let others = [certes_testkit::context(&mut rng, 2), certes_testkit::bounds(&mut rng, 2, 1).remove(0)];
        for context in responses.iter().chain(&others) {
            pair.weaken(context, &mut tally, &format!("seed {seed}"));
        }
    }
    tally.assert_mostly(&["holds", "weakened", "impossible"], 3);
}

#[test]
fn delays_and_the_linear_part_of_ctl() {
    let (mut delays, mut verdicts) = (Tally::default(), Tally::default());
    for (seed, mut rng) in seeds(100).enumerate() {
        let mut pair = Pair::sound(&mut rng);
        for extremum in [Extremum::Least, Extremum::Greatest] {
            let [expected, found] = pair.0.each_mut().map(|(checker, atoms)| {
                checker.delay(extremum, &Ctl::atom(atoms[0]), &Ctl::atom(atoms[1]), &budget()).unwrap()
            });
            assert!(
                found == expected || matches!(found, Delay::Unknown(_)),
                "{found} {expected} seed {seed}"
            );
            delays.note(if let Delay::Steps(_) = found { "steps".into() } else { found.to_string() });
        }
        let interval = certes_testkit::interval(&mut rng);
        let response = |atoms: &[Expr]| {
            let soon = Ctl::atom(atoms[1]).eventually(Quantifier::All, interval);
            Property::Ctl(Ctl::atom(atoms[0]).implies(soon).always(Quantifier::All, Interval::ALL))
        };
        pair.check_and_replay(response, &mut verdicts, &format!("seed {seed}"));
        let never =
            |atoms: &[Expr]| Property::Ctl(!Ctl::atom(atoms[0]).eventually(Quantifier::Exists, interval));
        pair.check_and_replay(never, &mut verdicts, &format!("seed {seed}"));
    }
    delays.assert_mostly(&["steps", "infinity", "undefined"], 8);
    verdicts.assert_mostly(&["holds", "refuted"], 3);
}

/// These have few timers, but every operation on numbers and words.
#[test]
fn systems_of_any_kind() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(400).enumerate() {
        let plain = Plain::random(&mut rng, true);
        let mut pair = Pair::of(|| plain.system());
        let [(explicit, _), (timer, _)] = &mut pair.0;
        if explicit.check_all(&[], &budget()).is_err() {
            let found = timer.check(&Property::NoDeadlock, &budget());
            assert!(
                matches!(found, Err(CheckError::Model { .. }) | Ok(Verdict::Unknown(_))),
                "{found:?} {plain:?}"
            );
            continue;
        }
        let formula = certes_testkit::formula(&mut rng, 3);
        pair.check(|_| Property::NoDeadlock, &mut tally, &format!("seed {seed}"));
        pair.check(
            |atoms| Property::Mtl(formula.map(|&atom| atoms[atom])),
            &mut tally,
            &format!("{formula} seed {seed}"),
        );
    }
    tally.assert_mostly(&["holds", "refuted"], 3);
}
