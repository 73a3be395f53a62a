//! A recursive-descent parser with NuSMV's grammar and precedence.

mod expression;
mod module;

use certes_syntax::{Cursor, Diagnostic, Nesting, Span};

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

impl Cursor for Parser<'_> {
    fn is(&self, text: &str) -> bool {
        self.token.text == text
    }

    fn skip(&mut self) {
        self.advance();
    }

    fn point(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.places.point(diagnostic, self.token.span)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, span } = self.token;
        let (error, upper) = (self.point(Diagnostic::expected(what, Some(text))), text.to_uppercase());
        match kind {
            Kind::End => {
                self.places.point(Diagnostic::expected(&format!("{what} after this"), None), self.previous)
            }
            Kind::UnclosedComment => self.places.error(span, "this comment is never closed by `--/`"),
            Kind::Keyword => {
                self.places.error(span, format!("expected {what}, found the reserved word `{text}`"))
            }
            _ if opens_section(&upper) => error.with_help(format!("write `{upper}` in capitals")),
            _ => error,
        }
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}

impl<'a> Parser<'a> {
    /// A parser of the text at `span`.
    pub(crate) fn new(places: &'a Places, tree: &'a mut Tree, span: Span) -> Self {
        let mut lexer = Lexer::new(places.text(span), span.start());
        let (token, previous) = (lexer.token(), Span::new(span.start(), span.start()));
        Self { places, tree, lexer, token, previous, nesting: Nesting::default(), is_branching: false }
    }

    pub(crate) fn modules(mut self) -> Parsed<Vec<Module>> {
        let start = self.token.span;
        if self.eat("@") && !(self.expect("TIME_DOMAIN").map(|()| self.eat("none"))?) {
            return Err(self.places.unsupported(start.to(self.token.span), "a timed model of nuXmv"));
        }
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
}
