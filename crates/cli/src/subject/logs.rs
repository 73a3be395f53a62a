//! Recorded runs as a [`Subject`].

use std::collections::HashMap;
use std::rc::Rc;

use certes_assurance::{Evidence, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula, Truth};
use certes_lasso::{Outcome, Reason, Record, StopReason, TraceError};
use certes_model_check::Verdict as Found;
use certes_syntax::Diagnostic;

use super::{Asked, Doubt, Failure, Origin, Run, Subject, Weakened, Work};
use crate::findings::{Basis, Findings};
use crate::requirement::Requirements;
use crate::trace_file::TraceOptions;

pub(crate) struct LogFiles<'a> {
    findings: Findings,
    options: &'a TraceOptions,
    is_weakening: bool,
}

pub(crate) struct Logs {
    pub(crate) runs: Vec<Rc<Run>>,
    /// The atoms that some run has no signal for.
    pub(crate) missing: HashMap<Atom, Diagnostic>,
    /// Why the runs are not all there.
    pub(crate) stopped: Option<StopReason>,
    pub(crate) scope: Scope,
    pub(crate) files: Vec<String>,
    /// When the latest formula came to be judged, in each run where that is not the first row.
    late_starts: Vec<String>,
    budget: Budget,
}

impl<'a> LogFiles<'a> {
    pub(crate) fn new(options: &'a TraceOptions, is_weakening: bool, budget: &Budget) -> Self {
        let mut findings = Findings::about([""; 0]);
        for path in &options.trace {
            findings.dossier.add_input_within(path, budget);
        }
        Self { findings, options, is_weakening }
    }
}

impl Origin for LogFiles<'_> {
    fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }

    fn with_subject(
        &mut self,
        _: &[(&str, &str)],
        requirements: &Requirements,
        budget: &Budget,
        work: &mut Work<'_>,
    ) -> Asked<()> {
        let mut logs =
            self.options.read(requirements, self.is_weakening, &mut self.findings.report, budget)?;
        self.findings.report.set_stat("rows", logs.runs.iter().map(|run| run.rows()).sum::<usize>());
        work(&mut logs, &mut self.findings)
    }
}

fn unjudged(error: TraceError) -> Box<Failure> {
    Failure::Formula(Diagnostic::error(error.to_string())).into()
}

impl Logs {
    pub(crate) fn new(files: Vec<String>, budget: &Budget) -> Self {
        Self {
            runs: Vec::new(),
            missing: HashMap::new(),
            stopped: None,
            scope: Scope::new(),
            files,
            late_starts: Vec::new(),
            budget: budget.clone(),
        }
    }

    fn records(&self) -> impl Iterator<Item = &dyn Record<Atom>> {
        self.runs.iter().map(|run| run.record())
    }

    /// Fails if a run lacks one of the formula's signals.
    fn turn_to(&mut self, formula: &Formula<Atom>) -> Asked<()> {
        if let Some(why) = formula.atoms().find_map(|atom| self.missing.get(atom)) {
            return Err(Failure::Formula(why.clone()).into());
        }
        let starts =
            self.runs.iter().filter_map(|run| run.timed()).map(|run| (run.origin, run.trace.start(formula)));
        let late = starts.filter(|(_, start)| start.nanoseconds() > 0);
        self.late_starts = late.map(|(origin, start)| origin.plus(start.nanoseconds()).to_string()).collect();
        Ok(())
    }
}

impl Subject for Logs {
    fn weaken(&mut self, context: &Context<Atom>) -> Asked<Weakened> {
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
        Ok(Weakened { outcome, rounds: Vec::new(), run })
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Asked<(Found<()>, Option<Rc<Run>>)> {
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

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Asked<Option<Doubt>> {
        match certes_lasso::silent_trigger(self.records(), formula, &self.budget) {
            Ok(trigger) => Ok(trigger
                .map(|trigger| Doubt::Vacuous(format!("`{trigger}` never holds where it would matter")))),
            Err(TraceError::Stopped(reason)) => {
                Ok(Some(Doubt::Open(format!("vacuity was not ruled out: {reason}"))))
            }
            Err(error) => Err(unjudged(error)),
        }
    }

    fn basis(&self) -> (Basis, Evidence) {
        let before =
            |start| format!("what happens before {start}, when each of its signals first has a value");
        let scope = self.late_starts.iter().map(before).fold(self.scope.clone(), Scope::not_claiming);
        (Basis { scope, ..Basis::default() }, Evidence::tested(self.files.clone()))
    }
}
