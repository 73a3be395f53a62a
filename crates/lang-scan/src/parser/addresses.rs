//! Variables at addresses. Two at one address are one.

use std::collections::HashMap;

use certes_controller::Type;
use certes_syntax::Span;

use super::platform::Limit;
use super::storage::Storage;
use super::{Parsed, Parser};
use crate::lexer::{Kind, Token};
use crate::names::Meaning;
use crate::shape::Shape;

#[derive(Default)]
pub(super) struct Addresses {
    at_address: HashMap<String, Meaning>,
    /// The global variable that is declared at each address.
    global_at: HashMap<String, (String, Span)>,
    /// For the inputs, outputs and memory, the size of the first address.
    sizes: HashMap<char, char>,
}

/// An address such as `%IX0.1`.
struct Address {
    area: char,
    size: char,
    /// It in one spelling, unless it is left open as in `%I*`.
    key: Option<String>,
}

impl Address {
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_uppercase();
        let area = text[1..].chars().next().filter(|area| "IQM".contains(*area))?;
        let size = text[2..].chars().next().filter(|size| "XBWDL".contains(*size));
        let place = &text[2 + usize::from(size.is_some())..];
        let size = size.unwrap_or('X');
        let numbers = || place.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u64>>>();
        let key = if place == "*" { None } else { Some(format!("{area}{size}{:?}", numbers()?)) };
        Some(Self { area, size, key })
    }

    fn ty(&self) -> Type {
        match self.size {
            'X' => Type::Bool,
            'B' => Type::USINT,
            'W' => Type::UINT,
            'D' => Type::UDINT,
            _ => Type::ULINT,
        }
    }
}

impl Parser<'_> {
    pub(super) fn note_global_at(&mut self, address: Option<Token<'_>>, name: Token<'_>) {
        if let Some(key) = address.and_then(|address| Address::parse(address.text)?.key) {
            self.storage.addresses.global_at.entry(key).or_insert((name.text.to_owned(), name.span));
        }
    }

    fn address(&self, token: Token<'_>) -> Parsed<Address> {
        Address::parse(token.text)
            .ok_or_else(|| self.error(token.span, "expected an address, such as %IX0.1 or %QW2"))
    }

    /// What is known to be at an address. A global variable that is declared there comes first, unless it is `asker`.
    fn known_at(&mut self, address: &Address, asker: Span) -> Parsed<Option<Meaning>> {
        let Some(key) = &address.key else { return Ok(None) };
        match self.storage.addresses.global_at.get(key).cloned() {
            Some((name, span)) if span != asker => {
                self.global(Token { kind: Kind::Word, text: &name, span }).map(Some)
            }
            _ => Ok(self.storage.addresses.at_address.get(key).cloned()),
        }
    }

    /// An address that a body uses in place of a name.
    pub(super) fn direct(&mut self, token: Token<'_>) -> Parsed<Meaning> {
        let address = self.address(token)?;
        if !self.storage.is_reading_file {
            return self.resolve(token);
        } else if let Some(known) = self.known_at(&address, token.span)? {
            return Ok(known);
        }
        let meaning = self.at_address(token.text, token, &address.ty().into(), token.span)?;
        self.declare(token, meaning.clone(), false).map(|()| meaning)
    }

    /// A variable of the unit at hand. If it has an address, that decides who assigns it.
    pub(super) fn located(
        &mut self,
        name: Token<'_>,
        address: Option<Token<'_>>,
        shape: &Shape,
        storage: Storage,
    ) -> Parsed<Meaning> {
        let full_name = self.unit.qualified(name.text);
        let Some(token) = address else { return self.allocate(&full_name, shape, storage, name.span) };
        let address = self.address(token)?;
        match (self.known_at(&address, name.span)?, shape) {
            (None, _) => self.at_address(&full_name, token, shape, name.span),
            (Some(Meaning::Var(var)), Shape::Simple(simple))
                if *var.ty() == simple.ty
                    && simple.range.is_none()
                    && simple.initial.as_ref().is_none_or(|initial| initial == var.initial()) =>
            {
                Ok(Meaning::Var(var))
            }
            _ => Err(self.unsupported_at(token.span, "two different declarations at one address are")),
        }
    }

    fn at_address(&mut self, name: &str, token: Token<'_>, shape: &Shape, span: Span) -> Parsed<Meaning> {
        let address = self.address(token)?;
        let storage = match address.area {
            'I' => Storage::Sensed,
            'Q' => Storage::Driven,
            _ => Storage::Global,
        };
        let meaning = self.allocate(name, shape, storage, span)?;
        if let Some(key) = address.key {
            let first_size = *self.storage.addresses.sizes.entry(address.area).or_insert(address.size);
            let may_overlap = first_size != address.size || !matches!(shape, Shape::Simple(_));
            // Inputs that overlap have fewer values than those that do not.
            if may_overlap && address.area != 'I' {
                self.limit(Limit::Overlap);
            }
            self.storage.addresses.at_address.insert(key, meaning.clone());
        }
        Ok(meaning)
    }
}
