//! The zones of a finished search as an inductive invariant, for a certificate.

use std::cell::Cell;

use certes_base::Budget;
use num_integer::Integer;

use super::effort::{Done, Effort, Stuck};
use super::layout::{ANY, Layout, kinds};
use super::program::{Program, Source};
use super::search::Search;
use super::zone::Zone;
use crate::system::cone::Cone;
use crate::system::replay::Problem;
use crate::system::terms::{Id, Primitive, TRUE};
use crate::system::{Terms, Type};

const ALLOWANCE: u64 = 1 << 25;
const MOST_ZONES: usize = 20_000;

/// A condition that every reachable state of a cone meets, that every step keeps, and that excludes `breaches`.
pub(crate) fn invariant(problem: &mut Problem, cone: &Cone, breaches: &[Id], budget: &Budget) -> Option<Id> {
    let kinds = kinds(problem);
    let effort = Effort::new(ALLOWANCE, budget);
    let has_blurred = Cell::new(false);
    let mut attempt = |may_blur| {
        let source = Source {
            problem,
            kinds: &kinds,
            core: cone,
            effort: &effort,
            may_blur,
            has_blurred: &has_blurred,
        };
        let mut program = source.system([]);
        let zones = zones(&program, breaches).ok()?;
        let layout = std::mem::take(&mut program.layout);
        let terms = &mut problem.system.terms;
        let each =
            Vec::from_iter(zones.iter().map(|(location, zone)| contains(terms, &layout, location, zone)));
        Some(terms.any_of(each))
    };
    attempt(true).or_else(|| if has_blurred.get() { attempt(false) } else { None })
}

fn zones(program: &Program<'_>, breaches: &[Id]) -> Done<Vec<(Vec<i128>, Zone)>> {
    let mut search = Search::new(program)?;
    while let Some(node) = search.next() {
        for &breach in breaches {
            let meeting = if program.terms.uses(breach).step() {
                Program::steps_meeting
            } else {
                Program::states_meeting
            };
            if !meeting(program, breach, search.location(node), &search.nodes[node].zone)?.is_empty() {
                return Err(Stuck::NoRun);
            }
        }
        search.expand(node)?;
    }
    if search.live().count() > MOST_ZONES {
        return Err(Stuck::Unable("there are too many zones to write out"));
    }
    Ok(search.live().map(|node| (search.location(node).to_vec(), search.nodes[node].zone.clone())).collect())
}

/// That a state lies at a location and in a zone.
fn contains(terms: &mut Terms, layout: &Layout, location: &[i128], zone: &Zone) -> Id {
    let mut parts = Vec::new();
    // For each dimension, its step and the expression that is the dimension times that.
    let mut multiples = Vec::new();
    let zero = terms.small(0, Type::Int);
    for place in &layout.places {
        let variable = terms.variable(place.variable, false);
        let fixed = place.slot.map_or(0, |slot| location[slot]);
        match place.dimension {
            None if fixed == ANY => {}
            None => {
                let value = terms.small(fixed, terms.ty(variable));
                parts.push(terms.operation(Primitive::Eq, variable, value));
            }
            Some((_, step)) => {
                let number = terms.converted(variable, Type::Int);
                let [fixed, size] = [fixed, step.abs()].map(|constant| terms.small(constant, Type::Int));
                let multiple = terms.operation(Primitive::Sub, number, fixed);
                if place.slot.is_some() {
                    let remainder = terms.operation(Primitive::Rem, multiple, size);
                    parts.push(terms.operation(Primitive::Eq, remainder, zero));
                }
                multiples.push((step, multiple));
            }
        }
    }
    for constraint in zone.constraints() {
        let scale =
            constraint.terms.iter().fold(1_i128, |scale, &(dimension, _)| scale.lcm(&multiples[dimension].0));
        let mut sum = terms.small(constraint.constant.saturating_mul(scale), Type::Int);
        for &(dimension, coefficient) in &constraint.terms {
            let (step, multiple) = multiples[dimension];
            let factor = terms.small(coefficient.saturating_mul(scale / step), Type::Int);
            let part = terms.operation(Primitive::Mul, factor, multiple);
            sum = terms.operation(Primitive::Add, sum, part);
        }
        let is_outside = terms.operation(Primitive::Lt, zero, sum);
        parts.push(terms.negated(is_outside));
    }
    parts.into_iter().fold(TRUE, |all, part| terms.both(all, part))
}
