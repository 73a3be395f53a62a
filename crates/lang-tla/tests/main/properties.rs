//! Temporal properties, fairness and vacuity.

use certes_lang_tla::model_check::mtl::{self, Context, Interval};
use certes_lang_tla::model_check::{Checker, Outcome};
use certes_lang_tla::{Budget, Restriction, Source, Vacuity, Verdict};

use crate::{check, counterexample, firsts, instance};

const BLINKER: &str = r"VARIABLES x, on
    vars == <<x, on>>
    Init == x = 0 /\ on = FALSE
    Blink == on' = ~on /\ x' = x
    Count == on /\ x < 2 /\ x' = x + 1 /\ on' = on
    Never == x > 5 /\ UNCHANGED vars
    Bare == Init /\ [][Blink \/ Count \/ Never]_vars
    Weak == Bare /\ WF_vars(Blink) /\ WF_vars(Count)
    Strong == Bare /\ WF_vars(Blink) /\ SF_vars(Count)
    Idle == Bare /\ WF_vars(Blink) /\ SF_on(Count)
    Steady == Bare /\ <>[]on /\ WF_vars(Count)
    Absurd == Bare /\ <>(x = 7)
    Low == x < 2
    ";

/// `None` if the property is false, and otherwise why it is vacuous.
#[track_caller]
fn judge(specification: &str, property: &str) -> Option<Option<Vacuity>> {
    let report =
        check(&format!("{BLINKER}P == {property}"), &format!("SPECIFICATION {specification} PROPERTY P"));
    match report.findings()[0].verdict() {
        Ok(Verdict::Holds(vacuity)) => Some(vacuity.clone()),
        Ok(Verdict::Refuted(Some(_))) => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn liveness_needs_the_right_fairness() {
    for (specification, holds) in
        [("Bare", false), ("Weak", false), ("Idle", false), ("Strong", true), ("Steady", true)]
    {
        assert_eq!(judge(specification, "<>(x = 2)"), holds.then_some(None), "{specification}");
    }
    let report = check(&format!("{BLINKER}P == <>on"), "SPECIFICATION Bare PROPERTY P");
    assert!(counterexample(&report).to_string().ends_with("then it stutters for ever\n"));
}

#[test]
fn a_property_is_split_into_its_conjuncts() {
    for (property, holds) in [
        (r"x = 0 /\ [](x < 3) /\ [][x' >= x]_x /\ []<>on", true),
        (r"x = 1 /\ []<>on", false),
        ("[]Low", false),
        ("[][x' = x]_on", true),
        ("[][on' # on]_vars", false),
        (r"\A n \in 0..1 : x = n ~> x = n + 1", true),
        (r"\E n \in 0..2 : <>[](x = n)", true),
        (r"\E n \in 0..1 : <>[](x = n)", false),
        (r"[]<><<Blink>>_on /\ <>[][~Count]_x /\ WF_x(Count)", true),
        ("[]<><<Count>>_x", false),
        ("IF on THEN []on ELSE <>on", true),
    ] {
        assert_eq!(judge("Strong", property), holds.then_some(None), "{property}");
    }
}

#[test]
fn vacuity_is_reported() {
    let silent = Some(Some(Vacuity::TriggerNeverFires(0)));
    assert_eq!(judge("Strong", r"[](\A n \in 3..4 : x = n => on)"), silent);
    assert_eq!(judge("Strong", r"[](\A n \in 2..4 : x = n => x > 1)"), Some(None));
    assert_eq!(judge("Strong", "x = 3 ~> on"), silent);
    assert_eq!(judge("Absurd", "<>(x = 9)"), Some(Some(Vacuity::NoFairRun)));
    assert_eq!(judge("Strong CONSTRAINT Low", "<>(x = 9)"), Some(Some(Vacuity::NoFairRun)));
    assert_eq!(
        Vec::from_iter(check(BLINKER, "SPECIFICATION Bare").idle_actions().iter().map(|(name, _)| name)),
        ["Never"]
    );

    let empty = check(r"VARIABLE x  Init == x \in {}  Next == x' = x", "INIT Init NEXT Next");
    assert_eq!(empty.findings()[0].verdict(), Ok(&Verdict::Holds(Some(Vacuity::NoInitialState))));
}

#[test]
fn symmetry_is_not_applied_to_liveness() {
    // Up to symmetry there is one state, in which the step that passes the token would seem to stutter.
    let body = r"CONSTANT P  VARIABLE holder
        Pass == holder' \in P \ {holder}
        Spec == holder \in P /\ [][Pass]_holder /\ WF_holder(Pass)
        All == \A p \in P : []<>(holder = p)
        Perms == Permutations(P)";
    let with =
        |set| check(body, &format!("CONSTANT P = {set} SPECIFICATION Spec SYMMETRY Perms PROPERTY All"));
    assert_eq!(with("{a, b}").findings()[0].verdict(), Ok(&Verdict::Holds(None)));
    assert_eq!(with("{a, b}").stats().unwrap().states, 1_u8.into());
    assert!(counterexample(&with("{a, b, c}")).loop_start.is_some());
}

#[test]
fn a_view_applies_to_liveness() {
    let body = r"VARIABLES x, count
        Next == x' = 1 - x /\ count' = count + 1
        Spec == x = 0 /\ count = 0 /\ [][Next]_x /\ WF_x(Next)
        View == x
        Settles == <>[](x = 0)";
    assert_eq!(
        firsts(counterexample(&check(body, "SPECIFICATION Spec VIEW View PROPERTY Settles"))),
        ["0", "1"]
    );
}

#[test]
fn an_unsupported_property_blocks_no_other() {
    let report = check(
        &format!(r"{BLINKER}P == \EE h : [](h = x)  Q == <>(x = 2)"),
        "SPECIFICATION Strong PROPERTIES P Q",
    );
    assert!(report.findings()[0].verdict().is_err());
    assert_eq!(report.findings()[1].verdict(), Ok(&Verdict::Holds(None)));
}

#[test]
fn in_the_timed_model_a_step_is_a_tick() {
    let body = r#"VARIABLES left, phase
        Init == left = 5 /\ phase = "busy"
        Next == left > 0 /\ left' \in {left - 1, left - 2} \cap Nat /\ phase' = IF left' = 0 THEN "done" ELSE phase
        View == phase"#;
    let mut instance = instance(body, "INIT Init NEXT Next VIEW View").unwrap();
    let source = Source::new("formula", "F[0,2] G (phase = done & {left = 0})");
    let context = Context::only_candidate(mtl::parse(source.text()).unwrap()).unwrap();
    let context = context.try_map(|atom| instance.atom(atom, &source)).unwrap();
    let budget = Budget::unlimited();
    let found = Checker::new(instance.timed_model(&budget).unwrap()).weaken(&context, &budget).unwrap();
    assert_eq!(*found.outcome(), Outcome::Weakened(Interval::new(0, 5).unwrap()));
}

#[test]
fn always_an_action_is_also_about_steps_that_change_nothing() {
    for property in ["[](vars' # vars)", r"[]<<Blink \/ Count>>_vars", r"[](Blink \/ Count)"] {
        assert_eq!(judge("Strong", property), None, "{property}");
    }
    assert_eq!(judge("Bare", r"[]([x' > x]_x /\ [Blink]_on)"), Some(None));
}

#[test]
fn a_variable_that_the_subscript_leaves_out_is_a_restriction() {
    let restrictions = |subscript: &str| {
        let body = format!(r"{BLINKER}S == Init /\ [][Blink]_{subscript}");
        instance(&body, "SPECIFICATION S").unwrap().restrictions()
    };
    assert_eq!(restrictions("on"), [Restriction::Subscript("x".into())]);
    assert_eq!(restrictions("<<x % 2, on>>"), [Restriction::Subscript("x".into())]);
    assert_eq!(restrictions("vars"), []);
    assert_eq!(restrictions("<< <<on>>, vars >>"), []);
}

#[test]
fn a_conjunct_that_safety_ignores_is_warned_of() {
    let warnings = |config| instance(BLINKER, config).unwrap().warnings().to_vec();
    assert!(warnings("SPECIFICATION Steady")[0].message().contains("counts only for liveness"));
    assert_eq!(warnings("SPECIFICATION Strong"), []);
}

#[test]
fn a_view_that_hides_what_a_property_asks_refutes_nothing() {
    let body = r"VARIABLES x, y
        Next == x' = 1 - x /\ y' = IF x = 1 THEN 1 - y ELSE y
        Spec == x = 0 /\ y = 0 /\ [][Next]_<<x, y>> /\ WF_x(Next)
        View == x
        P == []<>(y = 1)";
    assert!(check(body, "SPECIFICATION Spec PROPERTY P").holds());
    let message = crate::error(body, "SPECIFICATION Spec PROPERTY P VIEW View");
    assert!(message.contains("that the property tells apart"), "{message}");
}

#[test]
fn a_trigger_counts_only_in_behaviours_of_the_specification() {
    let body = r"VARIABLE x  Spec == x = 0 /\ [][x = 0 /\ x' \in 1..2]_x /\ <>[](x = 1)
        Silent == x = 2 ~> x = 7  Fired == x = 0 ~> x = 1";
    let report = check(body, "SPECIFICATION Spec PROPERTY Silent Fired CHECK_DEADLOCK FALSE");
    assert_eq!(report.findings()[0].verdict(), Ok(&Verdict::Holds(Some(Vacuity::TriggerNeverFires(0)))));
    assert_eq!(report.findings()[1].verdict(), Ok(&Verdict::Holds(None)));
}

#[test]
fn an_atom_of_another_instance_is_refused() {
    use certes_lang_tla::model_check::{Checker, Property};
    let body = "CONSTANT N  VARIABLE x  Init == x = 3  Next == x' = x";
    let [mut small, mut large] =
        [1, 5].map(|n| instance(body, &format!("CONSTANT N = {n} INIT Init NEXT Next")).unwrap());
    let (bound, budget) = (Source::new("atom", "x < N"), Budget::unlimited());
    let [foreign, own] =
        [small.predicate(&bound), large.predicate(&bound)].map(|atom| Property::Invariant(atom.unwrap()));
    let mut checker = Checker::new(large.model(&budget).unwrap());
    assert!(checker.check(&foreign, &budget).unwrap_err().to_string().contains("another instance"));
    assert!(matches!(checker.check(&own, &budget), Ok(Verdict::Holds(None))));
}

#[test]
fn a_temporal_case_is_not_false_where_no_guard_holds() {
    let report = check(&format!("{BLINKER}P == ~(CASE on -> <>on)"), "SPECIFICATION Strong PROPERTY P");
    assert!(report.findings()[0].verdict().is_err());
    assert_eq!(judge("Strong", "CASE on -> []on [] OTHER -> <>on"), Some(None));
}

#[test]
fn a_run_or_a_state_of_another_instance_is_refused() {
    use certes_lang_tla::Trace;
    use certes_lang_tla::model_check::{Model, Property, Sink};
    let body = r"VARIABLES a, b, c, d, e, f, g, h
        Init == a = <<{1}>> /\ b = 0 /\ c = 0 /\ d = 0 /\ e = 0 /\ f = 0 /\ g = 0 /\ h = 0
        Next == h = 0 /\ h' = 1 /\ UNCHANGED <<a, b, c, d, e, f, g>>";
    let (mut own, mut other) =
        (instance(body, "INIT Init NEXT Next").unwrap(), instance(BLINKER, "SPECIFICATION Bare").unwrap());
    let (atom, budget) = (other.predicate(&Source::new("atom", "on")).unwrap(), Budget::unlimited());
    let mut checker = Checker::new(own.model(&budget).unwrap());
    let Ok(Verdict::Refuted(Some(run))) = checker.check(&Property::NoDeadlock, &budget) else {
        panic!("it ends")
    };
    let last = Vec::from_iter(checker.model().trace(&run).states[1].iter().map(|each| each.text.clone()));
    assert_eq!(last, ["<<{1}>>", "0", "0", "0", "0", "0", "0", "1"]);

    let (model, state) = (other.model(&budget).unwrap(), &run.states()[0]);
    assert_eq!(model.trace(&run), Trace::default());
    assert!(model.successors(state, &mut Sink::new(&budget)).is_err());
    assert!(model.holds(&atom, state).is_err() && model.representative(state).is_err());
}
