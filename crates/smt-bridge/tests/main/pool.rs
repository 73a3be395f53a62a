use std::num::NonZeroUsize;
use std::process::Command;

use certes_smt_bridge::*;

use crate::{Tested, int, solvers};

/// A tree of queries with shared prefixes, and whether each is satisfiable.
fn tree_of_queries() -> Result<Vec<(Query, bool)>, SortError> {
    let (mut rng, x) = (fastrand::Rng::with_seed(3), int("x"));
    let mut nodes = vec![(Query::new().with_model([]), i32::MIN, i32::MAX)];
    for _ in 0..150 {
        let (query, low, high) = nodes[rng.usize(..nodes.len())].clone();
        let bound = rng.i32(-20..20);
        nodes.push(match rng.bool() {
            true => (query.assert_tracked(x.ge(&Term::int(bound))?), low.max(bound), high),
            false => (query.assert(x.le(&Term::int(bound))?), low, high.min(bound)),
        });
    }
    Ok(nodes.into_iter().map(|(query, low, high)| (query, low <= high)).collect())
}

#[test]
fn answers_are_right_and_the_same_for_any_number_of_jobs() -> Tested {
    let (queries, satisfiable): (Vec<_>, Vec<_>) = tree_of_queries()?.into_iter().unzip();
    for solver in solvers() {
        let pool = Pool::new(solver);
        let alone = pool.solve_all(&queries, &Budget::unlimited());
        for (response, &satisfiable) in alone.iter().zip(&satisfiable) {
            match &response.answer {
                Answer::Sat { checked, .. } => assert!(satisfiable && *checked),
                Answer::Unsat(core) => assert!(!satisfiable && !core.tracked().is_empty()),
                Answer::Unknown(reason) => panic!("{reason}"),
            }
        }
        assert_eq!(
            pool.solve_all(&queries, &Budget::unlimited().with_jobs(NonZeroUsize::new(3).unwrap())),
            alone
        );
    }
    Ok(())
}

#[test]
fn a_cross_check_records_both_solvers() -> Tested {
    let solvers = solvers();
    let pool = Pool::cross_check(solvers[0].clone(), solvers[solvers.len() - 1].clone());
    let f = Function::new("f", [Sort::Int], Sort::Int).apply([int("x")])?;
    let response =
        pool.solve(&Query::new().assert(f.equals(&Term::int(4))?).with_model([]), &Budget::unlimited());
    assert!(
        matches!(&response.answer, Answer::Sat { model, checked: true, .. } if model.eval(&f) == Ok(Value::Int(4.into())))
    );
    assert_eq!(response.runs.len(), 2);
    Ok(())
}

#[test]
fn saved_queries_stand_alone() -> Tested {
    let folder = tempfile::tempdir()?;
    let query = Query::new().assert_tracked(int("x").lt(&int("y"))?).assert(int("y").lt(&int("x"))?);
    let pool = Pool::new(Solver::discover()?).with_save_folder(folder.path());
    pool.solve(&query.with_name("../odd\n(assert name"), &Budget::unlimited());
    for solver in solvers() {
        let program = solver.to_string().split(' ').next().unwrap().to_owned();
        let output = Command::new(program).arg(folder.path().join("0001-odd-assert-name.smt2")).output()?;
        assert_eq!(String::from_utf8(output.stdout)?.trim(), "unsat");
    }
    Ok(())
}
