use thiserror::Error;

/// A sort or a term that cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{0}")]
pub struct SortError(pub(crate) String);

/// Why a solver gave no answer. The next call starts a new process if it needs one.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum SolverError {
    /// Neither z3 nor cvc5 is on `PATH`, and `CERTES_SOLVER` is not set.
    #[error(
        "no SMT solver found: install one with `apt install z3`, `brew install z3` or \
         `pip install z3-solver`, or set CERTES_SOLVER to a solver's command line"
    )]
    NotFound,
    /// The command could not be run.
    #[error("cannot start the solver `{command}`: {cause}")]
    #[non_exhaustive]
    Start {
        /// The command line.
        command: String,
        /// What went wrong.
        cause: String,
    },
    /// The process ended. The text has its exit status and the end of its standard error.
    #[error("the solver ended without an answer: {0}")]
    Died(String),
    /// The solver answered a command with an error.
    #[error("the solver refused a command: {0}")]
    Refused(String),
    /// The solver's output is not what SMT-LIB prescribes.
    #[error("the solver's reply makes no sense: {0}")]
    Nonsense(String),
    /// The deadline passed, or the work was cancelled, while values or a core were being read.
    #[error("the solver was stopped: {0}")]
    Stopped(crate::Reason),
    /// The call is not allowed in the session's state, or with these arguments.
    #[error("{0}")]
    Misuse(String),
    /// A query could not be saved.
    #[error("cannot save a query: {0}")]
    Save(String),
    /// A term is ill-sorted.
    #[error(transparent)]
    Sort(#[from] SortError),
}
