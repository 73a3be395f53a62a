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
        Script::parse_structured_text(source, &settings)
    })
}

fn script(job: &mut Job<'_>) -> Result<Script, Diagnostic> {
    let mut others = job.options.clone();
    others.model.module_path.clear();
    Job { options: &others, findings: job.findings, ..*job }.without_tla_options()?;
    let constants = job.constants.iter();
    let settings =
        constants.fold(settings(job.options), |settings, &(name, value)| settings.with_constant(name, value));
    let mut script = parse(job.source, settings, job.options)?;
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
            return Err(Diagnostic::error(format!("{} changed while it was read", file.name())));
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
        model::answer(&script(job)?, &[], job, questions)
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        script(job)?;
        job.findings.note_unchecked("Structured Text states no property, so give --mtl or --requirements");
        Ok(())
    }

    fn follow(&self, job: &mut Job<'_>, log: &Log<'_>) -> Result<(), Failure> {
        conformance::follow(&script(job)?, job, log)
    }

    fn verify(&self, job: &mut Job<'_>) -> Result<Tally, Failure> {
        let period = self.period(job.source, job.constants)?;
        proofs::verify(&script(job)?, period, job)
    }
}
