//! Results as assurance claims.

use certes_assurance::{self as assurance, Claim, Evidence, Role, Scope};
use indexmap::IndexSet;

use crate::{Advice, Controller, Finding, Kind, Outcome, Premise, PremiseKind, Verification, Warrant};

impl Controller {
    /// The constants and the period that its claims are limited to.
    pub fn scope(&self) -> Scope {
        let scope =
            self.constants.iter().fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value));
        self.period()
            .into_iter()
            .fold(scope, |scope, period| scope.with_constant("PERIOD", format!("{period} ms")))
    }
}

impl Premise {
    /// It is assumed, unless it is a contract and one of `warrants` is evidence for it: a claim in the role
    /// [`Warrant`](Role::Warrant) that has the warrant's name, states the contract and rests on nothing.
    pub fn claim(&self, warrants: &[Claim]) -> Claim {
        let assumed = Claim::new(&self.id, &self.statement, Evidence::assumed(&self.reason));
        let PremiseKind::Warrant(name) = &self.kind else { return assumed.with_kind("ASSUME") };
        let fits = |claim: &&Claim| {
            claim.id() == name
                && claim.role() == Role::Warrant
                && claim.statement() == self.statement
                && claim.premises().is_empty()
        };
        warrants
            .iter()
            .find(fits)
            .map_or(assumed, |evidence| evidence.clone().with_id(&self.id))
            .with_kind("EXTERN")
            .with_role(Role::Warrant)
    }
}

impl Warrant {
    /// The proved claim that warrants the function. Say which files hold the code with [`Claim::about`].
    pub fn claim(&self) -> Claim {
        let name = match Premise::warrant(&self.function).map(|premise| premise.kind) {
            Some(PremiseKind::Warrant(name)) => name,
            _ => self.function.name().to_owned(),
        };
        let evidence = Evidence::proved("Certes", format!("exhaustive enumeration of {} inputs", self.calls));
        Claim::new(name, self.function.contract(), evidence).with_kind("EXTERN").with_role(Role::Warrant)
    }
}

impl Verification {
    /// The premises that any proof used, each once.
    pub fn premises(&self) -> Vec<&Premise> {
        let all = self
            .findings
            .iter()
            .flat_map(|finding| &finding.premises)
            .chain(self.advice.iter().flat_map(|advice| &advice.premises));
        IndexSet::<_>::from_iter(all).into_iter().collect()
    }

    /// A claim for each finding, in order. They rest on the claims of the [premises](Self::premises).
    pub fn finding_claims(&self, controller: &Controller) -> Vec<Claim> {
        let mut counts = rustc_hash::FxHashMap::default();
        let ids = Vec::from_iter(self.findings.iter().map(|finding| {
            let count = counts.entry(finding.kind).and_modify(|count| *count += 1).or_insert(1);
            format!("{}-{count}", finding.kind)
        }));
        let claim = |(finding, id): (&Finding, &String)| {
            finding
                .carries
                .into_iter()
                .fold(claim(finding, id, controller), |claim, carried| claim.covering(&ids[carried]))
        };
        self.findings.iter().zip(&ids).map(claim).collect()
    }

    /// A claim for each piece of advice that is certain. Each is vacuous, and so keeps G2 open.
    pub fn advice_claims(&self, controller: &Controller) -> Vec<Claim> {
        let claim = |(number, advice): (usize, &Advice)| {
            Claim::new(
                format!("specification-{}", number + 1),
                &advice.message,
                Evidence::proved("Certes", "a search of all runs"),
            )
            .with_role(Role::Specification)
            .with_scope(controller.scope())
            .resting_on_all(advice.premises.iter().map(|premise| &premise.id))
            .vacuous_because("the specification is met by a controller that does less than it seems to")
        };
        self.advice.iter().filter(|advice| advice.is_certain).enumerate().map(claim).collect()
    }

    /// All three kinds of claim, which together make a case. See [`Premise::claim`] for `warrants`.
    pub fn claims(&self, controller: &Controller, warrants: &[Claim]) -> Vec<Claim> {
        let premises = Vec::from_iter(self.premises().into_iter().map(|premise| premise.claim(warrants)));
        [premises, self.finding_claims(controller), self.advice_claims(controller)].concat()
    }
}

fn claim(finding: &Finding, id: &str, controller: &Controller) -> Claim {
    let outcome = match &finding.outcome {
        Outcome::Proved(method) => Evidence::proved("Certes", method).into(),
        Outcome::Assumed(reason) => Evidence::assumed(reason).into(),
        Outcome::Violated(trace) => assurance::Verdict::refuted(trace.note().unwrap_or("a replayed run")),
        Outcome::NotProved(trace) => assurance::Verdict::unknown(trace.note().unwrap_or("the proof fails")),
        Outcome::Unknown(reason) => assurance::Verdict::unknown(reason),
    };
    let role = match finding.kind {
        Kind::ErrorBound => Role::ErrorBound,
        Kind::Representation => Role::Representation,
        _ => Role::Model,
    };
    let scope = finding.not_claimed.iter().fold(controller.scope(), Scope::not_claiming);
    let mut claim = Claim::new(id, finding.title(), outcome)
        .with_role(role)
        .with_scope(if finding.is_over_reals { scope.over_reals() } else { scope })
        .resting_on_all(finding.premises.iter().map(|premise| &premise.id));
    if matches!(finding.kind, Kind::Initial | Kind::Step) {
        claim = claim.with_kind("INVARIANT");
    }
    finding.vacuous.iter().fold(claim, Claim::vacuous_because)
}

#[cfg(feature = "validate")]
impl crate::Comparison {
    /// A claim for gate G3, whose identifier is the backend's name. It is validated only if the backend ran
    /// and agreed.
    pub fn claim(&self, controller: &Controller) -> Claim {
        use crate::Agreement;
        let outcome = match &self.agreement {
            Agreement::Agrees => Evidence::validated(&self.reference, &self.slice).into(),
            Agreement::Differs(how) => assurance::Verdict::refuted(how),
            Agreement::NotRun(why) => assurance::Verdict::unknown(why),
        };
        Claim::new(self.backend, &self.statement, outcome)
            .with_role(Role::Backend)
            .with_scope(controller.scope())
            .covering(self.backend)
    }
}

impl crate::Target {
    /// What can be claimed of this target's code before anything has run it.
    pub fn unvalidated_claim(self) -> Claim {
        let evidence = Evidence::experimental("no independent implementation has executed it");
        Claim::new(
            self.as_str(),
            format!("the generated code for `{}` computes what the model does", self.as_str()),
            evidence,
        )
        .with_role(Role::Backend)
        .covering(self.as_str())
    }
}
