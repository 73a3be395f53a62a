//! Counterexample-guided interval weakening, after Andrew, Dennis, Fisher and Farrell.
//!
//! Each counterexample is weakened on by itself, which refutes every bound up to the one it needs.
//! Between such jumps the bound is doubled and then bisected, so the rounds are logarithmic in it.

use std::fmt;
use std::hash::Hash;

use certes_base::{Budget, Progress};
use certes_mtl_core::{Context, Interval};

use crate::{Answer, Counterexample, Oracle, Outcome, Reason, TraceError};

/// The loop that finds the strongest bound over all runs of a system. See [`Oracle`] for an example.
pub struct Weakener<'a, A> {
    context: &'a Context<A>,
    largest_bound: u64,
    listener: Box<dyn FnMut(&Round) + Send + Sync + 'a>,
}

/// One question to the oracle, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// The interval that was tried.
    pub interval: Interval,
    /// What the oracle said.
    pub result: RoundResult,
}

/// What the oracle said in a [`Round`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RoundResult {
    /// The interval holds.
    Holds,
    /// No counterexample lies within this depth.
    NoneWithin(u64),
    /// A counterexample, which needs this interval, or which none saves.
    Refuted(Option<Interval>),
    /// The oracle did not finish.
    Unknown,
}

/// The end of the loop, with its evidence.
#[derive(Clone, Debug)]
pub struct Weakening<A, W> {
    outcome: Outcome,
    counterexample: Option<Counterexample<A, W>>,
    rounds: Vec<Round>,
}

/// Why the loop has no outcome at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WeakenError<E> {
    /// The oracle failed.
    #[error(transparent)]
    Oracle(E),
    /// A counterexample cannot be judged.
    #[error("the oracle's counterexample cannot be replayed: {0}")]
    Trace(#[from] TraceError),
    /// A counterexample does not violate the formula that it was given for.
    #[error("the oracle's counterexample for {0} does not violate the formula")]
    Spurious(Interval),
    /// A counterexample violates an interval that the oracle said holds.
    #[error("the oracle said that {0} holds, and then gave a run that violates it")]
    Inconsistent(Interval),
}

/// An interval that the oracle did not refute, with the depth if its search was bounded.
#[derive(Clone, Copy)]
struct Passed {
    interval: Interval,
    depth: Option<u64>,
}

struct Search<A, W> {
    /// The strongest interval that no counterexample refutes.
    candidate: Interval,
    counterexample: Option<Counterexample<A, W>>,
    passed: Option<Passed>,
    /// The oracle's answer, once it has been asked.
    has_finite_bound: Option<Option<bool>>,
    rounds: Vec<Round>,
}

enum Step {
    Try(Interval),
    Finish(Outcome),
}

impl<'a, A: Clone + Eq + Hash> Weakener<'a, A> {
    /// A loop for the context's hole.
    pub fn new(context: &'a Context<A>) -> Self {
        Self { context, largest_bound: 1 << 16, listener: Box::new(|_| {}) }
    }

    /// How far above the lower bound to look when the oracle cannot tell whether a finite bound
    /// exists. The default is 65,536.
    #[must_use]
    pub fn with_largest_bound(self, largest_bound: u64) -> Self {
        Self { largest_bound, ..self }
    }

    /// Calls `listener` after each round.
    #[must_use]
    pub fn with_listener(self, listener: impl FnMut(&Round) + Send + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Runs the loop. It always ends.
    pub fn run<O: Oracle<A>>(
        mut self,
        oracle: &mut O,
        budget: &Budget,
    ) -> Result<Weakening<A, O::Witness>, WeakenError<O::Error>> {
        let candidate = self.context.interval();
        let mut search =
            Search { candidate, counterexample: None, passed: None, has_finite_bound: None, rounds: vec![] };
        let mut outcome = loop {
            let interval = match self.next_step(&mut search, oracle, budget).map_err(WeakenError::Oracle)? {
                Step::Finish(outcome) => break outcome,
                Step::Try(interval) => interval,
            };
            let answer = match budget.check() {
                Ok(()) => oracle.check_hole(self.context, interval, budget).map_err(WeakenError::Oracle)?,
                Err(reason) => Answer::Unknown(reason.into()),
            };
            let (result, outcome) = self.learn(&mut search, interval, answer)?;
            let round = Round { interval, result };
            (self.listener)(&round);
            search.rounds.push(round);
            budget.report(Progress::new("rounds of weakening", search.rounds.len() as u64));
            if let Some(outcome) = outcome {
                break outcome;
            }
        };
        // A run that the search stopped following may need far more, so its end proves no bound.
        if let (&Outcome::Weakened(reached), Some(forcing)) = (&outcome, &search.counterexample)
            && forcing.is_cut_short
            && forcing.trace().needs_only_by_ending(self.context, reached)?
        {
            outcome = Outcome::Unknown { reached, reason: Reason::Constraint };
        }
        Ok(Weakening { outcome, counterexample: search.counterexample, rounds: search.rounds })
    }

    fn next_step<O: Oracle<A>>(
        &self,
        search: &mut Search<A, O::Witness>,
        oracle: &mut O,
        budget: &Budget,
    ) -> Result<Step, O::Error> {
        let candidate = search.candidate;
        let unknown = |reason| Step::Finish(Outcome::Unknown { reached: candidate, reason });
        let Some(passed) = search.passed else {
            // The first counterexample is often the worst, so its bound is tried before the weakest.
            let early = search.rounds.len() < 2;
            return Ok(Step::Try(if early { candidate } else { self.context.weakest() }));
        };
        if passed.interval == candidate {
            return Ok(match passed.depth {
                Some(depth) => unknown(Reason::Bounded(depth)),
                None => Step::Finish(Outcome::holding(self.context.interval(), candidate)),
            });
        }
        let width = candidate.width().unwrap_or(0);
        // The answer lies between the candidate and what passed. That is the wider one if the hole extends.
        let halfway = match passed.interval.width() {
            Some(passed) if passed > width => width + (passed - width) / 2,
            Some(passed) => width - (width - passed) / 2,
            None => return self.step_towards_infinity(search, passed, oracle, budget),
        };
        Ok(Step::Try(with_width(candidate, halfway)))
    }

    /// Only `[a,inf]` has passed, so there is nothing to bisect yet, and the width is doubled.
    fn step_towards_infinity<O: Oracle<A>>(
        &self,
        search: &mut Search<A, O::Witness>,
        passed: Passed,
        oracle: &mut O,
        budget: &Budget,
    ) -> Result<Step, O::Error> {
        let has_finite_bound = match search.has_finite_bound {
            Some(known) => known,
            None => *search.has_finite_bound.insert(oracle.has_finite_bound(self.context, budget)?),
        };
        let candidate = search.candidate;
        let widest_possible = Interval::MAX_BOUND - candidate.lower();
        let widest = match (has_finite_bound, passed.depth) {
            (Some(false), None) => return Ok(Step::Finish(Outcome::Unbounded(passed.interval))),
            (Some(false), Some(depth)) => {
                let reason = Reason::Bounded(depth);
                return Ok(Step::Finish(Outcome::Unknown { reached: passed.interval, reason }));
            }
            (Some(true), _) => widest_possible,
            // With no promise of a bound, the doubling might never end.
            (None, _) => widest_possible.min(self.largest_bound),
        };
        let width = candidate.width().unwrap_or(0);
        if width > widest {
            let reason = Reason::LargestBound(candidate.lower() + width - 1);
            return Ok(Step::Finish(Outcome::Unknown { reached: candidate, reason }));
        }
        Ok(Step::Try(with_width(candidate, (2 * width).min(widest))))
    }

    fn learn<W, E>(
        &self,
        search: &mut Search<A, W>,
        interval: Interval,
        answer: Answer<A, W>,
    ) -> Result<(RoundResult, Option<Outcome>), WeakenError<E>> {
        let (depth, result) = match answer {
            Answer::Holds => (None, RoundResult::Holds),
            Answer::NoneWithin(depth) => (Some(depth), RoundResult::NoneWithin(depth)),
            Answer::Unknown(reason) => {
                return Ok((
                    RoundResult::Unknown,
                    Some(Outcome::Unknown { reached: search.candidate, reason }),
                ));
            }
            Answer::Refuted(counterexample) => {
                let needed = counterexample.trace().strongest_unrefuted(self.context)?;
                let refutes =
                    |tried| needed.is_none_or(|needed| !self.context.direction().weakens(needed, tried));
                if !refutes(interval) {
                    return Err(WeakenError::Spurious(interval));
                }
                // A bounded search may have passed what a longer run now refutes. A complete one may not.
                let overturned = search.passed.take_if(|passed| refutes(passed.interval));
                if let Some(Passed { interval, depth: None }) = overturned {
                    return Err(WeakenError::Inconsistent(interval));
                }
                search.candidate = needed.unwrap_or(search.candidate);
                search.counterexample = Some(counterexample);
                return Ok((RoundResult::Refuted(needed), needed.is_none().then_some(Outcome::Impossible)));
            }
        };
        search.passed = Some(Passed { interval, depth });
        Ok((result, None))
    }
}

fn with_width(interval: Interval, width: u64) -> Interval {
    interval.with_upper(Some(interval.lower() + width)).unwrap_or(interval)
}

impl<A, W> Weakening<A, W> {
    /// What was found.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The run that needs the weakest bound of all those seen. For [`Outcome::Weakened`] it refutes
    /// the next stronger bound, and for [`Outcome::Impossible`] no interval saves it.
    pub fn counterexample(&self) -> Option<&Counterexample<A, W>> {
        self.counterexample.as_ref()
    }

    /// The strongest interval that the oracle said holds. Where the outcome is unknown, the answer is no weaker.
    pub fn proved(&self) -> Option<Interval> {
        self.rounds.iter().rfind(|round| round.result == RoundResult::Holds).map(|round| round.interval)
    }

    /// Every round, in order.
    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }
}

impl<A: fmt::Debug> fmt::Debug for Weakener<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Weakener").field("context", self.context).finish_non_exhaustive()
    }
}

impl fmt::Display for Round {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.interval)?;
        match self.result {
            RoundResult::Holds => write!(f, "holds"),
            RoundResult::NoneWithin(depth) => write!(f, "has no counterexample within {depth} steps"),
            RoundResult::Refuted(Some(needed)) => write!(f, "fails on a run that needs {needed}"),
            RoundResult::Refuted(None) => write!(f, "fails on a run that no bound saves"),
            RoundResult::Unknown => write!(f, "was not decided"),
        }
    }
}
