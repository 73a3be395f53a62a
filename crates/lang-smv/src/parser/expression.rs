use certes_model_check::Quantifier;
use certes_model_check::mtl::{Interval, Node, Temporal};
use certes_model_check::system::Op;
use certes_syntax::{Cursor, Span};

use super::{Parsed, Parser};
use crate::ast::{Form, Id};
use crate::lexer::Kind;
use crate::literal;

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Top,
    Implies,
    Iff,
    Conditional,
    Or,
    And,
    Until,
    Relation,
    In,
    Union,
    Range,
    Shift,
    Sum,
    Product,
    Concatenation,
}

fn unbounded(operator: Temporal) -> Form {
    Form::Linear(Node::Timed(operator, Interval::ALL))
}

fn infix(text: &str) -> Option<(Level, Form)> {
    let (level, operator) = match text {
        "?" => return Some((Level::Conditional, Form::Conditional)),
        "U" => return Some((Level::Until, unbounded(Temporal::Until))),
        "V" => return Some((Level::Until, unbounded(Temporal::Release))),
        "S" => return Some((Level::Until, unbounded(Temporal::Since))),
        "T" => return Some((Level::Until, unbounded(Temporal::Trigger))),
        "in" => return Some((Level::In, Form::In)),
        "union" => return Some((Level::Union, Form::Union)),
        ".." => return Some((Level::Range, Form::Range)),
        "->" => (Level::Implies, Op::Implies),
        "<->" => (Level::Iff, Op::Iff),
        "|" => (Level::Or, Op::Or),
        "xor" => (Level::Or, Op::Xor),
        "xnor" => (Level::Or, Op::Iff),
        "&" => (Level::And, Op::And),
        "=" => (Level::Relation, Op::Eq),
        "!=" => (Level::Relation, Op::Ne),
        "<" => (Level::Relation, Op::Lt),
        "<=" => (Level::Relation, Op::Le),
        ">" => (Level::Relation, Op::Gt),
        ">=" => (Level::Relation, Op::Ge),
        "<<" => (Level::Shift, Op::Shl),
        ">>" => (Level::Shift, Op::Shr),
        "+" => (Level::Sum, Op::Add),
        "-" => (Level::Sum, Op::Sub),
        "*" => (Level::Product, Op::Mul),
        "/" => (Level::Product, Op::Div),
        "mod" => (Level::Product, Op::Rem),
        "::" => (Level::Concatenation, Op::Concat),
        _ => return None,
    };
    Some((level, Form::Binary(operator)))
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Id> {
        self.tighter_than(Level::Top)
    }

    fn node(&mut self, form: Form, operands: Vec<Id>, start: Span) -> Id {
        self.tree.add(form, operands, start.to(self.previous))
    }

    fn tighter_than(&mut self, floor: Level) -> Parsed<Id> {
        let start = self.token.span;
        let (mut left, mut links) = (self.unary()?, 0);
        while let Some((level, form)) = infix(self.token.text)
            && level > floor
            && !(level == Level::Until && self.is_branching)
        {
            self.may_chain(links)?;
            links += 1;
            let symbol = self.advance().text;
            let form = match symbol {
                "U" if self.token.text == "[" => {
                    Form::Linear(Node::Timed(Temporal::UntilFromZero, self.interval()?))
                }
                "S" if self.token.text == "[" => Form::BoundedSince(self.interval()?),
                _ => form,
            };
            let operands = match level {
                Level::Implies => vec![left, self.nested(Self::expression)?],
                Level::Conditional => {
                    let then = self.nested(Self::expression)?;
                    self.expect(":")?;
                    vec![left, then, self.nested(|parser| parser.tighter_than(Level::Iff))?]
                }
                _ => vec![left, self.tighter_than(level)?],
            };
            left = self.node(form, operands, start);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Id> {
        let (start, text) = (self.token.span, self.token.text);
        let form = match text {
            "!" | "-" => {
                self.advance();
                let operand = self.nested(Self::unary)?;
                return Ok(self.node(
                    if text == "!" { Form::Not } else { Form::Negate },
                    vec![operand],
                    start,
                ));
            }
            "A" | "E" => return self.nested(Self::branching_until),
            "X" | "Y" | "Z" | "F" | "G" | "O" | "H" => Form::Linear(self.temporal_prefix(text)?),
            "AX" | "AF" | "AG" | "ABF" | "ABG" => {
                Form::Branching(Quantifier::All, self.temporal_prefix(&text[1..])?)
            }
            "EX" | "EF" | "EG" | "EBF" | "EBG" => {
                Form::Branching(Quantifier::Exists, self.temporal_prefix(&text[1..])?)
            }
            _ => return self.postfix(),
        };
        let operand = self.nested(|parser| parser.tighter_than(Level::Until))?;
        Ok(self.node(form, vec![operand], start))
    }

    fn temporal_prefix(&mut self, letters: &str) -> Parsed<Node<()>> {
        let is_linear = self.advance().text.len() == 1;
        let operator = match letters {
            "X" => return Ok(Node::Next),
            "Y" => return Ok(Node::Previous),
            "Z" => return Ok(Node::WeakPrevious),
            "F" | "BF" => Temporal::Eventually,
            "G" | "BG" => Temporal::Always,
            "O" => Temporal::Once,
            _ => Temporal::Historically,
        };
        let interval = match self.token.text {
            _ if letters.starts_with('B') => self.bounds("..")?,
            "[" if is_linear => self.interval()?,
            _ => Interval::ALL,
        };
        Ok(Node::Timed(operator, interval))
    }

    fn branching_until(&mut self) -> Parsed<Id> {
        let first = self.advance();
        if !self.eat("[") {
            return Err(self
                .places
                .error(first.span, format!("`{0}` is a reserved word, as in `{0}[p U q]`", first.text)));
        }
        let was_branching = std::mem::replace(&mut self.is_branching, true);
        let left = self.expression()?;
        let interval =
            if self.eat("BU") { self.bounds("..")? } else { self.expect("U").map(|()| Interval::ALL)? };
        let right = self.expression()?;
        self.is_branching = was_branching;
        self.expect("]")?;
        let quantifier = if first.text == "A" { Quantifier::All } else { Quantifier::Exists };
        Ok(self.node(
            Form::Branching(quantifier, Node::Timed(Temporal::UntilFromZero, interval)),
            vec![left, right],
            first.span,
        ))
    }

    fn interval(&mut self) -> Parsed<Interval> {
        self.expect("[")?;
        let interval = self.bounds(",")?;
        self.expect("]").map(|()| interval)
    }

    fn bounds(&mut self, separator: &str) -> Parsed<Interval> {
        let start = self.token.span;
        let lower = self.bound()?;
        let upper = self.expect(separator).and_then(|()| self.bound())?;
        Interval::new(lower, upper)
            .map_err(|error| self.places.error(start.to(self.previous), error.to_string()))
    }

    fn bound(&mut self) -> Parsed<u64> {
        if self.token.kind != Kind::Integer {
            return Err(self.expected("a number of steps"));
        }
        Ok(self.advance().text.parse().unwrap_or(u64::MAX))
    }

    /// A name with its members and indices, or any other primary expression with those.
    pub(super) fn postfix(&mut self) -> Parsed<Id> {
        self.nested(Self::selections)
    }

    fn selections(&mut self) -> Parsed<Id> {
        let start = self.token.span;
        let mut base = self.primary()?;
        loop {
            let (form, operands) = if self.eat(".") {
                let is_number = matches!(self.token.kind, Kind::Integer | Kind::Real);
                (
                    Form::Member(if is_number { self.advance().text.to_owned() } else { self.name()?.text }),
                    vec![base],
                )
            } else if self.eat("[") {
                let mut operands = vec![base, self.nested(Self::expression)?];
                if self.eat(":") {
                    operands.push(self.nested(Self::expression)?);
                }
                self.expect("]")?;
                (if operands.len() == 2 { Form::Index } else { Form::Bits }, operands)
            } else {
                return Ok(base);
            };
            self.deepen()?;
            base = self.node(form, operands, start);
        }
    }

    fn primary(&mut self) -> Parsed<Id> {
        let token = self.token;
        let (form, operands) = match token.kind {
            Kind::Integer | Kind::Real | Kind::Word => (
                Form::Constant(
                    literal::value(self.advance()).map_err(|why| self.places.error(token.span, why))?,
                ),
                vec![],
            ),
            Kind::Name => {
                let name = self.name()?.text;
                if self.eat("(") {
                    (Form::Call(name), self.listed(")", Self::expression)?)
                } else {
                    (Form::Name(name), vec![])
                }
            }
            _ if self.eat("TRUE") || self.eat("FALSE") => {
                (Form::Constant((token.text == "TRUE").into()), vec![])
            }
            _ if self.eat("self") => (Form::This, vec![]),
            _ if self.eat("next") => (Form::Next, vec![self.bracketed("(", ")")?]),
            _ if self.eat("{") => (Form::Union, self.listed("}", Self::expression)?),
            _ if self.eat("[") => (Form::Array, self.listed("]", Self::expression)?),
            _ if self.eat("case") => (Form::Case, self.cases()?),
            _ if self.eat("signed") || self.eat("unsigned") => match self.eat("word") {
                true => (
                    Form::ToWord { signed: token.text == "signed" },
                    vec![self.bracketed("[", "]")?, self.bracketed("(", ")")?],
                ),
                false => (Form::Call(token.text.to_owned()), vec![self.bracketed("(", ")")?]),
            },
            _ if token.text == "(" => {
                let inner = self.bracketed("(", ")")?;
                self.tree.nodes[inner].is_bracketed = true;
                return Ok(inner);
            }
            _ if token.text == "array" => return self.shape(),
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.node(form, operands, token.span))
    }

    pub(super) fn bracketed(&mut self, opening: &str, closing: &str) -> Parsed<Id> {
        let inner = self.expect(opening).and_then(|()| self.expression())?;
        self.expect(closing).map(|()| inner)
    }

    fn cases(&mut self) -> Parsed<Vec<Id>> {
        let mut parts = Vec::new();
        while parts.is_empty() || !self.eat("esac") {
            for separator in [":", ";"] {
                parts.push(self.expression()?);
                self.expect(separator)?;
            }
        }
        Ok(parts)
    }
}
