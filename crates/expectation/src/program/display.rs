//! Expressions in HeyVL's notation.

use std::fmt;

use num_traits::{One, Signed, Zero};

use super::expr::{Binder, Kind};
use crate::rational::Fraction;
use crate::value::decimal;
use crate::{BigRational, Expr, Op, Value, deeper};

/// A graph can be exponentially longer as text.
const MAX_TEXT_BYTES: usize = 4_000;
/// For an expression inside a sentence.
const MAX_QUOTE_BYTES: usize = 60;

const ATOM: u8 = 0;
const PRODUCT: u8 = 1;
const SUM: u8 = 2;
const ANY: u8 = 9;

struct Printer {
    text: String,
    limit: usize,
}

impl Printer {
    fn print(expr: &Expr, limit: usize) -> String {
        let mut printer = Self { text: String::new(), limit };
        printer.expr(expr, ANY);
        if printer.text.len() > limit {
            printer.text.truncate(printer.text.floor_char_boundary(limit));
            printer.text.push('…');
        }
        printer.text
    }

    /// `room` is the loosest level that needs no parentheses.
    fn expr(&mut self, expr: &Expr, room: u8) {
        if self.text.len() > self.limit {
            return;
        }
        let operands = expr.operands();
        deeper(|| match expr.kind() {
            Kind::Literal(Value::Real(number)) => self.number(number, room),
            Kind::Literal(value) => self.text += &value.to_string(),
            Kind::Var(var) => self.text += var.name(),
            Kind::Apply(op) => self.operation(*op, operands, room),
            Kind::Call(function) => self.call(function.name(), "", operands),
            Kind::Let(var) => self.call("let", &format!("{var}, "), operands),
            Kind::Bind(binder) => self.at_level(ANY, room, |this| this.quantifier(binder, &operands[0])),
            Kind::Linear(weights) => self.linear(weights, operands, room),
            Kind::Mark(_) => self.expr(&operands[0], room),
            Kind::Invalid(message) => self.text += &format!("<{message}>"),
        });
    }

    fn at_level(&mut self, level: u8, room: u8, write: impl FnOnce(&mut Self)) {
        self.text.extend((level > room).then_some('('));
        write(self);
        self.text.extend((level > room).then_some(')'));
    }

    fn number(&mut self, number: &BigRational, room: u8) {
        let (level, text) =
            decimal(number).map_or_else(|| (PRODUCT, number.to_string()), |text| (ATOM, text));
        self.at_level(if number.is_negative() { SUM } else { level }, room, |this| this.text += &text);
    }

    fn call(&mut self, name: &str, first: &str, operands: &[Expr]) {
        self.text += &format!("{name}({first}");
        for (position, operand) in operands.iter().enumerate() {
            self.text += if position == 0 { "" } else { ", " };
            self.expr(operand, ANY);
        }
        self.text.push(')');
    }

    fn quantifier(&mut self, binder: &Binder, body: &Expr) {
        let vars = Vec::from_iter(binder.vars.iter().map(|var| format!("{var:?}"))).join(", ");
        self.text += &format!("{} {vars}. ", binder.quantifier.word());
        self.expr(body, ANY);
    }

    fn iverson(&mut self, condition: &Expr) {
        self.text.push('[');
        self.expr(condition, ANY);
        self.text.push(']');
    }

    fn operation(&mut self, op: Op, operands: &[Expr], room: u8) {
        match (op, op.notation(), operands) {
            (Op::Iverson, _, [condition]) => self.iverson(condition),
            (Op::Ite, _, [condition, then, zero]) if zero.is_zero() && zero.sort().is_number() => {
                if then.as_real().is_some_and(One::is_one) {
                    return self.iverson(condition);
                }
                self.at_level(PRODUCT, room, |this| {
                    this.iverson(condition);
                    this.text += " * ";
                    this.expr(then, ATOM);
                });
            }
            (Op::Not | Op::CoNot | Op::Embed, (symbol, _), [operand]) => match (op, operand.kind()) {
                (Op::Not, Kind::Apply(Op::Le)) => self.operation(Op::Gt, operand.operands(), room),
                (Op::Not, Kind::Apply(Op::Eq)) => self.operation(Op::Ne, operand.operands(), room),
                _ => {
                    self.text += symbol;
                    self.expr(operand, ATOM);
                }
            },
            (_, (symbol, Some(level)), [left, right]) => self.at_level(level, room, |this| {
                // A truncated difference is easy to misread in a chain.
                let chains = matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Min | Op::Max)
                    && left.operands_of(op).is_some();
                this.expr(left, level - u8::from(!chains));
                this.text += &format!(" {symbol} ");
                this.expr(right, level - 1);
            }),
            (_, (name, _), _) => self.call(name, "", operands),
        }
    }

    fn linear(&mut self, weights: &[Fraction], operands: &[Expr], room: u8) {
        let terms = weights.iter().map(|weight| &weight.0).zip(operands.iter().map(Some).chain([None]));
        let mut terms = Vec::from_iter(terms.filter(|(weight, _)| !weight.is_zero()));
        terms.sort_by_key(|(weight, _)| weight.is_negative());
        let is_product = matches!(terms[..], [(weight, _)] if weight.is_positive());
        self.at_level(if is_product { PRODUCT } else { SUM }, room, |this| {
            for (position, (weight, operand)) in terms.into_iter().enumerate() {
                this.text +=
                    [["", "0 - "], [" + ", " - "]][position.min(1)][usize::from(weight.is_negative())];
                let is_plain = weight.abs().is_one() && operand.is_some();
                if !is_plain {
                    this.number(&weight.abs(), PRODUCT);
                    this.text += operand.map_or("", |_| " * ");
                }
                operand.inspect(|operand| this.expr(operand, if is_plain { PRODUCT } else { ATOM }));
            }
        });
    }
}

impl Expr {
    /// The expression in backquotes, short enough for a sentence.
    pub(crate) fn quoted(&self) -> String {
        format!("`{}`", Printer::print(self, MAX_QUOTE_BYTES))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::print(self, MAX_TEXT_BYTES))
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
