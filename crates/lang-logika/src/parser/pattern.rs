//! Patterns, in the cases of a `match` and in declarations.

use certes_syntax::{Cursor, Span};

use super::Parser;
use crate::ast::{Case, Form, Name, Node, Parameter, Pattern, PatternForm};
use crate::lexer::Class;
use crate::{Result, unsupported};

impl<'a> Parser<'a> {
    pub(super) fn cases(&mut self) -> Result<Vec<Case<'a>>> {
        self.expect("{")?;
        let mut cases = Vec::new();
        while cases.is_empty() || !self.eat("}") {
            // Each case is the `else` of the one before.
            self.deepen()?;
            self.expect("case")?;
            let pattern = self.pattern()?;
            let guard = self.eat("if").then(|| self.operation()).transpose()?;
            let arrow = self.peek().span;
            self.expect("=>")?;
            let mut statements = self.statements()?;
            let body = match &statements[..] {
                [only] if matches!(*only.form, Form::Block(_)) => statements.remove(0),
                [first, ..] => {
                    let span = self.since(first.span);
                    Node::new(Form::Block(statements), span)
                }
                [] => Node::new(Form::Block(statements), arrow),
            };
            cases.push(Case { pattern, guard, body });
        }
        Ok(cases)
    }

    /// As in Scala, a name that starts in lower case is a new variable, and any other is a constant.
    fn is_variable(&self) -> bool {
        let token = self.peek();
        let is_literal = matches!(token.text, "true" | "false");
        let is_path = self.is_at(1, ".") || self.is_at(1, "(");
        let is_lower = token.text.starts_with(|first: char| first.is_lowercase() || first == '_');
        self.is_name() && token.class == Class::Word && is_lower && !is_literal && !is_path
    }

    fn pattern(&mut self) -> Result<Pattern<'a>> {
        let start = self.peek().span;
        let (name, form) = if self.is("_") && self.is_at(1, "*") {
            self.at += 2;
            (None, PatternForm::Rest)
        } else if self.is_variable() {
            let name = Some(self.next()).filter(|name| name.text != "_");
            let form = if self.eat(":") {
                PatternForm::Typed(self.simple_type()?)
            } else if self.eat("@") {
                self.structure()?
            } else {
                PatternForm::Any
            };
            (name, form)
        } else {
            (None, self.structure()?)
        };
        if self.is("|") {
            return unsupported(self.source, self.peek().span, "a pattern with alternatives");
        }
        Ok(Pattern { name, form, span: self.since(start) })
    }

    /// A pattern that does not start with a variable.
    fn structure(&mut self) -> Result<PatternForm<'a>> {
        let start = self.at;
        if self.is("(") {
            return Ok(PatternForm::Tuple(self.list("(", ")", Self::pattern)?));
        }
        if self.is_variable() {
            return unsupported(self.source, self.peek().span, "this pattern after `@`");
        }
        if self.is_name() {
            let path = self.path()?;
            if self.is("(") {
                return Ok(PatternForm::Constructor(path, self.list("(", ")", Self::pattern)?));
            }
            self.at = start;
        }
        let is_literal = matches!(self.ahead(usize::from(self.is("-"))).class, Class::Number | Class::Text);
        if !is_literal && !self.is_name() {
            return Err(self.expected("a pattern"));
        }
        Ok(PatternForm::Value(self.nested(Self::prefix)?))
    }

    /// `val (a, b) = e` declares a variable for the whole value, named after the pattern, and then `a` and `b`.
    pub(super) fn destructuring(
        &mut self,
        is_var: bool,
        is_ghost: bool,
        start: Span,
    ) -> Result<Vec<Node<'a>>> {
        let pattern = self.pattern()?;
        let ty = self.eat(":").then(|| self.ty()).transpose()?;
        self.expect("=")?;
        let value = self.expression()?;
        let span = self.since(start);
        let declare = |name: Name<'a>, ty, is_var, value| {
            let variable = Parameter { name, ty, is_ghost };
            Node::new(Form::Declare { variable, is_var, value: Node::new(value, name.span) }, span)
        };
        let whole = Name { text: self.source.slice(pattern.span), span: pattern.span };
        let mut declarations = vec![declare(whole, ty, false, Form::Matching(value, pattern.clone()))];
        for name in pattern.variables() {
            // Each holds a copy of the pattern.
            self.deepen()?;
            let part = Form::Part(whole.node(), pattern.clone(), name.text);
            declarations.push(declare(name, None, is_var, part));
        }
        Ok(declarations)
    }
}
