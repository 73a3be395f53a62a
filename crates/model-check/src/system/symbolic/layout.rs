//! Which levels hold each variable, and what their bits stand for.
//!
//! A formula's tester has the levels at the top. A word is stored as it is, and any other variable as the position of its value in its domain.

use num_bigint::BigInt;

use super::manager::{Bdd, Done, Level, Manager, Point};
use super::order::Order;
use crate::system::backend::{Refusal, Reply};
use crate::system::bits::Arithmetic;
use crate::system::replay::{Problem, Row};
use crate::system::{Terms, Type};
use crate::tableau::TESTER_BITS;

/// The library recurses once for each level.
const MOST_BITS: u64 = 1 << 15;

pub(super) struct Layout {
    /// For each variable, its levels from the lowest bit up.
    pub(super) levels: Vec<Vec<Level>>,
    /// The levels that have a next value below them, in order.
    pub(super) states: Vec<Level>,
    pub(super) depth: Level,
}

impl Layout {
    pub(super) fn new(problem: &Problem, order: Order) -> Reply<Self> {
        let variables = &problem.system.terms.variables;
        let bits: Option<Vec<u32>> = variables.iter().map(|variable| variable.members.bits()).collect();
        let bits = bits.ok_or(Refusal::Unable("the BDD engine needs variables with finite domains"))?;
        if bits.iter().map(|&bits| u64::from(bits)).sum::<u64>() > MOST_BITS {
            return Err(Refusal::Unable("the variables pass the BDD engine's limit of 32,768 bits"));
        }
        let mut layout = Self {
            levels: bits.iter().map(|&bits| vec![0; bits as usize]).collect(),
            states: (0..TESTER_BITS).map(|bit| 2 * bit).collect(),
            depth: 2 * TESTER_BITS,
        };
        for group in order.groups(problem, &bits) {
            for bit in (0..group.iter().map(|&variable| bits[variable]).max().unwrap_or(0)).rev() {
                for &variable in group.iter().filter(|&&variable| bit < bits[variable]) {
                    let is_state = !variables[variable].is_input;
                    layout.levels[variable][bit as usize] = layout.depth;
                    layout.states.extend(is_state.then_some(layout.depth));
                    layout.depth += 1 + Level::from(is_state);
                }
            }
        }
        Ok(layout)
    }

    pub(super) fn bit(&self, manager: &Manager, variable: usize, is_next: bool, place: usize) -> Bdd {
        manager.bit(self.levels[variable][place] + Level::from(is_next))
    }

    /// The codes that stand for a value.
    pub(super) fn domain(&self, manager: &Manager, terms: &Terms, variable: usize, is_next: bool) -> Done {
        let members = &terms.variables[variable].members;
        match members.last_index().filter(|_| !members.ty.is_word()) {
            Some(last) => {
                let circuits = Arithmetic(manager);
                let places = 0..self.levels[variable].len();
                let stored =
                    circuits.unsigned(places.map(|place| self.bit(manager, variable, is_next, place)));
                circuits.less(&stored, &circuits.constant(last + 1))
            }
            None => Ok(Bdd::True),
        }
    }

    /// The values at a point. With `is_next` the state variables have their next values.
    pub(super) fn row(&self, terms: &Terms, point: &Point, is_next: bool) -> Row {
        let values = terms.variables.iter().zip(&self.levels).map(|(variable, levels)| {
            let offset = usize::from(is_next && !variable.is_input);
            let bits = levels.iter().rev().map(|&level| point[level as usize + offset]);
            match variable.members.ty {
                Type::Word { signed, .. } => {
                    let top = BigInt::from(-i8::from(signed && bits.clone().next() == Some(true)));
                    bits.fold(top, |value, bit| 2 * value + u8::from(bit))
                }
                _ => variable.members.nth(bits.fold(0, |index, bit| 2 * index + u128::from(bit))).into(),
            }
        });
        values.map(Into::into).collect()
    }
}
