//! 0 and 1 as truth values, and truth values as numbers, as Cadence SMV and NuSMV before 2.5 have them.

use certes_model_check::system::{Choice, Expr, Op, Type};
use certes_syntax::Span;

use super::{Lowered, Lowering, Meaning};
use crate::ast::Form;

impl Lowering<'_> {
    /// A truth value in place of an integer that can only be 0 or 1. Anything else stays as it is.
    pub(super) fn truth(&mut self, value: Expr, span: Span) -> Lowered<Expr> {
        let is_integer = self.build(span, |terms| terms.type_of(value))? == Type::Int;
        if !is_integer || self.truths(&value.into(), span)?.is_none() {
            return Ok(value);
        }
        self.build(span, |terms| {
            let one = terms.integer(1);
            terms.binary(Op::Eq, value, one, span)
        })
    }

    fn truths(&mut self, set: &Choice, span: Span) -> Lowered<Option<Choice>> {
        let found = self.build(span, |terms| terms.as_truths(set))?;
        self.names.has_numbers_as_truths |= found.is_some();
        Ok(found)
    }

    /// The type of a value, or of a set's members.
    pub(super) fn type_of(&mut self, meaning: &Meaning) -> Option<Type> {
        match meaning {
            Meaning::One(value) => self.terms().type_of(*value).ok(),
            Meaning::Set(set) => self.terms().type_of_members(set).ok(),
            Meaning::Array(..) => None,
        }
    }

    /// 0 or 1 in place of a truth value. Anything else stays as it is.
    pub(super) fn number(&mut self, value: Expr, span: Span) -> Lowered<Expr> {
        if self.build(span, |terms| terms.type_of(value))? != Type::Bool {
            return Ok(value);
        }
        self.names.has_numbers_as_truths = true;
        self.build(span, |terms| terms.cast(value, Type::Int))
    }

    /// A value or a set, as one that goes with the type `other`.
    pub(super) fn beside(&mut self, meaning: Meaning, other: Option<Type>, span: Span) -> Lowered<Meaning> {
        Ok(match (self.type_of(&meaning), other, meaning) {
            (Some(Type::Int), Some(Type::Bool), Meaning::One(value)) => {
                Meaning::One(self.truth(value, span)?)
            }
            (Some(Type::Int), Some(Type::Bool), Meaning::Set(set)) => {
                Meaning::Set(self.truths(&set, span)?.unwrap_or(set))
            }
            (Some(Type::Bool), Some(Type::Int), Meaning::One(value)) => {
                Meaning::One(self.number(value, span)?)
            }
            (Some(Type::Bool), Some(Type::Int), Meaning::Set(set)) => {
                self.names.has_numbers_as_truths = true;
                Meaning::Set(self.build(span, |terms| terms.as_integers(&set))?)
            }
            (.., meaning) => meaning,
        })
    }

    /// Where truth values and integers are mixed, all become truth values if they can, and else integers.
    pub(super) fn make_alike(&mut self, all: &mut [&mut Meaning], span: Span) -> Lowered<()> {
        for ty in [Type::Bool, Type::Int] {
            let types = Vec::from_iter(all.iter().map(|each| self.type_of(each)));
            if types.contains(&Some(Type::Bool)) && types.contains(&Some(Type::Int)) {
                for each in all.iter_mut() {
                    **each = self.beside(each.clone(), Some(ty), span)?;
                }
            }
        }
        Ok(())
    }

    /// The versions that had numbers as truth values let `mod` bind more loosely than `+`.
    pub(super) fn refuse_ambiguous_remainders(&self) -> Lowered<()> {
        let nodes = &self.tree.nodes;
        let sums = nodes.iter().filter(|node| matches!(node.form, Form::Binary(Op::Add | Op::Sub)));
        let is_bare_remainder =
            |&id: &usize| nodes[id].form == Form::Binary(Op::Rem) && !nodes[id].is_bracketed;
        match sums.filter(|_| self.names.has_numbers_as_truths).find(|sum| sum.operands.iter().any(is_bare_remainder)) {
            Some(sum) => Err(self
                .places
                .error(sum.span, "this model has 0 and 1 as truth values, and versions of SMV with those group `mod` in another way")
                .with_help("add parentheses: NuSMV before 2.5 reads `a + b mod c` as `(a + b) mod c`")),
            None => Ok(()),
        }
    }
}
