//! A specification's files, and the report on its instances.

use std::path::Path;

use certes_base::Budget;
use certes_lang_tla::{Config, Failure, Finding, Instance, Report, Specification, Trace};
use certes_syntax::{Diagnostic, Severity, Source};
use serde_json::{Map, json};

use crate::commands::model::{Engine, ModelOptions};
use crate::findings::{Findings, Heading};
use crate::witness::Witness;

pub(super) const ENGINE: &str = "explicit";
const LONGEST_NAME: usize = 72;

pub(super) struct Session {
    pub(super) findings: Findings,
    pub(super) specification: Specification,
    pub(super) config: Config,
}

pub(super) fn witness(trace: &Trace) -> Witness {
    let step = |action: &Option<String>| Map::from_iter([("action".to_owned(), json!(action))]);
    Witness {
        states: trace
            .states
            .iter()
            .map(|state| state.iter().map(|each| (each.name.clone(), each.json.clone())).collect())
            .collect(),
        inputs: trace.actions.iter().map(step).collect(),
        loop_start: trace.loop_start,
        own_text: Some(trace.to_string()),
        ..Witness::default()
    }
}

fn has_errors(specification: &Specification) -> bool {
    specification.diagnostics().iter().any(|each| each.severity() != Severity::Warning)
}

impl Session {
    pub(super) fn open(file: &Path, options: &ModelOptions) -> Result<Self, Diagnostic> {
        if !matches!(options.engine, Engine::Auto | Engine::Explicit) {
            return Err(Diagnostic::unsupported("only the explicit engine checks TLA+"));
        }
        let config = options.config.clone().unwrap_or_else(|| file.with_extension("cfg"));
        let mut findings = Findings::about([file, &config]);
        let specification = Specification::read(file, &options.module_path)?;
        specification.sources().skip(1).for_each(|module| findings.dossier.add_input(module.name()));
        let config = match Source::read(&config) {
            // The specification's own errors are shown first, and keep anything from being checked.
            Err(error) if !has_errors(&specification) => {
                return Err(error.with_help("name the configuration with --config"));
            }
            source => Config::new(&source.unwrap_or_else(|_| Source::new("", ""))),
        };
        Ok(Self { findings, specification, config })
    }

    /// Reads one more input.
    pub(super) fn has_errors(&self) -> bool {
        has_errors(&self.specification)
    }

    /// Compiles the specification at these constants, and checks its `ASSUME`s.
    pub(super) fn instance(
        &mut self,
        constants: &[(&str, &str)],
        budget: &Budget,
    ) -> Result<(Instance, Report), Failure> {
        let config = constants
            .iter()
            .fold(self.config.clone(), |config, (name, value)| config.with_constant(*name, value));
        let mut instance = Instance::new(&self.specification, &config, budget)?;
        instance.warnings().iter().for_each(|warning| self.findings.warn(warning.clone()));
        let assumptions = instance.check_assumptions(budget)?;
        Ok((instance, assumptions))
    }

    pub(super) fn add_report(&mut self, report: &Report) {
        report.findings().iter().for_each(|finding| self.add_finding(finding));
        let findings = &mut self.findings;
        for (name, location) in report.idle_actions() {
            let message = findings.at_instance(&format!("the action `{name}` never fires"));
            findings.warn(Diagnostic::warning(message).at(&location.source, location.span));
        }
        if findings.swept.is_none() {
            findings
                .report
                .set("idle_actions", Vec::from_iter(report.idle_actions().iter().map(|(name, _)| &**name)));
        }
        findings.stats = report.stats().map(|stats| (stats.clone(), ENGINE.into()));
    }

    fn add_finding(&mut self, finding: &Finding) {
        let (findings, location) = (&mut self.findings, finding.location());
        let mut name = String::from_iter(finding.name().chars().take(LONGEST_NAME));
        name.extend((name.len() < finding.name().len()).then_some('…'));
        let heading = Heading {
            name: findings.at_instance(&name),
            kind: finding.kind().name(),
            line: Some(location.line()),
            statement: finding.statement().into(),
        };
        let mut shown = match finding.verdict() {
            Ok(verdict) => {
                findings.show_verdict(&heading, &verdict.clone().map(|trace| witness(&trace)), ENGINE)
            }
            Err(why) => findings.show_unsupported(&heading, why.clone()),
        };
        let mut claim = finding.claim(heading.name);
        if self.specification.sources().next() != Some(&location.source) {
            shown.set("file", location.source.name());
            claim = claim.with_origin(format!("{}:{}", location.source.name(), location.line()));
        }
        findings.share(finding.premises().to_vec());
        findings.note_limits(claim.scope());
        findings.add(shown, claim);
    }
}
