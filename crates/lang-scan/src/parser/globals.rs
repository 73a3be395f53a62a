//! The global names of plain Structured Text, each of which is read when it is first needed.

use std::sync::Arc;

use certes_syntax::Cursor;

use super::storage::Storage;
use super::units::{Unit, UnitKind};
use super::{Parsed, Parser};
use crate::lexer::{Kind, Token};
use crate::names::{Block, Entry, Meaning, Unread};
use crate::shape::Shape;

impl Parser<'_> {
    /// What a global name stands for, whatever local name hides it.
    pub(super) fn global(&mut self, name: Token<'_>) -> Parsed<Meaning> {
        self.take_from_shelf(name)?;
        let key = name.text.to_lowercase();
        let Some(entry) = self.names.globals.get(&key).cloned() else { return Err(self.unknown(name)) };
        let (kind, start) = match entry.meaning {
            Meaning::Unread(..) if !self.storage.is_reading_file => {
                return Err(
                    self.error(name.span, format!("the unit that is checked does not use `{}`", name.text))
                );
            }
            Meaning::Unread(kind, start) => (kind, start),
            Meaning::Faulty(error) => return Err(Arc::unwrap_or_clone(error)),
            meaning => return Ok(meaning),
        };
        let cycle = match kind {
            Unread::Function => self.unsupported_at(entry.span, "a function that calls itself is"),
            _ => self.error(entry.span, format!("`{}` depends on itself", entry.name)),
        };
        self.names.globals[&key].meaning = Meaning::Faulty(Arc::new(cycle));
        let read = self.read_global(&entry, kind, start);
        self.names.globals[&key].meaning =
            read.clone().unwrap_or_else(|error| Meaning::Faulty(Arc::new(error)));
        read
    }

    fn read_global(&mut self, entry: &Entry, kind: Unread, start: usize) -> Parsed<Meaning> {
        let name = Token { kind: Kind::Word, text: &entry.name, span: entry.span };
        let text = Block { is_standard: false, start };
        if kind == Unread::Function {
            let unit = Unit::new(UnitKind::Function, &self.storage.unique(name.text));
            let routine =
                self.elsewhere(text, unit, |this| this.result(name).and_then(|()| this.unit_body()))?;
            return Ok(Meaning::Routine(Arc::new(routine)));
        }
        self.elsewhere(text, Unit::new(UnitKind::Value, ""), |this| {
            if kind == Unread::Type {
                this.expect(":")?;
                return this.named_type(name).map(Meaning::Type);
            }
            let (_, address) = this.declared_names()?;
            let shape = this.shape()?;
            this.pass_address(address);
            let shape = this.initialised(shape)?;
            this.semicolon()?;
            match kind {
                Unread::Constant => this.named_constant(name, shape),
                // The file that declares it may have programs that assign it.
                _ if this.is_borrowed(name.span) => this.located(name, address, &shape, Storage::Shared),
                _ => this.located(name, address, &shape, Storage::Global),
            }
        })
    }

    /// A member of an enumeration is known only once its type is read, and a requirement may name any constant.
    pub(super) fn read_types_and_constants(&mut self) -> Parsed<()> {
        self.storage.is_reading_file = true;
        for wanted in [Unread::Type, Unread::Constant] {
            for position in 0..self.names.globals.len() {
                let Entry { name, meaning, span } = self.names.globals[position].clone();
                if matches!(meaning, Meaning::Unread(kind, _) if kind == wanted) {
                    let given = self.overrides.len();
                    let read = self.global(Token { kind: Kind::Word, text: &name, span });
                    // An error is kept for whatever uses the name, unless it may be in a value that the user gave.
                    if self.overrides.len() < given {
                        read?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The variable that a `VAR_EXTERNAL` names. One that the file lacks is shared with others, unless it is a constant.
    pub(super) fn external(&mut self, name: Token<'_>, shape: &Shape, is_constant: bool) -> Parsed<Meaning> {
        let key = name.text.to_lowercase();
        if !self.names.globals.contains_key(&key) && !is_constant {
            let meaning = self.allocate(name.text, shape, Storage::Shared, name.span)?;
            self.names.globals.insert(key, Entry { name: name.text.to_owned(), meaning, span: name.span });
        }
        self.global(name)
    }
}
