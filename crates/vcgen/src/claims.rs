//! A report as assurance claims.

use certes_assurance::{Claim, Evidence, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Finding, Kind, Obligation, Place, Premise, PremiseKind, Proof, Report, Verdict};

/// A [`Report`] as claims of `certes-assurance`, with distinct identifiers that mention no place.
/// Together they make a [`Case`](certes_assurance::Case).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claims {
    /// One for each of [`Report::findings`], in order. A proof that fails is `unknown`.
    pub findings: Vec<Claim>,
    /// One assumed claim for each of [`Report::premises`], in order.
    pub premises: Vec<Claim>,
    /// A refuted claim that the axioms or definitions are consistent, if there is an [inconsistency](Report::inconsistency).
    pub consistency: Option<Claim>,
}

impl IntoIterator for Claims {
    type Item = Claim;
    type IntoIter = std::vec::IntoIter<Claim>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.premises.into_iter().chain(self.findings).chain(self.consistency)).into_iter()
    }
}

impl Report {
    /// Each obligation as a claim that rests on the premises which its proof used.
    pub fn claims(&self) -> Claims {
        let mut counts = FxHashMap::<String, usize>::default();
        let mut distinct =
            |name: String| match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name,
                count => format!("{name} #{count}"),
            };
        let has_reals =
            self.findings().first().is_some_and(|first| first.obligation().ledger.program.has_reals());
        let premises = self.premises();
        let assumed: Vec<_> = premises.iter().map(|premise| assumed(premise, &mut distinct)).collect();
        let ids: FxHashMap<_, _> = premises.into_iter().zip(assumed.iter().map(Claim::id)).collect();
        let claim = |(finding, identifier): (&Finding, String)| {
            let obligation = finding.obligation();
            let verdict = finding.verdict();
            let outcome = match verdict {
                Verdict::Holds(proof) => evidence(proof).into(),
                Verdict::Refuted(_) => certes_assurance::Verdict::refuted(verdict.to_string()),
                Verdict::Unproved(_) => certes_assurance::Verdict::unknown(verdict.to_string()),
                Verdict::Unknown(why) => certes_assurance::Verdict::unknown(why.to_string()),
            };
            let claim = Claim::new(distinct(identifier), obligation.name(), outcome);
            let Some(proof) = verdict.proof() else { return claim };
            let mut scope = if has_reals { Scope::new().over_reals() } else { Scope::new() };
            if proof.is_partial() {
                scope = scope.not_claiming("termination: this is partial correctness");
            }
            let claim =
                claim.with_scope(scope).resting_on_all(proof.premises().iter().map(|premise| ids[premise]));
            match proof.vacuity() {
                Some(reach) if proof.checks_nothing() => claim.checking_nothing_because(reach.to_string()),
                Some(reach) => claim.vacuous_because(reach.to_string()),
                None => claim,
            }
        };
        let findings = self.findings().iter().zip(identifiers(self.findings())).map(claim).collect();
        let consistency = self.inconsistency().map(|reach| {
            let name = match reach.place() {
                Place::Axioms => "the axioms are consistent",
                _ => "the definitions are consistent",
            };
            Claim::new(distinct(name.to_owned()), name, certes_assurance::Verdict::refuted(reach.to_string()))
        });
        Claims { findings, premises: assumed, consistency }
    }
}

/// What each finding's claim is known by. A label outlasts a rewording of its clause, so it is preferred to the name.
fn identifiers(findings: &[Finding]) -> Vec<String> {
    // An inference's label is its whole statement already.
    let by_label = |obligation: &Obligation| {
        let label = obligation.label().filter(|_| obligation.kind() != Kind::Inference)?;
        Some(format!("{}: {} {label}", obligation.owner(), obligation.kind()))
    };
    let obligations = || findings.iter().map(Finding::obligation);
    let mut bearers = FxHashMap::<_, FxHashSet<_>>::default();
    for obligation in obligations() {
        bearers.entry(by_label(obligation)).or_default().insert(obligation.name());
    }
    // Clauses that share a label could be told apart only by their order, and a new one would take another's links.
    let identifier = |obligation| match by_label(obligation) {
        label if bearers[&label].len() > 1 => obligation.name(),
        label => label.unwrap_or_else(|| obligation.name()),
    };
    obligations().map(identifier).collect()
}

fn evidence(proof: &Proof) -> Evidence {
    match proof.runs() {
        [] => Evidence::proved("Certes", "constant folding"),
        runs => {
            let solvers: Vec<_> = runs.iter().map(ToString::to_string).collect();
            Evidence::proved(solvers.join(" and "), "verification condition")
        }
    }
}

fn assumed(premise: &Premise, distinct: &mut impl FnMut(String) -> String) -> Claim {
    let reason = match premise.kind() {
        PremiseKind::Assumption => "assumed by the program",
        PremiseKind::Axiom => "declared as an axiom",
        PremiseKind::Contract => "the contract of a procedure without a body",
        PremiseKind::Termination => "it was not shown to terminate",
    };
    let id = distinct(premise.label().map_or_else(|| format!("assumed: {premise}"), str::to_owned));
    Claim::new(id, premise.to_string(), Evidence::assumed(reason))
}
