//! Initial values, which become part of a shape.

use std::sync::Arc;

use certes_controller::{MAX_ARRAY_LENGTH, Type, Value};
use certes_syntax::{Cursor, Diagnostic, Source};

use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt, Token};
use crate::names::Meaning;
use crate::shape::{Group, Keys, Shape, Simple};

impl Parser<'_> {
    /// A type, with its initial value if one follows.
    pub(super) fn initialised_shape(&mut self) -> Parsed<Shape> {
        let shape = self.shape()?;
        self.initialised(shape)
    }

    pub(super) fn initialised(&mut self, shape: Shape) -> Parsed<Shape> {
        if self.eat(":=") { self.initial(&shape) } else { Ok(shape) }
    }

    /// With the value that the user gives for a constant, if there is one.
    pub(super) fn overridden(&mut self, name: Token<'_>, mut shape: Shape) -> Parsed<Shape> {
        for (given, text) in self.overrides.extract_if(.., |(given, _)| name.is(given)) {
            let source = Source::new(format!("the value given for {given}"), text);
            let mut parser = Parser::new(&source, self.names.clone())?;
            shape = parser.initial(&shape)?;
            parser.end()?;
        }
        Ok(shape)
    }

    fn initial(&mut self, shape: &Shape) -> Parsed<Shape> {
        self.nested(|this| match shape {
            Shape::Simple(simple) => this.initial_value(simple).map(Shape::Simple),
            Shape::Group(group, _) if group.indices().is_some() => {
                // Some vendors leave out the brackets.
                let has_brackets = this.eat("[");
                let filled = this.initial_items(shape, has_brackets)?;
                if has_brackets { this.expect("]").map(|()| filled) } else { Ok(filled) }
            }
            Shape::Group(group, _) => this.initial_fields(group),
            Shape::Instance(maker, presets) => {
                let mut presets = presets.clone();
                this.expect("(")?;
                this.listed(")", |this| {
                    let name = this.name()?;
                    this.expect(":=")?;
                    if this.at(&["[", "("]) {
                        return Err(
                            this.unsupported("an array or a struct among an instance's initial values is")
                        );
                    }
                    let value = this.constant_operand()?;
                    Arc::make_mut(&mut presets).insert(name.text.to_lowercase(), value);
                    Ok(())
                })?;
                Ok(Shape::Instance(*maker, presets))
            }
        })
    }

    /// A constant, or for a `.scan` file's array `[1, 2, 3(0)]`, whose last elements may be left to the default.
    fn initial_value(&mut self, simple: &Simple) -> Parsed<Simple> {
        let start = self.next.span;
        let value = match &simple.ty {
            Type::Array(array) if self.eat("[") => {
                let mut values = Vec::new();
                let length = (array.last() - array.first() + 1) as usize;
                self.separated(|this| {
                    let count = if this.at_repetition() {
                        this.integer::<usize>()?.min(MAX_ARRAY_LENGTH + 1)
                    } else {
                        1
                    };
                    values.extend(std::iter::repeat_n(this.constant(array.element())?, count));
                    if values.len() > length {
                        return Err(
                            this.error(start.to(this.last), format!("the array has only {length} elements"))
                        );
                    }
                    Ok(())
                })?;
                self.expect("]")?;
                values.resize(length, array.element().default_value());
                Value::Array(values.into())
            }
            ty => self.constant(ty)?,
        };
        if let Some([low, high]) = simple.range.as_ref().filter(|_| self.is_plain())
            && !(low..=high).contains(&&value)
        {
            return Err(self.error(start.to(self.last), format!("{value} is not in {low}..{high}")));
        }
        Ok(Simple { initial: Some(value), ..simple.clone() })
    }

    fn at_repetition(&self) -> bool {
        let is_constant =
            || self.entry(self.next.text).is_some_and(|entry| matches!(entry.meaning, Meaning::Constant(_)));
        (self.next.kind == Kind::Number || self.is_plain() && is_constant()) && self.second().is("(")
    }

    /// The list for an array. Unless it has lists in it, it runs through all dimensions, the last one fastest.
    fn initial_items(&mut self, array: &Shape, has_brackets: bool) -> Parsed<Shape> {
        let start = self.next.span;
        if !has_brackets && self.next.kind == Kind::Word && self.second().is(";") {
            return Err(self.unsupported("an array that starts as a copy of another is"));
        }
        let first = if self.at_repetition() { self.lexer.after(self.second()) } else { self.next };
        let is_flat = !first.is("[");
        let mut items = Vec::new();
        self.flatten(array, is_flat, &mut items)?;
        let length = items.len();
        let too_long =
            |this: &Self| this.error(start.to(this.last), format!("the array has only {length} elements"));
        let mut filled = 0_usize;
        self.separated(|this| {
            let is_repeated = this.at_repetition();
            let count = if is_repeated { this.repetitions()? } else { 1 };
            let places = items.get_mut(filled..filled.saturating_add(count)).ok_or_else(|| too_long(this))?;
            filled += count;
            if let Some(item) = places.first().filter(|_| !(is_repeated && this.next.is(")"))) {
                let value = this.initial(item)?;
                places.fill(value);
            }
            if is_repeated { this.expect(")") } else { Ok(()) }
        })?;
        self.refill(array, is_flat, &mut items.into_iter())
    }

    /// The count before `(`, and that bracket.
    fn repetitions(&mut self) -> Parsed<usize> {
        let count = self.advance();
        let value = match self.entry(count.text).map(|entry| &entry.meaning) {
            Some(Meaning::Constant(value)) => value.as_literal().and_then(Value::as_int),
            _ => crate::literal::integer(count.text),
        };
        self.expect("(")?;
        value
            .and_then(|value| value.try_into().ok())
            .ok_or_else(|| self.error(count.span, "this is no count"))
    }

    fn flatten(&mut self, array: &Shape, is_flat: bool, into: &mut Vec<Shape>) -> Parsed<()> {
        let Shape::Group(group, _) = array else { return Ok(()) };
        self.spend(group.items.len())?;
        for item in &group.items {
            if is_flat && is_array(item) {
                self.flatten(item, is_flat, into)?;
            } else {
                into.push(item.clone());
            }
        }
        Ok(())
    }

    /// Undoes [`flatten`](Self::flatten).
    fn refill(
        &mut self,
        array: &Shape,
        is_flat: bool,
        items: &mut std::vec::IntoIter<Shape>,
    ) -> Parsed<Shape> {
        let Shape::Group(group, _) = array else { return Ok(array.clone()) };
        let mut filled = Vec::new();
        for item in &group.items {
            if is_flat && is_array(item) {
                filled.push(self.refill(item, is_flat, items)?);
            } else {
                filled.extend(items.next());
            }
        }
        self.group(group.keys.clone(), filled, self.last)
    }

    fn initial_fields(&mut self, group: &Group<Shape>) -> Parsed<Shape> {
        let start = self.next.span;
        let mut items = group.items.clone();
        if self.next.kind == Kind::Word && !self.eat("STRUCT") {
            return Err(self.unsupported("a struct that starts as a copy of another is"));
        }
        self.expect("(")?;
        self.listed(")", |this| {
            let name = this.name()?;
            let position = group.position(name.text).ok_or_else(|| this.no_field(&group.keys, name))?;
            this.expect(":=")?;
            items[position] = this.initial(&items[position])?;
            Ok(())
        })?;
        self.group(group.keys.clone(), items, start)
    }

    pub(super) fn no_field(&self, keys: &Keys, name: Token<'_>) -> Diagnostic {
        match keys {
            Keys::Fields(fields) => self
                .error(name.span, format!("the struct has no `{}`", name.text))
                .suggest(name.text, fields.values()),
            Keys::From(_) => self.error(name.span, "an array has no fields"),
        }
    }
}

fn is_array(shape: &Shape) -> bool {
    matches!(shape, Shape::Group(group, _) if group.indices().is_some())
}
