use certes_vcgen::{Graph, Program, Stmt, Var};

use crate::{ints, program};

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
