//! A long run of branches, proved in segments.
//!
//! A solver tries the paths through dependent branches one by one. Cut where they meet, with lemmas that carry what
//! the goal needs across each cut, the work is linear. The lemmas are only guesses: each is the goal of its segment.

use certes_smt_bridge::{BigInt, Op, Session, Sort, Status, Term, View};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::slice::{Excerpt, Numbered};
use crate::conditions::ledger::{Content, Goal, Joint, Ledger};
use crate::{Expr, Origin, Var};

/// How many assertions a segment has at least: those of some eight branches.
const SEGMENT: usize = 48;
const MIN_CUTS: usize = 3;
/// How many earlier facts, and how many variables' signs, are tried as lemmas.
const MAX_GUESSES: usize = 16;
/// A quantity that goes this many doublings below its first value is taken to have no bound.
const MAX_DOUBLINGS: u32 = 48;

pub(super) struct Splitter<'a> {
    ledger: &'a Ledger,
    assertions: Vec<Numbered<'a>>,
    cuts: Vec<&'a Joint>,
    /// The goal's conjuncts, and the differences that it compares with zero, in the versions of the last cut.
    claims: Vec<Term>,
    differences: Vec<Term>,
    facts: Vec<&'a Expr>,
}

/// Gathers the conjuncts of a formula.
fn conjuncts(formula: &Term) -> Vec<Term> {
    let mut pending = vec![formula];
    let mut found = IndexSet::new();
    while let Some(part) = pending.pop().filter(|_| found.len() + pending.len() < 4 * MAX_GUESSES) {
        match part.view() {
            View::Apply(Op::And, parts) => pending.extend(parts),
            _ => drop(found.insert(part.clone())),
        }
    }
    Vec::from_iter(found)
}

/// The integers whose lower bounds would help to make a formula true.
fn differences(formula: &Term) -> Vec<Term> {
    let mut pending = vec![(formula, true)];
    let mut found = IndexSet::new();
    for _ in 0..4 * MAX_GUESSES {
        let Some((part, wanted)) = pending.pop() else { break };
        match part.view() {
            View::Apply(Op::Not, [inner]) => pending.push((inner, !wanted)),
            View::Apply(Op::And | Op::Or, parts) => pending.extend(parts.iter().map(|part| (part, wanted))),
            View::Apply(Op::Implies, [premise, conclusion]) => {
                pending.extend([(premise, !wanted), (conclusion, wanted)])
            }
            View::Apply(op @ (Op::Lt | Op::Le | Op::Eq), [low, high]) if *low.sort() == Sort::Int => {
                found.extend(high.minus(low).ok().filter(|_| wanted || *op == Op::Eq));
                found.extend(low.minus(high).ok().filter(|_| !wanted || *op == Op::Eq));
            }
            _ => {}
        }
    }
    Vec::from_iter(found)
}

impl<'a> Splitter<'a> {
    /// `None` if the way to the goal is too short to cut.
    pub(super) fn new(ledger: &'a Ledger, goal: &'a Goal) -> Option<Self> {
        let assertions = Vec::from_iter(goal.question.query.numbered());
        let above = |&region: &usize| (region > 0).then(|| ledger.regions[region].dominator);
        let dominators = FxHashSet::from_iter(std::iter::successors(Some(goal.question.point.region), above));
        let is_passed = |joint: &&Joint| {
            dominators.contains(&joint.point.region) && joint.assertions + 2 <= assertions.len()
        };
        let joints = Vec::from_iter(ledger.joints.iter().filter(is_passed));
        let last = *joints.last()?;
        let mut cuts = vec![joints[0]];
        for joint in joints {
            if joint.assertions >= cuts[cuts.len() - 1].assertions + SEGMENT
                && joint.assertions < last.assertions
            {
                cuts.push(joint);
            }
        }
        cuts.push(last);
        if cuts.len() < MIN_CUTS || !cuts.is_sorted_by_key(|cut| cut.assertions) {
            return None;
        }

        let ((negation, _), before) = assertions[last.assertions..].split_last()?;
        let mut claim = negation.not().ok()?;
        for (fact, _) in before.iter().rev() {
            if let View::Apply(Op::Eq, [defined, value]) = fact.view() {
                claim = claim.substitute([(defined.clone(), value.clone())]).unwrap_or(claim);
            }
        }
        let stated = |at: usize| match (&ledger.entries[at].content, ledger.entries[at].origin) {
            (_, Origin::Branch | Origin::Axiom) => None,
            (Content::Holds(fact, _), _) => Some(fact),
            _ => None,
        };
        let facts = ledger.chain(&goal.question.point).filter_map(stated).take(MAX_GUESSES).collect();
        Some(Self {
            ledger,
            assertions,
            cuts,
            claims: conjuncts(&claim),
            differences: differences(&claim),
            facts,
        })
    }

    /// Queries that together prove the goal, if lemmas are found with which the session refutes each.
    pub(super) fn segments(&self, session: &mut Session) -> Option<Vec<Excerpt>> {
        let common = &self.assertions[..self.cuts[0].assertions];
        common.iter().try_for_each(|(fact, _)| session.assert(fact)).ok()?;
        let common = Excerpt::default().with(common.iter().copied());
        // Exact bounds take many queries, so the lemmas are first sought without them.
        [&[][..], &self.differences]
            .into_iter()
            .find_map(|differences| self.attempt(session, &common, differences))
    }

    fn attempt(&self, session: &mut Session, common: &Excerpt, differences: &[Term]) -> Option<Vec<Excerpt>> {
        let mut differences = differences.to_vec();
        let mut segments = Vec::new();
        let mut known = Term::bool(true);
        for pair in self.cuts.windows(2) {
            let facts =
                [&[(&known, None)], &self.assertions[pair[0].assertions..pair[1].assertions]].concat();
            let lemma =
                within(session, &facts, |session| self.lemma(session, pair[0], pair[1], &mut differences))?;
            segments.push(common.clone().with(facts).with([(&lemma.not().ok()?, None)]));
            known = lemma;
        }
        let rest = [&[(&known, None)], &self.assertions[self.cuts.last()?.assertions..]].concat();
        within(session, &rest, |session| (session.check() == Ok(Status::Unsat)).then_some(()))?;
        segments.push(common.clone().with(rest));
        Some(segments)
    }

    /// A term of the last cut, in the versions of another.
    fn moved(&self, term: &Term, cut: &Joint) -> Option<Term> {
        let last = &self.cuts.last()?.point.scope.now;
        let pairs = last.iter().filter_map(|(id, version)| {
            Some((version.term.clone(), cut.point.scope.now.get(id)?.term.clone()))
        });
        term.substitute(FxHashMap::from_iter(pairs)).ok()
    }

    fn guesses(&self, start: &Joint, cut: &Joint) -> Vec<Term> {
        let now = &cut.point.scope.now;
        let term_of = |var: &Var| Some(now.get(&var.id())?.term.clone());
        let facts = self.facts.iter().filter_map(|fact| self.ledger.program.translate(fact, term_of).ok());
        let facts = facts.filter(|fact| fact.background.is_empty()).flat_map(|fact| conjuncts(&fact.term));
        let changed = now
            .iter()
            .filter(|(id, version)| start.point.scope.now.get(id).is_none_or(|was| was.term != version.term));
        let signs = |term: &Term| {
            [term.draft().ge(0), term.draft().gt(0), term.draft().le(0)].map(|sign| sign.build().ok())
        };
        let signs = changed.take(MAX_GUESSES).flat_map(|(_, version)| signs(&version.term)).flatten();
        let claims = self.claims.iter().filter_map(|claim| self.moved(claim, cut));
        let all: IndexSet<_> =
            claims.chain(facts).chain(signs).filter(|guess| !guess.has_quantifier()).collect();
        Vec::from_iter(all)
    }

    /// What holds at a cut, given the segment before it. A difference that has no bound is dropped for good.
    fn lemma(
        &self,
        session: &mut Session,
        start: &Joint,
        cut: &Joint,
        differences: &mut Vec<Term>,
    ) -> Option<Term> {
        session.assert(&cut.path).ok()?;
        let mut guesses = self.guesses(start, cut);
        session.declare(&guesses).ok()?;
        while is_possible(session, &Term::all(guesses.clone()).ok()?.not().ok()?)? {
            let truths = session.values(&guesses).ok()?;
            let mut truths = truths.iter().map(|truth| truth.as_bool() == Some(true));
            let before = guesses.len();
            guesses.retain(|_| truths.next() == Some(true));
            if guesses.len() == before {
                return None;
            }
        }
        differences.retain(|difference| {
            let bound = self
                .moved(difference, cut)
                .and_then(|here| here.draft().ge(least(session, &here)?).build().ok());
            guesses.extend(bound.clone());
            bound.is_some()
        });
        cut.path.implies(&Term::all(guesses).ok()?).ok()
    }
}

fn within<T>(
    session: &mut Session,
    facts: &[Numbered<'_>],
    work: impl FnOnce(&mut Session) -> Option<T>,
) -> Option<T> {
    session.push();
    let result =
        facts.iter().try_for_each(|(fact, _)| session.assert(fact)).ok().and_then(|()| work(session));
    session.pop().ok().and(result)
}

fn is_possible(session: &mut Session, condition: &Term) -> Option<bool> {
    match session.check_assuming(std::slice::from_ref(condition)).ok()? {
        Status::Unknown(_) => None,
        status => Some(status == Status::Sat),
    }
}

/// The least value of an integer: steps that double lead below it, and steps that halve close in.
fn least(session: &mut Session, quantity: &Term) -> Option<BigInt> {
    session.declare([quantity]).ok()?;
    let mut value_where = |condition: Term| match is_possible(session, &condition)? {
        true => Some(Some(session.value(quantity).ok()?.as_int()?.clone())),
        false => Some(None),
    };
    let mut reached = value_where(Term::bool(true))??;
    let mut step = BigInt::from(1);
    let mut is_bracketed = false;
    while step.bits() > 0 {
        match value_where(quantity.draft().le(&reached - &step).build().ok()?)? {
            Some(lower) => reached = lower,
            None => is_bracketed = true,
        }
        step = if is_bracketed { step / 2 } else { step * 2 };
        if step.bits() > MAX_DOUBLINGS.into() {
            return None;
        }
    }
    Some(reached)
}
