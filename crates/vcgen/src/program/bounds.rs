//! The finitely many values that matter to a quantifier over whole types.

use super::expr::Kind;
use crate::{Expr, Op, Type, Var, deeper};

/// `low < high` if it is strict, and else `low <= high`.
struct Inequality<'a> {
    low: &'a Expr,
    high: &'a Expr,
    is_strict: bool,
}

/// The inequalities without which a quantifier's body does not matter.
fn guards(universal: bool, mut body: &Expr) -> Vec<Inequality<'_>> {
    let mut conjuncts = if universal { Vec::new() } else { vec![body] };
    while universal && let Some((Op::Implies | Op::StrictImplies, [guard, rest])) = body.as_operation() {
        conjuncts.push(guard);
        body = rest;
    }
    let mut found = Vec::new();
    while let Some(conjunct) = conjuncts.pop() {
        match conjunct.as_operation() {
            Some((op @ (Op::Lt | Op::Le), [low, high]) | (op @ (Op::Gt | Op::Ge), [high, low])) => {
                found.push(Inequality { low, high, is_strict: matches!(op, Op::Lt | Op::Gt) });
            }
            Some((Op::And | Op::StrictAnd, both)) => conjuncts.extend(both),
            _ => {}
        }
    }
    found
}

impl Expr {
    /// A quantifier such as `forall i, j: 0 <= i && i < j && j < n ==> …` as one over a range for each variable.
    /// Evaluating the ends of those cannot fail.
    pub(crate) fn over_ranges(&self) -> Option<Expr> {
        let Kind::Quantifier { universal, .. } = *self.kind() else { return None };
        let mut vars = Vec::new();
        let mut body = self;
        while matches!(*body.kind(), Kind::Quantifier { universal: inner, .. } if inner == universal) {
            vars.extend(body.binds());
            body = &body.operands()[0];
        }
        if vars.iter().any(|var| *var.ty() != Type::Int) {
            return None;
        }
        let position = |side: &Expr| vars.iter().position(|var| side.as_var() == Some(var));
        // A bound is another variable's, or an expression that mentions none.
        let bound = |side: &Expr, known: &[Option<Expr>]| match position(side) {
            Some(at) => known[at].clone(),
            None => (!side.is_partial() && !vars.iter().any(|var| side.mentions(var))).then(|| side.clone()),
        };
        let mut least = vec![None; vars.len()];
        let mut greatest = vec![None; vars.len()];
        let guards = guards(universal, body);
        for Inequality { low, high, is_strict } in vars.iter().flat_map(|_| &guards) {
            if let Some(at) = position(high).filter(|&at| least[at].is_none()) {
                least[at] = bound(low, &least).map(|low| low + i64::from(*is_strict));
            }
            if let Some(at) = position(low).filter(|&at| greatest[at].is_none()) {
                greatest[at] = bound(high, &greatest).map(|high| high - i64::from(*is_strict));
            }
        }
        let quantify = if universal { Expr::forall_in } else { Expr::exists_in };
        let mut ranges = vars.iter().zip(least.into_iter().zip(greatest));
        ranges.try_fold(body.clone(), |inner, (var, (first, last))| {
            Some(quantify(var, first?, last? + 1, inner))
        })
    }

    /// If a variable is only looked up in maps and compared for equality, those maps and what it is compared with.
    /// All other values of it then behave alike. Evaluating them needs no bound variable, and cannot fail.
    pub(crate) fn landmarks(&self, var: &Var) -> Option<Vec<Expr>> {
        let bound = Vec::from_iter(self.parts().flat_map(Expr::binds).chain([var]));
        let is_closed = |part: &Expr| !part.is_partial() && !bound.iter().any(|var| part.mentions(var));
        self.landmarks_where(var, &is_closed)
    }

    fn landmarks_where(&self, var: &Var, is_closed: &dyn Fn(&Expr) -> bool) -> Option<Vec<Expr>> {
        let is_var = |part: &Expr| part.as_var() == Some(var);
        let landmark = match self.as_operation() {
            Some((Op::Index | Op::Contains, [map, key]))
                if is_var(key) && !matches!(map.checked_ty(), Type::Seq(_)) =>
            {
                map
            }
            Some((Op::Eq | Op::Ne, [own, other] | [other, own])) if is_var(own) => other,
            _ if is_var(self) => return None,
            _ => {
                let inner: Option<Vec<_>> = deeper(|| {
                    self.operands().iter().map(|part| part.landmarks_where(var, is_closed)).collect()
                });
                let in_time =
                    |found: Expr| if matches!(self.kind(), Kind::Old) { found.old() } else { found };
                return Some(inner?.into_iter().flatten().map(in_time).collect());
            }
        };
        is_closed(landmark).then(|| vec![landmark.clone()])
    }
}
