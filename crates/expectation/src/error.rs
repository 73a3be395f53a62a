use thiserror::Error;

use crate::{Span, StopReason};

/// Why a program cannot be built, evaluated or exported.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    span: Option<Span>,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Invalid,
    Limitation,
    Stopped(StopReason),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, cause: Cause::Invalid }
    }

    pub(crate) fn limitation(message: impl Into<String>) -> Self {
        Self { cause: Cause::Limitation, ..Self::invalid(message) }
    }

    /// Keeps a place that is already known, which is the narrower one.
    pub(crate) fn at(self, span: Option<Span>) -> Self {
        Self { span: self.span.or(span), ..self }
    }

    /// The place, if the part at fault was given one.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// Whether the program is valid, and only beyond what was asked of this crate.
    pub fn is_limitation(&self) -> bool {
        self.cause != Cause::Invalid
    }

    /// The limit of the budget that ended the work, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Cause::Stopped(reason) = self.cause { Some(reason) } else { None }
    }
}

impl From<StopReason> for Error {
    fn from(reason: StopReason) -> Self {
        Self { cause: Cause::Stopped(reason), ..Self::invalid(reason.to_string()) }
    }
}

macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Error::invalid(format!($($message)*)));
        }
    }};
}
pub(crate) use ensure;
