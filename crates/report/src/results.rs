//! A report joined with its assurance case, as the page and SARIF read it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;

use certes_assurance::{Case, Judgement, Provenance, Scope};
use serde_json::Value;

use crate::claim::Claim;
use crate::proofs::{Disproof, Shown};
use crate::report::Report;
use crate::text::failure_notes;
use crate::verdict::Verdict;

pub(crate) struct Results<'a> {
    pub(crate) report: &'a Report,
    pub(crate) case: Option<Cow<'a, Case>>,
    /// There is one only if a profile was asked for.
    pub(crate) judgement: Option<Judgement<'a>>,
}

impl<'a> Results<'a> {
    pub(crate) fn new(report: &'a Report) -> Self {
        let judgement = report.assurance.as_ref().and_then(|assurance| assurance.judgement());
        let mut case = report.assurance.as_ref().map(|assurance| Cow::Borrowed(assurance.case()));
        // A case that was judged already knows how fresh its evidence is.
        if let (Some(case), None) = (&mut case, &judgement) {
            case.to_mut().refresh_from(".");
        }
        Self { report, case, judgement }
    }

    pub(crate) fn basis(&self, claim: &Claim) -> Option<Provenance<'_>> {
        self.case.as_ref()?.get(claim.id.as_ref()?)
    }

    /// The file and the line of a claim.
    pub(crate) fn place<'s>(&'s self, claim: &'s Claim) -> Option<(&'s str, usize)> {
        let origin = || self.basis(claim)?.claim().origin().and_then(place);
        claim.file.as_deref().zip(claim.line).or_else(origin)
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.case.iter().flat_map(|case| case.claims()).map(|each| each.claim().scope())
    }

    /// The instances, depths and inputs that claims are limited to.
    pub(crate) fn limits(&self) -> BTreeSet<String> {
        BTreeSet::from_iter(self.scopes().filter_map(|scope| {
            let constants = scope.constants().map(|(name, value)| format!("{name} = {value}"));
            let depth = scope.depth().map(|depth| format!("runs of up to {depth} steps"));
            let reals = scope.is_over_reals().then(|| "real numbers, not floating point".to_owned());
            let inputs = scope.log().into_iter().chain(scope.slice()).map(str::to_owned);
            Some(Vec::from_iter(constants.chain(depth).chain(reals).chain(inputs)).join(", "))
                .filter(|all| !all.is_empty())
        }))
    }

    pub(crate) fn not_claimed(&self) -> BTreeSet<&String> {
        self.scopes().flat_map(Scope::not_claimed).collect()
    }
}

/// Reads an origin of the form `file:line`.
pub(crate) fn place(origin: &str) -> Option<(&str, usize)> {
    let (file, line) = origin.rsplit_once(':')?;
    Some((file, line.parse().ok().filter(|&line| line > 0)?))
}

/// Why a claim has its verdict, in a few sentences.
pub(crate) fn reasons(claim: &Claim) -> Vec<String> {
    let mut reasons = Vec::from_iter(claim.detail.iter().chain(&claim.reason).cloned());
    if let Some(Disproof { shown: Shown::Scans { note }, .. }) = &claim.failure {
        reasons.extend(note.clone());
    }
    reasons.dedup();
    // That of a weakened claim is about a stronger bound.
    let violation = claim.explanation.violation.as_ref().filter(|_| claim.verdict == Verdict::Refuted);
    reasons.extend(violation.map(|violation| violation.sentence()));
    let departure = claim.departure.as_ref();
    reasons.extend(departure.map(|place| format!("the log leaves the model on its line {}", place.line)));
    reasons.extend(failure_notes(claim));
    reasons.extend(claim.value.as_ref().map(|value| format!("its value is {value}")));
    reasons.extend(claim.vacuous.as_ref().map(|why| format!("it may say nothing: {why}")));
    reasons
}

/// A value of a witness, without the quotes of JSON.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(plain)).join(", ")),
        Value::Object(all) => {
            format!("{{{}}}", settings(all.iter().map(|(name, value)| (name, plain(value)))))
        }
        other => other.to_string(),
    }
}

/// Names and values as `a = 1, b = 2`.
pub(crate) fn settings(pairs: impl IntoIterator<Item = (impl Display, impl Display)>) -> String {
    Vec::from_iter(pairs.into_iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
}
