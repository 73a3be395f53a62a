use std::fmt;

use indexmap::IndexSet;

use crate::{BigRational, Obligation, Premise, Proof, Span, Verdict};

/// An obligation with its verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(crate) obligation: Obligation,
    pub(crate) verdict: Verdict,
    pub(crate) is_over_reals: bool,
    pub(crate) not_claimed: Vec<String>,
    pub(crate) bound: Option<BigRational>,
    /// For the step to doubles, the position of the finding that it carries over.
    pub(crate) carries: Option<usize>,
}

impl Finding {
    pub(super) fn new(obligation: Obligation, verdict: Verdict) -> Self {
        Self {
            obligation,
            verdict,
            is_over_reals: false,
            not_claimed: Vec::new(),
            bound: None,
            carries: None,
        }
    }

    /// What was to be proved.
    pub fn obligation(&self) -> &Obligation {
        &self.obligation
    }

    /// What became of it.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Whether it takes `REAL` to mean ℝ.
    pub fn is_over_reals(&self) -> bool {
        self.is_over_reals
    }

    /// What a reader might wrongly take it to say.
    pub fn not_claimed(&self) -> &[String] {
        &self.not_claimed
    }

    /// For an error bound, the exact bound that was derived.
    pub fn bound(&self) -> Option<&BigRational> {
        self.bound.as_ref()
    }

    pub(crate) fn premises(&self) -> &[Premise] {
        self.verdict.proof().map_or(&[], Proof::premises)
    }
}

/// A sign that the specification says too little, such as an output that never changes. It displays as
/// what was noticed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub(crate) message: String,
    pub(crate) span: Option<Span>,
    pub(crate) is_certain: bool,
    pub(crate) premises: Vec<Premise>,
}

impl Advice {
    /// Its place, if it has one.
    pub fn span(&self) -> Option<Span> {
        self.span.and_then(crate::model::known)
    }

    /// Whether it was proved. Otherwise it was only not ruled out.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// What its proof used.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The verdicts on a controller's obligations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) advice: Vec<Advice>,
    pub(crate) settings: Vec<(String, String)>,
}

impl Report {
    /// Whether there is an obligation, every one holds given the [premises](Self::premises), and none does because
    /// [nothing was checked](Proof::checks_nothing).
    pub fn holds(&self) -> bool {
        let mut proofs = self.findings.iter().filter_map(|finding| finding.verdict.proof());
        self.holds_allowing_vacuous() && !self.findings.is_empty() && !proofs.any(Proof::checks_nothing)
    }

    /// Whether every obligation holds, vacuously or not.
    pub fn holds_allowing_vacuous(&self) -> bool {
        self.findings.iter().all(|finding| finding.verdict.holds())
    }

    /// Each obligation with its verdict.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What a review of the specification should look at.
    pub fn advice(&self) -> &[Advice] {
        &self.advice
    }

    /// What any of the proofs takes on trust, each once.
    pub fn premises(&self) -> Vec<&Premise> {
        let all = self
            .findings
            .iter()
            .flat_map(Finding::premises)
            .chain(self.advice.iter().flat_map(Advice::premises));
        IndexSet::<_>::from_iter(all).into_iter().collect()
    }
}
