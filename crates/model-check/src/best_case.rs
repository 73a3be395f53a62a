//! The strongest bound that some run meets.
//!
//! A run meets a formula if it refutes its negation, so any oracle serves. Each run is weakened on by itself, and
//! the bound is bisected between what one has met and what none does.

use std::hash::Hash;

use certes_base::Budget;
use certes_lasso::{Answer, Counterexample, Oracle, Outcome, Reason, Trace, WeakenError};
use certes_mtl_core::{Context, Direction, Interval, Side, Truth};

use crate::assuming::{check_framed, framed, why_open};

/// An oracle's first runs are often its best, so the bound next to theirs is tried before any other.
const RUNS_TAKEN_FOR_BEST: usize = 2;
/// Towards an infinite bound, the width is doubled so many times.
const MOST_DOUBLINGS: usize = 16;
const NO_STRONGEST: &str =
    "each finite bound is met by some run and the infinite one by none, so none is the strongest";

/// The strongest bound that some run meets, no stronger than the one written, with that run.
///
/// ```
/// use certes_model_check::mtl::{Context, Formula, Interval};
/// use certes_model_check::system::{Domain, Specification, System, Type};
/// use certes_model_check::{BestCase, Budget, Outcome};
///
/// let mut signals = System::new();
/// let airborne = Formula::atom(signals.state("airborne", Domain::All(Type::Bool))?);
/// let mut runs = Specification::new(signals, [(!airborne.clone()).always(Interval::new(0, 4)?)])?;
///
/// let context = Context::only_candidate(airborne.eventually(Interval::new(0, 2)?))?;
/// let best = BestCase::find(&mut runs, &context, &Budget::unlimited())?;
/// assert_eq!(*best.outcome(), Outcome::Weakened(Interval::new(0, 5)?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct BestCase<A, W> {
    outcome: Outcome,
    met: Option<(Interval, Counterexample<A, W>)>,
}

impl<A: Clone + Eq + Hash, W> BestCase<A, W> {
    /// Asks the oracle until the bound is known. It always ends.
    pub fn find<O: Oracle<A, Witness = W>>(
        oracle: &mut O,
        context: &Context<A>,
        budget: &Budget,
    ) -> Result<Self, WeakenError<O::Error>> {
        let mut search = Search { context, unmet: None, met: None, runs: 0, doublings: 0 };
        let mut tried = context.interval();
        let outcome = loop {
            let negated = (Side::Left, !context.fill(tried));
            let answer = match budget.check() {
                Ok(()) => {
                    check_framed(oracle, (context, tried), negated, budget).map_err(WeakenError::Oracle)?
                }
                Err(reason) => Answer::Unknown(reason.into()),
            };
            match answer {
                Answer::Holds => search.unmet = Some(tried),
                Answer::Refuted(run) => search.learn(tried, run)?,
                open => break search.unknown(why_open(open)),
            }
            if search.runs == 1
                && search.unmet.is_some_and(|unmet| unmet.upper().is_none())
                && let Some(negated) = framed(context, Side::Left, !context.formula().clone())
                && oracle.has_finite_bound(&negated, budget).map_err(WeakenError::Oracle)? == Some(false)
            {
                break search.unknown(Reason::GaveUp(NO_STRONGEST.into()));
            }
            match search.next() {
                Ok(interval) => tried = interval,
                Err(outcome) => break outcome,
            }
        };
        Ok(Self { outcome, met: search.met })
    }

    /// What was found. Here an interval "holds" if some run meets it, and is "refuted" if none does.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The strongest interval that a run was seen to meet. Where the outcome is unknown, the answer is no weaker.
    pub fn met(&self) -> Option<Interval> {
        self.met.as_ref().map(|&(interval, _)| interval)
    }

    /// That run.
    pub fn run(&self) -> Option<&Counterexample<A, W>> {
        self.met.as_ref().map(|(_, run)| run)
    }
}

struct Search<'a, A, W> {
    context: &'a Context<A>,
    /// The weakest interval that no run meets.
    unmet: Option<Interval>,
    met: Option<(Interval, Counterexample<A, W>)>,
    runs: usize,
    doublings: usize,
}

impl<A: Clone + Eq + Hash, W> Search<'_, A, W> {
    fn learn<E>(&mut self, tried: Interval, run: Counterexample<A, W>) -> Result<(), WeakenError<E>> {
        let direction = self.context.direction();
        let meets = |trace: &Trace<A>, interval| {
            trace.mark(&self.context.fill(interval)).map(|marking| marking.verdict() == Truth::True)
        };
        if !meets(run.trace(), tried)? {
            return Err(WeakenError::Spurious(tried));
        }
        let strongest = match run.trace().strongest_unrefuted(self.context) {
            Ok(Some(own)) if direction.weakens(own, tried) && meets(run.trace(), own)? => own,
            _ => tried,
        };
        if let Some(unmet) = self.unmet.filter(|&unmet| direction.weakens(strongest, unmet)) {
            return Err(WeakenError::Inconsistent(unmet));
        }
        self.met = Some((strongest, run));
        self.runs += 1;
        Ok(())
    }

    fn unknown(&self, reason: Reason) -> Outcome {
        let Some(unmet) = self.unmet else {
            return Outcome::Unknown { reached: self.context.interval(), reason };
        };
        let weaker = match self.context.direction() {
            Direction::Extend => unmet.extend(1),
            Direction::Contract => unmet.contract(1),
        };
        Outcome::Unknown { reached: weaker.unwrap_or(unmet), reason }
    }

    /// The interval to try, or else the outcome.
    fn next(&mut self) -> Result<Interval, Outcome> {
        let Some(unmet) = self.unmet else { return Err(Outcome::Holds) };
        let Some(&(met, _)) = self.met.as_ref() else {
            let weakest = self.context.weakest();
            return if unmet == weakest { Err(Outcome::Impossible) } else { Ok(weakest) };
        };
        match self.context.direction().next_stronger(met) {
            Some(stronger) if stronger == unmet => return Err(Outcome::Weakened(met)),
            Some(stronger) if self.runs <= RUNS_TAKEN_FOR_BEST => return Ok(stronger),
            _ => {}
        }
        let width = match (unmet.width(), met.width()) {
            (Some(unmet), Some(met)) => unmet.midpoint(met),
            (finite, other) => {
                let width = finite.or(other).unwrap_or(0);
                self.doublings += 1;
                if self.doublings > MOST_DOUBLINGS {
                    let why = format!("widths up to {width} were tried, and none was the best case");
                    return Err(self.unknown(Reason::GaveUp(why)));
                }
                2 * width + 1
            }
        };
        met.with_upper(Some(met.lower() + width))
            .map_err(|error| self.unknown(Reason::GaveUp(error.to_string())))
    }
}
