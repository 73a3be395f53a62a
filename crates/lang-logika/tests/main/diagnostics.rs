use certes_lang_logika::Script;
use certes_syntax::SymbolKind;
use certes_syntax::{Diagnostic, Severity, Source};
use certes_testkit::seeds;

fn parse(text: &str) -> Result<Script, Diagnostic> {
    Script::parse(&Source::new("test.sc", text))
}

/// In each program, `§` marks where the diagnostic points.
#[track_caller]
pub(crate) fn assert_diagnostics(severity: Severity, cases: &[(&str, &str)]) {
    for (marked, message) in cases {
        let diagnostic = parse(&marked.replace('§', "")).expect_err(marked);
        assert!(diagnostic.to_string().contains(message), "{marked}: {diagnostic}");
        assert_eq!(
            (diagnostic.severity(), diagnostic.span().map(|span| span.start())),
            (severity, marked.find('§')),
            "{marked}: {diagnostic}"
        );
    }
}

#[test]
fn wrong_programs_are_rejected_at_their_place() {
    assert_diagnostics(
        Severity::Error,
        &[
            ("val total = 1\nassert(§totl > 0)", "did you mean `total`?"),
            ("assert(§1 + 1)", "expected B, found Z"),
            ("assert(1 > 0 §->: T)", "`->:` does not apply to Z"),
            ("val x = 1\n§x = 2", "not a `var`"),
            ("var x = 1\nx §+= 2", "no `+=`"),
            ("val a = ISZ(1)\n§a(0) = 2", "cannot be assigned to"),
            ("val x = 1\nval §x = 2", "declared twice"),
            ("@sig trait A { @pure def f: Z }\n@sig trait §A", "declared twice"),
            ("def §f(n: Z): Z = { if (n > 0) { return 1 } }", "without returning a Z"),
            ("def f(n: Z): Z = { Contract(Requires(§Res > 0)); return n }", "only in `Ensures`"),
            ("def f(): Z = { return 1 }\nDeduce(|- (§f() == 1))", "not `@pure`"),
            ("var g = 0\n@pure def f(): Unit = { §g = 1 }", "cannot write `g`"),
            (
                "def f(a: ZS, b: ZS): Unit = { Contract(Modifies(a)) }\nval s = ZS(1)\n§f(s, s)",
                "under two names",
            ),
            ("val s = ZS(1)\ndef f(a: ZS): Unit = { Contract(Modifies(s)) }\n§f(s)", "under two names"),
            ("def f(a: Z): Unit = {}\n§f(1, 2)", "takes 1 arguments, not 2"),
            ("while (T) { println(); §Invariant(T) }", "first statement"),
            ("val a = 1 +: ISZ(2) §++ ISZ(3)", "add parentheses"),
            ("assert§(T\nval x = 1", "never closed"),
            ("val x = 1 §/* open", "never closed"),
            ("val x = §n\"-1\"", "not a value of N"),
            ("val x = §\u{7}", "unexpected character"),
            ("§return", "outside any method"),
        ],
    );
}

#[test]
fn valid_programs_beyond_the_subset_are_unsupported_at_their_place() {
    assert_diagnostics(
        Severity::Unsupported,
        &[
            ("§class Point(x: Z)", "a plain `class`"),
            ("val s = for (i <- 0 until 3) §yield i", "`yield`"),
            ("val o = §Map.empty[Z, Z]", "`Map`"),
            ("def f(o: §Set[Z]): Unit = {}", "the type `Set`"),
            (
                "def f(a: ZS): Unit = { Contract(Modifies(a)) }\nval s = ZS(1)\nf(§if (T) s else s)",
                "a branch or a call",
            ),
            (
                "def f(a: ZS): Unit = { Contract(Modifies(a)) }\ndef g(h: ZS => ZS @pure, s: ZS): Unit = f(§h(s))",
                "a branch or a call",
            ),
            (
                "var x = 0\ndef set(): Unit = { x = 1 }\n@inline @pure def f(): Z = { §set(); return x }",
                "from a `@pure`",
            ),
            (
                "var x = 0\ndef get(): Z = { return x }\n@pure def f(): Z = { return §get() }",
                "from a `@pure`",
            ),
            ("val r = §1.5", "floating point"),
            ("val a = ISZ(1).§reverse", "`.reverse`"),
            ("import lib._\n§helper()", "`helper`"),
            ("§//@Logika: --z-bitwidth 8\nval x = 1", "--z-bitwidth"),
            ("§l\"\"\"{ 1. x premise }\"\"\"", "Logika 3"),
            ("  §*\n---\np # p", "a truth table"),
            ("var x = 0\nif (B.random) { x = 1 }\nDeduce(|- (§At(x, 1) == 1))", "not every path"),
            (
                "def f(a: ZS, m: MSZ[ZS]): Unit = { Contract(Modifies(m)) }\nval m = MSZ(ZS(1))\n§f(m(0), m)",
                "also reaches",
            ),
        ],
    );
}

#[test]
fn wrong_classes_and_patterns_are_rejected_at_their_place() {
    assert_diagnostics(
        Severity::Error,
        &[
            ("@datatype class P(x: Z)\nval p = P(1)\np.§x = 2", "not a `var`"),
            ("@datatype class P(var §x: Z)", "only a `@record`"),
            ("@datatype class P(x: Z)\nval p = P(y = §1)", "no parameter"),
            ("@datatype trait A extends §A", "extends itself"),
            ("@datatype trait A { def f: Z }\n@datatype class §P() extends A", "does not define `f`"),
            ("def §f(): Z", "needs a body"),
            ("(1, 2) match { case §(a, b, c) => }", "2 parts, not 3"),
            ("1 match { case §Some(a) => }", "cannot match"),
            ("(1, 2) match { case (a, §a) => }", "declared twice"),
            ("for (i <- 0 until 3) { §i = 1 }", "not a `var`"),
            ("@enum object E { \"A\"; §\"A\" }", "declared twice"),
        ],
    );
}

#[test]
fn what_copies_would_get_wrong_is_unsupported() {
    let cell = |rest: &str| {
        let set = "def set(): Unit = { Contract(Modifies(n)); n = 1 }";
        format!(
            "@record class Cell(var n: Z, val a: ZS) {{ {set}; def me: Cell = this }}\nval c = Cell(0, ZS(0))\n{rest}"
        )
    };
    assert_diagnostics(
        Severity::Unsupported,
        &[
            (&cell("c match { case Cell(_, a) => §a(0) = 1 }"), "a write to `a`"),
            (&cell("c match { case same => §c.set(); assert(same.n == 0) }"), "a write to `c`"),
            (&cell("val all = MSZ(c)\nfor (each <- all) { §each.n = 1 }"), "a write to `each`"),
            (&cell("for (n <- c.a) { §c.a(0) = 1 }"), "a write to `c`"),
            (&cell("§c.me.set()"), "a branch or a call"),
            (&cell("§c.me.n = 1"), "a part of a copy"),
            (&cell("val pair = §(c, 1)"), "a tuple that holds"),
            (&cell("val o = §Some(c)"), "within the immutable"),
            (&cell("def f(a: ZS, d: Cell): Unit = { Contract(Modifies(d)) }\n§f(c.a, c)"), "also reaches"),
            (
                "var x = 0\ndef f(): B = { Contract(Modifies(x)); return F }\nx match { case _ if §f() => }",
                "a guard",
            ),
            ("@datatype class P(@hidden x: Z)\nassert(P(1) §!= P(2))", "does not compare every field"),
            ("@record class P() { var x: Z = 0 }\nassert(P() §== P())", "does not compare every field"),
            (
                "@sig trait A { def f: Z = 1 }\n@sig trait D { def f: Z = 2 }\n@datatype class §P() extends A with D",
                "from two traits",
            ),
            ("var g = 0\n@datatype class P() { val §seen: Z = g }", "depends on the variable `g`"),
            ("var x = 0\nobject O { val §y: Z = x }", "first value of an object's"),
            ("def f(): Unit = { O.y = 1 }\nf()\nobject O { var §y: Z = 0 }", "before its declaration"),
            ("object O { §assume(F) }", "a statement in the body"),
            ("@datatype class Node(next: Option[§Node])", "within itself"),
            ("assert(\"a\" != §\"\\u0061\")", "an escape"),
        ],
    );
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    for (open, close) in [("(", ")"), ("{", "}"), ("- ", ""), ("if (T) 1 else ", "")] {
        let nested = |depth: usize| format!("val x = {}1{}", open.repeat(depth), close.repeat(depth));
        parse(&nested(400)).unwrap().conditions().unwrap();
        assert!(parse(&nested(100_000)).unwrap_err().message().contains("limit"));
    }
    let pattern = |depth: usize| format!("val {}x{} = None()", "Some(".repeat(depth), ")".repeat(depth));
    let objects = |depth: usize| "object O { ".repeat(depth) + &"}".repeat(depth);
    let cases = |count: usize| format!("Z.random match {{ {} }}", "case 1 => ".repeat(count));
    assert!(parse(&pattern(400)).is_err() && parse(&objects(400)).is_ok() && parse(&cases(400)).is_ok());
    for text in [pattern(10_000), objects(10_000), cases(10_000)] {
        assert!(parse(&text).unwrap_err().message().contains("limit"));
    }
    let sum = format!("val x = Z.random\nassert(x{} > 0)", " + x".repeat(50_000));
    assert_eq!(parse(&sum).unwrap().conditions().unwrap().obligations().len(), 1);
}

#[test]
fn generic_recursion_that_never_repeats_a_type_is_refused() {
    let diagnostic = parse("def grow[E](e: E): Unit = { grow(ISZ(e)) }").unwrap_err();
    assert_eq!(diagnostic.severity(), Severity::Unsupported);
}

/// Replaces one piece of a program by another or by nothing, and gives how many of the results were accepted.
fn damage(text: &str, times: u64) -> usize {
    let pieces: Vec<_> = text.split_inclusive([' ', '(', ')', ',', '\n']).collect();
    let mut accepted = 0;
    for mut rng in seeds(times) {
        let mut damaged = pieces.clone();
        damaged[rng.usize(0..pieces.len())] =
            if rng.bool() { "" } else { pieces[rng.usize(0..pieces.len())] };
        match parse(&damaged.concat()).and_then(|script| script.conditions()) {
            Ok(_) => accepted += 1,
            Err(diagnostic) => assert!(diagnostic.span().is_some(), "{diagnostic}"),
        }
    }
    accepted
}

#[test]
fn a_damaged_program_gives_a_placed_diagnostic_or_conditions() {
    let search = include_str!("../../../../examples/programs/binary-search.sc");
    let proof =
        "Deduce(1 (T) by Auto, 2 SubProof(3 Assume(F), 4 #> (Old(x) ≡ At(x, 0)) by search(ISZ[Z](), 1)))";
    let accepted = damage(search, 1_500) + damage(&format!("{search}{proof}"), 1_500);
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn damaged_classes_give_a_placed_diagnostic_or_conditions() {
    let text = r#"@enum object Side { "In" ; "Out" }
@datatype trait Log [ E ] { @pure def size : Z ; @strictpure def isLong : B = size > 1 }
object Log { var made : Z = 0
@datatype class Done [ E ] ( ) extends Log [ E ] { val size : Z = 0 ; @strictpure override def isLong : B = F }
@datatype class Entry [ E ] ( e : E , rest : Log [ E ] ) extends Log [ E ] { @strictpure def size : Z = rest . size + 1 } }
import Log . _
@record class Gate ( var n : Z , val a : ZS ) { var log : Log [ Side.Type ] = Done ( )
@spec def ok = Invariant ( n >= 0 )
def pass ( o : Option [ ( Z , B ) ] ) : Unit = { Contract ( Modifies ( n , log ) )
val ( k , _ ) = o . getOrElse ( ( 1 , T ) )
for ( i <- 0 to k by 2 if i > 0 ) { Invariant ( Modifies ( n ) ) ; n = n + a . lastIndex }
log match { case l @ Entry ( Side.In , _ ) if l . isLong => log = l ( e = Side.Out ) ; case _ => } } }
Gate ( 0 , ZS ( 1 ) ) . pass ( None ( ) )"#;
    parse(text).unwrap().conditions().unwrap();
    assert!(damage(text, 600) > 10);
}

#[test]
fn an_editor_can_find_declarations() {
    let text = "val x = 1\ndef f(x: Z): Z = { return x }\nassert(f(x) > 0)";
    let script = parse(text).unwrap();
    let symbols: Vec<_> =
        script.outline().symbols().iter().map(|symbol| (&*symbol.name, symbol.kind)).collect();
    assert_eq!(symbols, [("x", SymbolKind::Variable), ("f", SymbolKind::Function)]);
    let declared =
        |used: &str| script.outline().definition_at(text.find(used).unwrap()).map(|span| span.start());
    assert_eq!(
        [declared("x }"), declared("x) >"), declared("f(x) >"), declared("return")],
        [text.find("x: Z"), Some(4), text.find("f(x:"), None]
    );
}

#[test]
fn a_sequence_that_a_branch_or_a_call_gives_is_not_read_as_it_was_before_a_write() {
    for sequence in ["(if (B.random) a else b)", "same(a)"] {
        let program = format!(
            "val a = ZS(0)
             val b = ZS(0)
             @strictpure def same(s: ZS): ZS = s
             def write(): Z = {{ Contract(Modifies(a)); a(0) = 1; return 0 }}
             val read = {sequence}(write())"
        );
        let diagnostic = parse(&program).expect_err(sequence);
        assert_eq!(diagnostic.severity(), Severity::Unsupported);
        assert!(diagnostic.to_string().contains("a write between"), "{diagnostic}");
    }
}

#[test]
fn nothing_that_is_written_is_dropped() {
    assert_diagnostics(
        Severity::Error,
        &[
            ("Deduce(\n1 (T) by Auto\n2 (F) §by Auto\n)", "found `by`"),
            ("Deduce(\n1 (T) by Auto\n§|- (F)\n)", "found `|-`"),
            ("Deduce(\n1 (T) by Auto\n2 §SubProof(3 (F) by Auto)\n)", "found `SubProof`"),
            ("assert(T, §F)", "expected String, found B"),
            ("@spec def t = Theorem(T, §F)", "one claim"),
            ("def f(): Unit = { Contract(Reads(§absent)) }", "unknown name"),
        ],
    );
    assert_diagnostics(
        Severity::Unsupported,
        &[
            ("val b = F\nassert(§b = T)", "naming this argument"),
            ("def f(b: B): Unit = { Contract(Ensures(§b = T)) }", "naming this argument"),
            ("var b = F\nwhile (b) { Invariant(§b = T) }", "naming this argument"),
            ("val a = ZS.create(§default = 5, size = 2)", "naming this argument"),
            ("def f(): Unit = { Contract(Reads(§Ensures(F))) }", "`Ensures`"),
            ("import org.sireum._ §assert(F)", "`assert`"),
            ("val x = Z.prompt(§s\"${1 / 0}\")", "within a string"),
            ("def f: Z = { return 1 }\nprintln(§s\"f is $f\")", "within a string"),
            ("def f: Z = { return 1 }\nprintln(§s\"f is ${f}\")", "within a string"),
            ("val o = Option.none[Z]()\nprintln(§s\"${o.get}\")", "within a string"),
            ("object O { def f: Z = { return 1 } }\nprintln(§s\"${O.f}\")", "within a string"),
            ("assert(§0xFFFFFFFF > 0)", "32 bits"),
            ("def f(g: §`=>`): Unit = {}", "the type `=>`"),
        ],
    );
}

#[test]
fn ghost_code_cannot_change_what_a_program_does() {
    let write = "def f(a: ZS): Unit = { Contract(Modifies(a)) }\nval s = ZS(1)";
    assert_diagnostics(
        Severity::Unsupported,
        &[
            ("var x = 0\nSpec { §x = 1 }", "writing `x`"),
            ("@record class R(var x: Z)\nval r = R(0)\nSpec { §r.x = 1 }", "writing `r`"),
            (&format!("{write}\nSpec {{ §f(s) }}"), "writing `s`"),
            ("var x = 0\n@inline def f(): Unit = { x = 1 }\nSpec { §f() }", "inlined"),
            ("def f(): Unit = { Spec { §return }; assert(F) }", "`return`"),
            ("Spec { §halt(\"\") }", "`halt`"),
        ],
    );
    crate::verify(
        "@spec var calls = 0\nSpec { var by = 0; by = 1; calls = calls + by }\nDeduce(|- (calls == 1))",
    );
}
