//! Whether the emitted condition lies below or above the true expected value.
//!
//! Every statement but negation is monotone, so a procedure approximates in a direction if all its parts do.

use std::fmt;

use crate::error::Result;
use crate::program::effects::statements;
use crate::program::stmt::{Action, Loop};
use crate::rules::Argument;
use crate::{Choice, Direction, Procedure, Program, Span, Stmt};

/// How the value that is computed for a procedure's body relates to its true expected value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    /// They are equal.
    Exact,
    /// It is no greater, so it can prove a lower bound and refute an upper one.
    Under,
    /// It is no less, so it can prove an upper bound and refute a lower one.
    Over,
    /// It proves and refutes nothing.
    Unknown,
}

/// A statement that keeps a valid condition from proving its procedure's bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsoundness {
    reason: String,
    span: Option<Span>,
}

impl Unsoundness {
    /// The place of the statement, or of its rule.
    pub fn span(&self) -> Option<Span> {
        self.span
    }
}

impl fmt::Display for Unsoundness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl Program {
    /// How the condition that is emitted for a procedure approximates.
    pub fn approximation(&self, procedure: &str) -> Result<Approximation> {
        let procedure = self.procedure(procedure)?;
        Ok(match [Direction::Lower, Direction::Upper].map(|bound| obstacle(procedure, bound).is_none()) {
            [true, true] => Approximation::Exact,
            [true, false] => Approximation::Under,
            [false, true] => Approximation::Over,
            [false, false] => Approximation::Unknown,
        })
    }
}

/// The first reason why the value computed for the body may not be such a bound on its true value.
pub(crate) fn obstacle(procedure: &Procedure, bound: Direction) -> Option<Unsoundness> {
    statements(procedure.statements()).find_map(|statement| {
        let (reason, span) = match &statement.action {
            Action::While(looped) => {
                (rule_obstacle(procedure, looped, bound)?, looped.rule.span.or(statement.span))
            }
            Action::Negate(_) => {
                ("negation is not monotone, so it bounds nothing".to_owned(), statement.span)
            }
            Action::Call(call) if bound != procedure.direction => {
                (format!("the contract of `{}` bounds it from one side only", call.callee), statement.span)
            }
            Action::Call(_) | Action::Declare(..) | Action::Assign(..) | Action::Sample(..) => return None,
            Action::Havoc(..) | Action::Assert(..) | Action::Assume(..) | Action::Compare(..) => return None,
            Action::Validate(_) | Action::Tick(_) | Action::Weigh(_) => return None,
            Action::Block(_) | Action::If(..) | Action::Choose(..) => return None,
        };
        Some(Unsoundness { reason, span })
    })
}

fn rule_obstacle(procedure: &Procedure, looped: &Loop, bound: Direction) -> Option<String> {
    let (name, fixpoint) = (looped.rule.proof.name(), looped.rule.fixpoint(procedure));
    let is_sound = match looped.rule.proof.argument() {
        // The inequality that is checked follows the procedure, whichever fixed point is meant.
        Argument::Induction => bound == procedure.direction && bound != fixpoint.iterated(),
        Argument::Iteration => bound == fixpoint.iterated(),
        Argument::Theorem(calculi, gives) => {
            if let Some(other) = procedure.calculus.filter(|other| !calculi.contains(other)) {
                return Some(format!("{name} is a rule of {}, not of {other}", calculi[0]));
            }
            if let Some(what) = statements(&looped.body).find_map(beyond_theorems) {
                return Some(format!("{name} does not cover {what} in the loop"));
            }
            bound == gives.unwrap_or(procedure.direction)
        }
    };
    let meaning = procedure.calculus.map(|calculus| format!("{calculus}, which is ")).unwrap_or_default();
    let side = bound.pick("lower", "upper");
    (!is_sound)
        .then(|| format!("{name} gives no {side} bound on {meaning}a {} fixed point", fixpoint.adjective()))
}

/// The theorems are about Markov decision processes with costs, whose values must be computed exactly.
fn beyond_theorems(statement: &Stmt) -> Option<&'static str> {
    match &statement.action {
        Action::Assert(_, e) | Action::Assume(_, e) => {
            e.as_condition().is_none().then_some("an assertion or assumption that is not Boolean")
        }
        Action::Compare(..) | Action::Validate(_) | Action::Negate(_) => Some("a comparison of expectations"),
        Action::Weigh(_) | Action::Choose(Choice::Additive, _) => Some("a weight that is no probability"),
        Action::Call(_) => Some("a call"),
        Action::While(_) => Some("another loop"),
        Action::Declare(..)
        | Action::Assign(..)
        | Action::Sample(..)
        | Action::Havoc(..)
        | Action::Tick(_) => None,
        Action::Block(_) | Action::If(..) | Action::Choose(Choice::Demonic | Choice::Angelic, _) => None,
    }
}
