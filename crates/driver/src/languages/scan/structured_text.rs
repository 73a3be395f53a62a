//! Plain Structured Text, which states no property of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_lang_scan::{Script, Settings};
use certes_report::Tally;
use certes_syntax::{Diagnostic, Severity, Source};

use super::{conformance, model, premises, proofs};
use crate::{Failure, Job, Language, Log, Options, Questions, Reading};

pub(in crate::languages) struct StructuredText;

fn settings(options: &Options) -> Settings {
    let settings = options.model.node.iter().fold(Settings::new(), Settings::with_unit);
    options.requirements.tick.into_iter().fold(settings, Settings::with_period)
}

/// The other `.st` files in the file's own folder, and those in the folders that the options name.
fn other_files(source: &Source, options: &Options) -> Vec<Source> {
    let own = Path::new(source.name());
    let folders = own.parent().into_iter().chain(options.model.module_path.iter().map(PathBuf::as_path));
    let mut seen = HashSet::<_>::from_iter(own.canonicalize());
    let mut files = Vec::new();
    for folder in folders {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
        let mut paths = Vec::from_iter(entries.map(|entry| folder.join(entry.file_name())));
        paths.retain(|path| {
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("st")) && path.is_file()
        });
        paths.sort();
        paths.retain(|path| path.canonicalize().is_ok_and(|path| seen.insert(path)));
        files.extend(paths.iter().filter_map(|path| Source::read(path).ok()));
    }
    files
}

/// Other files are opened only for one that cannot be read by itself.
fn parse(source: &Source, settings: Settings, options: &Options) -> Result<Script, Diagnostic> {
    Script::parse_structured_text(source, &settings).or_else(|_| {
        let settings = other_files(source, options).into_iter().fold(settings, Settings::with_other_file);
        Script::parse_structured_text(source, &settings.with_library())
    })
}

/// The units to take one by one. A requirement or an assumption is about one unit, which must then be named.
fn separate_units(job: &Job<'_>) -> Result<Vec<String>, Diagnostic> {
    let Options { model, requirements, .. } = job.options;
    let has_requirements = requirements.formula.is_some() || requirements.file.is_some();
    if model.node.is_some() || has_requirements || !model.assume.is_empty() {
        return Ok(Vec::new());
    }
    Script::separate_units(job.source)
}

/// Proves the obligations of each unit by itself.
fn verify_each(units: &[String], job: &mut Job<'_>) -> Result<Tally, Failure> {
    let note = format!("each of `{}` is verified by itself", units.join("`, `"));
    job.findings.warn(Diagnostic::new(Severity::Note, note).with_help("--node picks one"));
    let first = job.findings.report.claims.len();
    let mut reals = false;
    let mut doubts = 0;
    for unit in units {
        job.findings.dossier.begin_part(&job.findings.report, unit);
        let script = script(job, Some(unit))?;
        let known = job.findings.report.claims.len();
        doubts += proofs::prove(&script, job)?.1;
        reals |= script.controller().has_reals();
        // Two units may call one function.
        for claim in job.findings.report.claims.iter_mut().skip(known) {
            claim.name += &format!(", in {unit}");
        }
    }
    if job.findings.report.claims.len() == first {
        job.findings.note_unchecked(format!("{} has nothing to prove", job.source.name()));
    }
    Ok(Tally::Controller { reals, doubts })
}

/// Without a `unit`, that is for the options or the file to say.
fn script(job: &mut Job<'_>, unit: Option<&str>) -> Result<Script, Failure> {
    let mut others = job.options.clone();
    others.model.module_path.clear();
    Job { options: &others, findings: job.findings, ..*job }.without_tla_options()?;
    let constants = job.constants.iter();
    let settings =
        constants.fold(settings(job.options), |settings, &(name, value)| settings.with_constant(name, value));
    let settings = unit.into_iter().fold(settings, Settings::with_unit).with_budget(job.budget.clone());
    let mut script = parse(job.source, settings, job.options).map_err(|error| match job.budget.check() {
        Ok(()) => Failure::from(error),
        Err(reason) => Failure::Unfinished(reason.to_string()),
    })?;
    // The file has no place to say which inputs can come, without which few obligations hold.
    for premise in premises(job, Script::task_interval(job.source)?)?.all {
        if let Ok(stated) = &premise.stated {
            script.assume(
                stated.formula(),
                &stated.source,
                &format!("{}, at {}", premise.id, premise.origin()),
            );
        }
    }
    for file in script.other_files() {
        if job.findings.read(Path::new(file.name()))?.text() != file.text() {
            return Err(Diagnostic::error(format!("{} changed while it was read", file.name())).into());
        }
        job.findings
            .warn(Diagnostic::new(Severity::Note, format!("declarations were taken from {}", file.name())));
    }
    for note in script.notes() {
        job.findings.warn(note.clone());
    }
    Ok(script)
}

impl Language for StructuredText {
    fn names(&self) -> &[&str] {
        &["st"]
    }

    fn is_program(&self) -> bool {
        true
    }

    fn has_nodes(&self) -> bool {
        true
    }

    /// A file that only lacks a period has nothing wrong with it.
    fn read(&self, source: &Source, options: &Options) -> Result<Reading, Diagnostic> {
        let read = |settings: Settings| parse(source, settings, options);
        let (script, uncheckable) = match read(settings(options)) {
            Ok(script) => (script, None),
            Err(error) if self.period(source, &[])?.is_some() => return Err(error),
            Err(_) => {
                let script = read(settings(options).with_period(Duration::from_millis(1)))?;
                (script, Some("it has timers, and no one task gives the period".to_owned()))
            }
        };
        let dependencies = script.other_files().iter().map(|file| file.name().into()).collect();
        Ok(Reading { outline: script.outline().clone(), dependencies, uncheckable, ..Reading::default() })
    }

    fn period(&self, source: &Source, _: &[(&str, &str)]) -> Result<Option<Duration>, Diagnostic> {
        Script::task_interval(source)
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        model::answer(&script(job, None)?, &[], job, questions)
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        let units = separate_units(job)?;
        if units.is_empty() {
            script(job, None)?;
        }
        for unit in &units {
            script(job, Some(unit))?;
        }
        job.findings.note_unchecked("Structured Text states no property, so give --mtl or --requirements");
        Ok(())
    }

    fn follow(&self, job: &mut Job<'_>, log: &Log<'_>) -> Result<(), Failure> {
        conformance::follow(&script(job, None)?, job, log)
    }

    fn verify(&self, job: &mut Job<'_>) -> Result<Tally, Failure> {
        let units = separate_units(job)?;
        if !units.is_empty() {
            return verify_each(&units, job);
        }
        let period = self.period(job.source, job.constants)?;
        proofs::verify(&script(job, None)?, period, job)
    }
}
