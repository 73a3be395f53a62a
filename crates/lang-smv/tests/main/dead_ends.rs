//! Temporal properties ignore runs that end, but do not pass once such a run has broken them.

use certes_lang_smv::{Budget, Model, Source};
use certes_model_check::Vacuity;
use certes_model_check::system::EngineKind;

const ENGINES: &[EngineKind] = &[
    EngineKind::Explicit,
    #[cfg(feature = "bdd")]
    EngineKind::Bdd,
];

/// A pump that may seize while it runs. It then has no step, and its counter would leave its range.
const PUMP: &str = "MODULE main IVAR kick : boolean; VAR state : {off, on, seized}; wear : 0..2;
    ASSIGN init(state) := off; init(wear) := 0;
    next(state) := case state = off : {off, on}; kick : seized; TRUE : off; esac;
    next(wear) := case state = seized : wear + 3; TRUE : 0; esac;
    TRANS state != seized ";

#[test]
fn a_property_is_vacuous_just_where_a_run_that_ends_has_broken_it() {
    for (specification, is_broken) in [
        ("LTLSPEC G state != seized", true),
        ("LTLSPEC G (state = on -> X state = off)", true),
        ("LTLSPEC G (state = on <-> X state != seized & state = on)", true),
        ("LTLSPEC G !(state = on & kick)", true),
        ("LTLSPEC G (Y state = on -> state = off)", true),
        ("LTLSPEC G (state = on -> F [0,1] state = off)", true),
        ("LTLSPEC G (state = on -> F [0,2] state = off)", false),
        ("LTLSPEC G F state = off", false),
        ("LTLSPEC G (state = seized -> X FALSE | Y state = on)", false),
        ("JUSTICE state = on LTLSPEC G F state = on", false),
        ("COMPASSION (state = off, state = on) LTLSPEC G F state = on & G wear = 0", false),
        ("JUSTICE state = on LTLSPEC G state != seized", true),
        ("SPEC AG state != seized", true),
        ("SPEC !EF state = seized", true),
        ("SPEC AG EX TRUE", true),
        ("SPEC AG EF state = off", true),
        ("SPEC AG AF state = off", false),
        ("SPEC EG state = off & EF state = on", false),
    ] {
        for &engine in ENGINES {
            let source = Source::new("pump.smv", format!("{PUMP} {specification}"));
            let report =
                Model::parse(&source).unwrap().with_engine(engine).check(&Budget::unlimited()).unwrap();
            let vacuity = report.findings()[0].vacuity();
            assert!(report.holds_allowing_vacuous(), "{specification}");
            assert_eq!(
                vacuity == Some(&Vacuity::BrokenByEndedRun),
                is_broken,
                "{specification}: {vacuity:?}"
            );
            assert_eq!(report.holds(), !is_broken, "{specification}");
        }
    }
}
