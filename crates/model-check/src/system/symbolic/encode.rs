//! A system's expressions as diagrams.

use super::layout::Layout;
use super::manager::{Bdd, Done, Manager};
use crate::system::Terms;
use crate::system::bits::Blaster;
use crate::system::terms::Id;

/// The diagrams of one system, in one order.
pub(super) struct Encoder {
    pub(super) manager: Manager,
    pub(super) layout: Layout,
    blaster: Blaster<Bdd>,
}

impl Encoder {
    pub(super) fn new(manager: Manager, layout: Layout) -> Self {
        Self { manager, layout, blaster: Blaster::default() }
    }

    /// A Boolean expression with no reals in it. Where it fails it has some value.
    pub(super) fn condition(&mut self, terms: &Terms, root: Id) -> Done {
        let stored = |variable, is_next, place| self.layout.bit(&self.manager, variable, is_next, place);
        self.blaster.finite_condition(&self.manager, terms, root, stored)
    }

    /// Whether a condition holds for some values of the variables' domains.
    pub(super) fn is_possible(&mut self, terms: &Terms, id: Id) -> Done<bool> {
        let mut holds = self.condition(terms, id)?;
        for leaf in terms.cone([id], |_| holds.is_empty()) {
            if let Some(variable) = terms.node(leaf).variable() {
                let domain = self.layout.domain(&self.manager, terms, variable, terms.uses(leaf).next)?;
                holds = self.manager.and(&holds, &domain)?;
            }
        }
        Ok(!holds.is_empty())
    }

    /// Lets go of the parts, which would otherwise be kept alive.
    pub(super) fn forget(&mut self) {
        self.blaster = Blaster::default();
    }
}
