//! Expressions, by precedence climbing.

use certes_model_check::system::Value;
use certes_model_check::{BigInt, BigRational};
use certes_syntax::{Cursor, Span};

use super::{Parsed, Parser};
use crate::ast::{Binary, Call, Form, Id, Name, Unary};
use crate::lexer::Kind;

const ARROW: u8 = 1;
const IMPLICATION: u8 = 2;

/// A number with more digits, or a larger exponent, would only be slow to build.
const MOST_DIGITS: usize = 4096;

fn number(text: &str) -> Option<Value> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent =
        exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() as usize <= MOST_DIGITS)?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if digits.len() > MOST_DIGITS {
        return None;
    }
    let mantissa: BigInt = [whole, fraction].concat().parse().ok()?;
    if whole == text {
        return Some(Value::Int(mantissa));
    }
    let scale = BigRational::from_integer(10.into()).pow(exponent - fraction.len() as i32);
    Some(Value::Real(scale * mantissa))
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        let whole = self.binding(ARROW)?;
        if self.is("when") {
            return self.lacks("clocks outside the branches of `merge`");
        }
        Ok(whole)
    }

    /// The next operator, how tightly it binds and how many tokens it has. An arrow is no [`Binary`].
    fn infix(&self) -> Option<(Option<Binary>, u8, usize)> {
        let token = Some(self.peek()).filter(|token| token.kind != Kind::Quoted)?;
        let (operator, binding) = match token.text {
            "->" => return Some((None, ARROW, 1)),
            "or" if self.ahead(1).text == "else" => return Some((Some(Binary::Or), 3, 2)),
            "and" if self.ahead(1).text == "then" => return Some((Some(Binary::And), 4, 2)),
            "=>" | "==>" => (Binary::Implies, IMPLICATION),
            "or" => (Binary::Or, 3),
            "xor" => (Binary::Xor, 3),
            "and" => (Binary::And, 4),
            "=" => (Binary::Equal, 5),
            "<>" => (Binary::Unequal, 5),
            "<" => (Binary::Less, 5),
            "<=" => (Binary::AtMost, 5),
            ">" => (Binary::Greater, 5),
            ">=" => (Binary::AtLeast, 5),
            "+" => (Binary::Add, 6),
            "-" => (Binary::Subtract, 6),
            "*" => (Binary::Multiply, 7),
            "/" => (Binary::Divide, 7),
            "div" => (Binary::Quotient, 7),
            "mod" => (Binary::Remainder, 7),
            _ => return None,
        };
        Some((Some(operator), binding, 1))
    }

    fn binding(&mut self, least: u8) -> Parsed {
        self.nested(|parser| {
            let start = parser.peek().span;
            let mut left = parser.prefixed()?;
            let mut links = 0;
            while let Some((operator, binding, length)) =
                parser.infix().filter(|(_, binding, _)| *binding >= least)
            {
                parser.may_chain(links)?;
                links += 1;
                (0..length).for_each(|_| parser.skip());
                let groups_right = binding <= IMPLICATION;
                let right = parser.binding(if groups_right { binding } else { binding + 1 })?;
                let form =
                    operator.map_or(Form::Arrow(left, right), |operator| Form::Binary(operator, left, right));
                left = parser.add(form, start);
            }
            if ["fby", "&&", "||", "lsh", "rsh", "|", "in"].iter().any(|operator| parser.is(operator)) {
                return parser.lacks("`fby`, and operators on bits, sets and whole arrays,");
            }
            Ok(left)
        })
    }

    fn add(&mut self, form: Form, start: Span) -> Id {
        self.tree.add(form, self.since(start))
    }

    fn prefixed(&mut self) -> Parsed {
        let start = self.peek().span;
        let is_floor =
            self.is("floor") && self.ahead(1).text == "(" && !self.tree.nodes.contains_key("floor");
        let operator = match self.peek().text {
            _ if self.peek().kind == Kind::Quoted => return self.selected(),
            "not" => Unary::Not,
            "-" => Unary::Negate,
            "real" => Unary::ToReal,
            "int" => Unary::Floor,
            _ if is_floor => Unary::Floor,
            "pre" => {
                self.skip();
                let operand = self.nested(Self::prefixed)?;
                return Ok(self.remembered(operand, start));
            }
            "if" => return self.conditional(),
            _ => return self.selected(),
        };
        self.skip();
        let operand = self.nested(Self::prefixed)?;
        Ok(self.add(Form::Unary(operator, operand), start))
    }

    /// As in Kind 2, each `pre` of a program has a first value of its own. Those that are never read then are merged
    /// when the node is lowered.
    fn remembered(&mut self, operand: Id, start: Span) -> Id {
        let label = match self.tree.form(operand) {
            Form::Name(name) if self.is_atom => format!("pre.{name}"),
            Form::Name(name) => {
                let numbered = self.label(&format!("pre.{name}"));
                numbered.strip_suffix("#1").unwrap_or(&numbered).to_owned()
            }
            _ => self.label("pre"),
        };
        self.add(Form::Pre(operand, label), start)
    }

    fn conditional(&mut self) -> Parsed {
        let start = self.peek().span;
        self.skip();
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.expression()?;
        self.expect("else")?;
        let otherwise = self.binding(ARROW)?;
        Ok(self.add(Form::If(condition, then, otherwise), start))
    }

    /// A primary expression, with its selections and updates.
    fn selected(&mut self) -> Parsed {
        let start = self.peek().span;
        let mut whole = self.primary()?;
        for links in 0.. {
            self.may_chain(links)?;
            let form = if self.eat(".") {
                Form::Field(whole, self.name()?)
            } else if self.eat(".%") {
                Form::Index(whole, self.primary()?)
            } else if self.eat("^") {
                Form::Repeat(whole, self.primary()?)
            } else if self.is("{") && self.ahead(2).text == ":=" {
                self.skip();
                let field = self.name()?;
                self.skip();
                let form = Form::WithField(whole, field, self.expression()?);
                self.expect("}").map(|()| form)?
            } else if self.eat("[") {
                self.bracketed(whole, start)?
            } else {
                break;
            };
            whole = self.add(form, start);
        }
        Ok(whole)
    }

    fn bracketed(&mut self, mut whole: Id, start: Span) -> Parsed<Form> {
        let mut index = self.expression()?;
        if self.is("..") || self.is(",") {
            return self.lacks("slices");
        } else if self.eat("]") {
            return Ok(Form::Index(whole, index));
        }
        loop {
            self.expect(":=")?;
            let updated = Form::WithIndex(whole, index, self.expression()?);
            if !self.eat(";") {
                return self.expect("]").map(|()| updated);
            }
            whole = self.add(updated, start);
            index = self.expression()?;
        }
    }

    pub(super) fn primary(&mut self) -> Parsed {
        let token = self.peek();
        let is_applied = self.ahead(1).text == "(";
        let form = match token.text {
            _ if token.kind == Kind::Quoted => return Err(self.expected("an expression")),
            text if token.kind == Kind::Number => {
                let too_long = || {
                    self.error(token.span, format!("this number passes the limit of {MOST_DIGITS} digits"))
                };
                let value = number(text).ok_or_else(too_long)?;
                self.skip();
                Form::Literal(value)
            }
            "true" | "false" | "TRUE" | "FALSE" if self.is_atom || token.text.starts_with(['t', 'f']) => {
                self.skip();
                Form::Literal(Value::Bool(token.text.eq_ignore_ascii_case("true")))
            }
            "(" if ["activate", "restart"].contains(&self.ahead(1).text) && self.names_a_node(2) => {
                return self.clocked_call();
            }
            "(" => {
                self.skip();
                match self.listed(")", Self::expression)? {
                    parts if parts.len() == 1 => return Ok(parts[0]),
                    parts => Form::List(parts),
                }
            }
            "'(" | "{" | "[" => return self.collection(),
            "::" => {
                let mut path = String::new();
                while self.eat("::") {
                    path = format!("{path}::{}", self.name()?.text);
                }
                Form::Name(path)
            }
            "condact" => self.condact()?,
            "merge" if is_applied || self.is_name(1) && self.ahead(2).text == "(" => return self.merge(),
            _ if let Some(constructs) = self.foreign_construct() => return self.lacks(constructs),
            _ if self.is_name(0) => return self.named(),
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.add(form, token.span))
    }

    fn names_a_node(&self, distance: usize) -> bool {
        self.is_name(distance)
            || self.ahead(distance).text == "(" && self.ahead(distance + 1).text == "restart"
    }

    /// What starts here, if it is Lustre that we lack. Most of these words can also name a variable.
    fn foreign_construct(&self) -> Option<&'static str> {
        let following = self.ahead(1);
        let has_operand = self.is_name(1) || following.kind == Kind::Number || following.text == "(";
        let is_declared = self.tree.nodes.contains_key(self.peek().text);
        Some(match self.peek().text {
            _ if is_declared => return None,
            "forall" | "exists" if has_operand => "quantifiers",
            "any" | "choose" if ["{", "@"].contains(&following.text) => "`any` and `choose`",
            "current" | "when" | "fby" | "last" if self.is_name(1) => "such operators on clocks",
            "fby" | "current" | "when" if has_operand => "such operators on clocks",
            "match" if has_operand => "algebraic data types",
            "#" => "`#` and its like",
            "!" if !self.is_atom => "operators on bits",
            _ if self.is_machine_integer() && (has_operand || following.text != ";") => "machine integers",
            _ if self.is_name(0) && ["@", "<<", "::"].contains(&following.text) => {
                "static parameters and packages"
            }
            "map" | "set" if following.text == "[" && self.ahead(2).text == "]" => "sets and maps",
            _ => return None,
        })
    }

    fn collection(&mut self) -> Parsed {
        let opening = self.peek();
        self.skip();
        let form = match opening.text {
            "[" => Form::Array(self.listed("]", Self::expression)?),
            "'(" => Form::Tuple(self.listed(")", Self::expression)?),
            _ => match self.listed("}", Self::expression)? {
                parts if self.is_atom && parts.len() == 1 => return Ok(parts[0]),
                parts if parts.len() < 2 => return self.lacks("sets"),
                parts => Form::Tuple(parts),
            },
        };
        Ok(self.add(form, opening.span))
    }

    fn named(&mut self) -> Parsed {
        let name = self.name()?;
        let start = name.span;
        let form = if self.is("(") {
            let arguments = self.arguments()?;
            let is_built_in = self.is_atom && !self.tree.nodes.contains_key(&name.text);
            match (&*name.text, &arguments[..]) {
                ("prev", &[operand]) if is_built_in => return Ok(self.remembered(operand, start)),
                ("abs", &[operand]) if is_built_in => Form::Unary(Unary::Magnitude, operand),
                ("min", &[left, right]) if is_built_in => Form::Binary(Binary::Least, left, right),
                ("max", &[left, right]) if is_built_in => Form::Binary(Binary::Greatest, left, right),
                _ => Form::Call(Call { arguments, ..self.call(name) }.into()),
            }
        } else if self.is("{") && self.ahead(2).text == "=" {
            self.skip();
            let mut fields = Vec::new();
            while !self.eat("}") {
                let field = self.name()?;
                self.expect("=")?;
                fields.push((field, self.expression()?));
                if !self.is("}") {
                    self.expect(";")?;
                }
            }
            Form::Record(name, fields)
        } else {
            Form::Name(name.text)
        };
        Ok(self.add(form, start))
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Id>> {
        self.expect("(")?;
        self.listed(")", Self::expression)
    }

    fn call(&mut self, node: Name) -> Call {
        let label = self.label(&node.text);
        Call { node, label, arguments: Vec::new(), clock: None, restart: None, defaults: None }
    }

    fn condact(&mut self) -> Parsed<Form> {
        self.skip();
        self.expect("(")?;
        let clock = Some(self.expression()?);
        self.expect(",")?;
        let mut call = if self.is("(") {
            self.nested(Self::clocked_node)?
        } else {
            self.name().map(|node| self.call(node))?
        };
        call.arguments = self.arguments()?;
        let defaults = if self.eat(",") { self.separated(Self::expression)? } else { Vec::new() };
        self.expect(")")?;
        if call.clock.is_some() {
            return self.lacks("calls with two clocks");
        }
        Ok(Form::Call(Call { clock, defaults: Some(defaults), ..call }.into()))
    }

    fn clocked_call(&mut self) -> Parsed {
        let start = self.peek().span;
        let mut call = self.clocked_node()?;
        call.arguments = self.arguments()?;
        let needs_merge = call.clock.is_some() && call.defaults.is_none();
        let id = self.add(Form::Call(call.into()), start);
        self.unmerged.extend(needs_merge.then_some(id));
        Ok(id)
    }

    /// `(restart N every r)`, or `(activate N every c)` with its options.
    fn clocked_node(&mut self) -> Parsed<Call> {
        self.expect("(")?;
        let is_activated = self.eat("activate");
        if !is_activated {
            self.expect("restart")?;
        }
        let mut call = if is_activated && self.is("(") && self.ahead(1).text == "restart" {
            self.clocked_node()?
        } else {
            self.name().map(|node| self.call(node))?
        };
        self.expect("every")?;
        *(if is_activated { &mut call.clock } else { &mut call.restart }) = Some(self.clock()?);
        while is_activated && !self.is(")") {
            if self.eat("initial") {
                self.expect("default")?;
                call.defaults = Some(self.separated(Self::expression)?);
            } else {
                self.expect("restart")?;
                self.expect("every")?;
                call.restart = Some(self.expression()?);
            }
        }
        self.expect(")").map(|()| call)
    }

    /// A condition, which may be written `Member(variable)`.
    fn clock(&mut self) -> Parsed {
        let start = self.peek().span;
        if self.ahead(1).text != "(" || !self.tree.members.contains_key(self.peek().text) {
            return self.binding(ARROW);
        }
        let member = Form::Name(self.name()?.text);
        let member = self.add(member, start);
        let variable = self.primary()?;
        Ok(self.add(Form::Binary(Binary::Equal, variable, member), start))
    }

    /// Every branch but the last becomes a conditional, and the last must have its value wherever it is taken.
    fn merge(&mut self) -> Parsed {
        let start = self.peek().span;
        self.skip();
        if self.eat("(") {
            let clock = self.expression()?;
            self.expect(";")?;
            let then = self.branch(";")?;
            let otherwise = self.branch(")")?;
            return Ok(self.add(Form::If(clock, then, otherwise), start));
        }
        let clock = self.name()?;
        let clock = self.tree.add(Form::Name(clock.text), clock.span);
        let mut cases = Vec::new();
        while self.eat("(") {
            let member = self.nested(Self::primary)?;
            self.expect("->")?;
            let applies = self.add(Form::Binary(Binary::Equal, clock, member), start);
            cases.push((applies, self.branch(")")?));
        }
        let (applies, last) = cases.pop().ok_or_else(|| self.expected("`(`"))?;
        let last = self.add(Form::Sampled(last, applies), start);
        Ok(cases
            .into_iter()
            .rfold(last, |rest, (applies, value)| self.add(Form::If(applies, value, rest), start)))
    }

    fn branch(&mut self, closing: &str) -> Parsed {
        let start = self.peek().span;
        let mut value = self.binding(ARROW)?;
        self.unmerged.pop_if(|call| *call == value);
        if self.eat("when") {
            let clock = self.clock()?;
            value = self.add(Form::Sampled(value, clock), start);
        }
        self.expect(closing).map(|()| value)
    }
}
