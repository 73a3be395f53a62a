//! A TOML manifest that joins assumptions, audits, saved reports and test results into one case.

mod entry;
mod join;
mod junit;
mod profiles;
mod schema;
mod text_file;

use std::path::{Path, PathBuf};

use self::text_file::TextFile;
use crate::{Case, Profile, ReadError, words};

/// A case read from a manifest and compared with the files on disk, and the profiles that it may be held to.
///
/// ```
/// use certes_assurance::Manifest;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("case.toml");
/// std::fs::write(&path, r#"
///     [[requirement]]
///     id = "REQ-1"
///     text = "The tank does not overflow"
///
///     [[assumption]]
///     id = "inflow"
///     statement = "At most 2 litres flow in per second"
///     reason = "the diameter of the pipe"
/// "#)?;
///
/// let manifest = Manifest::read(&path)?;
/// let judgement = manifest.case().judge(manifest.profile("default")?);
/// assert_eq!(judgement.findings()[0].to_string(), "requirement `REQ-1` is supported by no claim");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Manifest {
    case: Case,
    profiles: Vec<Profile>,
    inputs: Vec<PathBuf>,
}

impl Manifest {
    /// Reads a manifest and every file that it names. Relative paths start at the manifest's folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let file = TextFile::read(path.as_ref())?;
        let mut document = schema::parse(&file)?;
        let profiles = profiles::resolve(&file, std::mem::take(&mut document.profile))?;
        let (case, inputs) = join::join(&file, document)?;
        Ok(Self { case, profiles, inputs })
    }

    /// The case.
    pub fn case(&self) -> &Case {
        &self.case
    }

    /// The case, to keep.
    pub fn into_case(self) -> Case {
        self.case
    }

    /// A built-in profile, or one that the manifest defines.
    pub fn profile(&self, name: &str) -> Result<&Profile, ReadError> {
        find_profile(&self.profiles, name).map_err(ReadError::new)
    }

    /// Every file that was read or hashed, the manifest first.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }
}

fn find_profile<'a>(profiles: &'a [Profile], name: &str) -> Result<&'a Profile, String> {
    profiles.iter().find(|profile| profile.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        format!(
            "unknown profile `{name}`: use one of {}",
            words::join(profiles.iter().map(Profile::name), ", ")
        )
    })
}

impl Case {
    /// Reads a file with [`Case::from_json`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        TextFile::read(path.as_ref())?.as_case()
    }
}
