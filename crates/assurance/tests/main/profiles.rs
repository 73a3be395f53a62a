//! Each rule of each profile, from both sides.

use certes_assurance::Label::{Assumed, Audited, Experimental, Proved, Tested, Unsupported};
use certes_assurance::{Case, Claim, Label, Profile, Requirement, Role, Rule, Scope, Verdict};

use crate::{about_itself, claim, evidence, failures, fresh, refreshed};

#[test]
fn an_empty_case_passes_nothing() {
    assert!(Profile::built_in().all(|profile| failures(&fresh([]), &profile).contains(&Rule::Empty)));
}

#[test]
fn pilot_refuses_what_default_accepts() {
    let proof = || claim("proof", Proved);
    let with = |other: Claim| fresh([proof(), other]);
    assert_eq!(failures(&with(claim("x", Assumed)), &Profile::pilot()), []);
    assert_eq!(failures(&with(claim("x", Proved).with_role(Role::Warrant)), &Profile::pilot()), []);
    let conditional = claim("x", Proved).with_role(Role::Warrant).resting_on("y");
    for (case, expected) in [
        (with(claim("x", Experimental).with_role(Role::Support)), Rule::BelowFloor),
        (with(claim("x", Tested).vacuous_because("no trigger")), Rule::Vacuous),
        (with(claim("x", Audited).with_role(Role::Warrant)), Rule::UnprovedWarrant),
        (fresh([proof(), conditional, claim("y", Assumed)]), Rule::UnprovedWarrant),
        (with(Claim::new("x", "P", evidence(Tested))), Rule::Unchecked),
        (Case::new([proof()]).unwrap(), Rule::Unchecked),
        (fresh([claim("x", Tested)]), Rule::OpenGate),
        (refreshed(Case::builder().claim(proof()).generates("rust").build().unwrap(), &[]), Rule::OpenGate),
    ] {
        assert_eq!(failures(&case, &Profile::default()), []);
        assert_eq!(failures(&case, &Profile::pilot()), [expected]);
    }
}

#[test]
fn default_warns_of_an_idle_trigger_and_of_each_caveat_once() {
    let warned = |id| claim(id, Proved).with_caveat("a column was ignored");
    let case = fresh([warned("a").vacuous_because("no call"), warned("b")]);
    let judgement = case.judge(&Profile::default());
    let warnings: Vec<_> = judgement.findings().iter().map(ToString::to_string).collect();
    assert_eq!(
        warnings,
        ["claim `a` is vacuous: no call", "claim `a` comes from a run that warned: a column was ignored"]
    );
    assert_eq!(judgement.summary(), "passes the profile `default` (2 warnings)");
}

#[test]
fn stale_evidence_supports_nothing_under_any_profile() {
    let claims = [claim("top", Proved).resting_on("below").supporting("R"), claim("below", Proved)];
    let case = Case::builder().requirement(Requirement::new("R", "safe")).claims(claims).build().unwrap();
    let case = refreshed(case, &["below"]);
    for profile in Profile::built_in() {
        assert_eq!(failures(&case, &profile)[..2], [Rule::Stale, Rule::Uncovered], "{}", profile.name());
    }
}

#[test]
fn a_claim_that_checks_nothing_fails_unless_that_is_allowed() {
    let case = fresh([claim("a", Proved).checking_nothing_because("no initial state")]);
    assert_eq!(failures(&case, &Profile::default()), [Rule::Vacuous]);
    assert_eq!(failures(&case, &Profile::default().with_allow_vacuous(true)), []);
    assert_eq!(failures(&case, &Profile::pilot().with_allow_vacuous(true))[0], Rule::Vacuous);
}

#[test]
fn a_claim_that_fixes_another_constant_does_not_count() {
    let required = Requirement::new("R", "no overflow").with_scope(Scope::new().with_constant("n", 32));
    let small = claim("small", Proved).with_scope(Scope::new().with_constant("N", 3)).supporting("R");
    let case = Case::builder().requirement(required).claim(small).build().unwrap();
    assert_eq!(failures(&case, &Profile::default()), [Rule::Uncovered]);
}

#[test]
fn float64_asks_for_the_step_to_doubles() {
    let real = || claim("real", Proved).with_scope(Scope::new().over_reals());
    let step = || claim("step", Assumed).with_role(Role::Representation);
    let float64 = |claims: &[Claim]| failures(&fresh(claims.to_vec()), &Profile::float64());
    assert_eq!(failures(&fresh([real()]), &Profile::default()), []);
    assert_eq!(float64(&[real()]), [Rule::Representation]);
    assert_eq!(float64(&[real(), step()]), [Rule::Representation]);
    assert_eq!(float64(&[real().resting_on("step"), step()]), []);
    assert_eq!(float64(&[real(), step().covering("real")]), []);
    let width = |w: u32| Scope::new().with_constant("W", w).over_reals();
    let wide = |w| float64(&[real().with_scope(width(32)), step().with_scope(width(w)).covering("real")]);
    assert_eq!([wide(32), wide(3)], [vec![], vec![Rule::Representation]]);
    let failed = step().covering("real").with_verdict(Verdict::refuted("0.1 + 0.2"));
    assert_eq!(float64(&[real(), failed]), [Rule::Representation, Rule::Refuted]);
}

#[test]
fn a_floor_is_a_set_and_never_admits_unsupported() {
    let accepted = |floor: &[Label]| {
        let profile = Profile::default().with_floor(floor.to_vec());
        Label::ALL.into_iter().filter(|&label| fresh([claim("a", label)]).judge(&profile).passes()).count()
    };
    assert_eq!(
        [accepted(&[]), accepted(&[Tested]), accepted(&[Tested, Audited]), accepted(&[Unsupported])],
        [0, 3, 4, 6]
    );
}

#[test]
fn a_requirement_needs_a_founded_claim_within_its_scope() {
    let width = |w: u32| Scope::new().with_constant("W", w);
    let findings = |claims: &[Claim]| {
        let required = Requirement::new("R", "no overflow").with_scope(width(32));
        let case = Case::builder().requirement(required).claims(claims.to_vec()).build().unwrap();
        let judgement = case.judge(&Profile::default());
        judgement.findings().iter().map(|finding| (finding.rule(), finding.fails())).collect::<Vec<_>>()
    };
    let small = claim("small", Proved).with_scope(width(3)).supporting("R");
    let large = claim("large", Tested).with_scope(width(32).with_log("run.csv")).supporting("R");
    assert_eq!(findings(&[claim("other", Proved)]), [(Rule::Uncovered, true)]);
    assert_eq!(findings(std::slice::from_ref(&small)), [(Rule::OutOfScope, false), (Rule::Uncovered, true)]);
    assert_eq!(findings(&[small, large]), [(Rule::OutOfScope, false)]);
    let open = about_itself("open", Verdict::unknown("time-out")).supporting("R");
    assert_eq!(findings(&[open]), [(Rule::Unknown, true), (Rule::Uncovered, true)]);
}

#[test]
fn a_use_outside_scope_is_reported_once_and_blocks_all_above_it() {
    let case = fresh([
        claim("small", Proved).with_scope(Scope::new().with_constant("W", 3)),
        claim("large", Proved).with_scope(Scope::new().with_constant("W", 32)).resting_on("small"),
        claim("top", Proved).resting_on_at("large", Scope::new().with_constant("W", 32)),
    ]);
    let judgement = case.judge(&Profile::default());
    let [finding] = judgement.findings() else { panic!("{judgement}") };
    assert_eq!(finding.to_string(), "claim `large` rests on `small`, which covers W = 3, not W = 32");
    assert_eq!(judgement.blocked_by("top").unwrap().id(), "large");
    assert!(judgement.passes_claim("small") && !judgement.passes_claim("absent"));
}
