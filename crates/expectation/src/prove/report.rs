use crate::{Kind, Obligation, Premise, Proof, Reason, Unsoundness, Verdict, smt};

/// An obligation with its verdict.
#[derive(Clone, Debug)]
pub struct Finding {
    obligation: Obligation,
    verdict: Verdict,
    pub(super) unsoundness: Option<Unsoundness>,
}

impl Finding {
    /// What was to be proved.
    pub fn obligation(&self) -> &Obligation {
        &self.obligation
    }

    /// What became of it.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// For a bound, why its rules could not prove it even if its condition were valid. They may still refute it.
    pub fn unsoundness(&self) -> Option<&Unsoundness> {
        self.unsoundness.as_ref()
    }

    pub(super) fn new(obligation: &Obligation, verdict: Verdict) -> Self {
        Self { obligation: obligation.clone(), verdict, unsoundness: None }
    }
}

/// The verdicts on a program's obligations.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) findings: Vec<Finding>,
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

    /// For each procedure its bound, then its side conditions and its checks.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The verdict on the bound of a procedure.
    pub fn verdict(&self, procedure: &str) -> Option<&Verdict> {
        let is_bound = |own: &Obligation| own.kind() == Kind::Bound && own.owner() == procedure;
        self.findings.iter().find(|finding| is_bound(&finding.obligation)).map(Finding::verdict)
    }

    /// What any of the proofs takes on trust, each once.
    pub fn premises(&self) -> Vec<&Premise> {
        let all =
            self.findings.iter().filter_map(|finding| finding.verdict.proof()).flat_map(Proof::premises);
        indexmap::IndexSet::<_>::from_iter(all).into_iter().collect()
    }

    /// Why no solver could be asked at all, if that is what left obligations without a verdict.
    pub fn setup_error(&self) -> Option<&smt::SolverError> {
        self.findings.iter().find_map(|finding| match &finding.verdict {
            Verdict::Unknown(Reason::Solver(reason)) => reason.setup_error(),
            _ => None,
        })
    }
}
