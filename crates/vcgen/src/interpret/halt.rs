use crate::conditions::Site;
use crate::{Kind, Obligation, Span, StopReason, Value, Var};

/// Why an execution or an evaluation has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// A check failed.
    #[error("a check of kind `{}` fails", .0.kind())]
    Failed(Box<Failure>),
    /// A precondition of the procedure that was run, or an assumption, is false.
    #[error("an assumption is false")]
    Blocked,
    /// A [`Stmt::stop`](crate::Stmt::stop) was reached.
    #[error("the program stops")]
    Ended,
    /// The interpreter cannot say, for this reason: an unbounded quantifier, an uninterpreted function,
    /// a missing input, or a limit.
    #[error("{0}")]
    Unknown(String),
    /// The budget ran out, or was cancelled.
    #[error("{0}")]
    Stopped(StopReason),
}

impl Halt {
    /// The limit of the budget, or the cancellation, that ended the work, if one did.
    pub fn stop_reason(&self) -> Option<StopReason> {
        if let Self::Stopped(reason) = self { Some(*reason) } else { None }
    }
}

/// A check that failed in the interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub(crate) site: Site,
    pub(super) span: Option<Span>,
    pub(super) values: Vec<(Var, Value)>,
}

impl Failure {
    /// What was checked.
    pub fn kind(&self) -> Kind {
        self.site.kind
    }

    /// Where.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// The variables in scope there.
    pub fn values(&self) -> &[(Var, Value)] {
        &self.values
    }

    /// Whether this is the check that an obligation of the same program stands for.
    pub fn violates(&self, obligation: &Obligation) -> bool {
        self.site == obligation.goal().site
    }
}
