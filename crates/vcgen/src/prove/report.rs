use indexmap::IndexSet;

use super::provenance::Provenance;
use super::{Doubt, Gap, Proof, Prover, Reach, Reason, Verdict};
use crate::{Conditions, Kind, Obligation, Premise, smt};

/// An obligation with its verdict.
#[derive(Clone, Debug)]
pub struct Finding {
    obligation: Obligation,
    verdict: Verdict,
}

impl Finding {
    /// What was to be proved.
    pub fn obligation(&self) -> &Obligation {
        &self.obligation
    }

    /// What became of it.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    pub(super) fn needs_an_ending(&self) -> bool {
        matches!(self.verdict, Verdict::Unknown(Reason::MayNotEnd(_)))
    }
}

/// The verdicts on a program's obligations.
#[derive(Clone, Debug)]
pub struct Report {
    findings: Vec<Finding>,
    reachability: Vec<Reach>,
}

impl Report {
    /// Whether there is an obligation, every one holds given the [premises](Self::premises), and none does because
    /// [nothing was checked](Proof::checks_nothing).
    pub fn holds(&self) -> bool {
        let mut proofs = self.findings.iter().filter_map(|finding| finding.verdict.proof());
        self.holds_allowing_vacuous() && !self.findings.is_empty() && !proofs.any(Proof::checks_nothing)
    }

    /// Whether every obligation holds, vacuously or not, and no [inconsistency](Self::inconsistency) was found.
    pub fn holds_allowing_vacuous(&self) -> bool {
        self.findings.iter().all(|finding| finding.verdict.holds()) && self.inconsistency().is_none()
    }

    /// Each obligation with its verdict, in the order of [`Conditions::obligations`].
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// A contradiction among the axioms, or in the definitions of functions that do not return, if one was found.
    /// An assumption may be meant to cut off a path, but no function satisfies these.
    pub fn inconsistency(&self) -> Option<&Reach> {
        self.contradictions().find(|reach| reach.place().is_theory())
    }

    /// Why no solver could be asked at all, if that is what left obligations without a verdict.
    pub fn setup_error(&self) -> Option<&smt::SolverError> {
        self.findings.iter().find_map(|finding| match &finding.verdict {
            Verdict::Unknown(Reason::Solver(reason)) => reason.setup_error(),
            _ => None,
        })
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
        let proofs = self.findings.iter().filter_map(|finding| finding.verdict.proof());
        proofs.flat_map(Proof::premises).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Takes from a report on the same obligations the proofs that needed an ending here.
    pub(super) fn adopt_proofs(&mut self, other: Self) {
        for (own, other) in self.findings.iter_mut().zip(other.findings) {
            if own.needs_an_ending() && other.verdict.holds() {
                *own = other;
            }
        }
    }
}

impl Prover<'_> {
    pub(super) fn report(self, conditions: &Conditions) -> Report {
        let provenance = Provenance::of(&self, &conditions.program);
        let judged = self.probed.into_iter().map(|probed| probed.judge(|used| provenance.is_founded(used)));
        let reachability: Vec<_> = judged.collect();
        let mut unreached = Vec::from_iter(
            reachability.iter().filter(|reach| reach.is_contradiction() || reach.is_suspect()),
        );
        unreached.sort_by_key(|reach| !reach.is_contradiction());
        let mut obligations = self.obligations.iter().zip(&provenance.lacking);
        let a_measure_fails = obligations
            .any(|(obligation, lacking)| obligation.kind() == Kind::Termination && lacking.is_some());
        let stopped = self.budget.check().err().map(smt::Reason::Stopped);
        let unasked = || {
            stopped.clone().unwrap_or_else(|| smt::Reason::Incomplete("it has no model to show".to_owned()))
        };

        let standings = self.standings.into_iter().zip(provenance.premises()).zip(&provenance.lacking);
        let findings =
            self.obligations.iter().zip(standings).map(|(obligation, ((standing, premises), lacking))| {
                let verdict = match (standing.counterexample, standing.gap, standing.proof, lacking) {
                    (Some(counterexample), ..) => Verdict::Refuted(counterexample),
                    (_, Some(gap), ..) => {
                        let doubt =
                            standing.doubt.unwrap_or_else(|| Doubt::NotSearched(unasked().to_string()));
                        Verdict::Unproved(Gap { doubt, ..gap })
                    }
                    (_, _, Some(_), Some(other)) => {
                        Verdict::Unknown(Reason::RestsOn(self.obligations[*other].clone()))
                    }
                    (_, _, Some(_), None)
                        if let Some(ending) = premises.iter().find(|each| each.is_suspect()) =>
                    {
                        Verdict::Unknown(Reason::MayNotEnd(ending.clone()))
                    }
                    (_, _, Some(used), None) => {
                        let unmeasured = obligation
                            .ledger
                            .owner
                            .is_some_and(|owner| conditions.program.analysis()[owner].unmeasured);
                        let vacuity = unreached
                            .iter()
                            .find(|reach| reach.empties(obligation, &premises))
                            .copied()
                            .cloned();
                        let position = obligation.position;
                        let partial = unmeasured || a_measure_fails;
                        Verdict::Holds(Proof { used, position, premises, partial, vacuity })
                    }
                    _ => Verdict::Unknown(match standing.undecided {
                        Some(why) if stopped.is_none() => why,
                        _ => Reason::Solver(unasked()),
                    }),
                };
                Finding { obligation: obligation.clone(), verdict }
            });
        Report { findings: findings.collect(), reachability }
    }
}
