//! Terms and sorts for engines that build their own queries.

use certes_smt_bridge::{Sort, Term};

use super::Encoder;
use super::types::well_typed;
use crate::error::ensure;
use crate::{Error, Expr, Program, Type, Var};

/// An expression as a term, for engines that build their own queries. See [`Program::translate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// The expression's value wherever evaluating it does not fail.
    pub term: Term,
    /// What must be asserted beside the term to give its symbols their meaning. That includes the
    /// definitions of recursive functions, whose termination is not checked here, and no axioms.
    pub background: Vec<Term>,
}

impl Program {
    /// An expression over this program's functions as a term, given terms for its variables.
    /// `old(e)` is read as `e`.
    pub fn translate(
        &self,
        expr: &Expr,
        term_of: impl Fn(&Var) -> Option<Term>,
    ) -> Result<Translation, Error> {
        let mut encoder = Encoder::new(self, 0..0);
        let term = encoder.term(expr, &|var, _| term_of(var))?;
        while let Some(application) = encoder.applications.pop() {
            encoder.axiomatise(application.function)?;
        }
        Ok(Translation { term, background: encoder.background.into_iter().map(|fact| fact.term).collect() })
    }
}

impl Type {
    /// What a term of [`Type::sort`] must satisfy to be a value of the type, such as its range.
    pub fn constraint(&self, term: &Term) -> Result<Term, Error> {
        let sort: Sort = self.sort()?;
        ensure!(*term.sort() == sort, "a term of sort {} cannot be a value of {self}", term.sort());
        well_typed(self, term)
    }
}
