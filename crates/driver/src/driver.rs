//! One call for each job.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use certes_base::Budget;
use certes_lasso::mtl::ltl::Syntax;
use certes_model_check::Sweep;
use certes_report::{Alert, Command, FileResult, Report, Tally};
use certes_syntax::{Diagnostic, Source, lex};
use indexmap::IndexSet;

use crate::certificate::Certifier;
use crate::findings::{Failure, Findings};
use crate::job::Job;
use crate::language::{Format, Language};
use crate::logs::{self, Log, Logs, Watched};
use crate::options::Options;
use crate::premises::Premises;
use crate::question::Questions;
use crate::requirement::{Reader, Requirements};
use crate::subject::Judge;
use crate::{assure, gate, languages, sweep, vary};

/// A model or a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file, whose hash the claims record.
    File(PathBuf),
    /// A text, whose name tells its language and its folder. Claims about it never pass for fresh.
    Text(Source),
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Input {
    fn from(path: &P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self::Text(source)
    }
}

impl Input {
    fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Text(source) => Path::new(source.name()),
        }
    }

    fn open(&self, findings: &mut Findings) -> Result<Source, Diagnostic> {
        match self {
            Self::File(path) => findings.add_input(path, &Budget::unlimited()),
            Self::Text(_) => findings.note_unhashed_input(),
        }
        findings.dossier.name_subject(&self.path().display().to_string());
        match self {
            Self::File(path) => Source::read(path),
            Self::Text(source) => Ok(source.clone()),
        }
    }
}

/// The languages that are known, and the jobs that can be done on their files.
pub struct Driver {
    languages: Vec<Box<dyn Language>>,
}

impl Default for Driver {
    fn default() -> Self {
        Self { languages: languages::built_in() }
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.languages.iter().map(|language| language.names())).finish()
    }
}

impl Driver {
    /// With the languages whose features are on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a language, which goes before any other of the same extension.
    #[must_use]
    pub fn with_language(mut self, language: impl Language + 'static) -> Self {
        self.languages.insert(0, Box::new(language));
        self
    }

    /// The language that the options name, or else that of the file's extension.
    pub fn language(&self, file: &Path, options: &Options) -> Result<&dyn Language, Diagnostic> {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let name = options.language.as_deref().unwrap_or(&extension).to_lowercase();
        let mut all = self.languages.iter().map(Box::as_ref);
        let takes =
            |language: &&dyn Language| language.names().contains(&&*name) || language.is_asked_for(options);
        all.find(takes).ok_or_else(|| {
            let known = self.languages.iter().filter_map(|language| language.names().first());
            let known = Vec::from_iter(known.map(|extension| format!(".{extension}")));
            Diagnostic::error(format!("cannot tell the language of {}", file.display()))
                .with_help(format!("its name should end in one of {}", known.join(", ")))
        })
    }

    /// Finds the strongest bounds of the requirements that all fair runs of a model meet.
    pub fn weaken(&self, model: impl Into<Input>, options: &Options, budget: &Budget) -> Report {
        self.on_model(Command::Weaken, &model.into(), None, options, budget)
    }

    /// Checks the requirements on a model as they are written, or if there are none its own properties.
    pub fn check(&self, model: impl Into<Input>, options: &Options, budget: &Budget) -> Report {
        self.on_model(Command::Check, &model.into(), None, options, budget)
    }

    /// Decides whether a log is a run of a model.
    pub fn follow(&self, model: impl Into<Input>, log: &Path, options: &Options, budget: &Budget) -> Report {
        self.on_model(Command::Check, &model.into(), Some(log), options, budget)
    }

    /// Finds the strongest bounds of the requirements that none of the logs refutes.
    pub fn weaken_logs(&self, logs: &[impl AsRef<Path>], options: &Options, budget: &Budget) -> Report {
        on_logs(Command::Weaken, &Vec::from_iter(logs.iter().map(AsRef::as_ref)), options, budget)
    }

    /// Judges the requirements on logs as they are written.
    pub fn eval(&self, logs: &[impl AsRef<Path>], options: &Options, budget: &Budget) -> Report {
        on_logs(Command::Eval, &Vec::from_iter(logs.iter().map(AsRef::as_ref)), options, budget)
    }

    /// Judges the requirements on a table or JSON Lines while it comes, in bounded memory. `alert` is told of each
    /// violation as soon as it is certain. A thread reads the input, so that the budget holds while nothing comes.
    pub fn monitor(
        &self,
        input: impl Read + Send + 'static,
        options: &Options,
        budget: &Budget,
        mut alert: impl FnMut(&Alert),
    ) -> Report {
        run(Command::Monitor, [Path::new(logs::LIVE_INPUT)], options, |options, findings| {
            let requirements = for_logs(options, options.log.time.is_some())?;
            findings.note_unhashed_input();
            let questions = ask(Command::Monitor, &requirements, options, findings)?;
            let watched = Watched::read(input, &requirements, options, findings, budget, &mut alert);
            answer(&questions, watched, findings)
        })
    }

    /// Lists the names, types and rates of all that a log has.
    pub fn signals(&self, log: &Path, options: &Options, budget: &Budget) -> Report {
        run(Command::Signals, [log], options, |options, findings| {
            match logs::signals(log, &options.log, budget) {
                Ok(signals) => findings.report.signals = Some(signals),
                Err(failure) => findings.fail(failure),
            }
            Ok(())
        })
    }

    /// Proves programs, each by itself.
    pub fn verify(
        &self,
        programs: impl IntoIterator<Item: Into<Input>>,
        options: &Options,
        budget: &Budget,
    ) -> Report {
        let programs = Vec::from_iter(programs.into_iter().map(Into::into));
        run(Command::Verify, programs.iter().map(Input::path), options, |options, findings| {
            if programs.is_empty() {
                return Err(Diagnostic::error("give a program to verify"));
            } else if options.proof.explain.is_some() && programs.len() > 1 {
                return Err(Diagnostic::error("--explain takes one file"));
            }
            findings.profile = assure::floor(options)?;
            let sweep = options.sweep()?;
            let constants = sweep::only(&sweep)?;
            for program in &programs {
                let first = findings.report.claims.len();
                let mut tally = None;
                let verdict = findings.apart(|findings| {
                    match self.verify_one(program, &constants, options, budget, findings) {
                        Ok(found) => tally = Some(found),
                        Err(failure) => findings.fail(failure),
                    }
                });
                let report = &mut findings.report;
                if let Some(Tally::Program { .. }) = tally {
                    report.stats.obligations = Some(report.claims.len());
                }
                let name = program.path().display().to_string();
                report.files.push(FileResult { name, verdict, claims: report.claims.len() - first, tally });
            }
            let case = findings.conclude()?;
            assure::enforce(case, findings)
        })
    }

    /// Joins the evidence that a manifest lists into one case, and judges it under a profile.
    pub fn assure(&self, manifest: &Path, options: &Options) -> Report {
        run(Command::Assure, [manifest], options, |options, findings| {
            assure::judge(manifest, options, &mut findings.report)
        })
    }

    /// Writes a file, or with none the formula of the options, in another tool's language.
    pub fn translate(
        &self,
        file: Option<Input>,
        format: Format,
        options: &Options,
        budget: &Budget,
    ) -> Report {
        run(Command::Translate, file.iter().map(Input::path), options, |options, findings| {
            let output = match (format, &file) {
                (Format::Nusmv, _) => Ok(Reader::new(options).export(Syntax::NuSmv)?),
                (Format::Spin, _) => Ok(Reader::new(options).export(Syntax::Spin)?),
                (_, None) => return Err(Diagnostic::error("give the file to translate")),
                (_, Some(file)) => {
                    let language = self.language_for(file, format, options)?;
                    let source = &file.open(findings)?;
                    let sweep = options.sweep()?;
                    let constants = &sweep::only(&sweep)?;
                    language.translate(&mut Job { source, constants, options, budget, findings }, format)
                }
            };
            match output {
                Ok(output) => findings.report.output = Some(output),
                Err(failure) => findings.fail(failure),
            }
            Ok(())
        })
    }

    /// Where only one language can be written in the format, a file of no known extension is taken to be in it.
    fn language_for(
        &self,
        file: &Input,
        format: Format,
        options: &Options,
    ) -> Result<&dyn Language, Diagnostic> {
        self.language(file.path(), options).or_else(|unknown| match format {
            Format::Rust | Format::StructuredText => self.language(Path::new("any.scan"), options),
            Format::Jani => self.language(Path::new("any.heyvl"), options),
            _ => Err(unknown),
        })
    }

    fn verify_one(
        &self,
        program: &Input,
        constants: &[(&str, &str)],
        options: &Options,
        budget: &Budget,
        findings: &mut Findings,
    ) -> Result<Tally, Failure> {
        let language = self.language(program.path(), options)?;
        findings.dossier.begin_section(&findings.report);
        let source = &program.open(findings)?;
        // It would be a program with nothing to prove, but is more likely a save or an export that failed.
        if source.text().chars().all(lex::is_blank) {
            return Err(Diagnostic::error(format!("{} is empty", source.name())).into());
        }
        language.verify(&mut Job { source, constants, options, budget, findings })
    }

    fn on_model(
        &self,
        command: Command,
        model: &Input,
        log: Option<&Path>,
        options: &Options,
        budget: &Budget,
    ) -> Report {
        run(command, [model.path()].into_iter().chain(log), options, |options, findings| {
            let language = self.language(model.path(), options)?;
            if options.model.node.is_some() && !language.has_nodes() {
                return Err(Diagnostic::error("--node is for Structured Text and Lustre"));
            }
            findings.certifier = Certifier::new(options)?;
            let sweep = options.sweep()?;
            let source = &model.open(findings)?;
            let reader = Reader { tick: tick(language, source, &sweep, options)?, ..Reader::new(options) };
            let settings = certes_lang_requirements::Options::new();
            let settings = if language.has_past() { settings } else { settings.avoiding_past() };
            let mut requirements = match command {
                Command::Weaken => Some(reader.required(settings.clone())?),
                _ => reader.read(settings.clone())?,
            };
            let is_restricted = !options.model.assume.is_empty() || !options.model.without.is_empty();
            match &mut requirements {
                _ if !is_restricted || language.is_requirements() => {}
                Some(requirements) => requirements.assumed = Premises::assumed(&reader, settings, findings)?,
                None if log.is_none()
                    && language.checks_under_assumptions()
                    && !options.model.assume.is_empty() => {}
                None => {
                    let error = Diagnostic::error(format!(
                        "--assume and --without do not restrict this check of {}",
                        source.name()
                    ));
                    return Err(error.with_help("give what is to be checked with --mtl or --requirements"));
                }
            }
            if requirements.is_some() && (log.is_some() || options.model.fingerprints) {
                return Err(Diagnostic::error("--trace and --fingerprints do not go with requirements"));
            }
            if options.model.clock.is_some() && (requirements.is_none() || !language.takes_clock()) {
                let message = "on a model, --time is for requirements on SMV and TLA+, with our own engines";
                return Err(Diagnostic::error(message));
            }
            findings.report.clock.clone_from(&options.model.clock);
            let varied = options.weakening.constant.as_deref().filter(|_| command == Command::Weaken);
            if varied.is_some() && sweep::only(&sweep).is_err() {
                return Err(Diagnostic::error("with --vary-const, give each constant one value"));
            }
            let questions =
                requirements.as_ref().map(|all| ask(command, all, options, findings)).transpose()?;
            let log = log.map(Log::new);

            // A table is wanted whole, but one failing instance settles a model's own properties.
            let keeps_going = questions.is_some() || options.model.keep_going;
            let work = |constants: &[(&str, &str)], findings: &mut Findings| {
                let job = &mut Job { source, constants, options, budget, findings };
                let before = job.findings.report.claims.len();
                job.findings.dossier.set_constants(constants);
                match (&questions, &log) {
                    (Some(questions), _) => language.answer(job, questions),
                    (None, Some(log)) => language.follow(job, log),
                    (None, None) => language.check(job),
                }?;
                job.findings.expect_claims_after(before);
                Ok(())
            };
            sweep::run(&sweep, keeps_going, findings, budget, |constants, findings| {
                work(constants, findings)?;
                varied.map_or(Ok(()), |name| vary::constant(name, constants, findings, work))
            });
            questions.iter().for_each(|questions| questions.tabulate(findings));
            findings.conclude().map(drop)
        })
    }
}

/// Does a job. One that fails before it begins gives a report of that error alone.
fn run<'a>(
    command: Command,
    subjects: impl IntoIterator<Item = &'a Path>,
    options: &Options,
    job: impl FnOnce(&Options, &mut Findings) -> Result<(), Diagnostic>,
) -> Report {
    let mut findings = Findings::default();
    findings.allow_vacuous = options.allow_vacuous;
    let outcome = match command {
        Command::Weaken => gate::around(options, &mut findings, job),
        _ => job(options, &mut findings),
    };
    let inputs = std::mem::take(&mut findings.report.inputs);
    let mut report = outcome.map_or_else(Report::from, |()| findings.report);
    report.command = Some(command);
    report.subjects = subjects.into_iter().map(|path| path.display().to_string()).collect();
    report.inputs = inputs;
    report
}

fn ask<'a>(
    command: Command,
    requirements: &'a Requirements,
    options: &Options,
    findings: &mut Findings,
) -> Result<Questions<'a>, Diagnostic> {
    let questions = Questions::new(requirements, (command == Command::Weaken).then_some(&options.weakening))?;
    requirements.enter(findings);
    Ok(questions)
}

fn on_logs(command: Command, files: &[&Path], options: &Options, budget: &Budget) -> Report {
    run(command, files.iter().copied(), options, |options, findings| {
        let requirements = for_logs(options, options.log.are_in_time(files)?)?;
        let read = |findings: &mut Findings| {
            let questions = ask(command, &requirements, options, findings)?;
            let is_weakening = command == Command::Weaken;
            Ok::<_, Diagnostic>((
                questions,
                Logs::read(files, &requirements, is_weakening, options, findings, budget),
            ))
        };
        let inputs = options.log.inputs(files);
        let (questions, logs) = if options.log.unhashed {
            findings.report.inputs.extend(inputs);
            findings.note_unhashed_input();
            read(findings)?
        } else {
            findings.add_inputs_during(&inputs, budget, read)?
        };
        answer(&questions, logs, findings)
    })
}

fn for_logs(options: &Options, is_in_time: bool) -> Result<Requirements, Diagnostic> {
    if !options.constants.is_empty() || options.weakening.constant.is_some() {
        return Err(Diagnostic::error("a log has no constants for --const to set"));
    }
    Reader { is_in_time, ..Reader::new(options) }
        .required(certes_lang_requirements::Options::new().for_logs())
}

fn answer(
    questions: &Questions<'_>,
    logs: Result<impl Judge, Diagnostic>,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    if let Err(failure) = logs.map_err(Failure::from).and_then(|mut logs| questions.ask(&mut logs, findings))
    {
        findings.fail(failure);
    }
    questions.tabulate(findings);
    findings.conclude().map(drop)
}

/// A model's period is its tick, and any other is an error. Where the instances differ in it, there is none.
fn tick(
    language: &dyn Language,
    source: &Source,
    sweep: &Sweep,
    options: &Options,
) -> Result<Option<Duration>, Diagnostic> {
    let mut periods = IndexSet::new();
    for constants in sweep.instances() {
        periods.extend(language.period(source, &constants)?);
    }
    let Some(given) = options.requirements.tick else {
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
