//! Any [`Oracle`] as a [`Subject`].

use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use certes_assurance::Evidence;
use certes_base::Budget;
use certes_lasso::mtl::{Atom, Context, Formula};
use certes_lasso::{Answer, Counterexample, Oracle, Reason, Trace, WeakenError, Weakener};
use certes_model_check::{Vacuity, Verdict as Found};
use certes_syntax::{Diagnostic, Source};

use super::{Asked, Doubt, Failure, Run, Subject, Weakened};
use crate::findings::Basis;
use crate::requirement::Requirements;
use crate::witness::Witness;

type ErrorOf<C> = <<C as Checking>::Oracle as Oracle<<C as Checking>::Atom>>::Error;
type WitnessOf<C> = <<C as Checking>::Oracle as Oracle<<C as Checking>::Atom>>::Witness;

/// What a model's language adds to its oracle.
pub(crate) trait Checking {
    type Atom: Clone + Eq + Hash;
    type Oracle: Oracle<Self::Atom, Error: std::error::Error>;

    /// How far to look where the oracle cannot tell whether a finite bound exists.
    const LARGEST_BOUND: u64 = 1 << 16;

    fn oracle(&mut self) -> &mut Self::Oracle;

    fn witness(&self, run: &WitnessOf<Self>, trace: &Trace<Atom>) -> Witness;
    fn explain(&self, error: ErrorOf<Self>) -> Failure;
    fn basis(&self) -> (Basis, Evidence);
}

pub(crate) type Lowered<A> = HashMap<Atom, Result<A, Diagnostic>>;

pub(crate) struct OnModel<'a, C: Checking> {
    pub(crate) checking: C,
    pub(crate) atoms: Lowered<C::Atom>,
    pub(crate) budget: &'a Budget,
}

impl Requirements {
    /// Each atom in a model's own terms, or why it has no meaning there.
    pub(crate) fn lowered<A>(
        &self,
        mut lower: impl FnMut(&Atom, &Source) -> Result<A, Diagnostic>,
    ) -> Lowered<A> {
        let mut atoms = HashMap::new();
        for (atom, source) in self.atoms() {
            atoms.entry(atom.clone()).or_insert_with(|| lower(atom, source));
        }
        atoms
    }
}

impl<C: Checking> OnModel<'_, C> {
    fn atom(&self, atom: &Atom) -> Asked<C::Atom> {
        self.atoms[atom].clone().map_err(|diagnostic| Failure::Formula(diagnostic).into())
    }

    /// The same run over the atoms as the user wrote them.
    fn run(&self, found: &Counterexample<C::Atom, WitnessOf<C>>, formula: &Formula<Atom>) -> Option<Rc<Run>> {
        let (own, length) = (found.trace(), found.trace().length());
        let mut trace =
            own.loop_start().map_or(Trace::log(length), |start| Trace::lasso(length, start)).ok()?;
        for written in formula.atoms() {
            let atom = self.atom(written).ok()?;
            trace =
                trace.with(written.clone(), (0..length as u64).map(|time| own.value(&atom, time))).ok()?;
        }
        Some(Rc::new(Run::Counterexample { witness: self.checking.witness(found.witness(), &trace), trace }))
    }
}

impl<C: Checking> Subject for OnModel<'_, C> {
    fn weaken(&mut self, context: &Context<Atom>) -> Asked<Weakened> {
        let lowered = context.try_map(|atom| self.atom(atom))?;
        let found = Weakener::new(&lowered)
            .with_largest_bound(C::LARGEST_BOUND)
            .run(self.checking.oracle(), self.budget);
        let found = found.map_err(|error| match error {
            WeakenError::Oracle(error) => self.checking.explain(error),
            other => Failure::Unfinished(other.to_string()),
        })?;
        Ok(Weakened {
            outcome: found.outcome().clone(),
            rounds: found.rounds().iter().map(ToString::to_string).collect(),
            run: found.counterexample().and_then(|run| self.run(run, context.formula())),
        })
    }

    fn check(&mut self, formula: &Formula<Atom>) -> Asked<(Found<()>, Option<Rc<Run>>)> {
        let lowered = formula.try_map(|atom| self.atom(atom))?;
        let answer = self
            .checking
            .oracle()
            .check(&lowered, self.budget)
            .map_err(|error| self.checking.explain(error))?;
        Ok(match answer {
            Answer::Holds => (Found::Holds(None), None),
            Answer::Refuted(run) => (Found::Refuted(Some(())), self.run(&run, formula)),
            Answer::NoneWithin(depth) => (Found::Unknown(Reason::Bounded(depth)), None),
            Answer::Unknown(reason) => (Found::Unknown(reason), None),
            _ => return Err(Failure::Unfinished("the checker's answer is of a new kind".into()).into()),
        })
    }

    fn vacuity(&mut self, formula: &Formula<Atom>) -> Asked<Option<Doubt>> {
        let lowered = formula.try_map(|atom| self.atom(atom))?;
        let vacuity = self
            .checking
            .oracle()
            .vacuity(&lowered, self.budget)
            .map_err(|error| self.checking.explain(error))?;
        Ok(vacuity.map(|vacuity| match vacuity {
            Vacuity::NotRuledOut(_) => Doubt::Open(vacuity.to_string()),
            _ if vacuity.checks_nothing() => Doubt::Unchecked(vacuity.to_string()),
            _ => Doubt::Vacuous(vacuity.to_string()),
        }))
    }

    fn basis(&self) -> (Basis, Evidence) {
        self.checking.basis()
    }
}
