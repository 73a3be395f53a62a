//! The members of `@enum object`s and of their elements.

use certes_syntax::Span;
use certes_vcgen::{BigInt, Expr};

use super::arguments::Site;
use super::subtypes::{construct, sharing};
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{ClassKind, Name};
use crate::catalog::element_text;
use crate::notation::{NONE, SOME};
use crate::types::Ty;

/// The value that goes with the first test that holds, or else the default.
fn first_of(cases: Vec<(Expr, Expr)>, default: Expr) -> Expr {
    cases.into_iter().rfold(default, |rest, (test, value)| test.ite(value, rest))
}

fn ordinals() -> impl Iterator<Item = Expr> {
    (0..).map(Expr::from)
}

impl<'a> Lowerer<'_, 'a> {
    /// The element of an enum that has this name, if one does.
    pub(super) fn element(&self, name: Name<'a>) -> Result<Option<Typed>> {
        let Some(text) = self.catalog.enum_of(name.text) else { return Ok(None) };
        let ty = self.construct(Name { text, ..name }, &[])?;
        Ok(Some(self.value(construct(&ty, name.text, []), ty)))
    }

    /// `ordinal` or `name` of a value that is one of these elements.
    pub(super) fn element_member(
        &self,
        value: &Typed,
        elements: &[Name<'a>],
        member: &str,
        span: Span,
    ) -> Result<Option<Typed>> {
        let (mut results, ty): (Vec<_>, _) = match member {
            "ordinal" => (ordinals().take(elements.len()).collect(), Ty::Z),
            "name" => {
                let names =
                    elements.iter().map(|element| Ok(self.string(element_text(element.text), span)?.expr));
                (names.collect::<Result<_>>()?, self.catalog.string())
            }
            _ => return Ok(None),
        };
        let Some(last) = results.pop() else { return Ok(None) };
        let chosen = sharing(&value.expr, &value.ty, |value| {
            Ok(first_of(elements.iter().map(|element| value.is(element.text)).zip(results).collect(), last))
        })?;
        Ok(Some(self.value(chosen, ty)))
    }

    /// A member of an enum's object that is no element. `None` if `object` is no enum.
    pub(super) fn enum_member(
        &mut self,
        object: Name<'a>,
        member: Name<'a>,
        site: Site<'_, 'a>,
    ) -> Result<Option<Typed>> {
        let Some(class) = self.catalog.class(&format!("{}.Type", object.text)) else { return Ok(None) };
        let ClassKind::Enum(names) = &class.kind else { return Ok(None) };
        let ty = self.construct(class.name, &[])?;
        let elements = names.iter().map(|name| construct(&ty, name.text, []));
        Ok(Some(match (member.text, site.arguments) {
            ("numOfElements", []) => self.value(BigInt::from(names.len()), Ty::Z),
            ("elements", arguments) => {
                let all =
                    self.value(Expr::seq(ty.lowered(), elements), Ty::sequence(false, Ty::Z, ty.clone()));
                if arguments.is_empty() { all } else { self.apply_value(all, arguments, site.span)? }
            }
            ("byOrdinal", [ordinal]) if let Some(option) = self.library_option(&ty, site.span)? => {
                let ordinal = self.typed(&ordinal.value, &Ty::Z)?.expr;
                let found = sharing(&ordinal, &Ty::Z, |ordinal| {
                    let tests = ordinals().map(|each| ordinal.equals(each));
                    let values = elements.map(|element| construct(&option, SOME, [element]));
                    Ok(first_of(tests.zip(values).collect(), construct(&option, NONE, [])))
                })?;
                self.value(found, option)
            }
            (text, _) if text.starts_with(char::is_uppercase) => {
                return self.error(member.span, format!("`{}` has no element `{text}`", object.text));
            }
            (text, _) => return self.unsupported(member.span, format!("`{}.{text}`", object.text)),
        }))
    }
}
