//! Requirements, and the claims that support them.

use crate::scope::Unstated;
use crate::words::join;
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

    /// The claims that count: those that are founded, not stale, supported by their tool, and reach the requirement's scope.
    pub fn supporting(self) -> impl Iterator<Item = Provenance<'a>> {
        self.offered().filter(move |&claim| self.counts(claim))
    }

    /// Whether any claim counts.
    pub fn is_supported(self) -> bool {
        self.supporting().next().is_some()
    }

    pub(crate) fn counts(self, claim: Provenance<'_>) -> bool {
        claim.weakest() > Label::Unsupported.into()
            && claim.stale_by().is_none()
            && self.gap(claim).is_none()
            && self.other_constant(claim).is_none()
    }

    /// How a claim fixes another constant in place of a required one. A claim speaks of every value of a constant
    /// that it does not name, so a misspelt one would exclude nothing.
    pub(crate) fn other_constant(self, claim: Provenance<'_>) -> Option<String> {
        let required = self.requirement.scope();
        let own = claim.claim().scope();
        let (name, _) = required.constants_beyond(own).next()?;
        let others =
            join(own.constants_beyond(required).map(|(name, value)| format!("{name} = {value}")), ", ");
        (!others.is_empty()).then(|| {
            format!("names the constant `{name}`, and `{}` does not, but holds only for {others}", claim.id())
        })
    }

    /// How a claim falls short of the requirement's scope.
    pub(crate) fn gap(self, claim: Provenance<'_>) -> Option<String> {
        claim.claim().scope().gap(&self.requirement.scope, Unstated::AcceptsAny)
    }
}
