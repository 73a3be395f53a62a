use certes_lang_smv::model_check::Budget;
use certes_lang_smv::{Model, Source};

use crate::check;

const COUNTER: &str = "MODULE main VAR x : 0..3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;";

fn states(text: &str) -> String {
    let mut model = Model::parse(&Source::new("m", text)).unwrap();
    model.check(&Budget::unlimited()).unwrap();
    model.checker().stats().states.to_string()
}

#[test]
fn constant_expressions() {
    for fact in [
        "-7 / 2 = -3 & -7 mod 2 = -1",
        "1 + 2 * 3 = 7 & !(TRUE xor TRUE) & (FALSE -> FALSE -> FALSE)",
        "(FALSE -> FALSE <-> FALSE) & (TRUE | FALSE ? 1 : 2) = 1",
        "0ud4_15 + 0ud4_2 = 0ud4_1 & 0sd4_7 + 0sd4_1 = -0sd4_8",
        "(0ub2_10 :: 0ub2_01) = 0uh_9 & 0ub4_1010[3:2] = 0ub2_10 & signed(0ub3_100) >> 2 = -0sd3_1",
        "resize(-0sd4_3, 2) = -0sd2_1 & extend(-0sd4_3, 4) = -0sd8_3 & swconst(3, 1) = -0sd1_1",
        "count(TRUE, FALSE, TRUE) = 2 & toint(0ud3_5) = max(abs(-5), min(1, 2)) & bool(word1(TRUE))",
        "{1, 3} in 0..2 union 3 & !(0..2 in {0, 2}) & [[1, 2], [3, 4]] [1][0] = 3 | FALSE",
    ] {
        assert_eq!(
            check(&format!("MODULE main INVARSPEC {fact} INVARSPEC !({fact})")).as_deref(),
            Ok("true false"),
            "{fact}"
        );
    }
}

#[test]
fn temporal_operators_have_the_meaning_and_precedence_of_nusmv() {
    for (specification, expected) in [
        ("LTLSPEC F x = 1 & x = 0", "true"),
        ("LTLSPEC G x < 3 U x = 3", "false"),
        ("LTLSPEC x > 0 U [1,3] x = 3", "false"),
        ("LTLSPEC x < 3 U [1,3] x = 3", "true"),
        ("LTLSPEC x = 2 V x < 3", "true"),
        ("LTLSPEC G (x = 3 -> Y x = 2 & (x > 0 S [1,3] x = 0) & H [1,2] x > 0)", "true"),
        ("LTLSPEC G (x = 3 -> (x < 3 S [1,3] x = 0))", "false"),
        ("LTLSPEC G (x > 3 -> FALSE)", "vacuous"),
        ("SPEC AG ABF 0..3 x = 0 & !EBF 1..3 x = 0 & A [x < 2 BU 2..2 x = 2]", "true"),
        ("INVARSPEC next(x) != x INVARSPEC x < 2.5", "true false"),
        (
            "COMPUTE MIN [x = 1, x = 0] COMPUTE MAX [x > 0, x = 0] COMPUTE MIN [x = 1, FALSE] COMPUTE MAX [FALSE, TRUE]",
            "3 3 infinity undefined",
        ),
        ("PSLSPEC always {x = 0; x = 1}; SPEC EF x = 3", "Unsupported true"),
    ] {
        assert_eq!(check(&format!("{COUNTER} {specification}")).as_deref(), Ok(expected), "{specification}");
    }
}

#[test]
fn paths_that_end_count_for_invariants_alone() {
    let model =
        "MODULE main VAR x : 0..2; INIT x = 0 TRANS x = 0 & next(x) != 2 | x = 1 & next(x) = x + 1 & FALSE";
    assert_eq!(
        check(&format!("{model} LTLSPEC G x = 0 SPEC AG x = 0 INVARSPEC x = 0")).unwrap(),
        "vacuous vacuous false"
    );
    assert_eq!(check("MODULE main VAR x : 0..2; TRANS next(x) = x + 1 SPEC FALSE").unwrap(), "vacuous");
}

#[test]
fn the_next_value_of_a_frozen_variable_is_asked_of_a_dead_end() {
    let model = "MODULE main FROZENVAR top : 2..3; VAR x : 0..2; INIT x = 0 TRANS x < 2 & next(x) = x + 1
        DEFINE later := next(top + 0);";
    for invariant in ["x < next(top)", "x < later", "next(top) = 2 -> x < 2"] {
        assert_eq!(check(&format!("{model} INVARSPEC {invariant}")).unwrap(), "false", "{invariant}");
    }
    assert_eq!(check(&format!("{model} INVARSPEC x < next(top + x - x) | next(x) = 0")).unwrap(), "true");
}

#[test]
fn an_invariant_that_mentions_a_step_asks_nothing_of_a_dead_end() {
    let model =
        "MODULE main IVAR key : boolean; nil : 0..0; VAR x : 0..2; INIT x = 0 TRANS x < 2 & next(x) = x + 1
        DEFINE either := key | !key; low := x < 2; both := [low, key];";
    for invariant in ["low | key", "low & (TRUE | key)", "low & either", "either -> low", "low | next(x) = 0"]
    {
        assert_eq!(
            check(&format!("{model} INVARSPEC {invariant} INVARSPEC low")).unwrap(),
            "true false",
            "{invariant}"
        );
    }
    for invariant in ["x < 1 & either", "both[0]", "x + nil < 2", "low | sizeof(word1(key)) = 2"] {
        assert_eq!(check(&format!("{model} INVARSPEC {invariant}")).unwrap(), "false", "{invariant}");
    }
}

#[test]
fn an_instance_may_be_named_like_a_value() {
    let model = "MODULE main VAR left : arm; INVARSPEC left.side = left INVARSPEC left.side = right
        MODULE arm VAR side : {left, right}; ASSIGN side := left;";
    assert_eq!(check(model).unwrap(), "true false");
}

#[test]
fn processes_take_turns_and_keep_what_they_do_not_assign() {
    let flip = "MODULE flip VAR on : boolean; ASSIGN init(on) := FALSE; next(on) := !on;";
    let main = "MODULE main VAR a : process flip; b : process flip; SPEC AX !(a.on & b.on) SPEC EX !(a.on | b.on) LTLSPEC G F on IN a";
    assert_eq!(check(&format!("{main} {flip}")).unwrap(), "true true false");
    assert_eq!(check(&format!("{main} {flip} FAIRNESS running")).unwrap(), "true true true");
}

#[test]
fn compassion_binds_ltl_and_not_ctl() {
    let model =
        "MODULE main VAR p : boolean; q : boolean; JUSTICE p COMPASSION (p, q) LTLSPEC G F q SPEC AG AF q";
    assert_eq!(check(model).unwrap(), "true false");
}

#[test]
fn modules_arrays_and_kinds_of_variable() {
    let model = "MODULE base VAR n : {1, 2, off}; ASSIGN n := source ? 1 : off;
        MODULE cell(source) ISA base SPEC AG (source <-> n = 1)
        MODULE main FROZENVAR at : 0..1; IVAR key : boolean; VAR bits : array 0..1 of boolean; c : cell(bits[at]); d : cell(TRUE);
        ASSIGN init(bits[0]) := FALSE; init(bits[1]) := FALSE; next(bits[0]) := key; next(bits[1]) := bits[0];
        LTLSPEC G (key <-> X bits[0])";
    assert_eq!((check(model).unwrap().as_str(), states(model).as_str()), ("true true true", "8"));
}

#[test]
fn wide_constraints_are_solved_and_not_enumerated() {
    let model = "MODULE main VAR x : 0..1000000000000; y : 0..1000000000000; INIT x = 5 & y = 2 * x
        TRANS next(x) > y & next(x) < 14 & next(y) = next(x) + 1";
    assert_eq!(states(model), "4");
}

#[test]
fn a_constant_can_be_given_another_value() {
    let source = Source::new("m", "MODULE main DEFINE top := 3; VAR x : 0..top; COMPUTE MAX [TRUE, TRUE]");
    let mut model = Model::parse_with(&source, [("top", "2 * 5")]).unwrap();
    model.check(&Budget::unlimited()).unwrap();
    assert_eq!(model.checker().stats().states, 11_u8.into());
    for name in ["tpo", "x"] {
        assert!(Model::parse_with(&source, [(name, "1")]).unwrap_err().message().contains("no definition"));
    }
}

#[test]
fn a_word_in_quotes_is_a_value_and_never_a_variable() {
    use certes_lang_smv::{Model, Source};
    let text = r#"MODULE main VAR m : {idle, "at rest", -3}; y : {idle};"#;
    let mut model = Model::parse(&Source::new("m", text)).unwrap();
    let mut lower = |text: &str| {
        let formula = certes_lang_smv::model_check::mtl::parse(text).unwrap();
        model.atom(formula.atoms().next().unwrap(), &Source::new("formula", text))
    };
    for (quoted, plain) in
        [(r#"m = "idle""#, "m = idle"), (r#"m = "at rest""#, r#"{m = "at rest"}"#), (r#"m = "-3""#, "m = -3")]
    {
        assert_eq!(lower(quoted).unwrap(), lower(plain).unwrap());
    }
    assert!(lower(r#"m = "y""#).unwrap_err().message().contains("not a value"));
}

/// NuSMV 2.7 and its manual ask nothing of the steps before the first. NuSMV 2.6 failed `H` there.
#[test]
fn bounded_past_operators_stop_at_the_first_step() {
    for (formula, expected) in [
        ("H [0,1] TRUE", "true"),
        ("!(H [0,1] TRUE)", "false"),
        ("H [1,2] FALSE", "true"),
        ("X H [1,2] FALSE", "false"),
        ("X H [1,2] x = 0", "true"),
        ("X X H [1,2] x = 0", "false"),
        ("O [0,1] TRUE", "true"),
        ("O [1,2] TRUE", "false"),
        ("X O [1,2] x = 0", "true"),
        ("TRUE S [1,2] TRUE", "false"),
    ] {
        assert_eq!(check(&format!("{COUNTER} LTLSPEC {formula}")).as_deref(), Ok(expected), "{formula}");
    }
}

#[test]
fn numbers_stand_for_truth_values_as_in_older_versions() {
    let counter = |sum: &str| {
        check(&format!(
            "MODULE main VAR low : boolean; high : boolean; ask : boolean; seen : 0..1;
             ASSIGN init(low) := 0; init(high) := 0; ask := {{0, 1}}; seen := low & ask;
             next(low) := case ask : !low; 1 : low; esac; next(high) := {sum};
             INVARSPEC seen -> ask = 1  INVARSPEC low + high < 2  SPEC AG(low & ask & high = 0 -> AX(high & low in {{0}}))
             SPEC EF ask & EF !ask"
        ))
    };
    assert_eq!(counter("(high + seen) mod 2").as_deref(), Ok("true false true true"));
    assert!(counter("0; DEFINE next_high := high + seen mod 2").unwrap_err().contains("group `mod`"));
    assert!(counter("high + seen").unwrap_err().contains("do not go together"));
}

#[test]
fn an_element_of_a_mixed_array_compares_with_integers_and_symbols() {
    let model = |board: &str| {
        check(&format!(
            "MODULE main VAR mode : {{idle, busy}}; level : 0..3; at : 0..1; DEFINE board := {board};
             INVARSPEC board[1] != 1  INVARSPEC board[0] != busy  INVARSPEC board[at] != 1"
        ))
    };
    assert_eq!(model("[level, mode]").as_deref(), Ok("true true false"));
    assert!(model("[mode, mode]").unwrap_err().contains("do not go together"));
}

#[test]
fn arrays_are_indexed_by_words() {
    let model = "@TIME_DOMAIN none MODULE main VAR cells : array word[2] of 0..3; at : unsigned word[2];
        INIT cells = CONSTARRAY(typeof(cells), 0)
        TRANS next(cells) = WRITE(cells, at, at = 0ud2_3 ? 2 : 1)
        INVARSPEC READ(cells, 0ud2_3) != 1  INVARSPEC READ(cells, at) < 2
        INVARSPEC cells != CONSTARRAY(array word[2] of 0..3, 1)";
    assert_eq!(check(model).as_deref(), Ok("true false true"));
    assert!(check(&model.replace("none", "continuous")).unwrap_err().contains("a timed model of nuXmv"));
}
