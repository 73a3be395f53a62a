//! SMV and TLA+ models.

use std::path::{Path, PathBuf};

use certes_lang_smv::{self as smv, Model};
use certes_lang_tla::{self as tla, Config, Instance, Specification};
use certes_model_check::{CheckError, Verdict};
use certes_syntax::{Diagnostic, Severity, Source};

use super::{Language, Reading};
use crate::check::{Check, Standing, Verified};
use crate::dependency::Dependency;
use crate::job::Effort;
use crate::settings::Settings;

pub(super) static SMV: Language =
    Language { names: &["smv", "nusmv"], read: read_smv, verify: verify_smv, glossary: None };
pub(super) static TLA: Language =
    Language { names: &["tla", "tlaplus"], read: read_tla, verify: verify_tla, glossary: None };

fn judged(check: Check, verdict: &Verdict<impl ToString>) -> Check {
    match verdict {
        Verdict::Holds(_) => check.decided(Standing::Holds, ""),
        Verdict::Refuted(run) => Check {
            trace: run.as_ref().map(ToString::to_string).unwrap_or_default(),
            ..check.decided(Standing::Refuted, "")
        },
        Verdict::Unknown(reason) => check.decided(Standing::Unknown, reason),
    }
}

/// A search that ended with no verdict at all.
fn unfinished(source: &Source, why: impl ToString) -> Verified {
    let check = Check::new("the model's properties", source.line_span(1).unwrap_or_default());
    Verified { checks: vec![check.decided(Standing::Unknown, why)], ..Verified::default() }
}

fn specified(specification: &smv::Specification) -> Check {
    Check::new(specification.statement(), specification.keyword())
}

fn read_smv(source: &Source, _: &Settings) -> Result<Reading, Diagnostic> {
    let outline = smv::outline(source)?;
    Ok(match Model::parse(source) {
        Ok(model) => {
            let checks = model.specifications().iter().map(specified).collect();
            Reading { diagnostics: model.warnings().to_vec(), outline, checks, ..Reading::default() }
        }
        Err(error) => Reading { diagnostics: vec![error], outline, ..Reading::default() },
    })
}

fn verify_smv(source: &Source, effort: &Effort<'_>) -> Result<Verified, Diagnostic> {
    // Most models need no solver, so the lack of one is left for the engine to report.
    let solver = effort.solver().ok();
    let mut model = Model::parse(source)?.with_checkers(|checker| {
        solver.iter().cloned().fold(checker, |checker, solver| checker.with_solver(solver))
    });
    let report = match model.check(&effort.search()) {
        Ok(report) => report,
        Err(error @ CheckError::Model { .. }) => return Err(model.explain(&error)),
        Err(other) => return Ok(unfinished(source, other)),
    };
    let found = report.findings().iter().enumerate().map(|(number, finding)| {
        let (check, claim) = (specified(finding.specification()), finding.claim(number.to_string()));
        let check = match finding.answer() {
            smv::Answer::Verdict(verdict) => judged(check, verdict),
            smv::Answer::Delay(_) => {
                Check { name: claim.statement().into(), ..check.decided(Standing::Holds, "") }
            }
            smv::Answer::Unsupported(why) => check.decided(Standing::Unsupported, why),
            _ => check,
        };
        (check, claim)
    });
    let verified = Verified::new(found.collect(), model.premises(smv::Kind::Ltl))?;
    Ok(Verified { diagnostics: model.search_warnings(), ..verified })
}

/// The specification, and where its configuration would be.
fn specification(source: &Source, settings: &Settings) -> (Specification, PathBuf) {
    (Specification::parse(source, &folders(source, settings)), Path::new(source.name()).with_extension("cfg"))
}

/// Where modules are sought.
fn folders(source: &Source, settings: &Settings) -> Vec<PathBuf> {
    let own = Path::new(source.name()).parent().map(Path::to_path_buf);
    own.into_iter().chain(settings.module_path.iter().cloned()).collect()
}

fn read_tla(source: &Source, settings: &Settings) -> Result<Reading, Diagnostic> {
    let (specification, config) = specification(source, settings);
    let modules = Vec::from_iter(specification.sources().skip(1).cloned());
    let (folders, mut files) = (folders(source, settings), vec![config]);
    for module in modules.iter().map(|module| Path::new(module.name())) {
        // A new file in an earlier folder would take the module's place.
        let name = Path::new(module.file_name().unwrap_or_default()).with_extension("tla");
        let places = folders.iter().map(|folder| folder.join(&name));
        files.extend(places.take_while(|place| place != module).chain([module.to_owned()]));
    }
    if specification.diagnostics().iter().any(|each| each.severity() != Severity::Warning) {
        // A module that is missing may turn up.
        files.extend(folders);
    }
    Ok(Reading {
        diagnostics: specification.diagnostics().to_vec(),
        outline: specification.outline(),
        dependencies: files.into_iter().map(Dependency::new).collect(),
        imported: Some(Box::new(move |offset| {
            let found =
                specification.definition_at(offset).filter(|found| modules.contains(&found.source))?;
            Some((found.source, found.span))
        })),
        ..Reading::default()
    })
}

fn verify_tla(source: &Source, effort: &Effort<'_>) -> Result<Verified, Diagnostic> {
    let ((specification, config), budget) = (specification(source, effort.settings), effort.search());
    if !config.exists() {
        let note = format!("nothing is checked, since there is no {}", config.display());
        return Ok(Verified {
            diagnostics: vec![Diagnostic::new(Severity::Note, note)],
            ..Verified::default()
        });
    }
    let config = Config::new(&Source::read(config)?);
    let search = || {
        let mut instance = Instance::new(&specification, &config, &budget)?;
        let report = instance.check(&tla::Options::default().with_keep_going(true), &budget)?;
        Ok::<_, tla::Failure>((instance, report))
    };
    let (instance, report) = match search() {
        Ok(found) => found,
        Err(failure) => {
            let fault = failure.fault;
            return fault
                .stop_reason()
                .map(|reason| unfinished(source, reason))
                .ok_or_else(|| fault.diagnostic().clone());
        }
    };

    let mut premises = Vec::new();
    let found = Vec::from_iter(report.findings().iter().enumerate().map(|(number, finding)| {
        let tla::Location { source: file, span } = finding.location();
        let check = match file == source {
            true => Check::new(finding.name(), *span),
            false => Check::new(
                format!("{} (in {})", finding.name(), file.name()),
                source.line_span(1).unwrap_or_default(),
            ),
        };
        for premise in finding.premises() {
            premises.extend((!premises.contains(premise)).then(|| premise.clone()));
        }
        let check = match finding.verdict() {
            Ok(verdict) => judged(check, verdict),
            Err(why) => check.decided(Standing::Unsupported, why.message()),
        };
        (check, finding.claim(number.to_string()))
    }));
    let idle = report.idle_actions().iter().map(|(name, place)| {
        Diagnostic::warning(format!("the action `{name}` never fires")).at(&place.source, place.span)
    });
    let diagnostics = instance.warnings().iter().cloned().chain(idle).collect();
    Ok(Verified { diagnostics, ..Verified::new(found, premises)? })
}
