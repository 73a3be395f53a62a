use std::fmt;

use crate::circuit::{Unrolled, Wire};
use crate::model::{Body, known};
use crate::{Controller, Function, Span};

/// Something that a proof takes as given. It displays as its statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Premise {
    pub(crate) kind: PremiseKind,
    pub(crate) id: String,
    pub(crate) statement: String,
    pub(crate) reason: String,
    pub(crate) span: Span,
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
    /// That what holds over ℝ holds on doubles.
    Doubles,
}

impl fmt::Display for Premise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.statement)
    }
}

impl Premise {
    /// Where it comes from.
    pub fn kind(&self) -> &PremiseKind {
        &self.kind
    }

    /// A name that no other premise of the controller has.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Why it is taken as given.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Its place, if it was given one.
    pub fn span(&self) -> Option<Span> {
        known(self.span)
    }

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

    pub(crate) fn of_doubles(controller: &Controller) -> Option<Self> {
        let (reason, span) = controller.float_premise.clone()?;
        let statement = "what holds over ℝ holds on doubles".to_owned();
        Some(Self { kind: PremiseKind::Doubles, id: "float64".to_owned(), statement, reason, span })
    }

    pub(crate) fn warrants(unrolled: &Unrolled) -> impl Iterator<Item = (Self, Wire)> {
        unrolled.warrants.iter().filter_map(|(function, &wire)| Some((Self::warrant(function)?, wire)))
    }

    pub(crate) fn warrant(function: &Function) -> Option<Self> {
        let Body::External { warrant, reason, .. } = function.body() else { return None };
        Some(Self {
            kind: PremiseKind::Warrant(warrant.clone()),
            id: format!("extern-{}", function.name()),
            statement: function.contract(),
            reason: reason.clone(),
            span: function.place(),
        })
    }
}
