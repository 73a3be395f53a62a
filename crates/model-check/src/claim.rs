//! Verdicts as assurance claims.

use certes_assurance::{Claim, Evidence};

use crate::Verdict;

impl<R> Verdict<R> {
    /// The claim that `statement` holds. It is proved by `method` only if this verdict says that it holds.
    ///
    /// ```
    /// use certes_assurance::Label;
    /// use certes_model_check::{Vacuity, Verdict};
    ///
    /// let claim = Verdict::<()>::Holds(Some(Vacuity::NoFairRun)).claim("live", "G F done", "exhaustive search");
    /// assert_eq!(claim.label(), Some(Label::Proved));
    /// assert_eq!(claim.vacuous(), Some("the model has no fair infinite run"));
    /// assert!(claim.checks_nothing());
    /// ```
    pub fn claim(
        &self,
        id: impl Into<String>,
        statement: impl Into<String>,
        method: impl Into<String>,
    ) -> Claim {
        let claim = Claim::new(id, statement, Evidence::proved("Certes", method));
        match self {
            Self::Holds(None) => claim,
            Self::Holds(Some(vacuity)) if vacuity.checks_nothing() => {
                claim.checking_nothing_because(vacuity.to_string())
            }
            Self::Holds(Some(vacuity)) => claim.vacuous_because(vacuity.to_string()),
            Self::Refuted(Some(_)) => {
                claim.with_verdict(certes_assurance::Verdict::refuted("a replayed run"))
            }
            Self::Refuted(None) => {
                claim.with_verdict(certes_assurance::Verdict::refuted("it fails in an initial state"))
            }
            Self::Unknown(reason) => {
                claim.with_verdict(certes_assurance::Verdict::unknown(reason.to_string()))
            }
        }
    }
}
