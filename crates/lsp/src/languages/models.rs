//! SMV and TLA+ models.

use std::path::{Path, PathBuf};

use certes_assurance::{Claim, Evidence, Scope};
use certes_lang_smv::{self as smv, Model};
use certes_lang_tla::{self as tla, Config, Instance, Specification};
use certes_model_check::system::{SystemRun, Valuation};
use certes_model_check::{CheckError, Delay, Verdict};
use certes_syntax::{Diagnostic, Severity, Source, Span};

use super::{Language, Reading};
use crate::check::{Check, Standing, Verified};
use crate::dependency::Dependency;
use crate::job::Effort;
use crate::settings::Settings;

pub(super) static SMV: Language =
    Language { names: &["smv", "nusmv"], read: read_smv, verify: verify_smv, glossary: None };
pub(super) static TLA: Language =
    Language { names: &["tla", "tlaplus"], read: read_tla, verify: verify_tla, glossary: None };

/// `number` tells the claim from others of the same name.
fn judged(number: usize, check: Check, verdict: Verdict<String>, method: &str) -> (Check, Claim) {
    let claim = verdict.claim(number.to_string(), &check.name, method);
    let check = match verdict {
        Verdict::Holds(_) => check.decided(Standing::Holds, ""),
        Verdict::Refuted(run) => {
            Check { trace: run.unwrap_or_default(), ..check.decided(Standing::Refuted, "") }
        }
        Verdict::Unknown(reason) => check.decided(Standing::Unknown, reason),
    };
    (check, claim)
}

fn unsupported(number: usize, check: Check, why: &str) -> (Check, Claim) {
    let claim = Claim::new(number.to_string(), &check.name, Evidence::unsupported(why));
    (check.decided(Standing::Unsupported, why), claim)
}

/// A search that ended with no verdict at all.
fn unfinished(source: &Source, why: impl ToString) -> Verified {
    let check = Check::new("the model's properties", source.line_span(1).unwrap_or_default());
    Verified { checks: vec![check.decided(Standing::Unknown, why)], diagnostics: Vec::new() }
}

fn declared(id: &str, statement: &str) -> Claim {
    Claim::new(id, statement, Evidence::assumed("declared in the model"))
}

fn specified(specification: &smv::Specification) -> Check {
    let within = specification.instance().map(|instance| format!(" IN {instance}")).unwrap_or_default();
    let text = if specification.text().is_empty() { "(empty)" } else { specification.text() };
    Check::new(format!("{text}{within}"), specification.keyword())
}

fn read_smv(source: &Source, _: &Settings) -> Result<Reading, Diagnostic> {
    let outline = smv::outline(source)?;
    Ok(match Model::new(source) {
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
    let mut model = Model::new(source)?.configured(|checker| {
        solver.iter().cloned().fold(checker, |checker, solver| checker.with_solver(solver))
    });
    let answers = match model.check(&effort.search()) {
        Ok(answers) => answers,
        Err(error @ CheckError::Model { .. }) => return Err(model.explain(&error)),
        Err(other) => return Ok(unfinished(source, other)),
    };
    let id = |span: Span| format!("fairness at {}", span.start());
    let scope = model.constants().fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value));
    let found = answers.into_iter().zip(model.specifications()).enumerate().map(
        |(number, ((answer, engine), each))| {
            let mut check = specified(each);
            let verdict = match answer {
                smv::Finding::Verdict(verdict) => verdict.map(|run| run_text(&run)),
                smv::Finding::Delay(Delay::Unknown(reason)) => Verdict::Unknown(reason),
                smv::Finding::Delay(delay) => {
                    check.name += &format!(" is {delay}");
                    Verdict::Holds(None)
                }
                _ => return unsupported(number, check, "PSL is not supported"),
            };
            let (check, claim) = judged(number, check, verdict, engine.method());
            (check, claim.with_scope(scope.clone()).resting_on_all(model.fairness(each.kind()).map(id)))
        },
    );
    let fairness = model
        .fairness(smv::Kind::Ltl)
        .map(|span| declared(&id(span), &format!("fairness of {}", source.slice(span))));
    let mut verified = Verified::new(found.collect(), fairness.collect())?;
    if model.checker().stats().has_dead_end {
        let warning = "a reachable state has no successor, and temporal properties ignore runs that end";
        verified.diagnostics.push(Diagnostic::warning(warning));
    }
    Ok(verified)
}

/// A line for each state, with what changed.
fn run_text(run: &SystemRun) -> String {
    let changes = |now: &Valuation, before: Option<&Valuation>| {
        let mut earlier = before.into_iter().flat_map(Valuation::iter);
        let changed = now.iter().filter(|pair| earlier.next().as_ref() != Some(pair));
        Vec::from_iter(changed.map(|(name, value)| format!("{name} = {value}"))).join(", ")
    };
    let (mut text, mut inputs) = (String::new(), run.steps().map(|step| step.label));
    for (at, state) in run.states().iter().enumerate() {
        let then =
            inputs.next().flatten().map(|inputs| changes(inputs, None)).filter(|inputs| !inputs.is_empty());
        let then = then.map(|inputs| format!("  [then {inputs}]")).unwrap_or_default();
        text +=
            &format!("{at:>3}  {}{then}\n", changes(state, at.checked_sub(1).map(|at| &run.states()[at])));
    }
    text + &run
        .loop_start()
        .map(|start| format!("     then back to state {start}, for ever"))
        .unwrap_or_default()
}

/// The specification, and where its configuration would be.
fn specification(source: &Source, settings: &Settings) -> (Specification, PathBuf) {
    (Specification::new(source, &folders(source, settings)), Path::new(source.name()).with_extension("cfg"))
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
        return Ok(Verified { checks: Vec::new(), diagnostics: vec![Diagnostic::new(Severity::Note, note)] });
    }
    let config = Config::new(&Source::read(config)?);
    let search = || {
        let mut instance = Instance::new(&specification, &config, &budget)?;
        let mut outcome = instance.check_assumptions(&budget)?;
        if outcome.holds() {
            outcome = instance.check(&tla::Options::default().going_on(true), &budget)?;
        }
        Ok::<_, tla::Failure>((instance, outcome))
    };
    let (instance, outcome) = match search() {
        Ok(found) => found,
        Err(failure) => {
            let fault = failure.fault;
            return fault
                .stop_reason()
                .map(|reason| unfinished(source, reason))
                .ok_or_else(|| fault.diagnostic().clone());
        }
    };

    let restrictions = instance.restrictions();
    let scope = instance
        .constants()
        .iter()
        .fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value));
    let scope = restrictions.iter().filter_map(tla::Restriction::limit).fold(scope, Scope::not_claiming);
    let collisions = outcome
        .collision_odds
        .map(|odds| format!("states hidden by a shared fingerprint, the odds of which are below {odds:.1e}"));
    let others =
        (!instance.constants().is_empty()).then(|| "larger or other values of the constants".to_owned());
    let scope = others.into_iter().chain(collisions).fold(scope, Scope::not_claiming);
    let mut premises = indexmap::IndexSet::new();
    let found = Vec::from_iter(outcome.findings.iter().enumerate().map(|(number, finding)| {
        let tla::Location { source: file, span, .. } = &finding.location;
        let check = match file == source {
            true => Check::new(&finding.name, *span),
            false => Check::new(
                format!("{} (in {})", finding.name, file.name()),
                source.line_span(1).unwrap_or_default(),
            ),
        };
        let (check, claim) = match &finding.verdict {
            Ok(verdict) => {
                judged(number, check, verdict.clone().map(|trace| trace.to_string()), "exhaustive search")
            }
            Err(why) => unsupported(number, check, why.message()),
        };
        let given = restrictions.iter().filter(|_| finding.kind != tla::Kind::Assumption);
        let given = Vec::from_iter(given.filter_map(|each| each.premise(finding.is_temporal)));
        let ids = given.into_iter().map(|statement| format!("premise {}", premises.insert_full(statement).0));
        (check, claim.with_scope(scope.clone()).resting_on_all(ids))
    }));
    let premises = premises
        .iter()
        .enumerate()
        .map(|(number, statement)| declared(&format!("premise {number}"), statement));
    let idle = outcome.idle_actions.iter().map(|(name, place)| {
        Diagnostic::warning(format!("the action `{name}` never fires")).at(&place.source, place.span)
    });
    let diagnostics = instance.warnings().iter().cloned().chain(idle).collect();
    Ok(Verified { diagnostics, ..Verified::new(found, premises.collect())? })
}
