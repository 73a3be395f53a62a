//! A file that a document's verdicts rest on. Many editors report no change to one, so the server looks itself.

#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) struct Dependency {
    path: PathBuf,
    /// `None` if there was no such file.
    stamp: Option<Stamp>,
}

#[derive(PartialEq, Eq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
    /// The inode and when it last changed, which `cp -p` and archives cannot carry over as they do the rest.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp {
        modified: metadata.modified().ok()?,
        length: metadata.len(),
        #[cfg(unix)]
        inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
    })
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

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn a_file_of_the_same_length_and_date_is_another() {
        let path = std::env::temp_dir().join(format!("certes-dependency-{}.tla", std::process::id()));
        let put = |text| {
            let draft = path.with_extension("new");
            fs::write(&draft, text).unwrap();
            File::open(&draft).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            fs::rename(draft, &path).unwrap();
        };
        put("Top == 9");
        let dependency = Dependency::new(path.clone());
        assert!(!dependency.has_changed());
        put("Top == 2");
        assert!(dependency.has_changed());
        fs::remove_file(path).unwrap();
    }
}
