//! A name, and the members, indices and bits that follow it.

use std::sync::Arc;

use certes_controller::{Expr, Kind as Obligation, MAX_ARRAY_LENGTH, Op, Type, Value};
use certes_syntax::{Cursor, Span};

use super::operand::{Form, Operand};
use super::platform::Choice;
use super::storage::is_within;
use super::{Parsed, Parser, standard};
use crate::lexer::{Kind, Spelt, Token};
use crate::names::{Direction, Instance, Meaning};
use crate::shape::Group;

impl Parser<'_> {
    /// What is assigned.
    pub(super) fn place(&mut self) -> Parsed<Meaning> {
        let name = if self.next.kind == Kind::Address { self.advance() } else { self.name()? };
        if self.unit.flow.is_counter(name.text) {
            return Err(self.unsupported_at(name.span, "assigning the counter of a FOR is"));
        }
        self.path(name, true)
    }

    /// From after a name or an address. It stops before the `.T` of a step.
    pub(super) fn path(&mut self, name: Token<'_>, is_assigned: bool) -> Parsed<Meaning> {
        let mut meaning = if name.kind == Kind::Address { self.direct(name)? } else { self.resolve(name)? };
        loop {
            if matches!(meaning, Meaning::Step(_)) && self.next.is(".") && self.second().is("T") {
                return Ok(meaning);
            }
            meaning = if let Meaning::Timer(..) | Meaning::Edge(..) | Meaning::Step(_) = meaning {
                self.part(name, &meaning)?
            } else if self.eat("[") {
                self.indexed(meaning, name.span)?
            } else if self.eat(".") {
                let member = self.advance();
                self.through(&meaning, &mut |this, owner| this.member_of(owner, member, is_assigned))?
            } else {
                return Ok(meaning);
            };
        }
    }

    /// Selects within each item that `meaning` may be.
    pub(super) fn through(
        &mut self,
        meaning: &Meaning,
        select: &mut dyn FnMut(&mut Self, &Meaning) -> Parsed<Meaning>,
    ) -> Parsed<Meaning> {
        let Meaning::Picked(group, index) = meaning else { return select(self, meaning) };
        self.spend(group.items.len())?;
        let items =
            self.nested(|this| group.items.iter().map(|item| this.through(item, select)).collect())?;
        Ok(Meaning::Picked(Arc::new(Group { keys: group.keys.clone(), items }), index.clone()))
    }

    /// The part of a timer, an edge detector or a step that follows its name.
    fn part(&mut self, name: Token<'_>, meaning: &Meaning) -> Parsed<Meaning> {
        let parts = match meaning {
            Meaning::Timer(timer, _) => vec![("Q", timer.output()), ("ET", timer.elapsed())],
            Meaning::Edge(edge, _) => vec![("Q", edge.output())],
            Meaning::Step(step) => vec![("X", step.active())],
            _ => Vec::new(),
        };
        let part = self.eat(".").then(|| parts.iter().find(|(part, _)| self.eat(part))).flatten();
        part.map(|&(_, var)| Meaning::Var(var.clone())).ok_or_else(|| {
            let choices = Vec::from_iter(parts.iter().map(|(part, _)| format!("`{}.{part}`", name.text)));
            self.error(name.span, format!("write {}", choices.join(" or ")))
        })
    }

    fn member_of(&mut self, owner: &Meaning, name: Token<'_>, is_assigned: bool) -> Parsed<Meaning> {
        match owner {
            Meaning::Instance(instance) => self.member_of_instance(instance, name, is_assigned),
            Meaning::Group(group) => match group.position(name.text) {
                Some(position) => Ok(group.items[position].clone()),
                None => Err(self.no_field(&group.keys, name)),
            },
            Meaning::Var(var)
                if name.is("in")
                    && !self.has_prelude()
                    && let Some(input) = self.names.given.get(var) =>
            {
                Ok(Meaning::Var(input.clone()))
            }
            _ if self.is_plain() && name.kind != Kind::Word => self.bit(owner, name),
            _ => Err(self.error(name.span, format!("what stands before this has no `{}`", name.text))),
        }
    }

    fn member_of_instance(
        &mut self,
        instance: &Instance,
        name: Token<'_>,
        is_assigned: bool,
    ) -> Parsed<Meaning> {
        let key = self.key_in(instance, name);
        let Some(member) = instance.members.get(&key) else {
            if let Some([is_called, is_enabled]) = &instance.latest_call
                && name.is("ENO")
                && !is_assigned
            {
                let at_start = self.choice(Choice::ENO_AT_START, name.span)?;
                let value = self.built(
                    name.span,
                    Expr::apply(Op::Ite, [is_called.into(), is_enabled.into(), at_start]),
                )?;
                return self.kept(value, name.span).map(Meaning::Constant);
            } else if self.is_plain() && (self.next.is("(") || name.is("ENO")) {
                return Err(self.unsupported_at(
                    name.span,
                    "the methods and actions of an instance, and this use of its ENO, are",
                ));
            }
            let error = self.error(name.span, format!("`{}` has no `{}`", instance.name, name.text));
            return Err(error.suggest(name.text, instance.members.values().map(|member| &member.name)));
        };
        match instance.ports.get(&key) {
            Some(Direction::InOut) => {
                Err(self.unsupported_at(name.span, "a VAR_IN_OUT outside its block is"))
            }
            // Some vendors let any member of a user's block be assigned.
            Some(Direction::Out) | None if is_assigned && (!self.is_plain() || instance.is_standard) => {
                Err(self.error(name.span, "only the inputs of an instance can be assigned"))
            }
            _ => Ok(member.meaning.clone()),
        }
    }

    /// The key of the member that a name means.
    pub(super) fn key_in(&self, instance: &Instance, name: Token<'_>) -> String {
        let key = name.text.to_lowercase();
        standard::alias(&key).filter(|_| instance.is_standard).map_or(key.clone(), str::to_owned)
    }

    /// `3` or `%X3`.
    fn bit(&mut self, owner: &Meaning, number: Token<'_>) -> Parsed<Meaning> {
        let upper = number.text.to_uppercase();
        let digits = upper.strip_prefix("%X").or(upper.strip_prefix('%')).unwrap_or(&upper);
        let Ok(position) = digits.parse::<u32>() else {
            return Err(match number.kind {
                Kind::Address => {
                    self.unsupported_at(number.span, "access to a byte or a word of an integer is")
                }
                _ => self.error(number.span, "expected a member, or the number of a bit"),
            });
        };
        match self.type_of(owner) {
            Some(Type::Int(int)) if position < int.bits() => {
                Ok(Meaning::Bit(Arc::new(owner.clone()), position))
            }
            _ => Err(self.error(number.span, format!("what stands before this has no bit {position}"))),
        }
    }

    /// From after `[`.
    fn indexed(&mut self, mut meaning: Meaning, start: Span) -> Parsed<Meaning> {
        let outer = self.wanted.take();
        let name = self.quoted(start).trim_end_matches(['[', ' ']).to_owned();
        loop {
            let operand = self.expression()?;
            if !self.is_plain() {
                let index = self.index(&operand)?;
                self.expect("]")?;
                let span = start.to(self.last);
                meaning = Meaning::Element(Arc::new(meaning), index, span);
                self.load(&meaning, start)?;
                break;
            }
            meaning = self.item_of(&meaning, &operand, &name)?;
            if !self.eat(",") {
                self.expect("]")?;
                break;
            }
        }
        self.wanted = outer;
        Ok(meaning)
    }

    fn item_of(&mut self, array: &Meaning, operand: &Operand, name: &str) -> Parsed<Meaning> {
        let span = operand.span;
        let indices = if let Meaning::Group(group) = array.sample() { group.indices() } else { None };
        let (first, last) =
            indices.ok_or_else(|| self.error(span, format!("`{name}` takes no such index")))?;
        self.unit.flow.note_bound(last - first + 1);
        let index = self.position(operand, (first, last), &format!("the index is within `{name}`"))?;
        let fixed = index.as_literal().and_then(Value::as_int);
        self.through(array, &mut |_, array| {
            Ok(match (array, fixed) {
                (Meaning::Group(group), Some(at)) => {
                    group.items[(at.clamp(first, last) - first) as usize].clone()
                }
                (Meaning::Group(group), None) => Meaning::Picked(group.clone(), index.clone()),
                (other, _) => other.clone(),
            })
        })
    }

    /// An integer that is obliged to be between two ends, in a type that holds those.
    pub(super) fn position(
        &mut self,
        operand: &Operand,
        (first, last): (i128, i128),
        statement: &str,
    ) -> Parsed<Expr> {
        let span = operand.span;
        let mut index = self.index(operand)?;
        if ![first, last].iter().all(|&end| index.ty().contains(&end.into())) {
            index = self.coerced(&Operand { form: Form::Typed(index), span }, &Type::LINT)?;
        }
        let index = self.kept(index, span)?;
        let holds = self.built(span, is_within(&index, &[first.into(), last.into()]))?;
        if self.has_prelude() || holds.as_literal() == Some(&true.into()) {
            return self.oblige(Obligation::Index, statement, Ok(holds), span).map(|()| index);
        } else if index.as_literal().is_some() {
            return Err(self.error(span, format!("this is not in {first}..{last}")));
        } else if last - first >= MAX_ARRAY_LENGTH as i128 {
            return Err(
                self.unsupported_at(span, "in a requirement, a variable index into so long an array is")
            );
        }
        // A requirement has no statements, but an index into a table is an obligation too.
        let looked_up = Type::array(first as i32, last as i32, index.ty().clone()).and_then(|table| {
            Expr::literal(Value::Array((first..=last).map(Value::from).collect()), &table)?.index(index)
        });
        self.built(span, looked_up)
    }
}
