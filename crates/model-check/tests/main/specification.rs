//! Requirements with no model, against brute force over short lassos.

use certes_model_check::lasso::{Answer, Oracle, Trace, Weakener};
use certes_model_check::mtl::{Atom, Context, Formula, Interval, Truth, parse};
use certes_model_check::system::{
    Domain, EngineKind, Expr, Moment, Specification, System, SystemChecker, Type,
};
use certes_model_check::{
    Assuming, BestCase, Budget, Outcome, Satisfiability, Vacuity, Verdict, equivalent, implies, satisfiable,
};
use certes_testkit::{ATOMS, Rng, Word, context, formula, seeds, weakenings};

/// Brute force knows the lassos of two atoms up to this length.
const LONGEST: usize = 3;
/// No bound of a small formula needs to be wider than this to differ from a narrower one.
const WIDEST: u64 = 24;

fn short_lassos() -> Vec<Word> {
    let mut words = Vec::new();
    for length in 1..=LONGEST {
        for bits in 0..1_usize << (2 * length) {
            let row = |at: usize| {
                std::array::from_fn(|atom| Truth::from(atom < 2 && bits >> (2 * at + atom) & 1 == 1))
            };
            words.extend(
                (0..length)
                    .map(|start| Word { rows: (0..length).map(row).collect(), loop_start: Some(start) }),
            );
        }
    }
    words
}

fn small(rng: &mut Rng, depth: usize) -> Formula<usize> {
    formula(rng, depth).map(|atom| atom % 2)
}

/// Most requirements are of this shape, and a conjunction of others is seldom satisfiable for a reason in time.
fn requirement(rng: &mut Rng) -> Formula<usize> {
    if rng.bool() { small(rng, 1).implies(small(rng, 2)).always(Interval::ALL) } else { small(rng, 2) }
}

fn word_of<A: Eq + std::hash::Hash>(trace: &Trace<A>, atom: impl Fn(usize) -> A) -> Word {
    let row =
        |at: usize| std::array::from_fn(|index| (trace.value(&atom(index), at as u64) == Truth::True).into());
    Word { rows: (0..trace.length()).map(row).collect(), loop_start: trace.loop_start() }
}

fn meets(word: &Word, formula: &Formula<usize>) -> bool {
    word.truth(formula) == Truth::True
}

fn free_signals() -> (System, [Expr; ATOMS]) {
    let mut system = System::new();
    let signals =
        std::array::from_fn(|index| system.state(format!("s{index}"), Domain::All(Type::Bool)).unwrap());
    (system, signals)
}

/// The specification of some requirements in our syntax, and what lowers other formulas over their atoms.
fn written(texts: &[impl AsRef<str>]) -> (Specification, impl Fn(&str) -> Formula<Expr>) {
    let formulas = Vec::from_iter(texts.iter().map(|text| parse(text.as_ref()).unwrap()));
    let mut system = System::new();
    let mut signals = std::collections::HashMap::<Atom, Expr>::new();
    for atom in formulas.iter().flat_map(Formula::atoms) {
        signals
            .entry(atom.clone())
            .or_insert_with(|| system.state(atom.to_string(), Domain::All(Type::Bool)).unwrap());
    }
    let specification =
        Specification::new(system, formulas.iter().map(|each| each.map(|atom| signals[atom]))).unwrap();
    (specification, move |text: &str| parse(text).unwrap().map(|atom| signals[atom]))
}

#[test]
fn the_three_calls_agree_with_brute_force() {
    let (words, budget) = (short_lassos(), Budget::unlimited());
    let mut proofs = [0; 3];
    for mut rng in seeds(40) {
        let (left, right) = (requirement(&mut rng), requirement(&mut rng));
        let both = left.clone().and(right.clone());
        let as_verdict = match satisfiable(&both, &budget) {
            Satisfiability::Satisfiable(trace) => Verdict::Refuted(Some(trace)),
            Satisfiability::Unsatisfiable => Verdict::Holds(None),
            Satisfiability::Unknown(reason) => Verdict::Unknown(reason),
        };
        let answers = [
            (as_verdict, !both.clone()),
            (implies(&left, &right, &budget), left.clone().implies(right.clone())),
            (equivalent(&left, &both, &budget), left.clone().iff(both.clone())),
        ];
        for ((verdict, claim), proofs) in answers.into_iter().zip(&mut proofs) {
            match verdict {
                Verdict::Refuted(Some(trace)) => {
                    assert!(!meets(&word_of(&trace, |atom| atom), &claim), "{claim}")
                }
                Verdict::Holds(_) => {
                    assert!(words.iter().all(|word| meets(word, &claim)), "{claim}");
                    *proofs += 1;
                }
                other => panic!("{claim}: {other:?}"),
            }
        }
    }
    assert!(proofs.iter().all(|&count| count >= 3), "{proofs:?}");
}

/// The explicit engine is complete, so this also covers the runs that are too long for brute force.
#[test]
fn the_default_engines_agree_with_the_explicit_one() {
    let (system, signals) = free_signals();
    let budget = Budget::unlimited();
    let mut any_run = Specification::new(system, []).unwrap();
    let (twin, twin_signals) = free_signals();
    let mut twin = SystemChecker::new(twin).unwrap().with_engine(EngineKind::Explicit);
    let mut proofs = 0;
    for mut rng in seeds(200) {
        let claim = requirement(&mut rng).and(requirement(&mut rng)).implies(small(&mut rng, 3));
        let found = any_run.check(&claim.map(|&atom| signals[atom]), &budget).unwrap();
        let expected = Oracle::check(&mut twin, &claim.map(|&atom| twin_signals[atom]), &budget).unwrap();
        match (found, expected) {
            (Answer::Holds, Answer::Holds) => proofs += 1,
            (Answer::Refuted(_), Answer::Refuted(_)) => {}
            other => panic!("{claim}: {other:?}"),
        }
    }
    assert!(proofs > 30, "{proofs}");
}

#[test]
fn both_kinds_of_weakening_agree_with_brute_force() {
    let (words, budget) = (short_lassos(), Budget::unlimited());
    let mut moved = [0; 2];
    for mut rng in seeds(60) {
        let asked = context(&mut rng, 2).try_map(|atom| Ok::<_, ()>(atom % 2)).unwrap();
        // A requirement that bounds the same operands makes the answer a number more often.
        let near = *rng.choice(&weakenings(&asked, 5)).unwrap();
        let given = match rng.u8(0..3) {
            0 => asked.fill(near),
            1 => !asked.fill(near),
            _ => requirement(&mut rng),
        };
        let (system, signals) = free_signals();
        let mut runs = Specification::new(system, [given.map(|&atom| signals[atom])]).unwrap();
        let lowered = asked.try_map(|&atom| Ok::<_, ()>(signals[atom])).unwrap();
        let worst = Weakener::new(&lowered).run(&mut runs, &budget).unwrap();
        let best = BestCase::find(&mut runs, &lowered, &budget).unwrap();

        // The runs that were found join the short ones, so that a bound which needs a long run is confirmed too.
        let found = [worst.counterexample(), best.run()].into_iter().flatten();
        let found = Vec::from_iter(found.map(|run| word_of(run.trace(), |atom| signals[atom])));
        assert!(found.iter().all(|word| meets(word, &given)), "{given}");
        let allowed = Vec::from_iter(words.iter().chain(&found).filter(|word| meets(word, &given)));
        let intervals = weakenings(&asked, WIDEST);
        let first = |holds: &dyn Fn(&Formula<usize>) -> bool| {
            intervals.iter().copied().find(|&each| holds(&asked.fill(each)))
        };
        let on_all = first(&|formula| allowed.iter().all(|word| meets(word, formula)));
        let on_some = first(&|formula| allowed.iter().any(|word| meets(word, formula)));
        let about = format!("{given} for {} at {}", asked.formula(), asked.path());
        match worst.outcome() {
            Outcome::Unknown { reason, .. } => panic!("{about}: {reason}"),
            Outcome::Unbounded(_) => assert!(on_all.is_some(), "{about}"),
            outcome => assert_eq!(outcome.interval(asked.interval()), on_all, "{about}: {outcome:?}"),
        }
        match best.outcome() {
            Outcome::Unknown { reason, .. } => {
                assert!(reason.to_string().contains("none is the strongest"), "{about}: {reason}");
                assert!(on_some.is_some_and(|interval| interval.upper().is_some()), "{about}");
            }
            outcome => assert_eq!(outcome.interval(asked.interval()), on_some, "{about}: {outcome:?}"),
        }
        for (outcome, moved) in [worst.outcome(), best.outcome()].into_iter().zip(&mut moved) {
            *moved += usize::from(matches!(outcome, Outcome::Weakened(_)));
        }
    }
    assert!(moved.iter().all(|&count| count >= 3), "{moved:?}");
}

#[test]
fn a_review_finds_the_least_conflict_its_repairs_and_what_is_implied() {
    let texts = [
        "G(alarm -> F[0,3] stopped)",
        "G(stopped -> F[0,1] lamp)",
        "G(alarm -> G[0,5] !stopped)",
        "G(stopped -> F[0,2] lamp)",
    ];
    let (mut specification, lower) = written(&texts);
    let budget = Budget::unlimited();
    let review = specification.review(&budget).unwrap();
    assert!(matches!(review.together, Satisfiability::Satisfiable(_)));
    let conflicts = Vec::from_iter(review.triggers.iter().map(|trigger| trigger.obstacle.clone().unwrap()));
    assert_eq!(Vec::from_iter(conflicts.iter().map(Option::is_some)), [true, false, true, false]);
    assert_eq!(
        Vec::from_iter(review.implied.iter().map(|(each, by)| (*each, &by.requirements[..]))),
        [(3, &[1][..])]
    );

    let conflict = conflicts[0].as_ref().unwrap();
    assert_eq!((&conflict.grounds.requirements[..], conflict.grounds.is_minimal), (&[0, 2][..], true));
    for (requirement, upper) in [(0, 6), (2, 2)] {
        let context = Context::only_candidate(lower(texts[requirement])).unwrap();
        let repair = specification.repair(conflict, requirement, &context, &budget).unwrap();
        assert_eq!(*repair.outcome(), Outcome::Weakened(Interval::new(0, upper).unwrap()));
    }
}

#[test]
fn requirements_that_share_no_signal_still_count() {
    let budget = Budget::unlimited();
    let (mut blinking, lower) = written(&["G(a <-> X !a)", "G(b <-> X X !b)", "F[3,3] c"]);
    let Answer::Refuted(run) = blinking.check(&lower("G !c"), &budget).unwrap() else { panic!() };
    assert_eq!(run.witness().states()[0].iter().len(), 3);

    let (mut broken, lower) = written(&["F[3,3] c", "G a", "F !a"]);
    assert!(matches!(broken.check(&lower("G !c"), &budget).unwrap(), Answer::Holds));
    assert_eq!(broken.vacuity(&lower("G !c"), &budget).unwrap(), Some(Vacuity::NoFairRun));
}

#[test]
fn a_system_that_is_not_free_is_no_specification() {
    let (mut system, [first, ..]) = free_signals();
    system.constrain(Moment::Always, first).unwrap();
    assert!(Specification::new(system, []).is_err());
    let (_, [foreign, ..]) = free_signals();
    assert!(Specification::new(free_signals().0, [Formula::atom(foreign)]).is_err());
}

#[test]
fn an_assumption_restricts_any_oracle_and_one_that_no_run_meets_is_vacuous() {
    let (system, [p, q, _]) = free_signals();
    let (mut checker, budget) = (SystemChecker::new(system).unwrap(), Budget::unlimited());
    let lower = |text: &str| parse(text).unwrap().map(|atom| if atom.to_string() == "p" { p } else { q });
    let context = Context::only_candidate(lower("G(p -> F[0,1] q)")).unwrap();
    let timely = lower("G(p -> F[2,4] q)");
    let found =
        Weakener::new(&context).run(&mut Assuming::new(&mut checker, Some(&timely)), &budget).unwrap();
    assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 4).unwrap()));
    for (assumed, vacuity) in [("G p & F !p", Vacuity::NoFairRun), ("G !p", Vacuity::TriggerNeverFires(0))] {
        let found = Assuming::new(&mut checker, Some(&lower(assumed))).vacuity(context.formula(), &budget);
        assert_eq!(found.unwrap(), Some(vacuity));
    }
}

#[cfg(feature = "smt")]
mod wide {
    use super::*;

    fn weakened(texts: &[impl AsRef<str>], asked: &str) -> (Outcome, usize) {
        let (specification, lower) = written(texts);
        let context = Context::only_candidate(lower(asked)).unwrap();
        let found = Weakener::new(&context)
            .run(&mut specification.with_engine(EngineKind::Smt), &Budget::unlimited())
            .unwrap();
        (found.outcome().clone(), found.rounds().len())
    }

    /// The proof is an invariant that ignores what the assumption still owes.
    #[test]
    fn the_solver_under_an_assumption_agrees_with_the_explicit_engine() {
        let budget = Budget::unlimited();
        let mut proofs = 0;
        for mut rng in seeds(12) {
            let assumed = small(&mut rng, 2).always(Interval::ALL);
            let claim = assumed
                .clone()
                .implies(assumed.and(small(&mut rng, 1)).eventually(Interval::new(0, 2).unwrap()));
            let [by_solver, by_states] = [EngineKind::Smt, EngineKind::Explicit].map(|engine| {
                let (system, signals) = free_signals();
                let mut checker = SystemChecker::new(system).unwrap().with_engine(engine).with_depth(10);
                Oracle::check(&mut checker, &claim.map(|&atom| signals[atom]), &budget).unwrap()
            });
            if matches!(by_solver, Answer::Holds) {
                assert!(matches!(by_states, Answer::Holds), "{claim}");
                proofs += 1;
            }
        }
        assert!(proofs >= 3, "{proofs}");
    }

    #[test]
    fn a_chain_takes_two_rounds_at_any_width() {
        for width in [10, 1_000_003] {
            let links = Vec::from_iter(
                (0..20).map(|n| format!("G(s{n} -> F[{},{width}] s{})", n % 2 * width / 2, n + 1)),
            );
            let expected = Outcome::Weakened(Interval::new(0, 20 * width).unwrap());
            assert_eq!(weakened(&links, "G(s0 -> F[0,5] s20)"), (expected, 2));
        }
    }

    #[test]
    fn a_late_answer_beside_a_cycle_and_a_window_on_the_start_have_their_bounds() {
        let cycle = [
            "G(p -> F[1000,2000] q)",
            "G(q -> F[1000,3000] p)",
            "G(p -> G[1,1500] !p)",
            "G(q -> F[7000,7000] r)",
        ];
        assert_eq!(
            weakened(&cycle, "G(p -> F[0,5] r)").0,
            Outcome::Weakened(Interval::new(0, 9000).unwrap())
        );
        let late = ["G(H[0,499] !first() -> F[0,100] r)"];
        assert_eq!(weakened(&late, "F[0,5] r").0, Outcome::Weakened(Interval::new(0, 600).unwrap()));
    }

    #[test]
    fn a_chain_of_edges_has_its_bound() {
        let link = |n: u64| format!("(s{n} -> F[0,3000] s{0}) & G(rise(s{n}) -> F[0,3000] s{0})", n + 1);
        let links = Vec::from_iter((0..2).map(link));
        assert_eq!(weakened(&links, "s0 -> F[0,5] s2").0, Outcome::Weakened(Interval::new(0, 6000).unwrap()));
    }

    #[test]
    fn a_wait_with_no_deadline_is_unbounded_and_a_latch_holds_by_induction() {
        let texts = ["G(p -> F[1000,2000] q)", "G(q -> F r)", "G(r -> X r)"];
        assert_eq!(weakened(&texts, "G(p -> F[0,3] r)").0, Outcome::Unbounded(Interval::ALL));
        assert_eq!(weakened(&texts, "G(r -> G[0,500000] r)").0, Outcome::Holds);
    }

    #[test]
    fn a_window_implies_a_wider_one_and_a_slow_heartbeat_has_a_run() {
        let budget = Budget::unlimited();
        let [narrow, wide] =
            ["G(p -> F[10000,20000] q)", "G(p -> F[5000,25000] q)"].map(|text| parse(text).unwrap());
        assert!(implies(&narrow, &wide, &budget).passes());
        assert!(matches!(implies(&wide, &narrow, &budget), Verdict::Refuted(Some(_))));
        let heartbeat = parse("G F[0,100000] beat & G(beat -> G[1,50000] !beat)").unwrap();
        assert!(matches!(satisfiable(&heartbeat, &budget), Satisfiability::Satisfiable(_)));
    }
}
