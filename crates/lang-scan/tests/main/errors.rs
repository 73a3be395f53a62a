//! Wrong input.

use crate::parse;

const DECLARATIONS: &str =
    "VAR_INPUT i : BOOL; u : UINT; END_VAR VAR x : INT; r : REAL; a : ARRAY[0..1] OF INT; END_VAR\n";

#[test]
fn each_error_names_its_cause_and_its_place() {
    for (text, place, message) in [
        ("x := y;", "y", "unknown name `y`"),
        ("x = 1;", "=", "assignment is `:=`"),
        ("x := 40000;", "40000", "does not fit INT"),
        ("x := x + u;", "u", "TO_INT"),
        ("r := x;", "x;", "TO_REAL"),
        ("x := x AND x;", "x AND", "does not apply to INT"),
        ("i := TRUE;", "i", "is an input"),
        ("FOR k := 1 TO 2 DO k := 1; END_FOR;", "k := 1;", "counts a loop"),
        ("FOR k := 1 TO x DO END_FOR;", "x", "constant integer"),
        ("FOR k := 1 TO 2 BY 0 DO END_FOR;", "k", "not zero"),
        ("WHILE i DO END_WHILE;", "WHILE", "not supported"),
        ("VAR X : BOOL; END_VAR", "X", "declared twice"),
        ("VAR a__b : BOOL; END_VAR", "a__b", "is no name"),
        ("VAR t : TON; END_VAR t(i, 5);", "t(", "need a scan period"),
        ("VAR c : CTU; END_VAR c.CV := 1;", "CV", "only the inputs"),
        (
            "FUNCTION_BLOCK B VAR v : BOOL; END_VAR v := i; END_FUNCTION_BLOCK VAR b1 : B; END_VAR",
            "i;",
            "unknown name",
        ),
        ("PERIOD 5; VAR t : TON; END_VAR t(IN := i);", "t(", "also needs `PT`"),
        ("PERIOD 5; VAR t : TON; END_VAR t(i, 5); t.Q := i;", "t.Q", "sets its own parts"),
        ("FUNCTION f(p : INT) : INT f := x; END_FUNCTION", "x", "sees only its own variables"),
        (
            "FUNCTION f(p : INT) : INT f := f(p); END_FUNCTION",
            "f(p)",
            "not a function that can be called here",
        ),
        ("FUNCTION f(p : INT) : INT REQUIRE f > 0; END_FUNCTION", "f > 0", "sees the parameters"),
        ("EXTERN FUNCTION f() : BOOL BY w; END_FUNCTION INVARIANT f();", "f();", "cannot call an external"),
        ("ASSUME x > 0;", "ASSUME", "must mention an input"),
        ("ASSUME i AND PREV(x) > 0;", "PREV", "a previous value cannot be used"),
        ("VAR_TEMP t : BOOL; END_VAR INVARIANT t;", "t;", "cannot be used in an invariant"),
        (
            "RULE p PRIORITY 1 WHEN i THEN END_RULE x := 1; RULE q PRIORITY 1 WHEN i THEN END_RULE",
            "RULE q",
            "stand together",
        ),
        ("CHART c STEP S1: END_STEP END_CHART", "c ", "needs an initial step"),
        ("PERIOD 5 JITTER 1; VAR_INPUT s : REAL; END_VAR SENSOR s ERROR 0.1;", "SENSOR", "needs a slew rate"),
        ("TYPE P : (A1); Q : (A1); END_TYPE INVARIANT A1 = A1;", "A1 =", "several enumerations"),
        ("x := 1; (* open", "(*", "does not end"),
        ("VAR m : ARRAY[0..4096] OF INT; END_VAR", "ARRAY", "limit of 4096"),
        (
            "FOR k := 1 TO 2000 DO FOR l := 1 TO 2000 DO x := 1; END_FOR; END_FOR;",
            "k",
            "limit of 1000000 operations",
        ),
    ] {
        let error = parse(&format!("{DECLARATIONS}{text}")).expect_err(text);
        assert!(error.to_string().contains(message), "{text}: {error}");
        let rest = &error.source().unwrap().text()[error.span().unwrap().start()..];
        assert!(rest.starts_with(place), "{text}: {rest}");
    }
}

#[test]
fn depth_is_refused_past_its_limit_and_works_below_it() {
    let shapes: [fn(usize) -> String; 4] = [
        |n| format!("x := {}x{};", "(".repeat(n), ")".repeat(n)),
        |n| format!("x := x{};", " + x".repeat(n)),
        |n| format!("x := {}x;", "- ".repeat(n)),
        |n| format!("{} x := 1; {}", "IF i THEN ".repeat(n), "END_IF; ".repeat(n)),
    ];
    for shape in shapes {
        assert!(
            parse(&(DECLARATIONS.to_owned() + &shape(100_000)))
                .unwrap_err()
                .to_string()
                .contains("limit of 1000")
        );
        let program = parse(&(DECLARATIONS.to_owned() + &shape(900))).unwrap();
        assert!(program.controller().to_rust().contains("self.x = "));
        program.controller().invariant_checker().unwrap();
    }
}

#[test]
fn no_beginning_of_a_program_panics() {
    let text =
        "VAR CONSTANT é : TIME := T#1.5s; N : INT := 16#F; END_VAR ASSUME ok: i 'why'; r := 1.0E-3; (* ∞ *)";
    assert!(
        (0..text.len())
            .filter_map(|end| text.get(..end))
            .filter(|part| parse(&format!("{DECLARATIONS}{part}")).is_err())
            .count()
            > 50
    );
}
