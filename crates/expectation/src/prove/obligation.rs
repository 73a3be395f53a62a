use std::fmt;

use crate::Span;

/// What an [`Obligation`] or a [`Premise`] is about. It displays in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A procedure's `pre` bounds the expected value of its `post`.
    Bound,
    /// An invariant is inductive.
    Induction,
    /// The first member of an ω-invariant bounds one iteration.
    OmegaBase,
    /// Each further member bounds one more.
    OmegaStep,
    /// What follows a loop is at least what its rule promises.
    Continuation,
    /// The invariant of a termination proof is kept.
    AstInvariant,
    /// Its variant does not rise on average.
    AstVariant,
    /// Its variant falls often enough.
    AstProgress,
    /// Its probability of progress is positive.
    AstProbabilityPositive,
    /// That probability is at most 1.
    AstProbabilityRange,
    /// That probability does not rise with the variant.
    AstProbabilityAntitone,
    /// Its decrease is positive.
    AstDecreasePositive,
    /// Its decrease does not rise with the variant.
    AstDecreaseAntitone,
    /// A ranking falls on average.
    PastDecrease,
    /// It is at most its threshold outside the loop.
    PastExit,
    /// It is at least its threshold inside the loop.
    PastRunning,
    /// A ranking or a bound on iterations is finite.
    Finite,
    /// The invariant of optional stopping does not fall on average.
    OstSubinvariant,
    /// It is finite, before an iteration and after it.
    OstFiniteStep,
    /// It is at most the outcome outside the loop.
    OstExit,
    /// Its expected change is bounded.
    OstChange,
    /// The expected number of iterations is bounded.
    OstIterations,
    /// The probability of a coin is at most 1.
    Probability,
    /// An expectation of `wlp` is at most 1.
    OneBounded,
    /// No divisor is zero.
    Divisor,
    /// A terminator other than the default bounds its loop.
    Terminator,
    /// A choice in a termination proof is finite.
    FiniteChoice,
    /// A recursive function ends, or its definition has a constant solution.
    Termination,
    /// A callee that names no calculus keeps its contract under that of its caller.
    Calculus,
    /// An axiom is true.
    Axiom,
    /// A procedure that has no body, or was not verified, keeps its contract.
    Contract,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        format!("{self:?}").char_indices().try_for_each(|(position, letter)| {
            let dash = if position > 0 && letter.is_ascii_uppercase() { "-" } else { "" };
            write!(f, "{dash}{}", letter.to_ascii_lowercase())
        })
    }
}

/// Something that a proof needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Obligation {
    owner: String,
    kind: Kind,
    statement: String,
    span: Option<Span>,
}

impl Obligation {
    pub(crate) fn new(owner: &str, kind: Kind, statement: String, span: Option<Span>) -> Self {
        Self { owner: owner.to_owned(), kind, statement, span }
    }

    /// The name of the procedure, function or axiom that it belongs to.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// What it is about.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// What must hold, as a clause such as "the invariant `x` is inductive".
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// The statement, after its owner.
    pub fn name(&self) -> String {
        format!("{}: {}", self.owner, self.statement)
    }

    /// The place of its procedure, rule or statement.
    pub fn span(&self) -> Option<Span> {
        self.span
    }
}

/// An obligation that proofs take on trust. It displays as its statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Premise {
    pub(super) obligation: Obligation,
    pub(super) doubt: Option<String>,
}

impl Premise {
    /// What is assumed.
    pub fn obligation(&self) -> &Obligation {
        &self.obligation
    }

    /// Where it is written.
    pub fn span(&self) -> Option<Span> {
        self.obligation.span()
    }

    /// Why it is not proved, if it is in a [`Reason`](crate::Reason). A proof's own are axioms and contracts, which
    /// are meant to be assumed.
    pub fn doubt(&self) -> Option<&str> {
        self.doubt.as_deref()
    }
}

impl fmt::Display for Premise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.obligation.statement())
    }
}
