//! Arrays as values: their elements, their equality, and nuXmv's `READ`, `WRITE` and `CONSTARRAY`.

use std::sync::Arc;

use certes_model_check::system::{Expr, Op, Type};
use certes_syntax::{Span, with_stack};
use num_bigint::BigInt;

use super::names::Scope;
use super::{Lowered, Lowering, Meaning};
use crate::ast::{Form, Id};

pub(super) const FUNCTIONS: [&str; 3] = ["READ", "WRITE", "CONSTARRAY"];

impl Lowering<'_> {
    pub(super) fn literal(&mut self, elements: &[Id], scope: Scope) -> Lowered<Meaning> {
        let elements =
            elements.iter().map(|&each| self.meaning(each, scope)).collect::<Lowered<Arc<[_]>>>()?;
        let (mut pending, mut types) = (elements.to_vec(), Vec::new());
        while let Some(element) = pending.pop() {
            match &element {
                // Each row has been looked at whole, so its first element stands for it.
                Meaning::Array(_, inner) => pending.extend(inner.first().cloned()),
                _ => types.extend(self.type_of(&element)),
            }
        }
        let is_mixed = |other: &Type| *other != types[0] && other.join(types[0]) == Some(Type::IntOrSymbol);
        self.names.has_mixed_arrays |= types.iter().any(is_mixed);
        Ok(Meaning::Array(0, elements))
    }

    pub(super) fn indexed(&mut self, id: Id, scope: Scope) -> Lowered<Meaning> {
        let node = &self.tree.nodes[id];
        // `VAR c[0] : boolean` declares a name with an index, and no array.
        match self.full_name(id, scope)?.and_then(|name| self.names.table.get_index_of(&name)) {
            Some(entry) => self.entry(entry, node.span),
            None => self.element(node.operands[0], node.operands[1], scope, node.span),
        }
    }

    fn array(&mut self, id: Id, scope: Scope) -> Lowered<(i64, Arc<[Meaning]>)> {
        let Meaning::Array(low, items) = self.meaning(id, scope)? else {
            let error = self.places.error(self.tree.span(id), "this is not an array");
            return Err(error.with_help("a word's bits are written `w[3:3]`"));
        };
        Ok((low, items))
    }

    fn element(&mut self, array: Id, index: Id, scope: Scope, span: Span) -> Lowered<Meaning> {
        let ((low, items), index) = (self.array(array, scope)?, self.index(index, scope)?);
        let cases = match self.integer_value(index) {
            Some(index) => match usize::try_from(index - low).ok().and_then(|position| items.get(position)) {
                Some(item) => return Ok(item.clone()),
                None => vec![(self.terms().boolean(false), items[0].clone())],
            },
            None => self.cases_of(index, low, &items, span)?,
        };
        self.select(cases, &outside(low, &items), span)
    }

    /// Each element, with the condition that an index picks it.
    fn cases_of(
        &mut self,
        index: Expr,
        low: i64,
        items: &[Meaning],
        span: Span,
    ) -> Lowered<Vec<(Expr, Meaning)>> {
        let case = |(offset, item): (usize, &Meaning)| {
            let position = self.terms().integer(low + offset as i64);
            Ok((self.binary(Op::Eq, index, position, span)?, item.clone()))
        };
        items.iter().enumerate().map(case).collect()
    }

    /// An index as an integer. It is kept, because resolving a name asks for it again.
    fn index(&mut self, id: Id, scope: Scope) -> Lowered<Expr> {
        if let Some(&known) = self.names.indices.get(&(id, scope)) {
            return Ok(known);
        }
        let (value, span) = (self.single(id, scope)?, self.tree.span(id));
        let value = self.number(value, span)?;
        let index = match self.build(span, |terms| terms.type_of(value))? {
            Type::Int | Type::Word { .. } => self.build(span, |terms| terms.cast(value, Type::Int))?,
            found => {
                return Err(self
                    .places
                    .error(span, format!("an index is an integer or a word, but this is {found}")));
            }
        };
        self.names.indices.insert((id, scope), index);
        Ok(index)
    }

    pub(super) fn constant_index(&mut self, id: Id, scope: Scope) -> Lowered<Option<BigInt>> {
        self.index(id, scope).map(|index| self.integer_value(index))
    }

    /// One of the [`FUNCTIONS`].
    pub(super) fn on_array(
        &mut self,
        function: &str,
        arguments: &[Id],
        scope: Scope,
        span: Span,
    ) -> Lowered<Meaning> {
        match (function, arguments) {
            ("READ", &[array, index]) => self.element(array, index, scope, span),
            ("WRITE", &[array, index, value]) => self.written(array, index, value, scope, span),
            ("CONSTARRAY", &[shape, value]) => {
                let node = &self.tree.nodes[shape];
                let (low, length) = match (&node.form, &node.operands[..]) {
                    (Form::Call(name), &[array]) if name == "typeof" => {
                        self.array(array, scope).map(|(low, items)| (low, items.len()))?
                    }
                    (Form::WordIndices, _) => (0, self.dimensions(&[shape], scope)?.1),
                    _ => {
                        return Err(self
                            .places
                            .error(node.span, "expected `typeof(…)` or the type of an array"));
                    }
                };
                self.spend(length, span)?;
                Ok(Meaning::Array(low, vec![self.meaning(value, scope)?; length].into()))
            }
            _ => {
                let wanted = if function == "WRITE" { 3 } else { 2 };
                Err(self.places.error(span, format!("`{function}` takes {wanted} arguments")))
            }
        }
    }

    fn written(&mut self, array: Id, index: Id, value: Id, scope: Scope, span: Span) -> Lowered<Meaning> {
        let ((low, items), index) = (self.array(array, scope)?, self.index(index, scope)?);
        let (first, last) = (self.terms().integer(low), self.terms().integer(low + (items.len() as i64 - 1)));
        let (from_first, to_last) =
            (self.binary(Op::Ge, index, first, span)?, self.binary(Op::Le, index, last, span)?);
        let is_inside = self.binary(Op::And, from_first, to_last, span)?;
        let index = self.build(span, |terms| terms.require(is_inside, index, &outside(low, &items), span))?;
        let value = self.meaning(value, scope)?;
        let cases = self.cases_of(index, low, &items, span)?;
        let updated =
            cases.into_iter().map(|(is_it, old)| self.first_of(vec![(is_it, value.clone())], old, span));
        Ok(Meaning::Array(low, updated.collect::<Lowered<_>>()?))
    }

    /// Whether two values are equal, or two arrays are in each element.
    pub(super) fn equal(&mut self, left: &Meaning, right: &Meaning, span: Span) -> Lowered<Expr> {
        match (left, right) {
            (&Meaning::One(left), &Meaning::One(right)) => self.operate(Op::Eq, left, right, span),
            (Meaning::Array(low, left), Meaning::Array(own, right))
                if (low, left.len()) == (own, right.len()) =>
            {
                let all = self.terms().boolean(true);
                left.iter().zip(right.iter()).try_fold(all, |all, (left, right)| {
                    let one = with_stack(|| self.equal(left, right, span))?;
                    self.binary(Op::And, all, one, span)
                })
            }
            _ => Err(self.places.error(span, "expected two values, or two arrays with the same indices")),
        }
    }
}

fn outside(low: i64, items: &[Meaning]) -> String {
    format!("the index lies outside {low}..{}", low + (items.len() as i64 - 1))
}
