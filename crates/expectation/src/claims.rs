//! A report as assurance claims.

use certes_assurance::{Claim, Evidence, Scope};
use rustc_hash::FxHashMap;

use crate::{Finding, Kind, Premise, Proof, Report, Verdict};

/// A [`Report`] as claims of `certes-assurance`, with distinct identifiers that mention no place.
/// Together they make a [`Case`](certes_assurance::Case).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claims {
    /// One for each of [`Report::findings`], in order. A proof that fails is `unknown`.
    pub findings: Vec<Claim>,
    /// One assumed claim for each of [`Report::premises`], in order.
    pub premises: Vec<Claim>,
}

impl IntoIterator for Claims {
    type Item = Claim;
    type IntoIter = std::vec::IntoIter<Claim>;

    fn into_iter(self) -> Self::IntoIter {
        [self.premises, self.findings].concat().into_iter()
    }
}

#[derive(Default)]
struct Identifiers(FxHashMap<String, usize>);

impl Identifiers {
    fn next(&mut self, name: String) -> String {
        let uses = self.0.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name} #{uses}") }
    }

    fn assumed(&mut self, premise: &Premise) -> Claim {
        let obligation = premise.obligation();
        let reason = match obligation.kind() {
            Kind::Axiom => "declared as an axiom",
            _ => "the contract of a procedure that was not verified",
        };
        Claim::new(
            self.next(format!("assumed: {}", obligation.name())),
            obligation.statement(),
            Evidence::assumed(reason),
        )
    }
}

fn outcome(verdict: &Verdict) -> certes_assurance::Verdict {
    match verdict {
        Verdict::Holds(proof) if proof.runs().is_empty() => {
            Evidence::proved("Certes", "simplification").into()
        }
        Verdict::Holds(proof) => {
            let solvers = Vec::from_iter(proof.runs().iter().map(ToString::to_string));
            Evidence::proved(solvers.join(" and "), "expectation transformer").into()
        }
        Verdict::Refuted(_) => certes_assurance::Verdict::refuted(verdict.to_string()),
        Verdict::Unproved(_) | Verdict::Unsound(_) | Verdict::Unknown(_) => {
            certes_assurance::Verdict::unknown(verdict.to_string())
        }
    }
}

impl Report {
    /// Each obligation as a claim that rests on the premises of its proof.
    pub fn claims(&self) -> Claims {
        let mut identifiers = Identifiers::default();
        let assumed: indexmap::IndexMap<_, _> =
            self.premises().into_iter().map(|premise| (premise, identifiers.assumed(premise))).collect();
        let claim = |finding: &Finding| {
            let (obligation, verdict) = (finding.obligation(), finding.verdict());
            let claim = Claim::new(identifiers.next(obligation.name()), obligation.name(), outcome(verdict));
            let premises =
                verdict.proof().into_iter().flat_map(Proof::premises).map(|premise| assumed[premise].id());
            let claim = claim.with_scope(Scope::new().over_reals()).resting_on_all(premises);
            match verdict.proof().and_then(|proof| Some((proof.vacuity()?, proof.checks_nothing()))) {
                Some((reason, true)) => claim.checking_nothing_because(reason),
                Some((reason, false)) => claim.vacuous_because(reason),
                None => claim,
            }
        };
        let findings = self.findings().iter().map(claim).collect();
        Claims { findings, premises: assumed.into_values().collect() }
    }
}
