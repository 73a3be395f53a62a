use crate::Reason;

/// What one backend was compared with, on what, and how that went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub(crate) backend: &'static str,
    pub(crate) statement: String,
    pub(crate) reference: String,
    pub(crate) slice: String,
    pub(crate) agreement: Agreement,
    pub(crate) settings: Vec<(String, String)>,
}

impl Comparison {
    /// The backend: `smt-model`, `rust`, `structured-text` or `kani`.
    pub fn backend(&self) -> &str {
        self.backend
    }

    /// What is claimed of it.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// What ran it, and what it was compared with. It is empty unless they agree.
    pub fn reference(&self) -> &str {
        &self.reference
    }

    /// The inputs that were covered.
    pub fn slice(&self) -> &str {
        &self.slice
    }

    /// How it went.
    pub fn agreement(&self) -> &Agreement {
        &self.agreement
    }
}

/// How a [`Comparison`] went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// On the whole slice.
    Agrees,
    /// It differs, as told.
    Differs(String),
    /// It could not be run, for this reason.
    NotRun(Reason),
}

/// What keeps a comparison from ending in agreement.
pub(super) enum Fault {
    Differs(String),
    NotRun(Reason),
}

impl Fault {
    pub(super) fn not_run(error: impl std::fmt::Display) -> Self {
        Self::NotRun(Reason::failed(error))
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::not_run(error)
    }
}
