//! New expressions from old ones. What is rebuilt has no spans.

use super::expr::Kind;
use crate::{Expr, Op, Type, Var, deeper};

impl Expr {
    /// The same construct on other operands.
    pub(crate) fn with_operands(&self, operands: Vec<Expr>) -> Expr {
        match self.kind() {
            Kind::Apply(op) => Expr::apply(op.clone(), operands),
            Kind::Call(function) => function.call(operands),
            kind => Expr::build(self.ty().cloned(), kind.clone(), operands),
        }
    }

    /// Replaces the outermost parts for which `change` has something of their type.
    pub(crate) fn rewritten(&self, change: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
        change(self).unwrap_or_else(|| {
            self.with_operands(deeper(|| self.operands().iter().map(|part| part.rewritten(change)).collect()))
        })
    }

    /// Replaces the present values of variables, all at once.
    pub(crate) fn substituted<'a>(&self, pairs: impl IntoIterator<Item = (&'a Var, &'a Expr)>) -> Expr {
        let pairs = Vec::from_iter(pairs);
        // A bound variable has the same value inside `old`, which a program's variable has not.
        self.rewritten(&mut |part| match part.kind() {
            Kind::Old => Some(part.clone()),
            Kind::Var(var) => {
                pairs.iter().find(|(replaced, _)| *replaced == var).map(|(_, value)| (*value).clone())
            }
            _ => None,
        })
    }

    /// Replaces a bound variable, inside `old` too.
    pub(crate) fn instantiated(&self, var: &Var, value: &Expr) -> Expr {
        self.rewritten(&mut |part| (part.as_var() == Some(var)).then(|| value.clone()))
    }

    /// The variables that its outermost construct binds.
    pub(crate) fn binds(&self) -> &[Var] {
        match self.kind() {
            Kind::Let(var) | Kind::Bounded { var, .. } => std::slice::from_ref(var),
            Kind::Quantifier { vars, .. } => vars,
            _ => &[],
        }
    }

    /// The variables that it mentions and does not bind, with repeats.
    pub(crate) fn free_vars(&self) -> impl Iterator<Item = &Var> {
        let bound = Vec::from_iter(self.parts().flat_map(Expr::binds));
        self.parts().filter_map(Expr::as_var).filter(move |var| !bound.contains(var))
    }

    pub(crate) fn mentions(&self, var: &Var) -> bool {
        self.parts().any(|part| part.as_var() == Some(var))
    }

    /// Whether the two are written alike, with the same variables.
    pub(crate) fn is_alike(&self, other: &Expr) -> bool {
        let same_head = |(left, right): (&Expr, &Expr)| match (left.kind(), right.kind()) {
            (Kind::Literal(a), Kind::Literal(b)) => a == b && left.checked_ty() == right.checked_ty(),
            (Kind::Var(a), Kind::Var(b)) => a == b,
            (Kind::Apply(a), Kind::Apply(b)) => a == b && left.size() == right.size(),
            (Kind::Call(a), Kind::Call(b)) => a == b,
            (Kind::Old, Kind::Old) => true,
            _ => left.address() == right.address(),
        };
        self.size() == other.size() && self.parts().zip(other.parts()).all(same_head)
    }

    /// Its negation, pushed inwards where that reads better.
    pub(crate) fn negated(&self) -> Expr {
        let opposite = |op| self.with_op(op);
        deeper(|| match (self.kind(), self.operands()) {
            (Kind::Apply(Op::Not), [operand]) => operand.clone(),
            (Kind::Apply(Op::Lt), _) => opposite(Op::Ge),
            (Kind::Apply(Op::Le), _) => opposite(Op::Gt),
            (Kind::Apply(Op::Gt), _) => opposite(Op::Le),
            (Kind::Apply(Op::Ge), _) => opposite(Op::Lt),
            (Kind::Apply(Op::Eq), _) => opposite(Op::Ne),
            (Kind::Apply(Op::Ne), _) => opposite(Op::Eq),
            (Kind::Bounded { universal, var }, [start, end, body]) => {
                let kind = Kind::Bounded { universal: !universal, var: var.clone() };
                Expr::build(Ok(Type::Bool), kind, vec![start.clone(), end.clone(), body.negated()])
            }
            (Kind::Let(_), [value, body]) => self.with_operands(vec![value.clone(), body.negated()]),
            _ => !self,
        })
    }

    /// Another operation on the same operands.
    pub(crate) fn with_op(&self, op: Op) -> Expr {
        Expr::apply(op, self.operands().iter().cloned())
    }

    /// The two sides, if it compares numbers.
    pub(crate) fn as_comparison(&self) -> Option<(&Expr, &Expr)> {
        match self.as_operation()? {
            (Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne, [left, right])
                if left.checked_ty().is_number() =>
            {
                Some((left, right))
            }
            _ => None,
        }
    }

    /// The same without `let`s, and with new bound variables whose names are not `taken`.
    pub(crate) fn tidied(&self, taken: &mut Vec<String>) -> Expr {
        self.rewritten(&mut |part| match (part.kind(), part.operands()) {
            // Inside `old` the value would be read at another time.
            (Kind::Let(var), [value, body])
                if !body.parts().any(|each| matches!(each.kind(), Kind::Old) && each.mentions(var)) =>
            {
                Some(body.instantiated(var, value).tidied(taken))
            }
            _ if part.binds().is_empty() => None,
            _ => Some(part.with_fresh_binders(taken)),
        })
    }

    fn with_fresh_binders(&self, taken: &mut Vec<String>) -> Expr {
        let depth = taken.len();
        let mut operands = self.operands().to_vec();
        let mut fresh = Vec::new();
        for var in self.binds() {
            let numbered = (1..).map(|number| format!("k{number}"));
            let mut names = ["k", "j", "p", "q"].map(str::to_owned).into_iter().chain(numbered);
            let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
            fresh.push(Var::new(&name, var.ty().clone()));
            taken.push(name);
            operands =
                operands.iter().map(|part| part.instantiated(var, &fresh[fresh.len() - 1].expr())).collect();
        }
        let operands = operands.iter().map(|part| part.tidied(taken)).collect();
        taken.truncate(depth);
        let kind = match self.kind() {
            Kind::Let(_) => Kind::Let(fresh.remove(0)),
            Kind::Bounded { universal, .. } => Kind::Bounded { universal: *universal, var: fresh.remove(0) },
            Kind::Quantifier { universal, .. } => Kind::Quantifier { universal: *universal, vars: fresh },
            kind => kind.clone(),
        };
        Expr::build(self.ty().cloned(), kind, operands)
    }
}
