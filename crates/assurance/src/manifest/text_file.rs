//! A file's text, kept so that errors can point into it.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{Case, ReadError};

const MAX_BYTES: u64 = 512 << 20;

pub(super) struct TextFile {
    pub(super) path: PathBuf,
    pub(super) text: String,
}

impl TextFile {
    /// Reads UTF-8, or what a byte order mark says: PowerShell redirects output as UTF-16.
    pub(super) fn read(path: &Path) -> Result<Self, ReadError> {
        let failure = |why: &dyn Display| ReadError::new(format!("cannot read {}: {why}", path.display()));
        let file = File::open(path).map_err(|error| failure(&error))?;
        let mut bytes = Vec::new();
        let too_large = file.metadata().is_ok_and(|file| file.len() > MAX_BYTES)
            || file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|error| failure(&error))? as u64
                > MAX_BYTES;
        if too_large {
            return Err(failure(&format_args!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
        }
        Ok(Self { path: path.to_owned(), text: encoding_rs::UTF_8.decode(&bytes).0.into_owned() })
    }

    /// Where a path written in this file leads.
    pub(super) fn resolve(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(relative)
    }

    pub(super) fn error(&self, span: Range<usize>, message: impl Display) -> ReadError {
        self.own(ReadError::new(message).at(&self.text, span))
    }

    pub(super) fn as_case(&self) -> Result<Case, ReadError> {
        Case::from_json(&self.text).map_err(|error| self.own(error))
    }

    fn own(&self, mut error: ReadError) -> ReadError {
        error.file = Some(self.path.clone());
        error
    }
}
