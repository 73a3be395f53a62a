//! A tool of your own that labels its results: it proves an external function's contract by trying every
//! input, and holds what follows from it to the `pilot` profile.

use std::error::Error;

use certes_assurance::{Artifact, Case, Claim, ContentHash, Evidence, Profile, Role, Verdict};

fn abs_sat(x: i16) -> i16 {
    x.checked_abs().unwrap_or(i16::MAX)
}

fn enumerate(holds: impl Fn(i16) -> bool) -> Verdict {
    match (i16::MIN..=i16::MAX).find(|&x| !holds(x)) {
        Some(x) => Verdict::refuted(format!("x = {x}")),
        None => Evidence::proved("Rust", "exhaustive enumeration").into(),
    }
}

fn case_for(abs: fn(i16) -> i16) -> Result<Case, Box<dyn Error>> {
    // The function was compiled from this text, so the evidence goes stale if the file is edited.
    let source = Artifact::new(
        "src/bin/assurance_warrant.rs",
        ContentHash::of(include_bytes!("assurance_warrant.rs")),
    );
    let mut case = Case::new([
        Claim::new("abs_sat_i16", "abs_sat(x) >= 0", enumerate(|x| abs(x) >= 0))
            .with_role(Role::Warrant)
            .about(source.clone()),
        // The contract allows any result that is not negative, so this step tries them all.
        Claim::new(
            "headroom",
            "i16::MAX - abs_sat(x) does not overflow",
            enumerate(|y| y < 0 || i16::MAX.checked_sub(y).is_some()),
        )
        .resting_on("abs_sat_i16")
        .about(source),
    ])?;
    case.refresh_from(env!("CARGO_MANIFEST_DIR"));
    Ok(case)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", case_for(abs_sat)?.judge(&Profile::pilot()));
    Ok(())
}

#[test]
fn the_saturating_function_passes_and_the_wrapping_one_takes_its_user_down() {
    assert!(case_for(abs_sat).unwrap().judge(&Profile::pilot()).passes());

    let wrapping = case_for(i16::wrapping_abs).unwrap();
    assert_eq!(wrapping.get("abs_sat_i16").unwrap().summary(), "refuted: x = -32768");
    assert!(!wrapping.judge(&Profile::default()).passes_claim("headroom"));
}
