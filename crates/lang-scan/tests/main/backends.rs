//! Generated code, and the evidence about it.

use std::process::Command;

use certes_lang_scan::controller::assurance::{Case, Gate};
use certes_lang_scan::controller::{Agreement, Budget, Validation};

use crate::{controller, solver};

/// Every name here means something else in Rust, in Structured Text or in the generated code.
const AWKWARD: &str = "PERIOD 10; TYPE Inputs : (None, match, Self); END_TYPE
    VAR_INPUT self : INT (0..9); left : BOOL; inputs2 : Inputs; END_VAR
    VAR_OUTPUT u8 : INT; fn, len : Inputs; crate : ARRAY[-1..1] OF INT; END_VAR VAR_TEMP Some, externals : INT; END_VAR VAR loop : TON; END_VAR
    EXTERN FUNCTION main(previous : INT) : INT REQUIRE previous >= 0; ENSURE main <= previous; BY w '*) */ \"'; END_FUNCTION
    FUNCTION core(Ok : INT) : INT core := main(main(Ok) * 0); END_FUNCTION
    loop(left, 20); Some := self + 1; externals := core(self); u8 := Some; fn := inputs2; len := SEL(loop.Q, match, Inputs#Self);
    crate[self MOD 2] := externals + u8;
    INVARIANT u8 <= 10 AND PREV(u8) <= 10;";

#[test]
fn a_planted_fault_keeps_g3_open() {
    let (controller, budget) = (controller(AWKWARD), Budget::unlimited());
    let (validation, code) = (Validation::new(&controller, 7, &Budget::unlimited()), controller.to_rust());
    let model = validation.model(&solver(), &budget).claim();
    for (from, to) in [
        ("", ""),
        ("wrapping_add(1i16)", "saturating_add(1i16)"),
        (">= loop__PT", "> loop__PT"),
        ("u8_: 0i16", "u8_: 1i16"),
        ("pub fn scan", "fn scan"),
    ] {
        assert!(code.contains(from), "{from} in {code}");
        let claim = validation.rust(&code.replace(from, to), &budget).claim();
        let case = Case::builder().generates("rust").claims([model.clone(), claim]).build().unwrap();
        assert_eq!(case.gate(Gate::G3).is_closed(), from.is_empty(), "{from}: {:?}", case.gate(Gate::G3));
    }
}

#[test]
fn other_tools_are_believed_only_when_they_count_right() {
    let (controller, budget) = (controller(AWKWARD), Budget::unlimited());
    let validation = Validation::new(&controller, 7, &Budget::unlimited());
    let script = |text: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", text, "tool"]);
        command
    };
    let word = |agreement: &Agreement| format!("{agreement:?}").split('(').next().unwrap().to_owned();
    for (text, expected) in [
        ("grep -c 'agreed + 1' \"$1\"", "Agrees"),
        ("echo 255", "Differs"),
        ("true", "NotRun"),
        ("echo 256; false", "NotRun"),
    ] {
        assert_eq!(word(validation.structured_text(script(text), &budget).agreement()), expected, "{text}");
    }
    let summary = |good, bad| {
        format!(
            "echo Complete - {good} successfully verified harnesses, {bad} failures, {} total.",
            good + bad
        )
    };
    for (text, expected) in [
        (summary(2, 0), "Agrees"),
        (format!("[ \"$2\" = --no-overflow-checks ] && {}", summary(2, 0)), "Agrees"),
        (format!("echo Failed Checks: attempt to divide by zero; {}", summary(1, 1)), "Differs"),
        (format!("echo Failed Checks: NaN on addition; {}", summary(1, 1)), "NotRun"),
        (format!("echo Failed Checks: unwinding assertion loop 0; {}", summary(1, 1)), "NotRun"),
        (format!("echo CBMC timed out; {}", summary(1, 1)), "NotRun"),
        (summary(0, 0), "NotRun"),
        ("true".to_owned(), "NotRun"),
    ] {
        assert_eq!(
            word(validation.kani(&controller.to_rust(), script(&text), &budget).agreement()),
            expected,
            "{text}"
        );
    }
    assert_eq!(word(validation.kani("", Command::new("no-such-program"), &budget).agreement()), "NotRun");
}

/// Kani is not needed to see that the harnesses are Rust: a crate with its two functions stands in.
#[test]
fn the_harnesses_compile() {
    let folder = tempfile::tempdir().unwrap();
    let code = controller(AWKWARD).to_rust();
    assert_eq!(code.matches("#[kani::proof]").count(), 2);
    let stand_in = "\nmod kani { pub fn any<T: Default>() -> T { T::default() } pub fn assume(_: bool) {} }";
    std::fs::write(folder.path().join("lib.rs"), code.replace("#[kani::proof]", "") + stand_in).unwrap();
    let arguments =
        ["--edition=2024", "--crate-type=lib", "--emit=metadata", "--cfg=kani", "-Dwarnings", "lib.rs"];
    let output = Command::new("rustc").current_dir(&folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn structured_text_guards_what_runtimes_do_differently() {
    let text = controller(AWKWARD).to_structured_text();
    for part in [
        "FUNCTION_BLOCK Test",
        "_left_own : BOOL;",
        "crate[LIMIT(INT#-1, _remainder_INT_INT(self, INT#2), INT#1)] :=",
        "IF _b = 0 THEN",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert!(!text.contains("*/"), "a user's text reached the code");
}

#[test]
fn generated_code_makes_the_external_calls_that_were_proved() {
    let controller = controller(
        "VAR_INPUT n : INT; go : BOOL; END_VAR VAR_OUTPUT y : BOOL; END_VAR
        EXTERN FUNCTION f(p : INT) : BOOL REQUIRE p <> 0; BY w; END_FUNCTION
        y := n <> 0 AND_THEN (go OR_ELSE f(n));
        IF go THEN y := SEL(y, f(1), f(2)); ELSIF n <> 0 => f(n) THEN y := TRUE; ELSE y := FALSE; END_IF;",
    );
    let text = Vec::from_iter(controller.to_structured_text().split_whitespace()).join(" ");
    let expected = "_guard0 := (n <> INT#0); IF _guard0 THEN \
        _guard1 := go; IF NOT _guard1 THEN _guard1 := f(n); END_IF; _guard0 := _guard1; END_IF; y := _guard0; \
        IF go THEN y := _choose_BOOL_BOOL_BOOL(y, f(INT#2), f(INT#1)); ELSE \
        _guard2 := NOT (n <> INT#0); IF NOT _guard2 THEN _guard2 := f(n); END_IF; \
        IF _guard2 THEN y := TRUE; ELSE y := FALSE; END_IF; END_IF; END_FUNCTION_BLOCK";
    assert!(text.ends_with(expected) && text.contains("_guard2 : BOOL;"), "{text}");

    let (code, budget) = (controller.to_rust(), Budget::unlimited());
    assert!(code.contains("(self.y, externals.f(2i16), externals.f(1i16))"), "{code}");
    assert_eq!(Validation::new(&controller, 1, &budget).rust(&code, &budget).agreement(), &Agreement::Agrees);
}

#[test]
fn structured_text_cuts_a_real_at_the_full_width_of_its_type() {
    let text = controller("VAR_INPUT u : REAL; END_VAR VAR_OUTPUT n : LINT; END_VAR n := TO_LINT(u);")
        .to_structured_text();
    let expected = "ELSE @ := LREAL_TO_LINT(_a); IF _a > 0.0 AND LINT_TO_LREAL(@) > _a THEN @ := @ - 1; \
        ELSIF _a < 0.0 AND LINT_TO_LREAL(@) < _a THEN @ := @ + 1; END_IF;";
    assert!(text.contains(&expected.replace('@', "_cutLINT_LREAL")) && !text.contains("TRUNC"), "{text}");
}
