use std::time::Duration;

use certes_smt_bridge::*;

use crate::{Tested, int, pigeonhole, solvers};

fn on_each_solver(test: impl Fn(&mut Session) -> Tested) -> Tested {
    solvers().iter().try_for_each(|solver| test(&mut Session::new(solver)))
}

#[test]
fn any_name_is_safe_and_distinct() -> Tested {
    let names = [
        "",
        "$",
        "abs",
        "let",
        "a b",
        "a%20b",
        "|",
        "x|) (assert false) (",
        "@x",
        "1",
        "∀\n",
        "!n0",
        "x!i",
        "x",
    ];
    let vars: Vec<_> = names.map(int).into();
    on_each_solver(|session| {
        for (var, value) in vars.iter().zip(0..) {
            session.assert_tracked(&var.equals(&Term::int(value))?)?;
        }
        session.assert(&Term::var("x", Sort::Bool))?;
        assert_eq!(session.check()?, Status::Sat);
        assert_eq!(session.values(&vars)?, (0..14).map(|value| Value::Int(value.into())).collect::<Vec<_>>());
        Ok(())
    })
}

#[test]
fn values_are_exact() -> Tested {
    let tree = Datatype::builder("a tree")
        .constructor("leaf")
        .constructor("node")
        .field("key", Sort::Int)
        .recursive_field("rest", "forest");
    let forest = Datatype::builder("forest")
        .constructor("none")
        .constructor("some")
        .recursive_field("first", "a tree");
    let group = Datatype::group([tree, forest])?;
    let build = |member: usize, at, fields: &[Term]| {
        Term::apply(Op::Construct(group[member].constructor(at).unwrap()), fields.to_vec())
    };
    let empty = Term::apply(Op::ConstArray(Sort::Int), [Term::int(0)])?;
    let literals = [
        Term::int(-BigInt::from(10).pow(50)),
        Term::real(BigRational::new((-1).into(), 3.into())),
        Term::real(BigRational::new(105.into(), 100.into())),
        Term::bits(3, 5)?,
        Term::bits(72, -2)?,
        Term::float(-0.0f64),
        Term::float(f32::NAN),
        Term::float(0.1f64),
        (1..40).try_fold(empty, |array, at| array.store(&Term::int(at), &Term::int(-at)))?,
        build(0, 1, &[Term::int(-4), build(1, 1, &[build(0, 0, &[])?])?])?,
    ];
    on_each_solver(|session| {
        for literal in &literals {
            let var = Term::var("v", literal.sort().clone());
            session.push();
            session.assert(&var.equals(literal)?)?;
            assert_eq!(session.check()?, Status::Sat);
            assert_eq!(session.value(&var)?, Model::new().eval(literal)?);
            session.pop()?;
        }
        Ok(())
    })
}

#[test]
fn cores_name_tracked_assertions_and_assumptions() -> Tested {
    let (x, p) = (int("x"), Term::var("p", Sort::Bool));
    on_each_solver(|session| {
        session.assert_tracked(&int("y").gt(&Term::int(0))?)?;
        let used = session.assert_tracked(&p.or(&x.gt(&Term::int(5))?)?)?;
        assert_eq!(
            session.check_assuming(&[int("z").gt(&Term::int(0))?, p.not()?, x.lt(&Term::int(0))?])?,
            Status::Unsat
        );
        let core = session.core()?;
        assert_eq!(core.tracked(), [used]);
        // Cores need not be minimal, and cvc5 names every assumption.
        assert!(core.assumptions().ends_with(&[1, 2]), "{core:?}");
        assert_eq!(session.check()?, Status::Sat);
        Ok(())
    })
}

#[test]
fn quantifiers_declared_sorts_and_builtin_operators() -> Tested {
    let sort = Sort::declared("my sort");
    let (a, x) = (Term::var("a", sort.clone()), [Term::var("x", sort.clone())]);
    let f = Function::new("f", [sort.clone()], sort);
    let twice = f.apply([f.apply(x.clone())?])?;
    let involution = Term::forall(&x, &twice.equals(&x[0])?, &[vec![twice.clone()], vec![x[0].clone()]])?;
    assert_eq!(involution.to_string().matches(":pattern").count(), 1);
    let string = Sort::builtin("String", &[])?;
    let length =
        Function::builtin("str.len", &[], [string.clone()], Sort::Int)?.apply([Term::var("s", string)])?;
    on_each_solver(|session| {
        assert_eq!(session.check_assuming(&[length.lt(&Term::int(0))?])?, Status::Unsat);
        session.assert(&involution)?;
        session.assert(&(0..4).try_fold(a.clone(), |term, _| f.apply([term]))?.equals(&a)?.not()?)?;
        assert_eq!(session.check()?, Status::Unsat);
        Ok(())
    })
}

#[test]
fn limits_give_unknown_and_leave_the_session_usable() -> Tested {
    let time = Duration::from_millis(100);
    on_each_solver(|session| {
        session.push();
        session.assert(&pigeonhole())?;
        session.set_limits(QueryLimits::new().with_time(time));
        assert_eq!(session.check()?, Status::Unknown(Reason::Timeout(time)));
        assert!(matches!(session.value(&Term::int(1)), Err(SolverError::Misuse(_))));

        let repeatable = QueryLimits::new().with_resources(2_000).with_seed(7);
        session.set_limits(repeatable);
        assert_eq!(session.check()?, Status::Unknown(Reason::Resources(2_000)));
        let run = session.run().unwrap();
        assert!(run.limits() == repeatable && run.version().contains('.'), "{run}");

        session.pop()?;
        assert_eq!(session.check_assuming(&[int("x").gt(&Term::int(0))?])?, Status::Sat);
        Ok(())
    })
}

#[test]
fn a_refused_assertion_is_an_error_until_it_is_popped() -> Tested {
    let unknown = Function::builtin("no.such", &[], [Sort::Int], Sort::Bool)?.apply([int("x")])?;
    on_each_solver(|session| {
        session.assert(&int("x").equals(&Term::int(3))?)?;
        session.push();
        session.assert(&unknown)?;
        for _ in 0..2 {
            assert!(
                matches!(session.check(), Err(SolverError::Refused(message)) if message.contains("no.such"))
            );
        }
        session.pop()?;
        assert_eq!(session.check()?, Status::Sat);
        assert_eq!(session.value(&int("x"))?, Value::Int(3.into()));
        assert!(matches!(session.value(&int("other")), Err(SolverError::Misuse(_))));
        assert!(session.pop().is_err() && session.core().is_err());
        Ok(())
    })
}

#[test]
fn a_command_line_gets_its_solvers_profile() -> Tested {
    let remote = Solver::from_command_line("ssh 'a host' /opt/z3")?;
    assert_eq!((remote.profile(), remote.to_string().as_str()), (Profile::Z3, "ssh a host /opt/z3 -in"));
    assert_eq!(Solver::from_command_line("yices-smt2 --incremental")?.profile(), Profile::Standard);
    let missing = Session::new(&Solver::from_command_line("no-such-solver")?).check();
    assert!(matches!(missing, Err(SolverError::Start { .. })));
    Ok(())
}
