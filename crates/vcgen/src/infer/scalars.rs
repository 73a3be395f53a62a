//! Terms in linear arithmetic alone, in which engines for Horn clauses are at home.
//!
//! Anything else becomes a new variable, which allows more. The lengths of sequences are followed through their writes.

use certes_smt_bridge::{Op, Sort, Term, View};
use rustc_hash::FxHashMap;

use crate::deeper;
use crate::error::Result;

pub(super) struct Scalars {
    /// What the facts define each variable of a datatype to be.
    definitions: FxHashMap<Term, Term>,
    done: FxHashMap<Term, Term>,
}

fn is_scalar(term: &Term) -> bool {
    matches!(term.sort(), Sort::Bool | Sort::Int | Sort::Real)
}

fn is_linear(op: &Op, operands: &[Term]) -> bool {
    match op {
        Op::Mul => operands.iter().filter(|factor| factor.as_literal().is_none()).count() <= 1,
        Op::Div | Op::IntDiv | Op::Mod => operands[1].as_literal().is_some(),
        _ => true,
    }
}

impl Scalars {
    pub(super) fn new(facts: &[Term]) -> Self {
        let mut definitions = FxHashMap::default();
        let mut seen = rustc_hash::FxHashSet::default();
        for fact in facts {
            // Only a variable's first mention defines it, so no definition is circular.
            if let View::Apply(Op::Eq, [var, value]) = fact.view()
                && !is_scalar(var)
            {
                seen.extend(value.vars());
                if var.is_var() && seen.insert(var.clone()) {
                    definitions.insert(var.clone(), value.clone());
                }
            }
        }
        Self { definitions, done: FxHashMap::default() }
    }

    pub(super) fn term(&mut self, term: &Term) -> Result<Term> {
        if let Some(known) = self.done.get(term) {
            return Ok(known.clone());
        }
        let simplified = deeper(|| self.simplified(term))?;
        let result = simplified
            .unwrap_or_else(|| Term::var(&format!("opaque.{}", self.done.len()), term.sort().clone()));
        self.done.insert(term.clone(), result.clone());
        Ok(result)
    }

    fn simplified(&mut self, term: &Term) -> Result<Option<Term>> {
        Ok(Some(match term.view() {
            View::Literal(_) | View::Call(_, []) => term.clone(),
            View::Apply(op @ Op::Field(..), [whole]) => {
                let of = |whole: &Term| Term::apply(op.clone(), [whole.clone()]);
                match (self.definitions.get(whole), whole.view()) {
                    (Some(value), _) => self.term(&of(value)?)?,
                    (_, View::Apply(Op::Ite, [test, then, otherwise])) => {
                        self.term(&test.ite(&of(then)?, &of(otherwise)?)?)?
                    }
                    _ => return Ok(None),
                }
            }
            View::Apply(op, operands) if operands.iter().all(is_scalar) && is_linear(op, operands) => {
                Term::apply(
                    op.clone(),
                    operands.iter().map(|operand| self.term(operand)).collect::<Result<Vec<_>>>()?,
                )?
            }
            _ => return Ok(None),
        }))
    }
}
