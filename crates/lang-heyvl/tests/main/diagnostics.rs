//! Bad input gets a message and a place.

use certes_lang_heyvl::Script;
use certes_syntax::Source;

/// The message, and the text that it points at.
fn error(text: &str) -> (String, String) {
    let source = Source::new("test.heyvl", text);
    let error = Script::parse(&source).expect_err(text);
    (error.to_string(), source.slice(error.span().unwrap()).to_owned())
}

fn expect(text: &str, message: &str, place: &str) {
    let found = error(text);
    assert!(found.0.contains(message) && found.1.starts_with(place), "{text}: {found:?}");
}

#[test]
fn faults_in_a_body() {
    for (body, message, place) in [
        ("x = cuont", "did you mean `count`?", "cuont"),
        ("count = 1", "`count` is an input, which is read-only", "count = 1"),
        ("x = 0.5", "must be UInt, but is UReal", "x = 0.5"),
        ("x = -1", "there is no unary minus", "-"),
        ("assert x > 0", "write `?(…)` or `[…]`", "assert"),
        ("var i: Int; tick i + 0.5", "`+` cannot be applied to Int and UReal", "i + 0.5"),
        ("tick ∞ / 2", "`/` cannot be applied to EUReal and UInt", "∞ / 2"),
        ("tick [0 < x < 2]", "comparisons do not chain", "<"),
        ("var y: Bool; var y: Bool", "`y` is already declared", "y"),
        ("var y: Unit", "did you mean `UInt`?", "Unit"),
        ("if + {}", "a choice needs an `else`", "}"),
        ("asert 1", "did you mean `assert`?", "asert"),
        ("while true {}", "a loop needs a proof rule", "while"),
        ("@invariant(1) tick 1", "belongs before a `while` loop", "@invariant"),
        ("@invariant(1) @unroll(1) while true {}", "only one proof rule", "@unroll"),
        ("@invarient(1) while true {}", "did you mean `invariant`?", "invarient"),
        ("@unroll(x) while true {}", "expected an integer literal", "x"),
        ("@unroll(99999) while true {}", "the limit of 10000", "@unroll"),
        ("@k_induction(0, 1) while true {}", "at least 1", "@k_induction"),
        ("@omega_invariant(n, n, n) while true {}", "unknown variable `n`", "n"),
        ("@past(x, 0, 1) while true {}", "ε must be positive", "@past"),
        ("@past(x, 1, 1) while true {}", "less than the threshold", "@past"),
        ("@ost(x, x, 1, x) while true {} tick 1", "must be the last statement", "while"),
        ("@ast(true, x, v, 1, x) while true { havoc x }", "reads `x`, which the loop modifies", "@ast"),
        ("@ast(true, x, v, 1, 1) while true { if + {} else {} }", "an additive choice", "if +"),
        (
            "@ast(true, x, v, 1, 1) while true { var y: UInt; x = y; y = 1 }",
            "an uninitialised variable",
            "var y",
        ),
        ("x = 1 + unif(0, 1)", "can only be the whole right side", "unif"),
        ("x = unif(3, 2)", "is empty", "x = unif"),
        ("var b: Bool = ber(0, 0)", "all weights of a distribution are zero", "var b"),
        ("var b: Bool = flip(3 / 2)", "the probability `3 / 2` is above 1", "var b"),
        ("var i: Int = p(1)", "`i` is Int, but `p` gives UInt", "var i"),
        ("p(1)", "`p` has 1 result, not 0", "p(1)"),
        ("/* /* */", "never closed", "/*"),
    ] {
        expect(&format!("proc p(count: UInt) -> (x: UInt) {{ {body} }}"), message, place);
    }
}

#[test]
fn faults_among_declarations() {
    for (text, message, place) in [
        ("proc p() -> (x: UInt) pre x", "can read only the inputs", "x"),
        ("proc p() {}", "ends in `-> ()`", "{"),
        ("proc p() -> () {", "expected `}`, but the text ends", ""),
        ("proc p() -> () domain D { func p(): Bool }", "`p` is already declared", "p"),
        ("domain D { axiom a 1 < 2 }", "mentions no function or domain", "a"),
        ("@wp proc p() -> () { q() } proc q() -> () { p() }", "recursion proves no lower bound on wp", "p"),
        ("@uwlp coproc p() -> () { p() }", "recursion proves no upper bound on uwlp", "p"),
        ("@wp proc p() -> () { q() } @wlp proc q() -> ()", "which is about wlp", "q()"),
        ("proc p() -> () { var x: Bool = q() } coproc q() -> (x: Bool)", "cannot call `q`", "var x"),
    ] {
        expect(text, message, place);
    }
}

#[test]
fn nesting_is_limited_but_length_is_not() {
    let post = |text: String| format!("proc p(x: UInt) -> () post {text} {{}}");
    for deep in [
        post("(".repeat(5_000)),
        post("!".repeat(5_000)),
        post("x ==> ".repeat(5_000)),
        post("x".into()).replace("{}", &"{".repeat(5_000)),
    ] {
        expect(&deep, "the limit of 1000 levels", "");
    }
    assert!(crate::prove(&post("x + ".repeat(20_000) + "∞")).holds());
}

#[test]
fn damaged_files_never_panic() {
    let text = include_str!("../../../../examples/probabilistic/geometric.heyvl");
    let words = Vec::from_iter(text.split_inclusive([' ', '(', ')', ',', '\n']).filter(|word| *word != " "));
    let mut accepted = 0;
    for mut rng in certes_testkit::seeds(2_000) {
        let mut damaged = words.clone();
        damaged[rng.usize(..words.len())] = words[rng.usize(..words.len())];
        match Script::parse(&Source::new("test.heyvl", damaged.concat())) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.span().is_some(), "{error}"),
        }
    }
    assert!(accepted > 0);
}

#[test]
fn a_fault_is_found_without_reading_the_rest_of_the_file() {
    expect(&format!("{} proc p() -> () {{}} #", "@wp ".repeat(2_000)), "annotations in a row", "@");
    expect("proc p() -> () { x = } proc q() -> () { # }", "expected an expression", "}");
    expect("proc p() -> () {} #", "unexpected character", "#");
}
