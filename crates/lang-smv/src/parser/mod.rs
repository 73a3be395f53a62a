//! A recursive-descent parser with NuSMV's grammar and precedence.

mod expression;
mod module;

use certes_syntax::{Diagnostic, Nesting, Span, with_stack};

use crate::ast::{Id, Module, Name, Tree};
use crate::lexer::{Kind, Lexer, Token, opens_section};
use crate::places::Places;

type Parsed<T> = Result<T, Diagnostic>;

pub(crate) struct Parser<'a> {
    places: &'a Places,
    tree: &'a mut Tree,
    lexer: Lexer<'a>,
    token: Token<'a>,
    previous: Span,
    nesting: Nesting,
    /// In CTL a `U` belongs to the brackets around it.
    is_branching: bool,
}

impl<'a> Parser<'a> {
    /// A parser of the text at `span`.
    pub(crate) fn new(places: &'a Places, tree: &'a mut Tree, span: Span) -> Self {
        let mut lexer = Lexer::new(places.text(span), span.start());
        let (token, previous) = (lexer.token(), Span::new(span.start(), span.start()));
        Self { places, tree, lexer, token, previous, nesting: Nesting::default(), is_branching: false }
    }

    pub(crate) fn modules(mut self) -> Parsed<Vec<Module>> {
        let mut modules = vec![self.module()?];
        while self.token.kind != Kind::End {
            modules.push(self.module()?);
        }
        Ok(modules)
    }

    pub(crate) fn whole_expression(mut self) -> Parsed<Id> {
        let id = self.expression()?;
        self.eat(";");
        if self.token.kind == Kind::End { Ok(id) } else { Err(self.expected("an operator")) }
    }

    fn advance(&mut self) -> Token<'a> {
        self.previous = self.token.span;
        std::mem::replace(&mut self.token, self.lexer.token())
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_here = self.token.text == text;
        if is_here {
            self.advance();
        }
        is_here
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        let Token { kind, text, span } = self.token;
        match kind {
            Kind::End => {
                self.places.error(self.previous, format!("expected {wanted} after this, but the text ends"))
            }
            Kind::UnclosedComment => self.places.error(span, "this comment is never closed by `--/`"),
            Kind::Keyword => {
                self.places.error(span, format!("expected {wanted}, but found the reserved word `{text}`"))
            }
            _ => {
                let error = self.places.error(span, format!("expected {wanted}, but found `{text}`"));
                let upper = text.to_uppercase();
                if opens_section(&upper) {
                    error.with_help(format!("write `{upper}` in capitals"))
                } else {
                    error
                }
            }
        }
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.token.kind != Kind::Name {
            return Err(self.expected("a name"));
        }
        let Token { text, span, .. } = self.advance();
        Ok(Name { text: text.to_owned(), span })
    }

    fn is_at_section(&self) -> bool {
        self.token.kind == Kind::End || opens_section(self.token.text)
    }

    /// Items between commas, up to `closing`.
    fn list<T>(&mut self, closing: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{closing}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting.enter().map_err(|error| self.places.point(error, self.token.span))?;
        let parsed = with_stack(|| parse(self));
        self.nesting.leave();
        parsed
    }
}
