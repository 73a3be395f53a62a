//! What every engine does, and the judging that is the same for all of them.

use std::hash::Hash;

use certes_base::Budget;
use certes_lasso::{Answer, Counterexample};
use certes_mtl_core::{Context, Formula};

use crate::verdict::{Halt, or_stopped};
use crate::{CheckError, Ctl, Delay, Extremum, Property, Stats, Vacuity, Verdict};

/// The search for a run that illustrates a false CTL formula is optional, so it is kept this small
/// relative to the model.
const WITNESS_STATES_PER_STATE: u64 = 16;

pub(crate) type Attempt<T, G, A> = Result<T, Halt<<G as Engine<A>>::Run, <G as Engine<A>>::Error>>;
pub(crate) type Checked<T, G, A> = Result<T, CheckError<<G as Engine<A>>::Run, <G as Engine<A>>::Error>>;

pub(crate) trait Engine<A: Clone + Eq + Hash>: Sized {
    type Run;
    type Error;

    /// A verdict for each invariant and deadlock property. `temporal_next` says that CTL or MTL
    /// questions will follow.
    fn safety(
        &mut self,
        properties: &[&Property<A>],
        temporal_next: bool,
        budget: &Budget,
    ) -> Checked<Vec<Verdict<Self::Run>>, Self, A>;

    /// A replayed run that violates the formula: a fair one, or one that ends in a refused state. If `hole` is the
    /// index of a subformula, the run should need that one's bound as weak as can be.
    fn violation(
        &mut self,
        formula: &Formula<A>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Attempt<Option<Counterexample<A, Self::Run>>, Self, A>;

    /// As [`violation`](Self::violation), among the infinite runs alone. CTL and vacuity are about those.
    fn infinite_violation(
        &mut self,
        formula: &Formula<A>,
        budget: &Budget,
    ) -> Attempt<Option<Self::Run>, Self, A> {
        Ok(self.violation(formula, None, budget)?.map(|counterexample| counterexample.into_parts().1))
    }

    fn satisfies(&mut self, formula: &Ctl<A>, budget: &Budget) -> Attempt<bool, Self, A>;

    /// Whether some finite bound in an extending hole holds on all fair runs.
    fn finite_bound_exists(&mut self, context: &Context<A>, budget: &Budget) -> Attempt<bool, Self, A>;

    fn has_fair_run(&mut self, budget: &Budget) -> Attempt<bool, Self, A>;

    fn stats(&self) -> Stats;

    fn check_all(
        &mut self,
        properties: &[Property<A>],
        budget: &Budget,
    ) -> Checked<Vec<Verdict<Self::Run>>, Self, A> {
        let safety: Vec<_> = properties.iter().filter(|property| !property.is_temporal()).collect();
        let mut settled = self.safety(&safety, safety.len() < properties.len(), budget)?.into_iter();
        let mut verdicts = Vec::with_capacity(properties.len());
        for property in properties {
            let verdict = match property {
                Property::Mtl(formula) => self.judge_mtl(formula, budget),
                Property::Ctl(formula) => self.judge_ctl(formula, budget),
                _ => {
                    verdicts.extend(settled.next());
                    continue;
                }
            };
            verdicts.push(or_stopped(verdict, |reason| Verdict::Unknown(reason.into()))?);
        }
        Ok(verdicts)
    }

    fn delay(
        &mut self,
        extremum: Extremum,
        from: &Ctl<A>,
        to: &Ctl<A>,
        budget: &Budget,
    ) -> Checked<Delay, Self, A> {
        let found = crate::delay::bisect(extremum, (from, to), |formula| self.satisfies(formula, budget));
        or_stopped(found, |reason| Delay::Unknown(reason.into()))
    }

    fn has_finite_bound(&mut self, context: &Context<A>, budget: &Budget) -> Checked<Option<bool>, Self, A> {
        or_stopped(self.finite_bound_exists(context, budget).map(Some), |_| None)
    }

    fn judge_mtl(&mut self, formula: &Formula<A>, budget: &Budget) -> Attempt<Verdict<Self::Run>, Self, A> {
        Ok(match self.violation(formula, None, budget)? {
            Some(counterexample) => Verdict::Refuted(Some(counterexample.into_parts().1)),
            None => Verdict::Holds(self.mtl_vacuity(formula, budget)?),
        })
    }

    fn judge_ctl(&mut self, formula: &Ctl<A>, budget: &Budget) -> Attempt<Verdict<Self::Run>, Self, A> {
        if self.satisfies(formula, budget)? {
            let vacuity = self.vacuity(formula.silent_triggers(), budget, |engine, silent| {
                engine.satisfies(silent, budget)
            });
            return Ok(Verdict::Holds(vacuity?));
        }
        let states = u64::try_from(&self.stats().states).unwrap_or(u64::MAX);
        let modest = states.saturating_mul(WITNESS_STATES_PER_STATE).max(1 << 20);
        let modest = budget.clone().with_states(modest.min(budget.states().unwrap_or(u64::MAX)));
        Ok(Verdict::Refuted(or_stopped(
            self.infinite_violation(&formula.shown_by_one_run(), &modest),
            |_| None,
        )?))
    }

    fn mtl_vacuity(&mut self, formula: &Formula<A>, budget: &Budget) -> Checked<Option<Vacuity>, Self, A> {
        let silent_triggers = formula.silent_triggers().map(|(_, silent)| silent);
        self.vacuity(silent_triggers, budget, |engine, silent| Ok(!engine.is_violated(silent, budget)?))
    }

    /// As [`infinite_violation`](Self::infinite_violation), for an engine that can save building the run.
    fn is_violated(&mut self, formula: &Formula<A>, budget: &Budget) -> Attempt<bool, Self, A> {
        Ok(self.infinite_violation(formula, budget)?.is_some())
    }

    fn vacuity<F>(
        &mut self,
        silent_triggers: impl Iterator<Item = F>,
        budget: &Budget,
        holds: impl Fn(&mut Self, &F) -> Attempt<bool, Self, A>,
    ) -> Checked<Option<Vacuity>, Self, A> {
        match or_stopped(self.has_fair_run(budget).map(Ok), Err)? {
            Ok(true) => {}
            Ok(false) if self.stats().depth > 0 => return Ok(Some(Vacuity::NoFairRun)),
            Ok(false) => return Ok(Some(Vacuity::NoInitialState)),
            Err(reason) => return Ok(Some(Vacuity::RunsInDoubt(reason.into()))),
        }
        let search = || {
            for (index, silent) in silent_triggers.enumerate() {
                if holds(self, &silent)? {
                    return Ok(Some(Vacuity::TriggerNeverFires(index)));
                }
            }
            Ok(None)
        };
        or_stopped(search(), |reason| Some(Vacuity::NotRuledOut(reason.into())))
    }

    fn answer(
        &mut self,
        formula: &Formula<A>,
        hole: Option<usize>,
        budget: &Budget,
    ) -> Checked<Answer<A, Self::Run>, Self, A> {
        let found =
            self.violation(formula, hole, budget).map(|found| found.map_or(Answer::Holds, Answer::Refuted));
        or_stopped(found, |reason| Answer::Unknown(reason.into()))
    }
}
