//! A controller's obligations.

use certes_assurance::{self as assurance, Case, Freshness, Profile, Role};
use certes_lang_scan::controller::{self, Controller, Finding, Kind, Options, Premise};
use certes_report::{Claim, Disproof, Shown, Site, Tally, Verdict};
use certes_syntax::{Diagnostic, Severity};

use super::model::witness;
use super::validation;
use crate::{Explain, Job};

pub(super) fn verify(controller: &Controller, job: &mut Job<'_>) -> Result<Tally, Diagnostic> {
    let solver = job.options.solver.single()?;
    let warrants = warrants(job)?;
    let asked = &job.options.proof;
    let runs_code = asked.validate == Some(true) || asked.kani.is_some() || asked.st_runner.is_some();
    let options = Options::new()
        .with_time_each(job.options.solver.time_each())
        .with_doubles(runs_code || job.findings.profile.as_ref().is_some_and(Profile::requires_float64));
    let options = job.options.model.depth.into_iter().fold(options, Options::with_depth);
    let found = controller.prove_with(&options, &solver, job.budget);

    let claims = found.claims_with(&warrants);
    for (premise, basis) in found.premises().into_iter().zip(claims.premises) {
        add_premise(job, premise, basis);
    }
    for (finding, basis) in found.findings().iter().zip(claims.findings) {
        add_finding(job, finding, basis);
    }
    let doubts = claims.advice.len();
    claims.advice.into_iter().for_each(|claim| job.findings.add_premise(claim));
    for advice in found.advice() {
        let severity = if advice.is_certain() { Severity::Warning } else { Severity::Note };
        job.point_out(Diagnostic::new(severity, advice.to_string()), advice.span());
    }
    if found.findings().is_empty() {
        job.findings.note_unchecked(format!("{} has nothing to prove", job.source.name()));
    }
    validation::validate(controller, &solver, job)?;
    Ok(Tally::Controller { reals: controller.has_reals(), doubts })
}

/// Evidence counts only while the files that it names are unchanged.
fn warrants(job: &mut Job<'_>) -> Result<Vec<assurance::Claim>, Diagnostic> {
    let mut warrants = Vec::new();
    for file in &job.options.proof.warrants {
        let mut case = Case::read(file).map_err(|error| Diagnostic::error(error.to_string()))?;
        case.refresh_from(".");
        for evidence in case.claims().filter(|each| each.claim().role() == Role::Warrant) {
            if evidence.freshness() == Freshness::Fresh {
                warrants.push(evidence.claim().clone());
            } else {
                let why = "it names no file, or one that has changed";
                let message = format!("`{}` in {} is set aside: {why}", evidence.id(), file.display());
                job.point_out(Diagnostic::warning(message), None);
            }
        }
    }
    Ok(warrants)
}

/// A warrant without a label is a result too, since the proofs that use it are then unfounded.
fn add_premise(job: &mut Job<'_>, premise: &Premise, basis: assurance::Claim) {
    let span = Some(premise.span().unwrap_or_default());
    let basis = basis.with_origin(job.origin(span));
    let verdict = match basis.verdict() {
        assurance::Verdict::Evidence(_) => return job.findings.add_premise(basis),
        assurance::Verdict::Refuted(_) => Verdict::Refuted,
        _ => Verdict::Unknown,
    };
    let mut shown = Claim::new(premise.to_string(), "warrant", job.line(span), verdict);
    shown.file = Some(job.source.name().to_owned());
    shown.detail = Some(format!("its warrant is {}", basis.verdict()));
    job.findings.add(shown, basis);
}

fn add_finding(job: &mut Job<'_>, finding: &Finding, basis: assurance::Claim) {
    let obligation = finding.obligation();
    let span = obligation.span().unwrap_or_default();
    let line = job.source.line(span);
    let mut shown = Claim::new(obligation.name(), obligation.kind().as_str(), Some(line), Verdict::Unknown);
    match finding.verdict() {
        found @ (controller::Verdict::Refuted(run) | controller::Verdict::Unproved(run)) => {
            let real = matches!(found, controller::Verdict::Refuted(_));
            shown.verdict = Verdict::Refuted;
            shown.failure =
                Some(Disproof { real, shown: Shown::Scans { note: run.note().map(str::to_owned) } });
            if !run.start().is_empty() || run.length() > 0 {
                let place = if real { &mut shown.explanation.witness } else { &mut shown.step };
                *place = Some(witness(run));
            }
        }
        found if found.holds() => shown.verdict = Verdict::Holds,
        _ => {}
    }
    let proof = finding.verdict().proof();
    shown.file = Some(job.source.name().to_owned());
    shown.detail = Some(finding.verdict().to_string());
    shown.bound = finding.bound().map(|bound| bound.to_string());
    shown.given = proof.into_iter().flat_map(controller::Proof::premises).map(ToString::to_string).collect();
    let is_explained = match job.options.proof.explain {
        Some(Explain::Line(wanted)) => wanted.get() == line,
        other => other.is_some(),
    };
    shown.is_routine = shown.verdict == Verdict::Holds && !job.options.proof.all && !is_explained;
    let mut site = Site::new(obligation.name(), span);
    site.is_clause = !matches!(obligation.kind(), Kind::Divisor | Kind::Index | Kind::Precondition);
    shown.site = Some(site);
    if let Some(why) = proof.and_then(controller::Proof::vacuity) {
        job.point_out(Diagnostic::warning(format!("this holds vacuously: {why}")), Some(span));
    }
    job.findings.add(shown, basis);
}
