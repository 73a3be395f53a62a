//! Each program runs to its end. This also has Cargo build them, which the manual's tests need.

use std::process::Command;

#[test]
fn the_verifier_for_c_finds_invariants_and_failures() {
    let folder = tempfile::tempdir().unwrap();
    let right = include_str!("../programs/tokens.c");
    for (text, expected) in
        [(right, "holds\nline 6: invariant"), (&right.replace("+= 2", "+= 3"), "refuted\nline 13")]
    {
        std::fs::write(folder.path().join("loop.c"), text).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_c_verifier"))
            .arg("loop.c")
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(output.stdout.starts_with(expected.as_bytes()), "{output:?}");
    }
}

#[test]
fn each_program_that_needs_no_argument_succeeds_and_prints() {
    for program in [
        env!("CARGO_BIN_EXE_assurance_warrant"),
        env!("CARGO_BIN_EXE_calibration"),
        env!("CARGO_BIN_EXE_expected_runtime"),
        env!("CARGO_BIN_EXE_own_language"),
        env!("CARGO_BIN_EXE_own_model"),
        env!("CARGO_BIN_EXE_own_oracle"),
        env!("CARGO_BIN_EXE_weaken_lasso"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let output = Command::new(program).current_dir(&folder).output().unwrap();
        assert!(output.status.success() && !output.stdout.is_empty(), "{program}: {output:?}");
    }
}
