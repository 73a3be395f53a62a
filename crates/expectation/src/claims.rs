//! A report as assurance claims.

use certes_assurance::{Claim, Evidence, Scope};
use rustc_hash::FxHashMap;

use crate::{Kind, Obligation, Premise, Proof, Report, Verdict};

/// A [`Report`] as claims of `certes-assurance`, with distinct identifiers that mention no place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claims {
    /// One for each of [`Report::results`], in order. A proof that fails is `unknown`.
    pub obligations: Vec<Claim>,
    /// One assumed claim for each of [`Report::premises`], in order.
    pub premises: Vec<Claim>,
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
        let reason = premise.doubt().unwrap_or(match obligation.kind() {
            Kind::Axiom => "declared as an axiom",
            _ => "the contract of a procedure that was not verified",
        });
        Claim::new(
            self.next(format!("assumed: {}", obligation.name())),
            obligation.statement(),
            Evidence::assumed(reason),
        )
    }
}

fn outcome(verdict: &Verdict) -> certes_assurance::Verdict {
    match verdict {
        Verdict::Proved(proof) if proof.runs().is_empty() => {
            Evidence::proved("Certes", "simplification").into()
        }
        Verdict::Proved(proof) => {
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
        let claim = |(obligation, verdict): &(Obligation, Verdict)| {
            let claim = Claim::new(identifiers.next(obligation.name()), obligation.name(), outcome(verdict));
            let premises =
                verdict.proof().into_iter().flat_map(Proof::premises).map(|premise| assumed[premise].id());
            let claim = claim.with_scope(Scope::new().over_reals()).resting_on_all(premises);
            verdict.proof().and_then(Proof::vacuous).into_iter().fold(claim, Claim::vacuous_because)
        };
        let obligations = self.results().iter().map(claim).collect();
        Claims { obligations, premises: assumed.into_values().collect() }
    }
}
