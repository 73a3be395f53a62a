//! The order of the search: cheap guesses first, and dearer ones only for the obligations that are left.

use std::time::Duration;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::bench::{Answer, Bench, Candidate, Claim, Standing, Step};
use super::guess::Guesser;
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
    Rich,
    Cases,
    Horn,
}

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
        for (done, stage) in (0..).zip([Stage::Plain, Stage::Rich, Stage::Cases, Stage::Horn]) {
            budget.report(Progress::new("stages of inference", done).of(4));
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
            if self.candidates.len() > known {
                self.revive(&loops, stage);
                self.houdini()?;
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
            self.houdini()?;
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
                Answer::Fails if !self.sites.all[site].question.fenced => {}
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
            Stage::Rich => guesser.rich(),
            Stage::Cases | Stage::Horn => guesser.cases(),
        };
        self.add(looping, guesses);
    }

    /// A candidate that was not inductive may be so beside the new ones.
    fn revive(&mut self, loops: &[usize], stage: Stage) {
        let has_rich = self.candidates.iter().any(|each| !each.is_plain && each.standing == Standing::Open);
        for &looping in loops {
            let is_dropped = |each: &&mut Candidate| {
                each.looping == looping && each.is_plain && each.standing == Standing::Dropped
            };
            let mut promoted = Vec::new();
            for candidate in self.candidates.iter_mut().filter(is_dropped) {
                candidate.standing = Standing::Open;
                if has_rich && stage == Stage::Rich && promoted.len() < MAX_PROMOTED {
                    promoted.push(Candidate {
                        looping,
                        expr: candidate.expr.clone(),
                        is_plain: false,
                        standing: Standing::Open,
                    });
                }
            }
            self.candidates.extend(promoted);
        }
    }
}
