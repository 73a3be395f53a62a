//! The defining semantics, on cases small enough to work out by hand.

use certes_mtl_core::Truth::{self, False, True, Unknown};
use certes_mtl_core::parse;
use certes_testkit::Word;

fn truth(text: &str, p: &str, q: &str, loop_start: Option<usize>) -> Truth {
    let cell = |c| if c == '?' { Unknown } else { Truth::from(c == '1') };
    let rows = p.chars().zip(q.chars()).map(|(p, q)| [cell(p), cell(q), False]).collect();
    Word { rows, loop_start }.truth(&parse(text).unwrap().map(|atom| usize::from(atom.to_string() == "q")))
}

#[test]
fn the_two_untils_differ_before_the_lower_bound() {
    assert_eq!(truth("p U[2,3] q", "0010", "0001", Some(3)), True);
    assert_eq!(truth("p U0[2,3] q", "0010", "0001", Some(3)), False);
    assert_eq!(truth("p R[2,3] q", "1000", "0000", Some(3)), False);
    assert_eq!(truth("p R0[2,3] q", "1000", "0000", Some(3)), True);
}

#[test]
fn the_releaser_is_on_the_left_and_releases_after_its_own_position() {
    assert_eq!(truth("p R q", "010", "110", Some(2)), True);
    assert_eq!(truth("p R q", "010", "100", Some(2)), False);
}

#[test]
fn the_past_tells_turns_of_the_loop_apart() {
    assert_eq!(truth("F(p & O q) & (p & !O q)", "10", "01", Some(0)), True);
    assert_eq!(truth("F G !O[0,5] p", "10", "00", Some(1)), True);
    assert_eq!(truth("Z FALSE & !Y TRUE & H[1,4] FALSE", "0", "0", Some(0)), True);
}

#[test]
fn only_a_log_has_a_last_position() {
    assert_eq!(truth("G(last() -> p)", "110", "000", None), False);
    assert_eq!(truth("G(last() <-> p) & G(first() <-> q)", "001", "100", None), True);
    assert_eq!(truth("G !last() & first() & X G !first()", "0", "0", Some(0)), True);
    assert_eq!(parse("first & !last() | last").unwrap().to_string(), "first & !last() | last");
}

#[test]
fn a_log_ends_only_unbounded_g_and_r() {
    assert_eq!(truth("G p", "111", "000", None), True);
    assert_eq!(truth("!F q", "111", "000", None), True);
    assert_eq!(truth("F q", "111", "000", None), Unknown);
    assert_eq!(truth("G[0,3] p", "111", "000", None), Unknown);
    assert_eq!(truth("G X p", "111", "000", None), Unknown);
    assert_eq!(truth("F[0,2] q", "111", "000", None), False);
    assert_eq!(truth("G p", "1?1", "000", None), Unknown);
}

#[test]
fn a_length_that_cannot_be_tabulated_is_refused() {
    use certes_mtl_core::{Formula, Truth, semantics};
    let (formula, value) = (Formula::atom(()), |_: &(), _: usize| Truth::True);
    assert!(semantics::on_log(&formula, usize::MAX, value).is_err());
    assert!(semantics::on_lasso(&formula, usize::MAX, std::num::NonZero::<usize>::MAX, value).is_err());
}
