//! Lower bounds by optional stopping (Hark, Kaminski, Giesl and Katoen, POPL 2020).

use super::{Argument, ProofRule, Rule, constant};
use crate::error::Result;
use crate::program::check::Scope;
use crate::transform::{Inequality, Reading, Site};
use crate::{Calculus, Direction, Expr, Kind, Op, Stmt, Type};

#[derive(Debug)]
struct Ost {
    invariant: Expr,
    iterations: Expr,
    change: Expr,
    outcome: Expr,
}

impl Rule {
    /// `invariant` is a lower bound on the expected `outcome` of a loop that ends its procedure.
    ///
    /// `iterations` must bound the expected number of iterations, and the literal `change` how far one of them
    /// moves the invariant on average. The costs of an iteration count towards both.
    pub fn ost(
        invariant: impl Into<Expr>,
        iterations: impl Into<Expr>,
        change: impl Into<Expr>,
        outcome: impl Into<Expr>,
    ) -> Self {
        let (invariant, iterations) = (invariant.into(), iterations.into());
        Self::new(Ost { invariant, iterations, change: change.into(), outcome: outcome.into() })
    }
}

impl ProofRule for Ost {
    fn name(&self) -> &'static str {
        "optional stopping"
    }

    fn argument(&self) -> Argument {
        Argument::Theorem(&[Calculus::Wp, Calculus::Ert], Some(Direction::Lower))
    }

    fn expressions(&self) -> Vec<&Expr> {
        vec![&self.invariant, &self.iterations, &self.outcome]
    }

    fn check(&self, scope: &Scope, _: &[Stmt]) -> Result<()> {
        scope.expr(&self.invariant, &Type::EUReal, "the invariant")?;
        scope.expr(&self.iterations, &Type::EUReal, "the bound on iterations")?;
        scope.expr(&self.outcome, &Type::EUReal, "the outcome")?;
        constant(&self.change, "the bound on the change").map(drop)
    }

    /// With `g` for the outcome, and `I₀` for the invariant before the iteration, each ∀:
    ///
    /// 1. `G ⇒ I ≤ vc[B](I)`, and `I < ∞`.
    /// 2. `¬G ⇒ I ≤ g`. The theorem is for the outcome `I`, and a greater one can only raise the value.
    /// 3. `P < ∞`, and `G ⇒ 1 + vc[B](P) ≤ P`.
    /// 4. `G ⇒ vc[B](|I - I₀|) ≤ c`. With 1, the invariant is then finite after an iteration, as the theorem needs.
    ///
    /// The upper bounds among them must hold for the choices that make them hardest.
    /// The value is `I` if ∀M. `g ≤ f`, else 0.
    fn value(&self, site: &mut Site<'_, '_, '_>) -> Result<Expr> {
        let (invariant, guard) = (&self.invariant, site.guard());
        let (named, outcome) = (("the invariant", invariant), ("the outcome", &self.outcome));
        if site.is_first_visit() {
            let subject = format!("the invariant {}", invariant.quoted());
            let stepped = "its value before one more iteration";

            let least = site.body(Reading::AsWritten, invariant)?;
            let below = Inequality::new(named, Op::Le, (stepped, &least)).given(&guard);
            site.require(Kind::OstSubinvariant, format!("{subject} does not fall on average"), below)?;
            site.require(Kind::OstFiniteStep, format!("{subject} is finite"), Inequality::finite(named))?;

            let agrees = Inequality::new(named, Op::Le, outcome).given(&!&guard);
            site.require(
                Kind::OstExit,
                format!("{subject} is at most the outcome outside the loop"),
                agrees,
            )?;

            let (bound, quoted) = (("the bound", &self.iterations), self.iterations.quoted());
            site.require(Kind::Finite, format!("the bound {quoted} is finite"), Inequality::finite(bound))?;
            let remaining = site.body(Reading::Worst, &self.iterations)? + 1;
            let falls = Inequality::new(("one more than its expected value", &remaining), Op::Le, bound);
            site.require(
                Kind::OstIterations,
                format!("{quoted} bounds the iterations"),
                falls.given(&guard),
            )?;

            let distance = |before: &Expr| (invariant - before) + (before - invariant);
            let moved = site.body_with_old(Reading::Worst, invariant, distance)?;
            let bounded =
                Inequality::new(("its expected change", &moved), Op::Le, ("the bound", &self.change));
            site.require(
                Kind::OstChange,
                format!("{subject} moves by at most {} on average", self.change),
                bounded.given(&guard),
            )?;
        }

        let after = Inequality::new(outcome, Op::Le, ("what follows", &site.post()));
        let statement = format!("what follows the loop is at least {}", self.outcome.quoted());
        let holds = site.provided(Kind::Continuation, statement, &[], after)?;
        let value = site.blamed(invariant, "the invariant on entry")?;
        Ok(Site::only_if(Direction::Lower, &holds, &value))
    }

    fn must_come_last(&self) -> bool {
        true
    }
}
