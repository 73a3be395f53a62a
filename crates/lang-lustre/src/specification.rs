//! What a node says of itself, and what was found of that.

use certes_model_check::Verdict;
use certes_model_check::system::EngineKind;
use certes_syntax::Span;

use crate::Instants;

/// Something that must hold at every instant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specification {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) statement: String,
    pub(crate) span: Span,
}

/// Where a [`Specification`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `--%PROPERTY` or `check`.
    Property,
    /// `check reachable`, which is not supported.
    Reachability,
    /// A `guarantee`, or the `ensure` of a mode.
    Guarantee,
    /// An `assume` of a node that is called, which the caller must meet.
    Assumption,
    /// That the requirements of some mode are met.
    Modes,
    /// That a variable which is no input of the checked node stays within the bounds of its type.
    Subrange,
}

impl Kind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Property => "invariant",
            Self::Reachability => "reachability",
            Self::Guarantee => "guarantee",
            Self::Assumption => "assumption",
            Self::Modes => "modes",
            Self::Subrange => "subrange",
        }
    }
}

impl Specification {
    /// Where it comes from.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The name that it was given, or else its statement.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it says, and in which call.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// Where it stands.
    pub fn span(&self) -> Span {
        self.span
    }
}

/// A specification, and what was found of it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) specification: Specification,
    pub(crate) verdict: Option<Verdict<Instants>>,
    pub(crate) engine: EngineKind,
}

impl Finding {
    /// What was asked.
    pub fn specification(&self) -> &Specification {
        &self.specification
    }

    /// What was found, unless the specification is of a kind that is not supported.
    pub fn verdict(&self) -> Option<&Verdict<Instants>> {
        self.verdict.as_ref()
    }

    /// Whether it holds, vacuously or not.
    pub fn holds(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Holds(_)))
    }

    /// The engine that found it.
    pub fn engine(&self) -> EngineKind {
        self.engine
    }
}
