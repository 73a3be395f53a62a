//! Runs other programs, and leaves none of their processes behind.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::Duration;

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{Budget, StopReason};

/// A program that prints more bytes than this is stopped.
const MOST_OUTPUT: u64 = 256 << 20;
/// A program is looked at often at first, since many are quick, and then at this pace.
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// Where a program's standard error goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errors {
    /// To [`Finished::errors`].
    Apart,
    /// To [`Finished::output`], in the order of printing.
    InOutput,
}

/// What a program left when it ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// Whether its exit status says so.
    pub has_succeeded: bool,
    /// Its standard output.
    pub output: String,
    /// Its standard error, if that was kept apart.
    pub errors: String,
}

/// A child process. Dropping it kills and reaps it.
#[derive(Debug)]
pub struct Supervised {
    child: Child,
    leads_group: bool,
}

impl Supervised {
    /// Starts a command. If it leads a group, what it starts ends with it, as a compiler's linker must.
    pub fn spawn(command: &mut Command, leads_group: bool) -> io::Result<Self> {
        #[cfg(unix)]
        if leads_group {
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        Ok(Self { child: command.spawn()?, leads_group })
    }

    /// Its three standard streams, if all are pipes and have not been taken.
    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        Some((self.child.stdin.take()?, self.child.stdout.take()?, self.child.stderr.take()?))
    }

    /// Kills and reaps it, and says how it ended.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        // Only once: after the child is reaped its number may be another process's.
        if std::mem::take(&mut self.leads_group) {
            #[cfg(unix)]
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        self.child.wait()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// Runs a command with no input. Its temporary files go to `folder`, and so does what it prints, which no full
/// pipe can then block. The inner error says that the budget ran out.
pub fn run(
    command: &mut Command,
    folder: &Path,
    errors: Errors,
    budget: &Budget,
) -> io::Result<Result<Finished, StopReason>> {
    if let Err(reason) = budget.check() {
        return Ok(Err(reason));
    }
    let output_path = folder.join("output");
    let errors_path = folder.join("errors");
    let output_file = File::create(&output_path)?;
    let errors_file = File::create(&errors_path)?;
    let stderr = if errors == Errors::Apart { &errors_file } else { &output_file };
    command
        .env("TMPDIR", folder)
        .stdin(Stdio::null())
        .stdout(output_file.try_clone()?)
        .stderr(stderr.try_clone()?);
    let mut group = Supervised::spawn(command, true)?;
    let mut pause = Duration::from_micros(200);
    let status = loop {
        let status = group.child.try_wait()?;
        if output_file.metadata()?.len() + errors_file.metadata()?.len() > MOST_OUTPUT {
            return Err(io::Error::other(format!(
                "it prints more than the limit of {} MiB",
                MOST_OUTPUT >> 20
            )));
        }
        match (status, budget.check()) {
            (Some(status), _) => break status,
            (None, Err(reason)) => return Ok(Err(reason)),
            (None, Ok(())) => std::thread::sleep(pause),
        }
        pause = (pause * 5 / 4).min(LONGEST_PAUSE);
    };
    // What it started may still be printing.
    drop(group);
    let read = |path| std::fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Ok(Finished {
        has_succeeded: status.success(),
        output: read(output_path)?,
        errors: read(errors_path)?,
    }))
}
