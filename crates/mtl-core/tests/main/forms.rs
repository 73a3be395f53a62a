use certes_mtl_core::ltl::{self, ExportError, Syntax};
use certes_mtl_core::{
    Context, ContextError, Direction, Formula, Interval, IntervalError, Node, Truth, parse,
};
use certes_testkit::{Word, context, formula, seeds};

#[test]
fn normal_form_and_unrolling_keep_the_meaning() {
    for mut rng in seeds(3000) {
        let (original, word) = (formula(&mut rng, 3), Word::lasso(&mut rng, 7));
        let (normal, unrolled) = (original.nnf().unwrap(), ltl::unroll(&original).unwrap());
        assert_eq!(word.truth(&normal), word.truth(&original), "{original} on {word:?}");
        assert_eq!(word.truth(&unrolled), word.truth(&original), "{original} on {word:?}");
        assert!(normal.subformulas().all(|at| match at.node() {
            Node::Not => at.operands().all(|operand| matches!(operand.node(), Node::Atom(_))),
            node => !matches!(node, Node::Implies | Node::Iff),
        }));
        assert!(
            unrolled.subformulas().all(|at| !matches!(at.node(), Node::Timed(_, i) if *i != Interval::ALL))
        );
    }
}

#[test]
fn moving_the_bound_in_the_contexts_direction_only_weakens() {
    let mut strictly = 0;
    for mut rng in seeds(4000) {
        let (context, word) = (context(&mut rng, 4), Word::lasso(&mut rng, 7));
        let other = context.interval().with_upper(Some(context.interval().lower() + rng.u64(0..7))).unwrap();
        let (written, moved) = (word.truth(context.formula()), word.truth(&context.fill(other)));
        if context.direction().weakens(context.interval(), other) {
            assert!(written <= moved, "{} with {other}", context.formula());
            strictly += usize::from(written == Truth::False && moved == Truth::True);
        }
        assert_eq!(context.nnf().unwrap().fill(other), context.fill(other).nnf().unwrap());
    }
    assert!(strictly > 20);
}

#[test]
fn holes_and_their_errors() {
    let hole = |text, path: &str| Context::new(parse(text).unwrap(), &path.parse().unwrap());
    assert_eq!(hole("G(p -> !F[1,3] q)", "0,1,0").unwrap().direction(), Direction::Contract);
    assert_eq!(hole("G[0,2] p -> q", "0").unwrap().direction(), Direction::Extend);
    assert!(matches!(hole("F[0,1] p <-> q", "0"), Err(ContextError::UnderIff(_))));
    assert!(matches!(hole("p & q", ""), Err(ContextError::NotWeakenable(_))));
    assert!(matches!(hole("F p", "1"), Err(ContextError::NoSuchPath(_))));
    let only = |text| Context::only_candidate(parse(text).unwrap()).unwrap_err();
    assert_eq!(only("F[0,1] p & G[0,1] q"), ContextError::SeveralCandidates);
    assert_eq!(only("G F p"), ContextError::NoCandidate);
    assert!(matches!(only("F[0,1] p <-> q"), ContextError::UnderIff(_)));
}

#[test]
fn substitution_replaces_exactly_one_subformula() {
    let original = parse("(a & b) U (c | X d) -> e").unwrap();
    let changed = original.substitute(&"0,1,0".parse().unwrap(), parse("G(x | y)").unwrap());
    assert_eq!(changed, parse("(a & b) U (G(x | y) | X d) -> e").ok());
    assert_eq!(original.substitute(&"1,1".parse().unwrap(), Formula::constant(true)), None);
}

#[test]
fn intervals_cannot_become_empty() {
    let interval = Interval::new(2, 5).unwrap();
    assert_eq!(interval.contract(3), Interval::new(2, 2));
    assert_eq!(interval.contract(4), Err(IntervalError::Empty));
    assert_eq!(interval.extend(u64::MAX), Err(IntervalError::TooLarge));
    assert_eq!(Interval::ALL.contract(1), Err(IntervalError::Infinite));
}

#[test]
fn export_keeps_atoms_contained_and_refuses_huge_unrollings() {
    let export = |text, syntax| ltl::export(&parse(text).unwrap(), syntax);
    assert_eq!(
        export("a R[1,2] {x + 1 < y}", Syntax::Spin).unwrap(),
        "X ((x + 1 < y) && (a || (X (x + 1 < y))))"
    );
    assert!(matches!(export("{a) | (b}", Syntax::NuSmv), Err(ExportError::Atom { .. })));
    assert!(matches!(export("{a -- b} & c", Syntax::NuSmv), Err(ExportError::Atom { .. })));
    assert!(matches!(export("e-1", Syntax::Spin), Err(ExportError::Atom { .. })));
    assert_eq!(export("O a", Syntax::Spin), Err(ExportError::Past));
    assert!(matches!(export("G[0,9000] F[0,9000] a", Syntax::NuSmv), Err(ExportError::TooLarge(_))));
}

#[test]
fn a_named_bound_knows_its_copies_and_its_value() {
    use certes_mtl_core::{Bindings, Context, Interval, Template, parse};

    let template = Template::parse("F[0,n+1] p & F[0,n+3] q", &Bindings::new().with("n", 3)).unwrap();
    let context = template.context("n").unwrap();
    assert_eq!(context.name(), Some("n"));
    let holes = Vec::from_iter(context.holes().map(|(at, shift)| (at.to_string(), shift)));
    assert_eq!(holes, [("F[0,4] p".to_owned(), 0), ("F[0,6] q".to_owned(), 2)]);
    assert_eq!(context.value(Interval::new(0, 9).unwrap()), Some(8));
    assert_eq!(context.value(Interval::ALL), None);

    let only = Context::only_candidate(parse("G(p -> F[1,3] q)").unwrap()).unwrap();
    assert_eq!((only.name(), only.path().to_string()), (None, "0,1".to_owned()));
}

#[test]
fn an_edge_and_its_case_for_the_first_position_are_one_trigger() {
    let silent =
        |text| Vec::from_iter(parse(text).unwrap().silent_triggers().map(|(_, silent)| silent.to_string()));
    assert_eq!(silent("(p -> q) & G(rise(p) -> q)"), ["!p & G !rise(p)", "G !rise(p) & !p"]);
    assert_eq!(silent("G(!p & X p -> X q) & (p -> q)"), ["G !(!p & X p) & !p", "!p & G !(!p & X p)"]);
    assert_eq!(silent("(p -> q) & G(rise(p) -> r)"), ["!p", "G !rise(p)"]);
    assert_eq!(silent("G(p -> q) & G(r -> q)"), ["G !p", "G !r"]);
}
