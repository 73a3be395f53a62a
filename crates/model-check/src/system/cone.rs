//! The cone of influence: the variables that a question depends on.
//!
//! A variable is left out only if its assignments cannot fail and nothing constrains it. It can then
//! follow any run of the others, so leaving it out changes no verdict.

use fixedbitset::FixedBitSet;

use super::Terms;
use super::replay::Problem;
use super::terms::{FALSE, Id};

#[derive(Clone, Debug)]
pub(crate) struct Cone(FixedBitSet);

impl Cone {
    pub(crate) fn empty(problem: &Problem) -> Self {
        Self(FixedBitSet::with_capacity(problem.system.terms.variables.len()))
    }

    #[cfg(feature = "bdd")]
    pub(crate) fn whole(problem: &Problem) -> Self {
        let mut all = FixedBitSet::with_capacity(problem.system.terms.variables.len());
        all.insert_range(..);
        Self(all)
    }

    /// What constraints, fairness and faults depend on. `is_possible` says whether a condition can hold.
    pub(crate) fn core<E>(
        problem: &Problem,
        mut is_possible: impl FnMut(&Terms, Id) -> Result<bool, E>,
    ) -> Result<Self, E> {
        let (terms, mut roots) = (&problem.system.terms, Vec::new());
        for relation in [&problem.relations.start, &problem.relations.step] {
            roots.extend(relation.constraints.iter().chain([&relation.constraints_fail]));
            for assignment in relation.assignments.iter().filter(|each| each.fails != FALSE) {
                roots.extend(
                    is_possible(terms, assignment.fails)?
                        .then_some([assignment.holds, assignment.fails])
                        .into_iter()
                        .flatten(),
                );
            }
        }
        roots.extend(problem.fairness_atoms().map(super::Expr::index));
        Ok(Self::empty(problem).with(problem, roots))
    }

    /// This cone, and what `roots` depend on.
    pub(crate) fn with(&self, problem: &Problem, roots: impl IntoIterator<Item = Id>) -> Self {
        let (terms, mut kept) = (&problem.system.terms, self.0.clone());
        let mut definitions = vec![Vec::new(); kept.len()];
        for assignment in
            problem.relations.start.assignments.iter().chain(&problem.relations.step.assignments)
        {
            definitions[assignment.variable].push(assignment.holds);
        }
        let (mut seen, mut pending) = (FixedBitSet::with_capacity(terms.size()), Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            if !seen.put(id) {
                pending.extend(terms.node(id).operands());
                let variable = terms.node(id).variable().filter(|&variable| !kept.put(variable));
                pending.extend(variable.iter().flat_map(|&variable| &definitions[variable]));
            }
        }
        Self(kept)
    }

    pub(crate) fn contains(&self, variable: usize) -> bool {
        self.0[variable]
    }

    #[cfg(feature = "bdd")]
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.0.is_superset(&other.0)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = usize> {
        self.0.ones()
    }

    #[cfg(feature = "bdd")]
    pub(crate) fn has_every_state(&self, problem: &Problem) -> bool {
        self.0.zeroes().all(|variable| problem.system.terms.variables[variable].is_input)
    }
}
