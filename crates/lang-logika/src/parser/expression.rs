//! Expressions, with Scala's precedence: an operator's first character decides it.

use certes_syntax::Cursor;
use certes_vcgen::BigInt;

use super::Parser;
use crate::ast::{Argument, Form, Generator, Name, Node, Parameter, THIS};
use crate::lexer::Class;
use crate::{Result, error, unsupported};

/// Symbols that are syntax, of Scala or of proofs.
const RESERVED: [&str; 8] = ["=", "=>", ":", "@", "<-", "#>", "|-", "⊢"];

fn precedence(operator: &str) -> u8 {
    let levels = ["|", "^", "&", "=!", "<>", ":", "+-", "*/%"];
    match operator.chars().next() {
        Some(first) if first.is_alphabetic() || first == '_' => 0,
        Some(first) => (1..).zip(levels).find(|(_, level)| level.contains(first)).map_or(9, |found| found.0),
        None => 0,
    }
}

fn groups_right(operator: &str) -> bool {
    operator.ends_with(':')
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Result<Node<'a>> {
        self.nested(|this| {
            let start = this.peek().span;
            let form = if this.eat("while") {
                Form::While(this.condition()?, this.expression()?)
            } else if this.eat("for") {
                Form::For(this.generators()?, this.expression()?)
            } else if this.eat("return") {
                let has_value = !(this.ends_statement() || this.is("else"));
                Form::Return(has_value.then(|| this.expression()).transpose()?)
            } else if let Some(parameters) = this.lambda_head(false)? {
                Form::Lambda(parameters, this.expression()?)
            } else {
                let left = this.infix(0, None)?;
                if this.eat("match") {
                    Form::Match(left, this.cases()?)
                } else if this.eat("=") {
                    Form::Assign(left, this.expression()?)
                } else if this.is(":") && this.is_at(1, "@") {
                    return this.annotated(left);
                } else {
                    return Ok(left);
                }
            };
            Ok(Node::new(form, this.since(start)))
        })
    }

    /// The parameters and the arrow, if a lambda starts here. In braces, `x: Z =>` needs no parentheses.
    pub(super) fn lambda_head(&mut self, in_braces: bool) -> Result<Option<Vec<Parameter<'a>>>> {
        let parameters = if self.is("(") && self.is_at(self.peek().closer + 1 - self.at, "=>") {
            self.list("(", ")", Self::parameter)?
        } else if self.is_name() && (self.is_at(1, "=>") || (in_braces && self.is_at(1, ":"))) {
            vec![Parameter {
                name: self.next(),
                ty: self.eat(":").then(|| self.simple_type()).transpose()?,
                is_ghost: false,
            }]
        } else {
            return Ok(None);
        };
        self.expect("=>")?;
        Ok(Some(parameters))
    }

    fn condition(&mut self) -> Result<Node<'a>> {
        self.expect("(")?;
        let condition = self.expression()?;
        if self.eat(")") { Ok(condition) } else { self.unexpected_after("`)`") }
    }

    fn generators(&mut self) -> Result<Vec<Generator<'a>>> {
        self.expect("(")?;
        let mut generators = Vec::new();
        loop {
            self.deepen()?;
            let variable = self.name()?;
            self.expect("<-")?;
            let outer = std::mem::replace(&mut self.in_range, true);
            let range = self.operation()?;
            self.in_range = outer;
            self.at += usize::from(self.is(";") && self.is_at(1, "if"));
            let filter = self.eat("if").then(|| self.operation()).transpose()?;
            generators.push(Generator { variable, range, filter });
            if !self.eat(";") {
                return self.expect(")").map(|()| generators);
            }
        }
    }

    /// An expression of operators, which an arrow after it does not make a lambda.
    pub(super) fn operation(&mut self) -> Result<Node<'a>> {
        self.nested(|this| this.infix(0, None))
    }

    fn operator(&self) -> Option<&'a str> {
        let token = self.peek();
        let is_operator = match token.class {
            Class::Operator => !RESERVED.contains(&token.text),
            Class::Word => matches!(token.text, "until" | "to") || groups_right(token.text) || self.is_step(),
            _ => false,
        };
        (is_operator && !token.on_new_line).then_some(token.text)
    }

    /// Whether this is the `by` of a range, which only a generator has, and not that of a proof.
    fn is_step(&self) -> bool {
        self.in_range && self.is("by")
    }

    /// Operators of at least a precedence. `previous` is the one that this is the right operand of.
    fn infix(&mut self, least: u8, mut previous: Option<&'a str>) -> Result<Node<'a>> {
        let start = self.peek().span;
        let (mut left, mut links) = (self.prefix()?, 0);
        while let Some(text) = self.operator().filter(|text| precedence(text) >= least) {
            self.may_chain(links)?;
            links += 1;
            let (operator, level) = (self.next(), precedence(text));
            let clashes =
                |other: &&str| precedence(other) == level && groups_right(other) != groups_right(text);
            if let Some(other) = previous.replace(text).filter(clashes) {
                let message =
                    format!("`{other}` and `{text}` bind alike but group differently: add parentheses");
                return error(self.source, operator.span, message);
            }
            let right = self.nested(|this| this.infix(level + u8::from(!groups_right(text)), Some(text)))?;
            left = Node::new(Form::Infix(operator, left, right), self.since(start));
        }
        Ok(left)
    }

    pub(super) fn prefix(&mut self) -> Result<Node<'a>> {
        if !["!", "-", "+", "~"].iter().any(|operator| self.is(operator)) {
            return self.postfix();
        }
        let operator = self.next();
        let operand = self.nested(Self::prefix)?;
        let form = match (operator.text, &*operand.form) {
            ("-", Form::Number(value)) => Form::Number(-value),
            _ => Form::Prefix(operator, operand),
        };
        Ok(Node::new(form, self.since(operator.span)))
    }

    fn postfix(&mut self) -> Result<Node<'a>> {
        let start = self.peek().span;
        let mut node = self.primary()?;
        loop {
            let form = if self.eat(".") {
                Form::Select(
                    node,
                    if self.peek().class == Class::Operator { self.next() } else { self.name()? },
                )
            } else if self.peek().on_new_line {
                return Ok(node);
            } else if self.is("[") {
                Form::Specialise(node, self.type_arguments()?)
            } else if self.is("(") {
                let arguments = self.arguments()?;
                self.named.extend(arguments.iter().filter_map(|argument| Some(argument.name?.span)));
                Form::Apply(node, arguments)
            } else if self.is("{") {
                Form::Apply(node, vec![Argument { name: None, value: self.primary()? }])
            } else {
                return Ok(node);
            };
            self.deepen()?;
            node = Node::new(form, self.since(start));
        }
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Argument<'a>>> {
        self.list("(", ")", |this| {
            let name = (this.is_name() && this.is_at(1, "=")).then(|| (this.next(), this.next()).0);
            Ok(Argument { name, value: this.expression()? })
        })
    }

    fn primary(&mut self) -> Result<Node<'a>> {
        let token = self.peek();
        let form = match token.class {
            Class::Number => {
                let literal = self.next();
                Form::Number(self.number(literal)?)
            }
            Class::Text => {
                let (prefix, quoted) = self.next().text.split_at(token.text.find('"').unwrap_or(0));
                let quotes = if quoted.starts_with("\"\"\"") { 3 } else { 1 };
                let text = &quoted[quotes..quoted.len() - quotes];
                self.texts.extend(prefix.is_empty().then_some(text));
                Form::Text(prefix, text)
            }
            _ if self.is("(") => {
                let mut items = self.list("(", ")", Self::ascribed)?;
                match items.pop() {
                    Some(only) if items.is_empty() => return Ok(only),
                    last => Form::Tuple(items.into_iter().chain(last).collect()),
                }
            }
            _ if self.eat("{") => {
                if self.is("case") {
                    return unsupported(self.source, token.span, "a function made of cases");
                }
                let parameters = self.lambda_head(true)?;
                let statements = self.statements()?;
                self.expect("}")?;
                match parameters {
                    Some(parameters) => {
                        Form::Lambda(parameters, Node::new(Form::Block(statements), self.since(token.span)))
                    }
                    None => Form::Block(statements),
                }
            }
            _ if self.eat("if") => {
                let (condition, then) = (self.condition()?, self.expression()?);
                self.at += usize::from(self.is(";") && self.is_at(1, "else"));
                Form::If(condition, then, self.eat("else").then(|| self.expression()).transpose()?)
            }
            _ if (self.is("Deduce") || self.is("Proof")) && self.is_at(1, "(") => {
                self.next();
                Form::Deduce(self.steps()?)
            }
            _ if self.is("Idx") && self.is_at(1, "[") => {
                self.next();
                self.type_arguments()?;
                let element = self.expect("(").and_then(|()| self.name())?;
                self.expect(")").map(|()| Form::Position(element))?
            }
            _ if self.is_name() || self.is(THIS) => Form::Name(self.next().text),
            _ => return Err(self.expected("an expression")),
        };
        Ok(Node::new(form, self.since(token.span)))
    }

    /// An expression in parentheses.
    fn ascribed(&mut self) -> Result<Node<'a>> {
        let node = self.expression()?;
        if self.eat(":") {
            return unsupported(self.source, self.peek().span, "a type ascription");
        }
        Ok(node)
    }

    /// A label such as `: @l` only guides Logika's rewriting.
    fn annotated(&mut self, node: Node<'a>) -> Result<Node<'a>> {
        self.expect(":")?;
        if !self.annotations()?.contains(&"induct") {
            return Ok(node);
        }
        let span = self.since(node.span);
        Ok(Node::new(Form::Induct(node), span))
    }

    fn number(&self, literal: Name<'a>) -> Result<BigInt> {
        let digits = literal.text.replace('_', "");
        let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            Some(digits) => match BigInt::parse_bytes(digits.as_bytes(), 16) {
                // Scala reads these as negative `Int`s.
                Some(value) if value.bits() == 32 => {
                    return unsupported(self.source, literal.span, "a hexadecimal number of 32 bits");
                }
                value => value,
            },
            None if digits.ends_with(['f', 'F', 'd', 'D']) || digits.contains(['e', 'E']) => {
                return unsupported(self.source, literal.span, "floating point");
            }
            None => digits.trim_end_matches(['l', 'L']).parse().ok(),
        };
        value.map_or_else(|| error(self.source, literal.span, "this is not a number"), Ok)
    }
}
