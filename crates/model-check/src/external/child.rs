//! Runs programs in a folder of their own, and leaves none of them behind.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use certes_base::Budget;
use tempfile::TempDir;

use super::{ExternalError, Halt};

/// A program that prints more than this is stopped.
const MOST_OUTPUT: u64 = 1 << 28;
const LINES_SHOWN: usize = 12;

pub(super) struct Folder(TempDir);

pub(super) struct Output {
    program: String,
    pub(super) is_success: bool,
    pub(super) text: String,
}

/// Dropping it kills the program and any that it started.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn failed(program: &OsStr) -> impl Fn(std::io::Error) -> ExternalError {
    |error| ExternalError::Run { program: program.to_string_lossy().into_owned(), error }
}

impl Folder {
    /// A new folder with one file in it, for `program` to read.
    pub(super) fn with(file: &str, contents: &str, program: &OsStr) -> Result<Self, ExternalError> {
        let folder = tempfile::tempdir()
            .and_then(|folder| std::fs::write(folder.path().join(file), contents).map(|()| folder));
        folder.map(Self).map_err(failed(program))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }

    /// Gives all that the program printed, on either stream.
    pub(super) fn run(
        &self,
        program: &OsStr,
        arguments: &[impl AsRef<OsStr>],
        budget: &Budget,
    ) -> Result<Output, Halt> {
        let (log, failed) = (self.path().join("output"), failed(program));
        let file = File::create(&log).map_err(&failed)?;
        // A relative path is the caller's, not the folder's.
        let is_path = Path::new(program).components().count() > 1;
        let mut command = Command::new(if is_path {
            std::path::absolute(program).map_err(&failed)?
        } else {
            program.into()
        });
        command.args(arguments).current_dir(self.path()).env("TMPDIR", self.path()).stdin(Stdio::null());
        command.stdout(file.try_clone().map_err(&failed)?).stderr(file.try_clone().map_err(&failed)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (mut running, mut pause) =
            (Running(command.spawn().map_err(&failed)?), Duration::from_micros(200));
        let status = loop {
            budget.check()?;
            if file.metadata().is_ok_and(|printed| printed.len() > MOST_OUTPUT) {
                return Err(failed(std::io::Error::other("it prints more than the limit of 256 MiB")).into());
            }
            match running.0.try_wait().map_err(&failed)? {
                Some(status) => break status,
                None => std::thread::sleep(pause),
            }
            pause = (pause * 5 / 4).min(Duration::from_millis(20));
        };
        let mut bytes = Vec::new();
        File::open(log).and_then(|log| log.take(MOST_OUTPUT).read_to_end(&mut bytes)).map_err(&failed)?;
        let (program, text) =
            (program.to_string_lossy().into_owned(), String::from_utf8_lossy(&bytes).into_owned());
        Ok(Output { program, is_success: status.success(), text })
    }
}

impl Output {
    pub(super) fn succeeded(self) -> Result<Self, ExternalError> {
        if self.is_success { Ok(self) } else { Err(self.refusal(|_| true)) }
    }

    /// An error with the last few lines that `tell`.
    pub(super) fn refusal(&self, tell: impl Fn(&str) -> bool) -> ExternalError {
        let lines = Vec::from_iter(
            self.text
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with("***") && tell(line)),
        );
        let output = if lines.is_empty() {
            "nothing".to_owned()
        } else {
            lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n")
        };
        ExternalError::Refused { program: self.program.clone(), output }
    }
}
