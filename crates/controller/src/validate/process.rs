//! Runs the programs that a validation needs.

use std::path::Path;
use std::process::Command;

use certes_base::Budget;
use certes_base::process::{self, Errors, Finished};

use super::Fault;
use crate::Reason;

/// What the program leaves, with only the start of its complaints.
pub(super) fn run(command: &mut Command, folder: &Path, budget: &Budget) -> Result<Finished, Fault> {
    let mut finished = process::run(command, folder, Errors::Apart, budget)
        .map_err(|error| Fault::not_run(format!("cannot run {}: {error}", command.get_program().display())))?
        .map_err(|reason| Fault::NotRun(Reason::Stopped(reason)))?;
    finished.errors =
        finished.errors.lines().take(3).flat_map(|line| line.chars().take(200).chain([' '])).collect();
    Ok(finished)
}
