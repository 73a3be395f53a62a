//! The plain evaluator of expressions. It shares no logic with simplification or with the encoding.

use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::program::expr::{Binder, Kind};
use crate::{Error, Expr, Function, Op, Program, Type, Value, Var, deeper};

const MAX_STEPS: u32 = 1_000_000;
const MAX_CALL_DEPTH: usize = 2_000;
const MAX_BITS: u64 = 1 << 16;

/// Gives the value of a free variable, or a guess at that of a part which cannot be evaluated.
pub(crate) type Oracle<'a> = &'a dyn Fn(&Expr) -> Option<Value>;

pub(crate) struct Evaluator<'a> {
    program: &'a Program,
    oracle: Oracle<'a>,
    /// One for the outside, and one for each binder or call that is being evaluated.
    frames: Vec<Frame>,
    calls: FxHashMap<(Function, Vec<Value>), Value>,
    /// Steps inside binders and calls, which unlike the others are not bounded by the expression's size.
    steps: u32,
    /// Whether the oracle was asked for more than variables.
    pub(crate) has_guessed: bool,
}

#[derive(Default)]
struct Frame {
    bound: Vec<(Var, Value)>,
    known: FxHashMap<Expr, Result<Value>>,
}

fn undefined<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::limitation(why))
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(program: &'a Program, oracle: Oracle<'a>) -> Self {
        let frames = vec![Frame::default()];
        Self { program, oracle, frames, calls: FxHashMap::default(), steps: 0, has_guessed: false }
    }

    pub(crate) fn value(&mut self, expr: &Expr) -> Result<Value> {
        let depth = self.frames.len() - 1;
        if let Some(known) = self.frames[depth].known.get(expr) {
            return known.clone();
        }
        self.steps += u32::from(depth > 0);
        if depth > 0 && (self.steps > MAX_STEPS || depth > MAX_CALL_DEPTH) {
            self.steps = self.steps.min(MAX_STEPS);
            return undefined("a function takes too long to evaluate");
        }
        let mut value = deeper(|| self.compute(expr));
        let is_opaque =
            matches!(expr.kind(), Kind::Call(_) | Kind::Bind(_) | Kind::Apply(Op::Select | Op::Len));
        if value.is_err()
            && depth == 0
            && is_opaque
            && let Some(guess) = (self.oracle)(expr)
        {
            (value, self.has_guessed) = (Ok(guess), true);
        }
        if matches!(&value, Ok(Value::Real(n)) if n.numer().bits().max(n.denom().bits()) > MAX_BITS) {
            value = undefined(format!("a number has more than the limit of {MAX_BITS} bits"));
        }
        if !expr.operands().is_empty() {
            self.frames[depth].known.insert(expr.clone(), value.clone());
        }
        value
    }

    fn within(&mut self, bound: Vec<(Var, Value)>, body: &Expr) -> Result<Value> {
        self.frames.push(Frame { bound, ..Frame::default() });
        let value = self.value(body);
        self.frames.pop();
        value
    }

    fn values(&mut self, operands: &[Expr]) -> Result<Vec<Value>> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }

    fn compute(&mut self, expr: &Expr) -> Result<Value> {
        let operands = expr.operands();
        match expr.kind() {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::Var(var) => {
                let bound =
                    self.frames.iter().rev().flat_map(|frame| &frame.bound).find(|(own, _)| own == var);
                let value = bound.map(|(_, value)| value.clone()).or_else(|| (self.oracle)(expr));
                value.map_or_else(|| undefined(format!("`{var}` is read before it has a value")), Ok)
            }
            Kind::Apply(Op::Ite) => {
                let taken = if self.value(&operands[0])?.is_top() { 1 } else { 2 };
                self.value(&operands[taken])
            }
            Kind::Apply(op) => match self.decided_by_one(*op, operands) {
                Some(value) => Ok(value),
                None => operate(*op, expr.sort(), &self.values(operands)?),
            },
            Kind::Call(function) => self.call(function, operands),
            Kind::Let(var) => {
                let value = self.value(&operands[0])?;
                self.within(vec![(var.clone(), value)], &operands[1])
            }
            Kind::Bind(binder) => self.quantifier(binder, &operands[0]),
            Kind::Linear(weights) => {
                let values = self.values(operands)?.into_iter().chain([1.into()]);
                let terms =
                    weights.iter().zip(values).map(|(weight, value)| value.times(&weight.0.clone().into()));
                Ok(terms.fold(Value::zero(), |sum, term| sum.plus(&term)))
            }
            Kind::Mark(_) => self.value(&operands[0]),
            Kind::Invalid(message) => Err(Error::invalid(&**message)),
        }
    }

    /// The value of an operation that one operand decides, so that the other need not have a value.
    fn decided_by_one(&mut self, op: Op, operands: &[Expr]) -> Option<Value> {
        let mut find =
            |test: fn(&Value) -> bool| operands.iter().find_map(|e| self.value(e).ok().filter(test));
        match op {
            Op::And | Op::Mul => find(Value::is_bottom),
            Op::Min if operands.iter().all(|operand| operand.sort().is_unsigned()) => find(Value::is_bottom),
            Op::Or | Op::Max => find(Value::is_top),
            Op::Implies => {
                let left = self.value(&operands[0]).ok().filter(Value::is_bottom)?;
                Some(if left.as_bool().is_some() { true.into() } else { Value::Infinity })
            }
            _ => None,
        }
    }

    fn call(&mut self, function: &Function, arguments: &[Expr]) -> Result<Value> {
        let Some(definition) = self.program.definition(function) else {
            return undefined(format!("`{}` has no definition", function.name()));
        };
        let key = (function.clone(), self.values(arguments)?);
        if let Some(known) = self.calls.get(&key) {
            return Ok(known.clone());
        }
        let bound = function.parameters().iter().cloned().zip(key.1.iter().cloned()).collect();
        let value = self.within(bound, &definition.body)?;
        self.calls.insert(key, value.clone());
        Ok(value)
    }

    fn quantifier(&mut self, binder: &Binder, body: &Expr) -> Result<Value> {
        if binder.vars.len() > 16 || binder.vars.iter().any(|var| *var.ty() != Type::Bool) {
            return undefined("a quantifier ranges over too many values to evaluate");
        }
        let mut at = |bits: u32| {
            let values = (0..).map(|position| Value::from(bits >> position & 1 == 1));
            self.within(binder.vars.iter().cloned().zip(values).collect(), body)
        };
        let op = if binder.quantifier.is_least() { Op::Min } else { Op::Max };
        let first = at(0)?;
        (1..1 << binder.vars.len()).try_fold(first, |best, bits| operate(op, body.sort(), &[best, at(bits)?]))
    }
}

/// The definition of each operation. `ty` is the type of its result.
pub(crate) fn operate(op: Op, ty: &Type, operands: &[Value]) -> Result<Value> {
    use Value::{List, Real};
    let extreme = |top: bool| match ty {
        Type::Bool => top.into(),
        _ if top => Value::Infinity,
        _ => Value::zero(),
    };
    let position = |index: &Value| index.as_real().and_then(ToPrimitive::to_usize).unwrap_or(usize::MAX);
    Ok(match (op, operands) {
        (Op::Not, [a]) => extreme(a.is_bottom()),
        (Op::CoNot, [a]) => extreme(!a.is_top()),
        (Op::Embed, [a]) => extreme(a.is_top()),
        (Op::Iverson, [a]) => i32::from(a.is_top()).into(),
        (Op::And | Op::Min, [a, b]) => if a <= b { a } else { b }.clone(),
        (Op::Or | Op::Max, [a, b]) => if a >= b { a } else { b }.clone(),
        (Op::Implies, [a, b]) if a <= b => extreme(true),
        (Op::CoImplies, [a, b]) if a >= b => extreme(false),
        (Op::Implies | Op::CoImplies, [_, b]) => b.clone(),
        (Op::Compare, [a, b]) => extreme(a <= b),
        (Op::CoCompare, [a, b]) => extreme(a < b),
        (Op::Eq, [a, b]) => (a == b).into(),
        (Op::Ne, [a, b]) => (a != b).into(),
        (Op::Lt, [a, b]) | (Op::Gt, [b, a]) => (a < b).into(),
        (Op::Le, [a, b]) | (Op::Ge, [b, a]) => (a <= b).into(),
        (Op::Add, [a, b]) => a.plus(b),
        (Op::Sub, [a, b]) if ty.is_unsigned() => a.monus(b),
        (Op::Sub, [Real(a), Real(b)]) => Real(a - b),
        (Op::Mul, [a, b]) => a.times(b),
        (Op::Div | Op::Mod, [_, Real(b)]) if b.is_zero() => return undefined("a divisor is zero"),
        (Op::Div, [Real(a), Real(b)]) => Real(a / b),
        (Op::Mod, [Real(a), Real(b)]) => a.numer().mod_floor(&b.numer().abs()).into(),
        (Op::Len, [List(items)]) => crate::BigInt::from(items.len()).into(),
        (Op::Select, [List(items), index]) if position(index) < items.len() => items[position(index)].clone(),
        (Op::Store, [List(items), index, item]) if position(index) < items.len() => {
            let mut items = items.to_vec();
            items[position(index)] = item.clone();
            List(items.into())
        }
        (Op::Select | Op::Store, _) => return undefined("an index is out of range"),
        _ => return Err(Error::invalid(format!("{op:?} cannot be applied to these values"))),
    })
}
