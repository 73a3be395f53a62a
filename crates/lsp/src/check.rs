//! An obligation or a property and what is known of it, in any language.

use certes_driver::assurance::Weakest;
use certes_driver::report::Site;

/// Ordered so that several checks stand as the greatest of them does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Holds,
    Unsupported,
    Unknown,
    /// No verdict has come in.
    Open,
    /// The proof fails, though the property may be true.
    Unproved,
    Refuted,
}

pub(crate) struct Check {
    pub(crate) site: Site,
    pub(crate) standing: Standing,
    /// Why it stands so, in a sentence.
    pub(crate) reason: String,
    /// A counterexample, on several lines.
    pub(crate) trace: String,
    pub(crate) basis: Option<Basis>,
}

/// What a check that holds rests on.
pub(crate) struct Basis {
    pub(crate) own: Weakest,
    pub(crate) weakest: Weakest,
    pub(crate) chain: String,
    pub(crate) is_vacuous: bool,
}

impl Standing {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Unsupported => "unsupported",
            Self::Unknown => "unknown",
            Self::Open => "not verified",
            Self::Unproved => "not proved",
            Self::Refuted => "refuted",
        }
    }
}

impl Check {
    pub(crate) fn open(site: Site) -> Self {
        Self { site, standing: Standing::Open, reason: String::new(), trace: String::new(), basis: None }
    }

    pub(crate) fn is_vacuous(&self) -> bool {
        self.basis.as_ref().is_some_and(|basis| basis.is_vacuous)
    }
}
