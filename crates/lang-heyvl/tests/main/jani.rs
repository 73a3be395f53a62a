//! The export, against Storm.

use std::process::Command;

use certes_expectation::{Budget, Value};
use certes_lang_heyvl::Script;
use certes_syntax::Source;

fn executable(text: &str) -> Script {
    Script::parse_executable(&Source::new("test.heyvl", text)).unwrap()
}

fn storm(script: &Script, property: &str, n: i32) -> Result<f64, String> {
    let file = tempfile::NamedTempFile::with_suffix(".jani").unwrap();
    std::fs::write(&file, script.program().to_jani("p").unwrap()).unwrap();
    let python = std::env::var("CERTES_PYTHON").unwrap_or("python3".into());
    let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/storm.py");
    let output = Command::new(python)
        .arg(driver)
        .arg(file.path())
        .args([property, &format!("n={n}")])
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    text.lines().last().and_then(|last| last.parse().ok()).filter(|_| output.status.success()).ok_or(text)
}

fn approximately(value: &Value) -> f64 {
    let float = |number: &certes_expectation::BigInt| number.to_string().parse::<f64>().unwrap();
    value.as_real().map_or(f64::INFINITY, |number| float(number.numer()) / float(number.denom()))
}

const BET: &str = "var won: Bool = flip(1 / 3); if won { x = x + 1 } else { x = x - 1 }";

#[test]
#[ignore = "needs stormpy in python3, or in the interpreter that CERTES_PYTHON names"]
fn storm_computes_the_exact_values() {
    let walk = |head: &str, post: &str, body: &str| {
        format!("{head} p(n: UInt) -> (x: UInt) post {post} {{ x = n while 0 < x && x < 5 {{ {body} }} }}")
    };
    for text in [
        walk("@wp proc", "[x == 5]", BET),
        walk("@ert coproc", "x / 2", &format!("tick x; {BET}")),
        walk("@wp proc", "[x == 5]", &format!("if ⊔ {{ {BET} }} else {{ x = unif(0, 4) }}")),
        walk(
            "@wp proc",
            "[x == 5]",
            "var b: Bool; havoc b; var c: Bool = flip(1 / (x + 1)); x = ite(b == c, 5, x - 1)",
        ),
        walk("@wlp proc", "[x == 5] * 0.5", &format!("if x == 1 {{}} else {{ {BET} }} assert ?(x != 4)")),
        // Negated conditions, as a coproc writes them.
        walk("@ert coproc", "1", &format!("{BET} coassume !?(x != 4); tick 1")),
        walk("@wp proc", "1", &format!("{BET} assert !?(x == 1); assert ~?(x == 4)")),
        walk("@wp coproc", "!?(x == 0)", BET),
        walk("@wp proc", "x", "var i: Int = x; x = ite((i - 7) % 3 == 1, 9, 0)"),
    ] {
        let script = executable(&text);
        let exact =
            approximately(&script.program().evaluate("p", &[2.into()], &Budget::unlimited()).unwrap());
        let property = |name| storm(&script, name, 2).unwrap();
        let found = if text.starts_with("@wlp") { 1.0 - property("wlp_complement") } else { property("wp") };
        assert!(found == exact || (found - exact).abs() < 1e-5, "{text}: Storm gives {found}, not {exact}");
    }
    let sticky = executable(&walk("proc", "1", "if x == 2 { x = unif(0, 1) } else {}"));
    assert_eq!(storm(&sticky, "termination", 2), Ok(0.5));

    let restricted = executable("coproc p(n: UInt) -> () pre !?(n > 1) post n {}");
    assert_eq!(storm(&restricted, "wp", 2), Ok(2.0));
    assert!(storm(&restricted, "wp", 1).unwrap_err().contains("initial state"));
}

#[test]
fn what_is_not_executable_is_named() {
    for (body, what) in [
        ("havoc x", "a choice among more values"),
        ("assert x", "not Boolean"),
        ("if ⊓ {} else {} if ⊔ {} else {}", "a mix of demonic and angelic choice"),
        ("x = p()", "a call"),
        ("var l: []Int", "`l: []Int`"),
    ] {
        let error =
            executable(&format!("proc p() -> (x: UInt) {{ {body} }}")).program().to_jani("p").unwrap_err();
        assert!(error.is_limitation() && error.to_string().contains(what), "{body}: {error}");
    }
}

#[test]
fn names_stay_apart_and_unset_values_become_constants() {
    let text = "proc p(x': UInt) -> (x_: UInt, reward: UInt) post reward { x_ = x' }";
    let model = executable(text).program().to_jani("p").unwrap();
    for name in ["x_", "x__2", "reward", "reward_2", "first_reward"] {
        assert_eq!(model.matches(&format!("\"name\": \"{name}\"")).count(), 1, "{name}");
    }
}
