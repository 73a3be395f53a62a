//! What verification found.

use std::fmt;

use num_rational::BigRational;

use crate::circuit::{Unrolled, Wire};
use crate::model::{Body, Site};
use crate::{Controller, Function, Span, Trace};

/// What an obligation is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An invariant holds at power-on.
    Initial,
    /// An invariant holds at the end of every scan.
    Step,
    /// A function's body meets a postcondition, or some result meets that of an external function.
    Contract,
    /// A call meets a precondition.
    Precondition,
    /// A divisor is not zero.
    Divisor,
    /// An index is within its array.
    Index,
    /// Two rules of equal priority never fire with different results.
    Conflict,
    /// Whatever its guards are, no step of a chart is entered while it is active.
    ChartSafety,
    /// One step can always be reached from another, if guards are set aside.
    StructuralLiveness,
    /// One step can always be reached from another, by some inputs that the assumptions allow.
    Liveness,
    /// A real stays near that of the ideal controller.
    ErrorBound,
    /// A claim over ℝ holds on doubles too.
    Representation,
}

/// What became of an obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It holds, by this method.
    Proved(String),
    /// It is taken as given, for this reason. Only the step to doubles can be.
    Assumed(String),
    /// It is false. The trace starts at power-on, and was replayed.
    Violated(Trace),
    /// This proof fails, though the claim may be true. The trace, if it has a scan, may not be one that can
    /// happen.
    NotProved(Trace),
    /// The solver failed or a limit was reached.
    Unknown(String),
}

/// An obligation and its outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What it is about.
    pub kind: Kind,
    /// What should hold.
    pub name: String,
    /// Its place.
    pub span: Span,
    /// What became of it.
    pub outcome: Outcome,
    /// What its proof used.
    pub premises: Vec<Premise>,
    /// Whether it takes `REAL` to mean ℝ.
    pub is_over_reals: bool,
    /// Why it says nothing, though it holds.
    pub vacuous: Option<String>,
    /// What a reader might wrongly take it to say.
    pub not_claimed: Vec<String>,
    /// For an error bound, the exact bound that was derived.
    pub bound: Option<BigRational>,
    /// For the step to doubles, the position of the finding that it carries over.
    pub carries: Option<usize>,
}

/// Something that a proof takes as given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Premise {
    /// Where it comes from.
    pub kind: PremiseKind,
    /// A name that no other premise of the controller has.
    pub id: String,
    /// What it says.
    pub statement: String,
    /// Why it is taken as given.
    pub reason: String,
    /// Its place.
    pub span: Span,
}

/// Where a [`Premise`] comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PremiseKind {
    /// An assumption about the inputs.
    Assumption,
    /// The contract of an external function, with the name of the evidence that would warrant it.
    Warrant(String),
    /// A sensor's error, and its signal's slew rate.
    Sensor,
    /// The scan period and its jitter.
    Sampling,
}

/// A sign that the specification says too little, such as an output that never changes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// What was noticed.
    pub message: String,
    /// Its place, if it has one.
    pub span: Option<Span>,
    /// Whether it was proved. Otherwise it was only not ruled out.
    pub is_certain: bool,
    /// What its proof used.
    pub premises: Vec<Premise>,
}

/// All that a [`Verifier`](super::Verifier) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// Each obligation.
    pub findings: Vec<Finding>,
    /// What a review of the specification should look at.
    pub advice: Vec<Advice>,
}

impl Verification {
    /// Whether every obligation holds, given its premises.
    pub fn holds(&self) -> bool {
        self.findings.iter().all(|finding| finding.outcome.holds())
    }
}

impl Outcome {
    /// Whether it is proved or assumed.
    pub fn holds(&self) -> bool {
        matches!(self, Self::Proved(_) | Self::Assumed(_))
    }

    pub(super) fn not_proved(reason: impl Into<String>) -> Self {
        Self::NotProved(Trace::default().noting(reason))
    }
}

impl Finding {
    pub(super) fn new(site: Site, outcome: Outcome) -> Self {
        let Site { kind, name, span } = site;
        let (premises, not_claimed) = Default::default();
        Self {
            kind,
            name,
            span,
            outcome,
            premises,
            is_over_reals: false,
            vacuous: None,
            not_claimed,
            bound: None,
            carries: None,
        }
    }

    /// Its name, with what tells it from the other obligations of that name.
    pub fn title(&self) -> String {
        match self.kind {
            Kind::Initial => format!("{} (at power-on)", self.name),
            Kind::Step => format!("{} (after every scan)", self.name),
            Kind::StructuralLiveness => format!("{} (structural: guards set aside)", self.name),
            Kind::Liveness => format!("{} (with guards)", self.name),
            Kind::Representation => format!("{} (on doubles)", self.name),
            _ => self.name.clone(),
        }
    }
}

impl Kind {
    /// Its name in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Initial => "initial",
            Self::Step => "invariant",
            Self::Contract => "postcondition",
            Self::Precondition => "precondition",
            Self::Divisor => "divisor",
            Self::Index => "index",
            Self::Conflict => "conflict",
            Self::ChartSafety => "chart-safety",
            Self::StructuralLiveness => "structural-liveness",
            Self::Liveness => "liveness",
            Self::ErrorBound => "error-bound",
            Self::Representation => "representation",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Premise {
    /// The assumptions of a scan, then the contracts of the external functions that it calls.
    pub(crate) fn all(controller: &Controller, unrolled: &Unrolled) -> Vec<(Self, Wire)> {
        let assumptions = controller.assumptions.iter().enumerate().map(|(number, clause)| Self {
            kind: PremiseKind::Assumption,
            id: format!("assumption-{}", number + 1),
            statement: clause.name.clone(),
            reason: clause.reason.clone().unwrap_or_else(|| "engineering declaration".to_owned()),
            span: clause.span,
        });
        assumptions.zip(unrolled.assumptions.iter().copied()).chain(Self::warrants(unrolled)).collect()
    }

    pub(super) fn warrants(unrolled: &Unrolled) -> impl Iterator<Item = (Self, Wire)> {
        unrolled.warrants.iter().filter_map(|(function, &wire)| Some((Self::warrant(function)?, wire)))
    }

    pub(crate) fn warrant(function: &Function) -> Option<Self> {
        let Body::External { warrant, reason, .. } = function.body() else { return None };
        Some(Self {
            kind: PremiseKind::Warrant(warrant.clone()),
            id: format!("extern-{}", function.name()),
            statement: function.contract(),
            reason: reason.clone(),
            span: function.span(),
        })
    }
}
