use crate::check;

#[test]
fn mistakes_have_their_place() {
    for (body, expected) in [
        ("VAR ready : boolean;\nSPEC AG raedy", "m:3:9: unknown name `raedy` (did you mean `ready`?)"),
        ("VAR x : 0..3;\nASSIGN next(x) := x-1;", "m:3:19: unknown name `x-1`"),
        ("VAR x : 0..3;\nINIT x", "m:3:6: expected a boolean"),
        ("VAR x : 0..3;\nASSIGN init(x) := 0;\ninit(x) := 1;", "m:4:1: `x` is assigned twice"),
        ("DEFINE a := b;\nb := !a; SPEC a", "m:2:8: `a` is defined in terms of itself"),
        ("IVAR i : boolean;\nSPEC AG i", "m:3:9: CTL is about states"),
        ("VAR x : 0..3\nSPEC TRUE", "m:3:1: expected `;`"),
    ] {
        let error = check(&format!("MODULE main\n{body}")).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_symbol_is_outside_even_the_widest_range() {
    let model = |start| {
        format!(
            "MODULE main VAR x : 0..9223372036854775807; mode : {{1, idle}};
             ASSIGN init(mode) := {start}; next(mode) := mode; x := mode; INVARSPEC x > 0"
        )
    };
    assert!(check(&model("idle")).unwrap_err().contains("`x` is assigned a value outside its type: idle"));
    assert!(check(&model("1")).is_ok());
}

#[test]
fn a_fault_is_an_error_only_where_it_is_reached() {
    for (assignment, expected) in [
        ("x + 1", "`x` is assigned a value outside its type: 4"),
        ("case x < 2 : x + 1; esac", "no condition of this `case` holds"),
        ("1 / (1 - x)", "division by zero"),
        ("[1, 2] [x]", "the index lies outside 0..1"),
    ] {
        let model = |start| {
            format!(
                "MODULE main VAR x : 0..3; ASSIGN init(x) := 0; next(x) := {start} ? {assignment} : 0; INVARSPEC TRUE"
            )
        };
        assert!(check(&model("TRUE")).unwrap_err().contains(expected), "{assignment}");
        assert_eq!(check(&model("x > 0")).as_deref(), Ok("true"));
    }
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit() {
    let doubling: String = (0..40).map(|n| format!("MODULE m{n} VAR a : m{0}; b : m{0}; ", n + 1)).collect();
    for (text, expected) in [
        (format!("MODULE main SPEC {}TRUE", "(".repeat(1_000_000)), "limit"),
        ("MODULE main VAR a : array 0..1000000000000 of boolean;".to_owned(), "limit"),
        ("MODULE main VAR w : word[100000];".to_owned(), "limit"),
        ("MODULE main LTLSPEC F [0,18446744073709551616] TRUE".to_owned(), "limit"),
        (format!("MODULE main VAR a : m0; {doubling} MODULE m40"), "limit"),
        ("MODULE main VAR a : m; MODULE m VAR b : m;".to_owned(), "itself"),
    ] {
        let error = check(&text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
