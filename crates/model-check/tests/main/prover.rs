//! What the SMT prover tells apart.

use certes_model_check::smt::Solver;
use certes_model_check::system::{Domain, Expr, InvariantVerdict, Method, Moment, Op, Prover, System, Type};
use certes_model_check::{Budget, Span};
use certes_testkit::{ATOMS, seeds};

use crate::random_system::Plain;

/// `x` and `y` count up together from 0, and `y` only while `go`. Gives `go`, and `x != top | y = top`.
fn counters(top: i64) -> (Prover, Expr, Expr) {
    let (mut system, here) = (System::new(), Span::default());
    let [x, y] = ["x", "y"].map(|name| system.state(name, Domain::All(Type::Int)).unwrap());
    let (go, terms) = (system.input("go", Domain::All(Type::Bool)).unwrap(), system.terms());
    let [zero, one, top] = [0, 1, top].map(|number| terms.integer(number));
    let [x_risen, y_risen] = [x, y].map(|counter| terms.binary(Op::Add, counter, one, here).unwrap());
    let [x_at_top, y_at_top, level] =
        [(x, top), (y, top), (x, y)].map(|(a, b)| terms.binary(Op::Eq, a, b, here).unwrap());
    let invariant = terms.binary(Op::Implies, x_at_top, y_at_top, here).unwrap();
    let y_next = terms
        .binary(Op::And, go, level, here)
        .and_then(|moves| terms.if_then_else(moves, y_risen, y))
        .unwrap();
    for (counter, next) in [(x, x_risen), (y, y_next)] {
        system
            .assign(Moment::Initially, counter, zero, here)
            .and(system.assign(Moment::Next, counter, next, here))
            .unwrap();
    }
    (Prover::new(system, Solver::discover().unwrap()).unwrap(), go, invariant)
}

#[test]
fn proved_violated_and_not_inductive() {
    let ((mut prover, go, invariant), budget) = (counters(1000), Budget::unlimited());
    let unused = prover.terms().boolean(true);
    let proof = prover.prove(invariant, &[unused, go], &budget).unwrap();
    assert!(matches!(&proof, InvariantVerdict::Holds { used, .. } if *used == [1]), "{proof:?}");

    let InvariantVerdict::Unproved { step, depth: 6, .. } =
        prover.with_effort(0).with_depth(5).prove(invariant, &[go], &budget).unwrap()
    else {
        panic!("it is not inductive")
    };
    assert_eq!(step.states()[1].get("x"), Some(&1000.into()));

    let (mut prover, _, invariant) = counters(9);
    assert!(
        matches!(prover.prove(invariant, &[], &budget).unwrap(), InvariantVerdict::Refuted(run) if run.states().len() == 10)
    );
}

#[test]
fn a_solver_that_dies_gives_no_verdict() {
    let mut system = System::new();
    let flag = system.state("flag", Domain::All(Type::Bool)).unwrap();
    let proof =
        Prover::new(system, Solver::new("false", [""; 0])).unwrap().prove(flag, &[], &Budget::unlimited());
    assert!(matches!(proof, Ok(InvariantVerdict::Unknown(_))), "{proof:?}");
}

/// Z3 4.8.12 gives such solutions on some systems.
#[test]
fn a_wrong_solution_of_horn_clauses_does_not_end_the_search() {
    use certes_model_check::system::{EngineKind, SystemChecker};
    use certes_model_check::{Property, Verdict};
    let real = Solver::discover().unwrap();
    if !real.solves_horn() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mark = folder.path().join("asked");
    // An empty model makes every state reachable. The other processes start late, so that it wins the race.
    let script = format!(
        r#"read -r first
        if [ "$first" != '(set-logic HORN)' ]; then sleep 0.3; (printf '%s\n' "$first"; cat) | {real}; exit; fi
        while read -r line; do
            case $line in '(check-sat)') echo sat;; '(get-model)') : > '{}'; echo '()';; esac
        done"#,
        mark.display()
    );
    let solver = Solver::new("sh", ["-c", &script]).with_profile(real.profile());

    let (mut system, here) = (System::new(), Span::default());
    let counters = ["x", "y"].map(|name| system.state(name, Domain::All(Type::Int)).unwrap());
    let [zero, one, top] = [0, 1, 1000].map(|number| system.terms().integer(number));
    let [x_at_top, y_at_top] = counters.map(|counter| {
        let risen = system.terms().binary(Op::Add, counter, one, here).unwrap();
        system.assign(Moment::Initially, counter, zero, here).unwrap();
        system.assign(Moment::Next, counter, risen, here).unwrap();
        system.terms().binary(Op::Eq, counter, top, here).unwrap()
    });
    let invariant = system.terms().binary(Op::Implies, x_at_top, y_at_top, here).unwrap();
    let mut checker = SystemChecker::new(system).unwrap().with_engine(EngineKind::Smt).with_solver(solver);
    let budget = Budget::unlimited().with_jobs(2.try_into().unwrap());
    assert_eq!(checker.check(&Property::Invariant(invariant), &budget).unwrap(), Verdict::Holds(None));
    assert!(mark.exists());
}

#[test]
fn a_case_that_lacks_a_result_is_no_agreement() {
    let (prover, go, invariant) = counters(3);
    assert!(prover.first_difference(&[go], &[invariant], &[vec![go]], &Budget::unlimited()).is_err());
}

/// With the bounded search cut to one step, IC3 has to do the work.
#[test]
fn ic3_alone_agrees_with_enumeration() {
    let (budget, mut by_ic3, mut deep) = (Budget::unlimited(), 0, 0);
    for mut rng in seeds(6000) {
        let plain = Plain::random(&mut rng, false);
        let mut twin = certes_model_check::Checker::new(plain.clone());
        let Ok(true) = twin.check_all(&[], &budget).map(|_| twin.stats().depth > 3) else { continue };
        for atom in 0..ATOMS {
            let expected = twin.check(&certes_model_check::Property::Invariant(atom), &budget).unwrap();
            let ((mut system, atoms), solver) = (plain.system(), Solver::discover().unwrap());
            match expected.map(|run| run.states().len()) {
                certes_model_check::Verdict::Refuted(Some(0..=2)) => {}
                _ if system.terms().value_of(atoms[atom]).is_some() => {}
                expected => match Prover::new(system, solver)
                    .unwrap()
                    .with_depth(1)
                    .prove(atoms[atom], &[], &budget)
                    .unwrap()
                {
                    InvariantVerdict::Holds { method, .. } => {
                        assert_eq!(expected, certes_model_check::Verdict::Holds(None), "{plain:?}");
                        by_ic3 += usize::from(matches!(method, Method::Ic3(_)));
                    }
                    InvariantVerdict::Refuted(run) => {
                        assert_eq!(
                            expected,
                            certes_model_check::Verdict::Refuted(Some(run.states().len())),
                            "{plain:?}"
                        );
                        deep += 1;
                    }
                    other => panic!("{other:?} {plain:?}"),
                },
            }
        }
    }
    assert!(by_ic3 > 2 && deep > 10, "{by_ic3} {deep}");
}

#[test]
fn the_first_case_that_the_solver_computes_differently_is_found() {
    use certes_model_check::system::{Domain, Op, Prover, System, Type};
    for wrong in [&[][..], &[0], &[6], &[3, 4], &[2, 6]] {
        let mut system = System::new();
        let x = system.input("x", Domain::All(Type::Int)).unwrap();
        let terms = system.terms();
        let square = terms.binary(Op::Mul, x, x, Default::default()).unwrap();
        let case =
            |n: i64| vec![terms.integer(n), terms.integer(n * n + i64::from(wrong.contains(&(n as usize))))];
        let cases = Vec::from_iter((0..7).map(case));
        let prover = Prover::new(system, certes_model_check::smt::Solver::discover().unwrap()).unwrap();
        let found =
            prover.first_difference(&[x], &[square], &cases, &certes_model_check::Budget::unlimited());
        assert_eq!(found, Ok(wrong.first().copied()));
    }
}
