//! HeyVL programs.

mod expectations;

use std::sync::Arc;

use certes_assurance as assurance;
use certes_expectation::{self as expectation, Counterexample, Finding, Kind, Proof, Reason, Var};
use certes_lang_heyvl::Script;
use certes_report::{Blame, Claim, Disproof, Shown, Side, Site, Tally, Values, Verdict};
use certes_syntax::{Diagnostic, Severity, Source, Span};

use super::program::procedures;
use crate::{Failure, Format, Job, Language, Options, Reading};

pub(super) struct Heyvl;

impl Language for Heyvl {
    fn names(&self) -> &[&str] {
        &["heyvl"]
    }

    fn is_program(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, _: &Options) -> Result<Reading, Diagnostic> {
        let script = Script::parse(source)?;
        let mut reading = Reading { outline: script.outline().clone(), ..Reading::default() };
        let names = procedures(script.outline());
        for procedure in script.program().procedures() {
            let Some(&span) = names.get(procedure.name()) else { continue };
            reading.procedures.push(span);
            if procedure.has_body() {
                let mut site = Site::new(format!("the bound of `{}`", procedure.name()), span);
                site.procedure = Some(span);
                reading.sites.push(site);
            }
        }
        reading.explain = Some(Box::new(move |line, offset| expectations::at_cursor(&script, line, offset)));
        Ok(reading)
    }

    fn verify(&self, job: &mut Job<'_>) -> Result<Tally, Failure> {
        job.without_constants()?;
        let script = Script::parse(job.source)?;
        if let Some(wanted) = job.options.proof.explain {
            expectations::explain(job, &script, wanted)?;
        }
        let proved = script.program().prove(job.pool()?, job.budget);
        if let Some(error) = proved.setup_error() {
            return Err(Diagnostic::error(error.to_string()).into());
        }
        let claims = proved.claims();
        let mut given = Vec::new();
        for (premise, claim) in proved.premises().into_iter().zip(claims.premises) {
            let line = job.line(premise.span()).map(|line| format!(" (line {line})"));
            given.push(format!("that {premise}{}", line.unwrap_or_default()));
            let origin = job.origin(premise.span());
            job.findings.add_premise(claim.with_origin(origin));
        }
        let names = procedures(script.outline());
        for (finding, basis) in proved.findings().iter().zip(claims.findings) {
            add(job, &script, names.get(finding.obligation().owner()).copied(), finding, basis);
        }
        if proved.findings().is_empty() {
            job.findings.note_unchecked(format!("{} has nothing to prove", job.source.name()));
        }
        let dependent = proved.findings().iter().filter(|finding| is_dependent(finding)).count();
        Ok(Tally::Program {
            obligations: proved.findings().len(),
            vacuous: 0,
            dependent,
            partial: false,
            given,
        })
    }

    fn translate(&self, job: &mut Job<'_>, format: Format) -> Result<String, Failure> {
        job.without_constants()?;
        match format {
            Format::Jani => Ok(jani(job.source, job.options.proof.procedure.as_deref())?),
            Format::Smtlib => {
                let script = Script::parse(job.source)?;
                job.script(&script.program().queries(job.budget).map_err(|error| script.diagnostic(&error))?)
            }
            _ => Err(job.cannot_write(format)),
        }
    }
}

/// A procedure as a JANI model. It need not be named if no other has a body.
fn jani(source: &Source, procedure: Option<&str>) -> Result<String, Diagnostic> {
    let script = Script::parse_executable(source)?;
    let names =
        Vec::from_iter(script.program().procedures().filter(|own| own.has_body()).map(|own| own.name()));
    let name = match (procedure, &names[..]) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => {
            return Err(Diagnostic::error(format!("{} has no procedure with a body", source.name())));
        }
        (None, _) => {
            let error = Diagnostic::error(format!("{} has several procedures", source.name()));
            return Err(error.with_help(format!("choose with --procedure among {}", names.join(", "))));
        }
    };
    script.program().to_jani(name).map_err(|error| match script.diagnostic(&error) {
        unknown if !names.contains(&name) => unknown.suggest(name, &names),
        other => other,
    })
}

fn is_dependent(finding: &Finding) -> bool {
    matches!(finding.verdict(), expectation::Verdict::Unknown(Reason::RestsOn(_)))
}

/// `procedure` is where the obligation's owner is named.
fn add(
    job: &mut Job<'_>,
    script: &Script,
    procedure: Option<Span>,
    finding: &Finding,
    basis: assurance::Claim,
) {
    use expectation::Verdict::{Holds, Refuted, Unproved, Unsound};
    let obligation = finding.obligation();
    let found = finding.verdict();
    let span = obligation.span();
    let verdict = match found {
        Holds(_) => Verdict::Holds,
        Refuted(_) | Unproved(_) => Verdict::Refuted,
        Unsound(_) => Verdict::Rejected,
        _ => Verdict::Unknown,
    };
    if let Some(why) = finding.unsoundness()
        && !matches!(found, Refuted(_))
    {
        let severity = if verdict == Verdict::Rejected { Severity::Error } else { Severity::Warning };
        let message = format!("this cannot prove the bound of `{}`: {why}", obligation.owner());
        job.point_out(Diagnostic::new(severity, message), why.span().or(span));
    }
    if let Some(reason) = found.proof().and_then(Proof::vacuity)
        && obligation.kind() == Kind::Bound
    {
        job.point_out(
            Diagnostic::warning(format!("`{}` holds vacuously: {reason}", obligation.owner())),
            span,
        );
    }

    let mut shown = Claim::new(obligation.name(), obligation.kind().to_string(), job.line(span), verdict);
    shown.file = Some(job.source.name().to_owned());
    shown.detail = Some(found.to_string());
    shown.failure = found.counterexample().map(|state| disproof(job, state, matches!(found, Refuted(_))));
    shown.is_routine = !job.options.proof.all && (verdict == Verdict::Holds || is_dependent(finding));
    shown.site = Some(site(script, procedure, finding));
    job.findings.add(shown, basis);
}

fn site(script: &Script, procedure: Option<Span>, finding: &Finding) -> Site {
    let obligation = finding.obligation().clone();
    let kind = obligation.kind();
    let span = if kind == Kind::Bound { procedure.or(obligation.span()) } else { obligation.span() };
    let mut site = Site::new(obligation.statement(), span.unwrap_or_default());
    site.procedure = procedure;
    site.is_clause = matches!(
        kind,
        Kind::Induction | Kind::OmegaBase | Kind::OmegaStep | Kind::AstInvariant | Kind::OstSubinvariant
    );
    let program = script.program().clone();
    let proof = finding.verdict().proof().cloned();
    site.sequent = Some(Arc::new(move || expectations::sequent(&program, &obligation, proof.as_ref())));
    site
}

fn named(values: &[(Var, expectation::Value)]) -> Values {
    let mut all = Values::new();
    for (var, value) in values {
        // A name may be shadowed, or be chosen twice.
        let mut name = var.name().to_owned();
        while all.contains_key(&name) {
            name.push('\'');
        }
        all.insert(name, value.to_string());
    }
    all
}

fn disproof(job: &Job<'_>, found: &Counterexample, real: bool) -> Disproof {
    let side = |side: &expectation::Side| Side {
        name: side.name.to_string(),
        value: side.value.as_ref().map(ToString::to_string),
    };
    let blame = |blame: &expectation::Blame| Blame {
        line: job.line(blame.span),
        description: blame.description.clone(),
    };
    let shown = Shown::Bound {
        checked: found.is_replayed(),
        values: named(found.state()),
        choices: named(found.choices()),
        sides: found.sides().into_iter().flatten().map(side).collect(),
        blame: found.blame().iter().map(blame).collect(),
    };
    Disproof { real, shown }
}
