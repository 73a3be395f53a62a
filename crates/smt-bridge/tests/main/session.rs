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
            if literal.uses(Theory::Floats) && !session.solver().supports(Theory::Floats) {
                continue;
            }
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
        if !session.solver().supports(Theory::Quantifiers) {
            return Ok(());
        }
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
        if session.solver().profile() != Profile::Yices {
            assert_eq!(session.check()?, Status::Unknown(Reason::Resources(2_000)));
            let run = session.run().unwrap();
            assert!(run.limits() == repeatable && run.version().contains('.'), "{run}");
        }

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
    assert_eq!(Solver::from_command_line("yices-smt2")?.profile(), Profile::Yices);
    assert_eq!(Solver::from_command_line("opensmt")?.profile(), Profile::Standard);
    let missing = Session::new(&Solver::from_command_line("no-such-solver")?).check();
    assert!(matches!(missing, Err(SolverError::Start { .. })));
    Ok(())
}

#[test]
fn a_definition_is_sent_once_and_evaluated_by_its_body() -> Tested {
    let x = int("x");
    let weight = Function::new("weight", [Sort::Int], Sort::Int);
    let heavier =
        Function::define("f", std::slice::from_ref(&x), &(weight.apply([x.clone()])? + &x).build()?)?;
    let other = Function::define("f", std::slice::from_ref(&x), &(&x * 2).build()?)?;
    let twice = heavier.apply([heavier.apply([int("y")])?])?;
    let query =
        Query::new().assert(twice.draft().equals(other.apply([Term::int(21)])).build()?).with_model([]);
    assert_eq!(query.to_smtlib()?.matches("define-fun").count(), 2);
    for solver in solvers() {
        let answer = Pool::new(solver).solve(&query, &Budget::unlimited()).answer;
        assert!(
            matches!(&answer, Answer::Sat { model, checked: true, .. } if model.eval(&twice) == Ok(Value::Int(42.into())))
        );
    }
    assert!(Function::define("open", &[], &x).is_err());
    Ok(())
}

#[test]
fn functions_and_arrays_are_read_whole() -> Tested {
    let f = Function::new("f", [Sort::Int, Sort::Bool], Sort::Real);
    let table = Function::new("table", [], Sort::array(Sort::Int, Sort::Int)?);
    let at = |n: i64| [Term::int(n), Term::bool(n % 2 == 0)];
    on_each_solver(|session| {
        for n in -2..3 {
            session.assert(&(f.apply(at(n))? * 2).equals(n).build()?)?;
            session.assert(&table.apply([])?.draft().select(n).equals(n * n).build()?)?;
        }
        assert_eq!(session.check()?, Status::Sat);
        let whole = session.interpretation(&f)?.ok_or("it is in the model")?;
        let elements = session.interpretation(&table)?.ok_or("it is in the model")?;
        for n in -2..3 {
            assert_eq!(whole.apply(at(n))?, Term::real(BigRational::new(n.into(), 2.into())));
            assert_eq!(elements.apply([Term::int(n)])?, Term::int(n * n));
        }
        assert!(whole.apply(at(77))?.as_literal().is_some());
        Ok(())
    })
}

#[test]
fn an_array_that_no_table_holds_is_read_as_a_function() -> Tested {
    let table = Function::new("table", [], Sort::array(Sort::Int, Sort::Int)?);
    let k = [int("k")];
    let step = table.apply([])?.draft().select(&k[0]).equals(k[0].draft().lt(5).ite(0, 1)).build()?;
    let mut session = Session::new(&Solver::z3());
    session.assert(&Term::forall(&k, &step, &[])?)?;
    assert_eq!(session.check()?, Status::Sat);
    let whole = session.interpretation(&table)?.ok_or("it is in the model")?;
    assert_eq!([whole.apply([Term::int(-90)])?, whole.apply([Term::int(90)])?], [0, 1].map(Term::int));
    Ok(())
}

#[test]
fn qualified_constants_name_their_sort() -> Tested {
    let sort = Sort::builtin("Seq", &[Sort::Int])?;
    let empty = Function::qualified("seq.empty", [], sort.clone())?.apply([])?;
    let length = Function::builtin("seq.len", &[], [sort], Sort::Int)?.apply([empty])?;
    for solver in solvers().iter().filter(|solver| solver.supports(Theory::Sequences)) {
        assert_eq!(Session::new(solver).check_assuming(&[length.gt(&Term::int(0))?])?, Status::Unsat);
    }
    Ok(())
}

#[test]
fn raw_commands_reach_the_solver_and_cannot_shift_its_answers() -> Tested {
    let x = int("x");
    let mut session = Session::new(&Solver::z3());
    session.assert(&x.draft().gt(41).build()?)?;
    assert_eq!(session.check()?, Status::Sat);
    session.push();
    session.tell(&format!("(minimize ; as low as it goes\n {x})"))?;
    assert_eq!(session.check()?, Status::Sat);
    assert!(session.ask("(get-objectives)")?.contains("42"));
    session.pop()?;
    for refused in
        ["(pop 1)", "(assert true) (assert false)", "(set-option :print-success false)", "(echo \"a\nb\")"]
    {
        assert!(matches!(session.tell(refused), Err(SolverError::Misuse(_))), "{refused}");
    }
    session.tell("(echo \"unsat\")")?;
    assert!(matches!(session.check(), Err(SolverError::Nonsense(_))));
    Ok(())
}

#[cfg(feature = "smtlib")]
#[test]
fn a_session_serves_the_driver_of_smtlib_lowlevel() -> Tested {
    use smtlib_lowlevel::ast::Command;
    let storage = smtlib_lowlevel::Storage::new();
    let mut driver = smtlib_lowlevel::Driver::new(&storage, Session::new(&Solver::discover()?))?;
    let mut reply = String::new();
    for command in ["(declare-const x Int)", "(push 1)", "(assert (< x x))", "(pop 1)", "(check-sat)"] {
        reply = driver.exec(Command::parse(&storage, command)?)?.to_string();
    }
    assert_eq!(reply, "sat");
    Ok(())
}

#[test]
fn horn_clauses_are_solved_and_read_back() -> Tested {
    let i = int("i");
    let reached = Function::new("reached", [Sort::Int], Sort::Bool);
    let here = reached.apply([i.clone()])?;
    let below = |limit: i64| -> Result<Horn, SortError> {
        let mut horn = Horn::new();
        horn.add([], Term::bool(true), Some(reached.apply([Term::int(0)])?))?;
        horn.add([here.clone()], i.draft().lt(10).build()?, Some(reached.apply([(&i + 1).build()?])?))?;
        horn.add([here.clone()], i.draft().ge(limit).build()?, None)?;
        horn.add([here.clone()], i.draft().lt(0).build()?, None)?;
        Ok(horn)
    };
    let z3 = Solver::z3();
    let budget = Budget::unlimited();
    let HornAnswer::Solved(meanings) = z3.solve_clauses(&below(11)?, &budget)? else {
        panic!("it stays below 11")
    };
    let holds_at = |n: i64| meanings[0].1.apply([Term::int(n)]).unwrap().as_bool();
    assert_eq!([-1, 0, 10, 11].map(holds_at), [false, true, true, false].map(Some));
    assert_eq!(z3.solve_clauses(&below(10)?, &budget)?, HornAnswer::Refuted);
    for (limit, expected) in [(11, Status::Sat), (10, Status::Unsat)] {
        let text = below(limit)?.to_smtlib()?;
        assert_eq!(text.matches(" false)))").count(), 1, "{text}");
        assert_eq!(z3.run_script(&text, &budget)?, [expected]);
    }
    Ok(())
}
