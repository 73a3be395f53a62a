//! The range that a quantifier's body gives its variable.

use super::expr::Kind;
use crate::{Expr, Op, Type, Var};

impl Expr {
    /// For a quantifier such as `forall i: 0 <= i && i < n ==> …`, its variable, the first value that
    /// matters and the one past the last. Evaluating those cannot fail.
    pub(crate) fn guarded_range(&self) -> Option<(&Var, Expr, Expr)> {
        let Kind::Quantifier { universal, vars } = self.kind() else { return None };
        let ([var], [body, ..]) = (&vars[..], self.operands()) else { return None };
        let mut conjuncts = match body.as_operation() {
            _ if *var.ty() != Type::Int => return None,
            Some((Op::Implies | Op::StrictImplies, [guard, _])) if *universal => vec![guard],
            _ if *universal => return None,
            _ => vec![body],
        };
        let (mut start, mut end) = (None, None);
        while let Some(conjunct) = conjuncts.pop() {
            let (low, high, strict) = match conjunct.as_operation() {
                Some((op @ (Op::Lt | Op::Le), [low, high]) | (op @ (Op::Gt | Op::Ge), [high, low])) => {
                    (low, high, matches!(op, Op::Lt | Op::Gt))
                }
                Some((Op::And | Op::StrictAnd, both)) => {
                    conjuncts.extend(both);
                    continue;
                }
                _ => continue,
            };
            for (own, other, bound, offset) in
                [(high, low, &mut start, strict), (low, high, &mut end, !strict)]
            {
                let is_free = || !other.is_partial() && other.parts().all(|part| part.as_var() != Some(var));
                if own.as_var() == Some(var) && is_free() {
                    *bound = Some(other + i64::from(offset));
                }
            }
        }
        Some((var, start?, end?))
    }
}
