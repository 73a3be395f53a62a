//! Simplified expressions as terms. A value is a few terms, so that no datatype is needed.
//!
//! An `EUReal` is an [`Extended`]. A list is its length, and an array for each term of an element. Elements are
//! clamped to their type as they are read, so every array denotes a list and none needs an axiom.

use certes_smt_bridge::{self as smt, Model, Sort, Term};
use indexmap::{IndexMap, IndexSet};
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use super::extended::{Extended, monus, zero};
use crate::error::Result;
use crate::program::expr::{Binder, Kind};
use crate::rational::Fraction;
use crate::{Error, Expr, Function, Op, Quantifier, Type, Value, Var, deeper};

/// A longer list in a model is not read.
const MAX_LIST_LENGTH: usize = 200;

type Terms = Vec<Term>;

#[derive(Default)]
pub(crate) struct Encoder {
    known: FxHashMap<Expr, Terms>,
    vars: FxHashMap<Var, Terms>,
    bound: FxHashSet<Var>,
    /// Each with whether it is applied under a quantifier.
    functions: IndexMap<Function, (Vec<smt::Function>, bool)>,
    /// The types of the results of the other calls.
    result_types: Vec<Term>,
    symbols: usize,
}

fn sorts(ty: &Type) -> Result<Vec<Sort>> {
    Ok(match ty {
        Type::Bool => vec![Sort::Bool],
        Type::UInt | Type::Int => vec![Sort::Int],
        Type::UReal | Type::Real => vec![Sort::Real],
        Type::EUReal => vec![Sort::Bool, Sort::Real],
        Type::Domain(name) => vec![Sort::declared(name)],
        Type::List(element) => {
            let arrays = sorts(element)?.into_iter().map(|sort| Sort::array(Sort::Int, sort));
            std::iter::once(Ok(Sort::Int)).chain(arrays).collect::<Result<_, _>>()?
        }
    })
}

/// What the terms of a variable or a call satisfy.
fn constraint(ty: &Type, terms: &[Term]) -> Result<Term> {
    let is_natural = |term: &Term| zero(term.sort()).le(term);
    Ok(match ty {
        Type::UInt | Type::UReal | Type::List(_) => is_natural(&terms[0])?,
        Type::EUReal => {
            is_natural(&terms[1])?.and(&terms[0].implies(&terms[1].equals(&zero(&Sort::Real))?)?)?
        }
        Type::Bool | Type::Int | Type::Real | Type::Domain(_) => Term::bool(true),
    })
}

fn pair(terms: &[Term]) -> Extended {
    Extended { is_infinite: terms[0].clone(), finite: terms[1].clone() }
}

impl From<Extended> for Terms {
    fn from(number: Extended) -> Self {
        vec![number.is_infinite, number.finite]
    }
}

fn element(ty: &Type, list: &[Term], index: &Term) -> Result<Terms> {
    let mut terms = list[1..].iter().map(|array| array.select(index)).collect::<Result<Terms, _>>()?;
    if let Some(at) = [matches!(ty, Type::UInt | Type::UReal | Type::List(_)), *ty == Type::EUReal]
        .iter()
        .position(|&is| is)
    {
        terms[at] = constraint(ty, &terms)?.ite(&terms[at], &zero(terms[at].sort()))?;
    }
    Ok(terms)
}

impl Encoder {
    /// A name that no other symbol has.
    fn name(&mut self, name: &str) -> String {
        self.symbols += 1;
        format!("{name}_{}", self.symbols)
    }

    fn fresh(&mut self, name: &str, ty: &Type) -> Result<Terms> {
        Ok(sorts(ty)?.into_iter().map(|sort| Term::var(&self.name(name), sort)).collect())
    }

    fn var(&mut self, var: &Var) -> Result<Terms> {
        if !self.vars.contains_key(var) {
            let terms = self.fresh(var.name(), var.ty())?;
            self.vars.insert(var.clone(), terms);
        }
        Ok(self.vars[var].clone())
    }

    pub(super) fn terms_of(&self, vars: &[Var]) -> Terms {
        vars.iter().filter_map(|var| self.vars.get(var)).flatten().cloned().collect()
    }

    /// That these free variables, and the results of all calls so far, have their types.
    pub(super) fn typing<'a>(&mut self, vars: impl Iterator<Item = &'a Var>) -> Result<Terms> {
        let mut facts = std::mem::take(&mut self.result_types);
        for var in IndexSet::<&Var>::from_iter(vars) {
            facts.push(constraint(var.ty(), &self.var(var)?)?);
        }
        for (function, (symbols, _)) in
            self.functions.clone().into_iter().filter(|(_, (_, is_bound))| *is_bound)
        {
            let parameters =
                symbols[0].parameters().iter().map(|sort| Term::var(&self.name("x"), sort.clone()));
            let parameters = Terms::from_iter(parameters);
            let result = symbols
                .iter()
                .map(|symbol| symbol.apply(parameters.clone()))
                .collect::<Result<Terms, _>>()?;
            let triggers = Vec::from_iter(result.iter().map(|term| vec![term.clone()]));
            facts.push(Term::forall(&parameters, &constraint(function.result(), &result)?, &triggers)?);
        }
        Ok(facts)
    }

    pub(super) fn truth(&mut self, formula: &Expr) -> Result<Term> {
        self.single(formula, &Type::Bool)
    }

    fn single(&mut self, expr: &Expr, ty: &Type) -> Result<Term> {
        Ok(self.widened(expr, ty)?.swap_remove(0))
    }

    fn extended(&mut self, expr: &Expr) -> Result<Extended> {
        Ok(pair(&self.widened(expr, &Type::EUReal)?))
    }

    /// The terms of an expression as a value of a type that it fits.
    fn widened(&mut self, expr: &Expr, ty: &Type) -> Result<Terms> {
        if !self.known.contains_key(expr) {
            let terms = deeper(|| self.encode(expr))?;
            self.known.insert(expr.clone(), terms);
        }
        let terms = &self.known[expr];
        Ok(match ty {
            Type::EUReal if expr.sort().is_finite() => Extended::from_finite(&terms[0])?.into(),
            Type::UReal | Type::Real => vec![Extended::from_finite(&terms[0])?.finite],
            _ => terms.clone(),
        })
    }

    fn encode(&mut self, expr: &Expr) -> Result<Terms> {
        let (operands, ty) = (expr.operands(), expr.sort());
        Ok(match expr.kind() {
            Kind::Literal(Value::Bool(truth)) => vec![Term::bool(*truth)],
            Kind::Literal(Value::Real(number)) if ty.is_integer() => vec![Term::int(number.to_integer())],
            Kind::Literal(Value::Real(number)) => vec![Term::real(number.clone())],
            Kind::Literal(Value::Infinity) => Extended::embed(Term::bool(true)).into(),
            Kind::Var(var) => self.var(var)?,
            Kind::Mark(_) => self.widened(&operands[0], ty)?,
            Kind::Linear(weights) => self.linear(weights, operands, ty)?,
            Kind::Call(function) => self.call(expr, function)?,
            Kind::Bind(binder) if *ty == Type::Bool => vec![self.quantifier(binder, operands)?],
            Kind::Apply(op) if *ty == Type::EUReal && *op != Op::Select => {
                self.on_expectations(*op, operands)?.into()
            }
            Kind::Apply(op) => self.operation(*op, operands, ty)?,
            Kind::Literal(_) | Kind::Bind(_) | Kind::Let(_) | Kind::Invalid(_) => {
                return Err(unexpected(expr));
            }
        })
    }

    fn linear(&mut self, weights: &[Fraction], operands: &[Expr], ty: &Type) -> Result<Terms> {
        let number = |Fraction(weight): &Fraction| {
            if ty.is_integer() { Term::int(weight.to_integer()) } else { Term::real(weight.clone()) }
        };
        let (mut summands, mut infinite) = (vec![number(&weights[operands.len()])], Vec::new());
        for (weight, operand) in weights.iter().zip(operands) {
            let mut terms = self.widened(operand, ty)?;
            summands.extend(terms.pop().map(|finite| finite.times(&number(weight))).transpose()?);
            infinite.extend(terms);
        }
        let sum = Term::apply(smt::Op::Add, summands)?;
        Ok(if *ty == Type::EUReal { vec![Term::any(infinite)?, sum] } else { vec![sum] })
    }

    fn on_expectations(&mut self, op: Op, operands: &[Expr]) -> Result<Extended> {
        let (a, b) = match (op, operands) {
            (Op::Embed, [condition]) => return Ok(Extended::embed(self.truth(condition)?)),
            (Op::Ite, [condition, a, b]) => {
                return Ok(Extended::ite(&self.truth(condition)?, &self.extended(a)?, &self.extended(b)?)?);
            }
            _ => (self.extended(&operands[0])?, self.extended(&operands[1])?),
        };
        Ok(match op {
            Op::Min => a.min(&b)?,
            Op::Max => a.max(&b)?,
            Op::Mul => a.times(&b)?,
            Op::Sub => a.monus(&b)?,
            Op::Implies => Extended::embed(a.at_most(&b)?).max(&b)?,
            Op::CoImplies => Extended::ite(&b.at_most(&a)?, &Extended::embed(Term::bool(false)), &b)?,
            _ => return Err(unexpected(op)),
        })
    }

    fn operation(&mut self, op: Op, operands: &[Expr], ty: &Type) -> Result<Terms> {
        let term = match (op, operands) {
            (Op::Not, [a]) => self.truth(a)?.not()?,
            (Op::Le | Op::Eq, [a, b]) => {
                let ty = a.sort().join(b.sort());
                let (a, b) = (self.widened(a, &ty)?, self.widened(b, &ty)?);
                match op {
                    Op::Eq => self.equal(&ty, &a, &b)?,
                    _ if ty == Type::EUReal => pair(&a).at_most(&pair(&b))?,
                    _ => a[0].le(&b[0])?,
                }
            }
            (Op::Ite, [condition, a, b]) => {
                let (condition, a, b) = (self.truth(condition)?, self.widened(a, ty)?, self.widened(b, ty)?);
                return Ok(a.iter().zip(&b).map(|(a, b)| condition.ite(a, b)).collect::<Result<_, _>>()?);
            }
            (Op::Len, [list]) => self.single(list, list.sort())?,
            (Op::Select, [list, index]) => {
                return element(ty, &self.widened(list, list.sort())?, &self.single(index, &Type::Int)?);
            }
            (Op::Store, [list, index, item]) => {
                let Type::List(element) = ty else { return Err(unexpected(op)) };
                let (mut list, index) = (self.widened(list, ty)?, self.single(index, &Type::Int)?);
                for (array, item) in list[1..].iter_mut().zip(self.argument(item, element)?) {
                    *array = array.store(&index, &item)?;
                }
                return Ok(list);
            }
            (_, [a, b]) => {
                let (a, b) = (self.single(a, ty)?, self.single(b, ty)?);
                match op {
                    Op::And => a.and(&b)?,
                    Op::Or => a.or(&b)?,
                    Op::Min => a.le(&b)?.ite(&a, &b)?,
                    Op::Max => a.le(&b)?.ite(&b, &a)?,
                    Op::Sub => monus(&a, &b)?,
                    Op::Mul => a.times(&b)?,
                    Op::Div => Term::apply(smt::Op::Div, [a, b])?,
                    Op::Mod => Term::apply(smt::Op::Mod, [a, b])?,
                    _ => return Err(unexpected(op)),
                }
            }
            _ => return Err(unexpected(op)),
        };
        Ok(vec![term])
    }

    fn equal(&mut self, ty: &Type, a: &[Term], b: &[Term]) -> Result<Term> {
        Ok(match ty {
            Type::EUReal => pair(a).equals(&pair(b))?,
            Type::List(ty) => {
                let index = Term::var(&self.name("i"), Sort::Int);
                let in_range = Term::int(0).le(&index)?.and(&index.lt(&a[0])?)?;
                let agree = self.equal(ty, &element(ty, a, &index)?, &element(ty, b, &index)?)?;
                a[0].equals(&b[0])?.and(&Term::forall(&[index], &in_range.implies(&agree)?, &[])?)?
            }
            _ => a[0].equals(&b[0])?,
        })
    }

    /// The terms of a value that satisfy the constraint of its type.
    fn argument(&mut self, expr: &Expr, ty: &Type) -> Result<Terms> {
        let terms = self.widened(expr, ty)?;
        let is_constrained = *ty != Type::EUReal || matches!(expr.kind(), Kind::Var(_) | Kind::Call(_));
        Ok(if is_constrained { terms } else { pair(&terms).normalised()?.into() })
    }

    fn call(&mut self, call: &Expr, function: &Function) -> Result<Terms> {
        let mut arguments = Vec::new();
        for (parameter, argument) in function.parameters().iter().zip(call.operands()) {
            arguments.extend(self.argument(argument, parameter.ty())?);
        }
        if !self.functions.contains_key(function) {
            let parameters = || arguments.iter().map(|argument| argument.sort().clone());
            let symbol = |result| smt::Function::new(&self.name(function.name()), parameters(), result);
            let symbols = sorts(function.result())?.into_iter().map(symbol).collect();
            self.functions.insert(function.clone(), (symbols, false));
        }
        let (symbols, is_bound) = &mut self.functions[function];
        let result =
            symbols.iter().map(|symbol| symbol.apply(arguments.clone())).collect::<Result<Terms, _>>()?;
        if call.free().iter().any(|var| self.bound.contains(var)) {
            *is_bound = true;
        } else {
            self.result_types.push(constraint(function.result(), &result)?);
        }
        Ok(result)
    }

    fn quantifier(&mut self, binder: &Binder, operands: &[Expr]) -> Result<Term> {
        self.bound.extend(binder.vars.iter().cloned());
        let (mut vars, mut constraints) = (Vec::new(), Vec::new());
        for var in &binder.vars {
            let terms = self.var(var)?;
            constraints.push(constraint(var.ty(), &terms)?);
            vars.extend(terms);
        }
        let (mut rest, mut triggers) = (operands[1..].iter(), Vec::new());
        for &length in &binder.trigger_lengths {
            triggers.push(rest.by_ref().take(length).map(|term| self.trigger(term)).collect::<Result<_>>()?);
        }
        let (typed, body) = (Term::all(constraints)?, self.truth(&operands[0])?);
        Ok(if binder.quantifier == Quantifier::Forall {
            Term::forall(&vars, &typed.implies(&body)?, &triggers)?
        } else {
            Term::exists(&vars, &typed.and(&body)?, &triggers)?
        })
    }

    /// The term to match, without the clamping that a pattern may not contain.
    fn trigger(&mut self, expr: &Expr) -> Result<Term> {
        if let Some([list, index]) = expr.operands_of(Op::Select) {
            return Ok(self.widened(list, list.sort())?[1].select(&self.single(index, &Type::Int)?)?);
        }
        let mut terms = self.widened(expr, expr.sort())?;
        Ok(terms.swap_remove(terms.len() - 1))
    }

    /// The value that a model gives to a variable, or to a part that was encoded.
    pub(crate) fn value(&self, model: &Model, expr: &Expr) -> Option<Value> {
        let terms = if let Kind::Var(var) = expr.kind() { self.vars.get(var) } else { self.known.get(expr) };
        decode(model, expr.sort(), terms?)
    }
}

fn decode(model: &Model, ty: &Type, terms: &[Term]) -> Option<Value> {
    Some(match (ty, model.eval(&terms[0]).ok()?) {
        (Type::EUReal, smt::Value::Bool(true)) => Value::Infinity,
        (Type::EUReal, _) => decode(model, &Type::Real, &terms[1..])?,
        (Type::List(ty), length) => {
            let length = length.as_int()?.to_usize().filter(|&length| length <= MAX_LIST_LENGTH)?;
            let item = |index| decode(model, ty, &element(ty, terms, &Term::int(index)).ok()?);
            Value::List((0..length).map(item).collect::<Option<_>>()?)
        }
        (_, smt::Value::Bool(truth)) => truth.into(),
        (_, smt::Value::Int(number)) => number.into(),
        (_, smt::Value::Real(number)) => number.into(),
        (_, smt::Value::Element(name)) => Value::Element(name),
        _ => return None,
    })
}

fn unexpected(what: impl std::fmt::Debug) -> Error {
    Error::limitation(format!("{what:?} cannot be encoded"))
}
