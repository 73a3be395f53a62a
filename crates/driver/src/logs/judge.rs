//! Judges formulas on several recorded runs at once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use certes_assurance::{Evidence, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula, Truth};
use certes_lasso::read::{ReadError, TimedReading, Warning};
use certes_lasso::{Outcome, Reason, Record, StopReason, TraceError};
use certes_model_check::Verdict as Found;
use certes_report::Run;
use certes_syntax::Diagnostic;

use super::messages::{about_reading, about_warning};
use super::read::names;
use crate::findings::{Failure, Findings};
use crate::options::Options;
use crate::requirement::Requirements;
use crate::subject::{Basis, Doubt, Judge, Weakened};

#[derive(Default)]
pub(crate) struct Logs {
    runs: Vec<Arc<Run>>,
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

fn unjudged(error: TraceError) -> Failure {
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
        if let Some(why) = options.conflict().or(paths.is_empty().then_some("give a log to judge")) {
            return Err(Diagnostic::error(why));
        }
        let request = options.request(requirements, is_weakening);
        let mut logs = Self { files: names(paths), budget: budget.clone(), ..Self::default() };
        for files in paths.chunks(if options.merge { paths.len() } else { 1 }) {
            let (run, warnings) = match options.run(files, &request, budget) {
                Ok(read) => read,
                Err(ReadError::Stopped(reason)) => {
                    logs.stopped = Some(reason);
                    break;
                }
                Err(error) => {
                    return Err(about_reading(error, files, files.len() < paths.len(), requirements));
                }
            };
            for warning in warnings {
                let diagnostic = about_warning(&warning, &names(files).join(" + "), requirements);
                match warning {
                    Warning::NoSignal { atom, .. } | Warning::Misspelt { atom, .. } => {
                        logs.missing.insert(atom, diagnostic);
                    }
                    _ => findings.report.add_diagnostic(diagnostic),
                }
            }
            logs.runs.push(run.into());
        }
        logs.scope = options.scope(&logs.files, logs.timed());
        findings.report.stats.rows = Some(logs.runs.iter().map(|run| run.rows()).sum());
        Ok(logs)
    }

    fn timed(&self) -> impl Iterator<Item = &TimedReading> {
        self.runs
            .iter()
            .filter_map(|run| if let Run::Timed { reading, .. } = &**run { Some(reading) } else { None })
    }

    fn records(&self) -> impl Iterator<Item = &dyn Record<Atom>> {
        self.runs.iter().map(|run| run.record())
    }

    /// Fails if a run lacks one of the formula's signals.
    fn turn_to(&mut self, formula: &Formula<Atom>) -> Result<(), Failure> {
        if let Some(why) = formula.atoms().find_map(|atom| self.missing.get(atom)) {
            return Err(Failure::Formula(why.clone()));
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
            None => certes_lasso::weaken_runs(self.records(), context, &self.budget).map_err(unjudged)?,
        };
        let run = match (&outcome, forcing) {
            // To explain a run is to judge it again.
            (Outcome::Unknown { reason: Reason::Stopped(_), .. }, _) => None,
            (_, Some(index)) => self.runs.get(index).cloned(),
            (_, None) => self.check(context.formula())?.1,
        };
        Ok(Weakened { outcome, rounds: Vec::new(), run, phases: Vec::new() })
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Result<(Found<()>, Option<Arc<Run>>), Failure> {
        self.turn_to(formula)?;
        let mut undecided = None;
        for run in &self.runs {
            match run.record().verdict(formula, &self.budget) {
                Ok(Truth::False) => return Ok((Found::Refuted(Some(())), Some(run.clone()))),
                Ok(Truth::Unknown) => undecided = undecided.or(Some(run)),
                Ok(Truth::True) => {}
                Err(TraceError::Stopped(reason)) => return Ok((Found::Unknown(reason.into()), None)),
                Err(error) => return Err(unjudged(error)),
            }
        }
        Ok(match (self.stopped, undecided) {
            (Some(reason), _) => (Found::Unknown(reason.into()), None),
            (None, Some(run)) => (Found::Unknown(Reason::Unrecorded), Some(run.clone())),
            (None, None) => (Found::Holds(None), self.runs.first().cloned()),
        })
    }

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Result<Option<Doubt>, Failure> {
        match certes_lasso::silent_trigger(self.records(), formula, &self.budget) {
            Ok(trigger) => Ok(trigger
                .map(|trigger| Doubt::Vacuous(format!("`{trigger}` never holds where it would matter")))),
            Err(TraceError::Stopped(reason)) => {
                Ok(Some(Doubt::Open(format!("vacuity was not ruled out: {reason}"))))
            }
            Err(error) => Err(unjudged(error)),
        }
    }

    fn basis(&self) -> Basis {
        let before =
            |start| format!("what happens before {start}, when each of its signals first has a value");
        let scope = self.late_starts.iter().map(before).fold(self.scope.clone(), Scope::not_claiming);
        Basis::new(Evidence::tested(self.files.clone()), scope)
    }
}
