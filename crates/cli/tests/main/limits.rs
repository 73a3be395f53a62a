//! Input past a limit is refused with the limit named, and ordinary work is done, in 2 GB of address space.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const TWO_TO_THE_64: &str = "18446744073709551616";
const TEN_TO_THE_18: &str = "1000000000000000000";
/// Past every limit on nesting. Most lexers read a whole file first, which is slow without optimisation.
const DEEP: usize = 10_001;
const LONG: usize = 100_002;
const NESTING: &str = "the limit of 1000 levels";
const CHAIN: &str = "the limit of 100000 links";

fn capped(folder: &Path, arguments: &str) -> Value {
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -v 2000000 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_certes"), "--json"])
        .args(shlex::split(arguments).unwrap())
        .current_dir(folder)
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{arguments}: {}", String::from_utf8_lossy(&output.stderr)))
}

fn report_on(arguments: &str, files: &[(&str, &str)]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    capped(folder.path(), arguments)
}

#[track_caller]
fn refused(arguments: &str, files: &[(&str, &str)], limit: &str) {
    let report = report_on(arguments, files);
    let said = format!("{} {}", report["diagnostics"], report["claims"][0]["reason"]);
    assert!(said.contains(limit), "expected `{limit}` in {said:.300}");
    assert!(report["verdict"] == "rejected" || report["verdict"] == "unsupported");
}

fn around(opening: &str, inner: &str, closing: &str) -> String {
    opening.repeat(DEEP) + inner + &closing.repeat(DEEP)
}

fn chain(link: &str, last: &str) -> String {
    link.repeat(LONG) + last
}

#[test]
fn requirements() {
    let eval = |text: String, limit: &str| {
        refused("eval --trace t.csv --requirements r", &[("t.csv", "p,x\n1,1\n"), ("r", &text)], limit);
    };
    let fret =
        |formula| json!([{"reqid": "R", "fulltext": "", "semantics": {"ftExpanded": formula}}]).to_string();
    for formula in
        ["(".repeat(1_000_000), around("!", "p", ""), around("X ", "p", ""), around("p->", "p", "")]
    {
        eval(format!("R: {formula}"), "the limit of 10000 levels");
        eval(fret(formula), "the limit of 500 levels");
    }
    eval(format!("R: {}", chain("p&", "p")), "the limit of 100000 binary operators");
    eval(fret(chain("p&", "p")), "the limit of");
    eval(format!("R: {{{} > 1}}", around("(", "x", ")")), "the limit of 100 levels");
    let wide = format!("F[0,{TWO_TO_THE_64}] p");
    for text in [format!("R: {wide}"), format!("bound n = {TWO_TO_THE_64}\nR: F[0,n] p"), fret(wide)] {
        eval(text, "the limit of 9007199254740991");
    }
    refused("translate --to spin --mtl 'F[0,1000000000000] p'", &[], "the limit of 1000000 nodes");
}

#[test]
fn traces() {
    let eval = "eval --trace t.csv --mtl 'G p'";
    let timed = format!("t,p\n0,1\n{TEN_TO_THE_18},1\n");
    refused(&format!("{eval} --time t --tick 1s"), &[("t.csv", &timed)], "the limit of 36 years");
    refused("eval --trace /dev/zero --mtl 'G p'", &[], "a binary file");
    refused(eval, &[("t.csv", &"p".repeat(2 << 20))], "the limit of 1 MiB");
    refused(
        "eval --trace t.jsonl --mtl 'G p'",
        &[("t.jsonl", &around("{\"p\":", "1", "}"))],
        "the limit of 128 levels",
    );
}

#[test]
fn smv() {
    let model = |text| format!("MODULE main VAR p: boolean; {text}");
    let check = |text: String, limit: &str| refused("check m.smv", &[("m.smv", &model(text))], limit);
    for opening in ["(", "!", "p->", "X ", "case p:", "p?p:", "p["] {
        check(format!("LTLSPEC {}", opening.repeat(1_000_000)), NESTING);
    }
    check(format!("INVARSPEC {}", around("", "p", "[1]")), NESTING);
    check(format!("INVARSPEC {}", "p&".repeat(1_000_000)), CHAIN);
    check(format!("LTLSPEC F[0,{TWO_TO_THE_64}] p"), "the limit of 9007199254740991");
    check(format!("a: array 0..{TEN_TO_THE_18} of boolean;"), "the limit of 1000000 names");
    // Were these flattened before they are counted, they would take minutes without optimisation.
    let doubling = |levels: usize, leaf: &str| {
        let module = |level| format!("MODULE M{level} VAR a: M{0}; b: M{0};\n", level + 1);
        format!("m: M0; {} MODULE M{levels} {leaf}", String::from_iter((0..levels).map(module)))
    };
    check(doubling(200, ""), "the limit of 1000000 names");
    check(doubling(10, "VAR a: array 1..1000 of boolean;"), "the limit of 1000000 names");
    check(doubling(10, &format!("INVAR {}TRUE", "TRUE&".repeat(5000))), "the limit of 10000000 expressions");
    check("m: M; MODULE M VAR m: M;".into(), "`M` contains itself");
    check("DEFINE a := a; INVARSPEC a".into(), "defined in terms of itself");
    let sweep = format!("weaken --model m.smv --mtl 'F[0,1] p' --const c=1..{TEN_TO_THE_18}");
    refused(&sweep, &[], "at most 100000 instances");
}

#[test]
fn tla() {
    let check = |text: String, config: &str, limit: &str| {
        let module = format!(
            "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 0\nNext == x' = x\n{text}\n===="
        );
        let config = format!("INIT Init NEXT Next INVARIANT I {config}");
        refused("check M.tla", &[("M.tla", &module), ("M.cfg", &config)], limit);
    };
    for (opening, closing) in [("(", ")"), ("~", ""), ("x+", ""), ("{", "}"), ("", "[1]"), ("x\\X ", "")] {
        check(format!("I == {}", around(opening, "x", closing)), "", NESTING);
    }
    check(format!("I == {}", chain("x/\\ ", "x")), "", CHAIN);
    check(format!("I == x < {TWO_TO_THE_64}"), "", "32 bits");
    check(format!("I == x \\in 0..{TEN_TO_THE_18}"), "", "32 bits");
    check("I == <<SUBSET (1..60)>> = <<{}>>".into(), "", "the limit of 1048576 elements");
    check("INSTANCE M".into(), "", "`M` depends on itself");
    check("RECURSIVE F(_)\nF(n) == F(n + 1)\nI == F(0)".into(), "", "the limit of 100000 calls");
    check("CONSTANT I".into(), &format!("CONSTANT I = {}", around("{", "1", "}")), NESTING);
}

#[test]
fn logika() {
    let verify = |text: String, limit: &str| refused("verify a.sc", &[("a.sc", &text)], limit);
    for (opening, closing) in [("(", ")"), ("! ", ""), ("T ->: ", ""), ("{", "}"), ("", "(0)"), ("", ".a")] {
        verify(format!("assert({})", around(opening, "T", closing)), NESTING);
    }
    verify(format!("assert({})", chain("T&", "T")), CHAIN);
    verify(format!("val n = {}", "1".repeat(DEEP)), "the limit of 10000 digits");
    verify("def f[T](a: T): Unit = { f[ISZ[T]](ISZ(a)) }\nf[Z](1)".into(), "more than 50 parts");
}

#[test]
fn heyvl() {
    let verify = |body: String, limit: &str| {
        refused("verify a.heyvl", &[("a.heyvl", &format!("proc f() -> () {{ {body} }}"))], limit);
    };
    for (opening, closing) in [("(", ")"), ("!", ""), ("1 ==> ", "")] {
        verify(format!("assert {}", around(opening, "1", closing)), NESTING);
    }
    verify(around("{", "", "}"), NESTING);
    verify(format!("assert {}", chain("1+", "1")), CHAIN);
    verify(format!("@unroll({TWO_TO_THE_64}, 0) while true {{}}"), "the limit here is 32 bits");
    verify(format!("var a: UInt = unif(0, {TEN_TO_THE_18})"), "the limit of 9999");
}

#[test]
fn controllers() {
    let verify = |body: String, limit: &str| {
        let text = format!("CONTROLLER C PERIOD T#1s; VAR_INPUT p: BOOL; END_VAR {body} END_CONTROLLER");
        refused("verify a.scan", &[("a.scan", &text)], limit);
    };
    for (opening, closing) in [("(", ")"), ("NOT ", ""), ("p AND ", ""), ("p => ", "")] {
        verify(format!("INVARIANT {};", around(opening, "p", closing)), NESTING);
    }
    verify(around("IF p THEN ", "", "END_IF; "), NESTING);
    verify(format!("VAR a: ARRAY[0..{TEN_TO_THE_18}] OF BOOL; END_VAR"), "the limit is 32 bits");
    let loops = "FOR i := 0 TO 9999 DO FOR j := 0 TO 9999 DO q := p; END_FOR; END_FOR;";
    verify(format!("VAR q: BOOL; END_VAR {loops}"), "the limit of 1000000 operations");
}

#[test]
fn manifests() {
    let assure = |text: String, limit: &str| {
        refused("assure c.toml", &[("c.toml", &format!("version = 1\n{text}"))], limit);
    };
    assure(format!("x = {}", around("[", "", "]")), "max recursion depth");
    assure(format!("{} = 1", around("a.", "a", "")), "max recursion depth");
    assure("[[assumption]]\nid='a'\nstatement='s'\nreason='r'\npremises=['a']".into(), "`a` rests on `a`");
}

#[test]
fn every_subcommand_and_engine_works() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    for arguments in [
        "check models/lift.smv --engine explicit",
        "check models/lift.smv --engine bdd",
        "check models/lift.smv --engine smt --mtl 'G floor >= 0'",
        "check models/Calibration.tla",
        "weaken --model models/lift.smv --mtl 'G(call -> F[0,8] served)' --const travel=1..6 --engine bdd",
        "eval --trace lift/monday.csv --mtl 'G floor >= 0'",
        "verify models/pump.scan programs/sum.sc probabilistic/geometric.heyvl",
        "assure assurance/case.toml",
        "translate --to rust models/pump.scan",
    ] {
        let report = capped(&examples, &format!("{arguments} --jobs 16"));
        assert_eq!(report["verdict"], "holds", "{arguments}: {report:#}");
    }
}
