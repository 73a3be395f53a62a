//! What one answer of the solver needs of a run. It only guides the search, and no verdict rests on it.

use std::collections::BTreeSet;
use std::ops::Range;

use certes_mtl_core::{Direction, Interval};
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::instants::{Fact, Instants, Literal, Time};

/// A hole that can be this wide is taken to have no extreme.
const WIDEST: u64 = Interval::MAX_BOUND >> 4;
/// So many loops are proposed.
const MOST_LAPS: usize = 3;

#[derive(Clone)]
pub(super) struct Sketch {
    /// The value of each unknown.
    times: Vec<i128>,
    /// The width of the hole.
    pub(super) width: u64,
    pub(super) literals: Vec<Literal>,
    pub(super) spans: Vec<usize>,
    /// Pairs of times whose first must not be after their second.
    pub(super) orders: Vec<(Time, Time)>,
    /// Where the spans begin and end.
    ends: Vec<Time>,
}

impl Sketch {
    /// Follows the roots down, and takes the first way that holds at each choice. `truths` are those of the
    /// literals and the spans, in order.
    pub(super) fn new(
        instants: &Instants<'_>,
        times: Vec<i128>,
        mut truths: impl Iterator<Item = bool>,
    ) -> Self {
        let width = instants.circuit.written_width();
        let mut sketch = Self { times, width, literals: vec![], spans: vec![], orders: vec![], ends: vec![] };
        let mut holds = FixedBitSet::with_capacity(instants.facts.len());
        for (index, fact) in instants.facts.keys().enumerate() {
            let value = match fact {
                &Fact::NotAfter(first, second) => sketch.at(first) <= sketch.at(second),
                Fact::Literal(_) | Fact::Span(_) => truths.next().unwrap_or(false),
                Fact::All(operands) => operands.iter().all(|&operand| holds[operand]),
                Fact::Any(operands) => operands.iter().any(|&operand| holds[operand]),
            };
            holds.set(index, value);
        }
        let mut seen = FixedBitSet::with_capacity(instants.facts.len());
        let mut pending = instants.roots.clone();
        while let Some(index) = pending.pop() {
            match instants.facts.get_index(index).filter(|_| !seen.put(index)).map(|(fact, _)| fact) {
                Some(&Fact::NotAfter(first, second)) => sketch.orders.push((first, second)),
                Some(&Fact::Literal(literal)) => sketch.literals.push(literal),
                Some(Fact::All(operands)) => pending.extend(operands),
                Some(Fact::Any(operands)) => pending.extend(operands.iter().find(|&&operand| holds[operand])),
                Some(&Fact::Span(index)) => {
                    let span = &instants.spans[index];
                    sketch.spans.push(index);
                    sketch.ends.extend([span.from].into_iter().chain(span.to));
                    pending.extend(span.asked.values());
                }
                None => {}
            }
        }
        sketch
    }

    /// A time that the solver has not seen yet has no value, and is taken to be at the start.
    pub(super) fn at(&self, time: Time) -> i128 {
        self.times.get(time.base).unwrap_or(&0) + time.steps + time.holes * i128::from(self.width)
    }

    /// For each atom its literals, earliest first.
    pub(super) fn by_atom(&self) -> impl Iterator<Item = Vec<Literal>> + use<> {
        let mut atoms = IndexMap::<usize, Vec<Literal>>::new();
        self.literals.iter().for_each(|&literal| atoms.entry(literal.atom).or_default().push(literal));
        atoms.values_mut().for_each(|literals| literals.sort_by_key(|literal| self.at(literal.time)));
        atoms.into_values()
    }

    /// The same events in the same order, with the weakest hole that they can violate, if there is a weakest.
    pub(super) fn at_extreme(&self, direction: Direction) -> Option<Self> {
        let mut orders = self.orders.clone();
        for literals in self.by_atom() {
            let blocks = Vec::from_iter(literals.chunk_by(|a, b| a.positive == b.positive));
            for (earlier, later) in blocks.iter().zip(blocks.iter().skip(1)) {
                orders.extend(earlier.iter().flat_map(|a| later.iter().map(|b| (a.time.plus(1), b.time))));
            }
        }
        let mut best = self.width;
        let mut beyond = match direction {
            Direction::Extend if self.earliest(&orders, WIDEST).is_some() => return None,
            Direction::Extend => WIDEST,
            Direction::Contract => 0,
        };
        if self.earliest(&orders, beyond).is_some() {
            best = beyond;
        }
        while best.abs_diff(beyond) > 1 {
            let middle = best.midpoint(beyond);
            if self.earliest(&orders, middle).is_some() { best = middle } else { beyond = middle }
        }
        let times = self.earliest(&orders, best).filter(|_| best != self.width)?;
        Some(Self { times, width: best, ..self.clone() })
    }

    /// The least values of the unknowns that keep some orders, by the method of Bellman and Ford.
    fn earliest(&self, orders: &[(Time, Time)], width: u64) -> Option<Vec<i128>> {
        let offset = |time: Time| time.steps + time.holes * i128::from(width);
        let mut times = vec![0; self.times.len()];
        for _ in 0..=times.len() {
            let mut is_settled = true;
            for &(first, second) in orders {
                let least = times[first.base] + offset(first) - offset(second);
                if least > times[second.base] {
                    if second.base == 0 || second.base == first.base {
                        return None;
                    }
                    times[second.base] = least;
                    is_settled = false;
                }
            }
            if is_settled {
                return Some(times);
            }
        }
        None
    }

    /// The positions at which a run may have to change: each time that matters, and `steps` more after it.
    pub(super) fn cuts(&self, steps: u64) -> BTreeSet<u64> {
        let ordered = self.orders.iter().flat_map(|&(first, second)| [first, second]);
        let times =
            ordered.chain(self.literals.iter().map(|literal| literal.time)).chain(self.ends.iter().copied());
        let positions = times.filter_map(|time| self.position(time)).chain([0]);
        positions.flat_map(|position| position..=position + steps).collect()
    }

    /// Stretches from one time at which something is awaited to the next, which a run might repeat.
    pub(super) fn laps(&self) -> Vec<Range<u64>> {
        let mut laps = Vec::new();
        for literals in self.by_atom() {
            for positive in [true, false] {
                let is_awaited = |literal: &&Literal| {
                    literal.positive == positive && literal.time.base > 0 && literal.time.steps == 0
                };
                let awaited =
                    literals.iter().filter(is_awaited).filter_map(|literal| self.position(literal.time));
                let awaited = Vec::from_iter(awaited);
                let pairs = awaited.windows(2).map(|pair| pair[0]..pair[1]);
                laps.extend(pairs.filter(|lap| lap.end - lap.start > 1));
            }
        }
        laps.sort_by_key(|lap| (std::cmp::Reverse(lap.end - lap.start), lap.start));
        laps.dedup();
        laps.truncate(MOST_LAPS);
        laps
    }

    fn position(&self, time: Time) -> Option<u64> {
        u64::try_from(self.at(time)).ok().filter(|&position| position <= Interval::MAX_BOUND)
    }
}
