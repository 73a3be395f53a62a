//! Text files, and exports shaped as FRET's are.

mod meaning;
mod sentences;

use std::time::Duration;

use certes_lang_requirements::mtl::{Bindings, ContextError, Interval, Missing};
use certes_lang_requirements::{Document, Options, Source};
use serde_json::{Value, json};

fn parse(text: &str, options: &Options) -> Document {
    Document::parse(&Source::new("file", text), options).unwrap()
}

fn formulas(document: &Document) -> Vec<String> {
    let each = document.requirements().iter().map(|each| {
        each.formula()
            .map_or_else(|why| why.message().to_owned(), |(template, _)| template.formula().to_string())
    });
    each.collect()
}

fn entry(sentence: &str, duration: Value, formula: &str) -> Value {
    json!({"reqid": "P-1", "project": "plant", "fulltext": sentence, "semantics": {"component_name": "pump", "duration": duration, "ft": formula}})
}

fn fret(formula: &str, options: &Options) -> String {
    let internal = |name, assignment| json!({"project": "plant", "component_name": "pump", "variable_name": name, "idType": "Internal", "assignment": assignment});
    let variables = [
        internal("limit", "2.5"),
        internal("idle", "0.0"),
        internal("high", "level > limit and not drained"),
        internal("slope", "level - pre level"),
        internal("loop", "loop + loop"),
    ];
    let export = json!({"requirements": [entry("", Value::Null, formula)], "variables": variables});
    formulas(&parse(&export.to_string(), options)).remove(0)
}

#[test]
fn a_text_file_has_bounds_words_comments_and_long_formulas() {
    let text = "# Pump\r\nBound n = 2s\r\n\r\nP-1 “Starts: soon”:\r\n  G(start ->\r\n  # why\r\n  F[0,n] on)\r\nbound n = 3\r\nP.2: G[0,n-1] !on\r\n";
    let options = Options::new().with_bindings(Bindings::new().with_tick(Duration::from_millis(100)));
    let document = parse(text, &options);
    assert_eq!(formulas(&document), ["G(start -> F[0,20] on)", "G[0,2] !on"]);
    let first = &document.requirements()[0];
    assert_eq!((first.id(), first.text(), first.line()), ("P-1", "Starts: soon", 4));
    let (template, source) = first.formula().unwrap();
    assert_eq!(
        Vec::from_iter(template.formula().atoms().map(|atom| source.slice(atom.span()))),
        ["start", "on"]
    );
    assert_eq!(
        formulas(&parse(text, &Options::new().with_bindings(Bindings::new().with("n", 7))))[1],
        "G[0,6] !on"
    );
}

#[test]
fn a_mistake_in_a_text_file_has_its_place() {
    for (text, place) in [
        ("a: p\n\nb: G(p &\n q r)", "file:4:4:"),
        ("a: p\na: q", "file:2:1:"),
        ("Title\na: p", "file:1:1:"),
        ("bound n = 1s", "file:1:1:"),
        ("[{\n,", "file:2:1:"),
    ] {
        let error = Document::parse(&Source::new("file", text), &Options::new()).unwrap_err();
        assert!(error.to_string().starts_with(place), "{error}");
    }
}

#[test]
fn every_copy_of_the_timing_bound_gets_the_name() {
    let formula = "((LAST V (((! p) & ((! LAST) & (X p))) -> (X ((F[<=3] q) | (F[<3] LAST))))) & (p -> ((F[<=3] q) | (F[<3] stop)) & G[0,9] r))";
    for duration in [json!("3"), json!(["3"]), json!(3)] {
        let document = parse(
            &json!([entry("when p the pump shall within 3 ticks satisfy q", duration, formula)]).to_string(),
            &Options::new(),
        );
        let relaxed = document.requirements()[0]
            .formula()
            .unwrap()
            .0
            .context("n")
            .unwrap()
            .fill(Interval::new(0, 5).unwrap());
        assert_eq!(
            relaxed.to_string(),
            "G(!p & X p -> X F[0,5] q) & (p -> (F[0,5] q | F[0,4] stop) & G[0,9] r)"
        );
    }
    let after = parse(
        &json!([entry("after 2 ticks", json!("2"), "(G[<=2] (! q)) & (F[<=2+1] q)")]).to_string(),
        &Options::new(),
    );
    assert!(matches!(
        after.requirements()[0].formula().unwrap().0.context("n"),
        Err(ContextError::Opposed(..))
    ));
}

#[test]
fn seconds_become_ticks_or_need_one() {
    let export =
        json!([entry("The pump shall, Within 2 seconds, satisfy q", json!("2"), "F[0,2] q | F[0,1] stop")])
            .to_string();
    let with_tick = |tick| {
        parse(&export, &Options::new().with_bindings(Bindings::new().with_tick(Duration::from_millis(tick))))
    };
    assert_eq!(formulas(&with_tick(250)), ["F[0,8] q | F[0,7] stop"]);
    assert!(formulas(&with_tick(300))[0].contains("not a whole number of ticks"));
    assert_eq!(parse(&export, &Options::new()).requirements()[0].missing(), Some(Missing::Tick));
}

#[test]
fn an_interval_in_the_meaning_of_a_name_is_not_the_timing() {
    let options = Options::new()
        .with_bindings(Bindings::new().with_tick(Duration::from_millis(100)))
        .with_name("steady", "G[0,3] on");
    let variable = json!({"project": "plant", "component_name": "pump", "variable_name": "soon", "idType": "Internal", "smvAssignment": "F[0,2] off"});
    let requirement = entry("within 2 seconds", json!("2"), "F[0,2] steady | soon | F[0,1] stop");
    let export = json!({"requirements": [requirement], "variables": [variable]});
    assert_eq!(
        formulas(&parse(&export.to_string(), &options)),
        ["F[0,20] G[0,3] on | F[0,2] off | F[0,19] stop"]
    );
}

#[test]
fn formulas_are_translated_with_their_variables() {
    let mapped = Options::new()
        .with_names(&Source::new(
            "map",
            "# names\nlevel = tank.level\non := mode = 2\nlimit = {max level}\ndrained = level",
        ))
        .unwrap();
    for (formula, options, expected) in [
        ("((! LAST) U <b><i>(mode = idle)</i></b>)", &Options::new(), "F mode = 0"),
        (
            "LAST V (high => absReal(a - 1.50) <= -b * 2.0)",
            &Options::new(),
            "G(level > 2.5 & !drained -> {abs((a - 1.50))} <= {(-b) * 2})",
        ),
        ("a / 2.0 > b^2", &Options::new(), "{a / 2.0} > {b * b}"),
        (
            "FTP | preBool(FALSE, a xor b) | preBool(true, a) = b",
            &Options::new(),
            "Z FALSE | Y !(a <-> b) | (Z a <-> b)",
        ),
        ("persisted(2, a) -> a U[1,2] b", &Options::new(), "H[0,2] a & H[0,1] !Z FALSE -> a U0[1,2] b"),
        (
            "arm_DOT_busy & load_PRC_ < 9 & my_OWN_name",
            &Options::new(),
            "arm.busy & {load%} < 9 & my_OWN_name",
        ),
        (
            "_DQT_a_SPC_b_DQT_ + 1 > preInt(0, c)",
            &Options::new(),
            "Z FALSE & {{a b} + 1} > 0 | !Z FALSE & {{a b} + 1} > prev(c)",
        ),
        ("on & high", &mapped, "mode = 2 & (tank.level > {max level} & !level)"),
    ] {
        assert_eq!(fret(formula, options), expected);
    }
}

#[test]
fn what_cannot_be_used_is_refused_with_a_reason() {
    let deep = "(".repeat(100_000);
    for (formula, words) in [
        ("sin(a) > 0", "`sin`"),
        ("persisted(a, b)", "whole numbers"),
        ("slope > 0", "no `->` guards"),
        ("loop > 0", "`loop` by itself"),
        ("", "no future-time"),
        (&deep, "limit"),
        ("F[<0] a", "empty"),
        ("(LAST V (LAST -> a))", "last step"),
        ("LAST V (p -> (LAST V (LAST -> a)))", "last step"),
    ] {
        assert!(fret(formula, &Options::new()).contains(words), "{words}");
    }
    let twins =
        parse(&json!([entry("", Value::Null, ""), entry("", Value::Null, "a")]).to_string(), &Options::new());
    assert_eq!(
        Vec::from_iter(twins.requirements().iter().map(|each| (each.id(), each.formula().is_ok()))),
        [("P-1", false), ("P-1#2", true)]
    );
}

#[test]
fn the_sentence_gives_the_duration_that_an_export_lacks() {
    let options = Options::new().with_bindings(Bindings::new().with_tick(Duration::from_millis(500)));
    for (sentence, duration) in [("within 1 seconds", Value::Null), ("within 01 seconds", json!("01"))] {
        assert_eq!(
            formulas(&parse(&json!([entry(sentence, duration, "F[<=1] q")]).to_string(), &options)),
            ["F[0,2] q"]
        );
    }
}

#[test]
fn a_numbered_namesake_takes_no_other_identifier() {
    let export = json!(["A", "A", "A#2", "A"].map(|id| json!({"reqid": id})));
    let document = parse(&export.to_string(), &Options::new());
    assert_eq!(
        Vec::from_iter(document.requirements().iter().map(|each| each.id())),
        ["A", "A#2", "A#2#2", "A#3"]
    );
}
