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
