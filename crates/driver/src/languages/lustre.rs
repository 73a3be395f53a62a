//! Lustre programs.

use certes_base::Budget;
use certes_lang_lustre::{Condition, Error, Finding, Instants, Model, Program, Specification};
use certes_lasso::Trace;
use certes_lasso::mtl::Atom;
use certes_model_check::system::{Certificate, Uncertified};
use certes_report::{Certification, Claim, Site, Verdict, Witness};
use certes_syntax::{Diagnostic, Source};

use super::system::{self, State};
use crate::{Basis, Certified, Failure, Job, Language, Options, Questions, Reading, Subject};

pub(super) struct Lustre;

impl Language for Lustre {
    fn names(&self) -> &[&str] {
        &["lus", "lustre"]
    }

    fn has_nodes(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, options: &Options) -> Result<Reading, Diagnostic> {
        let mut reading = Reading { outline: certes_lang_lustre::outline(source)?, ..Reading::default() };
        let program = Program::parse(source)?;
        for node in nodes(&program, options) {
            match program.model(node) {
                Ok(model) => reading.sites.extend(model.specifications().map(site)),
                Err(error) if reading.diagnostics.contains(&error) => {}
                Err(error) => reading.diagnostics.push(error),
            }
        }
        Ok(reading)
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        let program = program(job)?;
        let model = job
            .options
            .model
            .node
            .as_ref()
            .map_or_else(|| program.main_model(), |node| program.model(node))?;
        let mut model = configured(job, model)?;
        let atoms = questions.lower(|atom, source| model.atom(atom, source));
        questions.put_to(&mut model, &atoms, job)?;
        job.findings.note_stats(model.checker().stats(), model.checker().engine());
        Ok(())
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        let program = program(job)?;
        let nodes = nodes(&program, job.options);
        let models = match nodes[..] {
            [] => vec![program.main_model()?],
            _ => nodes.iter().map(|node| program.model(node)).collect::<Result<_, _>>()?,
        };
        let models = Vec::from_iter(models.into_iter().filter(|model| model.specifications().len() > 0));
        let is_alone = models.len() == 1;
        if models.is_empty() {
            job.findings.note_unchecked(format!("`{}` has no property and no guarantee", nodes.join("`, `")));
        }
        for model in models {
            check(job, model, is_alone)?;
        }
        if let left @ [_, ..] = &program.unchecked_beside(&nodes)[..] {
            let warning =
                Diagnostic::warning(format!("the properties of `{}` were not checked", left.join("`, `")));
            job.findings.warn(warning.with_help("--node picks a node"));
        }
        Ok(())
    }
}

fn nodes<'a>(program: &'a Program, options: &'a Options) -> Vec<&'a str> {
    options.model.node.as_deref().map_or_else(|| program.main_nodes(), |node| vec![node])
}

fn site(specification: &Specification) -> Site {
    Site::new(specification.statement(), specification.span())
}

fn program(job: &Job<'_>) -> Result<Program, Diagnostic> {
    job.without_tla_options()?;
    let mut program = Program::parse(job.source)?;
    job.constants.iter().try_for_each(|(name, value)| program.set(name, value))?;
    Ok(program)
}

fn configured(job: &mut Job<'_>, model: Model) -> Result<Model, Diagnostic> {
    job.findings.share(model.premises());
    Ok(model.with_checker(job.configurer()?))
}

fn check(job: &mut Job<'_>, model: Model, is_alone: bool) -> Result<(), Failure> {
    let mut model = configured(job, model)?;
    let findings = model.check_all(job.budget).map_err(|error| model.explain(error))?;
    let proved =
        Vec::from_iter(findings.iter().filter(|finding| finding.holds()).map(Finding::specification));
    let statements = Vec::from_iter(proved.iter().map(|specification| specification.statement().to_owned()));
    let certification = job.findings.certify(&statements, job.budget, || model.certify(&proved, job.budget));
    for finding in &findings {
        let name = finding.specification().name();
        let name = if is_alone { name.to_owned() } else { format!("{}: {name}", model.node()) };
        add(job, &model, finding, name, certification.clone().filter(|_| finding.holds()));
    }
    job.findings.note_stats(model.checker().stats(), model.checker().engine());
    Ok(())
}

fn add(
    job: &mut Job<'_>,
    model: &Model,
    finding: &Finding,
    name: String,
    certification: Option<Certification>,
) {
    let specification = finding.specification();
    let basis = model.claim(finding, &name);
    let line = job.source.line(specification.span());
    let mut shown = Claim::new(name, specification.kind().name(), Some(line), Verdict::Unsupported);
    shown.site = Some(site(specification));
    shown.certificate = certification;
    match finding.verdict() {
        Some(verdict) => {
            shown.engine = Some(finding.engine().to_string());
            job.findings.add_found(shown, verdict.clone().map(|run| witness(&run)), basis);
        }
        None => {
            let why = "`check reachable` is not supported";
            job.findings.warn(Diagnostic::unsupported(why).at(job.source, specification.span()));
            shown.reason = Some(why.to_owned());
            job.findings.add(shown, basis);
        }
    }
}

fn witness(run: &Instants) -> Witness {
    let state = |row: &Vec<Option<_>>| -> State {
        let known = run.names().iter().zip(row).filter_map(|(name, value)| Some((name, value.as_ref()?)));
        known.map(|(name, value)| (name.clone(), system::json(value))).collect()
    };
    Witness {
        states: run.rows().iter().map(state).collect(),
        loop_start: run.loop_start(),
        ..Witness::default()
    }
}

impl Subject for Model {
    type Atom = Condition;
    type Oracle = Self;

    fn oracle(&mut self) -> &mut Self {
        self
    }

    fn basis(&self) -> Basis {
        let engine = self.checker().engine();
        let premises = self.premises().iter().map(|premise| premise.id().to_owned()).collect();
        Basis { premises, ..Basis::proved(engine, engine.method(), self.scope()) }
    }

    fn witness(&self, run: &Instants, _: &Trace<Atom>) -> Witness {
        witness(run)
    }

    fn certificate(
        &mut self,
        claim: Certified<'_, Condition>,
        budget: &Budget,
    ) -> Result<Certificate, Uncertified> {
        match claim {
            Certified::Formula(formula) => self.certify_formula(formula, budget),
            Certified::Bound { context, interval, refuted } => {
                self.certify_bound(context, interval, refuted, budget)
            }
        }
    }

    fn explain(&self, error: Error) -> Failure {
        match error {
            Error::Fault(diagnostic, run) => Failure::Input(diagnostic, Some(witness(&run).into())),
            other => Failure::Unfinished(other.to_string()),
        }
    }
}
