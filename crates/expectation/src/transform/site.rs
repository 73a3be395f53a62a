//! What a rule can ask and say about its loop.

use super::{Inequality, Purpose, Reading, Side, Transformer};
use crate::error::Result;
use crate::program::calculus::Fixpoint;
use crate::program::effects::{modified, statements};
use crate::program::stmt::{Action, Loop};
use crate::{Blame, Direction, Expr, Kind, Obligation, Op, Quantifier, Span, Type, Var};

/// A loop, with the expectation that follows it.
pub(crate) struct Site<'t, 'd, 'a> {
    transformer: &'t mut Transformer<'d, 'a>,
    looped: &'a Loop,
    span: Option<Span>,
    post: Expr,
    modified: Vec<Var>,
}

impl<'t, 'd, 'a> Site<'t, 'd, 'a> {
    pub(super) fn new(
        transformer: &'t mut Transformer<'d, 'a>,
        looped: &'a Loop,
        span: Option<Span>,
        post: &Expr,
    ) -> Self {
        Self { transformer, looped, span, post: post.clone(), modified: modified(&looped.body) }
    }

    /// That of the procedure.
    pub(crate) fn direction(&self) -> Direction {
        self.transformer.procedure.direction
    }

    pub(crate) fn fixpoint(&self) -> Fixpoint {
        self.looped.rule.fixpoint(self.transformer.procedure)
    }

    pub(crate) fn terminator(&self) -> Expr {
        self.looped.rule.terminator.clone().unwrap_or_else(|| self.fixpoint().terminator())
    }

    /// `G`.
    pub(crate) fn guard(&self) -> Expr {
        self.looped.guard.clone()
    }

    /// `f`.
    pub(crate) fn post(&self) -> Expr {
        self.post.clone()
    }

    /// `M`.
    pub(crate) fn modified(&self) -> &[Var] {
        &self.modified
    }

    pub(crate) fn has_costs(&self) -> bool {
        statements(&self.looped.body).any(|statement| matches!(statement.action, Action::Tick(_)))
    }

    /// A loop inside another is visited once for each use of the outer body, but its ∀ conditions are the same.
    pub(crate) fn is_first_visit(&mut self) -> bool {
        self.transformer.visited.insert(self.looped)
    }

    fn key(&self, kind: Kind) -> (*const Loop, Kind) {
        (self.looped, kind)
    }

    /// `vc[B](x)`.
    pub(crate) fn body(&mut self, reading: Reading, x: &Expr) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.transformer.reading, reading);
        let before = self.transformer.block(&self.looped.body, x);
        self.transformer.reading = outer;
        before
    }

    /// `vc[B](x(e₀))`, where `e₀` is the value of `e` before the iteration.
    pub(crate) fn body_with_old(
        &mut self,
        reading: Reading,
        e: &Expr,
        x: impl Fn(&Expr) -> Expr,
    ) -> Result<Expr> {
        let old = Var::new("old", if e.sort().is_finite() { Type::UReal } else { Type::EUReal });
        Ok(Expr::let_in(&old, e, self.body(reading, &x(&old.expr()))?))
    }

    /// `Φ(x)`.
    pub(crate) fn phi(&mut self, x: &Expr) -> Result<Expr> {
        Ok(self.looped.guard.ite(self.body(Reading::AsWritten, x)?, &self.post))
    }

    /// `step` applied so many times.
    pub(crate) fn iterate(
        &mut self,
        times: u32,
        start: &Expr,
        step: impl Fn(&mut Self, &Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let mut x = self.transformer.dag.simplify(start)?;
        for _ in 0..times {
            let next = step(self, &x)?;
            let next = self.transformer.dag.simplify(&next)?;
            if std::mem::replace(&mut x, next) == x {
                break;
            }
        }
        Ok(x)
    }

    /// A value that a counterexample may blame.
    pub(crate) fn blamed(&mut self, value: &Expr, description: &str) -> Result<Expr> {
        self.transformer.blamed(value, self.direction(), self.span, || description.to_owned())
    }

    /// Records a side condition, and gives it marked.
    fn state(
        &mut self,
        kind: Kind,
        statement: String,
        claim: Inequality,
        switch: Option<Var>,
    ) -> Result<Expr> {
        let (key, transformer) = (self.key(kind), &mut *self.transformer);
        let blame = Blame { description: format!("the condition that {statement}"), span: self.span };
        let obligation = Obligation::new(&transformer.procedure.name, kind, statement, self.span);
        let claim = claim.hiding(transformer.sides.values());
        let entry = transformer.sides.entry(key);
        let marked = claim.marked(transformer.dag, Some((entry.index(), blame)))?;
        let side = entry.or_insert(Side { obligation, everywhere: transformer.dag.literal(true), switch });
        side.everywhere = transformer.dag.junction(Op::And, &side.everywhere, &marked);
        Ok(marked)
    }

    /// A side condition that must hold in all states.
    pub(crate) fn require(&mut self, kind: Kind, statement: String, claim: Inequality) -> Result<()> {
        self.state(kind, statement, claim, None).map(drop)
    }

    /// A side condition ∀M and for all values of `also`, as a condition on the state on entry.
    pub(crate) fn provided(
        &mut self,
        kind: Kind,
        statement: String,
        also: &[Var],
        claim: Inequality,
    ) -> Result<Expr> {
        let marked = self.state(kind, statement, claim, Some(Var::new("switch", Type::Bool)))?;
        let for_all = |claim: &Expr| Expr::bind(Quantifier::Forall, self.modified.iter().chain(also), claim);
        Ok(match (self.transformer.purpose, &self.transformer.sides[&self.key(kind)].switch) {
            (Purpose::Explain, _) => true.into(),
            (Purpose::Diagnose, Some(switch)) => switch.expr().implies(for_all(&marked)),
            (Purpose::Prove | Purpose::Diagnose, _) => for_all(&marked.operands()[0]),
        })
    }

    /// `value`, which iteration has given. Iteration from 1 bounds a fixed point only if `Φ(1) ≤ 1`, which a
    /// cost or a large expectation, in the loop or after it, would break.
    pub(crate) fn iterated(&mut self, value: Expr) -> Result<Expr> {
        if self.fixpoint() != Fixpoint::GreatestUpToOne {
            return Ok(value);
        }
        let one = Expr::from(1);
        let claim = Inequality::new(("one iteration from 1", &self.phi(&one)?), Op::Le, ("the limit", &one));
        let statement = "the loop and what follows it stay at most 1, as wlp needs".to_owned();
        // A lower bound can only be refuted, and a quantifier in it would keep that from being replayed.
        if self.direction() == Direction::Lower {
            return self.require(Kind::OneBounded, statement, claim).map(|()| value);
        }
        let holds = self.provided(Kind::OneBounded, statement, &[], claim)?;
        Ok(Self::only_if(Direction::Upper, &holds, &value))
    }

    /// `value` where the condition holds, and elsewhere the trivial bound of this direction.
    pub(crate) fn only_if(direction: Direction, condition: &Expr, value: &Expr) -> Expr {
        direction.worse(&direction.pick(condition.clone(), !condition).embed(), value)
    }
}
