//! Hashing files and writing reports.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use certes_base::Budget;
use sha2::{Digest, Sha256};

use crate::{Artifact, Case, ContentHash};

/// The budget is looked at after each so many bytes.
const CHUNK: u64 = 1 << 24;

impl ContentHash {
    /// The hash of some bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::from_sha256(Sha256::digest(bytes).into())
    }

    /// The hash of a regular file. A pipe or a device is refused, since reading it would use it up.
    pub fn of_file(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::of_file_within(path.as_ref(), &Budget::unlimited())
    }

    fn of_file_within(path: &Path, budget: &Budget) -> io::Result<Self> {
        let mut hasher = Sha256::new();
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        let mut file = io::BufReader::with_capacity(1 << 16, File::open(path)?);
        while io::copy(&mut io::Read::take(&mut file, CHUNK), &mut hasher)? == CHUNK {
            budget.check().map_err(io::Error::other)?;
        }
        Ok(Self::from_sha256(hasher.finalize().into()))
    }
}

impl Artifact {
    /// Hashes a file as it is now. Do so before the tool reads it: an edit during the run then shows as stale.
    ///
    /// A path within the working directory is recorded relative to it, so that a copy of the project
    /// checks its own files and not the original's.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::read_within(path, &Budget::unlimited())
    }

    /// As [`read`](Self::read), but it fails if the budget runs out on a long file.
    pub fn read_within(path: impl AsRef<Path>, budget: &Budget) -> io::Result<Self> {
        let path = path.as_ref();
        let hash = ContentHash::of_file_within(path, budget)?;
        Ok(Self::new(portable(path.strip_prefix(std::env::current_dir()?).unwrap_or(path)), hash))
    }
}

/// The path without `.` parts, and with `/` between the others on every system.
pub(crate) fn portable(path: &Path) -> String {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Case {
    /// Compares the evidence with the files on disk. Relative paths start at `root`, and a file that cannot be
    /// read counts as changed.
    pub fn refresh_from(&mut self, root: impl AsRef<Path>) {
        self.refresh(|path| ContentHash::of_file(root.as_ref().join(path)).ok());
    }
}

/// Writes a report so that a reader, or a crash, finds either the old file or the whole new one.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // Renaming over a pipe or a device would remove it.
        return fs::write(path, contents);
    }
    // A symbolic link keeps pointing at the report.
    let path = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    // Created as any other file is, where a temporary file would be private to its owner.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(contents.as_ref())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
