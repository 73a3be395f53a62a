//! The keywords of a configuration.

use certes_lang_tla::{Kind, Restriction};

use crate::{check, counterexample, error, firsts, instance, states};

const COUNTER: &str = r"VARIABLES x, log
    Init == x = 0 /\ log = 0
    Next == (x' = x + 1 \/ x' = 0) /\ log' = 1 - log
    Small == x < 3
    Rises == x' > x /\ x' < 3
    Shallow == TLCGet(~level~) <= 3
    View == x
    Shown == [double |-> 2 * x]
    AtTwo == x = 2
    AtNine == x = 9
    Counted == TLCGet(~stats~).distinct = 6";

fn counter() -> String {
    COUNTER.replace('~', "\"")
}

fn config(rest: &str) -> String {
    format!("INIT Init NEXT Next {rest}")
}

#[test]
fn constraints_bound_the_search_but_not_the_invariants() {
    assert_eq!(states(&counter(), &config("CONSTRAINT Small")), 6);
    assert_eq!(states(&counter(), &config("ACTION_CONSTRAINT Rises")), 3);
    assert_eq!(states(&counter(), &config("CONSTRAINT Shallow")), 5);
    assert_eq!(
        firsts(counterexample(&check(&counter(), &config("CONSTRAINT Small INVARIANT Small")))),
        ["0", "1", "2", "3"]
    );
}

#[test]
fn view_alias_possibility_and_postcondition() {
    assert_eq!(states(&counter(), &config("CONSTRAINT Small VIEW View")), 3);
    assert_eq!(
        firsts(counterexample(&check(&counter(), &config("INVARIANT Small ALIAS Shown")))),
        ["0", "2", "4", "6"]
    );
    assert_eq!(states(&counter(), &config("CONSTRAINT Small _POSSIBLE AtTwo POSTCONDITION Counted")), 6);
    let kind = |rest| check(&counter(), &config(rest)).refuted().map(|finding| finding.kind());
    assert_eq!(kind("CONSTRAINT Small _POSSIBLE AtNine"), Some(Kind::Possibility));
    assert_eq!(kind("CONSTRAINT Shallow POSTCONDITION Counted"), Some(Kind::Postcondition));
}

#[test]
fn symmetry_counts_one_state_for_each_orbit() {
    let body = r"CONSTANTS A, B  VARIABLE v
        Init == v = {}
        Next == \E a \in A, b \in B : v' = v \cup {<<a, b>>}
        Graph == \E a, b \in A : a # b /\ v' = v \cup {{a, b}}
        Maps == v' \in [A -> A]
        SomeMap == v \in [A -> A]
        OfA == Permutations(A)
        OfBoth == OfA \cup Permutations(B)
        Bad == Permutations(1..2)";
    let with = |rest| format!("CONSTANTS A = {{a1, a2, a3, a4}} B = {{b1, b2, b3}} {rest}");
    // Binary 4 x 3 matrices up to their rows' and columns' order; graphs and maps on 4 unlabelled points.
    assert_eq!(states(body, &with("INIT Init NEXT Next SYMMETRY OfBoth")), 87);
    assert_eq!(states(body, &with("INIT Init NEXT Graph SYMMETRY OfA")), 11);
    assert_eq!(states(body, &with("INIT SomeMap NEXT Maps SYMMETRY OfA")), 19);
    assert!(error(body, &with("INIT Init NEXT Next SYMMETRY Bad")).contains("a permutation of model values"));
}

#[test]
fn constants_and_definitions_can_be_replaced() {
    let body = r"CONSTANTS N, Step(_)  VARIABLE x
        None == CHOOSE v : v \notin Nat
        Init == x \in Nat \cup {None}
        Next == x # None /\ Step(x)
        Few == 0..N
        Halve(v) == v' = v \div 2";
    let text = "(* a model *) CONSTANTS N = 3, None = None Nat <- Few \\* so that it is finite\r\nStep <- Halve\r\n\
                INIT Init NEXT Next CHECK_DEADLOCK FALSE CONSTRAINT Init";
    assert_eq!(states(body, text), 5);
    let instance = instance(body, text).unwrap();
    let constants =
        Vec::from_iter(instance.constants().into_iter().map(|(name, value)| format!("{name}={value}")));
    assert_eq!(constants, ["N=3", "Nat={0, 1, 2, 3}", "Step=Halve"]);
    assert_eq!(instance.restrictions(), [Restriction::Constraint("Init".into())]);
}

#[test]
fn a_wrong_configuration_is_refused() {
    let body = r"CONSTANT N  VARIABLE x  Init == x = N  Next == x' = x  F(a) == a  G == N  Spec == Init /\ [][Next]_x";
    for (text, message) in [
        ("SPECIFICATION Spec", "`N` has no value"),
        ("CONSTANT N = 1 SPECIFICATION Spec INVARIANT Nope", "no `Nope`"),
        ("CONSTANT N = 1 SPECIFICATION Spec INVARIANT F", "takes arguments"),
        ("CONSTANT N = 1 SPECIFICATION Spec INVARIANT Next", "about one state"),
        ("CONSTANT N = 1 SPECIFICATION Spec PROPERTY Next", "not a property"),
        ("CONSTANT N = 1 SPECIFICATION Spec CONSTRAINT Next", "must not have primes"),
        ("CONSTANT N = 1 SPECIFICATION Init", "must have the form"),
        ("CONSTANT N = 1 INVARIANT Init", "no behaviours"),
        ("CONSTANT N = 1 INIT Init", "together"),
        ("CONSTANT N = <<1>>", "expected a number"),
        ("CONSTANT N <- F", "different arguments"),
        ("CONSTANT N <- G G <- N", "replaced by itself"),
        ("CONSTANT N <- G SPECIFICATION Spec", "in a circle"),
        ("SPECIFICATON Spec", "expected a keyword"),
    ] {
        let found = error(body, text);
        assert!(found.contains(message), "{text}: {found}");
    }
}

#[test]
fn a_name_of_an_instance_can_be_replaced_alone() {
    let body = r"---- MODULE Part ---- Size == 1  Own == Size  None == CHOOSE v : TRUE ====
        A == INSTANCE Part  B == INSTANCE Part  Two == 2
        ASSUME <<A!Size, A!Own, B!Size>> = <<2, 1, 1>> /\ A!None # 0";
    let text = "CONSTANTS A!Size <- Two A!None = none";
    assert!(check(body, text).holds());
    let constants = instance(body, text).unwrap().constants();
    assert_eq!(constants, [("A!None".into(), "none".into()), ("A!Size".into(), "2".into())]);
    assert!(error(body, "CONSTANT A!Other <- Two").contains("no `A!Other`"));
    assert!(error(body, "CONSTANT A!B!Size = 1").contains("nested instance"));
}

#[test]
fn an_operator_can_be_given_as_a_table() {
    let body = r#"CONSTANT After(_, _)  VARIABLE x  Init == x = 2  Next == x' = After(x, "go")"#;
    let rows = r#"INIT Init NEXT Next CONSTANT After(2, "go") = 0  After(0, "go") = end"#;
    assert_eq!(states(body, &format!(r#"{rows} After(end, "go") = 0  After(2, "go") = 9"#)), 3);
    assert!(error(body, rows).contains("is not in the domain"));
    assert!(error(body, "CONSTANT After(1) = 2").contains("takes other arguments"));
    assert!(error(body, "CONSTANT After(a, b) <- Init").contains("expected `=`"));
}

#[test]
fn a_model_value_can_be_spelt_as_a_keyword_of_the_language() {
    assert!(
        check("CONSTANT Kinds  ASSUME Cardinality(Kinds) = 3", "CONSTANT Kinds = {NEW, OLD, OTHER}").holds()
    );
    assert!(error("CONSTANT Kind", "CONSTANT Kind = CONSTANT").contains("expected a number"));
}
