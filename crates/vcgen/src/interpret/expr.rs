use std::collections::BTreeSet;

use super::operators::{Fault, operate, weight};
use super::{Machine, Step, unknown};
use crate::program::Item;
use crate::program::expr::Kind as Shape;
use crate::program::items::Meaning;
use crate::{Expr, Function, Op, Type, Value, Var, deeper};

impl Machine<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Step<Value> {
        self.tick(1)?;
        let outer = self.frame.span;
        self.frame.span = expr.span().or(outer);
        let value = deeper(|| self.eval_here(expr));
        self.frame.span = outer;
        value
    }

    fn eval_here(&mut self, expr: &Expr) -> Step<Value> {
        match (expr.kind(), expr.operands()) {
            (Shape::Literal(value), _) => Ok(value.clone()),
            (Shape::Var(var), _) => {
                let store = if self.frame.old { &self.frame.entry } else { &self.frame.now };
                let value = self.frame.bound.get(var).or_else(|| store.get(var)).cloned();
                value.map_or_else(|| unknown(format!("`{}` has no value", var.name())), Ok)
            }
            (Shape::Old, [operand]) => {
                let outer = std::mem::replace(&mut self.frame.old, true);
                let value = self.eval(operand);
                self.frame.old = outer;
                value
            }
            (Shape::Let(var), [value, body]) => {
                let value = self.eval(value)?;
                self.eval_with(var, value, body)
            }
            (Shape::Bounded { universal, var }, [start, end, body]) => {
                self.instances(*universal, var, [start, end, body])
            }
            (Shape::Quantifier { universal, vars }, [body, ..]) => match (expr.over_ranges(), &vars[..]) {
                (Some(bounded), _) => self.eval(&bounded),
                (None, [var]) if let Some(keys) = self.keys_that_matter(var, body)? => {
                    let mut decided = false;
                    for key in keys {
                        decided |= self.eval_with(var, key, body)? != Value::Bool(*universal);
                    }
                    Ok(Value::Bool(decided != *universal))
                }
                _ => unknown("an unbounded quantifier cannot be evaluated"),
            },
            (Shape::Apply(Op::And), [left, right]) => Ok((self.holds(left)? && self.holds(right)?).into()),
            (Shape::Apply(Op::Or), [left, right]) => Ok((self.holds(left)? || self.holds(right)?).into()),
            (Shape::Apply(Op::Implies), [left, right]) => {
                Ok((!self.holds(left)? || self.holds(right)?).into())
            }
            (Shape::Apply(Op::Ite), [test, then, otherwise]) => {
                let chosen = if self.holds(test)? { then } else { otherwise };
                self.eval(chosen)
            }
            (Shape::Apply(op), operands) => {
                let values = self.eval_all(operands)?;
                match operate(op, &values, operands.first().map(Expr::checked_ty), expr.checked_ty()) {
                    Ok(value) if *op == Op::Index => Ok(value),
                    Ok(value) => self.tick(weight(&value)).map(|()| value),
                    Err(Fault::Check(kind)) => self.fail(kind, Some(expr), None, None),
                    Err(Fault::TooLarge) => unknown("a value is too large for the interpreter"),
                }
            }
            (Shape::Call(function), operands) => {
                let arguments = self.eval_all(operands)?;
                self.apply(expr, function, arguments)
            }
            (Shape::Undefined, _) => unknown("a function is called where it is undefined"),
            (Shape::Invalid(error), _) => unknown(error.to_string()),
            _ => unknown("an expression has the wrong operands"),
        }
    }

    fn instances(&mut self, universal: bool, var: &Var, [start, end, body]: [&Expr; 3]) -> Step<Value> {
        let (Value::Int(mut at), Value::Int(end)) = (self.eval(start)?, self.eval(end)?) else {
            return unknown("a range has no integer bounds");
        };
        // Every instance must be defined, so none is skipped.
        let mut decided = false;
        while at < end {
            decided |= self.eval_with(var, Value::Int(at.clone()), body)? != Value::Bool(universal);
            at += 1;
        }
        Ok(Value::Bool(decided != universal))
    }

    /// For a variable that is only a key, those keys that the body tells apart, and one that stands for the rest.
    fn keys_that_matter(&mut self, var: &Var, body: &Expr) -> Step<Option<BTreeSet<Value>>> {
        let Some(landmarks) = body.landmarks(var) else { return Ok(None) };
        let mut keys = BTreeSet::new();
        for landmark in self.eval_all(&landmarks)? {
            match landmark {
                Value::Map(entries) | Value::TotalMap(_, entries)
                    if matches!(var.ty(), Type::Int | Type::Abstract(_)) =>
                {
                    keys.extend(entries.keys().cloned());
                }
                key => drop(keys.insert(key)),
            }
        }
        let other = match var.ty() {
            Type::Int => (0..).map(Value::from).find(|key| !keys.contains(key)),
            // An axiom could say that the type has no further value.
            Type::Abstract(name) if self.program.axioms().is_empty() => (0..)
                .map(|number| Value::Abstract(format!("{name}#{number}").into()))
                .find(|key| !keys.contains(key)),
            _ => None,
        };
        Ok(other.map(|other| keys.into_iter().chain([other]).collect()))
    }

    fn eval_with(&mut self, var: &Var, value: Value, body: &Expr) -> Step<Value> {
        let shadowed = self.frame.bound.insert(var.clone(), value);
        let result = self.eval(body);
        match shadowed {
            Some(outer) => self.frame.bound.insert(var.clone(), outer),
            None => self.frame.bound.pop().map(|(_, value)| value),
        };
        result
    }

    fn apply(&mut self, call: &Expr, function: &Function, arguments: Vec<Value>) -> Step<Value> {
        let parts = self.program.parts();
        let Some((at, _, definition)) =
            parts.functions.get_full(function.name()).filter(|found| found.2.function == *function)
        else {
            return unknown(format!("the function `{}` is not in the program", function.name()));
        };
        let callee = match &definition.meaning {
            Meaning::Procedure(_) => parts.callees(Item::Function(at))[0],
            _ => Item::Function(at),
        };
        let frame =
            self.enter(callee, function.parameters().iter().cloned().zip(arguments).collect(), Some(call))?;
        Ok(self.within(frame, |this| this.function_body(at))?.0)
    }

    pub(super) fn function_body(&mut self, at: usize) -> Step<Value> {
        let definition = &self.program.parts().functions[at];
        match (&definition.meaning, self.frame.owner) {
            (Meaning::Body(body), _) => self.eval(body),
            (Meaning::Procedure(name), Some(Item::Procedure(_))) => {
                let procedure = &self.program.parts().procedures[name];
                if procedure.results.is_empty() {
                    return Ok(Value::Bool(true));
                }
                let Some(body) = &procedure.body else { return unknown(format!("`{name}` has no body")) };
                self.pure_procedure(procedure, body)
            }
            _ => unknown(format!("the function `{}` is uninterpreted", definition.function.name())),
        }
    }
}
