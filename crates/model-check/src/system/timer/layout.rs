//! Which variables are clocks, and where each state variable lies in a location and a zone.
//!
//! The choice only affects speed: any integer can be enumerated, and any can be a dimension of a zone.

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::effort::{Done, Stuck};
use super::zone::Linear;
use crate::system::relation::Relations;
use crate::system::replay::Problem;
use crate::system::terms::{Id, Node, Primitive};
use crate::system::types::Members;
use crate::system::{Terms, Type};

/// A counter with no more values than this is a mode, such as a count of tries.
const MOST_COUNTED: u128 = 4;
/// Any other number with no more values than this is enumerated.
const MOST_ENUMERATED: u128 = 16;

/// A slot for each discrete variable, and for the remainder of each clock that steps by more than one.
pub(super) type Location = Box<[i128]>;

/// In a location: the variable is free, and has every value of its domain.
pub(super) const ANY: i128 = i128::MIN;

/// How a variable is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Discrete,
    /// As a dimension that counts multiples of this step. So a clock that counts down has one that counts up.
    Numeric(i128),
}

/// A state variable's value is its slot plus its dimension times its step, as far as it has them.
#[derive(Debug)]
pub(super) struct Place {
    pub(super) variable: usize,
    pub(super) now: Id,
    pub(super) next: Id,
    pub(super) slot: Option<usize>,
    pub(super) dimension: Option<(usize, i128)>,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub(super) places: Vec<Place>,
    pub(super) slots: usize,
    pub(super) dimensions: usize,
}

impl Layout {
    pub(super) fn add(&mut self, terms: &mut Terms, variable: usize, kind: Kind) {
        let mut place = Place {
            variable,
            now: terms.variable(variable, false),
            next: terms.variable(variable, true),
            slot: None,
            dimension: None,
        };
        if !matches!(kind, Kind::Numeric(1 | -1)) {
            place.slot = Some(self.slots);
            self.slots += 1;
        }
        if let Kind::Numeric(step) = kind {
            place.dimension = Some((self.dimensions, step));
            self.dimensions += 1;
        }
        self.places.push(place);
    }

    pub(super) fn dimension_of(&self, variable: usize) -> Option<usize> {
        Some(self.places.iter().find(|place| place.variable == variable)?.dimension?.0)
    }
}

impl Place {
    /// Its value at a location, unless it is free there.
    pub(super) fn value(&self, location: &[i128]) -> Option<Linear> {
        let fixed = self.slot.map_or(0, |slot| location[slot]);
        let moving =
            self.dimension.map(|(dimension, step)| Linear::term(dimension, step)).unwrap_or_default();
        (fixed != ANY).then(|| moving.shifted(fixed))
    }

    /// Splits a value into what the slot and what the dimension get.
    pub(super) fn split(&self, value: &Linear) -> Done<(i128, Linear)> {
        let Some((_, step)) = self.dimension else { return Ok((value.constant, Linear::default())) };
        if value.terms.iter().any(|term| term.1 % step != 0) {
            return Err(Stuck::Unable("a timer is set to a value that is not in step with it"));
        }
        let remainder = value.constant.rem_euclid(step);
        let terms = value.terms.iter().map(|&(dimension, coefficient)| (dimension, coefficient / step));
        Ok((remainder, Linear { terms: terms.collect(), constant: (value.constant - remainder) / step }))
    }
}

fn has_more_numbers(members: &Members, count: u128) -> bool {
    let is_range = members.list.is_none() && (members.ty == Type::Int || members.ty.is_word());
    is_range && members.last_index().is_none_or(|last| last >= count)
}

/// The kind of a variable of which nothing is known but its domain.
pub(super) fn kind_by_size(members: &Members) -> Kind {
    if has_more_numbers(members, MOST_ENUMERATED) { Kind::Numeric(1) } else { Kind::Discrete }
}

/// The kind of each of a system's variables.
pub(super) fn kinds(problem: &Problem) -> Vec<Kind> {
    let kind = |(members, motion): (&Members, Motion)| match motion.step() {
        Some(step) if has_more_numbers(members, MOST_COUNTED) => Kind::Numeric(step),
        _ if motion.is_open => kind_by_size(members),
        _ => Kind::Discrete,
    };
    motions(problem).map(kind).collect()
}

/// For each of a system's variables, whether it is a clock.
pub(crate) fn clocks(problem: &Problem) -> Vec<bool> {
    motions(problem).map(|(_, motion)| motion.step().is_some()).collect()
}

/// The most values that a variable which counts has.
pub(crate) fn longest_timer(problem: &Problem) -> u64 {
    let timers = motions(problem).filter(|(_, motion)| motion.step().is_some());
    let values = timers.map(|(members, _)| members.last_index().and_then(|last| u64::try_from(last).ok()));
    values.map(|values| values.unwrap_or(u64::MAX)).max().unwrap_or(0)
}

/// What an expression can be, seen from one variable.
#[derive(Clone, Debug, Default)]
struct Motion {
    /// The variable plus one of these.
    steps: Vec<i128>,
    /// One of these.
    constants: Vec<i128>,
    /// Something else.
    is_open: bool,
}

/// How each variable can be set.
fn motions(problem: &Problem) -> impl Iterator<Item = (&Members, Motion)> {
    let terms = &problem.system.terms;
    let sources = sources(terms, &problem.relations);
    terms.variables.iter().zip(sources).enumerate().map(|(variable, (each, (values, is_open)))| {
        let mut motion = Motion { is_open, ..Motion::default() };
        if has_more_numbers(&each.members, MOST_COUNTED) {
            let of_parts = Motion::under(terms, variable, &values);
            motion = values.iter().fold(motion, |motion, value| motion.or(&of_parts[value]));
        }
        (&each.members, motion)
    })
}

/// For each variable, the values that it is given or equated with, and whether it may have others.
fn sources(terms: &Terms, relations: &Relations) -> Vec<(Vec<Id>, bool)> {
    let mut values = vec![Vec::new(); terms.variables.len()];
    let mut closed_moments = vec![0; terms.variables.len()];
    for assignment in relations.start.assignments.iter().chain(&relations.step.assignments) {
        values[assignment.variable].extend(assignment.alternatives.iter().map(|each| each.first));
        if assignment.alternatives.iter().all(|each| each.first == each.last) {
            closed_moments[assignment.variable] += 1;
        }
    }
    for id in terms.cone(relations.step.constraints.iter().copied(), |id| !terms.uses(id).next) {
        let Node::Binary(Primitive::Eq, a, b) = terms.node(id) else { continue };
        for (side, other) in [(a, b), (b, a)] {
            if let Node::Next(variable) = terms.node(side) {
                values[variable].push(other);
            }
        }
    }
    values.into_iter().zip(closed_moments).map(|(values, closed)| (values, closed < 2)).collect()
}

impl Motion {
    const MOST_KEPT: usize = 64;

    /// The motion of each part of some values.
    fn under(terms: &Terms, variable: usize, values: &[Id]) -> FxHashMap<Id, Self> {
        let constants = |constants| Self { constants, ..Self::default() };
        let open = Self { is_open: true, ..Self::default() };
        let mut known = FxHashMap::<Id, Self>::default();
        for id in terms.cone(values.iter().copied(), |id| terms.ty(id) == Type::Bool) {
            let bounds = terms.bounds(id);
            let motion = match terms.node(id) {
                Node::Constant(value) => constants(vec![value]),
                Node::Now(own) if own == variable => Self { steps: vec![0], ..Self::default() },
                Node::Cast(a) if terms.ty(a) == Type::Bool => constants(vec![0, 1]),
                Node::Cast(a) | Node::Guard { value: a, .. } => known[&a].clone(),
                Node::Ite(_, a, b) => known[&a].clone().or(&known[&b]),
                Node::Binary(Primitive::Add, a, b) => known[&a].plus(1, &known[&b]),
                Node::Binary(Primitive::Sub, a, b) => known[&a].plus(-1, &known[&b]),
                // What wraps round is still a clock.
                Node::Binary(Primitive::Rem, a, _) if !known[&a].steps.is_empty() => known[&a].clone(),
                _ if bounds.high.abs_diff(bounds.low) < MOST_COUNTED => {
                    constants((bounds.low..=bounds.high).collect())
                }
                _ => open.clone(),
            };
            known.insert(id, motion);
        }
        known
    }

    fn or(mut self, other: &Self) -> Self {
        self.is_open |= other.is_open;
        for (own, others) in [(&mut self.steps, &other.steps), (&mut self.constants, &other.constants)] {
            own.extend(others);
            own.sort_unstable_by_key(|value| (value.abs(), *value < 0));
            own.dedup();
            self.is_open |= own.len() > Self::MOST_KEPT;
            own.truncate(Self::MOST_KEPT);
        }
        self
    }

    fn plus(&self, sign: i128, other: &Self) -> Self {
        let sums = |left: &[i128], right: &[i128]| {
            let all = left.iter().flat_map(|a| right.iter().map(move |b| a + sign * b));
            Vec::from_iter(all.filter(|sum| sum.abs() < 1 << 100))
        };
        let is_mixed = !other.steps.is_empty() && (sign < 0 || !self.steps.is_empty());
        let mut steps = sums(&self.steps, &other.constants);
        if sign > 0 {
            steps.extend(sums(&self.constants, &other.steps));
        }
        let is_open = self.is_open || other.is_open || is_mixed;
        Self::default().or(&Self { steps, constants: sums(&self.constants, &other.constants), is_open })
    }

    /// The amount by which the variable counts, signed as its smallest step is.
    fn step(&self) -> Option<i128> {
        let smallest = self.steps.iter().find(|&&step| step != 0)?;
        let size = if self.is_open { 1 } else { self.steps.iter().fold(0, |size, step| step.gcd(&size)) };
        Some(size * smallest.signum())
    }
}
