//! Judges formulas on several recorded runs at once.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use certes_assurance::{Evidence, Scope};
use certes_base::Budget;
use certes_lasso::log::is_recording;
use certes_lasso::mtl::{Atom, Context, Formula, Truth};
use certes_lasso::read::{ReadError, TimedReading, Warning};
use certes_lasso::{Outcome, Reason, Record, StopReason, TraceError};
use certes_model_check::Verdict as Found;
use certes_report::{Claim, Run};
use certes_syntax::Diagnostic;

use super::census::{self, Counted};
use super::messages::{about_reading, about_warning};
use super::read::{names, takes_steps};
use super::runs::Held;
use crate::findings::{Failure, Findings};
use crate::options::Options;
use crate::requirement::Requirements;
use crate::subject::{Basis, Doubt, Judge, Weakened};

#[derive(Default)]
pub(crate) struct Logs {
    runs: Vec<Held>,
    /// Whether the next row could be any other source's, so that it means nothing.
    needs_tick: bool,
    is_keyed: bool,
    /// That of the latest formula to have one.
    census: Option<(Formula<Atom>, Option<Counted>)>,
    /// The atoms that some run has no signal for.
    missing: HashMap<Atom, Diagnostic>,
    /// Why the runs are not all there.
    stopped: Option<StopReason>,
    scope: Scope,
    files: Vec<String>,
    /// When the latest formula came to be judged, in each run where that is not the first row.
    late_starts: Vec<String>,
    budget: Budget,
}

pub(super) fn unjudged(error: TraceError) -> Failure {
    Failure::Formula(Diagnostic::error(error.to_string()))
}

impl Logs {
    pub(crate) fn read(
        paths: &[&Path],
        requirements: &Requirements,
        is_weakening: bool,
        Options { log: options, .. }: &Options,
        findings: &mut Findings,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        if paths.is_empty() {
            return Err(Diagnostic::error("give a log to judge"));
        }
        let request = options.request(requirements, is_weakening);
        let mut logs = Self {
            needs_tick: requirements.tick.is_none() && paths.iter().any(|path| is_recording(path)),
            is_keyed: !options.per.is_empty(),
            files: names(paths),
            budget: budget.clone(),
            ..Self::default()
        };
        let (mut rows, mut limits) = (0, Vec::new());
        for files in paths.chunks(if options.merge { paths.len() } else { 1 }) {
            let contents = match options.read(files, &request, budget) {
                Ok(contents) => contents,
                Err(ReadError::Stopped(reason)) => {
                    logs.stopped = Some(reason);
                    break;
                }
                Err(error) => {
                    return Err(about_reading(error, files, files.len() < paths.len(), requirements));
                }
            };
            logs.missing.extend(sort_warnings(
                contents.warnings,
                &names(files).join(" + "),
                requirements,
                findings,
            ));
            logs.runs.extend(contents.runs);
            rows += contents.rows;
            limits.extend(contents.limits);
        }
        let times =
            logs.timed().filter(|reading| reading.origin.has_unit()).map(|reading| reading.trace.times());
        let longest_pause = times.flat_map(|times| times.windows(2)).map(|pair| pair[1] - pair[0]).max();
        findings.note_limits(&limits.iter().fold(Scope::new(), Scope::not_claiming));
        logs.scope = limits.into_iter().fold(options.scope(&logs.files, longest_pause), Scope::not_claiming);
        findings.report.stats.rows = Some(rows);
        Ok(logs)
    }

    fn timed(&self) -> impl Iterator<Item = &TimedReading> {
        self.runs.iter().filter_map(Held::whole_in_time)
    }

    fn run(&self, index: Option<usize>) -> Result<Option<Arc<Run>>, Failure> {
        index.and_then(|index| self.runs.get(index)).map(Held::run).transpose().map_err(unjudged)
    }

    /// `None` if the budget has run out, which the verdict need not suffer from.
    fn census(&mut self, formula: &Formula<Atom>) -> Option<&Counted> {
        if self.census.as_ref().is_none_or(|(own, _)| own != formula) {
            let found = census::take(&self.runs, formula, &self.budget).ok().flatten();
            self.census = Some((formula.clone(), found.filter(|_| self.stopped.is_none())));
        }
        self.census.as_ref()?.1.as_ref()
    }

    /// Fails if a run lacks one of the formula's signals.
    fn turn_to(&mut self, formula: &Formula<Atom>) -> Result<(), Failure> {
        if let Some(why) = formula.atoms().find_map(|atom| self.missing.get(atom)) {
            return Err(Failure::Formula(why.clone()));
        }
        if self.needs_tick && takes_steps(formula) {
            let error = Diagnostic::error(
                "in a recording the next row is any source's, so `X` and `Y` need a --tick",
            );
            return Err(Failure::Formula(
                error.with_help("for a change write rise(p), and for a signal's last value prev(x)"),
            ));
        }
        let starts = self.timed().map(|run| (run.origin, run.trace.start(formula)));
        let late = starts.filter(|(_, start)| start.nanoseconds() > 0);
        self.late_starts = late.map(|(origin, start)| origin.plus(start.nanoseconds()).to_string()).collect();
        Ok(())
    }
}

impl Judge for Logs {
    fn weaken(&mut self, context: &Context<Atom>) -> Result<Weakened, Failure> {
        self.turn_to(context.formula())?;
        let (outcome, forcing) = match self.stopped {
            Some(reason) => (Outcome::Unknown { reached: context.interval(), reason: reason.into() }, None),
            None => certes_lasso::weaken_runs(&self.runs, context, &self.budget).map_err(unjudged)?,
        };
        let run = match (&outcome, forcing) {
            // To explain a run is to judge it again.
            (Outcome::Unknown { reason: Reason::Stopped(_), .. }, _) => None,
            (_, Some(_)) => self.run(forcing)?,
            (_, None) => self.check(context.formula())?.1,
        };
        Ok(Weakened { proved: None, outcome, rounds: Vec::new(), run, phases: Vec::new() })
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Result<(Found<()>, Option<Arc<Run>>), Failure> {
        self.turn_to(formula)?;
        let mut undecided = None;
        for index in 0..self.runs.len() {
            match self.runs[index].verdict(formula, &self.budget) {
                Ok(Truth::False) => {
                    let worst =
                        if self.is_keyed { self.census(formula).and_then(|(_, worst)| *worst) } else { None };
                    return Ok((Found::Refuted(Some(())), self.run(worst.or(Some(index)))?));
                }
                Ok(Truth::Unknown) => undecided = undecided.or(Some(index)),
                Ok(Truth::True) => {}
                Err(TraceError::Stopped(reason)) => return Ok((Found::Unknown(reason.into()), None)),
                Err(error) => return Err(unjudged(error)),
            }
        }
        Ok(match (self.stopped, undecided) {
            (Some(reason), _) => (Found::Unknown(reason.into()), None),
            (None, Some(_)) => (Found::Unknown(Reason::Unrecorded), self.run(undecided)?),
            (None, None) => (Found::Holds(None), self.run(Some(0))?),
        })
    }

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Result<Option<Doubt>, Failure> {
        match certes_lasso::silent_trigger(&self.runs, formula, &self.budget) {
            Ok(trigger) => Ok(trigger.map(silence)),
            Err(TraceError::Stopped(reason)) => {
                Ok(Some(Doubt::Open(format!("vacuity was not ruled out: {reason}"))))
            }
            Err(error) => Err(unjudged(error)),
        }
    }

    fn basis(&self) -> Basis {
        let before =
            |start| format!("what happens before {start}, when each of its signals first has a value");
        let not_covered = Vec::from_iter(self.late_starts.iter().map(before));
        let scope = not_covered.iter().fold(self.scope.clone(), Scope::not_claiming);
        Basis { not_covered, ..Basis::new(Evidence::tested(self.files.clone()), scope) }
    }

    fn annotate(&mut self, written: &Formula<Atom>, shown: &mut Claim) {
        shown.census = self.census(written).map(|(census, _)| census.clone());
    }
}

pub(super) fn silence(trigger: impl Display) -> Doubt {
    Doubt::Vacuous(format!("`{trigger}` never holds where it would matter"))
}

/// Reports the warnings, but for those about an atom that was left out, which it gives.
pub(super) fn sort_warnings(
    warnings: Vec<Warning>,
    run: &str,
    requirements: &Requirements,
    findings: &mut Findings,
) -> HashMap<Atom, Diagnostic> {
    let mut missing = HashMap::new();
    for warning in warnings {
        let diagnostic = about_warning(&warning, run, requirements);
        match warning {
            Warning::NoSignal { atom, .. } | Warning::Misspelt { atom, .. } => {
                drop(missing.insert(atom, diagnostic))
            }
            _ => findings.report.add_diagnostic(diagnostic),
        }
    }
    missing
}
