//! The proof rules for loops, one to a file.
//!
//! For `while G {B}` followed by `f`, they write `Φ(X) = ite(G, vc[B](X), f)`. "∀M" ranges over the variables
//! that the body modifies, while the others keep the values that they have on entry. "∀" ranges over all states.

mod ast;
mod induction;
mod omega;
mod ost;
mod past;
mod unroll;

use std::fmt::Debug;
use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::program::calculus::Fixpoint;
use crate::program::check::Scope;
use crate::transform::Site;
use crate::{BigRational, Calculus, Direction, Error, Expr, Procedure, Span, Stmt, Type};

const MAX_UNROLLING_DEPTH: u32 = 10_000;

/// How the value of a loop is bounded. Each side condition of a rule is an obligation of its own.
///
/// | rule | bounds a least fixed point | bounds a greatest one |
/// | --- | --- | --- |
/// | [`invariant`](Rule::invariant), [`k_induction`](Rule::k_induction) | from above | from below |
/// | [`unroll`](Rule::unroll), [`omega_invariant`](Rule::omega_invariant) | from below | from above |
/// | [`ast`](Rule::ast) | from below, for `wp` | |
/// | [`ost`](Rule::ost) | from below, for `wp` and `ert` | |
/// | [`past`](Rule::past) | from either side, for `ert` | |
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule {
    pub(crate) proof: Arc<dyn ProofRule>,
    pub(crate) terminator: Option<Expr>,
    pub(crate) span: Option<Span>,
}

/// Why a rule's value bounds that of its loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Argument {
    /// Park's lemma, in the direction of the procedure.
    Induction,
    /// Iteration from a terminator.
    Iteration,
    /// A theorem about these calculi, which take one fixed point, and plain bodies. Without a direction, it gives that of the procedure.
    Theorem(&'static [Calculus], Option<Direction>),
}

pub(crate) trait ProofRule: Debug + Send + Sync {
    /// What a sentence calls it.
    fn name(&self) -> &'static str;

    fn argument(&self) -> Argument;

    fn expressions(&self) -> Vec<&Expr>;

    /// Checks types, scopes and what the rule demands of the body.
    fn check(&self, scope: &Scope, body: &[Stmt]) -> Result<()>;

    /// States the side conditions, and gives the value of the loop.
    fn value(&self, site: &mut Site<'_, '_, '_>) -> Result<Expr>;

    /// Holds in each state at the head of the loop on which the proof depends.
    fn known_at_head(&self, _: Direction) -> Expr {
        true.into()
    }

    fn must_come_last(&self) -> bool {
        false
    }

    fn needs_finite_choice(&self) -> bool {
        false
    }
}

impl Rule {
    fn new(proof: impl ProofRule + 'static) -> Self {
        Self { proof: Arc::new(proof), terminator: None, span: None }
    }

    /// Starts [`Rule::unroll`] or [`Rule::omega_invariant`] from this expectation.
    ///
    /// The default is 0 for `wp` and `ert`, 1 for `wlp` and ∞ for `uwlp`. Without a calculus it is 0 for a lower
    /// bound and ∞ for an upper one, and the literals 0, 1 and ∞ select `wp`, `wlp` and `uwlp`. That any other
    /// terminator bounds the loop is a premise.
    pub fn with_terminator(self, terminator: impl Into<Expr>) -> Self {
        Self { terminator: Some(terminator.into()), ..self }
    }

    /// Gives it a place in your source.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        self.proof.expressions().into_iter().chain(&self.terminator).collect()
    }

    pub(crate) fn must_come_last(&self) -> bool {
        self.proof.must_come_last()
    }

    pub(crate) fn check(&self, scope: &Scope, body: &[Stmt]) -> Result<()> {
        if let Some(terminator) = &self.terminator {
            ensure!(
                self.proof.argument() == Argument::Iteration,
                "{} takes no terminator",
                self.proof.name()
            );
            scope.expr(terminator, &Type::EUReal, "the terminator")?;
        }
        self.proof.check(scope, body)
    }

    /// The fixed point that the loop denotes in this procedure.
    pub(crate) fn fixpoint(&self, procedure: &Procedure) -> Fixpoint {
        let selected = self.terminator.as_ref().and_then(Fixpoint::started_by);
        procedure.calculus.map(Calculus::fixpoint).or(selected).unwrap_or(match self.proof.argument() {
            Argument::Induction => Fixpoint::by_iteration(procedure.direction.dual()),
            Argument::Iteration => Fixpoint::by_iteration(procedure.direction),
            Argument::Theorem(calculi, _) => calculi[0].fixpoint(),
        })
    }
}

fn check_depth(depth: u32) -> Result<()> {
    if depth > MAX_UNROLLING_DEPTH {
        return Err(Error::limitation(format!(
            "{depth} iterations are more than the limit of {MAX_UNROLLING_DEPTH}"
        )));
    }
    Ok(())
}

fn constant<'a>(expr: &'a Expr, what: &str) -> Result<&'a BigRational> {
    expr.expect(&Type::UReal, what)?;
    expr.as_real().ok_or_else(|| Error::invalid(format!("{what} must be a literal")))
}
