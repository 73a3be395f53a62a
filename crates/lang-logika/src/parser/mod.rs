//! Statements, definitions and types.

mod class;
mod expression;
mod pattern;
mod proof;

use certes_syntax::{Cursor, Diagnostic, Nesting, Source, Span};

use crate::ast::{Def, Form, Name, Node, OF_CLASS, Parameter, THIS, TUPLE, TypeName};
use crate::lexer::{Class, Token, tokens};
use crate::{Result, unsupported};

const KEYWORDS: [&str; 20] = [
    "case", "class", "def", "else", "extends", "for", "if", "import", "match", "object", "override",
    "package", "return", "sealed", "this", "trait", "type", "val", "var", "while",
];
const OTHER_KEYWORDS: [&str; 6] = ["do", "new", "super", "throw", "try", "yield"];

/// A script as it is written.
pub(crate) struct Parsed<'a> {
    pub(crate) statements: Vec<Node<'a>>,
    /// Whether it imports anything but Sireum's own library, or shares a package with other files.
    pub(crate) imports: bool,
    /// The name of each argument that has one.
    pub(crate) named: Vec<Span>,
    /// What is between the quotes of each plain string.
    pub(crate) texts: Vec<&'a str>,
}

pub(crate) fn parse(source: &Source) -> Result<Parsed<'_>> {
    let (nesting, named, texts) = Default::default();
    let tokens = tokens(source)?;
    let mut parser = Parser {
        source,
        tokens,
        at: 0,
        nesting,
        imports: false,
        is_packaged: false,
        in_range: false,
        in_trait: false,
        named,
        texts,
    };
    parser.check_quoted_names()?;
    let statements = parser.statements()?;
    if parser.peek().class != Class::End {
        return Err(parser.expected("a statement"));
    }
    let imports = parser.imports || parser.is_packaged;
    Ok(Parsed { statements, imports, named: parser.named, texts: parser.texts })
}

struct Parser<'a> {
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    at: usize,
    nesting: Nesting,
    imports: bool,
    is_packaged: bool,
    /// Whether this is the range of a `for`.
    in_range: bool,
    in_trait: bool,
    named: Vec<Span>,
    texts: Vec<&'a str>,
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
            Class::Word if text == "_" => Diagnostic::unsupported("`_` here is not supported"),
            Class::Operator if text == "?" => Diagnostic::unsupported("`?` is not supported"),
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

    /// Names that dots join, as one.
    fn path(&mut self) -> Result<Name<'a>> {
        let first = self.name()?;
        if !self.is(".") {
            return Ok(first);
        }
        while self.eat(".") {
            self.name()?;
        }
        let span = self.since(first.span);
        Ok(Name { text: self.source.slice(span), span })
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
        self.peek().on_new_line || self.is(";") || self.is("}") || self.is("case")
    }

    /// Up to a closing brace, the next case, or the end of the file.
    fn statements(&mut self) -> Result<Vec<Node<'a>>> {
        let mut statements = Vec::new();
        loop {
            while self.eat(";") {}
            if self.is("}") || self.is("case") || self.peek().class == Class::End {
                return Ok(statements);
            }
            statements.extend(self.statement()?);
            if !self.ends_statement() {
                return self.unexpected_after("the end of the statement");
            }
        }
    }

    /// The members of objects and classes get qualified names, which no other name may pass for.
    fn check_quoted_names(&self) -> Result<()> {
        let has_members = |token: &Token<'_>| {
            token.class == Class::Word && ["object", "class", "trait"].contains(&token.text)
        };
        let is_qualified = |token: &&Token<'_>| {
            token.class == Class::Quoted && (token.text.contains(['.', '(', OF_CLASS]) || token.text == THIS)
        };
        match self.tokens.iter().find(is_qualified).filter(|_| self.tokens.iter().any(has_members)) {
            Some(token) => unsupported(self.source, token.span, "this name beside an object or a class"),
            None => Ok(()),
        }
    }

    /// Reads names that dots and commas join. Anything more on the line is no part of the import.
    fn import(&mut self) -> Vec<Node<'a>> {
        self.imports |= !(self.is("org") && self.is_at(2, "sireum"));
        let mut imports = Vec::new();
        let mut start = self.at;
        while !self.is("}") && self.peek().class != Class::End {
            let last = self.at;
            self.at = self.peek().closer + 1;
            if self.eat(".") {
                continue;
            }
            let members = &self.tokens[last..self.at];
            // What is renamed stays unknown.
            if last > start && members.iter().all(|member| member.text != "=>") {
                let owner = self.source.slice(self.tokens[start].span.to(self.tokens[last - 2].span));
                let members = members.iter().filter(|member| member.class != Class::Punctuation);
                imports
                    .extend(members.map(|member| Node::new(Form::Import(owner, member.text), member.span)));
            }
            if !self.eat(",") {
                break;
            }
            start = self.at;
        }
        imports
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

    /// One statement of the text, which may stand for several, or none.
    fn statement(&mut self) -> Result<Vec<Node<'a>>> {
        let start = self.peek().span;
        let mut annotations = self.annotations()?;
        let is_sealed = self.eat("sealed");
        if is_sealed || self.eat("override") {
            annotations.extend(self.annotations()?);
        }
        let form = if self.eat("import") {
            return Ok(self.import());
        } else if self.eat("package") {
            self.is_packaged = true;
            return self.path().map(|_| Vec::new());
        } else if self.eat("def") {
            Form::Def(Box::new(self.def(annotations)?))
        } else if self.is("class") || self.is("trait") {
            Form::Class(Box::new(self.class(&annotations, is_sealed)?))
        } else if self.is("object") {
            self.object(&annotations)?
        } else if self.eat("type") {
            Form::Class(Box::new(self.alias()?))
        } else if annotations == ["rw"] && self.eat("val") {
            return self.rewrite_set().map(|()| Vec::new());
        } else if self.is("val") || self.is("var") {
            let is_var = self.next().text == "var";
            let is_ghost = annotations.contains(&"spec");
            if self.is("(") || self.is_at(1, "(") || self.is_at(1, ".") || self.is_at(1, "@") {
                return self.nested(|this| this.destructuring(is_var, is_ghost, start));
            }
            let variable = Parameter { is_ghost, ..self.parameter()? };
            if self.in_trait && !is_var && !self.is("=") {
                Form::Def(Box::new(class::abstract_field(variable)))
            } else {
                self.expect("=")?;
                Form::Declare { variable, is_var, value: self.expression()? }
            }
        } else if annotations.is_empty() {
            return Ok(vec![self.expression()?]);
        } else {
            return Err(self.expected("`def`, `val` or `var`"));
        };
        Ok(vec![Node::new(form, self.since(start))])
    }

    /// Each with whether it is marked `@index`.
    fn type_parameters(&mut self) -> Result<Vec<(Name<'a>, bool)>> {
        let type_parameter = |this: &mut Self| {
            let is_index = this.annotations()?.contains(&"index");
            Ok((this.name()?, is_index))
        };
        if self.is("[") { self.list("[", "]", type_parameter) } else { Ok(Vec::new()) }
    }

    fn def(&mut self, annotations: Vec<&'a str>) -> Result<Def<'a>> {
        let name = if self.peek().class == Class::Operator { self.next() } else { self.name()? };
        let type_parameters = self.type_parameters()?;
        let parameters = if self.is("(") { self.list("(", ")", Self::parameter)? } else { Vec::new() };
        // `def f() { … }` is Scala's old way to write `def f(): Unit = { … }`.
        let (result, body) = if self.is("{") {
            (Some(Name { text: "Unit", ..name }.ty()), self.expression()?)
        } else {
            (self.eat(":").then(|| self.ty()).transpose()?, self.def_body(name, &parameters)?)
        };
        Ok(Def { annotations, name, type_parameters, parameters, result, body })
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
            let name = Name { text: TUPLE, span: self.since(start) };
            return match arguments.len() {
                0 => Err(self.expected("`=>`")),
                1 => Ok(arguments.remove(0)),
                _ => Ok(TypeName { name, arguments }),
            };
        }
        arguments.push(self.nested(Self::ty)?);
        if !(self.eat("@") && self.eat("pure")) {
            return unsupported(self.source, self.since(start), "a function type that is not `@pure`");
        }
        Ok(TypeName { name: Name { text: "=>", span: self.since(start) }, arguments })
    }

    fn simple_type(&mut self) -> Result<TypeName<'a>> {
        Ok(TypeName { name: self.path()?, arguments: self.type_arguments()? })
    }

    fn type_arguments(&mut self) -> Result<Vec<TypeName<'a>>> {
        if self.is("[") { self.list("[", "]", Self::ty) } else { Ok(Vec::new()) }
    }
}
