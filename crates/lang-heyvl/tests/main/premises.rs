//! What Caesar leaves to the user is checked, and supports nothing unless that succeeds.

use certes_expectation::{Budget, Options};

use crate::{check, pool, prove, script};

#[test]
fn probabilities_are_checked_in_their_context() {
    check(
        "probability in doubt: proc p(q: UReal) -> (b: Bool) pre q post [b] { b = flip(q) }
        holds: proc p(q: UReal) -> (b: Bool) pre ?(q <= 1) pre q post [b] { b = flip(q) }
        holds: coproc p(q: UReal) -> (b: Bool) pre !?(q <= 1) pre q post [b] { b = flip(q) }
        holds: proc p(q: UReal) -> (b: Bool) { if q < 1 { b = flip(q) } else {} }
        probability in doubt: proc p(q: UReal) -> (b: Bool) { if q < 1 {} else {} b = flip(q) }
        probability in doubt: proc p() -> (b: Bool, q: UReal) { q = 0 @invariant(∞) while b { b = flip(q); q = q + 1 } }
        holds, given axiom: domain D { func q(): UReal axiom a q() < 1 } proc p() -> (b: Bool) { b = flip(q()) }
        bound fails, probability in doubt: coproc p(q: UReal) -> (b: Bool) pre 1 post [b] { b = flip(q) }",
    );
}

#[test]
fn divisors_are_checked_where_they_matter() {
    check(
        "divisor in doubt: proc p(n: UInt) -> () { tick 1 / n }
        divisor in doubt: proc p(n: UInt) -> () { tick 1 % 0 }
        holds: proc p(n: UInt) -> () { tick [n > 0] * (1 / n) + ite(n == 0, 0, 5 % n) }
        holds: proc p(n: UInt) -> () { assume ?(n > 0 && 1 / n < 2); tick 1 / n }
        bound fails, divisor in doubt: proc p() -> () post ?(1 / 0 == 1) {}",
    );
}

#[test]
fn a_function_needs_its_divisors_only_at_its_calls_unless_it_is_recursive_or_in_an_axiom() {
    let domain =
        "domain D { func f(a: UInt, b: UInt): UReal = a / b func g(a: UInt, b: UInt): UReal = f(b, a)";
    check(&format!(
        "holds: {domain} }} proc p(n: UInt) -> () pre ?(n > 0) post ?(g(n, 1) <= 1) {{ tick f(0, 1) }}
        divisor in doubt: {domain} }} proc p(n: UInt) -> () {{ tick g(n, 1) }}
        divisor in doubt: {domain} }} proc p(n: UInt) -> () {{ tick f(1 % n, 1) }}
        divisor in doubt: {domain} axiom x g(1, 1) == 1 }} proc p() -> () {{ tick g(1, 1) }}
        holds: {domain} func r(n: UInt): UReal = ite(n == 0, 0, f(1, n) + r(n - 1)) }} proc p() -> () {{ tick r(2) }}
        divisor in doubt: {domain} func r(n: UInt): UReal = ite(n == 0, f(1, n), r(n - 1)) }} proc p() -> () {{ tick r(2) }}"
    ));
}

#[test]
fn wlp_needs_expectations_of_at_most_one() {
    check(
        "one-bounded in doubt: @wlp proc p() -> () pre 2 post 0 { @invariant(2) while true {} }
        one-bounded in doubt: @wlp proc p() -> () pre 2 post 0 { p() }
        one-bounded in doubt: @wlp proc p() -> () pre 2 post 2 {}
        holds: @wlp proc p(n: UInt) -> () pre 0.5 post [n > 0] * 0.5 + 0.5 {}",
    );
}

#[test]
fn iteration_from_one_needs_a_loop_that_stays_at_most_one() {
    check(
        "one-bounded fails: coproc p() -> () pre 1 post 5 { @unroll(0, 1) while false {} }
        one-bounded fails: @wlp coproc p() -> () pre 1 post 1 { @unroll(0) while false {} tick 5 }
        one-bounded fails: @wlp coproc p() -> (b: Bool) pre 1 post 1 { @unroll(0) while b { tick 5; b = false } }
        bound fails, one-bounded fails: @wlp proc p() -> () pre 2 post 1 { @unroll(0) while false {} tick 5 }
        false: @wlp proc p() -> () pre 2 post 1 { @unroll(0) while false {} }
        holds: @wlp coproc p(q: UReal) -> () pre !?(q <= 1) pre q post q { @unroll(1) while false {} }",
    );
}

#[test]
fn a_premise_that_fails_its_check_supports_no_caller() {
    let text =
        "@wp proc q() -> () pre 1 post 1 { @unroll(0, 1) while true {} } proc p() -> () pre 1 post 1 { q() }";
    assert!(["p", "q"].iter().all(|name| prove(text).verdict(name).unwrap().proof().is_none()));
    check("probability not shown: domain D { func q(): UReal } proc p() -> (b: Bool) { b = flip(q()) }");
}

#[test]
fn a_callee_without_a_calculus_may_mean_another_fixed_point() {
    let caller = "@wp proc p() -> () pre 1 post 1 { q() }";
    check(&format!(
        "calculus not shown: {caller} proc q() -> () pre 1 post 1 {{ @invariant(1) while true {{}} }}
        calculus not shown: {caller} proc q() -> () pre 1 post 1 {{ q() }}
        holds: {caller} proc q() -> () pre 1 post 1 {{ @unroll(1) while false {{}} }}
        calculus not shown: {caller} proc q() -> () pre 1 post 1 {{ r() }} @wlp proc r() -> () pre 1 post 1
        holds, given contract: {caller} proc q() -> () pre 1 post 1 {{ r() }} @wp proc r() -> () pre 1 post 1
        holds, given contract: {caller} proc q() -> () pre 1 post 1"
    ));
}

#[test]
fn a_procedure_alone_trusts_its_callees_and_with_them_needs_their_proofs() {
    let text = "proc wrong() -> () post 0 {} proc p() -> () post 0 { wrong() }";
    let alone =
        script(text).program().prove_with(&Options::new().with_only("p"), pool(), &Budget::unlimited());
    assert_eq!(alone.premises()[0].obligation().statement(), "`wrong` keeps its contract");
    assert!(alone.holds() && prove(text).verdict("p").unwrap().proof().is_none());
}

#[test]
fn vacuity_proofs_say_so() {
    let vacuous = |text| prove(text).verdict("p").unwrap().proof().unwrap().vacuity().map(str::to_owned);
    assert_eq!(
        vacuous("proc p(n: UInt) -> () pre [n < 1 && n > 1] post 0 {}").unwrap(),
        "the bound is trivial in every state"
    );
    let contradictory =
        "domain D { func c(): UInt axiom a c() > 1 axiom b c() < 1 } proc p() -> () post ?(c() == 7) {}";
    assert_eq!(vacuous(contradictory).unwrap(), "the axioms and definitions contradict each other");
    assert_eq!(vacuous("proc p(n: UInt) -> () pre [n < 1] post 1 {}"), None);
}

#[test]
fn only_contradictory_assumptions_keep_a_report_from_holding() {
    let holds = |text: &str| {
        let report = prove(text);
        assert!(report.holds_allowing_vacuous(), "{text}");
        report.holds()
    };
    assert!(holds("proc p(n: UInt) -> () pre [n < 1 && n > 1] post 0 {}"));
    assert!(!holds("proc p(n: UInt) -> () pre ?(n < 1 && n > 1) pre n post 0 {}"));
    assert!(!holds("coproc p(n: UInt) -> () pre !?(n < 1) pre !?(n > 1) post ∞ {}"));
    let at_one_point = "domain D { func f(n: UInt): UInt
        axiom a forall n: UInt @trigger(f(n)). f(n) != 2 * n
        axiom b forall n: UInt @trigger(f(n)). f(n) * 2 == n + 3000 || n != 1000 }";
    assert!(!holds(&format!("{at_one_point} proc p() -> () post ?(f(1000) == 7) {{}}")));
}

#[test]
fn a_bound_names_the_fixed_points_of_its_loops() {
    let statement = |text: &str| prove(text).findings()[0].obligation().statement().to_owned();
    for (text, expected) in [
        ("proc p() -> () pre 1 post 1 {}", "the expected value of `1` is at least `1`"),
        (
            "proc p() -> () pre 1 post 0 { tick 1 }",
            "the expected value of `0` with the costs is at least `1`",
        ),
        (
            "proc p() -> () pre 5 post 0 { @invariant(5) while true {} }",
            "uwlp of `0`, by greatest fixed points, is at least `5`",
        ),
        ("proc p() -> () pre 5 post 0 { p() }", "uwlp of `0`, by greatest fixed points, is at least `5`"),
        (
            "proc p() -> () pre 1 post 0 { q() } @wlp proc q() -> () pre 1 post 0",
            "wlp of `0`, by greatest fixed points up to 1, is at least `1`",
        ),
        (
            "coproc p() -> () pre 0 post 1 { @invariant(0) while true {} }",
            "wp of `1`, by least fixed points, is at most `0`",
        ),
        (
            "proc p() -> () pre 1 post 1 { @unroll(1) while false {} @invariant(1) while true {} }",
            "the pre-expectation of `1`, by a mix of fixed points that is no one calculus, is at least `1`",
        ),
    ] {
        assert_eq!(statement(text), expected);
    }
}
