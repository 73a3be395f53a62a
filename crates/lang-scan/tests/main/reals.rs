//! Error bounds, and the step to doubles.

use certes_lang_scan::controller::assurance::{Case, Profile};
use certes_lang_scan::controller::{Budget, Kind, Options, Verdict};

use crate::{controller, failures, of_kind, premises, solver, verify};

const IO: &str = "VAR_INPUT u : REAL; go : BOOL; END_VAR VAR_OUTPUT s, t : REAL; END_VAR ";

#[test]
fn the_steady_error_is_derived_and_proved() {
    for (update, bound) in [
        ("s := 0.9 * s + 0.1 * u;", Some("3/100")),
        ("s := -0.5 * s + 2.0 * u + 7.0;", Some("3/25")),
        ("t := 0.5 * t + u; s := 0.5 * s + t;", Some("3/25")),
        ("IF go THEN s := 0.5 * s + u; END_IF;", Some("3/50")),
        ("s := LIMIT(0.0, SEL(go, s / 2.0 + u, ABS(u) * 3.0), 5.0);", Some("9/100")),
        ("s := s + u;", None),
        ("s := 1.5 * s + u;", None),
        ("s := u * u;", None),
        ("IF u > 0.0 THEN s := 1.0; END_IF;", None),
    ] {
        let found = verify(&format!(
            "PERIOD T#10ms JITTER T#500us; {IO} SENSOR u ERROR 0.01 SLEW 40.0; {update} ERROR_BOUND s;"
        ));
        let finding = &found.findings()[0];
        assert_eq!(finding.bound().map(ToString::to_string).as_deref(), bound, "{update}");
        assert_eq!((finding.verdict().holds(), finding.is_over_reals()), (bound.is_some(), true), "{update}");
        assert_eq!(premises(finding).len(), if bound.is_some() { 2 } else { 0 });
    }
}

#[test]
fn a_limit_below_the_steady_error_is_broken_by_a_run() {
    let outcome = |limit| {
        verify(&format!("{IO} SENSOR u ERROR 0.1; s := 0.5 * s + u; ERROR_BOUND s <= {limit};")).findings()[0]
            .verdict()
            .clone()
    };
    assert!(outcome("0.2").holds());
    assert!(matches!(outcome("0.18"), Verdict::Refuted(trace) if trace.scans().len() == 4));
}

#[test]
fn what_holds_over_the_reals_needs_its_step_to_doubles() {
    let filter = "ASSUME u >= 0.0 AND u <= 1.0; s := 0.9 * s + 0.1 * u; t := u;";
    for (body, word) in [
        (format!("{filter} INVARIANT s >= 0.0 AND s <= 1.001;"), "Holds"),
        (format!("{filter} INVARIANT s >= 0.0 AND s <= 1.0;"), "Unproved"),
        (format!("{filter} INVARIANT s >= 0.0 AND s <= 1.0; ASSUME FLOAT64 'margins are wide';"), "Assumed"),
        ("s := 0.1; t := s * 3.0; INVARIANT go => t = 0.3;".to_owned(), "Refuted"),
        ("s := u * 2.0; t := u; INVARIANT u >= 0.0 => s >= 0.0;".to_owned(), "Unproved"),
    ] {
        let controller = controller(&format!("{IO}{body}"));
        let [exact, rounded] = [false, true].map(|on_doubles| {
            controller.prove_with(&Options::new().with_doubles(on_doubles), &solver(), &Budget::unlimited())
        });
        assert!(exact.holds(), "{body}");
        let finding = of_kind(&rounded, Kind::Representation).pop().unwrap();
        assert!(finding.not_claimed()[0].contains("NaN"));
        let step = finding.verdict();
        assert!(format!("{step:?}").starts_with(word), "{body}: {step:?}");
        let passes = [&exact, &rounded]
            .map(|found| Case::new(found.claims_with(&[])).unwrap().judge(&Profile::float64()).passes());
        assert_eq!(passes, [word == "Assumed", step.holds()], "{body}");
    }
}

#[test]
fn constants_are_rounded_too() {
    const ONE: &str = "t := 1.0E17; t := (t + 1.0) - t;";
    for (body, failing) in [
        (format!("{ONE} s := 1.0 / t;"), &["the divisor is not zero (on doubles)"][..]),
        (
            format!("VAR a : ARRAY[1..2] OF REAL; END_VAR {ONE} s := a[TRUNC(t)];"),
            &["the index is within `a` (on doubles)"],
        ),
        (
            "FUNCTION f(p : REAL) : REAL f := p / 1.0E-400; END_FUNCTION".to_owned(),
            &["the divisor is not zero (on doubles)"],
        ),
        ("FUNCTION f(p : REAL) : REAL f := p * p / 2.0; END_FUNCTION s := f(u) / 3.0;".to_owned(), &[]),
        (
            "VAR big : REAL := 1.0E400; END_VAR s := big; INVARIANT go => s = big;".to_owned(),
            &["go => s = big (after every scan) (on doubles)"],
        ),
    ] {
        let options = Options::new().with_doubles(true);
        let found = controller(&format!("{IO}{body}")).prove_with(&options, &solver(), &Budget::unlimited());
        assert_eq!(failures(&found), failing, "{body}");
    }
}

#[test]
fn generated_code_needs_the_step_to_doubles_and_a_run_outweighs_an_assumption() {
    const ASSUMED: &str = "ASSUME FLOAT64 'it is close enough';";
    let step = |body: &str| {
        let report = verify(&format!("{IO}{body}"));
        let steps = of_kind(&report, Kind::Representation);
        steps.last().map(|step| format!("{:?}", step.verdict()).split('(').next().unwrap().to_owned())
    };
    // Three tenths make more than 0.3 on doubles.
    let creeps = "VAR n : INT (0..3); END_VAR IF n < 3 THEN n := n + 1; s := s + 0.1; END_IF;
        INVARIANT s * 10.0 = TO_REAL(n);";
    let drifts = "ASSUME u >= 0.0 AND u <= 1.0; s := (u + 1.0) - 1.0; INVARIANT s = u;";
    let halves = "ASSUME u >= 0.0 AND u <= 1.0; s := 0.5 * u; INVARIANT s <= 1.0;";
    for body in [creeps, drifts] {
        assert_eq!(step(body), None, "{body}");
        for extra in ["GENERATE RUST;", "GENERATE ST;", ASSUMED] {
            assert_eq!(step(&format!("{body} {extra}")).unwrap(), "Refuted", "{body} {extra}");
        }
    }
    assert_eq!(step(&format!("{halves} GENERATE RUST;")).unwrap(), "Holds");
    let bounded = "SENSOR u ERROR 0.1; s := 0.5 * s + u; ERROR_BOUND s; GENERATE RUST;";
    assert_eq!(step(bounded).unwrap(), "Unknown");
    assert_eq!(step(&format!("{bounded} {ASSUMED}")).unwrap(), "Assumed");
}
