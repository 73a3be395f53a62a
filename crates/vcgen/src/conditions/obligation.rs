use std::fmt;
use std::sync::Arc;

use certes_smt_bridge::Query;

use super::ledger::{Goal, Ledger};
use super::sequent::View;
use crate::{Sequent, Span};

/// How many characters of an expression a name quotes.
const MAX_QUOTED_LENGTH: usize = 100;

/// What an obligation is for. It displays as a word such as `invariant-entry`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An assertion holds.
    Assertion,
    /// A call meets a precondition.
    Precondition,
    /// A procedure meets a postcondition.
    Postcondition,
    /// A clause of an invariant holds when the loop is entered.
    InvariantEntry,
    /// A clause of an invariant holds again at the end of the body.
    InvariantPreserved,
    /// An iteration or a recursive call lowers the measure.
    Termination,
    /// A variable that is written is listed as modified. It arises only where that is not so.
    Modifies,
    /// A divisor is not zero.
    Divisor,
    /// A sequence has an index, or a map a key.
    Index,
    /// A result fits its ranged type, or a length is not negative.
    Range,
    /// A value is of the variant that has a field.
    Variant,
    /// A step of a written proof follows from what it cites.
    Inference,
    /// Some case of a match applies.
    Match,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Assertion => "assertion",
            Self::Precondition => "precondition",
            Self::Postcondition => "postcondition",
            Self::InvariantEntry => "invariant-entry",
            Self::InvariantPreserved => "invariant-preserved",
            Self::Termination => "termination",
            Self::Modifies => "modifies",
            Self::Divisor => "divisor",
            Self::Index => "index",
            Self::Range => "range",
            Self::Variant => "variant",
            Self::Inference => "inference",
            Self::Match => "match",
        })
    }
}

/// A place that the facts may or may not let execution reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// Where a loop's invariants and its guard hold.
    LoopBody,
    /// Where a loop's invariants hold and its guard does not.
    LoopExit,
    /// The first branch of an `if`.
    Then,
    /// The second branch of an `if`.
    Else,
    /// Just after an assumption, or after a call whose contract is taken on trust.
    Assumption,
    /// Just after a procedure's or function's preconditions.
    Preconditions,
    /// Anywhere that the axioms hold.
    Axioms,
    /// Anywhere that the definitions hold of functions which are not shown to terminate.
    Definitions,
    /// Just after a call of a procedure that may not return.
    Return,
}

impl Place {
    /// Whether it is about what functions mean, and not about a path.
    pub(crate) fn is_theory(self) -> bool {
        matches!(self, Self::Axioms | Self::Definitions)
    }

    pub(crate) fn is_branch(self) -> bool {
        matches!(self, Self::Then | Self::Else)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LoopBody => "the loop's guard",
            Self::LoopExit => "the negation of the loop's guard",
            Self::Then => "the condition",
            Self::Else => "the negation of the condition",
            Self::Assumption => "the assumption",
            Self::Preconditions => "the precondition",
            Self::Axioms => "the conjunction of the axioms",
            Self::Definitions => "the definition of a function that is called here",
            Self::Return => "the contract of the call",
        })
    }
}

/// The statement or contract in which an expression is evaluated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    pub(crate) address: usize,
    /// For a loop's invariants and measure, which are evaluated at two places: the kind of that place.
    pub(crate) moment: Option<Kind>,
}

impl Context {
    pub(crate) fn of<T>(part: &T) -> Self {
        Self { address: crate::program::address(part), moment: None }
    }

    pub(crate) fn during(self, moment: Kind) -> Self {
        Self { moment: Some(moment), ..self }
    }
}

/// Identifies a check, alike for the generator and the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) kind: Kind,
    pub(crate) context: Context,
    /// The address of the call or operation, or 0.
    pub(crate) expr: usize,
    /// The address of the clause, or 0.
    pub(crate) clause: usize,
}

/// One thing to prove. Clones are cheap.
#[derive(Clone)]
pub struct Obligation {
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) position: usize,
}

impl Obligation {
    pub(crate) fn new(ledger: &Arc<Ledger>, position: usize) -> Self {
        Self { ledger: ledger.clone(), position }
    }

    pub(crate) fn goal(&self) -> &Goal {
        &self.ledger.goals[self.position]
    }

    /// What it is for.
    pub fn kind(&self) -> Kind {
        self.goal().site.kind
    }

    /// The place to blame: the clause of an invariant or postcondition, and otherwise the assertion,
    /// call, write or operation.
    pub fn span(&self) -> Option<Span> {
        self.goal().span
    }

    /// The name of the procedure or function that it arises in.
    pub fn owner(&self) -> &str {
        self.ledger.name()
    }

    /// The label of its [`Clause`](crate::Clause), if that has one.
    pub fn label(&self) -> Option<&str> {
        self.goal().label.as_deref()
    }

    /// Its owner and what it says, in words. It mentions no place, so it outlasts edits elsewhere.
    pub fn name(&self) -> String {
        format!("{}: {}", self.owner(), self.statement())
    }

    /// What it says, in words.
    pub fn statement(&self) -> String {
        let mut text = self.ledger.program.show(&self.goal().subject);
        if let Some((end, _)) = text.char_indices().nth(MAX_QUOTED_LENGTH) {
            text.replace_range(end.., "…");
        }
        let says = match self.kind() {
            Kind::Assertion => format!("the assertion `{text}` holds"),
            Kind::Precondition => format!("the call meets the precondition `{text}`"),
            Kind::Postcondition => format!("the postcondition `{text}` holds"),
            Kind::InvariantEntry => format!("the invariant `{text}` holds on entry"),
            Kind::InvariantPreserved => format!("the invariant `{text}` holds at the end of the body"),
            Kind::Termination => format!("the measure `{text}` decreases"),
            Kind::Modifies => format!("`{text}` is listed as modified"),
            Kind::Divisor => format!("the divisor of `{text}` is not zero"),
            Kind::Index => format!("the index of `{text}` exists"),
            Kind::Range => format!("`{text}` is within range"),
            Kind::Variant => format!("the field of `{text}` exists"),
            Kind::Match => format!("the match is exhaustive, so `{text}` holds at its last case"),
            Kind::Inference if let Some(label) = self.label() => return label.to_owned(),
            Kind::Inference => format!("`{text}` follows from the steps that it cites"),
        };
        let moment = match self.goal().site.context.moment.filter(|&moment| moment != self.kind()) {
            Some(Kind::InvariantEntry) => " on entry",
            Some(Kind::InvariantPreserved) if self.kind() != Kind::Termination => " at the end of the body",
            _ => "",
        };
        let label = self.label().map(|label| format!(" ({label})")).unwrap_or_default();
        format!("{says}{moment}{label}")
    }

    /// Whether a loop's invariant is among its facts, so that a stronger one might prove it.
    pub fn depends_on_a_loop(&self) -> bool {
        self.goal().question.head.is_some() && self.kind() != Kind::Modifies
    }

    /// The facts that may be used, and the goal.
    pub fn sequent(&self) -> Sequent {
        View::new(&self.ledger, &self.goal().question.point).sequent(&self.goal().condition, |_| true)
    }

    /// A query that is unsatisfiable only if the obligation holds. Recursive functions are unfolded
    /// to a small depth in it, so [`Conditions::prove`](crate::Conditions::prove) can prove more.
    pub fn query(&self) -> Query {
        self.goal().question.query.clone().with_name(&self.name())
    }
}

impl fmt::Debug for Obligation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Obligation").field(&self.name()).finish()
    }
}
