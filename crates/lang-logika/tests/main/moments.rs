//! Code that Slang runs at another moment than where it is written: in a copy, a constructor, a cache or a printer.

use certes_syntax::Severity;

use crate::diagnostics::assert_diagnostics;
use crate::verify;

#[track_caller]
fn assert_refused(prelude: &str, message: &str, programs: &[&str]) {
    for program in programs {
        assert_diagnostics(Severity::Unsupported, &[(&format!("{prelude}\n{program}"), message)]);
    }
}

const GAUGE: &str = "@record class Gauge(var now: Z) { val start: Z = now }
    @record class Panel(val gauge: Gauge, val id: Z)
    val g = Gauge(1)";

#[test]
fn a_copy_that_computes_a_val_again_is_refused() {
    assert_refused(
        GAUGE,
        "computes its `val",
        &[
            "val h = §g",
            "var h = Gauge(2)\nh = §g",
            "val p = Panel(§g, 0)",
            "val p = Panel(Gauge(2), 0)\nval q = §p",
            "val p = Panel(Gauge(2), 0)\nval q = §p(id = 1)",
            "val s = MSZ(§g)",
            "val s = MSZ(Gauge(2))\ns(0) = §g",
            "val s = MSZ(Gauge(2))\nprintln(§s :+ g)",
            "val s = MSZ(Gauge(2))\nprintln(§s(0 ~> g))",
            "def same(h: Gauge): Gauge = { return §h }",
            "@strictpure def same(h: Gauge): Gauge = §h",
            "def keep[A](a: A): Unit = { val b = §a }\nkeep(g)",
            "@record class Log() { val lines: ZS = ZS(0) }\nval a = Log()\nval b = §a",
            "@record class Far(var a: Z) { var b: Z = a; val c: Z = b }\nval x = Far(1)\nval y = §x",
        ],
    );
}

#[test]
fn new_records_and_those_with_steady_vals_are_stored() {
    verify(&format!(
        "{GAUGE}
         @record class Box(val side: Z, var used: Z) {{ val area: Z = side * side; var free: Z = area - used }}
         def make(): Gauge = {{ Contract(Ensures(Res[Gauge].start == 3)); return Gauge(3) }}
         val made = make()
         val panel = Panel(Gauge(4), 0)
         g.now = 2
         val box = Box(2, 0)
         box.free = 1
         val twin = box
         assert(g.start == 1 && made.start == 3 && panel.gauge.start == 4 && twin.area == 4 && twin.free == 1)"
    ));
}

#[test]
fn a_val_that_reads_a_later_one_is_refused() {
    assert_refused(
        "",
        "before that has its value",
        &[
            "@datatype class P() { val §u: Z = v + 1; val v: Z = 2 }",
            "@datatype class P() { val §u: Z = w; @strictpure def w: Z = v; val v: Z = 2 }",
            "@datatype class P() { val §u: Z = peek(this); val v: Z = 2 }\n@strictpure def peek(p: P): Z = p.v",
            "@datatype class P() { val §u: Z = me.v; val v: Z = 2; @strictpure def me: P = this }",
            "@datatype trait S { def v: Z; val §u: Z = v }\n@datatype class P() extends S { val v: Z = 2 }",
            "@datatype trait S { val v: Z = 1; val §u: Z = v }
             @datatype class P() extends S { override val v: Z = 2 }",
        ],
    );
}

#[test]
fn a_val_reads_parameters_earlier_vals_and_other_values() {
    verify(
        "@datatype trait Sized { def side: Z; val double: Z = 2 * side }
         @datatype class Tile(val side: Z) extends Sized { val rim: Z = 2 * double; val more: Z = rim + 1 }
         @datatype class Wall(val tile: Tile) { val rim: Z = tile.more; val more: Z = rim + 1 }
         assert(Wall(Tile(1)).more == 6)",
    );
}

#[test]
fn a_memoized_method_depends_on_nothing_that_changes() {
    assert_refused(
        "",
        "`@memoize`",
        &[
            "var rate = 1\n@memoize def §cost(n: Z): Z = { return n * rate }",
            "val rates = ZS(1)\n@pure def rate: Z = { return rates(0) }\n@memoize def §cost: Z = { return rate }",
            "@record class Cab(var rate: Z) { @strictpure def now: Z = rate; @memoize def §cost: Z = { return now } }",
            "@record class Cab(var rate: Z) { @memoize def §cost: Z = { return of(this) } }
             @strictpure def of(cab: Cab): Z = cab.rate",
            "@memoize def §count(s: ZS): Z = { return s.size }",
        ],
    );
    verify(
        "val base = Z.random
         @record class Cab(val rate: Z, var trips: Z) {
           @memoize def cost(n: Z): Z = { Contract(Ensures(Res[Z] == base + n * rate)); return base + n * rate }
         }
         assert(Cab(2, 0).cost(3) == base + 6)",
    );
}

const LOUD: &str = "var shown = 0
    @datatype trait Sound
    @datatype class Loud() extends Sound {
      override def string: String = { Contract(Modifies(shown)); shown = shown + 1; return \"!\" }
    }
    @datatype class Band(val sound: Sound, val members: Z)
    val band = Band(Loud(), 3)";

#[test]
fn printing_does_not_hide_a_call_that_matters() {
    assert_refused(
        LOUD,
        "printing that calls",
        &[
            "println(§Loud())",
            "print(§ISZ(Some(band)))",
            "println(§if (shown > 0) band else band)",
            "println(§s\"$band\")",
            "println(§s\"${band.sound}\")",
            "@datatype class Gig(val act: Band) { def show(): Unit = { println(§s\"$act\") } }",
            "def show[A](a: A): Unit = { println(§a) }\nshow(band)",
            "@datatype class Shy(val n: Z) { override def string: String = { Contract(Requires(n > 0)); return \"\" } }
             println(§Shy(0))",
        ],
    );
    verify(&format!(
        "{LOUD}
         @datatype class Calm() {{ override def string: String = {{ return \"calm\" }} }}
         println(Calm(), band.members, s\"${{band.members}} $shown\")
         assert(shown == 0)"
    ));
}
