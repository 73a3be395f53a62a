//! Under `--manual` a proof has to stand as it is written.

use certes_lang_logika::vcgen::Kind;

use crate::verify;

/// What each inference that fails says.
#[track_caller]
fn flaws(deduction: &str) -> Vec<String> {
    let report = verify(&format!(
        "//@Logika: --manual
         @pure def logic[E](p: B, q: B, r: B, P: E => B @pure, Q: E => B @pure): Unit = {{ Deduce({deduction}
         ) }}"
    ));
    let failed = report.findings().iter().filter(|finding| !finding.verdict().holds());
    let obligations = failed.map(|finding| finding.obligation());
    obligations.filter(|each| each.kind() == Kind::Inference).map(|each| each.statement()).collect()
}

#[test]
fn a_whole_proof_holds() {
    for deduction in [
        "(p | q, p __>: r, q ->: r) |- (r) Proof(1 (p | q) by Premise, 2 (p ->: r) by Premise, 3 (q __>: r) by Premise,
            4 SubProof(5 Assume(p), 6 (r) by ImplyE(2, 5)), 7 SubProof(8 Assume(q), 9 (r) by ImplyE(3, 8)),
            10 ((r)) by OrE(1, 4, 7))",
        "|- (!(p & !p)) Proof(1 SubProof(2 Assume(p & !p), 3 (F) by Auto and 2), \"end\" #> !(p & !p) by NegI(1))",
        "(∀((x: E) => P(x) & Q(x))) |- (∀((y: E) => Q(y))) Proof(1 (All((x: E) => P(x) & Q(x))) by Premise,
            2 Let((a: E) => SubProof(3 (P(a) & Q(a)) by AllE[E](1), 4 (Q(a)) by AndE2(3))),
            5 (∀((z: E) => Q(z))) by AllI[E](2))",
        "(p) |- (p | q) Proof(1 (p) by Premise, 2 (p | q) by Smt2(\"z3\", 2000, 1000) and (1))",
    ] {
        assert_eq!(flaws(deduction), [""; 0], "{deduction}");
    }
}

#[test]
fn a_proof_must_reach_its_conclusion() {
    for proof in
        ["", "Proof()", "Proof(1 (p | q) by Premise)", "Proof(1 SubProof(2 Assume(r), 3 (q | p) by Auto))"]
    {
        let found = flaws(&format!("(p | q) |- (q | p) {proof} // unproved"));
        assert_eq!(found, ["the proof reaches its conclusion `q | p`"], "{proof}");
    }
    verify("@pure def logic(p: B, q: B): Unit = { Deduce((p | q) |- (q | p) Proof(1 (p | q) by Premise)) }");
}

#[test]
fn a_step_must_follow_from_what_it_cites() {
    for (last, expected) in [
        ("3 (p & q) by AndI(1, 1)", "`p & q` follows from the steps that it cites"),
        ("3 (p & q) by Auto T", "`p & q` follows from the steps that it cites"),
        ("3 (p & q) by AndI(1, 3)", "step 3 comes earlier, and is in scope"),
        (
            "3 SubProof(4 Assume(r), 5 (q) by Auto), 6 (p & q) by AndI(1, 5)",
            "step 5 comes earlier, and is in scope",
        ),
        (
            "3 SubProof(4 Assume(!p), 5 (r) by AndE1(2)), 6 (p & q) by AndI(1, 2)",
            "`r` follows from the steps that it cites",
        ),
        ("3 (p & q) by Premise", "`p & q` is a premise of the sequent"),
        ("3 (p & q) by Admit", "`p & q` is proved, and not admitted"),
    ] {
        let deduction =
            format!("(p, q) |- (p & q) Proof(1 (p) by Premise, 2 (q) by Premise, {last}) // unproved");
        assert_eq!(flaws(&deduction), [expected]);
    }
}
