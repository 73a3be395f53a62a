use certes_smt_bridge::parse::{Command, Parser};
use certes_smt_bridge::*;

use crate::random::Generator;
use crate::{Tested, int};

fn asserted(script: &str) -> Result<Vec<Term>, parse::ParseError> {
    let assertion = |command| if let Command::Assert(term, _) = command { Some(term) } else { None };
    Ok(Parser::new().script(script)?.into_iter().filter_map(assertion).collect())
}

#[test]
fn printing_and_parsing_round_trip() -> Tested {
    for seed in 0..30 {
        let mut generator = Generator::new(seed, true, true);
        let mut terms = Vec::from_iter(generator.terms(200).into_iter().map(|(term, _)| term));
        let mut claims = Vec::from_iter(terms.iter().filter(|term| *term.sort() == Sort::Bool).cloned());
        for position in 1..claims.len() {
            let body = claims[position].or(&claims[position - 1])?;
            let bound = Vec::from_iter(body.vars().into_iter().take(2));
            let quantify = if position % 2 == 0 { Term::forall } else { Term::exists };
            claims[position] = if position % 5 < 3 { quantify(&bound, &body, &[])? } else { body };
        }
        terms.extend(claims.iter().cloned());
        for term in terms {
            let mut parser = Parser::new();
            parser.declare_all_in(&term);
            assert_eq!(parser.term(&term.to_string())?, term, "seed {seed}");
        }
        let query = claims.iter().cloned().fold(Query::new(), Query::assert);
        assert_eq!(asserted(&query.to_smtlib()?)?, claims, "seed {seed}");
    }
    Ok(())
}

#[test]
fn declarations_round_trip_under_any_names() -> Tested {
    let thing = Sort::declared("a|thing");
    let tree = Datatype::builder("∀ tree")
        .constructor("1")
        .constructor("no de")
        .field("%", thing.clone())
        .recursive_field("", "∀ tree")
        .build()?;
    let node = tree.constructor(1).ok_or("it has two")?;
    let root = Term::var("x!i", tree.sort());
    let weight = Function::new("let", [thing], Sort::Int)
        .apply([Term::apply(Op::Field(node.clone(), 0), [root.clone()])?])?;
    let claim = Term::apply(Op::Is(node), [root.clone()])?.implies(&weight.lt(&int("x"))?)?;
    let claim = Term::forall(&[root], &claim, &[vec![weight]])?;
    assert_eq!(asserted(&Query::new().assert(claim.clone()).to_smtlib()?)?, [claim]);
    Ok(())
}

#[test]
fn different_symbols_stay_different() -> Tested {
    for script in [
        "(declare-const x Int) (declare-const x!i Int) (assert (= x x!i))",
        "(declare-sort S 0) (declare-sort S!U 0) (declare-const a S) (declare-const b S!U) (assert (or (= a a) (distinct b b)))",
        "(declare-const x Int) (define-fun above ((y Int)) Bool (exists ((x Int)) (< y x 0))) (assert (above x))",
    ] {
        let claim = &asserted(script)?[0];
        assert_eq!(claim.as_bool().is_none(), !script.contains("sort"), "{script}");
        assert!(script.contains("sort") || claim.vars().contains(&int("x")), "{script}");
    }
    assert!(asserted("(declare-sort S 0) (declare-sort S!U 0) (declare-const a S) (declare-const b S!U) (assert (= a b))").is_err());
    Ok(())
}

/// Z3 reads the same text, so it judges the operators that we spell with others.
#[test]
fn derived_operators_mean_what_the_solver_takes_them_to() -> Tested {
    let declarations = "(declare-const x Int) (declare-const r Real) (declare-const a (_ BitVec 5)) (declare-const b (_ BitVec 5))
        (declare-const p Bool) (declare-const q Bool) (declare-const f Float16) (define-sort Of (T) (Array Int T))
        (declare-const m (Of Real))";
    let mut parser = Parser::new();
    parser.script(declarations)?;
    let mut script = format!("(set-logic ALL)\n{declarations}\n");
    let texts = [
        "(abs x)",
        "(- x 1 x)",
        "(> 5 x r)",
        "(=> p q (not p))",
        "(= p q (not p))",
        "(xor p q p)",
        "(is_int r)",
        "(/ x 2 3)",
        "(store m 1 2)",
        "(bvnand a b)",
        "(bvnor a b)",
        "(bvxnor a b)",
        "(bvcomp a b)",
        "(bvsge a b)",
        "(bvugt a b)",
        "(concat a b a)",
        "((_ rotate_left 7) a)",
        "((_ rotate_right 1) a)",
        "((_ rotate_right 5) a)",
        "((_ repeat 3) a)",
        "(fp.geq f (_ -zero 5 11))",
        "(fp.isPositive f)",
        "((_ to_fp_unsigned 5 11) RTZ a)",
        "((_ to_fp 5 11) #x3c01)",
        "(let ((x 1) (y x)) (+ x y))",
        "(str.<= \"a\" \"a\"\"\\u0062\")",
    ];
    for text in texts {
        let term = parser.term(text)?;
        let bindings =
            String::from_iter(term.vars().iter().map(|var| format!("({var} {})", &var.to_string()[..1])));
        script += &format!(
            "(push 1)\n(assert (distinct {text} (let ((unused 0) {bindings}) {term})))\n(check-sat)\n(pop 1)\n"
        );
    }
    let answers = Solver::z3().run_script(&script, &Budget::unlimited())?;
    for (text, answer) in texts.iter().zip(answers) {
        assert_eq!(answer, Status::Unsat, "{text}");
    }
    Ok(())
}

#[test]
fn commands_are_read_in_order_and_in_scope() -> Tested {
    let script = "(set-logic QF_LIA) (set-option :produce-models true) (push 2) (declare-const x Int)
        (assert (! (> x 0) :named up)) (check-sat-assuming (up)) (pop 1) (declare-const x Bool) (exit) nonsense";
    let positive = int("x").gt(&Term::int(0))?;
    let expected = [
        Command::SetLogic("QF_LIA".to_owned()),
        Command::Other("(set-option :produce-models true)".to_owned()),
        Command::Push(2),
        Command::Declare(Function::new("x", [], Sort::Int)),
        Command::Assert(positive.clone(), Some("up".to_owned())),
        Command::Check(vec![positive]),
        Command::Pop(1),
        Command::Declare(Function::new("x", [], Sort::Bool)),
    ];
    assert_eq!(Parser::new().script(script)?, expected);
    Ok(())
}

#[test]
fn bad_text_is_an_error_with_its_place() {
    let doubling =
        String::from_iter((0..40).map(|n| format!("(define-sort S{} () (Array S{n} S{n}))", n + 1)));
    for (script, expected) in [
        ("(assert\n  (+ 1 true))", "line 2, column 3: `Add` does not apply to (Int, Bool)"),
        ("(assert 1)", "line 1, column 9: expected Bool, found Int"),
        ("(assert (> é 1))", "line 1, column 12: `é` is not declared"),
        ("(assert \"open)", "column 9: this quote is never closed"),
        ("(assert true", "column 1: this `(` is never closed"),
        ("(assert)", "`assert` does not take these arguments"),
        ("(pop 1)", "pops more than was pushed"),
        ("(declare-const x Int) (declare-const x Int)", "column 38: `x` is declared twice"),
        ("(declare-const x (_ BitVec 0))", "a bit-vector has 1 to"),
        ("(define-fun-rec f () Int f)", "is not supported"),
        (&"(".repeat(200_000), "nested beyond the limit"),
        (&format!("(define-sort S0 () Int) {doubling}"), "beyond the limit of 256 parts"),
    ] {
        let error = asserted(script).expect_err(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn deep_text_needs_no_deep_stack() -> Tested {
    let text = "(+ 1 ".repeat(30_000) + "0" + &")".repeat(30_000);
    assert_eq!(Parser::new().term(&text)?, Term::int(30_000));
    Ok(())
}
