//! Every engine for typed systems agrees with the explicit checker on a plainly evaluated twin.

use std::collections::HashMap;

use certes_model_check::lasso::Tradeoff;
use certes_model_check::mtl::{Context, Formula, Interval, Node};
use certes_model_check::system::{Domain, EngineKind, Expr, Moment, Op, System, SystemChecker, Type};
use certes_model_check::{
    Budget, CheckError, Checker, Ctl, Extremum, Outcome, Property, Quantifier, Span, Vacuity, Verdict,
};
use certes_testkit::{ATOMS, Rng, seeds};

use crate::random_system::Plain;

const ENGINES: &[EngineKind] = &[
    EngineKind::Explicit,
    #[cfg(feature = "bdd")]
    EngineKind::Bdd,
];

fn checkers(plain: &Plain) -> impl Iterator<Item = (SystemChecker, Vec<Expr>)> {
    ENGINES.iter().map(|&engine| {
        let (system, atoms) = plain.system();
        (SystemChecker::new(system).unwrap().with_engine(engine), atoms)
    })
}

/// A system that has no fault, and its twin's checker.
fn sound(rng: &mut Rng, step_atoms: bool) -> (Plain, Checker<Plain>) {
    loop {
        let plain = Plain::random(rng, step_atoms);
        let mut twin = Checker::new(plain.clone());
        if twin.check_all(&[], &Budget::unlimited()).is_ok() && twin.stats().states > 2_u8.into() {
            return (plain, twin);
        }
    }
}

/// The twin's checker does not look at runs that end.
fn on_infinite_runs<R>(verdict: Verdict<R>, checker: &SystemChecker) -> Verdict<()> {
    match verdict {
        Verdict::Holds(Some(Vacuity::BrokenByEndedRun)) if checker.stats().has_dead_end => {
            Verdict::Holds(None)
        }
        other => other.map(drop),
    }
}

/// Two copies of one random formula, over the twin's atoms and over `atoms`.
fn ctl<A: Clone>(rng: &mut Rng, depth: usize, atoms: &[A]) -> Ctl<A> {
    let quantifier = if rng.bool() { Quantifier::All } else { Quantifier::Exists };
    let interval = certes_testkit::interval(rng);
    match if depth == 0 { 0 } else { rng.u8(0..9) } {
        0 => Ctl::atom(atoms[rng.usize(0..ATOMS)].clone()),
        1 => !ctl(rng, depth - 1, atoms),
        2 => ctl(rng, depth - 1, atoms).implies(ctl(rng, depth - 1, atoms)),
        3 => ctl(rng, depth - 1, atoms).next(quantifier),
        4 | 5 => ctl(rng, depth - 1, atoms).eventually(quantifier, interval),
        6 | 7 => ctl(rng, depth - 1, atoms).always(quantifier, interval),
        _ => ctl(rng, depth - 1, atoms).until(quantifier, interval, ctl(rng, depth - 1, atoms)),
    }
}

#[test]
fn states_faults_and_invariants() {
    let (budget, mut faults) = (Budget::unlimited(), 0);
    for mut rng in seeds(1500) {
        let plain = Plain::random(&mut rng, true);
        let mut twin = Checker::new(plain.clone());
        let fault = twin.check_all(&[], &budget).err().map(|error| match error {
            CheckError::Model { run, .. } => run.states().len(),
            other => panic!("{other}"),
        });
        faults += usize::from(fault.is_some());
        for (mut checker, atoms) in checkers(&plain) {
            let found = checker.check_all(&[], &budget).err().map(|error| match error {
                CheckError::Model { run, .. } => run.states().len(),
                other => panic!("{other} in {plain:?}"),
            });
            assert_eq!(found, fault, "{checker:?} {plain:?}");
            if fault.is_some() {
                continue;
            }
            assert_eq!(checker.stats(), twin.stats(), "{checker:?} {plain:?}");
            let expected = twin.check_all(&[Property::NoDeadlock, Property::Invariant(0)], &budget).unwrap();
            let found =
                checker.check_all(&[Property::NoDeadlock, Property::Invariant(atoms[0])], &budget).unwrap();
            // Folding can turn an atom about steps into one about states.
            let compared = 1 + usize::from(
                certes_model_check::Model::is_about_steps(&plain, &0)
                    == checker.terms().is_about_steps(atoms[0]),
            );
            for (found, expected) in found.into_iter().zip(expected).take(compared) {
                assert_eq!(
                    found.map(|run| run.states().len()),
                    expected.map(|run| run.states().len()),
                    "{checker:?} {plain:?}"
                );
            }
        }
    }
    assert!(faults > 50);
}

#[test]
fn mtl_verdicts() {
    let budget = Budget::unlimited();
    for mut rng in seeds(500) {
        let (plain, mut twin) = sound(&mut rng, true);
        let formulas = [2, 3, 3, 4].map(|depth| certes_testkit::formula(&mut rng, depth));
        for (mut checker, atoms) in checkers(&plain) {
            for formula in &formulas {
                let expected = twin.check(&Property::Mtl(formula.clone()), &budget).unwrap().map(drop);
                let found = checker.check(&Property::Mtl(formula.map(|&atom| atoms[atom])), &budget);
                assert_eq!(
                    on_infinite_runs(found.unwrap(), &checker),
                    expected,
                    "{formula} {checker:?} {plain:?}"
                );
            }
        }
    }
}

#[test]
fn ctl_verdicts_and_delays() {
    let budget = Budget::unlimited();
    for mut rng in seeds(500) {
        let (plain, mut twin) = sound(&mut rng, false);
        for (mut checker, atoms) in checkers(&plain) {
            for extremum in [Extremum::Least, Extremum::Greatest] {
                let expected =
                    twin.check(&Property::Ctl(ctl(&mut rng.clone(), 3, &[0, 1, 2])), &budget).unwrap();
                let found = checker.check(&Property::Ctl(ctl(&mut rng, 3, &atoms)), &budget).unwrap();
                assert_eq!(on_infinite_runs(found, &checker), expected.map(drop), "{checker:?} {plain:?}");
                let expected = twin.delay(extremum, &Ctl::atom(0), &Ctl::atom(1), &budget).unwrap();
                let found =
                    checker.delay(extremum, &Ctl::atom(atoms[0]), &Ctl::atom(atoms[1]), &budget).unwrap();
                assert_eq!(found, expected, "{extremum:?} {checker:?} {plain:?}");
            }
        }
    }
}

#[test]
fn weakenings() {
    let (budget, mut seen) = (Budget::unlimited(), HashMap::<_, usize>::new());
    for mut rng in seeds(1200) {
        let (plain, mut twin) = sound(&mut rng, true);
        let soon = Formula::atom(0).eventually(Interval::new(0, 0).unwrap());
        // The last two are violated only if the deadline is missed again and again.
        let shapes = [
            Formula::atom(1).implies(soon.clone()).always(Interval::ALL),
            soon.clone().always(Interval::ALL).eventually(Interval::ALL),
            Formula::atom(1).and(soon).eventually(Interval::ALL),
        ];
        let contexts = shapes.map(|formula| Context::only_candidate(formula).unwrap());
        let contexts =
            [&contexts[..], &[2, 3, 3].map(|depth| certes_testkit::context(&mut rng, depth))].concat();
        for (mut checker, atoms) in checkers(&plain) {
            for context in &contexts {
                let expected = twin.weaken(context, &budget).unwrap();
                let found =
                    checker.weaken(&context.try_map(|&atom| Ok::<_, ()>(atoms[atom])).unwrap(), &budget);
                assert_eq!(
                    found.unwrap().outcome(),
                    expected.outcome(),
                    "{} at {} {checker:?} {plain:?}",
                    context.formula(),
                    context.path()
                );
                *seen.entry(expected.outcome().name()).or_default() += 1;
            }
        }
    }
    assert!(["holds", "weakened", "unbounded", "impossible"].iter().all(|name| seen[name] > 20), "{seen:?}");
}

/// A timer that reaches 40, beside 200 free bits and a counter that takes 2^60 steps to repeat.
#[cfg(feature = "bdd")]
#[test]
fn diagrams_take_over_and_weaken_what_no_engine_could_count() {
    let (mut system, here) = (System::new(), Span::default());
    let word = Type::Word { width: 60, signed: false };
    let (timer, uptime) = (
        system.state("timer", Domain::Range(0, 40)).unwrap(),
        system.state("uptime", Domain::All(word)).unwrap(),
    );
    system.state("noise", Domain::All(Type::Word { width: 200, signed: false })).unwrap();
    let terms = system.terms();
    let [zero, one, last] = [0, 1, 40].map(|number| terms.integer(number));
    let [word_zero, word_one] = [zero, one].map(|number| terms.cast(number, word).unwrap());
    let done = terms.binary(Op::Eq, timer, last, here).unwrap();
    let later = terms
        .binary(Op::Add, timer, one, here)
        .and_then(|risen| terms.if_then_else(done, zero, risen))
        .unwrap();
    let longer = terms.binary(Op::Add, uptime, word_one, here).unwrap();
    for (variable, first, next) in [(timer, zero, later), (uptime, word_zero, longer)] {
        system
            .assign(Moment::Initially, variable, first, here)
            .and(system.assign(Moment::Next, variable, next, here))
            .unwrap();
    }
    let formula = Formula::atom(done).eventually(Interval::new(0, 5).unwrap()).always(Interval::ALL);
    let mut checker =
        SystemChecker::new(system).unwrap().with_engines([EngineKind::Explicit, EngineKind::Bdd]);
    let found = checker.weaken(&Context::only_candidate(formula).unwrap(), &Budget::unlimited()).unwrap();
    assert_eq!(
        (found.outcome(), checker.engine()),
        (&Outcome::Weakened(Interval::new(0, 40).unwrap()), EngineKind::Bdd)
    );
    assert!(!checker.stats().is_complete);
    let shown = &found.counterexample().unwrap().witness().states()[0];
    assert_eq!(Vec::from_iter(shown.iter().map(|(name, _)| name)), ["timer"]);
    assert!(matches!(
        checker.check(&Property::Invariant(done), &Budget::unlimited()),
        Ok(Verdict::Refuted(Some(_)))
    ));
}

#[test]
fn shared_and_past_bounds_margins_and_fronts_equal_trying_every_bound() {
    const WIDEST: u64 = 14;
    let (budget, mut unbounded) = (Budget::unlimited(), 0);
    for (mut rng, count) in seeds(900).zip([1, 1, 2].into_iter().cycle()) {
        let (plain, mut twin) = sound(&mut rng, true);
        let mut bounds = certes_testkit::bounds(&mut rng, 3, count);
        if count == 1
            && rng.bool()
            && !bounds[0]
                .holes()
                .any(|(at, _)| matches!(at.node(), Node::Timed(operator, _) if operator.is_past()))
        {
            bounds[0] = bounds[0].strongest();
        }
        let holds = |formula: &Formula<usize>| {
            matches!(twin.check(&Property::Mtl(formula.clone()), &budget).unwrap(), Verdict::Holds(_))
        };
        let expected = certes_testkit::front(&bounds, WIDEST, holds);
        unbounded += expected.iter().flatten().filter(|interval| interval.upper().is_none()).count();
        for (mut checker, atoms) in checkers(&plain) {
            let lowered = bounds.iter().map(|bound| bound.try_map(|&atom| Ok::<_, ()>(atoms[atom])).unwrap());
            let weaken = |context: &Context<Expr>| {
                checker.weaken(context, &budget).map(|found| (found.outcome().clone(), ()))
            };
            let found = Tradeoff::new(lowered).unwrap().front(weaken).unwrap();
            assert_eq!(found.cut_short, None);
            let found = Vec::from_iter(found.points.into_iter().map(|point| point.intervals));
            if found.iter().flatten().all(|interval| interval.width().is_none_or(|width| width < WIDEST)) {
                assert_eq!(
                    found,
                    expected,
                    "{} at {} {checker:?} {plain:?}",
                    bounds[0].formula(),
                    bounds[0].path()
                );
            }
        }
    }
    assert!(unbounded > 5);
}

#[cfg(feature = "smt")]
#[test]
fn the_smt_engine_agrees_wherever_it_answers() {
    let (budget, mut seen) = (Budget::unlimited(), HashMap::<_, usize>::new());
    for mut rng in seeds(70) {
        let plain = if rng.u8(0..4) == 0 { Plain::random(&mut rng, true) } else { sound(&mut rng, true).0 };
        let ((mut system, atoms), mut twin) = (plain.system(), Checker::new(plain.clone()));
        if rng.bool() {
            // This makes every integer the solver's own, and not a bit-vector.
            system.input("spare", Domain::All(Type::Int)).unwrap();
        }
        let mut checker = SystemChecker::new(system).unwrap().with_engine(EngineKind::Smt).with_depth(24);
        if twin.check_all(&[], &budget).is_err() {
            let always = Property::Invariant(checker.terms().boolean(true));
            assert!(matches!(checker.check(&always, &budget), Err(CheckError::Model { .. })), "{plain:?}");
            continue;
        }
        for atom in (0..ATOMS)
            .filter(|atom| {
                certes_model_check::Model::is_about_steps(&plain, atom)
                    == checker.terms().is_about_steps(atoms[*atom])
            })
            .collect::<Vec<_>>()
        {
            let expected =
                twin.check(&Property::Invariant(atom), &budget).unwrap().map(|run| run.states().len());
            assert_eq!(
                checker
                    .check(&Property::Invariant(atoms[atom]), &budget)
                    .unwrap()
                    .map(|run| run.states().len()),
                expected,
                "{plain:?}"
            );
        }
        let context = certes_testkit::context(&mut rng, 2).strongest();
        let expected = twin.weaken(&context, &budget).unwrap().outcome().clone();
        let found =
            checker.weaken(&context.try_map(|&atom| Ok::<_, ()>(atoms[atom])).unwrap(), &budget).unwrap();
        // To a depth, the best that can be said of an unbounded deadline is that it needs a late bound.
        if !matches!(expected, Outcome::Unbounded(_)) {
            assert_eq!(
                found.outcome().interval(context.interval()),
                expected.interval(context.interval()),
                "{} {plain:?}",
                context.formula()
            );
        }
        assert!(
            matches!(found.outcome(), Outcome::Unknown { .. }) || *found.outcome() == expected,
            "{plain:?}"
        );
        *seen.entry(found.outcome().name()).or_default() += 1;
    }
    assert!(seen["holds"] > 5 && seen["impossible"] > 5 && seen.get("unknown") < Some(&8), "{seen:?}");
}

/// Whichever engine gives the invariant, a solver accepts it, and what is false gets none.
#[cfg(all(feature = "bdd", feature = "smt"))]
#[test]
fn each_engine_certifies_what_holds_and_nothing_else() {
    use certes_model_check::smt::{Solver, Status};
    let (budget, mut seen) = (Budget::unlimited(), HashMap::<_, usize>::new());
    let engines = [EngineKind::Bdd, EngineKind::Timer, EngineKind::Smt].into_iter().cycle();
    for (mut rng, engine) in seeds(90).zip(engines) {
        let (plain, mut twin) = sound(&mut rng, true);
        let context = certes_testkit::context(&mut rng, 2).strongest();
        let expected = twin.weaken(&context, &budget).unwrap().outcome().clone();
        let (system, atoms) = plain.system();
        let mut checker = SystemChecker::new(system).unwrap().with_engine(engine);
        let context = context.try_map(|&atom| Ok::<_, ()>(atoms[atom])).unwrap();
        let written = checker.certify(&[Property::Mtl(context.formula().clone())], &budget);
        assert!(written.is_err() || expected == Outcome::Holds, "{context:?} {plain:?}");
        let certificate = match (&expected, expected.refuted(&context)) {
            (&Outcome::Weakened(interval), Some(refuted)) => {
                checker.certify_bound(&context, interval, refuted, &budget)
            }
            _ => written,
        };
        let Ok(certificate) = certificate else { continue };
        let answers = Solver::discover().unwrap().run_script(&certificate.to_string(), &budget).unwrap();
        assert!(answers.iter().all(|answer| *answer == Status::Unsat), "{answers:?} {certificate}");
        *seen.entry(certificate.engine()).or_default() += 1;
    }
    assert!(seen.len() == 3 && seen.values().all(|&count| count > 1), "{seen:?}");
}

#[test]
fn a_trigger_that_cannot_be_evaluated_has_not_fired_in_any_engine() {
    #[cfg(feature = "smt")]
    let engines = [ENGINES, &[EngineKind::Smt]].concat();
    #[cfg(not(feature = "smt"))]
    let engines = ENGINES.to_vec();
    for (engine, highest) in engines.into_iter().flat_map(|engine| [(engine, 0), (engine, 1)]) {
        let (mut system, here) = (System::new(), Span::default());
        let divisor = system.state("divisor", Domain::Range(0, highest)).unwrap();
        let terms = system.terms();
        let (one, invariant) = (terms.integer(1), terms.boolean(true));
        let quotient = terms.binary(Op::Div, one, divisor, here).unwrap();
        let trigger = terms.binary(Op::Le, quotient, one, here).unwrap();
        let mut checker = SystemChecker::new(system).unwrap().with_engine(engine);
        let verdict =
            checker.check(&Property::TriggeredInvariant { invariant, trigger }, &Budget::unlimited());
        let vacuity = (highest == 0).then_some(certes_model_check::Vacuity::TriggerNeverFires(0));
        assert_eq!(verdict.unwrap(), Verdict::Holds(vacuity), "{engine}");
    }
}

#[test]
fn the_first_engine_of_a_list_leaves_its_proof_with_each_property_that_holds() {
    for engines in [ENGINES.to_vec(), ENGINES.iter().rev().copied().collect()] {
        let mut system = System::new();
        let n = system.state("n", Domain::Range(0, 3)).unwrap();
        let properties = [4, 3].map(|limit| {
            let limit = system.terms().integer(limit);
            Property::Invariant(system.terms().binary(Op::Lt, n, limit, Span::default()).unwrap())
        });
        let mut checker = SystemChecker::new(system).unwrap().with_engines(engines.clone());
        checker.check_all(&properties, &Budget::unlimited()).unwrap();
        let [Some(proof), None] = checker.proofs() else { panic!("{:?}", checker.proofs()) };
        assert_eq!(proof.engine, engines[0]);
        assert_eq!(proof.searched.states, 4_u8.into());
    }
}
