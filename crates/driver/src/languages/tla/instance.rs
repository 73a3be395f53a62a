//! A specification at one setting of its constants, and what is found on it.

use std::path::{Path, PathBuf};

use certes_lang_tla::{self as tla, Config, Finding, Instance, Report, Specification, Trace};
use certes_report::{Claim, Site, Verdict, Witness};
use certes_syntax::{Diagnostic, Severity, Source};
use serde_json::{Map, json};

use crate::{Engine, Failure, Job, Options};

pub(super) const ENGINE: &str = "explicit";
const LONGEST_NAME: usize = 72;

/// Where modules are sought.
pub(super) fn folders(source: &Source, options: &Options) -> Vec<PathBuf> {
    let own = Path::new(source.name()).parent().map(Path::to_path_buf);
    own.into_iter().chain(options.model.module_path.iter().cloned()).collect()
}

pub(super) fn config_file(source: &Source, options: &Options) -> PathBuf {
    options.model.config.clone().unwrap_or_else(|| Path::new(source.name()).with_extension("cfg"))
}

/// Compiles the specification, and checks its `ASSUME`s.
pub(super) fn compile(job: &mut Job<'_>) -> Result<(Instance, Report), Failure> {
    if !matches!(job.options.model.engine, Engine::Auto | Engine::Explicit) {
        return Err(Diagnostic::unsupported("only the explicit engine checks TLA+").into());
    }
    let config = job.findings.read(&config_file(job.source, job.options));
    let specification = Specification::parse(job.source, &folders(job.source, job.options));
    for module in specification.sources().skip(1) {
        job.findings.add_input(Path::new(module.name()), &certes_base::Budget::unlimited());
    }
    // The specification's own errors come before that of a missing configuration.
    let diagnostics = specification.diagnostics();
    if let Some(last) = diagnostics.iter().rposition(|each| each.severity() != Severity::Warning) {
        diagnostics[..last].iter().for_each(|each| job.findings.report.add_diagnostic(each.clone()));
        return Err(diagnostics[last].clone().into());
    }
    let config =
        Config::new(&config.map_err(|error| error.with_help("name the configuration with --config"))?);
    let config =
        job.constants.iter().fold(config, |config, (name, value)| config.with_constant(*name, value));
    let mut instance = Instance::new(&specification, &config, job.budget).map_err(failure)?;
    if let Some(clock) = &job.options.model.clock {
        instance.set_clock(&Source::new("the clock", clock)).map_err(failure)?;
    }
    instance.warnings().iter().for_each(|warning| job.findings.warn(warning.clone()));
    let assumptions = instance.check_assumptions(job.budget).map_err(failure)?;
    Ok((instance, assumptions))
}

pub(super) fn skip_if_refuted(assumptions: &Report) -> Result<(), Failure> {
    match assumptions.refuted() {
        Some(broken) => {
            Err(Failure::Skipped(format!("the ASSUME at line {} is false", broken.location().line())))
        }
        None => Ok(()),
    }
}

/// The instance, unless its `ASSUME`s are the result. In a sweep, one that breaks them is skipped.
pub(super) fn if_assumptions_hold(job: &mut Job<'_>) -> Result<Option<Instance>, Failure> {
    let (instance, assumptions) = compile(job)?;
    if job.findings.is_sweep() {
        skip_if_refuted(&assumptions)?;
    }
    if !assumptions.printed().is_empty() {
        job.findings.report.printed.get_or_insert_default().extend_from_slice(assumptions.printed());
    }
    if !assumptions.holds() {
        add_report(job, &assumptions);
    }
    Ok(assumptions.holds().then_some(instance))
}

pub(super) fn add_report(job: &mut Job<'_>, report: &Report) {
    report.findings().iter().for_each(|finding| add_finding(job, finding));
    let findings = &mut *job.findings;
    for (name, location) in report.idle_actions() {
        let message = findings.at_instance(&format!("the action `{name}` never fires"));
        findings.warn(Diagnostic::warning(message).at(&location.source, location.span));
    }
    if !findings.is_sweep() {
        findings.report.idle_actions =
            Some(report.idle_actions().iter().map(|(name, _)| name.to_string()).collect());
    }
    if let Some(stats) = report.stats() {
        findings.note_stats(stats.clone(), ENGINE);
    }
}

fn add_finding(job: &mut Job<'_>, finding: &Finding) {
    let location = finding.location();
    let mut name = String::from_iter(finding.name().chars().take(LONGEST_NAME));
    if name.len() < finding.name().len() {
        name.push('…');
    }
    let mut basis = finding.claim(&name);
    let mut shown = Claim::new(name, finding.kind().name(), Some(location.line()), Verdict::Unsupported);
    if location.source == *job.source {
        shown.site = Some(Site::new(finding.name(), location.span));
    } else {
        shown.file = Some(location.source.name().to_owned());
        basis = basis.with_origin(format!("{}:{}", location.source.name(), location.line()));
    }
    job.findings.share(finding.premises().iter().cloned());
    job.findings.note_limits(basis.scope());
    match finding.verdict() {
        Ok(verdict) => {
            shown.engine = Some(ENGINE.to_owned());
            job.findings.add_found(shown, verdict.clone().map(|trace| witness(&trace)), basis);
        }
        Err(why) => {
            shown.reason = Some(why.message().to_owned());
            job.findings.warn(why.clone());
            job.findings.add(shown, basis);
        }
    }
}

pub(super) fn witness(trace: &Trace) -> Witness {
    let step = |action: &Option<String>| Map::from_iter([("action".to_owned(), json!(action))]);
    let states = trace
        .states
        .iter()
        .map(|state| state.iter().map(|each| (each.name.clone(), each.json.clone())).collect());
    Witness {
        states: states.collect(),
        inputs: trace.actions.iter().map(step).collect(),
        loop_start: trace.loop_start,
        own_text: Some(trace.to_string()),
        ..Witness::default()
    }
}

/// An evaluation that failed, or that reached a limit.
pub(super) fn failure(failed: impl Into<tla::Failure>) -> Failure {
    let tla::Failure { fault, trace, .. } = failed.into();
    match fault.stop_reason() {
        Some(reason) => Failure::Unfinished(reason.to_string()),
        None => Failure::Input(
            fault.diagnostic().clone(),
            (!trace.states.is_empty()).then(|| witness(&trace).into()),
        ),
    }
}
