//! Failing executions that come from running the program, where the solver finds none.

use indexmap::IndexSet;

use super::{Counterexample, Doubt, Prover};
use crate::interpret::trials::{Effort, Run, Trials};
use crate::{Halt, Program};

impl Prover<'_> {
    /// Tests the owners of the obligations that the solver could neither prove nor search.
    pub(super) fn test(&mut self, program: &Program) {
        let is_unsearched = |index: usize| {
            let standing = &self.standings[index];
            let has_failed = matches!(standing.doubt, Some(Doubt::NotReplayed(_) | Doubt::NotSearched(_)));
            let is_unsettled = standing.proof.is_none() && standing.counterexample.is_none();
            self.is_stuck(index) || (has_failed && is_unsettled && !standing.lacks_a_solver())
        };
        let owners: IndexSet<_> =
            self.those(is_unsearched).filter_map(|(_, obligation)| obligation.ledger.owner).collect();
        let mut trials = Trials::default();
        owners.into_iter().for_each(|owner| trials.run(program, owner, Effort::TESTING, self.budget));
        trials.failures.iter().for_each(|(run, _)| self.repeat(program, run));
    }

    /// Refutes each obligation without a proof that a run fails.
    pub(super) fn repeat(&mut self, program: &Program, run: &Run) {
        let mut choices = run.choices.iter().map(|(_, value)| value.clone());
        let Err(Halt::Failed(failure)) =
            program.run_item(run.owner, &run.inputs, &mut |_| choices.next(), self.budget)
        else {
            return;
        };
        let made = &run.choices[..run.choices.len() - choices.len()];
        for (obligation, standing) in self.obligations.iter().zip(&mut self.standings) {
            if standing.proof.is_none()
                && obligation.ledger.owner == Some(run.owner)
                && failure.violates(obligation)
            {
                let found = || Counterexample {
                    inputs: run.inputs.clone(),
                    choices: made.to_vec(),
                    failure: (*failure).clone(),
                };
                standing.counterexample.get_or_insert_with(found);
            }
        }
    }
}
