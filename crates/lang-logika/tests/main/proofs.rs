use certes_lang_logika::Script;
use certes_syntax::Source;

use crate::{premises, verify};

#[test]
fn each_form_of_claim_is_checked_and_then_known() {
    let text = r#"val x = Z.random
        Deduce(
          |- (x * 0 == 0),
          1 (x + 1 > x) by Algebra* (1, 2),
          2 #> (x - 1 < x) by Auto and (1, 2),
          "named" #> !(x < x) by Smt2("z3", 2000, 1000000) T,
          0 <= x * 0 by Subst_<(1, 2),
          (x > 0) by Premise, // fails
          ⊢ (x > -1),
        )"#;
    verify(text);
    assert!(
        Script::parse(&Source::new("test.sc", text)).unwrap().warnings()[0].message().contains("not checked")
    );
}

#[test]
fn a_hypothesis_holds_only_within_its_proof_and_is_no_premise() {
    let report = verify(
        "@pure def logic[E](p: B, q: B, P: E => B @pure): Unit = {
           Deduce((p, p __>: q) |- (q) Proof(1 (q) by ImplyE(1, 2)))
           Deduce(
             1 SubProof(2 Assume(p & q), 3 (q) by AndE2(2)),
             4 Let((e: E) => SubProof(5 Assume(P(e)), 6 (∃((y: E) => P(y))) by ExistsI[E](5))),
             7 #> SubProof(8 #> Assume(F), 9 #> F by Premise),
             10 (q) by Auto // unproved
           )
         }",
    );
    assert!(premises(&report).is_empty());
}

#[test]
fn facts_are_premises() {
    let report = verify(
        "@spec def age[E](e: E): Z = $
         @spec def adult[E](e: E) = Fact(age(e) >= 18)
         Deduce(1 (age(T) > 0) by ClaimOf(adult[B] _))",
    );
    assert_eq!(premises(&report), ["∀{ (e: B) => age[B](e) >= 18 }"]);
}

#[test]
fn a_lemma_gives_its_contract() {
    let program = |step: &str| {
        format!(
            "@spec def odd(n: Z): B = $
             @pure def lemma(n: Z): Unit = {{ Contract(Requires(n > 0), Ensures(odd(n))); assume(odd(n)) }}
             val n = Z.random
             Deduce({step}
             )"
        )
    };
    assert_eq!(premises(&verify(&program("(odd(3)) by lemma(3)"))), ["odd(n)"]);
    verify(&program("(n > 0 __>: odd(n)) by Lift(lemma(n))"));
    verify(&program("(odd(n)) by lemma(n) // fails"));
    verify(&program("(odd(n)) by Lift(lemma(n)) // unproved"));
    verify(&program("(odd(3)) by lemma and 1 // unsupported"));
}

#[test]
fn a_theorem_is_proved() {
    verify(
        "@spec def squares(n: Z) = Theorem(n * n >= 0, Proof(1 (n * n >= 0) by Auto))\n@spec def wrong(n: Z) = Lemma(n > 0) // fails",
    );
}

#[test]
fn a_subproof_may_bind_a_variable_as_let_does() {
    verify(
        "@pure def logic[E](P: E => B @pure): Unit = {
           Deduce(1 SubProof((e: E) => (
             2 (P(e) | !P(e)) by Auto,
             3 (P(e)) by Auto // unproved
           )))
         }",
    );
}

#[test]
fn a_claim_that_recursive_facts_do_not_give_is_refuted() {
    verify(
        "@spec def area(w: Z, h: Z): Z = $
         @spec def rows = Fact(All((w: Z) => area(w, 0) == 0), All((w: Z, h: Z) => area(w, h + 1) == area(w, h) + w))
         def grow(w: Z, h: Z): Unit = {
           Deduce(|- (area(w, h + 1) >= area(w, h))) // unproved
         }",
    );
}
