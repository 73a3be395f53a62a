use certes_model_check::system::{Moment, Value};
use certes_syntax::Cursor;

use super::{Parsed, Parser};
use crate::ast::{Element, Form, Id, Item, Module, Name, Role, Specification, Type};
use crate::lexer::Kind as TokenKind;
use crate::{Kind, literal};

impl Parser<'_> {
    pub(super) fn module(&mut self) -> Parsed<Module> {
        let (start, earlier) = (self.token.span, self.tree.nodes.len());
        let name = self.expect("MODULE").and_then(|()| self.name())?;
        let parameters = if self.eat("(") { self.listed(")", Self::name)? } else { Vec::new() };
        let mut items = Vec::new();
        while self.token.kind != TokenKind::End && self.token.text != "MODULE" {
            if !self.is_at_section() {
                return Err(self.expected("a section such as `VAR` or `ASSIGN`"));
            }
            self.section(&mut items)?;
        }
        let expressions = self.tree.nodes.len() - earlier;
        Ok(Module { name, span: start.to(self.previous), parameters, items, expressions })
    }

    fn section(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let keyword = self.advance();
        let item = match keyword.text {
            "VAR" => return self.entries(items, |parser| parser.declaration(Role::State)),
            "IVAR" => return self.entries(items, |parser| parser.declaration(Role::Input)),
            "FROZENVAR" => return self.entries(items, |parser| parser.declaration(Role::Frozen)),
            "DEFINE" | "MDEFINE" => return self.entries(items, Self::define),
            "ASSIGN" => return self.entries(items, Self::assignment),
            "CONSTANTS" => Item::Constants(self.listed(";", Self::symbol)?),
            "ISA" => Item::Isa(self.name()?),
            "INIT" => Item::Constraint(Moment::Initially, self.expression()?),
            "INVAR" => Item::Constraint(Moment::Always, self.expression()?),
            "TRANS" => Item::Constraint(Moment::Next, self.expression()?),
            "FAIRNESS" | "JUSTICE" => Item::Justice(self.expression()?),
            "COMPASSION" => Item::Compassion(self.bracketed("(", ",")?, self.closed_by(")")?),
            // Hints for abstraction, which change no behaviour.
            "PRED" | "MIRROR" => return self.skip_section(),
            "FUN" => return Err(self.places.unsupported(keyword.span, "an uninterpreted function")),
            _ => Item::Specification(self.specification(keyword.text)?),
        };
        items.push(item);
        self.eat(";");
        Ok(())
    }

    fn closed_by(&mut self, closing: &str) -> Parsed<Id> {
        let inner = self.expression()?;
        self.expect(closing).map(|()| inner)
    }

    fn entries(&mut self, items: &mut Vec<Item>, entry: impl Fn(&mut Self) -> Parsed<Item>) -> Parsed<()> {
        while !self.is_at_section() {
            items.push(entry(self)?);
            self.expect(";")?;
        }
        Ok(())
    }

    fn skip_section(&mut self) -> Parsed<()> {
        while !self.is_at_section() {
            if self.token.kind == TokenKind::UnclosedComment {
                return Err(self.expected("a section"));
            }
            self.advance();
        }
        Ok(())
    }

    fn specification(&mut self, word: &str) -> Parsed<Specification> {
        let keyword = self.previous;
        let name = self
            .eat("NAME")
            .then(|| self.path().and_then(|name| self.expect(":=").map(|()| name)))
            .transpose()?;
        let start = self.token.span;
        let (kind, formulas) = match word {
            "INVARSPEC" => (Kind::Invariant, vec![self.expression()?]),
            "LTLSPEC" => (Kind::Ltl, vec![self.expression()?]),
            "PSLSPEC" => (Kind::Psl, self.skip_section().map(|()| Vec::new())?),
            "COMPUTE" if self.eat("MIN") || self.eat("MAX") => {
                let kind = if self.places.text(start) == "MIN" { Kind::Minimum } else { Kind::Maximum };
                (kind, vec![self.bracketed("[", ",")?, self.closed_by("]")?])
            }
            "COMPUTE" => return Err(self.expected("`MIN` or `MAX`")),
            _ => (Kind::Ctl, vec![self.expression()?]),
        };
        let name = name.map(|name| self.places.text(self.tree.span(name)).to_owned());
        let body = certes_syntax::Span::new(start.start(), self.previous.end());
        let within = self.eat("IN").then(|| self.path()).transpose()?;
        Ok(Specification { kind, keyword, name, body, formulas, within })
    }

    /// What is declared or assigned: a name with its members and indices.
    fn path(&mut self) -> Parsed<Id> {
        if self.token.kind == TokenKind::Name || self.token.text == "self" {
            self.postfix()
        } else {
            Err(self.expected("a name"))
        }
    }

    fn define(&mut self) -> Parsed<Item> {
        let name = self.path()?;
        Ok(Item::Define { name, value: self.expect(":=").and_then(|()| self.expression())? })
    }

    fn assignment(&mut self) -> Parsed<Item> {
        let start = self.token.span;
        let moment = match () {
            () if self.eat("init") => Moment::Initially,
            () if self.eat("next") => Moment::Next,
            () => Moment::Always,
        };
        let target = if moment == Moment::Always { self.path()? } else { self.bracketed("(", ")")? };
        let span = start.to(self.previous);
        Ok(Item::Assign { moment, target, span, value: self.expect(":=").and_then(|()| self.expression())? })
    }

    fn declaration(&mut self, role: Role) -> Parsed<Item> {
        let name = self.path()?;
        self.expect(":")?;
        let dimensions = self.dimensions()?;
        let element = match self.plain_element()? {
            Some(element) => element,
            None => {
                let is_process = self.eat("process");
                let written = self.expression()?;
                let node = self.tree.nodes[written].clone();
                match node.form {
                    Form::Range if !is_process => Element::Range(written),
                    Form::Name(text) | Form::Call(text) if role == Role::State && dimensions.is_empty() => {
                        let module = Name { text, span: node.span };
                        return Ok(Item::Instance { name, module, arguments: node.operands, is_process });
                    }
                    Form::Name(_) | Form::Call(_) => {
                        return Err(self.places.error(
                            node.span,
                            "expected a type: a module can be used only under `VAR`, and in no array",
                        ));
                    }
                    _ => return Err(self.places.error(node.span, "expected a type or a module")),
                }
            }
        };
        Ok(Item::Variable { name, role, ty: Type { dimensions, element } })
    }

    /// The indices of each `array … of`.
    fn dimensions(&mut self) -> Parsed<Vec<Id>> {
        let mut dimensions = Vec::new();
        while self.eat("array") {
            let start = self.token.span;
            self.deepen()?;
            dimensions.push(match self.token.text {
                "integer" | "signed" => {
                    return Err(self
                        .places
                        .unsupported(start, "an array that is indexed by all integers or by signed words"));
                }
                "word" | "unsigned" => {
                    self.eat("unsigned");
                    let width = self.expect("word").and_then(|()| self.bracketed("[", "]"))?;
                    self.tree.add(Form::WordIndices, vec![width], start.to(self.previous))
                }
                _ => self.expression()?,
            });
            self.expect("of")?;
        }
        dimensions.iter().for_each(|_| self.nesting.leave());
        Ok(dimensions)
    }

    /// A type that starts with a reserved word or a brace.
    fn plain_element(&mut self) -> Parsed<Option<Element>> {
        let first = self.token.text;
        Ok(Some(match first {
            _ if self.eat("boolean") => Element::Boolean,
            _ if self.eat("integer") => Element::Integer,
            _ if self.eat("real") => Element::Real,
            _ if self.eat("{") => Element::Enumeration(self.listed("}", Self::enumerated)?),
            "word" | "signed" | "unsigned" => {
                self.eat(if first == "word" { "unsigned" } else { first });
                self.expect("word")?;
                Element::Word { width: self.bracketed("[", "]")?, signed: first == "signed" }
            }
            _ => return Ok(None),
        }))
    }

    /// The outermost indices of an array's type, which are all that `CONSTARRAY` needs of it.
    pub(super) fn shape(&mut self) -> Parsed<Id> {
        let dimensions = self.nested(Self::dimensions)?;
        if self.nested(Self::plain_element)?.is_none() {
            self.expression()?;
        }
        Ok(dimensions[0])
    }

    fn enumerated(&mut self) -> Parsed<Value> {
        let is_negative = self.eat("-");
        if !is_negative && !self.eat("+") && self.token.kind != TokenKind::Integer {
            return Ok(self.symbol()?.as_str().into());
        }
        match literal::value(self.token) {
            Ok(Value::Int(value)) => {
                self.advance();
                Ok(Value::Int(if is_negative { -value } else { value }))
            }
            _ => Err(self.expected("an integer")),
        }
    }

    fn symbol(&mut self) -> Parsed<String> {
        let mut text = self.name()?.text;
        while self.eat(".") {
            text.push('.');
            text += &self.name()?.text;
        }
        Ok(text)
    }
}
