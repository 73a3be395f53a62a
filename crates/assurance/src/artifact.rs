//! The content hashes that tie evidence to what it was about.

use std::fmt;
use std::str::FromStr;

use crate::words::{ParseError, stored_as_text};

/// The SHA-256 of a file's bytes, written `sha256:` and 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ContentHash([u8; 32]);

impl ContentHash {
    /// A digest computed elsewhere. The `files` feature computes them.
    pub const fn from_sha256(digest: [u8; 32]) -> Self {
        Self(digest)
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("sha256:")?;
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The prefix may be left out, so that the output of `sha256sum` can be pasted.
impl FromStr for ContentHash {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let lower = text.trim().to_ascii_lowercase();
        let digits = lower.strip_prefix("sha256:").unwrap_or(&lower).chars().map(|digit| digit.to_digit(16));
        match digits.collect::<Option<Vec<_>>>() {
            Some(digits) if digits.len() == 64 => {
                Ok(Self(std::array::from_fn(|at| (digits[2 * at] << 4 | digits[2 * at + 1]) as u8)))
            }
            _ => Err(ParseError(format!("`{text}` is not a SHA-256 hash of 64 hexadecimal digits"))),
        }
    }
}

stored_as_text!(ContentHash);

/// A file as it was when some evidence was obtained.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Artifact {
    pub(crate) path: String,
    hash: ContentHash,
}

impl Artifact {
    /// Keep `path` relative, with `/` between its parts, and the case can be checked in any copy of the project.
    pub fn new(path: impl Into<String>, hash: ContentHash) -> Self {
        Self { path: path.into(), hash }
    }

    /// The name by which the file is looked up again.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What the file held.
    pub fn hash(&self) -> ContentHash {
        self.hash
    }
}

/// Whether evidence is still about the files as they are. Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Freshness {
    /// Every file is as it was. An assumption need name none.
    Fresh,
    /// The evidence names no file, or [`Case::refresh`](crate::Case::refresh) has not looked at it.
    Unchecked,
    /// A file has changed or is gone.
    Stale,
}

impl fmt::Display for Freshness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fresh => "fresh",
            Self::Unchecked => "unchecked",
            Self::Stale => "stale",
        })
    }
}
