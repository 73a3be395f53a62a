//! SMV models: their own specifications, and as a subject for requirements.

use std::path::Path;

use certes_assurance::Evidence;
use certes_base::Budget;
use certes_lang_smv::{Answer, Finding, Kind, Model};
use certes_lasso::Trace;
use certes_lasso::mtl::Atom;
use certes_model_check::system::{Expr, Fault, SystemChecker, SystemRun};
use certes_model_check::{CheckError, Delay};
use certes_syntax::{Diagnostic, Source};
use serde_json::json;

use super::model::ModelOptions;
use crate::findings::{Basis, Findings, Heading};
use crate::report::{Report, Verdict};
use crate::requirement::Requirements;
use crate::subject::{Asked, Checking, Failure, OnModel, Origin, Work};
use crate::witness::Witness;

pub(super) struct SmvFile<'a> {
    source: Source,
    options: &'a ModelOptions,
    findings: Findings,
}

pub(super) fn check(file: &Path, options: &ModelOptions, budget: &Budget) -> Result<Report, Diagnostic> {
    let (mut file, sweep) = (SmvFile::open(file, options)?, options.sweep()?);
    for constants in sweep.instances() {
        file.findings.begin_instance(&constants, sweep.instances().len() > 1);
        let mut instance = file.instance(&constants)?;
        if let Err(failure) = file.check_specifications(&mut instance, budget) {
            failure.report(&mut file.findings);
            break;
        }
        file.note_stats(&mut instance);
    }
    file.findings.conclude()
}

impl Origin for SmvFile<'_> {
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
        let mut checking = self.instance(constants)?;
        let atoms = requirements.lowered(|atom, source| checking.atom(atom, source));
        let mut subject = OnModel { checking, atoms, budget };
        work(&mut subject, &mut self.findings)?;
        self.note_stats(&mut subject.checking);
        Ok(())
    }
}

impl<'a> SmvFile<'a> {
    pub(super) fn open(file: &Path, options: &'a ModelOptions) -> Result<Self, Diagnostic> {
        Ok(Self { findings: Findings::about([file]), source: Source::read(file)?, options })
    }

    fn instance(&mut self, constants: &[(&str, &str)]) -> Result<Model, Diagnostic> {
        let model = Model::parse_with(&self.source, constants.iter().copied())?
            .with_checkers(self.options.configure()?);
        model.warnings().iter().for_each(|warning| self.findings.warn(warning.clone()));
        self.findings.share(model.premises(Kind::Ltl));
        Ok(model)
    }

    fn note_stats(&mut self, model: &mut Model) {
        model.search_warnings().into_iter().for_each(|warning| self.findings.warn(warning));
        self.findings.stats = Some((model.checker().stats(), model.engine().to_string()));
    }

    fn check_specifications(&mut self, model: &mut Model, budget: &Budget) -> Asked<()> {
        let report = model.check(budget).map_err(|error| Checking::explain(model, error))?;
        report.findings().iter().for_each(|finding| self.add(finding));
        if report.findings().is_empty() {
            self.findings
                .report
                .note_unchecked("the model has no specification, so its states were only counted");
            if !model.checker().stats().is_complete {
                self.findings.report.verdict = Verdict::Unknown;
            }
        }
        Ok(())
    }

    fn add(&mut self, finding: &Finding) {
        let (findings, specification) = (&mut self.findings, finding.specification());
        let (statement, engine) = (specification.statement(), finding.engine().to_string());
        let heading = Heading {
            name: findings.at_instance(specification.name().unwrap_or(&statement)),
            kind: specification.kind().name(),
            line: Some(self.source.line(specification.keyword())),
            statement,
        };
        let shown = match finding.answer() {
            Answer::Verdict(verdict) => {
                findings.show_verdict(&heading, &verdict.clone().map(|run| Witness::from(&run)), &engine)
            }
            Answer::Delay(delay) => {
                let mut shown = heading.claim(Verdict::Holds);
                shown.set(
                    "value",
                    if let Delay::Steps(steps) = delay { json!(steps) } else { json!(delay.to_string()) },
                );
                shown.set("engine", engine);
                findings.report.say(format!("{} is {delay}", heading.summary(Verdict::Holds)));
                if let Some(vacuity) = finding.vacuity() {
                    findings.say_vacuous(vacuity);
                }
                shown
            }
            other => {
                let why =
                    if let Answer::Unsupported(why) = other { why } else { "its answer cannot be shown" };
                findings.show_unsupported(
                    &heading,
                    Diagnostic::unsupported(why).at(&self.source, specification.keyword()),
                )
            }
        };
        findings.add(shown, finding.claim(heading.name));
    }
}

impl Checking for Model {
    type Atom = Expr;
    type Oracle = SystemChecker;

    fn oracle(&mut self) -> &mut SystemChecker {
        self.checker()
    }

    fn witness(&self, run: &SystemRun, _: &Trace<Atom>) -> Witness {
        run.into()
    }

    /// A fault is the model's, and comes with its run. Anything else is a check that did not finish.
    fn explain(&self, error: CheckError<SystemRun, Fault>) -> Failure {
        match &error {
            CheckError::Model { run, .. } => Failure::Subject(Model::explain(self, &error), Some(run.into())),
            other => Failure::Unfinished(other.to_string()),
        }
    }

    fn basis(&self) -> (Basis, Evidence) {
        let (engine, method) = (self.engine().to_string(), self.engine().method());
        let premises = self.premises(Kind::Ltl).iter().map(|premise| premise.id().to_owned()).collect();
        (
            Basis {
                engine,
                method: method.into(),
                scope: self.scope(Kind::Ltl),
                premises,
                has_period: false,
            },
            Evidence::proved("Certes", method),
        )
    }
}
