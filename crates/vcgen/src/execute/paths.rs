//! Branches and joins. Paths exclude each other, so a join can tell by them which value arrives.

use certes_smt_bridge::{Sort, Term};

use super::Executor;
use crate::conditions::ledger::{Content, Joint, Region, Scope, Support, Version};
use crate::error::Result;
use crate::program::stmt::Target;
use crate::{Expr, Op, Origin};

#[derive(Clone)]
pub(super) struct State {
    /// When execution is here.
    pub(super) path: Term,
    pub(super) region: usize,
    pub(super) scope: Scope,
    /// Whether a jump or a stop came before, so that nothing runs until the next join.
    pub(super) ended: bool,
}

impl State {
    pub(super) fn first() -> Self {
        Self { path: Term::bool(true), region: 0, scope: Scope::default(), ended: false }
    }
}

/// A condition that was encoded for branching on.
pub(super) struct Fork<'a> {
    pub(super) from: State,
    pub(super) term: Term,
    condition: &'a Expr,
    scope: Scope,
}

impl Executor<'_> {
    pub(super) fn is_dead(&self) -> bool {
        self.state.ended || (self.unrolling.is_some() && self.state.path.as_bool() == Some(false))
    }

    pub(super) fn fork<'a>(&mut self, condition: &'a Expr, scope: &Scope) -> Result<Fork<'a>> {
        Ok(Fork {
            term: self.term(condition, scope)?,
            from: self.state.clone(),
            condition,
            scope: scope.clone(),
        })
    }

    /// Continues from the fork on the side where its condition holds, or does not.
    pub(super) fn take(&mut self, fork: &Fork<'_>, holds: bool, origin: Origin) -> Result<()> {
        self.state = fork.from.clone();
        self.state.path = fork.from.path.and(&if holds { fork.term.clone() } else { fork.term.not()? })?;
        if self.unrolling.is_some() {
            return Ok(());
        }
        let definition = self.start_region(vec![fork.from.region], fork.from.region)?;
        let shown = match fork.condition.as_operation() {
            _ if holds => fork.condition.clone(),
            Some((Op::Not, [operand])) => operand.clone(),
            _ => !fork.condition,
        };
        let span = fork.condition.span().or(self.span);
        let content = Content::Holds(shown, fork.scope.clone());
        let entry = self.enter(definition, origin, span, content, Support::Given);
        self.ledger.regions[self.state.region].condition = Some(entry);
        Ok(())
    }

    /// Names the present path, and gives the name's definition.
    fn start_region(&mut self, parents: Vec<usize>, dominator: usize) -> Result<Term> {
        self.state.region = self.ledger.regions.len();
        self.ledger.regions.push(Region {
            parents,
            dominator,
            condition: self.ledger.regions[dominator].condition,
        });
        let name = Term::var(&format!("path.{}", self.state.region), Sort::Bool);
        Ok(std::mem::replace(&mut self.state.path, name.clone()).equals(&name)?)
    }

    /// Runs `arm` on each side of a condition, and joins the two.
    pub(super) fn either(
        &mut self,
        condition: &Expr,
        scope: &Scope,
        mut arm: impl FnMut(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        let fork = self.fork(condition, scope)?;
        let span = self.span;
        let mut ends = Vec::new();
        let mut whole = true;
        for holds in [true, false] {
            self.span = span;
            self.take(&fork, holds, Origin::Branch)?;
            let start = self.state.path.clone();
            if !self.is_dead() {
                arm(self, holds)?;
            }
            whole &= !self.state.ended && self.state.path == start;
            ends.push(self.state.clone());
        }
        self.span = span;
        self.join(ends)?;
        // If neither arm narrowed its path, the two together are the path before the fork, which is a simpler term.
        if whole {
            self.state.path = fork.from.path;
        }
        Ok(())
    }

    pub(super) fn note_joint(&mut self) {
        if self.unrolling.is_none() && !self.is_dead() {
            let assertions = self.chain.query.assertion_count();
            self.ledger.joints.push(Joint { assertions, point: self.point(), path: self.state.path.clone() });
        }
    }

    /// Takes the jumps to a target out of those made since the first `skipped`.
    pub(super) fn jumps_to(&mut self, target: &Target, skipped: usize) -> Vec<State> {
        self.jumps.extract_if(skipped.., |(to, _)| to == target).map(|(_, state)| state).collect()
    }

    /// Joins the present state with the jumps to a target.
    pub(super) fn arrive(&mut self, target: &Target, skipped: usize) -> Result<()> {
        let mut states = self.jumps_to(target, skipped);
        states.push(self.state.clone());
        self.join(states)
    }

    pub(super) fn join(&mut self, mut states: Vec<State>) -> Result<()> {
        let searching = self.unrolling.is_some();
        states.retain(|state| !(state.ended || searching && state.path.as_bool() == Some(false)));
        let Some(last) = states.last() else {
            self.state.ended = true;
            return Ok(());
        };
        self.state = last.clone();
        if states.len() == 1 {
            return Ok(());
        }
        // One of the states up to each position arrives. A run of equal versions then needs one test.
        let mut up_to = vec![states[0].path.clone()];
        for state in &states[1..] {
            up_to.push(up_to[up_to.len() - 1].or(&state.path)?);
        }
        self.state.path = up_to[up_to.len() - 1].clone();
        if !searching {
            let parents: Vec<_> = states.iter().map(|state| state.region).collect();
            let dominator =
                parents.windows(2).map(|pair| self.ledger.common_dominator(pair[0], pair[1])).min();
            let definition = self.start_region(parents, dominator.unwrap_or(0))?;
            self.note(definition);
        }
        // A variable that some state lacks has gone out of scope. One whose versions differ gets a merged one.
        for (id, latest) in &last.scope.now {
            match states.iter().map(|state| state.scope.now.get(id)).collect::<Option<Vec<_>>>() {
                None => drop(self.state.scope.now.remove_mut(id)),
                Some(versions) if versions.iter().all(|version| version.term == latest.term) => {}
                Some(versions) => {
                    let merged = self.merge(&states, &up_to, &versions)?;
                    self.state.scope.now.insert_mut(*id, merged);
                }
            }
        }
        Ok(())
    }

    fn merge(&mut self, states: &[State], up_to: &[Term], versions: &[&Version]) -> Result<Version> {
        let last = versions.len() - 1;
        let mut term = versions[last].term.clone();
        let mut sources = vec![(versions[last].clone(), states[last].region)];
        for at in (0..last).rev().filter(|&at| versions[at].term != versions[at + 1].term) {
            term = up_to[at].ite(&versions[at].term, &term)?;
            sources.push((versions[at].clone(), states[at].region));
        }
        sources.reverse();
        let merged = self.version(&versions[0].name, &versions[0].ty)?;
        if self.unrolling.is_some() {
            return Ok(Version { term, ..merged });
        }
        let content = Content::Merges(merged.clone(), sources);
        self.enter(merged.term.equals(&term)?, Origin::Join, self.span, content, Support::Given);
        Ok(merged)
    }
}
