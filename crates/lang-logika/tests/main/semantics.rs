use crate::verify;

#[test]
fn operators_bind_as_in_scala() {
    verify(
        "assert(1 + 2 * 3 == 7 & 10 - 3 - 2 == 5)
         assert(T | F & F)
         assert(!(T | F __>: F))
         assert(T | F ->: F)
         assert(F ->: F ->: F)
         assert(1 < 2 == 2 < 3)
         assert(0 +: 1 +: ISZ(2) == ISZ(0) ++ ISZ(1) :+ 2)
         assert(1 ≡ 1 & (2 =!= 3) & (T |^ F))
         val x = 1 +
           2
         val y = 5
         -1
         assert(x == 3 && y == 5); assert(0x1F == 31)",
    );
}

#[test]
fn division_truncates_as_when_the_program_runs() {
    verify(
        "val n = Z.random
         assert(-7 / 2 == -3 & -7 % 2 == -1 & 7 / -2 == -3)
         assert(n % 2 >= 0) // fails
         println(1 / n) // fails",
    );
}

#[test]
fn only_short_circuits_guard_their_right_side() {
    for operator in ["&&", "-->:", "___>:"] {
        verify(&format!("def f(a: ZS): B = {{ return (a.size > 0) {operator} (a(0) > 0) }}"));
    }
    for operator in ["&", "->:", "__>:", "|", "||"] {
        verify(&format!("def f(a: ZS): B = {{ return (a.size > 0) {operator} (a(0) > 0) }} // fails"));
    }
}

#[test]
fn effects_within_an_expression_happen_from_left_to_right() {
    verify(
        "var n = 1
         def next(): Z = {
           Contract(Modifies(n), Ensures(n == In(n) + 1, Res == n))
           n = n + 1
           return n
         }
         @pure def minus(a: Z, b: Z): Z = { Contract(Ensures(Res == a - b)); return a - b }
         assert(n + next() + n == 5)
         assert(minus(b = next(), a = next()) == 1)
         assert(T || next() > 0)
         assert(n == 4)
         val v = if (n > 3) { val t = next(); t * 2 } else halt(\"no\")
         assert(v == 10)
         while (next() < 9) { Invariant(Modifies(n), n < 9) }
         assert(n == 9)",
    );
}

#[test]
fn a_later_call_does_not_excuse_an_earlier_division() {
    verify(
        "def check(d: Z): Z = {
           Contract(Ensures(d != 0))
           if (d == 0) { halt(\"zero\") }
           return 0
         }
         val d = Z.random
         val q = 1 / d + check(d) // fails",
    );
}

#[test]
fn assignment_copies_and_arguments_are_references() {
    verify(
        "def reset(a: ZS): Unit = {
           Contract(Requires(a.nonEmpty), Modifies(a), Ensures(a(0) == 0))
           a(0) = 0
         }
         val a = ZS(1, 2)
         val b = a
         b(1) = 7
         reset(a)
         assert(a.size == 2 & a(0) == 0 & b == ZS(1, 7))
         val rows = MSZ(ZS(5), ZS.create(3, 6))
         reset(rows(1))
         rows(0)(0) = 4
         assert(rows(0)(0) == 4 & rows(1)(0) == 0 & rows(1).size == 3)
         assert(a(1) == 2) // unproved
         assert(rows(1)(0) == 6) // fails",
    );
}

#[test]
fn quantifiers_range_as_written() {
    verify(
        "val a = ISZ(3, 1, 4)
         assert(All(0 until 3)(i => i < 3) & Exists(0 to 3)(i => i == 3))
         assert(∀(a.indices)(i => a(i) > 0) & ∃(a)(e => e == 4) & !∃(a)(e => e == 2))
         assert(All { i: Z => i * 0 == 0 } & All { (p: B, q: B) => (p & q) __>: p })
         assert(All { i: Z => (i >= 0 & a.size > i) -->: (a(i) > 0) } & Exists { i: Z => -1 < i && i <= 2 && a(i) == 4 })
         if (B.random) { assert(All { i: Z => (0 < i & i <= 2) -->: (a(i) < 4) }) } // fails
         if (B.random) { assert(Exists { i: Z => 0 < i && i < 3 && a(i) == 3 }) } // fails
         assert(All(0 to a.size)(i => a(i) == a(i))) // fails",
    );
}

#[test]
fn a_loop_lists_what_it_writes_but_not_its_own_variables_or_the_result() {
    verify(
        "var calls = 0
         def count(): Unit = { Contract(Modifies(calls)); calls = calls + 1 }
         def find(a: ZS): Z = {
           Contract(Modifies(a, calls), Ensures(Res < In(a).size))
           var i = 0
           while (i < a.size) {
             Invariant(Modifies(i), 0 <= i, a.size == In(a).size)
             var own = a(i)
             own = own + 1
             if (own == 0) { return i }
             a(i) = 0 // unproved
             count() // unproved
             i = i + 1
           }
           return -1
         }
         while (calls < 0) {
           calls = 0 // unproved
         }",
    );
}

#[test]
fn ranged_integers_must_stay_in_range() {
    verify(
        r#"def less(n: N): N = {
             assert(n.toZ >= 0)
             return n - n"1" // fails
           }
           assert(N8.fromZ(255) == n8"255")
           val big = z8"127" + z8"1" // fails"#,
    );
}

#[test]
fn a_file_may_ask_for_inlining_and_unrolling() {
    let program = |bound: usize, mark: &str| {
        format!(
            "//@Logika: --interprocedural --loop-bound {bound}
             var total = 0
             def add(n: Z): Unit = {{ total = total + n }}
             while (total < 8) {{ add(2) }}
             assert(total == 8) {mark}
             assert(total == 9) // fails"
        )
    };
    verify(&program(4, ""));
    verify(&program(3, "// unsupported"));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "\u{feff}// #Sireum\nimport org.sireum._\n/* a /* nested */ comment */\nval x = Z.random\nif (x > 0)\n{\n  assert(x > 1) // fails\n}\nelse\n  assert(x <= 0,)\n";
    verify(text);
    verify(&text.replace('\n', "\r\n"));
}

#[test]
fn an_element_argument_is_chosen_before_the_callee_writes_its_index() {
    verify(
        "var i = 0
         val rows = MSZ(ZS(0), ZS(0))
         def mark(row: ZS): Unit = {
           Contract(Requires(row.size == 1), Modifies(row, i), Ensures(row(0) == 1, i == 1))
           row(0) = 1
           i = 1
         }
         mark(rows(i))
         assert(rows(1)(0) == 0)
         assert(rows(0)(0) == 0) // fails",
    );
}

#[test]
fn a_constant_is_not_known_to_a_call_before_its_declaration() {
    verify(
        "val early = 1
         outer()
         val late = 5
         def outer(): Unit = { inner() }
         def inner(): Unit = {
           assert(early == 1)
           assert(late == 5) // fails
         }",
    );
}

#[test]
fn a_sequence_that_a_block_gives_sees_a_later_write() {
    verify(
        "val a = ZS(0)
         def write(): Z = {
           Contract(Requires(a.size == 1), Modifies(a), Ensures(Res == 0, a.size == 1, a(0) == 1))
           a(0) = 1
           return 0
         }
         val read = { println(); a }(write())
         assert(read == 1)
         assert(read == 0) // fails",
    );
}

#[test]
fn a_prompt_is_evaluated() {
    verify(
        "val a = ZS(1)
         val n = Z.prompt(s\"after $a\")
         val m = Z.prompt(a(n)) // fails",
    );
}

#[test]
fn a_value_is_no_constant_if_the_script_redefines_a_name_in_it() {
    verify(
        "var g = 1
         @strictpure def T: B = g > 0
         val c = T
         def f(): Unit = { Contract(Requires(g == 0), Ensures(!c)) } // fails",
    );
    verify(
        "val ISZ = ZS(1)
         val c = ISZ(0)
         def f(): Unit = { Contract(Requires(ISZ == ZS(7)), Ensures(c == 7)) } // fails",
    );
}
