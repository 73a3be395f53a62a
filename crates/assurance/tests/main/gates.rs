//! What closes each gate, and what does not.

use certes_assurance::Label::{Assumed, Audited, Experimental, Proved, Tested, Validated};
use certes_assurance::{Case, Claim, Gate, Label, Profile, Requirement, Role, Scope, Verdict};

use crate::{about_itself, claim, evidence, refreshed};

/// A case with all four gates closed, but for what `edit` does to each claim.
fn case(edit: impl Fn(Claim) -> Claim) -> Case {
    let claims = [
        claim("sensor", Assumed),
        claim("proof", Proved).resting_on("sensor").supporting("R"),
        claim("review", Audited).with_role(Role::Specification).covering("R"),
        claim("compiled", Validated).with_role(Role::Backend).covering("rust"),
        claim("site", Audited).with_role(Role::Deployment).covering("sensor"),
    ];
    let builder = Case::builder().requirement(Requirement::new("R", "safe")).generates("rust");
    refreshed(builder.claims(claims.map(edit)).build().unwrap(), &[])
}

fn relabelled(id: &str, label: Label) -> Case {
    case(|claim| if claim.id() == id { claim.with_verdict(evidence(label)) } else { claim })
}

fn extended(add: impl FnOnce(certes_assurance::CaseBuilder) -> certes_assurance::CaseBuilder) -> Case {
    refreshed(add(case(|claim| claim).into_builder()).build().unwrap(), &[])
}

fn open(case: &Case) -> Vec<String> {
    let open = Gate::ALL.map(|gate| case.gate(gate)).into_iter().filter(|status| !status.is_closed());
    open.map(|status| format!("{}: {}", status.gate(), status.reasons().join("; "))).collect()
}

#[test]
fn all_four_can_close_and_say_why() {
    let case = case(|claim| claim);
    let all = Profile::pilot().with_gates(Gate::ALL);
    assert!(!case.judge(&all).passes() && case.judge(&all.with_backends(["rust"])).passes());
    assert_eq!(case.gate(Gate::G3).reasons(), ["`compiled` is validated: against the simulator, on seed 1"]);
}

#[test]
fn g1_needs_every_model_claim_proved() {
    assert_eq!(open(&relabelled("proof", Tested)), ["G1: `proof` is tested, where proved is needed"]);
    assert_eq!(open(&relabelled("sensor", Experimental)), ["G1: `proof` rests on something experimental"]);
    let bounded = about_itself("bounded", Verdict::unknown("depth 20"));
    assert_eq!(open(&extended(|case| case.claim(bounded))), ["G1: `bounded` is unknown"]);
}

#[test]
fn g2_and_g4_close_only_on_human_evidence() {
    assert_eq!(open(&relabelled("review", Proved)), ["G2: no audit of the specification is recorded"]);
    assert_eq!(open(&relabelled("site", Proved)), ["G4: no audit of the deployed system is recorded"]);
}

#[test]
fn an_audit_does_not_cover_what_was_added_after_it() {
    let later =
        extended(|case| case.requirement(Requirement::new("S", "live")).claim(claim("clock", Assumed)));
    assert_eq!(
        open(&later),
        [
            "G2: no audit covers the requirement `S`; no claim supports `S`",
            "G4: no audit covers the assumption `clock`"
        ]
    );
}

#[test]
fn a_hole_that_a_tool_finds_keeps_g2_open() {
    let stuck =
        about_itself("pump-runs", Verdict::refuted("it is off for ever")).with_role(Role::Specification);
    assert_eq!(open(&extended(|case| case.claim(stuck))), ["G2: `pump-runs` is refuted"]);
    let idle = claim("idle", Tested).vacuous_because("no trigger");
    assert_eq!(open(&extended(|case| case.claim(idle))), ["G2: `idle` is vacuous"]);
}

#[test]
fn g1_never_closes_g3() {
    assert_eq!(open(&extended(|case| case.generates("st"))), ["G3: nothing validates the target `st`"]);
    assert_eq!(
        open(&relabelled("compiled", Audited)),
        ["G3: `compiled` is audited, where validated is needed; nothing validates the target `rust`"]
    );
    let proofs_only = Case::builder().claim(claim("proof", Proved)).generates("rust").build().unwrap();
    assert!(proofs_only.gate(Gate::G1).is_closed() && !proofs_only.gate(Gate::G3).is_closed());
}

#[test]
fn a_profile_names_the_backend_that_is_missing() {
    let case = case(|claim| claim);
    let judgement = case.judge(&Profile::pilot().with_backends(["rust", "st"]));
    assert_eq!(judgement.findings()[0].to_string(), "gate G3 is open: nothing validates the target `st`");
}

#[test]
fn one_controller_does_not_lend_a_backend_to_another() {
    let backend = |file: &str, target: &str| {
        let validated = claim(file, Validated).with_id(format!("{file}/{target}"));
        validated.with_role(Role::Backend).covering(target)
    };
    let findings = |backends: &[(&str, &str)]| {
        let claims = backends.iter().map(|(file, target)| backend(file, target));
        let case = crate::fresh(claims.chain([claim("proof", Proved)]));
        let judgement = case.judge(&Profile::pilot().with_backends(["rust", "kani"]));
        Vec::from_iter(judgement.findings().iter().map(ToString::to_string))
    };
    let all = [("pump", "rust"), ("pump", "kani"), ("valve", "rust"), ("valve", "kani")];
    assert_eq!(findings(&all), [""; 0]);
    assert_eq!(findings(&all[..3]), ["gate G3 is open: nothing validates the target `kani` for valve"]);
}

#[test]
fn a_constant_that_only_the_requirement_names_fails_beside_one_that_it_leaves_out() {
    let findings = |required: &str, proved: Scope| {
        let requirement = Requirement::new("R", "safe").with_scope(Scope::new().with_constant(required, 32));
        let proof = claim("proof", Proved).with_scope(proved).supporting("R");
        let case = Case::builder().requirement(requirement).claim(proof).build().unwrap();
        let judgement = case.judge(&Profile::default());
        assert_eq!(judgement.passes(), judgement.findings().is_empty());
        Vec::from_iter(judgement.findings().iter().map(ToString::to_string))
    };
    assert_eq!(
        findings("n", Scope::new().with_constant("N", 8)),
        [
            "requirement `R` names the constant `n`, and `proof` does not, but holds only for N = 8",
            "requirement `R` is supported by no claim"
        ]
    );
    assert_eq!(findings("N", Scope::new()), [""; 0]);
    assert_eq!(findings("N", Scope::new().with_constant("N", 32).with_constant("W", 3)), [""; 0]);
}

#[test]
fn stale_evidence_closes_nothing() {
    assert_eq!(
        open(&refreshed(case(|claim| claim), &["sensor"])),
        ["G1: `proof` rests on `sensor`, which is stale", "G2: no claim supports `R`"]
    );
    assert_eq!(open(&refreshed(case(|claim| claim), &["proof", "review", "compiled", "site"])).len(), 4);
}
