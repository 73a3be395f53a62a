//! Provenance chains, word for word.

use certes_assurance::{Case, Claim, Evidence, Label, Role, Scope, Verdict};

use crate::{about_itself, claim, refreshed};

fn invariant(statement: &str) -> Claim {
    Claim::new("goal", statement, Evidence::proved("Z3", "one-step induction")).with_kind("INVARIANT")
}

fn chain(claims: impl IntoIterator<Item = Claim>) -> Vec<String> {
    Case::new(claims).unwrap().get("goal").unwrap().chain().lines().map(str::to_owned).collect()
}

#[test]
fn a_pure_proof() {
    assert_eq!(chain([invariant("P")]), ["INVARIANT P  →  proved  (Z3, no premises)"]);
}

#[test]
fn a_proof_given_an_assumption() {
    let input =
        Claim::new("u", "u >= -1.0", Evidence::assumed("engineering declaration")).with_kind("ASSUME");
    assert_eq!(
        chain([invariant("s >= -1.0").resting_on("u"), input]),
        [
            "ASSUME u >= -1.0  (assumed: engineering declaration)",
            "INVARIANT s >= -1.0  →  proved given (u >= -1.0)"
        ]
    );
}

#[test]
fn a_proof_through_an_external_contract() {
    let contract = "abs_sat(x) ENSURE abs_sat >= 0; BY abs_sat_i16";
    let warrant = Claim::new("abs_sat_i16", contract, Evidence::proved("Rust", "exhaustive enumeration"))
        .with_kind("EXTERN FUNCTION")
        .with_role(Role::Warrant);
    assert_eq!(
        chain([warrant, invariant("y >= 0").resting_on("abs_sat_i16")]),
        [
            "EXTERN FUNCTION abs_sat(x) ENSURE abs_sat >= 0; BY abs_sat_i16",
            "  →  abs_sat_i16: proved (exhaustive enumeration, Rust)",
            "INVARIANT y >= 0  →  proved via EXTERN abs_sat_i16 [rust: proved]",
        ]
    );
}

#[test]
fn an_error_bound() {
    let sensor = Claim::new("u", r#"u = "1/100""#, Evidence::assumed("sensor specification"));
    let timing = Claim::new("s", r#"period = "10ms", jitter = "1ms""#, Evidence::assumed("deployment"));
    let bound = Claim::new("goal", "E_∞ = 0.27", Evidence::proved("Z3", "linear arithmetic"))
        .with_role(Role::ErrorBound)
        .resting_on_all(["u", "s"]);
    assert_eq!(
        chain([sensor.with_kind("[physical_errors]"), timing.with_kind("[sampling.s]"), bound]),
        [
            r#"[physical_errors] u = "1/100"  (assumed: sensor specification)"#,
            r#"[sampling.s] period = "10ms", jitter = "1ms"  (assumed: deployment)"#,
            "E_∞ = 0.27  →  proved-under-assumptions",
        ]
    );
}

#[test]
fn a_proved_lemma_does_not_hide_what_is_beneath_it() {
    let lemma = claim("lemma", Label::Proved).resting_on_all(["review", "run"]);
    let lines = chain([
        invariant("P").resting_on("lemma"),
        lemma,
        claim("review", Label::Audited),
        claim("run", Label::Tested),
    ]);
    assert_eq!(lines[3], "INVARIANT P  →  proved given (lemma holds) [tested, audited]");
}

#[test]
fn a_proof_from_a_refuted_premise_does_not_read_as_proved() {
    let lines = chain([invariant("P").resting_on("lemma"), about_itself("lemma", Verdict::refuted("x = 3"))]);
    assert_eq!(
        lines,
        [
            "lemma holds  →  refuted: x = 3",
            "INVARIANT P  →  unfounded: it would be proved given (lemma holds) [refuted]"
        ]
    );
}

#[test]
fn scope_vacuity_and_staleness_are_shown() {
    let searched =
        claim("a", Label::Proved).with_scope(Scope::new().with_constant("W", 3)).vacuous_because("no call");
    assert_eq!(
        refreshed(Case::new([searched]).unwrap(), &["a"]).get("a").unwrap().summary(),
        "proved  (Z3, no premises)  [W = 3]  [vacuous: no call]  [stale]"
    );
}
