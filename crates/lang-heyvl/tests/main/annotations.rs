//! What a rule's arguments must be, and what they tell the other checks.

use certes_expectation::Verdict;
use certes_lang_heyvl::Script;
use certes_syntax::Source;

use crate::{check, outcome, prove, script};

fn looping(rule: &str) -> String {
    format!("proc p(d: UInt) -> (b: Bool) pre 1 {{ {rule} while b {{ b = false }} }}")
}

#[test]
fn a_divisor_is_checked_in_every_argument() {
    for rule in [
        "@invariant(#)",
        "@unroll(1, #)",
        "@omega_invariant(n, #)",
        "@past(#, 0.5, 1)",
        "@ost(#, 1, 1, 0)",
        "@ost(0, #, 1, 0)",
        "@ost(0, 1, 1, #)",
        "@ast(# > 0, 0, v, 1, 1)",
        "@ast(true, #, v, 1, 1)",
        "@ast(true, 0, v, #, 1)",
        "@ast(true, 0, v, 1, #)",
    ] {
        if let Some(found) = outcome(&looping(&rule.replace('#', "(1 + 1 / d)"))) {
            assert!(found.contains("divisor in doubt"), "{rule}: {found}");
        }
    }
}

#[test]
fn arguments_have_their_types_and_limits() {
    for (rule, message) in [
        ("@omega_invariant(n, b)", "the ω-invariant"),
        ("@ost(b, 1, 1, 0)", "the invariant"),
        ("@ost(0, b, 1, 0)", "the bound on iterations"),
        ("@ost(0, 1, d, 0)", "must be a literal"),
        ("@ost(0, 1, 1, b)", "the outcome"),
        ("@unroll(10001)", "the limit of 10000"),
    ] {
        let error = Script::parse(&Source::new("test.heyvl", looping(rule))).unwrap_err();
        assert!(error.message().contains(message), "{rule}: {error}");
    }
    script(&looping("@unroll(10000)"));
}

#[test]
fn only_plain_induction_knows_its_invariant_in_the_body() {
    let program = |k| {
        format!(
            "proc p() -> (b: Bool, q: UReal) {{ q = 0.5 \
             @k_induction({k}, ?(q <= 1)) while b {{ b = flip(q); q = q * 0.5 }} }}"
        )
    };
    check(&format!("holds: {}\nprobability in doubt: {}", program(1), program(2)));
}

#[test]
fn induction_needs_no_finite_choice() {
    check("holds: proc p() -> (x: UInt) { @invariant(∞) while x > 0 { havoc x } }");
}

#[test]
fn optional_stopping_counts_a_fall_as_a_change() {
    let program = |change| {
        format!(
            "@wp proc p() -> (n: UInt, go: Bool) pre 1 post n {{ n = 0; go = true \
             @ost(n + [go], 2 * [go], {change}, n) \
             while go {{ if go {{ go = flip(0.5); if go {{ n = n + 1 }} else {{}} }} else {{}} }} }}"
        )
    };
    check(&format!("holds: {}\nost-change fails: {}", program("1"), program("0.5")));
}

#[test]
fn an_unsound_rule_is_pointed_at() {
    let text = "@wp proc p() -> () pre 1 post 1 { @invariant(1) while true {} }";
    let report = prove(text);
    let Some(Verdict::Unsound(why)) = report.verdict("p") else { panic!("{report:?}") };
    assert!(text[why.span().unwrap().range()].starts_with("@invariant"));
}

#[test]
fn an_unsound_proof_names_its_rule() {
    for (head, rule, message) in [
        ("@wlp co", "@invariant(0)", "induction gives no upper bound on wlp"),
        ("@wp co", "@unroll(1, 0)", "unrolling gives no upper bound on wp"),
        ("@wlp ", "@omega_invariant(n, 0)", "an ω-invariant gives no lower bound on wlp"),
        ("@wp co", "@ost(0, 1, 1, 0)", "optional stopping gives no upper bound on wp"),
        ("@wp ", "@past(1, 0.5, 1)", "positive almost-sure termination is a rule of ert"),
        ("@wlp ", "@ast(true, 0, v, 1, 1)", "almost-sure termination is a rule of wp"),
    ] {
        let report = prove(&format!("{head}{}", looping(rule)));
        let says = |verdict: &Verdict| matches!(verdict, Verdict::Unsound(why) if why.to_string().starts_with(message));
        assert!(report.findings().iter().any(|finding| says(finding.verdict())), "{rule}");
    }
}
