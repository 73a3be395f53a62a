//! Plain Structured Text.

use std::time::Duration;

use certes_lang_scan::controller::{
    Budget, CheckError, Conformance, Kind, Simulator, Value, Verdict, model_check::Property,
};
use certes_lang_scan::syntax::Severity;
use certes_lang_scan::{Diagnostic, Script, Settings, Source};

fn settings() -> Settings {
    Settings::new().with_period(Duration::from_millis(10))
}

fn parse(text: &str, settings: &Settings) -> Result<Script, Diagnostic> {
    Script::parse_structured_text(&Source::new("test.st", text), settings)
}

fn script(text: &str, settings: &Settings) -> Script {
    parse(text, settings).unwrap_or_else(|error| panic!("{}", error.render(false)))
}

fn program(body: &str) -> String {
    format!(
        "PROGRAM P VAR_INPUT go : BOOL; n : INT; END_VAR
         VAR x, y, k : INT; b : BOOL; w : WORD; d : DINT; r : REAL; a : ARRAY[1..3] OF INT; END_VAR {body} END_PROGRAM"
    )
}

fn follow(script: &Script, log: &str) -> Conformance {
    let log = script.read_log(&Source::new("log.csv", log.replace(' ', "\n"))).unwrap();
    assert!(log.ignored.is_empty(), "{:?}", log.ignored);
    script.controller().follow(log.rows, &Default::default(), &Budget::unlimited())
}

/// The rows of the log are divided by spaces.
#[track_caller]
fn assert_runs(text: &str, log: &str) {
    assert_eq!(follow(&script(text, &settings()), log), Conformance::Conforms, "{text}");
}

#[test]
fn statements_and_functions_give_their_values() {
    for (body, expected) in [
        (
            "FOR k := 1 TO n DO IF k = 2 THEN CONTINUE; END_IF IF k = 5 THEN EXIT; END_IF x := x + k; END_FOR",
            8,
        ),
        ("FOR k := n TO 1 BY -3 DO x := 10 * x + k; END_FOR", 741),
        (
            "FOR k := 1 TO 3 DO FOR y := 1 TO 3 DO x := x + 1; IF k = 2 THEN RETURN; END_IF END_FOR END_FOR x := 0;",
            4,
        ),
        ("FOR k := 1 TO 2 DO WHILE TRUE DO EXIT; x := 50; END_WHILE x := x + 1; END_FOR", 2),
        ("FOR k := 2 TO 1 DO x := 1; END_FOR x := x + k;", 2),
        ("WHILE x * x < n DO x := x + 1; END_WHILE", 3),
        ("REPEAT x := x + 2; CONTINUE; x := 99; UNTIL x > n END_REPEAT", 8),
        ("x := n; x.0 := FALSE; x.%X15 := x.1;", -32762),
        ("w := 16#8001; x := WORD_TO_INT(ROL(w, n)) + ROR(w, 16 + 15);", 195),
        ("x := MUX(n - 5, 10, 20, 30) + ADD(1, n, 2) + LIMIT(IN := n, MX := 5, MN := 0);", 45),
        ("x := BOOL_TO_INT(GT(9, n, 2)) + 2 * BOOL_TO_INT(OR(go, FALSE, LT(1, n, 7))) + MOD(n, 4);", 4),
        ("w := INT_TO_BCD(n * 100 + 42); IF w = 16#742 THEN x := BCD_TO_INT(w); END_IF", 742),
        ("x := TRUNC(-(n ** 2) / 2);", -24),
        ("a[n - 5] := 4; x := a[2] + a[n - 6];", 4),
        ("(* a (* b *) x := 1; *) x := x + 2;", 2),
        ("(* a (* b *) x := 1; (* c *) x := x + 2;", 3),
        ("\n(*DBG: return (void *)&x;*)\nVAR m : INT AT %MW0 := 4; END_VAR m := m + 1; x := %MW0;", 5),
        ("x := MAX(IN2 := -n);", 0),
        ("VAR_INPUT unused : CTU; END_VAR x := BOOL_TO_INT(T# 2s = T#2000ms);", 1),
        ("b S= n = 7; b R= go; IF b THEN x := 1; END_IF", 1),
        ("{attribute 'x' := 'a;b'} x := MOVE(EN := n > 0, IN := 3, ENO => b); x := x + BOOL_TO_INT(b);", 4),
        ("IF go AND_THEN SHL(w, 9 * n) = 0 THEN x := 1; ELSIF n + 1 > 7 THEN x := 2; END_IF", 2),
    ] {
        let script = script(
            &program(body),
            &settings().with_constant("PLC_FOR_KEEPS_LAST", "FALSE").with_constant("PLC_DISABLED_KEEPS", "0"),
        );
        let controller = script.controller();
        let mut simulator = Simulator::new(controller);
        assert_eq!(simulator.scan(&[false.into(), 7.into()]).unwrap(), [], "{body}");
        let x = controller.state().iter().find(|var| var.name() == "x").unwrap();
        assert_eq!(simulator.get(x), Some(&Value::Int(expected)), "{body}");
    }
}

#[test]
fn units_and_types_stand_in_any_order() {
    assert_runs(
        "program Line
           var_input which : int (1..2); end_var
           var belts : array[1..COUNT] of Belt := [(speed := 5), (mode := Mode#Run)]; spare : Belt;
               map : array[0..1, 1..2] of int := [1, 2(7)]; sums : array[1..2] of Sum; _total : int; end_var
           spare := faster(belts[which], by_ := map[1, which]);
           belts[which] := spare;
           sums[which](more := spare.speed + spare.mode, into := _total);
         end_program
         function faster : Belt
           var_input belt : Belt; by_ : int; extra : int := 1; end_var
           belt.speed := belt.speed + by_ + extra; faster := belt;
         end_function
         function_block Sum
           var_input more : int; end_var var_in_out into : int; end_var var calls : int; end_var
           into := into + more; calls := calls + 1;
         end_function_block
         type Belt : struct speed : int := 2; mode : Mode; end_struct end_type
         type Mode : (Halt := 0, Run := 100); end_type
         var_global constant COUNT : int := 2; end_var",
        "which,belts[1].speed,belts[2].speed,_total,sums[1].calls,\"map[0,2]\" 1,13,2,13,1,7 2,13,3,116,1,7 1,21,3,137,2,7",
    );
}

#[test]
fn blocks_keep_their_inputs_and_see_edges() {
    assert_runs(
        "FUNCTION_BLOCK B VAR_INPUT up : BOOL R_EDGE; run : BOOL; END_VAR VAR_OUTPUT count : INT; late : BOOL; END_VAR
           VAR t : TON := (PT := T#20ms); END_VAR
           IF up THEN count := count + 1; END_IF
           t.IN := run; t(NOT Q => late);
         END_FUNCTION_BLOCK",
        "up,run,count,late,t.ET 1,1,1,1,0 1,1,1,1,10 0,1,1,0,20 1,0,2,1,0",
    );
}

#[test]
fn a_chart_fires_and_then_acts() {
    assert_runs(
        "PROGRAM C VAR_INPUT go : BOOL; END_VAR VAR lamp, held : BOOL; starts : INT; wait : TIME := T#20ms; END_VAR
           INITIAL_STEP Idle: held(R); END_STEP
           TRANSITION FROM Idle TO Busy := go; END_TRANSITION
           STEP Busy: lamp(N); held(S); note(P); END_STEP
           TRANSITION FROM Busy TO Done := Busy.T >= wait; END_TRANSITION
           STEP Done: END_STEP
           TRANSITION FROM Done TO Idle := TRUE; END_TRANSITION
           ACTION note: starts := starts + 1; END_ACTION
         END_PROGRAM",
        "go,lamp,held,starts 0,0,0,0 1,1,1,1 0,1,1,1 0,0,1,1 1,0,0,1 1,1,1,2 0,1,1,2",
    );
}

#[test]
fn what_others_can_assign_is_an_input() {
    let inputs = |others: &str| {
        let text = format!(
            "VAR_GLOBAL setpoint, total : INT; END_VAR {others}
             PROGRAM P VAR_EXTERNAL total, foreign : INT; END_VAR
               VAR key AT %IX0.0 : BOOL; lamp AT %QX0.0 : BOOL; coil AT %QX0.1 : BOOL; END_VAR
               total := total + setpoint + foreign; key := NOT %I0.0; lamp := key AND coil AND %IX0.1;
             END_PROGRAM"
        );
        let script = script(&text, &settings().with_unit("p"));
        Vec::from_iter(script.controller().inputs().iter().map(|var| var.name())).join(" ")
    };
    assert_eq!(inputs(""), "foreign key coil setpoint %IX0.1");
    assert_eq!(inputs("PROGRAM Other END_PROGRAM"), "total.in foreign key coil setpoint %IX0.1");
}

#[test]
fn a_point_on_which_plcs_differ_has_both_meanings_until_it_is_settled() {
    for (choice, body, if_true, if_false) in [
        ("PLC_TIME_IN_SECONDS", "x := TIME_TO_INT(T#2s);", 2, 2000),
        ("PLC_HALF_TO_EVEN", "r := 2.5; x := REAL_TO_INT(r);", 2, 3),
        ("PLC_BOOL_FROM_LOW_BIT", "x := BOOL_TO_INT(INT_TO_BOOL(n));", 0, 1),
        ("PLC_FOR_KEEPS_LAST", "FOR x := 1 TO 3 DO END_FOR", 3, 4),
        ("PLC_DISABLED_KEEPS", "x := 5; x := ADD(EN := go, IN1 := 1, IN2 := 1);", 5, 0),
        ("PLC_F_TRIG_AT_START", "VAR e : F_TRIG; END_VAR e(go); x := BOOL_TO_INT(e.Q);", 1, 0),
        (
            "PLC_COUNTS_UP_TO_PV",
            "VAR c : CTU; END_VAR c(CU := FALSE); c(CU := TRUE, RESET := FALSE); x := MIN(c.CV, 1);",
            0,
            1,
        ),
        ("PLC_COUNTS_DOWN_TO_ZERO", "VAR c : CTD_DINT; END_VAR c(CD := TRUE); x := c.CV;", 0, -1),
    ] {
        let fits = |settings: Settings, values: &[i32]| {
            let rows = String::from_iter(values.iter().map(|value| format!(" 0,2,{value}")));
            follow(&script(&program(body), &settings), &format!("go,n,x{rows}")) == Conformance::Conforms
        };
        assert!(fits(settings(), &[if_true]) && fits(settings(), &[if_false]), "{choice}");
        assert!(!fits(settings(), &[if_true, if_false]) || choice == "PLC_F_TRIG_AT_START", "{choice}");
        assert!(fits(settings().with_constant(choice, "TRUE"), &[if_true]), "{choice}");
        assert!(!fits(settings().with_constant(choice, "FALSE"), &[if_true]), "{choice}");
        assert!(script(&program(body), &settings()).notes()[0].help().unwrap().contains(choice));
    }
}

#[test]
fn what_plcs_do_differently_is_an_obligation() {
    let broken = |body: &str, settings: Settings| {
        let script = script(&program(body), &settings);
        let mut simulator = Simulator::new(script.controller());
        let mut inputs = vec![Value::Bool(false); script.controller().inputs().len()];
        inputs[1] = 30_000.into();
        simulator.scan(&inputs).unwrap().first().and_then(|breach| breach.kind)
    };
    for (body, kind) in [
        ("x := n + n;", None),
        ("b := n + n - n > 0; w := (n + n) AND 255;", None),
        ("x := (n + n) / 2;", Some(Kind::Portability)),
        ("d := n * 2;", Some(Kind::Portability)),
        ("x := -32768; b := ABS(x) > 0;", Some(Kind::Portability)),
        ("w := SHL(w, n);", Some(Kind::Portability)),
        ("x := LIMIT(n, 1, 2);", Some(Kind::Portability)),
        ("y := 2; FOR k := 1 TO y DO y := 1; END_FOR", Some(Kind::Portability)),
        ("FOR k := 32766 TO 32767 DO END_FOR", Some(Kind::Portability)),
        ("d := n; x := d + d;", Some(Kind::Range)),
        ("VAR small : INT (0..9); END_VAR small := n;", Some(Kind::Range)),
        ("x := REAL_TO_INT(n * 2.0);", Some(Kind::Range)),
        ("w := INT_TO_BCD(n);", Some(Kind::Range)),
        ("x := MUX(n, 1, 2);", Some(Kind::Index)),
        ("FOR k := 0 TO 2 DO x := a[k]; END_FOR", Some(Kind::Index)),
        ("FOR k := 0 TO 2 DO IF k > 0 THEN x := a[k]; END_IF END_FOR", None),
        ("FOR k := 1 TO n DO END_FOR", Some(Kind::LoopBound)),
    ] {
        assert_eq!(broken(body, settings()), kind, "{body}");
    }
    assert_eq!(broken("x := (n + n) / 2;", settings().with_constant("PLC_KEEPS_WIDTH", "1")), None);
    let overflows = script(&program("x := (n + n) / 2;"), &settings());
    assert!(matches!(follow(&overflows, "go,n,x 0,30000,30000"), Conformance::Unknown(_)));
}

#[test]
fn nothing_is_decided_if_a_loop_is_cut_short() {
    let prove = |limit: &str| {
        let body = format!("FOR k := 1 TO {limit} DO y := k; END_FOR x := 100 / (y - 50); y := 0;");
        let script = script(&program(&body), &settings());
        (script.controller().prove(&crate::solver(), &Budget::unlimited()), script)
    };
    assert!(prove("MIN(n, 3)").0.holds());
    let (report, script) = prove("n");
    assert_eq!(report.findings().len(), 3);
    assert!(report.findings().iter().all(|finding| matches!(finding.verdict(), Verdict::Unknown(_))));
    let condition = script.condition(&Source::new("atom", "y = 0")).unwrap();
    let mut checker = script.controller().checker(&[condition]).unwrap();
    let checked = checker.check_all(&[Property::Invariant(checker.atoms()[0])], &Budget::unlimited());
    assert!(matches!(checked, Err(CheckError::LongLoop { .. })), "{checked:?}");
}

#[test]
fn claims_say_what_they_leave_out() {
    let text = "PROGRAM P VAR RETAIN t : TON; wait : TIME; END_VAR t(IN := TRUE, PT := wait); END_PROGRAM";
    let left_out = script(text, &settings()).controller().scope().not_claimed().join("; ");
    assert!(["retained", "PT is not positive", "early or late"].iter().all(|words| left_out.contains(words)));
    assert!(!left_out.contains("REAL"), "{left_out}");
}

#[test]
fn declarations_are_taken_from_the_one_other_file_that_has_them() {
    let main = "PROGRAM P VAR_INPUT n : INT; END_VAR VAR x : INT; END_VAR x := share(n); END_PROGRAM";
    let library = "PROGRAM Test END_PROGRAM\nFUNCTION share : INT VAR_INPUT n : INT; END_VAR\nshare := 9 / n; END_FUNCTION";
    let one = settings().with_other_file(Source::new("one.st", library));
    let script = script(main, &one);
    let breaches = Simulator::new(script.controller()).scan(&[0.into()]).unwrap();
    let (file, span) = script.locate(breaches[0].span.unwrap());
    assert_eq!((file.name(), file.slice(span)), ("one.st", "9 / n"));
    let error = parse(main, &one.with_other_file(Source::new("two.st", library))).unwrap_err();
    assert!(error.help().unwrap().contains("one.st, two.st"));
}

#[test]
fn the_unit_and_the_period_are_never_guessed() {
    let timed = |name: &str| format!("PROGRAM {name} VAR t : TON; END_VAR t(TRUE, T#1s); END_PROGRAM ");
    let configured = timed("A")
        + &timed("B")
        + "CONFIGURATION c TASK t(INTERVAL := T#5ms); PROGRAM p WITH t : B; END_CONFIGURATION";
    let controller = script(&configured, &Settings::new()).controller().clone();
    assert_eq!((controller.name(), controller.period()), ("B", Some(5)));
    for (text, settings, words) in [
        (configured, settings(), "INTERVAL"),
        (timed("A"), Settings::new(), "--tick"),
        (timed("A") + &timed("B"), settings(), "`A`, `B`"),
        (timed("A"), settings().with_unit("C"), "has no PROGRAM"),
    ] {
        let error = parse(&text, &settings).unwrap_err();
        assert!(error.severity() == Severity::Error && error.message().contains(words), "{error}");
    }
}

#[test]
fn the_programs_of_one_task_run_in_order() {
    let file = |second: &str| {
        format!(
            "PROGRAM Add VAR_EXTERNAL g : INT; END_VAR VAR seen : INT; END_VAR seen := g; g := g + 1; END_PROGRAM
             PROGRAM Twice VAR_EXTERNAL g : INT; END_VAR g := 2 * g; END_PROGRAM
             CONFIGURATION c VAR_GLOBAL g : INT; END_VAR TASK t(INTERVAL := T#10ms); TASK u(INTERVAL := T#10ms);
             PROGRAM a WITH t : Add; PROGRAM b WITH {second}; PROGRAM d WITH t : Add; END_CONFIGURATION"
        )
    };
    let units = |text: &str| Script::separate_units(&Source::new("test.st", text)).unwrap();
    let together = file("t : Twice");
    assert_runs(&together, "g,a.seen,d.seen 3,0,2 9,3,8");
    let script = script(&together, &settings());
    assert!(script.controller().inputs().is_empty() && units(&together).is_empty());
    assert!(script.condition(&Source::new("atom", "d.seen < g")).is_ok());
    for apart in ["u : Twice", "t : Twice(x => g)"] {
        assert_eq!(units(&file(apart)), ["Add", "Twice"]);
        assert!(parse(&file(apart), &settings()).is_err());
    }
}

#[test]
fn a_long_chain_of_declarations_is_borrowed_at_once() {
    let links = String::from_iter((0..400).map(|link| format!("c{link} : INT := 1; ")));
    let other = format!("VAR_GLOBAL CONSTANT {links} END_VAR FUNCTION_BLOCK TON END_FUNCTION_BLOCK");
    let sums = String::from_iter((0..400).map(|link| format!("x := x + c{link}; ")));
    let text = program(&format!("VAR t : TON; END_VAR t(TRUE, T#1s); {sums}"));
    let within = |seconds| {
        let budget = Budget::unlimited().with_time(Duration::from_secs(seconds));
        parse(&text, &settings().with_other_file(Source::new("other.st", &other)).with_budget(budget))
    };
    assert_eq!(follow(&within(10).unwrap(), "x,go,n 400,0,0"), Conformance::Conforms);
    assert!(within(0).is_err());
}

#[test]
fn eno_is_the_en_of_the_latest_call() {
    let text = program(
        "VAR t : TON; u : SR; END_VAR b := t.ENO; t(EN := go); u(); x := BOOL_TO_INT(t.ENO AND u.ENO);",
    );
    for first in [0, 1] {
        assert_runs(&text, &format!("go,n,b,x 0,0,{first},0 1,0,0,1 0,0,1,0"));
    }
}

#[test]
fn the_library_yields_to_a_file() {
    let text = program("VAR h : HYSTERESIS; END_VAR h(INT_TO_REAL(n), 10.0, 2.0); b := h.Q;");
    let own = "FUNCTION_BLOCK Hysteresis VAR_INPUT a, b, c : REAL; END_VAR VAR_OUTPUT Q : BOOL; END_VAR END_FUNCTION_BLOCK";
    let library = settings().with_library();
    let with_own = library.clone().with_other_file(Source::new("own.st", own));
    for (settings, log, files) in
        [(library, "go,n,b 0,12,0 0,13,1 0,8,1 0,7,0", 0), (with_own, "go,n,b 0,13,0", 1)]
    {
        let script = script(&text, &settings);
        assert_eq!(follow(&script, log), Conformance::Conforms);
        assert_eq!(script.other_files().len(), files);
    }
}

#[test]
fn the_scope_leaves_out_a_caller_that_passes_one_variable_twice() {
    let text = "FUNCTION_BLOCK Pair VAR_IN_OUT a, b : INT; END_VAR a := 1; b := 2; END_FUNCTION_BLOCK";
    let left_out = script(text, &settings()).controller().scope().not_claimed().join("; ");
    assert!(left_out.contains("VAR_IN_OUT"), "{left_out}");
}

#[test]
fn what_is_lacking_is_unsupported_by_name() {
    let swap = " FUNCTION bump : BOOL VAR_IN_OUT p, q : INT; END_VAR p := q + 1; END_FUNCTION";
    for (body, words) in [
        ("VAR s : STRING[8] := 'a$'b'; END_VAR", "STRING"),
        ("VAR p : POINTER TO INT; END_VAR", "POINTER"),
        ("VAR p : ARRAY[*] OF INT; END_VAR", "left open"),
        ("VAR_INPUT c : CTU; END_VAR c(CU := go);", "an input"),
        ("x := y^;", "pointers"),
        ("r := ATAN2(r, r);", "ATAN2"),
        ("VAR c : RTC; END_VAR", "library block RTC"),
        ("b := d > D#2020-01-01;", "dates"),
        ("LD go ST b", "Instruction List"),
        ("METHOD m : INT END_METHOD", "object-oriented"),
        ("{IF defined(x)} x := 1; {END_IF}", "pragma"),
        ("{{ data->x = 1; }}", "pragma"),
        ("r := -r ** 2;", "sign before"),
        ("FOR k := 1 TO 2 DO k := 5; END_FOR", "counter"),
        ("b := x > 0 AND bump(x, y);", "within an expression"),
        ("bump(a[n], a[1]);", "another way"),
        ("VAR c : CTU; END_VAR c(CU := go, CV => x, CV => a[x]);", "index the same call"),
    ] {
        let error = parse(&(program(body) + swap), &settings()).unwrap_err();
        assert!(
            error.severity() == Severity::Unsupported && error.message().contains(words),
            "{body}: {error}"
        );
    }
}

#[test]
fn no_input_panics_or_runs_away() {
    let text = include_str!("../../../../examples/models/gate.st");
    let refused = (0..text.len()).step_by(7).filter(|&end| parse(&text[..end], &settings()).is_err()).count();
    assert!(refused > text.len() / 10);
    for (text, words) in [
        ("FUNCTION_BLOCK B VAR b : B; END_VAR END_FUNCTION_BLOCK".to_owned(), "limit of 1000"),
        ("FUNCTION f : INT f := f(); END_FUNCTION".to_owned(), "calls itself"),
        (program("VAR t : T; END_VAR") + " TYPE T : STRUCT t : T; END_STRUCT END_TYPE", "depends on itself"),
        (program(&format!("x := {}x{};", "a[".repeat(5_000), "]".repeat(5_000))), "limit of 1000"),
        (program("FOR d := 1 TO 2000000000 DO END_FOR"), "limit of 1000000"),
    ] {
        let error = parse(&text, &settings()).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}
