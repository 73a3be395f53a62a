//! Expressions and statements without loops.

use certes_expectation::{Budget, Value};

use crate::{check, pool, prove, script};

/// The exact value, which the prover must accept as a bound from both sides.
fn value(outputs: &str, body: &str, post: &str) -> String {
    let text = |keyword, pre: &str| {
        format!("{keyword} {keyword}_p() -> ({outputs}) pre {pre} post {post} {{ {body} }}")
    };
    let value = script(&text("proc", "0"))
        .program()
        .evaluate("proc_p", &[], &Budget::unlimited())
        .unwrap()
        .to_string();
    assert!(
        prove(&(text("proc", &value) + &text("coproc", &value))).holds(),
        "{body} / {post} is not proved to be {value}"
    );
    value
}

#[test]
fn operators_have_their_precedence_and_meaning() {
    for (expression, expected) in [
        ("1 + 2 * 3", "7"),
        ("5 - 2 + 1", "4"),
        ("2 - 5 + 1", "1"),
        ("7 / 2", "3.5"),
        ("12 / 2 / 3", "2"),
        ("7 % 4 * 2", "6"),
        ("1 + 5 ⊓ 4 \\cup 2", "4"),
        ("[1 < 2 == true && !false || false]", "1"),
        ("[false ==> false ==> false]", "1"),
        ("[true <== true] + 2 * [false ← true]", "2"),
        ("0 * ∞ + (∞ - \\infty) + (5 - ∞)", "0"),
        ("∞ - 5", "∞"),
        ("(3 → 2) + (3 ← 2) + (2 ← 3) + (3 ↘ 2) + (3 ↖ 3)", "5"),
        ("(2 → 3) ⊓ (2 ↘ 2) ⊓ (2 ↖ 3) ⊓ !0 ⊓ ~1 ⊓ ?(true)", "∞"),
        ("!0.5 + ~∞ + ?false", "0"),
        ("let(x, 2, let(x, x + 1, x * x))", "9"),
        ("ite(1 > 2, 1, 1/3)", "1/3"),
        ("(sup b: Bool. [b] + 1) + inf b: Bool, c: Bool. 3 + [b != c]", "5"),
        ("1 /* a /* nested */ comment */ + // line\n 1", "2"),
    ] {
        assert_eq!(value("", "", expression), expected, "{expression}");
    }
}

#[test]
fn subtraction_stops_at_zero_by_the_type_of_its_operands() {
    assert_eq!(value("i: Int", "i = 0 - 1", "[i == 0]"), "1");
    assert_eq!(value("i: Int", "i = 0; i = i - 7", "[i % 3 == 2 && i / 2 + 3.5 == 0]"), "1");
}

#[test]
fn distributions_have_their_weights() {
    assert_eq!(value("b: Bool", "b = ber(1, 2)", "[b]"), "1/3");
    assert_eq!(value("x: UInt", "x = unif(2, 5)", "x * x"), "13.5");
    assert_eq!(value("x: UInt", "x = binom(3, 1, 2)", "[x == 2]"), "2/9");
    assert_eq!(value("x: Real", "x = hyper(10, 4, 3)", "[x == 1]"), "0.5");
    assert_eq!(value("x: UInt", "x = hyper(5, 4, 3)", "[x < 2]"), "0");
}

#[test]
fn statements_transform_what_follows() {
    for (body, expected) in [
        ("assert 1", "1"),
        ("coassert 3", "3"),
        ("assume 3", "2"),
        ("assume 2", "∞"),
        ("coassume 1", "2"),
        ("coassume 2", "0"),
        ("compare 3", "0"),
        ("cocompare 1", "∞"),
        ("validate", "0"),
        ("covalidate", "∞"),
        ("tick 1; reward 2; weigh 0.5; label here", "4"),
        ("if ⊓ { tick 1 } else {} if \\cup { tick 4 } else {}", "6"),
        ("if + { tick 1 } else {} if \\oplus {} else { weigh 0 }", "5"),
        ("var b: Bool = flip(0.5); var c: Bool; havoc c; tick [b == c]", "2"),
        ("var b: Bool = flip(0.5); var c: Bool; cohavoc c; tick [b == c]", "3"),
        ("var x: UInt = 1 { var x: UInt = x + 1; tick x } tick x", "5"),
        ("var invariant: UInt = 1; @slice_verify @success_msg(\"m\") tick invariant", "3"),
    ] {
        assert_eq!(value("", body, "2"), expected, "{body}");
    }
}

#[test]
fn choices_over_infinitely_many_values() {
    check(
        "holds: proc p() -> (x: UInt) pre 1 post x + 1 { havoc x }
        false: proc p() -> (x: UInt) pre 1.1 post x + 1 { havoc x }
        false: coproc p() -> (x: UInt) pre 1000 post x { cohavoc x }
        holds: proc p() -> (x: UInt) pre 7 post x { cohavoc x }
        holds: coproc p() -> (x: UInt) pre 1 post x + 1 { havoc x }
        holds: proc p() -> (b: Bool) pre 0.5 post [b] { var c: Bool; b = flip(0.5); b = b == c }
        false: proc p() -> (b: Bool) pre 0.5 post [b] { var c: Bool; b = flip(0.5); havoc c; b = b == c }
        false: proc p() -> (x: UInt, y: UInt) post ?(x == y) { y = x; havoc x }",
    );
    // The infimum is 0, though no value attains it. Taking a value near it would give ∞ in both.
    for body in ["weigh ∞; havoc x", "covalidate; havoc x"] {
        let report = prove(&format!("proc p() -> (x: UReal) pre 1 post ite(x == 0, 1, x) {{ {body} }}"));
        assert!(!report.holds(), "{body}");
    }
}

#[test]
fn how_near_a_limit_a_value_must_be_can_depend_on_an_outer_choice() {
    for program in [
        "proc p() -> () post ?(exists y: UInt. (sup x: UInt. x) <= y) {}",
        "proc p() -> () post ?(exists y: UReal. y > 0 && y <= (inf x: UReal. ite(x > 0, x, 1))) {}",
        "coproc p() -> (x: UInt, y: UInt) pre 0 post x { havoc y; cocompare y; cohavoc x }",
        "coproc p() -> (x: UInt, y: UInt) pre 0 post x { havoc y; coassume y; cohavoc x }",
    ] {
        // The claims are false, and a solver may spend all its time on saying so.
        let budget = Budget::unlimited().with_time(std::time::Duration::from_millis(300));
        assert!(!script(program).program().prove(pool(), &budget).holds(), "{program}");
    }
    check("holds: proc p() -> () post ?(exists y: UInt. y <= (inf x: UInt. x + y)) {}");
}

#[test]
fn calls_use_contracts() {
    let coin = "proc coin() -> (b: Bool) pre 0.5 post [b] { b = flip(0.5) }";
    check(&format!(
        "holds: {coin} proc p() -> (c: Bool) pre 0.5 post [c] {{ c = coin() }}
        bound fails: {coin} proc p() -> (c: Bool) pre 0.5 post [!c] {{ c = coin() }}
        holds: proc p() -> (a: UInt, b: UInt) post ?(a == 2 && b == 1) {{ a = 1; b = 2; a, b = swap(a, b) }} \
            proc swap(x: UInt, y: UInt) -> (u: UInt, v: UInt) post ?(u == y && v == x) {{ u = y; v = x }}
        bound fails: proc lossy() -> () {{ var b: Bool = flip(0.5); assert ?(b) }} proc p() -> () pre 1 post 1 {{ lossy() }}
        false: proc wrong() -> () post 0 {{}} proc p() -> () post 0 {{ wrong() }}
        unsound: proc p() -> () {{ negate; negate }}"
    ));
}

#[test]
fn a_counterexample_has_the_state_the_sides_and_the_blame() {
    let text =
        "proc p(n: UInt) -> () pre 1 {\n assert ?(n < 9)\n @error_msg(\"not three\") assert ?(n != 3)\n}";
    let report = prove(&text.replace("pre 1", "pre [n < 9]"));
    let found = report.verdict("p").unwrap().counterexample().unwrap();
    assert_eq!(found.to_string(), "the bound (1) is above the body (0) where n = 3");
    assert_eq!(Vec::from_iter(found.blame().iter().map(|blame| &blame.description)), ["not three"]);
    assert_eq!((&found.state()[0].1, found.is_replayed()), (&Value::from(3), true));
}

#[test]
fn long_code_does_not_multiply_the_condition() {
    let inputs = Vec::from_iter((0..40).map(|i| format!("b{i}: Bool"))).join(", ");
    let branches =
        String::from_iter((0..40).map(|i| {
            format!("if b{i} {{ x = 2 * x + {i}; y = 2 * y + {i}; assert ?(x == y) }} else {{}}\n")
        }));
    assert!(
        prove(&format!("proc p({inputs}) -> (x: UInt, y: UInt) post ?(x == y) {{ x = y {branches} }}"))
            .holds()
    );

    let squares = format!("proc p() -> (x: UInt) post x {{ x = 3 {} }}", "x = x * x ".repeat(60));
    assert!(prove(&squares).verdict("p").unwrap().to_string().contains("more than the limit of 131072 bits"));

    let coins = String::from_iter((0..200).map(|i| format!("var c{i}: Bool = flip(0.5)\n")));
    let heads = Vec::from_iter((0..200).map(|i| format!("[c{i}]"))).join(" + ");
    assert!(prove(&format!("proc p() -> () pre 100 post 0 {{ {coins} tick {heads} }}")).holds());
}
