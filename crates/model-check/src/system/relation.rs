//! A system's start and step in the one form that every engine reads.
//!
//! A part whose evaluation fails allows everything. A fault is then a solution of the whole relation
//! in which some part fails, and all engines agree on which systems have one.

use super::choice::Alternative;
use super::terms::{FALSE, Id, TRUE, Uses};
use super::{Moment, System, SystemError, Terms};

#[derive(Clone, Debug)]
pub(crate) struct Relations {
    pub(crate) start: Relation,
    pub(crate) step: Relation,
}

/// The unknowns are the state variables at the start, and the inputs and next values in a step.
#[derive(Clone, Debug)]
pub(crate) struct Relation {
    pub(crate) is_step: bool,
    /// Each comes after those whose variables it reads.
    pub(crate) assignments: Vec<Assignment>,
    pub(crate) constraints: Vec<Id>,
    pub(crate) fails: Id,
    /// The part of `fails` that is due to constraints.
    pub(crate) constraints_fail: Id,
    /// The expressions whose faults count, as they were given.
    pub(crate) evaluated: Vec<Id>,
    /// For each of those, the variable that it is assigned to, unless it is a constraint.
    pub(crate) evaluated_for: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub(crate) variable: usize,
    pub(crate) alternatives: Vec<Alternative>,
    pub(crate) fails: Id,
    /// The assignment as a constraint.
    pub(crate) holds: Id,
    /// The unknowns that its value depends on.
    pub(crate) reads: Vec<usize>,
}

impl Relations {
    pub(crate) fn new(system: &mut System) -> Result<Self, SystemError> {
        Ok(Self { start: Relation::new(system, false)?, step: Relation::new(system, true)? })
    }
}

impl Relation {
    fn new(system: &mut System, is_step: bool) -> Result<Self, SystemError> {
        let System { terms, assignments, constraints, .. } = system;
        let skipped = if is_step { Moment::Initially } else { Moment::Next };
        let place = |terms: &mut Terms, moment, id| {
            if is_step && moment == Moment::Always { terms.shift(id) } else { id }
        };
        let mut relation = Self {
            is_step,
            assignments: vec![],
            constraints: vec![],
            fails: FALSE,
            constraints_fail: FALSE,
            evaluated: vec![],
            evaluated_for: vec![],
        };
        let mut spans = Vec::new();
        for (&(variable, moment), (given, span)) in
            assignments.iter().filter(|((_, moment), _)| *moment != skipped)
        {
            let (mut alternatives, mut fails) = (Vec::new(), FALSE);
            for each in given {
                let [condition, first, last] =
                    [each.condition, each.first, each.last].map(|id| place(terms, moment, id));
                let unused = terms.small(0, terms.ty(first));
                let evaluated = terms.conditional(condition, first, unused);
                let own = relation.count_faults(terms, evaluated, Some(variable));
                fails = terms.either(fails, own);
                alternatives.push(Alternative { condition, first, last });
            }
            let target = terms.variable(variable, is_step);
            let is_among = terms.is_among(target, &alternatives);
            let read = alternatives.iter().flat_map(|each| [each.condition, each.first]);
            let (reads, holds) = (relation.unknowns(terms, read), terms.either(is_among, fails));
            relation.assignments.push(Assignment { variable, alternatives, fails, holds, reads });
            spans.push(*span);
        }
        for &(moment, id) in constraints.iter().filter(|(moment, _)| *moment != skipped) {
            let id = place(terms, moment, id);
            for conjunct in terms.conjuncts(id) {
                let fails = relation.count_faults(terms, conjunct, None);
                relation.constraints_fail = terms.either(relation.constraints_fail, fails);
                relation.constraints.extend(Some(terms.either(conjunct, fails)).filter(|&id| id != TRUE));
            }
        }
        relation.sort(terms.variables.len()).map_err(|index| SystemError::Circular {
            name: terms.variables[relation.assignments[index].variable].name.clone(),
            span: spans[index],
        })?;
        Ok(relation)
    }

    fn count_faults(&mut self, terms: &mut Terms, id: Id, variable: Option<usize>) -> Id {
        let fails = terms.fails(id);
        if terms.uses(id).guard {
            self.evaluated.push(id);
            self.evaluated_for.push(variable);
        }
        self.fails = terms.either(self.fails, fails);
        fails
    }

    /// The constraints, and the assignments to the variables that are `kept`.
    pub(crate) fn parts(&self, kept: impl Fn(usize) -> bool) -> impl Iterator<Item = Id> {
        let assignments = self.assignments.iter().filter(move |each| kept(each.variable));
        assignments.map(|each| each.holds).chain(self.constraints.iter().copied())
    }

    pub(crate) fn is_open(&self, uses: Uses) -> bool {
        if self.is_step { uses.step() } else { uses.state }
    }

    /// The unknowns under `roots`.
    pub(crate) fn unknowns(&self, terms: &Terms, roots: impl IntoIterator<Item = Id>) -> Vec<usize> {
        let open = terms.cone(roots, |id| !self.is_open(terms.uses(id)));
        open.into_iter().filter_map(|id| terms.node(id).variable()).collect()
    }

    /// Orders the assignments, or gives one that lies on a circle.
    fn sort(&mut self, variables: usize) -> Result<(), usize> {
        let mut owner = vec![None; variables];
        self.assignments.iter().enumerate().for_each(|(index, each)| owner[each.variable] = Some(index));
        let count = self.assignments.len();
        let (mut visited, mut is_placed, mut order) = (vec![0; count], vec![false; count], Vec::new());
        let mut is_on_path = vec![false; count];
        for first in 0..count {
            let mut path = Vec::from_iter((!is_placed[first]).then_some(first));
            while let Some(&index) = path.last() {
                is_on_path[index] = true;
                match self.assignments[index].reads.get(visited[index]).map(|&read| owner[read]) {
                    Some(Some(earlier)) if is_on_path[earlier] => return Err(earlier),
                    Some(earlier) => path.extend(earlier.filter(|&earlier| !is_placed[earlier])),
                    None => {
                        (is_on_path[index], is_placed[index]) = (false, true);
                        order.extend(path.pop());
                    }
                }
                visited[index] += 1;
            }
        }
        self.assignments = order.into_iter().map(|index| self.assignments[index].clone()).collect();
        Ok(())
    }
}
