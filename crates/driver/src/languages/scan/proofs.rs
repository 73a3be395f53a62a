//! A controller's obligations.

use std::time::Duration;

use certes_assurance::{self as assurance, Case, Freshness, Profile, Role};
use certes_lang_scan::Script;
use certes_lang_scan::controller::{self, Finding, Kind, Options, Premise};
use certes_report::{Claim, Disproof, Shown, Site, Tally, Verdict};
use certes_syntax::{Diagnostic, Severity};

use super::model::{self, witness};
use super::{origin, placed, premises, reader, validation};

use crate::{Explain, Failure, Job, Questions};

/// Proves the obligations, and then checks the requirements if there are any. `period` is the tick of those, unless
/// the user gives one.
pub(super) fn verify(script: &Script, period: Option<Duration>, job: &mut Job<'_>) -> Result<Tally, Failure> {
    let requirements = reader(job.options, period).read(certes_lang_requirements::Options::new())?;
    let controller = script.controller();
    let (found, doubts) = prove(script, job)?;
    let is_faulty = |finding: &Finding| {
        let kind = finding.obligation().kind();
        let is_in_body = kind.is_implicit() || matches!(kind, Kind::Precondition | Kind::Conflict);
        is_in_body && matches!(finding.verdict(), controller::Verdict::Refuted(_))
    };
    match requirements {
        None if found.findings().is_empty() => {
            job.findings.note_unchecked(format!("{} has nothing to prove", job.source.name()));
        }
        None => {}
        Some(_) if found.findings().iter().any(is_faulty) => {
            job.findings.warn(Diagnostic::warning(
                "the requirements were not checked, since a scan breaks an obligation",
            ));
        }
        Some(mut requirements) => {
            requirements.assumed = premises(job, period)?;
            let questions = Questions::new(&requirements, None)?;
            requirements.enter(job.findings);
            let answered = model::answer(script, &found.premises(), job, &questions);
            questions.tabulate(job.findings);
            answered?;
        }
    }
    Ok(Tally::Controller { reals: controller.has_reals(), doubts })
}

/// It also gives the number of doubts about the specification.
pub(super) fn prove(script: &Script, job: &mut Job<'_>) -> Result<(controller::Report, usize), Diagnostic> {
    let controller = script.controller();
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
        add_premise(script, job, premise, basis);
    }
    for (finding, basis) in found.findings().iter().zip(claims.findings) {
        add_finding(script, job, finding, basis);
    }
    let doubts = claims.advice.len();
    claims.advice.into_iter().for_each(|claim| job.findings.add_premise(claim));
    for advice in found.advice() {
        let severity = if advice.is_certain() { Severity::Warning } else { Severity::Note };
        let told = Diagnostic::new(severity, advice.to_string());
        job.point_out(advice.span().into_iter().fold(told, |told, span| placed(script, told, span)), None);
    }
    validation::validate(controller, &solver, job)?;
    job.findings.note_limits(&controller.scope());
    Ok((found, doubts))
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
fn add_premise(script: &Script, job: &mut Job<'_>, premise: &Premise, basis: assurance::Claim) {
    let span = premise.span().unwrap_or_default();
    let basis =
        basis.with_origin(premise.span().map_or_else(|| job.origin(None), |span| origin(script, span)));
    let verdict = match basis.verdict() {
        assurance::Verdict::Evidence(_) => return job.findings.add_premise(basis),
        assurance::Verdict::Refuted(_) => Verdict::Refuted,
        _ => Verdict::Unknown,
    };
    let mut shown = Claim::new(premise.to_string(), "warrant", job.line(Some(span)), verdict);
    shown.file = Some(job.source.name().to_owned());
    shown.detail = Some(format!("its warrant is {}", basis.verdict()));
    job.findings.add(shown, basis);
}

fn add_finding(script: &Script, job: &mut Job<'_>, finding: &Finding, basis: assurance::Claim) {
    let obligation = finding.obligation();
    let (source, span) = script.locate(obligation.span().unwrap_or_default());
    let line = source.line(span);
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
    shown.file = Some(source.name().to_owned());
    shown.detail = Some(finding.verdict().to_string());
    shown.bound = finding.bound().map(|bound| bound.to_string());
    shown.given = proof.into_iter().flat_map(controller::Proof::premises).map(ToString::to_string).collect();
    let is_explained = match job.options.proof.explain {
        Some(Explain::Line(wanted)) => wanted.get() == line,
        other => other.is_some(),
    };
    shown.is_routine = shown.verdict == Verdict::Holds && !job.options.proof.all && !is_explained;
    let mut site = Site::new(obligation.name(), span);
    site.is_clause = !obligation.kind().is_implicit() && obligation.kind() != Kind::Precondition;
    if source.name() == job.source.name() {
        shown.site = Some(site);
    } else {
        shown.name += &format!(", in {}", source.name());
    }
    if let Some(why) = proof.and_then(controller::Proof::vacuity) {
        job.point_out(Diagnostic::warning(format!("this holds vacuously: {why}")).at(source, span), None);
    }
    job.findings.add(shown, basis);
}
