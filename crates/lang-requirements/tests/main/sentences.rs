//! How FRETish is read, and when it is preferred to the exported formula.

use std::time::Duration;

use certes_lang_requirements::mtl::{Bindings, Interval, Missing};
use certes_lang_requirements::{Document, Options};
use serde_json::{Value, json};

use crate::{formulas, parse};

fn document(sentence: &str, options: &Options) -> Document {
    parse(&json!([{"fulltext": sentence}]).to_string(), options)
}

fn read(sentence: &str, options: &Options) -> String {
    formulas(&document(sentence, options)).remove(0)
}

fn ticking(bindings: Bindings) -> Options {
    Options::new().with_bindings(bindings.with_tick(Duration::from_millis(100)))
}

#[test]
fn each_way_to_say_a_thing_gives_one_formula() {
    let groups: [&[&str]; 8] = [
        &[
            "in m x shall always satisfy r",
            "When in mode m, shall the x, always, satisfy r.",
            "while m x shall always satisfy r",
        ],
        &[
            "except during m mode x shall satisfy r",
            "if not in m x shall eventually satisfy r",
            "unless in m x shall satisfy r",
        ],
        &[
            "when a & !b x shall satisfy r",
            "upon a, and unless b x shall satisfy r",
            "whenever a if b is FALSE x shall satisfy r",
        ],
        &[
            "whenever a | b x shall initially satisfy r",
            "whenever a or whenever b x shall at the same timepoint satisfy r",
        ],
        &[
            "x shall never satisfy prevOcc(a, b & c)",
            "x shall never satisfy at the previous occurrence of a, b & c",
        ],
        &["x shall always satisfy (a & b) -> c", "x shall always satisfy a & IF b THEN c"],
        &["x shall satisfy (a -> b) <-> (c xor (d | e))", "x shall satisfy a => b <=> c XOR d | e"],
        &["x shall for 1 tick satisfy !r", "x shall for 1.5ticks satisfy ~r"],
    ];
    for group in groups {
        assert!(document(group[0], &Options::new()).requirements()[0].formula().is_ok(), "{}", group[0]);
        for sentence in &group[1..] {
            assert_eq!(read(sentence, &Options::new()), read(group[0], &Options::new()), "{sentence}");
        }
    }
}

#[test]
fn only_the_timing_has_the_unit_and_the_name() {
    let document = document(
        "whenever go x shall within 5 seconds satisfy persists(0, 5, ok)",
        &ticking(Bindings::new()),
    );
    assert_eq!(formulas(&document), ["G(go -> F[0,50] G[0,5] ok)"]);
    let deadline = document.requirements()[0].formula().unwrap().0.context("n").unwrap();
    assert_eq!(deadline.fill(Interval::new(0, 7).unwrap()).to_string(), "G(go -> F[0,7] G[0,5] ok)");
}

#[test]
fn a_duration_is_converted_or_asks_for_a_tick() {
    let in_time = Options::new().with_bindings(Bindings::new().in_time());
    for (timing, options, expected) in [
        ("within 1.5 seconds", &ticking(Bindings::new()), "F[0,15] r"),
        ("within 0 seconds", &Options::new(), "F[0,0] r"),
        ("after 0 ticks", &Options::new(), "G[0,0] !r & F[0,1] r"),
        ("for 250 millisecs", &in_time, "G[0,0.25s] r"),
        ("after 1 sec", &ticking(Bindings::new().in_time()), "G[0,1s] !r & F[0,1.1s] r"),
    ] {
        assert_eq!(read(&format!("x shall {timing} satisfy r"), options), expected);
    }
    for (timing, options) in
        [("within 2 seconds", &Options::new()), ("within 2 ticks", &in_time), ("after 2 seconds", &in_time)]
    {
        let document = document(&format!("x shall {timing} satisfy r"), options);
        assert_eq!(document.requirements()[0].missing(), Some(Missing::Tick), "{timing}");
    }
}

#[test]
fn finally_needs_a_scope_or_a_log_that_ends() {
    for scope in ["", "upon p", "whenever p", "after m", "only before m"] {
        assert!(read(&format!("{scope} x shall finally satisfy r"), &Options::new()).contains("last step"));
    }
    assert_eq!(read("x shall finally satisfy r", &Options::new().for_logs()), "G(last() -> r)");
    assert!(document("in m x shall finally satisfy r", &Options::new()).requirements()[0].formula().is_ok());
}

#[test]
fn a_sentence_that_is_not_fretish_is_refused_with_its_fault() {
    assert!(read("x must satisfy r", &Options::new()).ends_with("lacks a `shall`"));
    assert!(read("x shall satisfy r soon", &Options::new()).ends_with("unexpected `soon`"));
}

#[test]
fn a_name_is_mapped_in_any_of_its_spellings() {
    for name in ["tank level", "\"tank level\"", "_DQT_tank_SPC_level_DQT_"] {
        let options = Options::new().with_name(name, "depth");
        assert_eq!(read("x shall always satisfy \"tank level\" < 3", &options), "G depth < 3");
    }
}

#[test]
fn the_exported_formula_serves_unless_the_fields_confirm_the_sentence() {
    let read = |sentence: &str, fields: Value, formula: &str, options: &Options| {
        let mut semantics = fields;
        semantics["ftExpanded"] = formula.into();
        formulas(&parse(&json!([{"fulltext": sentence, "semantics": semantics}]).to_string(), options))
            .remove(0)
    };
    let fields =
        |scope, condition| json!({"scope": {"type": scope}, "condition": condition, "timing": "always"});
    let holding = "whenever a x shall always satisfy r";
    let plain = Options::new();
    assert_eq!(read(holding, fields("null", "noTrigger"), "LAST V other", &plain), "G(a -> G r)");
    assert_eq!(read(holding, fields("null", "regular"), "LAST V other", &plain), "G other");
    assert_eq!(read(holding, json!({}), "LAST V other", &plain), "G other");
    assert_eq!(
        read(holding, fields("null", "holding"), "LAST V other", &Options::new().avoiding_past()),
        "G other"
    );

    let finally = |scope| json!({"scope": {"type": scope}, "timing": "finally"});
    assert_eq!(read("", finally("in"), "G (m & X !m -> r)", &plain), "G(m & X !m -> r)");
    assert!(read("", finally("in"), "G (m & X !m -> r)", &Options::new().for_logs()).contains("last step"));
    assert!(read("", finally("null"), "G (p -> TRUE)", &plain).contains("last step"));

    // The formula does not show where `occurred` must stop.
    let scoped = "in m x shall always satisfy occurred(2, r)";
    let formula = "LAST V (m -> occurred(2,r))";
    assert_eq!(read(scoped, json!({}), formula, &plain), "G(m -> !rise(m) S[0,2] r)");
    assert!(read("prose", fields("in", "null"), formula, &plain).contains("scope cannot be read"));
    let edge = "LAST V (((! a) & ((! LAST) & (X a))) -> (X r))";
    assert!(read("prose", json!({}), edge, &ticking(Bindings::new().in_time())).contains("between ticks"));
}
