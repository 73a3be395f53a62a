//! The ends of a context's range, and what survives its normal form.

use certes_mtl_core::{Bindings, Context, ContextError, Direction, Interval, Template, parse};

fn hole(text: &str, path: &str) -> Context<certes_mtl_core::Atom> {
    Context::new(parse(text).unwrap(), &path.parse().unwrap()).unwrap()
}

#[test]
fn the_strongest_deadline_is_the_shortest_and_the_strongest_window_has_no_end() {
    assert_eq!(hole("F[2,5] p", "").strongest().interval(), Interval::new(2, 2).unwrap());
    assert_eq!(hole("G[2,5] p", "").strongest().interval(), Interval::starting_at(2).unwrap());
}

#[test]
fn the_normal_form_keeps_the_direction() {
    assert_eq!(hole("!F[2,5] p", "0").nnf().unwrap().direction(), Direction::Contract);
    assert_eq!(hole("!G[2,5] p", "0").nnf().unwrap().direction(), Direction::Extend);
}

#[test]
fn a_name_has_its_own_value_and_not_the_bounds() {
    let template = Template::parse("F[0,n+3] p", &Bindings::new().with("n", 1)).unwrap();
    assert_eq!(template.context("n").unwrap().value(Interval::new(0, 10).unwrap()), Some(7));
}

#[test]
fn only_another_interval_of_the_same_formula_can_be_set_beside_a_hole() {
    let left = hole("F[0,1] p & F[0,2] q", "0");
    let beside = |other| left.beside(&other, Interval::ALL).map(|both| both.formula().to_string());
    assert_eq!(beside(hole("F[0,1] p & F[0,2] q", "1")).unwrap(), "F[0,1] p & F q");
    for other in [left.clone(), hole("F[0,1] p | F[0,2] q", "1")] {
        assert!(matches!(beside(other), Err(ContextError::NotIndependent)));
    }
}
