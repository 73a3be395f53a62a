//! Extends a run of a cone to the variables outside it.

use rustc_hash::FxHashMap;

use super::cone::Cone;
use super::evaluate::Evaluator;
use super::legs::{Leg, Legs, rates_between};
use super::relation::Relation;
use super::replay::{Problem, Row};
use super::steady::Watched;

/// A lasso goes round its loop until the variables outside the cone repeat too. That may add this many steps to a
/// run that an engine listed, and this many legs to any other.
const MOST_ADDED_STEPS: u64 = 1024;
const MOST_ADDED_LEGS: u64 = 128;
/// How long a loop on one state may wait for timers outside the cone to run out.
const LONGEST_WAIT: u64 = 1 << 44;

struct Completion<'a> {
    cone: &'a Cone,
    problem: &'a Problem,
    /// The assignments to the variables outside the cone.
    watched: Watched<'a>,
}

impl Cone {
    /// Gives the variables outside the cone values that follow the run. If it would grow too long for that, as
    /// beside a wide free-running counter, they are omitted from it.
    pub(crate) fn completed(&self, problem: &Problem, found: Legs) -> Legs {
        let terms = &problem.system.terms;
        let outer = problem.relations.step.assignments.iter().filter(|each| !self.contains(each.variable));
        let watched = Watched::new(terms, outer.map(|each| each.holds).collect());
        let completion = Completion { cone: self, problem, watched };
        let outside = Vec::from_iter((0..terms.variables.len()).filter(|&variable| !self.contains(variable)));
        let completed = if outside.is_empty() { None } else { completion.of(&found) };
        let (legs, loop_start, omitted) = match completed {
            Some((legs, loop_start)) => (legs, loop_start, Vec::new()),
            None => (found.legs, found.loop_start, outside),
        };
        Legs { omitted, is_listed: found.is_listed, ..Legs::joined(terms, legs, loop_start) }
    }
}

impl Completion<'_> {
    /// The legs, and the one at which the loop starts.
    fn of(&self, found: &Legs) -> Option<(Vec<Leg>, Option<usize>)> {
        let relations = &self.problem.relations;
        let (mut legs, mut laps) = (Vec::<Leg>::new(), FxHashMap::default());
        let (mut index, mut offset) = (0, 0);
        // What has been made, and the most that may be, in steps or in legs.
        let mut made = 0;
        let most = match found.is_listed {
            true => Legs::length(&found.legs) + MOST_ADDED_STEPS,
            false => found.legs.len() as u64 + MOST_ADDED_LEGS,
        };
        while let Some(given) = found.legs.get(index) {
            let before = legs.last().map(Leg::last);
            let relation = if legs.is_empty() { &relations.start } else { &relations.step };
            let row = self.filled(relation, before.as_ref(), given.at(offset));
            let starts_lap = found.loop_start == Some(index) && offset == 0;
            if starts_lap && let Some(earlier) = laps.insert(row.clone(), legs.len()) {
                return Some((legs, Some(earlier)));
            }
            if made > most {
                return None;
            }
            let rests = starts_lap && !found.is_listed && Legs::length(&found.legs[index..]) == 1;
            let leg = match given.length - offset {
                _ if rests => {
                    self.longest(&row, given.row.clone(), LONGEST_WAIT).filter(|leg| !leg.rates.is_empty())
                }
                left @ 3.. => self.longest(&row, given.at(offset + 1), left),
                _ => None,
            };
            let leg = leg.unwrap_or(Leg::single(row));
            made += if found.is_listed { leg.length } else { 1 };
            offset += leg.length;
            legs.push(leg);
            if offset >= given.length {
                offset = 0;
                index = found.loop_start.filter(|_| index + 1 == found.legs.len()).unwrap_or(index + 1);
            }
        }
        Some((legs, None))
    }

    /// The longest leg of up to `most` positions from a row, when the cone's variables go on as in `second`.
    fn longest(&self, row: &Row, second: Row, most: u64) -> Option<Leg> {
        let second = self.filled(&self.problem.relations.step, Some(row), second);
        let leg = Leg {
            rates: rates_between(&self.problem.system.terms, row, &second)?,
            row: row.clone(),
            length: most,
        };
        let fits = |length: u64| {
            self.watched.are_steady(&leg, 0..length - 1)
                && self.problem.is_in_domains(&Leg { length, ..leg.clone() })
        };
        if fits(most) {
            return Some(leg);
        }
        let (mut fitting, mut failing) = (2, 3);
        while failing < most && fits(failing) {
            fitting = failing;
            failing = most.min(failing.saturating_mul(failing));
        }
        while failing - fitting > 1 {
            let middle = fitting.midpoint(failing);
            if fits(middle) { fitting = middle } else { failing = middle }
        }
        Some(Leg { length: fitting, ..leg })
    }

    fn filled(&self, relation: &Relation, before: Option<&Row>, mut row: Row) -> Row {
        for assignment in relation.assignments.iter().filter(|each| !self.cone.contains(each.variable)) {
            let mut evaluator = Evaluator::new(&self.problem.system.terms, before.unwrap_or(&row), &row);
            let taken =
                assignment.alternatives.iter().find(|each| evaluator.holds(each.condition) == Ok(true));
            let value = taken.and_then(|each| evaluator.number(each.first).ok());
            row[assignment.variable] = value.unwrap_or_default();
        }
        row
    }
}
