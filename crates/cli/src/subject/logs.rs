//! Recorded runs as a [`Subject`].

use std::collections::HashMap;
use std::rc::Rc;

use certes_assurance::{Evidence, Scope};
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula, Truth};
use certes_lasso::{Outcome, Reason, StopReason, Trace, TraceError};
use certes_model_check::Verdict as Found;
use certes_syntax::Diagnostic;

use super::{Asked, Doubt, Failure, Origin, Run, RunKind, Subject, Weakened, Work};
use crate::findings::{Basis, Findings};
use crate::requirement::Requirements;
use crate::trace_file::TraceOptions;

pub(crate) struct LogFiles<'a> {
    findings: Findings,
    options: &'a TraceOptions,
}

#[derive(Default)]
pub(crate) struct Logs {
    pub(crate) runs: Vec<Rc<Run>>,
    /// The atoms that some run has no signal for.
    pub(crate) missing: HashMap<Atom, Diagnostic>,
    /// Why the runs are not all there.
    pub(crate) stopped: Option<StopReason>,
    pub(crate) scope: Scope,
    pub(crate) files: Vec<String>,
}

impl<'a> LogFiles<'a> {
    pub(crate) fn new(options: &'a TraceOptions) -> Self {
        Self { findings: Findings::about(&options.trace), options }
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
        let mut logs = self.options.read(requirements, &mut self.findings.report, budget)?;
        self.findings.report.set_stat("rows", logs.traces().map(Trace::length).sum::<usize>());
        work(&mut logs, &mut self.findings)
    }
}

fn unjudged(error: TraceError) -> Box<Failure> {
    Failure::Formula(Diagnostic::error(error.to_string())).into()
}

impl Logs {
    fn traces(&self) -> impl Iterator<Item = &Trace<Atom>> + Clone {
        self.runs.iter().map(|run| &run.trace)
    }

    fn has_signals(&self, formula: &Formula<Atom>) -> Asked<()> {
        formula
            .atoms()
            .find_map(|atom| self.missing.get(atom))
            .map_or(Ok(()), |why| Err(Failure::Formula(why.clone()).into()))
    }
}

impl Subject for Logs {
    fn weaken(&mut self, context: &Context<Atom>) -> Asked<Weakened> {
        self.has_signals(context.formula())?;
        if let Some(reason) = self.stopped {
            return Ok(Weakened {
                outcome: Outcome::Unknown { reached: context.interval(), reason: reason.into() },
                rounds: vec![],
                run: None,
            });
        }
        let (outcome, forcing) = Trace::weaken_all(self.traces(), context).map_err(unjudged)?;
        let run = match forcing {
            Some(index) => self.runs.get(index).cloned(),
            None => self.check(context.formula())?.1,
        };
        Ok(Weakened { outcome, rounds: Vec::new(), run })
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Asked<(Found<()>, Option<Rc<Run>>)> {
        self.has_signals(formula)?;
        let mut worst = (
            self.stopped.map_or(Found::Holds(None), |reason| Found::Unknown(reason.into())),
            self.runs.first(),
        );
        for run in &self.runs {
            match run.trace.mark(formula).map_err(unjudged)?.verdict() {
                Truth::False => return Ok((Found::Refuted(Some(())), Some(run.clone()))),
                Truth::Unknown if matches!(worst.0, Found::Holds(_)) => {
                    worst = (Found::Unknown(Reason::Unrecorded), Some(run))
                }
                _ => {}
            }
        }
        Ok((worst.0, worst.1.cloned()))
    }

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Asked<Option<Doubt>> {
        let trigger = Trace::silent_trigger(self.traces(), formula).map_err(unjudged)?;
        Ok(trigger.map(|trigger| Doubt::Vacuous(format!("`{trigger}` never holds where it would matter"))))
    }

    fn basis(&self) -> (Basis, Evidence) {
        (Basis { scope: self.scope.clone(), ..Basis::default() }, Evidence::tested(self.files.clone()))
    }
}

impl Run {
    pub(crate) fn log(
        trace: Trace<Atom>,
        name: String,
        timing: Option<certes_lasso::read::Timing>,
    ) -> Rc<Self> {
        Rc::new(Self { trace, kind: RunKind::Log { name, timing } })
    }
}
