//! What an atom says of signals, before their types are known.

use certes_model_check::system::Op;
use certes_model_check::{BigInt, BigRational};
use certes_mtl_core::{Atom, AtomKind, Comparison, Function, Operand};
use certes_syntax::with_stack;

use crate::fret::expression::{Dialect, Expression, Form};

/// A number's exponent is at most this, which is past that of any double.
const LARGEST_EXPONENT: u32 = 400;
/// A power is written out, so it is at most this.
const LARGEST_POWER: u8 = 8;

#[derive(Debug)]
pub(super) enum Term {
    Truth(bool),
    /// With whether it is written as an integer, which matters to a division.
    Number(BigRational, bool),
    Name(String),
    /// What stood in quotes: a value, never a signal.
    Word(String),
    Apply(Operation, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Not,
    Logic(Op),
    /// `=` or `!=`.
    Equality(Op),
    Order(Op),
    Arithmetic(Op),
    Power(u8),
    Negate,
    Abs,
    /// The first operand if it is so related to the second, and else that.
    Extreme(Op),
    Previous,
    Choice,
}

impl Operation {
    fn comparing(comparison: Comparison) -> Self {
        match comparison {
            Comparison::Eq => Self::Equality(Op::Eq),
            Comparison::Ne => Self::Equality(Op::Ne),
            Comparison::Lt => Self::Order(Op::Lt),
            Comparison::Le => Self::Order(Op::Le),
            Comparison::Gt => Self::Order(Op::Gt),
            Comparison::Ge => Self::Order(Op::Ge),
        }
    }

    fn infix(symbol: &str) -> Option<Self> {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        Some(match symbol {
            "&" => Self::Logic(Op::And),
            "|" => Self::Logic(Op::Or),
            "->" => Self::Logic(Op::Implies),
            "<->" => Self::Logic(Op::Iff),
            "xor" => Self::Logic(Op::Xor),
            "+" => Self::Arithmetic(Op::Add),
            "-" => Self::Arithmetic(Op::Sub),
            "*" => Self::Arithmetic(Op::Mul),
            "/" => Self::Arithmetic(Op::Div),
            "mod" => Self::Arithmetic(Op::Rem),
            _ => Self::comparing([Eq, Ne, Lt, Le, Gt, Ge].into_iter().find(|each| each.symbol() == symbol)?),
        })
    }
}

impl Term {
    /// `is_declared` tells the names that may look like arithmetic.
    pub(super) fn of_atom(atom: &Atom, is_declared: &dyn Fn(&str) -> bool) -> Result<Self, String> {
        let operand = |operand: &Operand| match (operand, operand.as_call()) {
            (Operand::Name(name), _) => Ok(Self::of_name(name)),
            (Operand::Number(number), _) => Self::of_number(number),
            (Operand::Text(word), _) => Ok(Self::Word(word.clone())),
            (Operand::Braced(text), _) => Self::of_braced(text, is_declared),
            (_, Some((Function::Previous, signal))) => {
                Ok(Self::Apply(Operation::Previous, vec![Self::of_braced(signal, is_declared)?]))
            }
            _ => Err(format!("`{operand}` has a meaning only on a log")),
        };
        match atom.kind() {
            AtomKind::Test(only) => operand(only),
            AtomKind::Compare(left, comparison, right) => {
                Ok(Self::Apply(Operation::comparing(*comparison), vec![operand(left)?, operand(right)?]))
            }
            _ => Err("it is an atom of a new kind".into()),
        }
    }

    fn of_number(text: &str) -> Result<Self, String> {
        Ok(Self::Number(number(text)?, !text.contains(['.', 'e', 'E'])))
    }

    /// Whether each number that its value is made from is written as an integer.
    pub(super) fn has_only_integers(&self) -> bool {
        match self {
            Self::Number(_, is_integer) => *is_integer,
            Self::Apply(operation, operands) => {
                let values = &operands[usize::from(*operation == Operation::Choice)..];
                values.iter().all(|value| with_stack(|| value.has_only_integers()))
            }
            _ => true,
        }
    }

    fn of_name(name: &str) -> Self {
        match name {
            "TRUE" | "true" => Self::Truth(true),
            "FALSE" | "false" => Self::Truth(false),
            _ if let Some(word) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) => {
                Self::Word(word.into())
            }
            _ => Self::Name(name.to_owned()),
        }
    }

    fn of_braced(text: &str, is_declared: &dyn Fn(&str) -> bool) -> Result<Self, String> {
        let text = text.trim();
        match Expression::of(text, Dialect::Sentence) {
            _ if is_declared(text) => Ok(Self::Name(text.to_owned())),
            Ok(expression) => Self::of_expression(&expression),
            // A name with spaces.
            Err(_) if !text.is_empty() && !text.contains(|c| "+-*/^<>=!&|(){}".contains(c)) => {
                Ok(Self::Name(text.into()))
            }
            Err(why) => Err(why),
        }
    }

    fn of_expression(expression: &Expression<'_>) -> Result<Self, String> {
        let (operation, operands): (_, &[Expression<'_>]) = match &expression.form {
            Form::Truth(value) => return Ok(Self::Truth(*value)),
            Form::Number(text) => return Self::of_number(text),
            Form::Name(name) => return Ok(Self::of_name(name)),
            Form::Braced(name) => return Ok(Self::Name(name.trim().to_owned())),
            Form::Unary(operator, _, operand) => (
                if *operator == "-" { Operation::Negate } else { Operation::Not },
                std::slice::from_ref(operand),
            ),
            Form::Arithmetic("^", both) => match both[1].form {
                Form::Number(power) if let Ok(power @ 1..=LARGEST_POWER) = power.parse() => {
                    (Operation::Power(power), &both[..1])
                }
                _ => return Err(format!("it has a power other than a constant from 1 to {LARGEST_POWER}")),
            },
            Form::Logical(symbol, _, both)
            | Form::Comparison(symbol, both)
            | Form::Arithmetic(symbol, both) => (
                Operation::infix(symbol)
                    .ok_or_else(|| format!("`{symbol}` has no meaning between braces"))?,
                &both[..],
            ),
            Form::Call(function, arguments) => match (*function, arguments.len()) {
                ("abs", 1) => (Operation::Abs, arguments),
                ("prev", 1) => (Operation::Previous, arguments),
                ("min", 2) => (Operation::Extreme(Op::Le), arguments),
                ("max", 2) => (Operation::Extreme(Op::Ge), arguments),
                ("ite", 3) => (Operation::Choice, arguments),
                _ => {
                    return Err(format!(
                        "it calls `{function}`, which is not known here, or not with these arguments"
                    ));
                }
            },
        };
        let operands = operands.iter().map(|operand| with_stack(|| Self::of_expression(operand)));
        Ok(Self::Apply(operation, operands.collect::<Result<_, _>>()?))
    }

    /// It and all that it is made of, each before its operands.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            if let Self::Apply(_, operands) = term {
                pending.extend(operands.iter().rev());
            }
            Some(term)
        })
    }
}

/// A decimal such as `-2.5e3`, exactly.
fn number(text: &str) -> Result<BigRational, String> {
    let read = || {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
        let exponent =
            exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() <= LARGEST_EXPONENT)?;
        let shift = exponent.checked_sub(fraction.len().try_into().ok()?)?;
        Some(BigRational::from(digits) * BigRational::from(BigInt::from(10)).pow(shift))
    };
    read().ok_or_else(|| format!("`{text}` is no decimal number, or its exponent is past {LARGEST_EXPONENT}"))
}
