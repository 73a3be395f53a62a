//! Adding facts and goals to the chain.

use std::sync::Arc;

use certes_smt_bridge::{Query, Term};

use super::{Executor, State, fence};
use crate::conditions::Site;
use crate::conditions::ledger::{Content, Entry, Goal, Point, Probe, Question, Scope, Support, Version};
use crate::encode::types::{small, well_typed_up_to};
use crate::error::Result;
use crate::program::{Item, address};
use crate::{Clause, Expr, Kind, Origin, Place, Span, Type};

/// The end of the chain of facts. An earlier copy forgets what came since.
#[derive(Clone, Default)]
pub(super) struct Chain {
    pub(super) query: Query,
    last: Option<usize>,
    fenced: bool,
    known: usize,
    pub(super) head: Option<usize>,
}

/// What a goal is for.
pub(super) struct Check<'a> {
    pub(super) kind: Kind,
    pub(super) subject: &'a Expr,
    pub(super) span: Option<Span>,
    /// The call or operation that it belongs to.
    pub(super) expr: Option<&'a Expr>,
    pub(super) clause: Option<&'a Clause>,
}

impl<'a> Check<'a> {
    pub(super) fn new(kind: Kind, subject: &'a Expr) -> Self {
        Self { kind, subject, span: None, expr: None, clause: None }
    }
}

impl Executor<'_> {
    pub(super) fn point(&self) -> Point {
        Point { last: self.chain.last, region: self.state.region, scope: self.scope() }
    }

    pub(super) fn question(&self) -> Question {
        let query = self.chain.query.clone().assert(self.state.path.clone());
        Question {
            point: self.point(),
            length: query.tracked(),
            query,
            fenced: self.chain.fenced,
            head: self.chain.head,
        }
    }

    /// Forgets the facts since an earlier chain. A search keeps them: it has only one query.
    pub(super) fn rewind(&mut self, chain: Chain) {
        if self.unrolling.is_none() {
            self.known.truncate(chain.known);
            self.chain = chain;
        }
    }

    /// Adds a fact that users need not see, since it holds by construction.
    pub(super) fn note(&mut self, term: Term) {
        if term.as_bool() != Some(true) {
            self.chain.query = self.chain.query.clone().assert(term);
        }
    }

    /// Adds a fact as it is, and gives its position.
    pub(super) fn enter(
        &mut self,
        term: Term,
        origin: Origin,
        span: Option<Span>,
        content: Content,
        support: Support,
    ) -> usize {
        let at = self.ledger.entries.len();
        let previous = self.chain.last.replace(at);
        self.ledger.entries.push(Entry {
            previous,
            region: self.state.region,
            origin,
            span,
            content,
            support,
            provisos: 0..0,
        });
        self.chain.query = self.chain.query.clone().assert_tracked(term);
        at
    }

    /// Encodes an expression, and adds the facts that give its symbols their meaning.
    pub(super) fn term(&mut self, expr: &Expr, scope: &Scope) -> Result<Term> {
        let lookup = |var: &_, old| scope.get(var, old).map(|version| version.term.clone());
        let term = self.encoder.term_on(&self.state.path, expr, &lookup)?;
        let limits = self.encoder.unfold(self.settings.depth)?;
        for fact in self.encoder.take_background() {
            match fact.function {
                _ if !self.known.insert(fact.term.clone()) => {}
                Some(at) => {
                    let span = self.program.parts().functions[at].span;
                    let summary = &self.program.analysis()[Item::Function(at)];
                    if summary.recursive || !summary.plainly_returns() {
                        self.doubtful.0.insert((fact.term.clone(), at));
                        self.doubtful.1 = self.doubtful.1.or(self.span);
                    }
                    self.enter(
                        fact.term,
                        Origin::Definition,
                        span,
                        Content::Function(at),
                        Support::Function(at),
                    );
                }
                None => self.note(fact.term),
            }
        }
        self.chain.known = self.known.len();
        self.chain.fenced |= !limits.is_empty();
        self.note(fence().implies(&Term::all(limits)?)?);
        Ok(term)
    }

    pub(super) fn version(&mut self, name: &str, ty: &Type) -> Result<Version> {
        let name: Arc<str> = name.into();
        let count = self.versions.entry(name.clone()).or_default();
        let number = std::mem::replace(count, *count + 1);
        Ok(Version { term: Term::var(&format!("{name}@{number}"), ty.sort()?), name, number, ty: ty.clone() })
    }

    /// A version with any value of its type.
    pub(super) fn arbitrary(&mut self, name: &str, ty: &Type) -> Result<Version> {
        let version = self.version(name, ty)?;
        self.note(well_typed_up_to(ty, &version.term, self.settings.size)?);
        if let Some(size) = self.settings.size {
            self.note(small(ty, &version.term, size)?);
        }
        Ok(version)
    }

    /// A version with the value of an expression. A search uses the value itself, which folds constants.
    pub(super) fn define(&mut self, name: &str, value: &Expr, scope: &Scope) -> Result<Version> {
        let term = self.term(value, scope)?;
        let version = self.version(name, value.checked_ty())?;
        if self.unrolling.is_some() {
            return Ok(Version { term, ..version });
        }
        let content = Content::Defines(version.clone(), value.clone(), scope.clone());
        self.enter(version.term.equals(&term)?, Origin::Assignment, self.span, content, Support::Given);
        Ok(version)
    }

    /// Takes a clause to hold from here on.
    pub(super) fn assume(
        &mut self,
        clause: &Clause,
        scope: &Scope,
        origin: Origin,
        support: Support,
    ) -> Result<()> {
        let term = self.term(&clause.condition, scope)?;
        let content = Content::Holds(clause.condition.clone(), scope.clone());
        self.restrict(&term, origin, clause.condition.span().or(self.span), content, support)
    }

    pub(super) fn restrict(
        &mut self,
        term: &Term,
        origin: Origin,
        span: Option<Span>,
        content: Content,
        support: Support,
    ) -> Result<()> {
        if self.unrolling.is_some() {
            self.state.path = self.state.path.and(term)?;
        } else if term.as_bool() != Some(true) {
            self.enter(self.state.path.implies(term)?, origin, span, content, support);
        }
        Ok(())
    }

    /// Requires a condition, which is a fact from then on.
    pub(super) fn check(&mut self, check: Check<'_>, condition: &Expr, scope: &Scope) -> Result<()> {
        let term = self.term(condition, scope)?;
        let support = Support::Goal(self.ledger.goals.len());
        self.record_goal(&check, (condition.clone(), scope.clone()), &term)?;
        let content = Content::Holds(condition.clone(), scope.clone());
        self.restrict(&term, Origin::Checked, check.span.or(self.span), content, support)
    }

    pub(super) fn record_goal(
        &mut self,
        check: &Check<'_>,
        condition: (Expr, Scope),
        term: &Term,
    ) -> Result<()> {
        let expr = check.expr.map_or(0, Expr::address);
        let clause = check.clause.map_or(0, address);
        let site = Site { kind: check.kind, context: self.context, expr, clause };
        if let Some(unrolling) = &mut self.unrolling {
            unrolling.failures.entry(site).or_default().push(self.state.path.and(&term.not()?)?);
            return Ok(());
        }
        let mut question = self.question();
        question.query = question.query.assert_tracked(term.not()?);
        question.point.scope.bound = condition.1.bound.clone();
        self.ledger.goals.push(Goal {
            site,
            span: check.span.or(self.span),
            label: check.clause.and_then(|clause| clause.label.clone()),
            subject: check.subject.clone(),
            condition,
            trivial: term.as_bool() == Some(true),
            question,
        });
        Ok(())
    }

    /// Asks whether the instances of doubtful definitions are consistent, whatever else is known.
    pub(super) fn probe_definitions(&mut self) {
        let (instances, span) = std::mem::take(&mut self.doubtful);
        if instances.is_empty() {
            return;
        }
        (self.chain, self.state) = (Chain::default(), State::first());
        for (term, at) in instances {
            self.enter(term, Origin::Definition, span, Content::Function(at), Support::Function(at));
        }
        self.probe(Place::Definitions, span);
    }

    pub(super) fn probe(&mut self, place: Place, span: Option<Span>) {
        self.probe_since(0, place, span);
    }

    /// Asks about the entries from `since` on.
    pub(super) fn probe_since(&mut self, since: usize, place: Place, span: Option<Span>) {
        // That one call of an inlined procedure cannot reach a place is no news.
        let is_inlined = self.running != self.ledger.owner;
        if self.unrolling.is_none() && !is_inlined {
            self.ledger.probes.push(Probe {
                place,
                span,
                after: self.ledger.goals.len(),
                since,
                question: self.question(),
            });
        }
    }
}
