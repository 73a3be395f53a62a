//! The stream of an expression.

use certes_model_check::system::{Expr, Op, Value};
use certes_syntax::{Span, with_stack};

use super::types::{Scalar, type_of};
use super::{Lowered, Lowering, Scope, Signal, Stream};
use crate::ast::{Form, Id, Name, NodeKind};
use crate::data::{Data, Shape};

impl<'a> Lowering<'a> {
    pub(super) fn stream(&mut self, id: Id, scope: &Scope<'a>) -> Lowered {
        let stream = with_stack(|| self.form(id, scope))?;
        self.weighed(stream, self.tree.span(id))
    }

    pub(super) fn streams(&mut self, ids: &[Id], scope: &Scope<'a>) -> Lowered<Vec<Stream>> {
        ids.iter().map(|&id| self.stream(id, scope)).collect()
    }

    pub(super) fn condition(&mut self, id: Id, scope: &Scope<'a>) -> Lowered<Expr> {
        match self.stream(id, scope)? {
            Data::Leaf(Signal { expr, ty: Scalar::Bool }) => Ok(expr),
            other => Err(self.mismatch("bool", &other, self.tree.span(id))),
        }
    }

    pub(super) fn integer(&mut self, id: Id, scope: &Scope<'a>) -> Lowered<Expr> {
        match self.stream(id, scope)? {
            Data::Leaf(Signal { expr, ty: Scalar::Int(..) }) => Ok(expr),
            other => Err(self.mismatch("int", &other, self.tree.span(id))),
        }
    }

    fn form(&mut self, id: Id, scope: &Scope<'a>) -> Lowered {
        let span = self.tree.span(id);
        Ok(match self.tree.form(id) {
            Form::Literal(value) => {
                let ty = match value {
                    Value::Bool(_) => Scalar::Bool,
                    Value::Int(_) => Scalar::INT,
                    _ => Scalar::Real,
                };
                Data::Leaf(Signal { expr: self.literal(value.clone(), span)?, ty })
            }
            Form::Name(name) => self.name(name, scope, span)?,
            &Form::Unary(operator, operand) => {
                let operand = self.stream(operand, scope)?;
                Data::Leaf(self.unary(operator, &operand, span)?)
            }
            &Form::Binary(operator, left, right) => {
                let sides = [self.stream(left, scope)?, self.stream(right, scope)?];
                Data::Leaf(self.binary(operator, sides.each_ref(), scope, span)?)
            }
            &Form::If(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], scope, span)?
            }
            Form::Pre(operand, label) => self.previous(*operand, label, scope, span)?,
            &Form::Arrow(first, later) => {
                let clock = self.clock_of(scope, span)?;
                let branches = [self.stream(first, scope)?, self.stream(later, scope)?];
                self.chosen(self.clocks[clock].first, branches.each_ref(), scope, span)?
            }
            Form::List(parts) => Data::list(self.streams(parts, scope)?),
            Form::Tuple(parts) => {
                Data::Group(Shape::Tuple, Data::list(self.streams(parts, scope)?).into_streams())
            }
            Form::Array(parts) => self.array(parts, scope, span)?,
            &Form::Repeat(element, size) => {
                let element = self.stream(element, scope)?;
                self.repeated(element, size, scope)?
            }
            Form::Record(name, fields) => self.record(name, fields, scope, span)?,
            Form::Field(whole, field) => {
                let whole = self.stream(*whole, scope)?;
                let (position, _, mut parts) = self.field(whole, &field.text, field.span)?;
                parts.swap_remove(position)
            }
            &Form::Index(whole, index) => self.element(whole, index, scope, span)?,
            Form::WithField(whole, field, value) => {
                let whole = self.stream(*whole, scope)?;
                let (position, shape, parts) = self.field(whole, &field.text, field.span)?;
                self.with_part((position, shape, parts), *value, scope)?
            }
            &Form::WithIndex(whole, index, value) => self.with_element(whole, index, value, scope)?,
            &Form::Sampled(value, clock) => {
                let value = self.stream(value, scope)?;
                let ticks = self.condition(clock, scope)?;
                self.required(ticks, &value, "this is read at an instant at which it has no value", span)?
            }
            Form::Call(call) => {
                let results = 0..self.callee(call, scope)?.outputs.len();
                if !scope.is_sketch {
                    self.instance(call, scope, span)?;
                }
                Data::list(
                    results
                        .map(|result| self.result(call, result, scope, span))
                        .collect::<Lowered<Vec<_>>>()?,
                )
            }
        })
    }

    /// The clock that a `pre` or an arrow runs on.
    pub(super) fn clock_of(&self, scope: &Scope<'a>, span: Span) -> Lowered<usize> {
        match scope.instance.map(|instance| &self.instances[instance]) {
            Some(instance) if instance.node.kind != NodeKind::Function || scope.is_atom => Ok(instance.clock),
            Some(_) => {
                Err(self.error(span, "a function has no memory, so it cannot use `pre`, `->` or a node"))
            }
            None => Err(self.error(span, "a constant cannot use `pre`, `->` or a node")),
        }
    }

    fn conditional(
        &mut self,
        test: Id,
        [then, otherwise]: [Id; 2],
        scope: &Scope<'a>,
        span: Span,
    ) -> Lowered {
        let condition = self.condition(test, scope)?;
        // For some elements of an array, the branch that is not taken may reach beyond the array's ends.
        if let Some(instance) = scope.instance
            && self.tree.compares_an_index(test, &scope.indices, self.instances[instance].node)
            && let Some(Value::Bool(holds)) = self.system.terms().value_of(condition)
        {
            return self.stream(if holds { then } else { otherwise }, scope);
        }
        let branches = [self.stream(then, scope)?, self.stream(otherwise, scope)?];
        self.chosen(condition, branches.each_ref(), scope, span)
    }

    fn array(&mut self, parts: &[Id], scope: &Scope<'a>, span: Span) -> Lowered {
        let elements = self.streams(parts, scope)?;
        let first =
            elements.first().ok_or_else(|| self.error(span, "an array needs at least one element"))?;
        let ty = first.map(&mut |signal| signal.ty.plain());
        let typed =
            elements.iter().zip(parts).map(|(element, &id)| self.typed(element, &ty, self.tree.span(id)));
        Ok(Data::Group(Shape::Array, typed.collect::<Lowered<_>>()?))
    }

    fn record(&mut self, name: &'a Name, given: &[(Name, Id)], scope: &Scope<'a>, span: Span) -> Lowered {
        let Data::Group(Shape::Record(fields), types) = self.named_type(name)? else {
            return Err(self.error(name.span, format!("`{}` is not a record type", name.text)));
        };
        let mut parts = Vec::new();
        for (field, ty) in fields.iter().zip(&types) {
            let found = given.iter().find(|(name, _)| name.text == *field);
            let &(_, id) =
                found.ok_or_else(|| self.error(span, format!("the field `{field}` has no value")))?;
            let value = self.stream(id, scope)?;
            parts.push(self.typed(&value, &ty.map(&mut |ty| ty.plain()), self.tree.span(id))?);
        }
        if given.len() > fields.len() {
            return Err(
                self.error(span, format!("`{}` has only the fields {}", name.text, fields.join(", ")))
            );
        }
        Ok(Data::Group(Shape::Record(fields), parts))
    }

    /// A field's position, and the record taken apart.
    fn field(&self, whole: Stream, name: &str, span: Span) -> Lowered<(usize, Shape, Vec<Stream>)> {
        match whole {
            Data::Group(shape, parts) if let Some(position) = shape.field(name) => {
                Ok((position, shape, parts))
            }
            other => {
                Err(self.error(span, format!("{} has no field `{name}`", self.describe(&type_of(&other)))))
            }
        }
    }

    fn with_part(
        &mut self,
        (position, shape, mut parts): (usize, Shape, Vec<Stream>),
        value: Id,
        scope: &Scope<'a>,
    ) -> Lowered {
        let new = self.stream(value, scope)?;
        let ty = parts[position].map(&mut |signal| signal.ty.plain());
        parts[position] = self.typed(&new, &ty, self.tree.span(value))?;
        Ok(Data::Group(shape, parts))
    }

    fn known_position(&mut self, index: Expr, length: usize) -> Option<usize> {
        let Value::Int(position) = self.system.terms().value_of(index)? else { return None };
        usize::try_from(position).ok().filter(|&position| position < length)
    }

    fn tuple_position(&mut self, index: Id, length: usize, scope: &Scope<'a>) -> Lowered<usize> {
        let value = self.integer(index, &Scope { is_sketch: false, ..scope.clone() })?;
        let position = self.known_position(value, length);
        position
            .ok_or_else(|| self.error(self.tree.span(index), format!("expected a constant below {length}")))
    }

    fn is_at(&mut self, index: Expr, position: usize, span: Span) -> Lowered<Expr> {
        let position = self.system.terms().integer(position as i64);
        self.apply(Op::Eq, index, position, span)
    }

    fn element(&mut self, whole: Id, index: Id, scope: &Scope<'a>, span: Span) -> Lowered {
        let mut parts = match self.stream(whole, scope)? {
            Data::Group(Shape::Array, parts) => parts,
            Data::Group(Shape::Tuple, mut parts) => {
                return Ok(parts.swap_remove(self.tuple_position(index, parts.len(), scope)?));
            }
            other => return Err(self.mismatch("an array or a tuple", &other, self.tree.span(whole))),
        };
        let index = self.integer(index, scope)?;
        if let Some(position) = self.known_position(index, parts.len()) {
            return Ok(parts.swap_remove(position));
        }
        let mut element = parts[0].clone();
        for (position, part) in parts.iter().enumerate().skip(1) {
            let is_here = self.is_at(index, position, span)?;
            element = self.chosen(is_here, [part, &element], scope, span)?;
        }
        let positions = Scalar::Int(Some(0), Some(parts.len() as i64 - 1));
        let is_inside = self.is_in_bounds(Signal { expr: index, ty: positions }, span)?;
        self.required(is_inside, &element, "the index lies outside the array", span)
    }

    fn with_element(&mut self, whole: Id, index: Id, value: Id, scope: &Scope<'a>) -> Lowered {
        let span = self.tree.span(index);
        match (self.stream(whole, scope)?, self.tree.form(index)) {
            (record @ Data::Group(Shape::Record(_), _), Form::Name(field)) => {
                let taken_apart = self.field(record, field, span)?;
                self.with_part(taken_apart, value, scope)
            }
            (Data::Group(Shape::Tuple, parts), _) => {
                let position = self.tuple_position(index, parts.len(), scope)?;
                self.with_part((position, Shape::Tuple, parts), value, scope)
            }
            (Data::Group(Shape::Array, mut parts), _) => {
                let index = self.integer(index, scope)?;
                let new = self.stream(value, scope)?;
                for (position, part) in parts.iter_mut().enumerate() {
                    let is_here = self.is_at(index, position, span)?;
                    *part = self.chosen(is_here, [&new, part], scope, self.tree.span(value))?;
                }
                Ok(Data::Group(Shape::Array, parts))
            }
            (other, _) => Err(self.mismatch("an array, a tuple or a record", &other, self.tree.span(whole))),
        }
    }
}
