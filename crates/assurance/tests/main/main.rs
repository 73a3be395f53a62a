//! The crate as its users see it.

mod chains;
mod compare;
mod gates;
mod graph;
mod junit;
mod manifest;
mod profiles;
mod properties;
mod remedies;
mod reports;

use certes_assurance::{
    Artifact, Case, Claim, ContentHash, Evidence, Label, Profile, Provenance, Rule, Verdict,
};

fn evidence(label: Label) -> Evidence {
    match label {
        Label::Proved => Evidence::proved("Z3", "induction"),
        Label::Audited => Evidence::audited("Reviewer (placeholder)", "at room temperature"),
        Label::Validated => Evidence::validated("the simulator", "seed 1"),
        Label::Tested => Evidence::tested(["smoke"]),
        Label::Assumed => Evidence::assumed("data sheet"),
        Label::Experimental => Evidence::experimental("a new engine"),
        Label::Unsupported => Evidence::unsupported("pointers"),
    }
}

/// A claim about a file that has its identifier as name and as content.
fn about_itself(id: &str, verdict: impl Into<Verdict>) -> Claim {
    Claim::new(id, format!("{id} holds"), verdict).about(Artifact::new(id, ContentHash::of(id)))
}

fn claim(id: &str, label: Label) -> Claim {
    about_itself(id, evidence(label))
}

/// Compares the case with files of which only `edited` have changed.
fn refreshed(mut case: Case, edited: &[&str]) -> Case {
    case.refresh(|path| Some(ContentHash::of(if edited.contains(&path) { "edited" } else { path })));
    case
}

fn fresh(claims: impl IntoIterator<Item = Claim>) -> Case {
    refreshed(Case::new(claims).unwrap(), &[])
}

fn ids<'a>(claims: impl IntoIterator<Item = Provenance<'a>>) -> Vec<&'a str> {
    claims.into_iter().map(Provenance::id).collect()
}

fn failures(case: &Case, profile: &Profile) -> Vec<Rule> {
    case.judge(profile)
        .findings()
        .iter()
        .filter(|finding| finding.fails())
        .map(|finding| finding.rule())
        .collect()
}
