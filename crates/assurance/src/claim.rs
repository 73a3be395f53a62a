//! One statement, with its verdict and all that it rests on.

use std::fmt;
use std::str::FromStr;

use crate::words::{self, ParseError, stored_as_text};
use crate::{Artifact, Evidence, Label, Scope, Verdict};

/// What a claim is about, which decides the gates and profile rules that look at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A property of a model or program. G1 needs it proved.
    Model,
    /// A numerical bound derived from declared errors. G1 needs it proved.
    ErrorBound,
    /// A fact about the world that is taken as given.
    Assumption,
    /// Evidence that closes no gate, such as a test run or a log.
    Support,
    /// The contract of an external function. `pilot` needs it proved.
    Warrant,
    /// The specification says what was meant (G2). It covers requirements.
    Specification,
    /// Generated code computes what the model does (G3). It covers targets, such as `rust`.
    Backend,
    /// The deployed system matches the model (G4). It covers assumptions.
    Deployment,
    /// The step from ℝ to doubles. It covers claims over ℝ, or is their premise.
    Representation,
}

impl Role {
    const ALL: [Role; 9] = [
        Self::Model,
        Self::ErrorBound,
        Self::Assumption,
        Self::Support,
        Self::Warrant,
        Self::Specification,
        Self::Backend,
        Self::Deployment,
        Self::Representation,
    ];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Model => "model",
            Self::ErrorBound => "error-bound",
            Self::Assumption => "assumption",
            Self::Support => "support",
            Self::Warrant => "warrant",
            Self::Specification => "specification",
            Self::Backend => "backend",
            Self::Deployment => "deployment",
            Self::Representation => "representation",
        })
    }
}

impl FromStr for Role {
    type Err = ParseError;

    fn from_str(word: &str) -> Result<Self, ParseError> {
        words::parse("role", word, &Self::ALL)
    }
}

stored_as_text!(Role);

/// One claim's use of another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Premise {
    id: String,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    at: Option<Box<Scope>>,
}

impl Premise {
    /// The claim used.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Where it is used, if not throughout the scope of the claim that uses it.
    pub fn at(&self) -> Option<&Scope> {
        self.at.as_deref()
    }
}

/// A statement with its verdict, its scope and its premises.
///
/// ```
/// use certes_assurance::{Claim, Evidence, Label, Verdict, Scope};
///
/// let searched = Claim::new("mutex", "!(a.busy & b.busy)", Evidence::proved("TLC", "exhaustive search"))
///     .with_scope(Scope::new().with_constant("W", 3).not_claiming("that the code matches the model"))
///     .resting_on("fair-scheduler");
/// assert_eq!(searched.label(), Some(Label::Proved));
///
/// let bounded = Claim::new("no-overflow", "level < 9", Verdict::unknown("no counterexample to depth 20"));
/// assert_eq!(bounded.label(), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Claim {
    id: String,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    kind: Option<String>,
    statement: String,
    role: Role,
    verdict: Verdict,
    #[cfg_attr(feature = "serde", serde(default))]
    scope: Scope,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    vacuous: Option<String>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    checks_nothing: bool,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    caveats: Vec<String>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    premises: Vec<Premise>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub(crate) about: Vec<Artifact>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    supports: Vec<String>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    covers: Vec<String>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    origin: Option<String>,
}

impl Claim {
    /// A claim with no premises and no limits of scope.
    ///
    /// Others refer to it by `id`, and two reports are compared by it, so it should outlast edits of the
    /// input: a name is better than a line number. The role is [`Role::Assumption`] for assumed evidence,
    /// [`Role::Support`] for tested, validated and audited, and otherwise [`Role::Model`].
    pub fn new(id: impl Into<String>, statement: impl Into<String>, verdict: impl Into<Verdict>) -> Self {
        let verdict = verdict.into();
        let role = match &verdict {
            Verdict::Evidence(evidence) => match evidence.label() {
                Label::Assumed => Role::Assumption,
                Label::Tested | Label::Validated | Label::Audited => Role::Support,
                Label::Proved | Label::Experimental | Label::Unsupported => Role::Model,
            },
            Verdict::Refuted(_) | Verdict::Unknown(_) => Role::Model,
        };
        let claim = Self {
            id: id.into(),
            kind: None,
            statement: statement.into(),
            role,
            verdict,
            scope: Scope::new(),
            vacuous: None,
            checks_nothing: false,
            caveats: Vec::new(),
            premises: Vec::new(),
            about: Vec::new(),
            supports: Vec::new(),
            covers: Vec::new(),
            origin: None,
        };
        claim.within_validated_slice()
    }

    /// The claim `(run)`, for a run that ended early with this word, such as `unsupported`. It is unknown, so
    /// that a case cannot pass on the claims that the run did reach.
    pub fn cut_short(ending: &str) -> Self {
        let verdict = Verdict::unknown(format!("it ended as `{ending}`"));
        Self::new("(run)", "the run checked all that it was given", verdict)
    }

    /// Validation says nothing beyond its slice, whatever scope was given.
    pub(crate) fn within_validated_slice(mut self) -> Self {
        if let Verdict::Evidence(Evidence::Validated { slice, .. }) = &self.verdict {
            self.scope = self.scope.with_slice(slice);
        }
        self
    }

    /// Gives the claim another identifier.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    /// Sets the keyword printed before the statement, such as `INVARIANT`.
    #[must_use]
    pub fn with_kind(self, kind: impl Into<String>) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// Says what the claim is about.
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Replaces the verdict, and keeps the role.
    #[must_use]
    pub fn with_verdict(self, verdict: impl Into<Verdict>) -> Self {
        Self { verdict: verdict.into(), ..self }.within_validated_slice()
    }

    /// Sets the limits within which the claim holds.
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }.within_validated_slice()
    }

    /// Says where the claim is written, such as `pump.smv:12`.
    #[must_use]
    pub fn with_origin(self, origin: impl Into<String>) -> Self {
        Self { origin: Some(origin.into()), ..self }
    }

    /// Records that the claim holds for an empty reason, such as a trigger that never fires.
    #[must_use]
    pub fn vacuous_because(self, reason: impl Into<String>) -> Self {
        Self { vacuous: Some(reason.into()), ..self }
    }

    /// Records that the claim is vacuous because the runs that matter were not checked, as under contradictory
    /// assumptions. It then fails every profile that does not [allow that](crate::Profile::with_allow_vacuous).
    #[must_use]
    pub fn checking_nothing_because(self, reason: impl Into<String>) -> Self {
        Self { checks_nothing: true, ..self.vacuous_because(reason) }
    }

    /// Records a warning of the run that gave the claim.
    #[must_use]
    pub fn with_caveat(mut self, caveat: impl Into<String>) -> Self {
        self.caveats.push(caveat.into());
        self
    }

    /// Adds a premise, which has to hold throughout this claim's scope.
    #[must_use]
    pub fn resting_on(mut self, premise: impl Into<String>) -> Self {
        self.premises.push(Premise { id: premise.into(), at: None });
        self
    }

    /// Adds several premises, as [`Claim::resting_on`] does.
    #[must_use]
    pub fn resting_on_all(self, premises: impl IntoIterator<Item = impl Into<String>>) -> Self {
        premises.into_iter().fold(self, Self::resting_on)
    }

    /// Adds a premise that is needed only within `at`, such as a contract called with one width.
    #[must_use]
    pub fn resting_on_at(mut self, premise: impl Into<String>, at: Scope) -> Self {
        self.premises.push(Premise { id: premise.into(), at: Some(Box::new(at)) });
        self
    }

    /// Ties the evidence to a file, so that it goes stale when the file changes.
    #[must_use]
    pub fn about(mut self, artifact: Artifact) -> Self {
        self.about.push(artifact);
        self
    }

    /// Offers the claim as evidence for a requirement.
    #[must_use]
    pub fn supporting(mut self, requirement: impl Into<String>) -> Self {
        self.supports.push(requirement.into());
        self
    }

    /// Names something that this review or validation looked at. The [`Role`] says what that may be.
    #[must_use]
    pub fn covering(mut self, subject: impl Into<String>) -> Self {
        self.covers.push(subject.into());
        self
    }

    /// Puts `prefix` before this claim's identifier and those of the claims it names, so that the claims of
    /// several runs can share a case.
    #[must_use]
    pub fn prefixed(mut self, prefix: &str) -> Self {
        let covers_claims = matches!(self.role, Role::Deployment | Role::Representation);
        let covered = self.covers.iter_mut().filter(|_| covers_claims);
        for id in self.premises.iter_mut().map(|premise| &mut premise.id).chain(covered).chain([&mut self.id])
        {
            id.insert_str(0, prefix);
        }
        self
    }

    /// The identifier.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The keyword printed before the statement.
    pub fn kind(&self) -> Option<&str> {
        self.kind.as_deref()
    }

    /// What is claimed.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// What the claim is about.
    pub fn role(&self) -> Role {
        self.role
    }

    /// What became of the claim.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// The evidence, unless the claim is refuted or unknown.
    pub fn evidence(&self) -> Option<&Evidence> {
        match &self.verdict {
            Verdict::Evidence(evidence) => Some(evidence),
            Verdict::Refuted(_) | Verdict::Unknown(_) => None,
        }
    }

    /// The label of this step alone. [`Provenance::weakest`](crate::Provenance::weakest) counts the premises.
    pub fn label(&self) -> Option<Label> {
        self.evidence().map(Evidence::label)
    }

    /// The limits within which the claim holds.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Why the claim is vacuous, if it is.
    pub fn vacuous(&self) -> Option<&str> {
        self.vacuous.as_deref()
    }

    /// Whether it is vacuous because the runs that matter were not checked.
    pub fn checks_nothing(&self) -> bool {
        self.checks_nothing
    }

    /// The warnings of the run that gave it.
    pub fn caveats(&self) -> &[String] {
        &self.caveats
    }

    /// The claims that this one uses directly.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    /// The files that the evidence was about.
    pub fn artifacts(&self) -> &[Artifact] {
        &self.about
    }

    /// The requirements that the claim is offered for.
    pub fn supports(&self) -> &[String] {
        &self.supports
    }

    /// What this review or validation looked at.
    pub fn covers(&self) -> &[String] {
        &self.covers
    }

    /// Where the claim is written.
    pub fn origin(&self) -> Option<&str> {
        self.origin.as_deref()
    }
}

/// The kind and the statement, such as `INVARIANT level < 9`.
impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.iter().try_for_each(|kind| write!(f, "{kind} "))?;
        f.write_str(&self.statement)
    }
}
