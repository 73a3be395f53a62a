//! How evaluation fails.

use std::fmt;

use certes_model_check::StopReason;
use certes_syntax::{Diagnostic, Source, Span};

use crate::Location;
use crate::eval::MOST_GENERATED;
use crate::parser::ast::Place;
use crate::resolve::Resolved;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The expression has no value, or none that TLC would give it.
    Meaningless,
    /// A set is infinite, or too large to list.
    Unlistable,
    Unsupported,
    Assertion,
    Stopped(StopReason),
}

/// A fault as the evaluator knows it.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) cause: Cause,
    pub(crate) message: String,
    pub(crate) place: Place,
}

impl Problem {
    pub(crate) fn new(cause: Cause, place: Place, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), place }
    }

    pub(crate) fn explained(self, resolved: &Resolved) -> Fault {
        let diagnostic = match self.cause {
            Cause::Unsupported => Diagnostic::unsupported(self.message),
            Cause::Unlistable => Diagnostic::error(self.message)
                .with_help(format!("a set is listed only up to the limit of {MOST_GENERATED} elements")),
            _ => Diagnostic::error(self.message),
        };
        Fault(Box::new((self.cause, resolved.at(self.place, diagnostic))))
    }
}

/// Why a specification could not be compiled, or an expression evaluated.
#[derive(Clone, Debug)]
pub struct Fault(Box<(Cause, Diagnostic)>);

impl Fault {
    /// What went wrong, pointing at the expression.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.1
    }

    pub(crate) fn cause(&self) -> Cause {
        self.0.0
    }

    pub(crate) fn location(&self) -> Option<Location> {
        Some(Location { source: self.diagnostic().source()?.clone(), span: self.diagnostic().span()? })
    }

    pub(crate) fn moved(self, source: &Source, span: Span) -> Self {
        Self(Box::new((self.0.0, self.0.1.at(source, span))))
    }

    pub(crate) fn into_unsupported(self) -> Diagnostic {
        let unsupported = Diagnostic::unsupported(self.diagnostic().message());
        self.location().map_or(unsupported.clone(), |at| unsupported.at(&at.source, at.span))
    }

    /// Whether an `Assert` failed.
    pub fn is_assertion(&self) -> bool {
        self.0.0 == Cause::Assertion
    }

    /// The limit that the evaluation reached, if that is all that went wrong.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Cause::Stopped(reason) = self.0.0 { Some(reason) } else { None }
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new((Cause::Meaningless, diagnostic)))
    }
}

impl From<StopReason> for Fault {
    fn from(reason: StopReason) -> Self {
        Self(Box::new((Cause::Stopped(reason), Diagnostic::error(reason.to_string()))))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(f)
    }
}

impl std::error::Error for Fault {}
