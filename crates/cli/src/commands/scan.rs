//! `check` and `weaken` on controllers, a scan being a tick.

use std::path::Path;
use std::rc::Rc;

use certes_assurance::{self as assurance, Evidence};
use certes_base::Budget;
use certes_lang_scan::Script;
use certes_lang_scan::controller::{self, BigRational, Checker, Conformance, Controller, Value};
use certes_lasso::Trace;
use certes_lasso::mtl::{Atom, Context, Formula};
use certes_model_check::system::{Expr, Fault, SystemChecker, SystemRun};
use certes_model_check::{CheckError, Property, Vacuity, Verdict as Found};
use certes_syntax::{Diagnostic, Source};
use serde_json::json;

use super::model::ModelOptions;
use crate::findings::{Basis, Findings, Heading};
use crate::report::{Report, Verdict};
use crate::requirement::Requirements;
use crate::subject::{Asked, Checking, Doubt, Failure, OnModel, Origin, Run, Subject, Weakened, Work};
use crate::witness::Witness;

pub(super) struct ScanFile<'a> {
    source: Source,
    options: &'a ModelOptions,
    findings: Findings,
}

/// The controller at one setting of its constants.
struct Instance {
    source: Source,
    checker: Checker,
    scope: assurance::Scope,
}

/// The engines ignore runs that end, but a controller does make the scans that lead to a dead end of its
/// assumptions. So nothing holds where one was met.
struct WithoutDeadEnds<'a>(OnModel<'a, Instance>);

impl WithoutDeadEnds<'_> {
    fn confirm(&mut self) -> Asked<()> {
        if self.0.checking.checker.system().stats().has_dead_end {
            let why = "the scans that lead to a dead end of the assumptions were not checked";
            return Err(Failure::Unfinished(why.to_owned()).into());
        }
        Ok(())
    }
}

impl Subject for WithoutDeadEnds<'_> {
    fn weaken(&mut self, context: &Context<Atom>) -> Asked<Weakened> {
        let weakened = self.0.weaken(context)?;
        self.confirm().map(|()| weakened)
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Asked<(Found<()>, Option<Rc<Run>>)> {
        let found = self.0.check(formula)?;
        if let (Found::Holds(_), _) = found { self.confirm().map(|()| found) } else { Ok(found) }
    }

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Asked<Option<Doubt>> {
        self.0.vacuity(formula)
    }

    fn basis(&self) -> (Basis, Evidence) {
        self.0.basis()
    }
}

impl From<&controller::Trace> for Witness {
    fn from(trace: &controller::Trace) -> Self {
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
        let states = if trace.scans().is_empty() {
            vec![row(trace.start())]
        } else {
            trace.scans().iter().map(|scan| row(scan)).collect()
        };
        Self { states, loop_start: trace.loop_start(), own_text: Some(trace.to_string()), ..Self::default() }
    }
}

/// Checks the invariants by searching the states, or else follows a log.
pub(super) fn check(
    file: &Path,
    options: &ModelOptions,
    log: Option<(&Path, &BigRational)>,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let (mut file, sweep) = (ScanFile::open(file, options)?, options.sweep()?);
    log.iter().for_each(|(path, _)| file.findings.dossier.add_input(path));
    let log = log.map(|(path, tolerance)| Source::read(path).map(|log| (log, tolerance))).transpose()?;
    for constants in sweep.instances() {
        file.findings.begin_instance(&constants, sweep.instances().len() > 1);
        let program = Script::with_constants(&file.source, constants.iter().copied())?;
        if let Some((log, tolerance)) = &log {
            file.follow(&program, log, tolerance, budget)?;
        } else if let Err(failure) = file.check_invariants(program.controller(), budget) {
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
        let (program, mut conditions) =
            (Script::with_constants(&self.source, constants.iter().copied())?, Vec::new());
        let positions = requirements.lowered(|atom, source| {
            conditions.push(program.atom(atom, source)?);
            Ok(conditions.len() - 1)
        });
        let checking = self.instance(program.controller(), program.controller().checker(&conditions))?;
        let atoms = positions
            .into_iter()
            .map(|(atom, position)| (atom, position.map(|position| checking.checker.atoms()[position])))
            .collect();
        let mut subject = WithoutDeadEnds(OnModel { checking, atoms, budget });
        work(&mut subject, &mut self.findings)?;
        self.note_stats(&mut subject.0.checking);
        // The search left out what the requirements do not depend on, so it counted no whole states.
        self.findings.stats.iter_mut().for_each(|(stats, _)| stats.is_complete = false);
        Ok(())
    }
}

impl<'a> ScanFile<'a> {
    pub(super) fn open(file: &Path, options: &'a ModelOptions) -> Result<Self, Diagnostic> {
        Ok(Self { findings: Findings::about([file]), source: Source::read(file)?, options })
    }

    fn instance(
        &mut self,
        controller: &Controller,
        checker: Result<Checker, controller::BuildError>,
    ) -> Result<Instance, Diagnostic> {
        let checker = checker
            .map_err(|error| Diagnostic::error(error.to_string()))?
            .configured(self.options.configure()?);
        for premise in checker.premises() {
            let origin =
                format!("{}:{}", self.source.name(), self.source.position(premise.span.start()).line);
            self.findings.dossier.share_premise(premise.claim(&[]).with_origin(origin));
        }
        let scope = if controller.has_reals() { controller.scope().over_reals() } else { controller.scope() };
        Ok(Instance { source: self.source.clone(), checker, scope })
    }

    fn note_stats(&mut self, instance: &mut Instance) {
        let system = instance.checker.system();
        if system.stats().has_dead_end {
            self.findings.warn(Diagnostic::warning("the assumptions allow no input in a reachable state"));
        }
        self.findings.stats = Some((system.stats(), system.engine().to_string()));
    }

    fn check_invariants(&mut self, controller: &Controller, budget: &Budget) -> Asked<()> {
        let mut instance = self.instance(controller, controller.invariant_checker())?;
        let properties = Vec::from_iter(instance.checker.atoms().iter().copied().map(Property::Invariant));
        let verdicts = instance
            .checker
            .system()
            .check_all(&properties, budget)
            .map_err(|error| instance.explain(error))?;
        let engines = instance.checker.system().engines().to_vec();
        for ((verdict, engine), invariant) in verdicts.into_iter().zip(engines).zip(controller.invariants()) {
            let heading = Heading {
                name: self.findings.at_instance(invariant.name()),
                kind: "invariant",
                line: Some(self.source.position(invariant.span().start()).line),
                statement: invariant.name().to_owned(),
            };
            let basis = Basis {
                engine: engine.to_string(),
                method: engine.method().to_owned(),
                ..instance.basis().0
            };
            self.findings.add_verdict(
                &heading,
                &verdict.map(|run| (&instance.checker.trace(&run)).into()),
                &basis,
            );
        }
        if properties.is_empty() {
            self.findings.warn(Diagnostic::warning(
                "the controller has no invariant, so its states were only counted",
            ));
            if !instance.checker.system().stats().is_complete {
                self.findings.report.verdict = Verdict::Unknown;
            }
        }
        self.findings.limits =
            vec!["contracts, charts and error bounds, which `certes verify` proves".to_owned()];
        self.note_stats(&mut instance);
        Ok(())
    }

    fn follow(
        &mut self,
        program: &Script,
        log: &Source,
        tolerance: &BigRational,
        budget: &Budget,
    ) -> Result<(), Diagnostic> {
        let (recorded, controller) = (program.read_log(log)?, program.controller());
        for column in &recorded.ignored {
            let warning = Diagnostic::warning(format!(
                "the column `{column}` names no input, output or register, so it is ignored"
            ));
            self.findings.warn(
                warning.suggest(
                    column,
                    controller.inputs().iter().chain(controller.state()).map(|var| var.name()),
                ),
            );
        }
        let statement = format!("{} is a run of the controller", log.name());
        let heading = Heading {
            name: self.findings.at_instance(&statement),
            kind: "conformance",
            line: None,
            statement,
        };
        let within = if controller.has_reals() {
            format!(", with reals within {}", Value::Real(tolerance.clone()))
        } else {
            String::new()
        };
        let slice = format!("{} rows of {}{within}", recorded.rows.len(), recorded.observed.join(", "));
        let (shown, outcome, details) = match controller.follow(recorded.rows, tolerance, budget) {
            Conformance::Conforms => (
                heading.claim(Verdict::Holds),
                Evidence::validated("the controller", &slice).into(),
                format!("on {slice}"),
            ),
            Conformance::Departs { row, differences, .. } => {
                let (mut shown, line) = (heading.claim(Verdict::Refuted), recorded.lines[row]);
                let details = format!(
                    "row {row}, on line {line}, is no scan of the controller: {}",
                    differences.join("; ")
                );
                shown.set("departure", json!({"row": row, "line": line, "differences": differences}));
                (shown, assurance::Verdict::refuted(&details), details)
            }
            unfinished => {
                let reason = if let Conformance::Unknown(reason) = unfinished {
                    reason
                } else {
                    "the answer is of a new kind".to_owned()
                };
                let mut shown = heading.claim(Verdict::Unknown);
                shown.set("reason", &*reason);
                (shown, assurance::Verdict::unknown(&reason), reason)
            }
        };
        let scope = controller
            .scope()
            .with_log(log.name())
            .not_claiming("other runs of the implementation, or what the log does not record");
        self.findings.limits = scope.not_claimed().to_vec();
        self.findings.report.say(format!("{}\n         {details}", heading.summary(shown.verdict)));
        self.findings
            .add(shown, assurance::Claim::new(&heading.name, &heading.statement, outcome).with_scope(scope));
        Ok(())
    }
}

impl Checking for Instance {
    type Atom = Expr;
    type Oracle = SystemChecker;

    fn oracle(&mut self) -> &mut SystemChecker {
        self.checker.system()
    }

    fn vacuity(
        &mut self,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, CheckError<SystemRun, Fault>> {
        self.checker.system().vacuity(formula, budget)
    }

    fn witness(&self, run: &SystemRun, _: &Trace<Atom>) -> Witness {
        (&self.checker.trace(run)).into()
    }

    fn explain(&self, error: CheckError<SystemRun, Fault>) -> Failure {
        match &error {
            CheckError::Model { error, run } => {
                let diagnostic = Diagnostic::error(error.to_string()).at(&self.source, error.span());
                Failure::Subject(
                    diagnostic.with_help("`certes verify` shows the scan"),
                    Some((&self.checker.trace(run)).into()),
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
            premises: self.checker.premises().iter().map(|premise| premise.id.clone()).collect(),
            scope: self.scope.clone(),
            ..Basis::default()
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
    Script::with_constants(source, constants.iter().map(|(name, value)| (&**name, &**value)))
}

pub(super) fn tolerance(text: &str) -> Result<BigRational, String> {
    let exact = certes_lang_scan::number(text).filter(|number| *number >= BigRational::default());
    exact.ok_or_else(|| "give a number that is not negative".to_owned())
}
