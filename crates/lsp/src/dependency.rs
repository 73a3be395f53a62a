//! A file that a document's verdicts rest on. Many editors report no change to one, so the server looks itself.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) struct Dependency {
    path: PathBuf,
    /// `None` if there was no such file.
    stamp: Option<(SystemTime, u64)>,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Dependency {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { stamp: stamp(&path), path }
    }

    pub(crate) fn has_changed(&self) -> bool {
        stamp(&self.path) != self.stamp
    }

    pub(crate) fn is(&self, file: &Path) -> bool {
        self.path == file
            || self.path.canonicalize().is_ok_and(|own| file.canonicalize().is_ok_and(|file| file == own))
    }
}
