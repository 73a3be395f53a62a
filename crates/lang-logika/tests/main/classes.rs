//! Tuples, enums, `Option`, and immutable classes and traits.

use crate::verify;

#[test]
fn tuples_are_built_compared_and_taken_apart() {
    verify(
        "type Pair = (Z, B)
         def split(n: Z): Pair = {
           Contract(Ensures(Res[Pair]._1 == n + 1, Res[Pair]._2 == (n > 0)))
           return (n + 1, n > 0)
         }
         val (next, positive) = split(4)
         var ((a, _), b) = ((1, 2), next)
         a = a + b
         assert(positive && a == 6 && (a, (b, T)) == ((6, (5, positive))))
         def swapped(p: (Z, Z)): Unit = assert((p._2, p._1) == p) // fails",
    );
}

#[test]
fn an_enum_has_its_elements_and_no_others() {
    verify(
        r#"@enum object Light { "Red"; "Amber"; 'Green }
         val first = Light.Red
         def known(l: Light.Type): Unit = {
           assert(l == first || l == Light.Amber || l == Light.Green)
           assert((l.ordinal == 2) == (l == Light.Green) && first.ordinal == 0)
         }
         assert(Light.numOfElements == 3 && Light.elements(1) == Light.Amber && first.name == "Red")
         assert(Light.byOrdinal(2) == Some(Light.Green) && Light.byOrdinal(3).isEmpty)
         def stopped(l: Light.Type): Unit = assert(l != Light.Green) // fails"#,
    );
}

#[test]
fn strings_are_equal_only_to_themselves() {
    verify(
        r#"def greet(name: String): Unit = {
           assert("a|b" != "a) ;" && "" != " " && !(name == "x" && name == "y"))
           assert(name == "x" || name == "y" || name == "a|b" || name == "a) ;" || name == "" || name == " ") // fails
         }"#,
    );
}

#[test]
fn a_datatype_has_fields_methods_copies_and_equality() {
    verify(
        "@datatype class Span(val from: Z, to: Z) {
           val width: Z = to - from
           @strictpure def +(by: Z): Span = Span(to = to + by, from = from + by)
           @pure def widened(to: Z): Span = {
             Contract(Ensures(Res == this(to = to)))
             return Span(from, to)
           }
         }
         val s = Span(1, 4)
         assert((s + 2).width == 3 && s.widened(9) == Span(1, 9) && s(from = 0) != s)
         def moved(t: Span): Unit = assert(t(from = t.to).width == t.width) // fails",
    );
}

#[test]
fn get_needs_a_value() {
    verify(
        "def safe(o: Option[Z]): Z = {
           Contract(Ensures(o.isEmpty -->: (Res == 0), o.nonEmpty -->: (Some(Res[Z]) == o)))
           return o.getOrElse(0)
         }
         def lazily(n: Z): Unit = {
           val o: Option[Option[Z]] = if (n == 0) Some(Some(n)) else None()
           assert(o.getOrElse(Some(n / n)).get >= 0)
           assert(o.map((p: Option[Z]) => p.nonEmpty).forall(b => b) && o.exists(_p => T) == (n == 0))
         }
         @strictpure def either[E](o: Option[E], default: E): E = o.getOrElse(default)
         assert(either(None(), 3) == 3 && Option.some(1) != Option.none[Z]())
         def unsafe(o: Option[Z]): Z = {
           return o.get // fails
         }
         def eager(o: Option[Z], n: Z): Z = {
           return o.getOrElse(1 / n) // fails
         }",
    );
}

#[test]
fn a_traits_method_is_that_of_the_class() {
    verify(
        "@datatype trait Shape {
           @pure def area: Z
           @strictpure def isFlat: B = area == 0
         }
         @datatype trait Boxy extends Shape { val area: Z }
         @datatype class Dot() extends Shape { @strictpure override def area: Z = 0 }
         @datatype class Square(side: Z) extends Boxy { @strictpure def area: Z = side * side }
         @datatype class Blob(val area: Z) extends Boxy
         val shapes = ISZ(Square(3), Blob(0), Dot())
         assert(shapes(0).area == 9 && shapes(1).isFlat && shapes(2).isFlat && shapes(1) != Dot())
         def widen(b: Boxy): Unit = {
           val s: Shape = b
           assert(s.area == b.area && !s.isInstanceOf[Dot])
           assert(s.area >= 0) // fails
         }
         def cast(s: Shape): Dot = {
           return s.asInstanceOf[Dot] // fails
         }",
    );
}

#[test]
fn a_class_may_override_the_body_of_a_trait() {
    verify(
        "@sig trait Pet { @strictpure def legs: Z = 4; @strictpure def isSteady: B = legs > 2 }
         @sig trait Bird extends Pet { @strictpure override def legs: Z = 2 }
         @datatype class Cat() extends Pet
         @datatype class Hen() extends Bird
         @datatype class Fish(override val legs: Z) extends Pet
         val pets = ISZ[Pet](Cat(), Hen(), Fish(0))
         assert(pets(0).legs == 4 && pets(1).legs == 2 && pets(2).legs == 0 && !Hen().isSteady)
         def birds(b: Bird): Unit = assert(b.legs == 2)
         def all(p: Pet): Unit = assert(p.legs == 4) // fails",
    );
}

#[test]
fn each_implementation_must_keep_the_contract_of_its_trait() {
    let program = |ensures: &str, mark: &str| {
        format!(
            "@sig trait Source {{
               def next(n: Z): Z = Contract.Only(Requires(n > 0), Ensures(Res[Z] > 0)) {mark}
             }}
             @datatype class Echo() extends Source {{ def next(n: Z): Z = {{ return n }} }}
             @datatype class Less() extends Source {{
               def next(n: Z): Z = {{ Contract(Ensures(Res == {ensures})); return {ensures} }}
             }}
             def use(s: Source): Unit = assert(s.next(1) != 0)"
        )
    };
    verify(&program("n + 1", ""));
    verify(&program("n - 1", "// fails"));
}

#[test]
fn recursion_on_a_part_of_a_value_ends() {
    verify(
        "@datatype trait Chain[E] { @pure def length: Z }
         @datatype class End[E]() extends Chain[E] { @strictpure def length: Z = 0 }
         @datatype class Link[E](item: E, rest: Chain[E]) extends Chain[E] {
           @strictpure def length: Z = 1 + rest.length
         }
         @pure def counts[E](c: Chain[E]): Unit = {
           Contract(Ensures(c.length >= 0))
           c match {
             case Link(_, rest) => counts(rest)
             case _ =>
           }
         }
         assert(Link(T, Link(F, End())).length == 2)
         def short(c: Chain[Z]): Unit = assert(c.length != 2) // fails",
    );
    verify(
        "@datatype trait Nat
         @datatype class Zero() extends Nat
         @datatype class Next(before: Nat) extends Nat
         @pure def absurd(n: Nat): Unit = {
           Contract(Requires(n != Zero()), Ensures(F)) // endless
           n match { case Next(before) => absurd(Next(before)) }
         }",
    );
}

#[test]
fn induction_gives_the_lemma_for_the_parts_that_meet_its_preconditions() {
    verify(
        "@datatype sealed trait Tree {
           @strictpure def size: Z = this match { case Fork(l, r) => l.size + r.size; case _ => 1 }
         }
         @datatype class Leaf() extends Tree
         @datatype class Fork(left: Tree, right: Tree) extends Tree
         @rw val unfolding = RS(Tree.$.size _) ++ RS()
         @pure def positive(t: Tree): Unit = {
           Contract(Ensures(t.size > 0))
           (t: @induct) match { case Fork(_, _) => case Leaf() => }
         }
         @pure def absurd(t: Tree): Unit = {
           Contract(Requires(t != Leaf()), Ensures(F)) // fails
           (t: @induct) match { case Fork(_, _) => }
         }",
    );
}

#[test]
fn a_method_may_recurse_towards_the_end_of_a_field() {
    verify(
        "@datatype class Row(cells: ISZ[Z]) {
           @strictpure def from(i: Z): Z = if (cells.isInBound(i)) cells(i) + from(i + 1) else 0
         }
         assert(Row(ISZ(1, 2)).from(0) ~> T == ((3, T)))",
    );
}

#[test]
fn the_invariant_of_a_class_holds_of_each_value_that_is_made() {
    verify(
        "@datatype class Ratio(top: Z, bottom: Z) {
           @spec def proper = Invariant(bottom > 0)
           @strictpure def whole: Z = top / bottom
         }
         @strictpure def flipped(r: Ratio): Ratio = Ratio(r.bottom, r.top)
         def known(all: ISZ[Ratio], o: Option[Ratio]): Unit = {
           if (all.nonEmpty && o.nonEmpty) { assert(all(0).bottom + o.get.bottom > 1) }
           assert(Ratio(7, 2).whole == 3)
         }
         def made(n: Z): Unit = println(Ratio(1, n)) // fails
         def copied(r: Ratio): Unit = println(r(bottom = 0)) // fails
         def computed(r: Ratio): Unit = println(flipped(r)) // fails",
    );
}

#[test]
fn only_a_sequence_with_elements_has_a_last_index() {
    verify(
        "def ends(a: ISZ[Z]): Unit = {
           assert((a :+ 7).lastIndex == a.size && (7 +: a).firstIndex == 0)
           println(a.lastIndex) // fails
         }",
    );
}
