//! Runs programs in a folder of their own.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use certes_base::Budget;
use certes_base::process::{self, Errors};
use tempfile::TempDir;

use super::{ExternalError, Halt};

const LINES_SHOWN: usize = 12;

pub(super) struct Folder(TempDir);

pub(super) struct Output {
    program: String,
    pub(super) is_success: bool,
    pub(super) text: String,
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
        let failed = failed(program);
        // A relative path is the caller's, not the folder's.
        let is_path = Path::new(program).components().count() > 1;
        let mut command = Command::new(if is_path {
            std::path::absolute(program).map_err(&failed)?
        } else {
            program.into()
        });
        command.args(arguments).current_dir(self.path());
        let finished =
            process::run(&mut command, self.path(), Errors::InOutput, budget).map_err(&failed)??;
        let program = program.to_string_lossy().into_owned();
        Ok(Output { program, is_success: finished.has_succeeded, text: finished.output })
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
