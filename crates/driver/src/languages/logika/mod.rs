//! Logika programs.

mod facts;

use certes_assurance as assurance;
use certes_lang_logika::Script;
use certes_report::{Claim, Completion, Disproof, Edit, Inquiry, Reach, Shown, Tally, Values, Verdict};
use certes_syntax::{Diagnostic, Source, Span};
use certes_vcgen::{self as vcgen, Doubt, Finding, Obligation, Reason};
use indexmap::IndexMap;

use self::facts::site;
use super::program::{line_span, procedures};
use crate::{Explain, Failure, Format, Job, Language, Options, Reading};

pub(super) struct Logika;

impl Language for Logika {
    fn names(&self) -> &[&str] {
        &["sc", "logika", "slang", "scala"]
    }

    fn is_program(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, _: &Options) -> Result<Reading, Diagnostic> {
        let script = Script::parse(source)?;
        let conditions = script.conditions()?;
        let owners = procedures(script.outline());
        let sites = conditions.obligations().iter().map(|each| site(source, &owners, each, None)).collect();
        let source = source.clone();
        let explain = move |line: Span, _| {
            let known = certes_report::facts(&facts::listed(&source, &conditions.facts_in(line)?, None));
            Some((
                "Known before this statement",
                if known.is_empty() { "nothing".to_owned() } else { known.join("\n") },
            ))
        };
        Ok(Reading {
            diagnostics: script.warnings().to_vec(),
            outline: script.outline().clone(),
            procedures: owners.values().copied().collect(),
            sites,
            can_infer: script.has_loops(),
            explain: Some(Box::new(explain)),
            ..Reading::default()
        })
    }

    fn verify(&self, job: &mut Job<'_>) -> Result<Tally, Failure> {
        job.without_constants()?;
        let mut script = Script::parse(job.source)?;
        if job.options.proof.infer {
            script = infer(job, &script)?;
        }
        let conditions = script.conditions()?;
        script.warnings().iter().for_each(|note| job.findings.report.add_diagnostic(note.clone()));
        let explained = match job.options.proof.explain {
            Some(Explain::Line(line)) => Some(line_span(job.source, line.get())?),
            Some(Explain::Everything) => {
                return Err(Diagnostic::error("--explain needs a line for this language").into());
            }
            None => None,
        };
        let options = vcgen::Options::new().with_branches(explained.is_some());
        let options = job.options.proof.unroll.into_iter().fold(options, vcgen::Options::with_iterations);
        let found = conditions.prove_with(&options, job.pool()?, job.budget);
        if let Some(error) = found.setup_error() {
            return Err(Diagnostic::error(error.to_string()).into());
        }
        add_all(job, &script, &found);
        if let Some(line) = explained {
            job.findings.report.explanation =
                Some(Inquiry::Line(facts::at_line(job.source, line, &conditions, &found)));
        }
        Ok(tally(job, &found))
    }

    fn translate(&self, job: &mut Job<'_>, format: Format) -> Result<String, Failure> {
        job.without_constants()?;
        match format {
            Format::Smtlib => {
                let conditions = Script::parse(job.source)?.conditions()?;
                job.script(&Vec::from_iter(conditions.obligations().iter().map(Obligation::query)))
            }
            Format::Chc => {
                let text = Script::parse(job.source)?.horn_clauses()?.to_smtlib();
                Ok(text.map_err(|error| Diagnostic::error(error.to_string()))?)
            }
            _ => Err(job.cannot_write(format)),
        }
    }
}

fn infer(job: &mut Job<'_>, script: &Script) -> Result<Script, Failure> {
    let (completed, completions) = script.infer(job.pool()?, job.budget)?;
    job.findings.report.inferred.extend(completions.into_iter().map(|each| Completion {
        file: job.source.name().to_owned(),
        line: job.source.line(each.span),
        arguments: each.arguments,
        decreases: each.decreases,
        edit: each.edit.map(|(span, text)| Edit { start: span.start(), end: span.end(), text }),
    }));
    Ok(completed)
}

fn add_all(job: &mut Job<'_>, script: &Script, found: &vcgen::Report) {
    if found.findings().is_empty() {
        job.findings.note_unchecked(format!("{} has nothing to prove", job.source.name()));
    }
    let claims = found.claims();
    for (premise, claim) in found.premises().into_iter().zip(claims.premises) {
        let origin = job.origin(premise.span());
        job.findings.add_premise(claim.with_origin(origin));
    }
    let owners = procedures(script.outline());
    for (finding, basis) in found.findings().iter().zip(claims.findings) {
        add(job, script, &owners, finding, basis);
    }
    if let Some((reach, basis)) = found.inconsistency().zip(claims.consistency) {
        let mut shown =
            Claim::new(basis.statement(), "consistency", job.line(reach.span()), Verdict::Refuted);
        shown.detail = Some(reach.to_string());
        job.findings.add(shown, basis);
    }
    for reach in found.reachability() {
        let entry = Reach {
            file: job.source.name().to_owned(),
            line: job.line(reach.span()),
            condition: reach.place().to_string(),
            satisfiable: reach.is_satisfiable(),
        };
        job.findings.report.reachability.push(entry);
        if reach.is_suspect() {
            job.point_out(Diagnostic::warning(reach.to_string()), reach.span());
        }
    }
}

fn add(
    job: &mut Job<'_>,
    script: &Script,
    owners: &IndexMap<&str, Span>,
    finding: &Finding,
    basis: assurance::Claim,
) {
    let obligation = finding.obligation();
    let found = finding.verdict();
    let line = job.line(obligation.span());
    let mut shown = Claim::new(obligation.name(), obligation.kind().to_string(), line, Verdict::Unknown);
    shown.file = Some(job.source.name().to_owned());
    shown.detail = Some(found.to_string());
    shown.failure = disproof(found);
    shown.site = Some(site(job.source, owners, obligation, found.proof().cloned()));
    // One failure can leave many proofs without a foundation, and they would bury it.
    shown.is_routine = !job.options.proof.all && (found.proof().is_some() || is_dependent(found));
    match found {
        vcgen::Verdict::Holds(_) => shown.verdict = Verdict::Holds,
        vcgen::Verdict::Refuted(_) => shown.verdict = Verdict::Refuted,
        // A construct that the front end lacks may be why the proof fails.
        vcgen::Verdict::Unproved(_) => match script.shortfall(obligation) {
            Some(lacking) => {
                shown.verdict = Verdict::Unsupported;
                shown.reason = Some(lacking.message().to_owned());
                job.findings.warn(lacking.clone());
            }
            // The invariant is then our guess, and that none was found says nothing of the program.
            None if job.options.proof.infer && obligation.depends_on_a_loop() => {
                shown.detail = Some(format!("no invariant was found that proves it: {found}"));
                shown.failure = None;
            }
            None => shown.verdict = Verdict::Refuted,
        },
        vcgen::Verdict::Unknown(why) => shown.detail = Some(why.to_string()),
        _ => {}
    }
    job.findings.add(shown, basis);
}

fn is_dependent(verdict: &vcgen::Verdict) -> bool {
    matches!(verdict, vcgen::Verdict::Unknown(Reason::RestsOn(_)))
}

fn disproof(verdict: &vcgen::Verdict) -> Option<Disproof> {
    let named = |(var, value): &(vcgen::Var, vcgen::Value)| (var.name().to_owned(), value.to_string());
    Some(match verdict {
        vcgen::Verdict::Refuted(run) => Disproof {
            real: true,
            shown: Shown::Execution {
                values: run.values().iter().map(named).collect(),
                inputs: run.inputs().iter().map(named).collect(),
                choices: run.choices().iter().map(named).collect(),
                changed: run.changed_inputs().map(named).collect(),
            },
        },
        vcgen::Verdict::Unproved(gap) => {
            let values =
                Values::from_iter(gap.values().iter().map(|(name, value)| (name.clone(), value.to_string())));
            let iterations =
                if let Doubt::NoFailure { iterations, .. } = gap.doubt() { Some(*iterations) } else { None };
            Disproof { real: false, shown: Shown::Gap { values, checked: gap.is_checked(), iterations } }
        }
        _ => return None,
    })
}

fn tally(job: &Job<'_>, found: &vcgen::Report) -> Tally {
    let verdicts = || found.findings().iter().map(Finding::verdict);
    let proofs = || verdicts().filter_map(vcgen::Verdict::proof);
    let given =
        found.premises().into_iter().map(|premise| match (job.line(premise.span()), premise.label()) {
            (Some(line), _) => format!("{premise} (line {line})"),
            (None, Some(label)) => format!("{premise} ({label})"),
            (None, None) => premise.to_string(),
        });
    Tally::Program {
        obligations: found.findings().len(),
        vacuous: proofs().filter(|proof| proof.vacuity().is_some()).count(),
        dependent: verdicts().filter(|verdict| is_dependent(verdict)).count(),
        partial: proofs().any(vcgen::Proof::is_partial),
        given: given.collect(),
    }
}
