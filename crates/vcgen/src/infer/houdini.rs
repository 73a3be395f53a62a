//! The largest inductive subset of the candidates (Flanagan and Leino's Houdini).
//!
//! All are assumed, those that then fail somewhere are dropped, and so on until none fails. Plain candidates are asked
//! about together, since one model shows many to fail. A proof is repeated only if it used a candidate that is gone.

use certes_smt_bridge::{Sort, Term};

use super::bench::{Answer, Bench, Candidate, Claim, Standing, Step};
use super::guess::is_plain;
use super::measures::number;
use super::sites::Duty;
use crate::{BigRational, Expr};

/// Where a solver cannot tell about all plain candidates at once, it may give up on so many single ones.
const MAX_UNKNOWN: usize = 3;

/// Which candidates are filtered, and what each may assume besides the settled and the plain ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    Plain,
    /// The others, each with itself. One wild quantifier or product can keep a solver from proving anything.
    Alone,
    /// The others, with all.
    Together,
}

/// How a batch of plain candidates fared at a site.
enum Weeded {
    Done,
    /// An equality failed where the loop's quantities have these values.
    Widen(Option<Vec<BigRational>>),
    Stuck,
}

impl Bench<'_> {
    pub(super) fn add(&mut self, looping: usize, guesses: Vec<Expr>) {
        let candidate =
            |expr| Candidate { looping, is_plain: is_plain(&expr), expr, standing: Standing::Open };
        self.candidates.extend(guesses.into_iter().map(candidate));
    }

    /// Settles or drops every open candidate. If the time runs out, they are all dropped.
    pub(super) fn houdini(&mut self, rich: Pass) -> Step<()> {
        // Plain ones never rest on the others, whose questions are slow.
        for pass in [Pass::Plain, rich] {
            let result = self.filter(pass);
            for candidate in
                self.candidates.iter_mut().filter(|candidate| candidate.standing == Standing::Open)
            {
                if result.is_err() {
                    candidate.standing = Standing::Dropped;
                } else if candidate.is_plain == (pass == Pass::Plain) {
                    candidate.standing = Standing::Settled;
                }
            }
            result?;
        }
        Ok(())
    }

    fn filter(&mut self, pass: Pass) -> Step<()> {
        let mut has_asked = true;
        while std::mem::take(&mut has_asked) {
            for (site, place) in self.sites.all.iter().enumerate() {
                let Duty::Invariant(moment, _) = place.duty else { continue };
                let due = self.due(site, moment, pass);
                if due.is_empty() {
                    continue;
                }
                has_asked = true;
                let mut ready = self.available(site);
                match pass {
                    Pass::Plain => self.in_a_batch(site, moment, &due)?,
                    Pass::Alone | Pass::Together => {
                        ready.retain(|&at| {
                            pass == Pass::Together || self.candidates[at].standing == Standing::Settled
                        });
                        self.at_site(site, &ready, |this| this.one_by_one(site, &ready, &due, usize::MAX))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The open candidates that have no proof at a site, or one from candidates that have since been dropped.
    fn due(&self, site: usize, moment: usize, pass: Pass) -> Vec<usize> {
        let is_proved = |at| {
            self.supports
                .get(&(site, Claim::Candidate(at)))
                .is_some_and(|used| used.iter().all(|&each| self.is_alive(each)))
        };
        let is_due = |&at: &usize| {
            let candidate = &self.candidates[at];
            let is_here = candidate.looping == self.sites.moments[moment].looping;
            is_here
                && candidate.is_plain == (pass == Pass::Plain)
                && candidate.standing == Standing::Open
                && !is_proved(at)
        };
        (0..self.candidates.len()).filter(is_due).collect()
    }

    fn alive(&self, candidates: &[usize]) -> Vec<usize> {
        candidates.iter().copied().filter(|&at| self.is_alive(at)).collect()
    }

    /// Once the solver has given up `patience` times, the rest are dropped unasked.
    fn one_by_one(&mut self, site: usize, ready: &[usize], due: &[usize], mut patience: usize) -> Step<()> {
        for candidate in self.alive(due) {
            let answer = if patience > 0 {
                self.ask_about(site, candidate, self.alive(ready))?
            } else {
                Answer::Fails
            };
            patience -= usize::from(matches!(answer, Answer::Unknown));
            match answer {
                Answer::Proved(support) => {
                    drop(self.supports.insert((site, Claim::Candidate(candidate)), support))
                }
                Answer::Fails | Answer::Unknown => self.drop_at(site, candidate),
            }
        }
        Ok(())
    }

    /// Asks in a scope of its own, since quantifiers and products burden a solver even where they are switched off.
    fn ask_about(&mut self, site: usize, candidate: usize, mut assumed: Vec<usize>) -> Step<Answer> {
        let Some(violation) = self.violation(site, Claim::Candidate(candidate)) else {
            return Ok(Answer::Unknown);
        };
        let is_missing = !assumed.contains(&candidate) && self.available(site).contains(&candidate);
        let itself = Vec::from_iter(is_missing.then_some(candidate));
        assumed.extend(&itself);
        self.session.push();
        let answer = self.make_ready(site, &itself).and_then(|()| self.ask(&assumed, &violation));
        self.session.pop()?;
        answer
    }

    fn in_a_batch(&mut self, site: usize, moment: usize, due: &[usize]) -> Step<()> {
        let ready = self.plain(&self.available(site));
        self.omits_quantifiers = self.clouded.contains(&site);
        let weeded = self.at_site(site, &ready, |this| this.weed(site, moment, &ready, due));
        self.omits_quantifiers = false;
        let weeded = weeded?;
        let has_quantifier = || self.sites.all[site].question.query.assertions().any(Term::has_quantifier);
        if matches!(weeded, Weeded::Stuck) && has_quantifier() && self.clouded.insert(site) {
            return Ok(());
        }
        let looping = self.sites.moments[moment].looping;
        match (weeded, self.guessers.get_mut(&looping)) {
            (Weeded::Widen(Some(state)), Some(guesser)) => {
                let weaker = guesser.widen_equalities(state);
                self.add(looping, weaker);
            }
            (Weeded::Stuck, _) => {
                self.at_site(site, &ready, |this| this.one_by_one(site, &ready, due, MAX_UNKNOWN))?
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops the candidates that fail at the present site. It stops at a state that breaks a guessed equality, since a
    /// weaker equality may save other candidates.
    fn weed(&mut self, site: usize, moment: usize, ready: &[usize], due: &[usize]) -> Step<Weeded> {
        let fails = |candidate: usize| Term::var(&format!("fails.{candidate}"), Sort::Bool);
        for candidate in self.alive(due) {
            match self.violation(site, Claim::Candidate(candidate)) {
                Some(violation) => self.session.assert(&fails(candidate).equals(&violation)?)?,
                None => self.drop_at(site, candidate),
            }
        }
        let here = &self.sites.moments[moment];
        let quantities =
            self.guessers.get(&here.looping).map(|guesser| guesser.quantities()).unwrap_or_default();
        let terms: Vec<_> =
            quantities.iter().map(|quantity| Ok(here.encode(quantity)?.term)).collect::<Step<_>>()?;
        self.session.declare(&terms)?;
        loop {
            let open = self.alive(due);
            let failures = Vec::from_iter(open.iter().copied().map(fails));
            let truths = match self.ask(&self.alive(ready), &Term::any(failures.clone())?)? {
                Answer::Proved(support) => {
                    self.supports
                        .extend(open.into_iter().map(|at| ((site, Claim::Candidate(at)), support.clone())));
                    return Ok(Weeded::Done);
                }
                Answer::Fails => self.session.values(&failures).unwrap_or_default(),
                Answer::Unknown => return Ok(Weeded::Stuck),
            };
            let failing = Vec::from_iter(
                open.iter().zip(truths).filter(|(_, truth)| truth.as_bool() == Some(true)).map(|(&at, _)| at),
            );
            if failing.is_empty() {
                return Ok(Weeded::Stuck);
            }
            failing.iter().for_each(|&candidate| self.drop_at(site, candidate));
            let guesser = self.guessers.get(&here.looping);
            if guesser.is_some_and(|guesser| {
                failing.iter().any(|&at| guesser.is_equality(&self.candidates[at].expr))
            }) {
                let values = self.session.values(&terms).ok();
                let state = values.and_then(|values| {
                    quantities.iter().zip(&values).map(|(each, value)| number(each, value)).collect()
                });
                return Ok(Weeded::Widen(state));
            }
        }
    }
}
