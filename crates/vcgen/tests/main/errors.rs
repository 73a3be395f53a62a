use certes_vcgen::{Definition, Expr, Function, Label, Loop, Procedure, Program, Stmt, Type, Var};

use crate::{ints, line, main_of, program};

#[test]
fn an_ill_formed_program_is_an_error_at_its_place() {
    let ([x, stray], flag) = (ints(["x", "stray"]), Var::new("flag", Type::Bool));
    let cases = [
        (Stmt::assert(&x + 1), "expected Bool, found Int"),
        (Stmt::assert((&x + &flag).gt(0)), "`+` does not apply to (Int, Bool)"),
        (Stmt::assert(stray.gt(0)), "`stray` is not in scope"),
        (Stmt::assign(&x, 1), "the parameter `x` cannot be written"),
        (Stmt::assign(&x + 1, 1), "this cannot be assigned to"),
        (Stmt::declare(&x, 1), "already in scope"),
        (Stmt::declare(&Var::new("b", Type::unsigned(8)), 256), "256 is not a value of u8"),
        (Stmt::declare_any(&Var::new("w", Type::signed(0))), "1 to 1024 bits"),
        (Stmt::call("absent", [], []), "no procedure `absent`"),
        (Stmt::call("main", [], []), "takes 1 arguments, not 0"),
        (Stmt::assert(Function::new("f", [], Type::Bool).call([0; 0])), "`f` is not in the program"),
        (Stmt::break_loop(), "not in a loop"),
        (Stmt::exit(&Label::new()), "no enclosing block"),
        (Loop::new(true).decreases(true).body([]), "a measure must be an integer"),
        (Stmt::block([Stmt::declare(&stray, 0), Stmt::assert(stray.old().gt(0))]), "no value on entry"),
    ];
    for (statement, message) in cases {
        let error =
            Program::builder().procedure(main_of(&[&x], [statement.at(line(7))])).build().unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!((error.span(), error.is_limitation()), (Some(line(7)), false), "{error}");
    }
}

#[test]
fn a_variable_that_a_callee_writes_has_one_name() {
    let [a, b, x] = ints(["a", "b", "x"]);
    let callee = Procedure::new("both").reference(&a).reference(&b).body([Stmt::assign(&a, 1)]);
    let main = main_of(&[], [Stmt::declare(&x, 0), Stmt::call("both", [x.expr(), x.expr()], [])]);
    let error = Program::builder().procedure(callee).procedure(main).build().unwrap_err();
    assert_eq!(error.to_string(), "`both` would reach `x` under two names, and modifies it");
}

#[test]
fn a_procedure_that_chooses_freely_is_no_function() {
    let [r] = ints(["r"]);
    let definition = Definition::computed_by(&Function::new("any", [], Type::Int), "any");
    let error = Program::builder()
        .function(definition)
        .procedure(Procedure::new("any").result(&r).body([]))
        .build()
        .unwrap_err();
    assert!(error.is_limitation(), "{error}");
}

#[test]
fn deep_programs_overflow_no_stack_and_exploding_ones_are_refused() {
    let [x] = ints(["x"]);
    let sum = (0..20_000).fold(x.expr(), |sum, _| sum * &x);
    let nested = (0..5_000).fold(Stmt::assert(sum.gt(0)), |inner, _| Stmt::if_then(x.gt(0), [inner]));
    let conditions = program(&[&x], [nested]).conditions().unwrap();
    assert!(conditions.obligations()[0].query().to_smtlib().unwrap().len() > 20_000);

    let doubled = (0..64).fold(x.expr(), |sum: Expr, _| &sum + &sum);
    assert!(doubled.ty().unwrap_err().is_limitation());
}

#[test]
fn a_machine_type_of_no_valid_width_has_no_values() {
    for bits in [0, u32::MAX] {
        assert!(!certes_vcgen::Value::from(0).has_type(&Type::signed(bits)));
    }
}
