use std::time::Duration;

use certes_vcgen::{Budget, Graph, Program, QueryLimits, Report, Stmt, Type, Var};

use crate::{ints, last, pool, premises, program};

fn text_size(program: &Program) -> usize {
    program.conditions().unwrap().obligations().last().unwrap().query().to_smtlib().unwrap().len()
}

fn branches(count: i64, arm: impl Fn(&Var, i64) -> [Stmt; 2]) -> Program {
    let [x, y] = ints(["x", "y"]);
    let branch = |at: i64| {
        let [then, otherwise] = arm(&y, at);
        Stmt::if_else(x.gt(at), [then], [otherwise])
    };
    let body = Stmt::block(
        [Stmt::declare(&y, 0)].into_iter().chain((0..count).map(branch)).chain([Stmt::assert(y.ge(0))]),
    );
    program(&[&x], [body])
}

#[test]
fn ten_times_the_branches_give_at_most_twelve_times_the_text() {
    let assigning = |y: &Var, at| [Stmt::assign(y, y + at), Stmt::assign(y, y * 2)];
    let leaving = |y: &Var, _| [Stmt::return_now(), Stmt::assign(y, y + 1)];
    for [small, large] in [
        [100, 1000].map(|count| branches(count, assigning)),
        [100, 1000].map(|count| branches(count, leaving)),
    ] {
        assert!(
            text_size(&large) <= 12 * text_size(&small),
            "{} and {}",
            text_size(&small),
            text_size(&large)
        );
    }
}

#[test]
fn a_chain_of_diamonds_grows_linearly() {
    let diamonds = |count: i64| {
        let ([x, y], mut graph) = (ints(["x", "y"]), Graph::new());
        let mut top = graph.block([]);
        for at in 0..count {
            let [left, right] = [1, 2].map(|step| graph.block([Stmt::assign(&y, &y + step)]));
            let bottom = graph.block([]);
            graph.branch(top, x.gt(at), left, right).jump(left, bottom).jump(right, bottom);
            top = bottom;
        }
        program(&[&x], [Stmt::declare(&y, 0), graph.into_stmt(), Stmt::assert(y.gt(0))])
    };
    assert!(text_size(&diamonds(1000)) <= 12 * text_size(&diamonds(100)));
}

/// The work that it allows a query is far too little for the whole of these, and enough for a part.
fn prove_frugally(program: &Program) -> Report {
    let limits = QueryLimits::new().with_resources(100_000).with_time(Duration::from_secs(10));
    program.conditions().unwrap().prove(&pool().with_limits(limits), &Budget::unlimited())
}

#[test]
fn dependent_branches_are_proved_in_segments() {
    let doubling = branches(300, |y, at| [Stmt::assign(y, y + at), Stmt::assign(y, y * 2)]);
    assert!(prove_frugally(&doubling).holds());
}

#[test]
fn segments_carry_bounds_and_premises_but_nothing_false() {
    let [y, step] = ints(["y", "step"]);
    let coins = Vec::from_iter((0..60).map(|at| Var::new(format!("coin{at}"), Type::Bool)));
    let claiming = |least: i64| {
        let branch =
            |coin: &Var| Stmt::if_else(coin, [Stmt::assign(&y, &y + &step)], [Stmt::assign(&y, &y + 2)]);
        let start = [Stmt::assume(step.ge(1)), Stmt::declare(&y, 0)];
        let body = start.into_iter().chain(coins.iter().map(branch)).chain([Stmt::assert(y.ge(least))]);
        prove_frugally(&program(&Vec::from_iter(coins.iter().chain([&step])), body))
    };
    let report = claiming(60);
    assert!(report.holds());
    assert_eq!(premises(&report), ["step >= 1"]);
    assert!(!last(&claiming(61)).holds());
}

#[test]
fn a_goal_among_many_unrelated_facts_is_asked_as_a_slice() {
    let [x, y, z] = ints(["x", "y", "z"]);
    let noise = (0..500).map(|at| Stmt::assign(&y, &y * &y + at));
    let body = [Stmt::assume(x.gt(0)), Stmt::declare(&z, &x + 1)]
        .into_iter()
        .chain(noise)
        .chain([Stmt::assert(z.gt(1))]);
    let folder = tempfile::tempdir().unwrap();
    let conditions = program(&[&x], [Stmt::declare(&y, &x)].into_iter().chain(body)).conditions().unwrap();
    let report = conditions.prove(&pool().with_save_folder(folder.path()), &Budget::unlimited());
    assert!(report.holds());
    assert_eq!(premises(&report), ["x > 0"]);
    let sizes = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    assert!(sizes.max() < Some(1_000));
}
