//! The questions that can be put about requirements, whatever they are judged on.

mod asking;
mod best_case;
mod front;
mod margin;
mod plan;
mod weakening;

use certes_lasso::mtl::Atom;
use certes_syntax::{Diagnostic, Source};

use self::asking::Asking;
pub(crate) use self::asking::at_tick;
use self::plan::Plan;
use crate::findings::{Failure, Findings};
use crate::job::Job;
use crate::options::WeakeningOptions;
use crate::requirement::Requirements;
use crate::subject::{Atoms, Judge, OnModel, Subject, meaning};

/// The requirements of a job, each to be checked as written or to be weakened.
#[derive(Debug)]
pub struct Questions<'a> {
    requirements: &'a Requirements,
    plans: Vec<Plan>,
}

impl<'a> Questions<'a> {
    /// Without `weakening`, no bound moves.
    pub(crate) fn new(
        requirements: &'a Requirements,
        weakening: Option<&WeakeningOptions>,
    ) -> Result<Self, Diagnostic> {
        let plans = requirements.all.iter().map(|requirement| Plan::new(requirement, weakening));
        Ok(Self { requirements, plans: plans.collect::<Result<_, _>>()? })
    }

    /// Gives each atom its meaning in a model. An error blocks only the requirements that have the atom, and can
    /// point into the source that comes with it.
    pub fn lower<A>(&self, mut lower: impl FnMut(&Atom, &Source) -> Result<A, Diagnostic>) -> Atoms<A> {
        let mut atoms = Atoms::new();
        for (atom, source) in self.requirements.atoms() {
            atoms.entry(atom.clone()).or_insert_with(|| lower(atom, source));
        }
        atoms
    }

    /// Answers them all on a model, and adds their claims and rows to the job's findings.
    pub fn put_to<S: Subject>(
        &self,
        subject: &mut S,
        atoms: &Atoms<S::Atom>,
        job: &mut Job<'_>,
    ) -> Result<(), Failure> {
        if let Some(name) = &job.options.weakening.constant {
            job.findings.varied_value = subject.constant(name);
        }
        let assumed = &self.requirements.assumed;
        let assumption = assumed.conjunction(|atom, _| meaning(atoms, atom))?;
        let assumed = assumption.map(|formula| (formula, assumed.claims()));
        self.ask(&mut OnModel { subject, atoms, assumed, budget: job.budget }, job.findings)
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.requirements.atoms().map(|(atom, _)| atom)
    }

    pub(crate) fn ask(&self, judge: &mut dyn Judge, findings: &mut Findings) -> Result<(), Failure> {
        let requirements = self.requirements;
        let is_alone = !findings.is_sweep() && requirements.only().is_some();
        for (requirement, plan) in requirements.all.iter().zip(&self.plans) {
            let mut asking =
                Asking { judge, findings, requirement, requirements, is_alone, is_annotated: false };
            let answered = match (&requirement.stated, plan) {
                (Err(why), _) => Err(Failure::Formula(why.clone())),
                (Ok(stated), Plan::AsWritten(note)) => asking.as_written(stated.formula(), note.clone()),
                // A table has a column for the margin.
                (_, Plan::One { context, wants_margin }) => {
                    asking.weaken(context, *wants_margin || !is_alone)
                }
                (Ok(stated), Plan::Best(contexts)) => asking.best_cases(stated.formula(), contexts),
                (_, Plan::Each(contexts)) => asking.each(contexts),
                (_, Plan::Front { tradeoff, wants_margins }) => {
                    asking.front(tradeoff, *wants_margins || !is_alone)
                }
            };
            match answered {
                Err(Failure::Formula(why)) if requirement.listed.is_some() => asking.refuse(why),
                other => other?,
            }
        }
        Ok(())
    }

    /// Puts the rows into the report. The single answer to a single formula makes no table.
    pub(crate) fn tabulate(&self, findings: &mut Findings) {
        let mut rows = std::mem::take(&mut findings.rows);
        let report = &mut findings.report;
        match rows.len() {
            0 => {}
            1 if report.sweep.is_none() && self.requirements.only().is_some() => report.only_row = rows.pop(),
            _ => report.table = Some(rows),
        }
    }
}
