//! Decides a controller's obligations.

mod advice;
mod attempt;
mod contracts;
mod doubles;
mod error_bound;
mod explore;
mod externals;
mod gains;
mod liveness;
mod marking;
mod replay;
mod report;
mod scans;
mod verdict;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use certes_base::parallel;

use self::attempt::Effort;
pub use self::report::{Advice, Finding, Report};
use self::scans::Scans;
pub use self::verdict::{Proof, Verdict};
use crate::circuit::{Style, Unrolled};
use crate::model::import::ONLY_BOUNDS;
use crate::{Budget, Controller, Kind, Premise, PremiseKind, Progress, Reason, Solver, StopReason};

/// How far [`Controller::prove_with`] looks.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    effort: Effort,
    time: Duration,
    on_doubles: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { effort: Effort::FULL, time: Duration::from_secs(10), on_doubles: false }
    }
}

impl Options {
    /// Searches 100 scans, gives each obligation 10 seconds, and takes `REAL` to mean ℝ unless code is generated.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many scans the search for a shortest run takes.
    pub fn with_depth(self, depth: usize) -> Self {
        Self { effort: Effort { depth, ..self.effort }, ..self }
    }

    /// Sets how long one obligation may take.
    pub fn with_time_each(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Adds, for each claim over ℝ, the obligation that it holds on doubles too. A controller that generates
    /// code, or assumes something of doubles, always gets those.
    pub fn with_doubles(self, on_doubles: bool) -> Self {
        Self { on_doubles, ..self }
    }
}

/// What the parts of one proof share.
#[derive(Clone, Copy)]
struct Job<'a> {
    controller: &'a Controller,
    options: &'a Options,
    solver: &'a Solver,
    budget: &'a Budget,
}

impl Controller {
    /// Decides every obligation for every scan, and looks for signs that the specification says too little.
    ///
    /// It takes a solver where other engines take a pool, because each proof is one long conversation.
    pub fn prove(&self, solver: &Solver, budget: &Budget) -> Report {
        self.prove_with(&Options::new(), solver, budget)
    }

    /// [`prove`](Self::prove) with other options.
    pub fn prove_with(&self, options: &Options, solver: &Solver, budget: &Budget) -> Report {
        let (controller, mut advice) = (self, Vec::new());
        let job = Job { controller, options, solver, budget };
        let mut scans = Scans::new(job, Style::Exact);
        let explored = explore::explore(controller, &scans.unrolled.circuit, Style::Exact, budget);
        let (structural, markings) = marking::prove(controller, budget);
        let mut findings = scans.prove(&explored, &markings);
        findings.extend(contracts::prove(job, Style::Exact));
        findings.extend(externals::refute(job, &scans.unrolled.circuit));
        findings.extend(structural);
        findings.extend(liveness::prove(job, &scans.unrolled));
        findings.extend(error_bound::prove(job, &scans.unrolled));
        let blocked = advice::add(&mut scans, &explored, &mut findings, &mut advice);
        if options.on_doubles || controller.runs_on_doubles() {
            findings.extend(doubles::prove(job, &findings, &markings));
        }
        if let Some(blocked) = blocked {
            blocked.mark(&mut findings);
        }
        if self.import.is_some() && self.externals().next().is_some() {
            withdraw_if_guessed(&mut findings, &scans.unrolled);
        }
        if withdraw_if_cut_short(&mut findings) {
            advice.clear();
        }
        for finding in &mut findings {
            finding.not_claimed.extend_from_slice(self.not_claimed());
        }
        Report { findings, advice, settings: self.settings() }
    }
}

/// A failing run may give an external function a result that the PLC's does not have.
fn withdraw_if_guessed(findings: &mut [Finding], scan: &Unrolled) {
    for finding in findings {
        let is_guessed =
            || scan.sites.get(&finding.obligation).is_none_or(|&wire| scan.depends_on_calls([wire]));
        if matches!(finding.verdict, Verdict::Refuted(_) | Verdict::Unproved(_)) && is_guessed() {
            finding.verdict = Verdict::Unknown(Reason::Inconclusive(ONLY_BOUNDS.to_owned()));
        }
    }
}

/// A scan in which a loop is cut short is not the program's, so neither a proof nor a run says anything of that.
fn withdraw_if_cut_short(findings: &mut [Finding]) -> bool {
    let is_open = |finding: &Finding| finding.obligation.kind == Kind::LoopBound && !finding.verdict.holds();
    if !findings.iter().any(is_open) {
        return false;
    }
    for finding in findings {
        let why = match (&finding.verdict, is_open(finding)) {
            (Verdict::Unknown(_), _) => continue,
            (Verdict::Refuted(_), true) => "it can take more, and those are not followed",
            (_, true) => "that was not proved, and further rounds are not followed",
            (_, false) => "a loop may take more rounds than are followed",
        };
        finding.verdict = Verdict::Unknown(Reason::Limit(why.to_owned()));
    }
    true
}

impl Job<'_> {
    /// The budget of one obligation.
    fn share(&self) -> Budget {
        let time = self.options.time;
        self.budget.clone().with_time(self.budget.remaining_time().map_or(time, |left| left.min(time)))
    }

    /// Tells the end of the caller's budget from that of one obligation's [share](Self::share).
    fn attribute(&self, reason: Reason) -> Reason {
        match (reason, self.budget.check()) {
            (Reason::Stopped(_) | Reason::Engine(_), Err(own)) => Reason::Stopped(own),
            (Reason::Stopped(StopReason::Time(share)), Ok(())) => Reason::Timeout(share),
            (reason, _) => reason,
        }
    }

    /// Works on as many items at once as the budget allows, and keeps their order.
    fn each<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let answered = AtomicU64::new(0);
        parallel::map(items, self.budget.jobs().get(), |item| {
            let result = work(item);
            let count = answered.fetch_add(1, Ordering::Relaxed) + 1;
            self.budget.report(Progress::new("questions answered", count).of(items.len() as u64));
            result
        })
    }
}
