//! Park induction, and its latticed k-step form (Batz et al., CAV 2021).

use super::{Argument, ProofRule, Rule, check_depth};
use crate::error::{Result, ensure};
use crate::program::check::Scope;
use crate::transform::{Inequality, Site};
use crate::{Direction, Expr, Kind, Op, Stmt, Type};

#[derive(Debug)]
struct Induction {
    steps: u32,
    invariant: Expr,
}

impl Rule {
    /// The loop has the value `I`, if `I ≤ Φ(I)` for a lower bound, or `Φ(I) ≤ I` for an upper bound.
    pub fn invariant(invariant: impl Into<Expr>) -> Self {
        Self::k_induction(1, invariant)
    }

    /// As [`Rule::invariant`], but `I` need only be restored within `k` iterations.
    pub fn k_induction(k: u32, invariant: impl Into<Expr>) -> Self {
        Self::new(Induction { steps: k, invariant: invariant.into() })
    }
}

impl ProofRule for Induction {
    fn name(&self) -> &'static str {
        "induction"
    }

    fn argument(&self) -> Argument {
        Argument::Induction
    }

    fn expressions(&self) -> Vec<&Expr> {
        vec![&self.invariant]
    }

    fn check(&self, scope: &Scope, _: &[Stmt]) -> Result<()> {
        ensure!(self.steps > 0, "k-induction needs a k of at least 1");
        check_depth(self.steps)?;
        scope.expr(&self.invariant, &Type::EUReal, "the invariant")
    }

    /// - Lower: with `Ψ(X) = Φ(X) ⊔ I`, the value is `I` if ∀M. `I ≤ Φ(Ψ^(k-1)(I))`, else 0.
    /// - Upper: with `Ψ(X) = Φ(X) ⊓ I`, the value is `I` if ∀M. `I ≥ Φ(Ψ^(k-1)(I))`, else ∞.
    fn value(&self, site: &mut Site<'_, '_, '_>) -> Result<Expr> {
        let (direction, invariant) = (site.direction(), &self.invariant);
        let psi =
            |site: &mut Site<'_, '_, '_>, x: &Expr| Ok(direction.dual().worse(&site.phi(x)?, invariant));
        let unrolled = site.iterate(self.steps - 1, invariant, psi)?;
        let (adjective, stepped) = match self.steps {
            1 => ("inductive".to_owned(), "its value before one more iteration".to_owned()),
            k => (format!("{k}-inductive"), format!("its value before up to {k} more iterations")),
        };
        let relation = direction.pick(Op::Le, Op::Ge);
        let inductive =
            Inequality::new(("the invariant", invariant), relation, (&stepped, &site.phi(&unrolled)?));
        let statement = format!("the invariant {} is {adjective}", invariant.quoted());
        let holds = site.provided(Kind::Induction, statement, &[], inductive)?;

        let value = site.blamed(invariant, "the invariant on entry")?;
        Ok(Site::only_if(direction, &holds, &value))
    }

    fn known_at_head(&self, direction: Direction) -> Expr {
        // Where `I` is trivial, one step holds whatever the body does. Further steps pass through any state.
        if self.steps == 1 { direction.is_nontrivial(&self.invariant) } else { true.into() }
    }
}
