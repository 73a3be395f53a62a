//! Runs another program to its end, within a budget.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use certes_base::Budget;

use super::Fault;
use crate::Reason;

/// A program that prints more than this is stopped.
const MAX_OUTPUT: u64 = 256 << 20;

/// The leader of a group of processes, such as `rustc` and its linker, none of which outlives it.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub(super) struct Finished {
    pub(super) has_succeeded: bool,
    pub(super) output: String,
    /// The start of what it complained of.
    pub(super) complaint: String,
}

/// Its output goes to files in `folder`, so that no full pipe can block it.
pub(super) fn run(command: &mut Command, folder: &Path, budget: &Budget) -> Result<Finished, Fault> {
    let (output, errors) = (folder.join("output"), folder.join("errors"));
    command.env("TMPDIR", folder);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let child =
        command.stdin(Stdio::null()).stdout(File::create(&output)?).stderr(File::create(&errors)?).spawn();
    let mut child = child.map(Group).map_err(|error| {
        Fault::not_run(format!("cannot run {}: {error}", command.get_program().display()))
    })?;
    let status = loop {
        if let Some(status) = child.0.try_wait()? {
            break status;
        }
        if let Err(reason) = budget.check() {
            return Err(Fault::NotRun(Reason::Stopped(reason)));
        }
        if output.metadata()?.len() + errors.metadata()?.len() > MAX_OUTPUT {
            let (program, limit) = (command.get_program().display(), MAX_OUTPUT >> 20);
            return Err(Fault::not_run(format!("{program} prints more than the limit of {limit} MiB")));
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let read = |file| std::fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let complaint =
        read(&errors)?.lines().take(3).flat_map(|line| line.chars().take(200).chain([' '])).collect();
    Ok(Finished { has_succeeded: status.success(), output: read(&output)?, complaint })
}
