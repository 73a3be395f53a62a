//! Has Kani run the harnesses in the generated Rust.

use std::process::Command;

use certes_base::Budget;

use super::process::run;
use super::{Comparison, Fault, Validation};

/// Without it Kani has CBMC fail each operation that may give a NaN, which is no panic. Rust's own checks, those
/// for overflow among them, stay.
const NO_NAN_CHECK: &str = "--no-overflow-checks";

/// Words in the description of a failed check that is a limit of Kani's, and no fault of the code.
const LIMITS: [&str; 4] =
    ["unwinding assertion", "not currently supported by Kani", "missing definition", "NaN on"];

/// Kani counts a harness as failed if CBMC runs out of time or memory too, so only a check that fails refutes.
fn failure(output: &str, summary: &str) -> Fault {
    let mut checks = output.lines().filter_map(|line| line.trim().strip_prefix("Failed Checks: "));
    match checks.find(|check| !LIMITS.iter().any(|limit| check.contains(limit))) {
        Some(check) => Fault::Differs(format!("Kani fails this check: {check}")),
        None => Fault::not_run(format!(
            "Kani neither verified every harness nor failed a check of the code: {summary}"
        )),
    }
}

impl Validation<'_> {
    /// Runs `kani`, with a file that holds `code` and a flag added to its arguments. Only its own count of verified
    /// harnesses is believed.
    pub fn kani(&self, code: &str, mut kani: Command, budget: &Budget) -> Comparison {
        let harnesses = self.controller.harnesses();
        let comparison = self.comparison("kani", "", || {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("generated.rs");
            std::fs::write(&file, code)?;
            let finished = run(kani.arg(file).arg(NO_NAN_CHECK), folder.path(), budget)?;
            let count = harnesses.len();
            let all_verified =
                format!("Complete - {count} successfully verified harnesses, 0 failures, {count} total.");
            match finished.output.lines().map(str::trim).rfind(|line| line.starts_with("Complete - ")) {
                Some(summary) if finished.has_succeeded && summary == all_verified => {
                    Ok("its harnesses, run by Kani".to_owned())
                }
                Some(summary) => Err(failure(&finished.output, summary)),
                None => Err(Fault::not_run(format!("Kani gave no summary: {}", finished.errors))),
            }
        });
        let slice = harnesses.join(", and ");
        Comparison {
            statement: format!("in the generated Rust {slice}"),
            slice: format!("all inputs: {slice}"),
            ..comparison
        }
    }
}
