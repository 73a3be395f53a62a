//! Domains, functions and lists.

use crate::check;

const POWERS: &str = "domain P { func half(n: UInt): UReal = ite(n == 0, 1, 0.5 * half(n - 1)) }";

#[test]
fn recursive_functions_prove_and_refute_without_tuning() {
    check(&format!(
        "holds: {POWERS} proc p() -> () post ?(half(30) * 1073741824 == 1) {{}}
        holds: {POWERS} proc p(n: UInt) -> () post ?(half(n + 8) * 256 == half(n)) {{}}
        false: {POWERS} proc p(n: UInt) -> () post ?(half(n) > 0.1) {{}}
        holds: {POWERS} proc p() -> () post ?(forall n: UInt. half(n + 1) <= half(n)) {{}}
        holds: {POWERS} proc p(s: UInt) -> (n: UInt) pre half(s) post 1 {{ n = s \
            @invariant(half(n)) while n > 0 {{ var b: Bool = flip(0.5); assert ?(b); n = n - 1 }} }}"
    ));
}

#[test]
fn a_recursion_must_end_or_have_a_constant_solution() {
    let user = "proc p(n: UInt) -> () post ?(f(n, n) == f(n, n)) {}";
    for (expected, functions) in [
        ("holds", "func f(a: UInt, b: UInt): UInt = ite(a < b, f(a + 1, b), 0)"),
        (
            "holds",
            "func f(a: UInt, b: UInt): UInt = ite(a == 0, b, ite(b == 0, f(a - 1, 1), f(a - 1, f(a, b - 1))))",
        ),
        (
            "holds",
            "func f(a: UInt, b: UInt): Bool = a == 0 || g(a - 1) func g(a: UInt): Bool = a > 0 && f(a - 1, 0)",
        ),
        ("termination not shown", "func f(a: UInt, b: UInt): UInt = f(a, b) + 1"),
        ("termination not shown", "func f(a: UInt, b: UInt): UInt = f(a - 1, b) + 1"),
        ("holds", "func f(a: Int, b: UInt): UInt = ite(a == 0, 0, f(a - 1, b))"),
        ("termination not shown", "func f(a: UInt, b: UInt): Bool = !f(b, a)"),
    ] {
        check(&format!("{expected}: domain D {{ {functions} }} {user}"));
    }
}

#[test]
fn domains_have_only_their_axioms() {
    let stack = "domain S { func push(s: S): S func size(s: S): UInt @computable \
                 axiom grows forall s: S @trigger(push(s)). size(push(s)) == size(s) + 1 }";
    check(&format!(
        "holds, given axiom: {stack} proc p(s: S) -> () post ?(push(push(s)) != s) {{}}
        holds: {stack} proc p(n: UInt) -> () {{}}
        bound fails: domain D {{ func f(x: D): UInt }} proc p(a: D, b: D) -> () post ?(f(a) == f(b)) {{}}
        holds: domain D {{ func f(x: EUReal): EUReal }} proc p(a: EUReal) -> () post ?(f(a + ∞) == f(∞ + 1) && f(a * 2) >= 0) {{}}
        holds: domain D {{ func f(x: EUReal): UInt }} proc p(a: EUReal) -> () pre ?(a == ∞) post ?(f(a + 1) == f(a)) {{}}"
    ));
}

#[test]
fn lists_are_equal_by_their_elements() {
    check(
        "holds: proc p(l: []UInt) -> () post ?(store(l, 0, select(l, 0)) == l && len(store(l, 9, 1)) == len(l)) {}
        holds: proc p(a: []Int, b: []Int) -> () pre ?(len(a) == 0 && len(b) == 0) post ?(a == b) {}
        holds: proc p(l: []UInt, i: UInt) -> (x: Int) post ?(x > 0) { x = select(l, i); x = x + 1 }
        false: proc p(l: []UInt) -> () pre ?(len(l) == 2) post ?(select(l, 0) <= select(l, 1)) {}
        holds: proc p(l: [][]EUReal) -> () post ?(select(select(store(l, 0, store(select(l, 0), 1, ∞)), 0), 1) == ∞) {}",
    );
}
