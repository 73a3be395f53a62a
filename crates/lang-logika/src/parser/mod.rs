//! Statements, definitions and types.

mod expression;
mod proof;

use std::collections::HashSet;

use certes_syntax::{Cursor, Diagnostic, Nesting, Source, Span};

use crate::ast::{Def, Form, Name, Node, Parameter, TypeName};
use crate::lexer::{Class, Token, tokens};
use crate::{Result, unsupported};

const KEYWORDS: [&str; 8] = ["def", "else", "if", "import", "return", "val", "var", "while"];
const OTHER_KEYWORDS: [&str; 16] = [
    "case", "class", "do", "for", "match", "new", "object", "override", "package", "sealed", "super", "this",
    "throw", "trait", "try", "type",
];

/// A script's statements, and whether it imports anything but Sireum's own library.
pub(crate) fn parse(source: &Source) -> Result<(Vec<Node<'_>>, bool)> {
    let (nesting, named) = Default::default();
    let mut parser = Parser { source, tokens: tokens(source)?, at: 0, nesting, imports: false, named };
    let statements = parser.statements()?;
    parser.check_named_arguments(&statements)?;
    Ok((statements, parser.imports))
}

struct Parser<'a> {
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    at: usize,
    nesting: Nesting,
    imports: bool,
    /// The name of each argument that has one, after the name of what it is given to.
    named: Vec<(Option<&'a str>, Name<'a>)>,
}

impl Cursor for Parser<'_> {
    fn is(&self, text: &str) -> bool {
        self.is_at(0, text)
    }

    fn skip(&mut self) {
        self.next();
    }

    fn point(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.source, self.peek().span)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let Token { class, text, .. } = self.peek();
        self.point(match class {
            Class::Word if OTHER_KEYWORDS.contains(&text) => {
                Diagnostic::unsupported(format!("`{text}` is not supported"))
            }
            _ => Diagnostic::expected(what, (class != Class::End).then_some(text)),
        })
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}

impl<'a> Parser<'a> {
    fn ahead(&self, by: usize) -> Token<'a> {
        self.tokens[(self.at + by).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn next(&mut self) -> Name<'a> {
        let Token { text, span, .. } = self.peek();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        Name { text, span }
    }

    fn is_at(&self, by: usize, text: &str) -> bool {
        self.ahead(by).text == text && self.ahead(by).class != Class::Quoted
    }

    /// From `start` to the end of the latest token.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn is_name(&self) -> bool {
        let Token { class, text, .. } = self.peek();
        class == Class::Quoted
            || (class == Class::Word && !KEYWORDS.contains(&text) && !OTHER_KEYWORDS.contains(&text))
    }

    fn name(&mut self) -> Result<Name<'a>> {
        if self.is_name() { Ok(self.next()) } else { Err(self.expected("a name")) }
    }

    /// Items between brackets, with commas between them and perhaps one after the last.
    fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.nested(&mut item)?);
            if !self.is(close) && !self.eat(",") {
                return self.unexpected_after(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    /// In Scala any name after an expression is an infix operator.
    fn unexpected_after<T>(&self, what: &str) -> Result<T> {
        let operand_follows =
            !self.ahead(1).on_new_line && (self.ahead(1).class != Class::Punctuation || self.is_at(1, "("));
        let starts_line =
            || self.source.text()[..self.peek().span.start()].trim_end_matches([' ', '\t']).ends_with('\n');
        if self.is_name() && operand_follows && self.ahead(1).class != Class::Operator && !starts_line() {
            return unsupported(
                self.source,
                self.peek().span,
                format!("the infix operator `{}`", self.peek().text),
            );
        }
        Err(self.expected(what))
    }

    fn ends_statement(&self) -> bool {
        self.peek().on_new_line || self.is(";") || self.is("}")
    }

    /// Up to a closing brace or the end of the file.
    fn statements(&mut self) -> Result<Vec<Node<'a>>> {
        let mut statements = Vec::new();
        loop {
            while self.eat(";") {}
            if self.is("}") || self.peek().class == Class::End {
                return Ok(statements);
            }
            statements.extend(self.statement()?);
            if !self.ends_statement() {
                return self.unexpected_after("the end of the statement");
            }
        }
    }

    /// Only the script's own definitions have parameters whose names are known. Anywhere else a name would be
    /// dropped, and `assert(done = T)` would be `assert(T)`.
    fn check_named_arguments(&self, statements: &[Node<'a>]) -> Result<()> {
        let defined = |statement: &Node<'a>| match &*statement.form {
            Form::Def(def) => Some(def.name.text),
            _ => None,
        };
        let defined: HashSet<_> = statements.iter().filter_map(defined).collect();
        match self.named.iter().find(|(callee, _)| callee.is_none_or(|callee| !defined.contains(callee))) {
            Some((_, name)) => unsupported(self.source, name.span, "naming this argument")
                .map_err(|refusal| refusal.with_help("a comparison is written with `==`")),
            None => Ok(()),
        }
    }

    /// Passes over names that dots and commas join. Anything more on the line is no part of the import.
    fn import(&mut self) {
        self.imports |= !(self.is("org") && self.is_at(2, "sireum"));
        while !self.is("}") && self.peek().class != Class::End {
            self.at = self.peek().closer + 1;
            if !self.eat(".") && !self.eat(",") {
                break;
            }
        }
    }

    fn annotations(&mut self) -> Result<Vec<&'a str>> {
        let mut annotations = Vec::new();
        while self.eat("@") {
            annotations.push(self.name()?.text);
            if self.is("(") {
                self.at = self.peek().closer + 1;
            }
        }
        Ok(annotations)
    }

    fn statement(&mut self) -> Result<Option<Node<'a>>> {
        let (start, annotations) = (self.peek().span, self.annotations()?);
        let form = if self.eat("import") {
            self.import();
            return Ok(None);
        } else if self.eat("def") {
            Form::Def(Box::new(self.def(annotations)?))
        } else if self.is("val") || self.is("var") {
            let is_var = self.next().text == "var";
            if self.is("(") || self.is_at(1, "(") {
                return unsupported(self.source, self.peek().span, "a pattern");
            }
            let variable = Parameter { is_ghost: annotations.contains(&"spec"), ..self.parameter()? };
            self.expect("=")?;
            Form::Declare { variable, is_var, value: self.expression()? }
        } else if annotations.is_empty() {
            return self.expression().map(Some);
        } else {
            return Err(self.expected("`def`, `val` or `var`"));
        };
        Ok(Some(Node::new(form, self.since(start))))
    }

    fn def(&mut self, annotations: Vec<&'a str>) -> Result<Def<'a>> {
        let name = self.name()?;
        let type_parameter = |this: &mut Self| {
            let is_index = this.annotations()?.contains(&"index");
            Ok((this.name()?, is_index))
        };
        let type_parameters = if self.is("[") { self.list("[", "]", type_parameter)? } else { Vec::new() };
        let parameters = if self.is("(") { self.list("(", ")", Self::parameter)? } else { Vec::new() };
        // `def f() { … }` is Scala's old way to write `def f(): Unit = { … }`.
        let result = if self.is("{") {
            Some(TypeName { name: Name { text: "Unit", ..name }, arguments: Vec::new() })
        } else {
            let result = self.eat(":").then(|| self.ty()).transpose()?;
            self.expect("=").map(|()| result)?
        };
        Ok(Def { annotations, name, type_parameters, parameters, result, body: self.expression()? })
    }

    fn parameter(&mut self) -> Result<Parameter<'a>> {
        self.annotations()?;
        Ok(Parameter {
            name: self.name()?,
            ty: self.eat(":").then(|| self.ty()).transpose()?,
            is_ghost: false,
        })
    }

    fn ty(&mut self) -> Result<TypeName<'a>> {
        let start = self.peek().span;
        if self.is("=>") {
            return unsupported(self.source, start, "a parameter passed by name");
        }
        let mut arguments =
            if self.is("(") { self.list("(", ")", Self::ty)? } else { vec![self.simple_type()?] };
        if !self.eat("=>") {
            let only = arguments.pop().filter(|_| arguments.is_empty());
            return only.map_or_else(|| unsupported(self.source, self.since(start), "a tuple"), Ok);
        }
        arguments.push(self.nested(Self::ty)?);
        if !(self.eat("@") && self.eat("pure")) {
            return unsupported(self.source, self.since(start), "a function type that is not `@pure`");
        }
        Ok(TypeName { name: Name { text: "=>", span: self.since(start) }, arguments })
    }

    fn simple_type(&mut self) -> Result<TypeName<'a>> {
        let name = self.name()?;
        if self.is(".") {
            return unsupported(
                self.source,
                name.span,
                format!("the type `{}.{}`", name.text, self.ahead(1).text),
            );
        }
        Ok(TypeName { name, arguments: self.type_arguments()? })
    }

    fn type_arguments(&mut self) -> Result<Vec<TypeName<'a>>> {
        if self.is("[") { self.list("[", "]", Self::ty) } else { Ok(Vec::new()) }
    }
}
