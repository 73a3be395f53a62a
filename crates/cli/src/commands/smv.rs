//! SMV models: their own specifications, and as a subject for requirements.

use std::path::Path;

use certes_assurance::{self as assurance, Evidence, Scope};
use certes_base::Budget;
use certes_lang_smv::{Finding, Kind, Model, Specification};
use certes_lasso::Trace;
use certes_lasso::mtl::{Atom, Formula};
use certes_model_check::system::{EngineKind, Expr, Fault, SystemChecker, SystemRun};
use certes_model_check::{CheckError, Delay, Vacuity, Verdict as Found};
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

/// The model at one setting of its constants.
struct Instance {
    model: Model,
    scope: Scope,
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
        let atoms = requirements.lowered(|atom, source| checking.model.atom(atom, source));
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

    fn instance(&mut self, constants: &[(&str, &str)]) -> Result<Instance, Diagnostic> {
        let (source, findings) = (&self.source, &mut self.findings);
        let model =
            Model::with_constants(source, constants.iter().copied())?.configured(self.options.configure()?);
        model.warnings().iter().for_each(|warning| findings.warn(warning.clone()));
        for (number, span) in model.fairness(Kind::Ltl).enumerate() {
            let condition = source.slice(span).split_whitespace().collect::<Vec<_>>().join(" ");
            let premise = assurance::Claim::new(
                premise_id(number),
                format!("fairness of {condition}"),
                Evidence::assumed("declared in the model"),
            );
            findings.dossier.share_premise(premise.with_origin(format!(
                "{}:{}",
                source.name(),
                source.position(span.start()).line
            )));
        }
        let settings = model.constants().chain(constants.iter().copied());
        let scope = settings.fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value));
        Ok(Instance { model, scope })
    }

    fn note_stats(&mut self, instance: &mut Instance) {
        let checker = instance.model.checker();
        if checker.stats().has_dead_end {
            self.findings.warn(Diagnostic::warning(
                "a reachable state has no successor, and temporal properties ignore runs that end",
            ));
        }
        self.findings.stats = Some((checker.stats(), checker.engine().to_string()));
    }

    fn heading(&self, specification: &Specification) -> Heading {
        let within = specification.instance().map_or(String::new(), |instance| format!(" IN {instance}"));
        let statement = format!("{}{within}", specification.text());
        Heading {
            name: self.findings.at_instance(specification.name().unwrap_or(&statement)),
            kind: match specification.kind() {
                Kind::Invariant => "invariant",
                Kind::Ltl => "ltl",
                Kind::Ctl => "ctl",
                Kind::Minimum | Kind::Maximum => "compute",
                _ => "psl",
            },
            line: Some(self.source.position(specification.keyword().start()).line),
            statement: if statement.is_empty() { "(empty)".to_owned() } else { statement },
        }
    }

    fn check_specifications(&mut self, instance: &mut Instance, budget: &Budget) -> Asked<()> {
        let found = instance.model.check(budget).map_err(|error| instance.explain(error))?;
        for ((finding, engine), specification) in found.into_iter().zip(instance.model.specifications()) {
            let (heading, basis) =
                (self.heading(specification), instance.basis_of(specification.kind(), engine));
            match finding {
                Finding::Verdict(verdict) => {
                    self.findings.add_verdict(&heading, &verdict.map(|run| Witness::from(&run)), &basis)
                }
                Finding::Delay(Delay::Unknown(reason)) => {
                    self.findings.add_verdict(&heading, &Found::Unknown(reason), &basis)
                }
                Finding::Delay(delay) => self.add_delay(heading, &delay, basis),
                _ => {
                    let why = "PSL is not supported";
                    self.findings
                        .warn(Diagnostic::unsupported(why).at(&self.source, specification.keyword()));
                    self.findings.report.say(heading.summary(Verdict::Unsupported));
                    let claim = assurance::Claim::new(
                        format!("PSL {}", heading.name),
                        &heading.statement,
                        Evidence::unsupported(why),
                    );
                    self.findings.add(heading.claim(Verdict::Unsupported), claim);
                }
            }
        }
        if instance.model.specifications().is_empty() {
            self.findings
                .warn(Diagnostic::warning("the model has no specification, so its states were only counted"));
            if !instance.model.checker().stats().is_complete {
                self.findings.report.verdict = Verdict::Unknown;
            }
        }
        Ok(())
    }

    fn add_delay(&mut self, heading: Heading, delay: &Delay, basis: Basis) {
        let mut shown = heading.claim(Verdict::Holds);
        shown.set(
            "value",
            if let Delay::Steps(steps) = delay { json!(steps) } else { json!(delay.to_string()) },
        );
        shown.set("engine", basis.engine.as_str());
        self.findings.report.say(format!("{} is {delay}", heading.summary(Verdict::Holds)));
        let claim = Found::<()>::Holds(None).claim(
            heading.name,
            format!("{} is {delay}", heading.statement),
            &basis.method,
        );
        self.findings.add(shown, claim.with_scope(basis.scope).resting_on_all(&basis.premises));
    }
}

impl Instance {
    fn basis_of(&self, kind: Kind, engine: EngineKind) -> Basis {
        let all = Vec::from_iter(self.model.fairness(Kind::Ltl));
        let premises = self
            .model
            .fairness(kind)
            .filter_map(|span| all.binary_search(&span).ok())
            .map(premise_id)
            .collect();
        Basis {
            engine: engine.to_string(),
            method: engine.method().to_owned(),
            premises,
            scope: self.scope.clone(),
            ..Basis::default()
        }
    }
}

impl Checking for Instance {
    type Atom = Expr;
    type Oracle = SystemChecker;

    fn oracle(&mut self) -> &mut SystemChecker {
        self.model.checker()
    }

    fn vacuity(
        &mut self,
        formula: &Formula<Expr>,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, CheckError<SystemRun, Fault>> {
        self.model.checker().vacuity(formula, budget)
    }

    fn witness(&self, run: &SystemRun, _: &Trace<Atom>) -> Witness {
        run.into()
    }

    /// A fault is the model's, and comes with its run. Anything else is a check that did not finish.
    fn explain(&self, error: CheckError<SystemRun, Fault>) -> Failure {
        match &error {
            CheckError::Model { run, .. } => Failure::Subject(self.model.explain(&error), Some(run.into())),
            other => Failure::Unfinished(other.to_string()),
        }
    }

    fn basis(&self) -> (Basis, Evidence) {
        let engine = self.model.engine();
        (self.basis_of(Kind::Ltl, engine), Evidence::proved("Certes", engine.method()))
    }
}

fn premise_id(number: usize) -> String {
    format!("fairness-{}", number + 1)
}
