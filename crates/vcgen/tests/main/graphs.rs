use certes_testkit::seeds;
use certes_vcgen::{Budget, Expr, Graph, Loop, Procedure, Program, Stmt, Value};

use crate::{assert_open, ints, line, main_of, program};

#[test]
fn a_loop_of_blocks_is_proved_by_the_invariant_at_its_head() {
    let [n, i] = ints(["n", "i"]);
    let build = |step: i64| {
        let mut graph = Graph::new();
        let entry = graph.block([Stmt::assume(n.ge(0))]);
        let (head, body) = (graph.block([]), graph.block([Stmt::assign(&i, &i + step)]));
        let done = graph.block([Stmt::assert(i.equals(&n))]);
        graph.jump(entry, head).branch(head, i.lt(&n), body, done).jump(body, head);
        graph.invariant(head, i.le(&n)).decreases(head, &n - &i);
        program(&[&n], [Stmt::declare(&i, 0), graph.into_stmt()])
    };
    assert_open(&build(1), &[]);
    assert_eq!(crate::open(&crate::prove(&build(2)))[0], "invariant-preserved refuted");
}

#[test]
fn an_irreducible_graph_is_rejected_with_a_place() {
    let [x] = ints(["x"]);
    let mut graph = Graph::new();
    let [entry, left, right] = [1, 2, 3].map(|at| graph.block([Stmt::assert(true).at(line(at))]));
    graph.branch(entry, x.gt(0), left, right).jump(left, right).jump(right, left);
    let error = Program::builder().procedure(main_of(&[&x], [graph.into_stmt()])).build().unwrap_err();
    assert!(error.to_string().contains("irreducible") && error.span() > Some(line(1)), "{error}");
}

#[test]
fn a_structured_graph_takes_the_path_that_its_edges_give() {
    const STEPS: i64 = 25;
    let mut accepted = 0;
    for mut rng in seeds(400) {
        let count = rng.usize(1..8);
        let edges: Vec<_> =
            (0..count).map(|_| (rng.u8(0..6), rng.usize(0..count), rng.usize(0..count))).collect();
        let [trace, steps] = ints(["trace", "steps"]);
        let mut graph = Graph::new();
        let visit = |at: usize| {
            let stop = Stmt::if_then(steps.equals(STEPS), [Stmt::return_now()]);
            [
                stop,
                Stmt::assign(&trace, (&trace * 8 + at as i64 + 1) % 1_000_003),
                Stmt::assign(&steps, &steps + 1),
            ]
        };
        let blocks: Vec<_> = (0..count).map(|at| graph.block(visit(at))).collect();
        for (&block, &(shape, then, otherwise)) in blocks.iter().zip(&edges).filter(|(_, edge)| edge.0 > 0) {
            let condition = if shape == 1 { Expr::from(true) } else { (&trace % 3).equals(0) };
            graph.branch(block, condition, blocks[then], blocks[otherwise]);
        }
        let body = [Stmt::assign(&trace, 0), Stmt::declare(&steps, 0), graph.into_stmt()];
        let Ok(program) =
            Program::builder().procedure(Procedure::new("main").result(&trace).body(body)).build()
        else {
            continue;
        };
        accepted += 1;

        let (mut at, mut expected) = (0, 0);
        for _ in 0..STEPS {
            expected = (expected * 8 + at as i64 + 1) % 1_000_003;
            match edges[at] {
                (0, ..) => break,
                (shape, then, otherwise) => {
                    at = if shape == 1 || expected % 3 == 0 { then } else { otherwise }
                }
            }
        }
        let end = program.run("main", &[], |_| Some(0.into()), &Budget::unlimited());
        assert_eq!(end, Ok(vec![(trace, Value::from(expected))]), "{edges:?}");
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn a_block_cannot_break_from_a_loop_of_the_graph() {
    let [i] = ints(["i"]);
    let build = |statement: Stmt, loops: bool| {
        let mut graph = Graph::new();
        let (head, next) = (graph.block([statement]), graph.block([]));
        let last = graph.block([Stmt::assign(&i, 1), Stmt::break_loop()]);
        graph.branch(head, i.lt(0), next, last).jump(next, if loops { head } else { last });
        let looping = Loop::new(true).invariant(i.equals(0)).body([graph.into_stmt()]);
        let body = [Stmt::declare(&i, 0), looping, Stmt::assert(i.equals(1))];
        Program::builder().procedure(main_of(&[], body)).build()
    };
    for jump in [Stmt::break_loop, Stmt::continue_loop] {
        let error = build(Stmt::if_then(i.equals(0), [jump()]), true).unwrap_err();
        assert!(error.to_string().contains("a block in a loop of the graph"), "{error}");
    }
    assert_open(&build(Stmt::break_loop(), false).unwrap(), &["assertion refuted"]);
    assert!(build(Loop::new(true).body([Stmt::break_loop()]), true).is_ok());
}
