//! What a finding tells its reader to do.

use certes_assurance::Label::{Assumed, Audited, Proved, Tested};
use certes_assurance::{Case, Claim, Gate, Profile, Role, Rule};

use crate::{claim, evidence, fresh, refreshed};

fn said(case: &Case, profile: &Profile, rule: Rule) -> String {
    let judgement = case.judge(profile);
    let finding = judgement.findings().iter().find(|finding| finding.rule() == rule).unwrap();
    format!("{}: {}", finding.problem(), finding.remedy())
}

#[test]
fn stale_evidence_is_obtained_again_and_a_stale_judgement_is_reviewed() {
    for (label, remedy) in [(Proved, "obtain the evidence"), (Audited, "review"), (Assumed, "review")] {
        let case = refreshed(Case::new([claim("a", label)]).unwrap(), &["a"]);
        assert!(said(&case, &Profile::pilot(), Rule::Stale).contains(remedy), "{label}");
    }
}

#[test]
fn a_claim_with_no_file_is_told_from_one_that_was_not_compared() {
    let said = |claim| said(&Case::new([claim]).unwrap(), &Profile::pilot(), Rule::Unchecked);
    assert!(said(Claim::new("a", "a holds", evidence(Proved))).starts_with("names no file"));
    assert!(said(claim("a", Proved)).starts_with("has not been compared"));
}

#[test]
fn an_open_gate_quotes_three_reasons_and_counts_the_rest() {
    let said = |count| {
        let case = fresh((0..count).map(|index| claim(&format!("c{index}"), Tested).with_role(Role::Model)));
        said(&case, &Profile::default().with_gates([Gate::G1]), Rule::OpenGate)
    };
    assert!(said(3).contains("`c2`") && !said(3).contains("more"));
    assert!(said(5).contains("; and 2 more") && !said(5).contains("`c3`"));
}
