//! A specification's files, and the report on its instances.

use std::collections::HashSet;
use std::path::Path;

use certes_assurance::{self as assurance, Evidence, Scope};
use certes_lang_tla::{Config, Finding, Instance, Kind, Outcome, Restriction, Specification, Trace};
use certes_model_check::{Stats, Verdict as Found};
use certes_syntax::{Diagnostic, Severity, Source};
use serde_json::{Map, json};

use crate::commands::model::{Engine, ModelOptions};
use crate::findings::{Basis, Findings, Heading};
use crate::report::Verdict;
use crate::witness::Witness;

const LONGEST_NAME: usize = 72;

pub(super) struct Session {
    pub(super) findings: Findings,
    pub(super) specification: Specification,
    pub(super) config: Config,
    /// In a sweep, the constants that tell the present instance from the others.
    pub(super) swept: Option<String>,
    /// What the search of the present instance saw.
    pub(super) stats: Option<Stats>,
    /// What the present instance's claims are limited to, for people.
    pub(super) limits: Vec<String>,
    premises: HashSet<String>,
}

/// What a claim was judged on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    Constants,
    Safety,
    Liveness,
    Timed,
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
            Err(error) if specification.diagnostics().is_empty() => {
                return Err(error.with_help("name the configuration with --config"));
            }
            source => Config::new(&source.unwrap_or_else(|_| Source::new("", ""))),
        };
        Ok(Self {
            findings,
            specification,
            config,
            swept: None,
            stats: None,
            limits: Vec::new(),
            premises: HashSet::new(),
        })
    }

    /// Reads one more input.
    pub(super) fn read(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        self.findings.dossier.add_input(path);
        Source::read(path)
    }

    pub(super) fn has_errors(&self) -> bool {
        self.specification.diagnostics().iter().any(|each| each.severity() != Severity::Warning)
    }

    /// Adds a diagnostic, unless an earlier instance gave the same.
    pub(super) fn warn(&mut self, diagnostic: Diagnostic) {
        if !self.findings.report.diagnostics.contains(&diagnostic) {
            self.findings.report.add_diagnostic(diagnostic);
        }
    }

    pub(super) fn heading(&self, heading: Heading) -> Heading {
        match &self.swept {
            Some(constants) => Heading { name: format!("{} at {constants}", heading.name), ..heading },
            None => heading,
        }
    }

    pub(super) fn scope(instance: &Instance) -> Scope {
        let constants = instance.constants();
        let scope =
            constants.iter().fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value));
        if constants.is_empty() {
            scope
        } else {
            scope.not_claiming("larger or other values of the constants")
        }
    }

    pub(super) fn basis(&mut self, instance: &Instance, search: Search) -> Basis {
        let (mut scope, mut premises) =
            (Self::scope(instance).not_claiming("that any implementation follows the model"), Vec::new());
        for restriction in &instance.restrictions() {
            if search != Search::Constants || matches!(restriction, Restriction::Random(_)) {
                scope = restriction.limit().into_iter().fold(scope, Scope::not_claiming);
            }
            let Some(statement) = restriction.premise(search != Search::Safety) else { continue };
            let id = match (restriction, search) {
                (_, Search::Constants) | (Restriction::View(_), Search::Timed) => continue,
                (Restriction::View(_), _) => "view".to_owned(),
                (Restriction::Symmetry(_), _) => "symmetry".to_owned(),
                _ => format!("fairness {statement}"),
            };
            if self.premises.insert(id.clone()) {
                self.findings.dossier.add_premise(assurance::Claim::new(
                    &id,
                    statement,
                    Evidence::assumed("declared in the model"),
                ));
            }
            premises.extend((!premises.contains(&id)).then_some(id));
        }
        let new_limits =
            Vec::from_iter(scope.not_claimed().iter().filter(|limit| !self.limits.contains(limit)).cloned());
        self.limits.extend(new_limits);
        let method = if search == Search::Constants {
            "evaluation"
        } else {
            "exhaustive search of the reachable states"
        };
        Basis { engine: "explicit".into(), method: method.into(), scope, premises, origin: None }
    }

    pub(super) fn add_outcome(&mut self, instance: &Instance, outcome: &Outcome) {
        outcome
            .findings
            .iter()
            .for_each(|finding| self.add_finding(instance, finding, outcome.collision_odds));
        let at = self.swept.as_ref().map_or(String::new(), |constants| format!(" at {constants}"));
        for (name, location) in &outcome.idle_actions {
            self.warn(
                Diagnostic::warning(format!("the action `{name}` never fires{at}"))
                    .at(&location.source, location.span),
            );
        }
        if self.swept.is_none() {
            self.findings
                .report
                .set("idle_actions", Vec::from_iter(outcome.idle_actions.iter().map(|(name, _)| &**name)));
        }
        self.stats.clone_from(&outcome.stats);
    }

    fn add_finding(&mut self, instance: &Instance, finding: &Finding, collision_odds: Option<f64>) {
        let mut name = String::from_iter(finding.name.chars().take(LONGEST_NAME));
        name.extend((name.len() < finding.name.len()).then_some('…'));
        let is_in_root = self.specification.sources().next() == Some(&finding.location.source);
        let line = Some(finding.location.line());
        let heading = self.heading(Heading {
            name,
            kind: finding.kind.name(),
            line,
            statement: finding.statement.clone(),
        });
        let search = match finding.kind {
            Kind::Assumption => Search::Constants,
            _ if finding.is_temporal => Search::Liveness,
            _ => Search::Safety,
        };
        let mut basis = self.basis(instance, search);
        if let Some(odds) = collision_odds.filter(|_| search != Search::Constants) {
            let limit =
                format!("states hidden by a shared fingerprint, the odds of which are below {odds:.1e}");
            self.limits.extend((!self.limits.contains(&limit)).then(|| limit.clone()));
            basis.scope = basis.scope.not_claiming(limit);
        }
        basis.origin = (!is_in_root).then(|| finding.location.source.name().to_owned());
        match &finding.verdict {
            Ok(verdict) => self.findings.add_verdict(
                &heading,
                &Found::map(verdict.clone(), |trace| witness(&trace)),
                &basis,
            ),
            Err(why) => {
                self.warn(why.clone());
                self.findings.report.say(heading.summary(Verdict::Unsupported));
                let claim = assurance::Claim::new(
                    &heading.name,
                    &heading.statement,
                    Evidence::unsupported(why.message()),
                );
                self.findings.add(heading.claim(Verdict::Unsupported), claim);
            }
        }
    }
}
