//! Lowers expressions that have no temporal operator.

use certes_model_check::system::{Choice, Expr, Op, Type, Value};
use certes_syntax::{Span, with_stack};
use num_bigint::BigInt;

use super::names::Scope;
use super::{Lowered, Lowering, Meaning, arrays};
use crate::ast::{Form, Id};

impl Lowering<'_> {
    pub(super) fn meaning(&mut self, id: Id, scope: Scope) -> Lowered<Meaning> {
        self.spend(1, self.tree.span(id))?;
        let mentioned_before = self.mentioned_step;
        let meaning = with_stack(|| self.meaning_of_form(id, scope))?;
        // NuSMV takes only the elements that are picked, and only the type of what `sizeof` is given.
        let is_size = matches!(&self.tree.nodes[id].form, Form::Call(function) if function == "sizeof");
        if is_size || matches!(meaning, Meaning::Array(..)) {
            self.mentioned_step = mentioned_before;
        }
        Ok(meaning)
    }

    fn meaning_of_form(&mut self, id: Id, scope: Scope) -> Lowered<Meaning> {
        let node = &self.tree.nodes[id];
        let (operands, span) = (&node.operands[..], node.span);
        let one = match node.form {
            Form::Name(_) | Form::Member(_) | Form::This => return self.lookup(id, scope),
            Form::Index => return self.indexed(id, scope),
            Form::Next => {
                return self.meaning(operands[0], scope).and_then(|meaning| self.next(&meaning, span));
            }
            Form::Range => {
                let (low, high) = self.range(id, scope)?;
                return self.build(span, |terms| terms.range(low, high)).map(Meaning::Set);
            }
            Form::Union => return self.union(id, scope),
            Form::Array if operands.is_empty() => {
                return Err(self.places.error(span, "an array needs an element"));
            }
            Form::Array => return self.literal(operands, scope),
            Form::Call(ref function) if arrays::FUNCTIONS.contains(&function.as_str()) => {
                return self.on_array(function, operands, scope, span);
            }
            Form::WordIndices => Err(self.places.error(span, "expected a value, but this is a type")),
            Form::Case | Form::Conditional => {
                let mut cases = Vec::new();
                for pair in operands.chunks(2) {
                    let condition = if pair.len() == 2 {
                        self.condition(pair[0], scope)?
                    } else {
                        self.terms().boolean(true)
                    };
                    cases.push((condition, self.meaning(pair[pair.len() - 1], scope)?));
                }
                return self.select(cases, "no condition of this `case` holds", span);
            }
            Form::Constant(ref value) => self.build(span, |terms| terms.constant(value.clone())),
            Form::Not => {
                let operand =
                    self.single(operands[0], scope).and_then(|operand| self.truth(operand, span))?;
                self.build(span, |terms| terms.not(operand))
            }
            Form::Negate => self.single(operands[0], scope).and_then(|operand| self.negative(operand, span)),
            Form::Binary(operator @ (Op::Eq | Op::Ne)) => {
                let (left, right) = (self.meaning(operands[0], scope)?, self.meaning(operands[1], scope)?);
                let equal = self.equal(&left, &right, span)?;
                if operator == Op::Eq { Ok(equal) } else { self.build(span, |terms| terms.not(equal)) }
            }
            Form::Binary(operator) => {
                let (left, right) = (self.single(operands[0], scope)?, self.single(operands[1], scope)?);
                self.operate(operator, left, right, span)
            }
            Form::In => {
                let (mut part, mut whole) =
                    (self.meaning(operands[0], scope)?, self.meaning(operands[1], scope)?);
                self.make_alike(&mut [&mut part, &mut whole], span)?;
                let (part, whole) = (self.as_set(part, span)?, self.as_set(whole, span)?);
                self.build(span, |terms| terms.is_subset(&part, &whole))
            }
            Form::Bits => self.selected_bits(id, scope),
            Form::ToWord { signed } => {
                let (width, value) = (self.width(operands[0], scope)?, self.single(operands[1], scope)?);
                self.build(span, |terms| terms.cast(value, Type::Word { width, signed }))
            }
            Form::Call(ref function) => self.call(function, operands, scope, span),
            Form::Linear(_) | Form::BoundedSince(_) | Form::Branching(..) => {
                Err(self.places.error(span, "a temporal operator cannot be used here"))
            }
        };
        one.map(Meaning::One)
    }

    /// An operator as it is written, whose operands may need another type first.
    pub(super) fn operate(&mut self, operator: Op, left: Expr, right: Expr, span: Span) -> Lowered<Expr> {
        let types = self.build(span, |terms| Ok((terms.type_of(left)?, terms.type_of(right)?)))?;
        let (left, right) = match (operator, types) {
            (Op::And | Op::Or | Op::Xor | Op::Implies | Op::Iff, _) => {
                (self.truth(left, span)?, self.truth(right, span)?)
            }
            // An element of a mixed array has the type of the whole, and so compares with either kind.
            (Op::Eq, (Type::Int, Type::Symbol) | (Type::Symbol, Type::Int))
                if self.names.has_mixed_arrays =>
            {
                return self.build(span, |terms| terms.is_subset(&left.into(), &right.into()));
            }
            (Op::Eq, (Type::Bool, Type::Bool)) => (left, right),
            (_, (Type::Bool | Type::Int, Type::Bool | Type::Int)) => {
                (self.number(left, span)?, self.number(right, span)?)
            }
            _ => (left, right),
        };
        self.binary(operator, left, right, span)
    }

    pub(super) fn binary(&mut self, operator: Op, left: Expr, right: Expr, span: Span) -> Lowered<Expr> {
        self.build(span, |terms| terms.binary(operator, left, right, span))
    }

    pub(crate) fn single(&mut self, id: Id, scope: Scope) -> Lowered<Expr> {
        let found = match self.meaning(id, scope)? {
            Meaning::One(value) => return Ok(value),
            Meaning::Set(_) => "a set",
            Meaning::Array(..) => "an array",
        };
        Err(self.places.error(self.tree.span(id), format!("expected one value, but this is {found}")))
    }

    pub(crate) fn condition(&mut self, id: Id, scope: Scope) -> Lowered<Expr> {
        let (value, span) = (self.single(id, scope)?, self.tree.span(id));
        let value = self.truth(value, span)?;
        match self.build(span, |terms| terms.type_of(value))? {
            Type::Bool => Ok(value),
            found => Err(self.places.error(span, format!("expected a boolean, but this is {found}"))),
        }
    }

    pub(super) fn as_set(&self, meaning: Meaning, span: Span) -> Lowered<Choice> {
        match meaning {
            Meaning::One(value) => Ok(value.into()),
            Meaning::Set(set) => Ok(set),
            Meaning::Array(..) => {
                Err(self.places.error(span, "expected a value or a set, but this is an array"))
            }
        }
    }

    /// A chain of unions is joined at once, which keeps it linear.
    fn union(&mut self, id: Id, scope: Scope) -> Lowered<Meaning> {
        let (mut pending, mut sets) = (vec![id], Vec::new());
        while let Some(id) = pending.pop() {
            match &self.tree.nodes[id] {
                node if node.form == Form::Union && !node.operands.is_empty() => {
                    pending.extend(node.operands.iter().rev())
                }
                node if node.form == Form::Union => {
                    return Err(self.places.error(node.span, "a set needs a member"));
                }
                _ => sets.push(self.meaning(id, scope)?),
            }
        }
        let span = self.tree.span(id);
        // NuSMV reads `{x}` as `x`.
        if let [only] = &sets[..] {
            return Ok(only.clone());
        }
        self.make_alike(&mut Vec::from_iter(&mut sets), span)?;
        let sets = sets.into_iter().map(|each| self.as_set(each, span)).collect::<Lowered<Vec<_>>>()?;
        self.build(span, |terms| terms.union(sets)).map(Meaning::Set)
    }

    fn next(&mut self, meaning: &Meaning, span: Span) -> Lowered<Meaning> {
        Ok(match meaning {
            Meaning::One(value) => Meaning::One(self.build(span, |terms| terms.next(*value))?),
            Meaning::Set(set) => Meaning::Set(self.build(span, |terms| terms.next_set(set))?),
            Meaning::Array(low, items) => Meaning::Array(
                *low,
                items.iter().map(|item| with_stack(|| self.next(item, span))).collect::<Lowered<_>>()?,
            ),
        })
    }

    /// The value of the first case that holds. If none does, it is a fault with this message.
    pub(super) fn select(
        &mut self,
        mut cases: Vec<(Expr, Meaning)>,
        none_holds: &str,
        span: Span,
    ) -> Lowered<Meaning> {
        let (last, otherwise) = cases.pop().expect("the parser admits no empty case");
        let last = self.build(span, |terms| terms.require(last, terms.boolean(true), none_holds, span))?;
        cases.push((last, otherwise.clone()));
        self.first_of(cases, otherwise, span)
    }

    pub(super) fn first_of(
        &mut self,
        mut cases: Vec<(Expr, Meaning)>,
        mut otherwise: Meaning,
        span: Span,
    ) -> Lowered<Meaning> {
        self.spend(cases.len(), span)?;
        if let Meaning::Array(low, items) = &otherwise {
            let element = |(index, item): (usize, &Meaning)| {
                let column = cases.iter().map(|(condition, case)| match case {
                    Meaning::Array(own, array) if (own, array.len()) == (low, items.len()) => {
                        Ok((*condition, array[index].clone()))
                    }
                    _ => Err(self.places.error(span, "these arrays do not have the same indices")),
                });
                let column = column.collect::<Lowered<_>>()?;
                with_stack(|| self.first_of(column, item.clone(), span))
            };
            return Ok(Meaning::Array(*low, items.iter().enumerate().map(element).collect::<Lowered<_>>()?));
        }
        self.make_alike(
            &mut Vec::from_iter(cases.iter_mut().map(|(_, case)| case).chain([&mut otherwise])),
            span,
        )?;
        let single = |(condition, case): &(Expr, Meaning)| {
            if let Meaning::One(value) = case { Some((*condition, *value)) } else { None }
        };
        if let (Meaning::One(last), Some(singles)) =
            (&otherwise, cases.iter().map(single).collect::<Option<Vec<_>>>())
        {
            let chain = self.build(span, |terms| {
                singles
                    .into_iter()
                    .try_rfold(*last, |rest, (condition, value)| terms.if_then_else(condition, value, rest))
            });
            return chain.map(Meaning::One);
        }
        let sets = cases.into_iter().map(|(condition, case)| Ok((condition, self.as_set(case, span)?)));
        let (sets, otherwise) = (sets.collect::<Lowered<Vec<_>>>()?, self.as_set(otherwise, span)?);
        self.build(span, |terms| terms.cases(sets, otherwise)).map(Meaning::Set)
    }

    pub(super) fn integer_value(&mut self, value: Expr) -> Option<BigInt> {
        match self.terms().value_of(value)? {
            Value::Int(value) | Value::Word { value, .. } => Some(value),
            _ => None,
        }
    }

    pub(super) fn large_constant(&mut self, id: Id, scope: Scope) -> Lowered<BigInt> {
        let value = self.single(id, scope)?;
        self.integer_value(value)
            .ok_or_else(|| self.places.error(self.tree.span(id), "expected a constant integer"))
    }

    pub(super) fn constant(&mut self, id: Id, scope: Scope) -> Lowered<i64> {
        let value = self.large_constant(id, scope)?;
        value
            .try_into()
            .map_err(|_| self.places.error(self.tree.span(id), "this integer is beyond the limit of 64 bits"))
    }
}
