use certes_vcgen::{Expr, Loop, Op, Procedure, Program, Stmt, Type, Var};

use crate::{assert_open, has_quantifiers, ints, last, program};

#[test]
fn a_heap_is_read_anywhere_and_aliasing_is_found() {
    let reference = Type::Abstract("Ref".into());
    let heap = Var::new("heap", Type::total_map(reference.clone(), Type::Int));
    let [p, q] = ["p", "q"].map(|name| Var::new(name, reference.clone()));
    let writes =
        [Stmt::assign(heap.get(&p), 1), Stmt::assign(heap.get(&q), 2), Stmt::assert(heap.get(&p).equals(1))];
    let swap = Procedure::new("main").reference(&heap).parameter(&p).parameter(&q).body(writes);
    let apart = Program::builder().procedure(swap.clone().requires(p.differs(&q))).build().unwrap();
    assert_eq!(assert_open(&apart, &[]).findings().len(), 1);
    assert_open(&Program::builder().procedure(swap).build().unwrap(), &["assertion refuted"]);
}

#[test]
fn total_maps_are_equal_by_their_values() {
    let [key] = ints(["key"]);
    let zeros = Expr::apply(Op::ConstMap(Type::Int), [0.into()]);
    assert_open(&program(&[&key], [Stmt::assert(zeros.updated(&key, 0).equals(&zeros))]), &[]);
    let map = Var::new("map", Type::total_map(Type::Int, Type::Int));
    let body = [Stmt::declare(&map, zeros.updated(4, 7)), Stmt::assert(map.get(&key).equals(0))];
    let report = assert_open(&program(&[&key], body), &["assertion refuted"]);
    assert_eq!(last(&report).to_string(), "an execution fails where key = 4, map = {4: 7, _: 0}");
}

#[test]
fn a_fact_about_every_key_is_used_and_replayed() {
    if !has_quantifiers() {
        return;
    }
    let [key, i] = ints(["key", "i"]);
    let heap = Var::new("heap", Type::total_map(Type::Int, Type::Int));
    let natural = Expr::forall([&key], heap.get(&key).ge(0));
    let adding = |step: i64| {
        let body = [Stmt::assign(heap.get(&i), heap.get(&i) + step), Stmt::assign(&i, &i + 1)];
        let body = [Stmt::declare(&i, 0), Loop::new(i.lt(3)).invariant(&natural).body(body)];
        Program::builder()
            .procedure(Procedure::new("main").reference(&heap).requires(&natural).body(body))
            .build()
            .unwrap()
    };
    assert_open(&adding(1), &[]);
    assert_open(&adding(-1), &["invariant-preserved refuted"]);
}

#[test]
fn a_total_map_needs_room_for_a_default() {
    let flags = Var::new("flags", Type::total_map(Type::Bool, Type::Int));
    let error = Program::builder().procedure(Procedure::new("main").parameter(&flags)).build().unwrap_err();
    assert!(error.to_string().contains("the key of TotalMap<Bool, Int> must be"), "{error}");
}
