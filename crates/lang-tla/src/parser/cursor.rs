//! The parser's cursor over tokens, and its entry points.

use certes_syntax::{Cursor, Diagnostic, Nesting, Source, Span};

use super::ast::{Expr, Module, Name, Place};
use super::lexer::{Kind, Token, tokens};

pub(super) type Parse<T> = Result<T, Diagnostic>;

/// A syntax tree, with the words and strings of its text in order, which decides how TLC sorts them.
#[derive(Debug)]
pub(crate) struct Parsed<T> {
    pub(crate) tree: T,
    pub(crate) words: Vec<String>,
    pub(crate) texts: Vec<String>,
}

/// Where each module of a text starts, with the text from its name on.
fn headers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices("MODULE").filter_map(|(at, keyword)| {
        let before = text[..at].trim_end();
        before
            .ends_with("----")
            .then(|| (before.trim_end_matches('-').len(), text[at + keyword.len()..].trim_start()))
    })
}

/// Parses the first module of a source. Text before and after it is ignored.
pub(crate) fn parse_module(source: &Source, file: u32) -> Parse<Parsed<Module>> {
    let (start, _) = headers(source.text()).next().ok_or_else(|| {
        Diagnostic::error("no module starts here")
            .at(source, Span::new(0, 0))
            .with_help("a module opens with `---- MODULE Name ----` and closes with `====`")
    })?;
    Parser::new(source, file, start)?.whole(Parser::module)
}

/// Parses a further module of a source, if it has one of this name.
pub(crate) fn parse_later_module(source: &Source, file: u32, name: &str) -> Option<Parse<Parsed<Module>>> {
    let is_named =
        |rest: &str| rest.strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with("----"));
    let (start, _) = headers(source.text()).skip(1).find(|(_, rest)| is_named(rest))?;
    Some(Parser::new(source, file, start).and_then(|parser| parser.whole(Parser::module)))
}

/// Parses a source that is one expression.
pub(crate) fn parse_expression(source: &Source, file: u32) -> Parse<Parsed<Expr>> {
    Parser::new(source, file, 0)?.whole(Parser::expression)
}

pub(super) struct Parser<'a> {
    source: &'a Source,
    tokens: Vec<Token>,
    pub(super) at: usize,
    /// The column of the innermost open bullet. A token at or left of it ends the bullet's item.
    pub(super) fence: Option<u32>,
    nesting: Nesting,
}

impl Cursor for Parser<'_> {
    fn is(&self, symbol: &str) -> bool {
        self.symbol() == symbol
    }

    fn skip(&mut self) {
        self.advance();
    }

    fn point(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.source, self.place().span())
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = (self.token(0).kind != Kind::End).then(|| self.source.slice(self.place().span()));
        let error = self.point(Diagnostic::expected(what, found));
        match (found, self.peek()) {
            (Some(_), Kind::End) => {
                error.with_help("an item of a bullet list must stay to the right of its bullet")
            }
            _ => error,
        }
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}

impl<'a> Parser<'a> {
    pub(super) fn new(source: &'a Source, file: u32, start: usize) -> Parse<Self> {
        Ok(Self {
            source,
            tokens: tokens(source, file, start)?,
            at: 0,
            fence: None,
            nesting: Nesting::default(),
        })
    }

    pub(super) fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<Parsed<T>> {
        let tree = parse(&mut self)?;
        if *self.peek() != Kind::End {
            return Err(self.expected("the end"));
        }
        let (mut words, mut texts) = (Vec::new(), Vec::new());
        for token in self.tokens {
            match token.kind {
                Kind::Word(word) => words.push(word),
                Kind::Text(text) => texts.push(text),
                _ => {}
            }
        }
        Ok(Parsed { tree, words, texts })
    }

    /// A token ahead, whatever its column.
    pub(super) fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub(super) fn peek_at(&self, ahead: usize) -> &Kind {
        let token = self.token(ahead);
        if self.fence.is_some_and(|fence| token.column <= fence) { &Kind::End } else { &token.kind }
    }

    pub(super) fn peek(&self) -> &Kind {
        self.peek_at(0)
    }

    /// The symbol or keyword ahead, or the empty string.
    pub(super) fn symbol_at(&self, ahead: usize) -> &'static str {
        if let Kind::Symbol(symbol) = self.peek_at(ahead) { symbol } else { "" }
    }

    pub(super) fn symbol(&self) -> &'static str {
        self.symbol_at(0)
    }

    pub(super) fn is_word_at(&self, ahead: usize) -> bool {
        matches!(self.peek_at(ahead), Kind::Word(_))
    }

    pub(super) fn place(&self) -> Place {
        self.token(0).place
    }

    /// From `start` to the last token taken.
    pub(super) fn since(&self, start: Place) -> Place {
        start.to(self.tokens[self.at.saturating_sub(1)].place)
    }

    pub(super) fn advance(&mut self) -> Place {
        let place = self.place();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        place
    }

    pub(super) fn name(&mut self) -> Parse<Name> {
        match self.peek() {
            Kind::Word(word) => Ok(Name { text: word.clone(), place: self.advance() }),
            _ => Err(self.expected("a name")),
        }
    }

    /// Takes the next token as the name `text`.
    pub(super) fn named(&mut self, text: &str) -> Name {
        Name { text: text.into(), place: self.advance() }
    }

    pub(super) fn error(&self, place: Place, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, place.span())
    }
}
