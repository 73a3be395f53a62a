//! Labels, scopes and the questions that a case answers.

use certes_assurance::Label::{Assumed, Audited, Experimental, Proved, Tested, Unsupported, Validated};
use certes_assurance::{Case, CaseError, Claim, Evidence, Freshness, Label, Profile, Role, Scope, Weakest};

use crate::{claim, ids, refreshed};

#[test]
fn the_order_is_exactly_that_of_its_two_chains() {
    let chains: [&[Label]; 2] = [
        &[Unsupported, Experimental, Assumed, Tested, Validated, Proved],
        &[Unsupported, Experimental, Assumed, Audited, Proved],
    ];
    for a in Label::ALL {
        for b in Label::ALL {
            let below =
                chains.iter().any(|chain| chain.iter().skip_while(|&&x| x != a).skip(1).any(|&x| x == b));
            assert_eq!((a < b, b > a), (below, below), "{a} and {b}");
        }
    }
}

#[test]
fn verified_is_not_a_label() {
    assert!("verified".parse::<Label>().unwrap_err().to_string().starts_with("unknown label `verified`"));
    assert_eq!("Proved".parse(), Ok(Proved));
}

#[test]
fn blank_evidence_is_refused() {
    for (evidence, field) in [
        (Evidence::proved("Z3", " "), "method"),
        (Evidence::proved("", "induction"), "tool"),
        (Evidence::validated("simulator", ""), "slice"),
        (Evidence::tested([""; 0]), "inputs"),
        (Evidence::audited("", "indoors"), "reviewer"),
        (Evidence::audited("Reviewer", ""), "conditions"),
        (Evidence::assumed(""), "reason"),
    ] {
        let error = Case::new([Claim::new("a", "P", evidence)]).unwrap_err();
        assert!(
            matches!(error, CaseError::Blank { claim, field: blank, .. } if claim == "a" && blank == field)
        );
    }
}

#[test]
fn names_have_to_be_unique_and_known() {
    let error = |claims: &[Claim]| Case::new(claims.to_vec()).unwrap_err().to_string();
    let a = || claim("a", Proved);
    assert_eq!(error(&[a(), a()]), "two claims are called `a`");
    assert!(error(&[a().resting_on("b")]).starts_with("`a` rests on `b`, which is not"));
    assert!(error(&[a().supporting("R")]).starts_with("`a` supports `R`, which is not"));
    assert!(error(&[a().covering("rust")]).contains("only the roles"));
    assert!(error(&[a().with_role(Role::Deployment).covering("b")]).contains("no such claim"));
}

#[test]
fn a_cycle_is_shown_without_the_way_into_it() {
    let claims =
        [("top", "a"), ("a", "b"), ("b", "c"), ("c", "a")].map(|(id, on)| claim(id, Proved).resting_on(on));
    assert_eq!(
        Case::new(claims).unwrap_err().to_string(),
        "circular justification: `a` rests on `b` rests on `c` rests on `a`"
    );
    let error = Case::new([claim("a", Proved).resting_on("a")]).unwrap_err();
    assert!(matches!(error, CaseError::Circular { cycle, .. } if cycle == ["a"]));
}

#[test]
fn weakest_dependencies_and_dependents() {
    let case = Case::new([
        claim("top", Proved).resting_on_all(["left", "right"]),
        claim("left", Proved).resting_on_all(["run", "review"]),
        claim("right", Proved).resting_on("run"),
        claim("run", Tested),
        claim("review", Audited),
        claim("apart", Assumed),
    ])
    .unwrap();
    let top = case.get("top").unwrap();
    assert_eq!(top.weakest().labels().collect::<Vec<_>>(), [Tested, Audited]);
    assert_eq!(ids(top.weakest_dependencies()), ["run", "review"]);
    assert_eq!(ids(top.dependencies()), ["run", "review", "left", "right"]);
    assert_eq!(ids(case.get("review").unwrap().dependents()), ["left", "top"]);
}

#[test]
fn a_premise_says_nothing_outside_its_scope() {
    let width = |w: u32| Scope::new().with_constant("W", w);
    let weakest = |premise: Scope, user: Claim| {
        Case::new([claim("p", Proved).with_scope(premise), user]).unwrap().get("u").unwrap().weakest()
    };
    for (premise, used, covered) in [
        (width(3), width(3), true),
        (width(3), width(32), false),
        (width(3), Scope::new(), false),
        (Scope::new(), width(32), true),
        (Scope::new().with_depth(20), Scope::new().with_depth(20), true),
        (Scope::new().with_depth(20), Scope::new().with_depth(21), false),
        (Scope::new().with_depth(20), Scope::new(), false),
        (Scope::new().with_log("a.csv"), Scope::new().with_log("b.csv"), false),
        (Scope::new().with_slice("0..9"), Scope::new(), false),
    ] {
        let expected = if covered { Proved.into() } else { Weakest::UNFOUNDED };
        let user = || claim("u", Proved);
        assert_eq!(weakest(premise.clone(), user().with_scope(used.clone()).resting_on("p")), expected);
        assert_eq!(weakest(premise, user().resting_on_at("p", used)), expected);
    }
}

#[test]
fn validation_does_not_reach_beyond_its_slice() {
    for (scope, gap) in [(Scope::new(), "every input"), (Scope::new().with_slice("all seeds"), "all seeds")] {
        let user = claim("u", Proved).with_scope(scope.clone()).resting_on("v");
        let case = Case::new([claim("v", Validated).with_scope(scope), user]).unwrap();
        assert_eq!(case.get("u").unwrap().misused_premises()[0].1, format!("the slice seed 1, not {gap}"));
    }
}

#[test]
fn staleness_reaches_what_rests_on_it_and_nothing_else() {
    let claims = [
        claim("base", Proved),
        claim("mid", Proved).resting_on("base"),
        claim("top", Proved).resting_on("mid"),
    ];
    let case = Case::new(claims).unwrap();
    let freshness = |case: &Case| case.claims().map(|claim| claim.freshness()).collect::<Vec<_>>();
    assert_eq!(freshness(&case), [Freshness::Unchecked; 3]);
    let mut case = refreshed(case, &["mid"]);
    assert_eq!(freshness(&case), [Freshness::Fresh, Freshness::Stale, Freshness::Stale]);
    assert_eq!(ids(case.get("top").unwrap().stale_by()), ["mid"]);
    case.refresh(|_| None);
    assert_eq!(freshness(&case), [Freshness::Stale; 3]);
}

#[test]
fn a_deep_chain_needs_no_deep_stack() {
    const DEPTH: usize = 100_000;
    let link = |index: usize| claim(&index.to_string(), Proved).resting_on((index + 1).to_string());
    let last = claim(&DEPTH.to_string(), Assumed);
    let case = Case::new((0..DEPTH).map(link).chain([last.clone()])).unwrap();
    assert!(case.judge(&Profile::default()).passes());
    assert_eq!(case.get("0").unwrap().weakest(), Assumed.into());
    assert_eq!(case.get("0").unwrap().chain().lines().count(), DEPTH + 1);
    assert_eq!(case.get(last.id()).unwrap().dependents().len(), DEPTH);

    let circular = Case::new((0..DEPTH).map(link).chain([last.resting_on("0")])).unwrap_err();
    assert!(circular.to_string().ends_with("`19` rests on (99981 more) rests on `0`"), "{circular}");
}
