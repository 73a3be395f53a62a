use certes_base::Span;

use super::{MAX_WORD_WIDTH, Type};

/// Why a system or an expression cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SystemError {
    /// A specification was given more than free signals.
    #[error("requirements alone cannot speak of {0}")]
    NotFree(&'static str),
    /// An operand has the wrong type.
    #[error("expected {expected}, but this is {found}")]
    #[non_exhaustive]
    Expected {
        /// What would do.
        expected: &'static str,
        /// What was given.
        found: Type,
    },
    /// Two types do not go together.
    #[error("{0} and {1} do not go together")]
    Mismatch(Type, Type),
    /// A word has no bits, or too many.
    #[error("a word has from 1 to the limit of {MAX_WORD_WIDTH} bits, not {0}")]
    WordWidth(u64),
    /// A word's value does not fit its width.
    #[error("the value does not fit {0}")]
    DoesNotFit(Type),
    /// A domain or a range has no value.
    #[error("there is no value in this range or enumeration")]
    Empty,
    /// An integer that shares a type with symbols is unbounded or too large.
    #[error("an integer that is mixed with symbols must stay below the limit of 2^62")]
    LargeBesideSymbols,
    /// Two variables have one name.
    #[error("`{0}` is declared twice")]
    Redeclared(String),
    /// Something other than a state variable is assigned.
    #[error("only a state variable can be assigned")]
    NotAssignable,
    /// Something other than a state variable that is an integer or a word is made the clock.
    #[error("a clock must be a state variable that is an integer or a word")]
    NotAClock,
    /// A variable has two assignments for one moment.
    #[error("`{0}` is assigned twice")]
    Reassigned(String),
    /// A variable's value depends on itself at the same moment.
    #[error("the value assigned to `{name}` depends on itself")]
    #[non_exhaustive]
    Circular {
        /// The variable.
        name: String,
        /// Its assignment.
        span: Span,
    },
    /// An input is used where only a state is at hand.
    #[error("an input cannot be used here: it belongs to a step, not to a state")]
    Input,
    /// A next value is used where only one state is at hand.
    #[error("`next` cannot be used here")]
    Next,
    /// An expression was made for another system.
    #[error("the expression belongs to another system")]
    Foreign,
}

/// An evaluation that failed in a reachable state, such as a division by zero.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub(crate) message: String,
    pub(crate) span: Span,
    pub(crate) is_out_of_domain: bool,
}

impl Fault {
    /// The span that the failing expression or assignment was built with.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Whether a variable was assigned a single value that lies outside its domain.
    pub fn is_out_of_domain(&self) -> bool {
        self.is_out_of_domain
    }
}

impl From<SystemError> for Fault {
    fn from(error: SystemError) -> Self {
        Self { message: error.to_string(), span: Span::default(), is_out_of_domain: false }
    }
}
