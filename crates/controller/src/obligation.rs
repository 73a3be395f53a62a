use std::fmt;

use crate::Span;
use crate::model::known;

/// What an obligation is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An invariant holds at power-on.
    Initial,
    /// An invariant holds at the end of every scan.
    Step,
    /// A function's body meets a postcondition, or some result meets that of an external function.
    Contract,
    /// A call meets a precondition.
    Precondition,
    /// A divisor is not zero.
    Divisor,
    /// An index is within its array.
    Index,
    /// Two rules of equal priority never fire with different results.
    Conflict,
    /// Whatever its guards are, no step of a chart is entered while it is active.
    ChartSafety,
    /// One step can always be reached from another, if guards are set aside.
    StructuralLiveness,
    /// One step can always be reached from another, by some inputs that the assumptions allow.
    Liveness,
    /// A real stays near that of the ideal controller.
    ErrorBound,
    /// A claim over ℝ holds on doubles too.
    Representation,
    /// A value is within the range that it must have.
    Range,
    /// A result is the same on every PLC, or a program does nothing that its language leaves open.
    Portability,
    /// A loop ends within the rounds that are written out for it. If one does not, nothing else is decided.
    LoopBound,
}

impl Kind {
    /// Its name in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Initial => "initial",
            Self::Step => "invariant",
            Self::Contract => "postcondition",
            Self::Precondition => "precondition",
            Self::Divisor => "divisor",
            Self::Index => "index",
            Self::Conflict => "conflict",
            Self::ChartSafety => "chart-safety",
            Self::StructuralLiveness => "structural-liveness",
            Self::Liveness => "liveness",
            Self::ErrorBound => "error-bound",
            Self::Representation => "representation",
            Self::Range => "range",
            Self::Portability => "portability",
            Self::LoopBound => "loop-bound",
        }
    }

    /// Whether it comes with an operation, and was not stated by anyone.
    pub fn is_implicit(self) -> bool {
        matches!(self, Self::Divisor | Self::Index | Self::Range | Self::Portability | Self::LoopBound)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One thing to prove.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Obligation {
    pub(crate) kind: Kind,
    pub(crate) statement: String,
    pub(crate) span: Span,
}

impl Obligation {
    pub(crate) fn new(kind: Kind, statement: impl Into<String>, span: Span) -> Self {
        Self { kind, statement: statement.into(), span }
    }

    /// What it is about.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// What should hold, in words or by the name of its clause.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// Its statement, with what tells it from the other obligations that have the same.
    pub fn name(&self) -> String {
        let aspect = match self.kind {
            Kind::Initial => "at power-on",
            Kind::Step => "after every scan",
            Kind::StructuralLiveness => "structural: guards set aside",
            Kind::Liveness => "with guards",
            Kind::Representation => "on doubles",
            _ => return self.statement.clone(),
        };
        format!("{} ({aspect})", self.statement)
    }

    /// Its place, if the part that raises it was given one.
    pub fn span(&self) -> Option<Span> {
        known(self.span)
    }
}
