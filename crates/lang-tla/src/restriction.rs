//! What narrows a search.

use crate::parser::ast::Place;
use crate::parser::config::Section;
use crate::{Instance, Location};

/// What a result holds for, besides the constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Restriction {
    /// States or steps that fail this `CONSTRAINT` or `ACTION_CONSTRAINT` are not explored.
    Constraint(String),
    /// States with the same value of this `VIEW` are taken to behave alike.
    View(String),
    /// The specification is taken to treat alike the model values that this `SYMMETRY` permutes.
    Symmetry(String),
    /// Only behaviours that satisfy this conjunct of the specification count for liveness.
    Liveness(Location),
    /// A choice that TLC would make at random is made in one fixed way.
    Random(Location),
    /// The subscript of `[][Next]_vars` leaves out this variable, and so lets it change in steps that are not explored.
    Subscript(String),
}

impl Instance {
    /// What narrows the search, and what is assumed of the behaviours.
    pub fn restrictions(&self) -> Vec<Restriction> {
        let names = |section| self.config.all(section).map(|name| name.text.clone());
        let locate = |place: &Place| self.resolved.locate(*place);
        let liveness = self.plan.behaviour.iter().flat_map(|behaviour| &behaviour.liveness);
        let left_out = self.plan.behaviour.iter().flat_map(|behaviour| &behaviour.left_out);
        (names(Section::Constraint).chain(names(Section::ActionConstraint)).map(Restriction::Constraint))
            .chain(names(Section::View).map(Restriction::View))
            .chain(names(Section::Symmetry).map(Restriction::Symmetry))
            .chain(liveness.map(locate).map(Restriction::Liveness))
            .chain(self.program.random.iter().map(locate).map(Restriction::Random))
            .chain(left_out.map(|&position| Restriction::Subscript(self.variables()[position].clone())))
            .collect()
    }
}
