//! Results as assurance claims.

use certes_assurance::{self as assurance, Claim, Evidence, Role, Scope};

use crate::{Advice, Controller, Finding, Kind, Premise, PremiseKind, Report, Verdict, Warrant};

/// A [`Report`] as claims of `certes-assurance`, with distinct identifiers that mention no place.
/// Together they make a [`Case`](certes_assurance::Case).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claims {
    /// One for each of [`Report::findings`], in order. A proof that fails is `unknown`.
    pub findings: Vec<Claim>,
    /// One for each of [`Report::premises`], in order.
    pub premises: Vec<Claim>,
    /// One for each piece of [advice](Report::advice) that is certain. Each is vacuous, and so keeps G2 open.
    pub advice: Vec<Claim>,
}

impl IntoIterator for Claims {
    type Item = Claim;
    type IntoIter = std::vec::IntoIter<Claim>;

    fn into_iter(self) -> Self::IntoIter {
        [self.premises, self.findings, self.advice].concat().into_iter()
    }
}

fn scope(settings: &[(String, String)]) -> Scope {
    settings.iter().fold(Scope::new(), |scope, (name, value)| scope.with_constant(name, value))
}

impl Controller {
    /// The constants and the period that its claims are limited to, and what they leave out.
    pub fn scope(&self) -> Scope {
        self.not_claimed().iter().fold(scope(&self.settings()), Scope::not_claiming)
    }

    pub(crate) fn exact_scope(&self) -> Scope {
        if self.has_reals() { self.scope().over_reals() } else { self.scope() }
    }
}

impl crate::Checker {
    /// What its results are limited to: the controller's [scope](Controller::scope), and ℝ if it has a `REAL`.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }
}

impl Premise {
    /// It is assumed, unless it is a contract and one of `warrants` is evidence for it: a claim in the role
    /// [`Warrant`](Role::Warrant) that has the warrant's name, states the contract and rests on nothing.
    /// One that refutes the contract comes before any other.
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
            .filter(fits)
            .min_by_key(|claim| !matches!(claim.verdict(), assurance::Verdict::Refuted(_)))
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

impl Report {
    /// Each finding as a claim that rests on the premises of its proof, which are all assumed.
    pub fn claims(&self) -> Claims {
        self.claims_with(&[])
    }

    /// [`claims`](Self::claims) with evidence for the contracts of external functions. See [`Premise::claim`].
    pub fn claims_with(&self, warrants: &[Claim]) -> Claims {
        let premises = self.premises().into_iter().map(|premise| premise.claim(warrants)).collect();
        Claims { findings: self.finding_claims(), premises, advice: self.advice_claims() }
    }

    fn finding_claims(&self) -> Vec<Claim> {
        let mut counts = rustc_hash::FxHashMap::default();
        let ids = Vec::from_iter(self.findings.iter().map(|finding| {
            let count = counts.entry(finding.obligation.kind).and_modify(|count| *count += 1).or_insert(1);
            format!("{}-{count}", finding.obligation.kind)
        }));
        let claim = |(finding, id): (&Finding, &String)| {
            finding.carries.into_iter().fold(claim(finding, id, scope(&self.settings)), |claim, carried| {
                claim.covering(&ids[carried])
            })
        };
        self.findings.iter().zip(&ids).map(claim).collect()
    }

    fn advice_claims(&self) -> Vec<Claim> {
        let claim = |(number, advice): (usize, &Advice)| {
            Claim::new(
                format!("specification-{}", number + 1),
                &advice.message,
                Evidence::proved("Certes", "a search of all runs"),
            )
            .with_role(Role::Specification)
            .with_scope(scope(&self.settings))
            .resting_on_all(advice.premises.iter().map(|premise| &premise.id))
            .vacuous_because("the specification is met by a controller that does less than it seems to")
        };
        self.advice.iter().filter(|advice| advice.is_certain).enumerate().map(claim).collect()
    }
}

fn claim(finding: &Finding, id: &str, scope: Scope) -> Claim {
    let verdict = match &finding.verdict {
        Verdict::Holds(proof) => Evidence::proved("Certes", proof.method()).into(),
        Verdict::Assumed(reason) => Evidence::assumed(reason).into(),
        Verdict::Refuted(run) => assurance::Verdict::refuted(run.note().unwrap_or("a replayed run")),
        Verdict::Unproved(run) => assurance::Verdict::unknown(run.note().unwrap_or("the proof fails")),
        Verdict::Unknown(reason) => assurance::Verdict::unknown(reason.to_string()),
    };
    let role = match finding.obligation.kind {
        Kind::ErrorBound => Role::ErrorBound,
        Kind::Representation => Role::Representation,
        _ => Role::Model,
    };
    let scope = finding.not_claimed.iter().fold(scope, Scope::not_claiming);
    let mut claim = Claim::new(id, finding.obligation.name(), verdict)
        .with_role(role)
        .with_scope(if finding.is_over_reals { scope.over_reals() } else { scope })
        .resting_on_all(finding.premises().iter().map(|premise| &premise.id));
    if matches!(finding.obligation.kind, Kind::Initial | Kind::Step) {
        claim = claim.with_kind("INVARIANT");
    }
    match finding.verdict.proof().and_then(|proof| Some((proof.vacuity()?, proof.checks_nothing()))) {
        Some((reason, true)) => claim.checking_nothing_because(reason),
        Some((reason, false)) => claim.vacuous_because(reason),
        None => claim,
    }
}

#[cfg(feature = "validate")]
impl crate::Comparison {
    /// A claim for gate G3, whose identifier is the backend's name. It is validated only if the backend ran
    /// and agreed.
    pub fn claim(&self) -> Claim {
        use crate::Agreement;
        let verdict = match &self.agreement {
            Agreement::Agrees => Evidence::validated(&self.reference, &self.slice).into(),
            Agreement::Differs(how) => assurance::Verdict::refuted(how),
            Agreement::NotRun(why) => assurance::Verdict::unknown(why.to_string()),
        };
        Claim::new(self.backend, &self.statement, verdict)
            .with_role(Role::Backend)
            .with_scope(scope(&self.settings))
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
