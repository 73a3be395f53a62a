//! `check` and `weaken` on SMV models.

use std::path::Path;

use certes_assurance::{self as assurance, Evidence};
use certes_base::Budget;
use certes_lang_smv::{Finding, Kind, Model, Specification};
use certes_lasso::Outcome;
use certes_lasso::mtl::{Atom, Context};
use certes_model_check::system::{EngineKind, Fault, SystemRun};
use certes_model_check::{CheckError, Delay, Property, Verdict as Found};
use certes_syntax::{Diagnostic, Source};
use serde_json::json;

use super::model::ModelOptions;
use crate::findings::{Basis, Findings, Heading};
use crate::report::{Report, Verdict};
use crate::requirement::Requirement;
use crate::witness::Witness;

type Failure = CheckError<SystemRun, Fault>;

struct Session {
    source: Source,
    model: Model,
    findings: Findings,
}

pub(super) fn check(
    file: &Path,
    options: &ModelOptions,
    requirement: Option<&Requirement>,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let mut session = Session::open(file, options)?;
    let Some(Requirement { source, formula }) = requirement else {
        return session.conclude(|session| session.check_file(budget));
    };
    let property = Property::Mtl(formula.try_map(|atom| session.model.atom(atom, source))?);
    session.conclude(|session| {
        let verdict = session.model.checker().check(&property, budget)?.map(|run| Witness::from(&run));
        let engine = session.model.checker().engine();
        session.findings.add_verdict(&Heading::of(formula), &verdict, &session.basis(Kind::Ltl, engine));
        Ok(())
    })
}

pub(super) fn weaken(
    file: &Path,
    options: &ModelOptions,
    requirement: &Requirement,
    context: &Context<Atom>,
    budget: &Budget,
) -> Result<Report, Diagnostic> {
    let mut session = Session::open(file, options)?;
    let lowered = context.try_map(|atom| session.model.atom(atom, &requirement.source))?;
    session.conclude(|session| {
        let checker = session.model.checker();
        let (found, engine) = (checker.weaken(&lowered, budget)?, checker.engine());
        let vacuity = match found.outcome().interval(context.interval()) {
            Some(interval) if !matches!(found.outcome(), Outcome::Unknown { .. }) => {
                checker.vacuity(&lowered.fill(interval), budget)?
            }
            _ => None,
        };
        let basis = session.basis(Kind::Ltl, engine);
        session.findings.add_weakening(
            (context, &lowered),
            &found,
            |run| Witness::from(run),
            vacuity,
            &basis,
        );
        Ok(())
    })
}

impl Session {
    fn open(file: &Path, options: &ModelOptions) -> Result<Self, Diagnostic> {
        let (mut findings, source) = (Findings::about([file]), Source::read(file)?);
        let model = Model::new(&source)?.with_engine(options.engine.kind());
        model.warnings().iter().for_each(|warning| findings.report.add_diagnostic(warning.clone()));
        for (number, span) in model.fairness(Kind::Ltl).enumerate() {
            let condition = source.slice(span).split_whitespace().collect::<Vec<_>>().join(" ");
            let premise = assurance::Claim::new(
                premise_id(number),
                format!("fairness of {condition}"),
                Evidence::assumed("declared in the model"),
            );
            findings.dossier.add_premise(premise.with_origin(format!(
                "{}:{}",
                source.name(),
                source.position(span.start()).line
            )));
        }
        Ok(Self { source, model, findings })
    }

    fn basis(&self, kind: Kind, engine: EngineKind) -> Basis {
        let all = Vec::from_iter(self.model.fairness(Kind::Ltl));
        let premises = self
            .model
            .fairness(kind)
            .filter_map(|span| all.binary_search(&span).ok())
            .map(premise_id)
            .collect();
        Basis { engine: engine.to_string(), method: engine.method().to_owned(), premises, ..Basis::default() }
    }

    fn heading(&self, specification: &Specification) -> Heading {
        let within = specification.instance().map_or(String::new(), |instance| format!(" IN {instance}"));
        let statement = format!("{}{within}", specification.text());
        Heading {
            name: specification.name().map_or(statement.clone(), str::to_owned),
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

    fn check_file(&mut self, budget: &Budget) -> Result<(), Failure> {
        for (index, (finding, engine)) in self.model.check(budget)?.into_iter().enumerate() {
            let specification = &self.model.specifications()[index];
            let (heading, basis) = (self.heading(specification), self.basis(specification.kind(), engine));
            match finding {
                Finding::Verdict(verdict) => {
                    self.findings.add_verdict(&heading, &verdict.map(|run| Witness::from(&run)), &basis)
                }
                Finding::Delay(Delay::Unknown(reason)) => {
                    self.findings.add_verdict(&heading, &Found::Unknown(reason), &basis)
                }
                Finding::Delay(delay) => self.add_delay(heading, &delay, &basis),
                _ => {
                    let why = "PSL is not supported";
                    self.findings.report.add_diagnostic(
                        Diagnostic::unsupported(why).at(&self.source, specification.keyword()),
                    );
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
        if self.model.specifications().is_empty() {
            self.findings.report.add_diagnostic(Diagnostic::warning(
                "the model has no specification, so its states were only counted",
            ));
            if !self.model.checker().stats().is_complete {
                self.findings.report.verdict = Verdict::Unknown;
            }
        }
        Ok(())
    }

    fn add_delay(&mut self, heading: Heading, delay: &Delay, basis: &Basis) {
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
        self.findings.add(shown, claim.resting_on_all(&basis.premises));
    }

    fn conclude(mut self, work: impl FnOnce(&mut Self) -> Result<(), Failure>) -> Result<Report, Diagnostic> {
        if let Err(failure) = work(&mut self) {
            return Ok(failed(self.model.explain(&failure), &failure));
        }
        let checker = self.model.checker();
        let stats = checker.stats();
        if stats.has_dead_end {
            let warning = Diagnostic::warning(
                "a reachable state has no successor, and temporal properties ignore runs that end",
            );
            self.findings.report.add_diagnostic(warning);
        }
        self.findings.add_stats(&stats, &checker.engine().to_string());
        self.findings.finish()
    }
}

fn premise_id(number: usize) -> String {
    format!("fairness-{}", number + 1)
}

/// A fault is the model's, and comes with its run. Anything else is a check that did not finish.
fn failed(diagnostic: Diagnostic, failure: &Failure) -> Report {
    let mut report = Report::from(diagnostic);
    if let CheckError::Model { run, .. } = failure {
        let witness = Witness::from(run);
        report.text = witness.text();
        report.set("witness", json!(witness));
    } else {
        report.verdict = Verdict::Unknown;
    }
    report
}
