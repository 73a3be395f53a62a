//! The candidates, and the one session in which everything is asked about them.

use std::time::Duration;

use certes_smt_bridge::{Profile, Session, Sort, Status, Term, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guess::Guesser;
use super::loops::LoopInfo;
use super::sites::{Duty, Encoded, Sites};
use crate::{Expr, Program};

/// What one question may take. Work, unlike time, is repeatable, so the time is only a guard. Z3 counts far smaller units.
const WORK_OF_Z3: u32 = 300_000;
const WORK_OF_OTHERS: u32 = 30_000;
const TIME_OF_A_QUESTION: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Open,
    /// It is one of a set that is inductive.
    Settled,
    /// It failed, but may hold beside others.
    Dropped,
    /// It failed where nothing is assumed.
    Refuted,
}

pub(super) struct Candidate {
    pub(super) looping: usize,
    pub(super) expr: Expr,
    /// Whether it is linear and has no quantifier or call, so that a solver has a model in which it fails.
    pub(super) is_plain: bool,
    pub(super) standing: Standing,
}

/// Something to prove at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Claim {
    Goal,
    Candidate(usize),
    /// The measure of the site's loop falls.
    Descent,
}

pub(super) enum Answer {
    /// It follows from these candidates.
    Proved(Vec<usize>),
    Fails,
    Unknown,
}

/// The time is up, or the session is of no more use.
pub(super) struct Stop;

impl<E: std::error::Error> From<E> for Stop {
    fn from(_: E) -> Self {
        Self
    }
}

pub(super) type Step<T> = Result<T, Stop>;

pub(super) struct Bench<'a> {
    pub(super) program: &'a Program,
    pub(super) loops: &'a [LoopInfo<'a>],
    pub(super) sites: &'a Sites<'a>,
    pub(super) session: &'a mut Session,
    /// One for each loop that has needed guesses.
    pub(super) guessers: FxHashMap<usize, Guesser<'a>>,
    /// The earlier, the better they read.
    pub(super) candidates: Vec<Candidate>,
    /// The candidates from which each claim was proved at a site.
    pub(super) supports: FxHashMap<(usize, Claim), Vec<usize>>,
    pub(super) measures: Vec<Option<Expr>>,
    /// Whether quantified facts are left out, so that the solver can show where candidates fail.
    pub(super) omits_quantifiers: bool,
    /// The sites at which it could not with them.
    pub(super) clouded: FxHashSet<usize>,
    /// By the moment, the candidate, and whether it is required there, and so must be defined too.
    encodings: FxHashMap<(usize, usize, bool), Option<Encoded>>,
}

/// The assumption that has a candidate hold at the heads of its loop.
fn switch(candidate: usize) -> Term {
    Term::var(&format!("candidate.{candidate}"), Sort::Bool)
}

impl<'a> Bench<'a> {
    pub(super) fn new(
        program: &'a Program,
        loops: &'a [LoopInfo<'a>],
        sites: &'a Sites<'a>,
        session: &'a mut Session,
    ) -> Self {
        let work = if session.solver().profile() == Profile::Z3 { WORK_OF_Z3 } else { WORK_OF_OTHERS };
        session.set_limits(session.limits().with_time(TIME_OF_A_QUESTION).with_resources(work));
        Self {
            program,
            loops,
            sites,
            session,
            guessers: FxHashMap::default(),
            candidates: Vec::new(),
            supports: FxHashMap::default(),
            measures: vec![None; loops.len()],
            omits_quantifiers: false,
            clouded: FxHashSet::default(),
            encodings: FxHashMap::default(),
        }
    }

    pub(super) fn is_alive(&self, candidate: usize) -> bool {
        matches!(self.candidates[candidate].standing, Standing::Open | Standing::Settled)
    }

    pub(super) fn drop_at(&mut self, site: usize, candidate: usize) {
        let is_final = self.sites.all[site].heads.is_empty();
        self.candidates[candidate].standing = if is_final { Standing::Refuted } else { Standing::Dropped };
    }

    /// The candidates that a site may assume.
    pub(super) fn available(&self, site: usize) -> Vec<usize> {
        let loops = Vec::from_iter(self.sites.loops_before(site));
        (0..self.candidates.len())
            .filter(|&at| self.is_alive(at) && loops.contains(&self.candidates[at].looping))
            .collect()
    }

    pub(super) fn plain(&self, candidates: &[usize]) -> Vec<usize> {
        candidates.iter().copied().filter(|&at| self.candidates[at].is_plain).collect()
    }

    fn is_in_reach(&self, term: &Term) -> bool {
        !term.has_quantifier() || self.session.solver().supports(Theory::Quantifiers)
    }

    pub(super) fn encoded(&mut self, moment: usize, candidate: usize, is_required: bool) -> Option<Encoded> {
        let key = (moment, candidate, is_required);
        if !self.encodings.contains_key(&key) {
            let expr = &self.candidates[candidate].expr;
            let defined = if is_required { self.program.definedness(expr) } else { None };
            let encoded = self.sites.moments[moment]
                .encode(&defined.map_or(expr.clone(), |defined| defined.and(expr)))
                .ok();
            let usable =
                encoded.filter(|found| self.is_in_reach(&found.term) && self.is_in_reach(&found.background));
            self.encodings.insert(key, usable);
        }
        self.encodings[&key].clone()
    }

    /// What holds where a claim fails at a site. `None` if it cannot be put to this solver.
    pub(super) fn violation(&mut self, site: usize, claim: Claim) -> Option<Term> {
        let Encoded { term, background } = match (claim, &self.sites.all[site].duty) {
            (Claim::Candidate(candidate), &Duty::Invariant(moment, _)) => {
                self.encoded(moment, candidate, true)?
            }
            (Claim::Descent, &Duty::Invariant(moment, Some(start))) => {
                let end = &self.sites.moments[moment];
                let measure = self.measures[end.looping].as_ref()?;
                let before = end.encode_in(start, measure).ok()?.term;
                let after = end.encode(measure).ok()?.term;
                let falls = (before.draft().ge(0) & after.draft().lt(&before)).build().ok()?;
                Encoded { term: falls, background: Term::bool(true) }
            }
            _ => return Some(Term::bool(true)),
        };
        background.and(&term.not().ok()?).ok()
    }

    /// Does work with a site's facts on the stack, and these candidates ready to be assumed.
    pub(super) fn at_site<T>(
        &mut self,
        site: usize,
        ready: &[usize],
        work: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        self.session.push();
        let result = self.load(site, ready).and_then(|()| work(self));
        self.session.pop()?;
        result
    }

    fn load(&mut self, site: usize, ready: &[usize]) -> Step<()> {
        let sites = self.sites;
        for fact in sites.all[site].question.query.assertions() {
            if self.is_in_reach(fact) && !(self.omits_quantifiers && fact.has_quantifier()) {
                self.session.assert(fact)?;
            }
        }
        self.make_ready(site, ready)
    }

    pub(super) fn make_ready(&mut self, site: usize, ready: &[usize]) -> Step<()> {
        let sites = self.sites;
        for &head in &sites.all[site].heads {
            let moment = &sites.moments[head];
            for &candidate in ready {
                if self.candidates[candidate].looping == moment.looping
                    && let Some(Encoded { term, background }) = self.encoded(head, candidate, false)
                {
                    self.session.assert(
                        &switch(candidate).implies(&background.and(&moment.path.implies(&term)?)?)?,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Whether some ready candidates rule out a violation at the present site.
    pub(super) fn ask(&mut self, assumed: &[usize], violation: &Term) -> Step<Answer> {
        let assumptions = Vec::from_iter(assumed.iter().copied().map(switch).chain([violation.clone()]));
        Ok(match self.session.check_assuming(&assumptions) {
            Ok(Status::Sat) => Answer::Fails,
            Ok(Status::Unsat) => Answer::Proved(
                self.session
                    .core()?
                    .assumptions()
                    .iter()
                    .filter_map(|&at| assumed.get(at).copied())
                    .collect(),
            ),
            Ok(Status::Unknown(reason)) if reason.stop_reason().is_some() => return Err(Stop),
            Err(certes_smt_bridge::SolverError::Start { .. }) => return Err(Stop),
            Ok(Status::Unknown(_)) | Err(_) => Answer::Unknown,
        })
    }

    /// Tries to prove a claim from the plain candidates, and then from all, and notes its support.
    pub(super) fn establish(&mut self, site: usize, claim: Claim) -> Step<Answer> {
        let Some(violation) = self.violation(site, claim) else { return Ok(Answer::Unknown) };
        let all = self.available(site);
        let plain = self.plain(&all);
        let mut answer = self.at_site(site, &plain, |this| this.ask(&plain, &violation))?;
        if !matches!(answer, Answer::Proved(_)) && plain.len() < all.len() {
            answer = self.at_site(site, &all, |this| this.ask(&all, &violation))?;
        }
        if let Answer::Proved(support) = &answer {
            self.supports.insert((site, claim), support.clone());
        }
        Ok(answer)
    }
}
