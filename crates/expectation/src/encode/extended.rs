//! Numbers that may be infinite, as a truth value and a number. A datatype is slower in solvers.

use certes_smt_bridge::{Op, Sort, SortError, Term, Value};
use num_traits::Zero;

use crate::BigRational;

type Result<T> = std::result::Result<T, SortError>;

#[derive(Clone)]
pub(super) struct Extended {
    pub(super) is_infinite: Term,
    /// The value where it is finite. Elsewhere it means nothing.
    pub(super) finite: Term,
}

pub(super) fn zero(sort: &Sort) -> Term {
    if *sort == Sort::Int { Term::int(0) } else { Term::real(BigRational::zero()) }
}

fn is_zero(term: &Term) -> bool {
    term.as_literal().and_then(Value::as_real).is_some_and(Zero::is_zero)
}

/// The difference of finite numbers, which stops at 0.
pub(super) fn monus(a: &Term, b: &Term) -> Result<Term> {
    b.le(a)?.ite(&a.minus(b)?, &zero(a.sort()))
}

impl Extended {
    /// ∞ where the condition holds, and 0 elsewhere.
    pub(super) fn embed(condition: Term) -> Self {
        Self { is_infinite: condition, finite: zero(&Sort::Real) }
    }

    /// From a term of sort Int or Real.
    pub(super) fn from_finite(number: &Term) -> Result<Self> {
        let finite = if *number.sort() == Sort::Int {
            Term::apply(Op::ToReal, [number.clone()])?
        } else {
            number.clone()
        };
        Ok(Self { is_infinite: Term::bool(false), finite })
    }

    /// The same number with 0 as the meaningless part, so that equal numbers have equal terms.
    pub(super) fn normalised(self) -> Result<Self> {
        Ok(Self { finite: self.is_infinite.ite(&zero(&Sort::Real), &self.finite)?, ..self })
    }

    pub(super) fn at_most(&self, other: &Self) -> Result<Term> {
        let finite = if is_zero(&self.finite) { Term::bool(true) } else { self.finite.le(&other.finite)? };
        other.is_infinite.or(&self.is_infinite.not()?.and(&finite)?)
    }

    pub(super) fn equals(&self, other: &Self) -> Result<Term> {
        self.is_infinite
            .equals(&other.is_infinite)?
            .and(&self.is_infinite.or(&self.finite.equals(&other.finite)?)?)
    }

    pub(super) fn ite(condition: &Term, a: &Self, b: &Self) -> Result<Self> {
        let finite = match (a.is_infinite.as_bool(), b.is_infinite.as_bool()) {
            (Some(true), _) => b.finite.clone(),
            (_, Some(true)) => a.finite.clone(),
            _ => condition.ite(&a.finite, &b.finite)?,
        };
        Ok(Self { is_infinite: condition.ite(&a.is_infinite, &b.is_infinite)?, finite })
    }

    pub(super) fn min(&self, other: &Self) -> Result<Self> {
        let (a, b) = (&self.finite, &other.finite);
        let lesser = if is_zero(a) || is_zero(b) { zero(&Sort::Real) } else { a.le(b)?.ite(a, b)? };
        let finite = self.is_infinite.ite(b, &other.is_infinite.ite(a, &lesser)?)?;
        Ok(Self { is_infinite: self.is_infinite.and(&other.is_infinite)?, finite })
    }

    pub(super) fn max(&self, other: &Self) -> Result<Self> {
        let finite = match (&self.finite, &other.finite) {
            (nothing, only) | (only, nothing) if is_zero(nothing) => only.clone(),
            (a, b) => a.le(b)?.ite(b, a)?,
        };
        Ok(Self { is_infinite: self.is_infinite.or(&other.is_infinite)?, finite })
    }

    pub(super) fn times(&self, other: &Self) -> Result<Self> {
        let spreads = |a: &Self, b: &Self| {
            a.is_infinite.and(&b.is_infinite.or(&b.finite.equals(&zero(&Sort::Real))?.not()?)?)
        };
        Ok(Self {
            is_infinite: spreads(self, other)?.or(&spreads(other, self)?)?,
            finite: self.finite.times(&other.finite)?,
        })
    }

    pub(super) fn monus(&self, other: &Self) -> Result<Self> {
        let finite = other.is_infinite.ite(&zero(&Sort::Real), &monus(&self.finite, &other.finite)?)?;
        Ok(Self { is_infinite: self.is_infinite.and(&other.is_infinite.not()?)?, finite })
    }
}
