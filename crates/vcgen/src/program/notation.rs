//! Expressions as text.

use std::fmt;

use super::expr::Kind;
use crate::{Expr, Op, Type, Value, Var, deeper};

/// How a front end spells expressions in facts and sequents. Each method has a neutral default.
pub trait Notation: Send + Sync {
    /// Whether users can write a variable, as they cannot a temporary. Inferred invariants mention no other.
    fn can_name(&self, _var: &Var) -> bool {
        true
    }

    /// The symbol of an infix operation.
    fn infix(&self, _op: &Op) -> Option<&str> {
        None
    }

    /// Any other operation, from the text of its operands. The first is already in parentheses where a
    /// suffix would need them.
    fn operation(&self, _op: &Op, _operands: &[String]) -> Option<String> {
        None
    }

    /// A call of a function.
    fn call(&self, function: &str, arguments: &[String]) -> String {
        format!("{function}({})", arguments.join(", "))
    }

    /// A literal of a type.
    fn literal(&self, value: &Value, _ty: &Type) -> String {
        value.to_string()
    }

    /// A name for a value within a body.
    fn let_in(&self, var: &str, value: &str, body: &str) -> String {
        format!("(let {var} = {value} in {body})")
    }

    /// A quantifier over whole types.
    fn quantifier(&self, universal: bool, vars: &[Var], body: &str) -> String {
        let vars: Vec<_> = vars.iter().map(Var::name).collect();
        format!("({} {}: {body})", if universal { "forall" } else { "exists" }, vars.join(", "))
    }

    /// The value of an expression when the procedure was entered.
    fn old(&self, text: &str) -> String {
        format!("old({text})")
    }

    /// A quantifier over the indices of a sequence that only names the element at each.
    fn elements(&self, universal: bool, var: &str, sequence: &str, body: &str) -> String {
        format!("({} {var} in {sequence}: {body})", if universal { "forall" } else { "exists" })
    }

    /// A quantifier over the integers from `start` up to but excluding `end`.
    fn bounded(&self, universal: bool, var: &str, start: &str, end: &str, body: &str) -> String {
        format!("({} {var} in {start}..{end}: {body})", if universal { "forall" } else { "exists" })
    }
}

pub(crate) struct Neutral;

impl Notation for Neutral {}

/// Names a free variable, given whether it is inside `old`. `None` leaves its own name.
pub(crate) type Namer<'a> = &'a dyn Fn(&Var, bool) -> Option<String>;

pub(crate) fn render(expr: &Expr, notation: &dyn Notation, namer: Option<Namer<'_>>) -> String {
    Renderer { notation, namer }.text(expr, false, 0)
}

struct Renderer<'a> {
    notation: &'a dyn Notation,
    namer: Option<Namer<'a>>,
}

const PREFIX: u8 = 7;
const ATOM: u8 = 8;

impl Renderer<'_> {
    /// In parentheses unless it binds at least as tightly as `least`.
    fn text(&self, expr: &Expr, old: bool, least: u8) -> String {
        let (text, binding) = deeper(|| self.bare(expr, old));
        if binding < least { format!("({text})") } else { text }
    }

    fn bare(&self, expr: &Expr, old: bool) -> (String, u8) {
        let part = |at: usize| self.text(&expr.operands()[at], old, 0);
        let text = match expr.kind() {
            Kind::Apply(op) => return self.operation(op, expr.operands(), old),
            Kind::Invalid(error) => format!("<{error}>"),
            Kind::Literal(value @ Value::Real(_)) => return (value.to_string(), 0),
            Kind::Literal(value) => self.notation.literal(value, expr.checked_ty()),
            Kind::Var(var) => {
                self.namer.and_then(|name| name(var, old)).unwrap_or_else(|| var.name().to_owned())
            }
            Kind::Call(function) => {
                self.notation.call(function.name(), &(0..expr.operands().len()).map(part).collect::<Vec<_>>())
            }
            Kind::Old if self.namer.is_some() => return self.bare(&expr.operands()[0], true),
            Kind::Old => self.notation.old(&part(0)),
            Kind::Let(var) => self.notation.let_in(var.name(), &part(0), &part(1)),
            Kind::Quantifier { universal, vars } => self.notation.quantifier(*universal, vars, &part(0)),
            Kind::Bounded { universal, var }
                if let Some((element, sequence, body)) = over_elements(var, expr.operands()) =>
            {
                self.notation.elements(
                    *universal,
                    element.name(),
                    &self.text(sequence, old, 0),
                    &self.text(body, old, 0),
                )
            }
            Kind::Bounded { universal, var } => {
                self.notation.bounded(*universal, var.name(), &part(0), &part(1), &part(2))
            }
            Kind::Undefined => "undefined".to_owned(),
        };
        (text, ATOM)
    }

    fn operation(&self, op: &Op, operands: &[Expr], old: bool) -> (String, u8) {
        if let (Some((symbol, binding)), [left, right]) = (op.infix(), operands) {
            // Languages disagree on how connectives group, so only arithmetic and repeats go bare.
            let chains =
                binding >= 5 || (binding == 2 && left.as_operation().is_some_and(|(inner, _)| inner == op));
            let tighter = if binding == 1 { PREFIX } else { binding + 1 };
            let left = self.text(left, old, if chains { binding } else { tighter });
            let symbol = self.notation.infix(op).unwrap_or(symbol);
            return (format!("{left} {symbol} {}", self.text(right, old, tighter)), binding);
        }
        let lists = matches!(op, Op::Ite | Op::Seq(_) | Op::Repeat | Op::Construct(..));
        let least = |at| if at == 0 && !lists { ATOM } else { 0 };
        let parts: Vec<_> =
            operands.iter().enumerate().map(|(at, part)| self.text(part, old, least(at))).collect();
        let text = self.notation.operation(op, &parts).unwrap_or_else(|| match (op, &parts[..]) {
            (Op::Not, [operand]) => format!("!{operand}"),
            (Op::Neg, [operand]) => format!("-{operand}"),
            (Op::Ite, [test, then, otherwise]) => format!("if {test} then {then} else {otherwise}"),
            (Op::Cast(Type::Int) | Op::Exhaustive, [operand]) => operand.clone(),
            (Op::Cast(ty), [operand]) => format!("({operand} as {ty})"),
            (Op::Seq(_), items) => format!("[{}]", items.join(", ")),
            (Op::Index, [base, index]) => format!("{base}[{index}]"),
            (Op::Update, [base, index, element]) => format!("{base}[{index} := {element}]"),
            (Op::ConstMap(_), [value]) => format!("{{_: {value}}}"),
            (Op::EmptyMap(..), _) => "{}".to_owned(),
            (Op::Construct(_, name), []) => name.clone(),
            (Op::Construct(_, name), fields) => format!("{name}({})", fields.join(", ")),
            (Op::Is(name), [value]) => format!("({value} is {name})"),
            (Op::Field(name), [value]) => format!("{value}.{name}"),
            (Op::WithField(name), [value, field]) => format!("{value}[.{name} := {field}]"),
            _ => format!("{}({})", format!("{op:?}").to_lowercase(), parts.join(", ")),
        });
        let binding = match op {
            Op::Ite => 0,
            Op::Not | Op::Neg => PREFIX,
            _ => ATOM,
        };
        (text, binding)
    }
}

/// Matches `index in 0..len(sequence): let element = sequence[index] in body`.
fn over_elements<'a>(index: &Var, operands: &'a [Expr]) -> Option<(&'a Var, &'a Expr, &'a Expr)> {
    let [start, end, inner] = operands else { return None };
    let (Kind::Let(element), [value, body]) = (inner.kind(), inner.operands()) else { return None };
    let ((Op::Len, [sequence]), (Op::Index, [read, at])) = (end.as_operation()?, value.as_operation()?)
    else {
        return None;
    };
    let is_whole = start.as_literal() == Some(&0.into())
        && sequence.address() == read.address()
        && at.as_var() == Some(index);
    (is_whole && body.parts().all(|part| part.as_var() != Some(index))).then_some((element, sequence, body))
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render(self, &Neutral, None))
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
