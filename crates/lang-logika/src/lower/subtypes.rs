//! Classes and the traits that they extend. Each has a type of its own in vcgen, so a value is rebuilt as it passes
//! from one to another.

use certes_syntax::Span;
use certes_vcgen::{Expr, Op, Var};

use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::Class;
use crate::catalog::variant_field;
use crate::types::{Data, Family, Ty, tuple_field};

/// An expression that uses a value any number of times, and evaluates it once.
pub(super) fn sharing(value: &Expr, ty: &Ty, using: impl FnOnce(&Expr) -> Result<Expr>) -> Result<Expr> {
    if value.as_var().is_some() {
        return using(value);
    }
    let var = Var::new("value", ty.lowered());
    Ok(Expr::let_in(&var, value, using(&var.expr())?))
}

pub(super) fn construct(ty: &Ty, variant: &str, fields: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::apply(Op::Construct(ty.lowered(), variant.to_owned()), fields)
}

/// The fields of a value that is of this class.
pub(super) fn fields_as(value: &Expr, data: &Data, class: &Class<'_>) -> Vec<Expr> {
    let read = |field: &str| match data.family {
        Family::Trait => value.field(&variant_field(class.name.text, field)),
        _ => value.field(field),
    };
    class.fields.iter().map(|field| read(field.parameter.name.text)).collect()
}

impl<'a> Lowerer<'_, 'a> {
    fn is_subtype(&self, ty: &Ty, of: &Ty) -> bool {
        match (ty, of) {
            _ if ty == of => true,
            (Ty::Data(own), Ty::Data(other)) => {
                own.arguments == other.arguments && self.catalog.extends(&own.class, &other.class)
            }
            (Ty::Tuple(own), Ty::Tuple(others)) => {
                own.len() == others.len() && own.iter().zip(&**others).all(|(ty, of)| self.is_subtype(ty, of))
            }
            _ => false,
        }
    }

    /// The nearest type that holds the values of both, which is the expected one if that does.
    pub(super) fn join(&self, one: &Ty, other: &Ty, expected: Option<&Ty>, span: Span) -> Result<Option<Ty>> {
        let holds_both = |ty: &&Ty| self.is_subtype(one, ty) && self.is_subtype(other, ty);
        if let Some(ty) = expected.into_iter().chain([one, other]).find(holds_both) {
            return Ok(Some(ty.clone()));
        }
        match (one, other) {
            (Ty::Data(own), Ty::Data(other)) if own.arguments == other.arguments => {
                let common =
                    self.catalog.lineage(&own.class).filter(|name| self.catalog.extends(&other.class, name));
                let nearest = common.max_by_key(|name| self.catalog.lineage(name).count());
                nearest.map(|name| self.catalog.relative(own, name, span)).transpose()
            }
            (Ty::Tuple(own), Ty::Tuple(others)) if own.len() == others.len() => {
                let parts = own.iter().zip(&**others).map(|(one, other)| self.join(one, other, None, span));
                Ok(parts.collect::<Result<Option<Vec<_>>>>()?.map(|parts| Ty::Tuple(parts.into())))
            }
            _ => Ok(None),
        }
    }

    /// The value as one of this type, which must hold all of its own.
    pub(super) fn conform(&self, value: Typed, ty: &Ty, span: Span) -> Result<Typed> {
        match &value.ty {
            found if found == ty => Ok(value),
            found if self.is_subtype(found, ty) => {
                let expr = self.convert(&value.expr, found, ty, span)?.at(span);
                Ok(Typed { expr, ty: ty.clone(), ..value })
            }
            Ty::Never if matches!(ty, Ty::Bool | Ty::Unit) => Ok(Typed { ty: ty.clone(), ..value }),
            Ty::Never => self.unsupported(span, "an operand that never has a value"),
            found => self.error(span, format!("expected {ty}, found {found}")),
        }
    }

    /// A value that is of both types, as one of the second.
    pub(super) fn convert(&self, value: &Expr, from: &Ty, to: &Ty, span: Span) -> Result<Expr> {
        match (from, to, value.as_operation()) {
            _ if from == to => Ok(value.clone()),
            (Ty::Data(_), Ty::Data(data), Some((Op::Construct(_, class), fields)))
                if self.catalog.extends(class, &data.class) =>
            {
                Ok(construct(to, class, fields.iter().cloned()))
            }
            (Ty::Data(data), Ty::Data(_), _) => sharing(value, from, |value| {
                let rebuilt =
                    |class: &Class<'a>| construct(to, class.name.text, fields_as(value, data, class));
                let classes = self.classes_of_both(from, to, span)?;
                let (last, others) = (classes[classes.len() - 1], &classes[..classes.len() - 1]);
                Ok(others
                    .iter()
                    .rfold(rebuilt(last), |rest, class| value.is(class.name.text).ite(rebuilt(class), rest)))
            }),
            (Ty::Tuple(own), Ty::Tuple(wanted), _) => sharing(value, from, |value| {
                let parts = own.iter().zip(&**wanted).enumerate();
                let parts = parts
                    .map(|(at, (from, to))| self.convert(&value.field(&tuple_field(at)), from, to, span));
                Ok(construct(to, "", parts.collect::<Result<Vec<_>>>()?))
            }),
            _ => self.error(span, format!("a value of type {from} cannot be of type {to}")),
        }
    }

    /// The classes that have values of both types. It is an error if there is none.
    fn classes_of_both(&self, one: &Ty, other: &Ty, span: Span) -> Result<Vec<&Class<'a>>> {
        let mut classes = Vec::new();
        if let (Ty::Data(own), Ty::Data(other)) = (one, other) {
            classes = self.catalog.leaves(&own.class);
            classes.retain(|class| {
                own.arguments == other.arguments && self.catalog.extends(class.name.text, &other.class)
            });
        }
        if classes.is_empty() {
            return self.error(span, format!("a value of type {one} cannot be of type {other}"));
        }
        Ok(classes)
    }

    /// The test that a value is of a type, unless every value is.
    pub(super) fn instance_test(
        &self,
        value: &Expr,
        ty: &Ty,
        wanted: &Ty,
        span: Span,
    ) -> Result<Option<Expr>> {
        if self.is_subtype(ty, wanted) {
            return Ok(None);
        }
        let tests =
            self.classes_of_both(ty, wanted, span)?.into_iter().map(|class| value.is(class.name.text));
        Ok(tests.reduce(|either, or| either.or(or)))
    }

    /// `==` or `!=` on values of types that have values in common. With `is_structural` it is `≡`, which no class
    /// can redefine.
    pub(super) fn compare(&self, op: Op, sides: [Typed; 2], is_structural: bool, span: Span) -> Result<Expr> {
        let [left, right] = sides;
        let ty = self.join(&left.ty, &right.ty, None, span)?.unwrap_or_else(|| left.ty.clone());
        if matches!(ty, Ty::Function(_)) {
            return self.unsupported(span, "comparing functions");
        }
        if ty.has_own_equality() && !is_structural {
            return self.unsupported(span, format!("`==` on {ty}, which does not compare every field,"));
        }
        let conform = |side: Typed| {
            let span = side.expr.span().unwrap_or(span);
            self.conform(side, &ty, span).map(|side| side.expr)
        };
        Ok(Expr::apply(op, [conform(left)?, conform(right)?]))
    }
}
