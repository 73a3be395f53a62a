//! Models that NuSMV, nuXmv or Spin checks.

use std::collections::HashSet;
use std::path::Path;

use certes_assurance::{Claim, Evidence, Scope, Verdict};
use certes_lasso::mtl::{Atom, Function};
use certes_lasso::{Oracle, Trace};
use certes_model_check::Verdict as Found;
use certes_model_check::external::{ExternalError, NuSmv, Spin, Stated};
use certes_report::{self as report, Witness};
use certes_syntax::{Diagnostic, Source};

use crate::{Basis, Engine, Failure, Findings, Job, Language, Options, Questions, Reading, Subject};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum External {
    NuSmv,
    Spin,
}

struct Checker<O> {
    oracle: O,
    basis: Basis,
}

impl Language for External {
    fn names(&self) -> &[&str] {
        if *self == Self::Spin { &["pml", "prom", "promela"] } else { &[] }
    }

    fn is_asked_for(&self, options: &Options) -> bool {
        matches!(
            (self, options.model.engine),
            (Self::Spin, Engine::Spin) | (Self::NuSmv, Engine::Nusmv | Engine::Nuxmv)
        )
    }

    fn has_past(&self) -> bool {
        *self == Self::NuSmv
    }

    fn read(&self, _: &Source, _: &Options) -> Result<Reading, Diagnostic> {
        let uncheckable = Some("an editor does not run other checkers".to_owned());
        Ok(Reading { uncheckable, ..Reading::default() })
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        let (command, mut basis) = self.prepare(job)?;
        let engine = basis.engine.clone().unwrap_or_default();
        let atoms = questions.lower(|atom, source| {
            match [Function::Previous, Function::Missing].into_iter().find(|&function| atom.calls(function)) {
                Some(function) => {
                    let message =
                        format!("`{}` is not supported with {engine} as the engine", function.name());
                    Err(Diagnostic::unsupported(message).at(source, atom.span()))
                }
                None => Ok(atom.clone()),
            }
        });
        match self {
            Self::Spin => {
                let oracle = spin(job, &mut basis)?.with_command(&command[0], &command[1..]);
                questions.put_to(&mut Checker { oracle, basis }, &atoms, job)
            }
            Self::NuSmv => {
                let oracle = nusmv(job, &mut basis)?.with_command(&command[0], &command[1..]);
                questions.put_to(&mut Checker { oracle, basis }, &atoms, job)
            }
        }
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        if *self == Self::NuSmv {
            let error = Diagnostic::error("NuSMV is asked only about requirements");
            return Err(error.with_help("give --mtl or --requirements").into());
        }
        let (command, mut basis) = self.prepare(job)?;
        let spin = spin(job, &mut basis)?.with_command(&command[0], &command[1..]);
        for (stated, found) in spin.check_own(job.budget).map_err(failure)? {
            let (name, kind) = match &stated {
                Stated::Claim(name) => (name.as_str(), "ltl"),
                Stated::EndStates => ("no invalid end state", "deadlock"),
                Stated::AcceptLabels => ("no cycle through an accept label", "ltl"),
                _ => ("no assertion fails", "assertion"),
            };
            let verdict = match &found {
                Found::Holds(_) => basis.evidence.clone().into(),
                Found::Refuted(_) => Verdict::refuted("a run on which it fails"),
                Found::Unknown(reason) => Verdict::unknown(reason.to_string()),
            };
            let claim = Claim::new(name, name, verdict).with_scope(basis.scope.clone());
            let mut shown = report::Claim::new(name, kind, None, report::Verdict::Holds);
            shown.engine.clone_from(&basis.engine);
            let witness = |transcript| Witness { transcript: Some(transcript), ..Witness::default() };
            job.findings.add_found(shown, found.map(witness), claim);
        }
        Ok(())
    }
}

impl External {
    /// The checker's command line, which is not empty, and what its answers rest on.
    fn prepare(self, job: &mut Job<'_>) -> Result<(Vec<String>, Basis), Diagnostic> {
        job.without_tla_options()?;
        let (engine, program, method) = match (self, job.options.model.engine) {
            (Self::Spin, Engine::Auto | Engine::Spin) => ("spin", "spin", "exhaustive search"),
            (Self::Spin, _) => return Err(Diagnostic::error("only Spin checks Promela")),
            (Self::NuSmv, Engine::Nuxmv) => ("nusmv", "nuXmv", "symbolic LTL checking"),
            (Self::NuSmv, _) => ("nusmv", "NuSMV", "symbolic LTL checking"),
        };
        let command = shlex::split(job.options.model.checker.as_deref().unwrap_or(program))
            .filter(|words| !words.is_empty())
            .ok_or_else(|| Diagnostic::error("--checker is not a command line"))?;
        let scope =
            job.constants.iter().fold(Scope::new(), |scope, (name, value)| scope.with_constant(*name, value));
        let mut basis =
            Basis::new(Evidence::proved(engine, format!("{method} by {}", command.join(" "))), scope);
        basis.engine = Some(engine.to_owned());
        job.findings.report.stats.engine = Some(engine.to_owned());
        Ok((command, basis))
    }
}

/// Spin's constants are the preprocessor's.
fn spin(job: &mut Job<'_>, basis: &mut Basis) -> Result<Spin, Diagnostic> {
    let text = job.source.text();
    let included = includes(job.source, job.findings);
    let texts = Vec::from_iter(included.iter().flatten().chain([job.source]).map(Source::text));
    let words = || texts.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    if included.is_none() {
        job.findings.note_unhashed_input();
        basis.scope = basis.scope.clone().not_claiming("that files which the model includes are unchanged");
    } else if let Some((name, _)) = job.constants.iter().find(|(name, _)| !words().any(|word| word == *name))
    {
        return Err(Diagnostic::error(format!("the model has no macro `{name}`")));
    }
    // Spin reads the file itself, so a verdict would be about whatever stands there.
    if !Source::read(job.source.name()).is_ok_and(|saved| saved.text() == text) {
        return Err(Diagnostic::error(format!("Spin needs the model saved as {}", job.source.name())));
    }
    let spin = Spin::new(job.source.name());
    Ok(job.constants.iter().fold(spin, |spin, &(name, value)| spin.with_constant(name, value)))
}

/// Reads and hashes the files that a model includes, at any depth. `None` if one is not plainly named, or not there.
fn includes(model: &Source, findings: &mut Findings) -> Option<Vec<Source>> {
    let mut seen = HashSet::new();
    let mut found = vec![model.clone()];
    let mut done = 0;
    while let Some(source) = found.get(done).cloned() {
        let directives = source.text().lines().filter_map(|line| line.trim_start().strip_prefix('#'));
        for operand in directives.filter_map(|directive| directive.trim_start().strip_prefix("include")) {
            let (name, _) = operand.trim_start().strip_prefix('"')?.split_once('"')?;
            let file = Path::new(source.name()).parent()?.join(name);
            if seen.insert(file.canonicalize().ok()?) {
                found.push(findings.read(&file).ok()?);
            }
        }
        done += 1;
    }
    Some(found.split_off(1))
}

fn nusmv(job: &mut Job<'_>, basis: &mut Basis) -> Result<NuSmv, Diagnostic> {
    if !job.constants.is_empty() {
        return Err(Diagnostic::unsupported("--const does not work with NuSMV as the engine"));
    }
    let nusmv = NuSmv::new(job.source.text());
    if nusmv.assumes_fairness() {
        let evidence = Evidence::assumed("declared in the model");
        basis.premises =
            job.findings.share([Claim::new("fairness", "the model's fairness conditions", evidence)]);
    }
    Ok(nusmv)
}

impl<O: Oracle<Atom, Witness = String, Error = ExternalError>> Subject for Checker<O> {
    type Atom = Atom;
    type Oracle = O;

    const LARGEST_BOUND: u64 = 256;

    fn oracle(&mut self) -> &mut O {
        &mut self.oracle
    }

    fn basis(&self) -> Basis {
        self.basis.clone()
    }

    /// The states hold only the formula's atoms, and the rest is in the checker's own words.
    fn witness(&self, transcript: &String, trace: &Trace<Atom>) -> Witness {
        Witness { transcript: Some(transcript.clone()), ..trace.into() }
    }

    fn explain(&self, error: ExternalError) -> Failure {
        failure(error)
    }
}

fn failure(error: ExternalError) -> Failure {
    let diagnostic = Diagnostic::error(error.to_string());
    match error {
        ExternalError::Atom(_) => Failure::Formula(diagnostic),
        ExternalError::Run { error, .. } if error.kind() != std::io::ErrorKind::Other => {
            diagnostic.with_help("install it, or name it with --checker").into()
        }
        _ => diagnostic.into(),
    }
}
