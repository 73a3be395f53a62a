use std::time::Duration;

use certes_vcgen::smt::{HornAnswer, Status};
use certes_vcgen::{
    Budget, Expr, Graph, InferOptions, Inferred, Loop, Procedure, Program, Solver, Stmt, Type, Var,
};

use crate::{assert_open, has_quantifiers, ints, last, main_of, pool, program};

fn infer(program: &Program) -> Inferred {
    program
        .infer_with(&InferOptions::new().with_time(Duration::from_secs(300)), &pool(), &Budget::unlimited())
        .unwrap()
}

/// The clauses of each loop, after checking that they prove the program.
#[track_caller]
fn proved(program: &Program) -> Vec<Vec<String>> {
    let inferred = infer(program);
    assert_open(inferred.program(), &[]);
    inferred.loops().iter().map(|each| each.invariants.iter().map(Expr::to_string).collect()).collect()
}

fn bump(var: &Var, step: impl Into<Expr>) -> Stmt {
    Stmt::assign(var, var + step)
}

#[test]
fn only_the_clauses_that_the_proof_needs_are_kept() {
    let [i, idle] = ints(["i", "idle"]);
    let count = Loop::new(i.lt(10)).body([bump(&i, 1), bump(&idle, 2)]);
    let counting =
        program(&[], [Stmt::declare(&i, 0), Stmt::declare(&idle, 0), count, Stmt::assert(i.equals(10))]);
    assert_eq!(proved(&counting), [["i <= 10"]]);
    let inferred = infer(&counting);
    assert_eq!(inferred.loops()[0].modifies, Some(vec![i, idle]));
    assert_eq!(inferred.loops()[0].decreases.as_ref().map(Expr::to_string).as_deref(), Some("10 - i"));
}

#[test]
fn equalities_are_found_where_no_run_gets_past_the_precondition() {
    let [n, x, y] = ints(["n", "x", "y"]);
    let transfer = Loop::new(x.gt(0)).body([bump(&x, -1), bump(&y, 3)]);
    let body = [Stmt::declare(&x, &n), Stmt::declare(&y, 5), transfer, Stmt::assert(y.gt(&n * 3))];
    let rare = (&n % 1009).equals(&n % 997 + 500).and(n.gt(0));
    let clauses = proved(&Program::builder().procedure(main_of(&[&n], body).requires(rare)).build().unwrap());
    assert_eq!(clauses, [["y + 3 * x == 3 * n + 5"]]);
}

#[test]
fn polynomial_equalities_come_from_runs() {
    let [n, i, sum] = ints(["n", "i", "sum"]);
    let odds = Loop::new(i.lt(&n)).body([bump(&sum, &i * 2 + 1), bump(&i, 1)]);
    let body = [
        Stmt::declare(&i, 0),
        Stmt::declare(&sum, 0),
        odds,
        Stmt::assert(i.differs(40).or(sum.equals(1600))),
    ];
    assert_eq!(proved(&program(&[&n], body)), [["sum == i * i"]]);
}

#[test]
fn nested_and_successive_loops_get_their_own() {
    let [n, i, j, total] = ints(["n", "i", "j", "total"]);
    let inner = Loop::new(j.lt(3)).body([bump(&total, 1), bump(&j, 1)]);
    let outer = Loop::new(i.lt(&n)).body([Stmt::declare(&j, 0), inner, bump(&i, 1)]);
    let back = Loop::new(i.gt(0)).body([bump(&i, -1), bump(&total, -3)]);
    let body = [Stmt::declare(&i, 0), Stmt::declare(&total, 0), outer, back, Stmt::assert(total.equals(0))];
    let clauses = proved(&program(&[&n], body));
    assert!(clauses.len() == 3 && clauses.iter().all(|each| !each.is_empty()), "{clauses:?}");
}

#[test]
fn a_loop_that_may_not_run_needs_a_case() {
    let [n, x] = ints(["n", "x"]);
    let body = [
        Stmt::declare(&x, &n),
        Loop::new(x.gt(0)).body([bump(&x, -1)]),
        Stmt::assert(x.equals(0).or(n.lt(0))),
    ];
    assert_eq!(proved(&program(&[&n], body))[0].len(), 1);
}

#[test]
fn a_graph_and_machine_integers_are_no_obstacle() {
    let [up, down] = ["up", "down"].map(|name| Var::new(name, Type::unsigned(8)));
    let mut graph = Graph::new();
    let head = graph.block([]);
    let step = graph.block([bump(&up, 1), Stmt::assign(&down, &down - 1)]);
    let done = graph.block([Stmt::assert(up.equals(100))]);
    graph.branch(head, down.gt(0), step, done).jump(step, head);
    assert_eq!(
        proved(&program(&[], [Stmt::declare(&up, 0), Stmt::declare(&down, 100), graph.into_stmt()])).len(),
        1
    );
}

#[test]
fn a_postcondition_over_a_sequence_is_cut_at_the_counter() {
    if !has_quantifiers() {
        return;
    }
    let [i, k] = ints(["i", "k"]);
    let a = Var::new("a", Type::seq(Type::Int));
    let negate = Loop::new(i.lt(a.length())).body([Stmt::assign(a.get(&i), -a.get(&i)), bump(&i, 1)]);
    let negated = Expr::forall_in(&k, 0, a.length(), a.get(&k).equals(-a.old().get(&k)));
    let main = Procedure::new("main")
        .fixed_length_reference(&a)
        .ensures(negated)
        .body([Stmt::declare(&i, 0), negate]);
    let clauses = proved(&Program::builder().procedure(main).build().unwrap());
    assert!(clauses[0].contains(&"(forall k in i..len(a): a[k] == old(a)[k])".to_owned()), "{clauses:?}");
}

#[test]
fn a_users_candidates_are_filtered_and_written_clauses_are_not() {
    let [n, x] = ints(["n", "x"]);
    let cycling = |looping: Loop| {
        let step = Stmt::assign(&x, x.equals(7).ite(0, x.equals(0).ite(1000, 7)));
        program(
            &[&n],
            [
                Stmt::declare(&x, 0),
                looping.body([step]),
                Stmt::assert(x.differs(&n).or(n.lt(8)).or(n.gt(999))),
            ],
        )
    };
    let guess = x.equals(0).or(x.equals(7)).or(x.equals(1000));
    let guessed = cycling(Loop::new(x.differs(&n)).candidate(x.equals(0)).candidate(&guess));
    assert_eq!(proved(&guessed), [[guess.to_string()]]);
    let wrong = infer(&cycling(Loop::new(x.differs(&n)).invariant(x.lt(1000))));
    let report = crate::prove(wrong.program());
    assert!(crate::open(&report).contains(&"invariant-preserved refuted".to_owned()));
}

#[test]
fn a_failure_beyond_the_search_is_still_replayed() {
    let [n, i] = ints(["n", "i"]);
    let body = [Stmt::declare(&i, 0), Loop::new(i.lt(&n)).body([bump(&i, 1)]), Stmt::assert(i.differs(77))];
    let report = assert_open(infer(&program(&[&n], body)).program(), &["assertion refuted"]);
    assert_eq!(last(&report).to_string(), "an execution fails where n = 77, i = 77");
}

#[test]
fn a_measure_that_no_guard_states_is_synthesised() {
    let [x, y] = ints(["x", "y"]);
    let step = Stmt::if_else(x.gt(&y), [bump(&x, -2), bump(&y, 1)], [bump(&y, -1)]);
    let main = Procedure::new("main")
        .reference(&x)
        .reference(&y)
        .body([Loop::new(x.gt(0).and(y.gt(0))).body([step])]);
    let inferred = infer(&Program::builder().procedure(main).build().unwrap());
    let report = assert_open(inferred.program(), &[]);
    assert!(last(&report).proof().is_some_and(|proof| !proof.is_partial()));

    let endless = Procedure::new("main").reference(&x).body([Loop::new(x.differs(0)).body([bump(&x, -1)])]);
    assert!(infer(&Program::builder().procedure(endless).build().unwrap()).loops()[0].decreases.is_none());
}

/// No template has this invariant's coefficients.
fn skewed(slack: i64) -> Program {
    let [x, y, coin] = ints(["x", "y", "coin"]);
    let step = Stmt::if_else(coin.gt(5), [bump(&x, 3), bump(&y, 7)], [bump(&x, 1)]);
    let mix = Loop::new(coin.gt(0)).before_guard([Stmt::declare_any(&coin)]).body([step]);
    let [enters, limit] = ints(["enters", "limit"]);
    let check =
        [Stmt::declare_any(&limit), Stmt::assume(limit.ge(&x * 7 + slack)), Stmt::assert(limit.ge(&y * 3))];
    program(
        &[&enters],
        [Stmt::declare(&x, 0), Stmt::declare(&y, 0), Stmt::if_then(enters.gt(0), [mix]), Stmt::block(check)],
    )
}

#[test]
fn horn_clauses_reach_what_guesses_do_not() {
    if Solver::discover().unwrap().solves_horn() {
        let guessed = skewed(0)
            .infer_with(&InferOptions::new().with_horn(false), &pool(), &Budget::unlimited())
            .unwrap();
        assert_open(guessed.program(), &["assertion unproved"]);
        assert_eq!(proved(&skewed(0)), [["3 * y <= 7 * x"]]);
    }
}

#[test]
fn exported_clauses_have_a_solution_only_if_the_program_is_right() {
    let z3 = Solver::z3();
    let budget = Budget::unlimited().with_time(Duration::from_secs(60));
    assert_eq!(z3.solve_clauses(&skewed(-1).horn_clauses().unwrap(), &budget), Ok(HornAnswer::Refuted));
    let text = skewed(0).horn_clauses().unwrap().to_smtlib().unwrap();
    assert_eq!(z3.run_script(&text, &budget), Ok(vec![Status::Sat]));

    let [k] = ints(["k"]);
    let quantified = program(&[], [Stmt::assert(Expr::exists([&k], k.gt(0)))]);
    assert!(quantified.horn_clauses().unwrap_err().is_limitation());
}

#[test]
fn a_spent_budget_leaves_the_program_as_it_was() {
    let inferred = skewed(0).infer(&pool(), &Budget::unlimited().with_time(Duration::ZERO)).unwrap();
    assert!(inferred.loops().iter().all(|each| each.invariants.is_empty() && each.decreases.is_none()));
}
