//! Solvers that lack parts of SMT-LIB.

use certes_smt_bridge::*;

use crate::{Tested, int, solvers};

fn list() -> Result<Datatype, SortError> {
    Datatype::builder("List")
        .constructor("nil")
        .constructor("cons")
        .field("head", Sort::Int)
        .recursive_field("tail", "List")
        .build()
}

/// Scopes, assumptions, cores and values, over bit-vectors, which every solver has.
fn exercise(solver: &Solver) -> Tested {
    let [x, y] = ["x", "y"].map(|name| Term::var(name, Sort::bit_vec(8).unwrap()));
    let mut session = Session::new(solver);
    session.set_limits(QueryLimits::new().with_seed(3).with_resources(1_000_000));
    session.assert_tracked(&y.draft().differs(9).build()?)?;
    let needed = session.assert_tracked(&(&x + 1).equals(0).build()?)?;
    session.push();
    session.assert(&x.draft().equals(3).build()?)?;
    assert_eq!(session.check()?, Status::Unsat);
    assert!(session.core()?.tracked().contains(&needed));
    session.pop()?;
    assert_eq!(session.check_assuming(&[x.draft().equals(4).build()?])?, Status::Unsat);
    assert_eq!(session.core()?.assumptions(), [0]);
    assert_eq!(session.check()?, Status::Sat);
    assert_eq!(session.value(&x)?, Value::BitVec(BitVector::new(8, 255)?));
    Ok(())
}

#[test]
fn a_model_with_a_datatype_is_checked() -> Tested {
    let [x, y] = ["x", "y"].map(int);
    let pair =
        Datatype::builder("Pair").field("low", x.sort().clone()).field("high", x.sort().clone()).build()?;
    let pair = Term::apply(Op::Construct(pair.constructor(0).ok_or("it has one")?), [x.clone(), y.clone()])?;
    let same = Term::var("p", pair.sort().clone());
    let query =
        Query::new().assert(same.equals(&pair)?).assert(x.draft().equals(&y + 2).build()?).with_model([]);
    for solver in solvers() {
        let answer = Pool::new(solver).solve(&query, &Budget::unlimited()).answer;
        assert!(matches!(answer, Answer::Sat { checked: true, .. }), "{answer:?}");
    }
    Ok(())
}

#[test]
fn each_solver_works_with_its_profile_and_without() -> Tested {
    for solver in solvers() {
        exercise(&solver)?;
        exercise(&solver.with_profile(Profile::Standard))?;
    }
    Ok(())
}

#[test]
#[ignore = "needs `pip install bitwuzla`, in the Python that CERTES_PYTHON names"]
fn bitwuzlas_own_parser_takes_what_it_is_sent() -> Tested {
    let python = std::env::var("CERTES_PYTHON").unwrap_or("python3".to_owned());
    let solver = Solver::new(python, [concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bitwuzla-smt2.py")]);
    assert_eq!(solver.profile(), Profile::Bitwuzla);
    exercise(&solver)?;
    exercise(&solver.clone().with_profile(Profile::Standard))?;

    let byte = Term::bits(8, 7)?;
    let table = Term::apply(Op::ConstArray(byte.sort().clone()), [Term::float(0.5f32)])?
        .store(&byte, &Term::float(2f32))?;
    let unknown = Term::var("a", table.sort().clone());
    let mut session = Session::new(&solver);
    session.assert(&unknown.equals(&table)?)?;
    assert_eq!(session.check()?, Status::Sat);
    assert_eq!(session.value(&unknown.select(&byte)?)?, Value::Float(2f32.into()));
    assert_eq!(session.run().map(SolverRun::solver), Some("Bitwuzla"));
    Ok(())
}

/// The profile has datatypes and constant arrays encoded, whichever solver is behind it.
#[test]
fn the_encodings_agree_with_the_theories() -> Tested {
    let list = list()?;
    let [nil, cons] = [0, 1].map(|at| list.constructor(at).unwrap());
    let everywhere = |element: Term| Term::apply(Op::ConstArray(Sort::Int), [element]);
    let array_sort = Sort::array(Sort::Int, Sort::Int)?;
    let mut verdicts = [0; 2];
    let mut native = Session::new(&Solver::z3());
    let encoded = Pool::new(Solver::discover()?.with_profile(Profile::Yices).with_logic("ALL")?);
    let mut queries = Vec::new();
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut terms = vec![
            int("x"),
            int("y"),
            Term::int(0),
            Term::int(1),
            Term::apply(Op::Construct(nil.clone()), [])?,
        ];
        terms.extend(["a", "b"].map(|name| Term::var(name, list.sort())));
        terms.extend([
            Term::var("m", array_sort.clone()),
            everywhere(Term::int(0))?,
            everywhere(Term::int(1))?,
        ]);
        let ops = [
            Op::Construct(cons.clone()),
            Op::Field(cons.clone(), 0),
            Op::Field(cons.clone(), 1),
            Op::Is(cons.clone()),
        ];
        let ops = [&ops[..], &[Op::Select, Op::Store, Op::Eq, Op::Eq, Op::Eq, Op::Not]].concat();
        while terms.iter().filter(|term| *term.sort() == Sort::Bool).count() < 4 {
            let operands =
                Vec::from_iter((0..rng.usize(1..4)).map(|_| terms[rng.usize(..terms.len())].clone()));
            terms.extend(
                Term::apply(ops[rng.usize(..ops.len())].clone(), operands)
                    .ok()
                    .filter(|term| term.as_bool().is_none()),
            );
        }
        terms.retain(|term| *term.sort() == Sort::Bool);
        queries.push(terms.into_iter().fold(Query::new(), Query::assert));
    }
    for (query, response) in queries.iter().zip(encoded.solve_all(&queries, &Budget::unlimited())) {
        let is_sat = native.check_assuming(&Vec::from_iter(query.assertions().cloned()))? == Status::Sat;
        match response.answer {
            Answer::Sat { .. } if is_sat => verdicts[1] += 1,
            Answer::Unsat(_) if !is_sat => verdicts[0] += 1,
            other => panic!("{other:?}: {}", query.to_smtlib()?),
        }
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
    Ok(())
}
