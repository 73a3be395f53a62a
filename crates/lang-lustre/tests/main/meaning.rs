//! What each construct means, on finite nodes.

use certes_lang_lustre::model_check::Vacuity;
use certes_lang_lustre::{Budget, Error, Kind, Program, Source, Verdict};

use crate::{findings, length, lengths, model};

const COUNTER: &str = "type small = subrange [0, 7] of int;
    node counter() returns (n: small); let n = 0 -> if pre n < 7 then pre n + 1 else 7; tel";

#[test]
fn an_unguarded_pre_is_any_value_of_its_type_each_time() {
    let text = "node n(x: subrange [2, 4] of int) returns (); let
        check pre x <> 3; check pre x >= 2; check pre x = pre x; check true -> pre (true -> false); tel";
    assert_eq!(lengths(text), [Some(1), None, Some(1), Some(3)]);
}

#[test]
fn operators_bind_and_divide_as_in_lustre() {
    let text = "node n(a, b: bool; x: subrange [-9, 9] of int) returns (); let
        check (a => b => a) and (not a = b) = ((not a) = b);
        check if true then true else false -> false;
        check -7 div 2 = -4 and -7 mod 2 = 1 and 7 div -2 = -3 and -7 div -2 = 4 and -7 / 2 = -4;
        check x = (x div -4) * -4 + x mod -4 and x mod -4 >= 0;
        check floor(-1.5) = -2 and int 2.5e1 = 25 and real(3) / 2.0 = 1.5;
        check x div 4 <> -3; tel";
    assert_eq!(lengths(text), [None, None, None, None, None, Some(1)]);
}

#[test]
fn records_tuples_arrays_and_enumerations_have_their_parts() {
    let text = "type colour = enum { Red, Green }; const N = 3;
        type lamp = struct { on: bool; hue: colour };
        node swap(a, b: bool) returns (c, d: bool); let c, d = (b, a); tel
        node main(l: lamp; i: subrange [0, N - 1] of int; x: bool) returns (window: bool^N);
        var pair: [bool, colour]; marks: bool[N]; p, q: bool;
        let
          window[k] = if k = 0 then x else false -> pre window[k - 1];
          pair = '(l.on, l.hue);
          marks = (false^N)[i := true];
          (p, q) = swap(swap(x, not x));
          check l{on := true}.on and l[hue := Red] = lamp { hue = Red; on = l.on };
          check pair[1] = l.hue and pair.%0 = l.on and p = x and q <> x;
          check marks[i] and (marks = [true, false, false]) = (i = 0);
          check not window[2];
        tel";
    let found = findings(text);
    assert_eq!(Vec::from_iter(found.iter().map(length)), [None, None, None, Some(3)]);
    let Some(Verdict::Refuted(Some(run))) = found[3].verdict() else { panic!() };
    assert_eq!([run.value("x", 0), run.value("window[1]", 1)], [Some(&true.into()); 2]);
}

#[test]
fn a_call_on_a_clock_runs_only_at_its_ticks() {
    let text = format!(
        "{COUNTER} node main(c, r: bool) returns (); var held, merged, ticks, again: small; let
          ticks = (if c then 1 else 0) -> if c and pre ticks < 7 then pre ticks + 1 else pre ticks;
          held = condact(c, counter(), 5);
          merged = merge(c; (activate counter every c)(); (5 -> pre merged) when not c);
          again = (restart counter every r)();
          check \"counts ticks\" ticks = 7 or held = (if ticks = 0 then 5 else ticks - 1);
          check \"alike\" held = merged and held = (activate counter every c initial default 5)();
          check \"restarts\" again = (0 -> if r then 0 else if pre again < 7 then pre again + 1 else 7);
          check \"moves\" held <> 2;
        tel"
    );
    let own = findings(&text).into_iter().filter(|finding| finding.specification().kind() == Kind::Property);
    assert_eq!(Vec::from_iter(own.map(|finding| length(&finding))), [None, None, None, Some(3)]);
}

#[test]
fn a_cycle_through_a_call_is_allowed_where_no_result_needs_itself() {
    let text = "node two(a, b: bool) returns (c, d: bool); let c = a; d = not b; tel
        node main(x: bool) returns (c, d: bool); let c, d = two(x, c); check d <> x; check not d; tel";
    assert_eq!(lengths(text), [None, Some(1)]);
}

#[test]
fn a_contract_is_assumed_at_the_top_and_owed_at_a_call() {
    let text =
        "contract latching(set: bool) returns (on: bool); let mode setting (require set; ensure on;); tel
        node imported sensor(armed: bool) returns (seen: bool); con assume armed; guarantee not seen; noc
        node latch(set, reset: bool) returns (on: bool);
        (*@contract
          assume not (set and reset);
          var ever: bool = set or (false -> pre ever);
          guarantee \"only once set\" on => ever;
          guarantee \"never\" not on;
          import latching(set) returns (on);
          mode resetting (require reset and not ::latching::setting; ensure \"off\" not on;);
        *)
        let on = not reset and (set or sensor(true -> not pre on) or (false -> pre on)); tel";
    let found = findings(text);
    let summary =
        Vec::from_iter(found.iter().map(|finding| (finding.specification().kind(), length(finding))));
    let guarantee = Kind::Guarantee;
    let expected = [
        (guarantee, None),
        (Kind::Assumption, Some(2)),
        (guarantee, None),
        (guarantee, Some(1)),
        (guarantee, None),
        (Kind::Modes, Some(1)),
    ];
    assert!(summary.len() == 6 && expected.iter().all(|each| summary.contains(each)), "{summary:?}");
    let of =
        |name: &str| length(found.iter().find(|finding| finding.specification().name() == name).unwrap());
    assert_eq!([of("only once set"), of("never"), of("off")], [None, Some(1), None]);
}

#[test]
fn assertions_that_end_every_run_make_a_property_vacuous() {
    let vacuity = |assertion: &str| {
        let text = format!("{COUNTER} node main(x: bool) returns (); let assert {assertion}; check x; tel");
        let found = findings(&text);
        let Some(Verdict::Holds(vacuity)) = found.last().unwrap().verdict() else { panic!("{found:?}") };
        vacuity.clone()
    };
    assert_eq!(vacuity("x"), None);
    assert_eq!(vacuity("x and not x"), Some(Vacuity::AssumptionsAllowNoStep));
    assert_eq!(vacuity("x and counter() < 3"), Some(Vacuity::AssumptionsAllowNoStep));

    // Over the integers it is not shown that every run ends, nor that one goes on.
    let found = findings(
        "node main(x: int) returns (); let assert true -> x > pre x and x < pre x; check true -> x = 42; tel",
    );
    assert!(
        matches!(found.last().unwrap().verdict(), Some(Verdict::Holds(Some(why))) if why.checks_nothing()),
        "{found:?}"
    );
}

#[test]
fn a_division_by_zero_is_a_fault_only_where_it_is_read() {
    let node = |property: &str| {
        format!("node n(x: subrange [0, 3] of int) returns (y: int); let y = 6 div x; check {property}; tel")
    };
    assert_eq!(lengths(&node("x = 0 or y >= 2")), [None]);
    let Err(Error::Fault(fault, _)) = model(&node("y >= 2")).unwrap().check_all(&Budget::unlimited()) else {
        panic!()
    };
    assert!(fault.to_string().starts_with("test.lus:1:61: division by zero"), "{fault}");
}

#[test]
fn the_main_nodes_are_those_that_are_marked_or_else_not_called() {
    let program = |mark: &str| {
        let text = format!(
            "node a() returns (x: bool); let x = true; {mark} tel node b() returns (y: bool); let y = a(); check y; tel
             node c() returns (); let tel"
        );
        Program::parse(&Source::new("test.lus", text)).unwrap()
    };
    assert_eq!(program("").main_nodes(), ["b", "c"]);
    assert_eq!(program("--%MAIN;\n").main_nodes(), ["a"]);
    assert_eq!(program("").unchecked_beside(&["a"]), ["b"]);
}
