use certes_lang_logika::vcgen::{Budget, Pool, Solver};
use certes_lang_logika::{Script, Source};

fn holds(script: &Script, pool: &Pool) -> bool {
    script.conditions().unwrap().prove(pool, &Budget::unlimited()).holds()
}

/// The text with what was inferred pasted in, after checking that it needed that, and now holds as it stands.
#[track_caller]
fn completed(text: &str) -> String {
    let pool = Pool::new(Solver::discover().unwrap());
    let script = Script::parse(&Source::new("loop.sc", text)).unwrap();
    let (inferred, completions) = script.infer(&pool, &Budget::unlimited()).unwrap();
    assert!(!holds(&script, &pool) && holds(&inferred, &pool));
    let mut pasted = text.to_owned();
    for (span, new) in completions.iter().rev().filter_map(|completion| completion.edit.as_ref()) {
        pasted.replace_range(span.range(), new);
    }
    assert!(holds(&Script::parse(&Source::new("pasted.sc", &*pasted)).unwrap(), &pool), "{pasted}");
    pasted
}

#[test]
fn an_invariant_is_written_where_there_is_none() {
    let pasted = completed("var i = 0\nwhile (i < 10) {\n  i = i + 1\n}\nassert(i == 10)\n");
    let expected = "var i = 0\nwhile (i < 10) {\n  Invariant(\n    Modifies(i),\n    i <= 10\n  )\n  i = i + 1\n}\nassert(i == 10)\n";
    assert_eq!(pasted, expected);
}

#[test]
fn what_is_written_stays_in_any_layout() {
    for body in [
        "{ i = i + 1 }",
        "i = i + 1",
        "{\r\n Invariant()\r\n i = i + 1\r\n}",
        "{\n Invariant(i >= 0 // kept\n)\n i = i + 1\n}",
        "{\n Invariant(Modifies(i), i >= 0)\n i = i + 1\n}",
    ] {
        let pasted = completed(&format!("var i = 0\nwhile (i < 10) {body}\nassert(i == 10)\n"));
        assert_eq!(pasted.contains("kept"), body.contains("kept"));
        assert_eq!(pasted.matches("Modifies").count(), 1, "{pasted}");
    }
}

#[test]
fn a_clause_mentions_no_result_and_captures_no_name() {
    let pasted = completed(
        "def has(a: ISZ[Z], j: Z): B = {
          Contract(Ensures(Res[B] == Exists(a)(k => k == j)))
          var k = 0
          while (k < a.size) {
            if (a(k) == j) { return T }
            k = k + 1
          }
          return F
        }",
    );
    assert!(pasted.contains("Modifies(k),") && pasted.contains("∀(0 until k)(p => a(p) != j)"), "{pasted}");
}

#[test]
fn a_modifies_that_is_written_is_still_checked() {
    let pool = Pool::new(Solver::discover().unwrap());
    let text = "var i = 0\nvar j = 0\nwhile (i < 3) {\n Invariant(Modifies(i))\n i = i + 1\n j = i\n}\nassert(i == 3)";
    let (inferred, _) =
        Script::parse(&Source::new("loop.sc", text)).unwrap().infer(&pool, &Budget::unlimited()).unwrap();
    assert!(!holds(&inferred, &pool));
}

#[test]
fn a_for_and_a_records_fields_get_clauses_that_can_be_written() {
    let pasted = completed(
        "@record class Tally(var seen: Z, var other: Z) {
           def add(items: ISZ[Z]): Unit = {
             Contract(Modifies(seen), Ensures(seen == In(seen) + items.size))
             for (item <- items) { seen = seen + 1 }
           }
         }",
    );
    assert!(pasted.contains("Modifies(this.seen)") && pasted.contains("Idx[Z](item)"), "{pasted}");
}
