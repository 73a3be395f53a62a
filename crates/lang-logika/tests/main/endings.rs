//! What is not shown to end supports nothing.

use crate::{premises, verify};

#[test]
fn a_lemma_that_may_not_end_supports_nothing() {
    for body in [
        "lemma(n)",
        "lemma(n - 1); lemma(n)",
        "other(n)",
        "halt(\"no\")",
        "while (n == n) {}",
        "val b = spin()",
    ] {
        for used in ["lemma(1)", "Spec { lemma(1) }", "Deduce((odd(1)) by lemma(1)) // endless"] {
            // After a `halt` the lemma has no postcondition to prove.
            let own = if body.starts_with("halt") { "" } else { "// endless" };
            verify(&format!(
                "@spec def odd(n: Z): B = $
                 @pure def lemma(n: Z): Unit = {{ Contract(Ensures(odd(n))); {body} }} {own}
                 @pure def other(n: Z): Unit = {{ Contract(Ensures(odd(n))); lemma(n) }} // endless
                 @pure def spin(): B = {{ Contract(Ensures(F)); return spin() }}
                 {used}
                 assert(odd(1)) // endless"
            ));
        }
    }
}

#[test]
fn a_lemma_is_shown_to_end_by_a_guessed_measure() {
    for body in [
        "if (n > 0) { lemma(n - 1) }",
        "if (n > 0) { other(n - 1) }",
        "if (n < 0) { halt(\"excluded\") }; if (n > 0) { lemma(n - 1) }",
        "var i = 0; while (i != n) { Invariant(Modifies(i), 0 <= i, i <= n, zero(i) == 0); i = i + 1 }",
    ] {
        let report = verify(&format!(
            "@strictpure def zero(n: Z): Z = if (n <= 0) 0 else zero(n - 1)
             @pure def lemma(n: Z): Unit = {{ Contract(Requires(n >= 0), Ensures(zero(n) == 0)); {body} }}
             @pure def other(n: Z): Unit = {{ Contract(Requires(n >= 0), Ensures(zero(n) == 0)); if (n > 0) {{ lemma(n - 1) }} }}
             val n = Z.random
             if (n >= 0) {{ lemma(n); assert(zero(n) == 0) }}"
        ));
        assert!(report.holds() && premises(&report).is_empty(), "{body}");
    }
}

#[test]
fn a_function_has_its_definition_only_where_it_ends() {
    verify(
        "@strictpure def sum(n: Z): Z = if (n == 0) 0 else n + sum(n - 1)
         def up(n: Z): Unit = { Contract(Requires(n >= 0), Ensures(sum(n + 1) == sum(n) + n + 1)) }
         def down(n: Z): Unit = { Contract(Requires(n < 0), Ensures(sum(n) == sum(n - 1) + n)) } // endless
         assert(sum(3) == 6)",
    );
    let report = verify(
        "@strictpure def even(n: Z): B = n <= 0 || odd(n - 1)
         @strictpure def odd(n: Z): B = n > 0 && even(n - 1)
         @strictpure def ack(m: Z, n: Z): Z = if (m <= 0) n + 1 else if (n <= 0) ack(m - 1, 1) else ack(m - 1, ack(m, n - 1))
         assert(even(4) && ack(1, 0) == 2)",
    );
    assert!(report.holds());
}

#[test]
fn ghost_code_that_may_not_end_supports_nothing() {
    verify("def f(): Unit = { Spec { while (T) {} }; assert(F) } // endless");
    verify("val x = Z.random\nSpec { while (F) {} }\nassert(x > 0) // fails");
}

#[test]
fn a_call_that_cannot_return_checks_nothing_after_it() {
    let report = verify("def f(): Unit = { Contract(Ensures(F)); f() }\nf()\nassert(F)");
    assert!(report.holds_allowing_vacuous() && !report.holds());
    let in_dead_code = "def f(): Z = { Contract(Ensures(Res[Z] > 0)); while (F) {}; return 1 }
        if (f() < 0) { assert(f() > 0) }";
    assert!(verify(in_dead_code).holds());
}
