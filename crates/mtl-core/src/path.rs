use std::fmt;
use std::str::FromStr;

/// One of a node's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// The left or only operand, written `0`.
    Left,
    /// The right operand, written `1`.
    Right,
}

/// The way from the root of a formula to a subformula, written as `0,1`. The empty path is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Side>);

/// Text that is not a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a step of a path: write 0 for the left or only operand and 1 for the right, as in 0,1")]
pub struct PathError(String);

impl Path {
    /// The empty path.
    pub fn root() -> Self {
        Self::default()
    }

    /// The steps, from the root down.
    pub fn steps(&self) -> &[Side] {
        &self.0
    }
}

impl FromIterator<Side> for Path {
    fn from_iter<I: IntoIterator<Item = Side>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let text = text.trim();
        let text = text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(text).trim();
        if text.is_empty() {
            return Ok(Self::root());
        }
        text.split(',')
            .map(|step| match step.trim() {
                "0" => Ok(Side::Left),
                "1" => Ok(Side::Right),
                other => Err(PathError(other.to_owned())),
            })
            .collect()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<&str> =
            self.0.iter().map(|side| if *side == Side::Left { "0" } else { "1" }).collect();
        f.write_str(&steps.join(","))
    }
}
