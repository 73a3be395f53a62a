//! Decides a controller's obligations.

mod advice;
mod attempt;
mod contracts;
mod doubles;
mod error_bound;
mod explore;
mod externals;
mod finding;
mod gains;
mod liveness;
mod marking;
mod replay;
mod scans;

use std::time::Duration;

use certes_base::Budget;
use certes_model_check::smt::Solver;

use self::attempt::Effort;
pub use self::finding::{Advice, Finding, Kind, Outcome, Premise, PremiseKind, Verification};
use self::scans::Scans;
use crate::Controller;
use crate::circuit::Style;

/// Proves a [`Controller`] for every scan. The [crate](crate)'s example uses one.
#[derive(Clone, Debug)]
pub struct Verifier<'a> {
    controller: &'a Controller,
    solver: Solver,
    effort: Effort,
    time: Duration,
    on_doubles: bool,
}

/// A verifier at work.
#[derive(Clone, Copy)]
struct Job<'a> {
    verifier: &'a Verifier<'a>,
    controller: &'a Controller,
    budget: &'a Budget,
}

impl<'a> Verifier<'a> {
    /// With the default settings.
    pub fn new(controller: &'a Controller, solver: Solver) -> Self {
        Self { controller, solver, effort: Effort::FULL, time: Duration::from_secs(10), on_doubles: false }
    }

    /// How many scans the search for a shortest trace takes. The default is 100.
    #[must_use]
    pub fn with_depth(self, depth: usize) -> Self {
        Self { effort: Effort { depth, ..self.effort }, ..self }
    }

    /// How long one obligation may take. The default is 10 seconds.
    #[must_use]
    pub fn with_time_each(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Adds, for each claim over ℝ, the obligation that it holds on doubles too.
    #[must_use]
    pub fn with_doubles(self) -> Self {
        Self { on_doubles: true, ..self }
    }

    /// Decides every obligation, and looks for signs that the specification says too little.
    pub fn verify(&self, budget: &Budget) -> Verification {
        let (controller, mut advice) = (self.controller, Vec::new());
        let job = Job { verifier: self, controller, budget };
        let mut scans = Scans::new(job, Style::Exact);
        let explored = explore::explore(controller, &scans.unrolled.circuit, budget);
        let (structural, markings) = marking::prove(controller, budget);
        let mut findings = scans.prove(Some(&explored), &markings);
        findings.extend(contracts::prove(job, Style::Exact));
        findings.extend(externals::refute(job, &scans.unrolled.circuit));
        findings.extend(structural);
        findings.extend(liveness::prove(job, &scans.unrolled));
        findings.extend(error_bound::prove(job, &scans.unrolled));
        advice::add(&mut scans, &explored, &mut findings, &mut advice);
        if self.on_doubles {
            findings.extend(doubles::prove(job, &findings, &markings));
        }
        Verification { findings, advice }
    }
}

impl Job<'_> {
    /// The budget of one obligation.
    fn share(&self) -> Budget {
        let time = self.verifier.time;
        self.budget.clone().with_time(self.budget.remaining_time().map_or(time, |left| left.min(time)))
    }

    /// Works on as many items at once as the budget allows, and keeps their order.
    fn each<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let (next, done) = (std::sync::atomic::AtomicUsize::new(0), std::sync::Mutex::new(Vec::new()));
        let worker = || {
            let positions =
                std::iter::repeat_with(|| next.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
            for position in positions.take_while(|&position| position < items.len()) {
                let result = work(&items[position]);
                done.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push((position, result));
            }
        };
        std::thread::scope(|scope| {
            (1..self.budget.jobs().get().min(items.len())).for_each(|_| drop(scope.spawn(worker)));
            worker();
        });
        let mut done = done.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        done.sort_by_key(|(position, _)| *position);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
