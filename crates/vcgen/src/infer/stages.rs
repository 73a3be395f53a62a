//! The order of the search: cheap guesses first, and dearer ones only for the obligations that are left.

use std::time::Duration;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::bench::{Answer, Bench, Candidate, Claim, Standing, Step};
use super::guess::{Guesser, is_plain};
use super::houdini::Pass;
use super::sites::Duty;
use super::{Found, InferOptions};
use crate::interpret::trials::{Effort, Trials};
use crate::program::{Item, address};
use crate::{Budget, Progress};

/// How many plain candidates that failed get another try beside the richer ones.
const MAX_PROMOTED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Plain,
    Linear,
    Cases,
    /// Guesses with quantifiers, calls or products, each on its own.
    Rich,
    /// Those of them that failed, all at once.
    RichTogether,
    Horn,
}

/// The orders for a text that is all linear, whose invariants mostly are too, and for any other.
const LINEAR_FIRST: [Stage; 6] =
    [Stage::Plain, Stage::Linear, Stage::Cases, Stage::Rich, Stage::RichTogether, Stage::Horn];
const RICH_FIRST: [Stage; 6] =
    [Stage::Plain, Stage::Linear, Stage::Rich, Stage::RichTogether, Stage::Cases, Stage::Horn];

#[derive(Default)]
struct Search {
    /// The sites of the obligations that neither follow from the settled candidates nor are known to fail.
    open: Vec<usize>,
    /// Those on which the solver gave up, or that need functions unfolded further.
    undecided: FxHashSet<usize>,
    trials: Trials,
    sampled: FxHashSet<Item>,
}

impl Bench<'_> {
    pub(super) fn search(mut self, options: &InferOptions, budget: &Budget) -> Found {
        let is_goal = |&site: &usize| {
            matches!(self.sites.all[site].duty, Duty::Goal(_)) && !self.sites.all[site].heads.is_empty()
        };
        let mut search =
            Search { open: (0..self.sites.all.len()).filter(is_goal).collect(), ..Search::default() };

        // Whatever is settled when the time runs out is still of use, and a quarter of it is kept for choosing among that.
        let early = budget.clone().with_time(budget.remaining_time().unwrap_or(Duration::MAX) / 4 * 3);
        self.session.set_budget(&early);
        let _ = self.find_invariants(&mut search, options, &early);
        if options.measures {
            let _ = self.find_measures(&mut search, &early);
        }
        self.session.set_budget(budget);
        search.open.retain(|site| search.undecided.contains(site));
        let clauses = self.needed(&search.open).into_iter().zip(self.measures).collect();
        Found { clauses, failing_runs: search.trials.failures.into_iter().map(|(run, _)| run).collect() }
    }

    fn find_invariants(&mut self, search: &mut Search, options: &InferOptions, budget: &Budget) -> Step<()> {
        self.try_goals(search)?;
        let is_linear = self
            .loops_behind(&search.open)
            .iter()
            .all(|&at| self.loops[at].procedure.expressions().all(is_plain));
        let stages = if is_linear { LINEAR_FIRST } else { RICH_FIRST };
        for (done, stage) in (0..).zip(stages) {
            budget.report(Progress::new("stages of inference", done).of(stages.len() as u64));
            if stage == Stage::Horn {
                let owners: IndexSet<_> =
                    self.loops_behind(&search.open).into_iter().map(|at| self.loops[at].owner).collect();
                owners
                    .into_iter()
                    .for_each(|owner| search.trials.run(self.program, owner, Effort::TESTING, budget));
            } else {
                self.loops_behind(&search.open)
                    .into_iter()
                    .for_each(|looping| self.prepare(looping, search, budget));
            }
            search.open.retain(|&site| match self.sites.all[site].duty {
                Duty::Goal(goal) => {
                    search.trials.failures.iter().all(|(_, failure)| failure.site != goal.site)
                }
                Duty::Invariant(..) => false,
            });
            let loops = self.loops_behind(&search.open);
            let settled = self.settled();
            let known = self.candidates.len();
            match stage {
                _ if loops.is_empty() => break,
                Stage::Horn if options.horn => self.ask_for_horn_solutions(&search.open, &loops, budget),
                Stage::Horn => {}
                _ => loops.iter().for_each(|&looping| self.guess(looping, stage)),
            }
            if stage == Stage::RichTogether {
                self.revive_rich(&loops);
                self.houdini(Pass::Together)?;
            } else if self.candidates.len() > known {
                self.revive_plain(&loops, known);
                self.houdini(Pass::Alone)?;
            }
            if self.settled() > settled {
                self.try_goals(search)?;
            }
        }
        Ok(())
    }

    fn find_measures(&mut self, search: &mut Search, budget: &Budget) -> Step<()> {
        for looping in (0..self.loops.len()).filter(|&at| self.loops[at].looping.measure.is_empty()) {
            if self.guess_measure(looping)? {
                continue;
            }
            // The measure may need invariants that no obligation did.
            let arrivals = Vec::from_iter(self.sites.arrivals(looping).map(|(site, _)| site));
            let known = self.candidates.len();
            for earlier in self.loops_behind(&arrivals) {
                self.prepare(earlier, search, budget);
                self.guess(earlier, Stage::Plain);
            }
            self.houdini(Pass::Alone)?;
            if self.candidates.len() == known || !self.guess_measure(looping)? {
                self.synthesise_measure(looping)?;
            }
        }
        Ok(())
    }

    fn settled(&self) -> usize {
        self.candidates.iter().filter(|candidate| candidate.standing == Standing::Settled).count()
    }

    /// The loops whose invariants these sites assume, or the proofs of those invariants do.
    fn loops_behind(&self, sites: &[usize]) -> Vec<usize> {
        let mut loops: IndexSet<_> = sites.iter().flat_map(|&site| self.sites.loops_before(site)).collect();
        let mut done = 0;
        while let Some(&looping) = loops.get_index(done) {
            loops.extend(self.sites.arrivals(looping).flat_map(|(site, _)| self.sites.loops_before(site)));
            done += 1;
        }
        loops.sorted_unstable_by(Ord::cmp).collect()
    }

    fn try_goals(&mut self, search: &mut Search) -> Step<()> {
        for site in search.open.clone() {
            search.undecided.remove(&site);
            match self.establish(site, Claim::Goal)? {
                Answer::Proved(_) => search.open.retain(|&other| other != site),
                Answer::Fails if !self.sites.all[site].question.fenced || !self.has_rich(site) => {}
                Answer::Fails | Answer::Unknown => drop(search.undecided.insert(site)),
            }
        }
        Ok(())
    }

    /// Gives a loop its guesser, with states from runs of its procedure.
    fn prepare(&mut self, looping: usize, search: &mut Search, budget: &Budget) {
        let info = &self.loops[looping];
        if search.sampled.insert(info.owner) {
            search.trials.run(self.program, info.owner, Effort::SAMPLING, budget);
        }
        let samples = || search.trials.samples.get(&address(info.statement)).cloned().unwrap_or_default();
        self.guessers.entry(looping).or_insert_with(|| Guesser::new(self.program, info, samples(), budget));
    }

    fn guess(&mut self, looping: usize, stage: Stage) {
        let Some(guesser) = self.guessers.get_mut(&looping) else { return };
        let guesses = match stage {
            Stage::Plain => guesser.plain(),
            Stage::Linear => guesser.linear(),
            Stage::Cases => guesser.cases(),
            Stage::Rich => guesser.rich(),
            Stage::RichTogether | Stage::Horn => Vec::new(),
        };
        self.add(looping, guesses);
    }

    fn has_rich(&self, site: usize) -> bool {
        self.available(site).iter().any(|&at| !self.candidates[at].is_plain)
    }

    fn dropped(&self, looping: usize, plain: bool) -> Vec<usize> {
        let is_dropped = |each: &Candidate| {
            each.looping == looping && each.is_plain == plain && each.standing == Standing::Dropped
        };
        (0..self.candidates.len()).filter(|&at| is_dropped(&self.candidates[at])).collect()
    }

    /// A plain candidate that was not inductive may be so beside those after the first `known`.
    fn revive_plain(&mut self, loops: &[usize], known: usize) {
        if self.candidates[known..].iter().any(|candidate| candidate.is_plain) {
            for at in loops.iter().flat_map(|&looping| self.dropped(looping, true)).collect::<Vec<_>>() {
                self.candidates[at].standing = Standing::Open;
            }
        }
    }

    /// The best plain ones that failed go with them, as if they were not plain, since they may need them.
    fn revive_rich(&mut self, loops: &[usize]) {
        if self
            .candidates
            .iter()
            .all(|candidate| candidate.is_plain || candidate.standing == Standing::Refuted)
        {
            return;
        }
        for &looping in loops {
            self.dropped(looping, false)
                .into_iter()
                .for_each(|at| self.candidates[at].standing = Standing::Open);
            for at in self.dropped(looping, true).into_iter().take(MAX_PROMOTED) {
                let expr = self.candidates[at].expr.clone();
                self.candidates.push(Candidate { looping, expr, is_plain: false, standing: Standing::Open });
            }
        }
    }
}
