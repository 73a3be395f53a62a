use certes_smt_bridge::Reason;
use indexmap::IndexSet;

use super::provenance::Provenance;
use super::{Doubt, Gap, Proof, Prover, Reach, Undecided, Verdict};
use crate::{Conditions, Kind, Obligation, Premise};

/// The verdicts on a program's obligations.
#[derive(Clone, Debug)]
pub struct Report {
    results: Vec<(Obligation, Verdict)>,
    reachability: Vec<Reach>,
}

impl Report {
    /// Whether every obligation is proved. See also [`premises`](Self::premises) and
    /// [`contradictions`](Self::contradictions).
    pub fn holds(&self) -> bool {
        self.results.iter().all(|(_, verdict)| verdict.proof().is_some())
    }

    /// Each obligation with its verdict, in the order of [`Conditions::obligations`].
    pub fn results(&self) -> &[(Obligation, Verdict)] {
        &self.results
    }

    /// Whether the guard of each loop, its negation, and each assumption can hold.
    pub fn reachability(&self) -> &[Reach] {
        &self.reachability
    }

    /// The assumptions, preconditions, axioms and definitions from which anything follows.
    pub fn contradictions(&self) -> impl Iterator<Item = &Reach> {
        self.reachability.iter().filter(|reach| reach.is_contradiction())
    }

    /// Everything that some proof takes on trust.
    pub fn premises(&self) -> Vec<&Premise> {
        let proofs = self.results.iter().filter_map(|(_, verdict)| verdict.proof());
        proofs.flat_map(Proof::premises).collect::<IndexSet<_>>().into_iter().collect()
    }
}

impl Prover<'_> {
    pub(super) fn report(self, conditions: &Conditions) -> Report {
        let provenance = Provenance::of(&self, &conditions.program);
        let judged = self.probed.into_iter().map(|probed| probed.judge(|used| provenance.is_founded(used)));
        let reachability: Vec<_> = judged.collect();
        let contradictions: Vec<_> = reachability.iter().filter(|reach| reach.is_contradiction()).collect();
        let mut obligations = self.obligations.iter().zip(&provenance.lacking);
        let a_measure_fails = obligations
            .any(|(obligation, lacking)| obligation.kind() == Kind::Termination && lacking.is_some());
        let stopped = self.budget.check().err().map(Reason::Stopped);
        let unasked =
            || stopped.clone().unwrap_or_else(|| Reason::Incomplete("it has no model to show".to_owned()));

        let standings = self.standings.into_iter().zip(provenance.premises()).zip(&provenance.lacking);
        let results =
            self.obligations.iter().zip(standings).map(|(obligation, ((standing, premises), lacking))| {
                let verdict = match (standing.witness, standing.gap, standing.proof, lacking) {
                    (Some(witness), ..) => Verdict::Refuted(witness),
                    (_, Some(gap), ..) => {
                        let doubt =
                            standing.doubt.unwrap_or_else(|| Doubt::NotSearched(unasked().to_string()));
                        Verdict::Unproved(Gap { doubt, ..gap })
                    }
                    (_, _, Some(_), Some(other)) => {
                        Verdict::Unknown(Undecided::RestsOn(self.obligations[*other].clone()))
                    }
                    (_, _, Some(used), None) => {
                        let unmeasured = obligation
                            .ledger
                            .owner
                            .is_some_and(|owner| conditions.program.analysis()[owner].unmeasured);
                        let vacuous = contradictions
                            .iter()
                            .find(|reach| reach.empties(obligation, &premises))
                            .copied()
                            .cloned();
                        let (position, partial) = (obligation.position, unmeasured || a_measure_fails);
                        Verdict::Proved(Proof { used, position, premises, partial, vacuous })
                    }
                    _ => Verdict::Unknown(match standing.undecided {
                        Some(why) if stopped.is_none() => why,
                        _ => Undecided::Solver(unasked()),
                    }),
                };
                (obligation.clone(), verdict)
            });
        Report { results: results.collect(), reachability }
    }
}
