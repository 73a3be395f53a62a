//! What claims are limited to.

use certes_lang_smv::{Budget, Model, Source};

#[test]
fn a_temporal_claim_leaves_out_the_runs_that_end() {
    let text = "MODULE main VAR x : 0..3; DEFINE stop := 0; INIT x = 0 TRANS x = 0 & next(x) in {0, stop}
        LTLSPEC G x < 3  SPEC AG x < 3  INVARSPEC x < 4";
    let limits = |stop| {
        let mut model = Model::parse_with(&Source::new("m", text), [("stop", stop)]).unwrap();
        let report = model.check(&Budget::unlimited()).unwrap();
        assert_eq!(report.holds(), stop == "0");
        assert!(report.holds_allowing_vacuous());
        let claims = Vec::from_iter(report.findings().iter().map(|finding| finding.claim("claim")));
        assert!(claims.iter().all(|claim| claim.scope().constants().eq([("stop", stop)])));
        Vec::from_iter(claims.iter().map(|claim| claim.scope().not_claimed().len()))
    };
    assert_eq!(limits("3"), [1, 1, 0]);
    assert_eq!(limits("0"), [0, 0, 0]);
}
