//! SMV models.

use std::ops::Range;

use certes_base::Budget;
use certes_lang_smv::{Answer, Finding, Kind, Model, Specification};
use certes_lasso::Trace;
use certes_lasso::mtl::Atom;
use certes_model_check::system::{Certificate, Expr, Fault, SystemChecker, SystemRun, Uncertified};
use certes_model_check::{CheckError, Delay};
use certes_report::{self as report, Certification, Claim, Phase, Site, Verdict, Witness};
use certes_syntax::{Diagnostic, Source};

use super::system::{self, witness};
use crate::{Basis, Certified, Failure, Job, Language, Options, Questions, Reading, Subject};

pub(super) struct Smv;

impl Language for Smv {
    fn names(&self) -> &[&str] {
        &["smv", "nusmv"]
    }

    fn takes_clock(&self) -> bool {
        true
    }

    fn checks_under_assumptions(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, _: &Options) -> Result<Reading, Diagnostic> {
        let outline = certes_lang_smv::outline(source)?;
        Ok(match Model::parse(source) {
            Ok(model) => {
                let sites = model.specifications().iter().map(site).collect();
                Reading { diagnostics: model.warnings().to_vec(), outline, sites, ..Reading::default() }
            }
            Err(error) => Reading { outline, ..error.into() },
        })
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        let mut model = instance(job)?;
        job.options.model.clock.iter().try_for_each(|clock| model.set_clock(clock))?;
        let atoms = questions.lower(|atom, source| model.atom(atom, source));
        questions.put_to(&mut model, &atoms, job)?;
        note_search(job, &mut model);
        Ok(())
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        let mut model = instance(job)?;
        if !job.options.model.assume.is_empty() {
            super::smv_assuming::check(job, &mut model)?;
            note_search(job, &mut model);
            return Ok(());
        }
        let report = model.check(job.budget).map_err(|error| Subject::explain(&model, error))?;
        let certifications = certify(job, &mut model, report.findings());
        report
            .findings()
            .iter()
            .zip(certifications)
            .for_each(|(finding, certification)| add(job, finding, certification));
        if report.findings().is_empty() {
            job.note_no_property("the model has no specification", &model.checker().stats());
        }
        note_search(job, &mut model);
        Ok(())
    }
}

pub(super) fn site(specification: &Specification) -> Site {
    Site::new(specification.statement(), specification.keyword())
}

fn instance(job: &mut Job<'_>) -> Result<Model, Diagnostic> {
    job.without_tla_options()?;
    let configure = job.configurer()?;
    let model = Model::parse_with(job.source, job.constants.iter().copied())?.with_checkers(configure);
    model.warnings().iter().for_each(|warning| job.findings.warn(warning.clone()));
    job.findings.share(model.premises(Kind::Ltl));
    Ok(model)
}

fn note_search(job: &mut Job<'_>, model: &mut Model) {
    model.search_warnings().into_iter().for_each(|warning| job.findings.warn(warning));
    job.findings.note_stats(model.checker().stats(), model.engine());
}

/// The invariants that hold share one certificate, since each may need the others.
fn certify(job: &mut Job<'_>, model: &mut Model, findings: &[Finding]) -> Vec<Option<Certification>> {
    let holds =
        |finding: &Finding| matches!(finding.answer(), Answer::Verdict(certes_lang_smv::Verdict::Holds(_)));
    let is_invariant = |finding: &Finding| finding.specification().kind() == Kind::Invariant;
    let mut together = |findings: Vec<&Finding>| {
        let statements = Vec::from_iter(findings.iter().map(|finding| finding.specification().statement()));
        let properties =
            Vec::from_iter(findings.iter().filter_map(|finding| finding.specification().property().cloned()));
        job.findings.certify(&statements, job.budget, || model.checker().certify(&properties, job.budget))
    };
    let of_invariants =
        together(findings.iter().filter(|finding| holds(finding) && is_invariant(finding)).collect());
    let certification = |finding| match (holds(finding), is_invariant(finding)) {
        (true, true) => of_invariants.clone(),
        (true, false) => together(vec![finding]),
        (false, _) => None,
    };
    findings.iter().map(certification).collect()
}

fn add(job: &mut Job<'_>, finding: &Finding, certification: Option<Certification>) {
    let specification = finding.specification();
    let name = specification.name().map_or_else(|| specification.statement(), str::to_owned);
    let basis = finding.claim(&name);
    let line = job.source.line(specification.keyword());
    let mut shown = Claim::new(name, specification.kind().name(), Some(line), Verdict::Holds);
    shown.site = Some(site(specification));
    shown.certificate = certification;
    shown.engine = Some(finding.engine().to_string());
    match finding.answer() {
        Answer::Verdict(verdict) => {
            return job.findings.add_found(shown, verdict.clone().map(|run| witness(&run)), basis);
        }
        Answer::Delay(delay) => {
            shown.site = Some(Site::new(basis.statement(), specification.keyword()));
            shown.value = Some(match delay {
                Delay::Steps(steps) => report::Delay::Steps(*steps),
                other => report::Delay::Other(other.to_string()),
            });
        }
        other => {
            let why = if let Answer::Unsupported(why) = other { why } else { "its answer cannot be shown" };
            job.findings.warn(Diagnostic::unsupported(why).at(job.source, specification.keyword()));
            shown.verdict = Verdict::Unsupported;
            shown.engine = None;
            shown.reason = Some(why.to_owned());
        }
    }
    job.findings.add(shown, basis);
}

impl Subject for Model {
    type Atom = Expr;
    type Oracle = SystemChecker;

    fn oracle(&mut self) -> &mut SystemChecker {
        self.checker()
    }

    fn basis(&self) -> Basis {
        let premises = self.premises(Kind::Ltl).iter().map(|premise| premise.id().to_owned()).collect();
        Basis { premises, ..Basis::proved(self.engine(), self.engine().method(), self.scope(Kind::Ltl)) }
    }

    fn witness(&self, run: &SystemRun, _: &Trace<Atom>) -> Witness {
        witness(run)
    }

    fn phases(&self, run: &SystemRun, steps: Range<u64>, atoms: &[Expr]) -> Option<Vec<Phase>> {
        let phases = Model::phases(self, run, steps, atoms.iter().copied());
        Some(
            phases
                .iter()
                .map(|phase| system::phase(phase, system::json, |timer| self.limits(timer)))
                .collect(),
        )
    }

    fn constant(&self, name: &str) -> Option<i64> {
        Model::constant(self, name)?.try_into().ok()
    }

    fn certificate(
        &mut self,
        claim: Certified<'_, Expr>,
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        system::certificate(self.checker(), claim, budget)
    }

    /// A fault is the model's, and comes with its run. Anything else is a check that did not finish.
    fn explain(&self, error: CheckError<SystemRun, Fault>) -> Failure {
        match &error {
            CheckError::Model { run, .. } => {
                Failure::Input(Model::explain(self, &error), Some(witness(run).into()))
            }
            other => Failure::Unfinished(other.to_string()),
        }
    }
}
