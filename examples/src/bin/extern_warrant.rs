//! Proves the contract of an external function by calling the real code on all 65,536 inputs, and shows what
//! that does for a claim which rests on it. Given a path, it saves the evidence for `certes verify --warrants`.

use certes_controller::assurance::{Artifact, Case, Label};
use certes_controller::{Budget, Solver, Value};
use certes_lang_scan::{Script, Source};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// The code that is deployed.
fn abs_sat_i16(x: i16) -> i16 {
    x.saturating_abs()
}

/// The evidence, and the weakest label of the invariant without and with it.
fn warranted() -> Fallible<(Case, [String; 2])> {
    let script = Script::parse(&Source::new("governor.scan", include_str!("../../models/governor.scan")))?;
    let (controller, budget) = (script.controller(), Budget::unlimited());
    let code =
        |arguments: &[Value]| Value::Int(abs_sat_i16(arguments[0].as_int().unwrap_or(0) as i16).into());
    let warrant = controller.functions()[0].enumerate(code, &budget)?.claim();

    let report = controller.prove(&Solver::discover()?, &budget);
    let weakest = |warrants: &[_]| -> Fallible<String> {
        let case = Case::new(report.claims_with(warrants))?;
        let invariant = case.get("invariant-1").ok_or("the controller has an invariant")?;
        println!("{}\n", invariant.chain());
        Ok(invariant.weakest().to_string())
    };
    let labels = [weakest(&[])?, weakest(std::slice::from_ref(&warrant))?];
    // The evidence goes stale when the code that it is about changes.
    let about = Artifact::read(concat!(env!("CARGO_MANIFEST_DIR"), "/src/bin/extern_warrant.rs"))?;
    Ok((Case::new([warrant.about(about)])?, labels))
}

fn main() -> Fallible<()> {
    let (evidence, [_, label]) = warranted()?;
    println!("the invariant is {label}{}", if label == Label::Proved.as_str() { " outright" } else { "" });
    if let Some(path) = std::env::args_os().nth(1) {
        std::fs::write(path, evidence.to_json())?;
    }
    Ok(())
}

#[test]
fn the_warrant_lifts_the_invariant_from_assumed_to_proved() {
    assert_eq!(warranted().unwrap().1, ["assumed", "proved"]);
}
