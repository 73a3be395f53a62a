//! ω-invariants: a family of expectations that keeps pace with Kleene iteration.

use super::{Argument, ProofRule, Rule};
use crate::error::Result;
use crate::program::check::Scope;
use crate::transform::{Inequality, Site};
use crate::{Expr, Kind, Op, Stmt, Type, Var};

#[derive(Debug)]
struct Omega {
    index: Var,
    family: Expr,
}

impl Rule {
    /// The loop has the limit of the family `I_n` as its value, if each member bounds one more iteration.
    /// The `UInt` variable `index` is `n`, and only the family may read it.
    pub fn omega_invariant(index: &Var, family: impl Into<Expr>) -> Self {
        Self::new(Omega { index: index.clone(), family: family.into() })
    }
}

impl ProofRule for Omega {
    fn name(&self) -> &'static str {
        "an ω-invariant"
    }

    fn argument(&self) -> Argument {
        Argument::Iteration
    }

    fn expressions(&self) -> Vec<&Expr> {
        vec![&self.family]
    }

    fn check(&self, scope: &Scope, _: &[Stmt]) -> Result<()> {
        scope.binder(&self.index, &Type::UInt)?;
        scope.expr_with(Some(&self.index), &self.family, &Type::EUReal, "the ω-invariant")
    }

    /// The fixed point picks the case, whichever bound the procedure claims.
    ///
    /// - Least: the value is `sup_n I_n` if ∀M. `I_0 ≤ Φ(T)` and ∀M, n. `I_(n+1) ≤ Φ(I_n)`, else 0.
    /// - Greatest: the value is `inf_n I_n` if ∀M. `I_0 ≥ Φ(T)` and ∀M, n. `I_(n+1) ≥ Φ(I_n)`, else ∞.
    fn value(&self, site: &mut Site<'_, '_, '_>) -> Result<Expr> {
        let direction = site.fixpoint().iterated();
        let relation = direction.pick(Op::Le, Op::Ge);
        // A loop around this one may use the same variable as its own index.
        let n = self.index.twin();
        let member = |index: Expr| Expr::let_in(&self.index, index, &self.family);
        let (first, current, next) = (member(0.into()), member(n.expr()), member(&n + 1));
        let family = self.family.quoted();

        let step =
            Inequality::new(("the next member", &next), relation, ("one iteration", &site.phi(&current)?));
        let statement = format!("each member of {family} follows from the one before");
        let step = site.provided(Kind::OmegaStep, statement, std::slice::from_ref(&n), step)?;

        let once = site.phi(&site.terminator())?;
        let base = Inequality::new(("the first member", &first), relation, ("one iteration", &once));
        let statement = format!("the first member of {family} follows from the terminator");
        let base = site.provided(Kind::OmegaBase, statement, &[], base)?;

        let limit = Expr::bind(direction.dual().quantifier(), [&n], current);
        let value = site.blamed(&limit, "the limit of the ω-invariant")?;
        site.iterated(Site::only_if(direction, &base.and(step), &value))
    }
}
