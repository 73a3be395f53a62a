//! Almost-sure termination, after McIver, Morgan, Kaminski and Katoen (POPL 2018).
//!
//! As in Caesar 4.1, leaving the loop counts as progress, and the variant need not be 0 on exit. That is the
//! published rule for the variant `[G] · V`, except that it may be 0 inside the loop. Where it is, the expected
//! variant keeps it 0, so the only progress is to leave, with probability `p(0) > 0` in each iteration.

use super::{Argument, ProofRule, Rule};
use crate::error::{Result, ensure};
use crate::program::check::Scope;
use crate::program::effects::{FirstValues, modified, statements};
use crate::program::stmt::Action;
use crate::transform::{Inequality, Reading, Site};
use crate::{Calculus, Choice, Direction, Error, Expr, Kind, Op, Stmt, Type, Var};

#[derive(Debug)]
struct Ast {
    invariant: Expr,
    variant: Expr,
    level: Var,
    probability: Expr,
    decrease: Expr,
}

impl Rule {
    /// The loop ends with probability 1 from each state where the Boolean `invariant` holds.
    ///
    /// The `UReal` `variant` must not rise on average. From the value `v`, which is the `UReal` variable `level`,
    /// an iteration must lower it by `decrease`, or leave the loop, with at least `probability`.
    pub fn ast(
        invariant: impl Into<Expr>,
        variant: impl Into<Expr>,
        level: &Var,
        probability: impl Into<Expr>,
        decrease: impl Into<Expr>,
    ) -> Self {
        let (invariant, variant, level) = (invariant.into(), variant.into(), level.clone());
        Self::new(Ast {
            invariant,
            variant,
            level,
            probability: probability.into(),
            decrease: decrease.into(),
        })
    }
}

/// What the theorem does not cover.
fn obstacle(statement: &Stmt) -> Option<&'static str> {
    match &statement.action {
        Action::Choose(Choice::Angelic, _) | Action::Havoc(Direction::Upper, _) => Some("an angelic choice"),
        Action::Choose(Choice::Additive, _) => Some("an additive choice"),
        Action::Call(_) => Some("a call"),
        Action::Choose(Choice::Demonic, _) | Action::Havoc(Direction::Lower, _) => None,
        Action::Declare(..) | Action::Assign(..) | Action::Sample(..) | Action::Block(_) | Action::If(..) => {
            None
        }
        // These are judged with the soundness of the whole procedure.
        Action::Assert(..) | Action::Assume(..) | Action::Compare(..) | Action::Validate(_) => None,
        Action::Negate(_) | Action::Tick(_) | Action::Weigh(_) | Action::While(_) => None,
    }
}

impl ProofRule for Ast {
    fn name(&self) -> &'static str {
        "almost-sure termination"
    }

    fn argument(&self) -> Argument {
        Argument::Theorem(&[Calculus::Wp], Some(Direction::Lower))
    }

    fn expressions(&self) -> Vec<&Expr> {
        vec![&self.invariant, &self.variant, &self.probability, &self.decrease]
    }

    fn check(&self, scope: &Scope, body: &[Stmt]) -> Result<()> {
        scope.expr(&self.invariant, &Type::Bool, "the invariant")?;
        scope.expr(&self.variant, &Type::UReal, "the variant")?;
        scope.binder(&self.level, &Type::UReal)?;
        let modified = modified(body);
        for (function, what) in [(&self.probability, "the probability"), (&self.decrease, "the decrease")] {
            scope.expr_with(Some(&self.level), function, &Type::UReal, what)?;
            for var in &modified {
                ensure!(!function.mentions(var), "{what} reads `{var}`, which the loop modifies");
            }
        }
        let mut first_values = FirstValues::default();
        first_values.block(body);
        let written = rustc_hash::FxHashSet::from_iter(statements(body).flat_map(Stmt::writes));
        for statement in statements(body) {
            let is_unset = matches!(&statement.action, Action::Declare(var, _)
                if first_values.read.contains(var) || !written.contains(var));
            if let Some(what) = obstacle(statement).or(is_unset.then_some("an uninitialised variable")) {
                let message =
                    format!("the rule for almost-sure termination does not cover {what} in the loop");
                return Err(Error::invalid(message).at(statement.span));
            }
        }
        Ok(())
    }

    /// With `V₀` for the variant before the iteration, each ∀:
    ///
    /// 1. `I ⇒ 0 < p(v) ≤ 1` and `I ⇒ 0 < d(v)`, for `v ≥ 0`.
    /// 2. `I ⇒ p(b) ≤ p(a)` and `I ⇒ d(b) ≤ d(a)`, for `0 < a ≤ b`.
    /// 3. `I ∧ G ⇒ 1 ≤ vc[B]([I])`.
    /// 4. `I ∧ G ⇒ vc[B]([G] · V) ≤ V₀`, for the choices that make it greatest.
    /// 5. `I ∧ G ⇒ p(V₀) ≤ vc[B]([¬G ∨ V + d(V₀) ≤ V₀])`.
    ///
    /// The value is `[I]` if ∀M. `I ⇒ 1 ≤ f`, else 0.
    fn value(&self, site: &mut Site<'_, '_, '_>) -> Result<Expr> {
        let (invariant, variant, guard) = (&self.invariant, &self.variant, site.guard());
        let (zero, one) = (&Expr::from(0), &Expr::from(1));
        if site.is_first_visit() {
            let at = |function: &Expr, level: &Expr| Expr::let_in(&self.level, level, function);
            let running = invariant.and(&guard);

            let kept = site.body(Reading::WithoutCosts, &invariant.iverson())?;
            let kept = Inequality::new(("certainty", one), Op::Le, ("the chance that it is kept", &kept));
            let statement = format!("the invariant {} is kept", invariant.quoted());
            site.require(Kind::AstInvariant, statement, kept.given(&running))?;

            let after = site.body(Reading::Worst, &(guard.iverson() * variant))?;
            let level = Inequality::new(("its expected value", &after), Op::Le, ("the variant", variant));
            let statement = format!("the variant {} does not rise on average", variant.quoted());
            site.require(Kind::AstVariant, statement, level.given(&running))?;

            // `V ≤ V₀ - d` would be cut off at 0, and so hold without any progress.
            let progress =
                |before: &Expr| (!&guard).or((variant + at(&self.decrease, before)).le(before)).iverson();
            let chance = site.body_with_old(Reading::WithoutCosts, variant, progress)?;
            let promised = at(&self.probability, variant);
            let falls =
                Inequality::new(("the probability", &promised), Op::Le, ("the chance of progress", &chance));
            let statement = format!("the variant {} falls often enough", variant.quoted());
            site.require(Kind::AstProgress, statement, falls.given(&running))?;

            let [a, b] = ["a", "b"].map(|name| Var::new(name, Type::UReal).expr());
            let rising = invariant.and(a.gt(0)).and(a.le(&b));
            for (function, name, [positive, antitone]) in [
                (
                    &self.probability,
                    "the probability",
                    [Kind::AstProbabilityPositive, Kind::AstProbabilityAntitone],
                ),
                (&self.decrease, "the decrease", [Kind::AstDecreasePositive, Kind::AstDecreaseAntitone]),
            ] {
                let subject = format!("{name} {}", function.quoted());
                let above_zero = Inequality::new(("zero", zero), Op::Lt, (name, function));
                site.require(positive, format!("{subject} is positive"), above_zero.given(invariant))?;
                let (at_a, at_b) = (at(function, &a), at(function, &b));
                let falls = Inequality::new(("its value at b", &at_b), Op::Le, ("its value at a", &at_a));
                site.require(
                    antitone,
                    format!("{subject} does not rise with the variant"),
                    falls.given(&rising),
                )?;
            }
            let in_range =
                Inequality::new(("the probability", &self.probability), Op::Le, ("certainty", one));
            let statement = format!("the probability {} is at most 1", self.probability.quoted());
            site.require(Kind::AstProbabilityRange, statement, in_range.given(invariant))?;
        }

        let after =
            Inequality::new(("certainty", one), Op::Le, ("what follows", &site.post())).given(invariant);
        let statement = "what follows the loop is at least 1 wherever the invariant holds".to_owned();
        let holds = site.provided(Kind::Continuation, statement, &[], after)?;
        let value = site
            .blamed(&invariant.iverson(), "the probability of termination, given the invariant on entry")?;
        Ok(Site::only_if(Direction::Lower, &holds, &value))
    }

    fn known_at_head(&self, _: Direction) -> Expr {
        self.invariant.clone()
    }

    fn needs_finite_choice(&self) -> bool {
        true
    }
}
