//! Parses and lowers in one pass, since every name is declared before it is used.

mod blocks;
mod builtins;
mod chart;
mod controller;
mod declarations;
mod expression;
mod operand;
mod statements;

use std::collections::HashSet;

use certes_controller::{BuildError, Chart, ControllerBuilder, Expr, Type};
use certes_syntax::{Cursor, Diagnostic, Nesting, Outline, Source, Span, SymbolKind};

pub(crate) use self::controller::program;
use crate::lexer::{Kind, Spelt, Token, token};
use crate::names::{Entry, Instance, Meaning, Names, is_keyword};

type Parsed<T> = Result<T, Diagnostic>;

pub(crate) struct Parser<'a> {
    source: &'a Source,
    next: Token<'a>,
    last: Span,
    nesting: Nesting,
    names: Names,
    outline: Outline,
    /// The type that is wanted, which numbers take if nothing else gives them one.
    wanted: Option<Type>,
    /// While a chart is read, it holds the builder, since asking for a step's time declares a register.
    chart: Option<(ControllerBuilder, Chart)>,
    /// The instance whose function block is being read.
    instance: Option<Instance>,
    /// The timers and edge detectors that are not run just once in every scan.
    irregular: HashSet<String>,
}

pub(crate) fn diagnostic(source: &Source, error: &BuildError, span: Span) -> Diagnostic {
    Diagnostic::error(error.to_string()).at(source, error.span().unwrap_or(span))
}

impl Cursor for Parser<'_> {
    fn is(&self, text: &str) -> bool {
        self.next.is(text)
    }

    fn skip(&mut self) {
        self.advance();
    }

    fn point(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.source, self.next.span)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let error = self.point(match self.next.kind {
            Kind::Unclosed => Diagnostic::error("this comment or text does not end"),
            kind => Diagnostic::expected(what, (kind != Kind::End).then_some(self.next.text)),
        });
        match self.next.text {
            "==" => error.with_help("equality is `=`"),
            "!=" => error.with_help("inequality is `<>`"),
            "->" => error.with_help("implication is `=>`"),
            "=" if what == "`:=`" => error.with_help("assignment is `:=`"),
            _ => error,
        }
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source, names: Names) -> Self {
        let (last, nesting, outline) = Default::default();
        Self {
            source,
            next: token(source.text(), 0),
            last,
            nesting,
            names,
            outline,
            wanted: None,
            chart: None,
            instance: None,
            irregular: HashSet::new(),
        }
    }

    /// A source that is one value.
    pub(crate) fn whole(source: &'a Source, names: Names, ty: &Type) -> Parsed<Expr> {
        let mut parser = Self::new(source, names);
        let value = parser.value(ty)?;
        if parser.next.kind == Kind::End { Ok(value) } else { Err(parser.expected("the end")) }
    }

    fn advance(&mut self) -> Token<'a> {
        self.last = self.next.span;
        std::mem::replace(&mut self.next, token(self.source.text(), self.last.end()))
    }

    fn second(&self) -> Token<'a> {
        token(self.source.text(), self.next.span.end())
    }

    fn at(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.next.is(text))
    }

    /// A closing keyword, after which a `;` may stand.
    fn close(&mut self, keyword: &str) -> Parsed<()> {
        self.expect(keyword).map(|()| _ = self.eat(";"))
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, span)
    }

    fn unsupported(&self, what: &str) -> Diagnostic {
        Diagnostic::unsupported(format!("{what} not supported")).at(self.source, self.next.span)
    }

    /// Blames an error of the builder on what was read from `start` on.
    fn built<T>(&self, start: Span, result: Result<T, BuildError>) -> Parsed<T> {
        result.map_err(|error| diagnostic(self.source, &error, start.to(self.last)))
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        match self.next.kind {
            Kind::Word if is_keyword(self.next.text) => {
                Err(self.expected("a name").with_help("that is a keyword, in any case"))
            }
            Kind::Word => Ok(self.advance()),
            _ => Err(self.expected("a name")),
        }
    }

    /// Quoted text, if it comes next.
    fn text(&mut self) -> Option<&'a str> {
        (self.next.kind == Kind::Text).then(|| self.advance().text).map(|text| &text[1..text.len() - 1])
    }

    fn declare(&mut self, name: Token<'_>, meaning: Meaning, is_local: bool) -> Parsed<()> {
        let kind = match meaning {
            Meaning::Constant(_) => SymbolKind::Constant,
            Meaning::Type(_) | Meaning::Block(_) => SymbolKind::Type,
            Meaning::Function(_) => SymbolKind::Function,
            _ => SymbolKind::Variable,
        };
        let is_local = is_local || self.instance.is_some();
        if !is_local {
            self.outline.declare(name.text, kind, name.span);
        }
        let scope = if is_local { &mut self.names.locals } else { &mut self.names.globals };
        match scope
            .insert(name.text.to_lowercase(), Entry { name: name.text.to_owned(), meaning, span: name.span })
        {
            None => Ok(()),
            Some(earlier) => {
                let line = self.source.line(earlier.span);
                Err(self
                    .error(name.span, format!("`{}` is declared twice", name.text))
                    .with_help(format!("`{}` is on line {line}", earlier.name)))
            }
        }
    }

    fn resolve(&mut self, name: Token<'_>) -> Parsed<Meaning> {
        // A function block sees none of the controller's variables.
        let is_visible = |entry: &&Entry| {
            self.instance.is_none()
                || self.names.locals.contains_key(&name.text.to_lowercase())
                || matches!(
                    entry.meaning,
                    Meaning::Constant(_) | Meaning::Type(_) | Meaning::Function(_) | Meaning::Block(_)
                )
        };
        let Some(entry) = self.names.get(name.text).filter(is_visible) else {
            let error = self
                .error(name.span, format!("unknown name `{}`", name.text))
                .with_help("declare a name above its first use");
            return Err(error.suggest(name.text, self.names.all()));
        };
        self.outline.refer(name.span, entry.span);
        Ok(entry.meaning.clone())
    }

    /// The tokens from `start` to the last one read, on one line and without comments.
    fn quoted(&self, start: Span) -> String {
        let (mut text, mut end) = (String::new(), start.start());
        while end < self.last.end() {
            let next = token(self.source.text(), end);
            text.extend([if next.span.start() > end { " " } else { "" }, next.text]);
            end = next.span.end();
        }
        text
    }
}
