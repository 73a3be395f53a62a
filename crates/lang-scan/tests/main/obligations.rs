//! The five obligations, what their proofs rest on, and the advice.

use certes_lang_scan::controller::assurance::{Case, Gate, Label};
use certes_lang_scan::controller::{Budget, Kind, Options, Value, Verdict, WarrantError};

use crate::{controller, failures, of_kind, premises, solver, verify};

const IO: &str = "VAR_INPUT go : BOOL; n : INT; END_VAR VAR_OUTPUT x, y : INT; END_VAR ";

#[test]
fn power_on_and_the_step_are_told_apart() {
    assert_eq!(failures(&verify(&format!("{IO} x := 1; INVARIANT x > 0;"))), ["x > 0 (at power-on)"]);
    assert_eq!(failures(&verify(&format!("{IO} x := n; INVARIANT x >= 0;"))), ["x >= 0 (after every scan)"]);
}

#[test]
fn invariants_help_each_other_and_a_false_one_helps_none() {
    assert!(
        verify(&format!(
            "{IO} VAR_TEMP t : INT; END_VAR t := x; x := y; y := t; INVARIANT x = 0; INVARIANT y = 0;"
        ))
        .holds()
    );
    let leaning = verify(&format!("{IO} y := x; x := n; INVARIANT y = 0; INVARIANT x = 0;"));
    assert_eq!(failures(&leaning).len(), 2);
    let unfounded = verify(&format!("{IO} y := 100 / (x + 1); x := -1; INVARIANT x = -1;"));
    assert_eq!(failures(&unfounded), ["x = -1 (at power-on)", "the divisor is not zero"]);
}

#[test]
fn a_fault_past_a_long_timer_is_found() {
    let found = verify(&format!("PERIOD 1; {IO} VAR t : TON; END_VAR t(TRUE, 300); INVARIANT NOT t.Q;"));
    assert!(matches!(found.findings()[1].verdict(), Verdict::Refuted(trace) if trace.scans().len() == 301));
}

#[test]
fn what_is_neither_proved_nor_broken_shows_its_step() {
    let controller = controller("VAR c : DINT; END_VAR c := c + 1; INVARIANT c <> 1000000;");
    let options = Options::new().with_depth(3).with_time_each(std::time::Duration::from_secs(1));
    let report = controller.prove_with(&options, &solver(), &Budget::unlimited());
    let Verdict::Unproved(step) = report.findings()[1].verdict() else { panic!() };
    assert_eq!((&step.start()[0].1, &step.scans()[0][0].1), (&Value::Int(999_999), &Value::Int(1_000_000)));
}

#[test]
fn divisors_and_indices_count_wherever_they_are_evaluated() {
    for (body, fails) in [
        ("IF n <> 0 THEN x := 9 / n; END_IF;", false),
        ("IF n <> 0 AND_THEN 9 / n > 1 THEN x := 1; END_IF;", false),
        ("IF n <> 0 AND 9 / n > 1 THEN x := 1; END_IF;", true),
        ("x := SEL(n = 0, 9 / n, 0);", true),
        ("ASSUME 9 / n > 1;", true),
        ("INVARIANT 9 / n < 99;", true),
        ("INVARIANT n <> 0 => 9 / n < 99;", false),
        ("RULE r PRIORITY 1 WHEN n > 0 THEN x := 9 MOD n; END_RULE", false),
        ("VAR a : ARRAY[1..3] OF INT; END_VAR IF n > 0 AND n <= 3 THEN a[n] := 1; END_IF;", false),
        ("VAR a : ARRAY[1..3] OF INT; END_VAR IF n >= 0 AND n <= 3 THEN x := a[n]; END_IF;", true),
        ("VAR a : ARRAY[1..3] OF INT; END_VAR FOR k := 1 TO 3 DO a[k] := a[k + 1]; END_FOR;", true),
        ("VAR a : ARRAY[-2..300] OF BOOL; END_VAR a[TO_USINT(n)] := go;", false),
    ] {
        let found = verify(&format!("{IO}{body}"));
        assert_eq!(
            found
                .findings()
                .iter()
                .filter(|finding| matches!(finding.verdict(), Verdict::Refuted(_)))
                .count(),
            usize::from(fails),
            "{body}"
        );
        assert_eq!(found.holds_allowing_vacuous(), !fails, "{body}");
    }
}

#[test]
fn contracts_bind_both_the_body_and_the_caller() {
    let function = |require| {
        format!(
            "{IO} FUNCTION f(p : INT) : INT {require} ENSURE f >= 0; f := ABS(p); END_FUNCTION x := f(n);"
        )
    };
    let found = verify(&function(""));
    assert!(
        matches!(found.findings()[0].verdict(), Verdict::Refuted(call) if call.start()[0].1 == Value::Int(-32768))
    );
    assert_eq!(failures(&verify(&function("REQUIRE p > -32768;"))), ["f requires p > -32768"]);
    assert!(
        of_kind(&verify(&function("REQUIRE p > p;")), Kind::Contract)[0]
            .verdict()
            .proof()
            .unwrap()
            .vacuity()
            .is_some()
    );
}

#[test]
fn rules_conflict_only_at_one_priority_on_one_place_with_two_values() {
    for (first, second, fails) in [
        ("1 WHEN go THEN x := 1;", "1 WHEN n > 0 THEN x := 2;", true),
        ("1 WHEN go THEN x := 1;", "2 WHEN n > 0 THEN x := 2;", false),
        ("1 WHEN go THEN x := 1;", "1 WHEN n = 1 THEN x := n;", false),
        ("1 WHEN go THEN a[0] := 1;", "1 WHEN go THEN a[1] := 2;", false),
        ("1 WHEN go THEN a[0] := 1;", "1 WHEN go THEN a[TO_SINT(n > 0)] := 2;", true),
    ] {
        let found = verify(&format!(
            "{IO} VAR a : ARRAY[0..1] OF INT; END_VAR RULE p PRIORITY {first} END_RULE RULE q PRIORITY {second} END_RULE"
        ));
        assert_eq!(found.holds_allowing_vacuous(), !fails, "{first} {second}");
    }
}

const EXTERNAL: &str = "EXTERN FUNCTION size(p : INT) : INT ENSURE size >= 0; BY size_i16; END_FUNCTION
    EXTERN FUNCTION other(p : INT) : INT ENSURE other < 9; BY unused; END_FUNCTION";

#[test]
fn provenance_names_only_what_a_proof_used() {
    let found = verify(&format!(
        "{IO} {EXTERNAL} VAR s, o : INT; END_VAR ASSUME go; ASSUME n <= 5; ASSUME n > -9;
         y := x; x := n; s := size(n); o := other(n);
         INVARIANT x <= 5; INVARIANT y <= 5; INVARIANT s >= 0; INVARIANT x = n; INVARIANT s < 9;"
    ));
    let steps = of_kind(&found, Kind::Step);
    let used = Vec::from_iter(steps.iter().map(|finding| premises(finding)));
    assert_eq!(used, [&["assumption-2"][..], &["assumption-2"], &["extern-size"], &[], &[]]);
    assert!(
        matches!(steps[4].verdict(), Verdict::Refuted(trace) if trace.scans()[0].iter().any(|(name, _)| name == "size#1"))
    );
}

#[test]
fn a_contract_that_no_result_meets_hides_no_fault() {
    let note = |contract: &str| {
        let found = verify(&format!(
            "{IO} EXTERN FUNCTION f(p : INT) : INT {contract} BY code; END_FUNCTION x := f(n);"
        ));
        of_kind(&found, Kind::Contract).first().map(|finding| match finding.verdict() {
            Verdict::Refuted(trace) => trace.note().unwrap().split(' ').nth(3).unwrap().to_owned(),
            other => panic!("{other:?}"),
        })
    };
    assert_eq!(note("ENSURE f = 100 / p;").unwrap(), "f(0)");
    assert_eq!(note("ENSURE f > p;").unwrap(), "f(32767)");
    assert_eq!(note("ENSURE f >= 0 AND (f = p OR f = -p);").unwrap(), "f(-32768)");
    assert_eq!(note("REQUIRE p <> 0; ENSURE f = 100 / p;"), None);
}

#[test]
fn enumeration_warrants_exactly_the_contract_that_it_checked() {
    let text = format!("{IO} {EXTERNAL} x := size(n); INVARIANT x >= 0;");
    let (own, budget) = (controller(&text), Budget::unlimited());
    let code = |abs: fn(i16) -> i16| {
        move |arguments: &[Value]| Value::Int(abs(arguments[0].as_int().unwrap() as i16).into())
    };
    let broken = own.functions()[0].enumerate(code(i16::wrapping_abs), &budget);
    assert!(
        matches!(broken, Err(WarrantError::Broken { arguments, .. }) if arguments == [Value::Int(-32768)])
    );
    let warrant = own.functions()[0].enumerate(code(i16::saturating_abs), &budget).unwrap();
    assert_eq!(warrant.calls(), 65_536);
    for (text, label) in
        [(text.clone(), Label::Proved), (text.replace("size >= 0", "size > 0"), Label::Assumed)]
    {
        let case = Case::new(verify(&text).claims_with(&[warrant.claim()])).unwrap();
        assert_eq!(case.get("invariant-1").unwrap().weakest(), label.into());
    }
}

#[test]
fn a_controller_that_does_nothing_is_noticed() {
    let text = "VAR_INPUT level : INT (0..100); END_VAR VAR_OUTPUT pump : BOOL; END_VAR
        RULE start PRIORITY 1 WHEN level > 100 THEN pump := TRUE; END_RULE INVARIANT pump => level > 20;";
    let found = verify(text);
    assert!(found.holds());
    let advice = Vec::from_iter(
        found
            .advice()
            .iter()
            .map(|advice| (advice.to_string(), advice.is_certain(), advice.premises().len())),
    );
    assert_eq!(
        advice,
        [
            ("the output `pump` never changes: it is FALSE for ever".to_owned(), true, 1),
            ("the rule `start` never fires".to_owned(), true, 1)
        ]
    );
    assert_eq!(found.findings()[0].verdict().proof().unwrap().vacuity(), Some("its left side never holds"));
    let case = Case::new(found.claims()).unwrap();
    assert!(case.gate(Gate::G2).reasons().iter().any(|reason| reason.contains("specification-1")));
    assert_eq!(verify(&text.replace("> 100", "> 99")).advice(), []);
}

#[test]
fn assumptions_that_allow_nothing_are_noticed() {
    let found = verify(&format!("{IO} ASSUME n > 5; ASSUME go; ASSUME n < 5; x := n; INVARIANT x = 0;"));
    assert!(
        found.findings()[1].verdict().proof().unwrap().vacuity().is_some()
            && found.advice()[0].to_string().contains("contradict")
    );
    assert_eq!(found.advice()[0].premises().len(), 2);
    let later = verify(&format!("{IO} ASSUME go AND x < 2; x := x + 1; y := x; INVARIANT x <= 2;"));
    assert_eq!(later.advice()[0].to_string(), "the assumptions can allow 2 scans and then no input at all");
}

#[test]
fn a_contract_names_each_function_once() {
    let link = |k| format!("FUNCTION g{k}(p : INT) : INT g{k} := g{}(p); END_FUNCTION ", k - 1);
    let own = controller(&format!(
        "FUNCTION g0(p : INT) : INT g0 := p; END_FUNCTION {}
        EXTERN FUNCTION f(p : INT) : INT ENSURE f = g9(p); BY w; END_FUNCTION",
        String::from_iter((1..10).map(link))
    ));
    assert_eq!(own.functions()[10].contract().matches(" where ").count(), 10);
}

#[test]
fn contracts_that_differ_read_differently() {
    let contract = |ensure: &str| {
        let own = controller(&format!(
            "TYPE Mode : (Off, On); END_TYPE
            VAR CONSTANT LOW : ARRAY[0..1] OF BOOL := [TRUE]; HIGH : ARRAY[1..2] OF BOOL := [TRUE]; END_VAR
            EXTERN FUNCTION f(n : SINT; On, m : Mode) : BOOL ENSURE f = ({ensure}); BY w; END_FUNCTION"
        ));
        own.functions()[0].contract()
    };
    for (one, other) in [
        ("SHL(USINT#1, n) > 0", "SHL(UINT#1, n) > 0"),
        ("SEL(n > 0, SINT#0, 100) * 2 > 0", "SEL(n > 0, INT#0, 100) * 2 > 0"),
        ("LOW[n]", "HIGH[n]"),
        ("m = On", "m = Mode#On"),
    ] {
        assert_ne!(contract(one), contract(other));
    }
}
