use crate::verify;

#[test]
fn the_first_case_that_matches_is_taken() {
    verify(
        r#"val Limit = 9
         @strictpure def rank(p: (Z, Option[B])): Z = p match {
           case (z"0", _) => 0
           case (Limit, None()) => 1
           case (n, Some(T)) if 10 / n > 1 => n
           case (-1, o @ Some(_)) => if (o.value) 2 else 3
           case _ => 4
         }
         assert(rank((0, Some(T))) == 0 && rank((9, None())) == 1 && rank((5, Some(T))) == 5)
         assert(rank((-1, Some(F))) == 3 && rank((6, Some(T))) == 4)
         assert(rank((9, Some(F))) == 1) // fails"#,
    );
}

#[test]
fn a_match_must_be_exhaustive_in_code_and_in_specifications() {
    verify(
        r#"@enum object Coin { "Heads"; "Tails" }
         def whole(c: Coin.Type, n: Z): Z = {
           Contract(Requires(c == Coin.Heads | n > 0), Ensures(Res == (c match { case Coin.Heads => 0; case Coin.Tails => n })))
           c match {
             case Coin.Heads => return 0
             case Coin.Tails if n > 0 => return n
           }
         }
         def statement(c: Coin.Type): Unit = {
           c match { case Coin.Heads => } // fails
         }
         def guarded(n: Z): Unit = {
           n match { case m if m > 0 => case m if m < 0 => } // fails
         }
         @strictpure def function(o: Option[Z]): Z = o match { case Some(n) => n } // fails
         def declaration(o: Option[Z]): Unit = {
           val Some(_) = o // fails
         }"#,
    );
}

#[test]
fn patterns_test_classes_and_sequences() {
    verify(
        r#"@datatype trait Event
         @datatype class Key(code: Z) extends Event
         @datatype class Quit() extends Event
         @pure def isSmall(n: Z): B = { Contract(Ensures(Res == (n < 5))); return n < 5 }
         def code(events: ISZ[Event]): Z = {
           Contract(Ensures(Res[Z] < 5))
           val found: Z = events match {
             case ISZ() => halt("nothing happened")
             case ISZ(k: Key, _*) if isSmall(k.code) => k.code
             case ISZ(Quit(), Key(c)) => c - c
             case _ => -1
           }
           return found
         }
         def pair(events: ISZ[Event]): Unit = events match {
           case ISZ(_, _, _*) => assert(events.size == 2) // fails
           case _ =>
         }"#,
    );
}

#[test]
fn a_pattern_keeps_the_value_that_was_matched() {
    verify(
        "var o: Option[Z] = Some(1)
         o match {
           case Some(n) =>
             o = Some(n + 1)
             assert(n == 1)
           case _ => assert(F)
         }
         assert(o == Some(1)) // fails",
    );
}
