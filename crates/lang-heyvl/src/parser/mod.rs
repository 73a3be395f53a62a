//! Recursive descent. Line ends mean nothing, and keywords are reserved only where they could start something.

mod expression;
mod statement;

use certes_expectation::Direction;
use certes_syntax::{Cursor, Diagnostic, Nesting, Source, Span};

use crate::ast::{Annotation, Item, Member, MemberKind, Parameter, Procedure, Type};
use crate::lexer::{self, Kind, Token};
use crate::{Result, error};

const MAX_ANNOTATIONS: usize = 1_000;

/// Words that would be misread as the start of an expression, a clause or an item.
const RESERVED: [&str; 18] = [
    "true", "false", "forall", "exists", "inf", "sup", "proc", "coproc", "domain", "func", "axiom", "pre",
    "post", "var", "if", "else", "while", "let",
];

/// Tokens are read as they are needed, so that a fault is found without reading the rest of the file.
struct Parser<'a> {
    source: &'a Source,
    ahead: [Token<'a>; 3],
    /// The place of the last token that was taken.
    taken: Span,
    /// Why the tokens end before the file does.
    fault: Option<Diagnostic>,
    nesting: Nesting,
}

pub(crate) fn file(source: &Source) -> Result<Vec<Item>> {
    let (ahead, (taken, fault, nesting)) = ([lexer::end(0); 3], Default::default());
    let mut parser = Parser { source, ahead, taken, fault, nesting };
    ahead.iter().for_each(|_| parser.skip());
    let items = parser.declarations();
    parser.fault.map_or(items, Err)
}

impl Cursor for Parser<'_> {
    fn is(&self, spelling: &str) -> bool {
        self.spelling(0) == spelling
    }

    fn skip(&mut self) {
        self.advance();
    }

    fn point(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.source, self.peek(0).span)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, .. } = self.peek(0);
        self.point(Diagnostic::expected(what, (kind != Kind::End).then_some(text)))
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.ahead[ahead]
    }

    /// The word or the main spelling of the symbol at a token, or nothing.
    fn spelling(&self, ahead: usize) -> &'a str {
        match self.peek(ahead) {
            Token { kind: Kind::Symbol(symbol), .. } => symbol,
            Token { kind: Kind::Word, text, .. } => text,
            _ => "",
        }
    }

    fn advance(&mut self) -> Span {
        let [taken, first, second] = self.ahead;
        let from = second.span.end();
        let third = lexer::token(self.source, from).unwrap_or_else(|fault| {
            self.fault = Some(fault);
            lexer::end(from)
        });
        (self.taken, self.ahead) = (taken.span, [first, second, third]);
        self.taken
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.taken)
    }

    fn is_name(&self) -> bool {
        self.peek(0).kind == Kind::Word && !RESERVED.contains(&self.spelling(0))
    }

    fn name(&mut self) -> Result<Span> {
        if self.is_name() { Ok(self.advance()) } else { Err(self.expected("a name")) }
    }

    /// One or more, with commas between, and perhaps one before a `)`.
    fn items<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") && !self.is(")") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn parenthesised<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let items = if self.is(")") { Vec::new() } else { self.items(item)? };
        if self.eat(")") { Ok(items) } else { Err(self.expected("`,` or `)`")) }
    }

    fn ty(&mut self) -> Result<Type> {
        if self.eat("[") {
            self.expect("]")?;
            return self.nested(Self::ty).map(|element| Type { lists: element.lists + 1, ..element });
        }
        Ok(Type { lists: 0, name: self.name().map_err(|_| self.expected("a type"))? })
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Parameter { name, ty: self.ty()? })
    }

    fn annotations(&mut self) -> Result<Vec<Annotation>> {
        let mut annotations = Vec::new();
        while self.is("@") {
            if annotations.len() == MAX_ANNOTATIONS {
                let message = format!("more annotations in a row than the limit of {MAX_ANNOTATIONS}");
                return error(self.source, self.peek(0).span, message);
            }
            let (start, name) = (self.advance(), self.name()?);
            let arguments = if self.is("(") { self.parenthesised(Self::expr)? } else { Vec::new() };
            annotations.push(Annotation { name, arguments, span: self.since(start) });
        }
        Ok(annotations)
    }

    fn declarations(&mut self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while self.peek(0).kind != Kind::End {
            items.push(if self.is("domain") { self.domain()? } else { Item::Procedure(self.procedure()?) });
            self.eat(";");
        }
        Ok(items)
    }

    /// The place among the tokens, to which [`Self::rewind`] can go back.
    fn place(&self) -> ([Token<'a>; 3], Span) {
        (self.ahead, self.taken)
    }

    fn rewind(&mut self, place: ([Token<'a>; 3], Span)) {
        (self.ahead, self.taken) = place;
    }

    fn procedure(&mut self) -> Result<Procedure> {
        let (start, annotations) = (self.peek(0).span, self.annotations()?);
        let direction = match self.spelling(0) {
            "proc" => Direction::Lower,
            "coproc" => Direction::Upper,
            "func" | "axiom" => {
                return error(self.source, self.peek(0).span, "this belongs inside a `domain`");
            }
            _ => return Err(self.expected("`proc`, `coproc` or `domain`")),
        };
        self.advance();
        let (name, inputs) = (self.name()?, self.parenthesised(Self::parameter)?);
        self.expect("->").map_err(|error| error.with_help("a procedure without results ends in `-> ()`"))?;
        let outputs = self.parenthesised(Self::parameter)?;
        let (mut pre, mut post) = (Vec::new(), Vec::new());
        while let keyword @ ("pre" | "post") = self.spelling(0) {
            self.advance();
            if keyword == "pre" { &mut pre } else { &mut post }.push(self.expr()?);
            self.eat(";");
        }
        let body = self.is("{").then(|| self.block()).transpose()?;
        Ok(Procedure {
            annotations,
            direction,
            name,
            inputs,
            outputs,
            pre,
            post,
            body,
            span: self.since(start),
        })
    }

    fn domain(&mut self) -> Result<Item> {
        let (start, name, mut members) = (self.advance(), self.name()?, Vec::new());
        self.expect("{")?;
        while !self.eat("}") {
            let keyword = self.spelling(0);
            if !matches!(keyword, "func" | "axiom") {
                return Err(self.expected("`func`, `axiom` or `}`"));
            }
            let (start, name) = (self.advance(), self.name()?);
            let kind = if keyword == "func" { self.function()? } else { MemberKind::Axiom(self.expr()?) };
            members.push(Member { name, kind, span: self.since(start) });
            self.eat(";");
        }
        Ok(Item::Domain { name, members, span: self.since(start) })
    }

    fn function(&mut self) -> Result<MemberKind> {
        let parameters = self.parenthesised(Self::parameter)?;
        self.expect(":")?;
        let result = self.ty()?;
        // It tunes one of Caesar's encodings, and means nothing.
        if self.eat("@") {
            self.expect("computable")?;
        }
        let body = self.eat("=").then(|| self.expr()).transpose()?;
        Ok(MemberKind::Function { parameters, result, body })
    }
}
