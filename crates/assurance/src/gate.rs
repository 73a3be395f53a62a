//! The four gates. Each looks only at claims of its own roles, so closing one never closes another.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use indexmap::IndexSet;

use crate::words::{self, ParseError, stored_as_text};
use crate::{Artifact, Case, Claim, Label, Provenance, Role};

/// A question that a case has either answered (closed) or not (open). There will never be another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// Closed when there are claims about the model, and all are proved.
    G1,
    /// Closed when a person has reviewed the specification of every requirement, each requirement is
    /// supported, and nothing is vacuous.
    G2,
    /// Closed when the code for every target is validated or proved to compute what the model does.
    G3,
    /// Closed when a person has confirmed every assumption in the deployed system.
    G4,
}

impl Gate {
    /// The gates in order.
    pub const ALL: [Gate; 4] = [Self::G1, Self::G2, Self::G3, Self::G4];

    /// What the gate asks.
    pub const fn question(self) -> &'static str {
        match self {
            Self::G1 => "Is the model proved?",
            Self::G2 => "Is the specification complete?",
            Self::G3 => "Does the generated code compute what the model does?",
            Self::G4 => "Does the deployed system match the model?",
        }
    }

    /// The label that a claim in `role` needs for this gate, or `None` if the gate ignores the role.
    fn floor(self, role: Role) -> Option<Label> {
        match (self, role) {
            (Self::G1, Role::Model | Role::ErrorBound) => Some(Label::Proved),
            (Self::G3, Role::Backend) => Some(Label::Validated),
            // A tool's finding can keep these two open, though only a person closes them.
            (Self::G2, Role::Specification) | (Self::G4, Role::Deployment) => Some(Label::Assumed),
            _ => None,
        }
    }

    fn needs_a_person(self) -> bool {
        matches!(self, Self::G2 | Self::G4)
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl FromStr for Gate {
    type Err = ParseError;

    fn from_str(word: &str) -> Result<Self, ParseError> {
        words::parse("gate", word, &Self::ALL)
    }
}

stored_as_text!(Gate);

/// Whether a gate is closed, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct GateStatus {
    gate: Gate,
    closed: bool,
    reasons: Vec<String>,
}

impl GateStatus {
    /// The gate.
    pub fn gate(&self) -> Gate {
        self.gate
    }

    /// Whether its question is answered.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// What closes the gate, or all that keeps it open. Never empty.
    pub fn reasons(&self) -> &[String] {
        &self.reasons
    }

    pub(crate) fn word(&self) -> &'static str {
        if self.closed { "closed" } else { "open" }
    }
}

impl Case {
    /// Whether a gate is closed. Evidence that is unfounded, experimental, stale or vacuous closes none.
    pub fn gate(&self, gate: Gate) -> GateStatus {
        self.gate_with_backends(gate, &[])
    }

    pub(crate) fn gate_with_backends(&self, gate: Gate, backends: &[String]) -> GateStatus {
        let mut reasons = Vec::new();
        let mut closing = Vec::new();
        for claim in self.claims() {
            let Some(floor) = gate.floor(claim.claim().role()) else { continue };
            if let Some(flaw) = flaw(claim, floor) {
                reasons.push(format!("`{}` {flaw}", claim.id()));
            } else if !gate.needs_a_person() || claim.claim().label() == Some(Label::Audited) {
                closing.push(claim);
            }
        }
        if closing.is_empty() && reasons.is_empty() {
            reasons.push(self.nothing_for(gate).to_owned());
        }
        // With no review at all, listing each thing that it leaves out would say nothing more.
        if !(gate.needs_a_person() && closing.is_empty()) {
            let covered = closing.iter().flat_map(|claim| claim.claim().covers()).map(String::as_str);
            reasons.extend(self.left_out(gate, &covered.collect(), backends));
        }
        if gate == Gate::G3 {
            reasons.extend(validated_only_elsewhere(&closing, backends));
        }
        let closed = reasons.is_empty();
        if closed && gate == Gate::G1 {
            reasons.push(format!("every claim about the model is proved ({} in all)", closing.len()));
        } else if closed {
            reasons.extend(
                closing.iter().map(|claim| format!("`{}` is {}", claim.id(), claim.claim().verdict())),
            );
        }
        GateStatus { gate, closed, reasons }
    }

    pub(crate) fn generates_code(&self) -> bool {
        self.generated().len() > 0 || self.claims().any(|claim| claim.claim().role() == Role::Backend)
    }

    fn nothing_for(&self, gate: Gate) -> &'static str {
        match gate {
            Gate::G1 => "no claim is about the model",
            Gate::G2 => "no audit of the specification is recorded",
            Gate::G3 if self.generates_code() => "no generated code has been compared with the model",
            Gate::G3 => "no code is generated",
            Gate::G4 => "no audit of the deployed system is recorded",
        }
    }

    fn left_out(&self, gate: Gate, covered: &HashSet<&str>, backends: &[String]) -> Vec<String> {
        match gate {
            Gate::G2 => {
                let unreviewed =
                    self.coverage().map(|row| row.requirement().id()).filter(|id| !covered.contains(id));
                let unsupported = self.coverage().filter(|row| !row.is_supported());
                let vacuous = self.claims().filter(|claim| claim.claim().vacuous().is_some());
                (unreviewed.map(|id| format!("no audit covers the requirement `{id}`")))
                    .chain(unsupported.map(|row| format!("no claim supports `{}`", row.requirement().id())))
                    .chain(vacuous.map(|claim| format!("`{}` is vacuous", claim.id())))
                    .collect()
            }
            Gate::G3 if self.generates_code() => {
                let mut known = covered.clone();
                let targets = self.generated().chain(backends.iter().map(String::as_str));
                let missing = targets.filter(|target| known.insert(target));
                missing.map(|target| format!("nothing validates the target `{target}`")).collect()
            }
            Gate::G4 => {
                let unconfirmed = self.assumptions().filter(|claim| !covered.contains(claim.id()));
                unconfirmed.map(|claim| format!("no audit covers the assumption `{}`", claim.id())).collect()
            }
            Gate::G1 | Gate::G3 => Vec::new(),
        }
    }
}

/// One controller's evidence is none for another, so a file that has any backend needs each of `backends`.
fn validated_only_elsewhere(closing: &[Provenance<'_>], backends: &[String]) -> IndexSet<String> {
    let mut reasons = IndexSet::new();
    for target in backends {
        let claims = || closing.iter().map(|claim| claim.claim());
        let covering = Vec::from_iter(claims().filter(|claim| claim.covers().contains(target)));
        if covering.is_empty() || covering.iter().any(|claim| claim.artifacts().is_empty()) {
            continue;
        }
        let validated: HashSet<_> =
            covering.iter().flat_map(|claim| claim.artifacts()).map(Artifact::path).collect();
        let others = claims()
            .map(Claim::artifacts)
            .filter(|files| !files.iter().any(|file| validated.contains(file.path())));
        for file in others.filter_map(<[_]>::first) {
            reasons.insert(format!("nothing validates the target `{target}` for {}", file.path()));
        }
    }
    reasons
}

/// Why a claim cannot close a gate that asks for `floor`.
fn flaw(claim: Provenance<'_>, floor: Label) -> Option<String> {
    let own = claim.claim();
    let blame = |cause: Provenance<'_>, state: &str| {
        if cause.index == claim.index {
            format!("is {state}")
        } else {
            format!("rests on `{}`, which is {state}", cause.id())
        }
    };
    if let Some(cause) = claim.unfounded_by() {
        Some(blame(cause, &cause.strength()))
    } else if !own.label().is_some_and(|label| label >= floor) {
        Some(format!("is {}, where {floor} is needed", own.verdict().word()))
    } else if claim.weakest() < Label::Assumed.into() {
        Some(format!("rests on something {}", claim.weakest()))
    } else {
        let stale = claim.stale_by().map(|cause| blame(cause, "stale"));
        stale.or_else(|| claim.vacuous_by().map(|cause| blame(cause, "vacuous")))
    }
}
