//! `check` and `weaken` on controllers, a scan being a tick.

mod log;

use std::path::Path;
use std::time::Duration;

use certes_assurance::Evidence;
use certes_base::Budget;
use certes_lang_scan::Script;
use certes_lang_scan::controller::{self, CheckError, Checker, Controller, Value};
use certes_lasso::Trace;
use certes_lasso::mtl::Atom;
use certes_model_check::system::Expr;
use certes_model_check::{Property, Sweep};
use certes_syntax::{Diagnostic, Source};
use indexmap::IndexSet;
use serde_json::json;

pub(super) use self::log::{Log, tolerance};
use super::model::ModelOptions;
use crate::findings::{Basis, Findings, Heading};
use crate::report::{Report, Verdict};
use crate::requirement::Requirements;
use crate::subject::{Asked, Checking, Failure, OnModel, Origin, Work};
use crate::witness::Witness;

const LEFT_TO_VERIFY: &str = "contracts, charts and error bounds, which `certes verify` proves";

pub(super) struct ScanFile<'a> {
    source: Source,
    options: &'a ModelOptions,
    findings: Findings,
}

/// The controller at one setting of its constants.
struct Instance {
    source: Source,
    checker: Checker,
}

impl From<&controller::Run> for Witness {
    fn from(run: &controller::Run) -> Self {
        fn json(value: &Value) -> serde_json::Value {
            match value {
                Value::Bool(value) => json!(value),
                Value::Int(value) if value.unsigned_abs() <= 1 << 53 => json!(*value as i64),
                Value::Array(values) => values.iter().map(json).collect(),
                other => json!(other.to_string()),
            }
        }
        let row =
            |row: &[(String, Value)]| row.iter().map(|(name, value)| (name.clone(), json(value))).collect();
        let states = if run.scans().is_empty() {
            vec![row(run.start())]
        } else {
            run.scans().iter().map(|scan| row(scan)).collect()
        };
        Self { states, loop_start: run.loop_start(), own_text: Some(run.to_string()), ..Self::default() }
    }
}

/// A controller's period is its tick. Where the instances of a sweep differ in that, there is none.
pub(super) fn tick(
    file: &Path,
    sweep: &Sweep,
    given: Option<Duration>,
) -> Result<Option<Duration>, Diagnostic> {
    let source = Source::read(file)?;
    let mut periods = IndexSet::new();
    for constants in sweep.instances() {
        let script = Script::parse_with(&source, constants.iter().copied())?;
        periods.extend(script.controller().period().map(|period| Duration::from_millis(period.into())));
    }
    let Some(given) = given else {
        return Ok(if periods.len() == 1 { periods.pop() } else { None });
    };
    match periods.iter().find(|&&period| period != given) {
        Some(period) => {
            let message = format!("--tick is {given:?}, but the PERIOD of {} is {period:?}", source.name());
            Err(Diagnostic::error(message).with_help("a scan is a tick, so leave --tick out"))
        }
        None => Ok(Some(given)),
    }
}

/// Checks the invariants by searching the states, or else follows a log.
pub(super) fn check(
    file: &Path,
    options: &ModelOptions,
    log: Option<Log<'_>>,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let (mut file, sweep) = (ScanFile::open(file, options)?, options.sweep()?);
    if let Some(log) = &log {
        file.findings.dossier.add_input_within(log.path, budget);
    }
    // A log is read once, since it may be a pipe.
    let mut table = None;
    for constants in sweep.instances() {
        file.findings.begin_instance(&constants, sweep.instances().len() > 1);
        let script = Script::parse_with(&file.source, constants.iter().copied())?;
        if let Some(log) = &log {
            let table =
                table.get_or_insert_with(|| log.options.table(log.path, script.log_options(), budget));
            file.follow(&script, log, table, budget)?;
        } else if let Err(failure) = file.check_invariants(script.controller(), budget) {
            failure.report(&mut file.findings);
            break;
        }
    }
    file.findings.conclude()
}

impl Origin for ScanFile<'_> {
    fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }

    fn with_subject(
        &mut self,
        constants: &[(&str, &str)],
        requirements: &Requirements,
        budget: &Budget,
        work: &mut Work<'_>,
    ) -> Asked<()> {
        let (script, mut conditions) =
            (Script::parse_with(&self.source, constants.iter().copied())?, Vec::new());
        let positions = requirements.lowered(|atom, source| {
            conditions.push(script.atom(atom, source)?);
            Ok(conditions.len() - 1)
        });
        let checking = self.instance(script.controller().checker(&conditions))?;
        let atoms = positions
            .into_iter()
            .map(|(atom, position)| (atom, position.map(|position| checking.checker.atoms()[position])))
            .collect();
        let mut subject = OnModel { checking, atoms, budget };
        work(&mut subject, &mut self.findings)?;
        self.note_stats(&subject.checking);
        // The search left out what the requirements do not depend on, so it counted no whole states.
        self.findings.stats.iter_mut().for_each(|(stats, _)| stats.is_complete = false);
        Ok(())
    }
}

impl<'a> ScanFile<'a> {
    pub(super) fn open(file: &Path, options: &'a ModelOptions) -> Result<Self, Diagnostic> {
        Ok(Self { findings: Findings::about([file]), source: Source::read(file)?, options })
    }

    fn instance(&mut self, checker: Result<Checker, controller::BuildError>) -> Result<Instance, Diagnostic> {
        let checker = checker
            .map_err(|error| Diagnostic::error(error.to_string()))?
            .with_system(self.options.configure()?);
        for premise in checker.premises() {
            let origin =
                format!("{}:{}", self.source.name(), self.source.line(premise.span().unwrap_or_default()));
            self.findings.dossier.share_premise(premise.claim(&[]).with_origin(origin));
        }
        Ok(Instance { source: self.source.clone(), checker })
    }

    fn note_stats(&mut self, instance: &Instance) {
        let system = &instance.checker;
        self.findings.stats = Some((system.stats(), system.engine().to_string()));
    }

    fn check_invariants(&mut self, controller: &Controller, budget: &Budget) -> Asked<()> {
        let mut instance = self.instance(controller.invariant_checker())?;
        let properties = Vec::from_iter(instance.checker.atoms().iter().copied().map(Property::Invariant));
        let verdicts =
            instance.checker.check_all(&properties, budget).map_err(|error| instance.explain(error))?;
        let engines = instance.checker.engines().to_vec();
        for ((verdict, engine), invariant) in verdicts.into_iter().zip(engines).zip(controller.invariants()) {
            let heading = Heading {
                name: self.findings.at_instance(invariant.name()),
                kind: "invariant",
                line: Some(self.source.line(invariant.span().unwrap_or_default())),
                statement: invariant.name().to_owned(),
            };
            let basis = Basis {
                engine: engine.to_string(),
                method: engine.method().to_owned(),
                scope: instance.checker.scope().clone().not_claiming(LEFT_TO_VERIFY),
                ..instance.basis().0
            };
            self.findings.add_verdict(&heading, &verdict.map(|run| (&run).into()), &basis);
        }
        if properties.is_empty() {
            self.findings
                .report
                .note_unchecked("the controller has no invariant, so its states were only counted");
            if !instance.checker.stats().is_complete {
                self.findings.report.verdict = Verdict::Unknown;
            }
        }
        self.findings.limits = vec![LEFT_TO_VERIFY.to_owned()];
        self.note_stats(&instance);
        Ok(())
    }
}

impl Checking for Instance {
    type Atom = Expr;
    type Oracle = Checker;

    fn oracle(&mut self) -> &mut Checker {
        &mut self.checker
    }

    fn witness(&self, run: &controller::Run, _: &Trace<Atom>) -> Witness {
        run.into()
    }

    fn explain(&self, error: CheckError) -> Failure {
        match &error {
            CheckError::Fault { message, span, run, .. } => {
                let diagnostic = Diagnostic::error(message).at(&self.source, span.unwrap_or_default());
                Failure::Subject(
                    diagnostic.with_help("`certes verify` shows the scan"),
                    Some((&**run).into()),
                )
            }
            other => Failure::Unfinished(other.to_string()),
        }
    }

    fn basis(&self) -> (Basis, Evidence) {
        let engine = self.checker.engine();
        let basis = Basis {
            engine: engine.to_string(),
            method: engine.method().to_owned(),
            premises: self.checker.premises().iter().map(|premise| premise.id().to_owned()).collect(),
            scope: self.checker.scope().clone(),
            has_period: self.checker.scope().constants().any(|(name, _)| name == "PERIOD"),
        };
        (basis, Evidence::proved("Certes", engine.method()))
    }
}

/// A constant as `--const` gives it to the commands that do not sweep.
pub(super) fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub(super) fn program(source: &Source, constants: &[(String, String)]) -> Result<Script, Diagnostic> {
    Script::parse_with(source, constants.iter().map(|(name, value)| (&**name, &**value)))
}
