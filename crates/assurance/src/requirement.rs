//! Requirements, and the claims that support them.

use crate::scope::Unstated;
use crate::{Case, Label, Provenance, Scope};

/// Something that the case has to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Requirement {
    id: String,
    text: String,
    #[cfg_attr(feature = "serde", serde(default))]
    scope: Scope,
}

impl Requirement {
    /// A requirement that claims name by `id`.
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { id: id.into(), text: text.into(), scope: Scope::new() }
    }

    /// Says where the requirement has to hold. A limit that `scope` does not mention is left to the evidence.
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// The identifier.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// What is required.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it has to hold.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }
}

/// A requirement with the claims offered for it: one row of the traceability matrix.
#[derive(Clone, Copy, Debug)]
pub struct Coverage<'a> {
    pub(crate) case: &'a Case,
    pub(crate) requirement: &'a Requirement,
    pub(crate) offered: &'a [usize],
}

impl<'a> Coverage<'a> {
    /// The requirement.
    pub fn requirement(self) -> &'a Requirement {
        self.requirement
    }

    /// Every claim that names the requirement.
    pub fn offered(self) -> impl Iterator<Item = Provenance<'a>> {
        self.offered.iter().map(|&index| self.case.at(index))
    }

    /// The claims that count: those that are founded, supported by their tool, and reach the requirement's scope.
    pub fn supporting(self) -> impl Iterator<Item = Provenance<'a>> {
        self.offered().filter(move |&claim| self.counts(claim))
    }

    /// Whether any claim counts.
    pub fn is_supported(self) -> bool {
        self.supporting().next().is_some()
    }

    pub(crate) fn counts(self, claim: Provenance<'_>) -> bool {
        claim.weakest() > Label::Unsupported.into() && self.gap(claim).is_none()
    }

    /// How a claim falls short of the requirement's scope.
    pub(crate) fn gap(self, claim: Provenance<'_>) -> Option<String> {
        claim.claim().scope().gap(&self.requirement.scope, Unstated::AcceptsAny)
    }
}
