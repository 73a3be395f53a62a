//! What the language's constructs compute.

use certes_lang_scan::controller::Simulator;
use certes_lang_scan::{Script, Source};

use crate::controller;

/// The first output after each scan of one `BOOL` input, as digits.
fn outputs(body: &str, inputs: &str) -> String {
    let controller = controller(&format!(
        "PERIOD T#10ms; VAR_INPUT i : BOOL; END_VAR VAR_OUTPUT o : DINT; END_VAR {body}"
    ));
    let mut simulator = Simulator::new(&controller);
    let scan = |input: char| {
        simulator.scan(&[(input == '1').into()]).unwrap();
        simulator.state()[0].to_string()
    };
    inputs.chars().map(scan).collect()
}

#[test]
fn timers_and_edges_count_scans() {
    let inputs = "0111110010100000";
    for (block, call, expected) in [
        ("TON", "b(IN := i, PT := T#30ms)", "0000110000000000"),
        ("TON", "b(i, T#0ms)", inputs),
        ("TOF", "b(PT := T#20ms, IN := i)", "0111111111111000"),
        ("TOF", "b(i, T#10ms)", "0111111011110000"),
        ("TP", "b(i, T#30ms)", "0111000011100000"),
        ("TP", "b(i, T#25ms)", "0111000011100000"),
        ("R_TRIG", "b(CLK := i)", "0100000010100000"),
        ("F_TRIG", "b(i)", "0000001001010000"),
    ] {
        assert_eq!(
            outputs(&format!("VAR b : {block}; END_VAR {call}; o := TO_DINT(b.Q);"), inputs),
            expected,
            "{block} {call}"
        );
    }
    assert_eq!(outputs("VAR b : TON; END_VAR b(i, T#25ms); o := b.ET / 5;", "111110"), "024550");
    assert_eq!(outputs("VAR b : TP; END_VAR b(i, T#20ms); o := b.ET / 10;", "111100"), "012200");
}

#[test]
fn expressions_have_the_precedence_and_arithmetic_of_structured_text() {
    for (expression, expected) in [
        ("2 + 3 * 4 - -1", "15"),
        ("-7 / 2 * 10 + -7 MOD 2", "-31"),
        ("TO_DINT(TRUE OR TRUE XOR TRUE AND FALSE)", "1"),
        ("TO_DINT(FALSE => FALSE => FALSE)", "1"),
        ("TO_DINT(1 < 2 = 3 < 4)", "1"),
        ("INT#32767 + TO_INT(i)", "-32768"),
        ("USINT#200 + INT#100", "300"),
        ("ABS(SINT#-128) / -TO_SINT(i)", "-128"),
        ("SHL(USINT#129, 1) OR SHR(BYTE#16#F0, USINT#9 - 1) AND BYTE#255", "2"),
        ("TO_INT(2.5) * 100 + TO_INT(-2.5) * 10 + TO_INT(TRUNC(-2.9))", "268"),
        ("TO_SINT(1.0E9)", "127"),
        ("T#1m2.5s + TIME#3ms + PERIOD + 1_000 + 2#101", "63518"),
        ("LIMIT(3, 9, 5) * 10 + SEL(i, 1, 2) + MAX(0, -4, -2)", "52"),
        ("TRUNC(SECONDS(T#2s) * 1.5e+1)", "30"),
    ] {
        assert_eq!(outputs(&format!("o := {expression};"), "1"), expected, "{expression}");
    }
}

#[test]
fn rules_read_one_snapshot_and_the_lowest_number_wins() {
    let rules = "VAR p : DINT := 5; END_VAR
        RULE swap PRIORITY 2 WHEN TRUE THEN o := p; p := o; END_RULE
        RULE force PRIORITY 1 WHEN i THEN o := 7; END_RULE";
    assert_eq!(outputs(rules, "00100"), "50707");
}

#[test]
fn temporaries_start_afresh_and_arrays_are_copied() {
    let body = "VAR_TEMP t : DINT := 1; END_VAR VAR a : ARRAY[2..5] OF DINT := [4, 2(1)]; b : ARRAY[2..5] OF DINT; END_VAR
        b := a; a[5] := a[5] + 1; t := t + 1; FOR k := 5 TO 2 BY -3 DO t := t + b[k]; END_FOR; o := t;";
    assert_eq!(outputs(body, "000"), "678");
}

#[test]
fn a_chart_takes_the_first_transition_and_times_its_steps() {
    let chart = "CHART c INITIAL_STEP A: o := 1; END_STEP STEP B: o := 2; END_STEP STEP C2: o := 3; END_STEP
        TRANSITION FROM A TO B := i; END_TRANSITION TRANSITION FROM A TO C2 := i;
        TRANSITION FROM B TO C2 := B.T > T#20ms; TRANSITION FROM C2 TO A := TRUE; END_CHART";
    assert_eq!(outputs(chart, "0100001100"), "1222312223");
}

#[test]
fn case_comments_and_line_ends_do_not_matter() {
    let clean = "CONTROLLER Test\nTYPE Mode : (Off, On); END_TYPE\nVAR_OUTPUT m : Mode := On; END_VAR\nIF m = On THEN m := Off; END_IF;\nEND_CONTROLLER\n";
    let typed = "\u{feff}(* a (* nested *) title *)\r\ncontroller Test // why\r\ntype Mode : (Off, On); end_type;\r\n\r\n\
        var_output m : MODE := mode#on; end_var\r\nif M = ON then /* so */ m := off;; end_if\r\nend_controller";
    let [clean, typed] =
        [clean, typed].map(|text| Script::parse(&Source::new("t", text)).unwrap().controller().to_rust());
    assert_eq!(clean, typed);
}

#[test]
fn constants_can_be_given_other_values() {
    let source =
        Source::new("t", "CONTROLLER T1 VAR CONSTANT N : INT := 2; M : INT := N * 2; END_VAR END_CONTROLLER");
    let program = Script::parse_with(&source, [("n", "5")]).unwrap();
    assert_eq!(program.controller().constants(), [("N".to_owned(), 5.into()), ("M".to_owned(), 10.into())]);
    for (setting, message) in [
        (("K", "1"), "no constant `K`"),
        (("N", "40000"), "does not fit INT"),
        (("N", "1 2"), "expected the end"),
    ] {
        assert!(
            Script::parse_with(&source, [setting]).unwrap_err().to_string().contains(message),
            "{setting:?}"
        );
    }
    let (text, outline) = (source.text(), program.outline());
    assert_eq!(
        outline.definition_at(text.find("N * 2").unwrap()).map(|span| span.start()),
        text.find("N : INT")
    );
}

#[test]
fn a_timer_that_is_called_in_every_scan_is_one_that_is_run() {
    let inputs = "01111100101000001110111100";
    for (block, preset) in [("TON", 30), ("TON", 0), ("TOF", 20), ("TOF", 5), ("TP", 25), ("TP", 0)] {
        let [run, called] = [("", ""), ("IF TRUE THEN", "END_IF;")].map(|(before, after)| {
            let body = format!("{before} b(i, {preset}); {after} o := b.ET * 10 + TO_DINT(b.Q);");
            outputs(&format!("VAR b : {block}; END_VAR {body}"), inputs)
        });
        assert_eq!(called, run, "{block} {preset}");
    }
}

#[test]
fn time_passes_while_a_timer_is_not_called() {
    let body = "VAR t : TON; END_VAR IF i THEN t(IN := 1, PT := T#40ms); END_IF; o := t.ET / 10;";
    assert_eq!(outputs(body, "0100100001"), "0000333334");
}

#[test]
fn zero_and_one_are_truth_values_only_beside_one() {
    assert_eq!(outputs("IF SEL(i, 0, 1) + 1 > 1 AND i = 1 THEN o := 1; ELSE o := 0; END_IF;", "010"), "010");
}

#[test]
fn the_standard_blocks_count_edges_and_latch() {
    let inputs = "0110101010";
    for (block, call, expected) in [
        ("CTU", "b(CU := i, R := b.Q, PV := 3); o := b.CV;", "0111223011"),
        ("CTD", "b(CD := i, LD := b.CV = 0, PV := 2); o := b.CV;", "2111021102"),
        ("CTUD", "b(CU := i, CD := b.CV = 2); o := b.CV;", "0111212121"),
        ("SR", "b(i, TRUE); o := TO_DINT(b.Q1);", inputs),
        ("RS", "b(TRUE, i); o := TO_DINT(NOT b.Q1);", inputs),
    ] {
        assert_eq!(outputs(&format!("VAR b : {block}; END_VAR {call}"), inputs), expected, "{block}");
    }
}

#[test]
fn each_instance_has_a_state_of_its_own() {
    let body = "FUNCTION_BLOCK Tally
            VAR_INPUT by_much : DINT := 1; END_VAR VAR_OUTPUT total : DINT; END_VAR VAR_TEMP fresh : DINT; END_VAR
            fresh := fresh + by_much; total := total + fresh;
        END_FUNCTION_BLOCK
        FUNCTION_BLOCK Twice VAR inner : Tally; END_VAR inner(); inner(); END_FUNCTION_BLOCK
        VAR one : Tally; two : Twice; END_VAR
        IF i THEN one(by_much := 3, total => o); ELSE two(); o := two.inner.total; END_IF;";
    assert_eq!(outputs(body, "01010"), "23466");
}
