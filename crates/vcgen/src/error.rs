use certes_smt_bridge::SortError;
use thiserror::Error;

use crate::Span;

/// A program that is ill-typed, ill-formed or beyond a limit.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    span: Option<Span>,
    limitation: bool,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, limitation: false }
    }

    pub(crate) fn limitation(message: impl Into<String>) -> Self {
        Self { limitation: true, ..Self::new(message) }
    }

    /// Whether the program makes sense, but is beyond what this crate can do.
    pub fn is_limitation(&self) -> bool {
        self.limitation
    }

    /// Gives the error a place, unless it has a closer one.
    pub(crate) fn or_at(self, span: Option<Span>) -> Self {
        Self { span: self.span.or(span), ..self }
    }

    /// The span of the smallest enclosing expression, statement or declaration that has one.
    pub fn span(&self) -> Option<Span> {
        self.span
    }
}

impl From<SortError> for Error {
    fn from(error: SortError) -> Self {
        Self::new(error.to_string())
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an [`Error`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::Error::new(format!($($message)*)));
        }
    };
}
pub(crate) use ensure;
