//! Positive almost-sure termination, by a ranking supermartingale (Chakarov and Sankaranarayanan, CAV 2013).

use num_traits::Signed;

use super::{Argument, ProofRule, Rule, constant};
use crate::error::{Result, ensure};
use crate::program::check::Scope;
use crate::transform::{Inequality, Reading, Site};
use crate::{Calculus, Direction, Expr, Kind, Op, Quantifier, Stmt, Type};

#[derive(Debug)]
struct Past {
    ranking: Expr,
    epsilon: Expr,
    threshold: Expr,
}

impl Rule {
    /// The loop ends after finitely many iterations on average, at an expected cost of at most `ranking`.
    ///
    /// The ranking must fall by the literal `epsilon` on average, with the cost of the iteration added to its new
    /// value. It must be at least the literal `threshold` inside the loop, and at most that outside.
    pub fn past(ranking: impl Into<Expr>, epsilon: impl Into<Expr>, threshold: impl Into<Expr>) -> Self {
        Self::new(Past { ranking: ranking.into(), epsilon: epsilon.into(), threshold: threshold.into() })
    }
}

impl ProofRule for Past {
    fn name(&self) -> &'static str {
        "positive almost-sure termination"
    }

    fn argument(&self) -> Argument {
        Argument::Theorem(&[Calculus::Ert], None)
    }

    fn expressions(&self) -> Vec<&Expr> {
        vec![&self.ranking]
    }

    fn check(&self, scope: &Scope, _: &[Stmt]) -> Result<()> {
        scope.expr(&self.ranking, &Type::EUReal, "the ranking")?;
        let (epsilon, threshold) =
            (constant(&self.epsilon, "ε")?, constant(&self.threshold, "the threshold")?);
        ensure!(epsilon.is_positive(), "ε must be positive, or a loop that never ends would pass");
        ensure!(epsilon < threshold, "ε must be less than the threshold");
        Ok(())
    }

    /// Each ∀:
    ///
    /// 1. `G ⇒ vc[B](I) ≤ I - ε`.
    /// 2. `¬G ⇒ I ≤ K`, and `G ⇒ K ≤ I`.
    /// 3. `I < ∞`.
    ///
    /// - Upper: the value is `I + sup_M [¬G] · f`, which 1 makes a superinvariant. A body without costs needs no `I`.
    /// - Lower: the value is the least `f` over the exits, as one is reached almost surely. That needs 1 for the
    ///   choices that make it greatest.
    fn value(&self, site: &mut Site<'_, '_, '_>) -> Result<Expr> {
        let (ranking, guard, direction) = (&self.ranking, site.guard(), site.direction());
        if site.is_first_visit() {
            let subject = format!("the ranking {}", ranking.quoted());
            let (named, threshold) = (("the ranking", ranking), ("the threshold", &self.threshold));

            let after = site.body(direction.pick(Reading::Worst, Reading::AsWritten), ranking)?;
            let allowed = ranking - &self.epsilon;
            let falls = Inequality::new(
                ("its expected value with the cost", &after),
                Op::Le,
                ("it less ε", &allowed),
            );
            let statement = format!("{subject} falls by {} on average", self.epsilon);
            site.require(Kind::PastDecrease, statement, falls.given(&guard))?;

            let statement = format!("{subject} is at most {} outside the loop", self.threshold);
            site.require(
                Kind::PastExit,
                statement,
                Inequality::new(named, Op::Le, threshold).given(&!&guard),
            )?;
            let statement = format!("{subject} is at least {} inside the loop", self.threshold);
            site.require(
                Kind::PastRunning,
                statement,
                Inequality::new(named, Op::Ge, threshold).given(&guard),
            )?;
            site.require(Kind::Finite, format!("{subject} is finite"), Inequality::finite(named))?;
        }

        let at_exits = guard.ite(direction.best(), site.post());
        Ok(match direction {
            Direction::Lower => Expr::bind(Quantifier::Inf, site.modified(), at_exits),
            Direction::Upper => {
                let cost =
                    if site.has_costs() { site.blamed(ranking, "the ranking on entry")? } else { 0.into() };
                cost + Expr::bind(Quantifier::Sup, site.modified(), at_exits)
            }
        })
    }
}
