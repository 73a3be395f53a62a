use std::time::Duration;

use certes_mtl_core::{Bindings, Formula, Interval, MAX_DEPTH, Missing, Template, parse};
use certes_testkit::{formula, seeds};

#[test]
fn printing_then_parsing_gives_the_same_tree() {
    let atoms = ["robot.req[2]", "X <= -0.5", "{a + {1} in b}"].map(|text| parse(text).unwrap());
    for mut rng in seeds(3000) {
        let original = formula(&mut rng, 5).map(|&n| atoms[n].atoms().next().unwrap().clone());
        assert_eq!(parse(&original.to_string()).as_ref(), Ok(&original), "{original}");
    }
}

#[test]
fn precedence_and_spellings() {
    for (text, meaning) in [
        ("!a R b U c & d | e -> f", "(((((!a) R b) U c) & d) | e) -> f"),
        ("a -> b | c & d U e R G f", "a -> (b | (c & (d U (e R (G f)))))"),
        ("a->b->c", "a -> (b -> c)"),
        ("a U b U c", "(a U b) U c"),
        ("a <-> b <-> c", "(a <-> b) <-> c"),
        ("G a U b", "(G a) U b"),
        ("!state = idle", "!(state = idle)"),
        ("F [ 2 , ∞ ) a && true", "F[2,inf] a & TRUE"),
        ("G[0,inf] e-1.u.ack V b", "(G e-1.u.ack) R b"),
        ("W W W & rise(rise) & fall", "((W) W (W)) & rise((rise)) & (fall)"),
        ("a W b R c U d", "(a W (b R c)) U d"),
        ("x > prev ( x ) & prev", "(x > prev(x)) & (prev)"),
        ("U0 U0[1,2] R", "(U0) U0[1,2] (R)"),
    ] {
        assert_eq!(parse(text).unwrap(), parse(meaning).unwrap(), "{text}");
    }
}

#[test]
fn errors_point_at_their_cause() {
    for (text, blamed, words) in [
        ("a -> b <-> c", "<->", "parentheses"),
        ("a <-> b & c -> d", "->", "parentheses"),
        ("F[3,1] a", "[3,1]", "empty"),
        ("F[0,5) a", "[0,5)", "includes"),
        ("F[0,18446744073709551616] a", "[0,18446744073709551616]", "limit"),
        ("F[-1,2] a", "[-1,2]", "whole number"),
        ("X[1,2] a", "[1,2]", "no interval"),
        ("G(a & b", "(", "never closed"),
        ("a) ", ")", "closes nothing"),
        ("a b", "b", "operator"),
        ("a + 1 < 3", "+", "braces"),
        ("∞ & a", "∞", "unexpected"),
        ("G 3", "3", "compare"),
        ("prev(a + 1) > 2", "prev", "one signal"),
        ("a &", "", "expected a formula"),
    ] {
        let error = parse(text).unwrap_err();
        assert_eq!(&text[error.span().range()], blamed, "{text}");
        assert!(error.to_string().contains(words), "{text}: {error}");
    }
}

#[test]
fn depth_is_limited_in_text_and_harmless_in_the_api() {
    assert!(parse(&format!("{}a", "!".repeat(MAX_DEPTH))).is_ok());
    assert!(parse(&"(".repeat(1_000_000)).unwrap_err().to_string().contains("limit of 10000"));

    let deep =
        (0..200_000).fold(Formula::atom("q"), |inner, _| Formula::atom("p").until(Interval::ALL, inner));
    assert_eq!(deep.temporal_depth(), 200_000);
    assert!(deep.to_string().starts_with("p U (p U (p"));
    assert_eq!((!deep.clone()).nnf().unwrap().size(), deep.size() + 200_001);
}

#[test]
fn bounds_in_time_are_exact_and_steps_need_a_tick() {
    let in_time = Bindings::new().in_time();
    let read = |text: &str, bindings: &Bindings| {
        Template::parse(text, bindings).map(|all| all.formula().to_string())
    };
    let printed = read("G(p -> F[36ns,298ms] O[5us,300 days] q)", &in_time).unwrap();
    assert_eq!(printed, "G(p -> F[36ns,0.298s] O[5us,25920000s] q)");
    assert_eq!(read(&printed, &in_time).unwrap(), printed);
    assert_eq!(read("F[0,3] p", &in_time).unwrap_err().missing(), Some(Missing::Tick));
    let ticking = in_time.with_tick(Duration::from_millis(100));
    assert_eq!(read("F[3,450ms] p", &ticking).unwrap(), "F[0.3s,0.45s] p");
}
