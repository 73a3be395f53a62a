//! Which bound is claimed, and of which semantics.

use std::fmt;

use crate::{Expr, Op, Quantifier, Value};

/// Whether a procedure bounds an expected value from below or from above. It also picks a statement or its dual.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// As in a HeyVL `proc`, `assert` or `havoc`.
    Lower,
    /// As in a HeyVL `coproc`, `coassert` or `cohavoc`.
    Upper,
}

impl Direction {
    pub(crate) fn pick<T>(self, lower: T, upper: T) -> T {
        if self == Self::Lower { lower } else { upper }
    }

    pub(crate) fn dual(self) -> Self {
        self.pick(Self::Upper, Self::Lower)
    }

    /// The one of two expectations for which a bound is harder to prove.
    pub(crate) fn worse(self, a: &Expr, b: &Expr) -> Expr {
        Expr::apply(self.pick(Op::Min, Op::Max), [a.clone(), b.clone()])
    }

    /// The expectation for which every bound holds.
    pub(crate) fn best(self) -> Expr {
        self.pick(Expr::infinity(), 0.into())
    }

    /// Where an expectation is not so weak a bound that it holds of anything.
    pub(crate) fn is_nontrivial(self, bound: &Expr) -> Expr {
        self.pick(bound.gt(0), bound.lt(Expr::infinity()))
    }

    pub(crate) fn worst_of<'a>(self, all: impl IntoIterator<Item = &'a Expr>) -> Expr {
        all.into_iter().cloned().reduce(|a, b| self.worse(&a, &b)).unwrap_or_else(|| self.best())
    }

    /// The quantifier that takes the worst over all values.
    pub(crate) fn quantifier(self) -> Quantifier {
        self.pick(Quantifier::Inf, Quantifier::Sup)
    }
}

/// The semantics of loops and recursion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Calculus {
    /// Weakest pre-expectations: the least fixed point, so a run that never ends counts 0.
    Wp,
    /// Weakest liberal pre-expectations: the greatest fixed point up to 1, so a run that never ends counts 1.
    Wlp,
    /// Unbounded `Wlp`: the greatest fixed point, which is ∞ if any path never ends.
    Uwlp,
    /// Expected runtimes: the least fixed point, with the cost of every `tick`.
    Ert,
}

impl Calculus {
    pub(crate) fn fixpoint(self) -> Fixpoint {
        match self {
            Self::Wp | Self::Ert => Fixpoint::Least,
            Self::Wlp => Fixpoint::GreatestUpToOne,
            Self::Uwlp => Fixpoint::Greatest,
        }
    }
}

impl fmt::Display for Calculus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fixpoint {
    Least,
    GreatestUpToOne,
    Greatest,
}

impl Fixpoint {
    /// The fixed point that iteration from this literal approaches.
    pub(crate) fn started_by(terminator: &Expr) -> Option<Self> {
        let starts_it = |fixpoint: &Self| fixpoint.terminator().as_literal() == terminator.as_literal();
        [Self::Least, Self::GreatestUpToOne, Self::Greatest].into_iter().find(starts_it)
    }

    /// Where iteration starts.
    pub(crate) fn terminator(self) -> Expr {
        match self {
            Self::Least => 0.into(),
            Self::GreatestUpToOne => 1.into(),
            Self::Greatest => Expr::infinity(),
        }
    }

    /// The bounds on it that iteration gives. Induction gives the others.
    pub(crate) fn iterated(self) -> Direction {
        if self == Self::Least { Direction::Lower } else { Direction::Upper }
    }

    /// The unbounded fixed point on which iteration gives such bounds.
    pub(crate) fn by_iteration(direction: Direction) -> Self {
        direction.pick(Self::Least, Self::Greatest)
    }

    pub(crate) fn ceiling(self) -> Value {
        if self == Self::GreatestUpToOne { 1.into() } else { Value::Infinity }
    }

    pub(crate) fn adjective(self) -> &'static str {
        self.iterated().pick("least", "greatest")
    }
}
