//! TLA+ specifications, where a step of the next-state action is a tick.

mod conformance;
mod instance;

use std::path::{Path, PathBuf};

use certes_lang_tla::{self as tla, Search, Specification};
use certes_lasso::mtl::Atom;
use certes_lasso::{Oracle, Trace};
use certes_model_check::Checker;
use certes_report::Witness;
use certes_syntax::{Diagnostic, Severity, Source};

use self::instance::{ENGINE, add_report, config_file, failure, folders, witness};
use crate::{Basis, Failure, Job, Language, Log, Options, Questions, Reading, Subject};

pub(super) struct Tla;

struct Timed<'a> {
    checker: Checker<tla::Model<'a>>,
    basis: Basis,
}

impl Language for Tla {
    fn names(&self) -> &[&str] {
        &["tla", "tlaplus"]
    }

    fn takes_clock(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, options: &Options) -> Result<Reading, Diagnostic> {
        let folders = folders(source, options);
        let specification = Specification::parse(source, &folders);
        let modules = Vec::from_iter(specification.sources().skip(1).cloned());
        let config = config_file(source, options);
        let uncheckable = (!config.exists()).then(|| format!("there is no {}", config.display()));
        let mut dependencies = vec![config];
        dependencies.extend(modules.iter().flat_map(|module| places(Path::new(module.name()), &folders)));
        if specification.diagnostics().iter().any(|each| each.severity() != Severity::Warning) {
            // A module that is missing may turn up.
            dependencies.extend(folders);
        }
        Ok(Reading {
            diagnostics: specification.diagnostics().to_vec(),
            outline: specification.outline(),
            dependencies,
            uncheckable,
            imported: Some(Box::new(move |offset| {
                let found = specification.definition_at(offset)?;
                modules.contains(&found.source).then_some((found.source, found.span))
            })),
            ..Reading::default()
        })
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        let (mut instance, assumptions) = instance::compile(job)?;
        instance::skip_if_refuted(&assumptions)?;
        if !assumptions.holds() {
            return Err(Failure::Unfinished("the specification's ASSUMEs could not be decided".into()));
        }
        let atoms = questions
            .lower(|atom, source| instance.atom(atom, source).map_err(|fault| fault.diagnostic().clone()));
        let mut basis = Basis::proved(ENGINE, Search::Timed.method(), instance.scope(Search::Timed));
        basis.premises = job.findings.share(instance.premises(Search::Timed));
        job.findings.note_limits(&basis.scope);
        let mut timed = Timed { checker: Checker::new(instance.timed_model(job.budget)?), basis };
        questions.put_to(&mut timed, &atoms, job)?;
        job.findings.note_stats(timed.checker.stats(), ENGINE);
        Ok(())
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        let Some(mut instance) = instance::if_assumptions_hold(job)? else { return Ok(()) };
        let model = &job.options.model;
        let options =
            tla::Options::default().with_keep_going(model.keep_going).with_fingerprints(model.fingerprints);
        add_report(job, &instance.check(&options, job.budget).map_err(failure)?);
        Ok(())
    }

    fn follow(&self, job: &mut Job<'_>, log: &Log<'_>) -> Result<(), Failure> {
        let Some(mut instance) = instance::if_assumptions_hold(job)? else { return Ok(()) };
        conformance::follow(job, &mut instance, log)
    }
}

/// A module's file, and the files in earlier folders that would take its place.
fn places(module: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let name = Path::new(module.file_name().unwrap_or_default()).with_extension("tla");
    let earlier = folders.iter().map(|folder| folder.join(&name)).take_while(|place| place != module);
    earlier.chain([module.to_owned()]).collect()
}

impl<'a> Subject for Timed<'a> {
    type Atom = tla::Atom;
    type Oracle = Checker<tla::Model<'a>>;

    fn oracle(&mut self) -> &mut Self::Oracle {
        &mut self.checker
    }

    fn basis(&self) -> Basis {
        self.basis.clone()
    }

    fn witness(&self, run: &<Self::Oracle as Oracle<tla::Atom>>::Witness, _: &Trace<Atom>) -> Witness {
        witness(&self.checker.model().trace(run))
    }

    fn explain(&self, error: <Self::Oracle as Oracle<tla::Atom>>::Error) -> Failure {
        failure(self.checker.model().explain(error))
    }
}
