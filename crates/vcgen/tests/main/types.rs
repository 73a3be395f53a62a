use certes_vcgen::{BigRational, Budget, Expr, Op, Program, Stmt, Type, Value, Var};

use crate::{assert_open, ints, last, program};

/// The solver is given the operands as unknowns, so that constant folding does not do its work.
#[test]
fn the_solver_and_the_interpreter_agree_on_every_operation_on_integers() {
    use Op::*;
    let (empty, mut checks, mut vars) = (Program::builder().build().unwrap(), Vec::new(), Vec::new());
    for (ty, samples) in [
        (Type::Int, [-7, -2, 0, 7]),
        (Type::signed(8), [-128, -1, 3, 127]),
        (Type::unsigned(8), [0, 3, 9, 255]),
    ] {
        let own = samples.map(|sample| (Var::new("v", ty.clone()), Value::from(sample)));
        checks.extend(own.iter().zip(samples).map(|((var, _), sample)| Stmt::assume(var.equals(sample))));
        let casts = [Type::Int, Type::signed(4), Type::unsigned(16)].map(Cast);
        let unary = [Neg, Not]
            .into_iter()
            .chain(casts)
            .flat_map(|op| own.iter().map(move |(a, _)| Expr::apply(op.clone(), [a.expr()])));
        let pairs = || own.iter().flat_map(|(a, _)| own.iter().map(move |(b, _)| [a.expr(), b.expr()]));
        let ops = [
            Add, Sub, Mul, Div, Rem, EuclidDiv, EuclidRem, Shl, Shr, StrictAnd, StrictOr, Xor, Lt, Le, Gt, Ge,
        ];
        for expr in
            unary.chain(ops.into_iter().flat_map(|op| pairs().map(move |pair| Expr::apply(op.clone(), pair))))
        {
            match (expr.ty(), empty.evaluate(&expr, &own, &Budget::unlimited())) {
                (Ok(ty), Ok(Value::Int(value))) => {
                    checks.push(Stmt::assert(expr.equals(Expr::number(ty.clone(), value))))
                }
                (Ok(_), Ok(Value::Bool(value))) => checks.push(Stmt::assert(expr.equals(value))),
                _ => {}
            }
        }
        vars.extend(own.map(|(var, _)| var));
    }
    assert!(checks.len() > 600, "{}", checks.len());
    assert_eq!(
        assert_open(&program(&vars.iter().collect::<Vec<_>>(), checks), &[]).contradictions().count(),
        0
    );
}

#[test]
fn division_truncates_and_machine_integers_wrap() {
    let empty = Program::builder().build().unwrap();
    let value = |expr: Expr| empty.evaluate(&expr, &[], &Budget::unlimited()).unwrap().to_string();
    assert_eq!(
        [Expr::from(-7) / 2, Expr::from(-7) % 2, Expr::apply(Op::EuclidDiv, [(-7).into(), 2.into()])]
            .map(value),
        ["-3", "-1", "-4"]
    );
    assert_eq!(value(Expr::number(Type::signed(8), 127) + 1), "-128");
}

#[test]
fn only_a_short_circuit_guards_its_right_side() {
    let (a, [x]) = (Var::new("a", Type::seq(Type::Int)), ints(["x"]));
    let evaluating = |expr: Expr| program(&[&a, &x], [Stmt::if_then(expr, [])]);
    let (filled, first) = (|| a.length().gt(0), || a.get(0).gt(0));
    for guarded in [
        filled().and(first()),
        (!filled()).or(first()),
        filled().implies(first()),
        filled().ite(first(), false),
    ] {
        assert_open(&evaluating(guarded), &[]);
    }
    assert_open(&evaluating(filled() & first()), &["index refuted"]);
    assert_open(&evaluating(filled().or(first())), &["index refuted"]);
    let i = Var::new("i", Type::Int);
    assert_open(&evaluating(Expr::forall_in(&i, 0, a.length(), a.get(&i).gt(0))), &[]);
    assert_open(&evaluating(Expr::exists_in(&i, 0, a.length() + 1, a.get(&i).gt(0))), &["index refuted"]);
}

#[test]
fn a_range_is_assumed_of_inputs_and_required_of_results() {
    let byte = Var::new("byte", Type::range(0, 255));
    assert_open(&program(&[&byte], [Stmt::assert(byte.cast(Type::Int).lt(256))]), &[]);
    let report = assert_open(&program(&[&byte], [Stmt::if_then((&byte + 1).gt(0), [])]), &["range refuted"]);
    assert_eq!(last(&report).to_string(), "an execution fails where byte = 255");
}

#[test]
fn sequences_are_equal_by_their_contents() {
    let [a, b] = ["a", "b"].map(|name| Var::new(name, Type::seq(Type::Int)));
    let empty = Expr::seq(Type::Int, [0; 0]);
    assert_open(&program(&[&a], [Stmt::assert(a.concat(empty).equals(&a))]), &[]);
    assert_open(
        &program(
            &[&a, &b],
            [Stmt::assert(a.length().equals(0).and(b.length().equals(0)).implies(a.equals(&b)))],
        ),
        &[],
    );
    assert_open(
        &program(&[&a, &b], [Stmt::assert(a.concat(&b).length().equals(a.length() + b.length()))]),
        &[],
    );
    assert_open(
        &program(&[&a, &b], [Stmt::assert(a.concat(&b).equals(b.concat(&a)))]),
        &["assertion refuted"],
    );
}

#[test]
fn a_map_must_have_the_key_that_is_read() {
    let (map, [key]) = (Var::new("map", Type::map(Type::Int, Type::Bool)), ints(["key"]));
    assert_open(&program(&[&map, &key], [Stmt::assert(map.updated(&key, true).get(&key))]), &[]);
    assert_open(
        &program(&[&map, &key], [Stmt::if_then(map.without(&key).get(&key), [])]),
        &["index refuted"],
    );
    let report = assert_open(
        &program(&[&map], [Stmt::assert(map.contains(4).implies(map.get(4)))]),
        &["assertion refuted"],
    );
    assert!(last(&report).to_string().contains("4: false"), "{}", last(&report));
}

#[test]
fn a_field_needs_its_variant() {
    let list = Type::enumeration(
        "List",
        [("Nil", vec![]), ("Cons", vec![("head", Type::Int), ("tail", Type::Itself)])],
    );
    let [given, copy] = ["given", "copy"].map(|name| Var::new(name, list.clone()));
    let edit = || {
        [
            Stmt::declare(&copy, &given),
            Stmt::assign(copy.field("head"), 5),
            Stmt::assert(copy.field("tail").equals(given.field("tail"))),
        ]
    };
    assert_open(&program(&[&given], [Stmt::if_then(given.is("Cons"), edit())]), &[]);
    let report = assert_open(&program(&[&given], edit().into_iter().take(2)), &["variant refuted"]);
    assert_eq!(last(&report).to_string(), "an execution fails where given = Nil, copy = Nil");
}

#[test]
fn reals_are_exact() {
    let x = Var::new("x", Type::Real);
    let report = assert_open(&program(&[&x], [Stmt::assert((&x * 3).differs(1))]), &["assertion refuted"]);
    assert_eq!(last(&report).to_string(), "an execution fails where x = 1/3");
    assert_open(
        &program(
            &[&x],
            [Stmt::assert(
                x.equals(BigRational::new((-1).into(), 2.into())).implies(x.cast(Type::Int).equals(-1)),
            )],
        ),
        &[],
    );
}

#[test]
fn an_abstract_type_may_have_any_name() {
    let [ours, theirs] =
        [Type::Abstract("Int".into()), Type::Int].map(|element| Var::new("a", Type::seq(element)));
    let lengths = ours.length() + theirs.length();
    assert_open(&program(&[&ours, &theirs], [Stmt::assert(lengths.ge(0))]), &[]);
}
