//! A first pass over plain Structured Text, which notes where each global name is declared.

use std::collections::HashSet;
use std::sync::Arc;

use certes_syntax::{Cursor, Span};

use super::configuration::Configuration;
use super::units::UnitKind;
use super::{Parsed, Parser};
use crate::joined::Extent;
use crate::lexer::{Kind, Spelt, Token};
use crate::names::{Block, Meaning, Unread};

#[derive(Default)]
pub(super) struct Contents<'a> {
    pub(super) units: Vec<Listed<'a>>,
    /// The words that units and types mention, in lower case, less each unit's own name.
    pub(super) mentioned: HashSet<String>,
    pub(super) configuration: Configuration<'a>,
    pub(super) extents: Vec<Extent>,
}

#[derive(Clone, Copy)]
pub(super) struct Listed<'a> {
    pub(super) kind: UnitKind,
    pub(super) name: Token<'a>,
}

impl<'a> Contents<'a> {
    pub(super) fn unit(&self, name: &str) -> Option<Listed<'a>> {
        self.units.iter().copied().find(|unit| unit.name.is(name))
    }

    fn note(&mut self, name: Token<'_>, span: Span, frame: [&'static str; 2]) {
        self.extents.push(Extent { name: name.text.to_lowercase(), span, frame });
    }
}

impl<'a> Parser<'a> {
    pub(super) fn contents(&mut self) -> Parsed<Contents<'a>> {
        let mut contents = Contents::default();
        while self.next.kind != Kind::End
            && self.shelf.start.is_none_or(|start| self.next.span.start() < start)
        {
            self.list_next(&mut contents)?;
        }
        Ok(contents)
    }

    pub(super) fn list_next(&mut self, contents: &mut Contents<'a>) -> Parsed<()> {
        if self.eat("PROGRAM") {
            self.list_unit(UnitKind::Program, contents)
        } else if self.eat("FUNCTION_BLOCK") {
            self.list_unit(UnitKind::Block, contents)
        } else if self.eat("FUNCTION") {
            self.list_unit(UnitKind::Function, contents)
        } else if self.eat("TYPE") {
            self.list_types(contents)
        } else if self.eat("VAR_GLOBAL") {
            self.list_globals(contents)
        } else if self.eat("CONFIGURATION") {
            self.configuration(contents)
        } else if self.at(&["INTERFACE", "CLASS"]) {
            self.list_class()
        } else if self.eat(";") {
            Ok(())
        } else {
            Err(self.expected("PROGRAM, FUNCTION_BLOCK, FUNCTION, TYPE, VAR_GLOBAL or CONFIGURATION"))
        }
    }

    /// Takes a token of something that `closing` has yet to end.
    pub(super) fn pass(&mut self, closing: &str) -> Parsed<Token<'a>> {
        let is_cut_short = matches!(self.next.kind, Kind::End | Kind::Unclosed);
        if is_cut_short || self.at(&["PROGRAM", "FUNCTION_BLOCK", "FUNCTION"]) {
            return Err(self.expected(&format!("`{closing}`")));
        }
        Ok(self.advance())
    }

    fn list_unit(&mut self, kind: UnitKind, contents: &mut Contents<'a>) -> Parsed<()> {
        let keyword = self.last;
        while self.at(&["PUBLIC", "INTERNAL", "FINAL", "ABSTRACT"]) && !self.is_keyword(self.second()) {
            self.advance();
        }
        let name = self.name()?;
        let start = name.span.end();
        let meaning = match kind {
            UnitKind::Block => Meaning::Block(Block { is_standard: false, start }),
            UnitKind::Function => Meaning::Unread(Unread::Function, start),
            _ => Meaning::Faulty(Arc::new(
                self.unsupported_at(name.span, "a PROGRAM that another unit uses is"),
            )),
        };
        self.declare(name, meaning, false)?;
        contents.units.push(Listed { kind, name });
        while !self.eat(kind.closing()) {
            let word = self.pass(kind.closing())?;
            self.storage.reads_eno |= word.is(".") && self.next.is("ENO");
            if word.is("VAR_GLOBAL") {
                self.list_globals(contents)?;
            } else if word.kind == Kind::Word && !word.is(name.text) && !self.is_borrowed(word.span) {
                contents.mentioned.insert(word.text.to_lowercase());
            }
        }
        contents.note(name, keyword.to(self.last), ["", ""]);
        Ok(())
    }

    /// One that uses it is refused.
    fn list_class(&mut self) -> Parsed<()> {
        let refusal = Meaning::Faulty(Arc::new(self.expected("a unit")));
        let closing = format!("END_{}", self.advance().text.to_uppercase());
        let name = self.name()?;
        while !self.eat(&closing) {
            self.pass(&closing)?;
        }
        self.declare(name, refusal, false)
    }

    fn list_types(&mut self, contents: &mut Contents<'a>) -> Parsed<()> {
        while !self.eat("END_TYPE") {
            let name = self.name()?;
            self.declare(name, Meaning::Unread(Unread::Type, name.span.end()), false)?;
            let words = self.pass_declaration("END_TYPE")?;
            if !self.is_borrowed(name.span) {
                contents.mentioned.extend(words.iter().map(|word| word.text.to_lowercase()));
            }
            contents.note(name, name.span.to(self.last), ["TYPE", "END_TYPE"]);
        }
        Ok(())
    }

    pub(super) fn list_globals(&mut self, contents: &mut Contents<'a>) -> Parsed<()> {
        let kind = if self.qualifiers() { Unread::Constant } else { Unread::Variable };
        while !self.eat("END_VAR") {
            let start = self.next.span.start();
            let (names, address) = self.declared_names()?;
            self.pass_declaration("END_VAR")?;
            for name in names {
                self.declare(name, Meaning::Unread(kind, start), false)?;
                self.note_global_at(address, name);
                let opening = if kind == Unread::Constant { "VAR_GLOBAL CONSTANT" } else { "VAR_GLOBAL" };
                contents.note(name, Span::new(start, self.last.end()), [opening, "END_VAR"]);
            }
        }
        Ok(())
    }

    /// The rest of a declaration, with the structs in it.
    fn pass_declaration(&mut self, closing: &str) -> Parsed<Vec<Token<'a>>> {
        let mut passed = Vec::new();
        let mut depth = 0_usize;
        while !self.next.is(closing) {
            let token = self.pass(closing)?;
            let closes = token.is("END_STRUCT") || token.is("END_UNION");
            if token.is("STRUCT") || token.is("UNION") {
                depth += 1;
            } else if closes {
                depth = depth.saturating_sub(1);
            }
            if depth == 0 && (closes || token.is(";")) {
                break;
            }
            passed.push(token);
        }
        while self.eat(";") {}
        Ok(passed)
    }
}
