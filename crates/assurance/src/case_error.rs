use crate::{Role, words};

/// Why some claims do not make a case.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum CaseError {
    /// Two claims have one identifier.
    #[error("two claims are called `{claim}`")]
    #[non_exhaustive]
    DuplicateClaim { claim: String },
    /// Two requirements have one identifier.
    #[error("two requirements are called `{requirement}`")]
    #[non_exhaustive]
    DuplicateRequirement { requirement: String },
    /// A requirement has no identifier.
    #[error("the requirement \"{text}\" has a blank `id`")]
    #[non_exhaustive]
    UnnamedRequirement { text: String },
    /// An identifier, a statement or a part of the evidence says nothing.
    #[error("claim `{claim}` has a blank `{field}`")]
    #[non_exhaustive]
    Blank { claim: String, field: &'static str },
    /// A premise is not in the case.
    #[error("`{claim}` rests on `{premise}`, which is not a claim of the case")]
    #[non_exhaustive]
    DanglingPremise { claim: String, premise: String },
    /// A supported requirement is not in the case.
    #[error("`{claim}` supports `{requirement}`, which is not a requirement of the case")]
    #[non_exhaustive]
    UnknownRequirement { claim: String, requirement: String },
    /// A claim covers something that its role cannot.
    #[error("`{claim}` covers `{subject}`, but {}", coverable(*role))]
    #[non_exhaustive]
    NotCoverable { claim: String, subject: String, role: Role },
    /// Each claim of `cycle` rests on the next, and the last on the first.
    #[error("circular justification: {}", show_cycle(cycle))]
    #[non_exhaustive]
    Circular { cycle: Vec<String> },
}

fn coverable(role: Role) -> &'static str {
    match role {
        Role::Specification => "the case has no such requirement",
        Role::Deployment | Role::Representation => "the case has no such claim",
        _ => "only the roles specification, backend, deployment and representation cover anything",
    }
}

fn show_cycle(cycle: &[String]) -> String {
    const SHOWN: usize = 20;
    let name = |id| format!("`{id}`");
    let rest = (cycle.len() > SHOWN).then(|| format!("({} more)", cycle.len() - SHOWN));
    words::join(cycle.iter().take(SHOWN).map(name).chain(rest).chain(cycle.first().map(name)), " rests on ")
}
