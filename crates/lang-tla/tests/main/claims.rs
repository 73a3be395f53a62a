//! What claims are limited to, and what they rest on.

use certes_lang_tla::{Budget, Pace, Search, Source};

use crate::{check, instance};

#[test]
fn a_property_rests_on_the_symmetry_that_its_invariant_was_checked_under() {
    let body = r#"CONSTANT P  VARIABLE x  Pick == x = "none" /\ x' \in P
        Spec == x = "none" /\ [][Pick]_x /\ WF_x(Pick)  Perms == Permutations(P)
        Live == <>(x \in P)  Mixed == Live /\ [](x # "other")"#;
    let report = check(
        body,
        "CONSTANT P = {a, b} SPECIFICATION Spec SYMMETRY Perms PROPERTY Live Mixed CHECK_DEADLOCK FALSE",
    );
    let premises = |at: usize| {
        let claim = report.findings()[at].claim("claim");
        Vec::from_iter(claim.premises().iter().map(|premise| premise.id().to_owned()))
    };
    assert_eq!(premises(0), ["fairness WF_x(Pick)"]);
    assert_eq!(premises(1), ["symmetry", "fairness WF_x(Pick)"]);
}

#[test]
fn different_constants_never_give_one_scope() {
    let scope = |setting: &str| {
        let body = "CONSTANT N  Hundred == 1..100  Thousand == 1..1000";
        instance(body, &format!("CONSTANT N {setting}")).unwrap().scope(Search::Safety)
    };
    let listed =
        |last: u32| format!("= {{{}}}", Vec::from_iter((1..=last).map(|n| n.to_string())).join(", "));
    for [one, other] in [["<- Hundred", "<- Thousand"], ["<- Nat", "<- Int"], [&listed(100), &listed(101)]] {
        assert!(scope(one).covers(&scope(one)) && !scope(one).covers(&scope(other)), "{one}");
    }
}

#[test]
fn a_scope_names_what_ticks_and_random_choices_leave_out() {
    let mut dice =
        instance("VARIABLE x  Init == x = RandomElement(1..6)  Next == x' = x", "INIT Init NEXT Next")
            .unwrap();
    let has = |limits: &[String], word| limits.iter().any(|limit| limit.contains(word));
    assert!(has(dice.scope(Search::Timed).not_claimed(), "stutter"));
    assert!(!has(dice.scope(Search::Liveness).not_claimed(), "stutter"));
    let log = dice.read_log(&Source::new("log", "x\n4\n")).unwrap();
    let claim = dice.follow(&log, Pace::EveryStep, &Budget::unlimited()).unwrap().claim("claim", "log");
    assert!(has(claim.scope().not_claimed(), "random choice"));
}
