//! Judges claims as an assurance case: those that a manifest lists, or those of one run.

use std::path::Path;

use certes_assurance::{Case, Judgement, Label, Manifest, Profile, Provenance, ReadError, Weakest};
use certes_report::{Assurance, Claim, Dependencies, Inquiry, Judged, Report, Verdict};
use certes_syntax::{Diagnostic, Source};

use crate::findings::Findings;
use crate::options::Options;

pub(crate) fn judge(manifest: &Path, options: &Options, report: &mut Report) -> Result<(), Diagnostic> {
    let asked = &options.assurance;
    let manifest = Manifest::read(manifest).map_err(diagnostic)?;
    report.inputs = manifest.inputs().to_vec();
    let baseline = asked.baseline.as_ref().map(Case::read).transpose().map_err(diagnostic)?;
    let profile = manifest.profile(asked.profile.as_deref().unwrap_or("default")).map_err(diagnostic)?;
    let profile = allowing(profile.clone(), options);
    let case = manifest.case();
    let judgement = case.judge(&profile);

    report.claims = case.claims().map(|claim| shown(claim, &judgement)).collect();
    report.explanation = asked.explain.as_ref().map(|id| explain(id, case)).transpose()?;
    report.regressions = baseline.map(|baseline| case.regressions_since(&baseline));
    // A profile fails closed, so a case that falls short for want of a result is refuted too.
    if !judgement.passes() || report.regressions.as_ref().is_some_and(|all| !all.is_empty()) {
        report.lower_to(Verdict::Refuted);
    }
    report.assurance = Some(Assurance::new(case.clone(), Some(profile)));
    Ok(())
}

/// The profile that a run's own claims must reach, if one is named.
pub(crate) fn floor(options: &Options) -> Result<Option<Profile>, Diagnostic> {
    let Some(name) = &options.assurance.profile else { return Ok(None) };
    let profile = match &options.assurance.profiles {
        Some(file) => {
            Manifest::read(file).and_then(|manifest| manifest.profile(name).cloned()).map_err(diagnostic)
        }
        None => {
            Profile::built_in().find(|profile| profile.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
                Diagnostic::error(format!("there is no profile `{name}`"))
                    .with_help("those built in are default, pilot and float64")
            })
        }
    };
    Ok(Some(allowing(profile?, options)))
}

/// Judges a run's own case under its [`floor`].
pub(crate) fn enforce(mut case: Case, findings: &mut Findings) -> Result<(), Diagnostic> {
    let report = &mut findings.report;
    let Some(profile) = findings.profile.take().filter(|_| report.verdict != Verdict::Rejected) else {
        return Ok(());
    };
    case.refresh_from(".");
    match (report.verdict, case.judge(&profile).passes()) {
        (Verdict::Holds, false) => report.verdict = Verdict::Refuted,
        (Verdict::Holds, true) | (_, false) => {}
        // What the run did not reach has no claim that could fail.
        (verdict, true) => {
            let with_run = case.into_builder().claim(certes_assurance::Claim::cut_short(verdict.word()));
            case = with_run.build().map_err(|error| Diagnostic::error(error.to_string()))?;
            case.refresh_from(".");
        }
    }
    report.assurance = Some(Assurance::new(case, Some(profile)));
    Ok(())
}

fn allowing(profile: Profile, options: &Options) -> Profile {
    if options.allow_vacuous { profile.with_allow_vacuous(true) } else { profile }
}

fn shown(basis: Provenance<'_>, judgement: &Judgement<'_>) -> Claim {
    let claim = basis.claim();
    let verdict = match claim.verdict() {
        certes_assurance::Verdict::Refuted(_) => Verdict::Refuted,
        _ if basis.weakest() == Weakest::UNFOUNDED || basis.stale_by().is_some() => Verdict::Unknown,
        _ if basis.weakest().contains(Label::Unsupported) => Verdict::Unsupported,
        _ => Verdict::Holds,
    };
    let mut shown = Claim::new(claim.id(), claim.role().to_string(), None, verdict);
    shown.describe(basis);
    shown.judged = Some(Judged {
        origin: claim.origin().map(str::to_owned),
        freshness: basis.freshness(),
        passes: judgement.passes_claim(claim.id()),
    });
    shown
}

fn explain(id: &str, case: &Case) -> Result<Inquiry, Diagnostic> {
    let claim = case.get(id).ok_or_else(|| {
        Diagnostic::error(format!("the case has no claim `{id}`"))
            .suggest(id, case.claims().map(Provenance::id))
    })?;
    let ids = |claims: Vec<Provenance<'_>>| claims.iter().map(|claim| claim.id().to_owned()).collect();
    Ok(Inquiry::Claim(Dependencies {
        id: id.to_owned(),
        chain: claim.chain(),
        weakest_dependencies: ids(claim.weakest_dependencies()),
        dependents: ids(claim.dependents()),
    }))
}

fn diagnostic(error: ReadError) -> Diagnostic {
    // Only a regular file can be read a second time, to show the place.
    let source = error.file().filter(|file| file.is_file()).and_then(|file| Source::read(file).ok());
    match (source, error.span()) {
        (Some(source), Some(span)) => Diagnostic::error(error.message()).at(&source, span),
        _ => Diagnostic::error(error.to_string()),
    }
}
