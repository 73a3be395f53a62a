//! `check` of requirements alone: that they can be met together, and that each trigger can fire.

use certes_assurance::{self as assurance, Evidence};
use certes_lasso::Outcome;
use certes_lasso::mtl::{Atom, Context};
use certes_model_check::Satisfiability;
use certes_model_check::system::{self, Review};
use certes_report::{Amounts, Claim, Conflict, Keeping, Repair, Verdict};
use certes_syntax::{Diagnostic, Severity};

use super::{Model, some_of};
use crate::languages::system::witness;
use crate::premises::Premise;
use crate::question::at_tick;
use crate::{Failure, Job, Subject};

pub(super) fn check(job: &mut Job<'_>, model: &mut Model) -> Result<(), Failure> {
    let mut checking = Checking { job, model, explained: Vec::new() };
    if !checking.model.used.is_empty() {
        let review = checking.model.specification.review(checking.job.budget);
        checking.report(review.map_err(|error| Failure::Unfinished(error.to_string()))?)?;
    }
    for (premise, why) in &model.unusable {
        let mut shown = about(job, premise, &premise.id, "mtl");
        shown.verdict = Verdict::Unsupported;
        shown.reason = Some(why.message().to_owned());
        let claim = assurance::Claim::new(&premise.id, &premise.id, Evidence::unsupported(why.message()));
        job.findings.add(shown, claim.with_origin(premise.origin()));
        if why.severity() == Severity::Error {
            job.findings.warn(why.clone());
        }
    }
    Ok(())
}

/// A claim at a requirement's line, which holds until it is told otherwise.
fn about(job: &Job<'_>, premise: &Premise, name: &str, kind: &str) -> Claim {
    let mut shown = Claim::new(name, kind, Some(premise.line), Verdict::Holds);
    shown.file = (premise.file != job.source.name()).then(|| premise.file.clone());
    shown
}

struct Checking<'a, 'j> {
    job: &'a mut Job<'j>,
    model: &'a mut Model,
    /// Requirements with one trigger have one conflict, whose repairs are sought once.
    explained: Vec<(system::Conflict, Conflict)>,
}

impl Checking<'_, '_> {
    fn report(&mut self, review: Review) -> Result<(), Failure> {
        let name = match self.model.unusable.len() {
            0 => "the requirements can be met together".to_owned(),
            _ => format!("the {} requirements that can be used can be met together", self.model.used.len()),
        };
        let mut together = Claim::new(name, "consistency", None, Verdict::Holds);
        match &review.together {
            Satisfiability::Satisfiable(run) => together.explanation.witness = Some(witness(run)),
            Satisfiability::Unknown(reason) => together = unknown(together, reason),
            Satisfiability::Unsatisfiable => {}
        }
        for conflict in &review.conflicts {
            let detail = format!("no run meets {}", self.model.listed(&conflict.grounds.requirements));
            let shown = self.refuted(together.clone(), conflict, detail)?;
            self.add(shown);
        }
        if review.conflicts.is_empty() {
            self.add(together);
        }

        for trigger in &review.triggers {
            let premise = &self.model.used[trigger.requirement];
            let written = premise.stated.as_ref().ok().and_then(|stated| stated.formula().at(&trigger.path));
            let written = written.map_or(String::new(), |written| written.to_string());
            let shown = about(self.job, premise, &format!("{}: `{written}` can fire", premise.id), "trigger");
            let shown = match &trigger.obstacle {
                Ok(None) => shown,
                Ok(Some(conflict)) => {
                    let detail = match &conflict.grounds.requirements[..] {
                        [] => "it is false whatever the signals do".to_owned(),
                        some => format!("no run on which it does meets {}", self.model.listed(some)),
                    };
                    self.refuted(shown, conflict, detail)?
                }
                Err(reason) => unknown(shown, reason),
            };
            self.add(shown);
        }

        for (requirement, grounds) in &review.implied {
            let premise = &self.model.used[*requirement];
            let name = match &grounds.requirements[..] {
                [] => format!("{} is met by every run", premise.id),
                others => format!("{} is implied by {}", premise.id, self.model.listed(others)),
            };
            let mut shown = about(self.job, premise, &name, "implied");
            shown.given = self.model.ids(&grounds.requirements);
            self.add(shown);
        }
        let values = Vec::from_iter(self.model.signals.values().map(str::to_owned));
        if !values.is_empty() && !self.explained.is_empty() {
            let note = Diagnostic::new(
                Severity::Note,
                format!("these names were taken for distinct values: {}", some_of(&values)),
            );
            self.job.findings.warn(note.with_help("if one is a signal, declare its type"));
        }
        let mut limits = self.model.scope.clone();
        if !review.perhaps_implied.is_empty() {
            limits = limits.not_claiming(format!(
                "whether the others imply {}",
                some_of(&self.model.ids(&review.perhaps_implied))
            ));
        }
        self.job.findings.note_limits(&limits);
        Ok(())
    }

    fn add(&mut self, mut shown: Claim) {
        let basis = self.model.basis();
        let verdict = match (shown.verdict, shown.detail.as_ref().or(shown.reason.as_ref())) {
            (Verdict::Holds, _) if shown.kind == "implied" => basis.evidence.into(),
            (Verdict::Holds, _) => Evidence::proved("Certes", "a run that was replayed").into(),
            (Verdict::Refuted, why) => assurance::Verdict::refuted(why.cloned().unwrap_or_default()),
            (_, why) => assurance::Verdict::unknown(why.cloned().unwrap_or_default()),
        };
        shown.engine = basis.engine;
        let scope = self.job.options.requirements.tick.into_iter().fold(basis.scope, at_tick);
        let claim = assurance::Claim::new(&shown.name, &shown.name, verdict).with_scope(scope);
        self.job.findings.add(shown, claim);
    }

    fn refuted(
        &mut self,
        mut shown: Claim,
        conflict: &system::Conflict,
        detail: String,
    ) -> Result<Claim, Failure> {
        let known =
            self.explained.iter().find(|(other, _)| other == conflict).map(|(_, known)| known.clone());
        let explained = known.map_or_else(|| self.explain(conflict), Ok)?;
        self.explained.push((conflict.clone(), explained.clone()));
        shown.verdict = Verdict::Refuted;
        shown.detail =
            Some(if explained.minimal { detail } else { format!("{detail}, and perhaps fewer of them") });
        shown.conflict = Some(explained);
        Ok(shown)
    }

    fn explain(&mut self, conflict: &system::Conflict) -> Result<Conflict, Failure> {
        let mut shown = Conflict::default();
        shown.requirements = self.model.ids(&conflict.grounds.requirements);
        shown.minimal = conflict.grounds.is_minimal;
        for &requirement in &conflict.grounds.requirements {
            let contexts = Vec::from_iter(
                self.model.used[requirement].stated.iter().flat_map(|stated| stated.template.contexts()),
            );
            for context in contexts {
                shown.repairs.push(self.repair(conflict, requirement, &context)?);
            }
        }
        Ok(shown)
    }

    fn repair(
        &mut self,
        conflict: &system::Conflict,
        requirement: usize,
        context: &Context<Atom>,
    ) -> Result<Repair, Failure> {
        let Model { specification, signals, used, .. } = &mut *self.model;
        let lowered = context.try_map(|atom| signals.atom(atom, self.job.source))?;
        let found = specification.repair(conflict, requirement, &lowered, self.job.budget);
        let found = found.map_err(|error| Failure::Unfinished(error.to_string()))?;
        let amounts = Amounts { context, tick: self.job.options.requirements.tick };
        let interval = found.met().filter(|_| *found.outcome() != Outcome::Impossible);
        let mut repair = Repair::default();
        repair.requirement.clone_from(&used[requirement].id);
        repair.bound = amounts.label();
        repair.outcome = found.outcome().into();
        repair.written = amounts.interval(context.interval(), Keeping::True);
        repair.interval = interval.map(|interval| amounts.interval(interval, Keeping::True));
        let operator = if context.name().is_some() { "" } else { context.operator().symbol() };
        repair.change = interval.map(|interval| {
            format!(
                "{operator}{} in place of {operator}{}",
                amounts.spelt(interval),
                amounts.spelt(context.interval())
            )
        });
        Ok(repair)
    }
}

fn unknown(mut shown: Claim, reason: &impl ToString) -> Claim {
    shown.verdict = Verdict::Unknown;
    shown.reason = Some(reason.to_string());
    shown
}
