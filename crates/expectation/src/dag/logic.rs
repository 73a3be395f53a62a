//! Simplification of truth values and of the lattice. An expectation that is only ever 0 or ∞ becomes `?b`.

use super::Dag;
use crate::program::expr::{Binder, Kind};
use crate::transform::Note;
use crate::{Expr, Op, Quantifier, Type, Value, deeper};

fn negated(expr: &Expr) -> Option<&Expr> {
    Some(&expr.operands_of(Op::Not)?[0])
}

pub(super) fn embedded(expr: &Expr) -> Option<&Expr> {
    Some(&expr.operands_of(Op::Embed)?[0])
}

/// `b` and `e` of `?b ⊓ e` or `?b ⊔ e`.
fn guarded(expr: &Expr, op: Op) -> Option<(&Expr, &Expr)> {
    let [a, b] = expr.operands_of(op)? else { return None };
    embedded(a).zip(Some(b)).or_else(|| embedded(b).zip(Some(a)))
}

impl Dag<'_> {
    pub(crate) fn not(&mut self, a: &Expr) -> Expr {
        match (a.as_bool(), negated(a)) {
            (Some(truth), _) => self.literal(!truth),
            (_, Some(inner)) => inner.clone(),
            _ => self.node(Op::Not, &[a], Type::Bool),
        }
    }

    /// `And` or `Or`.
    pub(crate) fn junction(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        let neutral = op == Op::And;
        match (a.as_bool(), b.as_bool()) {
            (Some(truth), _) => if truth == neutral { b } else { a }.clone(),
            (_, Some(truth)) => if truth == neutral { a } else { b }.clone(),
            _ if a == b => a.clone(),
            _ if negated(a) == Some(b) || negated(b) == Some(a) => self.literal(!neutral),
            _ => self.node(op, &[a, b], Type::Bool),
        }
    }

    /// The junction of `!a` and `b`.
    pub(super) fn unless(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        let not_a = self.not(a);
        self.junction(op, &not_a, b)
    }

    pub(super) fn embed(&mut self, condition: &Expr) -> Expr {
        match condition.as_bool() {
            Some(true) => self.literal(Value::Infinity),
            Some(false) => self.literal(0),
            None => self.node(Op::Embed, &[condition], Type::EUReal),
        }
    }

    /// `b`, if the number is `?b`.
    fn condition(&mut self, number: &Expr) -> Option<Expr> {
        if number.is_zero() || number.is_infinity() {
            return Some(self.literal(number.is_infinity()));
        }
        embedded(number).cloned()
    }

    pub(crate) fn ite(&mut self, condition: &Expr, a: &Expr, b: &Expr) -> Expr {
        if let Some(holds) = condition.as_bool() {
            return if holds { a } else { b }.clone();
        }
        if let Some(inner) = negated(condition) {
            return self.ite_on_atom(inner, b, a);
        }
        self.ite_on_atom(condition, a, b)
    }

    fn ite_on_atom(&mut self, condition: &Expr, a: &Expr, b: &Expr) -> Expr {
        let decided = |arm: &Expr, holds: bool| match arm.operands_of(Op::Ite) {
            Some([own, then, otherwise]) if own == condition => if holds { then } else { otherwise }.clone(),
            Some([own, then, otherwise]) if negated(own) == Some(condition) => {
                if holds { otherwise } else { then }.clone()
            }
            _ => arm.clone(),
        };
        let (a, b) = (&decided(a, true), &decided(b, false));
        match (a.as_bool(), b.as_bool()) {
            _ if a == b => return a.clone(),
            (Some(true), _) => return self.junction(Op::Or, condition, b),
            (Some(false), _) => return self.unless(Op::And, condition, b),
            (_, Some(true)) => return self.unless(Op::Or, condition, a),
            (_, Some(false)) => return self.junction(Op::And, condition, a),
            _ => {}
        }
        if let (Some(a), Some(b)) = (self.condition(a), self.condition(b)) {
            let either = self.ite(condition, &a, &b);
            return self.embed(&either);
        }
        let ty = a.sort().join(b.sort());
        if a.is_zero() {
            // So that it is shown as `[!c] * b`.
            let opposite = self.not(condition);
            return self.node(Op::Ite, &[&opposite, b, a], ty);
        }
        self.node(Op::Ite, &[condition, a, b], ty)
    }

    /// `Min` or `Max` of numbers.
    pub(super) fn extremum(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        for (lesser, greater) in [(a, b), (b, a)] {
            if self.is_plainly_at_most(lesser, greater) {
                return if op == Op::Min { lesser } else { greater }.clone();
            }
        }
        if let (Some(a), Some(b)) = (embedded(a), embedded(b)) {
            let both = self.junction(if op == Op::Min { Op::And } else { Op::Or }, a, b);
            return self.embed(&both);
        }
        self.node(op, &[a, b], a.sort().join(b.sort()))
    }

    /// `Implies` or `CoImplies` of expectations.
    pub(super) fn implication(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        let is_small = a.as_literal().is_some() && b.as_literal().is_some();
        if is_small || a == b || self.condition(a).is_some() || self.condition(b).is_some() {
            return self.expand_implication(op, a, b);
        }
        self.node(op, &[a, b], Type::EUReal)
    }

    /// `a → b` is `?(a ≤ b) ⊔ b`, and `a ← b` is `?(a < b) ⊓ b`. If `a` is `?c`, `!c` can be the condition.
    pub(crate) fn expand_implication(&mut self, op: Op, a: &Expr, b: &Expr) -> Expr {
        let (relation, extremum) = if op == Op::Implies { (Op::Le, Op::Max) } else { (Op::Lt, Op::Min) };
        let condition = match self.condition(a) {
            Some(assumed) => self.not(&assumed),
            None => self.apply(relation, &Type::Bool, &[a.clone(), b.clone()]),
        };
        let guard = self.embed(&condition);
        self.extremum(extremum, &guard, b)
    }

    pub(super) fn at_most(&mut self, a: &Expr, b: &Expr) -> Expr {
        if a.sort().is_finite() && b.sort().is_finite() {
            return self.compare(Op::Le, a, b);
        }
        if self.is_plainly_at_most(a, b) || (a.is_infinity() && b.sort().is_finite()) {
            return self.literal(!b.sort().is_finite() || !a.is_infinity());
        }
        let [zero, infinity] = [Value::zero(), Value::Infinity].map(|value| self.literal(value));
        let mut at_most = |a: &Expr, b: &Expr| deeper(|| self.at_most(a, b));
        // Each case is `ite(condition, then, otherwise)`.
        let (condition, then, otherwise) = if let Some(condition) = embedded(a) {
            (condition, at_most(&infinity, b), at_most(&zero, b))
        } else if let Some(condition) = embedded(b) {
            (condition, at_most(a, &infinity), at_most(a, &zero))
        } else if let Some((condition, rest)) = guarded(b, Op::Max) {
            (condition, at_most(a, &infinity), at_most(a, rest))
        } else if let Some((condition, rest)) = guarded(a, Op::Min) {
            (condition, at_most(rest, b), at_most(&zero, b))
        } else if let Some((condition, rest)) = guarded(b, Op::Min) {
            let [trivial, holds] = [at_most(a, &zero), at_most(a, rest)];
            let guard = self.junction(Op::Or, condition, &trivial);
            return self.junction(Op::And, &guard, &holds);
        } else if let Some((condition, rest)) = guarded(a, Op::Max) {
            let [trivial, holds] = [at_most(&infinity, b), at_most(rest, b)];
            let guard = self.unless(Op::Or, condition, &trivial);
            return self.junction(Op::And, &guard, &holds);
        } else {
            return self.node(Op::Le, &[a, b], Type::Bool);
        };
        self.ite(condition, &then, &otherwise)
    }

    pub(super) fn equal(&mut self, a: &Expr, b: &Expr) -> Expr {
        match (a.as_bool(), b.as_bool()) {
            _ if a == b => self.literal(true),
            (Some(true), _) => b.clone(),
            (_, Some(true)) => a.clone(),
            (Some(false), _) => self.not(b),
            (_, Some(false)) => self.not(a),
            _ if a.sort().is_finite() && b.sort().is_finite() => self.compare(Op::Eq, a, b),
            _ if a.is_infinity() || b.is_zero() => self.at_most(a, b),
            _ if b.is_infinity() || a.is_zero() => self.at_most(b, a),
            _ => self.symmetric(Op::Eq, a, b, Type::Bool),
        }
    }

    /// The operands are the body and the terms of the triggers.
    pub(crate) fn bind(&mut self, mut binder: Binder, mut operands: Vec<Expr>) -> Expr {
        if !binder.vars.iter().any(|var| operands[0].mentions(var)) {
            return operands.swap_remove(0);
        }
        binder.vars.retain(|var| operands.iter().any(|operand| operand.mentions(var)));
        if let Some(condition) = embedded(&operands[0]).cloned() {
            binder.quantifier =
                if binder.quantifier.is_least() { Quantifier::Forall } else { Quantifier::Exists };
            operands[0] = condition;
            let quantified = self.bind(binder, operands);
            return self.embed(&quantified);
        }
        // The supremum of finite values may be infinite, so the type is not narrowed.
        let ty = binder.quantifier.ty();
        self.intern(Kind::Bind(binder.into()), operands, ty)
    }

    pub(crate) fn mark(&mut self, note: &Note, mut operands: Vec<Expr>) -> Expr {
        if operands[0].sort().is_number()
            && let Some(condition) = self.condition(&operands[0])
        {
            operands[0] = condition;
            let marked = self.mark(note, operands);
            return self.embed(&marked);
        }
        let ty = operands[0].sort().clone();
        self.intern(Kind::Mark(note.clone()), operands, ty)
    }
}
