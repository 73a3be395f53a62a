//! The cone of influence: the variables that a question depends on.
//!
//! A variable is left out only if its assignments cannot fail and nothing constrains it. It can then
//! follow any run of the others, so leaving it out changes no verdict.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Terms;
use super::evaluate::Evaluator;
use super::relation::Relation;
use super::replay::{Problem, Row, Rows};
use super::terms::{FALSE, Id, Number};
use crate::Fairness;

/// A lasso goes round its loop until the variables outside the cone repeat too, for this many steps.
const MOST_ADDED_STEPS: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Cone(FixedBitSet);

impl Cone {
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
        for Fairness::Justice(first @ second) | Fairness::Compassion(first, second) in
            problem.system.fairness.iter().cloned()
        {
            roots.extend([first.index(), second.index()]);
        }
        Ok(Self(FixedBitSet::with_capacity(terms.variables.len())).with(problem, roots))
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

    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.0.is_superset(&other.0)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = usize> {
        self.0.ones()
    }

    pub(crate) fn has_every_state(&self, problem: &Problem) -> bool {
        self.0.zeroes().all(|variable| problem.system.terms.variables[variable].is_input)
    }

    /// Gives the variables outside the cone values that follow the run. If a lasso would grow too long
    /// for that, as beside a wide free-running counter, they are omitted from it.
    pub(crate) fn completed(&self, problem: &Problem, found: Rows) -> Rows {
        if self.0.is_full() {
            return found;
        }
        let (mut rows, mut laps) = (Vec::<Row>::new(), FxHashMap::default());
        let mut position = 0;
        while position < found.rows.len() && rows.len() <= found.rows.len() + MOST_ADDED_STEPS {
            let relation = if rows.is_empty() { &problem.relations.start } else { &problem.relations.step };
            let row = self.filled(&problem.system.terms, relation, rows.last(), found.rows[position].clone());
            if found.loop_start == Some(position)
                && let Some(earlier) = laps.insert(row.clone(), rows.len())
            {
                return Rows { rows, loop_start: Some(earlier), ..found };
            }
            rows.push(row);
            position = found.loop_start.filter(|_| position + 1 == found.rows.len()).unwrap_or(position + 1);
        }
        match found.loop_start {
            Some(_) => Rows { omitted: self.0.zeroes().collect(), ..found },
            None => Rows { rows, ..found },
        }
    }

    fn filled(&self, terms: &Terms, relation: &Relation, before: Option<&Row>, mut row: Row) -> Row {
        for assignment in relation.assignments.iter().filter(|each| !self.0[each.variable]) {
            let mut evaluator = Evaluator::new(terms, before.unwrap_or(&row), &row);
            let taken =
                assignment.alternatives.iter().find(|each| evaluator.holds(each.condition) == Ok(true));
            let value: Option<Number> = taken.and_then(|each| evaluator.number(each.first).ok());
            row[assignment.variable] = value.unwrap_or_default();
        }
        row
    }
}
