use certes_smt_bridge::*;

use crate::{Tested, int, solvers};

#[test]
fn ill_sorted_terms_are_errors() -> Tested {
    let (x, p, byte) = (int("x"), Term::var("p", Sort::Bool), Term::bits(8, 1)?);
    assert_eq!(x.plus(&p).unwrap_err().to_string(), "`Add` does not apply to (Int, Bool)");
    assert!(x.lt(&Term::real(BigInt::from(1))).is_err());
    assert!(p.ite(&x, &p).is_err() && x.select(&x).is_err() && Term::bits(0, 0).is_err());
    assert!(Term::apply(Op::Bits(BitOp::Extract(8, 0)), [byte.clone()]).is_err());
    assert!(Term::apply(Op::Bits(BitOp::Add), [byte, Term::bits(4, 1)?]).is_err());
    assert!(Term::forall(&[x.plus(&int("y"))?], &p, &[]).is_err());
    assert!(x.substitute([(x.clone(), p)]).is_err());
    assert!(Function::builtin("a) (assert false", &[], [], Sort::Bool).is_err());
    assert!(Datatype::builder("Stream").recursive_field("next", "Stream").build().is_err());
    Ok(())
}

#[test]
fn constants_fold_as_terms_are_built_and_substituted() -> Tested {
    let (x, one) = (int("x"), Term::int(1));
    assert_eq!(x.minus(&one)?.minus(&one)?, x.minus(&Term::int(2))?);
    let term = x.gt(&one)?.ite(&x.times(&x)?, &int("y"))?;
    assert_eq!(term.substitute([(x.clone(), Term::int(7))])?, Term::int(49));
    assert_eq!(term.substitute([(x, one.clone())])?, int("y"));
    assert!(Term::apply(Op::IntDiv, [one, Term::int(0)])?.as_literal().is_none());
    Ok(())
}

#[test]
fn substitution_captures_nothing() -> Tested {
    let (x, y, z) = (int("x"), int("y"), int("z"));
    let larger = Term::exists(std::slice::from_ref(&x), &x.gt(&y)?, &[])?;
    let renamed = Term::exists(std::slice::from_ref(&z), &z.gt(&x)?, &[])?;
    assert_eq!(larger.substitute([(y.clone(), x.clone())])?, renamed);
    assert_eq!(larger.instantiate(std::slice::from_ref(&z))?, z.gt(&y)?);
    assert_eq!(larger.vars(), [y]);
    Ok(())
}

#[test]
fn a_binder_substituted_under_one_of_its_own_level_keeps_its_meaning() -> Tested {
    let (x, p) = ([int("x")], Term::var("p", Sort::Bool));
    let large = (1..8).try_fold(x[0].clone(), |sum, _| Term::apply(Op::Add, [sum, x[0].clone()]))?;
    let positive = large.gt(&Term::int(0))?;
    let inner = Term::exists(&x, &positive, &[])?;
    let body = large.lt(&Term::int(0))?.implies(&p)?.and(&positive.or(&p)?)?;
    let outer = Term::forall(&x, &body, &[])?.substitute([(p, inner)])?;
    for solver in solvers().into_iter().filter(|solver| solver.supports(Theory::Quantifiers)) {
        let mut session = Session::new(&solver);
        session.assert(&outer.not()?)?;
        assert_eq!(session.check()?, Status::Unsat, "{outer}");
    }
    Ok(())
}

#[test]
fn text_is_linear_in_the_graph() -> Tested {
    let x = [int("x")];
    let tower = |height| (0..height).try_fold(x[0].clone(), |term, _| term.times(&term));
    let quantified = |height| Term::forall(&x, &tower(height)?.ge(&Term::int(0))?, &[]);
    assert!(tower(1000)?.to_string().len() < 40_000);
    assert!(quantified(1000)?.to_string().len() < 40_000);

    let (mut query, mut sum) = (Query::new(), x[0].clone());
    for step in 0..1000 {
        sum = sum.plus(&int(&format!("v{step}")))?;
        query = query.assert(sum.ge(&Term::int(0))?);
    }
    assert!(query.to_smtlib()?.len() < 200_000);
    Ok(())
}

#[test]
fn deep_terms_need_no_deep_stack() -> Tested {
    let (x, y) = (int("x"), int("y"));
    let deep = (0..100_000).try_fold(x.clone(), |term, _| term.minus(&y))?;
    let mut model = Model::new();
    model.set(&x, Value::Int(0.into()))?;
    model.set(&y, Value::Int(2.into()))?;
    assert_eq!(model.eval(&deep)?, Value::Int((-200_000).into()));
    assert_eq!(deep.substitute([(y, Term::int(1))])?, x.minus(&Term::int(100_000))?);
    assert!(Query::new().assert(deep.equals(&x)?).to_smtlib()?.len() < 1_000_000);
    Ok(())
}

#[test]
fn the_evaluator_admits_what_it_cannot_know() -> Tested {
    let (x, model) = (int("x"), Model::new());
    assert!(matches!(model.eval(&x), Err(Undetermined::Missing(_))));
    assert_eq!(
        model.eval(&Term::apply(Op::Mod, [Term::int(1), Term::int(0)])?),
        Err(Undetermined::Unspecified)
    );
    let huge = (0..100).try_fold(Term::int(3), |term, _| term.times(&term))?;
    assert_eq!(model.eval(&huge), Err(Undetermined::TooLarge));

    // Equal as functions, though spelled with different defaults.
    let everywhere = |value| Term::apply(Op::ConstArray(Sort::Bool), [Term::int(value)]);
    let ones =
        everywhere(0)?.store(&Term::bool(true), &Term::int(1))?.store(&Term::bool(false), &Term::int(1))?;
    assert_ne!(model.eval(&ones.equals(&everywhere(1)?)?), Ok(Value::Bool(false)));
    Ok(())
}

#[test]
fn floats_agree_with_the_hardware() -> Tested {
    let mut rng = fastrand::Rng::with_seed(1);
    let special =
        [0.0, -0.0, 1.0, f32::MAX, f32::MIN_POSITIVE, 1e-45, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mode = Rounding::NearestEven;
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| match rng.u8(..3) {
            0 => special[rng.usize(..special.len())],
            1 => rng.f32() * 8.0 - 4.0,
            _ => f32::from_bits(rng.u32(..)),
        });
        for (op, expected) in [
            (FloatOp::Add(mode), a + b),
            (FloatOp::Sub(mode), a - b),
            (FloatOp::Mul(mode), a * b),
            (FloatOp::Div(mode), a / b),
        ] {
            assert_eq!(
                Term::apply(Op::Float(op), [Term::float(a), Term::float(b)])?,
                Term::float(expected),
                "{a} {op:?} {b}"
            );
        }
        let unary = |op| Term::apply(Op::Float(op), [Term::float(a)]);
        assert_eq!(unary(FloatOp::Sqrt(mode))?, Term::float(a.sqrt()));
        assert_eq!(unary(FloatOp::Round(Rounding::Down))?, Term::float(a.floor()));
        assert_eq!(unary(FloatOp::Convert(FloatFormat::DOUBLE, mode))?, Term::float(f64::from(a)));
    }
    Ok(())
}

#[test]
fn literals_take_the_sort_beside_them() -> Tested {
    let real = Term::var("r", Sort::Real);
    let byte = Term::var("b", Sort::bit_vec(8)?);
    assert_eq!((&real / 2 - 1).build()?.to_string(), "(+ (/ r!r 2.0) (- 1.0))");
    assert_eq!((!&byte + 255).build()?.to_string(), "(bvadd (bvnot b!v8) (_ bv255 8))");
    assert!((&byte + 256).build().is_err() && (&real + int("x")).lt(1).build().is_err());
    Ok(())
}
