//! Types: enumerations, ranges, arrays and structs.

use std::collections::HashSet;
use std::sync::Arc;

use certes_controller::{Expr, Type};
use certes_syntax::{Cursor, Span};
use indexmap::IndexMap;

use super::platform::Limit;
use super::{Parsed, Parser, standard};
use crate::dialect::{elementary, is_lacking_type};
use crate::lexer::{Spelt, Token};
use crate::names::Meaning;
use crate::shape::{Group, Keys, Maker, Presets, Shape, Simple};

/// The most items along one dimension of an array of plain Structured Text.
const MAX_ITEMS: i64 = 65_536;
/// How deeply its arrays and structs may nest.
const MAX_DEPTH: usize = 32;

impl<'a> Parser<'a> {
    /// From after `TYPE` in a `.scan` file.
    pub(super) fn types(&mut self) -> Parsed<()> {
        while !self.next.is("END_TYPE") {
            let name = self.name()?;
            self.expect(":")?;
            let shape = if self.next.is("(") { self.enumeration(name.text)? } else { self.shape()? };
            self.declare(name, Meaning::Type(shape), false)?;
            self.expect(";")?;
        }
        self.close("END_TYPE")
    }

    /// What follows `name :` in a `TYPE` of plain Structured Text.
    pub(super) fn named_type(&mut self, name: Token<'_>) -> Parsed<Shape> {
        let shape = if self.at_enumeration() { self.enumeration(name.text)? } else { self.shape()? };
        let is_closed = self.source.slice(self.last).eq_ignore_ascii_case("END_STRUCT");
        let shape = self.initialised(shape)?;
        if is_closed { Ok(shape) } else { self.semicolon().map(|()| shape) }
    }

    /// Whether `(` and a member come next, perhaps after the type of the members' numbers.
    fn at_enumeration(&self) -> bool {
        let mut ahead = self.lexer.tokens(self.next.span.start());
        self.next.is("(")
            || elementary(self.next.text).is_some()
                && ahead.nth(1).is_some_and(|opening| opening.is("("))
                && ahead.nth(1).is_some_and(|after| after.is(":=") || after.is(","))
    }

    fn enumeration(&mut self, name: &str) -> Parsed<Shape> {
        let start = self.next.span;
        self.skip_base_type();
        self.expect("(")?;
        let mut number = -1;
        let members = self.separated(|this| {
            let member = this.name()?;
            number =
                if this.is_plain() && this.eat(":=") { this.integer::<i64>()?.into() } else { number + 1 };
            Ok((member, number))
        })?;
        self.expect(")")?;
        self.skip_base_type();
        let ty = self.built(start, Type::enumeration(name, members.iter().map(|(member, _)| member.text)))?;
        let mut numbered = Vec::new();
        let mut taken = HashSet::new();
        for (member, number) in members {
            if !taken.insert(number) {
                return Err(self.unsupported_at(member.span, "two members with one number are"));
            }
            let value = self.built(member.span, Expr::literal(member.text, &ty))?;
            let known = self.names.members.entry(member.text.to_lowercase()).or_default();
            // One that has no name is read again for each instance.
            if !known.iter().any(|(other, _)| *other.ty() == ty) {
                known.push((value.clone(), member.span));
            }
            numbered.push((value, number));
        }
        if numbered[0].1 != 0 && taken.contains(&0) && !self.next.is(":=") {
            let error = self.unsupported_at(start, "an enumeration whose 0 is not its first member is");
            return Err(
                error.with_help("PLCs start its variables differently, so give the type an initial value")
            );
        }
        if self.is_plain() {
            self.names.numbers.insert(ty.clone(), numbered.into());
        }
        Ok(ty.into())
    }

    fn skip_base_type(&mut self) {
        if self.is_plain() && matches!(elementary(self.next.text), Some(Type::Int(_))) {
            self.advance();
        }
    }

    /// A type, and in plain Structured Text its range.
    pub(super) fn shape(&mut self) -> Parsed<Shape> {
        let start = self.next;
        if self.eat("ARRAY") {
            self.array(start.span)
        } else if self.is_plain() && self.at_enumeration() {
            self.enumeration(&format!("Enumeration{}", start.span.start()))
        } else if self.is_plain() && self.eat("STRUCT") {
            self.nested(Self::fields)
        } else if let Some(ty) = elementary(start.text) {
            self.advance();
            self.note_type(start.text);
            if self.is_plain() { self.ranged(ty.into()) } else { Ok(ty.into()) }
        } else {
            self.shape_by_name()
        }
    }

    /// Notes the limits that come with an elementary type.
    pub(super) fn note_type(&mut self, name: &str) {
        match name.to_uppercase().as_str() {
            "TIME" => self.limit(Limit::Time),
            "LREAL" => self.limit(Limit::Rounding),
            "REAL" if self.is_plain() => {
                self.limit(Limit::Rounding);
                self.builder.use_singles();
            }
            _ => {}
        }
    }

    fn shape_by_name(&mut self) -> Parsed<Shape> {
        let start = self.next;
        // A variable may have the name of a type, as in `timer : Timer`.
        let global =
            self.names.globals.get(&start.text.to_lowercase()).map(|entry| (&entry.meaning, entry.span));
        let declared = global.filter(|(meaning, _)| {
            use Meaning::{Block, Faulty, Type, Unread};
            matches!(meaning, Type(_) | Block(_) | Faulty(_) | Unread(crate::names::Unread::Type, _))
        });
        if let Some((_, declared)) = declared.filter(|_| !self.unit.instance.is_standard) {
            self.advance();
            self.refer(start.span, declared);
            return match self.global(start)? {
                Meaning::Block(block) => Ok(Shape::Instance(Maker::Block(block), Presets::default())),
                Meaning::Type(shape) if self.is_plain() => self.ranged(shape),
                Meaning::Type(shape) => Ok(shape),
                _ => Err(self.error(start.span, format!("`{}` is not a type", start.text))),
            };
        }
        if let Some(maker) = standard::named(start.text) {
            self.advance();
            if start.text.to_uppercase().starts_with("CT") {
                self.limit(Limit::Count);
            }
            return Ok(Shape::Instance(maker, Presets::default()));
        } else if is_lacking_type(start.text) {
            return Err(self.unsupported(&format!("{} is", start.text.to_uppercase())));
        } else if self.is_plain() && self.second().is(".") {
            return Err(self.unsupported("namespaces are"));
        } else if self.take_from_shelf(start)? {
            return self.shape_by_name();
        } else if self.is_plain() && standard::is_lacking(start.text) {
            return Err(self.unsupported(&format!("the library block {} is", start.text.to_uppercase())));
        }
        let name = self.name().map_err(|_| self.expected("a type"))?;
        match self.entry(name.text) {
            Some(_) => Err(self.error(name.span, format!("`{}` is not a type", name.text))),
            None => Err(self.unknown(name)),
        }
    }

    /// With `(0..9)`, if that follows a number's type.
    pub(super) fn ranged(&mut self, shape: Shape) -> Parsed<Shape> {
        let simple = match shape {
            Shape::Simple(simple) if matches!(simple.ty, Type::Int(_) | Type::Real) && self.eat("(") => {
                simple
            }
            other => return self.refuse_range().map(|()| other),
        };
        let low = self.constant(&simple.ty)?;
        self.expect("..")?;
        let high = self.constant(&simple.ty)?;
        self.expect(")")?;
        Ok(Shape::Simple(Simple { range: Some([low, high]), ..simple }))
    }

    pub(super) fn refuse_range(&self) -> Parsed<()> {
        if self.next.is("(") {
            let message = "only an input, output or register that is a number can have a range";
            return Err(self.error(self.next.span, message));
        }
        Ok(())
    }

    /// For where only one variable's type will do.
    pub(super) fn simple(&self, shape: Shape, span: Span) -> Parsed<Simple> {
        let Shape::Simple(simple) = shape else {
            return Err(self.error(span, "an instance of a block cannot be declared here"));
        };
        Ok(simple)
    }

    fn array(&mut self, start: Span) -> Parsed<Shape> {
        self.expect("[")?;
        let dimensions = self.separated(Self::dimension)?;
        if !self.is_plain() && dimensions.len() > 1 {
            return Err(self.unsupported_at(start, "arrays of several dimensions are"));
        }
        self.expect("]")?;
        self.expect("OF")?;
        let mut shape = self.nested(Self::shape)?;
        for (first, last) in dimensions.into_iter().rev() {
            let length = i64::from(last) - i64::from(first) + 1;
            shape = if !self.is_plain() {
                let element = self.simple(shape, start)?.ty;
                self.built(start, Type::array(first, last, element))?.into()
            } else if (1..=MAX_ITEMS).contains(&length) {
                self.group(Keys::From(first.into()), vec![shape; length as usize], start)?
            } else {
                return Err(
                    self.error(start, format!("an array has from 1 to the limit of {MAX_ITEMS} elements"))
                );
            };
        }
        Ok(shape)
    }

    fn dimension(&mut self) -> Parsed<(i32, i32)> {
        let open = |this: &Self| this.unsupported("an array whose length is left open is");
        if self.next.is("*") {
            return Err(open(self));
        }
        let first = self.integer()?;
        self.expect("..")?;
        if self.next.is("]") {
            return Err(open(self));
        }
        Ok((first, self.integer()?))
    }

    fn fields(&mut self) -> Parsed<Shape> {
        let start = self.last;
        let mut names = IndexMap::new();
        let mut items = Vec::new();
        if self.next.is("OVERLAP") && !self.second().is(":") {
            return Err(self.unsupported("a STRUCT whose fields overlap is"));
        }
        while !self.eat("END_STRUCT") {
            let (declared, address) = self.declared_names()?;
            if let Some(address) = address {
                return Err(self.unsupported_at(address.span, "a field with an address is"));
            }
            let shape = self.initialised_shape()?;
            self.semicolon()?;
            for name in declared {
                if names.insert(name.text.to_lowercase(), name.text.to_owned()).is_some() {
                    return Err(self.error(name.span, format!("`{}` is declared twice", name.text)));
                }
                items.push(shape.clone());
            }
        }
        self.group(Keys::Fields(Arc::new(names)), items, start)
    }

    pub(super) fn group(&mut self, keys: Keys, items: Vec<Shape>, start: Span) -> Parsed<Shape> {
        self.spend(items.len())?;
        let depth = 1 + items.iter().map(Shape::depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(
                self.error(start, format!("arrays and structs nest past the limit of {MAX_DEPTH} levels"))
            );
        }
        Ok(Shape::Group(Arc::new(Group { keys, items }), depth))
    }
}
