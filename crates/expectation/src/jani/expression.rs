//! Simplified expressions in JANI.

use indexmap::IndexMap;
use num_traits::{One, ToPrimitive, Zero};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use crate::error::Result;
use crate::program::expr::Kind;
use crate::{BigInt, BigRational, Error, Expr, Op, Type, Value, Var};

/// JANI has no sharing, and JSON is written by recursion.
const MAX_PARTS: u32 = 100_000;
const MAX_DEPTH: usize = 200;

pub(super) fn beyond(what: impl std::fmt::Display) -> Error {
    Error::limitation(format!("{what} cannot be exported to JANI"))
}

fn binary(op: &str, left: Json, right: Json) -> Json {
    json!({"op": op, "left": left, "right": right})
}

pub(super) fn not(condition: Json) -> Json {
    json!({"op": "¬", "exp": condition})
}

/// Gives each variable an identifier of its own that model checkers can read.
#[derive(Default)]
pub(super) struct Names {
    of_vars: IndexMap<Var, String>,
    taken: FxHashSet<String>,
}

impl Names {
    pub(super) fn reserving(names: &[&str]) -> Self {
        Self { taken: names.iter().map(|&name| name.to_owned()).collect(), ..Self::default() }
    }

    pub(super) fn of(&mut self, var: &Var) -> String {
        let make = || {
            let mut name = var.name().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
                name.insert(0, 'v');
            }
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            std::iter::once(name.clone())
                .chain(numbered)
                .find(|name| self.taken.insert(name.clone()))
                .unwrap_or_default()
        };
        self.of_vars.entry(var.clone()).or_insert_with(make).clone()
    }

    pub(super) fn declaration(&mut self, var: &Var) -> Result<Json> {
        let ty = match var.ty() {
            Type::Bool => "bool",
            Type::UInt | Type::Int => "int",
            Type::UReal | Type::Real | Type::EUReal => "real",
            Type::List(_) | Type::Domain(_) => return Err(beyond(format_args!("`{var:?}`"))),
        };
        Ok(json!({"name": self.of(var), "type": ty}))
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Json> {
        if expr.size() > MAX_PARTS {
            return Err(beyond(format_args!("an expression of more than {MAX_PARTS} parts")));
        }
        self.part(expr, 0)
    }

    fn part(&mut self, expr: &Expr, depth: usize) -> Result<Json> {
        let depth = depth + expr.operands().len();
        if depth > 2 * MAX_DEPTH {
            return Err(beyond(format_args!("an expression nested more than {MAX_DEPTH} deep")));
        }
        let operands: Vec<_> =
            expr.operands().iter().map(|operand| self.part(operand, depth)).collect::<Result<_>>()?;
        Ok(match (expr.kind(), &operands[..]) {
            (Kind::Literal(Value::Bool(truth)), _) => json!(truth),
            (Kind::Literal(Value::Real(value)), _) => number(value)?,
            (Kind::Var(var), _) => self.of(var).into(),
            (Kind::Linear(weights), _) => {
                let constant = Some(&weights[operands.len()].0).filter(|constant| !constant.is_zero());
                let mut terms = Vec::from_iter(constant.map(number).transpose()?);
                for (weight, operand) in weights.iter().zip(operands) {
                    terms.push(if weight.0.is_one() {
                        operand
                    } else {
                        binary("*", number(&weight.0)?, operand)
                    });
                }
                terms.into_iter().reduce(|sum, term| binary("+", sum, term)).unwrap_or_default()
            }
            (Kind::Apply(Op::Not), [a]) => not(a.clone()),
            (Kind::Apply(Op::Ite), [condition, a, b]) => {
                json!({"op": "ite", "if": condition, "then": a, "else": b})
            }
            (Kind::Apply(op), [a, b]) => {
                let (a, b) = (a.clone(), b.clone());
                match op {
                    Op::And => binary("∧", a, b),
                    Op::Or => binary("∨", a, b),
                    Op::Le => binary("≤", a, b),
                    Op::Eq => binary("=", a, b),
                    Op::Min => binary("min", a, b),
                    Op::Max => binary("max", a, b),
                    Op::Mul => binary("*", a, b),
                    Op::Div => binary("/", a, b),
                    Op::Sub => binary("max", binary("-", a, b), json!(0)),
                    Op::Mod if expr.sort().is_unsigned() => binary("%", a, b),
                    // Tools differ on the remainder of a negative number.
                    Op::Mod => {
                        let size = json!({"op": "abs", "exp": b});
                        binary("%", binary("+", binary("%", a, size.clone()), size.clone()), size)
                    }
                    _ => return Err(beyond(expr.quoted())),
                }
            }
            _ => return Err(beyond(expr.quoted())),
        })
    }
}

fn number(value: &BigRational) -> Result<Json> {
    let integer = |value: &BigInt| {
        value.to_i64().map(Json::from).ok_or_else(|| beyond("a number of more than 63 bits"))
    };
    let numerator = integer(value.numer())?;
    Ok(if value.is_integer() { numerator } else { binary("/", numerator, integer(value.denom())?) })
}
