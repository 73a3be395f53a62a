//! Types with their names and sizes resolved, and what it takes for a value to have one.

use certes_model_check::system::{Domain, Expr, Op, Type as Sort, Value};
use certes_syntax::{Diagnostic, Span, with_stack};

use super::{Lowered, Lowering, Scope, Signal, Stream};
use crate::ast::{Id, Name, Type};
use crate::data::{Data, Shape};

/// Values are walked by recursion.
const DEEPEST_VALUE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Bool,
    /// With the bounds that it is declared to have.
    Int(Option<i64>, Option<i64>),
    Real,
    Enumeration(usize),
}

impl Scalar {
    pub(super) const INT: Self = Self::Int(None, None);

    /// The type without its bounds.
    pub(super) fn plain(self) -> Self {
        if let Self::Int(..) = self { Self::INT } else { self }
    }
}

pub(super) fn type_of(stream: &Stream) -> Data<Scalar> {
    stream.map(&mut |signal| signal.ty)
}

impl<'a> Lowering<'a> {
    pub(super) fn resolve(&mut self, ty: &'a Type, scope: &Scope<'a>) -> Lowered<Data<Scalar>> {
        Ok(match ty {
            Type::Bool => Data::Leaf(Scalar::Bool),
            Type::Int => Data::Leaf(Scalar::INT),
            Type::Real => Data::Leaf(Scalar::Real),
            &Type::Enumeration(position) => Data::Leaf(Scalar::Enumeration(position)),
            &Type::Subrange([low, high], span) => {
                let low = low.map(|bound| self.known_integer(bound, scope)).transpose()?;
                let high = high.map(|bound| self.known_integer(bound, scope)).transpose()?;
                if low.zip(high).is_some_and(|(low, high)| low > high) {
                    return Err(self.error(span, "this subrange is empty"));
                }
                Data::Leaf(Scalar::Int(low, high))
            }
            Type::Record(fields) => {
                let parts = fields.iter().map(|(_, ty)| self.resolve(ty, scope)).collect::<Lowered<_>>()?;
                Data::Group(Shape::Record(fields.iter().map(|(name, _)| name.text.clone()).collect()), parts)
            }
            Type::Tuple(parts) => Data::Group(
                Shape::Tuple,
                parts.iter().map(|ty| self.resolve(ty, scope)).collect::<Lowered<_>>()?,
            ),
            Type::Array(element, size) => {
                let element = self.resolve(element, scope)?;
                self.repeated(element, *size, scope)?
            }
            Type::Named(name) => self.named_type(name)?,
        })
    }

    pub(super) fn named_type(&mut self, name: &'a Name) -> Lowered<Data<Scalar>> {
        let Some((_, ty)) = self.tree.types.get(&name.text) else {
            let unknown = self.error(name.span, format!("unknown type `{}`", name.text));
            return Err(unknown.suggest(&name.text, self.tree.types.keys()));
        };
        if self.resolving.contains(&&*name.text) {
            return Err(self.error(name.span, format!("the type `{}` is defined by itself", name.text)));
        }
        self.resolving.push(&name.text);
        let resolved = with_stack(|| self.resolve(ty, &Scope::default()));
        self.resolving.pop();
        self.weighed(resolved?, name.span)
    }

    /// Counts the parts of a value or a type as work.
    pub(super) fn weighed<T>(&mut self, data: Data<T>, span: Span) -> Lowered<Data<T>> {
        let (size, depth) = data.measure();
        if depth > DEEPEST_VALUE {
            return Err(self.error(span, format!("its type passes the limit of {DEEPEST_VALUE} levels")));
        }
        self.spend(size, span).map(|()| data)
    }

    pub(super) fn repeated<T: Clone>(
        &mut self,
        element: Data<T>,
        size: Id,
        scope: &Scope<'a>,
    ) -> Lowered<Data<T>> {
        let span = self.tree.span(size);
        let length = usize::try_from(self.known_integer(size, scope)?).ok().filter(|&length| length > 0);
        let length = length.ok_or_else(|| self.error(span, "an array needs at least one element"))?;
        // An element of an array may become a variable, which costs more than an expression.
        self.spend(length.saturating_mul(element.measure().0).saturating_mul(16), span)?;
        Ok(Data::Group(Shape::Array, vec![element; length]))
    }

    fn known_integer(&mut self, id: Id, scope: &Scope<'a>) -> Lowered<i64> {
        let span = self.tree.span(id);
        let signal = self.integer(id, &Scope { is_sketch: false, ..scope.clone() })?;
        match self.system.terms().value_of(signal) {
            Some(Value::Int(value)) => {
                i64::try_from(value).map_err(|_| self.error(span, "this passes the limit of 2^63"))
            }
            _ => Err(Diagnostic::unsupported("sizes and bounds with no known value are not supported")
                .at(self.source, span)
                .with_help("give a free constant its value with --const")),
        }
    }

    pub(super) fn describe(&self, ty: &Data<Scalar>) -> String {
        let listed =
            |parts: &[Data<Scalar>]| Vec::from_iter(parts.iter().map(|part| self.describe(part))).join(", ");
        match ty {
            Data::Leaf(Scalar::Bool) => "bool".to_owned(),
            Data::Leaf(Scalar::Int(..)) => "int".to_owned(),
            Data::Leaf(Scalar::Real) => "real".to_owned(),
            Data::Leaf(Scalar::Enumeration(position)) => {
                format!("enum {{{}}}", self.tree.enumerations[*position].join(", "))
            }
            Data::Group(Shape::List, parts) => format!("({})", listed(parts)),
            Data::Group(Shape::Tuple, parts) => format!("[{}]", listed(parts)),
            Data::Group(Shape::Array, parts) => format!("{}^{}", listed(&parts[..1]), parts.len()),
            Data::Group(Shape::Record(fields), _) => format!("struct {{{}}}", fields.join("; ")),
        }
    }

    pub(super) fn mismatch(&self, expected: &str, found: &Stream, span: Span) -> Diagnostic {
        self.error(span, format!("expected {expected}, but this is {}", self.describe(&type_of(found))))
    }

    /// The value with this type, whose bounds it is not yet known to keep.
    pub(super) fn typed(&self, value: &Stream, ty: &Data<Scalar>, span: Span) -> Lowered {
        let retyped = value.zip(ty).and_then(|pairs| {
            let mut retype = |&(signal, &ty): &(&Signal, &Scalar)| match signal.ty.plain() == ty.plain() {
                true => Ok(Signal { expr: signal.expr, ty }),
                false => Err(()),
            };
            pairs.try_map(&mut retype).ok()
        });
        retyped.ok_or_else(|| self.mismatch(&self.describe(ty), value, span))
    }

    pub(super) fn domain(&self, ty: Scalar) -> Domain {
        match ty {
            Scalar::Bool => Domain::All(Sort::Bool),
            Scalar::Int(Some(low), Some(high)) => Domain::Range(low, high),
            Scalar::Int(..) => Domain::All(Sort::Int),
            Scalar::Real => Domain::All(Sort::Real),
            Scalar::Enumeration(position) => Domain::Enumeration(
                self.tree.enumerations[position].iter().map(|member| (&**member).into()).collect(),
            ),
        }
    }

    /// Some value of the type.
    pub(super) fn sample(&mut self, ty: Scalar, span: Span) -> Lowered<Signal> {
        let value = match ty {
            Scalar::Bool => false.into(),
            Scalar::Int(low, high) => 0.clamp(low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX)).into(),
            Scalar::Real => Value::Real(Default::default()),
            Scalar::Enumeration(position) => (&*self.tree.enumerations[position][0]).into(),
        };
        Ok(Signal { expr: self.literal(value, span)?, ty })
    }

    /// That a signal lies within the bounds of its type.
    pub(super) fn is_in_bounds(&mut self, signal: Signal, span: Span) -> Lowered<Expr> {
        let mut inside = self.system.terms().boolean(true);
        let Scalar::Int(low, high) = signal.ty else { return Ok(inside) };
        for (operator, bound) in [(Op::Ge, low), (Op::Le, high)] {
            if let Some(bound) = bound {
                let bound = self.system.terms().integer(bound);
                let is_met = self.apply(operator, signal.expr, bound, span)?;
                inside = self.apply(Op::And, inside, is_met, span)?;
            }
        }
        Ok(inside)
    }
}
