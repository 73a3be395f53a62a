//! Random terms: the evaluator, constant folding, the printer and the solvers must all agree.

use certes_smt_bridge::*;
use fastrand::Rng;

use crate::{Tested, solvers};

pub(crate) struct Generator {
    rng: Rng,
    ops: Vec<Op>,
    /// Variables with their values.
    leaves: Vec<(Term, Term)>,
}

impl Generator {
    pub(crate) fn new(seed: u64, floats: bool, sequences: bool) -> Self {
        use {BitOp as B, FloatOp as F};
        let mut rng = Rng::with_seed(seed);
        let mut ops = vec![
            Op::Not,
            Op::And,
            Op::Or,
            Op::Xor,
            Op::Implies,
            Op::Ite,
            Op::Eq,
            Op::Distinct,
            Op::Add,
            Op::Sub,
        ];
        ops.extend([
            Op::Mul,
            Op::Neg,
            Op::Div,
            Op::IntDiv,
            Op::Mod,
            Op::Lt,
            Op::Le,
            Op::ToReal,
            Op::ToInt,
            Op::Select,
            Op::Store,
        ]);
        ops.extend(
            [
                B::Not,
                B::Neg,
                B::And,
                B::Or,
                B::Xor,
                B::Add,
                B::Sub,
                B::Mul,
                B::UDiv,
                B::URem,
                B::SDiv,
                B::SRem,
            ]
            .map(Op::Bits),
        );
        ops.extend(
            [B::SMod, B::Shl, B::LShr, B::AShr, B::ULt, B::ULe, B::SLt, B::SLe, B::Concat, B::ToNat]
                .map(Op::Bits),
        );
        ops.extend([B::Extract(3, 1), B::ZeroExtend(2), B::SignExtend(2), B::FromInt(4)].map(Op::Bits));
        if sequences {
            use SeqOp::*;
            ops.extend(
                [Concat, Len, At, Extract, Contains, IsPrefix, IsSuffix, IndexOf, Replace].map(Op::Seq),
            );
            ops.extend([Nth, Lt, ToInt, FromInt].map(Op::Seq));
        }
        let mut values = vec![Term::apply(Op::ConstArray(Sort::Int), [Term::int(3)]).unwrap()];
        for _ in 0..3 {
            let ratio = BigRational::new(rng.i32(-9..9).into(), rng.i32(1..5).into());
            values.extend([Term::bool(rng.bool()), Term::int(rng.i32(-7..7)), Term::real(ratio)]);
            values.push(Term::bits(4, rng.u8(..16)).unwrap());
            if sequences {
                let text = String::from_iter(
                    (0..rng.usize(..4)).map(|_| ['a', '1', '"', '\\', '\n'][rng.usize(..5)]),
                );
                values.push(Term::string(&text).unwrap());
                values.push(
                    Term::seq(Sort::Int, (0..rng.usize(..3)).map(|_| Term::int(rng.i32(0..2)))).unwrap(),
                );
            }
            if floats {
                use Rounding::*;
                let mode = [NearestEven, NearestAway, Up, Down, TowardZero][rng.usize(..5)];
                let edges = [0.0, -0.0, 2.5, -0.5, f32::MAX, f32::MIN, 1e-45, f32::INFINITY, f32::NAN, 0.1];
                values.push(Term::float(edges[rng.usize(..edges.len())]));
                ops.extend(
                    [F::Add(mode), F::Sub(mode), F::Mul(mode), F::Div(mode), F::Neg, F::Abs].map(Op::Float),
                );
                ops.extend(
                    [F::Round(mode), F::Eq, F::Lt, F::Le, F::IsNan, F::IsZero, F::IsNegative].map(Op::Float),
                );
            }
        }
        let var = |(at, value): (usize, Term)| (Term::var(&format!("v{at}"), value.sort().clone()), value);
        Self { rng, ops, leaves: values.into_iter().enumerate().map(var).collect() }
    }

    /// Terms that have values, each with the value that its operator gives to its operands' values.
    /// That value owes nothing to the identities applied while the term was built.
    pub(crate) fn terms(&mut self, count: usize) -> Vec<(Term, Term)> {
        let mut terms = self.leaves.clone();
        terms.extend(self.leaves.iter().map(|(_, value)| (value.clone(), value.clone())));
        while terms.len() < count {
            let op = &self.ops[self.rng.usize(..self.ops.len())];
            for _ in 0..100 {
                let (operands, values): (Vec<_>, Vec<_>) =
                    (0..self.rng.usize(1..4)).map(|_| terms[self.rng.usize(..terms.len())].clone()).unzip();
                if let Ok(term) = Term::apply(op.clone(), operands)
                    && let Ok(value) = Model::new().eval(&Term::apply(op.clone(), values).unwrap())
                {
                    terms.push((term, Term::from_value(&value).unwrap()));
                    break;
                }
            }
        }
        terms.retain(|(term, _)| !matches!(term.sort(), Sort::Array { .. }));
        terms
    }
}

#[test]
fn the_evaluator_and_folding_agree_with_the_solvers() -> Tested {
    for solver in solvers() {
        let mut session = Session::new(&solver);
        for seed in 0..25 {
            let mut generator =
                Generator::new(seed, solver.supports(Theory::Floats), solver.supports(Theory::Sequences));
            let (terms, expected): (Vec<_>, Vec<_>) = generator.terms(150).into_iter().unzip();
            let mut model = Model::new();
            let mut substitution = Substitution::new(generator.leaves.clone())?;
            session.push();
            for (var, value) in &generator.leaves {
                session.assert(&var.equals(value)?)?;
                model.set(var, Model::new().eval(value)?)?;
            }
            assert_eq!(session.check()?, Status::Sat);
            for ((term, expected), reported) in terms.iter().zip(&expected).zip(session.values(&terms)?) {
                let expected = &Model::new().eval(expected)?;
                // Z3 leaves some terms unevaluated: `distinct` on floats in 4.8, and the order of strings in 5.5.
                let is_left = |text: &str| text.contains("(distinct (") || text.contains("(= \"");
                if !matches!(&reported, Value::Unreadable(text) if is_left(text)) {
                    assert_eq!(&reported, expected, "{solver}, seed {seed}: {term}");
                }
                assert_eq!(&model.eval(term)?, expected, "seed {seed}: {term}");
                assert_eq!(&Model::new().eval(&substitution.apply(term))?, expected, "seed {seed}: {term}");
            }
            session.pop()?;
        }
    }
    Ok(())
}

#[cfg(feature = "rsmt2")]
#[test]
fn rsmt2_as_a_second_driver_gives_the_same_verdicts() -> Tested {
    let mut configuration = rsmt2::SmtConf::default_z3();
    configuration.check_success();
    let (mut theirs, mut ours) = (configuration.spawn(())?, Session::new(&Solver::z3()));
    let mut verdicts = [0; 2];
    for seed in 0..10 {
        let mut generator = Generator::new(seed, false, false);
        let mut claims = generator.terms(120);
        claims.retain(|(term, _)| *term.sort() == Sort::Bool);
        ours.push();
        theirs.push(1)?;
        for (var, value) in &generator.leaves {
            theirs.declare_const(var, var.sort())?;
            theirs.assert(var.equals(value)?)?;
            ours.assert(&var.equals(value)?)?;
        }
        for (claim, truth) in claims {
            theirs.push(1)?;
            theirs.assert(&claim)?;
            let satisfiable = theirs.check_sat()?;
            theirs.pop(1)?;
            assert_eq!(ours.check_assuming(&[claim])?, if satisfiable { Status::Sat } else { Status::Unsat });
            assert_eq!(truth.as_bool(), Some(satisfiable));
            verdicts[usize::from(satisfiable)] += 1;
        }
        theirs.pop(1)?;
        ours.pop()?;
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
    Ok(())
}
