//! Sections of variables.

use std::sync::Arc;

use certes_controller::Type;
use certes_syntax::Cursor;

use super::platform::Limit;
use super::storage::Storage;
use super::units::UnitKind;
use super::{Parsed, Parser};
use crate::dialect::is_section;
use crate::lexer::{Kind, Spelt, Token};
use crate::names::{Direction, Meaning};
use crate::shape::{Shape, Simple};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Port(Direction),
    Own,
    Temporary,
    Constant,
    External { is_constant: bool },
}

impl<'a> Parser<'a> {
    /// Those at the head of a unit. In plain Structured Text, the others may use the constants wherever those stand.
    pub(super) fn sections(&mut self) -> Parsed<()> {
        let mut others = Vec::new();
        while is_section(self.next.text) {
            if !self.is_plain() || self.second().is("CONSTANT") && self.at(&["VAR", "VAR_EXTERNAL"]) {
                self.section()?;
                continue;
            } else if !self.next.is("VAR_GLOBAL") {
                others.push(self.next.span.start());
            }
            while !self.eat("END_VAR") && !self.at(&[self.unit.kind.closing()]) {
                self.pass("END_VAR")?;
            }
            self.eat(";");
        }
        let body = self.next.span.start();
        for start in others {
            self.go_to(start);
            self.section()?;
        }
        self.go_to(body);
        Ok(())
    }

    /// From `VAR` or one of its kin to `END_VAR`.
    pub(super) fn section(&mut self) -> Parsed<()> {
        let keyword = self.advance();
        let is_constant =
            if self.is_plain() { self.qualifiers() } else { keyword.is("VAR") && self.eat("CONSTANT") };
        let section = match keyword.text.to_uppercase().as_str() {
            "VAR" | "VAR_TEMP" if is_constant => Section::Constant,
            "VAR" => Section::Own,
            "VAR_TEMP" => Section::Temporary,
            "VAR_INPUT" => Section::Port(Direction::In),
            "VAR_OUTPUT" => Section::Port(Direction::Out),
            "VAR_IN_OUT" if self.is_plain() => Section::Port(Direction::InOut),
            "VAR_EXTERNAL" if self.is_plain() => Section::External { is_constant },
            other => return Err(self.unsupported_at(keyword.span, &format!("{other} is"))),
        };
        while !self.next.is("END_VAR") {
            if !(self.is_plain() && self.eat(";")) {
                self.declaration_in(section)?;
                self.semicolon()?;
            }
        }
        self.close("END_VAR")
    }

    /// Those after a section's keyword. It tells whether `CONSTANT` is among them.
    pub(super) fn qualifiers(&mut self) -> bool {
        let mut is_constant = false;
        let all =
            ["CONSTANT", "RETAIN", "PERSISTENT", "NON_RETAIN", "PUBLIC", "PRIVATE", "PROTECTED", "INTERNAL"];
        while self.at(&all) && ![":", ",", "AT"].iter().any(|after| self.second().is(after)) {
            let qualifier = self.advance();
            is_constant |= qualifier.is("CONSTANT");
            self.storage.is_retained |= qualifier.is("RETAIN") || qualifier.is("PERSISTENT");
        }
        is_constant
    }

    /// `a, b :` or `a AT %IX0.0 :`. A variable that has only an address is named by that.
    pub(super) fn declared_names(&mut self) -> Parsed<(Vec<Token<'a>>, Option<Token<'a>>)> {
        let is_nameless = self.next.is("AT") && self.second().kind == Kind::Address;
        let names = if is_nameless { vec![self.second()] } else { self.separated(Self::name)? };
        let address = self.location()?;
        self.expect(":")?;
        // OpenPLC's editor writes the address after the type's name.
        let is_trailing = self.is_plain() && address.is_none() && self.second().is("AT");
        let trailing =
            is_trailing.then(|| self.lexer.after(self.second())).filter(|next| next.kind == Kind::Address);
        Ok((names, address.or(trailing)))
    }

    /// `AT` and an address, if they come next.
    fn location(&mut self) -> Parsed<Option<Token<'a>>> {
        if !self.is_plain() || !self.eat("AT") {
            return Ok(None);
        } else if self.next.kind != Kind::Address {
            return Err(self.unsupported("a variable AT anything but an address is"));
        }
        Ok(Some(self.advance()))
    }

    /// Goes past the address that [`declared_names`](Self::declared_names) found after a type.
    pub(super) fn pass_address(&mut self, address: Option<Token<'_>>) {
        if let Some(address) = address.filter(|address| address.span == self.second().span) {
            self.go_to(address.span.end());
        }
    }

    fn declaration_in(&mut self, section: Section) -> Parsed<()> {
        let (names, address) = self.declared_names()?;
        let is_scan = !self.is_plain();
        if is_scan && section == Section::Own && self.at(&["TON", "TOF", "TP", "R_TRIG", "F_TRIG"]) {
            let kind = self.advance();
            return names.into_iter().try_for_each(|name| self.declare_timer_or_edge(name, kind));
        }
        let mut shape = self.shape()?;
        self.pass_address(address);
        if is_scan && matches!(section, Section::Temporary | Section::Constant) {
            self.refuse_range()?;
        } else if is_scan {
            shape = self.ranged(shape)?;
        }
        if is_scan && section != Section::Own {
            self.simple(shape.clone(), self.last)?;
        }
        if is_scan && !self.next.is(":=") && section == Section::Constant {
            return Err(self.expected("`:=` and the constant's value"));
        }
        let edge = (!is_scan && self.at(&["R_EDGE", "F_EDGE"])).then(|| self.advance());
        let shape = self.initialised(shape)?;
        for name in names {
            let shape = self.preset(name, &shape)?;
            let mut meaning = match section {
                Section::Constant => self.named_constant(name, shape)?,
                Section::External { is_constant } => self.external(name, &shape, is_constant)?,
                _ => self.variable_in(section, name, address, &shape)?,
            };
            if let Some(edge) = edge {
                meaning = self.edge_of(name, meaning, edge)?;
            }
            self.declare(name, meaning, self.unit.kind != UnitKind::Controller)?;
        }
        Ok(())
    }

    /// With the initial value that the declaration of this instance gives to a member.
    pub(super) fn preset(&mut self, name: Token<'_>, shape: &Shape) -> Parsed<Shape> {
        let key = name.text.to_lowercase();
        if !self.unit.presets.contains_key(&key) {
            return Ok(shape.clone());
        }
        match (shape, Arc::make_mut(&mut self.unit.presets).shift_remove(&key)) {
            (Shape::Simple(simple), Some(preset)) => {
                let initial = Some(self.constant_of(preset.span, |this| this.coerced(&preset, &simple.ty))?);
                Ok(Shape::Simple(Simple { initial, ..simple.clone() }))
            }
            _ => Err(self.error(name.span, format!("`{}` cannot start as one value", name.text))),
        }
    }

    /// The user can give another value for any but those of an instance or a function.
    pub(super) fn named_constant(&mut self, name: Token<'_>, mut shape: Shape) -> Parsed<Meaning> {
        let full_name = self.unit.qualified(name.text);
        if full_name == name.text {
            shape = self.overridden(name, shape)?;
        }
        self.allocate(&full_name, &shape, Storage::Constant, name.span)
    }

    /// A function's type, from its `:`. The result has the function's name.
    pub(super) fn result(&mut self, name: Token<'_>) -> Parsed<()> {
        if !self.eat(":") || self.eat("VOID") {
            return Ok(());
        }
        let shape = self.shape()?;
        self.eat(";");
        let result = self.variable_in(Section::Port(Direction::Out), name, None, &shape)?;
        self.unit.instance.ports.clear();
        self.declare(name, result, true)
    }

    fn variable_in(
        &mut self,
        section: Section,
        name: Token<'_>,
        address: Option<Token<'_>>,
        shape: &Shape,
    ) -> Parsed<Meaning> {
        let is_function = self.unit.kind == UnitKind::Function;
        let is_top = self.unit.is_top;
        let storage = match section {
            Section::Port(Direction::In) if is_top => Storage::Sensed,
            Section::Port(Direction::InOut) if is_top => {
                self.limit(Limit::Alias);
                Storage::Shared
            }
            Section::Port(Direction::Out) if is_top => Storage::Output,
            Section::Port(Direction::InOut) | Section::Temporary => Storage::Temporary,
            _ if is_function => Storage::Temporary,
            _ => Storage::Register,
        };
        if let Shape::Simple(Simple { initial: Some(_), .. }) = shape
            && storage == Storage::Sensed
            && !self.is_plain()
        {
            return Err(self.error(name.span, "an input has no initial value: it is read in every scan"));
        }
        if storage == Storage::Sensed && matches!(shape, Shape::Instance(..)) && self.is_plain() {
            let refusal = self.unsupported_at(name.span, "an instance that is an input is");
            return Ok(Meaning::Faulty(Arc::new(refusal)));
        }
        let meaning = self.located(name, address, shape, storage)?;
        // A unit may be called twice in a scan.
        let starts_afresh = match section {
            Section::Port(Direction::InOut) => false,
            _ if is_top => is_function && storage == Storage::Output,
            _ => storage == Storage::Temporary,
        };
        if starts_afresh && address.is_none() {
            let resets = self.resets(&meaning, name.span)?;
            let instance = &mut self.unit.instance;
            if section == Section::Port(Direction::In) { &mut instance.defaults } else { &mut instance.body }
                .extend(resets);
        }
        if let Section::Port(direction) = section {
            self.unit.instance.ports.insert(name.text.to_lowercase(), direction);
        }
        Ok(meaning)
    }

    /// What an input with `R_EDGE` or `F_EDGE` is in the body.
    fn edge_of(&mut self, name: Token<'_>, input: Meaning, edge: Token<'_>) -> Parsed<Meaning> {
        let level = self.load(&input, name.span)?;
        if *level.ty() != Type::Bool || self.unit.kind == UnitKind::Function {
            return Err(self.error(edge.span, "only a BOOL of a function block or a program has edges"));
        }
        let kind = if edge.is("R_EDGE") { "R_TRIG" } else { "F_TRIG" };
        let (detect, output) = self.detector(&self.unit.qualified(name.text), kind, level, name.span)?;
        self.unit.instance.body.extend(detect);
        self.unit.edges.push((name.text.to_lowercase(), input));
        Ok(output)
    }
}
