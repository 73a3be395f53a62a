//! The obligations of partial operations, in the order of evaluation.

use super::{Check, Executor};
use crate::conditions::ledger::Scope;
use crate::error::Result;
use crate::program::Item;
use crate::program::expr::Kind as Shape;
use crate::{BigInt, Expr, Kind, Op, Origin, Program, Type, Var, deeper};

impl Executor<'_> {
    /// Requires that evaluating an expression does not fail.
    pub(super) fn defined(&mut self, expr: &Expr, scope: &Scope) -> Result<()> {
        if !expr.is_partial() {
            return Ok(());
        }
        let outer = self.span;
        self.span = expr.span().or(outer);
        deeper(|| self.defined_here(expr, scope))?;
        self.span = outer;
        Ok(())
    }

    fn defined_here(&mut self, expr: &Expr, scope: &Scope) -> Result<()> {
        match (expr.kind(), expr.operands()) {
            (Shape::Old, [operand]) => self.defined(operand, &scope.on_entry()),
            (Shape::Let(var), [value, body]) => {
                self.defined(value, scope)?;
                let version = self.define(var.name(), value, scope)?;
                self.defined(body, &scope.binding(var, version))
            }
            (Shape::Quantifier { vars, .. }, [body, ..]) => self.aside(|this| {
                let mut scope = scope.clone();
                for var in vars {
                    scope = scope.binding(var, this.arbitrary(var.name(), var.ty())?);
                }
                this.defined(body, &scope)
            }),
            (Shape::Bounded { var, .. }, [start, end, body]) => {
                self.defined(start, scope)?;
                self.defined(end, scope)?;
                if let (Some(size), Some(_)) = (self.settings.size, &self.unrolling) {
                    return self.each_instance(var, [start, end, body], size, scope);
                }
                self.aside(|this| {
                    let scope = scope.binding(var, this.arbitrary(var.name(), var.ty())?);
                    let within = start.le(var).and(var.lt(end));
                    let fork = this.fork(&within, &scope)?;
                    this.take(&fork, true, Origin::Branch)?;
                    this.defined(body, &scope)
                })
            }
            (Shape::Apply(op @ (Op::And | Op::Or | Op::Implies | Op::Ite)), [test, rest @ ..]) => {
                self.defined(test, scope)?;
                if !rest.iter().any(|operand| self.raises(operand)) {
                    return Ok(());
                }
                self.either(test, scope, |this, holds| {
                    let evaluated = rest.get(usize::from(holds == (*op == Op::Or)));
                    evaluated.map_or(Ok(()), |operand| this.defined(operand, scope))
                })
            }
            (shape, operands) => {
                operands.iter().try_for_each(|operand| self.defined(operand, scope))?;
                match shape {
                    Shape::Call(function) => self.function_call(expr, function, scope),
                    Shape::Apply(op) => requirements(op, operands, expr.checked_ty()).iter().try_for_each(
                        |(kind, condition)| {
                            self.check(
                                Check { expr: Some(expr), ..Check::new(*kind, expr) },
                                condition,
                                scope,
                            )
                        },
                    ),
                    _ => Ok(()),
                }
            }
        }
    }

    /// In a search, an execution goes on only if every instance is defined, and its ranges are small.
    fn each_instance(
        &mut self,
        var: &Var,
        [start, end, body]: [&Expr; 3],
        size: usize,
        scope: &Scope,
    ) -> Result<()> {
        (0..size).try_for_each(|offset| {
            let scope = scope.binding(var, self.define(var.name(), &(start + BigInt::from(offset)), scope)?);
            self.either(
                &var.lt(end),
                &scope,
                |this, inside| if inside { this.defined(body, &scope) } else { Ok(()) },
            )
        })
    }

    /// Whether an expression has obligations. Calls of total functions have none, and need no branch.
    fn raises(&self, expr: &Expr) -> bool {
        let raises_itself = |part: &Expr| match part.kind() {
            Shape::Call(function) => {
                let at = self.program.parts().function_index(function);
                !self.program.preconditions(at).is_empty() || self.recurses(Item::Function(at))
            }
            Shape::Apply(op) => {
                part.is_partial() && !requirements(op, part.operands(), part.checked_ty()).is_empty()
            }
            _ => false,
        };
        expr.is_partial() && expr.parts().any(raises_itself)
    }

    /// Does work about one arbitrary instance of a quantifier, whose facts are of no use afterwards.
    fn aside(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let state = self.state.clone();
        let chain = self.chain.clone();
        work(self)?;
        self.state = state;
        self.rewind(chain);
        Ok(())
    }
}

impl Program {
    /// The obligations of an expression as one condition, if it has any.
    pub(crate) fn definedness(&self, expr: &Expr) -> Option<Expr> {
        let of = |part: &Expr| if part.is_partial() { deeper(|| self.definedness(part)) } else { None };
        let conditions: Vec<Option<Expr>> = match (expr.kind(), expr.operands()) {
            (Shape::Old, [operand]) => vec![of(operand).map(|inner| inner.old())],
            (Shape::Let(var), [value, body]) => {
                vec![of(value), of(body).map(|inner| Expr::let_in(var, value, inner))]
            }
            (Shape::Quantifier { vars, .. }, [body, ..]) => {
                vec![of(body).map(|inner| Expr::forall(vars, inner))]
            }
            (Shape::Bounded { var, .. }, [start, end, body]) => {
                vec![of(start), of(end), of(body).map(|inner| Expr::forall_in(var, start, end, inner))]
            }
            (Shape::Apply(op @ (Op::And | Op::Or | Op::Implies | Op::Ite)), [test, rest @ ..]) => {
                let evaluated =
                    |position: usize| if (position == 0) == (*op == Op::Or) { !test } else { test.clone() };
                let guarded = rest
                    .iter()
                    .enumerate()
                    .map(|(at, part)| of(part).map(|inner| evaluated(at).implies(inner)));
                [of(test)].into_iter().chain(guarded).collect()
            }
            (shape, operands) => {
                let own = match shape {
                    Shape::Apply(op) => Vec::from_iter(
                        requirements(op, operands, expr.checked_ty()).into_iter().map(|(_, each)| each),
                    ),
                    Shape::Call(function) => {
                        let clauses = self.preconditions(self.parts().function_index(function)).iter();
                        clauses
                            .map(|clause| {
                                clause.condition.substituted(function.parameters().iter().zip(operands))
                            })
                            .collect()
                    }
                    _ => Vec::new(),
                };
                operands.iter().map(of).chain(own.into_iter().map(Some)).collect()
            }
        };
        conditions.into_iter().flatten().reduce(|first, second| first.and(second))
    }
}

/// What an operation needs of its operands.
fn requirements(op: &Op, operands: &[Expr], result: &Type) -> Vec<(Kind, Expr)> {
    let whole = |operand: &Expr| {
        if *operand.checked_ty() == Type::Int { operand.clone() } else { operand.cast(Type::Int) }
    };
    let first = operands.first().map(Expr::checked_ty);
    let own = match (op, first, operands) {
        (_, Some(Type::Range(..)), [_, divisor]) if op.divides() => {
            Some((Kind::Divisor, whole(divisor).differs(0)))
        }
        (_, _, [_, divisor]) if op.divides() => Some((Kind::Divisor, divisor.differs(0))),
        (Op::Index | Op::Update, Some(Type::Seq(_)), [base, index, ..]) => {
            Some((Kind::Index, Expr::from(0).le(index).and(index.lt(base.length()))))
        }
        (Op::Index, Some(Type::Map(..)), [map, key]) => Some((Kind::Index, map.contains(key))),
        (Op::Exhaustive, _, [test]) => Some((Kind::Match, test.clone())),
        (Op::Repeat, _, [length, _]) => Some((Kind::Range, length.ge(0))),
        (Op::Field(name) | Op::WithField(name), Some(Type::Data(data)), [value, ..])
            if data.variants().len() > 1 =>
        {
            data.field(name).map(|(variant, _)| (Kind::Variant, value.is(&data.variants()[variant].name)))
        }
        _ => None,
    };
    let mut found = Vec::from_iter(own);
    if let (Type::Range(least, greatest), true) = (result, op.may_leave_range()) {
        let exact = match op {
            Op::Cast(_) => whole(&operands[0]),
            _ => Expr::apply(op.clone(), operands.iter().map(whole)),
        };
        let least = least.as_deref().map(|least| Expr::from(least.clone()).le(&exact));
        let bounds = least.into_iter().chain(greatest.as_deref().map(|most| exact.le(most.clone())));
        found.extend(bounds.reduce(|lower, upper| lower.and(upper)).map(|within| (Kind::Range, within)));
    }
    found
}
