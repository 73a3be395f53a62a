//! Every way in which a case can get weaker.

use certes_assurance::Label::{Assumed, Audited, Proved, Tested};
use certes_assurance::{Case, Claim, Evidence, Requirement, Scope, Verdict};

use crate::{about_itself, claim, fresh, refreshed};

fn weaker(then: &Case, now: &Case) -> Vec<String> {
    now.regressions_since(then).iter().map(ToString::to_string).collect()
}

#[test]
fn one_claim_gets_weaker() {
    let run = || claim("a", Tested);
    let restated = Claim::new("a", "less", Evidence::tested(["smoke"])).about(run().artifacts()[0].clone());
    for (now, expected) in [
        (claim("a", Assumed), "was tested, and is assumed"),
        (claim("a", Audited), "was tested, and is audited"),
        (about_itself("a", Evidence::tested(["other"])), "is no longer tested on smoke"),
        (restated, "said `a holds`, and says `less`"),
        (run().with_scope(Scope::new().with_depth(9)), "now covers depth 9, not every depth"),
        (run().with_scope(Scope::new().over_reals()), "now holds only over ℝ"),
        (run().with_scope(Scope::new().not_claiming("liveness")), "now does not claim liveness"),
        (run().vacuous_because("no call"), "is now vacuous: no call"),
        (claim("b", Proved), "is no longer made"),
    ] {
        assert_eq!(weaker(&fresh([run()]), &fresh([now])), [format!("claim `a` {expected}")]);
    }
    assert_eq!(
        weaker(&fresh([run()]), &refreshed(fresh([run()]), &["a"])),
        ["claim `a` was fresh, and is stale"]
    );
}

#[test]
fn a_second_assumption_is_seen_though_no_label_changes() {
    let case = |premises: &[&str]| {
        let lemma = claim("lemma", Proved).resting_on_all(premises.to_vec());
        fresh(
            premises
                .iter()
                .map(|id| claim(id, Assumed))
                .chain([lemma, claim("top", Proved).resting_on("lemma")]),
        )
    };
    assert_eq!(
        weaker(&case(&["x"]), &case(&["x", "y"])),
        ["claim `lemma` now rests on `y` (assumed)", "claim `top` rests on `lemma`, which got weaker"]
    );
    assert_eq!(weaker(&case(&["x", "y"]), &case(&["x"])), [""; 0]);
}

#[test]
fn gains_are_not_regressions() {
    let then = fresh([
        claim("a", Tested).with_scope(Scope::new().with_depth(5)),
        about_itself("b", Verdict::unknown("?")),
    ]);
    let now = fresh([claim("a", Proved).resting_on("c"), claim("b", Proved), claim("c", Proved)]);
    assert_eq!(weaker(&then, &now), [""; 0]);
}

#[test]
fn requirements_and_gates_regress_too() {
    let case = |claims: &[Claim]| {
        Case::builder().requirement(Requirement::new("R", "safe")).claims(claims.to_vec()).build().unwrap()
    };
    let then = case(&[claim("a", Proved).supporting("R")]);
    assert_eq!(
        weaker(&then, &case(&[about_itself("a", Verdict::refuted("x = 1")).supporting("R")])),
        [
            "claim `a` was proved, and is refuted",
            "requirement `R` is no longer supported",
            "gate G1 was closed, and is open"
        ]
    );
    let moved = case(&[claim("a", Proved), claim("b", Assumed).supporting("R")]);
    assert_eq!(weaker(&then, &moved), ["requirement `R` has weaker support"]);
    assert_eq!(
        weaker(&then, &Case::new([claim("a", Proved)]).unwrap()),
        ["requirement `R` is no longer listed"]
    );
}
