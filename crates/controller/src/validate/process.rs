//! Runs another program to its end, within a budget.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use certes_base::Budget;

use super::Fault;
use crate::Reason;

pub(super) struct Finished {
    pub(super) has_succeeded: bool,
    pub(super) output: String,
    /// The start of what it complained of.
    pub(super) complaint: String,
}

/// Its output goes to files in `folder`, so that no full pipe can block it.
pub(super) fn run(command: &mut Command, folder: &Path, budget: &Budget) -> Result<Finished, Fault> {
    let (output, errors) = (folder.join("output"), folder.join("errors"));
    let child =
        command.stdin(Stdio::null()).stdout(File::create(&output)?).stderr(File::create(&errors)?).spawn();
    let mut child = child.map_err(|error| {
        Fault::not_run(format!("cannot run {}: {error}", command.get_program().display()))
    })?;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if let Err(reason) = budget.check() {
            child.kill().and(child.wait())?;
            return Err(Fault::NotRun(Reason::Stopped(reason)));
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let read = |file| std::fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let complaint =
        read(&errors)?.lines().take(3).flat_map(|line| line.chars().take(200).chain([' '])).collect();
    Ok(Finished { has_succeeded: status.success(), output: read(&output)?, complaint })
}
