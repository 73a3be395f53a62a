//! Bounds that only tell where a search stopped following a run.

use std::hash::Hash;

use certes_mtl_core::{Context, Direction, Interval, Truth};

use crate::{Trace, TraceError};

impl<A: Clone + Eq + Hash> Trace<A> {
    /// Whether this run is still waiting when it ends, and needs the bound `needed` only by that wait. A wait that
    /// has ended needs the same bound without the run's last values, and one that has not needs less.
    pub(crate) fn needs_only_by_ending(
        &self,
        context: &Context<A>,
        needed: Interval,
    ) -> Result<bool, TraceError> {
        if context.direction() != Direction::Extend {
            return Ok(false);
        }
        let length = self.length();
        let mut earlier = self.clone();
        for atom in self.atoms() {
            let mut values = Vec::from_iter((0..length as u64).map(|time| self.value(atom, time)));
            if let Some(last) = values.iter_mut().rfind(|value| **value != Truth::Unknown) {
                *last = Truth::Unknown;
            }
            earlier = earlier.with(atom.clone(), values)?;
        }
        Ok(earlier.strongest_unrefuted(context)? != Some(needed))
    }
}
