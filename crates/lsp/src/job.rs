//! Verification in the background.
//!
//! The engines answer for a whole file at once. So that a slow obligation does not hide the others, a quick
//! pass with a short limit comes first, and a full one follows only if that limit may have mattered.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use certes_base::{Budget, CancelToken};
use certes_smt_bridge::{Pool, QueryLimits, Solver};
use certes_syntax::{Diagnostic, Source};

use crate::check::{Standing, Verified};
use crate::languages::Language;
use crate::settings::Settings;

const QUICK: Duration = Duration::from_secs(1);
/// As much as the command's main thread has.
const STACK: usize = 8 << 20;

/// How hard one pass tries.
pub(crate) struct Effort<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) budget: &'a Budget,
    is_quick: bool,
}

impl Effort<'_> {
    pub(crate) fn solver(&self) -> Result<Solver, Diagnostic> {
        let line = self.settings.solver.trim();
        let found = if line.is_empty() { Solver::discover() } else { Solver::from_command_line(line) };
        found.map_err(|error| Diagnostic::error(error.to_string()))
    }

    pub(crate) fn time_each(&self) -> Duration {
        self.settings.query_timeout().min(if self.is_quick { QUICK } else { Duration::MAX })
    }

    pub(crate) fn pool(&self) -> Result<Pool, Diagnostic> {
        Ok(Pool::new(self.solver()?).with_limits(QueryLimits::new().with_time(self.time_each())))
    }

    /// The budget of a model checker, whose one search decides all properties.
    pub(crate) fn search(&self) -> Budget {
        self.within(QUICK)
    }

    /// The budget of a prover that asks several times about an obligation before it gives up.
    pub(crate) fn rounds(&self) -> Budget {
        self.within(3 * QUICK)
    }

    fn within(&self, quick: Duration) -> Budget {
        let budget = self.budget.clone();
        if self.is_quick { budget.with_time(quick.min(self.settings.timeout())) } else { budget }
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
        (language, source): (&'static Language, Source),
        (settings, limits): (Settings, &Budget),
        report: impl Fn(Verified, bool) + Send + 'static,
    ) -> io::Result<(Self, JoinHandle<()>)> {
        let cancel = CancelToken::new();
        let budget = limits.clone().with_cancel(cancel.clone()).with_time(settings.timeout());
        let work = move || {
            let pass = |is_quick| {
                let effort = Effort { settings: &settings, budget: &budget, is_quick };
                catch_unwind(AssertUnwindSafe(|| (language.verify)(&source, &effort)))
                    .unwrap_or_else(|_| {
                        Err(Diagnostic::error("the verifier failed, which is a fault of Certes"))
                    })
                    .unwrap_or_else(|error| Verified { diagnostics: vec![error], ..Verified::default() })
            };
            let started = Instant::now();
            let mut first = pass(true);
            // Even if all holds, the search for a contradiction among the assumptions may have been cut short.
            if started.elapsed() < QUICK || budget.check().is_err() {
                return report(first, true);
            }
            for check in first.checks.iter_mut().filter(|check| check.standing == Standing::Unknown) {
                (check.standing, check.reason) = (Standing::Open, String::new());
            }
            report(first, false);
            report(pass(false), true);
        };
        Ok((Self { number, cancel }, thread::Builder::new().stack_size(STACK).spawn(work)?))
    }
}
