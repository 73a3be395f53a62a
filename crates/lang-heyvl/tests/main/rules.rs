//! Each rule, and each of its side conditions alone.

use certes_expectation::Approximation;

use crate::{check, script};

const TOSSES: &str = "while go { go = flip(0.5) }";

#[test]
fn unrolling_sees_the_runs_that_end_in_time() {
    let claim = |head, pre, post, rule| {
        format!("{head} p() -> () pre {pre} post {post} {{ var go: Bool = true {rule} {TOSSES} }}")
    };
    for (expected, text) in [
        ("holds", claim("@wp proc", "0.75", "1", "@unroll(3)")),
        ("bound fails", claim("@wp proc", "0.76", "1", "@unroll(3)")),
        ("false", claim("@wp coproc", "0.74", "1", "@unroll(3)")),
        ("unsound", claim("@wp coproc", "0.75", "1", "@unroll(3)")),
        ("holds", claim("@wlp coproc", "0.25", "0", "@unroll(3)")),
        ("false", claim("@wlp proc", "0.26", "0", "@unroll(3)")),
        ("bound fails", claim("@uwlp coproc", "9", "0", "@unroll(3)")),
        ("bound fails", claim("coproc", "9", "0", "@unroll(3)")),
        ("holds", claim("coproc", "0.25", "0", "@unroll(3, 1)")),
        ("unsound", claim("proc", "1", "1", "@unroll(0, 1)")),
        ("terminator in doubt", claim("@wp proc", "1", "1", "@unroll(0, 1)")),
        ("bound fails, terminator in doubt", claim("@wp coproc", "1", "1", "@unroll(0, 2)")),
    ] {
        check(&format!("{expected}: {text}"));
    }
}

#[test]
fn induction_is_sound_on_one_side_only() {
    check(
        "holds: @wlp proc p() -> () pre 1 post 0 { @invariant(1) while true {} }
        unsound: @wp proc p() -> () pre 1 post 1 { @invariant(1) while true {} }
        unsound: @wlp coproc p() -> () pre 0 post 0 { @invariant(0) while true {} }
        unsound: @wp proc p() -> () pre 1 post 1 { if + { @invariant(1) while true {} } else { assert 0 } }
        bound fails: @wp proc p() -> () pre 1 post 1 { @invariant(0) while false {} }
        holds: @uwlp proc p() -> () pre ∞ post 1 { var d: Bool = flip(0.5) @invariant(ite(d, ∞, 1)) while d {} }
        induction fails: proc p() -> (x: UInt) post ?(x == 0) { x = 0 @invariant(?(x == 0)) while true { havoc x } }
        holds: proc p(n: UInt) -> (x: UInt) pre ?(n > 2) post ?(x > 2) { x = 0 @invariant(∞) while x < n { x = x + 1 } }
        holds: proc p() -> () pre 0.5 post 1 { var b: Bool = flip(0.5) @invariant(1) while !b { assert 0 } }",
    );
    let geometric = |k| {
        format!(
            "@wp coproc p(c0: UInt) -> (c: UInt) pre c0 + 1 post c {{ c = c0; var go: Bool = true \
             @k_induction({k}, c + 1) while go {{ go = flip(0.5); if go {{ c = c + 1 }} else {{}} }} }}"
        )
    };
    check(&format!("induction fails: {}\nholds: {}", geometric(1), geometric(2)));
}

#[test]
fn a_weak_bound_is_told_apart_from_its_invariant() {
    let report = crate::prove("coproc p() -> (b: Bool) pre 1 post 2 { @invariant(2) while b { b = false } }");
    let verdicts = Vec::from_iter(report.findings().iter().map(|finding| finding.verdict().to_string()));
    assert_eq!(verdicts, ["this proof fails: the bound (1) is below the body (2)", "proved"]);
}

#[test]
fn the_approximation_is_that_of_the_emitted_condition() {
    for (head, body, expected) in [
        ("proc", "havoc b", Approximation::Exact),
        ("@wp proc", "@unroll(1) while b {}", Approximation::Under),
        ("@wp coproc", "@invariant(1) while b {}", Approximation::Over),
        ("@wp proc", "@invariant(1) while b {}", Approximation::Unknown),
        ("@wp coproc", "@invariant(1) while b {} @unroll(1) while b {}", Approximation::Unknown),
        ("coproc", "b = p()", Approximation::Over),
    ] {
        let script = script(&format!("{head} p() -> (b: Bool) {{ {body} }}"));
        assert_eq!(script.program().approximation("p"), Ok(expected), "{head} {body}");
    }
}

#[test]
fn omega_invariants_follow_the_fixed_point() {
    check(
        "holds: @ert proc p(s: UInt) -> (x: UInt) pre s post 0 { x = s @omega_invariant(n, x ⊓ n) while x > 0 { tick 1; x = x - 1 } }
        omega-base fails: @wp proc p() -> (x: UInt) pre 1 post 1 { x = 1 @omega_invariant(n, 1) while x > 0 {} }
        omega-step fails: @wp proc p() -> (x: UInt) pre 1 post 1 { x = 1 @omega_invariant(n, [n > 0]) while x > 0 {} }
        omega-base fails: @wlp coproc p() -> () pre 0 post 0 { @omega_invariant(n, 0) while true {} }
        holds: @wlp coproc p() -> (b: Bool) pre 0 post 0 { @omega_invariant(n, [b && n == 0]) while b { b = false } }
        unsound: @wp coproc p() -> (b: Bool) pre ∞ post 1 { @omega_invariant(n, 0) while b { b = false } }",
    );
}

#[test]
fn almost_sure_termination_has_each_side_condition() {
    const DOWN: &str = "x = x - 1";
    const WALK: &str = "var b: Bool = flip(0.5); if b { x = x - 1 } else { x = x + 1 }";
    const DRIFT: &str = "var b: Bool = flip(0.4); if b { x = x - 1 } else { x = x + 1 }";
    for (expected, rule, body, post) in [
        ("holds", "true, x, v, 0.5, 1", WALK, "1"),
        (
            "holds",
            "true, x, v, 1, 1",
            "var b: Bool; b = true; assert ?(x > 0); tick 0; x = x - 1",
            "[y == 7]",
        ),
        ("continuation fails", "true, x, v, 1, 1", DOWN, "[x == 3]"),
        ("bound fails", "x < 3, x, v, 1, 1", DOWN, "1"),
        ("ast-invariant fails", "x > 1, x, v, 1, 1", DOWN, "1"),
        ("ast-variant fails", "true, x, v, 0.4, 1", DRIFT, "1"),
        ("ast-variant fails", "true, x, v, 0.4, 1", &format!("if ⊓ {{ x = 0 }} else {{ {DRIFT} }}"), "1"),
        ("ast-progress fails", "true, 0, v, 1, 1", "", "1"),
        ("ast-progress fails", "true, x, v, 0.6, 1", WALK, "1"),
        ("ast-probability-positive fails", "true, x, v, 0, 1", "", "1"),
        ("ast-probability-range fails", "true, x, v, ite(v == 0, 2, 1), 1", DOWN, "1"),
        ("ast-probability-antitone fails", "true, x, v, ite(v < 2, 0.5, 1), 1", DOWN, "1"),
        ("ast-decrease-positive fails", "true, x, v, 1, 0", "", "1"),
        ("ast-decrease-antitone fails", "true, x, v, 1, ite(v < 2, 0.5, 1)", DOWN, "1"),
        ("ast-variant fails", "true, x, v, 1, 1", "assume ?(false)", "1"),
        // The assertion would cap the expected variant.
        ("unsound, ast-variant fails", "true, x, v, 0.4, 1", &format!("{DRIFT} assert 1"), "1"),
        ("finite-choice not shown", "true, x, v, 1, 1", "var z: UInt = 0; havoc z; x = x - 1", "1"),
    ] {
        check(&format!(
            "{expected}: @wp proc p() -> (x: UInt, y: UInt) pre 1 post {post} {{ x = 3; y = 7 @ast({rule}) while x > 0 {{ {body} }} }}"
        ));
    }
}

#[test]
fn past_keeps_the_cost_and_the_effects_of_its_loop() {
    const COSTLY: &str = "tick 1; x = x - 1";
    for (expected, head, contract, rule, body) in [
        ("holds", "@ert coproc", "pre 6 post 0", "2 * x, 0.5, 1", COSTLY),
        ("bound fails", "@ert coproc", "pre 0 post 0", "2 * x, 0.5, 1", COSTLY),
        ("bound fails", "@ert coproc", "pre 0 post [x == 0]", "x, 0.5, 1", "x = x - 1"),
        ("holds", "@ert coproc", "pre 1 post [x == 0]", "x, 0.5, 1", "x = x - 1"),
        ("holds", "proc", "pre 1 post [x == 0]", "x, 0.5, 1", "x = x - 1"),
        ("bound fails", "proc", "pre 1 post [x == 3]", "x, 0.5, 1", "x = x - 1"),
        ("past-decrease fails", "@ert coproc", "pre 9 post 0", "2 * x, 0.5, 1", "tick 1"),
        ("past-decrease fails", "proc", "pre 1 post 1", "x, 0.5, 1", "if ⊓ { x = x - 1 } else {}"),
        ("past-decrease fails", "proc", "pre 1 post 1", "x, 0.5, 1", "assert ?(false)"),
        ("past-exit fails", "proc", "pre 1 post 1", "x + 2, 0.5, 1", "x = x - 1"),
        ("past-running fails", "proc", "pre 1 post 1", "x, 0.5, 2", "x = x - 1"),
        ("finite fails", "proc", "pre 1 post 1", "?(x > 0), 0.5, 1", ""),
        ("unsound", "@wlp coproc", "pre 1 post 1", "x, 0.5, 1", "x = x - 1"),
    ] {
        check(&format!(
            "{expected}: {head} p() -> (x: UInt) {contract} {{ x = 3 @past({rule}) while x > 0 {{ {body} }} }}"
        ));
    }
}

#[test]
fn optional_stopping_has_each_side_condition() {
    const COUNT: &str = "go = flip(0.5); if go { n = n + 1 }";
    for (expected, rule, body) in [
        ("holds", "n + [go], 2 * [go], 1, n", COUNT),
        ("ost-subinvariant fails", "n + 2 * [go], 2 * [go], 2, n", COUNT),
        ("holds", "0.5 * (n + [go]), 2 * [go], 1, n", COUNT),
        ("ost-exit fails", "n + 1, 2 * [go], 1, n", "go = flip(0.5); n = n + 1; assert ?(true)"),
        ("ost-iterations fails", "n + [go], 2 * [go], 1, n", "if ⊓ {} else { go = false; n = n + 1 }"),
        ("finite fails", "n + [go], ∞, 1, n", ""),
        ("ost-change fails", "n + [go], 2 * [go], 0.5, n", COUNT),
        ("continuation fails", "n + 1 + [go], 2 * [go], 1, n + 1", COUNT),
    ] {
        for calculus in ["wp", "ert"] {
            check(&format!(
                "{expected}: @{calculus} proc p() -> (n: UInt, go: Bool) pre 0.5 post n {{ n = 0; go = true @ost({rule}) while go {{ {body} }} }}"
            ));
        }
    }
}

#[test]
fn optional_stopping_asks_nothing_of_states_that_the_loop_does_not_run_in() {
    let program = |rule: &str| {
        format!(
            "@wp proc p() -> (x: UInt) pre 1 post ite(x > 9, ∞, x) {{ x = 0 \
             @ost({rule}) while x == 0 {{ var hit: Bool = flip(0.5); if hit {{ x = 1 }} else {{ x = 0 }} }} }}"
        )
    };
    // Outside the guard the body would move the first invariant without bound, and the outcome is infinite.
    check(&format!("holds: {}", program("ite(x == 0, 1, x), 2 * [x == 0], 0, ite(x > 9, ∞, x)")));
    check(&format!(
        "ost-finite-step fails: {}",
        program("ite(x > 9, ∞, 1), 2 * [x == 0], 0, ite(x > 9, ∞, x)")
    ));
}

#[test]
fn optional_stopping_bounds_rewards_from_below() {
    for (expected, pre, rule) in [
        ("holds", "2", "2 * [go], 4 * [go], 2, 0"),
        ("ost-change fails", "2", "2 * [go], 4 * [go], 1, 0"),
        ("ost-subinvariant fails", "3", "3 * [go], 4 * [go], 3, 0"),
    ] {
        check(&format!(
            "{expected}: @ert proc p() -> (go: Bool) pre {pre} post 0 {{ go = true \
             @ost({rule}) while go {{ reward 1; go = flip(0.5) }} }}"
        ));
    }
}

#[test]
fn a_deep_unrolling_stays_small() {
    let walk = |bound| {
        format!(
            "@wp proc p(goal: UInt) -> (x: UInt) pre [goal <= 10] * {bound} post 1 {{ x = 0 \
             @unroll(60) while x < goal {{ var b: Bool = flip(0.5); if b {{ x = x + 1 }} else {{}} }} }}"
        )
    };
    check(&format!("holds: {}\nbound fails: {}", walk("0.9999999"), walk("0.99999999")));
}

#[test]
fn the_example_of_the_manual_holds() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/heyvl.md")).unwrap();
    let report = crate::prove(page.split("```heyvl").nth(1).unwrap().split("```").next().unwrap());
    assert!(report.holds() && report.findings().len() == 2, "{report:?}");
}
