//! The meaning of expressions, written plainly over exact numbers. No engine searches with it: it
//! folds constants, replays runs and explains faults.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::terms::{Id, Node, Number, Primitive};
use super::{Fault, Terms, Type};

fn truth(value: bool) -> Number {
    if value { Number::one() } else { Number::zero() }
}

pub(super) fn cast(number: &Number, ty: Type) -> Number {
    let whole = || number.numer().div_floor(number.denom());
    match ty {
        Type::Real => number.clone(),
        Type::Word { width, signed } => {
            let lowest = if signed { -(BigInt::one() << (width - 1)) } else { BigInt::zero() };
            ((whole() - &lowest).mod_floor(&(BigInt::one() << width)) + lowest).into()
        }
        _ => whole().into(),
    }
}

pub(super) fn complement(number: &Number, ty: Type) -> Number {
    if ty == Type::Bool { truth(number.is_zero()) } else { cast(&(!number.numer()).into(), ty) }
}

/// `ty` is the result's type.
pub(super) fn operate(op: Primitive, ty: Type, left: &Number, right: &Number) -> Number {
    let (a, b, is_real) = (left.numer(), right.numer(), ty == Type::Real);
    let shift = || b.clone().clamp(BigInt::zero(), super::MAX_WORD_WIDTH.into()).to_u32().unwrap_or(0);
    let exact: Number = match op {
        Primitive::Eq => truth(left == right),
        Primitive::Lt => truth(left < right),
        Primitive::Div | Primitive::Rem if b.is_zero() => Number::zero(),
        Primitive::Add if is_real => left + right,
        Primitive::Sub if is_real => left - right,
        Primitive::Mul if is_real => left * right,
        Primitive::Div if is_real => left / right,
        Primitive::And => (a & b).into(),
        Primitive::Or => (a | b).into(),
        Primitive::Xor => (a ^ b).into(),
        Primitive::Add => (a + b).into(),
        Primitive::Sub => (a - b).into(),
        Primitive::Mul => (a * b).into(),
        Primitive::Div => (a / b).into(),
        Primitive::Rem => (a % b).into(),
        Primitive::Shl => (a << shift()).into(),
        Primitive::Shr => (a >> shift()).into(),
    };
    if ty.is_word() { cast(&exact, ty) } else { exact }
}

/// Evaluates expressions on one step. Both rows have a value for every variable.
pub(crate) struct Evaluator<'a> {
    terms: &'a Terms,
    now: &'a [Number],
    next: &'a [Number],
    /// A value, or the guard that failed.
    known: FxHashMap<Id, Result<Number, Id>>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(terms: &'a Terms, now: &'a [Number], next: &'a [Number]) -> Self {
        Self { terms, now, next, known: FxHashMap::default() }
    }

    pub(crate) fn holds(&mut self, id: Id) -> Result<bool, Fault> {
        self.number(id).map(|number| !number.is_zero())
    }

    pub(crate) fn number(&mut self, root: Id) -> Result<Number, Fault> {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            match self.step(id) {
                Ok(result) => {
                    self.known.insert(id, result);
                    pending.pop();
                }
                Err(missing) => pending.push(missing),
            }
        }
        self.known[&root].clone().map_err(|guard| self.fault(guard))
    }

    /// A node's result, or else the operand that is needed first.
    fn step(&self, id: Id) -> Result<Result<Number, Id>, Id> {
        let ty = self.terms.ty(id);
        let of = |operand: Id| {
            self.known.get(&operand).map(|result| result.as_ref().map_err(|&guard| guard)).ok_or(operand)
        };
        Ok(match self.terms.node(id) {
            Node::Constant(value) => Ok(Number::from_integer(value.into())),
            Node::Large(index) => Ok(self.terms.large[index].clone()),
            Node::Now(variable) => Ok(self.now[variable].clone()),
            Node::Next(variable) => Ok(self.next[variable].clone()),
            Node::Not(a) => of(a)?.map(|a| complement(a, ty)),
            Node::Cast(a) => of(a)?.map(|a| cast(a, ty)),
            Node::Binary(op, a, b) => {
                let decides = |side: &Result<&Number, Id>| {
                    ty == Type::Bool
                        && side.is_ok_and(|side| {
                            op == if side.is_zero() { Primitive::And } else { Primitive::Or }
                        })
                };
                match of(a)? {
                    a if decides(&a) => a.cloned(),
                    _ if decides(&of(b)?) => of(b)?.cloned(),
                    a => of(b).map(|b| Ok(operate(op, ty, a?, b?)))?,
                }
            }
            Node::Ite(condition, then, otherwise) => match of(condition)? {
                Ok(condition) => of(if condition.is_zero() { otherwise } else { then })?.cloned(),
                Err(guard) => Err(guard),
            },
            Node::Guard { ok, value, .. } => match (of(value)?, of(ok)?) {
                (Err(guard), _) | (_, Err(guard)) => Err(guard),
                (Ok(value), Ok(ok)) => Some(value.clone()).filter(|_| !ok.is_zero()).ok_or(id),
            },
        })
    }

    fn fault(&self, guard: Id) -> Fault {
        let Node::Guard { value, site, .. } = self.terms.node(guard) else {
            unreachable!("only guards fail")
        };
        let site = &self.terms.sites[site];
        let message = match &self.known[&value] {
            Ok(number) if site.shows_value => {
                format!("{}: {}", site.message, self.terms.value(number, self.terms.ty(value)))
            }
            _ => site.message.clone(),
        };
        Fault { message, span: site.span, is_out_of_domain: site.shows_value }
    }
}
