//! A file of requirements as a model: all the runs that meet it.

mod consistency;

use std::time::Duration;

use certes_assurance::{self as assurance, Evidence, Scope};
use certes_base::Budget;
use certes_lang_requirements::{Document, Options as Settings, Signals};
use certes_lasso::Trace;
use certes_lasso::mtl::{Atom, Bindings, Formula};
use certes_model_check::system::{Expr, Specification, SystemRun};
use certes_report::Witness;
use certes_syntax::{Diagnostic, Source};
use indexmap::IndexSet;

use super::system;
use crate::premises::{Premise, Premises};
use crate::requirement::Reader;
use crate::{Basis, Failure, Job, Language, Options, Questions, Reading, Subject};

const REALIZABILITY: &str =
    "realizability, which is that a system can meet the requirements whatever its environment does";
/// So many names are listed in a sentence.
const MOST_NAMED: usize = 8;

pub(super) struct Requirements;

/// The requirements that can be used, numbered as in the specification, and those that cannot.
struct Model {
    specification: Specification,
    signals: Signals,
    used: Vec<Premise>,
    unusable: Vec<(Premise, Diagnostic)>,
    scope: Scope,
}

impl Language for Requirements {
    fn names(&self) -> &[&str] {
        &["req", "json"]
    }

    fn is_requirements(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, options: &Options) -> Result<Reading, Diagnostic> {
        // Any time is a whole number of nanoseconds, so a tick that is given later is not missed.
        let tick = options.requirements.tick.unwrap_or(Duration::from_nanos(1));
        Document::parse(source, &Settings::new().with_bindings(Bindings::new().with_tick(tick)))?;
        Ok(Reading::default())
    }

    fn answer(&self, job: &mut Job<'_>, questions: &Questions<'_>) -> Result<(), Failure> {
        let mut model = Model::new(job, questions.atoms().collect())?;
        if let Some((premise, why)) = model.unusable.first() {
            return Err(premise.blocking(why.clone()).into());
        }
        let atoms = questions.lower(|atom, source| model.signals.atom(atom, source));
        job.findings.note_limits(&model.scope);
        questions.put_to(&mut model, &atoms, job)?;
        if let Ok(Some(conflict)) = model.specification.grounds(&Formula::constant(false), job.budget) {
            let warning =
                Diagnostic::warning(format!("no run meets {}", model.listed(&conflict.requirements)));
            job.findings.warn(
                warning.with_help("`certes check` tells what would end that, and --without leaves one out"),
            );
        }
        Ok(())
    }

    fn check(&self, job: &mut Job<'_>) -> Result<(), Failure> {
        let mut model = Model::new(job, Vec::new())?;
        consistency::check(job, &mut model)
    }
}

impl Model {
    /// `asked` are the atoms of the questions, which have their say in the types of signals.
    fn new(job: &mut Job<'_>, asked: Vec<&Atom>) -> Result<Self, Diagnostic> {
        job.without_tla_options()?;
        let kind = job.engine_kind()?;
        let mut premises = read(job, !asked.is_empty())?;
        let names = IndexSet::<String>::from_iter(asked.iter().flat_map(|atom| Signals::names_in(atom)));
        let needed = premises.definitions.extract_if(.., |definition| names.contains(&definition.id));
        premises.all.extend(needed);

        let own = premises.stated().flat_map(|stated| stated.formula().atoms());
        let (system, signals) = Signals::new(&premises.declarations, own.chain(asked.iter().copied()));
        let scope = scope(job, &premises, &signals);
        let mut formulas = Vec::new();
        let mut used = Vec::new();
        let mut unusable = Vec::new();
        for premise in premises.all {
            match premise.lowered(|atom, source| signals.atom(atom, source)) {
                Ok(formula) => {
                    formulas.push(formula);
                    used.push(premise);
                }
                Err(why) => unusable.push((premise, why)),
            }
        }
        let specification = Specification::new(system, formulas)
            .map_err(|error| Diagnostic::unsupported(error.to_string()))?;
        let solver = job.options.solver.named()?.into_iter().next();
        let specification =
            solver.into_iter().fold(specification.with_engine(kind), Specification::with_solver);
        Ok(Self { specification, signals, used, unusable, scope })
    }

    fn ids(&self, requirements: &[usize]) -> Vec<String> {
        requirements.iter().map(|&each| self.used[each].id.clone()).collect()
    }

    /// Their identifiers, as in `A, B and C`.
    fn listed(&self, requirements: &[usize]) -> String {
        match &self.ids(requirements)[..] {
            [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
            few => few.concat(),
        }
    }
}

/// The file's requirements, with `--const` for its named bounds, and those that are assumed.
fn read(job: &mut Job<'_>, needs_definitions: bool) -> Result<Premises, Diagnostic> {
    let reader = Reader::new(job.options);
    if reader.tick.is_some_and(|tick| tick.is_zero()) {
        return Err(Diagnostic::error("a tick cannot be zero"));
    }
    let mut bindings = reader.tick.into_iter().fold(Bindings::new(), Bindings::with_tick);
    for &(name, value) in job.constants {
        let steps = bindings
            .steps(value)
            .map_err(|why| Diagnostic::error(format!("--const {name}={value}: {why}")))?;
        bindings = bindings.with(name, steps);
    }
    let settings = if needs_definitions { Settings::new().with_definitions() } else { Settings::new() };
    let mut premises = Premises::default();
    premises.add(job.source, &settings.clone().with_bindings(bindings))?;
    let names = Vec::from_iter(premises.stated().flat_map(|stated| stated.template.names()));
    if let Some((name, _)) = job.constants.iter().find(|(name, _)| !names.contains(name)) {
        return Err(Diagnostic::error(format!("{} has no bound named `{name}`", job.source.name()))
            .suggest(name, &names));
    }
    premises.with_assumed(&reader, settings, job.findings)
}

fn scope(job: &Job<'_>, premises: &Premises, signals: &Signals) -> Scope {
    let mut scope = Scope::new().not_claiming(REALIZABILITY);
    if !premises.left_out.is_empty() {
        scope = scope.with_constant("--without", job.options.model.without.join(","));
        scope = scope
            .not_claiming(format!("the requirements that were left out ({})", some_of(&premises.left_out)));
    }
    if !signals.guessed_reals().is_empty() {
        let names = some_of(signals.guessed_reals());
        scope = scope.not_claiming(format!("other types for what was taken to be real ({names})"));
    }
    let values = Vec::from_iter(signals.values().map(str::to_owned));
    if !values.is_empty() {
        scope = scope.not_claiming(format!(
            "that names which were taken for distinct values are signals ({})",
            some_of(&values)
        ));
    }
    scope
}

fn some_of(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

impl Subject for Model {
    type Atom = Expr;
    type Oracle = Specification;

    // A wide bound costs no more than a narrow one.
    const LARGEST_BOUND: u64 = 1 << 40;

    fn oracle(&mut self) -> &mut Specification {
        &mut self.specification
    }

    fn basis(&self) -> Basis {
        let engines = Vec::from_iter(self.specification.engines().map(|engine| engine.to_string()));
        let evidence = Evidence::proved("Certes", "a search of all the runs that meet the requirements");
        Basis {
            engine: (!engines.is_empty()).then(|| engines.join(", ")),
            ..Basis::new(evidence, self.scope.clone())
        }
    }

    fn premises_of(&mut self, formula: &Formula<Expr>, budget: &Budget) -> Vec<assurance::Claim> {
        match self.specification.grounds(formula, budget) {
            Ok(Some(grounds)) => grounds.requirements.iter().map(|&each| self.used[each].claim()).collect(),
            _ => self.used.iter().map(Premise::claim).collect(),
        }
    }

    fn witness(&self, run: &SystemRun, _: &Trace<Atom>) -> Witness {
        system::witness(run)
    }

    fn constant(&self, name: &str) -> Option<i64> {
        let context =
            self.used.iter().find_map(|premise| premise.stated.as_ref().ok()?.template.context(name).ok())?;
        context.value(context.interval())?.try_into().ok()
    }
}
