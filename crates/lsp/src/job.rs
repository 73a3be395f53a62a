//! Verification in the background.
//!
//! The engines answer for a whole file at once. So that a slow obligation does not hide the others, a quick
//! pass with a short limit comes first, and a full one follows only if that limit may have mattered.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use certes_driver::report::Completion;
use certes_driver::{Budget, CancelToken, Diagnostic, Driver, Options, Source};

use crate::check::Standing;
use crate::pass::Pass;

/// What the quick pass gives a model's search, or one query of a prover.
const QUICK: Duration = Duration::from_secs(1);
/// A prover asks several times about an obligation before it gives up.
const QUICK_ROUNDS: u32 = 3;
/// An editor waits for the answer when it asks for fixes.
const INFERENCE: Duration = Duration::from_secs(15);
/// As much as the command's main thread has.
const STACK: usize = 8 << 20;

/// A text, and all that it takes to verify it.
#[derive(Clone)]
pub(crate) struct Task {
    pub(crate) driver: Arc<Driver>,
    pub(crate) source: Source,
    pub(crate) options: Options,
}

impl Task {
    fn pass(&self, budget: &Budget, is_quick: bool) -> Pass {
        let Self { driver, source, options } = self;
        let is_program = driver.language(Path::new(source.name()), options).is_ok_and(|own| own.is_program());
        let mut options = options.clone();
        let mut budget = budget.clone();
        if is_quick {
            options.solver.query_timeout = Some(options.solver.time_each().min(QUICK));
            let time = if is_program { QUICK * QUICK_ROUNDS } else { QUICK };
            let time = budget.remaining_time().map_or(time, |left| left.min(time));
            budget = budget.with_time(time);
        }
        let run = || {
            if is_program {
                driver.verify([source.clone()], &options, &budget)
            } else {
                driver.check(source.clone(), &options, &budget)
            }
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(report) => Pass::of(&report, source),
            Err(_) => Diagnostic::error("the verifier failed, which is a fault of Certes").into(),
        }
    }
}

/// A verification, which is cancelled when this is dropped.
pub(crate) struct Job {
    pub(crate) number: u64,
    cancel: CancelToken,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Job {
    /// `report` gets each pass, and whether it is the last.
    pub(crate) fn start(
        number: u64,
        task: Task,
        budget: Budget,
        report: impl Fn(Pass, bool) + Send + 'static,
    ) -> io::Result<(Self, JoinHandle<()>)> {
        Self::spawn(number, budget, move |budget| {
            let started = Instant::now();
            let mut first = task.pass(&budget, true);
            // Even if all holds, the search for a contradiction among the assumptions may have been cut short.
            if started.elapsed() < QUICK || budget.check().is_err() {
                return report(first, true);
            }
            for check in first.checks.iter_mut().filter(|check| check.standing == Standing::Unknown) {
                check.standing = Standing::Open;
                check.reason.clear();
            }
            report(first, false);
            report(task.pass(&budget, false), true);
        })
    }

    /// `report` gets what the text's loops lack.
    pub(crate) fn infer(
        number: u64,
        Task { driver, source, mut options }: Task,
        budget: Budget,
        report: impl FnOnce(Vec<Completion>) + Send + 'static,
    ) -> io::Result<(Self, JoinHandle<()>)> {
        options.proof.infer = true;
        let time = budget.remaining_time().map_or(INFERENCE, |left| left.min(INFERENCE));
        Self::spawn(number, budget.with_time(time), move |budget| {
            let found =
                catch_unwind(AssertUnwindSafe(|| driver.verify([source], &options, &budget).inferred));
            report(found.unwrap_or_default());
        })
    }

    fn spawn(
        number: u64,
        budget: Budget,
        work: impl FnOnce(Budget) + Send + 'static,
    ) -> io::Result<(Self, JoinHandle<()>)> {
        let cancel = CancelToken::new();
        let budget = budget.with_cancel(cancel.clone());
        Ok((Self { number, cancel }, thread::Builder::new().stack_size(STACK).spawn(move || work(budget))?))
    }
}
