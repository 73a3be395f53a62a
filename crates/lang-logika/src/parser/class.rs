//! Classes, traits, objects, enums and type aliases.

use certes_syntax::Cursor;

use super::Parser;
use crate::ast::{Class, ClassKind, Def, Field, Form, Name, Node, Parameter};
use crate::lexer::Class as Token;
use crate::{Result, error, unsupported};

fn declaration<'a>(name: Name<'a>, kind: ClassKind<'a>) -> Class<'a> {
    let (type_parameters, fields, parents, members, invariants, derived) = Default::default();
    Class {
        name,
        kind,
        type_parameters,
        fields,
        parents,
        members,
        invariants,
        derived,
        has_own_equality: false,
    }
}

/// A trait's `val` with no value is read as a pure method with no body.
pub(super) fn abstract_field(Parameter { name, ty, .. }: Parameter<'_>) -> Def<'_> {
    let (type_parameters, parameters) = Default::default();
    Def {
        annotations: vec!["pure"],
        name,
        type_parameters,
        parameters,
        result: ty,
        body: Node::dispatch(name, &[]),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn class(&mut self, annotations: &[&str], is_sealed: bool) -> Result<Class<'a>> {
        let keyword = self.next();
        let kind = match (annotations, keyword.text) {
            (["datatype"], "class") => ClassKind::Datatype,
            (["record"], "class") => ClassKind::Record,
            (["datatype"], _) => ClassKind::Trait,
            // Other files of a package may extend it.
            (["sig"], "trait") if is_sealed || !self.is_packaged => ClassKind::Trait,
            ([], word) => return unsupported(self.source, keyword.span, format!("a plain `{word}`")),
            ([annotation, ..], word) => {
                return unsupported(self.source, keyword.span, format!("`@{annotation} {word}`"));
            }
        };
        let mut class = declaration(self.name()?, kind);
        class.type_parameters = self.type_parameters()?;
        if self.is("(") && !self.peek().on_new_line {
            let field = |this: &mut Self| {
                class.has_own_equality |= this.annotations()?.contains(&"hidden");
                this.eat("override");
                let is_var = !this.eat("val") && this.eat("var");
                Ok(Field { parameter: this.parameter()?, is_var, initialiser: None })
            };
            class.fields = self.list("(", ")", field)?;
        }
        if self.eat("extends") {
            class.parents.push(self.simple_type()?);
            while self.eat("with") {
                class.parents.push(self.simple_type()?);
            }
        }
        let outer = std::mem::replace(&mut self.in_trait, matches!(class.kind, ClassKind::Trait));
        class.members = self.members()?;
        self.in_trait = outer;
        Ok(class)
    }

    fn members(&mut self) -> Result<Vec<Node<'a>>> {
        if !self.eat("{") {
            return Ok(Vec::new());
        }
        let members = self.nested(Self::statements)?;
        self.expect("}").map(|()| members)
    }

    pub(super) fn object(&mut self, annotations: &[&str]) -> Result<Form<'a>> {
        let keyword = self.next();
        let name = self.name()?;
        match annotations {
            [] if self.is("extends") => {
                unsupported(self.source, self.peek().span, "an object that extends a type")
            }
            [] => Ok(Form::Object(name, self.members()?)),
            ["enum"] => Ok(Form::Class(Box::new(declaration(name, ClassKind::Enum(self.elements()?))))),
            [annotation, ..] => unsupported(self.source, keyword.span, format!("`@{annotation} object`")),
        }
    }

    fn elements(&mut self) -> Result<Vec<Name<'a>>> {
        let mut elements = Vec::new();
        self.expect("{")?;
        loop {
            while self.eat(";") {}
            if !elements.is_empty() && self.eat("}") {
                return Ok(elements);
            }
            if !matches!(self.peek().class, Token::Text | Token::Symbol) {
                return Err(self.expected("the name of an element, in quotes"));
            }
            let quoted = self.next();
            let text = quoted.text.trim_matches(['"', '\'']);
            if !text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
                return unsupported(self.source, quoted.span, "this name for an element");
            }
            elements.push(Name { text, ..quoted });
        }
    }

    pub(super) fn alias(&mut self) -> Result<Class<'a>> {
        let name = self.name()?;
        let type_parameters = self.type_parameters()?;
        self.expect("=")?;
        Ok(Class { type_parameters, ..declaration(name, ClassKind::Alias(self.ty()?)) })
    }

    /// What follows the signature of a definition. An abstract method has nothing there, or `= Contract.Only(…)`.
    pub(super) fn def_body(&mut self, name: Name<'a>, parameters: &[Parameter<'a>]) -> Result<Node<'a>> {
        let start = self.peek().span;
        let dispatch = || Node::dispatch(name, parameters);
        if !self.is("=") && self.ends_statement() {
            return Ok(dispatch());
        }
        self.expect("=")?;
        if !(self.is("Contract") && self.is_at(1, ".")) {
            return self.expression();
        }
        let head = self.path()?;
        if head.text != "Contract.Only" {
            return error(self.source, head.span, "expected `Contract.Only`");
        }
        let arguments = self.arguments()?;
        self.named.extend(arguments.iter().filter_map(|argument| Some(argument.name?.span)));
        let span = self.since(start);
        let contract = Node::new(Form::Apply(Name { text: "Contract", ..head }.node(), arguments), span);
        Ok(Node::new(Form::Block(vec![contract, dispatch()]), span))
    }
}
