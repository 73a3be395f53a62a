//! What a pattern tests of a value, and what it binds.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{BigInt, Expr, Op};

use super::Lowerer;
use super::Typed;
use super::items::conjunction;
use super::members::{checking, exhaustive};
use super::subtypes::{fields_as, sharing};
use crate::Result;
use crate::ast::{Name, Node, Pattern, PatternForm};
use crate::types::{Sequence, Ty, tuple_field};

#[derive(Default)]
pub(super) struct Matched<'a> {
    /// Each may be evaluated only if those before it hold.
    tests: Vec<Expr>,
    pub(super) bound: Vec<(Name<'a>, Expr, Ty)>,
    /// The fields that it reaches which have the type of the value that holds them.
    pub(super) smaller: Vec<Expr>,
}

impl Matched<'_> {
    /// `None` if every value matches.
    pub(super) fn test(&self) -> Option<Expr> {
        conjunction(self.tests.clone())
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn pattern(&mut self, pattern: &Pattern<'a>, value: &Expr, ty: &Ty) -> Result<Matched<'a>> {
        let mut matched = Matched::default();
        self.add_pattern(pattern, value, ty, &mut matched).map(|()| matched)
    }

    fn add_pattern(
        &mut self,
        pattern: &Pattern<'a>,
        value: &Expr,
        ty: &Ty,
        matched: &mut Matched<'a>,
    ) -> Result<()> {
        let span = pattern.span;
        let mut narrowed = ty.clone();
        let mut parts = Vec::new();
        match (&pattern.form, ty) {
            (PatternForm::Any, _) => {}
            (PatternForm::Rest, _) => return self.error(span, "`_*` can only end the pattern of a sequence"),
            (PatternForm::Typed(_), Ty::Parameter(_)) => {
                return self.unsupported(span, format!("testing the type of a value of {ty}"));
            }
            (PatternForm::Typed(written), _) => {
                narrowed = match ty {
                    // The type arguments of a class may be left out.
                    Ty::Data(data)
                        if written.arguments.is_empty()
                            && self.catalog.extends(written.name.text, &data.class) =>
                    {
                        self.catalog.relative(data, written.name.text, span)?
                    }
                    _ => self.value_type(written)?,
                };
                matched.tests.extend(self.instance_test(value, ty, &narrowed, span)?);
            }
            (PatternForm::Value(constant), _) => {
                let constant = self.specifying(|this| this.operand(constant, Some(ty)))?;
                matched.tests.push(self.compare(
                    Op::Eq,
                    [self.value(value, ty.clone()), constant],
                    false,
                    span,
                )?);
            }
            (PatternForm::Tuple(_), Ty::Tuple(types)) => {
                parts.extend(
                    types.iter().enumerate().map(|(at, ty)| (value.field(&tuple_field(at)), ty.clone())),
                );
            }
            (PatternForm::Constructor(name, _), Ty::Data(data))
                if let Some(class) = self.catalog.constructor(name.text) =>
            {
                narrowed = self.catalog.relative(data, name.text, span)?;
                if class.has_own_equality {
                    return self.unsupported(
                        span,
                        format!("taking apart {narrowed}, which hides some of its fields,"),
                    );
                }
                matched.tests.extend(self.instance_test(value, ty, &narrowed, span)?);
                let types = self.catalog.fields(name.text, &data.arguments)?.into_iter().map(|(_, ty)| ty);
                parts.extend(fields_as(value, data, class).into_iter().zip(types));
            }
            (PatternForm::Constructor(name, items), Ty::Sequence(sequence))
                if is_named(sequence, name.text) =>
            {
                let has_rest = items.last().is_some_and(|last| matches!(last.form, PatternForm::Rest));
                let count = items.len() - usize::from(has_rest);
                let comparison = if has_rest { Op::Ge } else { Op::Eq };
                matched.tests.push(Expr::apply(comparison, [value.length(), BigInt::from(count).into()]));
                parts.extend(
                    (0..count).map(|at| (value.get(BigInt::from(at)).at(span), sequence.element.clone())),
                );
            }
            (PatternForm::Constructor(name, _), _) if self.catalog.constructor(name.text).is_none() => {
                return self.unsupported(name.span, format!("the pattern `{}` for {ty}", name.text));
            }
            _ => return self.error(span, format!("this pattern cannot match a value of type {ty}")),
        }
        if ty.as_sequence().is_none() && parts.len() != pattern.parts().len() {
            return self
                .error(span, format!("{narrowed} has {} parts, not {}", parts.len(), pattern.parts().len()));
        }
        matched.smaller.extend(parts.iter().filter(|(_, own)| own == ty).map(|(part, _)| part.clone()));
        if let Some(name) = pattern.name {
            matched.bound.push((name, self.convert(value, ty, &narrowed, span)?, narrowed));
        }
        let mut inner = pattern.parts().iter().zip(parts);
        inner.try_for_each(|(pattern, (value, ty))| {
            with_stack(|| self.add_pattern(pattern, &value, &ty, matched))
        })
    }

    /// The value of a declaration with a pattern, which it must match.
    pub(super) fn matching(
        &mut self,
        whole: &Node<'a>,
        pattern: &Pattern<'a>,
        expected: Option<&Ty>,
    ) -> Result<Typed> {
        let Typed { expr, ty, .. } = self.operand(whole, expected)?;
        if ty.holds_mutable() {
            return self.unsupported(pattern.span, format!("taking the mutable {ty} apart in a declaration"));
        }
        if self.pattern(pattern, &expr, &ty)?.test().is_none() {
            return Ok(self.value(expr, ty));
        }
        let checked = sharing(&expr, &ty, |value| {
            let test = self.pattern(pattern, value, &ty)?.test().unwrap_or(true.into());
            Ok(checking(exhaustive(test, pattern.span), value.clone()))
        })?;
        Ok(self.value(checked, ty))
    }

    /// What a pattern binds to a name, in a value that matches it.
    pub(super) fn part(
        &mut self,
        whole: &Node<'a>,
        pattern: &Pattern<'a>,
        name: &str,
        span: Span,
    ) -> Result<Typed> {
        let whole = self.operand(whole, None)?;
        let mut bound = self.pattern(pattern, &whole.expr, &whole.ty)?.bound.into_iter();
        match bound.find(|(own, ..)| own.text == name) {
            Some((_, part, ty)) => Ok(self.value(part, ty)),
            None => self.error(span, format!("the pattern does not bind `{name}`")),
        }
    }
}

fn is_named(sequence: &Sequence, name: &str) -> bool {
    let names: &[&str] = if sequence.mutable { &["MSZ", "MS", "ZS"] } else { &["ISZ", "IS"] };
    sequence.index == Ty::Z && names.contains(&name)
}
