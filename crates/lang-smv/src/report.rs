//! What checking a model's own specifications found.

use certes_model_check::system::{EngineKind, SystemRun};
use certes_model_check::{Delay, Vacuity, Verdict};

use crate::Specification;

/// The result of [`Model::check`](crate::Model::check).
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
}

/// A specification, and what was found of it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) specification: Specification,
    pub(crate) answer: Answer,
    pub(crate) engine: EngineKind,
    pub(crate) vacuity: Option<Vacuity>,
    #[cfg(feature = "assurance")]
    pub(crate) basis: std::sync::Arc<crate::claims::Basis>,
}

impl Finding {
    /// What was asked.
    pub fn specification(&self) -> &Specification {
        &self.specification
    }

    /// What was found.
    pub fn answer(&self) -> &Answer {
        &self.answer
    }

    /// Why a property that holds, or the value of a `COMPUTE`, may say nothing.
    pub fn vacuity(&self) -> Option<&Vacuity> {
        self.vacuity.as_ref()
    }

    /// The engine that found it.
    pub fn engine(&self) -> EngineKind {
        self.engine
    }
}

/// The answer to one [`Specification`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Whether a property holds, or why a `COMPUTE` has no value.
    Verdict(Verdict<SystemRun>),
    /// The value of a `COMPUTE`. It is never [`Delay::Unknown`].
    Delay(Delay),
    /// It cannot be checked, for this reason.
    Unsupported(&'static str),
}

impl Report {
    /// One for each specification, in order.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether there is a specification, every property holds and every `COMPUTE` has its value, and none does
    /// because [nothing was checked](Vacuity::checks_nothing).
    pub fn holds(&self) -> bool {
        let mut vacuities = self.findings.iter().filter_map(Finding::vacuity);
        self.holds_allowing_vacuous() && !self.findings.is_empty() && !vacuities.any(Vacuity::checks_nothing)
    }

    /// Whether every property holds, vacuously or not, and every `COMPUTE` has its value.
    pub fn holds_allowing_vacuous(&self) -> bool {
        self.findings
            .iter()
            .all(|each| matches!(each.answer, Answer::Verdict(Verdict::Holds(_)) | Answer::Delay(_)))
    }
}
