//! Random finite programs: the engines agree, and the interpreter agrees with the lowering.

use certes_lang_lustre::model_check::system::EngineKind;
use certes_lang_lustre::{Budget, Verdict};
use certes_testkit::{Rng, seeds};

use crate::{length, model};

const VALUES: i64 = 4;

/// An expression of type `small` over `now`, which under `pre` may also use `later`.
fn number(rng: &mut Rng, depth: usize, [now, later]: [&[&str]; 2], may_call: bool) -> String {
    let part = |rng: &mut Rng| number(rng, depth - 1, [now, later], may_call);
    let condition =
        |rng: &mut Rng| format!("({} {} {})", part(rng), ["=", "<", "<>", ">="][rng.usize(..4)], part(rng));
    match rng.u8(..if depth == 0 {
        3
    } else if may_call {
        12
    } else {
        9
    }) {
        0 => rng.i64(..VALUES).rem_euclid(VALUES).to_string(),
        1 => now[rng.usize(..now.len())].to_owned(),
        // Each unguarded `pre` multiplies the initial states by four, so most are guarded.
        2 if rng.u8(..4) == 0 => format!("pre {}", later[rng.usize(..later.len())]),
        2 => format!("({} -> pre {})", rng.i64(0..VALUES), later[rng.usize(..later.len())]),
        3 | 4 => format!("({} -> {})", part(rng), part(rng)),
        5 => format!("(({} - {}) mod {VALUES})", part(rng), part(rng)),
        6 => format!("((({} - 2) div 2 + 1) mod {VALUES})", part(rng)),
        7 => format!("(if {} xor {} then {} else {})", condition(rng), condition(rng), part(rng), part(rng)),
        8 => format!("[{}, {}][{} := {}][{} mod 2]", part(rng), part(rng), part(rng), part(rng), part(rng)),
        9 => format!("inner({})", part(rng)),
        10 => format!("condact({}, inner({}), {})", condition(rng), part(rng), part(rng)),
        _ => format!("(restart total every {})({})", condition(rng), part(rng)),
    }
}

fn program(rng: &mut Rng) -> String {
    let inner = number(rng, 2, [&["x"], &["x", "y"]], false);
    let first = number(rng, 2, [&["i"], &["a", "b"]], true);
    let second = number(rng, 2, [&["i", "a"], &["a", "b"]], true);
    let checks =
        String::from_iter((0..VALUES).map(|value| format!("check \"{value}\" true -> b <> {value};")));
    format!(
        "type small = subrange [0, 3] of int;
         node total(x: small) returns (y: small); let y = (x + (0 -> pre y)) mod {VALUES}; tel
         node inner(x: small) returns (y: small); let y = {inner}; tel
         node main(i: subrange [0, 1] of int) returns (a, b: small); let a = {first}; b = {second}; {checks} --%MAIN\n tel"
    )
}

/// Each value that an engine says `b` takes is replayed. No replay may show one that it says `b` never takes.
#[test]
fn a_variable_takes_the_values_that_the_interpreter_gives_it() {
    let (mut taken, mut never) = (0, 0);
    for (count, mut rng) in seeds(150).enumerate() {
        let text = program(&mut rng);
        let check = |engine| {
            let mut model =
                model(&text).unwrap_or_else(|error| panic!("{error}\n{text}")).with_engine(engine);
            let found =
                model.check_all(&Budget::unlimited()).unwrap_or_else(|error| panic!("{error}\n{text}"));
            Vec::from_iter(found.into_iter().filter(|finding| finding.specification().name().len() == 1))
        };
        let found = check(EngineKind::Explicit);
        for finding in &found {
            let Some(Verdict::Refuted(Some(run))) = finding.verdict() else {
                never += 1;
                continue;
            };
            taken += 1;
            for instant in 1..run.rows().len() {
                let shown = run.value("b", instant).unwrap().to_string();
                assert!(
                    found.iter().any(|other| other.specification().name() == shown && !other.holds()),
                    "{text}"
                );
            }
        }
        #[cfg(feature = "smt")]
        if count % 5 == 0 {
            assert!(check(EngineKind::Smt).iter().map(length).eq(found.iter().map(length)), "{text}");
        }
        #[cfg(not(feature = "smt"))]
        let _ = (count, length);
    }
    assert!(taken > 100 && never > 100, "{taken} {never}");
}
