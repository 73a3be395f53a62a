//! How states are built, counted and shown.

use std::num::NonZeroUsize;

use certes_lang_tla::{Budget, Kind, Options, Verdict};

use crate::{check, counterexample, error, firsts, instance, states, try_check};

const STEPS: &str = "INIT Init NEXT Next CHECK_DEADLOCK FALSE";

fn from_zero(definitions: &str) -> String {
    format!("VARIABLES x, y\nInit == x = 0 /\\ y = 0\n{definitions}")
}

#[test]
fn the_first_mention_assigns_and_later_ones_test() {
    for (definitions, count) in [
        (r"Next == x' \in 1..4 /\ x' \in 3..9 /\ y' = x'", 3),
        (r"Set(v, e) == v' = e  Next == Set(x, 1) /\ Set(y, 2)", 2),
        (r"Both(A, B) == A /\ B  Next == Both(x' = 1 \/ x' = 2, UNCHANGED y)", 3),
        (r"Next == (x = 0 => x' = 1) /\ (x # 0 => x' = 2) /\ IF x' = 1 THEN y' = 1 ELSE UNCHANGED y", 3),
        (r"Next == y' = 0 /\ \A n \in x..x + 1 : \E d \in 0..2 : x' = (n + d) % 4", 4),
        (r"Next == LET twice == <<x', x'>> IN x' \in 1..3 /\ y' = twice[1] + twice[2] /\ y' # 4", 3),
        (r"Inc == x' = (x + 2) % 8 /\ UNCHANGED y  Next == Inc \cdot Inc", 2),
        (r"Next == <<x' \in 0..1 /\ y' = y>>_x /\ ~ENABLED (x = 1 /\ x' = 0)", 2),
        (
            r"RECURSIVE Down(_)  Down(n) == IF n = 0 THEN x' = 0 ELSE (x' = n \/ Down(n - 1)) /\ x' # n - 2
           Next == Down(4) /\ y' = 0",
            3,
        ),
    ] {
        assert_eq!(states(&from_zero(definitions), STEPS), count, "{definitions}");
    }
    assert_eq!(states(r"VARIABLE s  Init == s \subseteq 1..3  Next == s' \subseteq s", STEPS), 8);
}

#[test]
fn a_variable_needs_a_finite_value_before_it_is_read() {
    assert!(error(&from_zero(r"Next == y' = x' /\ x' = 1"), STEPS).contains("before it is given a value"));
    assert!(error(&from_zero(r"Next == 1 = x' /\ y' = 1"), STEPS).contains("before it is given a value"));
    assert!(error(&from_zero("Next == x' = 1"), STEPS).contains("no value to `y`"));
    assert!(error(&from_zero(r"Next == x' \in Nat /\ y' = 1"), STEPS).contains("infinite"));
    assert!(error(&from_zero(r"Next == x' = <<Nat>> /\ y' = 1"), STEPS).contains("infinite"));
    let primes = r"RECURSIVE Set(_)  Set(v) == v' = 1  Next == Set(x) /\ y' = 1";
    assert!(error(&from_zero(primes), STEPS).contains("cannot prime a parameter"));
}

#[test]
fn an_error_shows_its_expression_and_the_run_to_it() {
    let failure = try_check(&from_zero(r"Next == x' = x + 1 /\ y' = 6 \div (2 - x)"), STEPS).unwrap_err();
    let diagnostic = failure.fault.diagnostic();
    assert_eq!(diagnostic.source().unwrap().slice(diagnostic.span().unwrap()), r"6 \div (2 - x)");
    assert_eq!(firsts(&failure.trace), ["0", "1", "2"]);
}

#[test]
fn a_failed_assert_is_a_violation() {
    let report = check(&from_zero(r#"Next == x' = x + 1 /\ y' = y /\ Assert(x < 2, "too big")"#), STEPS);
    assert_eq!(
        (report.refuted().unwrap().kind(), report.refuted().unwrap().name()),
        (Kind::Assertion, "Assert: too big")
    );
    assert_eq!(firsts(counterexample(&report)), ["0", "1", "2"]);
}

#[test]
fn a_trace_names_its_actions_and_shows_what_changed() {
    let body = from_zero(
        r"Raise(n) == x' = x + n /\ UNCHANGED y
          Copy == x = 2 /\ y' = x /\ UNCHANGED x
          Next == (\E n \in x + 1..2 : Raise(n)) \/ Copy
          Inv == y = 0",
    );
    let shown = counterexample(&check(&body, "INIT Init NEXT Next INVARIANT Inv")).to_string();
    let lines = Vec::from_iter(shown.lines().map(str::trim));
    assert_eq!(lines, ["0  (initial)", "x = 0", "y = 0", "1  Raise(2)", "x = 2", "2  Copy", "y = 2"]);
}

#[test]
fn only_a_real_step_averts_a_deadlock() {
    let counter = r"VARIABLE x  Init == x = 0  Up == x < 2 /\ x' = x + 1  Stay == Up \/ x' = x  Spec == Init /\ [][Up]_x";
    assert_eq!(firsts(counterexample(&check(counter, "SPECIFICATION Spec"))), ["0", "1", "2"]);
    assert_eq!(states(counter, "INIT Init NEXT Stay"), 3);
}

#[test]
fn many_variables_and_many_options_are_told_apart() {
    let names = Vec::from_iter((0..11).map(|n| format!("v{n}")));
    let others = |own: &String| Vec::from_iter(names.iter().filter(|name| *name != own).cloned()).join(", ");
    let flips = Vec::from_iter(names.iter().map(|own| {
        format!("(\\E n \\in 0..3 : {own} = n /\\ {own}' = 1 - n /\\ UNCHANGED <<{}>>)", others(own))
    }));
    let body = format!(
        "VARIABLES {}\nInit == {} = 0\nNext == {}",
        names.join(", "),
        names.join(" = 0 /\\ "),
        flips.join(" \\/ ")
    );
    assert_eq!(states(&body, STEPS), 1 << 11);
}

const HEAP: &str = r"VARIABLE s  Init == s = {}  Next == \E n \in 1..14 : s' = s \cup {<<n % 3, {n}>>}
    Inv == Cardinality(s) < 9 \/ <<0, {3}>> \in s";

#[test]
fn results_are_the_same_for_any_number_of_threads() {
    let with = |jobs| {
        let budget = Budget::unlimited().with_jobs(NonZeroUsize::new(jobs).unwrap());
        let mut instance = instance(HEAP, "INIT Init NEXT Next INVARIANT Inv").unwrap();
        let report = instance.check(&Options::default().with_keep_going(true), &budget).unwrap();
        (counterexample(&report).clone(), report.stats().unwrap().clone())
    };
    let (trace, stats) = with(1);
    assert_eq!((trace.states.len(), &stats.states), (10, &(1_u32 << 14).into()));
    assert_eq!([with(2), with(5)], [(trace.clone(), stats.clone()), (trace, stats)]);
}

#[test]
fn limits_give_unknown_and_fingerprints_give_their_odds() {
    let mut growing =
        instance(r"VARIABLE s  Init == s = << >>  Next == \E n \in 1..3 : s' = Append(s, n)", STEPS).unwrap();
    for budget in [Budget::unlimited().with_memory(4 << 20), Budget::unlimited().with_states(100)] {
        assert!(matches!(
            growing.check(&Options::default(), &budget).unwrap().findings()[0].verdict(),
            Ok(&Verdict::Unknown(_))
        ));
    }
    let options = Options::default().with_fingerprints(true);
    let report = instance(HEAP, STEPS).unwrap().check(&options, &Budget::unlimited()).unwrap();
    assert_eq!(report.stats().unwrap().states, (1_u32 << 14).into());
    assert_eq!(report.collision_odds(), Some(2_f64.powi(28 - 65)));
}

#[test]
fn what_is_evaluated_early_is_not_read_as_of_another_state_or_step() {
    let model = |conjunct: &str| {
        format!(
            r"VARIABLE x  RECURSIVE Can(_, _), Pass(_, _)
            Can(n, A) == IF n = 0 THEN ENABLED A ELSE Can(n - 1, A)
            Pass(n, A) == IF n = 0 THEN Can(0, A) ELSE Pass(n - 1, A)
            Init == x = 0  Next == x' = (x + 1) % 3 /\ {conjunct}"
        )
    };
    for (conjunct, message) in [
        ("Can(1, x' = 7)", "under `ENABLED`"),
        ("Pass(1, x' = 7)", "under `ENABLED`"),
        ("[<<x>> EXCEPT ![1] = @'] = <<x'>>", "`@` cannot be primed"),
    ] {
        assert!(crate::error(&model(conjunct), "INIT Init NEXT Next").contains(message), "{conjunct}");
    }
    for conjunct in ["Can(1, x < 7)", "[<<x>> EXCEPT ![1] = LET a == @ + 1 IN a]' = <<x' + 1>>"] {
        assert_eq!(crate::states(&model(conjunct), "INIT Init NEXT Next"), 3, "{conjunct}");
    }
}

#[test]
fn a_helper_of_a_recursion_is_primed_with_it() {
    let body = r"VARIABLE x  RECURSIVE Sum(_)
        Term(n) == Sum(n) + x
        Sum(n) == IF n = 0 THEN 0 ELSE Term(n - 1)
        Init == x = 0  Next == Term(0) < 3 /\ x' = x + 1
        Still == [][Sum(2)' = Sum(2)]_x
        Rises == [][Sum(2)' = Sum(2) + 2]_x";
    assert_eq!(firsts(counterexample(&check(body, &format!("{STEPS} PROPERTY Still")))), ["0", "1"]);
    assert_eq!(states(body, &format!("{STEPS} PROPERTY Rises")), 4);
}

#[test]
fn a_recursive_operator_does_not_take_an_old_value_for_a_constant() {
    let body = r"RECURSIVE New(_)  New(v) == v'
        Next == x' = 1 - x /\ y' = [<<x>> EXCEPT ![1] = New(@)][1]";
    assert!(error(&from_zero(body), STEPS).contains("cannot prime a parameter"));
}

#[test]
fn a_test_that_opens_an_existential_picks_the_same_elements() {
    let body = |choice: &str| {
        format!(
            r"VARIABLES pool, last
            Init == pool = 1..6 /\ last = 0
            Next == {choice} /\ pool' = pool \ {{n}} /\ last' = n"
        )
    };
    let config = "INIT Init NEXT Next CHECK_DEADLOCK FALSE";
    // The even numbers are taken in any order: the start, and each subset of three with one of its elements.
    assert_eq!(states(&body(r"\E n \in pool : n % 2 = 0"), config), 1 + 12);
    // Now only in ascending order.
    assert_eq!(states(&body(r"\E n \in pool : (n % 2 = 0 /\ n > last)"), config), 1 + 7);
    assert!(error(&body(r"\E n \in pool : 6 \div (n - 6) < 0"), config).contains("divided by 0"));
}

#[test]
fn unchanged_tests_a_variable_that_has_its_value_already() {
    let body = r"VARIABLES a, b, c, d, e, f, g, h, i, j
        Init == a = 0 /\ b = 0 /\ c = 0 /\ d = 0 /\ e = 0 /\ f = 0 /\ g = 0 /\ h = 0 /\ i = 0 /\ j = 0
        Next == \/ j' \in 0..2 /\ b' \in 0..2 /\ UNCHANGED <<a, b, c, d, e, f, g, h, i>>
                \/ UNCHANGED <<a, b, c, d, e, f, g, h, j>> /\ i' = 1 - i /\ j' = 2";
    assert_eq!(states(body, "INIT Init NEXT Next"), 6);
}

#[test]
fn a_loop_over_arguments_alone_takes_them_lazily() {
    let body = r"VARIABLE s
        Some(set, otherwise) == \E n \in set : n > 1 \/ otherwise
        Init == s = {2}
        Next == Some(s, 1 \div (2 - Cardinality(s) - 1) = 0 \/ TRUE) /\ s' \in {{2}, {2, 3}, {0, 1}}
        Known == Some(s, s = {0, 1})";
    assert_eq!(states(body, "INIT Init NEXT Next INVARIANT Known"), 3);
}

#[test]
fn unchanged_at_the_end_of_a_step_still_tests_what_is_assigned() {
    assert_eq!(states(&from_zero(r"Next == x' \in 0..2 /\ y' = 1 /\ UNCHANGED x"), STEPS), 2);
    for lacking in [r"Next == x' = 0 /\ UNCHANGED x", r"Next == UNCHANGED <<x, x>>"] {
        assert!(error(&from_zero(lacking), STEPS).contains("no value to `y`"), "{lacking}");
    }
}

#[test]
fn copies_of_an_action_keep_their_results_apart() {
    // There are more copies than one table has columns. Each has a part of its own, and one that it shares.
    let body = r"VARIABLES seen, last
        Init == seen = {} /\ last = {}
        Next == \E n \in 1..40, sign \in {-1, 1} :
            /\ Cardinality(seen) < 2
            /\ seen' = seen \cup {n}
            /\ last' = (seen \cup {n}) \cup {100 * sign}
        Agrees == last \ {-100, 100} = seen";
    assert_eq!(states(body, &format!("{STEPS} INVARIANT Agrees")), 1 + 2 * (40 + 40 * 39 / 2));
}
