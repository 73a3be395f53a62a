//! What checking a model's own specifications found.

use certes_model_check::system::{EngineKind, SystemRun};
use certes_model_check::{Delay, Verdict};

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

    /// Whether every property holds, vacuously or not, and every `COMPUTE` has its value.
    pub fn holds(&self) -> bool {
        self.findings
            .iter()
            .all(|each| matches!(each.answer, Answer::Verdict(Verdict::Holds(_)) | Answer::Delay(_)))
    }
}
