//! Parses and lowers in one pass. A `.scan` file declares every name before it is used. In plain Structured Text the
//! parser goes to a declaration when it first meets the name.

mod addresses;
mod arguments;
mod arithmetic;
mod blocks;
mod borrowing;
mod builtins;
mod calls;
mod chart;
mod configuration;
mod contents;
mod controller;
mod conversions;
mod counting;
mod declarations;
mod expression;
mod functions;
mod globals;
mod initial;
mod loops;
mod operand;
mod paths;
mod places;
mod platform;
mod project;
mod scheduling;
mod sfc;
mod standard;
mod statements;
mod storage;
mod transcendental;
mod types;
mod units;

use std::collections::HashSet;
use std::sync::Arc;

use certes_controller::{Budget, BuildError, Controller, ControllerBuilder, Expr, Stmt, Type};
use certes_syntax::{Cursor, Diagnostic, Nesting, Outline, Source, Span, SymbolKind};

pub(crate) use self::controller::program;
pub(crate) use self::operand::Operand;
pub(crate) use self::project::{project, separate_units, task_interval};
pub(crate) use self::standard::LIBRARY;
use self::units::{Unit, UnitKind};
use crate::dialect::Dialect;
use crate::lexer::{Kind, Lexer, Spelt, Token};
use crate::names::{Entry, Meaning, Names, Unread};

type Parsed<T> = Result<T, Diagnostic>;

pub(crate) struct Parser<'a> {
    source: &'a Source,
    /// Where the user's file ends in it, and what that borrows from others begins.
    own_end: usize,
    /// Of the source, or of the standard blocks while one is read.
    lexer: Lexer<'a>,
    source_lexer: Lexer<'a>,
    next: Token<'a>,
    last: Span,
    nesting: Nesting,
    names: Names,
    outline: Outline,
    /// The uses that the outline has, since a text may be read many times.
    outlined: HashSet<Span>,
    builder: ControllerBuilder,
    /// The type that is wanted, which numbers take if nothing else gives them one.
    wanted: Option<Type>,
    unit: Unit,
    /// The values for constants that have not been used yet.
    overrides: Vec<(&'a str, &'a str)>,
    /// The timers and edge detectors that are not run just once in every scan.
    irregular: HashSet<String>,
    storage: storage::Ledger,
    platform: platform::Platform,
    shelf: borrowing::Shelf,
    /// The tokens that were read again for instances and loops, and the items that were gone through.
    work: usize,
    budget: Budget,
}

/// The most [work](Parser::work) for one file.
const MAX_WORK: usize = 1_000_000;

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
            _ if let Some(lacking) = self.lacking() => return self.unsupported(lacking),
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
    /// Its builder is a stand-in, until the controller's name is read.
    fn new(source: &'a Source, names: Names) -> Parsed<Self> {
        let lexer = Lexer::new(source.text(), names.dialect).for_any_vendor();
        let builder =
            Controller::builder("Main").map_err(|error| diagnostic(source, &error, Span::default()))?;
        Ok(Self {
            source,
            own_end: source.text().len(),
            lexer,
            source_lexer: lexer,
            next: lexer.at(0),
            last: Span::default(),
            nesting: Nesting::default(),
            names,
            outline: Outline::default(),
            outlined: HashSet::new(),
            builder,
            wanted: None,
            unit: Unit::new(UnitKind::Value, ""),
            overrides: Vec::new(),
            irregular: HashSet::new(),
            storage: storage::Ledger::default(),
            platform: platform::Platform::default(),
            shelf: borrowing::Shelf::default(),
            work: 0,
            budget: Budget::unlimited(),
        })
    }

    fn plain(source: &'a Source) -> Parsed<Self> {
        Self::new(source, Names { dialect: Dialect::Plain, ..Names::default() })
    }

    /// A source that is one value.
    pub(crate) fn whole(source: &'a Source, names: Names, ty: &Type) -> Parsed<Expr> {
        let mut parser = Self::new(source, names)?;
        let start = parser.next.span;
        let value = parser.value(ty)?;
        parser.end()?;
        if !parser.unit.prelude.is_empty() {
            return Err(parser.unsupported_at(
                start.to(parser.last),
                "in a requirement, what PLCs may compute differently is",
            ));
        }
        Ok(value)
    }

    fn end(&self) -> Parsed<()> {
        if self.next.kind == Kind::End { Ok(()) } else { Err(self.expected("the end")) }
    }

    fn is_borrowed(&self, span: Span) -> bool {
        span.start() > self.own_end
    }

    fn is_plain(&self) -> bool {
        self.names.dialect == Dialect::Plain
    }

    fn is_keyword(&self, token: Token<'_>) -> bool {
        self.names.dialect.reserves(token.text)
    }

    fn advance(&mut self) -> Token<'a> {
        self.last = self.next.span;
        std::mem::replace(&mut self.next, self.lexer.at(self.last.end()))
    }

    /// Goes on reading at an offset.
    fn go_to(&mut self, offset: usize) {
        self.last = Span::new(offset, offset);
        self.next = self.lexer.at(offset);
    }

    fn second(&self) -> Token<'a> {
        self.lexer.after(self.next)
    }

    fn at(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.next.is(text))
    }

    /// A closing keyword, after which a `;` may stand.
    fn close(&mut self, keyword: &str) -> Parsed<()> {
        self.expect(keyword).map(|()| _ = self.eat(";"))
    }

    /// The `;` after a statement or a declaration. Plain Structured Text can do without it before a closing keyword.
    fn semicolon(&mut self) -> Parsed<()> {
        if self.is_plain() && self.at_closing() { Ok(()) } else { self.expect(";") }
    }

    fn at_closing(&self) -> bool {
        self.next.text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("END_"))
            && self.is_keyword(self.next)
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.source, span)
    }

    /// `what` ends in `is` or `are`.
    fn unsupported(&self, what: &str) -> Diagnostic {
        self.unsupported_at(self.next.span, what)
    }

    fn unsupported_at(&self, span: Span, what: &str) -> Diagnostic {
        Diagnostic::unsupported(format!("{what} not supported")).at(self.source, span)
    }

    /// What the next token starts, if that is in some vendor's Structured Text and has no meaning here.
    fn lacking(&self) -> Option<&'static str> {
        Some(match self.next.kind {
            _ if !self.is_plain() => return None,
            Kind::Directive => "a pragma that may change what the program does is",
            Kind::Text if self.next.text.starts_with('"') => "WSTRING, and a name in quotes, are",
            Kind::Text => "STRING is",
            _ if self.at(&["^", "?", "REF", "THIS", "SUPER", "NULL"]) => "pointers and references are",
            _ if self.next.is("#") => "a name after `#`, as in Siemens' SCL, is",
            _ if self.at(&["METHOD", "PROPERTY", "EXTENDS", "IMPLEMENTS", "INTERFACE", "CLASS"]) => {
                "object-oriented programming is"
            }
            _ if self.at(&["NAMESPACE", "USING"]) => "namespaces are",
            _ if self.next.is("ACTION") => "an ACTION outside a chart is",
            _ if self.next.is("VAR_CONFIG") => "VAR_CONFIG is",
            _ if self.next.is("VAR_ACCESS") => "VAR_ACCESS is",
            _ => return None,
        })
    }

    /// Blames an error of the builder on what was read from `start` on.
    fn built<T>(&self, start: Span, result: Result<T, BuildError>) -> Parsed<T> {
        result.map_err(|error| diagnostic(self.source, &error, start.to(self.last)))
    }

    /// The same for a step that changes the builder.
    fn build<T>(
        &mut self,
        span: Span,
        step: impl FnOnce(&mut ControllerBuilder) -> Result<T, BuildError>,
    ) -> Parsed<T> {
        step(&mut self.builder).map_err(|error| diagnostic(self.source, &error, span))
    }

    /// Statements as one.
    fn sequence(&self, start: Span, statements: Vec<Stmt>) -> Parsed<Stmt> {
        match <[Stmt; 1]>::try_from(statements) {
            Ok([only]) => Ok(only),
            Err(statements) => self.built(start, Stmt::when(true, statements)),
        }
    }

    /// Counts work that the length of the file does not bound.
    fn spend(&mut self, work: usize) -> Parsed<()> {
        const BETWEEN_CHECKS: usize = 1_000;
        let before = self.work;
        self.work = before.saturating_add(work);
        if before == 0 || before / BETWEEN_CHECKS != self.work / BETWEEN_CHECKS {
            self.budget.check().map_err(|reason| Diagnostic::error(reason.to_string()))?;
        }
        if self.work > MAX_WORK {
            let message =
                format!("writing out its instances and loops takes more than the limit of {MAX_WORK} steps");
            return Err(self.error(self.last, message));
        }
        Ok(())
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        match self.next.kind {
            Kind::Word if self.is_keyword(self.next) => {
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
            Meaning::Constant(_) | Meaning::Unread(Unread::Constant, _) => SymbolKind::Constant,
            Meaning::Type(_) | Meaning::Block(_) | Meaning::Unread(Unread::Type, _) => SymbolKind::Type,
            Meaning::Function(_) | Meaning::Unread(Unread::Function, _) => SymbolKind::Function,
            _ => SymbolKind::Variable,
        };
        if (!is_local || self.is_plain() && self.unit.is_top) && !self.is_borrowed(name.span) {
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

    /// The declaration of a name, if it can be seen from here.
    fn entry(&self, name: &str) -> Option<&Entry> {
        let key = name.to_lowercase();
        let is_visible = |entry: &&Entry| match entry.meaning {
            _ if self.unit.instance.is_standard => false,
            Meaning::Constant(_) | Meaning::Type(_) | Meaning::Function(_) | Meaning::Block(_) => true,
            // In a `.scan` file, a function block sees none of the controller's variables.
            _ => self.is_plain() || self.unit.kind != UnitKind::Block,
        };
        self.names.locals.get(&key).or_else(|| self.names.globals.get(&key).filter(is_visible))
    }

    fn resolve(&mut self, name: Token<'_>) -> Parsed<Meaning> {
        if self.entry(name.text).is_none() {
            self.take_from_shelf(name)?;
        }
        let Some(Entry { meaning, span, .. }) = self.entry(name.text).cloned() else {
            return Err(self.unknown(name));
        };
        self.refer(name.span, span);
        match meaning {
            Meaning::Unread(..) => self.global(name),
            Meaning::Faulty(error) => Err(Arc::unwrap_or_clone(error)),
            meaning => Ok(meaning),
        }
    }

    fn unknown(&self, name: Token<'_>) -> Diagnostic {
        let help = match self.names.dialect {
            Dialect::Scan => "declare a name above its first use",
            Dialect::Plain if name.is("EN") || name.is("ENO") => {
                return self
                    .unsupported_at(name.span, "EN and ENO within a unit that does not declare them are");
            }
            Dialect::Plain if name.is("THIS") || name.is("SUPER") => {
                return self.unsupported_at(name.span, "object-oriented programming is");
            }
            Dialect::Plain => "declare it here, or in a .st file beside this one or in a --module-path",
        };
        let error = self.error(name.span, format!("unknown name `{}`", name.text)).with_help(help);
        error.suggest(name.text, self.names.all())
    }

    fn refer(&mut self, used: Span, declared: Span) {
        if !self.unit.instance.is_standard
            && !self.is_borrowed(used)
            && !self.is_borrowed(declared)
            && self.outlined.insert(used)
        {
            self.outline.refer(used, declared);
        }
    }

    /// The tokens from `start` to the last one read, on one line and without comments.
    fn quoted(&self, start: Span) -> String {
        let (mut text, mut end) = (String::new(), start.start());
        while end < self.last.end() {
            let next = self.lexer.at(end);
            text.extend([if next.span.start() > end { " " } else { "" }, next.text]);
            end = next.span.end();
        }
        text
    }
}
