use crate::{premises, verify};

#[test]
fn a_method_is_known_by_its_contract_even_before_its_definition() {
    verify(
        "assert(even(4) % 2 == 0)
         assert(even(4) == 8) // unproved
         even(-1) // fails
         def even(n: Z): Z = {
           Contract(Reads(), Requires(n >= 0), Ensures(Res[Z] % 2 == 0, Res >= 0))
           if (n == 0) { return 0 } else { return even(n - 1) + 2 }
         }",
    );
}

#[test]
fn old_is_the_value_before_the_latest_write_and_in_the_one_on_entry() {
    verify(
        "var x = 0
         def bump(): Unit = { Contract(Modifies(x), Ensures(x == In(x) + 1)); x = x + 1 }
         def twice(): Unit = {
           Contract(Modifies(x))
           x = x + 1
           bump()
           Deduce(|- (Old(x) == In(x) + 1), |- (At(x, 0) == In(x) & At(x, 2) == x))
           assert(Old(x) == In(x)) // fails
         }",
    );
}

#[test]
fn methods_assume_and_restore_invariants_but_helpers_do_neither() {
    verify(
        "var level = 1
         @spec def positive = Invariant(
           level > 0 // fails
         )
         @pure def share(n: Z): Z = { return n / level }
         def lower(): Unit = { Contract(Modifies(level)); level = level - 1 }
         @helper def clear(): Unit = {
           Contract(Modifies(level), Ensures(level == 0))
           assert(level > 0) // fails
           level = 0
         }
         def user(): Unit = {
           Contract(Modifies(level))
           clear()
           lower() // fails
         }",
    );
}

#[test]
fn a_script_must_establish_an_invariant_and_leave_it_true() {
    verify("var x = 0\n@spec def inv = Invariant(x > 0) // fails");
    verify("@spec def inv = Invariant(x > 0) // fails\nvar x = 1\nx = 0");
    verify("var x = 1\n@spec def inv = Invariant(x > 0)\nx = 0\nx = 2");
}

#[test]
fn an_invariant_waits_for_its_variables_and_constants() {
    let five = "def five(): Z = { Contract(Ensures(Res == 5)); return 5 }";
    verify(&format!("{five}\nvar x = five()\n@spec def inv = Invariant(x > 0)"));
    verify(&format!("{five}\nvar x = five()\n@spec def inv = Invariant(x > 5) // fails"));
    verify(&format!("{five}\nvar x = 1\n@spec def inv = Invariant(x > 0)\nx = 0\nx = five() // fails"));
    verify("var x = 1\n@spec def inv = Invariant(x < limit)\nval limit = 2");
    verify("var x = 2\n@spec def inv = Invariant(x < limit) // fails\nval limit = 2");
}

#[test]
fn a_pure_method_assumes_a_whole_chain_of_invariants() {
    verify(
        "var a = 0; var b = 1; var c = 2; var d = 3
         @spec def first = Invariant(a <= b)
         @spec def last = Invariant(c <= d, d < 9)
         @spec def middle = Invariant(b <= c)
         @pure def least(): Z = { Contract(Ensures(Res < 9)); return a }
         def user(): Unit = { Contract(Ensures(least() < 9)) }",
    );
}

#[test]
fn functions_see_constants_and_the_present_value_of_variables() {
    verify(
        "val limit = 5 * 2
         var offset = 1
         @strictpure def shifted(n: Z): Z = { val sum = n + offset; if (sum > limit) limit else sum }
         def hidden(offset: Z): Unit = {
           assert(shifted(20) <= 10)
           assert(shifted(0) == offset | offset > 10) // fails
         }
         val before = shifted(1)
         offset = 2
         assert(before == 2 & shifted(1) == 3)",
    );
}

#[test]
fn nothing_is_known_where_a_function_halts() {
    let report = verify(
        "@strictpure def power(n: Z): Z = if (n < 0) halt(\"negative\") else if (n == 0) 1 else 2 * power(n - 1)
         assert(power(10) == 1024)
         assert(power(-1) == 0) // unproved",
    );
    assert!(premises(&report).is_empty());
}

#[test]
fn a_pure_method_may_be_used_in_a_specification() {
    verify(
        "@pure def twice(n: Z): Z = { Contract(Ensures(Res == 2 * n)); return n + n }
         def four(n: Z): Z = { Contract(Ensures(Res == twice(twice(n)))); return 4 * n }
         assert(All(0 until 3)(i => twice(i) < 5))",
    );
}

#[test]
fn each_case_is_proved_and_a_call_meets_one() {
    verify(
        r#"def sign(n: Z): Z = {
             Contract(
               Case("up", Requires(n > 0), Ensures(Res == 1)),
               Case("down", Requires(n < 0),
                 Ensures(Res == -1)) // fails
             )
             return if (n > 0) 1 else 0
           }
           assert(sign(5) == 1)
           sign(0) // fails"#,
    );
}

#[test]
fn a_generic_method_is_proved_for_any_type_and_used_at_each() {
    verify(
        "def put[@index I, E](s: MS[I, E], i: I, e: E): Unit = {
           Contract(Requires(s.isInBound(i)), Modifies(s), Ensures(s(i) == e, All(s.indices)(k => k == i | s(k) == In(s)(k))))
           s(i) = e
         }
         def same[E](a: E, b: E): Unit = {
           assert(a == b) // fails
         }
         val flags = MSZ(F, F)
         put(flags, 1, T)
         assert(flags(1) & !flags(0))",
    );
}

#[test]
fn a_method_without_a_result_needs_no_equals_sign() {
    verify(
        "def clear(a: ZS) { Contract(Requires(a.size > 0), Modifies(a), Ensures(a(0) == 0)); a(0) = 0 }
         val a = ZS(1)
         clear(a)
         println(s\"${a} has ${ a.size } elements\")
         assert(a(0) == 1) // fails",
    );
}

#[test]
fn a_ghost_variable_may_start_with_any_value() {
    verify("@spec var calls: N = $\nDeduce(|- (calls >= n\"0\"))\nDeduce(|- (calls == n\"0\")) // fails");
}

#[test]
fn a_type_parameter_is_not_the_type_that_it_hides() {
    verify(
        "@spec def code[E](e: E): Z = $
         @spec def characters = Fact(All{ c: C => code(c) >= 0 })
         def of_character(c: C): Unit = { assert(code(c) >= 0) }
         def of_any[C](c: C): Unit = { assert(code(c) >= 0) } // unproved",
    );
    verify(
        "def id[E](e: E): E = { Contract(Ensures(Res == e)); return e }
         def second[A, B](a: A, b: B): B = { Contract(Ensures(Res == b)); return id(b) }
         def sizes[Int](a: ISZ[Int], b: ISZ[Z]): Unit = { assert(a.size + b.size >= 0) }
         assert(id(T) & second(1, T))",
    );
}
