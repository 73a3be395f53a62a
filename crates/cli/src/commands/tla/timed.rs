//! MTL requirements on a TLA+ specification, where a step of its next-state action is a tick.

use certes_assurance::Evidence;
use certes_base::Budget;
use certes_lang_tla::{self as tla, Search};
use certes_lasso::mtl::Atom;
use certes_lasso::{Oracle, Trace};
use certes_model_check::Checker;

use super::session::{ENGINE, Session, witness};
use crate::findings::{Basis, Findings};
use crate::requirement::Requirements;
use crate::subject::{Asked, Checking, Failure, OnModel, Origin, Work};
use crate::witness::Witness;

struct Timed<'a> {
    checker: Checker<tla::Model<'a>>,
    basis: Basis,
}

type Error<'a> = <Checker<tla::Model<'a>> as Oracle<tla::Atom>>::Error;

fn failure(failed: impl Into<tla::Failure>) -> Failure {
    let tla::Failure { fault, trace, .. } = failed.into();
    match fault.stop_reason() {
        Some(reason) => Failure::Unfinished(reason.to_string()),
        None => {
            Failure::Subject(fault.diagnostic().clone(), (!trace.states.is_empty()).then(|| witness(&trace)))
        }
    }
}

impl Origin for Session {
    fn findings(&mut self) -> &mut Findings {
        &mut self.findings
    }

    fn with_subject(
        &mut self,
        constants: &[(&str, &str)],
        requirements: &Requirements,
        budget: &Budget,
        work: &mut Work<'_>,
    ) -> Asked<()> {
        let (mut instance, assumptions) = self.instance(constants, budget).map_err(failure)?;
        if let Some(broken) = assumptions.refuted() {
            return Err(Failure::Skipped(format!(
                "the ASSUME at line {} is false",
                broken.location().line()
            ))
            .into());
        } else if !assumptions.holds() {
            return Err(Failure::Unfinished("the specification's ASSUMEs could not be decided".into()).into());
        }
        let atoms = requirements
            .lowered(|atom, source| instance.atom(atom, source).map_err(|fault| fault.diagnostic().clone()));
        let (scope, premises) =
            (instance.scope(Search::Timed), self.findings.share(instance.premises(Search::Timed)));
        self.findings.note_limits(&scope);
        let basis = Basis {
            engine: ENGINE.into(),
            method: Search::Timed.method().into(),
            scope,
            premises,
            has_period: false,
        };
        let checking = Timed { checker: Checker::new(instance.timed_model(budget)?), basis };
        let mut subject = OnModel { checking, atoms, budget };
        work(&mut subject, &mut self.findings)?;
        self.findings.stats = Some((subject.checking.checker.stats(), ENGINE.into()));
        Ok(())
    }
}

impl<'a> Checking for Timed<'a> {
    type Atom = tla::Atom;
    type Oracle = Checker<tla::Model<'a>>;

    fn oracle(&mut self) -> &mut Self::Oracle {
        &mut self.checker
    }

    fn witness(&self, run: &<Self::Oracle as Oracle<tla::Atom>>::Witness, _: &Trace<Atom>) -> Witness {
        witness(&self.checker.model().trace(run))
    }

    fn explain(&self, error: Error<'a>) -> Failure {
        failure(self.checker.model().explain(error))
    }

    fn basis(&self) -> (Basis, Evidence) {
        (self.basis.clone(), Evidence::proved("Certes", &self.basis.method))
    }
}
