//! Has Kani run the harnesses in the generated Rust.

use std::process::Command;

use certes_base::Budget;

use super::process::run;
use super::{Comparison, Fault, Validation};

impl Validation<'_> {
    /// Runs `kani`, with a file that holds `code` added to its arguments. Only its own count of verified
    /// harnesses is believed.
    pub fn kani(&self, code: &str, mut kani: Command, budget: &Budget) -> Comparison {
        let harnesses = self.controller.harnesses();
        let comparison = self.comparison("kani", "", || {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("generated.rs");
            std::fs::write(&file, code)?;
            let finished = run(kani.arg(file), folder.path(), budget)?;
            let summary = finished.output.lines().map(str::trim).rfind(|line| line.starts_with("Complete - "));
            let count = harnesses.len();
            match summary {
                Some(line) if finished.has_succeeded && line == format!("Complete - {count} successfully verified harnesses, 0 failures, {count} total.") => {
                    Ok("its harnesses, run by Kani".to_owned())
                }
                Some(line) => Err(Fault::Differs(format!("Kani says: {line}"))),
                None => Err(Fault::not_run(format!("Kani gave no summary: {}", finished.complaint))),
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
