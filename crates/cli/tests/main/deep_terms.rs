//! Deep terms of every crate are built, cloned, compared, hashed, printed and dropped on a stack of 2 MB.
//!
//! They are 50,000 deep, where frames of 42 bytes would overflow it. `CERTES_TEST_SCALE=20` makes that 10^6.

use std::fmt::Debug;
use std::hash::{BuildHasher, Hash, RandomState};

use certes_lasso::mtl::{Formula, Interval};
use certes_model_check::system::{self, Domain, System};
use certes_model_check::{Ctl, Quantifier, Span};
use certes_smt_bridge::{Datatype, Sort, Term};
use {certes_controller as controller, certes_expectation as expectation, certes_vcgen as vcgen};

fn depth() -> usize {
    let scale = std::env::var("CERTES_TEST_SCALE").ok().and_then(|scale| scale.parse().ok()).unwrap_or(1);
    50_000 * usize::min(scale, 20)
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

fn deep<T>(leaf: T, mut wrap: impl FnMut(T) -> T) -> T {
    (0..depth()).fold(leaf, |inner, _| wrap(inner))
}

/// The error that ends the building.
fn refusal<T, E: ToString>(leaf: T, mut wrap: impl FnMut(T) -> Result<T, E>) -> String {
    let mut last = None;
    let built = (0..depth()).try_fold(leaf, |inner, _| wrap(inner).map_err(|error| last = Some(error)));
    drop(built);
    last.expect("there is a limit").to_string()
}

fn handle(value: impl Clone + Debug) {
    assert!(!format!("{:?}", value.clone()).is_empty());
}

/// Two are built, since one may be equal to itself by its address alone.
fn compare<T: Clone + Debug + Eq + Hash>(build: impl Fn() -> T) -> T {
    let (one, other, hasher) = (build(), build(), RandomState::new());
    assert!(one == other && hasher.hash_one(&one) == hasher.hash_one(&other));
    handle(other);
    one
}

#[test]
fn formulas() {
    on_a_small_stack(|| {
        let p = || Formula::atom("p");
        let shapes: [&dyn Fn(_) -> _; 3] =
            [&Formula::next, &|left: Formula<_>| left.and(p()), &|right| p().until(Interval::ALL, right)];
        for wrap in shapes {
            assert!(compare(|| deep(p(), wrap)).to_string().len() > depth());
        }
        let p = || Ctl::atom("p");
        compare(|| deep(p(), |inner| inner.next(Quantifier::All).and(p())));
        compare(|| deep(p(), |inner| p().until(Quantifier::Exists, Interval::ALL, inner)));
    });
}

#[test]
fn terms_and_sorts_of_solvers() {
    on_a_small_stack(|| {
        let x = Term::var("x", Sort::Int);
        assert!(compare(|| deep(x.clone(), |inner| inner.times(&x).unwrap())).to_string().len() > depth());
        assert!(refusal(Sort::Int, |inner| Sort::array(Sort::Int, inner)).contains("limit"));
        let boxed = |inner| Datatype::builder("Box").field("inner", inner).build().map(|data| data.sort());
        assert!(refusal(Sort::Int, boxed).contains("limit"));
    });
}

#[test]
fn terms_of_systems() {
    on_a_small_stack(|| {
        let mut system = System::new();
        let [p, q] = ["p", "q"].map(|name| system.state(name, Domain::All(system::Type::Bool)).unwrap());
        deep(p, |inner| {
            let either = system.terms().binary(system::Op::Or, inner, q, Span::default()).unwrap();
            system.terms().binary(system::Op::Xor, p, either, Span::default()).unwrap()
        });
        assert!(!format!("{system:?}").is_empty());
    });
}

#[test]
fn programs() {
    use vcgen::{Loop, Stmt, Type, Var};
    on_a_small_stack(|| {
        let [x, p] = [Var::new("x", Type::Int), Var::new("p", Type::Bool)];
        handle(deep(x.expr(), |inner| inner * &x));
        handle(deep(p.expr(), |inner| vcgen::Expr::forall([&x], inner)));
        handle(deep(Stmt::stop(), |inner| Stmt::if_then(&p, [inner])));
        handle(deep(Stmt::stop(), |inner| Loop::new(&p).body([inner])));
        let shapes: [fn(_) -> _; 3] =
            [Type::seq, |inner| Type::map(Type::Int, inner), |inner| Type::structure("S", [("f", inner)])];
        for wrap in shapes {
            // These stop growing just past their limit, so fewer levels show as much.
            let build = |levels| (0..levels).fold(Type::Int, |inner, _| wrap(inner));
            let ty = compare(|| build(depth() / 100));
            assert_eq!(ty, build(200));
            assert!(!ty.to_string().is_empty());
            assert!(Var::new("v", ty).expr().ty().unwrap_err().to_string().contains("the limit of 100"));
        }
    });
}

#[test]
fn probabilistic_programs() {
    use expectation::{Direction, Procedure, Program, Rule, Stmt, Type, Var};
    on_a_small_stack(|| {
        let [x, p] = [Var::new("x", Type::UInt), Var::new("p", Type::Bool)];
        // Expressions are equal only to their own clones.
        let choice = deep(x.expr(), |inner| p.expr().ite(inner, &x));
        assert!(!compare(|| choice.clone()).to_string().is_empty());
        handle(deep(Stmt::tick(1), |inner| Stmt::while_loop(&p, Rule::invariant(0), [inner])));
        let ty = compare(|| deep(Type::Int, Type::list));
        assert!(!ty.to_string().is_empty());
        let procedure = Procedure::new("f", Direction::Upper).input(&Var::new("v", ty)).body([]);
        assert!(Program::builder().procedure(procedure).build().unwrap_err().to_string().contains("16"));
    });
}

#[test]
fn controllers() {
    use controller::{Controller, Expr, Op, Stmt, Type};
    on_a_small_stack(|| {
        let mut builder = Controller::builder("C").unwrap();
        let p = builder.output("p", Type::Bool, None).unwrap();
        let extend = |inner: Expr| {
            let outer = inner.with(Op::And, &p);
            outer.inspect_err(|_| handle(inner))
        };
        assert!(refusal(Expr::from(&p), extend).contains("the limit of 1000"));
        let enclose = |inner: Stmt| Stmt::when(&p, vec![inner.clone()]).inspect_err(|_| handle(inner));
        assert!(refusal(Stmt::assign(&p, true).unwrap(), enclose).contains("the limit of 1000"));
        assert!(refusal(Type::Bool, |inner| Type::array(0, 0, inner)).contains("cannot hold arrays"));
    });
}
