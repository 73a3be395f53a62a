//! The reachable states as an inductive invariant, for a certificate.

use certes_base::{Budget, deeper};
use rustc_hash::FxHashMap;

use super::encode::Encoder;
use super::layout::Layout;
use super::manager::{Bdd, Level, Manager};
use super::order::Order;
use super::space::Space;
use crate::system::cone::Cone;
use crate::system::replay::Problem;
use crate::system::terms::{Id, Primitive};
use crate::system::{Terms, Type};

const ALLOWANCE: u64 = 1 << 24;
/// A solver could not check a larger one anyway.
const MOST_NODES: usize = 50_000;
/// The library's recursion takes this much stack for each level, at most.
const STACK_PER_LEVEL: usize = 2048;

/// The reachable states of a cone, if none of them meets one of `breaches` or takes a step that does.
pub(crate) fn invariant(problem: &mut Problem, cone: &Cone, breaches: &[Id], budget: &Budget) -> Option<Id> {
    if problem.is_unbounded() {
        return None;
    }
    let attempt = |order| {
        let layout = Layout::new(problem, order).ok()?;
        let stack = (1 << 20) + STACK_PER_LEVEL * layout.depth as usize;
        stacker::maybe_grow(stack, stack, || {
            let mut manager = Manager::new(layout.depth, &layout.states, 2 * ALLOWANCE, budget).ok()?;
            manager.allow(ALLOWANCE, budget);
            let mut encoder = Encoder::new(manager, layout);
            let reached = reachable(&mut encoder, problem, cone, breaches)
                .filter(|reached| reached.size() <= MOST_NODES)?;
            let levels = encoder.layout.levels.iter().enumerate();
            let bits = levels.flat_map(|(variable, levels)| {
                levels.iter().enumerate().map(move |(place, &level)| (level, (variable, place)))
            });
            let mut writer = Writer {
                terms: &mut problem.system.terms,
                bits: bits.collect(),
                known: FxHashMap::default(),
            };
            Some(writer.condition(&reached))
        })
    };
    Order::ALL.into_iter().find_map(attempt)
}

fn reachable(encoder: &mut Encoder, problem: &mut Problem, cone: &Cone, breaches: &[Id]) -> Option<Bdd> {
    let mut space = Space::new(encoder, problem, cone.clone()).ok()?;
    while !space.is_complete {
        space.grow(encoder, problem).ok()?;
    }
    for &breach in breaches {
        let terms = &problem.system.terms;
        let mut meeting = encoder.condition(terms, breach).ok()?;
        if terms.uses(breach).step() {
            meeting = space.graph.pre(&encoder.manager, &Bdd::True, &meeting).ok()?;
        }
        if encoder.manager.meets(&meeting, &space.reached).ok()? {
            return None;
        }
    }
    Some(space.reached)
}

struct Writer<'a> {
    terms: &'a mut Terms,
    /// The variable of each level, and the place of its bit there.
    bits: FxHashMap<Level, (usize, usize)>,
    known: FxHashMap<Bdd, Id>,
}

impl Writer<'_> {
    fn condition(&mut self, set: &Bdd) -> Id {
        if let Some(&known) = self.known.get(set) {
            return known;
        }
        let Some((level, if_set, if_clear)) = set.split() else { return Id::from(!set.is_empty()) };
        let [if_set, if_clear] = [if_set, if_clear].map(|part| deeper(|| self.condition(&part)));
        let is_set = self.bit(self.bits[&level]);
        let condition = self.terms.conditional(is_set, if_set, if_clear);
        self.known.insert(set.clone(), condition);
        condition
    }

    /// That a bit is set, of a word or else of the position of a variable's value in its domain.
    fn bit(&mut self, (variable, place): (usize, usize)) -> Id {
        let terms = &mut *self.terms;
        let members = terms.variables[variable].members.clone();
        let mut value = terms.variable(variable, false);
        if members.ty == Type::Bool {
            return value;
        } else if let Some(list) = &members.list {
            let picked = list.iter().enumerate().filter(|(position, _)| position >> place & 1 == 1);
            let each = Vec::from_iter(picked.map(|(_, &member)| {
                let member = terms.small(member, members.ty);
                terms.operation(Primitive::Eq, value, member)
            }));
            return terms.any_of(each);
        }
        let word = Type::Word { width: members.bits().unwrap_or(1), signed: false };
        value = terms.converted(value, word);
        if !members.ty.is_word() {
            let low = terms.small(members.bounds.low, Type::Int);
            let low = terms.converted(low, word);
            value = terms.operation(Primitive::Sub, value, low);
        }
        let by = terms.small(place as i128, Type::Int);
        let shifted = terms.operation(Primitive::Shr, value, by);
        let lowest = Type::Word { width: 1, signed: false };
        let bit = terms.converted(shifted, lowest);
        let one = terms.small(1, lowest);
        terms.operation(Primitive::Eq, bit, one)
    }
}
