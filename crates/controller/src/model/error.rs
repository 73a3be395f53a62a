use certes_base::Span;

use super::{MAX_DEPTH, MAX_OPERATIONS};

/// Why a controller, or a part of one, cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct BuildError {
    message: String,
    span: Option<Span>,
}

impl BuildError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None }
    }

    pub(crate) fn at(self, span: Span) -> Self {
        Self { span: self.span.or(super::known(span)), ..self }
    }

    /// The place to blame, where that is not the part that was being built.
    pub fn span(&self) -> Option<Span> {
        self.span
    }
}

/// How deep a part is, and how many operations it takes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub(crate) depth: usize,
    pub(crate) cost: usize,
}

impl Size {
    /// That of something which takes `own` operations besides its parts.
    pub(crate) fn above(own: usize, parts: impl IntoIterator<Item = Self>) -> Result<Self, BuildError> {
        let size = parts.into_iter().fold(Self { depth: 1, cost: own }, |size, part| Self {
            depth: size.depth.max(part.depth + 1),
            cost: size.cost.saturating_add(part.cost),
        });
        if size.depth > MAX_DEPTH {
            Err(BuildError::new(format!("nested more deeply than the limit of {MAX_DEPTH} levels")))
        } else if size.cost > MAX_OPERATIONS {
            Err(BuildError::new(format!("this takes more than the limit of {MAX_OPERATIONS} operations")))
        } else {
            Ok(size)
        }
    }
}

/// The rule of IEC 61131-3, less a leading `_`, which leaves generated names room of their own.
pub(crate) fn identifier(name: &str) -> Result<String, BuildError> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.split('_').all(is_word) {
        return Ok(name.to_owned());
    }
    Err(BuildError::new(format!(
        "`{}` is no name: one starts with a letter, and has letters, digits and single `_` between them",
        name.escape_debug()
    )))
}
