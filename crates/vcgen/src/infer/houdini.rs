//! The largest inductive subset of the candidates (Flanagan and Leino's Houdini).
//!
//! All are assumed, those that then fail somewhere are dropped, and so on until none fails. Plain candidates are asked
//! about together, since one model shows many to fail. A proof is repeated only if it used a candidate that is gone.

use certes_smt_bridge::{Sort, Term};

use super::bench::{Answer, Bench, Candidate, Claim, Standing, Step};
use super::guess::is_plain;
use super::sites::Duty;
use crate::{BigRational, Expr};

impl Bench<'_> {
    pub(super) fn add(&mut self, looping: usize, guesses: Vec<Expr>) {
        let candidate =
            |expr| Candidate { looping, is_plain: is_plain(&expr), expr, standing: Standing::Open };
        self.candidates.extend(guesses.into_iter().map(candidate));
    }

    /// Settles or drops every open candidate. If the time runs out, they are all dropped.
    pub(super) fn houdini(&mut self) -> Step<()> {
        // Plain ones never rest on the others, whose questions are slow, so they go first.
        let result = self.filter(true).and_then(|()| self.filter(false));
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.standing == Standing::Open) {
            candidate.standing = if result.is_ok() { Standing::Settled } else { Standing::Dropped };
        }
        result
    }

    fn filter(&mut self, plain: bool) -> Step<()> {
        let mut has_asked = true;
        while std::mem::take(&mut has_asked) {
            for (site, place) in self.sites.all.iter().enumerate() {
                let Duty::Invariant(moment, _) = place.duty else { continue };
                let due = self.due(site, moment, plain);
                has_asked |= !due.is_empty();
                match due[..] {
                    [] => {}
                    _ if plain => self.together(site, moment, due)?,
                    _ => {
                        let ready = self.available(site);
                        self.at_site(site, &ready, |this| this.one_by_one(site, &ready, &due))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The open candidates that have no proof at a site, or one from candidates that have since been dropped.
    fn due(&self, site: usize, moment: usize, plain: bool) -> Vec<usize> {
        let is_proved = |at| {
            self.supports
                .get(&(site, Claim::Candidate(at)))
                .is_some_and(|used| used.iter().all(|&each| self.is_alive(each)))
        };
        let is_due = |&at: &usize| {
            let candidate = &self.candidates[at];
            let is_here =
                candidate.looping == self.sites.moments[moment].looping && candidate.is_plain == plain;
            is_here && candidate.standing == Standing::Open && !is_proved(at)
        };
        (0..self.candidates.len()).filter(is_due).collect()
    }

    fn alive(&self, candidates: &[usize]) -> Vec<usize> {
        candidates.iter().copied().filter(|&at| self.is_alive(at)).collect()
    }

    fn one_by_one(&mut self, site: usize, ready: &[usize], due: &[usize]) -> Step<()> {
        for candidate in self.alive(due) {
            let claim = Claim::Candidate(candidate);
            let answer = match self.violation(site, claim) {
                Some(violation) => self.ask_apart(candidate, &self.alive(ready), &violation)?,
                None => Answer::Unknown,
            };
            match answer {
                Answer::Proved(support) => drop(self.supports.insert((site, claim), support)),
                Answer::Fails | Answer::Unknown => self.candidates[candidate].standing = Standing::Dropped,
            }
        }
        Ok(())
    }

    /// Asks in a scope of its own, since quantifiers and products burden a solver even where they are switched off.
    /// Most candidates need only the plain ones and themselves, and the others' quantifiers can lead the solver astray.
    fn ask_apart(&mut self, candidate: usize, assumed: &[usize], violation: &Term) -> Step<Answer> {
        let few = Vec::from_iter(
            assumed.iter().copied().filter(|&at| at == candidate || self.candidates[at].is_plain),
        );
        self.session.push();
        let mut answer = self.ask(assumed, violation);
        if matches!(answer, Ok(Answer::Unknown)) && few.len() < assumed.len() {
            answer = self.ask(&few, violation);
        }
        self.session.pop()?;
        answer
    }

    fn together(&mut self, site: usize, moment: usize, due: Vec<usize>) -> Step<()> {
        let ready = self.plain(&self.available(site));
        let looping = self.sites.moments[moment].looping;
        let states = self.at_site(site, &ready, |this| this.weed(site, moment, &ready, due))?;
        if let Some(guesser) = self.guessers.get_mut(&looping) {
            let weaker = guesser.widen_equalities(states);
            self.add(looping, weaker);
        }
        Ok(())
    }

    /// Drops the candidates that fail at the present site. It stops at a state that breaks a guessed equality, and gives
    /// the values of the loop's quantities there, since a weaker equality may save other candidates.
    fn weed(
        &mut self,
        site: usize,
        moment: usize,
        ready: &[usize],
        due: Vec<usize>,
    ) -> Step<Option<Vec<BigRational>>> {
        let fails = |candidate: usize| Term::var(&format!("fails.{candidate}"), Sort::Bool);
        for &candidate in &due {
            match self.violation(site, Claim::Candidate(candidate)) {
                Some(violation) => self.session.assert(&fails(candidate).equals(&violation)?)?,
                None => self.candidates[candidate].standing = Standing::Dropped,
            }
        }
        let here = &self.sites.moments[moment];
        let quantities =
            self.guessers.get(&here.looping).map(|guesser| guesser.quantities()).unwrap_or_default();
        let terms: Vec<_> =
            quantities.iter().map(|quantity| Ok(here.encode(quantity)?.term)).collect::<Step<_>>()?;
        self.session.declare(&terms)?;
        loop {
            let open = self.alive(&due);
            let failures = Vec::from_iter(open.iter().copied().map(fails));
            let failing = match self.ask(&self.alive(ready), &Term::any(failures.clone())?)? {
                Answer::Proved(support) => {
                    self.supports
                        .extend(open.into_iter().map(|at| ((site, Claim::Candidate(at)), support.clone())));
                    return Ok(None);
                }
                Answer::Fails => self.session.values(&failures).unwrap_or_default(),
                Answer::Unknown => Vec::new(),
            };
            let failing = Vec::from_iter(
                open.iter()
                    .zip(failing)
                    .filter(|(_, value)| value.as_bool() == Some(true))
                    .map(|(&at, _)| at),
            );
            if failing.is_empty() {
                return self.one_by_one(site, ready, &open).map(|()| None);
            }
            failing.iter().for_each(|&at| self.candidates[at].standing = Standing::Dropped);
            let is_equality =
                |&at: &usize| self.guessers[&here.looping].is_equality(&self.candidates[at].expr);
            if failing.iter().any(is_equality) {
                let values = self.session.values(&terms).unwrap_or_default();
                let numbers = quantities
                    .iter()
                    .zip(&values)
                    .map(|(quantity, value)| super::measures::number(quantity, value));
                return Ok(numbers.collect::<Option<Vec<_>>>().filter(|state| state.len() == terms.len()));
            }
        }
    }
}
